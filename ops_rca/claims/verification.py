"""Answer a whole claim: how it was read, what the checks say, and what its strongest rival shows."""

from collections.abc import Sequence

from ops_rca.claims import places
from ops_rca.claims.effects import with_effects
from ops_rca.claims.reading import Assertion, Claim
from ops_rca.claims.weighing import ClaimChecker, Outcome, fault_of
from ops_rca.model.judgement import Verification
from ops_rca.model.report import Report, Unknown
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.report import wording
from ops_rca.report.ledger import Ledger

NOT_READ = "nothing that can be checked"
_HOW_TO_ASK = Unknown(
    entity=None,
    summary="The claim names no kind of fault, behaviour or entity that maps to checks.",
    next_step='Say what is wrong and where, as in "the database pool is full" or "the deploy of checkout caused it".',
)
_BEST_FIRST = ("supported", "unknown", "symptom", "refuted")


def verification_of(
    text: str, claim: Claim, checker: ClaimChecker, assessment: Assessment, report: Report
) -> Verification:
    case, judgement = assessment.case, assessment.judgement
    weighed = [(assertion, checker.weigh(assertion)) for assertion in claim.assertions]
    outcome = (
        _deciding(weighed, claim.any_of) if weighed else Outcome("unknown", "the claim cannot be mapped to checks")
    )
    others = [other for _, other in weighed if other is not outcome]
    others.sort(key=lambda other: other.result != "refuted")
    readings = [_reading(assertion, case, is_aside=one is not outcome) for assertion, one in weighed]
    outcome = with_effects(outcome, claim.effects, checker, assessment)
    ledger = Ledger(case)
    ledger.cite(proof for one in (outcome, *others) for proof in one.proofs)
    ledger.cite(proof for cause in judgement.causes if weighed for proof in own_proofs(cause, case))
    sentences = [outcome.reason, *(f"also, {other.reason}" for other in others[:2] if other.reason != outcome.reason)]
    if not any(one.cause for one in (outcome, *others[:2])):
        sentences.append(_diagnosis(assessment, report))
    read_as = ("; or " if claim.any_of else "; and ").join(readings) or NOT_READ
    if weighed and claim.effects:
        read_as += f"; it led to {' and '.join(_subject(effect, case) for effect in claim.effects)}"
    return Verification(
        run_id=report.run_id,
        claim=text,
        read_as=read_as + " (read by the model)" * claim.by_model,
        result=outcome.result,
        summary=" ".join(f"{_opening(sentence, case)}." for sentence in sentences),
        cause=outcome.cause.entity if outcome.cause and outcome.result == "symptom" else None,
        evidence=ledger.evidence,
        unknowns=_unknowns(outcome, claim, report),
        notes=report.notes,
        spent=report.spent,
    )


def _deciding(weighed: Sequence[tuple[Assertion, Outcome]], any_of: bool) -> Outcome:
    if any_of and not any(assertion.denied for assertion, _ in weighed):
        return min((outcome for _, outcome in weighed), key=lambda outcome: _BEST_FIRST.index(outcome.result))
    # Beside a kind of fault, "X is slow" describes the incident. The first fault named is the one blamed.
    blaming = [pair for pair in weighed if not pair[0].denied]
    faults = [pair for pair in blaming if not (pair[0].topic and pair[0].topic.plain) or pair[0].about_cause]
    faults.sort(key=lambda pair: not pair[0].about_cause)
    if not faults and blaming:
        faults = [min(blaming, key=lambda pair: _BEST_FIRST.index(pair[1].result))]
    # An aside such as "memory is fine" is answered in the summary, but does not decide.
    denials = [pair for pair in weighed if pair[0].denied and (not faults or pair[0].about_cause)]
    denials = [pair for pair in denials if not faults or pair[1].result == "refuted"]
    outcomes = [outcome for _, outcome in (*faults, *denials)]
    if outcomes[0].result != "supported":
        return outcomes[0]
    return next((one for result in ("refuted", "unknown") for one in outcomes if one.result == result), outcomes[0])


def _diagnosis(assessment: Assessment, report: Report) -> str:
    causes = " and ".join(map(fault_of, assessment.judgement.causes))
    return {
        "confirmed": f"the confirmed cause is {causes}",
        "suspected": f"the diagnosis suspects {causes}, but cannot confirm it",
        "unknown": "the cause is unknown",
        "no_incident": f"the data shows no incident: {report.headline}",
    }[report.verdict]


def _subject(assertion: Assertion, case: Case) -> str:
    place, topic = assertion.place, assertion.topic
    entities = places.entities_at(place, case)
    where = " and ".join(entities) if len(place.entities) == 2 else wording.listed(entities)
    where = f"the {place.kind} ({where or 'none found'})" if place.kind else where or place.stranger or ""
    where = f"{where} {place.port or ''}".strip()
    if not topic:
        return where
    return topic.title if topic.name == "network" else f"{topic.title} at {where or 'any entity'}"


def _reading(assertion: Assertion, case: Case, *, is_aside: bool) -> str:
    what, topic = _subject(assertion, case), assertion.topic
    if is_aside and topic and topic.plain and not assertion.denied and not assertion.about_cause:
        return f"it shows as {what}"
    if assertion.denied and not assertion.about_cause:
        return f"not so: {what}" if topic else f"nothing is wrong at {what}"
    return f"the cause is {'not ' * assertion.denied}{what}"


def _opening(sentence: str, case: Case) -> str:
    """With a capital, unless it opens with an entity's name."""
    first = sentence.split()[0].rstrip(":")
    return sentence if first in places.known_entities(case) else sentence[0].upper() + sentence[1:]


def _unknowns(outcome: Outcome, claim: Claim, report: Report) -> list[Unknown]:
    if not claim.assertions:
        return [_HOW_TO_ASK]
    if outcome.result != "unknown":
        return [] if report.verdict in ("confirmed", "no_incident") else report.unknowns[:3]
    entity = outcome.unmeasured
    known = [unknown for unknown in report.unknowns if entity and unknown.entity == entity]
    if entity and not known:
        step = f"Look at {entity} yourself, or add the series, logs or change records that would show it."
        known = [Unknown(entity=entity, summary=f"The data of {entity} cannot decide the claim.", next_step=step)]
    rest = [] if report.verdict == "confirmed" else [unknown for unknown in report.unknowns if unknown not in known]
    return [*known, *rest][:3]
