"""Loki's HTTP API. Times are whole milliseconds here, and windows are closed."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.loki import logql
from ops_rca_connectors.query import Window

Direction = Literal["forward", "backward"]
Labels = dict[str, str]

_PART = "ops_rca_part"
_MAX_PARTS, _MAX_CHARS = 20, 60_000  # of one query; Loki takes 128 kB
_ENTRY_LIMIT = re.compile(r"max entries limit.*\([0-9]+ > ([0-9]+)\)")


class Entry(NamedTuple):
    nanoseconds: int
    line: str
    labels: Labels  # the stream's, and the entry's structured metadata


class Page(NamedTuple):
    entries: list[Entry]
    is_full: bool  # Loki never says that it cut an answer, so a full one counts as cut


def bounds(window: Window) -> tuple[int, int]:
    """The first and the last millisecond."""
    return math.ceil(window.start * 1000 - 0.01), math.floor(window.end * 1000 + 0.01)


class Api:
    """Make one for each piece of work: `warnings` collects why its answers may be short."""

    def __init__(self, http: Http) -> None:
        self.http = http
        self.warnings: list[str] = []
        self._most_entries = math.inf

    def version(self) -> str:
        with suppress(SourceError):  # a gateway may not pass this on
            return str(self.http.json("GET", "/loki/api/v1/status/buildinfo").get("version", ""))
        return ""

    def labels(self, window: Window) -> list[str]:
        return list(self._data("GET", "labels", params=_span(window)) or ())

    def series(self, selectors: Sequence[str], window: Window) -> list[Labels]:
        return list(self._data("POST", "series", data={"match[]": selectors, **_span(window)}) or ())

    def entries(self, query: str, window: Window, limit: int, direction: Direction = "backward") -> Page:
        limit = int(min(limit, self._most_entries))
        form = {"query": query, "limit": limit, "direction": direction, **_span(window)}
        try:
            streams = self._data("POST", "query_range", data=form)["result"]
        except SourceError as error:
            if not (found := _ENTRY_LIMIT.search(str(error))) or not 0 < int(found[1]) < limit:
                raise
            self._most_entries = int(found[1])
            return self.entries(query, window, limit, direction)
        # Entries are in order only within a stream.
        entries = [Entry(int(at), line, one["stream"]) for one in streams for at, line, *_ in one["values"]]
        return Page(sorted(entries, key=lambda entry: entry[:2]), len(entries) >= limit)

    def values_at(self, expressions: Sequence[str], moment: int) -> dict[int, float]:
        """The value of each expression that has one, by its place."""
        form = {"time": _nanoseconds(moment)}
        return {place: float(row["value"][1]) for place, row in self._rows("query", expressions, form)}

    def values_over(
        self, expressions: Sequence[str], start: int, end: int, step: int
    ) -> Iterator[tuple[int, int, float]]:
        """An expression's place, a moment, and its value then."""
        form = {"start": _nanoseconds(start), "end": _nanoseconds(end), "step": f"{step}ms"}
        for place, row in self._rows("query_range", expressions, form):
            yield from ((place, round(float(at) * 1000), float(value)) for at, value in row["values"])

    def _rows(self, path: str, expressions: Sequence[str], form: dict[str, str]) -> Iterator[tuple[int, Any]]:
        size = max(min(_MAX_PARTS, _MAX_CHARS // max(map(len, expressions), default=1)), 1)
        for first in range(0, len(expressions), size):
            query = logql.side_by_side(expressions[first : first + size], _PART)
            for row in self._data("POST", path, data={"query": query, **form})["result"]:
                yield first + int(row["metric"][_PART]), row

    def _data(self, method: str, path: str, **arguments: Any) -> Any:
        answer = self.http.json(method, f"/loki/api/v1/{path}", **arguments)
        if answer["status"] != "success":
            raise SourceError(f"{self.http.endpoint.url} did not answer with success")
        self.warnings += [str(text)[:200] for text in answer.get("warnings") or ()]
        return answer.get("data")  # an empty list is left out


def _span(window: Window) -> dict[str, str]:
    start, end = bounds(window)
    return {"start": _nanoseconds(start), "end": _nanoseconds(max(start, end + 1))}  # Loki's end is exclusive


def _nanoseconds(milliseconds: int) -> str:
    """Loki reads up to ten digits as seconds, and more as nanoseconds."""
    return f"{max(milliseconds, 0) * 10**6:011d}"
