"""Langfuse's table of observations, saved as CSV."""

from pathlib import Path
from typing import Any

from ops_rca.runs.readers.messages import decoded
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.formats.delimited import Table, find_header
from ops_rca_connectors.files.formats.fields import having, plain
from ops_rca_connectors.files.formats.intake import Intake
from ops_rca_connectors.files.options import ReadOptions

_START = ("starttime", "start_time")
_NO_VALUE = (None, '""', "\\N")


def observations_in(path: Path) -> list[dict[str, Any]]:
    """Some versions write every cell as JSON. An unreadable row is an error, since it may be the faulty step."""
    intake = Intake(path, ReadOptions())
    if not (header := find_header(intake, _START)):
        raise intake.error("expected Langfuse's observations, with the columns type, startTime, input and output")
    table = Table(intake, header, needed=having(header.names, _START))
    rows = [row for frame in table.frames() for row in frame.to_dicts()]
    intake.kept = len(rows)
    if losses := intake.losses():
        raise InputError(losses[0])
    return [{_field(name): decoded(cell) for name, cell in row.items() if cell not in _NO_VALUE} for row in rows]


def _field(column: str) -> str:
    known = ("start_time", "end_time", "trace_id", "parent_observation_id", "status_message")
    name = plain(column)
    return next((field for field in known if field.replace("_", "") == name), name)
