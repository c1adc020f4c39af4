"""Carry out one run. It may be called again after a crash, here or on another host; the first result stands."""

import logging
import time
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from ops_rca.agent.redaction import Redactor
from ops_rca.api import claims, history, running
from ops_rca.api.diagnosis import Case
from ops_rca.api.recheck import recheck_report
from ops_rca.api.window import is_live
from ops_rca.model.audience import addressing
from ops_rca.model.judgement import Verification
from ops_rca.model.report import Report
from ops_rca.render.chat import Message, Section
from ops_rca.render.safe import plain
from ops_rca.report.phrases import phrase
from ops_rca.report.wording import say
from ops_rca.server.answers import Answers
from ops_rca.server.database import UNAVAILABLE, Database
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import Result, Runs, Task, result_of
from ops_rca.server.sources import Sources
from ops_rca.server.tables import runs, threads
from ops_rca_connectors.errors import InputError

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3  # a run that kills its worker must not go on to kill them all
_UNFINISHED = runs.c.status.in_(("queued", "running"))


@dataclass
class Runner:
    database: Database
    runs: Runs
    outbox: Outbox
    sources: Sources
    answers: Answers
    redactor: Redactor
    approving: Collection[str]  # the platforms that have approvers

    def run(self, run_id: str) -> None:
        with self.database.write() as db:
            begin = runs.update().where(runs.c.id == run_id, _UNFINISHED)
            run = db.execute(begin.values(status="running", attempts=runs.c.attempts + 1).returning(runs)).first()
        if run is None:
            return
        task = Task.model_validate(run.task)
        with addressing(task.language, self.sources.zone(task.source)):
            if run.attempts > MOST_ATTEMPTS:
                self._fail(run, say("service.run.cut_off", count=MOST_ATTEMPTS))
                return
            try:
                self._work(run, task)
            except InputError as error:
                self._fail(run, phrase(str(error)))
            except UNAVAILABLE:
                raise  # our own database is away; the job is retried
            except Exception as error:  # noqa: BLE001 - logged, without the secrets that its text may hold
                log.error("run %s failed\n%s", run.id, self.redactor.text(traceback.format_exc()))
                self._fail(run, say("service.run.internal_error", name=type(error).__name__))

    def _work(self, run: Any, task: Task) -> None:
        def progress(text: str) -> None:
            self.runs.note(run.id, text)

        end = task.end
        if task.recheck and task.start and not end:
            end = self.sources.landscape(task.source).end_after(task.start, datetime.now(UTC))
        scope = {"entity": task.entity, "start": task.start, "end": end}
        with self.sources.case(task.source, task.text, task.language, **scope) as case:
            incident = case.incident.model_copy(update={"statements": task.statements, "alerts": task.alerts})
            case = replace(case, incident=incident)
            if task.kind != "diagnosis":
                judge = claims.verify_claim if task.kind == "verification" else claims.review_diff
                self._finish(
                    run, case, judge(task.subject, incident, case.connectors, case.settings, progress=progress)
                )
            elif report := self._diagnose(run, task, case, progress):
                self._finish(run, case, report, self._state_now(task, report, case) if task.recheck else None)

    def _diagnose(self, run: Any, task: Task, case: Case, progress: Callable[[str], None]) -> Report | None:
        """None when it waits for a person. A host without the checkpoint starts afresh and comes to the same pause."""
        report = history.stored_report(run.id, case.settings) or running.investigate(
            case.incident,
            case.connectors,
            case.settings,
            run_id=run.id,
            progress=progress,
            locations=case.locations,
            notes=case.notes,
            can_ask=self._can_ask(task, case),
        )
        decisions = list(run.decisions)
        while pending := history.pending_approvals(run.id, case.settings):
            calls = [f"{call.command or call.call} ({call.reason})" for call in pending]
            decision = next((one for one in decisions if one["calls"] == calls and not one.get("used")), None)
            if decision is None:
                self._pause(run, calls)
                return None
            decision["used"] = True  # before the call, so that one approval never makes it twice
            self.runs.update(run.id, decisions=decisions)
            report = history.resume(
                run.id, decision["approved"], decision["by"], case.settings, case.connectors, progress
            )
        return report

    def _can_ask(self, task: Task, case: Case) -> bool:
        heard = sa.select(threads.c.id).where(threads.c.id.in_(task.threads), threads.c.platform.in_(self.approving))
        return case.settings.guard.approval != "refuse" and self.database.row(heard) is not None

    def _state_now(self, task: Task, report: Report, case: Case) -> dict[str, Any] | None:
        """A diagnosis covers the whole incident, so by itself it does not say whether that is over.

        What is measured again is the earlier report's evidence, since that is what a fix was meant to end.
        """
        earlier = (run := self.runs.get(task.earlier)) and result_of(run)
        if isinstance(earlier, Report) and earlier.verdict != "no_incident":
            report = earlier
        if report.verdict == "no_incident":
            return None
        if not is_live(case.connectors):
            return {"at": time.time(), "summary": say("service.now.recording"), "findings": [], "notes": []}
        state = recheck_report(report, case.connectors, case.settings)
        return {"at": time.time(), **self.redactor.data(state.model_dump(include={"summary", "findings", "notes"}))}

    def _finish(self, run: Any, case: Case, result: Result, state_now: dict[str, Any] | None = None) -> None:
        if isinstance(result, Verification):
            stored = {"outcome": result.result, "summary": plain(result.summary)}
        else:
            stored = {"outcome": result.verdict, "summary": plain(result.headline)}
        if isinstance(result, Report) and result.incident:
            stored["title"] = plain(result.incident.title)[:200]
        if state_now and (earlier := run.task.get("earlier")):
            self.runs.update(earlier, state_now=state_now)
        began = case.incident.start.timestamp()
        self._end(run, status="done", incident_at=began, result=result.model_dump_json(), state_now=state_now, **stored)

    def _fail(self, run: Any, reason: str) -> None:
        self._end(run, status="failed", summary=plain(self.redactor.text(reason)))

    def _end(self, run: Any, **changes: Any) -> None:
        with self.database.write() as db:
            if ended := _settle(db, run, finished_at=time.time(), **changes):
                self.answers.post(db, ended, ended.task["threads"])

    def _pause(self, run: Any, calls: list[str]) -> None:
        sections = [Section(lines=calls), Section(lines=[say("service.chat.how_to_approve")])]
        message = Message(title=say("service.chat.approval"), sections=sections, is_interim=True)
        with self.database.write() as db:
            if paused := _settle(db, run, status="paused", pause={"calls": calls}):
                for thread_id in paused.task["threads"]:
                    self.outbox.post(db, thread_id, f"{run.id}-pause-{len(run.decisions)}", message)


def _settle(db: sa.Connection, run: Any, **changes: Any) -> Any:
    """The run as it is now, with the threads that have joined meanwhile. None if another attempt was first."""
    settled = db.execute(runs.update().where(runs.c.id == run.id, _UNFINISHED).values(changes).returning(runs)).first()
    if settled:
        log.info("%s %s: %s", run.kind, run.id, settled.outcome or settled.status)
    return settled
