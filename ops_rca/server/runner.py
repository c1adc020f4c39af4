"""Carry out one run. It may be called again after a crash, here or on another host; the first result stands."""

import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from ops_rca.api import claims, history, running
from ops_rca.api.diagnosis import Case
from ops_rca.api.recheck import recheck
from ops_rca.model.judgement import Verification
from ops_rca.model.report import Report
from ops_rca.render.chat import Message, Section, result_message
from ops_rca.render.chat_words import words_for
from ops_rca.render.safe import plain
from ops_rca.server.database import Database
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import Result, Runs, Task, link_of
from ops_rca.server.sources import Sources
from ops_rca.server.tables import runs, threads
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.router import is_local

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3  # a run that kills its worker must not go on to kill them all
_UNFINISHED = runs.c.status.in_(("queued", "running"))


@dataclass
class Runner:
    database: Database
    runs: Runs
    outbox: Outbox
    sources: Sources
    public_url: str
    approving: Collection[str]  # the platforms that have approvers

    def run(self, run_id: str) -> None:
        with self.database.write() as db:
            begin = runs.update().where(runs.c.id == run_id, _UNFINISHED)
            run = db.execute(begin.values(status="running", attempts=runs.c.attempts + 1).returning(runs)).first()
        if run is None:
            return
        task = Task.model_validate(run.task)
        if run.attempts > MOST_ATTEMPTS:
            self._fail(run, task, f"it was cut off {MOST_ATTEMPTS} times, as when a worker runs out of memory")
            return
        try:
            self._work(run, task)
        except InputError as error:
            self._fail(run, task, str(error))
        except (sa.exc.OperationalError, sa.exc.TimeoutError):
            raise  # our own database is away; the job is retried
        except Exception as error:
            log.exception("run %s failed", run_id)
            self._fail(run, task, f"internal error ({type(error).__name__}); the worker's log has the details")

    def _work(self, run: Any, task: Task) -> None:
        def progress(text: str) -> None:
            self.runs.note(run.id, text)

        with self.sources.case(task.source, task.text, entity=task.entity, start=task.start, end=task.end) as case:
            case = replace(case, incident=case.incident.model_copy(update={"statements": task.statements}))
            if task.kind != "diagnosis":
                judge = claims.verify_claim if task.kind == "verification" else claims.review_diff
                result = judge(task.subject, case.incident, case.connectors, case.settings, progress=progress)
                self._finish(run, task, result)
            elif report := self._diagnose(run, task, case, progress):
                self._finish(run, task, report, _state_now(report, case) if task.recheck else None)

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
                self._pause(run, task, calls)
                return None
            decision["used"] = True  # before the call, so that one approval never makes it twice
            with self.database.write() as db:
                db.execute(runs.update().where(runs.c.id == run.id).values(decisions=decisions))
            report = history.resume(
                run.id, decision["approved"], decision["by"], case.settings, case.connectors, progress
            )
        return report

    def _can_ask(self, task: Task, case: Case) -> bool:
        heard = sa.select(threads.c.id).where(threads.c.id.in_(task.threads), threads.c.platform.in_(self.approving))
        return case.settings.guard.approval != "refuse" and self.database.row(heard) is not None

    def _finish(self, run: Any, task: Task, result: Result, state_now: str | None = None) -> None:
        link = link_of(run, self.public_url)
        message = result_message(result, link, self.sources.settings(task.source).zone, words_for(task.language))
        if state_now:
            message.sections.insert(0, Section(heading=words_for(task.language).right_now, lines=[state_now]))
        summary = result.summary if isinstance(result, Verification) else result.headline
        causes = result.root_causes if isinstance(result, Report) else []
        message.facts = {
            "id": run.id,
            "kind": run.kind,
            "summary": summary,
            "root_causes": [{"entity": cause.entity, "mechanism": cause.mechanism} for cause in causes],
        }
        stored = {"outcome": message.outcome, "summary": plain(summary), "result": result.model_dump_json()}
        if isinstance(result, Report) and result.incident:
            stored["title"] = plain(result.incident.title)[:200]
        self._settle(run, task, "result", message, status="done", finished_at=time.time(), **stored)

    def _fail(self, run: Any, task: Task, reason: str) -> None:
        reason = plain(reason)
        message = Message(title=words_for(task.language).failed.format(reason=reason), facts={"id": run.id})
        self._settle(run, task, "result", message, status="failed", finished_at=time.time(), summary=reason)

    def _pause(self, run: Any, task: Task, calls: list[str]) -> None:
        words = words_for(task.language)
        sections = [Section(lines=calls), Section(lines=[words.how_to_approve])]
        message = Message(title=words.approval, sections=sections, is_interim=True)
        self._settle(run, task, f"pause-{len(run.decisions)}", message, status="paused", pause={"calls": calls})

    def _settle(self, run: Any, task: Task, occasion: str, message: Message, **changes: Any) -> None:
        with self.database.write() as db:
            if db.execute(runs.update().where(runs.c.id == run.id, _UNFINISHED).values(changes)).rowcount:
                for thread_id in task.threads:
                    self.outbox.post(db, thread_id, f"{run.id}-{occasion}", message)
                log.info("%s %s: %s", run.kind, run.id, changes.get("outcome") or changes["status"])


def _state_now(report: Report, case: Case) -> str | None:
    """A diagnosis covers the whole incident, so by itself it does not say whether that is over."""
    is_live = any(each.kind in ("metrics", "logs") and not is_local(each) for each in case.connectors)
    if not (is_live and report.run_id and case.settings.journal.enabled) or report.verdict == "no_incident":
        return None
    return recheck(report.run_id, case.settings, case.connectors).summary
