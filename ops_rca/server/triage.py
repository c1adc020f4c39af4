"""Sort new alerts into incidents, each with one diagnosis and one thread. One triage runs at a time."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

import sqlalchemy as sa

from ops_rca.agent.redaction import Redactor
from ops_rca.render.chat import Message, Section, window_words
from ops_rca.render.chat_words import Words, words_for
from ops_rca.server.database import Database, key_of
from ops_rca.server.options import ServerOptions
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import Runs, Task, moment
from ops_rca.server.sources import Landscape, Sources
from ops_rca.server.tables import alerts, runs

_PLACE_LABELS = ("cluster", "env", "environment")
_LONGEST_WINDOW_SECONDS = 3600
_LONGEST_INCIDENT_SECONDS = 4 * 3600
_SEVERITIES = {"critical": 0, "page": 0, "error": 1, "warning": 3, "info": 4}


@dataclass
class Group:
    """The alerts of one incident."""

    run_id: str
    source: str
    place: dict[str, str]
    first: float
    last: float
    reach: set[str] = field(default_factory=set)  # its entities and all that they depend on
    added: list[tuple[Any, str | None]] = field(default_factory=list)
    overflow: list[tuple[Any, str | None]] = field(default_factory=list)
    announced: set[str | None] = field(default_factory=set)  # the entities of its earlier alerts
    is_new: bool = False

    def fits(self, alert: Any, reach: set[str], join_seconds: float) -> bool:
        """Close in time and place, and sharing a dependency. Where the topology cannot tell, time decides."""
        return bool(
            alert.source == self.source
            and self.first - join_seconds <= alert.starts_at <= self.last + join_seconds
            and alert.starts_at - self.first <= _LONGEST_INCIDENT_SECONDS
            and all(alert.labels.get(name, value) == value for name, value in self.place.items())
            and (not reach or not self.reach or not reach.isdisjoint(self.reach))
        )

    def include(self, alert: Any, reach: set[str]) -> None:
        self.first, self.last = min(self.first, alert.starts_at), max(self.last, alert.starts_at)
        self.reach |= reach


@dataclass
class Triage:
    database: Database
    runs: Runs
    outbox: Outbox
    sources: Sources
    options: ServerOptions
    redactor: Redactor
    zone: tzinfo

    @property
    def _words(self) -> Words:
        return words_for(self.options.language)

    def sort(self, _: None = None) -> None:
        waiting = self.database.rows(alerts.select().where(alerts.c.run_id.is_(None)).order_by(alerts.c.starts_at))
        for source in dict.fromkeys(alert.source for alert in waiting):
            landscape = self.sources.landscape(source) if source in self.sources.names else Landscape()
            groups = self._group([alert for alert in waiting if alert.source == source], landscape)
            with self.database.write() as db:
                for group in groups:
                    self._store(db, group)

    def announce_resolved(self, run_id: str) -> None:
        ends = [row.ends_at for row in self.database.rows(sa.select(alerts.c.ends_at).where(alerts.c.run_id == run_id))]
        if ends and None not in ends:
            message = Message(title=self._words.resolved, is_interim=True)
            with self.database.write() as db:
                self._tell(db, run_id, "resolved", message)

    def _group(self, waiting: list[Any], landscape: Landscape) -> list[Group]:
        source, limits = waiting[0].source, self.options.alerts
        groups, recent = self._open_groups(waiting[0], landscape), self._recent_runs(source)
        entities = {alert.key: landscape.entity_of(alert.labels) for alert in waiting}
        reaches = {entity: landscape.reach(entity) for entity in set(entities.values())}
        while waiting:
            left = []
            for alert in waiting:
                reach = reaches[entities[alert.key]]
                if group := next((one for one in groups if one.fits(alert, reach, limits.join_minutes * 60)), None):
                    group.include(alert, reach)
                    group.added.append((alert, entities[alert.key]))
                else:
                    left.append(alert)
            # Each alert that joins widens its incident, so a new one opens only when none has joined.
            if len(left) == len(waiting):
                if len(recent) >= limits.diagnoses_per_10_minutes:
                    overflow = [(alert, entities[alert.key]) for alert in left]
                    return [*groups, Group(recent[-1], source, {}, first=0, last=0, overflow=overflow)]
                groups.append(group := _group_of(key_of("alert", left[0].key), left[0]))
                group.is_new, group.reach = True, set(reaches[entities[left[0].key]])
                recent.append(group.run_id)
            waiting = left
        return groups

    def _open_groups(self, earliest: Any, landscape: Landscape) -> list[Group]:
        since = earliest.starts_at - _LONGEST_INCIDENT_SECONDS
        filed = alerts.select().where(alerts.c.source == earliest.source, alerts.c.related, alerts.c.starts_at >= since)
        groups: dict[str, Group] = {}
        for alert in self.database.rows(filed.order_by(alerts.c.starts_at)):
            group = groups.setdefault(alert.run_id, _group_of(alert.run_id, alert))
            group.include(alert, landscape.reach(alert.entity))
            group.announced.add(alert.entity)
        return list(groups.values())

    def _recent_runs(self, source: str) -> list[str]:
        from_alerts = sa.exists().where(alerts.c.run_id == runs.c.id, alerts.c.source == source)
        recent = sa.select(runs.c.id).where(runs.c.created_at > time.time() - 600, from_alerts)
        return [row.id for row in self.database.rows(recent.order_by(runs.c.created_at))]

    def _store(self, db: sa.Connection, group: Group) -> None:
        if group.is_new:
            self._start(db, group)
        elif others := [(alert, entity) for alert, entity in group.added if entity not in group.announced]:
            # Grouping is a guess, so say what it took in; but seldom, for a storm brings more all the time.
            message = Message(title=self._words.joined, sections=[Section(lines=_listing(others))], is_interim=True)
            self._tell(db, group.run_id, f"joined-{time.time() // 300}", message)
        filed = [
            {"alert": alert.key, "entity": entity, "run_id": group.run_id, "related": related}
            for related, members in ((True, group.added), (False, group.overflow))
            for alert, entity in members
        ]
        if filed:
            db.execute(alerts.update().where(alerts.c.key == sa.bindparam("alert")), filed)
        if group.overflow:
            message = Message(title=self._words.overflow, sections=[Section(lines=_listing(group.overflow))])
            self._tell(db, group.run_id, "overflow", message)

    def _start(self, db: sa.Connection, group: Group) -> None:
        lead, entity = min(group.added, key=lambda pair: (pair[1] is None, _severity(pair[0])))
        ends = [alert.ends_at or time.time() for alert, _ in group.added]
        end = max(min(max(ends), group.last + _LONGEST_WINDOW_SECONDS), group.first + 1)
        title = self.redactor.text(lead.summary)
        task = Task(
            source=group.source,
            text=title,
            entity=entity,
            start=moment(group.first),
            end=moment(end),
            threads=self.outbox.open_alert_threads(db, group.run_id),
            language=self.options.language,
        )
        self.runs.submit(db, group.run_id, task)
        scope = window_words(entity, moment(group.first), moment(end), self.zone, self._words)
        sections = [Section(lines=[self._words.looking.format(scope=scope)])]
        if len(group.added) > 1:
            heading = self._words.alerts.format(count=len(group.added))
            sections.append(Section(heading=heading, lines=_listing(group.added)))
        self._tell(db, group.run_id, "alert", Message(title=title, sections=sections, is_interim=True))

    def _tell(self, db: sa.Connection, run_id: str, occasion: str, message: Message) -> None:
        for thread_id in self.outbox.open_alert_threads(db, run_id):
            self.outbox.post(db, thread_id, occasion, message)


def _group_of(run_id: str, alert: Any) -> Group:
    place = {name: alert.labels[name] for name in _PLACE_LABELS if name in alert.labels}
    return Group(run_id, alert.source, place, alert.starts_at, alert.starts_at)


def _severity(alert: Any) -> int:
    return _SEVERITIES.get(alert.labels.get("severity", "").lower(), 2)


def _listing(members: list[tuple[Any, str | None]]) -> list[str]:
    entities_of: dict[str, list[str]] = defaultdict(list)
    for alert, entity in members:
        entities_of[alert.labels.get("alertname", "alert")].append(entity or "?")
    lines = []
    for name, entities in entities_of.items():
        distinct = sorted(set(entities))
        lines.append(f"{name}: {', '.join(distinct[:8])}" + (f" +{len(distinct) - 8}" if len(distinct) > 8 else ""))
    return lines if len(lines) <= 8 else [*lines[:8], f"+{len(lines) - 8}"]
