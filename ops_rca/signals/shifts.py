"""Find where a signal left its baseline: by effect size, persistence and a comparison with placebo windows."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from connectors.query import Window
from ops_rca.knowledge.roles import Role, Roles
from ops_rca.model.finding import Direction, Finding, Scope
from ops_rca.signals.series import Array, Signal

MIN_BASELINE = 3
SIGNIFICANT = 1.3  # as a severity: a lasting shift of about 4.5 spreads
_DEVIANT = 3.0  # spreads
_CALM_COST = 0.21  # what a normal sample costs an episode, against 1 for a deviant one: one in six keeps it going
_PLACEBO_MARGIN = 2.0
_LATENCY_FLOOR = {"s": 0.005, "ms": 5.0}
_FROM_NOTHING = 30.0  # the effect given to a move off a flat zero, whose unit says nothing about its size
_DARK = 1e-3  # a port that carries less than this share of its other level carries only keep-alives
_BATCH = 2_000
_CLUSTER = 12  # samples within which the deviant ones must fall


def severity_of(effect: float) -> float:
    return min(math.log2(1 + max(effect, 0) / _DEVIANT), 8.0)


def shifts_in(signals: Sequence[Signal], scope: Scope, roles: Roles) -> list[Finding]:
    usable = [
        s for s in signals if MIN_BASELINE <= np.searchsorted(s.times, scope.noticed) and len(s.times) > MIN_BASELINE
    ]
    usable.sort(key=lambda signal: len(signal.times))
    findings = []
    for first in range(0, len(usable), _BATCH):
        for signal, direction in _screen(usable[first : first + _BATCH], scope, roles):
            if finding := _shift(signal, direction, scope, roles, _reference_size(signal, scope)):
                findings.append(finding)
    return findings


def _reference_size(signal: Signal, scope: Scope) -> int:
    before = int(np.searchsorted(signal.times, scope.noticed))
    return max(int(before * scope.calm_share), min(before, 6))


def _screen(signals: Sequence[Signal], scope: Scope, roles: Roles) -> Iterator[tuple[Signal, Direction]]:
    """One pass over all signals, which keeps those with enough deviant samples to be worth a closer look."""
    values = np.full((len(signals), len(signals[-1].values)), np.nan)
    for row, signal in zip(values, signals, strict=True):
        row[: len(signal.values)] = signal.values
    sizes = np.array([_reference_size(signal, scope) for signal in signals])
    is_reference = np.arange(values.shape[1]) < sizes[:, None]
    ordered = np.sort(np.where(is_reference, values, np.nan)[:, : sizes.max()], axis=1)
    low, centre, high = (
        ordered[np.arange(len(signals)), np.round(q * (sizes - 1)).astype(int)] for q in (0.1, 0.5, 0.9)
    )
    floors = np.array([_floor(s, roles[s.role], level) for s, level in zip(signals, centre, strict=True)])
    needed = np.array([1 if roles[signal.role].rare or signal.step >= 60 else 3 for signal in signals])
    later = np.where(is_reference, np.nan, values - centre[:, None])
    sides: tuple[tuple[Direction, Array, Array], ...] = (
        ("up", later, (high - centre) / 1.28),
        (
            "down",
            -later,
            np.where(low > centre / 3, np.minimum((centre - low) / 1.28, abs(centre) / 5), (centre - low) / 1.28),
        ),
    )
    for direction, excess, spread in sides:
        deviant = excess > _DEVIANT * np.maximum(spread, floors)[:, None]
        totals = np.cumsum(deviant, axis=1, dtype=np.int32)
        clustered = np.maximum(
            totals[:, :_CLUSTER].max(axis=1), (totals[:, _CLUSTER:] - totals[:, :-_CLUSTER]).max(axis=1, initial=0)
        )
        for index in np.flatnonzero(clustered >= needed):
            if roles[signals[index].role].flow(direction):
                yield signals[index], direction


def _floor(signal: Signal, role: Role, level: float) -> float:
    """The least noise assumed; without it a constant series would win everything."""
    floor = max(role.floor, role.spread * abs(level), _LATENCY_FLOOR.get(signal.unit, 0.0), 1e-12)
    if signal.role in ("job_duration", "lag"):  # nobody waits on a job for milliseconds
        floor = max(floor, 10 * _LATENCY_FLOOR.get(signal.unit, 0.0))
    if signal.counts_events and signal.step and not role.rare:
        floor = max(floor, math.sqrt(max(level * signal.step, 0.05)) / signal.step)
    return floor


def _centre_and_spread(baseline: Array, signal: Signal, role: Role, sign: int) -> tuple[float, float]:
    ordered = np.sort(baseline)
    low, centre, high = (float(ordered[round(q * (len(ordered) - 1))]) for q in (0.1, 0.5, 0.9))
    spread = max((high - centre if sign > 0 else centre - low) / 1.28, _floor(signal, role, centre))
    if sign < 0 and low > centre / 3 > 0 and not role.floor:
        spread = min(spread, centre / 5)  # or a fall to nothing could never stand out
    return centre, spread


def best_episode(gains: Array, first: int) -> tuple[int, int] | None:
    """The first and last index of the stretch, beginning at `first` or later, with the largest positive sum."""
    totals = np.concatenate([[0.0], np.cumsum(gains[first:])])
    best = totals - np.minimum.accumulate(totals)
    stop = int(np.argmax(best))
    if best[stop] <= 0:
        return None
    return first + stop - int(np.argmin(totals[stop::-1])), first + stop - 1


def _episode(deviant: NDArray[np.bool_], first: int, reference: int, rare: bool) -> tuple[int, int] | None:
    usual = float(deviant[:reference].mean())
    if rare and not usual:
        found = np.flatnonzero(deviant)
        return (int(found[0]), int(found[-1])) if len(found) else None
    return best_episode(np.where(deviant, 1.0, -max(_CALM_COST, 3 * usual)), first)


def _shift(signal: Signal, direction: Direction, scope: Scope, roles: Roles, reference: int) -> Finding | None:
    role, times, sign = roles[signal.role], signal.times, 1 if direction == "up" else -1
    centre, spread = _centre_and_spread(signal.values[:reference], signal, role, sign)
    excess = sign * (signal.values - centre)
    recent = int(np.searchsorted(times, scope.noticed - scope.incident.length))
    earliest = max(reference * 2 // 3 if reference == _reference_size(signal, scope) else reference, MIN_BASELINE)
    episode = _episode(excess > _DEVIANT * spread, earliest, reference, role.rare)
    if not episode:
        return None
    if times[episode[1]] < scope.noticed and (
        later := _episode(excess > _DEVIANT * spread, episode[1] + 1, reference, False)
    ):
        # An older episode must not hide the one that the incident is about; it becomes part of the placebo.
        if times[later[1]] >= scope.noticed and later[1] > later[0]:
            earliest, episode = episode[1] + 1, later
    # Look again for samples of the episode's own size, so that a little noise before it does not pass for its onset.
    inside = excess[episode[0] : episode[1] + 1]
    threshold = max(_DEVIANT * spread, 0.2 * float(np.median(inside[inside > _DEVIANT * spread])))
    first, last = _episode(excess > threshold, earliest, reference, role.rare) or episode
    while first > earliest and excess[first - 1] > max(_DEVIANT * spread, threshold / 5):
        first -= 1
    rising = first
    while rising > earliest and spread < excess[rising - 1] < excess[rising] + spread / 2 and first - rising < 20:
        rising -= 1

    centre, spread = _centre_and_spread(signal.values[:rising], signal, role, sign)
    excess = sign * (signal.values - centre)
    inside = excess[first : last + 1]
    deviants = inside[inside > _DEVIANT * spread]
    if not len(deviants):
        return None
    if reference < recent and first < recent <= last and len(deviants) < min(0.75 * len(inside), 12) and not role.rare:
        return _shift(signal, direction, scope, roles, recent)  # a few scattered spikes long before are its habit
    size = float(np.median(deviants))
    level = centre + sign * size
    flat_zero = spread <= 1e-12
    effect = _FROM_NOTHING if flat_zero or (role.rare and not role.floor) else size / spread
    if flat_zero and role.flow(direction) in ("load", "other"):
        effect = _FROM_NOTHING / 4  # idle before, which is no harm
    name = signal.role
    if name == "link_traffic" and max(centre, level) > 1e4 and min(centre, level) < _DARK * max(centre, level):
        name, effect = "dark_port", _FROM_NOTHING

    step = float(np.median(np.diff(times[max(first - 3, 0) : last + 2])))
    lasted = len(deviants) * step / max(scope.incident.length, step)
    persistence = 1.0 if role.rare else min(1.0, math.sqrt(lasted / 0.4))
    margin = _placebo_margin(excess, size, rising, first, last)
    trust = min(1.0, 0.55 + rising / 30)  # a handful of samples says little about what is normal
    severity = severity_of(effect) * persistence * trust * min(1.0, margin / (1.5 * _PLACEBO_MARGIN))
    enough = len(deviants) >= (1 if role.rare else 2 if step >= 60 else 3) or (
        step >= 60 and last == len(times) - 1 and effect > 30 and "latency" not in name
    )
    calm = np.diff(np.flatnonzero(inside > _DEVIANT * spread)).max(initial=1)
    # A call is counted when it ends, which may be long after it began to be slow.
    unseen = min(level, 60.0) if signal.unit == "s" and name in ("latency", "call_latency", "transit") else 0.0
    return Finding(
        signal=signal.key,
        entity=signal.entity,
        observer=signal.observer,
        source_kind="metrics",
        kind="shift",
        role=name,
        direction=direction,
        flow=roles[name].flow(direction) or "other",
        name=signal.name,
        port=signal.port,
        onset=Window(start=times[rising - 1] - (unseen if unseen > step / 2 else 0), end=times[first]),
        ended=float(times[last]) if len(times) - 1 - last > max(3, 2 * calm) else None,
        baseline=centre,
        level=level,
        unit=signal.unit,
        severity=severity if enough else severity * 0.6,
        significant=enough and severity >= SIGNIFICANT and margin >= _PLACEBO_MARGIN,
    )


def _placebo_margin(excess: Array, size: float, rising: int, first: int, last: int) -> float:
    """How many times the episode exceeds the worst stretches of the baseline, measured in the same way."""
    width = max(1, min(last - first + 1, rising // 4, 20))
    totals = np.concatenate([[0.0], np.cumsum(np.clip(excess, -size, 1.5 * size))])
    means = (totals[width:] - totals[:-width]) / width
    placebos = np.sort(means[: rising - width + 1])
    worst = placebos[round(0.99 * (len(placebos) - 1))]
    return max(float(means[first : last - width + 2].max() / max(worst, size / 100)), 0.0)


CAN_LEAK = ("memory", "disk", "connections", "pool", "memory_free", "disk_free")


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
