"""Charts as shares of their box, so that the page can draw them at any width with text at its own size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ops_rca.model.report import ChangeMark, Chart, Evidence
from ops_rca.report.wording import amount
from ops_rca_connectors.query import Window

MOST_PANELS = 4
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
    length: float = 0
    kind: str = ""


@dataclass(frozen=True)
class Panel:
    entity: str
    label: str
    unit: str
    span: str  # the lowest and highest value
    line: str  # SVG paths in a 100 by 100 box
    area: str
    scale: list[Mark]
    levels: list[Mark]
    bands: list[Mark]


@dataclass(frozen=True)
class Figure:
    """Panels on one time axis."""

    panels: list[Panel]
    ticks: list[Mark]
    changes: list[Mark]


def figure_of(evidence: Sequence[Evidence], changes: Sequence[ChangeMark], zone: tzinfo | None) -> Figure | None:
    """Without a zone, times are the steps of an agent run."""
    charts = {(one.entity, chart.label): chart for one in evidence for chart in one.charts if _points(chart)}
    # Each entity's first chart comes before any second one, so that the limit never drops the effect.
    firsts = {entity: key for key in reversed(charts) for entity in key[:1]}
    kept = sorted(charts, key=lambda key: key not in firsts.values())[:MOST_PANELS]
    charts = {key: chart for key, chart in charts.items() if key in kept}
    if not charts:
        return None
    times = [at for chart in charts.values() for at in chart.times if math.isfinite(at)]
    axis = Window(start=min(times), end=max(max(times), min(times) + 1))
    entities = {entity for entity, _ in charts}
    marks = [
        Mark(
            _share(at, axis),
            f"{change.at.astimezone(zone):%H:%M} {change.entity}: {change.summary}",
            kind="tied" * change.tied,
        )
        for change in sorted(changes, key=lambda change: not change.tied)
        if axis.start <= (at := change.at.timestamp()) <= axis.end and (change.tied or change.entity in entities)
    ]
    panels = [_panel(entity, chart, axis) for (entity, _), chart in charts.items()]
    return Figure(panels, _ticks(axis, zone), sorted(marks[:4], key=lambda mark: mark.at))


def _points(chart: Chart) -> list[float]:
    pairs = zip(chart.times, chart.values, strict=False)
    return [value for at, value in pairs if value is not None and math.isfinite(value) and math.isfinite(at)]


def _share(at: float, axis: Window) -> float:
    return round(min(max(100 * (at - axis.start) / axis.length, 0), 100), 2)


def _panel(entity: str, chart: Chart, axis: Window) -> Panel:
    values = _points(chart)
    named = [(name, level) for name, level in (("baseline", chart.baseline), ("limit", chart.limit))]
    levels = [(name, level) for name, level in named if level is not None and math.isfinite(level)]
    everything = [*values, *(level for _, level in levels)]
    low, high = min(everything), max(everything)
    if low > 0 and (low < 0.8 * high or low == high):
        low = 0  # but a success rate that falls from 99.9 to 97 would vanish on an axis from zero
    reach = (high - low) or 1

    def height(value: float) -> float:
        return round(96 - 88 * (value - low) / reach, 2)

    strokes: list[list[tuple[float, float]]] = [[]]
    before = -math.inf
    for at, value in zip(chart.times, chart.values, strict=False):
        if any(before <= gap.start and gap.end <= at for gap in chart.gaps):
            strokes.append([])
        if value is None or not math.isfinite(value + at):
            strokes.append([])
        else:
            strokes[-1].append((_share(at, axis), height(value)))
        before = at
    paths = [("M" + "L".join(f"{x:g} {y:g}" for x, y in stroke), stroke[0][0]) for stroke in strokes if stroke]
    spans = [("gap", "no data", gap) for gap in chart.gaps] + ([("onset", "onset", chart.onset)] if chart.onset else [])
    return Panel(
        entity,
        chart.label.removeprefix(f"{entity}: "),
        f"per {chart.unit[1:]}" if chart.unit.startswith("/") else chart.unit,
        f"{amount(min(values), chart.unit)} to {amount(max(values), chart.unit)}",
        line="".join(f"{path}h0" for path, _ in paths),  # `h0` makes a lone sample a dot
        area="".join(f"{path}V100H{left:g}Z" for path, left in paths),
        scale=[Mark(height(value), amount(value)) for value in dict.fromkeys((high, low))],
        levels=[Mark(height(level), f"{name} {amount(level, chart.unit)}", kind=name) for name, level in levels],
        bands=[
            Mark(left := _share(window.start, axis), label, round(_share(window.end, axis) - left, 2), kind)
            for kind, label, window in spans
            if window.end >= axis.start and window.start <= axis.end
        ],
    )


def _ticks(axis: Window, zone: tzinfo | None) -> list[Mark]:
    step = next((step for step in _TICK_SECONDS if axis.length / step <= 5.5), math.ceil(axis.length / 5))
    offset = datetime.fromtimestamp(axis.start, zone).utcoffset() if zone else None
    shift = offset.total_seconds() if offset else 0
    shape = "%b %d" if step >= 86400 else "%a %H:%M" if axis.length > 86400 else "%H:%M" if step >= 60 else "%H:%M:%S"
    first, last = math.ceil((axis.start + shift) / step), math.floor((axis.end + shift) / step)
    moments = [number * step - shift for number in range(first, last + 1)]
    ticks = [
        Mark(_share(at, axis), f"{datetime.fromtimestamp(at, zone):{shape}}" if zone else f"{at:g}") for at in moments
    ]
    return [tick for tick in ticks if tick.at <= 97]
