"""Ask for whole lines, and read them back."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from ops_rca_connectors.elastic.dsl import NOBODY, Field
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.transport import Json
from ops_rca_connectors.files.formats.log_details import with_details
from ops_rca_connectors.files.formats.records import cell_text
from ops_rca_connectors.reading import LogLine

MESSAGE_CHARS = 4_000
_TRACE = [Field(name, None) for name in ("trace.id", "trace_id", "traceId", "TraceId", "otelTraceID")]


def shuffled(query: Json) -> Json:
    """The same lines in an order that is random, yet the same on every call."""
    return {
        "function_score": {"query": query, "random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
    }


def showing(fields: Iterable[Field], *dates: str) -> Json:
    """`fields` sees through aliases, and `_source` keeps a keyword that was too long to index."""
    names = list(dict.fromkeys(field.name for field in fields))
    times = [{"field": name, "format": "epoch_millis"} for name in dates]
    return {"_source": names or False, "fields": names, "docvalue_fields": times}


def showing_lines(layout: Layout) -> Json:
    return showing((*message_fields(layout), *layout.level, *_TRACE), layout.time)


def message_fields(layout: Layout) -> list[Field]:
    return [*layout.message, *(Field(name, None) for name in layout.details)]


def lines_of(hits: Sequence[Json], layout: Layout, entity: str) -> list[LogLine]:
    return [
        LogLine(
            timestamp=time_of(hit, layout.time) or 0.0,
            entity=entity,
            level=first_value(hit, layout.level) or None,
            message=message,
            trace_id=first_value(hit, _TRACE),
        )
        for hit, message in zip(hits, messages_of(hits, layout), strict=True)
    ]


def messages_of(hits: Sequence[Json], layout: Layout) -> list[str]:
    def column(fields: Sequence[Field]) -> pl.Series:
        return pl.Series([cell_text(first_value(hit, fields)) or None for hit in hits], dtype=pl.String)

    record = pl.DataFrame({name: column([Field(name, None)]) for name in layout.details})
    return [shortened(message or "") for message in with_details(column(layout.message), record)]


def shortened(message: str) -> str:
    """A traceback gives its cause at the end, so frames are left out of its middle."""
    if len(message) <= MESSAGE_CHARS:
        return message
    start, end = message[: MESSAGE_CHARS // 2], message[-MESSAGE_CHARS // 2 :].partition("\n")[2]
    start = start.rpartition("\n")[0] or start
    return f"{start}\n  ...\n{end}" if end else message[:MESSAGE_CHARS]


def time_of(hit: Json, name: str) -> float | None:
    values = hit.get("fields", {}).get(name)
    return float(values[0]) / 1000 if values else None


def first_value(hit: Json, fields: Iterable[Field]) -> str:
    for field in fields:
        value = hit.get("fields", {}).get(field.name) or _dig(hit.get("_source", {}), field.name)
        value = value[0] if isinstance(value, list) and value else value
        if value not in (None, "", []) and not (field.has_stand_ins and re.fullmatch(NOBODY, str(value))):
            return str(value)
    return ""


def _dig(source: Any, path: str) -> Any:
    """A document may spell `a.b.c` as nested objects, as one key, or as a mixture."""
    if not isinstance(source, dict):
        return None
    inner = (_dig(value, path[len(key) + 1 :]) for key, value in source.items() if path.startswith(f"{key}."))
    return source.get(path, next((value for value in inner if value is not None), None))
