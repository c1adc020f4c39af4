"""Everything that the readings so far show, and what they cannot show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Finding, Hole, Scope
from ops_rca.signals import coverage, episode
from ops_rca.signals.access import route_in, slowdown_in
from ops_rca.signals.days import DAY
from ops_rca.signals.lifetimes import vanished_in, with_history
from ops_rca.signals.logs import Tally, silence_in, steady_in, surge_in
from ops_rca.signals.series import Signal, signals_of
from ops_rca.signals.shifts import shifts_in
from ops_rca.signals.states import states_in
from ops_rca.signals.templates import Template, templates_in
from ops_rca.signals.traced import Service, Traces
from ops_rca_connectors.query import (
    Changes,
    Inventory,
    LogCount,
    LogPattern,
    LogSample,
    Movers,
    Neighbours,
    Series,
    SpanCount,
    States,
    TraceSample,
    Window,
)
from ops_rca_connectors.reading import Change, Edge, Gap, LogLine, Reading, TimeSeries

Value = TypeVar("Value")


@dataclass
class Observations:
    scope: Scope
    signals: dict[str, list[Signal]] = field(default_factory=dict)  # by the entity that reports them
    templates: dict[str, list[Template]] = field(default_factory=dict)
    tallies: dict[LogPattern, Tally] = field(default_factory=dict)
    days: dict[int, dict[str, Signal]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    holes: list[Hole] = field(default_factory=list)
    gaps: list[tuple[str, Gap]] = field(default_factory=list)  # with the kind of source
    changes: list[Change] = field(default_factory=list)
    changes_reading: Reading | None = None
    edges: list[Edge] = field(default_factory=list)
    edges_complete: bool = False
    traces: list[Reading] = field(default_factory=list)
    services: dict[str, Service] = field(default_factory=dict)  # as traces show them
    span_counts: Reading | None = None
    excerpts: list[LogLine] = field(default_factory=list)  # from the moments of single requests
    state: Reading | None = None  # of devices and clusters
    inventories: dict[str, Reading] = field(default_factory=dict)
    movers: tuple[str, ...] = ()
    logs_since: float | None = None  # the first line of any entity in the window
    counted: set[str] = field(default_factory=set)
    days_asked: set[int] = field(default_factory=set)
    asked: dict[str, set[str]] = field(default_factory=lambda: {"metrics": set(), "logs": set()})
    incomplete: dict[str, set[str]] = field(default_factory=lambda: {"metrics": set(), "logs": set()})

    def has_source(self, kind: str) -> bool:
        """Whether such a source is set up, even if it is down."""
        reading = self.inventories.get(kind)
        return reading is not None and (bool(reading.entities) or reading.status == "failed")

    def sees(self, entity: str, kind: str) -> bool:
        """Whether this source covers the entity well enough to say that something did not happen."""
        if entity in self.incomplete[kind] or any(h.entity == entity and h.source_kind == kind for h in self.holes):
            return False
        if kind == "metrics":
            return bool(self.signals.get(entity))
        everything = self.tallies.get(LogPattern(entity=entity))
        return everything is not None and bool(everything.counts.any())

    def is_unread(self, entity: str) -> bool:
        """Whether there may be telemetry of it that has not been asked for."""
        return entity not in self.asked["metrics"] and (entity in self.listed or not self._lists_all)

    @cached_property
    def listed(self) -> set[str]:
        return {entity for reading in self.inventories.values() for entity in reading.entities}

    @cached_property
    def stated(self) -> set[str]:
        """The devices and workloads whose state was read, and the services whose spans go on."""
        traced = (e for e, one in self.services.items() if any(v.span.start >= self.scope.noticed for v in one.visits))
        return {*(self.state.entities if self.state else ()), *traced}

    @property
    def traces_query(self) -> str:
        return self.traces[-1].native if self.traces else ""

    @cached_property
    def clock_offset(self) -> float | None:
        """How far the logs' clock seems to be ahead of the metrics', if so far that they cannot be compared."""
        spans = [
            reading.span for kind in ("metrics", "logs") if (reading := self.inventories.get(kind)) and reading.span
        ]
        return coverage.clock_offset(*spans) if len(spans) == 2 else None

    @cached_property
    def _lists_all(self) -> bool:
        return all(reading.status != "truncated" for reading in self.inventories.values())


class Observer:
    """Reads readings. Every round sees them all again, so what was worked out from each is kept."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._kept: dict[tuple[object, ...], tuple[Sequence[object], Any]] = {}

    def _once(self, inputs: Sequence[object], key: object, work: Callable[[], Value]) -> Value:
        identity = (key, *map(id, inputs))  # the inputs are kept too, so their ids stay theirs
        if identity not in self._kept:
            self._kept[identity] = (inputs, work())
        return cast(Value, self._kept[identity][1])

    def observe(self, readings: Iterable[Reading], scope: Scope, subject: str | None) -> Observations:
        """The episode is found first, from the subject's own telemetry; everything else is measured against it."""
        seen = self._gathered(readings, scope)
        if subject:
            errors = [
                tally
                for template in seen.templates.get(subject, ())
                if template.tags
                and self._roles[template.tags[0]].up == "trouble"
                and (tally := seen.tallies.get(template.pattern))
            ]
            signals = seen.signals.get(subject, [])
            scope = episode.up_to_the_last_scrape(scope, signals)
            marked = self._once(
                [signals, *errors],
                ("episodes", scope),
                lambda: episode.with_episodes(scope, signals, errors, self._roles),
            )
            seen.scope = episode.with_onset(marked, self._examined(seen, subject, marked)[0])
        for entity in dict.fromkeys([*seen.signals, *seen.templates]):
            findings, holes = self._examined(seen, entity, seen.scope)
            seen.findings += findings
            seen.holes += holes
        if seen.traces:
            traces = self._once(seen.traces, "traces", lambda: Traces(t for one in seen.traces for t in one.traces))
            counts = seen.span_counts.series if seen.span_counts else ()
            seen.services = self._once([traces, counts], seen.scope, lambda: traces.services(seen.scope, counts))
        return seen

    def signals(self, reading: Reading) -> dict[str, list[Signal]]:
        def work() -> dict[str, list[Signal]]:
            by_entity: dict[str, list[TimeSeries]] = defaultdict(list)
            for one in reading.series:
                by_entity[one.entity].append(one)
            return {name: with_history(signals_of(own, self._roles), self._roles) for name, own in by_entity.items()}

        return self._once([reading], "signals", work)

    def _gathered(self, readings: Iterable[Reading], scope: Scope) -> Observations:
        seen = Observations(scope)
        samples: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            query = reading.query
            days_back = (scope.window.end - query.window.end) / DAY
            if isinstance(query, Series) and days_back >= 0.99:
                seen.days_asked.add(round(days_back))
                for signals in self.signals(reading).values():
                    seen.days.setdefault(round(days_back), {}).update({signal.key: signal for signal in signals})
                continue
            if isinstance(query, Series):
                if query.metrics or abs(query.window.start - scope.window.start) > 1:
                    continue
                seen.signals |= self.signals(reading)
                _note_gaps(seen, reading, query.entities)
            elif (
                isinstance(query, LogSample)
                and seen.traces
                and query.window.end not in (scope.noticed, scope.window.end)
            ):
                seen.excerpts += reading.lines
                continue
            elif isinstance(query, LogSample):
                for entity in query.entities:
                    samples[entity].append(reading)
                _note_gaps(seen, reading, query.entities)
                times = [line.timestamp for line in reading.lines] + ([seen.logs_since] if seen.logs_since else [])
                seen.logs_since = min(times, default=None)
            elif isinstance(query, LogCount):
                _note_gaps(seen, reading, query.entities)
                seen.counted.update(query.entities)
                seen.tallies |= self._once([reading], "tallies", partial(_tallies, reading, query))
            elif isinstance(query, Inventory):
                seen.inventories[query.of] = reading
            elif isinstance(query, Movers):
                seen.movers = reading.entities
            elif isinstance(query, Changes):
                seen.changes, seen.changes_reading = sorted(reading.changes, key=lambda c: c.timestamp), reading
            elif isinstance(query, TraceSample):
                seen.traces.append(reading)
            elif isinstance(query, SpanCount):
                seen.span_counts = reading
            elif isinstance(query, States):
                seen.state = reading
                seen.edges.extend(reading.edges)
            elif isinstance(query, Neighbours):
                seen.edges.extend(reading.edges)
                seen.edges_complete = reading.status == "complete"
            seen.gaps.extend((query.source_kind, gap) for gap in reading.gaps)
        for entity, sampled in samples.items() if not seen.clock_offset else ():
            seen.templates[entity] = self._once(sampled, entity, partial(self._templates, entity, sampled))
        return seen

    def _templates(self, entity: str, sampled: Sequence[Reading]) -> list[Template]:
        return templates_in((line for one in sampled for line in one.lines if line.entity == entity), self._roles)

    def _examined(self, seen: Observations, entity: str, scope: Scope) -> tuple[list[Finding], list[Hole]]:
        findings: list[Finding] = []
        holes: list[Hole] = []
        if signals := seen.signals.get(entity):
            findings, holes = self._once([signals], scope, lambda: self._in_metrics(entity, signals, scope))
        templates, everything = seen.templates.get(entity), seen.tallies.get(LogPattern(entity=entity))
        if templates and everything:
            logged, gaps = self._once(
                [templates, everything, signals], scope, lambda: self._in_logs(seen, entity, scope)
            )
            return [*findings, *logged], [*holes, *gaps]
        return findings, holes

    def _in_metrics(self, entity: str, signals: list[Signal], scope: Scope) -> tuple[list[Finding], list[Hole]]:
        holes, shifts = coverage.metric_holes(entity, signals, scope), shifts_in(signals, scope, self._roles)
        found = [*shifts, *states_in(signals, shifts, scope, self._roles), *vanished_in(signals, scope)]
        # A frozen counter looks like traffic that stopped.
        frozen = min((hole.window.start for hole in holes if hole.reason == "frozen"), default=np.inf)
        distinct = {finding.id: finding for finding in sorted(found, key=lambda f: (f.significant, f.severity))}
        return [finding for finding in distinct.values() if finding.onset.end < frozen], holes

    def _in_logs(self, seen: Observations, entity: str, scope: Scope) -> tuple[list[Finding], list[Hole]]:
        everything, findings = seen.tallies[LogPattern(entity=entity)], []
        # A series has the time of every request, and a sample of the log that of a few.
        is_timed = any(signal.role == "latency" for signal in seen.signals.get(entity, ()))
        for template in seen.templates[entity]:
            if tally := seen.tallies.get(template.pattern):
                surge = surge_in(template, tally, scope, self._roles)
                findings.append(surge or steady_in(template, tally, everything, scope, self._roles))
                if entity not in seen.incomplete["logs"]:
                    findings.append(silence_in(template, tally, everything, scope))
                if template.timings and not is_timed:
                    route = route_in(template.lines[0].message) or ""
                    findings.append(slowdown_in(template.timings, template.key, entity, route, scope))
        return [finding for finding in findings if finding], coverage.log_holes(entity, everything, scope)


def _note_gaps(seen: Observations, reading: Reading, entities: Sequence[str]) -> None:
    kind, window = reading.query.source_kind, coverage.watched(seen.scope)
    if kind == "logs":  # the newest lines are always still on their way
        window = Window(start=window.start, end=window.end - seen.scope.incident.length / 4)
    seen.asked[kind].update(entities)
    seen.incomplete[kind].update(entity for entity in entities if not reading.is_complete(entity, window))


def _tallies(reading: Reading, query: LogCount) -> dict[LogPattern, Tally]:
    tallies = {}
    for count in reading.counts:
        starts = query.window.start + query.step * np.arange(len(count.counts))
        covered = np.ones(len(starts), dtype=bool)
        for gap in reading.gaps_for(count.pattern.entity):
            if gap.window:
                covered &= (starts + query.step <= gap.window.start) | (starts >= gap.window.end)
        tallies[count.pattern] = Tally(count, query.window.start, query.step, covered)
    return tallies
