"""Run a report's evidence again on a later window, against the baselines that it recorded."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from connectors.query import LogCount, LogPattern, Query, Series, Window
from connectors.reading import Reading
from ops_rca.knowledge.roles import Roles
from ops_rca.model.report import Evidence, Report, Result
from ops_rca.report import wording
from ops_rca.signals.observations import Observer


def recheck(
    report: Report,
    window: Window,
    read: Callable[[list[Query]], Sequence[Reading]],
    roles_files: Iterable[str | Path] = (),
) -> list[Evidence]:
    """The report's findings under their old ids: `holds` if still there, `fails` if gone, else `unknown`.

    The old baseline is used because a fault that has lasted for hours is by now its own baseline.
    """
    findings = [
        item for item in report.evidence if item.check.get("finding") in ("shift", "state", "new", "surge", "silent")
    ]
    queries = [_query(item, window) for item in findings]
    distinct = list({query.key: query for query in queries}.values())
    readings = dict(zip((query.key for query in distinct), read(distinct), strict=True))
    observer = Observer(Roles.load(roles_files))
    again = []
    for item, query in zip(findings, queries, strict=True):
        reading = readings[query.key]
        result, summary = _series(item, reading, observer) if isinstance(query, Series) else _lines(item, reading)
        again.append(
            item.model_copy(
                update={"result": result, "summary": summary, "window": window, "charts": [], "onset": None}
            )
        )
    return again


def _observer(item: Evidence) -> str:
    return item.observer or item.entity


def _query(item: Evidence, window: Window) -> Query:
    if item.source_kind == "metrics":
        return Series(entities=(_observer(item),), window=window)
    patterns = (LogPattern.model_validate(item.check["pattern"]), LogPattern(entity=_observer(item)))
    return LogCount(patterns=patterns, window=window, step=max(round(window.length / 20), 1))


def _series(item: Evidence, reading: Reading, observer: Observer) -> tuple[Result, str]:
    signal = next(
        (s for s in observer.signals(reading).get(_observer(item), []) if s.key == item.check["signal"]), None
    )
    window = reading.query.window
    if not signal or signal.times[-1] < window.start + window.length / 2:
        return "unknown", f"{item.check['spec']['metric']} has no recent samples"
    baseline, level = item.values["baseline"], item.values["level"]
    recent = signal.values[signal.times >= window.start + window.length / 2]
    if "limit" in item.values and item.check["spec"]["direction"] == "down":  # the series counts what is free
        baseline, level = item.values["limit"] - baseline, item.values["limit"] - level
    still = float(np.mean((recent - baseline) / (level - baseline))) >= 0.2 if level != baseline else True
    now, then, usual = (wording.amount(value, signal.unit) for value in (float(np.mean(recent)), level, baseline))
    return (
        "holds" if still else "fails",
        f"{wording.clipped(signal.name)} is at {now}; it was {then} in the incident and {usual} before",
    )


def _lines(item: Evidence, reading: Reading) -> tuple[Result, str]:
    window, quoted = reading.query.window, f'"{wording.clipped(item.samples[0] if item.samples else "", 80)}"'
    if len(reading.counts) < 2:
        return "unknown", f"the logs could not be read for {quoted}"
    lines, everything = (float(count.counts[len(count.counts) // 2 :].sum()) for count in reading.counts)
    summary = f"{quoted} was logged {lines:,.0f} times in the last {wording.duration(window.length / 2)}"
    if item.check["finding"] == "silent":
        return "fails" if lines else "holds" if everything else "unknown", summary
    assert item.window and item.onset
    incident_rate = item.values["level"] / max(item.window.end - item.onset.end, 1)
    if lines and lines / (window.length / 2) >= 0.2 * incident_rate:
        return "holds", summary
    settled = Window(start=window.start, end=window.end - window.length / 4)
    return "fails" if reading.is_complete(_observer(item), settled) else "unknown", summary
