"""Take Alertmanager's and Grafana's notifications in. Only storing happens here, so the answer is quick."""

import time
from collections.abc import Collection, Sequence
from typing import Any, Literal
from urllib.parse import unquote_plus

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from ops_rca.agent.redaction import Redactor
from ops_rca.render.safe import plain
from ops_rca.server.database import Database, key_of
from ops_rca.server.jobs import Jobs
from ops_rca.server.options import AlertOptions
from ops_rca.server.tables import alerts

TRIAGE_QUEUE = "triage"
RESOLVED_QUEUE = "resolved"
_CHARS = 300  # of a label or a summary
_LINK_CHARS = 4_000
_CAPPED = alerts.c.related.is_(False)


class Alert(BaseModel):
    """Fields that are not listed, of which both senders have many, are ignored."""

    status: Literal["firing", "resolved"] = "firing"
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    starts_at: AwareDatetime = Field(alias="startsAt")
    ends_at: AwareDatetime | None = Field(None, alias="endsAt")
    link: str | None = Field(None, alias="generatorURL")

    @property
    def pagerduty_id(self) -> str | None:
        """Of the incident that gets the answer as a note. Not a field, so that no other sender can name one."""
        return None


class Notification(BaseModel):
    alerts: list[Alert]


class Receipt(BaseModel):
    new: int
    known: int


class AlertInbox:
    def __init__(
        self, database: Database, jobs: Jobs, redactor: Redactor, options: AlertOptions, entity_labels: Collection[str]
    ) -> None:
        self._database = database
        self._jobs = jobs
        self._redactor = redactor
        self._options = options
        self._entity_labels = entity_labels

    def receive(self, batch: Sequence[tuple[str, Notification]]) -> list[Receipt]:
        """Store notifications, each with the name of its source, in one transaction."""
        now, ignored = time.time(), self._options.ignore
        keyed = [
            {_key(source, one): (source, one) for one in sent.alerts if one.labels.get("alertname") not in ignored}
            for source, sent in batch
        ]
        # Sorted, so that two servers with the same alerts lock their rows in the same order.
        everything = sorted((item for each in keyed for item in each.items()), key=lambda item: item[0])
        firing = {key: sent for key, sent in everything if sent[1].status == "firing"}
        texts = self._redactor.data([_texts(alert, self._entity_labels) for _, alert in firing.values()])
        rows = [_row(key, *sent, clean, now) for (key, sent), clean in zip(firing.items(), texts, strict=True)]
        new: set[str] = set()
        with self._database.write() as db:
            if rows:
                insert = self._database.insert(alerts).on_conflict_do_nothing().returning(alerts.c.key)
                new = set(db.scalars(insert, rows))
            if new:
                self.request_triage(db)
            self._resolve(db, [(key, *sent) for key, sent in everything if sent[1].status == "resolved"], now)
        receipts = []
        for each in keyed:
            receipts.append(Receipt(new=len(each.keys() & new), known=len(each.keys() - new)))
            new -= each.keys()
        return receipts

    def request_triage(self, db: sa.Connection) -> None:
        """All alerts of one interval share a job, which starts when the interval is over."""
        wait = self._options.gather_seconds
        self._jobs.enqueue(db, TRIAGE_QUEUE, f"{wait}-{int(time.time() / wait)}", None, delay=wait)

    def capped(self, limit: int, offset: int = 0) -> list[Any]:
        """Those that got no diagnosis because too many had been started, newest first."""
        newest = alerts.select().where(_CAPPED).order_by(alerts.c.received_at.desc(), alerts.c.key)
        return self._database.rows(newest.limit(limit).offset(offset))

    def count_capped(self) -> int:
        return int(self._database.row(sa.select(sa.func.count()).where(_CAPPED))[0])

    def _resolve(self, db: sa.Connection, resolved: list[tuple[str, str, Alert]], now: float) -> None:
        last_of_run: dict[str, str] = {}
        for key, source, alert in resolved:
            ends_at = alert.ends_at.timestamp() if alert.ends_at and alert.ends_at > alert.starts_at else now
            same = alerts.c.key == key
            if alert.pagerduty_id:  # one that was reopened is stored under another start
                same = sa.and_(alerts.c.pagerduty_id == alert.pagerduty_id, alerts.c.source == source)
                same = sa.and_(same, alerts.c.starts_at <= ends_at)
            still_firing = alerts.update().where(same, alerts.c.ends_at.is_(None))
            ended = db.execute(still_firing.values(ends_at=ends_at).returning(alerts.c.run_id, alerts.c.key))
            last_of_run |= {row.run_id: row.key for row in ended if row.run_id}
        for run_id, key in last_of_run.items():
            self._jobs.enqueue(db, RESOLVED_QUEUE, key, run_id)


def _key(source: str, alert: Alert) -> str:
    """The labels are what a fingerprint is made of, and not every sender includes one.

    They are hashed as they came, since each host has pseudonyms of its own.
    """
    return key_of(source, alert.pagerduty_id or sorted(alert.labels.items()), int(alert.starts_at.timestamp()))


def _texts(alert: Alert, entity_labels: Collection[str]) -> list[Any]:
    """All of it that is kept, whole: a secret that is cut short may no longer be known for one."""
    notes = alert.annotations or {}
    # Told that they are names, the redactor does not take `rabbit@mq1.example.com` for somebody's address.
    names = {"entities": [value for label, value in alert.labels.items() if label in entity_labels]}
    return [alert.labels, notes.get("summary") or notes.get("description") or "", unquote_plus(alert.link or ""), names]


def _row(key: str, source: str, alert: Alert, redacted: list[Any], now: float) -> dict[str, Any]:
    labels, words, decoded_link, _ = redacted
    name, link = labels.get("alertname", "alert"), alert.link or ""
    # With a pseudonym in it, a link would lead nowhere.
    is_usable = link.startswith(("http://", "https://")) and link.isprintable() and decoded_link == unquote_plus(link)
    return {
        "key": key,
        "source": source,
        "labels": {plain(label): plain(value[:_CHARS]) for label, value in labels.items()},
        "summary": plain(f"{name[:_CHARS]}: {words[:_CHARS]}" if words else name[:_CHARS])[:_CHARS],
        "link": link if is_usable and len(link) <= _LINK_CHARS else None,
        "pagerduty_id": alert.pagerduty_id,
        # A sender whose clock is ahead, or that sends Go's zero time, still means "now".
        "starts_at": min(alert.starts_at.timestamp(), now) if alert.starts_at.year > 1970 else now,
        "received_at": now,
    }
