"""Sample an entity's lines so that one rare line in a flood is still seen."""

import re
from collections import defaultdict
from itertools import chain, zip_longest
from typing import NamedTuple

import polars as pl

from ops_rca_connectors.elastic.dsl import all_of, clauses_in
from ops_rca_connectors.elastic.hits import first_value, lines_of, showing_lines, shuffled
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.transport import Json, Transport, shortfalls
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.query import LogPattern, Window
from ops_rca_connectors.reading import LogLine
from ops_rca_connectors.templates import STATUS_LEAD, TEMPLATE_CHARS, template_of, words_of

ROUNDS = 5
LINES_PER_LEVEL = 60
LINES_PER_TEMPLATE = 5
MAX_CLAUSES = 800  # servers refuse a query with more than 1,024
LINES_PER_STATUS = 12
# Ruling out the wording of a request that went well also rules out those that failed, so these are drawn apart.
STATUSES = ("500", "502", "503", "504", "507", "429", "499", "408", "401", "403", "404", "400")

_ACCESS_LINE = re.compile(rf"{STATUS_LEAD}[1-5][0-9]{{2}}\b")
_EXCEPTION = r"\n(?:Caused by: )?[A-Za-z_][A-Za-z0-9_.]*(?::|$)"


class Kind(NamedTuple):
    level: str | None
    template: str
    exception: str  # tracebacks that begin alike differ in this


class Draw(NamedTuple):
    lines: list[LogLine]
    as_stored: set[str]  # the messages to which no other field was added
    warnings: list[str]


def draw(transport: Transport, layout: Layout, lines: Json, entity: str, window: Window) -> Draw:
    """Draw lines of each level at random, rule out the wordings seen, and draw again until nothing is left."""
    drawn: dict[tuple[str, str], LogLine] = {}
    kinds: dict[Kind, list[LogLine]] = {}
    warnings: list[str] = []
    as_stored: set[str] = set()

    def add(body: Json) -> int:
        """Returns the size of the largest group."""
        answer = transport.search(layout.index, body)
        warnings.extend(shortfalls(answer))
        buckets = answer.get("aggregations", {}).get("groups", {}).get("buckets", [])
        groups = [bucket["lines"]["hits"]["hits"] for bucket in buckets] or [answer["hits"]["hits"]]
        hits = list(chain(*groups))
        as_stored.update(first_value(hit, layout.message) for hit in hits)
        drawn.update(zip(((hit["_index"], hit["_id"]) for hit in hits), lines_of(hits, layout, entity), strict=True))
        return max(map(len, groups))

    def add_unseen(seen: list[Json]) -> int:
        try:
            return add(_by_level(layout, all_of(everything, without=seen)))
        except SourceError as error:
            # How many clauses a filter takes depends on the mapping, and the limit on the server.
            if not seen or "clause" not in str(error).lower():
                raise
            return add_unseen(seen[: len(seen) // 2])

    everything, has_more = [layout.lines_in(window), lines], False
    for _ in range(ROUNDS):
        is_full = add_unseen(_seen(layout, entity, kinds, as_stored)) >= LINES_PER_LEVEL
        has_more |= is_full
        known, kinds = len(kinds), by_kind(list(drawn.values()))
        if len(kinds) == known or not is_full:
            break
    if has_more and any(_ACCESS_LINE.search(line.message[:TEMPLATE_CHARS]) for line in drawn.values()):
        add(_by_status(layout, all_of(everything)))
    return Draw(list(drawn.values()), as_stored, warnings)


def by_kind(lines: list[LogLine]) -> dict[Kind, list[LogLine]]:
    messages = pl.DataFrame({"message": [line.message for line in lines]}, schema={"message": pl.String})
    message = pl.col("message")
    last = message.str.extract_all(_EXCEPTION).list.last().str.strip_chars("\n:").str.strip_prefix("Caused by: ")
    parts = messages.select(template_of(message), exception=last.fill_null(""))
    kinds = defaultdict(list)
    for line, (template, exception) in zip(lines, parts.iter_rows(), strict=True):
        kinds[Kind(line.level, template, exception)].append(line)
    return kinds


def varied(lines: list[LogLine], limit: int) -> list[LogLine]:
    """A few lines of each kind, spread over time. Over the limit, the levels take turns and rare kinds go first."""
    levels = defaultdict(list)
    for (level, *_), alike in sorted(by_kind(sorted(lines, key=_order)).items(), key=lambda item: len(item[1])):
        between = (len(alike) * step // (LINES_PER_TEMPLATE - 1) for step in range(1, LINES_PER_TEMPLATE - 1))
        levels[level].append([alike[place] for place in dict.fromkeys((0, len(alike) - 1, *between))])
    kinds = [picks for picks in chain(*zip_longest(*levels.values())) if picks]
    return sorted([line for line in chain(*zip_longest(*kinds)) if line][:limit], key=_order)


def _order(line: LogLine) -> tuple[float, str]:
    return line.timestamp, line.message


def _by_level(layout: Layout, query: Json) -> Json:
    body = {"query": shuffled(query), "track_total_hits": False}
    lines = {"size": LINES_PER_LEVEL, **showing_lines(layout)}
    if not layout.level or not layout.level[0].exact:
        return body | lines
    # "-1" can stand for a missing level in a numeric field as well.
    levels = {"field": layout.level[0].exact, "size": 12, "missing": "-1", "collect_mode": "depth_first"}
    return body | {"size": 0, "aggs": {"groups": {"terms": levels, "aggs": {"lines": {"top_hits": lines}}}}}


def _by_status(layout: Layout, query: Json) -> Json:
    lines = {"lines": {"top_hits": {"size": LINES_PER_STATUS, **showing_lines(layout)}}}
    failing = [layout.with_status(status) for status in STATUSES]
    groups = {"filters": {"filters": failing}, "aggs": lines}
    return {"query": shuffled(query), "track_total_hits": False, "size": 0, "aggs": {"groups": groups}}


def _seen(layout: Layout, entity: str, kinds: dict[Kind, list[LogLine]], as_stored: set[str]) -> list[Json]:
    filters, clauses = [], 0
    for kind in sorted(kinds, key=lambda kind: -len(kinds[kind])):
        if words := words_of(kind.template):
            pattern = LogPattern(entity=entity, words=(*words, kind.exception), level=kind.level)
            seen = (layout.bare() if kinds[kind][0].message in as_stored else layout).matching(pattern)
            if (clauses := clauses + clauses_in(seen)) > MAX_CLAUSES:
                break
            filters.append(seen)
    return filters
