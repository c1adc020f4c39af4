"""Log lines from records or from text."""

import polars as pl

from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.formats import cluster_logs, fields, log_details
from ops_rca_connectors.files.formats.intake import Intake, Intakes, Paths
from ops_rca_connectors.files.formats.levels import levels_of
from ops_rca_connectors.files.formats.naming import Naming
from ops_rca_connectors.files.formats.tables import event_frames, label_fields, lacking
from ops_rca_connectors.files.formats.text_logs import ESCAPES, TAG, read_as_text, text_frames
from ops_rca_connectors.files.formats.times import Clock
from ops_rca_connectors.files.options import ReadOptions

_SCHEMA = {"time": pl.Float64, "entity": pl.String, "level": pl.String, "message": pl.String, "file": pl.UInt32}


def load_logs(paths: Paths, options: ReadOptions) -> tuple[Origin, pl.DataFrame]:
    intakes, naming = Intakes(paths, options), Naming(options)
    parts = [pl.DataFrame(schema=_SCHEMA)]
    for number, intake in enumerate(intakes):
        if intake.is_empty:
            continue
        clock = Clock(options)
        # An access record may have a status and no message.
        more = (*fields.LEVEL, *fields.TRACE, *log_details.ALL)
        records = event_frames(intake, (*fields.MESSAGE, *log_details.STATUS), more, naming=naming)
        for frame in records or text_frames(intake, naming.known):
            parts.append(_lines(intake, frame, clock, naming).with_columns(file=pl.lit(number, pl.UInt32)))
    return intakes.origin(), naming.finished(pl.concat(parts, how="diagonal", rechunk=False))


def _lines(intake: Intake, frame: pl.DataFrame, clock: Clock, naming: Naming) -> pl.DataFrame:
    frame = cluster_logs.with_labels(frame, label_fields(intake))
    if [fields.plain(name) for name in fields.having(frame.columns, fields.MESSAGE)] in (["line"], ["log"]):
        frame = read_as_text(frame)
    entity, message = naming.column(intake, frame), fields.text_of(frame, fields.MESSAGE)
    message = log_details.with_details(message, frame)
    if not fields.having(frame.columns, fields.MESSAGE) and message.null_count() == len(message) and not intake.kept:
        raise lacking(intake, fields.MESSAGE)
    if intake.separator:
        message = message.fill_null("")  # a table cannot tell an empty message from none
    if TAG in frame:
        tag = frame[TAG]
        silent = [name for name in tag.drop_nulls().unique() if name in ("", "-") or naming.known(name)]
        message = (tag.replace(silent, None) + ": " + message).fill_null(message)
    if message.str.contains("[\x1b\xa0]").any():
        message = message.str.replace_all(ESCAPES, "").str.replace_all("\xa0", " ", literal=True)
    if not fields.having(frame.columns, ["entity"]):
        message = message.str.strip_chars_end()
    lines = pl.DataFrame(
        {"entity": entity, "level": levels_of(frame, intake.keys), "message": message, fields.LINE: frame[fields.LINE]}
    )
    if fields.having(frame.columns, fields.TRACE) and (ids := fields.text_of(frame, fields.TRACE)).count():
        lines = lines.with_columns(trace_id=ids)
    lines = clock.timed(intake, lines, fields.first_of(frame, fields.TIME))
    lines = intake.drop(lines, lines["message"].is_null(), "has no message")
    lines = intake.drop(lines, lines["entity"].is_null(), "names no entity")
    intake.kept += lines.height
    return lines.select("time", "entity", "level", "message", "^trace_id$")
