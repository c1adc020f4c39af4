"""What could not be seen, and what to measure next; ordered by the effect on the verdict."""

from collections.abc import Iterator
from difflib import get_close_matches

from ops_rca.model.finding import Hole, is_dated
from ops_rca.model.report import Unknown
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.doubts import could_explain, is_unseen
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.quiet import measuring
from ops_rca.report.wording import say, worded

_MOST = 25


def unknowns_of(assessment: Assessment, entity_limit: int | None) -> list[Unknown]:
    case, judgement = assessment.case, assessment.judgement
    leads = assessment.origins[:3] if judgement.verdict in ("unknown", "suspected") else []
    suspects = [e for lead in leads for e in could_explain(lead, assessment.trail) if is_unseen(e, lead, case)]
    decisive = list(dict.fromkeys([*judgement.blind, *(suspects if judgement.verdict == "unknown" else [])]))
    dark = [entity for entity in (*case.needed, *sorted(case.topology.calls)) if case.is_dark(entity)]
    holes = [hole.entity for hole in case.seen.holes if not _is_idle(hole, case)]
    # What is down is a finding, and no blind spot.
    known = {*decisive, *(origin.entity for origin in judgement.causes)}
    found = [
        *_failed_sources(case),
        *_unmeasured_symptom(case),
        *(_asked(question, case) for lead in leads if lead.defect for question in lead.defect.questions),
        *(_asked(question, case) for question in case.account.questions),
        *(_asked(question, case) for question in case.account.last_questions if judgement.verdict == "unknown"),
        *(_blind_spot(entity, case, "may_be_the_cause") for entity in decisive),
        *([_unknown("entity_limit", None, case, limit=entity_limit)] if entity_limit else []),
        *_to_confirm(assessment),
        *(
            _blind_spot(e, case, "nothing_is_known")
            for e in dict.fromkeys([*suspects, *holes, *dark])
            if e not in known
        ),
        *_shortfalls(case),
    ]
    if not found and judgement.verdict in ("unknown", "suspected"):
        entity = assessment.origins[0].entity if assessment.origins else case.subject
        found.append(_unknown("no_lead", entity or say("the_system"), case).model_copy(update={"entity": entity}))
    unique = list({(one.entity, one.summary): one for one in found}.values())
    if len(unique) > _MOST:
        unique[_MOST:] = [
            _unknown("further", None, case, entities=[one.entity for one in unique[_MOST:] if one.entity])
        ]
    return unique


def _is_idle(hole: Hole, case: Case) -> bool:
    """Logs that stop while the metrics go on, and show that the work stopped too, hide nothing."""
    is_quiet = any(finding.nature == "quiet" for finding in case.by_entity.get(hole.entity, ()))
    return hole.source_kind == "logs" and is_quiet and case.seen.sees(hole.entity, "metrics")


def _unknown(code: str, entity: str | None, case: Case, /, **values: object) -> Unknown:
    summary, step = (say(f"unknown.{code}{part}", case.roles, entity=entity, **values) for part in ("", ".next"))
    return Unknown(entity=entity, summary=summary, next_step=step)


def _asked(question: Question, case: Case) -> Unknown:
    summary, step = worded(question.summary, case.roles), worded(question.next_step, case.roles)
    return Unknown(entity=question.entity, summary=summary, next_step=step)


def _failed_sources(case: Case) -> Iterator[Unknown]:
    gaps = reversed(case.seen.gaps)
    failed = {gap.source: (kind, gap) for kind, gap in gaps if gap.status == "failed" and gap.source != "guard"}
    for source, (kind, gap) in failed.items():
        yield _unknown("failed", source, case, source=source, kind=kind, reason=gap.reason.rstrip("."))


def _unmeasured_symptom(case: Case) -> Iterator[Unknown]:
    subject = case.subject
    if case.symptoms or measuring(case) or case.account.health:
        return
    if subject and subject not in (known := case.seen.listed | case.seen.stated) and subject not in case.topology:
        close = get_close_matches(subject, known, 3)
        yield _unknown("misspelt" if close else "stranger", subject, case, names=close)
    elif measuring(case, with_baseline=False):
        yield _unknown("no_baseline", subject, case)
    elif not case.account.questions:  # those say more exactly what state cannot show
        yield _unknown("unmeasured" if subject else "unmeasured_fleet", subject, case)


def _blind_spot(entity: str, case: Case, consequence: str) -> Unknown:
    seen = case.seen
    if seen.is_unread(entity):
        return _unknown("unread", entity, case, consequence=say(consequence))
    named = [f for f in case.by_entity.get(entity, ()) if f.is_testimony and f.flow == "trouble"]
    if named and case.has_no_telemetry(entity) and entity not in case.topology.links:
        return _unknown("named", entity, case, observer=named[0].observer)
    lacks = []
    for kind, has in (("metrics", seen.signals.get(entity)), ("logs", seen.templates.get(entity))):
        hole = next((hole for hole in seen.holes if (hole.entity, hole.source_kind) == (entity, kind)), None)
        gaps = (gap for of, gap in seen.gaps if of == kind and gap.entity in (entity, None) and gap.source != "none")
        if hole:
            span = "lacks.since" if hole.window.end >= case.scope.window.end - 1 else "lacks.between"
            lacks.append(say(span, what=say(f"hole.{hole.reason}"), start=hole.window.start, end=hole.window.end))
        elif has and (gap := next(gaps, None)) and entity in seen.incomplete[kind]:
            lacks.append(say("lacks.part", kind=kind, reason=gap.reason))
        elif not has and (seen.has_source(kind) or kind == "metrics"):
            lacks.append(say("lacks.source", kind=kind))
    code = "blind_device" if entity in case.topology.links else "blind"
    return _unknown(
        code, entity, case, lacks=say("semicolon").join(lacks) or say("lacks.gaps"), consequence=say(consequence)
    )


def _to_confirm(assessment: Assessment) -> Iterator[Unknown]:
    case, judgement = assessment.case, assessment.judgement
    if judgement.verdict in ("confirmed", "no_incident") or not assessment.origins:
        return
    leader = assessment.origins[0]
    entity, at = leader.entity, leader.site.onset.end
    if not leader.findings[0].significant:
        return
    for conflict in judgement.conflicts[:2]:
        yield _unknown("conflict", conflict.entity, case, what=conflict.message)
    for doubt in judgement.doubts:
        if doubt.kind not in ("unobserved", "itself_unobserved", "cut_short"):
            yield _unknown(doubt.kind, doubt.entity, case, origin=entity, port=doubt.port)
    for link in [link for link in leader.path or () if link.is_guess][:1]:
        yield _unknown("guessed_edge", link.cause, case, origin=link.effect)
    if entity in judgement.blind:
        return
    has_asked = leader.defect is not None and bool(leader.defect.questions)
    if not has_asked and any(rule.code == "rule.one_source" for rule in judgement.unmet):
        shown = {proof.source_kind for proof in own_proofs(leader, case) if proof.observer == entity}
        kinds = [kind for kind in ("logs", "changes", "metrics") if kind not in shown]
        code = "one_source" if is_dated(leader.findings[0]) else "one_state"
        yield _unknown(code, entity, case, kinds=kinds, at=at)
    for trial in [trial for trial in leader.trials if trial.outcome == "open" and not leader.named][:1]:
        check = trial.undecided[0]
        yield _unknown("undecided", entity, case, title=trial.mechanism.title, what=check.message, place=check.entity)
    for rival in judgement.rivals[:1]:
        yield _unknown("rival", rival.entity, case, origin=entity, at=at)


def _shortfalls(case: Case) -> Iterator[Unknown]:
    by_reason: dict[tuple[str, str, str], list[str]] = {}
    for kind, gap in case.seen.gaps:
        if gap.status in ("partial", "truncated"):
            entities = by_reason.setdefault((kind, gap.source, gap.reason.rstrip(".")), [])
            entities.extend([gap.entity] if gap.entity and gap.entity not in entities else [])
        elif (
            gap.status == "blind"
            and not gap.entity
            and not case.seen.has_source(kind)
            and not (
                kind == "topology"
                and (case.seen.services or (case.seen.state and (case.seen.state.edges or case.seen.state.devices)))
            )
            and kind not in ("trace", "traces", "state")
        ):
            by_reason[kind, "", ""] = []
    for (kind, source, reason), entities in by_reason.items():
        if source:
            code = "incomplete_topology" if kind == "topology" else "incomplete"
            whose = say("whose", entities=entities) if entities else ""
            yield _unknown(
                code, entities[0] if entities else source, case, source=source, kind=kind, whose=whose, reason=reason
            )
        else:
            yield _unknown(f"no_{kind}", None, case)
