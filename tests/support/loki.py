"""A stand-in for Loki 3 behind its query frontend, with its default limits and its errors.

Written from docs/sources/reference/loki-http-api.md, pkg/loghttp/params.go, pkg/logql/range_vector.go and
pkg/querier/queryrange/splitters.go of grafana/loki.
"""

import json
import re
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

from ops_rca_connectors.loki.connector import LokiConnector
from ops_rca_connectors.loki.options import LokiOptions
from tests.support.logql import BadQuery, Logs, Parser, duration
from tests.support.proxies import serving

HOUR = 3600 * 10**9
LAYOUTS = ("promtail", "json", "otlp")


def entry(line, layout="promtail"):
    """A bundle's log line as a shipper sends it: the stream's labels, seconds, the line, and structured metadata."""
    at, entity, level, message = line["timestamp"], line["entity"], line.get("level"), line["message"]
    at = datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at
    metadata = {"detected_level": (level or "unknown").lower()}
    if layout == "promtail":
        return {"app": entity, "job": "varlogs", **({"level": level} if level else {})}, at, message, {}
    if layout == "json":
        labels = {"pod": f"{entity}-7f9c6d5b8-x2b4k", "container": "main", "service_name": "main", "namespace": "shop"}
        return labels, at, json.dumps({"ts": at, "log": {"level": level}, "msg": message}), metadata
    return {"service_name": entity}, at, message, metadata | ({"severity_text": level} if level else {})


@dataclass
class Loki:
    tenants: dict  # each one's entries. "fake" is the only tenant of a Loki that has `auth_enabled: false`.
    max_entries: int = 5000
    max_series: int = 500
    max_hours: int = 721
    warnings: list = field(default_factory=list)
    queries: list = field(default_factory=list)
    url: str = ""

    def __post_init__(self):
        self._streams = {}
        for tenant, entries in self.tenants.items():
            streams = defaultdict(list)
            for labels, at, line, metadata in entries:
                streams[frozenset(labels.items())].append((round(at * 10**6) * 1000, line, metadata))
            self._streams[tenant] = [(dict(key), sorted(own, key=lambda one: one[0])) for key, own in streams.items()]

    def answer(self, request):
        url = urlsplit(request.path)
        form = parse_qs(request.body.decode() or url.query)
        path = url.path.removeprefix("/loki/api/v1/")
        if path == "status/buildinfo":
            return 200, {"version": "3.5.0"}
        if path not in ("labels", "series", "query", "query_range"):
            return _plain(404, "404 page not found")
        if not (named := "fake" if "fake" in self.tenants else request.headers.get("x-scope-orgid")):
            return _plain(401, "no org id")
        tenants = named.split("|")
        streams = [
            (labels | ({"__tenant_id__": tenant} if len(tenants) > 1 else {}), entries)
            for tenant in tenants
            for labels, entries in self._streams.get(tenant, ())
        ]
        self.queries += [*form.get("query", ()), *form.get("match[]", ())]
        try:
            data = getattr(self, f"_{path}")(streams, {key: values[0] for key, values in form.items()}, form)
        except BadQuery as error:
            return _plain(400, str(error))
        return 200, {
            key: part for key, part in {"status": "success", "data": data, "warnings": self.warnings}.items() if part
        }

    def _bounds(self, form, hours):
        end = _moment(form.get("end"), time.time_ns())
        start = _moment(form.get("start"), end - hours * HOUR)
        if end < start:
            raise BadQuery("end timestamp must not be before or equal to start time")
        if end - start > self.max_hours * HOUR:
            raise BadQuery(f"the query time range exceeds the limit (query length: {(end - start) // HOUR}h)")
        return start, end

    def _indexed(self, streams, form):
        """The index knows when a stream's chunks begin and end, and nothing finer."""
        start, end = self._bounds(form, 6)
        return [labels for labels, entries in streams if entries[0][0] <= end and start <= entries[-1][0]]

    def _labels(self, streams, form, _):
        return sorted({name for labels in self._indexed(streams, form) for name in labels})

    def _series(self, streams, form, repeated):
        selectors = [Parser(text).query() for text in repeated.get("match[]", ())]
        return [labels for labels in self._indexed(streams, form) if any(one.selects(labels) for one in selectors)]

    def _query(self, streams, form, _):
        if isinstance(query := Parser(form.get("query", "")).query(), Logs):
            raise BadQuery("log queries are not supported as an instant query type")
        series = self._evaluated(query, streams, [_moment(form.get("time"), time.time_ns())])
        return {"resultType": "vector", "result": [{"metric": key, "value": values[0]} for key, values in series]}

    def _query_range(self, streams, form, _):
        query, (start, end) = Parser(form.get("query", "")).query(), self._bounds(form, 1)
        text = form.get("step", str(max((end - start) // 10**9 // 250, 1)))
        step = int(float(text) * 1e9) if re.fullmatch(r"[0-9.]+", text) else duration(text)
        if (end - start) // step > 11_000:
            raise BadQuery("exceeded maximum resolution of 11,000 points per time series")
        if isinstance(query, Logs):
            return {"resultType": "streams", "result": self._entries(query.run(streams, start, end), form)}
        # The frontend rounds the start down, and the end up, to multiples of the step.
        series = self._evaluated(query, streams, range(start - start % step, end + -end % step + 1, step))
        return {"resultType": "matrix", "result": [{"metric": key, "values": values} for key, values in series]}

    def _entries(self, found, form):
        if (limit := int(form.get("limit", 100))) > self.max_entries:
            raise BadQuery(
                "max entries limit per query exceeded, "
                f"limit > max_entries_limit_per_query ({limit} > {self.max_entries})"
            )
        streams = defaultdict(list)
        is_backward = form.get("direction", "backward").lower() == "backward"
        for at, line, labels in sorted(found, key=lambda one: one[0], reverse=is_backward)[:limit]:
            streams[frozenset(labels.items())].append([str(at), line])  # structured metadata joins the labels
        return [{"stream": dict(labels), "values": values} for labels, values in streams.items()]

    def _evaluated(self, query, streams, moments):
        if len(series := query(streams, moments)) > self.max_series:
            raise BadQuery(f"maximum of series ({self.max_series}) reached for a single query")
        return [
            (dict(labels), [[at // 10**6 / 1000, f"{value:.0f}"] for at, value in sorted(values.items())])
            for labels, values in series.items()
        ]


def _moment(text, default):
    if not text:
        return default
    if re.fullmatch(r"[0-9]+\.[0-9]+", text):
        return round(float(text) * 1000) * 10**6
    if not text.isdigit():
        return int(datetime.fromisoformat(text).timestamp() * 10**6) * 1000
    return int(text) * (10**9 if len(text) <= 10 else 1)


def _plain(status, text):
    return status, text.encode(), {"Content-Type": "text/plain; charset=utf-8"}


@contextmanager
def loki(entries, **limits):
    """`entries` are as `entry` gives them; a dict has those of each tenant, and then a request must name one."""
    server = Loki(entries if isinstance(entries, dict) else {"fake": entries}, **limits)
    with serving(server.answer) as front:
        server.url, server.seen = front.url, front.seen
        yield server


def loki_at(url, identity=None, metrics=None, **options):
    return LokiConnector(LokiOptions(url=url, **{"timeout": 60, **options}), identity, metrics)
