"""Edges suggested by one entity naming another in its log lines."""

import re
from collections.abc import Collection, Iterator

from connectors.elastic.catalog import Estate, scope_fields
from connectors.elastic.dsl import all_of, any_of
from connectors.elastic.hits import first_value, showing
from connectors.elastic.layout import Layout
from connectors.elastic.transport import Json, Transport, shortfalls
from connectors.query import Window
from connectors.reading import Edge
from connectors.topology.names import Names

MAX_NAMES = 600
NAMES_PER_REQUEST = 200
MENTIONERS = 12

_CALLED_BY = r"(?:application_name|client|caller|user|consumer|client-provided name|(?:request|connection) from)"
_CALLS = r"(?:://|\b(?:to|calling|called|call|host|server|upstream|peer|backend|database|broker))"
_GLUE = r"""[=:\s"']*"""


def mentions(
    transport: Transport, estate: Estate, names: Names, servers: Collection[str], window: Window, warnings: list[str]
) -> Iterator[Edge]:
    """The server finds who mentions each name; one line of each pair then shows whether it means the entity."""
    wanted = names.plain
    if len(wanted) > MAX_NAMES:
        warnings.append(f"logs were searched for only {MAX_NAMES} of {len(wanted):,} names")
    for layout in estate.layouts:
        for first in range(0, min(len(wanted), MAX_NAMES), NAMES_PER_REQUEST):
            batch = wanted[first : first + NAMES_PER_REQUEST]
            for name, hit in _examples(transport, layout, batch, window, warnings):
                writer = estate.entity_of(layout, hit)
                other = names.find(name, names.scope_of(writer)) if writer else None
                if writer and other and (calls := _direction(first_value(hit, layout.message), name)) is not None:
                    # A database or a broker names its clients, whatever the wording.
                    calls = (calls or other in servers) and not (writer in servers and other not in servers)
                    yield Edge(source=writer if calls else other, target=other if calls else writer, inferred=True)


def _examples(
    transport: Transport, layout: Layout, batch: list[str], window: Window, warnings: list[str]
) -> Iterator[tuple[str, Json]]:
    # Without a full-text index this would scan every line.
    if not layout.entity or not (texts := [field for field in layout.message if field.is_text][:1]):
        return
    filters = [texts[0].holds(name) for name in batch]
    shown = showing((*layout.message, *layout.entity, *scope_fields(layout)))
    lines = {"lines": {"top_hits": {"size": 2, "sort": ["_doc"], **shown}}}
    writers = {
        f"by{rank}": {"terms": {"field": field.exact, "size": MENTIONERS}, "aggs": lines}
        for rank, field in enumerate(layout.entity[:3])
        if field.exact
    }
    body = {
        "size": 0,
        "track_total_hits": False,
        "query": all_of([layout.lines_in(window), any_of(filters)]),
        "aggs": {"names": {"filters": {"filters": filters}, "aggs": writers or lines}},
    }
    answer = transport.search(layout.index, body)
    warnings += shortfalls(answer)
    for name, found in zip(batch, answer.get("aggregations", {}).get("names", {}).get("buckets", ()), strict=False):
        for bucket in [inner for key in writers for inner in found[key]["buckets"]] if writers else [found]:
            yield from ((name, hit) for hit in bucket["lines"]["hits"]["hits"])


def _direction(message: str, name: str) -> bool | None:
    """True if the line's writer calls `name`, False if it is called by it, None if the word means something else."""
    word = rf"{re.escape(name)}(?![\w-])"
    if re.search(rf"(?i)\b{_CALLED_BY}{_GLUE}(?<![\w-]){word}", message):
        return False
    # `search` or `client` may be plain words; `tax-api` hardly is.
    is_distinctive = re.search(r"[-_]|...[0-9]", name) and re.search(rf"(?<![\w./-]){word}", message)
    is_address = re.search(rf"(?i){_CALLS}{_GLUE}(?<![\w-]){word}|(?<![\w./-]){word}:[0-9]{{2,5}}\b", message)
    return True if is_distinctive or is_address else None
