"""Mechanisms name an origin's fault. They never choose the origin."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ops_rca.model.finding import Finding
from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.model.message import said
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import Site, evaluate
from ops_rca.reasoning.proof import Proof, proof_of


@dataclass(frozen=True, eq=False)
class Trial:
    hypothesis: Hypothesis
    mechanism: Mechanism
    required: list[list[Proof]]  # for each required check, the proofs that decide it
    against: list[Proof]

    @property
    def undecided(self) -> list[Proof]:
        return [proofs[0] for proofs in self.required if proofs[0].result == "unknown"]

    @property
    def outcome(self) -> Literal["holds", "open", "refuted"]:
        return "refuted" if self.against else "open" if self.undecided else "holds"


def proposed(entity: str, catalogue: Iterable[Mechanism], case: Case) -> list[Hypothesis]:
    """The mechanisms whose signs show at the entity."""
    findings, defect = case.by_entity.get(entity, []), case.account.defect_at(entity)
    if defect:
        found = [mechanism for mechanism in catalogue if mechanism.name == defect.mechanism]
        return [Hypothesis(origin=entity, mechanism=mechanism, proposer="catalogue") for mechanism in found]
    return [
        Hypothesis(origin=entity, mechanism=mechanism, proposer="catalogue")
        for mechanism in catalogue
        if mechanism.requires and any(not mechanism.signs or finding.has_role(mechanism.signs) for finding in findings)
    ]


def tried(hypothesis: Hypothesis, mechanism: Mechanism, site: Site, case: Case) -> Trial:
    defect = case.account.defect_at(site.origin)
    if defect and defect.mechanism == mechanism.name:
        return Trial(hypothesis, mechanism, [[proof_of(defect.finding, case)]], [])
    if not mechanism.requires:
        message, query = said("check.not_stated", title=mechanism.title), said("query.state", entity=site.origin)
        return Trial(hypothesis, mechanism, [[Proof("unknown", site.origin, "state", message, query)]], [])
    required = [evaluate(check, site, case) for check in mechanism.requires]
    refuting = [proof for check in mechanism.refuted_by for proof in evaluate(check, site, case)]
    against = [proofs[0] for proofs in required if proofs[0].result == "fails"]
    return Trial(hypothesis, mechanism, required, [*against, *(p for p in refuting if p.result == "holds")])


def naming(trials: Sequence[Trial], findings: Sequence[Finding]) -> Trial | None:
    """Of the mechanisms that hold, the one of highest priority; among equals, the one that the lead is a sign of."""

    def nearness(trial: Trial) -> int:
        return -next((place for place, f in enumerate(findings) if f.has_role(trial.mechanism.signs)), len(findings))

    holding = [trial for trial in trials if trial.outcome == "holds"]
    return max(holding, key=lambda trial: (trial.mechanism.priority, nearness(trial)), default=None)
