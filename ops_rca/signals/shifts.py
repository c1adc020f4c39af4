"""Find the signals that moved with the episode. Surprise decides only whether one moved; `sizes` says if it matters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ops_rca.knowledge.roles import Role, Roles
from ops_rca.model.figure import figure
from ops_rca.model.finding import Direction, Finding, Scope
from ops_rca.signals.series import Array, Signal
from ops_rca.signals.sizes import sized
from ops_rca.signals.stretches import (
    BREAK,
    MIN_BASELINE,
    Mask,
    best_stretch,
    extended_back,
    quiet,
    reference,
    searched_from,
)
from ops_rca.signals.units import SECONDS
from ops_rca_connectors.query import Window

_DEVIANT = 3.0  # spreads
_MOVED = 4.5  # spreads, for the stretch as a whole
_CALM_COST = 0.21  # what a normal sample costs a stretch, against 1 for a deviant one: one in six keeps it going
_HABIT_MARGIN = 2.0  # how many times a stretch must exceed the worst of its length in quiet time
_SOLID = 12  # deviant samples in a row, after as many calm ones, are a shift whatever came earlier
_LATENCY_FLOOR = 0.005  # seconds
_COARSE = 60.0  # seconds between samples, from which two of them make a stretch
_DARK = 1e-3  # a port that carries less than this share of its other level carries only keep-alives
_NO_SPREAD = 1e-12


class _Stretch(NamedTuple):
    """Indices of samples: the foot of the move, and the first and last that clearly deviate."""

    foot: int
    first: int
    last: int
    is_over: bool


def shifts_in(signals: Sequence[Signal], scope: Scope, roles: Roles) -> list[Finding]:
    """`signals` are those of one observer."""
    findings = []
    for signal in signals:
        if signal.values.min() == signal.values.max():
            continue
        is_quiet = quiet(signal.times, scope)
        usual = np.sort(signal.values[reference(is_quiet, scope)])
        directions: tuple[Direction, ...] = ("up", "down") if len(usual) >= MIN_BASELINE else ()
        for direction in directions:
            role = roles[signal.role]
            if role.flow(direction) and (stretch := _locate(signal, role, direction, usual, scope)):
                found = _measure(signal, direction, stretch, is_quiet, scope, roles)
                findings += [sized(found, signal, signals, roles)] if found else []
    return findings


def _centre_and_spread(ordered: Array, signal: Signal, role: Role, sign: int) -> tuple[float, float]:
    low, centre, high = (float(ordered[round(q * (len(ordered) - 1))]) for q in (0.1, 0.5, 0.9))
    # Without a floor, a constant series would win everything.
    floor = max(role.floor, role.spread * abs(centre), _NO_SPREAD)
    if signal.unit in SECONDS:
        floor = max(floor, _LATENCY_FLOOR / SECONDS[signal.unit])
    if signal.counts_events and signal.step and not role.rare:
        floor = max(floor, math.sqrt(max(centre * signal.step, 0.05)) / signal.step)
    spread = max((high - centre if sign > 0 else centre - low) / 1.28, floor)
    if sign < 0 and low > centre / 3 > 0 and not role.floor:
        spread = min(spread, centre / 5)  # or a fall to nothing could never stand out
    return centre, spread


def _locate(signal: Signal, role: Role, direction: Direction, usual: Array, scope: Scope) -> _Stretch | None:
    sign = 1 if direction == "up" else -1
    centre, spread = _centre_and_spread(usual, signal, role, sign)
    excess = sign * (signal.values - centre)
    deviant = excess > _DEVIANT * spread
    if not deviant.any():
        return None
    within, before, floor = np.maximum(np.searchsorted(signal.times, searched_from(scope)), MIN_BASELINE).tolist()
    since = within if deviant[within:].any() else before
    if not (seed := _seed(deviant, since, role)):
        return None
    # Look again for samples of the stretch's own size, so that a little noise before it does not pass for its onset.
    inside = slice(seed[0], seed[1] + 1)
    threshold = max(_DEVIANT * spread, 0.2 * float(np.median(excess[inside][deviant[inside]])))
    large = excess > threshold
    first, last = _seed(large, since, role) or seed
    often = min(float(large[first : last + 1].mean()), 0.9)
    rarely = min(max(float((sign * (usual - centre) > threshold).mean()), 0.01), often / 2)
    calm = math.log((1 - often) / (1 - rarely))
    first = extended_back(np.where(large, math.log(often / rarely), calm), first, floor)
    while first > floor and excess[first - 1] > max(_DEVIANT * spread, threshold / 50):
        first -= 1
    foot = first
    while foot > floor and 2 * spread < excess[foot - 1] < excess[foot] + spread / 2:
        foot -= 1
    return _Stretch(foot, first, last, (len(large) - 1 - last) * calm < -BREAK)


def _seed(deviant: Mask, since: int, role: Role) -> tuple[int, int] | None:
    if role.rare and len(found := np.flatnonzero(deviant[since:])):
        return since + int(found[0]), since + int(found[-1])
    return best_stretch(np.where(deviant, 1.0, -_CALM_COST), since)


def _measure(
    signal: Signal, direction: Direction, stretch: _Stretch, is_quiet: Mask, scope: Scope, roles: Roles
) -> Finding | None:
    """The finding, against all the quiet time before the stretch. Its severity says only how far to trust it."""
    role, times, sign = roles[signal.role], signal.times, 1 if direction == "up" else -1
    foot, first, last, is_over = stretch
    earlier = np.flatnonzero(is_quiet[:foot] | (times[:foot] >= scope.began))
    if len(earlier) < MIN_BASELINE:
        return None
    centre, spread = _centre_and_spread(np.sort(signal.values[earlier]), signal, role, sign)
    excess = sign * (signal.values - centre)
    deviants = first + np.flatnonzero(excess[first : last + 1] > _DEVIANT * spread)
    if not len(deviants):
        return None
    size = float(np.median(excess[deviants]))
    level = centre + sign * size
    low, high = sorted((centre, level))
    name = "dark_port" if signal.role == "link_traffic" and high > 1e4 and low < _DARK * high else signal.role

    step = float(np.median(np.diff(times[max(first - 3, 0) : last + 2])))
    lasted = 1.0 if role.rare else min(1.0, math.sqrt(len(deviants) * step / max(scope.incident.length, step) / 0.4))
    margin = _habit_margin(excess[earlier], excess[first : last + 1], size)
    is_solid = len(deviants) >= max(_SOLID, 0.8 * (last - first + 1)) and not is_over
    if is_solid and (excess[max(foot - _SOLID, 0) : foot] < size / 3).all():
        margin = max(margin, _HABIT_MARGIN)
    just_began = step >= _COARSE and last == len(times) - 1 and size > 30 * spread and role.harm != "delay"
    enough = just_began or len(deviants) >= (1 if role.rare else 2 if step >= _COARSE else 3)
    moved = enough and margin >= _HABIT_MARGIN and (role.rare or size >= _MOVED * spread)
    trust = min(1.0, 0.55 + len(earlier) / 30)  # a handful of samples says little about what is normal
    # A call is counted when it ends, which may be long after it began to be slow.
    unseen = min(level, 60.0) if signal.unit == "s" and role.harm == "delay" else 0.0
    since = max(times[foot - 1], searched_from(scope)[2])
    breaks = np.flatnonzero(np.diff(earlier) > 1)
    skipped = [Window(start=times[earlier[at] + 1], end=times[earlier[at + 1] - 1]) for at in breaks]
    share_moved = len(deviants) / (last - first + 1)
    return Finding(
        signal=signal.key,
        entity=signal.entity,
        observer=signal.observer,
        source_kind="metrics",
        kind="shift",
        role=name,
        direction=direction,
        flow=roles[name].flow(direction) or "other",
        nature=roles[name].nature(direction),
        name=signal.name,
        port=signal.port,
        onset=Window(start=min(since - (unseen if unseen > step / 2 else 0), times[first]), end=times[first]),
        ended=float(times[last]) if is_over else None,
        baseline=centre,
        level=level,
        unit=signal.unit,
        severity=lasted * trust * min(1.0, margin / (1.5 * _HABIT_MARGIN)) * (1 if moved else 0.6),
        significant=moved,
        guessed=signal.is_guessed,
        figures=(
            figure("baseline", centre, "median", times[earlier[0]], times[earlier[-1]], skipping=skipped),
            figure("level", level, "median", times[first], times[last], highest=sign * share_moved),
        ),
    )


def _habit_margin(earlier: Array, during: Array, size: float) -> float:
    """How many times the stretch exceeds the worst stretches of quiet time, measured in the same way."""
    width = max(1, min(len(during), len(earlier) // 4, 20))

    def means(excess: Array) -> Array:
        totals: Array = np.concatenate([[0.0], np.cumsum(np.clip(excess, -size, 1.5 * size))])
        return (totals[width:] - totals[:-width]) / width

    habits = np.sort(means(earlier))
    return max(float(means(during).max() / max(habits[round(0.99 * (len(habits) - 1))], size / 100)), 0.0)
