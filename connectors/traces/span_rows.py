"""Spans from `spans.csv` or a table like it, and from the JSON of OTLP, Jaeger and Zipkin."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.formats import fields, records
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, Intakes, Paths, quoted
from ops_rca_connectors.files.formats.naming import Naming
from ops_rca_connectors.files.formats.numbers import Numbers
from ops_rca_connectors.files.formats.tables import event_frames, lacking, no_header
from ops_rca_connectors.files.formats.times import EARLIEST, LATEST, Clock
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.live import MALFORMED
from ops_rca_connectors.traces import jaeger_json, otlp, table, zipkin
from ops_rca_connectors.traces.conventions import Row, kind_of

_TRACE = ("trace_id", "traceid", "trace")
_ID = ("span_id", "spanid", "id")
_PARENT = ("parent_id", "parent_span_id", "parentid", "parentspanid", "parent")
_NAME = ("name", "operation", "operation_name", "operationname", "span_name")
_SECONDS = {"duration": 1.0, "duration_seconds": 1.0, "duration_s": 1.0, "duration_ms": 1e-3, "duration_us": 1e-6}
_KIND = ("kind", "span_kind")
_REPLICA = ("replica", *fields.POD)
_OPTIONAL = (*_KIND, "error", "peer", *_REPLICA, "error_message", "picked")
_FLAGGED = {"failed": "error", "picked": "picked"}  # our name, and the column's
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1.00", "1,0", "1,00", "true", "yes", "error"), True),
    **dict.fromkeys(("", "0", "0.0", "0.00", "0,0", "0,00", "false", "no", "ok", "unset"), False),
}
_FORMATS = (
    (re.compile(r'"(?:resourceSpans|batches|startTimeUnixNano)"\s*:'), otlp),
    (re.compile(r'"(?:spanID|processes)"\s*:|^\s*\{\s*"data"\s*:\s*(?:null|\[\s*\])'), jaeger_json),
    (re.compile(r'"localEndpoint"\s*:'), zipkin),
)


def load_spans(paths: Paths, options: ReadOptions) -> tuple[Origin, pl.DataFrame]:
    intakes, naming, parts = Intakes(paths, options), Naming(options), [table.SCHEMA.to_frame()]
    for intake in intakes:
        if intake.is_empty:
            continue
        is_json = records.json_layout(intake) or intake.head.lstrip().startswith("[")
        reader = next((one for mark, one in _FORMATS if mark.search(intake.head)), None) if is_json else None
        for rows in _from_json(intake, reader, naming) if reader else _from_table(intake, naming):
            rows = intake.drop(rows, rows["entity"].is_null(), "names no entity")
            rows = intake.drop(rows, rows["duration"] < 0, "ends before it begins")
            intake.kept += rows.height
            parts.append(rows.select(table.SCHEMA.names()))
    return intakes.origin(), table.each_once(naming.finished(pl.concat(parts)))


def _from_table(intake: Intake, naming: Naming) -> Iterator[pl.DataFrame]:
    more = (*_ID, *_PARENT, *_NAME, *_SECONDS, *_OPTIONAL)
    if (frames := event_frames(intake, _TRACE, more, numeric=(*fields.TIME, *_SECONDS))) is None:
        raise no_header(intake, fields.TIME)
    clock, numbers = Clock(intake.options), Numbers(intake)
    for frame in frames:
        for names in (_ID, tuple(_SECONDS), _NAME):
            if not fields.having(frame.columns, names):
                raise lacking(intake, names)
        if intake.separator and not fields.having(frame.columns, _PARENT):
            raise lacking(intake, _PARENT)
        lengths = frame[fields.having(frame.columns, _SECONDS)[0]]
        unit = fields.plain(lengths.name)
        flags = {name: column for name, spelt in _FLAGGED.items() for column in fields.having(frame.columns, [spelt])}
        rows = frame.select(
            LINE,
            trace=_id(frame, _TRACE),
            id=_id(frame, _ID),
            parent=_id(frame, _PARENT),
            name=_text(frame, _NAME),
            duration=numbers.values(lengths, pl.repeat(unit, frame.height, eager=True), frame[LINE]) * _SECONDS[unit],
            kind=_kinds(fields.text_of(frame, _KIND)),
            peer=_text(frame, ["peer"]),
            replica=_text(frame, _REPLICA),
            error=_text(frame, ["error_message"]),
            entity=naming.column(intake, frame),
            cell=lengths,
            **{name: frame[column] for name, column in flags.items()},
        )
        rows = clock.timed(intake, rows, fields.first_of(frame, fields.TIME), "start")
        unread = ~rows["duration"].is_finite().fill_null(False)
        rows = intake.drop(rows, unread, "cannot read the duration {}", rows["cell"])
        rows = intake.drop(rows, (rows["trace"] == "") | (rows["id"] == ""), "has no trace_id or no span_id")
        yield rows.with_columns(**{name: name in flags and _flags(intake, rows, name) for name in _FLAGGED})


def _text(frame: pl.DataFrame, names: Sequence[str]) -> pl.Expr:
    return pl.lit(fields.text_of(frame, names).fill_null("") if fields.having(frame.columns, names) else "")


def _id(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    cells = fields.text_of(frame, names)
    # Stripping takes longer than parsing did. Ids that are all as wide as a bare one have no padding.
    widths, some = cells.str.len_bytes(), cells.head(100).drop_nulls()
    is_bare = widths.min() == widths.max() and some.len() and some.equals(some.str.strip_chars())
    return (cells if is_bare else cells.str.strip_chars()).fill_null("")


def _kinds(cells: pl.Series) -> pl.Series:
    others = {cell: kind_of(cell) for cell in cells.unique().drop_nulls() if kind_of(cell) != cell}
    return cells.replace(others) if others else cells


def _flags(intake: Intake, frame: pl.DataFrame, name: str) -> pl.Series:
    """An odd cell stops the reading: leaving its row out could drop just the spans that failed."""
    cells = frame[name].cast(pl.String)
    if ((ones := cells == "1") | (cells == "0")).all():
        return ones.fill_null(False)
    meanings = {cell: _FLAGS.get((cell or "").strip().lower()) for cell in cells.unique(maintain_order=True)}
    if odd := next((cell for cell, meaning in meanings.items() if meaning is None), None):
        line = frame[LINE][cells.index_of(odd) or 0]
        raise intake.error(f"`{_FLAGGED[name]}` is {quoted(odd)}, and must be 0 or 1", line)
    return cells.is_in([cell for cell, meaning in meanings.items() if meaning]).fill_null(False)


def _from_json(intake: Intake, reader: Any, naming: Naming) -> Iterator[pl.DataFrame]:
    labels = intake.options.identity.labels if intake.options.identity else ()
    found = _rows(intake, reader)
    while batch := list(islice(found, records.BATCH // 10)):
        numbers, rows = zip(*batch, strict=True)
        resources = {id(row.resource): row.resource for row in rows}
        named = [table.naming_fields(resource, labels) | {"service": None} for resource in resources.values()]
        names = naming.column(intake, pl.DataFrame(named, infer_schema_length=None))
        entities = dict(zip(resources, names, strict=True))
        frame = table.frame_of(rows, (entities[id(row.resource)] for row in rows))
        yield frame.with_columns(pl.Series(LINE, numbers))


def _rows(intake: Intake, reader: Any) -> Iterator[tuple[int, Row]]:
    count = 0
    for line, document in _documents(intake):
        try:
            for span, resource in reader.spans_in(document):
                count += 1
                try:
                    row = reader.read_span(span, resource)
                except (*MALFORMED, OverflowError) as error:
                    intake.lose(line or count, f"has no {error}" if isinstance(error, KeyError) else "is no sound span")
                    continue
                if EARLIEST <= row.start <= LATEST:
                    yield line or count, row
                else:
                    intake.lose(line or count, "has a start that is no time in its format's unit")
        except MALFORMED:
            intake.lose(line or count + 1, "is not laid out as its format has it")


def _documents(intake: Intake) -> Iterator[tuple[int | None, Any]]:
    """With their line, where each has one: the collector's export can be far too large to parse whole."""
    if not re.match(r"\s*[{\[].*[}\]] *\n\s*[{\[]", intake.head):
        intake.unit = "span"
        yield from ((None, document) for document in records.documents(intake))
        return
    for chunk in intake.chunks():
        yield from records.json_lines(intake, chunk)
