"""Everything that the readings so far show, and what they cannot show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from connectors.query import Changes, Inventory, LogCount, LogPattern, LogSample, Movers, Neighbours, Series, Window
from connectors.reading import Change, Edge, Gap, LogLine, Reading, TimeSeries
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Finding, Hole, Scope
from ops_rca.signals import coverage
from ops_rca.signals.days import DAY
from ops_rca.signals.lifetimes import vanished_in, with_history
from ops_rca.signals.limits import CAN_LEAK, growth_in, limit_of
from ops_rca.signals.logs import Tally, Template, silence_in, surge_in, templates_in
from ops_rca.signals.series import Signal, callee_of, signals_of
from ops_rca.signals.shifts import shifts_in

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
    declared: set[tuple[str, str]] = field(default_factory=set)  # the ends of the edges that are not inferred
    edges_complete: bool = False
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
        self._kept: dict[tuple[object, ...], tuple[Sequence[Reading], Any]] = {}

    def _once(self, readings: Sequence[Reading], key: object, work: Callable[[], Value]) -> Value:
        identity = (key, *map(id, readings))  # the readings are kept too, so their ids stay theirs
        if identity not in self._kept:
            self._kept[identity] = (readings, work())
        return cast(Value, self._kept[identity][1])

    def observe(self, readings: Iterable[Reading], scope: Scope) -> Observations:
        seen = Observations(scope)
        samples: dict[str, list[Reading]] = defaultdict(list)
        mapped: set[str] = set()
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
                self._add_series(seen, reading, query)
            elif isinstance(query, LogSample):
                for entity in query.entities:
                    samples[entity].append(reading)
                self._note_gaps(seen, reading, query.entities)
                times = [line.timestamp for line in reading.lines] + ([seen.logs_since] if seen.logs_since else [])
                seen.logs_since = min(times, default=None)
            elif isinstance(query, LogCount):
                self._add_counts(seen, reading, query)
            elif isinstance(query, Inventory):
                seen.inventories[query.of] = reading
            elif isinstance(query, Movers):
                seen.movers = reading.entities
            elif isinstance(query, Changes):
                seen.changes, seen.changes_reading = sorted(reading.changes, key=lambda c: c.timestamp), reading
            elif isinstance(query, Neighbours):
                seen.edges.extend(reading.edges)
                ends, declared = self._once([reading], "ends", partial(_ends_of, reading.edges))
                mapped |= ends
                seen.declared |= declared
                seen.edges_complete = reading.status == "complete"
            seen.gaps.extend((query.source_kind, gap) for gap in reading.gaps)
        for entity, sampled in samples.items() if not seen.clock_offset else ():
            self._add_logs(seen, entity, sampled)
        _name_callees(seen, seen.listed | mapped)
        return seen

    def signals(self, reading: Reading) -> dict[str, list[Signal]]:
        def work() -> dict[str, list[Signal]]:
            by_entity: dict[str, list[TimeSeries]] = defaultdict(list)
            for one in reading.series:
                by_entity[one.entity].append(one)
            return {name: with_history(signals_of(own, self._roles), self._roles) for name, own in by_entity.items()}

        return self._once([reading], "signals", work)

    def metric_findings(self, reading: Reading, scope: Scope) -> list[Finding]:
        def work() -> list[Finding]:
            by_entity = self.signals(reading)
            found = {f.id: f for f in shifts_in([s for own in by_entity.values() for s in own], scope, self._roles)}
            for own in by_entity.values():
                limits = [signal for signal in own if signal.role.endswith("_limit")]
                for signal in own:
                    if signal.role in CAN_LEAK and (
                        growth := growth_in(signal, limit_of(signal, limits, self._roles), scope)
                    ):
                        known = found.get(growth.id)
                        found[growth.id] = known if known and known.severity > growth.severity else growth
                found |= {finding.id: finding for finding in vanished_in(own, scope)}
            return list(found.values())

        return self._once([reading], scope, work)

    def _add_series(self, seen: Observations, reading: Reading, query: Series) -> None:
        by_entity = self.signals(reading)
        holes = self._once(
            [reading],
            ("holes", seen.scope),
            lambda: [hole for name, own in by_entity.items() for hole in coverage.metric_holes(name, own, seen.scope)],
        )
        frozen = {hole.entity: hole.window.start for hole in holes if hole.window and "frozen" in hole.reason}
        seen.signals |= by_entity
        seen.holes.extend(holes)
        # A frozen counter looks like traffic that stopped.
        seen.findings.extend(
            finding
            for finding in self.metric_findings(reading, seen.scope)
            if finding.onset.end < frozen.get(finding.observer, np.inf)
        )
        self._note_gaps(seen, reading, query.entities)

    def _note_gaps(self, seen: Observations, reading: Reading, entities: Sequence[str]) -> None:
        kind, window = reading.query.source_kind, coverage.watched(seen.scope)
        if kind == "logs":  # the newest lines are always still on their way
            window = Window(start=window.start, end=window.end - seen.scope.incident.length / 4)
        seen.asked[kind].update(entities)
        seen.incomplete[kind].update(entity for entity in entities if not reading.is_complete(entity, window))

    def _add_counts(self, seen: Observations, reading: Reading, query: LogCount) -> None:
        self._note_gaps(seen, reading, query.entities)
        seen.counted.update(query.entities)
        for count in reading.counts:
            starts = query.window.start + query.step * np.arange(len(count.counts))
            covered = np.ones(len(starts), dtype=bool)
            for gap in reading.gaps_for(count.pattern.entity):
                if gap.window:
                    covered &= (starts + query.step <= gap.window.start) | (starts >= gap.window.end)
            seen.tallies[count.pattern] = Tally(count, query.window.start, query.step, covered)

    def _add_logs(self, seen: Observations, entity: str, sampled: Sequence[Reading]) -> None:
        def lines() -> list[LogLine]:
            return [line for reading in sampled for line in reading.lines if line.entity == entity]

        templates = self._once(sampled, ("templates", entity), lambda: templates_in(lines(), self._roles))
        seen.templates[entity] = templates
        everything = seen.tallies.get(LogPattern(entity=entity))
        if not everything:
            return

        def work() -> tuple[list[Finding], list[Hole]]:
            findings = []
            for template in templates:
                if tally := seen.tallies.get(template.pattern):
                    findings.append(surge_in(template, tally, seen.scope, self._roles))
                    if entity not in seen.incomplete["logs"]:
                        findings.append(silence_in(template, tally, everything, seen.scope))
            return [finding for finding in findings if finding], coverage.log_holes(entity, everything, seen.scope)

        findings, holes = self._once(sampled, ("logs", entity, seen.scope, id(everything.count)), work)
        seen.findings.extend(findings)
        seen.holes.extend(holes)


def _ends_of(edges: Sequence[Edge]) -> tuple[set[str], set[tuple[str, str]]]:
    """Every entity, and the pairs that a declared edge joins."""
    declared = {(edge.source, edge.target) for edge in edges if not edge.inferred}
    return {entity for edge in edges for entity in (edge.source, edge.target)}, declared


def _name_callees(seen: Observations, known: set[str]) -> None:
    """A series of outgoing calls is about the callee, if any of its labels names a known entity."""
    moved: dict[str, str] = {}
    for observer, signals in seen.signals.items():
        named = [(signal, callee_of(signal, known)) for signal in signals]
        moved |= {signal.key: callee for signal, callee in named if callee}
        seen.signals[observer] = [replace(signal, entity=callee) if callee else signal for signal, callee in named]
    seen.findings = [
        f.model_copy(update={"entity": moved[f.signal]}) if f.signal in moved else f for f in seen.findings
    ]
