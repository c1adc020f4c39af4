"""Run a report's evidence again on a later window, against the baselines that it recorded."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from ops_rca.knowledge.roles import Roles
from ops_rca.model.report import Evidence, Report, Result
from ops_rca.report import wording
from ops_rca.report.wording import say
from ops_rca.signals.access import seconds_in
from ops_rca.signals.limits import NEAR_LIMIT, limits_of, used_of
from ops_rca.signals.observations import Observer
from ops_rca.signals.series import Array
from ops_rca.signals.stretches import Mask
from ops_rca_connectors import log_queries
from ops_rca_connectors.query import LogCount, LogPattern, LogSample, Query, Series, Window
from ops_rca_connectors.reading import Reading

_KINDS = ("shift", "state", "new", "surge", "silent", "slower")
_CALM = 30.0  # seconds, and
_SAMPLES = 4  # this many samples, for which it must have been gone
_STILL = 0.2  # of its size in the incident, from which it is still there
_STRAY = 0.02  # of the samples, which may be off by chance
_BUCKETS = 180
_STATUS_LABEL = re.compile(r"(?:status|code)\w*=\W?[45]")


def recheck(
    report: Report,
    window: Window,
    read: Callable[[list[Query]], Sequence[Reading]],
    roles_files: Iterable[str | Path] = (),
) -> list[Evidence]:
    """The report's findings under their old ids: `holds` if still there, `fails` if gone, else `unknown`.

    The old baseline is used because a fault that has lasted for hours is by now its own baseline.
    """
    findings = [item for item in report.evidence if item.check.get("finding") in _KINDS]
    queries = [_query(item, window) for item in findings]
    distinct = list({query.key: query for query in queries}.values())
    readings = dict(zip((query.key for query in distinct), read(distinct), strict=True))
    observer = Observer(roles := Roles.load(roles_files))
    again = []
    for item, query in zip(findings, queries, strict=True):
        reading = readings[query.key]
        if isinstance(query, Series):
            result, summary = _series(item, reading, observer, roles)
        else:
            result, summary = (_timings if isinstance(query, LogSample) else _lines)(item, reading)
        # A log query holds its times, and the old one would count the incident's lines.
        shown, link = log_queries.counting(reading.counts[0], window) if reading.counts else (item.query, None)
        now = {"result": result, "summary": summary, "window": window, "query": shown or item.query, "link": link}
        again.append(item.model_copy(update=now | {"charts": [], "onset": None, "figures": []}))
    return again


def _observer(item: Evidence) -> str:
    return item.observer or item.entity


def _query(item: Evidence, window: Window) -> Query:
    if item.source_kind == "metrics":
        return Series(entities=(_observer(item),), window=window)
    if item.check["finding"] == "slower":
        latest = Window(start=max(window.start, window.end - 2 * _CALM), end=window.end)
        return LogSample(entities=(_observer(item),), window=latest)
    patterns = (LogPattern.model_validate(item.check["pattern"]), LogPattern(entity=_observer(item)))
    return LogCount(patterns=patterns, window=window, step=max(round(window.length / _BUCKETS), 1))


def _is_over(item: Evidence, times: Array, is_bad: Mask, least: float) -> bool:
    """Whether the samples end in a calm that is no mere lull. A fix made a minute ago counts, however bad the rest."""
    # The gap back to an earlier fault is no lull of this one.
    since = item.onset.start if item.onset and item.onset.start < times[-1] else times[0]
    bad = times[is_bad & (times >= since)]
    if not is_bad[-1] and len(bad) <= _STRAY * (times >= since).sum():
        return True
    lull = float(np.diff(bad).max(initial=0))
    return bool(times[-1] - bad[-1] >= max(least, min(2 * lull, (times[-1] - times[0]) / 2)))


def _series(item: Evidence, reading: Reading, observer: Observer, roles: Roles) -> tuple[Result, str]:
    signals = observer.signals(reading).get(_observer(item), [])
    signal = next((s for s in signals if s.key == item.check["signal"]), None)
    metric, is_rise = item.check["spec"]["metric"], item.check["spec"]["direction"] == "up"
    # The series of a failing status ends with the failures, or with the process that counted them.
    alike = [s for s in signals if s.metric == metric and s is not signal]
    newest = max((s.times[-1] for s in alike), default=-np.inf)
    window = reading.query.window
    middle = window.start + window.length / 2
    if is_rise and newest >= max(middle, signal.times[-1] + max(_CALM, 3 * signal.step) if signal else middle):
        if signal and any(s.role == signal.role and s.times[0] > signal.times[-1] for s in alike):
            return "unknown", say("again.replaced", name=signal.name)
        if signal or _STATUS_LABEL.search(item.check["signal"]):
            return "fails", say("again.ended", metric=metric)
    if not signal or signal.times[-1] < middle:
        return "unknown", say("again.no_samples", metric=metric)
    baseline, level = item.values["baseline"], item.values["level"]
    limits = limits_of(signal, signals, roles) if "limit" in item.values else None
    if limits is not None:  # the limit may have been raised
        is_bad = used_of(signal, limits, signals, roles) >= NEAR_LIMIT * limits
    elif level == baseline:  # it had no healthy time to compare with
        is_bad = signal.values >= level / 2 if is_rise else signal.values <= level + _STRAY * abs(level)
    else:
        is_bad = (signal.values - baseline) / (level - baseline) >= _STILL
    now = wording.amount(float(np.mean(signal.values[-_SAMPLES:])), signal.unit)
    then, usual = (wording.amount(value, signal.unit) for value in (level, baseline))
    return (
        "fails" if _is_over(item, signal.times, is_bad, max(_CALM, _SAMPLES * signal.step)) else "holds",
        say("again.level", name=signal.name, now=now, then=then, usual=usual),
    )


def _timings(item: Evidence, reading: Reading) -> tuple[Result, str]:
    words = item.check["pattern"]["words"]
    alike = [line.message for line in reading.lines if all(word in line.message for word in words)]
    if not (seconds := [taken for message in alike if (taken := seconds_in(message)) is not None]):
        return "unknown", say("again.no_request")
    now, baseline, level = float(np.median(seconds)), item.values["baseline"], item.values["level"]
    summary = say("again.timings", now=wording.amount(now, "s"), then=wording.amount(level, "s"))
    return "holds" if now - baseline >= _STILL * (level - baseline) else "fails", summary


def _lines(item: Evidence, reading: Reading) -> tuple[Result, str]:
    query, quoted = reading.query, wording.clipped(item.samples[0] if item.samples else "", 80)
    if len(reading.counts) < 2 or not isinstance(query, LogCount):
        return "unknown", say("again.no_logs", line=quoted)
    window, (counts, everything) = query.window, (count.counts for count in reading.counts)
    times = np.minimum(window.start + query.step * np.arange(1, len(counts) + 1), window.end)
    last = say("again.last", at=times[counts > 0][-1]) if counts.any() else say("again.never")
    summary = say("again.logged", line=quoted, count=counts.sum(), within=window.length, last=last)
    if item.check["finding"] == "silent":
        lately = slice(len(counts) // 2, None)
        return "fails" if counts[lately].any() else "holds" if everything[lately].any() else "unknown", summary
    assert item.window and item.onset
    spacing = max(item.window.end - item.onset.end, 1) / max(item.values["level"], 1)
    calm = min(max(_CALM, _SAMPLES * spacing), window.length / 2)
    usual = item.values["baseline"] / max(item.onset.start - item.window.start, 1)
    lately = counts[times > window.end - calm].sum() / calm
    if lately > usual + _STILL * (1 / spacing - usual) or (
        not usual
        and not _is_over(item, times, counts > 0, calm)
        and counts.sum() >= _STILL * window.length / 2 / spacing
    ):
        return "holds", summary
    settled = Window(start=window.start, end=window.end - calm / 2)
    return "fails" if reading.is_complete(_observer(item), settled) else "unknown", summary
