"""Whether what a claim says is so at an entity, apart from whether it is the cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ops_rca.claims.vocabulary import Topic
from ops_rca.model import checks as spec
from ops_rca.model.hypothesis import Mechanism
from ops_rca.model.message import said
from ops_rca.model.report import Result
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import Site, evaluate
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.topology import port_key
from ops_rca_connectors.query import Window


@dataclass(frozen=True)
class Fact:
    entity: str
    result: Result
    proofs: list[Proof]  # the most informative first
    off_path: bool = False  # it is so, on a port that the affected traffic does not use
    refuters: Sequence[Proof] = ()  # of the proofs, those whose check would speak against it by holding


def signs_of(topic: Topic, mechanism: Mechanism | None) -> tuple[str, ...]:
    return (*topic.roles, *(mechanism.signs if mechanism else ()))


def site_at(entity: str, port: str | None, assessment: Assessment) -> Site:
    noticed = assessment.case.scope.noticed
    origin = next((origin for origin in assessment.origins if origin.entity == entity), None)
    site = origin.site if origin else Site(entity, None, Window(start=noticed, end=noticed))
    return Site(entity, port, site.onset) if port else site


def fact_at(site: Site, topic: Topic, mechanism: Mechanism | None, case: Case, *, port_is_named: bool) -> Fact:
    entity = site.origin
    if decided := _by_state(entity, topic, mechanism, case):
        return decided
    stated = _stated(topic, site, case)
    required = [_alternatives(check, site, case) for check in mechanism.requires] if mechanism else []
    extra = [proof for check in topic.show for proof in evaluate(check, site, case) if proof.result != "unknown"]
    refuting = mechanism.refuted_by if mechanism else ()
    refuters = [proof for check in refuting for proof in evaluate(check, site, case) if proof.result != "unknown"]
    extra += refuters
    if against := [p for check in topic.unless for p in evaluate(check, site, case) if p.result == "holds"]:
        return Fact(entity, "fails", against, refuters=against)
    if required and all(proofs[0].result == "holds" for proofs in required):
        return Fact(entity, "holds", [*(proof for proofs in required for proof in proofs), *extra], refuters=refuters)
    if stated and stated[0].result == "holds":
        return Fact(entity, "holds", [*stated, *extra], refuters=refuters)
    if aside := list(_off_path(topic, mechanism, entity, site.port if port_is_named else None, case)):
        return Fact(entity, "holds", aside, off_path=True)
    # What the claim says outright decides; the mechanism's other checks only where it says nothing more.
    deciding = [stated] if stated else required
    if failed := [proof for proofs in deciding if proofs[0].result == "fails" for proof in proofs]:
        return Fact(entity, "fails", [*failed, *extra], refuters=refuters)
    return Fact(entity, "unknown", [proof for proofs in deciding for proof in proofs if proof.result == "unknown"])


def _by_state(entity: str, topic: Topic, mechanism: Mechanism | None, case: Case) -> Fact | None:
    """A defect shows its own mechanism. One that only state can show is not so where a cluster shows none."""
    defect, account = case.account.defect_at(entity), case.account
    if defect and defect.mechanism and defect.mechanism in (topic.mechanism, *topic.also):
        return Fact(entity, "holds", [proof_of(defect.finding, case), *defect.proofs])
    state = case.seen.state
    if not mechanism or mechanism.requires or not state or not state.clusters or entity not in case.seen.stated:
        return None
    if defect:
        other = [proof_of(defect.finding, case)]
        return None if defect.questions else Fact(entity, "fails", other, refuters=other)
    if any(one.entity == entity for part in (account.harms, account.facts, account.dismissals) for one in part):
        return None
    message, query = said("check.not_stated", title=mechanism.title), said("query.state", entity=entity)
    return Fact(entity, "fails", [Proof("fails", entity, "state", message, query)])


def _stated(topic: Topic, site: Site, case: Case) -> list[Proof]:
    if not topic.roles:
        return []
    checks = (spec.Shifted(role=topic.roles, direction=topic.direction), spec.Logged(role=topic.roles))
    return _alternatives(spec.AnyOf(any_of=checks), site, case)


def _alternatives(check: spec.Check, site: Site, case: Case) -> list[Proof]:
    """As `evaluate`, but a measurement that says no outweighs another way of showing it that is not measured here.

    Quiet logs alone do not: a service can be slow without saying so.
    """
    proofs = [proof for single in spec.singles(check) for proof in evaluate(single, site, case)]
    held, failed = (_with(result, proofs) for result in ("holds", "fails"))
    is_measured = any(proof.source_kind == "metrics" for proof in failed)
    return held or (failed if is_measured else _with("unknown", proofs) or failed)


def _with(result: str, proofs: Sequence[Proof]) -> list[Proof]:
    return [proof for proof in proofs if proof.result == result]


def _off_path(topic: Topic, mechanism: Mechanism | None, entity: str, port: str | None, case: Case) -> Iterator[Proof]:
    signs = tuple(role for role in signs_of(topic, mechanism) if role != "drops" or topic.plain)
    for finding in case.off_path:
        is_meant = finding.entity == entity and (not port or port_key(port) == port_key(finding.port))
        if is_meant and finding.significant and finding.has_role(signs):
            yield from evaluate(spec.OnPath(), Site(entity, finding.port, finding.onset), case)
            yield proof_of(finding, case)
            return
