"""Usage against the limit that caps it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.series import Array, Signal

NEAR_LIMIT = 0.9  # real limits are lower than nominal ones: servers keep slots in reserve


@dataclass(frozen=True)
class Headroom:
    usage: Signal
    peak: float
    limit: float

    @property
    def share(self) -> float:
        return self.peak / self.limit


def limits_of(usage: Signal, signals: Sequence[Signal], roles: Roles) -> Array | None:
    """The limit at each sample, in the usage's own unit; infinite while none was set."""
    if usage.unit == "%" or words_in(usage.metric).endswith("_ratio"):
        return np.full(len(usage.times), 100.0 if usage.unit == "%" else 1.0)
    for signal in signals:
        if signal.role != roles[usage.role].limit or signal.values[-1] <= 0:
            continue
        # An exporter's own process is not what the server's limit caps.
        is_foreign = usage.metric.startswith("process_") and not signal.metric.startswith(("process_", "kube_"))
        if not is_foreign and all(usage.labels.get(key, value) == value for key, value in signal.labels.items()):
            values = signal.values[np.maximum(signal.times.searchsorted(usage.times, "right") - 1, 0)]
            if signal.role == "link_speed" and signal.unit != "B":
                values = values / 8 * (1e6 if "high_speed" in words_in(signal.metric) else 1)
            return np.where(values > 0, values, np.inf)
    return None


def used_of(usage: Signal, limits: Array, signals: Sequence[Signal], roles: Roles) -> Array:
    if not roles[usage.role].up:  # it counts what is free
        return limits - usage.values
    if usage.role != "connections":
        return usage.values
    # A server's limit covers all of its databases and users.
    parts = [s for s in signals if s.metric == usage.metric and _same_server(s, usage)]
    return np.asarray(np.sum([np.interp(usage.times, s.times, s.values, 0, 0) for s in parts], axis=0))


def headroom(role: str, signals: Sequence[Signal], since: float, roles: Roles) -> Headroom | None:
    """The fullest that any series with this role has been since then."""
    found = []
    for usage in signals:
        limits = limits_of(usage, signals, roles) if usage.role == role and usage.times[-1] >= since else None
        if limits is not None and np.isfinite(limits[-1]):
            used = used_of(usage, limits, signals, roles)[usage.times >= since]
            found.append(Headroom(usage, float(np.quantile(used, 0.95)), float(limits[-1])))
    return max(found, key=lambda room: (room.share, float(room.usage.values.max())), default=None)


def _same_server(one: Signal, other: Signal) -> bool:
    return all(one.labels.get(key) == other.labels.get(key) for key in DIMENSIONS)
