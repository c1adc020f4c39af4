"""Accepted requests and what became of them."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel

from ops_rca.agent.redaction import Redactor
from ops_rca.model.incident import Statement
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Report
from ops_rca.render.chat_words import Language
from ops_rca.render.safe import plain
from ops_rca.server.database import Database
from ops_rca.server.jobs import Jobs
from ops_rca.server.tables import progress, runs

Kind = Literal["diagnosis", "verification", "review"]
Status = Literal["queued", "running", "paused", "done", "failed"]
Result = Report | Verification | Review
RESULT_TYPES: dict[str, type[Result]] = {"diagnosis": Report, "verification": Verification, "review": Review}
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
    recheck: bool = False  # also say whether it is still going on
    threads: tuple[str, ...] = ()  # where the answer goes
    language: Language = "en"

    @property
    def title(self) -> str:
        claim = self.subject if self.kind == "verification" else None
        return plain(claim or self.text or self.entity or f"{self.kind} on {self.source}")[:200]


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
        text, subject = self._redactor.texts([task.text or "", task.subject])
        task = task.model_copy(update={"text": text or None, "subject": subject})
        is_new = self._database.add_new(
            db,
            runs,
            id=run_id,
            kind=task.kind,
            status="queued",
            title=task.title,
            task=task.model_dump(mode="json"),
            link_key=secrets.token_urlsafe(18),
            attempts=0,
            decisions=[],
            created_at=time.time(),
        )
        if is_new:
            self._jobs.enqueue(db, QUEUE, run_id, run_id)

    def require_room(self) -> None:
        if self._database.row(sa.select(sa.func.count()).where(runs.c.status == "queued"))[0] >= self._waiting_limit:
            raise Busy(f"{self._waiting_limit} runs are already waiting; try again shortly")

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

    def get(self, run_id: str | None) -> Any:
        return self._database.row(runs.select().where(runs.c.id == run_id)) if run_id and run_id.isalnum() else None

    def latest(self, limit: int, before: float | None = None, kind: Kind | None = None) -> Sequence[Any]:
        query = sa.select(*(column for column in runs.c if column.name != "result"))
        if kind is not None:
            query = query.where(runs.c.kind == kind)
        if before is not None:
            query = query.where(runs.c.created_at < before)
        return self._database.rows(query.order_by(runs.c.created_at.desc()).limit(limit))

    def counts(self) -> Sequence[Any]:
        groups = (runs.c.kind, runs.c.status, runs.c.outcome)
        return self._database.rows(
            sa.select(*groups, sa.func.count(), sa.func.min(runs.c.created_at)).group_by(*groups)
        )

    def note(self, run_id: str, text: str) -> None:
        with self._database.write() as db:
            db.execute(progress.insert().values(run_id=run_id, text=plain(text)[:1000]))

    def notes(self, run_id: str, after: int = 0) -> Sequence[Any]:
        newer = progress.select().where(progress.c.run_id == run_id, progress.c.id > after)
        return self._database.rows(newer.order_by(progress.c.id))


def result_of(run: Any) -> Result | None:
    return RESULT_TYPES[run.kind].model_validate_json(run.result) if run.result else None


def link_of(run: Any, public_url: str) -> str:
    """Opens this run's page and nothing else, so that it is safe to post in a channel."""
    return f"{public_url}/runs/{run.id}?key={run.link_key}"


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
