"""Plain text about recorded runs."""

from collections.abc import Sequence
from datetime import tzinfo

from ops_rca.agent.journal.format import Cause, Entry
from ops_rca.agent.recovery import Recheck
from ops_rca.model.audience import addressing
from ops_rca.render.columns import columns, padded
from ops_rca.render.outline import about
from ops_rca.render.safe import plain
from ops_rca.report.local_times import dated, moment, offset_name, shifted
from ops_rca.report.wording import phrase, say, strung

TITLE_CHARS = 60


def render_history(entries: Sequence[Entry], zone: tzinfo) -> str:
    rows = [say("history.columns").split()]
    for entry in entries:
        cause = "; ".join(map(_cause, entry.causes)) or "-"
        if entry.feedback and entry.feedback.cause in entry.causes:
            cause += f" [{say('history.right')}]"
        elif entry.feedback:
            true = _cause(entry.feedback.cause) if entry.feedback.cause else say("history.no_incident")
            cause += f" [{say('history.true', cause=true)}]"
        title = entry.title if len(entry.title) <= TITLE_CHARS else f"{entry.title[: TITLE_CHARS - 1]}…"
        state = entry.verdict if entry.status == "finished" and entry.verdict else entry.status
        started = entry.started.astimezone(zone)
        rows.append([entry.run_id, f"{started:%Y-%m-%d %H:%M} {offset_name(started)}", phrase(state), cause, title])
    return _table(rows)


def render_recheck(recheck: Recheck, zone: tzinfo) -> str:
    window = recheck.window
    with addressing(recheck.language, zone):
        start = f"{moment(window.start).astimezone(zone):%Y-%m-%d %H:%M:%S}"
        lines = [
            strung([say(f"again.opening.{recheck.result}"), recheck.summary], " "),
            say("again.measured", run=recheck.run_id, start=start, end=dated(window.end)),
            *(shifted(note, zone, moment(window.end)) for note in recheck.notes),
        ]
        rows = [
            (
                say(f"again.state.{one.state}"),
                say(f"again.part.{one.part}"),
                f"{about(one.entity, shifted(one.summary, zone, moment((window.start + window.end) / 2)))} [{one.id}]",
            )
            for one in recheck.findings
        ]
    return "".join(f"{plain(line)}\n" for line in lines) + (f"\n{_table(rows)}" if rows else "")


def _cause(cause: Cause) -> str:
    return f"{cause.entity} ({cause.mechanism})" if cause.mechanism else cause.entity


def _table(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(plain, row)) for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(padded, row, widths)).rstrip() + "\n" for row in cells)
