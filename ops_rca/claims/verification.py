"""Answer a whole claim: how it was read, what the checks say, and what its strongest rival shows."""

from collections.abc import Sequence

from ops_rca.claims import places
from ops_rca.claims.bearings import cite_all
from ops_rca.claims.effects import with_effects
from ops_rca.claims.reading import Assertion, Claim
from ops_rca.claims.weighing import ClaimChecker, Outcome, fault_of, opening
from ops_rca.model.judgement import Verification
from ops_rca.model.report import Report, Unknown
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.report.ledger import Ledger
from ops_rca.report.wording import listed, phrase, say, strung

_BEST_FIRST = ("supported", "unknown", "symptom", "refuted")


def verification_of(
    text: str, claim: Claim, checker: ClaimChecker, assessment: Assessment, report: Report
) -> Verification:
    case, judgement = assessment.case, assessment.judgement
    weighed = [(assertion, checker.weigh(assertion)) for assertion in claim.assertions]
    outcome = _deciding(weighed, claim.any_of) if weighed else Outcome("unknown", say("claim.unmapped"))
    others = [other for _, other in weighed if other is not outcome]
    others.sort(key=lambda other: other.result != "refuted")
    readings = [_reading(assertion, case, is_aside=one is not outcome) for assertion, one in weighed]
    outcome = with_effects(outcome, claim.effects, checker, assessment)
    ledger = Ledger(case)
    bearings = cite_all([outcome, *others] if weighed else [], checker.refuters, assessment, ledger)
    sentences = [outcome.reason]
    sentences += [say("claim.also", what=other.reason) for other in others[:2] if other.reason != outcome.reason]
    if not any(one.cause for one in (outcome, *others[:2])):
        causes = strung(map(fault_of, judgement.causes), say("claim.and"))
        sentences.append(say(f"claim.diagnosis.{report.verdict}", causes=causes, headline=report.headline))
    read_as = say("claim.or_else" if claim.any_of else "claim.and_also").join(readings) or say("claim.not_read")
    if weighed and claim.effects:
        effects = strung((_subject(effect, case) for effect in claim.effects), say("claim.and"))
        read_as = say("claim.led_to", cause=read_as, effects=effects)
    return Verification(
        run_id=report.run_id,
        claim=text,
        read_as=say("claim.by_model", reading=read_as) if claim.by_model else read_as,
        result=outcome.result,
        summary=strung((say("claim.sentence", text=opening(sentence, case)) for sentence in sentences), " "),
        cause=outcome.cause.entity if outcome.cause and outcome.result == "symptom" else None,
        evidence=ledger.evidence,
        bearings=bearings,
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


def _subject(assertion: Assertion, case: Case) -> str:
    place, topic = assertion.place, assertion.topic
    entities = places.entities_at(place, case)
    where = strung(entities, say("claim.and")) if len(place.entities) == 2 else listed(entities)
    if place.kind:
        where = say("claim.kind", kind=place.kind, entities=where or say("claim.none_found"))
    where = f"{where or place.stranger or ''} {place.port or ''}".strip()
    if not topic:
        return where
    title = phrase(topic.title)
    return title if topic.name == "network" else say("naming", what=title, place=where or say("claim.anywhere"))


def _reading(assertion: Assertion, case: Case, *, is_aside: bool) -> str:
    what, topic = _subject(assertion, case), assertion.topic
    if is_aside and topic and topic.plain and not assertion.denied and not assertion.about_cause:
        return say("claim.shows_as", what=what)
    if assertion.denied and not assertion.about_cause:
        return say("claim.not_so" if topic else "claim.nothing_wrong", what=what)
    return say("claim.cause_is_not" if assertion.denied else "claim.cause_is", what=what)


def _unknowns(outcome: Outcome, claim: Claim, report: Report) -> list[Unknown]:
    if not claim.assertions:
        return [Unknown(entity=None, summary=say("claim.how_to_ask"), next_step=say("claim.how_to_ask.next"))]
    if outcome.result != "unknown":
        return [] if report.verdict in ("confirmed", "no_incident") else report.unknowns[:3]
    entity = outcome.unmeasured
    known = [unknown for unknown in report.unknowns if entity and unknown.entity == entity]
    if entity and not known:
        step = say("claim.undecided.next", entity=entity)
        known = [Unknown(entity=entity, summary=say("claim.undecided", entity=entity), next_step=step)]
    rest = [] if report.verdict == "confirmed" else [unknown for unknown in report.unknowns if unknown not in known]
    return [*known, *rest][:3]
