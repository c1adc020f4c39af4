"""A draft postmortem in Markdown. It states what the checks showed, and marks what only people can fill in."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from ops_rca.agent.journal import Feedback, Header
from ops_rca.model.report import Candidate, Evidence, Link, Report, RootCause
from ops_rca.render.markdown import code, escape

TO_FILL = "_To fill in._"
OPENINGS = {
    "confirmed": "Confirmed.",
    "suspected": "Not confirmed.",
    "unknown": "Cause unknown.",
    "no_incident": "No incident.",
}


def render_postmortem(report: Report, header: Header, feedback: Feedback | None = None) -> str:
    causes: Sequence[RootCause | Candidate] = report.root_causes or (
        report.candidates[:1] if report.verdict == "suspected" else []
    )
    chain = [link for cause in causes for link in cause.chain]
    wanted = {*report.symptom, *(one for link in chain for one in link.evidence)}
    wanted |= {one for cause in causes if isinstance(cause, Candidate) for one in cause.evidence}
    evidence = [one for one in report.evidence if one.id in wanted]
    ruled_out = [f"- {_named(one.entity, one.mechanism)}: {escape(one.reason)}" for one in report.ruled_out]
    sections = {
        "Summary": _summary(report, header, feedback),
        "Facts": [f"- {escape(fact.entity)}: {escape(fact.summary)}" for fact in report.facts],
        "Impact": [f"{TO_FILL} Who was affected, how badly and for how long."],
        "Timeline (UTC)": _timeline(report, header, evidence, feedback),
        "Trigger": _trigger(report, causes),
        "Chain": [_link(number, link) for number, link in enumerate(chain, 1)],
        "Ruled out": ruled_out,
        "Unknowns": _unknowns(report),
        "Actions": _actions(report, header),
        "Evidence": [f"- **{escape(e.id)}** {e.result}: {_observed(e)} {code(e.query)}" for e in evidence],
        "Lessons": [f"{TO_FILL} What went well, what did not, and what would have caught this sooner."],
    }
    lines = [f"# Postmortem draft: {escape(header.title)}"]
    for heading, body in sections.items():
        if content := list(body):
            lines += ["", f"## {heading}", "", *content]
    return "\n".join(lines) + "\n"


def _summary(report: Report, header: Header, feedback: Feedback | None) -> Iterator[str]:
    opening = OPENINGS[report.verdict]
    yield f"**{opening}** {escape(report.headline)}"
    if feedback:
        cause = _named(feedback.cause.entity, feedback.cause.mechanism) if feedback.cause else "nothing was wrong"
        yield from ("", f"**Recorded afterwards as the true cause:** {cause}. {escape(feedback.note)}".rstrip())
    sources = f", which read {escape(', '.join(header.sources))}" if header.sources else ""
    yield from ("", f"Drafted from run {code(header.run_id)}{sources}.")


def _timeline(report: Report, header: Header, evidence: list[Evidence], feedback: Feedback | None) -> Iterator[str]:
    incident = report.incident
    if incident is None:
        return
    events = [
        (incident.start.timestamp(), f"Noticed: {escape(incident.title)}"),
        (header.started.timestamp(), f"Diagnosed as {report.verdict.replace('_', ' ')}"),
    ]
    for change in report.changes:
        tie = "tied to the chain" if change.tied else "not tied to the chain"
        events.append((change.at.timestamp(), f"Change on {escape(change.entity)} ({tie}): {escape(change.summary)}"))
    for said in incident.statements:
        if said.at:
            who = escape(said.author or "Somebody")
            events.append((said.at.timestamp(), f"{who} said (not checked): {escape(said.text)}"))
    for one in evidence:
        if one.onset and one.result == "holds" and one.source_kind != "changes":
            margin = f"; it may have begun up to {one.onset.length:.0f} s earlier" if one.onset.length >= 1 else ""
            events.append((one.onset.end, f"{_observed(one)}{margin} \\[{escape(one.id)}\\]"))
    if feedback:
        events.append((feedback.at.timestamp(), "True cause recorded"))
    yield from ("| Time | Event |", "|---|---|")
    for at, text in sorted(events, key=lambda event: event[0]):
        yield f"| {datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} | {text} |"


def _trigger(report: Report, causes: Sequence[RootCause | Candidate]) -> Iterator[str]:
    if not causes:
        yield "None was found." if report.verdict == "no_incident" else f"Not established. {TO_FILL}"
    for cause in causes:
        doubt = "" if report.verdict == "confirmed" else "Suspected: "
        yield f"- {doubt}{_named(cause.entity, cause.mechanism)}"
        cited = {name for link in cause.chain if link.part == "trigger" for name in link.evidence}
        yield from (f"  - {_observed(one)}" for one in report.evidence if one.id in cited and one.result == "holds")
    if report.verdict == "unknown":
        leads = [_named(one.entity, one.mechanism) for one in report.candidates if one.status == "open"][:3]
        yield from ("", f"Open leads: {'; '.join(leads)}.") if leads else ()


def _link(number: int, link: Link) -> str:
    part = {"loop": "sustaining loop"}.get(link.part, link.part)
    return f"{number}. {escape(link.cause)} → {escape(link.effect)} ({part}; {escape(', '.join(link.evidence))})"


def _unknowns(report: Report) -> list[str]:
    lines = [f"- Not confirmed, because: {escape(rule)}" for rule in report.unmet_rules]
    lines += [f"- Sources disagree: {escape(conflict.summary)}" for conflict in report.conflicts]
    lines += [f"- {escape(one.summary)} Next: {escape(one.next_step)}" for one in report.unknowns]
    return lines or ["None was found."]


def _actions(report: Report, header: Header) -> Iterator[str]:
    actions = [*(action for cause in report.root_causes for action in cause.actions), *report.actions]
    rows = dict.fromkeys(f"| {escape(a.entity)} | {escape(a.operation)} | {escape(a.verify)} | |" for a in actions)
    yield from (
        ("| Entity | Action | How to see that it worked | Owner |", "|---|---|---|---|", *rows) if rows else [TO_FILL]
    )
    if report.incident and report.verdict != "no_incident":
        yield from ("", f"After a fix, {code(f'ops-rca recheck {header.run_id}')} runs the evidence again.")


def _observed(evidence: Evidence) -> str:
    return escape(f"{evidence.entity}: {evidence.summary}")


def _named(entity: str, mechanism: str | None) -> str:
    return escape(f"{mechanism.replace('_', ' ')} at {entity}" if mechanism else entity)
