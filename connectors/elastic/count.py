"""Count patterns on the server."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ops_rca_connectors.elastic.dsl import all_of
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.transport import Json, Transport, shortfalls
from ops_rca_connectors.query import LogCount, LogPattern

MAX_BUCKETS = 40_000  # per request; servers refuse more than 65,535
MAX_PATTERNS = 100


def steps_of(query: LogCount) -> int:
    return max(math.ceil(query.window.length / query.step), 1)


@dataclass
class Tally:
    counts: NDArray[np.float64]
    moments: list[float] = field(default_factory=list)  # the first and the last line in each layout


def add_counts(
    transport: Transport,
    layout: Layout,
    lines: Json,
    query: LogCount,
    tallies: Sequence[tuple[LogPattern, Tally]],
    loosely: bool = False,
    bare: Collection[LogPattern] = (),
) -> list[str]:
    """Add one entity's lines in one layout to the tallies, and return why the counts may be short.

    The `bare` patterns are looked for in the message alone.
    """
    steps, warnings = steps_of(query), []
    start, width = math.ceil(query.window.start * 1000 - 0.01), max(round(query.step * 1000), 1)
    # Only buckets with lines are sent; the rest are filled in here, up to both edges of the window.
    histogram = {"fixed_interval": f"{width}ms", "offset": f"{start % width}ms", "min_doc_count": 1}
    each = {
        "steps": {"date_histogram": {"field": layout.time, "format": "epoch_millis", **histogram}},
        "first": {"min": {"field": layout.time}},
        "last": {"max": {"field": layout.time}},
    }
    size = min(max(MAX_BUCKETS // (steps + 2), 1), MAX_PATTERNS)
    for batch in (tallies[first : first + size] for first in range(0, len(tallies), size)):
        filters = [(layout.bare() if one in bare else layout).matching(one, loosely) for one, _ in batch]
        body = {
            "size": 0,
            "track_total_hits": False,
            "query": all_of([layout.lines_in(query.window), lines]),
            "aggs": {"patterns": {"filters": {"filters": filters}, "aggs": each}},
        }
        answer = transport.search(layout.index, body)
        warnings += shortfalls(answer)
        if "aggregations" not in answer:
            warnings.append(f"no index answered for {layout.index}")
            continue
        for (_, tally), bucket in zip(batch, answer["aggregations"]["patterns"]["buckets"], strict=True):
            for step in bucket["steps"]["buckets"]:
                # The window is closed, so a line at its very end belongs to the last step.
                tally.counts[min(max((step["key"] - start) // width, 0), steps - 1)] += step["doc_count"]
            if bucket["doc_count"]:
                tally.moments += [bucket[edge]["value"] / 1000 for edge in ("first", "last")]
    return warnings
