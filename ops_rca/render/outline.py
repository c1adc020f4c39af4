"""What a report says and in which order, whatever it is then written in."""

from dataclasses import dataclass, field

from ops_rca.model.report import Chart, Evidence, Hop, Link, Report, RuledOut
from ops_rca.report.wording import duration

OPENINGS = {
    "confirmed": "Confirmed",
    "suspected": "Not confirmed, suspected",
    "unknown": "Cause unknown",
    "no_incident": "No incident",
}
SPARK_WIDTH = 12
_BARS = "▁▂▃▄▅▆▇█"
LOOK = "Look with"  # labels a command, which must be shown so that it can be pasted
_ENDINGS = {
    "no_route": "no route here",
    "discarded": "discarded here",
    "loop": "sent back from here",
    "astray": "wrongly delivered here",
}
_UNKNOWNS = 3
_LEADS = 3


@dataclass
class Item:
    text: str
    detail: str = ""
    evidence: list[Evidence] = field(default_factory=list)


@dataclass
class Outline:
    title: str
    summary: list[tuple[str, str]]  # labelled lines; with the title, at most five
    sections: list[tuple[str, list[Item]]]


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


def outline_of(report: Report) -> Outline:
    by_id, shown = {evidence.id: evidence for evidence in report.evidence}, set[str]()

    def cited(ids: list[str], again: bool = False) -> list[Evidence]:
        """Each piece is spelled out once; a route is implied by its link."""
        fresh = [by_id[i] for i in ids if i in by_id and (again or i not in shown)]
        shown.update(ids)
        return [item for item in fresh if again or item.source_kind != "topology"]

    def chain(links: list[Link]) -> list[Item]:
        return [Item(f"{link.part}: {link.cause} → {link.effect}", evidence=cited(link.evidence)) for link in links]

    sections: list[tuple[str, list[Item]]] = [("Why not confirmed", [Item(rule) for rule in report.unmet_rules])]
    leads = [candidate for candidate in report.candidates if candidate.status == "open"]
    if report.verdict == "unknown":
        sections = []
    sections.insert(0, ("Facts", [Item(f"{fact.entity}: {fact.summary}") for fact in report.facts]))
    for cause in report.root_causes:
        sections.append((f"Chain from {cause.entity}" if report.root_causes[1:] else "Chain", chain(cause.chain)))
        sections.append(("Affected path", _path(cause.path)))
    if report.verdict == "suspected" and leads and leads[0].chain:
        suspect = leads.pop(0)
        sections += [("Suspected chain", chain(suspect.chain)), ("Affected path", _path(suspect.path))]
    for request in report.requests[:1]:
        sections.append(("One such request", [Item(f"trace {request.trace_id}"), *map(Item, request.lines)]))
    items = [
        Item(
            f"{lead.entity}{'' if lead.step is None else f', step {lead.step}'}: {lead.summary}",
            evidence=cited(lead.evidence[:3]),
        )
        for lead in leads[:_LEADS]
    ]
    sections.append(("Leads", items))
    if signals := cited(report.symptom):
        sections.append(
            ("Signals read" if report.verdict == "no_incident" else "Symptom", [Item("", evidence=signals)])
        )
    quoted = [c for c in report.candidates if c.proposer_words]
    sections.append(
        ("In the model's own words (not evidence)", [Item(f'{c.entity}: "{c.proposer_words}"') for c in quoted])
    )
    sections.append(
        (
            "Ruled out",
            [_dismissal(out, cited(out.evidence, again=True)) for out in report.ruled_out],
        )
    )
    sections.append(
        (
            "Conflicts",
            [Item(f"{c.entity}: {c.summary}", evidence=cited(c.evidence, again=True)) for c in report.conflicts],
        )
    )
    unknowns = [Item(unknown.summary, f"Next: {unknown.next_step}") for unknown in report.unknowns[:_UNKNOWNS]]
    if more := len(report.unknowns[_UNKNOWNS:]):
        unknowns.append(Item(f"The JSON report lists {more} more."))
    sections.append(("Unknowns", unknowns))
    sections.append(
        ("Further actions", [Item(action.operation, f"Done when {action.verify}") for action in report.actions[1:]])
    )
    sections.append(("Notes", [Item(note) for note in report.notes]))
    title = f"{OPENINGS[report.verdict]}: {report.headline}" if report.headline else OPENINGS[report.verdict]
    return Outline(title, _summary(report), [(heading, items) for heading, items in sections if items])


def _dismissal(out: RuledOut, evidence: list[Evidence]) -> Item:
    reason = out.reason
    for item in evidence:  # it is spelled out just below
        reason = reason.removesuffix(f": {item.summary}")
    return Item(f"{out.entity}: {reason}", evidence=evidence)


def _summary(report: Report) -> list[tuple[str, str]]:
    lines = []
    if report.since:
        lead = (report.incident.start - report.since).total_seconds() if report.incident else 0
        early = f", {duration(lead)} before it was noticed" if lead >= 1 else ""
        lines.append(("Since", f"{report.since:%Y-%m-%d %H:%M:%S %Z}{early}"))
    elif report.incident:
        lines.append(("Window", f"{report.incident.start:%Y-%m-%d %H:%M:%S} to {report.incident.end:%H:%M:%S %Z}"))
    if report.actions:
        lines.append(("Next", report.actions[0].operation))
        if report.verdict == "suspected" and report.actions[1:]:
            lines.append(("If so", report.actions[1].operation))
        else:
            lines.append(("Done when", report.actions[0].verify))
        lines += [(LOOK, action.command) for action in report.actions[:2] if action.command][:1]
    elif report.verdict == "no_incident":
        lines.append(("Next", "Nothing to fix here. If users still feel it, name another entity or window"))
    elif report.unknowns:
        lines.append(("Next", report.unknowns[0].next_step))
    if report.incident:
        lines.append(("Incident", report.incident.title))
    return lines


def mark_of(hop: Hop) -> str:
    return "; ".join(filter(None, ("fault" if hop.faulty else "", _ENDINGS.get(hop.ending or ""))))


def _path(hops: list[Hop]) -> list[Item]:
    def name(hop: Hop) -> str:
        ports = ", ".join(f"{side} {port}" for side, port in (("in", hop.in_port), ("out", hop.out_port)) if port)
        return f"{hop.entity}{f' ({ports})' if ports else ''}{f'  ← {mark}' if (mark := mark_of(hop)) else ''}"

    return [Item(name(hop)) for hop in hops]


def footer(report: Report) -> str:
    spent = report.spent
    parts = [f"Run {report.run_id}"] if report.run_id else []
    parts.append(f"queries: {spent.queries} · rounds: {spent.rounds}")
    if spent.model_calls:
        parts.append(f"{spent.model_calls} model calls, {spent.model_tokens:,} tokens, ${spent.model_cost:.4f}")
    return " · ".join([*parts, *(["times in UTC"] if report.incident else [])])
