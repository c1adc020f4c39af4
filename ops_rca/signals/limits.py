"""Usage against the limit that caps it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from connectors.query import Window
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.model.finding import Finding, Scope
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.series import Signal

CAN_LEAK = ("memory", "disk", "connections", "pool", "memory_free", "disk_free")


@dataclass(frozen=True)
class Headroom:
    usage: Signal
    peak: float
    limit: float

    @property
    def share(self) -> float:
        return self.peak / self.limit


def limit_of(usage: Signal, signals: Sequence[Signal], roles: Roles) -> float | None:
    """The latest limit, in the usage's own unit."""
    if usage.unit == "%":
        return 100.0
    if words_in(usage.metric).endswith("_ratio"):
        return 1.0
    for signal in signals:
        same_place = all(usage.labels.get(key, value) == value for key, value in signal.labels.items())
        if signal.role == roles[usage.role].limit and same_place and signal.values[-1] > 0:
            value = float(signal.values[-1])
            if signal.role != "link_speed" or signal.unit == "B":
                return value
            return value / 8 * (1e6 if "high_speed" in words_in(signal.metric) else 1)
    return None


def headroom(
    role: str, signals: Sequence[Signal], since: float, roles: Roles, samples: int | None = None
) -> Headroom | None:
    """The fullest that any series with this role has been since then, or in so many samples from then."""
    found = []
    for usage in signals:
        if usage.role == role and (usage.times >= since).any() and (limit := limit_of(usage, signals, roles)):
            values = usage.values
            if role == "connections":  # a server's limit covers all of its databases and users
                parts = [s for s in signals if s.metric == usage.metric and _same_server(s, usage)]
                values = np.sum([np.interp(usage.times, s.times, s.values, 0, 0) for s in parts], axis=0)
            found.append(Headroom(usage, float(np.quantile(values[usage.times >= since][:samples], 0.95)), limit))
    return max(found, key=lambda room: (room.share, float(room.usage.values.max())), default=None)


def _same_server(one: Signal, other: Signal) -> bool:
    return all(one.labels.get(key) == other.labels.get(key) for key in DIMENSIONS)


def growth_in(signal: Signal, limit: float | None, scope: Scope) -> Finding | None:
    """A leak climbs through the whole window, so it has no baseline to stand out from."""
    values, times = signal.values, signal.times
    if len(values) < 12:
        return None
    falling = signal.role.endswith("_free")
    stop = int(np.argmin(values) if falling else np.argmax(values))
    if stop < 11 or times[stop] < scope.noticed - scope.incident.length:
        return None
    parts = np.array([np.median(part) for part in np.array_split(values[: stop + 1], 6)])
    climbs = np.diff(parts) * (-1 if falling else 1) / max(abs(parts[-1] - parts[0]), 1e-12)
    steady = bool((climbs[-3:] > 0.08).all() and (climbs > -0.05).all())
    began = stop * int(np.argmax(climbs > 0.05)) // 6
    if falling:
        ran_out = values[stop] < 0.1 * parts[0]
    else:
        ran_out = (
            values[stop] >= 0.9 * limit and values[stop] - parts[0] > 0.1 * limit
            if limit
            else parts[-1] > 2 * parts[0] > 0
        )
    if not (steady and ran_out):
        return None
    return Finding(
        signal=signal.key,
        entity=signal.entity,
        observer=signal.observer,
        source_kind="metrics",
        kind="shift",
        role=signal.role,
        direction="down" if falling else "up",
        flow="demand" if signal.role in ("connections", "pool") else "resource",
        name=signal.name,
        onset=Window(start=times[began], end=times[began + stop // 3]),
        baseline=float(parts[0]),
        level=float(values[stop]),
        unit=signal.unit,
        severity=3.5 if limit or falling else 2.0,
        significant=True,
    )
