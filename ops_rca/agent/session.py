"""One stretch of a run, from its start or a resume point to its report or a pause, with the journal kept in step."""

from contextlib import nullcontext
from typing import Any

from ops_rca.agent import nodes
from ops_rca.agent.journal import JournalStore, JournalWriter
from ops_rca.agent.journal.format import CHECKPOINT
from ops_rca.agent.live import Approval, ApprovalReply
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Progress, Run
from ops_rca.agent.settings import LoopSettings
from ops_rca.agent.state import LoopState
from ops_rca.model.report import Report, Unknown


def conduct(
    run: Run,
    start: LoopState | ApprovalReply,
    settings: LoopSettings,
    writer: JournalWriter | None,
    progress: Progress | None,
    *,
    can_pause: bool,
) -> Report:
    from ops_rca.agent.machine import drive

    run.recorder, run.progress = writer or run.recorder, progress or run.progress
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
        note = f"This run is not in the journal: {writer.trouble}. Set OPS_RCA_DATA_DIR to a folder that is writable."
        return report.model_copy(update={"notes": [*report.notes, note]})
    return report


def _checkpoints(writer: JournalWriter | None) -> Any:
    if writer is None:
        return nullcontext()
    from ops_rca.agent.checkpoints import open_checkpoints

    return open_checkpoints(writer.folder / CHECKPOINT)


def _waiting(report: Report, calls: list[Approval]) -> Report:
    # One answer covers all the calls, so they are shown together.
    listed = "; ".join(f"{call.call} ({call.command})" if call.command else call.call for call in calls)
    waiting = Unknown(
        entity=None,
        summary=f"Waiting for approval to run {listed}.",
        next_step=f"Run `ops-rca approve {report.run_id}` or `ops-rca deny {report.run_id}`.",
    )
    return report.model_copy(update={"unknowns": [waiting, *report.unknowns]})
