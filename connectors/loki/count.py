"""Count lines on the server, exactly, in steps that run from the window's start."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ops_rca_connectors.http import SourceError
from ops_rca_connectors.loki import logql
from ops_rca_connectors.loki.api import Api, bounds
from ops_rca_connectors.query import LogCount

MAX_POINTS = 10_000  # per request; Loki refuses more than 11,000
_TIME = ' | label_format ops_rca_time="{{__timestamp__ | unixEpochMillis}}" | unwrap ops_rca_time'


class Tally(NamedTuple):
    counts: NDArray[np.float64]
    moments: list[float]  # of the first and the last line


class Grid:
    """The steps of a query, in milliseconds. A range of Loki's leaves out its start and takes in its end."""

    def __init__(self, query: LogCount) -> None:
        self.start, self.end = bounds(query.window)
        self.width = max(round(query.step * 1000), 1)
        self.steps = max(math.ceil(query.window.length / query.step), 1)

    def last_of(self, step: int) -> int:
        """The window is closed, so a line at its very end belongs to the last step."""
        return self.end if step == self.steps - 1 else self.start + (step + 1) * self.width - 1

    def over(self, lines: str, step: int) -> str:
        """One step's lines, for a query at the window's end."""
        last = min(self.last_of(step), self.end)
        return logql.ranged(lines, max(last - self.last_of(step - 1), 1), self.end - last)


def count(api: Api, queries: Sequence[str], grid: Grid) -> list[Tally]:
    """`queries` are log queries."""
    counts = np.zeros((len(queries), grid.steps))
    # The query frontend moves the moments of a query to multiples of its step. So ask at those, and shift the ranges.
    offset = -grid.last_of(0) % grid.width
    origin = grid.last_of(0) + offset
    whole = [f"sum(count_over_time({logql.ranged(lines, grid.width, offset)}))" for lines in queries]
    for first in range(0, grid.steps - 1, MAX_POINTS):
        last = min(first + MAX_POINTS, grid.steps - 1) - 1
        moments = origin + first * grid.width, origin + last * grid.width
        for place, moment, value in api.values_over(whole, *moments, grid.width):
            step, rest = divmod(moment - origin, grid.width)
            if rest:
                raise SourceError(f"{api.http.endpoint.url} counted at other moments than those asked for")
            if first <= step <= last:
                counts[place, step] = value
    tails = [f"sum(count_over_time({grid.over(lines, grid.steps - 1)}))" for lines in queries]
    for place, value in api.values_at(tails, grid.end).items():
        counts[place, -1] = value
    return [Tally(*both) for both in zip(counts, _moments(api, queries, counts, grid), strict=True)]


def _moments(api: Api, queries: Sequence[str], counts: NDArray[np.float64], grid: Grid) -> list[list[float]]:
    """Only the first and the last step with lines are searched again."""
    asked = [
        (place, f"{edge}({edge}_over_time({grid.over(lines + _TIME, int(steps[end]))}) by (ops_rca_none))")
        for place, lines in enumerate(queries)
        if len(steps := np.flatnonzero(counts[place]))
        for edge, end in (("min", 0), ("max", -1))
    ]
    moments: list[list[float]] = [[] for _ in queries]
    try:
        for number, value in api.values_at([expression for _, expression in asked], grid.end).items():
            moments[asked[number][0]].append(value / 1000)
    except SourceError as error:
        if error.status != 400:  # an older Loki lacks `unixEpochMillis`; its counts date a line to the step
            raise
    return moments
