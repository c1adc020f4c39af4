"""Take Alertmanager's and Grafana's notifications in. Only storing happens here, so the answer is quick."""

import time
from collections.abc import Sequence
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from ops_rca.render.safe import plain
from ops_rca.server.database import Database, key_of
from ops_rca.server.jobs import Jobs
from ops_rca.server.options import AlertOptions
from ops_rca.server.tables import alerts

TRIAGE_QUEUE = "triage"
RESOLVED_QUEUE = "resolved"


class Alert(BaseModel):
    """Fields that are not listed, of which both senders have many, are ignored."""

    status: Literal["firing", "resolved"] = "firing"
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    starts_at: AwareDatetime = Field(alias="startsAt")
    ends_at: AwareDatetime | None = Field(None, alias="endsAt")

    @property
    def summary(self) -> str:
        name, notes = self.labels.get("alertname", "alert"), self.annotations or {}
        words = notes.get("summary") or notes.get("description")
        return plain(f"{name}: {words[:300]}" if words else name)[:300]


class Notification(BaseModel):
    alerts: list[Alert]


class Receipt(BaseModel):
    new: int
    known: int


class AlertInbox:
    def __init__(self, database: Database, jobs: Jobs, options: AlertOptions) -> None:
        self._database = database
        self._jobs = jobs
        self._options = options

    def receive(self, batch: Sequence[tuple[str, Notification]]) -> list[Receipt]:
        """Store notifications, each with the name of its source, in one transaction."""
        now, ignored = time.time(), self._options.ignore
        keyed = [
            {_key(source, one): (source, one) for one in sent.alerts if one.labels.get("alertname") not in ignored}
            for source, sent in batch
        ]
        # Sorted, so that two servers with the same alerts lock their rows in the same order.
        everything = sorted((item for each in keyed for item in each.items()), key=lambda item: item[0])
        firing = {key: _row(key, source, alert, now) for key, (source, alert) in everything if alert.status == "firing"}
        new: set[str] = set()
        with self._database.write() as db:
            if firing:
                insert = self._database.insert(alerts).on_conflict_do_nothing().returning(alerts.c.key)
                new = set(db.scalars(insert, list(firing.values())))
            if new:
                self.request_triage(db)
            self._resolve(db, [(key, alert) for key, (_, alert) in everything if alert.status == "resolved"], now)
        receipts = []
        for each in keyed:
            receipts.append(Receipt(new=len(each.keys() & new), known=len(each.keys() - new)))
            new -= each.keys()
        return receipts

    def request_triage(self, db: sa.Connection) -> None:
        """All alerts of one interval share a job, which starts when the interval is over."""
        wait = self._options.gather_seconds
        self._jobs.enqueue(db, TRIAGE_QUEUE, f"{wait}-{int(time.time() / wait)}", None, delay=wait)

    def _resolve(self, db: sa.Connection, resolved: list[tuple[str, Alert]], now: float) -> None:
        last_of_run: dict[str, str] = {}
        for key, alert in resolved:
            ends_at = alert.ends_at.timestamp() if alert.ends_at and alert.ends_at > alert.starts_at else now
            still_firing = alerts.update().where(alerts.c.key == key, alerts.c.ends_at.is_(None))
            if run_id := db.scalar(still_firing.values(ends_at=ends_at).returning(alerts.c.run_id)):
                last_of_run[run_id] = key
        for run_id, key in last_of_run.items():
            self._jobs.enqueue(db, RESOLVED_QUEUE, key, run_id)


def _key(source: str, alert: Alert) -> str:
    """The labels are what a fingerprint is made of, and not every sender includes one."""
    return key_of(source, sorted(alert.labels.items()), int(alert.starts_at.timestamp()))


def _row(key: str, source: str, alert: Alert, now: float) -> dict[str, Any]:
    return {
        "key": key,
        "source": source,
        "labels": {plain(name): plain(value[:300]) for name, value in alert.labels.items()},
        "summary": alert.summary,
        # A sender whose clock is ahead, or that sends Go's zero time, still means "now".
        "starts_at": min(alert.starts_at.timestamp(), now) if alert.starts_at.year > 1970 else now,
        "received_at": now,
    }
