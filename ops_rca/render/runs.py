"""Plain text about recorded runs."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from ops_rca.agent.journal.format import Cause, Entry
from ops_rca.agent.recovery import Recheck
from ops_rca.render.safe import plain

TITLE_CHARS = 60
OPENINGS = {
    "recovered": "Recovered.",
    "cause_remains": "Not fixed.",
    "still_present": "Not recovered.",
    "unknown": "Recovery unknown.",
}


def render_history(entries: Sequence[Entry], zone: tzinfo) -> str:
    rows = [("RUN", "STARTED", "VERDICT", "CAUSE", "TITLE")]
    for entry in entries:
        cause = "; ".join(map(_cause, entry.causes)) or "-"
        if entry.feedback and entry.feedback.cause in entry.causes:
            cause += " [right]"
        elif entry.feedback:
            cause += f" [true: {_cause(entry.feedback.cause) if entry.feedback.cause else 'no incident'}]"
        title = entry.title if len(entry.title) <= TITLE_CHARS else f"{entry.title[: TITLE_CHARS - 1]}…"
        state = entry.verdict if entry.status == "finished" and entry.verdict else entry.status
        rows.append((entry.run_id, f"{entry.started.astimezone(zone):%Y-%m-%d %H:%M %Z}", state, cause, title))
    return _table(rows)


def render_recheck(recheck: Recheck, zone: tzinfo) -> str:
    start, end = (datetime.fromtimestamp(at, zone) for at in (recheck.window.start, recheck.window.end))
    lines = [
        f"{OPENINGS[recheck.result]} {recheck.summary}",
        f"Run {recheck.run_id}, measured again from {start:%Y-%m-%d %H:%M:%S} to {end:%Y-%m-%d %H:%M:%S %Z}.",
        *recheck.notes,
    ]
    rows = [(one.state, one.part, f"{one.entity}: {one.summary} [{one.id}]") for one in recheck.findings]
    return "".join(f"{plain(line)}\n" for line in lines) + (f"\n{_table(rows)}" if rows else "")


def _cause(cause: Cause) -> str:
    return f"{cause.entity} ({cause.mechanism})" if cause.mechanism else cause.entity


def _table(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(plain, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)
