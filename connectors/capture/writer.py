"""Write readings as a bundle that gives the same answers offline."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ops_rca_connectors.capture.sidecar import SIDECAR, VERSION, RecordedReading, SeriesNote, Sidecar
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.answers import iso
from ops_rca_connectors.files.formats.fields import LABEL_PREFIX, is_reserved
from ops_rca_connectors.files.samples import SeriesKey, microseconds
from ops_rca_connectors.files.text import PathName
from ops_rca_connectors.merging import merge
from ops_rca_connectors.query import SpanCount, States, ToolCall
from ops_rca_connectors.reading import Change, Edge, LogLine, Reading, TimeSeries
from ops_rca_connectors.registry import SOURCES

_STORED = [source.in_bundle for source in SOURCES if source.in_bundle]
_NAMES = ("incident.json", SIDECAR, *(name for stored in _STORED for name in stored.names))
_IN_FILES = ("series", "lines", "changes", "edges", "devices", "clusters", "traces")


def write_bundle(
    folder: PathName, title: str, start: datetime, end: datetime, entity: str | None, readings: Iterable[Reading]
) -> Path:
    """Readings of one query from several sources are merged. Tool calls are left out."""
    folder = Path(folder)
    if any((folder / f"{name}{suffix}").exists() for name in _NAMES for suffix in ("", ".gz")):
        raise InputError(f"{folder}: already holds a bundle; choose another folder")
    by_query: dict[str, dict[str, Reading]] = defaultdict(dict)
    for reading in readings:
        if not isinstance(reading.query, ToolCall):
            by_query[reading.query.key][reading.source] = reading
    merged = [merge(list(sources.values())) for sources in by_query.values()]
    lines = sorted({line for reading in merged for line in reading.lines}, key=_line_order)
    # The edges of a state are drawn from it again when it is read.
    edges = [edge for reading in merged if not isinstance(reading.query, States) for edge in reading.edges]
    incident = {"version": VERSION, "title": title, "start": iso(start.timestamp()), "end": iso(end.timestamp())}
    files = {
        "metrics.csv.gz": _metrics([series for reading in merged for series in _measured(reading)]),
        "logs.jsonl.gz": _json_lines(lines),
        "changes.jsonl": _json_lines(dict.fromkeys(change for reading in merged for change in reading.changes)),
        "topology.json": _topology(list(dict.fromkeys(edges))),
        f"{SIDECAR}.gz": _sidecar(merged, lines).model_dump_json(),
        # Last, so that a folder which was left half written is not taken for a bundle.
        "incident.json": _json(incident | {"entity": entity}, indent=1),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for stored in _STORED:
            if stored.write:
                stored.write(merged, folder)
        for name, text in files.items():
            if data := text.encode(errors="replace"):
                (folder / name).write_bytes(gzip.compress(data, 6, mtime=0) if name.endswith(".gz") else data)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return folder


def _measured(reading: Reading) -> tuple[TimeSeries, ...]:
    """Counts of spans are no metrics. They stay in the sidecar, as those of log lines do."""
    return () if isinstance(reading.query, SpanCount) else reading.series


def _key(series: TimeSeries) -> SeriesKey:
    return SeriesKey.of(series.entity, series.metric, series.labels)


def _line_order(line: LogLine) -> tuple[int, str, str, str, str]:
    return round(line.timestamp * 1e6), line.entity, line.message, line.level or "", line.trace_id or ""


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent) + "\n"


def _json_lines(records: Iterable[LogLine | Change]) -> str:
    rows = (record.model_dump() | {"timestamp": iso(record.timestamp)} for record in records)
    return "".join(_json({key: value for key, value in row.items() if value or key != "trace_id"}) for row in rows)


def _topology(edges: list[Edge]) -> str:
    names = {"source": "from", "target": "to", "source_port": "from_port", "target_port": "to_port"}
    rows = [
        {names.get(key, key): value for key, value in edge.model_dump(exclude_defaults=True).items()} for edge in edges
    ]
    return _json({"edges": rows}, indent=1) if rows else ""


def _metrics(series: list[TimeSeries]) -> str:
    if not series:
        return ""
    keys = [_key(one) for one in series]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    samples = pl.DataFrame(
        {
            "series": np.repeat([numbers[key] for key in keys], [len(one.times) for one in series]),
            "timestamp": microseconds(np.concatenate([one.times for one in series])) / 1e6,
            "value": np.concatenate([one.values for one in series]),
        }
    )
    samples = samples.unique(["series", "timestamp"], keep="last").sort("series", "timestamp")
    labels = [dict(key.labels) for key in numbers]
    columns: dict[str, list[Any]] = {
        "entity": [key.entity for key in numbers],
        "metric": [key.metric for key in numbers],
    }
    for name in sorted({name for one in labels for name in one}):
        columns[LABEL_PREFIX + name if is_reserved(name) else name] = [one.get(name) for one in labels]
    entity, metric, *more = pl.DataFrame(columns)[samples["series"]].get_columns()
    return pl.DataFrame([samples["timestamp"], entity, metric, samples["value"], *more]).write_csv()


def _sidecar(readings: list[Reading], lines: list[LogLine]) -> Sidecar:
    notes: dict[SeriesKey, tuple[int, SeriesNote]] = {}
    grids: dict[tuple[int, ...], int] = {}
    moments: dict[tuple[str, int], int] = defaultdict(int)
    line_places = {}
    for line in lines:
        moment = (line.entity, round(line.timestamp * 1e6))
        line_places[line] = (*moment, moments[moment])
        moments[moment] += 1

    def place(series: TimeSeries) -> tuple[int, int]:
        if (key := _key(series)) not in notes:
            notes[key] = (len(notes), SeriesNote(**series.model_dump(exclude={"times", "values"})))
        return notes[key][0], grids.setdefault(tuple(microseconds(series.times).tolist()), len(grids))

    emptied = dict.fromkeys(_IN_FILES, ())
    answers = [
        RecordedReading(
            reading=reading if isinstance(reading.query, SpanCount) else reading.model_copy(update=emptied),
            series=tuple(map(place, _measured(reading))),
            traces=tuple((trace.id, trace.is_picked, trace.link) for trace in reading.traces),
            lines=tuple(line_places[line] for line in reading.lines),
        )
        for reading in readings
    ]
    return Sidecar(series=tuple(note for _, note in notes.values()), grids=tuple(grids), answers=tuple(answers))
