"""A draft postmortem in Markdown. It states what the checks showed, and marks what only people can fill in."""

from collections.abc import Iterator, Sequence

from ops_rca.agent.journal import Feedback, Header
from ops_rca.model.audience import audience
from ops_rca.model.report import Candidate, Evidence, Link, Report, RootCause
from ops_rca.render.bearing import bearing
from ops_rca.render.markdown import code, escape, with_query
from ops_rca.render.outline import about
from ops_rca.render.runs import title_of
from ops_rca.report.local_times import in_zone, moment, zone_name
from ops_rca.report.wording import fault, phrase, say, strung


def render_postmortem(stored: Report, header: Header, feedback: Feedback | None = None) -> str:
    """In the audience's language and zone."""
    report = in_zone(stored, audience().zone)
    causes: Sequence[RootCause | Candidate] = report.root_causes or (
        report.candidates[:1] if report.verdict == "suspected" else []
    )
    chain = [link for cause in causes for link in cause.chain]
    wanted = {*report.symptom, *(one for link in chain for one in link.evidence)}
    wanted |= {one for cause in causes if isinstance(cause, Candidate) for one in cause.evidence}
    evidence = [one for one in report.evidence if one.id in wanted]
    zone = zone_name(audience().zone, report.incident.start if report.incident else header.started)
    sections = {
        say("draft.summary"): _summary(report, header, feedback),
        say("text.facts"): [f"- {escape(about(fact.entity, fact.summary))}" for fact in report.facts],
        say("draft.impact"): [say("draft.impact.to_fill")],
        say("draft.timeline", zone=zone): _timeline(report, header, evidence, feedback),
        say("draft.trigger"): _trigger(report, causes),
        say("text.chain"): [_link(number, link) for number, link in enumerate(chain, 1)],
        say("text.ruled_out"): [
            f"- {about(_named(o.entity, o.mechanism), escape(o.reason))}" for o in report.ruled_out
        ],
        say("text.unknowns"): _unknowns(report),
        say("draft.actions"): _actions(report, header),
        say("card.evidence"): [_cited(one) for one in evidence],
        say("draft.lessons"): [say("draft.lessons.to_fill")],
    }
    lines = [f"# {say('draft.title', title=escape(title_of(header)))}"]
    for heading, body in sections.items():
        if content := list(body):
            lines += ["", f"## {heading}", "", *content]
    return "\n".join(lines) + "\n"


def _summary(report: Report, header: Header, feedback: Feedback | None) -> Iterator[str]:
    yield say(f"draft.opening.{report.verdict}", headline=escape(report.headline))
    if feedback:
        cause = (
            _named(feedback.cause.entity, feedback.cause.mechanism) if feedback.cause else say("draft.nothing_wrong")
        )
        yield from ("", say("draft.true_cause", cause=cause, note=escape(feedback.note)).rstrip())
    sources = escape(say("comma").join(map(phrase, header.sources)))
    yield from ("", say("draft.from_sources" if sources else "draft.from", run=code(header.run_id), sources=sources))


def _timeline(report: Report, header: Header, evidence: list[Evidence], feedback: Feedback | None) -> Iterator[str]:
    incident = report.incident
    if incident is None:
        return
    events = [
        (incident.start.timestamp(), say("draft.noticed", title=escape(incident.title))),
        (header.started.timestamp(), say("draft.diagnosed", verdict=report.verdict.replace("_", " "))),
    ]
    for change in report.changes:
        entity, summary = escape(change.entity), escape(change.summary)
        text = say("draft.change.tied" if change.tied else "draft.change.untied", entity=entity, summary=summary)
        events.append((change.at.timestamp(), text))
    for said in incident.statements:
        if said.at:
            who = escape(said.author or say("draft.somebody"))
            events.append((said.at.timestamp(), say("draft.said", who=who, text=escape(said.text))))
    for one in evidence:
        if one.onset and one.result == "holds" and one.source_kind != "changes":
            margin = say("draft.margin", seconds=one.onset.length) if one.onset.length >= 1 else ""
            events.append((one.onset.end, f"{_observed(one)}{margin} \\[{escape(one.id)}\\]"))
    if feedback:
        events.append((feedback.at.timestamp(), say("draft.recorded")))
    yield from (f"| {say('draft.time')} | {say('draft.event')} |", "|---|---|")
    for at, text in sorted(events, key=lambda event: event[0]):
        yield f"| {moment(at).astimezone(audience().zone):%Y-%m-%d %H:%M:%S} | {text} |"


def _trigger(report: Report, causes: Sequence[RootCause | Candidate]) -> Iterator[str]:
    if not causes:
        yield say("draft.none" if report.verdict == "no_incident" else "draft.not_established")
    for cause in causes:
        named = _named(cause.entity, cause.mechanism)
        yield f"- {named if report.verdict == 'confirmed' else say('draft.suspected', cause=named)}"
        cited = {name for link in cause.chain if link.part == "trigger" for name in link.evidence}
        yield from (f"  - {_observed(one)}" for one in report.evidence if one.id in cited and one.result == "holds")
    if report.verdict == "unknown":
        leads = [_named(one.entity, one.mechanism) for one in report.candidates if one.status == "open"][:3]
        yield from ("", say("draft.leads", leads=say("semicolon").join(leads))) if leads else ()


def _link(number: int, link: Link) -> str:
    aside = say("semicolon").join([say(f"part.{link.part}"), escape(say("comma").join(link.evidence))])
    return f"{number}. {escape(link.cause)} → {say('text.aside', text=escape(link.effect), aside=aside)}"


def _unknowns(report: Report) -> list[str]:
    lines = [say("draft.unmet", rule=escape(rule)) for rule in report.unmet_rules]
    lines += [say("draft.conflict", summary=escape(conflict.summary)) for conflict in report.conflicts]
    lines += [escape(strung([one.summary, about(say("text.next"), one.next_step)], " ")) for one in report.unknowns]
    return [f"- {line}" for line in lines] or [say("draft.none")]


def _actions(report: Report, header: Header) -> Iterator[str]:
    actions = [*(action for cause in report.root_causes for action in cause.actions), *report.actions]
    rows = dict.fromkeys(f"| {escape(a.entity)} | {escape(a.operation)} | {escape(a.verify)} | |" for a in actions)
    head = f"| {say('draft.entity')} | {say('draft.action')} | {say('draft.verify')} | {say('draft.owner')} |"
    yield from (head, "|---|---|---|---|", *rows) if rows else [say("draft.to_fill")]
    if report.incident and report.verdict != "no_incident":
        yield from ("", say("draft.recheck", command=code(f"ops-rca recheck {header.run_id}")))


def _cited(evidence: Evidence) -> str:
    said = about(say(f"bearing.{bearing(evidence)}"), _observed(evidence))
    return with_query(f"**{escape(evidence.id)}** {said}", evidence.query)


def _observed(evidence: Evidence) -> str:
    return escape(about(evidence.entity, evidence.summary))


def _named(entity: str, mechanism: str | None) -> str:
    return escape(say("naming", what=fault(mechanism), place=entity) if mechanism else entity)
