"""Test the hypotheses and rank their origins, without regard to who proposed them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from connectors.query import Window
from connectors.reading import Change
from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph, nodes_of, stacked
from ops_rca.reasoning.checks import Site, evaluate, tied_changes
from ops_rca.reasoning.graph import impact
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.routes import Node, is_unharmed

_PLAIN_HARMS = ("latency", "availability")


@dataclass
class Trial:
    """One mechanism's checks at one origin. Each inner list holds the proofs that decide one check."""

    hypothesis: Hypothesis
    mechanism: Mechanism
    required: list[list[Proof]]
    refuting: list[list[Proof]]
    leads: bool  # whether it accounts for a changed setting or state that nothing else explains
    weight: float  # of the origin's own findings that it accounts for; none if they are all effects

    @property
    def against(self) -> list[Proof]:
        failed = [proofs[0] for proofs in self.required if proofs[0].result == "fails"]
        return [*failed, *(proofs[0] for proofs in self.refuting if proofs[0].result == "holds")]

    @property
    def undecided(self) -> list[Proof]:
        return [proofs[0] for proofs in self.required if proofs[0].result == "unknown"]

    @property
    def outcome(self) -> Literal["holds", "open", "refuted"]:
        return "refuted" if self.against else "open" if self.undecided else "holds"


@dataclass
class Origin:
    entity: str
    nodes: list[Node]  # all of its significant findings
    own: list[Node]  # those that nothing elsewhere explains
    heads: list[Node]  # those that nothing at all explains
    path: list[Node]  # from one of its own findings to the symptom
    site: Site
    trials: list[Trial] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    score: float = 0.0

    def is_about(self, trial: Trial) -> bool:
        """Whether the mechanism speaks of the main findings here, rather than a side effect."""
        return trial.weight > 0.35 * max((node.weight for node in self.own if node.flow != "other"), default=0.0)

    @property
    def named(self) -> Trial | None:
        """The mechanism that holds here and accounts for findings of its own."""
        held = [trial for trial in self.trials if trial.outcome == "holds" and self.is_about(trial)]
        return max(held, key=lambda trial: (trial.leads, trial.mechanism.priority, trial.weight), default=None)


def rank(hypotheses: Sequence[Hypothesis], graph: CausalGraph) -> list[Origin]:
    case = graph.case
    by_origin: dict[str, list[Hypothesis]] = defaultdict(list)
    for hypothesis in hypotheses:
        by_origin[hypothesis.origin].append(hypothesis)
    centrality = impact(graph.edges)
    origins = []
    for entity, proposed in by_origin.items():
        origin = _origin(entity, graph)
        origin.trials = [_trial(h, h.mechanism, origin, case) for h in proposed if h.mechanism]
        if origin.named:  # the chain begins with what the mechanism is about
            signs = origin.named.mechanism.signs
            origin.path = graph.path([*(node for node in origin.own if node.role in signs), *origin.heads])
        origin.changes = _changes_of(origin, case)
        origin.score = _own_evidence(origin, graph) * _relevance(origin, graph) * _reach(origin, graph, centrality)
        origins.append(origin)
    return sorted(origins, key=lambda origin: (-round(origin.score, 6), origin.site.onset.end, origin.entity))


def _origin(entity: str, graph: CausalGraph) -> Origin:
    case = graph.case
    nodes, own = [node for node in graph.nodes if node.entity == entity], graph.own(entity)
    heads = graph.heads.get(entity, [])
    path = graph.path(heads)
    telling = path[:1] + sorted(own or nodes, key=lambda node: -node.weight)
    if not telling:
        weak = nodes_of([finding for finding in case.findings if finding.entity == entity], case)
        return Origin(
            entity,
            [],
            [],
            [],
            [],
            Site(entity, None, weak[0].onset if weak else Window(start=case.scope.noticed, end=case.scope.noticed)),
        )
    major = [node for node in telling if node.weight >= telling[0].weight / 2]
    ported = [node for node in major if node.port and node.flow != "quiet" and node.role != "dark_port"] or major
    port = min(ported, key=lambda node: (not node.port, node.flow != "fault")).port
    onset = min((node.onset for node in major), key=lambda onset: onset.end)
    return Origin(entity, nodes, own, heads, path, Site(entity, port, onset))


def _trial(hypothesis: Hypothesis, mechanism: Mechanism, origin: Origin, case: Case) -> Trial:
    required = [evaluate(check, origin.site, case) for check in mechanism.requires]
    refuting = [evaluate(check, origin.site, case) for check in mechanism.refuted_by]
    cited = {finding.id for proofs in required for proof in proofs for finding in proof.findings}
    signs = mechanism.signs
    accounted = [
        node
        for node in origin.own
        if node.flow != "quiet" and any(f.has_role(signs) if signs else f.id in cited for f in node.findings)
    ]
    leads = any(node in origin.heads and node.flow == "fault" for node in accounted)
    return Trial(
        hypothesis, mechanism, required, refuting, leads, max((node.weight for node in accounted), default=0.0)
    )


def _changes_of(origin: Origin, case: Case) -> list[Change]:
    """Tied by content that the mechanism turns on, however long ago; else by an onset that follows at once."""
    if not origin.own:
        return []
    levers = [lever.role for lever in origin.named.mechanism.fixes] if origin.named else []
    by_content = tied_changes(levers, [origin.entity], origin.site, case) if levers else []
    return (by_content or tied_changes((), [origin.entity], origin.site, case))[:1]


def _own_evidence(origin: Origin, graph: CausalGraph) -> float:
    case = graph.case
    weak = nodes_of([f for f in case.findings if f.entity == origin.entity and not f.significant], case)
    best: dict[str, float] = defaultdict(float)  # many ports of one role tell one thing
    for node in (*origin.nodes, *weak):
        best[node.role] = max(best[node.role], _credit(node, origin, case) * node.weight)
    is_specific = bool(origin.named and origin.named.mechanism.priority)
    passes_on = case.roles.is_proxy(origin.entity) and not origin.changes and not is_specific
    return (
        stacked(best.values())
        * (1.3 if is_specific else 1)
        * (1.4 if origin.changes else 1)
        * (0.3 if passes_on else 1)
    )


def _credit(node: Node, origin: Origin, case: Case) -> float:
    """How much of a finding's weight speaks for its entity as the origin."""
    credit = 1.0 if node in origin.heads else 0.8 if node in origin.own else 0.15 if node in origin.nodes else 0.25
    if case.complaint and node.role in _PLAIN_HARMS and node.role not in case.complaint:
        credit *= 0.75  # slowness does not answer a complaint about errors, nor the other way round
    if node.port and not case.port_matters(node.entity, node.port):
        credit *= 0.3
    if node.flow == "fault" and len(origin.nodes) == 1 and not case.is_mapped:
        credit *= 0.3  # a changed setting with no effect, on a device that may be anywhere
    if node.flow == "resource" and is_unharmed(node.entity, case):
        credit *= 0.6
    if not any(map(case.is_current, node.findings)) and not origin.path:
        credit *= 0.3
    return credit


def _relevance(origin: Origin, graph: CausalGraph) -> float:
    case = graph.case
    if not case.subject:
        return 1.0
    if origin.path:
        hops = [
            entity
            for cause, effect in pairwise(origin.path)
            if graph.edges[cause][effect]["way"] == "failure"
            for entity in graph.edges[cause][effect]["route"][1:-1]
        ]
        by_timing = any(graph.edges[cause][effect]["way"] == "order" for cause, effect in pairwise(origin.path))
        spanned = max(0.75 ** sum(is_unharmed(entity, case) for entity in hops), 0.5)
        together = _moves_with_symptom(origin, case)
        return spanned * together * (0.7 * together if by_timing else 1)
    if origin.entity in case.needed:
        return 0.6 if case.symptoms else 1.0
    if not case.is_mapped:
        return 0.5 if case.symptoms else 1.0
    shares_something = not case.needed.keys().isdisjoint(case.topology.routes_from(origin.entity))
    return 0.3 if shares_something else 0.05


def _moves_with_symptom(origin: Origin, case: Case) -> float:
    """From 0.6 to 1: failure is passed on at once, so the two curves should rise and fall together."""
    head, symptom = origin.path[0], origin.path[-1]
    curves = [
        next((case.signal_by_key[f.signal] for f in node.findings if f.kind == "shift"), None)
        for node in (head, symptom)
    ]
    if head.flow != "trouble" or (head.ended and head.severity > 4) or not curves[0] or not curves[1]:
        return 1.0
    since = min(head.onset.start, symptom.onset.start)
    times = curves[1].times[curves[1].times >= since - (case.scope.window.end - since)]
    one, other = (np.interp(times, curve.times, curve.values) for curve in curves if curve)
    if len(times) < 5 or not one.std() or not other.std():
        return 1.0
    return 0.6 + 0.4 * float(np.corrcoef(one, other)[0, 1]) ** 2


def _reach(origin: Origin, graph: CausalGraph, centrality: dict[Node, float]) -> float:
    """An origin counts for more the more of the other entities' findings it explains."""
    others = [node for node in graph.nodes if node.entity != origin.entity]
    reached = graph.reach.get(origin.entity, set())
    share = sum(node.severity for node in others if node in reached) / (sum(node.severity for node in others) + 3)
    return 1 + 0.6 * share + 0.1 * max((centrality[node] for node in origin.own), default=0.0)
