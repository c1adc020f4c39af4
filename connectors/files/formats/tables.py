"""Tell from its content which format a file of records has."""

from collections.abc import Iterator, Sequence

import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.formats import cluster_logs, fields, records
from ops_rca_connectors.files.formats.delimited import Table, find_header, likely_header
from ops_rca_connectors.files.formats.intake import Intake, listed


def event_frames(
    intake: Intake, text: Sequence[str], more: Sequence[str], numeric: Sequence[str] = ()
) -> Iterator[pl.DataFrame] | None:
    """Records with a time, an entity and one of the `text` fields. None for a file that has no fields at all."""
    names = {*fields.TIME, *text, *more, *naming_fields(intake)}
    if is_log := "line" in text:
        names |= {cluster_logs.LABELS, *(f"{cluster_logs.LABELS}_{name}" for name in label_fields(intake))}

    def wanted(name: str) -> bool:
        return name != fields.LINE and fields.plain(name) in names

    layout = records.json_layout(intake)
    if intake.is_parquet:
        frames = records.parquet_frames(intake, wanted)
    elif layout == "lines":
        rare = [name for name in ("level", "kind", "diff", "native", "link") if name in names]
        frames = records.JsonLines(intake, wanted, (fields.TIME, text, fields.ENTITY), rare).frames()
    elif layout:
        records_in = cluster_logs.records_in if is_log else records.document_records
        found = (record for one in records.documents(intake) for record in records_in(intake, one))
        frames = records.record_frames(intake, found, wanted)
    elif records.is_logfmt(intake):
        frames = records.logfmt_frames(intake, wanted)
    elif (header := find_header(intake, fields.TIME)) and (header.fits or fields.having(header.names, text)):
        intake.keys, intake.header_line = header.names, header.line
        if not (needed := fields.having(header.names, text)):
            raise lacking(intake, text)
        table = Table(intake, header, needed[:1], fields.having(header.names, numeric))
        frames = (
            frame.select(frame[name] for name in (*filter(wanted, header.names), fields.LINE))
            for frame in table.frames()
        )
    else:
        return None
    return _checked(intake, frames, (fields.TIME, text))


def naming_fields(intake: Intake) -> tuple[str, ...]:
    configured = map(fields.plain, intake.options.identity.labels if intake.options.identity else ())
    return (*configured, *fields.ENTITY, *fields.NAMESPACE, *fields.ENVIRONMENT, *fields.CLUSTER)


def label_fields(intake: Intake) -> tuple[str, ...]:
    return (*naming_fields(intake), *fields.LEVEL)


def _checked(intake: Intake, frames: Iterator[pl.DataFrame], needed: Sequence[Sequence[str]]) -> Iterator[pl.DataFrame]:
    for frame in frames:
        for names in needed:
            if not fields.having(frame.columns, names) and not intake.kept:
                raise lacking(intake, names)
        yield frame


def lacking(intake: Intake, names: Sequence[str], advice: str = "") -> InputError:
    cause = f"has no `{names[0]}` (nor `{names[1]}` or the like); found {listed(intake.keys)}{advice}"
    return intake.error(cause, intake.header_line)


def no_header(intake: Intake, names: Sequence[str]) -> InputError:
    if intake.is_empty:
        return intake.error("is empty")
    intake.header_line, intake.keys = likely_header(intake)
    return lacking(intake, names)
