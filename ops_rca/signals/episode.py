"""Find the episode, the stretch of harm that is asked about, and the earlier ones that the baseline must not hold."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

import numpy as np

from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import HARMS, Finding, Scope
from ops_rca.signals.logs import Tally
from ops_rca.signals.series import Array, Signal
from ops_rca.signals.stretches import Mask
from ops_rca.signals.units import SECONDS
from ops_rca_connectors.query import Window

_SUSTAINED = 5  # samples
_ONE_EPISODE = 90.0  # seconds: harm that comes back sooner never went away
_AFTERMATH = 20.0  # seconds, on both sides of an earlier episode
_CALM_QUANTILE = 0.15  # so that harm may fill most of the window and still stand out
_PLAINLY = 3.0  # times the calm level
_LOG_BUCKET = 10.0  # seconds
_UNMISTAKABLE = 3.0  # as a severity
_BLIP = 15.0  # seconds


def up_to_the_last_scrape(scope: Scope, signals: Sequence[Signal]) -> Scope:
    """An alert can be seconds old, with no scrape since. The latest scrape then shows what it is about."""
    latest = [s.times[-1] for s in signals if s.times[-1] + 1.5 * s.step >= scope.window.end]
    is_too_soon = bool(latest) and median(latest) < scope.noticed
    return scope.model_copy(update={"noticed": float(median(latest))}) if is_too_soon else scope


def with_episodes(scope: Scope, signals: Sequence[Signal], errors: Sequence[Tally], roles: Roles) -> Scope:
    """Mark the stretches in which the symptom's entity was plainly harmed. `errors` count its error lines."""
    runs = [run for signal in signals for run in _plain_harm(signal, roles)]
    for tally in errors:
        width = max(round(_LOG_BUCKET / tally.step), 1)
        starts = np.arange(0, len(tally.seen), width)
        counts = np.add.reduceat(tally.counts, starts)
        runs += _runs(tally.times[starts], counts > _PLAINLY * (np.quantile(counts, 2 * _CALM_QUANTILE) + 1))
    episodes: list[Window] = []
    for run in sorted(runs, key=lambda run: run.start):
        if episodes and run.start <= episodes[-1].end + _ONE_EPISODE:
            episodes[-1] = Window(start=episodes[-1].start, end=max(episodes[-1].end, run.end))
        else:
            episodes.append(run)
    past = [one for one in episodes if one.end < scope.noticed - scope.grace]
    earlier = tuple(Window(start=one.start - _AFTERMATH, end=one.end + _AFTERMATH) for one in past)
    onset = next((one.start - _AFTERMATH for one in episodes if one not in past), None)
    return scope.model_copy(update={"earlier": earlier, "onset": onset})


def _plain_harm(signal: Signal, roles: Roles) -> Iterable[Window]:
    role, values = roles[signal.role], signal.values
    if role.nature("down") == "failure":
        return _runs(signal.times, values < 0.9 * np.quantile(values, 1 - _CALM_QUANTILE))
    if role.nature("up") not in ("failure", "delay", "backlog"):
        return ()
    if signal.counts_events and signal.step:
        calm = np.quantile(values, 2 * _CALM_QUANTILE) + 1 / signal.step
    else:
        floor = 0.03 / SECONDS[signal.unit] if signal.unit in SECONDS else max(3 * role.floor, values.max() / 100)
        calm = np.quantile(values, _CALM_QUANTILE) + floor
    return _runs(signal.times, values > _PLAINLY * calm)


def _runs(times: Array, bad: Mask) -> Iterator[Window]:
    places = np.flatnonzero(bad)
    # The time that failed calls take has samples only while calls fail.
    step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    is_apart = np.diff(times[places]) > max(_ONE_EPISODE, 3 * step)
    for run in np.split(places, np.flatnonzero((np.diff(places) > 2) | is_apart) + 1):
        if len(run) >= _SUSTAINED:
            yield Window(start=times[run[0]] - step, end=times[run[-1]])


def is_current(finding: Finding, scope: Scope) -> bool:
    """Whether it was going on when the incident was noticed, or since. A blip that passed was not."""
    if finding.ended is None:
        return True
    lasted = finding.ended - finding.onset.end
    return lasted >= _BLIP and finding.ended >= scope.noticed - min(lasted, scope.grace)


def with_onset(scope: Scope, findings: Iterable[Finding]) -> Scope:
    """Date the episode from the gravest harm among these findings of the symptom's entity."""
    harms = [f for f in findings if f.significant and f.nature in HARMS and not f.chronic and is_current(f, scope)]
    # Mild harm that is much older than the alert is not what the alert is about, and samples date it too loosely.
    long_ago = scope.noticed - 3 * scope.incident.length
    harms = [f for f in harms if f.kind not in ("silent", "slower")]
    harms = [f for f in harms if f.onset.end >= long_ago or f.severity >= _UNMISTAKABLE]
    if not harms:
        return scope.model_copy(update={"onset": None})
    gravest = max(finding.severity for finding in harms)
    onsets = sorted(finding.onset.start for finding in harms if finding.severity >= gravest / 2)
    return scope.model_copy(update={"onset": onsets[len(onsets) // 4]})
