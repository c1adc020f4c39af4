"""Compare findings with the same hours of earlier days: a daily peak is no finding, and a recurring fault still is."""

from collections.abc import Mapping, Sequence

import numpy as np

from ops_rca.model.finding import Finding
from ops_rca.signals.series import Signal

DAY = 86_400.0
MAX_DAYS = 14
_REFERENCE_DAYS = 3
_GRAVE = 3.0  # trouble of this severity is a fault even if every day has it
Days = Mapping[int, Mapping[str, Signal]]  # days back, then the signal's key


def also_on(finding: Finding, days_back: int, days: Days, until: float) -> bool | None:
    """Whether that day went at least half as far in the same hours; None without data."""
    signal = days.get(days_back, {}).get(finding.signal)
    if not signal:
        return None
    times = signal.times + days_back * DAY
    values = signal.values[(times >= finding.onset.end) & (times <= (finding.ended or until))]
    if not len(values):
        return None
    return bool(np.quantile((values - finding.baseline) / (finding.level - finding.baseline), 0.75) >= 0.5)


def good_and_bad_days(symptoms: Sequence[Finding], days: Days, until: float) -> tuple[list[int], list[int]]:
    """A day is a baseline only if the symptom was absent on it."""
    if not symptoms:
        return [1, 2], []
    worst = max(symptoms, key=lambda finding: finding.severity)
    had = {day: also_on(worst, day, days, until) for day in sorted(days)}
    return [day for day in had if had[day] is False], [day for day in had if had[day]]


def reference_days(symptoms: Sequence[Finding], days: Days, until: float) -> list[int]:
    good, bad = good_and_bad_days(symptoms, days, until)
    return (good or bad)[:_REFERENCE_DAYS]


def without_daily_patterns(
    findings: Sequence[Finding], symptoms: Sequence[Finding], days: Days, until: float
) -> tuple[list[Finding], list[Finding]]:
    """The findings that remain, and those that earlier days show to be routine."""
    good, _ = good_and_bad_days(symptoms, days, until)
    if not good and any(finding.severity >= _GRAVE for finding in symptoms):
        return list(findings), []
    reference = reference_days(symptoms, days, until)
    routine = []
    for finding in findings:
        votes = [vote for day in reference if (vote := also_on(finding, day, days, until)) is not None]
        if finding.kind == "shift" and votes and sum(votes) > len(votes) / 2:
            routine.append(finding)
    busier = {finding.entity for finding in routine if finding.flow in ("load", "spill")}
    routine += [
        f for f in findings if f.kind == "surge" and f.entity in busier and f.severity < _GRAVE + 1 and not f.tags
    ]
    dropped = {finding.id for finding in routine}
    return [finding for finding in findings if finding.id not in dropped], routine
