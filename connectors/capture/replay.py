"""A captured bundle holds only what was asked of the live sources. Everything else must read as not known."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ops_rca_connectors.base import Connector
from ops_rca_connectors.capture.sidecar import RecordedReading, Sidecar
from ops_rca_connectors.files.answers import status_of
from ops_rca_connectors.files.logs import LogFiles, line_of
from ops_rca_connectors.files.metrics import MetricFiles
from ops_rca_connectors.files.samples import SeriesKey, microseconds
from ops_rca_connectors.query import (
    Changes,
    Inventory,
    LogCount,
    LogPattern,
    Movers,
    Neighbours,
    Query,
    Series,
    SourceKind,
    States,
    Window,
)
from ops_rca_connectors.reading import Gap, LogLine, PatternCount, Reading, TimeSeries


def as_captured(kind: SourceKind, connectors: Sequence[Connector], sidecar: Sidecar) -> list[Connector]:
    """The connectors of one source of that kind, in a bundle that was captured."""
    if kind == "traces":
        from ops_rca_connectors.traces.captured import as_sampled

        return [as_sampled(files, sidecar) for files in connectors]
    if kind != "state":
        return [Captured(files, sidecar) for files in connectors]
    if not (recorded := [one.reading for one in sidecar.answers if isinstance(one.reading.query, States)]):
        return list(connectors)  # put there by hand afterwards
    # The edges and changes that were drawn from the state are in the bundle's own files, and must not count twice.
    return [CapturedState(files, recorded[-1].gaps) for files in connectors if files.kind == "state"]


class CapturedState:
    """Stored state lacks whatever the live reading lacked."""

    local = True

    def __init__(self, files: Connector, gaps: Sequence[Gap]) -> None:
        self.name, self.kind = files.name, files.kind
        self._files, self._gaps = files, gaps

    def read(self, query: Query) -> Reading:
        reading = self._files.read(query)
        if not self._gaps or reading.status in ("blind", "failed"):
            return reading
        gaps = tuple({(gap.reason, gap.entity): gap for gap in (*reading.gaps, *self._gaps)}.values())
        return reading.model_copy(update={"status": status_of(gaps, True), "gaps": gaps})


class Captured:
    """Repeats the recorded answer to a recorded query, and answers others as far as the recorded ones reach."""

    local = True

    def __init__(self, files: Connector, sidecar: Sidecar) -> None:
        self.name, self.kind = files.name, files.kind
        self._files, self._sidecar = files, sidecar
        self._answers = {a.reading.query.key: a for a in sidecar.answers if a.reading.query.source_kind == self.kind}
        self._notes = {note.key: note for note in sidecar.series}
        self._losses = tuple(getattr(files, "losses", ()))

    def read(self, query: Query) -> Reading:
        if answer := self._answers.get(query.key):
            return self._repeat(answer)
        reading = self._files.read(query)
        if reading.status == "failed":
            return reading
        alike = [a.reading for a in self._answers.values() if _can_stand_for(a.reading.query, query)]
        if isinstance(query, LogCount):
            return self._recount(query, reading, alike)
        gaps = [gap for gap in reading.gaps if gap.status != "blind"]
        entities = getattr(query, "entities", ())
        for entity in entities or (None,):
            gaps += self._holes(query, entity, alike)
        if isinstance(query, Movers):
            gaps.append(self._gap("partial", "only the captured series were ranked"))
        names = reading.entities
        if isinstance(query, Inventory):
            listed = [name for one in alike if _overlap(one.query.window, query.window) for name in one.entities]
            names = tuple(sorted({*names, *listed}))
            if len(names) > query.limit:
                gaps.append(self._gap("truncated", f"only {query.limit:,} of {len(names):,} entities were read"))
            names = names[: query.limit]
        series = tuple(map(self._annotated, reading.series))
        status = status_of(gaps, any((names, series, reading.lines, reading.changes, reading.edges)), entities)
        return reading.model_copy(update={"status": status, "gaps": tuple(gaps), "entities": names, "series": series})

    def _gap(self, status: str, reason: str, entity: str | None = None, window: Window | None = None) -> Gap:
        return Gap.model_validate(
            {"status": status, "reason": reason, "source": self.name, "entity": entity, "window": window}
        )

    def _annotated(self, series: TimeSeries) -> TimeSeries:
        note = self._notes.get(SeriesKey.of(series.entity, series.metric, series.labels))
        return series.model_copy(update=note.model_dump(include={"type", "native", "link"})) if note else series

    def _repeat(self, answer: RecordedReading) -> Reading:
        reading = answer.reading
        series = [self._series(*place) for place in answer.series]
        lines = [self._line(*place) for place in answer.lines]
        update: dict[str, object] = {"series": tuple(filter(None, series)), "lines": tuple(filter(None, lines))}
        if isinstance(reading.query, Changes | Neighbours) and reading.status not in ("blind", "failed"):
            found = self._files.read(reading.query)
            update |= {"changes": found.changes, "edges": found.edges}
        owners = [self._sidecar.series[note].entity for note, _ in answer.series] + [line[0] for line in answer.lines]
        removed = dict.fromkeys(owner for owner, item in zip(owners, [*series, *lines], strict=True) if item is None)
        gaps = [self._gap("blind", f"captured data is no longer in {self.name}", entity) for entity in removed]
        if (gaps := [*gaps, *self._losses]) and reading.status not in ("blind", "failed"):
            update |= {"status": "partial", "gaps": (*reading.gaps, *gaps)}
        return reading.model_copy(update=update)

    def _series(self, note_place: int, grid_place: int) -> TimeSeries | None:
        note, grid = self._sidecar.series[note_place], self._sidecar.grids[grid_place]
        times, values = self._files.samples.of(note.key) if isinstance(self._files, MetricFiles) else (np.empty(0),) * 2
        keep = np.isin(microseconds(times), grid)
        if grid and not keep.any():
            return None
        return TimeSeries(**note.model_dump(), times=times[keep], values=values[keep])

    def _line(self, entity: str, moment: int, place: int) -> LogLine | None:
        log = self._files.log_of(entity) if isinstance(self._files, LogFiles) else None
        if not log:
            return None
        rows = log.within(Window(start=moment / 1e6, end=moment / 1e6))
        if rows.stop == rows.start:
            return None
        return line_of(entity, log.lines.row(min(rows.start + max(place, 0), rows.stop - 1)))

    def _holes(self, query: Query, entity: str | None, alike: list[Reading]) -> list[Gap]:
        """The parts of the query's window for which no recorded reading is complete, and why."""
        asked = [one for one in alike if not (names := getattr(one.query, "entities", ())) or entity in names]
        if not any(_overlap(one.query.window, query.window) for one in asked):
            return [self._gap("blind", f"the {self.kind} of {entity or 'this time'} were not captured", entity)]
        holes = _without(query.window, (one.query.window for one in asked))
        gaps = [self._gap("blind", "this time was not captured", entity, hole) for hole in holes]
        lacking = [(one, one.gaps_for(entity) if entity else list(one.gaps)) for one in asked]
        sound = [
            part
            for one, its_gaps in lacking
            for part in _without(one.query.window, (gap.window or one.query.window for gap in its_gaps))
        ]
        for one, its_gaps in lacking:
            for gap in its_gaps:
                if shared := _overlap(gap.window or one.query.window, query.window):
                    for part in _without(shared, sound):
                        window = None if part == query.window else part
                        gaps.append(gap.model_copy(update={"entity": gap.entity or entity, "window": window}))
        return list(dict.fromkeys(gaps))

    def _recount(self, query: LogCount, sampled: Reading, alike: list[Reading]) -> Reading:
        """Recorded counts where their steps add up to the query's. Otherwise the sample's, which prove no absence."""
        recorded: dict[LogPattern, tuple[Reading, PatternCount]] = {
            count.pattern: (one, count)
            for one in sorted(alike, key=lambda one: not one.gaps)
            if isinstance(one.query, LogCount) and _adds_up_to(one.query, query)
            for count in one.counts
        }
        steps = max(math.ceil(query.window.length / query.step), 1)
        counts, gaps = [], list(self._losses)
        for place, pattern in enumerate(query.patterns):
            if pattern in recorded:
                reading, count = recorded[pattern]
                counts.append(_regrouped(count, reading.query, query, steps))  # type: ignore[arg-type]
                lacks = reading.gaps_for(pattern.entity, query.window)
                gaps += [gap.model_copy(update={"entity": pattern.entity}) for gap in lacks]
            else:
                nothing = PatternCount(pattern=pattern, counts=np.zeros(steps))
                counts.append(sampled.counts[place] if sampled.counts else nothing)
                status = "partial" if sampled.is_complete(pattern.entity) else "blind"
                gaps.append(self._gap(status, "this count was not captured, only a sample of lines", pattern.entity))
        gaps = list(dict.fromkeys(gaps))
        status = status_of(gaps, any(count.counts.any() for count in counts), query.entities)
        return Reading(query=query, source=self.name, status=status, gaps=tuple(gaps), counts=tuple(counts))


def _can_stand_for(recorded: Query, query: Query) -> bool:
    if isinstance(recorded, Series) and isinstance(query, Series) and recorded.metrics:
        return bool(query.metrics) and set(query.metrics) <= set(recorded.metrics)
    return recorded.kind == ("inventory" if isinstance(query, Movers) else query.kind)


def _overlap(one: Window, other: Window) -> Window | None:
    start, end = max(one.start, other.start), min(one.end, other.end)
    return Window(start=start, end=end) if start < end else None


def _without(window: Window, parts: Iterable[Window]) -> list[Window]:
    left, reached = [], window.start
    for part in sorted(parts, key=lambda part: part.start):
        if reached < min(part.start, window.end):
            left.append(Window(start=reached, end=min(part.start, window.end)))
        reached = max(reached, part.end)
    return [*left, Window(start=reached, end=window.end)] if reached < window.end else left


def _adds_up_to(recorded: LogCount, query: LogCount) -> bool:
    inner, outer = query.window, recorded.window
    if recorded.step <= 0 or inner.start < outer.start or inner.end > outer.end:
        return False
    lengths = (query.step, inner.start - outer.start, 0 if inner.end == outer.end else inner.length)
    return all(abs(math.remainder(length, recorded.step)) < 1e-6 for length in lengths)


def _regrouped(count: PatternCount, recorded: LogCount, query: LogCount, steps: int) -> PatternCount:
    window = query.window
    starts = recorded.window.start + recorded.step * np.arange(len(count.counts))
    used = (starts > window.start - 1e-6) & (starts < window.end - 1e-6) & (count.counts > 0)
    places = ((starts[used] - window.start + 1e-6) // query.step).astype(np.int64)
    totals = np.bincount(places, count.counts[used], minlength=steps)
    if not used.any():
        return count.model_copy(update={"counts": np.zeros(steps), "first": None, "last": None})
    # Where the recorded first or last line lies outside the window, only its step is known.
    first = max(count.first or -math.inf, starts[used][0])
    last = min(count.last or math.inf, starts[used][-1] + recorded.step, window.end)
    return count.model_copy(update={"counts": totals, "first": float(first), "last": float(last)})
