"""Harm, first errors, changes and alerts on one time axis."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from ops_rca.model.report import Report
from ops_rca.render.html_charts import Mark, share, ticks
from ops_rca_connectors.query import Window

_OTHER_CHANGES = 3
_ALERTS = 3


@dataclass(frozen=True)
class TimelineRow:
    at: datetime
    kind: str  # harm, state, error, change, tied or alert
    entity: str
    summary: str
    until: datetime | None = None  # None for what happens at one moment


@dataclass(frozen=True)
class Timeline:
    rows: list[tuple[TimelineRow, Mark]]
    ticks: list[Mark]


def timeline_of(report: Report, zone: tzinfo) -> Timeline | None:
    if not (incident := report.incident):
        return None
    others = [change for change in report.changes if not change.tied][-_OTHER_CHANGES:]
    changes = [change for change in report.changes if change.tied or change in others]
    alerts = sorted((one.since, one.entity or "", one.name) for one in incident.alerts if one.since)[:_ALERTS]
    entries = [
        *(TimelineRow(one.at, "tied" if one.tied else "change", one.entity, one.summary) for one in changes),
        *(TimelineRow(one.at, one.kind, one.entity, one.summary, one.until or incident.end) for one in report.timeline),
        *(TimelineRow(since, "alert", entity, name) for since, entity, name in alerts),
    ]
    if not entries:
        return None
    entries.sort(key=lambda entry: entry.at)
    start = entries[0].at.timestamp()
    end = max(incident.end.timestamp(), entries[-1].at.timestamp(), start + 60)
    axis = Window(start=start - (end - start) / 25, end=end)

    def mark(entry: TimelineRow) -> Mark:
        left, right = (share(moment.timestamp(), axis) for moment in (entry.at, entry.until or entry.at))
        return Mark(left, "", round(max(right - left, 0), 2))

    return Timeline([(entry, mark(entry)) for entry in entries], ticks(axis, zone))
