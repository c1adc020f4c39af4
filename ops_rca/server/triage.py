"""Give each incident among the new alerts one diagnosis and one thread. One triage runs at a time."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa

from ops_rca.config.request import named_entities
from ops_rca.model.audience import Language, addressing
from ops_rca.model.incident import Alert
from ops_rca.render.chat import Message, Section, window_words
from ops_rca.report.wording import say
from ops_rca.server.answers import Answers
from ops_rca.server.database import Database, key_of
from ops_rca.server.grouping import LONGEST_INCIDENT_SECONDS, Group, Member, group_of, sort_into
from ops_rca.server.options import AlertOptions
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import Runs, Task, moment
from ops_rca.server.sources import Landscape, Sources
from ops_rca.server.tables import alerts, runs

_LONGEST_WINDOW_SECONDS = 3600
_MOST_ALERTS_IN_A_REPORT = 20
_SEVERITIES = {"critical": 0, "page": 0, "error": 1, "warning": 3, "info": 4}


@dataclass
class Triage:
    database: Database
    runs: Runs
    outbox: Outbox
    sources: Sources
    answers: Answers
    options: AlertOptions
    language: Language

    def sort(self, _: None = None) -> None:
        waiting = self.database.rows(alerts.select().where(alerts.c.run_id.is_(None)).order_by(alerts.c.starts_at))
        for source in dict.fromkeys(alert.source for alert in waiting):
            with addressing(self.language, self.sources.zone(source)):
                self._sort(source, [alert for alert in waiting if alert.source == source])

    def diagnose_anyway(self, key: str) -> str | None:
        """Start the diagnosis that the cap kept from an alert. Returns the alert's run, if there is such an alert."""
        with self.database.write() as db:
            alert = db.execute(alerts.select().where(alerts.c.key == key).with_for_update()).first()
            if alert is None or alert.related is not False:
                return alert.run_id if alert else None
            group = group_of(Member(alert, alert.entity))
            with addressing(self.language, self.sources.zone(alert.source)):
                self._store(db, group)
        return group.run_id

    def announce_resolved(self, run_id: str) -> None:
        own = sa.select(alerts.c.ends_at).where(alerts.c.run_id == run_id, alerts.c.related)
        ends = [row.ends_at for row in self.database.rows(own)]
        if ends and None not in ends:
            with addressing(self.language), self.database.write() as db:
                self._tell(db, run_id, "resolved", Message(title=say("service.alerts.resolved"), is_interim=True))

    def _sort(self, source: str, waiting: Sequence[Any]) -> None:
        landscape = self.sources.landscape(source) if source in self.sources.names else Landscape()
        members = [Member(alert, _entity_of(alert, landscape)) for alert in waiting]
        groups, recent = self._open_groups(waiting[0]), self._recent_runs(source)
        room = self.options.diagnoses_per_10_minutes - len(recent)
        capped = sort_into(groups, members, cache(landscape.connected), self.options.join_minutes * 60, room)
        recent += [group.run_id for group in groups if group.is_new]
        with self.database.write() as db:
            for group in groups:
                if group.added:
                    self._store(db, group)
            if capped:
                self._turn_away(db, recent[-1], capped)

    def _open_groups(self, earliest: Any) -> list[Group]:
        since = earliest.starts_at - LONGEST_INCIDENT_SECONDS
        filed = alerts.select().where(alerts.c.source == earliest.source, alerts.c.related, alerts.c.starts_at >= since)
        groups: dict[str, Group] = {}
        for alert in self.database.rows(filed.order_by(alerts.c.starts_at)):
            group = groups.setdefault(alert.run_id, Group(alert.run_id))
            group.include(Member(alert, alert.entity))
            group.announced.add(alert.entity)
        return list(groups.values())

    def _recent_runs(self, source: str) -> list[str]:
        from_alerts = sa.exists().where(alerts.c.run_id == runs.c.id, alerts.c.source == source)
        recent = sa.select(runs.c.id).where(runs.c.created_at > time.time() - 600, from_alerts)
        return [row.id for row in self.database.rows(recent.order_by(runs.c.created_at))]

    def _store(self, db: sa.Connection, group: Group) -> None:
        if group.is_new:
            self._start(db, group)
        elif others := [member for member in group.added if member.entity not in group.announced]:
            # Grouping is a guess, so say what it took in; but seldom, for a storm brings more all the time.
            sections = [Section(lines=_listing(others))]
            message = Message(title=say("service.alerts.joined"), sections=sections, is_interim=True)
            self._tell(db, group.run_id, f"joined-{time.time() // 300}", message)
        _file(db, group.added, run_id=group.run_id, related=True, cap=None)
        if incidents := self._pagerduty_threads(db, group.added):
            self.answers.also_to(db, group.run_id, incidents)

    def _start(self, db: sa.Connection, group: Group) -> None:
        ranked = sorted(group.added, key=lambda member: (member.entity is None, _severity(member.alert)))
        lead, entity = ranked[0]
        last_start = max(alert.starts_at for alert, _ in ranked)
        last_end = max(alert.ends_at or time.time() for alert, _ in ranked)
        start, end = (
            moment(group.first),
            moment(max(min(last_end, last_start + _LONGEST_WINDOW_SECONDS), group.first + 1)),
        )
        task = Task(
            source=lead.source,
            text=lead.summary,
            entity=entity,
            start=start,
            end=end,
            alerts=tuple(map(_for_the_report, ranked[:_MOST_ALERTS_IN_A_REPORT])),
            threads=self.outbox.open_alert_threads(db, group.run_id),
            language=self.language,
        )
        self.runs.submit(db, group.run_id, task)
        scope = window_words(entity, start, end, self.sources.zone(lead.source))
        sections = [Section(lines=[say("service.chat.looking", scope=scope)])]
        if len(ranked) > 1:
            sections.append(Section(heading=say("service.alerts.count", count=len(ranked)), lines=_listing(ranked)))
        self._tell(db, group.run_id, "alert", Message(title=lead.summary, sections=sections, is_interim=True))

    def _turn_away(self, db: sa.Connection, newest_run: str, capped: list[Member]) -> None:
        cap = self.options.diagnoses_per_10_minutes
        _file(db, capped, run_id=newest_run, related=False, cap=cap)
        reason = say("service.alerts.cap", count=cap, source=capped[0].alert.source)
        notice = Message(
            title=say("service.alerts.incident_capped"),
            sections=[Section(lines=[reason])],
            link=f"{self.answers.public_url}/alerts",
            link_label=say("service.alerts.open_list"),
        )
        for thread_id in self._pagerduty_threads(db, capped):
            self.outbox.post(db, thread_id, f"{newest_run}-overflow", notice)
        listing = {"title": say("service.alerts.capped"), "sections": [Section(lines=[reason, *_listing(capped)])]}
        self._tell(db, newest_run, "overflow", notice.model_copy(update=listing))

    def _pagerduty_threads(self, db: sa.Connection, members: Sequence[Member]) -> list[str]:
        """The notes on one PagerDuty incident are a thread."""
        threads = {key_of("pagerduty", one): one for alert, _ in members if (one := alert.pagerduty_id)}
        for thread_id, incident in threads.items():
            self.outbox.open_thread(db, thread_id, "pagerduty", incident)
        return list(threads)

    def _tell(self, db: sa.Connection, run_id: str, occasion: str, message: Message) -> None:
        for thread_id in self.outbox.open_alert_threads(db, run_id):
            self.outbox.post(db, thread_id, occasion, message)


def _entity_of(alert: Any, landscape: Landscape) -> str | None:
    entity = landscape.entity_of(alert.labels)
    if alert.pagerduty_id and landscape.entities and entity not in landscape.entities:
        # A PagerDuty service often stands for a team or a product, and then only the title names what is hurt.
        return next(iter(named_entities(alert.summary, landscape.entities, landscape.aliases)), None)
    return entity


def _file(db: sa.Connection, members: Sequence[Member], **values: Any) -> None:
    rows = [{"alert": alert.key, "entity": entity, **values} for alert, entity in members]
    db.execute(alerts.update().where(alerts.c.key == sa.bindparam("alert")), rows)


def _for_the_report(member: Member) -> Alert:
    alert, name = member.alert, member.alert.labels.get("alertname", "alert")
    summary = alert.summary.removeprefix(name).removeprefix(": ")
    return Alert(name=name, summary=summary, entity=member.entity, since=moment(alert.starts_at), link=alert.link)


def _severity(alert: Any) -> int:
    return _SEVERITIES.get(alert.labels.get("severity", "").lower(), 2)


def _listing(members: Sequence[Member]) -> list[str]:
    entities_of: dict[str, list[str]] = defaultdict(list)
    for alert, entity in members:
        entities_of[alert.labels.get("alertname", "alert")].append(entity or "?")
    lines = []
    for name, entities in entities_of.items():
        distinct = sorted(set(entities))
        lines.append(f"{name}: {', '.join(distinct[:8])}" + (f" +{len(distinct) - 8}" if len(distinct) > 8 else ""))
    return lines if len(lines) <= 8 else [*lines[:8], f"+{len(lines) - 8}"]
