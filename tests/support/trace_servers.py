"""Stand-ins for Jaeger's query service and Tempo's query frontend, after their API docs and source.

with serving(Jaeger(spans)) as server:  # server.url
"""

import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from tests.support.spans import as_jaeger, as_otlp, by_trace, hexed, jaeger_tags

_TEXT = {"Content-Type": "text/plain"}
_UNITS = {"us": 1, "ms": 1_000, "s": 1_000_000}


def _asked(request):
    parts = urlsplit(request.path)
    return parts.path, dict(parse_qsl(parts.query))


def _micros(duration):
    number, unit = re.fullmatch(r"([0-9]+)(us|ms|s)", duration).groups()
    return int(number) * _UNITS[unit]


@dataclass
class Jaeger:
    """Searches as its Elasticsearch storage does: one span must match, and the newest matches come first."""

    spans: list
    tenant: str | None = None
    has_old_routes: bool = True
    broken: str | None = None  # a service whose searches fail

    def __post_init__(self):
        self.traces = by_trace(self.spans)

    def __call__(self, request):
        path, asked = _asked(request)
        if self.tenant and (tenant := request.headers.get("x-tenant")) != self.tenant:
            return 401, b"unknown tenant" if tenant else b"missing tenant header", _TEXT
        services = sorted({one.resource["service.name"] for one in self.spans} | {"jaeger-all-in-one"})
        if path == "/api/services" and self.has_old_routes:
            return 200, {"data": services, "total": len(services), "limit": 0, "offset": 0, "errors": None}
        if path == "/api/v3/services":
            return 200, {"services": services}
        if path != "/api/traces":
            return 200, b"<!doctype html><title>Jaeger UI</title>", {"Content-Type": "text/html"}
        if not asked.get("service"):
            return self._error(400, "parameter 'service' is required")
        if asked["service"] == self.broken:
            return self._error(500, "search services failed: all shards failed")
        try:
            start, end, limit = int(asked["start"]), int(asked["end"]), int(asked.get("limit", 100))
            least, tags = _micros(asked.get("minDuration", "0s")), json.loads(asked.get("tags", "{}"))
        except (ValueError, AttributeError) as error:
            return self._error(400, f"unable to parse param: {error}")
        matches = [
            one
            for one in self.spans
            if start <= one.span.start * 1e6 <= end
            and one.resource["service.name"] == asked["service"]
            and one.micros[1] >= least
            and all(str(jaeger_tags(one).get(key)).lower() == value for key, value in tags.items())
        ]
        found = list(dict.fromkeys(one.trace for one in sorted(matches, key=lambda one: -one.span.start)))[:limit]
        return 200, as_jaeger([one for trace in found for one in self.traces[trace]])

    @staticmethod
    def _error(code, message):
        return code, {"data": None, "total": 0, "limit": 0, "offset": 0, "errors": [{"code": code, "msg": message}]}


_SERVICE = r'resource\.service\.name = ("(?:[^"\\]|\\.)*")'
_TRACEQL = re.compile(
    rf"\{{ (?P<names>\({_SERVICE}(?: \|\| {_SERVICE})*\))?(?: && )?(?P<error>status = error)?(?: && )?"
    r"(?:duration > (?P<least>[0-9]+ms))? \}"
)


@dataclass
class Tempo:
    """Gives the first traces that overlap the range, in no useful order. It knows only the TraceQL that we send."""

    spans: list
    tenant: str | None = None
    has_v2: bool = True
    max_spans: int = 10_000  # stands for max_bytes_per_trace
    max_limit: int = 0
    max_hours: int = 168

    def __post_init__(self):
        self.traces = dict(sorted(by_trace(self.spans).items(), key=lambda item: hexed(item[0])))
        self.times = {
            trace: (min(one.span.start for one in own), max(one.span.start + one.span.duration for one in own))
            for trace, own in self.traces.items()
        }

    def __call__(self, request):
        path, asked = _asked(request)
        if self.tenant and "x-scope-orgid" not in request.headers:
            return 401, b"no org id", _TEXT
        if path == "/api/status/buildinfo":
            return 200, {"version": "2.8.1"}
        if not (asked.get("start", "").isdecimal() and asked.get("end", "").isdecimal()):
            return 400, b"invalid start", _TEXT
        start, end = int(asked["start"]), int(asked["end"])
        if end <= start:
            return 400, f"http parameter start must be before end. received start={start} end={end}".encode(), _TEXT
        is_own = not self.tenant or request.headers["x-scope-orgid"] == self.tenant
        held = [trace for trace, (first, last) in self.times.items() if is_own and first <= end and last >= start]
        if found := re.fullmatch(r"/api(/v2)?/traces/([0-9a-f]+)", path):
            return self._trace(found[2].zfill(32), held, bool(found[1]))
        if end - start > self.max_hours * 3600:
            return 400, f"range specified by start and end exceeds {self.max_hours}h0m0s".encode(), _TEXT
        if path == "/api/search/tag/service.name/values":
            names = sorted({one.resource["service.name"] for trace in held for one in self.traces[trace]})
            return 200, {"tagValues": names} if names else {"metrics": {}}
        return self._search(asked, held) if path == "/api/search" else (404, b"404 page not found", _TEXT)

    def _trace(self, trace, held, is_v2):
        spans = self.traces[trace] if trace in held else []
        written = as_otlp(spans[: self.max_spans], as_protobuf=True)
        if is_v2 and self.has_v2:
            return 200, {"trace": written, **({"status": "PARTIAL"} if len(spans) > self.max_spans else {})}
        if is_v2 or not spans:
            return 404, b"404 page not found", _TEXT
        if len(spans) > self.max_spans:
            return 500, b"trace exceeds max size", _TEXT
        return 200, {"batches": written["resourceSpans"]}

    def _search(self, asked, held):
        limit = int(asked.get("limit", 20))
        if self.max_limit and limit > self.max_limit:
            return 400, f"limit {limit} exceeds max limit {self.max_limit}".encode(), _TEXT
        if not (query := _TRACEQL.fullmatch(asked["q"])):
            return 400, b"invalid TraceQL query: parse error", _TEXT
        names = [json.loads(name) for name in re.findall(_SERVICE, query["names"] or "")]
        least = _micros(query["least"]) if query["least"] else -1

        def matches(one):
            is_named = not names or one.resource["service.name"] in names
            return is_named and (one.is_error or not query["error"]) and one.micros[1] > least

        found = [trace for trace in held if any(map(matches, self.traces[trace]))][:limit]
        traces = [{"traceID": t.lstrip("0"), "startTimeUnixNano": str(round(self.times[t][0] * 1e9))} for t in found]
        return 200, {**({"traces": traces} if traces else {}), "metrics": {"completedJobs": 1, "totalJobs": 1}}
