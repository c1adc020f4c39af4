"""Charts as shares of their box, so that the page can draw them at any width with text at its own size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby, repeat
from operator import itemgetter

from ops_rca.model.report import ChangeMark, Chart, Evidence
from ops_rca.report.wording import amount
from ops_rca_connectors.query import Window

_PINS = "ABCD"
_TICK_SECONDS = [
    1,
    5,
    15,
    30,
    *(60 * n for n in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 5760, 10080)),
]


@dataclass(frozen=True)
class Mark:
    at: float  # per cent of the width, or of the height from the top
    label: str
    length: float = 0  # of a band; for a level, where it begins
    kind: str = ""


@dataclass(frozen=True)
class Panel:
    entity: str
    observer: str  # if it is another
    label: str
    unit: str
    span: str  # the lowest and highest value
    line: str  # SVG paths in a 100 by 100 box
    area: str
    ceiling: str  # the limit
    points: list[tuple[float, float, str]]  # for hovering: left, top, and the time with the value
    scale: list[Mark]
    levels: list[Mark]
    bands: list[Mark]


@dataclass(frozen=True)
class PanelGroup:
    """Panels on one time axis."""

    panels: list[Panel]
    ticks: list[Mark]
    changes: list[Mark]
    period: str

    @property
    def legend(self) -> list[str]:
        kinds = [mark.kind for panel in self.panels for mark in (*panel.levels, *panel.bands)]
        return list(dict.fromkeys(["value", *kinds, *("change" for _ in self.changes)]))


def figure_of(evidence: Sequence[Evidence], changes: Sequence[ChangeMark], zone: tzinfo | None) -> PanelGroup | None:
    """Without a zone, times are the steps of an agent run."""
    charts: dict[tuple[str, str], Chart] = {}
    for one in evidence:
        for chart in filter(_points, one.charts):
            # The same series can come with its limit from one check, and with its onset from another.
            key = (chart.entity or one.entity, chart.label)
            charts[key] = chart if key not in charts or (chart.limit and not charts[key].limit) else charts[key]
    if not charts:
        return None
    times = [at for chart in charts.values() for at in chart.times if math.isfinite(at)]
    axis = Window(start=min(times), end=max(max(times), min(times) + 1))
    entities = {entity for entity, _ in charts}
    marks = [
        Mark(
            share(at, axis),
            f"{change.at.astimezone(zone):%Y-%m-%d %H:%M:%S} {change.entity}: {change.summary}",
            kind="tied" * change.tied,
        )
        for change in sorted(changes, key=lambda change: not change.tied)
        if axis.start <= (at := change.at.timestamp()) <= axis.end and (change.tied or change.entity in entities)
    ]
    panels = [_panel(entity, chart, axis, zone) for (entity, _), chart in charts.items()]
    pins = sorted(marks[: len(_PINS)], key=lambda mark: mark.at)
    return PanelGroup(panels, ticks(axis, zone), pins, period(axis, zone))


def _points(chart: Chart) -> list[float]:
    pairs = zip(chart.times, chart.values, strict=False)
    return [value for at, value in pairs if value is not None and math.isfinite(value) and math.isfinite(at)]


def share(at: float, axis: Window) -> float:
    return round(min(max(100 * (at - axis.start) / axis.length, 0), 100), 2)


def period(window: Window, zone: tzinfo | None) -> str:
    if not zone:
        return ""
    start, end = (datetime.fromtimestamp(at, zone) for at in (window.start, window.end))
    return f"{start:%Y-%m-%d %H:%M} – {end:{'' if start.date() == end.date() else '%Y-%m-%d '}%H:%M}"


def _limits(chart: Chart, axis: Window) -> list[tuple[float, float, float]]:
    """Each value that the limit had, from where to where."""
    if not chart.limits:
        return [(chart.limit, 0, 100)] if chart.limit is not None and math.isfinite(chart.limit) else []
    runs = [
        (limit, share(next(run)[1], axis))
        for limit, run in groupby(zip(chart.limits, chart.times, strict=False), itemgetter(0))
    ]
    ends = [*(left for _, left in runs[1:]), 100]
    return [(limit, left, right) for (limit, left), right in zip(runs, ends, strict=True) if limit is not None]


def _panel(entity: str, chart: Chart, axis: Window, zone: tzinfo | None) -> Panel:
    values, limits = _points(chart), _limits(chart, axis)
    levels = [("baseline", chart.baseline, 0.0)] if chart.baseline is not None and math.isfinite(chart.baseline) else []
    # Of a limit that keeps changing, the first and the last value are written out.
    levels += [("limit", limit, left) for limit, left, _ in dict.fromkeys([*limits[:1], *limits[-1:]])]
    everything = [*values, *(level for _, level, _ in levels), *(limit for limit, _, _ in limits)]
    low, high = min(everything), max(everything)
    if low > 0 and (low < 0.8 * high or low == high):
        low = 0  # but a success rate that falls from 99.9 to 97 would vanish on an axis from zero
    reach = (high - low) or 1

    def height(value: float) -> float:
        return round(96 - 88 * (value - low) / reach, 2)

    strokes: list[list[tuple[float, float]]] = [[]]
    before, points = -math.inf, []
    for at, value, limit in zip(chart.times, chart.values, chart.limits or repeat(chart.limit), strict=False):
        if any(before <= gap.start and gap.end <= at for gap in chart.gaps):
            strokes.append([])
        if value is None or not math.isfinite(value + at):
            strokes.append([])
        else:
            strokes[-1].append((share(at, axis), height(value)))
            moment = f"{datetime.fromtimestamp(at, zone):%m-%d %H:%M:%S}" if zone else f"{at:g}"
            of = f" / {amount(limit, chart.unit)}" if limit and math.isfinite(limit) else ""
            points.append((*strokes[-1][-1], f"{moment} · {amount(value, chart.unit)}{of}"))
        before = at
    paths = [("M" + "L".join(f"{x:g} {y:g}" for x, y in stroke), stroke[0][0]) for stroke in strokes if stroke]
    spans = [("gap", gap) for gap in chart.gaps] + ([("onset", chart.onset)] if chart.onset else [])
    observer = chart.observer or entity
    return Panel(
        entity,
        "" if observer == entity else observer,
        chart.label.removeprefix(f"{observer}: "),
        chart.unit,
        f"{amount(min(values), chart.unit)} – {amount(max(values), chart.unit)}",
        line="".join(f"{path}h0" for path, _ in paths),  # `h0` makes a lone sample a dot
        area="".join(f"{path}V100H{left:g}Z" for path, left in paths),
        ceiling="".join(f"M{left:g} {height(limit):g}H{right:g}" for limit, left, right in limits),
        points=points,
        scale=[Mark(height(value), amount(value)) for value in dict.fromkeys((high, low))],
        levels=[Mark(height(level), amount(level, chart.unit), left, name) for name, level, left in levels],
        bands=[
            Mark(left := share(window.start, axis), "", round(share(window.end, axis) - left, 2), kind)
            for kind, window in spans
            if window.end >= axis.start and window.start <= axis.end
        ],
    )


def ticks(axis: Window, zone: tzinfo | None) -> list[Mark]:
    step = next((step for step in _TICK_SECONDS if axis.length / step <= 5.5), math.ceil(axis.length / 5))
    offset = datetime.fromtimestamp(axis.start, zone).utcoffset() if zone else None
    shift = offset.total_seconds() if offset else 0
    shape = (
        "%m-%d" if step >= 86400 else "%m-%d %H:%M" if axis.length > 86400 else "%H:%M" if step >= 60 else "%H:%M:%S"
    )
    first, last = math.ceil((axis.start + shift) / step), math.floor((axis.end + shift) / step)
    moments = [number * step - shift for number in range(first, last + 1)]
    marks = [
        Mark(share(at, axis), f"{datetime.fromtimestamp(at, zone):{shape}}" if zone else f"{at:g}") for at in moments
    ]
    return [mark for mark in marks if mark.at <= 97]
