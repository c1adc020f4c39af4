"""Answer a run that paused before a high-risk call, from any process."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ops_rca.agent.journal import Journal, JournalWriter
from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.reader import reading
from ops_rca.agent.live import Approval, ApprovalReply, LiveWorld
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Progress, Run
from ops_rca.agent.session import conduct
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.recorded_runs import RunName, domain_of, language_for, open_run, reopened_sources, settings_of
from ops_rca.model.report import Report
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError


def pending_approvals(run: RunName, settings: LoopSettings | None = None) -> list[Approval]:
    try:
        return _pending(open_run(run, settings))
    except InputError:
        return []


def resume(
    run: RunName,
    approved: bool,
    by: str,
    settings: LoopSettings | None = None,
    connectors: Sequence[Connector] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Approve or deny the waiting calls and finish the run. Without `connectors`, its sources are opened again."""
    journal = open_run(run, settings)
    settings = settings or settings_of(journal)
    calls = _pending(journal)
    if not calls:
        raise _not_waiting(journal)
    if journal.header.engine < files.ENGINE and journal.report.incident:
        # Its log counts are of other templates, so today's engine would take errors for absent.
        raise InputError(f"an older engine paused run {journal.header.run_id}, so it cannot go on; diagnose again")
    if not (journal.folder / files.CHECKPOINT).exists():
        raise InputError(f"the checkpoint of run {journal.header.run_id} is gone; diagnose again")
    if approved and (undeclared := sorted(journal.setup.tools.keys() - settings.guard.tools.keys())):
        raise InputError(f"these settings do not declare the tool {undeclared[0]}; give the run's own with --config")
    with ExitStack() as stack:
        domain = domain_of(journal, Path(stack.enter_context(tempfile.TemporaryDirectory())), settings)
        if connectors is None:
            connectors = stack.enter_context(reopened_sources(journal, settings, progress))
        world = LiveWorld(connectors, settings, can_ask=True, seconds_before=journal.report.spent.seconds)
        run_again = Run(domain, world, store=dict(journal.readings))
        answer = ApprovalReply(approved=approved, by=Redactor.of(settings).text(by), calls=tuple(calls))
        writer = JournalWriter(journal.folder, journal.header, journal.events)
        try:
            # Only one process can remove the file, so two people who answer at once run the call once.
            (journal.folder / files.PENDING).unlink()
        except FileNotFoundError:
            raise _not_waiting(journal) from None
        except OSError as error:
            raise InputError(f"cannot write to {journal.folder}: {error.strerror}") from None
        writer.answer(answer.approved, answer.by)
        settings = settings.model_copy(update={"language": language_for(journal.report, settings)})
        return conduct(run_again, answer, settings, writer, progress, can_pause=True)


def _pending(journal: Journal) -> list[Approval]:
    with reading(journal.folder / files.PENDING) as path:
        return [Approval(**call) for call in json.loads(path.read_bytes())] if path.exists() else []


def _not_waiting(journal: Journal) -> InputError:
    answers = journal.events_of("answer")
    why = f": {answers[-1].get('by')} has answered it" if answers else ""
    return InputError(f"run {journal.header.run_id} is not waiting for approval{why}")
