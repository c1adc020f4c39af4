"""Queries, readings and the sources that answer them. Knows nothing about diagnosis."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ops_rca_connectors.base import Connector
    from ops_rca_connectors.errors import InputError
    from ops_rca_connectors.query import (
        Changes,
        Inventory,
        LogCount,
        LogPattern,
        LogSample,
        Movers,
        Neighbours,
        Query,
        Series,
        ToolCall,
        Window,
    )
    from ops_rca_connectors.reading import Change, Edge, Gap, LogLine, PatternCount, Reading, TimeSeries

__all__ = [
    "Change",
    "Changes",
    "Connector",
    "Edge",
    "Gap",
    "InputError",
    "Inventory",
    "LogCount",
    "LogLine",
    "LogPattern",
    "LogSample",
    "Movers",
    "Neighbours",
    "PatternCount",
    "Query",
    "Reading",
    "Series",
    "TimeSeries",
    "ToolCall",
    "Window",
]


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the pytest plugin do not pay for numpy and pydantic.
    if name in __all__:
        for module in ("errors", "query", "reading", "base"):
            if found := getattr(importlib.import_module(f"ops_rca_connectors.{module}"), name, None):
                return found
    raise AttributeError(name)


if __name__ == "connectors":  # imported from a checkout by the folder's name
    from ops_rca_aliases import stand_in

    stand_in(__name__)
