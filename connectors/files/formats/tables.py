"""Tell from its content which format a file of records has."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.formats import cluster_logs, fields, records
from ops_rca_connectors.files.formats.delimited import Table, find_header, likely_header
from ops_rca_connectors.files.formats.intake import Intake, listed
from ops_rca_connectors.files.formats.parquet import parquet_frames
from ops_rca_connectors.files.formats.times import TIMESTAMP

if TYPE_CHECKING:
    from ops_rca_connectors.files.formats.naming import Naming


def event_frames(
    intake: Intake,
    text: Sequence[str],
    more: Sequence[str],
    numeric: Sequence[str] = (),
    naming: "Naming | None" = None,
) -> Iterator[pl.DataFrame] | None:
    """Records with a time, an entity and one of the `text` fields. None for a file that has no fields at all."""
    names = {*fields.TIME, *fields.DAY, *text, *more, *naming_fields(intake)}
    if is_log := "line" in text:
        names |= {cluster_logs.LABELS, *(f"{cluster_logs.LABELS}_{name}" for name in label_fields(intake))}

    def is_usual(name: str) -> bool:
        return name != fields.LINE and fields.plain(name) in names

    @cache
    def wanted(name: str) -> bool:
        """In a layout that lacks a usual field, any field of the first record may stand for it."""
        needed = (fields.TIME, text, *([naming_fields(intake)] if naming and naming.is_open(intake) else []))
        return is_usual(name) or (name in intake.keys and not all(fields.having(intake.keys, one) for one in needed))

    layout = records.json_layout(intake)
    if intake.is_parquet:
        frames = parquet_frames(intake, wanted)
    elif layout == "lines":
        rare = [name for name in ("level", "kind", "diff", "native", "link") if name in names]
        frames = records.JsonLines(intake, wanted, (fields.TIME, text, fields.ENTITY), rare).frames()
    elif layout:
        records_in = cluster_logs.records_in if is_log else records.document_records
        found = (record for one in records.documents(intake) for record in records_in(intake, one))
        frames = records.record_frames(intake, found, wanted)
    elif records.is_logfmt(intake):
        frames = records.logfmt_frames(intake, is_usual)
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
    return _checked(intake, map(fields.with_one_time, frames), text, naming)


def naming_fields(intake: Intake) -> tuple[str, ...]:
    configured = map(fields.plain, intake.options.identity.labels if intake.options.identity else ())
    return (*configured, *fields.ENTITY, *fields.NAMESPACE, *fields.ENVIRONMENT, *fields.CLUSTER)


def label_fields(intake: Intake) -> tuple[str, ...]:
    return (*naming_fields(intake), *fields.LEVEL)


def _checked(
    intake: Intake, frames: Iterator[pl.DataFrame], text: Sequence[str], naming: "Naming | None"
) -> Iterator[pl.DataFrame]:
    stand_ins: dict[str, str] | None = None
    for frame in frames:
        if stand_ins is None:
            stand_ins = _stand_ins(frame, text)
            if naming and (column := naming.field_in(intake, frame.head(1000).iter_rows(named=True))):
                stand_ins[column] = "@service"
        frame = frame.rename(stand_ins, strict=False)
        for names in (fields.TIME, text):
            if not fields.having(frame.columns, names) and not intake.kept:
                raise lacking(intake, names)
        yield frame


def _stand_ins(frame: pl.DataFrame, text: Sequence[str]) -> dict[str, str]:
    """A time is told by its look, and a message or a level by the end of its name, as in `record.level.name`."""
    found, columns = {}, [name for name in frame.columns if name != fields.LINE and frame[name].count()]
    if not fields.having(columns, fields.TIME):
        for name in columns:
            look = rf"^{TIMESTAMP}$" + "|^1[0-9]{9}" * bool(re.search("(?i)time|date|ts|epoch|created", name))
            if frame[name].drop_nulls().head(1).cast(pl.String).str.contains(look).item():
                found[name] = "@timestamp"
                break
    for names in (fields.MESSAGE, fields.LEVEL[:-1]) if "line" in text else ():
        ends = {part: name for name in reversed(columns) for part in name.removesuffix(".name").split(".")[-1:]}
        if (found or not fields.having(columns, names)) and (best := fields.having(ends, names)):
            found[ends[best[0]]] = f"@{names[0]}"
    return {name: usual for name, usual in found.items() if usual not in frame}


def lacking(intake: Intake, names: Sequence[str], advice: str = "") -> InputError:
    cause = f"has no `{names[0]}` (nor `{names[1]}` or the like); found {listed(intake.keys)}{advice}"
    return intake.error(cause, intake.header_line)


def no_header(intake: Intake, names: Sequence[str]) -> InputError:
    if intake.is_empty:
        return intake.error("is empty")
    intake.header_line, intake.keys = likely_header(intake)
    return lacking(intake, names)
