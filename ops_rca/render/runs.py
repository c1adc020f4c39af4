"""Plain text about recorded runs."""

from collections.abc import Sequence
from datetime import tzinfo

from ops_rca.agent.journal.format import Cause, Entry
from ops_rca.render.safe import plain

TITLE_CHARS = 60


def render_history(entries: Sequence[Entry], zone: tzinfo) -> str:
    rows = [("RUN", "STARTED", "VERDICT", "CAUSE", "TITLE")]
    for entry in entries:
        cause = "; ".join(map(_cause, entry.causes)) or "-"
        if entry.feedback:
            cause += f" [true: {_cause(entry.feedback.cause) if entry.feedback.cause else 'no incident'}]"
        title = entry.title if len(entry.title) <= TITLE_CHARS else f"{entry.title[: TITLE_CHARS - 1]}…"
        state = entry.verdict if entry.status == "finished" and entry.verdict else entry.status
        rows.append((entry.run_id, f"{entry.started.astimezone(zone):%Y-%m-%d %H:%M %Z}", state, cause, title))
    return _table(rows)


def _cause(cause: Cause) -> str:
    return f"{cause.entity} ({cause.mechanism})" if cause.mechanism else cause.entity


def _table(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(plain, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)
