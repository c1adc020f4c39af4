"""Answer trace queries from the JSON API of Jaeger's query service."""

import json
import math
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity, Sighting
from ops_rca_connectors.query import Window
from ops_rca_connectors.traces import jaeger_json
from ops_rca_connectors.traces.conventions import Row
from ops_rca_connectors.traces.live import Draw, LiveTraces, Search
from ops_rca_connectors.traces.options import JaegerOptions
from ops_rca_connectors.traces.services import SERVICE

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

_AGAIN = 4  # times as many traces, in a second search
_ITSELF = ("jaeger", "jaeger-query", "jaeger-all-in-one")  # it traces its own searches, ours among them


class JaegerConnector(LiveTraces):
    needs_service = True

    def __init__(
        self, options: JaegerOptions, identity: Identity | None = None, metrics: "PrometheusConnector | None" = None
    ) -> None:
        super().__init__(options.name, Http(options), options.max_traces, identity, metrics)

    def _about(self) -> dict[str, str]:
        return {"server": f"Jaeger at {self.http.endpoint.url}"}

    def _services(self, window: Window) -> list[Sighting]:
        try:
            names = self.http.json("GET", "/api/services")["data"]
        except SourceError as error:
            # A route that it lacks is answered with the page of its UI.
            if type(error) is not SourceError or error.status not in (404, None):
                raise
            names = self.http.json("GET", "/api/v3/services").get("services")
        return [Sighting(SERVICE, name) for name in names or () if name not in _ITSELF]

    def _search(self, search: Search, draw: Draw) -> list[str]:
        found, is_cut = self._begun(search, draw)
        # Long traces that began earlier can fill the answer, and leave next to none that count.
        if is_cut and len(found) < search.limit / _AGAIN and not draw.is_late:
            return self._begun(replace(search, limit=_AGAIN * search.limit), draw)[0]
        return found

    def _begun(self, search: Search, draw: Draw) -> tuple[list[str], bool]:
        answer = self.http.json("GET", "/api/traces", params=_parameters(search))
        draw.shortfalls += [str(error["msg"])[:200] for error in answer.get("errors") or ()]
        found: dict[str, list[Row]] = {}
        for span, resource in jaeger_json.spans_in(answer):
            row = jaeger_json.read_span(span, resource)
            found.setdefault(row.trace, []).append(row)
        draw.rows.update(found)
        # A full answer holds the traces with the newest spans, and a trace of many spans has many chances of that.
        # Only from the oldest such span on has it every trace that began.
        is_cut = len(found) >= search.limit > 1 and not (search.failed or search.slower_than)
        since = min(_newest_match(rows, search) for rows in found.values()) if is_cut else search.window.start
        begins = {trace: min(row.start for row in rows) for trace, rows in found.items()}
        return [trace for trace, start in begins.items() if start >= since], is_cut

    def _native(self, search: Search) -> str:
        return self._curl("/api/traces", _parameters(search))

    def _link(self, trace: str) -> str:
        return f"{self.http.endpoint.url}/trace/{quote(trace, safe='')}"


def _parameters(search: Search) -> dict[str, str | int]:
    parameters: dict[str, str | int] = {
        "service": search.services[0],
        "start": math.floor(search.window.start * 1e6),
        "end": math.ceil(search.window.end * 1e6),
        "limit": search.limit,
        "raw": "true",  # else it may shift spans, to make up for clocks that differ
    }
    if search.failed:
        parameters["tags"] = json.dumps({"error": "true"})
    if search.slower_than:
        parameters["minDuration"] = f"{math.ceil(search.slower_than * 1e6)}us"
    return parameters


def _newest_match(rows: list[Row], search: Search) -> float:
    starts = (row.start for row in rows if row.resource.get(SERVICE) in search.services)
    return max((start for start in starts if start <= search.window.end), default=search.window.start)
