"""Sampled traces as a captured bundle's `spans.csv`."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from ops_rca_connectors.traces.model import Trace

_COLUMNS = "timestamp duration entity name trace_id span_id parent_id kind error peer replica error_message picked"


def write_spans(traces: Iterable[Trace], folder: Path) -> None:
    """A trace that several samples hold is written once, and as picked only if all of them picked it."""
    distinct = {trace.id: trace for trace in sorted(traces, key=lambda trace: not trace.is_picked)}
    rows = [
        (
            *(repr(one.start), repr(one.duration), one.entity, one.name, trace.id, one.id, one.parent, one.kind),
            *(str(int(one.failed)), one.peer, one.replica, one.error, str(int(trace.is_picked))),
        )
        for trace in sorted(distinct.values(), key=lambda trace: (trace.spans[0].start, trace.id))
        for one in trace.spans
    ]
    frame = pl.DataFrame(rows, dict.fromkeys(_COLUMNS.split(), pl.String), orient="row")
    text = frame.with_columns(pl.all().replace("", None)).write_csv()
    (folder / "spans.csv.gz").write_bytes(gzip.compress(text.encode(), 6, mtime=0))
