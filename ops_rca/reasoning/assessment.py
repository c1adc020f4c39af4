"""The whole of the reasoning, in order: follow the harm, rank its origins, name their faults, apply the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import best_tie, ties
from ops_rca.reasoning.cluster import account_of_cluster
from ops_rca.reasoning.mechanisms import naming, proposed, tried
from ops_rca.reasoning.paths import account_of_paths
from ops_rca.reasoning.ranking import Origin, rank
from ops_rca.reasoning.traces.links import account_of_traces
from ops_rca.reasoning.trail import Trail
from ops_rca.reasoning.verdict import Judgement, judge

_NAMED = 10  # leading origins at which mechanisms are tried, besides those on the leader's chain


@dataclass(frozen=True)
class Assessment:
    case: Case
    trail: Trail
    origins: list[Origin]  # the best first
    judgement: Judgement

    def origin(self, entity: str) -> Origin | None:
        return next((origin for origin in self.origins if origin.entity == entity), None)


def assess(case: Case, catalogue: Sequence[Mechanism], is_cut_short: bool = False) -> Assessment:
    if account := account_of_paths(case) + account_of_cluster(case) + account_of_traces(case):
        case = case.with_account(account)
    trail = Trail(case)
    ranked = rank(trail)
    leading = {o.entity for o in ranked[:_NAMED]} | {link.effect for o in ranked[:1] for link in o.path or ()}
    origins = [with_trials(o, proposed(o.entity, catalogue, case), case) if o.entity in leading else o for o in ranked]
    return Assessment(case, trail, origins, judge(origins, trail, is_cut_short))


def with_trials(origin: Origin, hypotheses: Sequence[Hypothesis], case: Case) -> Origin:
    """The origin with these mechanisms tried too. A change of a setting that cures a fault that holds is tied to it."""
    trials = [*origin.trials, *(tried(one, one.mechanism, origin.site, case) for one in hypotheses if one.mechanism)]
    named, tie = naming(trials, origin.findings), origin.tie
    if named and not tie and not origin.is_effect and not origin.defect:
        cures = [lever.role for trial in trials if trial.outcome == "holds" for lever in trial.mechanism.fixes]
        tie = best_tie(ties(origin.entity, origin.findings, case, cures))
    return replace(origin, trials=trials, named=named, tie=tie)
