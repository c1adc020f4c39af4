"""Ask for whole lines, and read them back."""

from collections.abc import Iterable
from typing import Any

from connectors.elastic.dsl import Field
from connectors.elastic.layout import Layout
from connectors.elastic.transport import Json
from connectors.reading import LogLine

MESSAGE_CHARS = 4_000


def shuffled(query: Json) -> Json:
    """The same lines in an order that is random, yet the same on every call."""
    return {
        "function_score": {"query": query, "random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
    }


def showing(fields: Iterable[Field], *dates: str) -> Json:
    """`fields` sees through aliases, and `_source` keeps a keyword that was too long to index."""
    names = [field.name for field in fields]
    times = [{"field": name, "format": "epoch_millis"} for name in dates]
    return {"_source": names or False, "fields": names, "docvalue_fields": times}


def showing_lines(layout: Layout) -> Json:
    return showing((*layout.message, *layout.level), layout.time)


def line_of(hit: Json, layout: Layout, entity: str) -> LogLine:
    return LogLine(
        timestamp=time_of(hit, layout.time) or 0.0,
        entity=entity,
        level=first_value(hit, layout.level) or None,
        message=first_value(hit, layout.message)[:MESSAGE_CHARS],
    )


def time_of(hit: Json, name: str) -> float | None:
    values = hit.get("fields", {}).get(name)
    return float(values[0]) / 1000 if values else None


def first_value(hit: Json, fields: Iterable[Field]) -> str:
    for field in fields:
        value = hit.get("fields", {}).get(field.name) or _dig(hit.get("_source", {}), field.name)
        if (value := value[0] if isinstance(value, list) and value else value) not in (None, "", []):
            return str(value)
    return ""


def _dig(source: Any, path: str) -> Any:
    """A document may spell `a.b.c` as nested objects, as one key, or as a mixture."""
    if not isinstance(source, dict):
        return None
    inner = (_dig(value, path[len(key) + 1 :]) for key, value in source.items() if path.startswith(f"{key}."))
    return source.get(path, next((value for value in inner if value is not None), None))
