"""Usage against the limit that caps it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.series import Signal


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


def headroom(role: str, signals: Sequence[Signal], since: float, roles: Roles) -> Headroom | None:
    """The fullest that any series with this role has been since then."""
    found = []
    for usage in signals:
        if usage.role == role and (usage.times >= since).any() and (limit := limit_of(usage, signals, roles)):
            values = usage.values
            if role == "connections":  # a server's limit covers all of its databases and users
                parts = [s for s in signals if s.metric == usage.metric and _same_server(s, usage)]
                values = np.sum([np.interp(usage.times, s.times, s.values, 0, 0) for s in parts], axis=0)
            found.append(Headroom(usage, float(np.quantile(values[usage.times >= since], 0.95)), limit))
    return max(found, key=lambda room: (room.share, float(room.usage.values.max())), default=None)


def _same_server(one: Signal, other: Signal) -> bool:
    return all(one.labels.get(key) == other.labels.get(key) for key in DIMENSIONS)
