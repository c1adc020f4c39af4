"""Answer trace queries from Grafana Tempo. A search gives only ids, and each trace takes a request."""

import json
import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity, Sighting
from ops_rca_connectors.query import Window
from ops_rca_connectors.traces import otlp
from ops_rca_connectors.traces.live import WIDEST_SECONDS, Draw, LiveTraces, Search
from ops_rca_connectors.traces.options import TempoOptions
from ops_rca_connectors.traces.services import SERVICE

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

MARGIN_SECONDS = 3_600  # a lookup reads only the blocks of its range, and would give a part of a trace at the edge
_TOO_LARGE = "traces over its max_bytes_per_trace were left out"


class TempoConnector(LiveTraces):
    def __init__(
        self, options: TempoOptions, identity: Identity | None = None, metrics: "PrometheusConnector | None" = None
    ) -> None:
        super().__init__(options.name, Http(options), options.max_traces, identity, metrics)
        self._has_v2 = True

    def _about(self) -> dict[str, str]:
        version = ""
        with suppress(SourceError):
            version = self.http.json("GET", "/api/status/buildinfo").get("version", "")
        return {"server": f"Tempo {version}".strip() + f" at {self.http.endpoint.url}"}

    def _services(self, window: Window) -> list[Sighting]:
        span = _seconds(max(window.start, window.end - WIDEST_SECONDS + 2), window.end)
        answer = self.http.json("GET", f"/api/search/tag/{SERVICE}/values", params=span)
        return [Sighting(SERVICE, name) for name in answer.get("tagValues") or ()]

    def _search(self, search: Search, draw: Draw) -> list[str]:
        answer = self.http.json("GET", "/api/search", params=_parameters(search))
        # It finds the traces that overlap the range, which favours the slow ones, and drops an id's leading zeros.
        found = [
            one["traceID"].zfill(32)
            for one in answer.get("traces") or ()
            if search.window.start <= int(one.get("startTimeUnixNano", 0)) / 1e9 <= search.window.end
            and re.fullmatch(r"[0-9a-f]{1,32}", one["traceID"])
        ][: search.limit]
        for trace in draw.claim(found):
            try:
                if draw.is_late:
                    raise SourceError(f"{self.name} answers too slowly for a whole sample")
                self._fetch(trace, draw)
            except SourceError as error:
                if "exceeds max size" in str(error):
                    draw.shortfalls.append(_TOO_LARGE)
                elif error.status != 404:  # it was found a moment ago, and has expired since
                    draw.failures.append((str(error), search.window))
        return found

    def _fetch(self, trace: str, draw: Draw) -> None:
        answer = self._trace(trace, _seconds(draw.window.start - MARGIN_SECONDS, draw.window.end + MARGIN_SECONDS))
        if str(answer.get("status")).upper() == "PARTIAL":
            draw.shortfalls.append(_TOO_LARGE)
        else:
            draw.rows[trace] = [otlp.read_span(*found)._replace(trace=trace) for found in otlp.spans_in(answer)]

    def _trace(self, trace: str, span: dict[str, str | int]) -> Any:
        """The second version says when a trace is incomplete. Older servers lack it."""
        if self._has_v2:
            try:
                return self.http.json("GET", f"/api/v2/traces/{trace}", params=span | {"span_pruning": "false"})
            except SourceError as error:
                if error.status != 404:
                    raise
        answer = self.http.json("GET", f"/api/traces/{trace}", params=span)
        self._has_v2 = False
        return answer

    def _native(self, search: Search) -> str:
        return self._curl("/api/search", _parameters(search))


def _seconds(start: float, end: float) -> dict[str, str | int]:
    return {"start": max(math.floor(start), 1), "end": math.floor(end) + 1}


def _parameters(search: Search) -> dict[str, str | int]:
    # TraceQL quotes text as Go does, which reads JSON's escapes.
    names = " || ".join(f"resource.{SERVICE} = {json.dumps(one, ensure_ascii=False)}" for one in search.services)
    conditions = [f"({names})"] * bool(names) + ["status = error"] * search.failed
    if search.slower_than:
        conditions.append(f"duration > {math.ceil(search.slower_than * 1e3)}ms")
    span = _seconds(search.window.start, search.window.end)
    # Some of the results began before the range, and are not taken.
    return {"q": f"{{ {' && '.join(conditions)} }}", "limit": 2 * search.limit, "spss": 1, **span}
