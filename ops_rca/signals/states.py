"""What needs no baseline: usage at its limit, plain failure, and what only ever grows."""

from collections.abc import Iterator, Sequence

import numpy as np

from ops_rca.knowledge.roles import Roles
from ops_rca.model.figure import figure
from ops_rca.model.finding import Direction, Finding, Scope
from ops_rca.signals.limits import NEAR_LIMIT, limits_of, used_of
from ops_rca.signals.series import Signal
from ops_rca.signals.sizes import FAULT, doublings, failing_share, mean_within, severity_of_share, share_of_requests
from ops_rca.signals.stretches import MIN_BASELINE, quiet, reference
from ops_rca_connectors.query import Window

PLAIN_FAILURE = 0.1  # of requests, or of probes
_PLAIN_EVENTS = 5
_NO_ROOM = 0.97  # a disk, or a host's memory, works as well as ever until it is all but full
_RAMP_SAMPLES = 12
_RAMP_PARTS = 6


def states_in(signals: Sequence[Signal], shifts: Sequence[Finding], scope: Scope, roles: Roles) -> list[Finding]:
    """`signals` and `shifts` are those of one observer."""
    moved = {finding.signal for finding in shifts if finding.significant and finding.ended is None}
    limits = [signal for signal in signals if signal.role.endswith("_limit")]
    found: list[Finding] = []
    for signal in signals:
        if signal.times[-1] < scope.noticed:
            continue
        role = roles[signal.role]
        if role.refusal:
            found += _at_limit(signal, signals, limits, scope, roles)
        if signal.key not in moved:
            found += _plain_failure(signal, signals, scope, roles)
            if role.up == "queue" or role.harm == "backlog" or "own" in role.traits:
                found += _ramp(signal, scope, roles)
    return found


def _finding(signal: Signal, direction: Direction, onset: Window, before: float, level: float, roles: Roles) -> Finding:
    role = roles[signal.role]
    return Finding(
        signal=signal.key,
        entity=signal.entity,
        observer=signal.observer,
        source_kind="metrics",
        kind="state",
        role=signal.role,
        direction=direction,
        flow=role.flow(direction) or "other",
        nature=role.nature(direction),
        name=signal.name,
        port=signal.port,
        onset=onset,
        baseline=before,
        level=level,
        unit=signal.unit,
        severity=FAULT,
        significant=True,
        says=role.says,
        guessed=signal.is_guessed,
    )


def _at_limit(
    signal: Signal, signals: Sequence[Signal], limiting: Sequence[Signal], scope: Scope, roles: Roles
) -> Iterator[Finding]:
    role, limits = roles[signal.role], limits_of(signal, limiting, roles)
    if limits is None or not np.isfinite(limits[-1]):
        return
    used = used_of(signal, limits, signals, roles)
    full = used >= (_NO_ROOM if role.refusal == "disk_errors" or not role.up else NEAR_LIMIT) * limits
    since = int(signal.times.searchsorted(scope.began))
    if full[since:].sum() < max(2, len(full[since:]) / 4):
        return
    first = since + int(np.argmax(full[since:]))
    while first and full[first - 1]:
        first -= 1
    usual = reference(quiet(signal.times, scope), scope)
    onset = Window(start=signal.times[max(first - 1, 0)], end=signal.times[first])
    before = float(np.median(used[usual])) if len(usual) else float(used[0])
    state = _finding(
        signal, "up" if role.up else "down", onset, before, float(np.median(used[first:][full[first:]])), roles
    )
    is_own = "own" in role.traits
    freed = int(np.flatnonzero(full)[-1]) + 1
    # Usage that hovers at its limit dips now and then, so only room since before the alert ends the state.
    is_over = len(full) - freed >= MIN_BASELINE and signal.times[freed] < scope.noticed - scope.grace
    # The limit may have changed since, so it is the one that was in force while it was reached.
    limit, reached = float(np.median(limits[first:][full[first:]])), (signal.times[first], signal.times[freed - 1])
    yield state.but(
        ended=float(signal.times[freed]) if is_over else None,
        limit=limit,
        figures=(
            figure("level", state.level, "median", *reached, highest=full[first:freed].mean()),
            figure("limit", limit, "median", *reached, part="limit"),
        ),
        chronic=not first or bool(len(usual) and full[usual].mean() > 0.5),
        own=is_own,
        nature="fault" if is_own else state.nature,
    )


def _plain_failure(signal: Signal, signals: Sequence[Signal], scope: Scope, roles: Roles) -> Iterator[Finding]:
    role, always = roles[signal.role], Window(start=signal.times[0], end=signal.times[0])
    if role.nature("up") not in ("failure", "fault") and "liveness" not in role.traits:
        return
    level = mean_within(signal, scope.noticed, scope.window.end)
    usual = mean_within(signal, signal.times[0], scope.noticed)
    figures = (figure("level", level, "mean", scope.noticed, scope.window.end),)
    if role.up == "fault":  # a counter of what only a fault brings about, such as corrupt frames
        if signal.counts_events and min(level, usual) * scope.incident.length >= _PLAIN_EVENTS:
            yield _finding(signal, "up", always, 0, level, roles).but(chronic=True, own=True, figures=figures)
        return
    if "liveness" in role.traits:
        state, share = _finding(signal, "down", always, 1, level, roles), 1 - level
    elif level > 0:
        state = _finding(signal, "up", always, 0, level, roles)
        share = (
            failing_share(state.but(onset=Window(start=scope.noticed, end=scope.noticed)), signal, signals, roles) or 0
        )
    else:
        return
    # What is failing now has to have been failing all along, or the lack of a shift means that it is a blip.
    if share >= PLAIN_FAILURE and (usual < 1 - share / 2 if state.direction == "down" else usual > level / 2):
        rate = level if signal.unit == "/s" else None
        of_requests = share_of_requests(signal, scope.noticed, None, signals, roles) if rate else ()
        state = state.but(chronic=True, figures=(*figures, *of_requests))
        yield state.but(share=share, rate=rate, severity=severity_of_share(share))


def _ramp(signal: Signal, scope: Scope, roles: Roles) -> Iterator[Finding]:
    """A leak or a backlog that climbs through the window has no baseline to stand out from. It dates from its foot."""
    role = roles[signal.role]
    since = int(signal.times.searchsorted(max((past.end for past in scope.earlier), default=0)))
    sign = 1 if role.up else -1
    times, values = signal.times[since:], signal.values[since:] * sign
    stop = int(np.argmax(values)) if len(values) else 0
    if stop < _RAMP_SAMPLES - 1 or times[stop] < scope.began - scope.grace or role.type != "gauge":
        return
    parts = np.array([np.median(part) for part in np.array_split(values[: stop + 1], _RAMP_PARTS)])
    climbs = np.diff(parts) / max(parts[-1] - parts[0], 1e-12)
    size = doublings(parts[0], values[stop], 10 * role.floor)
    is_harm = role.nature("up") == "backlog"
    if (climbs > -0.02).all() and (climbs > 0.05).sum() >= 3 and size >= 1:
        foot = stop * int(np.argmax(climbs > 0.05)) // _RAMP_PARTS
        onset = Window(start=times[foot], end=times[foot + stop // 3])
        ramp = _finding(signal, "up" if role.up else "down", onset, abs(parts[0]), abs(values[stop]), roles)
        figures = (
            figure("baseline", sign * parts[0], "median", times[0], times[stop // _RAMP_PARTS]),
            figure("level", sign * values[stop], "max" if role.up else "min", times[0], times[-1]),
        )
        yield ramp.but(kind="shift", severity=size, chronic=is_harm and not foot and not since, figures=figures)
