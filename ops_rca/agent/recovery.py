"""Whether an incident is over, judged by its own evidence. Missing data is never recovery."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from ops_rca.model.audience import Language, audience
from ops_rca.model.report import Evidence, Report
from ops_rca.report.wording import say
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Reading

Part = Literal["symptom", "cause", "chain", "lead"]
State = Literal["present", "gone", "unknown"]
Outcome = Literal["recovered", "cause_remains", "still_present", "unknown"]

_STATES: dict[str, State] = {"holds": "present", "fails": "gone", "unknown": "unknown"}


class Finding(BaseModel):
    id: str  # of the evidence in the run's report
    part: Part
    entity: str
    state: State
    summary: str
    query: str


class Recheck(BaseModel):
    schema_version: int = 1
    run_id: str | None
    language: Language = "en"
    window: Window
    result: Outcome
    summary: str
    findings: list[Finding]
    notes: list[str]


def parts_of(report: Report) -> dict[str, Part]:
    """The evidence that a fix should make go away. What was ruled out may go on, and does not count."""
    parts: dict[str, Part] = dict.fromkeys(report.symptom, "symptom")
    entities = {one.id: one.entity for one in report.evidence}
    suspects = report.candidates[:1] if report.verdict == "suspected" else []
    chains = [(one.entity, one.chain) for one in report.root_causes] + [(one.entity, one.chain) for one in suspects]
    for origin, chain in chains:
        for link in chain:
            for name in link.evidence:
                at_origin = link.part == "trigger" or (link.part != "symptom" and entities.get(name) == origin)
                at_symptom = link.part == "symptom" and entities.get(name) == link.effect_entity != origin
                parts.setdefault(name, "cause" if at_origin else "symptom" if at_symptom else "chain")
    leads = [one for one in report.candidates if one.status == "open"][:3] if report.verdict == "unknown" else []
    for candidate in suspects or leads:
        for name in candidate.evidence:
            parts.setdefault(name, "cause" if suspects else "lead")
    holding = {one.id for one in report.evidence if one.result == "holds"}
    return {name: part for name, part in parts.items() if name in holding}


def judge_recovery(report: Report, window: Window, again: Sequence[Evidence], readings: Sequence[Reading]) -> Recheck:
    parts, order = parts_of(report), ["symptom", "cause", "chain", "lead"]
    findings = [
        Finding(
            id=one.id,
            part=parts[one.id],
            entity=one.entity,
            state=_STATES[one.result],
            summary=one.summary,
            query=one.query,
        )
        for one in sorted(again, key=lambda one: order.index(parts[one.id]))
    ]
    notes = [
        say("loop.gap", source=gap.source, reason=gap.reason)
        for one in readings
        for gap in one.gaps
        if gap.status in ("failed", "blind")
    ]
    if report.incident and window.end <= report.incident.end.timestamp():
        notes.insert(0, say("again.no_newer"))
    result, summary = _outcome(findings)
    return Recheck(
        run_id=report.run_id,
        language=audience().language,
        window=window,
        result=result,
        summary=summary,
        findings=findings,
        notes=list(dict.fromkeys(notes)),
    )


def _outcome(findings: Sequence[Finding]) -> tuple[Outcome, str]:
    symptom, cause, chain = ({one.state for one in findings if one.part == p} for p in ("symptom", "cause", "chain"))
    if "present" in symptom:
        if cause == {"gone"}:
            return (
                "still_present",
                say("again.draining"),
            )
        return "still_present", say("again.goes_on")
    if "present" in cause:
        if symptom == {"gone"}:
            return "cause_remains", say("again.may_return")
        return "cause_remains", say("again.cause_only")
    if "present" in chain:
        return "still_present", say("again.chain")
    if not symptom:
        return "unknown", say("again.no_symptom")
    if "unknown" in symptom | cause | chain:
        return "unknown", say("again.unmeasured")
    return (
        "recovered",
        say("again.all_gone") if cause else say("again.symptom_gone"),
    )
