"""Usage against the limit that caps it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ops_rca.knowledge.packs import GUESS, USER
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.series import Array, Signal
from ops_rca_connectors.prometheus.formulas import Formula, constant, formula, side_by_side, summed

NEAR_LIMIT = 0.9  # real limits are lower than nominal ones: servers keep slots in reserve
_FAR_ABOVE = 2.0
_ROUNDING = 1.05
_SHARE_IN_USE = re.compile(r"(util[a-z]*|usage|used|use|saturation|full)_ratio$")


@dataclass(frozen=True)
class Headroom:
    """The samples of a usage since some moment, with the limit that was in force at each."""

    usage: Signal
    times: Array
    used: Array
    limits: Array
    was_higher: bool  # before that moment

    @property
    def high(self) -> float:
        """What a stray sample does not move."""
        return float(np.quantile(self.used, 0.95))

    @property
    def limit(self) -> float:
        return float(self.limits[-1])

    @property
    def share(self) -> float:
        """Of the limit of its own time: raising a limit does not undo that it was reached."""
        return float(np.quantile(self.used / self.limits, 0.95))


def limits_of(usage: Signal, signals: Sequence[Signal], roles: Roles) -> Array | None:
    """The limit at each sample, in the usage's own unit; infinite while none was set."""
    if whole := _whole_of(usage):
        return np.full(len(usage.times), whole)
    if limit := limit_series(usage, signals, roles):
        values = _alongside(limit, usage)
        return np.where(values > 0, values, np.inf)
    return None


def limit_series(usage: Signal, signals: Sequence[Signal], roles: Roles) -> Signal | None:
    """The series that caps it. A share needs none."""
    if _whole_of(usage):
        return None
    capping = [s for s in signals if s.role == roles[usage.role].limit and s.values[-1] > 0 and _caps(s, usage)]
    for signal in sorted(capping, key=lambda s: s.times[-1] < usage.times[-1] - 2 * s.step):
        # What was always far above a limit is not capped by it.
        if not usage.is_guessed or usage.values.min() <= _FAR_ABOVE * _alongside(signal, usage).max():
            return signal
    return None


def _alongside(limit: Signal, usage: Signal) -> Array:
    return limit.values[np.maximum(limit.times.searchsorted(usage.times, "right") - 1, 0)] * _scale_of(limit)


def _scale_of(limit: Signal) -> float:
    """A link's speed is in bits or megabits, and its traffic in bytes."""
    if limit.role == "link_speed" and limit.unit != "B":
        return (1e6 if "high_speed" in words_in(limit.metric) else 1) / 8
    return 1


def _whole_of(usage: Signal) -> float | None:
    """What a share is a share of. A load, or the CPU of several cores, goes past it and so is none."""
    if isinstance(usage.meaning.limit, float):
        return usage.meaning.limit
    whole = 100.0 if usage.unit == "%" else 1.0 if _SHARE_IN_USE.search(words_in(usage.metric)) else None
    return whole if whole and usage.values.max() <= _ROUNDING * whole else None


def _caps(limit: Signal, usage: Signal) -> bool:
    if usage.unit.endswith("/s") and limit.role != "link_speed":  # a rate is never held against an amount
        return False
    named = usage.meaning.limit if isinstance(usage.meaning.limit, tuple) else ()
    if words_in(limit.metric) not in map(words_in, named):
        # A pack names every limit that it pairs with; where either side has no pack, their roles are enough.
        if not {usage.meaning.source, limit.meaning.source} & {GUESS, USER}:
            return False
        # An exporter's own process is not what the server's limit caps.
        if usage.metric.startswith("process_") and not limit.metric.startswith(("process_", "kube_")):
            return False
    if limit.meaning.source == "kube_state_metrics":  # it is scraped elsewhere, so only the container is shared
        ours, theirs = _container_of(usage), _container_of(limit)
        return all(ours[key] == theirs[key] or (key != "container" and not (ours[key] and theirs[key])) for key in ours)
    return all(usage.labels.get(key, value) == value for key, value in limit.labels.items())


def _container_of(signal: Signal) -> dict[str, str]:
    """A container that is named like its entity may have lost that label."""
    labels = signal.labels
    place = {key: labels.get(f"exported_{key}") or labels.get(key, "") for key in ("namespace", "pod", "container")}
    return place | {"container": place["container"] or signal.entity}


def used_of(usage: Signal, limits: Array, signals: Sequence[Signal], roles: Roles) -> Array:
    if not roles[usage.role].up:  # it counts what is free
        return limits - usage.values
    if usage.role != "connections":
        return usage.values
    parts = _sharing_with(usage, signals)
    return np.asarray(np.sum([np.interp(usage.times, s.times, s.values, 0, 0) for s in parts], axis=0))


def against_its_limit(usage: Signal, signals: Sequence[Signal], roles: Roles) -> Formula:
    """The query for `used_of` and `limits_of`."""
    if series := limit_series(usage, signals, roles):
        limit = series.formula if (scale := _scale_of(series)) == 1 else formula(f"{{}} * {scale:g}", series.formula)
    else:
        limit = constant(_whole_of(usage) or 0)
    used = usage.formula
    if not roles[usage.role].up:
        used = formula("scalar({}) - {}", limit, used)
    elif usage.role == "connections" and (parts := _sharing_with(usage, signals))[1:]:
        used = summed([(one.own or one).formula for one in parts])
    return side_by_side({"value": used, "limit": limit})


def headroom(role: str, signals: Sequence[Signal], since: float, roles: Roles) -> Headroom | None:
    """The fullest that any series with this role has been since then."""
    found = []
    for usage in signals:
        limits = limits_of(usage, signals, roles) if usage.role == role and usage.times[-1] >= since else None
        if limits is not None and np.isfinite(limits[-1]):
            used, lately = used_of(usage, limits, signals, roles), usage.times >= since
            was_higher = bool(used.max() > used[lately].max())
            found.append(Headroom(usage, usage.times[lately], used[lately], limits[lately], was_higher))
    return max(found, key=lambda room: (room.share, float(room.usage.values.max())), default=None)


def _sharing_with(usage: Signal, signals: Sequence[Signal]) -> list[Signal]:
    """A server's limit covers all of its databases and users."""
    alike = (one for one in signals if one.metric == usage.metric)
    return [one for one in alike if all(one.labels.get(key) == usage.labels.get(key) for key in DIMENSIONS)]
