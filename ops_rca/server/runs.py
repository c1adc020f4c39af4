"""Accepted requests and what became of them."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel

from ops_rca.agent.redaction import Redactor
from ops_rca.model.audience import Language, addressing
from ops_rca.model.incident import Alert, Statement
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Report
from ops_rca.render.safe import plain
from ops_rca.report.wording import say
from ops_rca.server.database import Database
from ops_rca.server.jobs import Jobs
from ops_rca.server.tables import alerts, progress, runs

Kind = Literal["diagnosis", "verification", "review"]
Status = Literal["queued", "running", "paused", "done", "failed"]
Result = Report | Verification | Review
RESULT_TYPES: dict[str, type[Result]] = {"diagnosis": Report, "verification": Verification, "review": Review}
ENDED = ("done", "failed")
QUEUE = "run"


class Task(BaseModel):
    """What a worker needs. It is stored, so fields are only ever added."""

    kind: Kind = "diagnosis"
    source: str
    text: str | None = None
    entity: str | None = None
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    subject: str = ""  # the claim or the diff
    statements: tuple[Statement, ...] = ()
    alerts: tuple[Alert, ...] = ()
    recheck: bool = False  # also say whether it is still going on
    earlier: str | None = None  # the run that this one checks again
    threads: tuple[str, ...] = ()  # where the answer goes
    language: Language = "en"

    @property
    def title(self) -> str:
        claim = self.subject if self.kind == "verification" else None
        with addressing(self.language):
            untitled = say(
                "service.untitled_review" if self.kind == "review" else "service.untitled", source=self.source
            )
        return plain(claim or self.text or self.entity or untitled)[:200]


@dataclass(frozen=True)
class Search:
    """What is left empty does not narrow it."""

    words: str = ""
    kind: str | None = None
    outcome: str | None = None  # or a status
    source: str | None = None
    feedback: str | None = None  # right, wrong or none
    since: float | None = None
    before: float | None = None

    def conditions(self) -> list[sa.ColumnElement[bool]]:
        given: list[tuple[object, sa.ColumnElement[bool]]] = [
            (self.kind, runs.c.kind == self.kind),
            (self.outcome, sa.func.coalesce(runs.c.outcome, runs.c.status) == self.outcome),
            (self.source, runs.c.task["source"].as_string() == self.source),
            (self.feedback, sa.func.coalesce(runs.c.feedback["judgement"].as_string(), "none") == self.feedback),
            (self.since, runs.c.created_at >= (self.since or 0)),
            (self.before, runs.c.created_at < (self.before or 0)),
        ]
        narrowing = [condition for value, condition in given if value is not None]
        return narrowing + [_mentions(word) for word in self.words.split()]


def _mentions(word: str) -> sa.ColumnElement[bool]:
    def in_any(*texts: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
        return sa.or_(*(text.icontains(word, autoescape=True) for text in texts))

    of_alerts = sa.select(alerts.c.run_id).where(alerts.c.related, in_any(alerts.c.summary, alerts.c.entity))
    own = in_any(runs.c.title, runs.c.summary, runs.c.task["entity"].as_string())
    return sa.or_(own, runs.c.id == word, runs.c.id.in_(of_alerts))


class Busy(Exception):
    """More work is waiting than the limit allows."""


class Runs:
    def __init__(self, database: Database, jobs: Jobs, redactor: Redactor, waiting_limit: int) -> None:
        self._database = database
        self._jobs = jobs
        self._redactor = redactor
        self._waiting_limit = waiting_limit

    def submit(self, db: sa.Connection, run_id: str, task: Task) -> None:
        """Store the run and its job in the caller's transaction. An id that exists adds nothing."""
        entity = task.entity and plain(task.entity)
        task = task.model_copy(
            update=self._redactor.data({"text": task.text or None, "entity": entity, "subject": task.subject})
        )
        is_new = self._database.add_new(
            db,
            runs,
            id=run_id,
            kind=task.kind,
            status="queued",
            title=task.title,
            task=task.model_dump(mode="json"),
            link_key=_new_link_key(),
            attempts=0,
            decisions=[],
            created_at=time.time(),
        )
        if is_new:
            self._jobs.enqueue(db, QUEUE, run_id, run_id)

    def require_room(self) -> None:
        if self._database.row(sa.select(sa.func.count()).where(runs.c.status == "queued"))[0] >= self._waiting_limit:
            raise Busy(say("service.busy", count=self._waiting_limit))

    def decide(self, db: sa.Connection, run_id: str, approved: bool, by: str) -> bool:
        """Answer a paused run's question and queue it again. False if it is not paused."""
        run = db.execute(runs.select().where(runs.c.id == run_id, runs.c.status == "paused").with_for_update()).first()
        if run is None:
            return False
        decisions = [*run.decisions, {**run.pause, "approved": approved, "by": by}]
        changes = {"status": "queued", "pause": None, "decisions": decisions, "attempts": 0}
        db.execute(runs.update().where(runs.c.id == run_id).values(changes))
        self._jobs.enqueue(db, QUEUE, f"{run_id}-{len(decisions)}", run_id)
        return True

    def update(self, run_id: str, **values: Any) -> None:
        with self._database.write() as db:
            db.execute(runs.update().where(runs.c.id == run_id).values(values))

    def revoke_link(self, run_id: str) -> None:
        """Every copy of the run's link stops working, and the run gets a new one."""
        self.update(run_id, link_key=_new_link_key())

    def get(self, run_id: str | None) -> Any:
        return self._database.row(runs.select().where(runs.c.id == run_id)) if run_id and run_id.isalnum() else None

    def latest(self, limit: int, search: Search | None = None) -> Sequence[Any]:
        query = sa.select(*(column for column in runs.c if column.name != "result"))
        query = query.where(*(search or Search()).conditions())
        return self._database.rows(query.order_by(runs.c.created_at.desc()).limit(limit))

    def counts(self) -> Sequence[Any]:
        groups = (runs.c.kind, runs.c.status, runs.c.outcome)
        return self._database.rows(
            sa.select(*groups, sa.func.count(), sa.func.min(runs.c.created_at)).group_by(*groups)
        )

    def note(self, run_id: str, text: str) -> None:
        text = plain(self._redactor.text(text))[:1000]
        with self._database.write() as db:
            db.execute(progress.insert().values(run_id=run_id, text=text))

    def notes(self, run_id: str, after: int = 0) -> Sequence[Any]:
        newer = progress.select().where(progress.c.run_id == run_id, progress.c.id > after)
        return self._database.rows(newer.order_by(progress.c.id))


def result_of(run: Any) -> Result | None:
    return RESULT_TYPES[run.kind].model_validate_json(run.result) if run.result else None


def link_of(run: Any, public_url: str) -> str:
    """Opens this run's page and nothing else, so that it is safe to post in a channel."""
    return f"{public_url}/runs/{run.id}?key={run.link_key}"


def _new_link_key() -> str:
    return secrets.token_urlsafe(18)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
