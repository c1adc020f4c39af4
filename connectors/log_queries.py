"""Turn the query for a pattern's lines into the one that evidence shows."""

import math
import re

from ops_rca_connectors.links import to_the_millisecond, with_query
from ops_rca_connectors.loki import logql
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import PatternCount

_LUCENE_START = re.compile(r'(?<=:\[")[0-9T:.-]+Z(?=" TO ")')
_LOGQL = re.compile(r'\{\w+(?:=|=~|!=|!~)["`].*')


def counting(count: PatternCount, window: Window) -> tuple[str, str | None]:
    """A query whose answer is the number of lines in the window, which ends where the count did; and its link."""
    start = math.ceil(window.start * 1000 - 0.01)
    if selections := _logql_in(count):
        length = math.floor(window.end * 1000 + 0.01) - start + 1  # a range of Loki's leaves out its start
        sums = [f"sum(count_over_time({logql.ranged(lines, length)}))" for lines in selections]
        query = f"sum({logql.side_by_side(sums, 'part')})" if sums[1:] else sums[0]
    else:
        query = _LUCENE_START.sub(to_the_millisecond(start), count.native)
    return query, count.link and (count.link if query == count.native else with_query(count.link, query))


def listing(count: PatternCount, window: Window) -> tuple[str, str | None]:
    """A query for the lines themselves, and its link. LogQL cannot join selectors, except to count their lines."""
    return counting(count, window) if _logql_in(count)[1:] else (count.native, count.link)


def _logql_in(count: PatternCount) -> list[str]:
    lines = count.native.split("\n")
    return lines if all(map(_LOGQL.fullmatch, lines)) else []
