"""A number that evidence quotes, and how to read it off the result of its query."""

from typing import Literal

from ops_rca_connectors.query import Frozen, Window

# Over the samples of a graph, except for `lines`, the count of a log query, and `series`, the lines of a graph.
# `events` is a rate added up over time, `rises` and `falls` count steps, and `departures` how often it
# moved away from its first value.
Statistic = Literal[
    "median", "mean", "max", "min", "p95", "last", "samples", "zeros", "nonzeros", "events", "rises", "falls",
    "departures", "series", "lines",
]  # fmt: skip


class Figure(Frozen):
    name: str
    value: float
    statistic: Statistic
    window: Window
    part: str = ""  # of a query with several lines, those whose label `part` begins so
    per: str = ""  # another part, by whose mean it is divided
    highest: float = 1  # the share of the samples that count, from the top; if negative, from the bottom
    skipping: tuple[Window, ...] = ()  # earlier episodes


def figure(name: str, value: float, statistic: Statistic, start: float, end: float, **how: object) -> Figure:
    window = Window(start=start, end=end)
    return Figure.model_validate({"name": name, "value": value, "statistic": statistic, "window": window, **how})
