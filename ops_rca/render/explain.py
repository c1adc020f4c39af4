"""A run's own account of itself: why it asked what it asked, why it stopped, and why not some other cause."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from ops_rca.agent.journal import Journal
from ops_rca.model.audience import audience
from ops_rca.model.report import Report
from ops_rca.render.bearing import bearing
from ops_rca.render.columns import padded
from ops_rca.render.outline import about
from ops_rca.render.runs import title_of
from ops_rca.render.safe import plain
from ops_rca.report.local_times import dated, in_zone, shifted, zone_name
from ops_rca.report.wording import either, fault, listed, phrase, say, strung
from ops_rca_connectors.errors import InputError

Event = dict[str, Any]
SHOWN = 5
_LABEL_WIDTH = 10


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
            return say("why.not_asked", reason=self.ruling["reason"])
        return phrase(self.reading["status"]) if self.reading else say("why.no_answer")


def render_explanation(journal: Journal) -> str:
    asked = _asked(journal)
    lines = [*_opening(journal)]
    said: set[tuple[str, ...]] = set()
    for number, events in groupby(journal.events, key=lambda event: event["round"]):
        queries = [one for one in asked if one.plan["round"] == number]
        body = [*_query_groups(queries), *_steps(journal, events, said)]
        if body:
            lines += ["", say("why.round" if number else "why.scope", number=number), *body]
    if journal.header.status in ("finished", "paused") and (
        ranked := [c for c in journal.report.candidates if c.terms]
    ):
        lines += ["", say("why.ranking"), *(f"  {about(one.entity, _sum(one.terms))}" for one in ranked)]
    command = f"ops-rca explain {journal.header.run_id}"
    return _text([*lines, "", say("why.more", command=command), *_zone(journal)])


def render_query(journal: Journal, number: int) -> str:
    asked = _asked(journal)
    if not 1 <= number <= len(asked):
        raise InputError(f"run {journal.header.run_id} has {len(asked)} queries, so there is no query {number}")
    one = asked[number - 1]
    ruling, reading = one.ruling, one.reading
    guard = phrase(ruling["outcome"]) if ruling else say("why.no_ruling")
    rows = [
        (say("why.purpose"), phrase(one.plan["purpose"])),
        (say("why.reason"), phrase(one.plan["reason"])),
        (say("why.expected"), phrase(one.plan["expected"])),
        (say("why.guard"), about(guard, phrase(ruling["reason"])) if ruling.get("reason") else guard),
    ]
    if reading:
        size = say("why.record" if reading["size"] == 1 else "why.records", count=reading["size"])
        rows.append(
            (say("why.answer"), say("why.answered", status=reading["status"], size=size, source=reading["source"]))
        )
        rows += [(say("why.gap"), _gap(gap)) for gap in reading["gaps"]]
    rows.append((say("why.in_full"), json.dumps(one.plan["query"], ensure_ascii=False)))
    opening = say("why.query", number=number, round=one.plan["round"], what=_describe(one))
    return _text([opening, *(padded(label, _LABEL_WIDTH) + text for label, text in rows)])


def render_why_not(journal: Journal, name: str, signs: Mapping[str, Sequence[str]]) -> str:
    """What the run found about an entity or a mechanism, down to never having looked.

    `signs` has, for each mechanism of the catalogue, the roles of the findings that get it proposed.
    """
    report, asked = in_zone(journal.report, audience().zone), _asked(journal)
    name = next((mechanism for mechanism in signs if name == fault(mechanism) and not name.isascii()), name)

    def is_it(*names: str | None) -> bool:
        return _folded(name) in [_folded(one) for one in names if one]

    lines: list[str] = []
    for candidate in report.candidates:
        if is_it(candidate.entity, candidate.mechanism):
            lines.append(say(f"why.status.{candidate.status}", cause=_cause(candidate.entity, candidate.mechanism)))
            lines += [f"  {candidate.summary}"] if candidate.summary else []
            lines += [f"  {say('why.score', sum=_sum(candidate.terms))}"] if candidate.terms else []
            lines += _cited(report, candidate.evidence)
            if candidate is report.candidates[0]:
                lines += [f"  {say('why.unmet', rule=rule)}" for rule in report.unmet_rules]
    for ruled in report.ruled_out:
        if is_it(ruled.entity, ruled.mechanism):
            lines.append(say("why.ruled_out", cause=_cause(ruled.entity, ruled.mechanism), reason=ruled.reason))
            lines += _cited(report, ruled.evidence, ruled.against)
    named = [one for one in asked if is_it(*one.entities)]
    if not lines:
        lines.append(_never_a_candidate(journal, name, named, signs))
        # Under no hypothesis, a check neither supports nor rules out.
        lines += [f"  {about(one.id, one.summary)}" for one in report.evidence if is_it(one.entity)][:SHOWN]
    lines += [
        say("why.unknown", summary=one.summary, step=one.next_step) for one in report.unknowns if is_it(one.entity)
    ]
    gaps = [
        gap for one in named for gap in one.reading.get("gaps", []) if gap["entity"] is None or is_it(gap["entity"])
    ]
    lines += [say("why.not_seen", gap=text) for text in list(dict.fromkeys(map(_gap, gaps)))[:SHOWN]]
    first_said: dict[str, int] = {}
    for event in journal.events_of("decision"):
        if is_it(event["entity"]):
            first_said.setdefault(
                about(*(_told(journal, event[key]) for key in ("decision", "reason"))), event["round"]
            )
    lines += [about(say("why.round", number=number), said) for said, number in first_said.items()]
    if named:
        lines.append(say("why.read_by", numbers=listed([str(one.number) for one in named], 12)))
    return _text([*lines, say("why.run_answer", verdict=report.verdict, headline=report.headline), *_zone(journal)])


def _never_a_candidate(journal: Journal, name: str, named: list[Asked], signs: Mapping[str, Sequence[str]]) -> str:
    if (roles := signs.get(_folded(name))) is not None:
        return say("why.no_candidate", name=name, roles=say("comma").join(roles) or say("why.any_kind"))
    if named:
        return say("why.nothing_shown" if any(one.reading.get("size") for one in named) else "why.no_data", name=name)
    readings = journal.readings.values()
    known = {entity for one in readings for entity in one.entities}
    known |= {entity for one in readings for edge in one.edges for entity in (edge.source, edge.target)}
    if _folded(name) in map(_folded, known):
        return say("why.unreached", name=name)
    similar = get_close_matches(name, sorted(known | set(signs)), n=3)
    hint = [say("why.did_you_mean", names=either(similar))] if similar else []
    return strung([say("why.stranger", name=name), *hint], " ")


def _opening(journal: Journal) -> Iterator[str]:
    header = journal.header
    yield about(say("text.run", run=header.run_id), title_of(header))
    if header.status not in ("finished", "paused"):
        errors = journal.events_of("error")
        yield say("why.failed", message=errors[-1]["message"]) if errors else say("why.running")
        return
    report = in_zone(journal.report, audience().zone)
    yield say("why.verdict", verdict=report.verdict, headline=report.headline)
    stops = [event["reason"] for event in journal.events_of("decision") if event["node"] == "report"]
    spent = report.spent
    yield say(
        "why.stopped",
        rounds=say("why.one_round" if spent.rounds == 1 else "why.rounds", count=spent.rounds),
        queries=say("why.one_query" if spent.queries == 1 else "why.queries", count=spent.queries),
        seconds=f"{spent.seconds:g}",
        why=phrase(stops[-1]) if stops else say("why.waits"),
    )


def _zone(journal: Journal) -> list[str]:
    incident = journal.report.incident if journal.header.status in ("finished", "paused") else None
    return [say("why.times_in", zone=zone_name(audience().zone, incident.start))] if incident else []


def _told(journal: Journal, text: str) -> str:
    """A decision or its reason, for the audience."""
    incident = journal.report.incident if journal.header.status in ("finished", "paused") else None
    return phrase(shifted(text, audience().zone, incident.start if incident else journal.header.started))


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
        results = say("comma").join(
            say("why.so_many", count=n, outcome=one) if rest else one for one, n in outcomes.items()
        )
        numbers = say("why.numbers" if rest else "why.number", first=first.number, last=group[-1].number)
        yield f"  {about(numbers, phrase(purpose))} [{results}]"
        yield f"    {say('why.because', reason=reason)}"
        narrowed = [one.ruling["reason"] for one in group if one.ruling.get("outcome") == "narrowed"]
        yield from (f"    {say('why.narrowed', reason=why)}" for why in dict.fromkeys(narrowed))


def _steps(journal: Journal, events: Iterable[Event], said: set[tuple[str, ...]]) -> Iterator[str]:
    """Decisions that differ only in their entity share a line, and one that an earlier round made is left out."""

    def wording(event: Event) -> tuple[str, ...] | None:
        return (event["node"], event["decision"], event["reason"]) if event["type"] == "decision" else None

    for words, group in groupby(events, key=wording):
        if words is None:
            yield from (f"  {aside}" for aside in map(_aside, group) if aside)
        elif new := [name for event in group if (*words, name := event["entity"] or "") not in said]:
            said.update((*words, name) for name in new)
            node, decision, reason = (_told(journal, text) for text in words)
            if names := listed([name for name in new if name not in decision], 2 * SHOWN):
                decision = say("text.aside", text=decision, aside=names)
            yield f"  {about(node, about(decision, reason))}"


def _aside(event: Event) -> str | None:
    if event["type"] == "call":
        return say("why.replied", call=event["call"], reply=json.dumps(event["reply"], ensure_ascii=False)[:200])
    if event["type"] == "pause":
        return say("why.paused", at=_time(event["at"]))
    if event["type"] == "answer":
        return say("why.approved" if event.get("approved") else "why.denied", person=event.get("by"))
    return None


def _describe(one: Asked) -> str:
    query = one.plan["query"]
    what = query.get("tool") or phrase(query["kind"].replace("_", " "))
    subject = listed(one.entities, SHOWN) or phrase(query.get("of") or "") or say("card.everything")
    start, end = query["window"]["start"], query["window"]["end"]
    if query.get("of") == "trace":
        span = say("why.steps", start=f"{start:g}", end=f"{end:g}")
    else:
        span = say("text.from_to", start=_time(start), end=_time(end))
    return say("why.asks", what=what, subject=subject, span=span)


def _cited(report: Report, ids: list[str], against: Sequence[str] = ()) -> list[str]:
    cited = [(one, say(f"bearing.{bearing(one, against)}")) for one in report.evidence if one.id in ids]
    return [f"  {one.id} {about(meaning, one.summary)}" for one, meaning in cited]


def _sum(terms: Mapping[str, float]) -> str:
    return f"{sum(terms.values()):.1f} = " + ", ".join(f"{name} {value:+.1f}" for name, value in terms.items())


def _gap(gap: Event) -> str:
    entity = gap["entity"] or say("why.everything")
    return say("why.lacking", entity=entity, status=gap["status"], source=gap["source"], reason=gap["reason"])


def _cause(entity: str, mechanism: str | None) -> str:
    return (
        say("naming", what=mechanism if audience().language == "en" else fault(mechanism), place=entity)
        if mechanism
        else entity
    )


def _folded(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def _time(seconds: float) -> str:
    try:
        return dated(seconds)
    except (OverflowError, OSError, ValueError):
        return say("why.any_time")


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(plain, lines)) + "\n"
