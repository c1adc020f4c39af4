"""One stretch of a run, from its start or a resume point to its report or a pause, with the journal kept in step."""

from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Any

from ops_rca.agent import nodes
from ops_rca.agent.journal import JournalStore, JournalWriter
from ops_rca.agent.journal.format import CHECKPOINT
from ops_rca.agent.live import Approval, ApprovalReply
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Progress, Run
from ops_rca.agent.settings import LoopSettings
from ops_rca.agent.state import LoopState
from ops_rca.model.audience import addressing
from ops_rca.model.report import Report, Unknown
from ops_rca.report.local_times import shifted
from ops_rca.report.wording import phrase, say


def conduct(
    run: Run,
    start: LoopState | ApprovalReply,
    settings: LoopSettings,
    writer: JournalWriter | None,
    progress: Progress | None,
    *,
    can_pause: bool,
) -> Report:
    run.recorder = writer or run.recorder
    if progress:
        incident = getattr(start, "incident", None)
        near = incident.start if incident else datetime.now(UTC)
        run.progress = lambda line: progress(shifted(line, settings.zone, near))
    # What a run words is stored, so its times are in UTC. LangGraph hands the context on to its nodes.
    with addressing(settings.language, UTC):
        return _conduct(run, start, settings, writer, can_pause=can_pause)


def _conduct(
    run: Run, start: LoopState | ApprovalReply, settings: LoopSettings, writer: JournalWriter | None, *, can_pause: bool
) -> Report:
    from ops_rca.agent.machine import drive

    try:
        with _checkpoints(writer if can_pause else None) as checkpointer:
            state, calls = drive(run, start, checkpointer)
        report = state.report or _waiting(nodes.report_so_far(state, run), [Approval(**call) for call in calls])
    except BaseException as error:
        if writer:
            writer.fail(Redactor.of(settings).text(str(error) or type(error).__name__))
        raise
    if writer is None:
        return report
    if calls:
        writer.pause(report, calls)
    else:
        writer.finish(report)
    JournalStore(settings.data_dir).prune(settings.journal, keep=writer.folder)
    if writer.trouble:
        note = say("loop.no_journal", why=writer.trouble)
        return report.model_copy(update={"notes": [*report.notes, note]})
    return report


def _checkpoints(writer: JournalWriter | None) -> Any:
    if writer is None:
        return nullcontext()
    from ops_rca.agent.checkpoints import open_checkpoints

    return open_checkpoints(writer.folder / CHECKPOINT)


def _waiting(report: Report, calls: list[Approval]) -> Report:
    # One answer covers all the calls, so they are shown together.
    listed = say("semicolon").join(phrase(one.call) + (f" ({one.command})" if one.command else "") for one in calls)
    waiting = Unknown(
        entity=None,
        summary=say("loop.waiting", calls=listed),
        next_step=say("loop.waiting.next", run=report.run_id),
    )
    return report.model_copy(update={"unknowns": [waiting, *report.unknowns]})
