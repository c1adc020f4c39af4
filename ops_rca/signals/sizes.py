"""How large a finding is, in real units, and whether that is enough to matter."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ops_rca.knowledge.roles import Role, Roles, words_in
from ops_rca.model.figure import Figure, figure
from ops_rca.model.finding import Finding
from ops_rca.signals.series import Signal
from ops_rca.signals.units import SECONDS

GRAVEST = 8.0
FAULT = 6.0  # the severity of a state, or of a move that has no size of its own
_MATTERS = 0.55  # doublings: about half as much again
_FELT_SECONDS = 0.01  # what is added to a time before the two are compared
_FELT_LAG = 0.5  # nobody waits on a job for milliseconds
_FELT_SHARE = 0.003  # of requests
_FELT_RATE = 0.05  # events a second
_FELT_AMOUNTS = {"/s": _FELT_RATE, "cores": 0.05}
_FELT_BACKLOG = 5.0
_FROM_NOTHING = 3.0  # for a move off a flat zero, whose unit says nothing about its size
_ROUNDING = 1.05
_SHARE_NAME = re.compile(r"(^|_)(ratio|share|fraction)(_|$)")


def doublings(one: float, other: float, floor: float = 0.0) -> float:
    low, high = sorted((abs(one) + floor, abs(other) + floor))
    return min(math.log2(high / low), GRAVEST) if low else _FROM_NOTHING


def severity_of_share(share: float) -> float:
    return doublings(0, max(share, 0), _FELT_SHARE)


def sized(finding: Finding, signal: Signal, beside: Sequence[Signal], roles: Roles) -> Finding:
    """The shift with its size. `beside` are the signals of the same observer, which tell how many requests it had."""
    role, before, level = roles[finding.role], finding.baseline, finding.level
    seconds = rate = share = None
    figures = finding.figures
    if finding.nature == "fault" or (role.rare and not role.floor):
        size = FAULT
    elif (unit := _seconds_in(signal, role, before)) is not None:
        seconds = (level - before) * unit
        size = doublings(before * unit, level * unit, _FELT_LAG if role.harm == "backlog" else _FELT_SECONDS)
    elif finding.nature in ("failure", "retry"):
        rate = level - before if signal.unit == "/s" else None
        share = failing_share(finding, signal, beside, roles)
        if rate and share and finding.nature == "failure":
            figures += share_of_requests(signal, finding.onset.end, finding.ended, beside, roles)
        if rate is None and share and (counts := requests_among(beside, roles)) and "liveness" not in role.traits:
            rate = share * sum(mean_within(s, finding.onset.end, finding.ended or math.inf) for s in counts)
        size = doublings(before, level, _FELT_RATE if rate else 0) if share is None else severity_of_share(share)
    else:
        floor = _FELT_BACKLOG if finding.nature == "backlog" else 2 * role.floor
        size = doublings(before, level, floor or _FELT_AMOUNTS.get(signal.unit, max(before, level) / 300))
    severity = size * finding.severity
    # A hit rate, or a port that was busy already, has no room for a large move.
    is_bounded = finding.nature == "spill" or ("carries" in role.traits and finding.direction == "up")
    return finding.but(
        severity=severity,
        significant=finding.significant and (is_bounded or severity >= _MATTERS),
        seconds=seconds,
        rate=rate,
        share=share,
        own=finding.nature == "fault" or (finding.flow == "trouble" and "own" in role.traits),
        says=role.says,
        figures=figures,
    )


def _seconds_in(signal: Signal, role: Role, usual: float) -> float | None:
    """Seconds to one of the signal's units, if it is a time."""
    if signal.unit in SECONDS or signal.unit.removesuffix("/s") in SECONDS:
        return SECONDS.get(signal.unit) or SECONDS[signal.unit.removesuffix("/s")]
    if role.harm == "delay" and not signal.unit and signal.role != "wait":
        return 1.0 if usual < 5 else 1e-3  # with no unit in its name, a usual time of five or more is in milliseconds
    return None


def failing_share(finding: Finding, signal: Signal, beside: Sequence[Signal], roles: Roles) -> float | None:
    """How much more of the whole fails than in quiet time. More requests at the same error rate are no new harm."""
    before, level = finding.baseline, finding.level
    if finding.direction == "down":  # a success rate, a probe or a count of replicas
        return (before - level) / before if before > 0 else None
    if signal.unit == "%" or (_SHARE_NAME.search(words_in(signal.metric)) and signal.values.max() <= 1):
        return (level - before) / (100 if signal.unit == "%" else 1)
    if signal.unit != "/s":
        return None
    whole = _handled(signal, beside, roles)
    total_before = sum(mean_within(s, -math.inf, finding.onset.start) for s in whole)
    total = sum(mean_within(s, finding.onset.end, finding.ended or math.inf) for s in whole)
    if not total_before and not total:
        return None
    now = mean_within(signal, finding.onset.end, finding.ended or math.inf)
    return now / max(total, now) - (before / max(total_before, before) if before else 0)


def _handled(failures: Signal, beside: Sequence[Signal], roles: Roles) -> list[Signal]:
    whole = [s for s in beside if s.metric == failures.metric and s.unit == "/s" and not s.derived]
    if all(s.role == failures.role for s in whole):
        return [s for s in requests_among(beside, roles) if s.unit == "/s"]
    return whole


def requests_behind(failures: Signal, beside: Sequence[Signal], roles: Roles) -> list[Signal]:
    """The rates that add up to all requests. The counter of requests may have failures of its own, which count too."""
    metrics = {signal.metric for signal in _handled(failures, beside, roles)}
    return [s.own or s for s in beside if s.metric in metrics and s.unit == "/s" and not s.derived]


def share_of_requests(
    failures: Signal, start: float, end: float | None, beside: Sequence[Signal], roles: Roles
) -> tuple[Figure, ...]:
    """All that failed in that time, where `failing_share` has only what was added. Nothing, if it is no share."""
    end = end or float(failures.times[-1])

    def events(signal: Signal) -> float:
        """Replicas are scraped at other moments, so all are cut at the edges of the failures' samples."""
        times = np.concatenate([[signal.times[0] - signal.step], signal.times])
        counted = np.concatenate([[0], np.cumsum(signal.values * np.diff(times))])
        return float(np.diff(np.interp([start - failures.step, end], times, counted))[0])

    failed, requests = events(failures), sum(map(events, requests_behind(failures, beside, roles)))
    if not 0 < failed <= _ROUNDING * requests:
        return ()
    return (figure("share", min(failed / requests, 1), "mean", start, end, per="requests"),)


def requests_among(signals: Sequence[Signal], roles: Roles) -> list[Signal]:
    """The series of the one metric that best counts what the entity handles."""
    counts = [s for s in signals if "requests" in roles[s.role].traits] or [
        s for s in signals if "work" in roles[s.role].traits
    ]
    return [s for s in counts if s.metric == counts[0].metric and not s.derived]


def mean_within(signal: Signal, start: float, end: float) -> float:
    values = signal.values[signal.times.searchsorted(start) : signal.times.searchsorted(end, "right")]
    return float(values.sum()) / max(len(values), 1)
