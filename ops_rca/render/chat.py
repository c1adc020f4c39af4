"""Results as chat messages, in a form that no platform owns."""

from datetime import datetime, tzinfo
from typing import Any

from pydantic import BaseModel

from ops_rca.model.audience import addressing
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Action, Fact, Link, Report, Unknown
from ops_rca.render.bearing import bearing
from ops_rca.render.claims import diagnosis_of, review_opening, zone_of_times
from ops_rca.render.outline import about
from ops_rca.report.local_times import in_zone, zone_name
from ops_rca.report.wording import bare, say


class Section(BaseModel):
    heading: str = ""
    lines: list[str]


class Message(BaseModel):
    """All of it but the link is untrusted text. It is stored, so fields are only ever added."""

    title: str
    sections: list[Section] = []
    outcome: str | None = None
    link: str | None = None
    link_label: str = ""
    is_interim: bool = False  # not worth a notification of its own where there are no threads
    facts: dict[str, Any] = {}  # for programs behind a webhook


def result_message(result: Report | Verification | Review, link: str, zone: tzinfo) -> Message:
    """In the result's own language."""
    outcome: str
    with addressing(result.language, zone):
        if isinstance(result, Report):
            outcome, title = result.verdict, say(f"card.verdict.{result.verdict}")
            sections = _report_sections(in_zone(result, zone), zone)
        elif isinstance(result, Verification):
            outcome, title = result.result, say(f"answer.{result.result}")
            sections = _verification_sections(in_zone(result, zone))
        else:
            outcome, title = result.verdict, say("card.review")
            edits = [about(say(f"edit.{edit.result}"), edit.text) for edit in result.edits[:10]]
            diagnosis = diagnosis_of(in_zone(result, zone))
            sections = [
                Section(lines=[review_opening(result), *edits]),
                Section(heading=say("text.diagnosis"), lines=[diagnosis]),
            ]
        sections = [section for section in sections if section.lines]
        return Message(title=title, sections=sections, outcome=outcome, link=link, link_label=say("card.open"))


def window_words(entity: str | None, start: datetime, end: datetime, zone: tzinfo) -> str:
    """In the audience's language."""
    start, end = start.astimezone(zone), end.astimezone(zone)
    return say(
        "card.window",
        entity=entity or say("card.everything"),
        start=f"{start:%Y-%m-%d %H:%M}",
        end=f"{end:%H:%M}" if end.date() == start.date() else f"{end:%Y-%m-%d %H:%M}",
        zone=zone_name(zone, start),
    )


def own_actions(report: Report) -> list[Action]:
    """Without those that only repeat an unknown's next step."""
    steps = {bare(unknown.next_step) for unknown in report.unknowns[:3]}
    return [action for action in report.actions if bare(action.operation) not in steps]


def _verification_sections(answer: Verification) -> list[Section]:
    evidence = [
        about(say(f"bearing.{answer.bearings.get(one.id) or bearing(one)}"), one.summary) for one in answer.evidence[:4]
    ]
    heading = say("text.aside", text=say("card.evidence"), aside=zone_of_times(answer))
    return [
        Section(lines=[answer.summary, about(say("text.read_as"), answer.read_as)]),
        Section(heading=heading, lines=evidence),
        Section(heading=say("card.unknowns"), lines=_unknowns(answer.unknowns)),
    ]


def _report_sections(report: Report, zone: tzinfo) -> list[Section]:
    opening = [report.headline] if report.headline else []
    if incident := report.incident:
        opening.append(window_words(incident.entity, incident.start, incident.end, zone))
    sections = [Section(lines=opening), Section(heading=say("text.facts"), lines=_facts(report.facts))]
    sections += [Section(heading=say("text.chain"), lines=_chain(cause.chain)) for cause in report.root_causes[:3]]
    if not report.root_causes:
        leads = [candidate for candidate in report.candidates if candidate.status == "open"][:3]
        if report.verdict == "suspected" and leads:
            sections.append(Section(heading=say("text.suspected_chain"), lines=_chain(leads[0].chain)))
        sections.append(Section(heading=say("text.leads"), lines=[about(lead.entity, lead.summary) for lead in leads]))
        sections.append(Section(heading=say("card.missing"), lines=report.unmet_rules[:3]))
    said = [
        about(one.author, one.text) if one.author else one.text for one in (incident.statements if incident else ())
    ]
    return [
        *sections,
        Section(heading=say("text.next"), lines=[line for action in own_actions(report)[:2] for line in _said(action)]),
        Section(heading=say("text.ruled_out"), lines=[about(one.entity, one.reason) for one in report.ruled_out[:2]]),
        Section(heading=say("card.unknowns"), lines=_unknowns(report.unknowns)),
        Section(heading=say("card.statements"), lines=said[-3:]),
    ]


def _said(action: Action) -> list[str]:
    return [action.operation, *filter(None, [action.command])]


def _facts(facts: list[Fact]) -> list[str]:
    """The first of each kind; the page has them all."""
    firsts = {fact.kind: fact for fact in reversed(facts)}
    return [about(fact.entity, fact.summary) for fact in facts if fact is firsts[fact.kind]]


def _chain(chain: list[Link]) -> list[str]:
    return [f"{number}. {link.cause} → {link.effect}" for number, link in enumerate(chain, 1)]


def _unknowns(unknowns: list[Unknown]) -> list[str]:
    return [f"{unknown.summary} → {unknown.next_step}" for unknown in unknowns[:3]]
