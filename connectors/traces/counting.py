"""The series of a `SpanCount`, from totals for each entity and step."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from ops_rca_connectors.query import SpanCount, Window
from ops_rca_connectors.reading import TimeSeries

MAX_STEPS = 100_000
SERVING = ("server", "consumer")
TOTALS = pl.Schema(
    {"entity": pl.String, "step": pl.Int64, "spans": pl.Float64, "errors": pl.Float64, "seconds": pl.Float64}
)


def steps_of(query: SpanCount) -> int | None:
    """None if the step is too fine."""
    if query.step <= 0 or query.window.length / query.step > MAX_STEPS:
        return None
    return max(math.ceil(query.window.length / query.step), 1)


def series_of(totals: pl.DataFrame, query: SpanCount, held: Window, native: Callable[[str], str]) -> list[TimeSeries]:
    """Each sample stands at the end of its step, as that of a rate does. `held` is the time that the source covers.

    A step in which no entity has a span is left out: nothing shows that spans were collected then.
    """
    steps = np.unique(totals["step"].to_numpy())
    starts = query.window.start + steps * query.step
    ends = np.minimum(starts + query.step, query.window.end)
    lengths = np.minimum(ends, held.end) - np.maximum(starts, held.start)
    # The rate of a sliver at the edge would be chance.
    kept = (lengths >= min(query.step, query.window.length) / 2) & (lengths > 0)
    found = []
    for (entity,), rows in sorted(totals.partition_by("entity", as_dict=True).items()):
        places = steps.searchsorted(rows["step"].to_numpy())
        spans, errors, seconds = (
            np.bincount(places, rows[name].to_numpy(), len(steps))[kept] for name in ("spans", "errors", "seconds")
        )
        if (busy := spans > 0).any():
            times, own = ends[kept], {"entity": entity, "native": native(entity)}
            found += [
                TimeSeries(**own, metric="spans", type="rate", times=times, values=spans / lengths[kept]),
                TimeSeries(**own, metric="span_errors", type="rate", times=times, values=errors / lengths[kept]),
                TimeSeries(
                    **own, metric="span_seconds", type="gauge", times=times[busy], values=seconds[busy] / spans[busy]
                ),
            ]
    return found
