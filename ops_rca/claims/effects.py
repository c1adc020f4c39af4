"""The second half of "A caused B": B must be so, and must follow from A."""

from collections.abc import Sequence
from dataclasses import replace

from ops_rca.claims import places
from ops_rca.claims.reading import Assertion, Place
from ops_rca.claims.weighing import ClaimChecker, Outcome
from ops_rca.reasoning.assessment import Assessment
from ops_rca.report import wording

# In "it took the site down" or "it caused the outage", these words stand for any harm.
_LOOSE = ("function_stopped", "network", "deploy", "change")


def with_effects(
    cause: Outcome, effects: Sequence[Assertion], checker: ClaimChecker, assessment: Assessment
) -> Outcome:
    if cause.result != "supported" or not cause.cause:
        return cause
    reached = assessment.trail.affected_by(cause.cause.entity)
    outcomes = [one for effect in effects if (one := _weighed(effect, reached, checker, assessment))]
    for result, lead in (("refuted", "it did not lead to that"), ("unknown", "it is not shown to have led to that")):
        if against := next((one for one in outcomes if one.result == result), None):
            reason = f"{cause.reason}; but {lead}: {against.reason}"
            return replace(against, reason=reason, proofs=[*against.proofs, *cause.proofs], cause=cause.cause)
    return replace(cause, proofs=[*cause.proofs, *(proof for one in outcomes for proof in one.proofs[:1])])


def _weighed(effect: Assertion, reached: set[str], checker: ClaimChecker, assessment: Assessment) -> Outcome | None:
    """None, if it names no more than the incident itself."""
    case, topic = assessment.case, effect.topic
    named = places.entities_at(effect.place, case)
    if topic and topic.name not in _LOOSE:
        # A name that no entity has, such as "the site", stands for the system.
        outcome = checker.weigh(replace(effect, place=effect.place if named else Place()))
        if outcome.fact != "holds":
            return replace(outcome, result="refuted" if outcome.fact == "fails" else "unknown")
        if outcome.result in ("supported", "symptom") or any(proof.entity in reached for proof in outcome.proofs):
            return replace(outcome, result="supported")
        return outcome
    if not named or not reached.isdisjoint(named) or case.subject in named:
        return None
    is_seen = all(case.seen.sees(entity, "metrics") for entity in named)
    reason = f"no harm is traced from it to {wording.listed(named)}"
    return Outcome("refuted" if is_seen else "unknown", reason, unmeasured=None if is_seen else named[0])
