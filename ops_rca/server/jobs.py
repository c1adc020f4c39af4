"""Durable jobs on DBOS.

DBOS gives the queues, retries, rate limits and enqueueing inside our own transactions. It recovers a job only when a
process with the same executor id starts again, so each process also writes a heartbeat, and a live one hands the jobs
of a silent one back to their queues. A job can therefore run twice, and every handler is idempotent.
"""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from ops_rca.server.database import UNAVAILABLE, Database
from ops_rca.server.tables import workers

log = logging.getLogger(__name__)

_APPLICATION = "ops-rca"
# The version of the jobs' arguments, not of the code: a new release must pick up what the last one left.
_JOB_FORMAT = "1"
_POLL_SECONDS = 0.2
_LOWEST_PRIORITY = 2**31 - 1


@dataclass(frozen=True)
class Queue:
    handler: Callable[[Any], None]
    limits: Mapping[str, Any]  # keywords of `DBOS.register_queue`
    attempts: int = 8


class Jobs:
    def __init__(self, database: Database, takeover_seconds: float) -> None:
        self.id = f"{socket.gethostname()}-{secrets.token_hex(4)}"
        self._database = database
        self._takeover_seconds = takeover_seconds
        self._takes_jobs = False
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="heartbeat", daemon=True)
        self._client = DBOSClient(
            system_database_engine=database.engine,
            application_name=_APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
            lazy=True,
        )

    def start(self, queues: Mapping[str, Queue], *, take_jobs: bool) -> None:
        self._takes_jobs = take_jobs
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._database.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 8,
                "executor_id": self.id,
                "application_version": _JOB_FORMAT,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
            }
        )
        for name, queue in queues.items():
            _register(name, queue)
        DBOS.listen_queues(list(queues) if take_jobs else [])
        self._beat()
        DBOS.launch()
        for name, queue in queues.items():
            DBOS.register_queue(name, polling_interval_sec=_POLL_SECONDS, **queue.limits)
        self._watcher.start()

    def stop(self, grace_seconds: int = 10) -> None:
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=grace_seconds)
        self._stopping.set()
        self._watcher.join()
        with self._database.write() as db:  # whatever is unfinished can be taken over at once
            db.execute(workers.update().where(workers.c.id == self.id).values(seen_at=0))

    def enqueue(
        self, db: sa.Connection, queue: str, key: str, argument: Any, *, delay: float = 0, lane: str | None = None
    ) -> None:
        """Add a job if `db`'s transaction commits. A key that was used before adds nothing."""
        options: EnqueueOptions = {
            "workflow_name": queue,
            "queue_name": queue,
            "workflow_id": f"{queue}-{key}",
            "app_version": _JOB_FORMAT,
        }
        if delay:
            options["delay_seconds"] = delay
        if lane is not None:
            options["queue_partition_key"] = lane
            # On SQLite, DBOS stamps jobs in whole seconds, which would let an answer overtake its question.
            options["priority"] = time.time_ns() // 1_000_000 % _LOWEST_PRIORITY + 1
        self._client.enqueue_in_transaction(db, options, argument)

    def exists(self, queue: str, key: str) -> bool:
        return bool(self._find(workflow_ids=[f"{queue}-{key}"]))

    def live_workers(self) -> int:
        alive = workers.c.seen_at > self._database.clock() - self._takeover_seconds
        return int(self._database.row(sa.select(sa.func.count()).where(alive, workers.c.takes_jobs))[0])

    def forget_finished(self, before: str) -> None:
        while old := self._find(status=["SUCCESS", "ERROR", "CANCELLED"], end_time=before, limit=500):
            self._client.delete_workflows(old)

    def _find(self, **filters: Any) -> list[str]:
        found = self._client.list_workflows(load_input=False, load_output=False, **filters)
        return [job.workflow_id for job in found]

    def _watch(self) -> None:
        while True:
            try:
                self._beat()
                self._take_over()
            except sa.exc.SQLAlchemyError as error:
                log.warning("no heartbeat, the database does not answer: %s", type(error).__name__)
            if self._stopping.wait(self._takeover_seconds / 6):
                return

    def _beat(self) -> None:
        with self._database.write() as db:
            fresh = {"seen_at": self._database.clock(), "taken_over_at": 0}
            insert = self._database.insert(workers).values(id=self.id, takes_jobs=self._takes_jobs, **fresh)
            db.execute(insert.on_conflict_do_update(index_elements=[workers.c.id], set_=fresh))

    def _take_over(self) -> None:
        now = self._database.clock()
        silent = workers.c.seen_at < now - self._takeover_seconds
        # The claim lets one process do it, and lapses in case that one dies too.
        unclaimed = workers.c.taken_over_at < now - self._takeover_seconds
        with self._database.write() as db:
            claim = workers.update().where(silent, unclaimed).values(taken_over_at=now).returning(workers.c.id)
            gone = list(db.scalars(claim))
        for worker in gone:
            if orphans := self._find(status="PENDING", executor_id=worker):
                self._client.resume_workflows(orphans)
                log.warning("took over %d jobs from the silent worker %s", len(orphans), worker)
            else:  # only now, in case it was merely slow and took one more job
                with self._database.write() as db:
                    db.execute(workers.delete().where(workers.c.id == worker, silent))


def _register(name: str, queue: Queue) -> None:
    @DBOS.step(name=f"{name}.step", retries_allowed=True, max_attempts=queue.attempts, max_interval_seconds=60)
    def step(argument: Any) -> None:
        # An outage of the database must not use up the attempts, or accepted work would be dropped.
        while True:
            try:
                return queue.handler(argument)
            except UNAVAILABLE:
                log.warning("a %s job waits for the database", name)
                time.sleep(2)

    @DBOS.workflow(name=name)
    def workflow(argument: Any) -> None:
        step(argument)
