"""The second half of "A caused B": B must be so, and must follow from A."""

from collections.abc import Sequence
from dataclasses import replace

from ops_rca.claims import places
from ops_rca.claims.reading import Assertion, Place
from ops_rca.claims.weighing import ClaimChecker, Outcome
from ops_rca.reasoning.assessment import Assessment
from ops_rca.report.wording import say

# In "it took the site down" or "it caused the outage", these words stand for any harm.
_LOOSE = ("function_stopped", "network", "deploy", "change")


def with_effects(
    cause: Outcome, effects: Sequence[Assertion], checker: ClaimChecker, assessment: Assessment
) -> Outcome:
    if cause.result != "supported" or not cause.cause:
        return cause
    reached = assessment.trail.affected_by(cause.cause.entity)
    outcomes = [one for effect in effects if (one := _weighed(effect, reached, checker, assessment))]
    for result in ("refuted", "unknown"):
        if against := next((one for one in outcomes if one.result == result), None):
            reason = say(
                "claim.did_not_lead" if result == "refuted" else "claim.may_not_lead",
                cause=cause.reason,
                why=against.reason,
            )
            proofs = [*against.proofs, *cause.proofs]
            return replace(against, reason=reason, proofs=proofs, cause=cause.cause, is_the_cause=cause.is_the_cause)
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
    reason = say("claim.no_harm_traced", entities=named)
    return Outcome("refuted" if is_seen else "unknown", reason, unmeasured=None if is_seen else named[0])
