"""Sample an entity's lines so that one rare line in a flood is still seen."""

from collections import defaultdict
from itertools import chain, zip_longest

import polars as pl

from connectors.elastic.dsl import all_of
from connectors.elastic.hits import line_of, showing_lines, shuffled
from connectors.elastic.layout import Layout
from connectors.elastic.transport import Json, Transport, shortfalls
from connectors.query import LogPattern, Window
from connectors.reading import LogLine
from connectors.templates import template_of, words_of

ROUNDS = 5
LINES_PER_LEVEL = 60
LINES_PER_TEMPLATE = 5
MAX_CLAUSES = 900  # servers refuse a query with more than 1,024

Kind = tuple[str | None, str]  # level and template


def draw(
    transport: Transport, layout: Layout, lines: Json, entity: str, window: Window
) -> tuple[list[LogLine], list[str]]:
    """Draw lines of each level at random, rule out the wordings seen, and draw again until nothing is left."""
    drawn: dict[tuple[str, str], LogLine] = {}
    kinds: dict[Kind, list[LogLine]] = {}
    warnings = []
    for _ in range(ROUNDS):
        query = all_of([layout.lines_in(window), lines], without=_seen(layout, entity, kinds))
        answer = transport.search(layout.index, _request(layout, query))
        warnings += shortfalls(answer)
        levels = answer.get("aggregations", {}).get("levels", {}).get("buckets", [])
        groups = [bucket["lines"]["hits"]["hits"] for bucket in levels] or [answer["hits"]["hits"]]
        drawn |= {(hit["_index"], hit["_id"]): line_of(hit, layout, entity) for hit in chain(*groups)}
        known, kinds = len(kinds), by_kind(list(drawn.values()))
        if len(kinds) == known or all(len(group) < LINES_PER_LEVEL for group in groups):
            break
    return list(drawn.values()), warnings


def by_kind(lines: list[LogLine]) -> dict[Kind, list[LogLine]]:
    messages = pl.DataFrame({"message": [line.message for line in lines]}, schema={"message": pl.String})
    kinds = defaultdict(list)
    for line, template in zip(lines, messages.select(template_of(pl.col("message"))).to_series(), strict=True):
        kinds[line.level, template].append(line)
    return kinds


def varied(lines: list[LogLine], limit: int) -> list[LogLine]:
    """A few lines of each kind, spread over time. Over the limit, the levels take turns and rare kinds go first."""
    levels = defaultdict(list)
    for (level, _), alike in sorted(by_kind(sorted(lines, key=_order)).items(), key=lambda item: len(item[1])):
        between = (len(alike) * step // (LINES_PER_TEMPLATE - 1) for step in range(1, LINES_PER_TEMPLATE - 1))
        levels[level].append([alike[place] for place in dict.fromkeys((0, len(alike) - 1, *between))])
    kinds = [picks for picks in chain(*zip_longest(*levels.values())) if picks]
    return sorted([line for line in chain(*zip_longest(*kinds)) if line][:limit], key=_order)


def _order(line: LogLine) -> tuple[float, str]:
    return line.timestamp, line.message


def _request(layout: Layout, query: Json) -> Json:
    body = {"query": shuffled(query), "track_total_hits": False}
    lines = {"size": LINES_PER_LEVEL, **showing_lines(layout)}
    if not layout.level or not layout.level[0].exact:
        return body | lines
    # "-1" can stand for a missing level in a numeric field as well.
    levels = {"field": layout.level[0].exact, "size": 12, "missing": "-1", "collect_mode": "depth_first"}
    return body | {"size": 0, "aggs": {"levels": {"terms": levels, "aggs": {"lines": {"top_hits": lines}}}}}


def _seen(layout: Layout, entity: str, kinds: dict[Kind, list[LogLine]]) -> list[Json]:
    filters, clauses = [], 0
    for level, template in sorted(kinds, key=lambda kind: -len(kinds[kind])):
        words = words_of(template)
        clauses += len(words) * len(layout.message) + 4 * len(layout.level)
        if clauses > MAX_CLAUSES:
            break
        if words:
            filters.append(layout.matching(LogPattern(entity=entity, words=words, level=level)))
    return filters
