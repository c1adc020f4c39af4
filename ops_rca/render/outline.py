"""What a report says and in which order, whatever it is then written in."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ops_rca.model.audience import audience
from ops_rca.model.judgement import Bearing
from ops_rca.model.report import Candidate, Chart, Evidence, Hop, Link, Report, RuledOut, Spent
from ops_rca.render.bearing import bearing
from ops_rca.report.local_times import clock, dated, in_zone, offset_name, zone_name
from ops_rca.report.wording import say

SPARK_WIDTH = 12
_BARS = "▁▂▃▄▅▆▇█"
_UNKNOWNS = 3
_LEADS = 3


@dataclass
class Item:
    text: str
    detail: str = ""
    evidence: list[Evidence] = field(default_factory=list)
    against: Sequence[str] = ()

    def bearing_of(self, evidence: Evidence) -> Bearing:
        return bearing(evidence, self.against)


@dataclass
class Outline:
    title: str
    summary: list[tuple[str, str]]  # labelled lines; with the title, at most five
    sections: list[tuple[str, list[Item]]]
    footer: str


def about(subject: str, text: str) -> str:
    return say("text.about", subject=subject, text=text)


def sparkline(chart: Chart) -> str:
    values = [value for value in chart.values if value is not None]
    if len(values) < 2:
        return ""
    width = min(SPARK_WIDTH, len(values))
    parts = [values[len(values) * i // width : len(values) * (i + 1) // width] for i in range(width)]
    means = [sum(part) / len(part) for part in parts]
    # Where nothing began, the scale starts at zero, so that noise around a steady level looks steady.
    low, high = (
        min(*means, 0.0) if max(means) >= 0 and not chart.onset else min(means),
        max(*means, chart.limit or min(means)),
    )
    return "".join(_BARS[round((mean - low) / (high - low) * 7)] if high > low else _BARS[0] for mean in means)


def quotations(evidence: Evidence) -> list[str]:
    """In an agent run the quotations are the evidence; a log line is already quoted in its summary."""
    return evidence.samples[:3] if evidence.source_kind == "trace" else []


def outline_of(stored: Report) -> Outline:
    """In the audience's language and zone."""
    report = in_zone(stored, audience().zone)
    by_id, shown = {evidence.id: evidence for evidence in report.evidence}, set[str]()

    def cited(ids: list[str], again: bool = False) -> list[Evidence]:
        """Each piece is spelled out once; a route is implied by its link."""
        fresh = [by_id[i] for i in ids if i in by_id and (again or i not in shown)]
        shown.update(ids)
        return [item for item in fresh if again or item.source_kind != "topology"]

    def chain(links: list[Link]) -> list[Item]:
        return [
            Item(about(say(f"part.{link.part}"), f"{link.cause} → {link.effect}"), evidence=cited(link.evidence))
            for link in links
        ]

    sections = [
        (say("text.facts"), [Item(about(fact.entity, fact.summary)) for fact in report.facts]),
        (say("text.unmet"), [Item(rule) for rule in report.unmet_rules]),
    ]
    leads = [candidate for candidate in report.candidates if candidate.status == "open"]
    for cause in report.root_causes:
        heading = say("text.chain_from" if report.root_causes[1:] else "text.chain", entity=cause.entity)
        sections += [(heading, chain(cause.chain)), (say("text.path"), _path(cause.path))]
    if report.verdict == "suspected" and leads and leads[0].chain:
        suspect = leads.pop(0)
        sections += [(say("text.suspected_chain"), chain(suspect.chain)), (say("text.path"), _path(suspect.path))]
    for request in report.requests[:1]:
        sections.append((say("text.request"), [Item(f"trace {request.trace_id}"), *map(Item, request.lines)]))
    items = [Item(_lead(lead), _to_settle(lead), cited(lead.evidence[:3])) for lead in leads[:_LEADS]]
    sections.append((say("text.leads"), items))
    if signals := cited(report.symptom):
        heading = say("text.signals" if report.verdict == "no_incident" else "text.symptom")
        sections.append((heading, [Item("", evidence=signals)]))
    quoted = [about(c.entity, f'"{c.proposer_words}"') for c in report.candidates if c.proposer_words]
    unknowns = [Item(one.summary, about(say("text.next"), one.next_step)) for one in report.unknowns[:_UNKNOWNS]]
    if more := len(report.unknowns[_UNKNOWNS:]):
        unknowns.append(Item(say("text.more_unknowns", count=more)))
    sections += [
        (say("text.model_words"), [Item(words) for words in quoted]),
        (say("text.ruled_out"), [_dismissal(out, cited(out.evidence, again=True)) for out in report.ruled_out]),
        (
            say("text.conflicts"),
            [Item(about(c.entity, c.summary), evidence=cited(c.evidence, again=True)) for c in report.conflicts],
        ),
        (say("text.unknowns"), unknowns),
        (say("text.actions"), [Item(one.operation, say("text.done", when=one.verify)) for one in report.actions[1:]]),
        (say("text.notes"), [Item(note) for note in report.notes]),
    ]
    opening = say(f"opening.{report.verdict}")
    title = about(opening, report.headline) if report.headline else opening
    return Outline(title, _summary(report), [(heading, items) for heading, items in sections if items], _footer(report))


def _lead(lead: Candidate) -> str:
    return about(
        lead.entity if lead.step is None else say("text.at_step", agent=lead.entity, step=lead.step), lead.summary
    )


def _to_settle(lead: Candidate) -> str:
    return say("text.settle", step=lead.next_step) if lead.next_step else ""


def _dismissal(out: RuledOut, evidence: list[Evidence]) -> Item:
    reason = out.reason
    for item in evidence:  # it is spelled out just below
        reason = reason.removesuffix(about("", item.summary))
    return Item(about(out.entity, reason), evidence=evidence, against=out.against)


def _summary(report: Report) -> list[tuple[str, str]]:
    lines, incident = [], report.incident
    if report.since:
        lead = (incident.start - report.since).total_seconds() if incident else 0
        since = say("text.since.early" if lead >= 1 else "text.since.at", at=report.since.timestamp(), lead=lead)
        lines.append((say("text.since"), since))
    elif incident:
        start, end = (moment.astimezone(audience().zone) for moment in (incident.start, incident.end))
        is_alike = (start.date(), start.utcoffset()) == (end.date(), end.utcoffset())
        ends = (
            (f"{start:%Y-%m-%d %H:%M:%S}", f"{clock(end.timestamp())} {offset_name(end)}")
            if is_alike
            else (dated(start.timestamp()), dated(end.timestamp()))
        )
        lines.append((say("text.window"), say("text.from_to", start=ends[0], end=ends[1])))
    if report.actions:
        lines.append((say("text.next"), report.actions[0].operation))
        if report.verdict == "suspected" and report.actions[1:]:
            lines.append((say("text.if_so"), report.actions[1].operation))
        else:
            lines.append((say("text.done_when"), report.actions[0].verify))
        lines += [(say("text.look"), action.command) for action in report.actions[:2] if action.command][:1]
    elif report.verdict == "no_incident":
        lines.append((say("text.next"), say("text.nothing_to_fix")))
    elif report.unknowns:
        lines.append((say("text.next"), report.unknowns[0].next_step))
    if incident:
        lines.append((say("text.incident"), incident.title))
    return lines


def mark_of(hop: Hop) -> str:
    marks = [say("hop.fault")] * hop.faulty + ([say(f"hop.ends.{hop.ending}")] if hop.ending else [])
    return say("semicolon").join(marks)


def _path(hops: list[Hop]) -> list[Item]:
    def name(hop: Hop) -> str:
        ports = [say("hop.in", port=hop.in_port)] if hop.in_port else []
        ports += [say("hop.out", port=hop.out_port)] if hop.out_port else []
        place = say("text.aside", text=hop.entity, aside=say("comma").join(ports)) if ports else hop.entity
        return f"{place}  ← {mark}" if (mark := mark_of(hop)) else place

    return [Item(name(hop)) for hop in hops]


def model_cost(spent: Spent) -> list[str]:
    cost = say("text.model", calls=spent.model_calls, tokens=spent.model_tokens, cost=f"${spent.model_cost:.4f}")
    return [cost] if spent.model_calls else []


def _footer(report: Report) -> str:
    parts = [say("text.run", run=report.run_id)] if report.run_id else []
    parts += [say("text.spent", queries=report.spent.queries, rounds=report.spent.rounds), *model_cost(report.spent)]
    if report.incident:
        parts.append(say("text.times_in", zone=zone_name(audience().zone, report.incident.start)))
    return " · ".join(parts)
