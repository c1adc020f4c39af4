"""Answer trace queries from the spans in Elasticsearch or OpenSearch."""

import json
import shlex
import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import polars as pl

from ops_rca_connectors.elastic.connector import ElasticConnector
from ops_rca_connectors.elastic.dsl import all_of
from ops_rca_connectors.elastic.transport import Json, shortfalls
from ops_rca_connectors.identity import Sighting
from ops_rca_connectors.live import MALFORMED, NothingThere, covers
from ops_rca_connectors.query import SpanCount, Window
from ops_rca_connectors.reading import Reading
from ops_rca_connectors.traces import counting, elastic_counts, sampling
from ops_rca_connectors.traces.conventions import Row
from ops_rca_connectors.traces.elastic_counts import Copy
from ops_rca_connectors.traces.elastic_layout import SpanLayout, discover
from ops_rca_connectors.traces.live import Draw, LiveTraces, Search, settled

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

MAX_TRACES = 5_000
PAGE = sampling.TRACE_SPANS  # also the most that a server gives
MARGIN_SECONDS = 3_600  # around the window, for the rest of a trace
_UNREAD = ["span.stacktrace", "*stacktrace", "*statement", "*query.text", "links", "*.headers", "instrumentationScope"]


class ElasticSpans(LiveTraces):
    """Shares the connection, and so the limits, of the connector for the same server's logs."""

    def __init__(self, logs: ElasticConnector, metrics: "PrometheusConnector | None" = None) -> None:
        super().__init__(f"{logs.name} spans", logs.http, MAX_TRACES, logs.identity, metrics)
        self._transport, self._pattern = logs.transport, logs.options.span_index or logs.options.index
        self.indices = tuple(part.strip() for part in self._pattern.split(","))
        self.is_optional = not logs.options.span_index
        self._lock = threading.RLock()
        self._layouts: list[SpanLayout] | None = None
        self._copies: dict[Window, dict[SpanLayout, list[Copy]]] = {}
        self._warnings: list[str] = []

    def is_there(self) -> bool:
        with self._lock:
            if self._layouts is None:
                self._layouts = discover(self._transport, self._pattern)
            return bool(self._layouts)

    def close(self) -> None:
        """The connection belongs to the logs."""

    @property
    def layouts(self) -> list[SpanLayout]:
        if not self.is_there():
            raise NothingThere(f"no index of {self._pattern!r} in {self.http.endpoint.url} holds spans")
        return self._layouts or []

    def _about(self) -> dict[str, str]:
        return {"indices": ", ".join(f"{one.index} ({one.form.title})" for one in self.layouts)[:300]}

    def _ask(self, warnings: list[str], layout: SpanLayout, body: Json) -> Json:
        answer = self._transport.search(layout.index, {"size": 0, "track_total_hits": False, **body})
        warnings += shortfalls(answer)
        return answer

    def _services(self, window: Window) -> list[Sighting]:
        return [copy.seen for copies in self._copies_in(window).values() for copy in copies]

    def _copies_in(self, window: Window) -> dict[SpanLayout, list[Copy]]:
        with self._lock:
            if known := next((seen for seen in self._copies if covers(seen, window)), None):
                return self._copies[known]
            found = {}
            for layout in self.layouts:
                found[layout], has_more = elastic_counts.copies_in(partial(self._ask, self._warnings), layout, window)
                self._warnings += ["there are too many services; the quietest are not seen"] * has_more
                if layout.left_out:
                    self._warnings.append(f"{layout.left_out} older indices were not searched; narrow `span_index`")
            self._copies[window] = found
            return found

    def _search(self, search: Search, draw: Draw) -> list[str]:
        draw.shortfalls += self._warnings
        found = []
        for layout in self.layouts:
            if search.slower_than and not layout.form.duration:
                continue
            # Ids are random, so the lowest are a fair lot, whatever the number of a trace's spans.
            trace = layout.field(layout.form.trace)
            body = {"query": _matching(layout, search), "sort": [trace], "collapse": {"field": trace}, "_source": False}
            hits = self._ask(draw.shortfalls, layout, body | {"size": search.limit})["hits"]["hits"]
            found += [str(hit["sort"][0]) for hit in hits if hit["sort"][0]]
        new = draw.claim(found)
        # A trace may lie in several layouts, as when a mapping changed at midnight.
        parts = [self._fetch(layout, new, draw) for layout in self.layouts]
        for trace in new:
            if all(trace in part for part in parts):
                draw.rows[trace] = [row for part in parts for row in part[trace]]
        return found

    def _fetch(self, layout: SpanLayout, traces: Sequence[str], draw: Draw) -> dict[str, list[Row]]:
        """The spans of each trace that could be read whole."""
        field, left, whole = layout.field(layout.form.trace), sorted(traces), dict[str, list[Row]]()
        period = layout.spans_in(Window(start=draw.window.start - MARGIN_SECONDS, end=draw.window.end + MARGIN_SECONDS))
        while left and sum(map(len, whole.values())) < sampling.SPANS:
            query = all_of([period, {"terms": {field: left}}])
            body = {"query": query, "sort": [field], "size": PAGE, "_source": {"excludes": _UNREAD}}
            hits = self._ask(draw.shortfalls, layout, body)["hits"]["hits"]
            page: dict[str, list[Row]] = {trace: [] for trace in left}
            for hit in hits:
                try:
                    page[hit["sort"][0]].append(layout.form.read(hit["_source"]))
                except MALFORMED:
                    draw.shortfalls.append(f"some documents of {layout.index[:100]} could not be read as spans")
            # A full page may end in the middle of a trace.
            done = left.index(hits[-1]["sort"][0]) if len(hits) == PAGE else len(left)
            whole |= {trace: page[trace] for trace in left[:done]}
            if not done:
                draw.shortfalls.append(f"traces of over {PAGE:,} spans were left out")
            left = left[max(done, 1) :]
        return whole

    def _native(self, search: Search) -> str:
        return "\n".join(self._pasteable(layout, _matching(layout, search)) for layout in self.layouts)

    def _pasteable(self, layout: SpanLayout, query: Json, action: str = "_search") -> str:
        url = f"{self.http.endpoint.url}/{quote(layout.index, safe=',*')}/{action}"
        return shlex.join(["curl", url, "-H", "Content-Type: application/json", "-d", json.dumps({"query": query})])

    def _count(self, query: SpanCount) -> Reading:
        steps, window = counting.steps_of(query), settled(query.window)
        if not steps or steps > elastic_counts.MAX_BUCKETS:
            return Reading.lacking(query, self.name, "failed", f"a step of {query.step:g} s is too fine")
        copies, owners = self._copies_in(query.window), self.discovery.catalog(query.window).owners
        warnings = list(self._warnings)
        ask = partial(self._ask, warnings)
        work = [(layout, batch) for layout, own in copies.items() for batch in elastic_counts.batches(own, steps)]
        answers = self.http.each(lambda one: list(elastic_counts.totals(ask, *one, window, query.step)), work)
        rows = [(owners[seen], min(step, steps - 1), *figures) for found in answers for seen, step, *figures in found]
        if not rows:
            raise NothingThere(f"{self.name} has no spans of a server or a consumer at that time")
        natives: dict[str, list[str]] = {}
        for layout, own in copies.items():
            for copy in own:
                served = all_of([copy.spans, layout.serving(), layout.spans_in(window)])
                natives.setdefault(owners[copy.seen], []).append(self._pasteable(layout, served, "_count"))
        totals = pl.DataFrame(rows, counting.TOTALS, orient="row")
        series = counting.series_of(totals, query, window, lambda entity: "\n".join(natives[entity]))
        gaps = [self._gap("partial", f"{self.name}: {text}") for text in dict.fromkeys(warnings)][:3]
        gaps += self._over(len(series), query.limit, "series")
        native = "\n".join(self._pasteable(one, all_of([one.serving(), one.spans_in(window)])) for one in copies)
        return self._answer(query, bool(series), gaps, series=series[: query.limit], native=native)


def _matching(layout: SpanLayout, search: Search) -> Json:
    filters = [layout.spans_in(search.window)]
    if search.services:
        filters.append(layout.of_services(search.services))
    if search.failed:
        filters.append(layout.failed())
    if search.slower_than and (duration := layout.form.duration):
        filters.append({"range": {duration[0]: {"gt": round(search.slower_than / duration[1])}}})
    return all_of(filters)
