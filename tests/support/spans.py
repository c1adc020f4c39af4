"""A shop's requests as spans, and the same spans as each format and each shipper writes them."""

import base64
import csv
import hashlib
import io
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ops_rca_connectors.traces.model import Span

START = 1_772_618_400  # 2026-03-04 10:00 UTC
ONSET, END = START + 300, START + 600
ODD = 'a "b" \\ || {c}'  # a service whose name is syntax in every query language


@dataclass(frozen=True)
class Sent:
    """A span as its SDK sends it, and what a connector should make of it."""

    trace: str
    span: Span
    attributes: dict = field(default_factory=dict)
    has_status: bool = True  # without one, only the attributes show that it failed
    namespace: str = "shop"

    @property
    def resource(self):
        span = self.span
        service = span.entity.rpartition("/")[2]
        return {"service.name": service, "k8s.pod.name": span.replica, "k8s.namespace.name": self.namespace}

    @property
    def is_error(self):
        return self.span.failed and self.has_status

    @property
    def micros(self):
        return round(self.span.start * 1e6), round(self.span.duration * 1e6)


def hexed(text, length=16):
    return hashlib.sha256(str(text).encode()).hexdigest()[:length]


def sent(trace, name, parent, entity, start, duration, kind, attributes=None, **more):
    span = Span(
        id=hexed((trace, name)),
        parent=hexed((trace, parent)) if parent else "",
        entity=entity,
        name=name,
        start=round(start, 6),
        duration=duration,
        kind=kind,
        replica=f"pod-{hexed(entity, 4)}",
        **{key: more.pop(key) for key in ("failed", "peer", "error") if key in more},
    )
    return Sent(trace, span, attributes or {}, **more)


def checkout(number, start, fails=False, seconds=0.8):
    """It lasts longer than the time between two requests, so every edge of a window cuts one."""
    trace = ("00" if number % 49 == 0 else "") + hexed(number, 32)
    trace, error = trace[:32], {"failed": True, "error": "no price"} if fails else {}
    unavailable = {"failed": True, "error": "HTTP 503", "has_status": False} if fails else {}
    status, to_cart = (
        {"http.response.status_code": 503 if fails else 200},
        {"server.address": "cart", "server.port": 80},
    )
    return [
        sent(trace, "POST /checkout", None, "gateway", start, seconds, "server", status, **unavailable),
        sent(trace, "POST", "POST /checkout", "gateway", start + 0.01, 0.7, "client", to_cart, peer="cart:80", **error),
        sent(trace, "POST /total", "POST", "cart", start + 0.02, 0.6, "server", **error),
        sent(trace, "add up", "POST /total", "cart", start + 0.3, 0.125, "internal"),
        sent(trace, "GET", "POST /total", "cart", start + 0.55, 0.002, "client", {"db.system": "redis"}, peer="redis"),
    ]


def shop():
    """Two checkouts a second, of which a fifth fail from the onset on; one very slow; a rare job; a staging copy."""
    spans = []
    for number in range(2 * (END - START)):
        start = START + number / 2 + 0.25
        spans += checkout(number, start, start > ONSET and number % 5 == 0, 9.0 if number == 333 else 0.8)
    for number in range(20):
        trace, start = hexed(("job", number), 32), START + 30 * number + 7
        spans.append(sent(trace, "nightly", None, ODD, start, 0.25, "consumer"))
        trace = hexed(("copy", number), 32)
        spans.append(sent(trace, "POST /total", None, "staging/cart", start, 0.5, "server", namespace="staging"))
    return spans


def by_trace(spans):
    traces = {}
    for one in spans:
        traces.setdefault(one.trace, []).append(one)
    return traces


def iso(micros):
    return datetime.fromtimestamp(micros / 1e6, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def as_csv(spans):
    out = io.StringIO()
    rows = csv.writer(out, lineterminator="\n")
    names = "timestamp duration entity name trace_id span_id parent_id kind error peer replica error_message"
    rows.writerow(names.split())
    for one in spans:
        span = one.span
        row = [span.start, span.duration, span.entity, span.name, one.trace, span.id, span.parent, span.kind]
        rows.writerow([*row, int(span.failed), span.peer, span.replica, span.error])
    return out.getvalue()


def _pairs(attributes):
    return [
        {"key": key, "value": {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}}
        for key, value in attributes.items()
    ]


def as_otlp(spans, as_protobuf=False):
    """`as_protobuf`: with ids in base64 and enumerations by name, as protobuf's own JSON has them."""

    def spelt(identifier):
        return base64.b64encode(bytes.fromhex(identifier)).decode() if as_protobuf else identifier

    groups = {}
    for one in spans:
        span, (start, length) = one.span, one.micros
        number = ("internal", "server", "client", "producer", "consumer").index(span.kind) + 1
        status = {"code": "STATUS_CODE_ERROR" if as_protobuf else 2, "message": span.error}
        written = {
            "traceId": spelt(one.trace),
            "spanId": spelt(span.id),
            **({"parentSpanId": spelt(span.parent)} if span.parent else {}),
            "name": span.name,
            "kind": f"SPAN_KIND_{span.kind.upper()}" if as_protobuf else number,
            "startTimeUnixNano": str(start * 1000),
            "endTimeUnixNano": str((start + length) * 1000),
            "attributes": _pairs(one.attributes),
            "status": status if one.is_error else {},
        }
        groups.setdefault(tuple(one.resource.items()), []).append(written)
    return {
        "resourceSpans": [
            {"resource": {"attributes": _pairs(dict(resource))}, "scopeSpans": [{"scope": {}, "spans": written}]}
            for resource, written in groups.items()
        ]
    }


def jaeger_tags(one):
    error = {"error": True, "otel.status_code": "ERROR", "otel.status_description": one.span.error}
    return {"span.kind": one.span.kind, **one.attributes, **(error if one.is_error else {})}


def _listed(tags, as_text=False):
    kinds = {bool: "bool", int: "int64", str: "string"}
    return [
        {"key": k, "type": kinds[type(v)], "value": str(v).lower() if as_text and not isinstance(v, str) else v}
        for k, v in tags.items()
    ]


def _jaeger_span(one):
    parent = [{"refType": "CHILD_OF", "traceID": one.trace, "spanID": one.span.parent}] if one.span.parent else []
    times = dict(zip(("startTime", "duration"), one.micros, strict=True))
    return {"traceID": one.trace, "spanID": one.span.id, "operationName": one.span.name, "references": parent, **times}


def _process(one, as_text=False):
    tags = dict(one.resource)
    return {"serviceName": tags.pop("service.name"), "tags": _listed(tags, as_text)}


def as_jaeger(spans):
    traces = []
    for trace, own in by_trace(spans).items():
        keys = {entity: f"p{n}" for n, entity in enumerate(dict.fromkeys(one.span.entity for one in own), 1)}
        written = [
            _jaeger_span(one) | {"tags": _listed(jaeger_tags(one)), "logs": [], "processID": keys[one.span.entity]}
            for one in own
        ]
        processes = {keys[one.span.entity]: _process(one) for one in own}
        traces.append({"traceID": trace, "spans": written, "processes": processes, "warnings": None})
    return {"data": traces, "total": 0, "limit": 0, "offset": 0, "errors": None}


def as_zipkin(spans):
    return [
        {
            "traceId": one.trace,
            "id": one.span.id,
            **({"parentId": one.span.parent} if one.span.parent else {}),
            **({} if one.span.kind == "internal" else {"kind": one.span.kind.upper()}),
            "name": one.span.name,
            **dict(zip(("timestamp", "duration"), one.micros, strict=True)),
            "localEndpoint": {"serviceName": one.resource["service.name"]},
            "tags": {key: str(value) for key, value in (one.resource | one.attributes).items()}
            | ({"error": one.span.error} if one.is_error else {}),
        }
        for one in spans
    ]


def _at(prefix, attributes):
    return {prefix + key.replace(".", "@"): value for key, value in attributes.items()}


def in_jaeger(one):
    own = {"tags": _listed(jaeger_tags(one), True), "logs": [], "process": _process(one, True)}
    return _jaeger_span(one) | own | {"startTimeMillis": one.micros[0] // 1000}


def in_jaeger_as_fields(one):
    process = {"serviceName": one.resource["service.name"], "tags": [], "tag": _at("", one.resource)}
    return in_jaeger(one) | {"tags": [], "tag": _at("", jaeger_tags(one)), "process": process}


def _named_as_in_otlp(one):
    span, (start, length) = one.span, one.micros
    ids = {"traceId": one.trace, "spanId": span.id, "parentSpanId": span.parent}
    return {**ids, "name": span.name, "startTime": iso(start), "endTime": iso(start + length)}


def in_data_prepper(one):
    return _named_as_in_otlp(one) | {
        "kind": f"SPAN_KIND_{one.span.kind.upper()}",
        "serviceName": one.resource["service.name"],
        "durationInNanos": one.micros[1] * 1000,
        "status.code": 2 * one.is_error,
        "status.message": one.span.error * one.is_error,
        **_at("span.attributes.", one.attributes),
        **_at("resource.attributes.", one.resource),
    }


def _status(one):
    return {"code": "Error", "message": one.span.error} if one.is_error else {"code": "Unset"}


def in_opensearch_exporter(one):
    own = {"kind": one.span.kind.title(), "status": _status(one), "attributes": one.attributes}
    return _named_as_in_otlp(one) | own | {"resource": one.resource, "@timestamp": "0001-01-01T00:00:00Z"}


def in_elasticsearch_exporter(one):
    span, (start, length) = one.span, one.micros
    return {
        "@timestamp": f"{start // 1000}.{start % 1000 * 1000}",
        "trace_id": one.trace,
        "span_id": span.id,
        **({"parent_span_id": span.parent} if span.parent else {}),
        "name": span.name,
        "kind": span.kind.title(),
        "duration": length * 1000,
        "attributes": one.attributes,
        "status": _status(one),
        "resource": {"attributes": one.resource},
    }


def in_apm(one):
    span, (start, length) = one.span, one.micros
    part = "transaction" if span.kind in ("server", "consumer") else "span"
    own = {"id": span.id, "name": span.name, "duration": {"us": length}}
    own["type"] = "messaging" if span.kind == "consumer" else "request"
    status = one.attributes.get("http.response.status_code")
    return {
        "@timestamp": iso(start),
        "timestamp": {"us": start},
        "processor": {"event": part},
        "trace": {"id": one.trace},
        **({"parent": {"id": span.parent}} if span.parent else {}),
        part: own | ({"destination": {"service": {"resource": span.peer}}} if span.peer else {}),
        "event": {"outcome": "failure" if span.failed else "success"},
        "service": {"name": one.resource["service.name"]},
        "kubernetes": {"namespace": one.namespace, "pod": {"name": span.replica}},
        **({"http": {"response": {"status_code": status}}} if status else {}),
    }


def _mapping(keywords="*", kind="string", **properties):
    template = {"match_mapping_type": kind, "path_match": keywords, "mapping": {"type": "keyword"}}
    types = {name: {"type": one} if isinstance(one, str) else one for name, one in properties.items()}
    return {"dynamic_templates": [{"keywords": template}], "properties": types}


_TAGS = {"type": "nested", "dynamic": False, "properties": {"key": {"type": "keyword"}, "value": {"type": "keyword"}}}
_JAEGER = _mapping(
    kind="*",
    startTime="long",
    duration="long",
    startTimeMillis={"type": "date", "format": "epoch_millis"},
    tags=_TAGS,
    tag="object",
    logs={"type": "nested", "dynamic": False},
    references={"type": "nested", "dynamic": False},
    process={"properties": {"tags": _TAGS, "tag": {"type": "object"}}},
)
# Each shipper's index, its document of a span, and the parts of its template that matter.
SHIPPERS = {
    "jaeger": ("jaeger-span-2026-03-04", in_jaeger, _JAEGER),
    "jaeger-fields": ("jaeger-span-2026-03-04", in_jaeger_as_fields, _JAEGER),
    "data-prepper": (
        "otel-v1-apm-span-000001",
        in_data_prepper,
        _mapping(startTime="date_nanos", endTime="date_nanos"),
    ),
    "opensearch-exporter": ("ss4o_traces-default-namespace", in_opensearch_exporter, {}),
    "elasticsearch-exporter": ("traces-generic.otel", in_elasticsearch_exporter, _mapping(**{"@timestamp": "date"})),
    "apm": ("traces-apm-default", in_apm, _mapping(**{"@timestamp": "date"})),
}
