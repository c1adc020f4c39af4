"""Find where telemetry is missing, so that a hole is never read as "nothing happened"."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ops_rca.model.finding import Hole, Scope
from ops_rca.signals.logs import Tally
from ops_rca.signals.series import Array, Signal
from ops_rca_connectors.query import Window

_MISSED_SCRAPES = 4
_MISSED_LINES = 15
_FROZEN_SAMPLES = 6
_CLOCKS_APART = 2700.0  # most of an hour


def watched(scope: Scope) -> Window:
    """The time in which a hole could hide the onset or the incident."""
    lead = min(scope.incident.length, (scope.noticed - scope.window.start) / 2)
    return Window(start=max([scope.noticed - lead, *(past.end for past in scope.earlier)]), end=scope.window.end)


def metric_holes(entity: str, signals: Sequence[Signal], scope: Scope) -> list[Hole]:
    def hole(start: float, end: float, reason: Literal["scrape_fails", "metrics_stop", "frozen"]) -> Hole:
        return Hole(entity=entity, source_kind="metrics", window=Window(start=start, end=end), reason=reason)

    for signal in signals:
        if signal.role == "up" and len(dead := signal.times[signal.values == 0]) > 2 and dead[-1] >= scope.noticed:
            alive = [other for other in signals if other.role != "up" and other.times[-1] >= dead[-1]]
            if not alive:
                return [hole(dead[0], dead[-1], "scrape_fails")]
    measured = sorted((signal for signal in signals if signal.role != "up"), key=lambda s: -len(s.times))[:50]
    if not measured:
        return []
    step = max(min(signal.step for signal in measured), 1.0)
    times = np.unique(np.concatenate([signal.times for signal in measured]))
    holes = [hole(start, end, "metrics_stop") for start, end in _pauses(times, step, scope)]
    if (frozen := _frozen_since(measured)) is not None:
        holes.append(hole(frozen, scope.window.end, "frozen"))
    return holes


def _pauses(times: Array, step: float, scope: Scope) -> list[tuple[float, float]]:
    window = watched(scope)
    edges = np.concatenate([times, [max(window.end, times[-1])]])
    lengths = np.diff(edges)
    early = edges[1:] <= window.start
    # An entity that reports only when it is used has pauses in its baseline too.
    longest = max(
        _MISSED_SCRAPES * step, 1.5 * lengths[early].max(initial=0) if (lengths[early] > 2 * step).sum() > 2 else 0
    )
    if len(times) < 3:
        return []
    return [(float(edges[i]), float(edges[i + 1])) for i in np.flatnonzero((lengths > longest) & ~early)]


def _frozen_since(signals: Sequence[Signal]) -> float | None:
    """A stale exporter repeats itself: every series stands exactly still, even a level that never did before.

    Counters that stand still, and levels that rest at zero, are only a service with nothing to do.
    """
    stopped, restless, last_move = [], [], -np.inf
    for signal in signals:
        moves = np.flatnonzero(np.diff(signal.raw))
        if not len(moves):
            continue
        still = len(signal.raw) - 2 - moves[-1]
        moment = signal.times[max(len(signal.times) - 1 - still, 0)]
        last_move = max(last_move, moment)
        if len(moves) > 8 and len(moves) > 0.7 * (moves[-1] + 1):
            if still < _FROZEN_SAMPLES:
                return None
            stopped.append(moment)
            if signal.raw[-1] == signal.values[-1] != 0:
                restless.append(signal)
    if len(stopped) < 2 or not restless or last_move > max(stopped) + 2 * restless[0].step:
        return None
    return float(max(stopped))


def log_holes(entity: str, everything: Tally, scope: Scope) -> list[Hole]:
    """Stretches without a line that are too long for this entity's rate and habits."""
    counts = everything.counts
    busy = np.flatnonzero(counts)
    first_watched = everything.bucket(watched(scope).start)
    if len(busy) < 5:
        return []
    edges = np.concatenate([busy, [len(counts)]])
    pauses = np.diff(edges) - 1
    holes = []
    for index in np.flatnonzero(edges[1:] > first_watched):
        if index < 4 or pauses[index] < 3:
            continue
        busy_share = (index + 1) / (edges[index] - edges[0] + 1)
        if pauses[index] * busy_share >= _MISSED_LINES and pauses[index] > 2 * pauses[:index].max():
            window = Window(start=everything.time(int(edges[index]) + 1), end=everything.time(int(edges[index + 1])))
            holes.append(Hole(entity=entity, source_kind="logs", window=window, reason="logs_stop"))
    return holes


def clock_offset(metrics: Window, logs: Window) -> float | None:
    """Two exports of one incident that begin and end hours apart were written in different time zones."""
    early, late = logs.start - metrics.start, logs.end - metrics.end
    offset = min(early, late, key=abs)
    is_apart = min(logs.end, metrics.end) <= max(logs.start, metrics.start) or abs(early - late) < 0.2 * abs(offset)
    return offset if early * late > 0 and abs(offset) > _CLOCKS_APART and is_apart else None
