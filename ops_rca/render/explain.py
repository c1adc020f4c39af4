"""A run's own account of itself: why it asked what it asked, why it stopped, and why not some other cause."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from ops_rca.agent.journal import Journal
from ops_rca.model.report import Report
from ops_rca.render.safe import plain
from ops_rca_connectors.errors import InputError

Event = dict[str, Any]
SHOWN = 5
STATUS_WORDS = {
    "confirmed": "is a confirmed cause",
    "open": "is still open: neither confirmed nor ruled out",
    "symptom": "is an effect of something else",
    "refuted": "was ruled out",
}


@dataclass(frozen=True)
class Asked:
    """A query's events, numbered in the order planned."""

    number: int
    plan: Event
    ruling: Event
    reading: Event

    @property
    def entities(self) -> list[str]:
        query = self.plan["query"]
        return list(dict.fromkeys(query.get("entities") or [one["entity"] for one in query.get("patterns", [])]))

    @property
    def outcome(self) -> str:
        if self.ruling.get("outcome") in ("refused", "over_budget"):
            return f"not asked: {self.ruling['reason']}"
        return str(self.reading.get("status", "no answer yet"))


def render_explanation(journal: Journal) -> str:
    asked = _asked(journal)
    lines = [*_opening(journal)]
    said: set[tuple[str, ...]] = set()
    for number, events in groupby(journal.events, key=lambda event: event["round"]):
        queries = [one for one in asked if one.plan["round"] == number]
        body = [*_query_groups(queries), *_steps(events, said)]
        if body:
            lines += ["", f"Round {number}" if number else "Scope", *body]
    if journal.header.status in ("finished", "paused") and (
        ranked := [c for c in journal.report.candidates if c.terms]
    ):
        lines += ["", "Ranking", *(f"  {one.entity}: {_sum(one.terms)}" for one in ranked)]
    command = f"ops-rca explain {journal.header.run_id}"
    return _text([*lines, "", f"More: `{command} --query N`, or `--why-not NAME`."])


def render_query(journal: Journal, number: int) -> str:
    asked = _asked(journal)
    if not 1 <= number <= len(asked):
        raise InputError(f"run {journal.header.run_id} has {len(asked)} queries, so there is no query {number}")
    one = asked[number - 1]
    ruling, reading = one.ruling, one.reading
    lines = [
        f"Query {number}, round {one.plan['round']}: {_describe(one)}",
        f"Purpose:  {one.plan['purpose']}",
        f"Reason:   {one.plan['reason']}",
        f"Expected: {one.plan['expected']}",
        f"Guard:    {': '.join(filter(None, (ruling.get('outcome', 'no ruling yet'), ruling.get('reason'))))}",
    ]
    if reading:
        lines.append(f"Answer:   {reading['status']}, {_count(reading['size'], 'record')} from {reading['source']}")
        lines += [f"Gap:      {_gap(gap)}" for gap in reading["gaps"]]
    return _text([*lines, f"In full:  {json.dumps(one.plan['query'], ensure_ascii=False)}"])


def render_why_not(journal: Journal, name: str, signs: Mapping[str, Sequence[str]]) -> str:
    """What the run found about an entity or a mechanism, down to never having looked.

    `signs` has, for each mechanism of the catalogue, the roles of the findings that get it proposed.
    """
    report, asked = journal.report, _asked(journal)

    def is_it(*names: str | None) -> bool:
        return _folded(name) in [_folded(one) for one in names if one]

    lines: list[str] = []
    for candidate in report.candidates:
        if is_it(candidate.entity, candidate.mechanism):
            lines.append(f"{_cause(candidate.entity, candidate.mechanism)} {STATUS_WORDS[candidate.status]}.")
            lines += [f"  {candidate.summary}"] if candidate.summary else []
            lines += [f"  Score: {_sum(candidate.terms)}"] if candidate.terms else []
            lines += _cited(report, candidate.evidence)
            if candidate is report.candidates[0]:
                lines += [f"  Unmet: {rule}" for rule in report.unmet_rules]
    for ruled in report.ruled_out:
        if is_it(ruled.entity, ruled.mechanism):
            lines.append(f"{_cause(ruled.entity, ruled.mechanism)} was ruled out: {ruled.reason}")
            lines += _cited(report, ruled.evidence)
    named = [one for one in asked if is_it(*one.entities)]
    if not lines:
        lines += _never_a_candidate(journal, name, named, signs)
        lines += _cited(report, [one.id for one in report.evidence if is_it(one.entity)][:SHOWN])
    lines += [f"Unknown: {one.summary} Next: {one.next_step}" for one in report.unknowns if is_it(one.entity)]
    gaps = [
        gap for one in named for gap in one.reading.get("gaps", []) if gap["entity"] is None or is_it(gap["entity"])
    ]
    lines += [f"Not seen: {text}" for text in list(dict.fromkeys(map(_gap, gaps)))[:SHOWN]]
    first_said: dict[str, int] = {}
    for event in journal.events_of("decision"):
        if is_it(event["entity"]):
            first_said.setdefault(f"{event['decision']}: {event['reason']}", event["round"])
    lines += [f"Round {number}: {said}" for said, number in first_said.items()]
    if named:
        lines.append(f"Read by queries {_listed([str(one.number) for one in named], 12)}.")
    return _text([*lines, f"The run's answer ({report.verdict}): {report.headline}"])


def _never_a_candidate(
    journal: Journal, name: str, named: list[Asked], signs: Mapping[str, Sequence[str]]
) -> list[str]:
    if (roles := signs.get(_folded(name))) is not None:
        return [
            f"{name} is no candidate. It is tried wherever there is a finding of: {', '.join(roles) or 'any kind'}."
        ]
    if named:
        if not any(one.reading.get("size") for one in named):
            return [f"{name} was asked about, but no data came back, so it is not ruled out."]
        return [f"{name} was asked about, and nothing in the data that came back made it a candidate."]
    readings = journal.readings.values()
    known = {entity for one in readings for entity in one.entities}
    known |= {entity for one in readings for edge in one.edges for entity in (edge.source, edge.target)}
    if _folded(name) in map(_folded, known):
        return [f"{name} is known to the sources, but the search never reached it, so it is not ruled out."]
    known |= set(signs)
    similar = get_close_matches(name, sorted(known), n=3)
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    return [f"Neither the sources nor the catalogue know {name}, so it is not ruled out.{hint}"]


def _opening(journal: Journal) -> Iterator[str]:
    header = journal.header
    yield f"Run {header.run_id}: {header.title}"
    if header.status not in ("finished", "paused"):
        errors = journal.events_of("error")
        yield f"It failed: {errors[-1]['message']}" if errors else "It is still running, or was interrupted."
        return
    report = journal.report
    yield f"Verdict {report.verdict}: {report.headline}"
    stops = [event["reason"] for event in journal.events_of("decision") if event["node"] == "report"]
    why = stops[-1] if stops else "it waits for approval"
    spent = f"{_count(report.spent.rounds, 'round')}, {_count(report.spent.queries, 'query', 'queries')}"
    yield f"Stopped after {spent} and {report.spent.seconds:g} s, because {why}."


def _asked(journal: Journal) -> list[Asked]:
    rulings = {event["key"]: event for event in journal.events_of("ruling")}
    readings = {event["key"]: event for event in journal.events_of("reading")}
    return [
        Asked(number, event, rulings.get(event["key"], {}), readings.get(event["key"], {}))
        for number, event in enumerate(journal.events_of("query"), 1)
    ]


def _query_groups(queries: list[Asked]) -> Iterator[str]:
    for (purpose, reason), members in groupby(queries, key=lambda one: (one.plan["purpose"], one.plan["reason"])):
        first, *rest = group = list(members)
        outcomes = Counter(one.outcome for one in group)
        results = ", ".join(f"{count} {outcome}" if rest else outcome for outcome, count in outcomes.items())
        numbers = f"queries {first.number}-{rest[-1].number}" if rest else f"query {first.number}"
        yield f"  {numbers}: {purpose} [{results}]"
        yield f"    why: {reason}"
        narrowed = [one.ruling["reason"] for one in group if one.ruling.get("outcome") == "narrowed"]
        yield from (f"    narrowed: {why}" for why in dict.fromkeys(narrowed))


def _steps(events: Iterable[Event], said: set[tuple[str, ...]]) -> Iterator[str]:
    """Decisions that differ only in their entity share a line, and one that an earlier round made is left out."""

    def wording(event: Event) -> tuple[str, ...] | None:
        return (event["node"], event["decision"], event["reason"]) if event["type"] == "decision" else None

    for words, group in groupby(events, key=wording):
        if words is None:
            yield from filter(None, map(_aside, group))
        elif new := [name for event in group if (*words, name := event["entity"] or "") not in said]:
            said.update((*words, name) for name in new)
            node, decision, reason = words
            about = _listed([name for name in new if name not in decision], 2 * SHOWN)
            yield f"  {node}: {decision}{f' ({about})' if about else ''}: {reason}"


def _aside(event: Event) -> str | None:
    if event["type"] == "call":
        return f"  {event['call']} replied: {json.dumps(event['reply'], ensure_ascii=False)[:200]}"
    if event["type"] == "pause":
        return f"  guard: paused at {_time(event['at'])} UTC for approval"
    if event["type"] == "answer":
        return f"  guard: {event.get('by')} {'approved' if event.get('approved') else 'denied'} it"
    return None


def _describe(one: Asked) -> str:
    query = one.plan["query"]
    what = query.get("tool") or query["kind"].replace("_", " ")
    subject = _listed(one.entities, SHOWN) or query.get("of") or "all entities"
    start, end = query["window"]["start"], query["window"]["end"]
    span = f"steps {start:g} to {end:g}" if query.get("of") == "trace" else f"{_time(start)} to {_time(end)} UTC"
    return f"{what} of {subject}, {span}"


def _cited(report: Report, ids: list[str]) -> list[str]:
    return [f"  {one.id} {one.result}: {one.summary}" for one in report.evidence if one.id in ids]


def _sum(terms: Mapping[str, float]) -> str:
    return f"{sum(terms.values()):.1f} = " + ", ".join(f"{name} {value:+.1f}" for name, value in terms.items())


def _gap(gap: Event) -> str:
    return f"{gap['entity'] or 'everything'} is {gap['status']} in {gap['source']}: {gap['reason']}"


def _cause(entity: str, mechanism: str | None) -> str:
    return f"{mechanism} at {entity}" if mechanism else entity


def _folded(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def _listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or f'{one}s'}"


def _time(seconds: float) -> str:
    try:
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
    except (OverflowError, OSError, ValueError):
        return "any time"


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(plain, lines)) + "\n"
