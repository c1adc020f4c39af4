"""Find where a signal left its baseline: by effect size, persistence and a comparison with placebo windows."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
_NO_SPREAD = 1e-12
_BATCH = 2_000
_CLUSTER = 12  # samples within which the deviant ones must fall


class _Stretch(NamedTuple):
    """Indices of samples: where the signal began to move, and the first and last that clearly deviate."""

    rising: int
    first: int
    last: int


def severity_of(effect: float) -> float:
    return min(math.log2(1 + max(effect, 0) / _DEVIANT), 8.0)


def shifts_in(signals: Sequence[Signal], scope: Scope, roles: Roles) -> list[Finding]:
    usable = [
        s for s in signals if np.searchsorted(s.times, scope.noticed) >= MIN_BASELINE and len(s.times) > MIN_BASELINE
    ]
    usable.sort(key=lambda signal: len(signal.times))
    findings = []
    for first in range(0, len(usable), _BATCH):
        for signal, direction in _screen(usable[first : first + _BATCH], scope, roles):
            if finding := _shift(signal, direction, scope, roles):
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
        for index in np.flatnonzero(clustered >= needed).tolist():
            if roles[signals[index].role].flow(direction):
                yield signals[index], direction


def _floor(signal: Signal, role: Role, level: float) -> float:
    """The least noise assumed; without it a constant series would win everything."""
    floor = max(role.floor, role.spread * abs(level), _LATENCY_FLOOR.get(signal.unit, 0.0), _NO_SPREAD)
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


def _locate(signal: Signal, role: Role, sign: int, scope: Scope, reference: int, earliest: int) -> _Stretch | None:
    centre, spread = _centre_and_spread(signal.values[:reference], signal, role, sign)
    excess = sign * (signal.values - centre)
    deviant = excess > _DEVIANT * spread
    episode = _episode(deviant, earliest, reference, role.rare)
    if not episode:
        return None
    # An older episode must not hide the one that the incident is about; it becomes part of the placebo.
    later = _episode(deviant, episode[1] + 1, reference, False) if signal.times[episode[1]] < scope.noticed else None
    if later and signal.times[later[1]] >= scope.noticed and later[1] > later[0]:
        earliest, episode = episode[1] + 1, later
    # Look again for samples of the episode's own size, so that a little noise before it does not pass for its onset.
    inside = slice(episode[0], episode[1] + 1)
    threshold = max(_DEVIANT * spread, 0.2 * float(np.median(excess[inside][deviant[inside]])))
    first, last = _episode(excess > threshold, earliest, reference, role.rare) or episode
    while first > earliest and excess[first - 1] > max(_DEVIANT * spread, threshold / 5):
        first -= 1
    rising = first
    while rising > earliest and 2 * spread < excess[rising - 1] < excess[rising] + spread / 2 and first - rising < 20:
        rising -= 1
    return _Stretch(rising, first, last)


def _shift(signal: Signal, direction: Direction, scope: Scope, roles: Roles) -> Finding | None:
    role, sign = roles[signal.role], 1 if direction == "up" else -1
    reference = _reference_size(signal, scope)
    stretch = _locate(signal, role, sign, scope, reference, max(reference * 2 // 3, MIN_BASELINE))
    if not stretch:
        return None
    finding, deviants = _measure(signal, direction, stretch, scope, roles)
    recent = int(np.searchsorted(signal.times, scope.noticed - scope.incident.length))
    is_scattered = 0 < deviants < min(0.75 * (stretch.last - stretch.first + 1), 12) and not role.rare
    if is_scattered and reference < recent and stretch.first < recent <= stretch.last:
        # A few spikes long before the alert are the signal's habit, so they belong to its baseline.
        stretch = _locate(signal, role, sign, scope, recent, recent)
        return _measure(signal, direction, stretch, scope, roles)[0] if stretch else None
    return finding


def _effect(
    signal: Signal, direction: Direction, centre: float, level: float, spread: float, role: Role
) -> tuple[str, float]:
    """The finding's role, and its size in spreads."""
    if signal.role == "link_traffic" and max(centre, level) > 1e4 and min(centre, level) < _DARK * max(centre, level):
        return "dark_port", _FROM_NOTHING
    if spread <= _NO_SPREAD:  # what was merely idle before has come to no harm
        return signal.role, _FROM_NOTHING / (4 if role.flow(direction) in ("load", "other") else 1)
    return signal.role, _FROM_NOTHING if role.rare and not role.floor else abs(level - centre) / spread


def _measure(
    signal: Signal, direction: Direction, stretch: _Stretch, scope: Scope, roles: Roles
) -> tuple[Finding | None, int]:
    """The finding, against all that came before the stretch, and its number of deviant samples."""
    role, times, sign = roles[signal.role], signal.times, 1 if direction == "up" else -1
    rising, first, last = stretch
    centre, spread = _centre_and_spread(signal.values[:rising], signal, role, sign)
    excess = sign * (signal.values - centre)
    deviants = first + np.flatnonzero(excess[first : last + 1] > _DEVIANT * spread)
    if not len(deviants):
        return None, 0
    size = float(np.median(excess[deviants]))
    level = centre + sign * size
    name, effect = _effect(signal, direction, centre, level, spread, role)

    step = float(np.median(np.diff(times[max(first - 3, 0) : last + 2])))
    persistence = (
        1.0 if role.rare else min(1.0, math.sqrt(len(deviants) * step / max(scope.incident.length, step) / 0.4))
    )
    trust = min(1.0, 0.55 + rising / 30)  # a handful of samples says little about what is normal
    margin = _placebo_margin(excess, size, rising, first, last)
    severity = severity_of(effect) * persistence * trust * min(1.0, margin / (1.5 * _PLACEBO_MARGIN))
    just_began = step >= 60 and last == len(times) - 1 and effect > 30 and "latency" not in name
    enough = just_began or len(deviants) >= (1 if role.rare else 2 if step >= 60 else 3)
    # A call is counted when it ends, which may be long after it began to be slow.
    unseen = min(level, 60.0) if signal.unit == "s" and name in ("latency", "call_latency", "transit") else 0.0
    finding = Finding(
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
        ended=float(times[last]) if len(times) - 1 - last > max(3, 2 * np.diff(deviants).max(initial=1)) else None,
        baseline=centre,
        level=level,
        unit=signal.unit,
        severity=severity if enough else severity * 0.6,
        significant=enough and severity >= SIGNIFICANT and margin >= _PLACEBO_MARGIN,
    )
    return finding, len(deviants)


def _placebo_margin(excess: Array, size: float, rising: int, first: int, last: int) -> float:
    """How many times the episode exceeds the worst stretches of the baseline, measured in the same way."""
    width = max(1, min(last - first + 1, rising // 4, 20))
    totals = np.concatenate([[0.0], np.cumsum(np.clip(excess, -size, 1.5 * size))])
    means = (totals[width:] - totals[:-width]) / width
    placebos = np.sort(means[: rising - width + 1])
    worst = placebos[round(0.99 * (len(placebos) - 1))]
    return max(float(means[first : last - width + 2].max() / max(worst, size / 100)), 0.0)
