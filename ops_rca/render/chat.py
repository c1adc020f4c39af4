"""Results as chat messages, in a form that no platform owns."""

from datetime import datetime, tzinfo
from typing import Any

from pydantic import BaseModel

from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Action, Fact, Link, Report, Unknown
from ops_rca.render.chat_words import Words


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


def result_message(result: Report | Verification | Review, link: str, zone: tzinfo, words: Words) -> Message:
    outcome: str
    if isinstance(result, Report):
        outcome, title, sections = result.verdict, getattr(words, result.verdict), _report_sections(result, zone, words)
    elif isinstance(result, Verification):
        outcome = result.result
        title = words.undecided if outcome == "unknown" else getattr(words, outcome)
        sections = [
            Section(lines=[result.summary, words.read_as.format(reading=result.read_as)]),
            Section(heading=words.evidence, lines=[evidence.summary for evidence in result.evidence[:4]]),
            Section(heading=words.unknowns, lines=_unknowns(result.unknowns)),
        ]
    else:
        outcome, title = result.verdict, words.reviewed
        edits = [f"{edit.result.replace('_', ' ')}: {edit.text}" for edit in result.edits[:10]]
        sections = [Section(lines=[result.headline, *edits])]
    sections = [section for section in sections if section.lines]
    return Message(title=title, sections=sections, outcome=outcome, link=link, link_label=words.open_report)


def window_words(entity: str | None, start: datetime, end: datetime, zone: tzinfo, words: Words) -> str:
    start, end = start.astimezone(zone), end.astimezone(zone)
    offset = f"{start:%z}"
    named = f"{getattr(zone, 'key', '')} UTC{offset[:3]}:{offset[3:5]}".strip() if start.utcoffset() else "UTC"
    return words.window.format(
        entity=entity or words.everything,
        start=f"{start:%Y-%m-%d %H:%M}",
        end=f"{end:%H:%M}" if end.date() == start.date() else f"{end:%Y-%m-%d %H:%M}",
        zone=named,
    )


def own_actions(report: Report) -> list[Action]:
    """Without those that only repeat an unknown's next step."""
    steps = {unknown.next_step.rstrip(".") for unknown in report.unknowns[:3]}
    return [action for action in report.actions if action.operation.rstrip(".") not in steps]


def _report_sections(report: Report, zone: tzinfo, words: Words) -> list[Section]:
    opening = [report.headline] if report.headline else []
    if incident := report.incident:
        opening.append(window_words(incident.entity, incident.start, incident.end, zone, words))
        if incident.start.astimezone(zone).utcoffset():
            opening.append(words.times_in_utc)
    sections = [Section(lines=opening), Section(heading=words.facts, lines=_facts(report.facts))]
    sections += [Section(heading=words.chain, lines=_chain(cause.chain)) for cause in report.root_causes[:3]]
    if not report.root_causes:
        leads = [candidate for candidate in report.candidates if candidate.status == "open"][:3]
        if report.verdict == "suspected" and leads:
            sections.append(Section(heading=f"{words.chain} ({words.suspected})", lines=_chain(leads[0].chain)))
        sections.append(Section(heading=words.leads, lines=[f"{lead.entity}: {lead.summary}" for lead in leads]))
    if report.verdict == "suspected":
        sections.append(Section(heading=words.missing, lines=report.unmet_rules[:3]))
    said = [
        f"{said.author}: {said.text}" if said.author else said.text
        for said in (incident.statements if incident else ())
    ]
    return [
        *sections,
        Section(heading=words.next_steps, lines=[line for action in own_actions(report)[:2] for line in _said(action)]),
        Section(heading=words.ruled_out, lines=[f"{rival.entity}: {rival.reason}" for rival in report.ruled_out[:2]]),
        Section(heading=words.unknowns, lines=_unknowns(report.unknowns)),
        Section(heading=words.statements, lines=said[-3:]),
    ]


def _said(action: Action) -> list[str]:
    return [action.operation, *filter(None, [action.command])]


def _facts(facts: list[Fact]) -> list[str]:
    """The first of each kind; the page has them all."""
    firsts = {fact.kind: fact for fact in reversed(facts)}
    return [f"{fact.entity}: {fact.summary}" for fact in facts if fact is firsts[fact.kind]]


def _chain(chain: list[Link]) -> list[str]:
    return [f"{number}. {link.cause} → {link.effect}" for number, link in enumerate(chain, 1)]


def _unknowns(unknowns: list[Unknown]) -> list[str]:
    return [f"{unknown.summary} → {unknown.next_step}" for unknown in unknowns[:3]]
