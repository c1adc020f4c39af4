"""Plain text about recorded runs."""

from collections.abc import Sequence
from datetime import tzinfo

from ops_rca.agent.journal.format import Cause, Entry, Header
from ops_rca.agent.recovery import Recheck
from ops_rca.model.audience import addressing
from ops_rca.render.columns import columns, padded
from ops_rca.render.outline import about
from ops_rca.render.safe import plain
from ops_rca.report.local_times import dated, moment, offset_name, shifted
from ops_rca.report.wording import clipped, phrase, say, strung

TITLE_CHARS = 60


def title_of(header: Header) -> str:
    """A person's own title stays as it is."""
    is_ours = header.title in ("Incident", f"Incident on {header.entity}") or header.title.startswith("agent run")
    return phrase(header.title) if is_ours else header.title


def render_history(entries: Sequence[Entry], zone: tzinfo) -> str:
    rows = [say("history.columns").split()]
    for entry in entries:
        cause = "; ".join(map(_cause, entry.causes)) or "-"
        if entry.feedback and entry.feedback.cause in entry.causes:
            cause += f" [{say('history.right')}]"
        elif entry.feedback:
            true = _cause(entry.feedback.cause) if entry.feedback.cause else say("history.no_incident")
            cause += f" [{say('history.true', cause=true)}]"
        title = clipped(title_of(entry), TITLE_CHARS)
        state = entry.verdict if entry.status == "finished" and entry.verdict else entry.status
        started = entry.started.astimezone(zone)
        rows.append([entry.run_id, f"{started:%Y-%m-%d %H:%M} {offset_name(started)}", phrase(state), cause, title])
    return _table(rows)


def recheck_in_zone(recheck: Recheck, zone: tzinfo) -> Recheck:
    near = moment((recheck.window.start + recheck.window.end) / 2)
    findings = [one.model_copy(update={"summary": shifted(one.summary, zone, near)}) for one in recheck.findings]
    notes = [shifted(note, zone, near) for note in recheck.notes]
    return recheck.model_copy(update={"findings": findings, "notes": notes})


def render_recheck(stored: Recheck, zone: tzinfo) -> str:
    recheck, window = recheck_in_zone(stored, zone), stored.window
    with addressing(recheck.language, zone):
        start = f"{moment(window.start).astimezone(zone):%Y-%m-%d %H:%M:%S}"
        lines = [
            strung([say(f"again.opening.{recheck.result}"), recheck.summary], " "),
            say("again.measured", run=recheck.run_id, start=start, end=dated(window.end)),
            *recheck.notes,
        ]
        rows = [
            (
                say(f"again.state.{one.state}"),
                say(f"again.part.{one.part}"),
                f"{about(one.entity, one.summary)} [{one.id}]",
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
