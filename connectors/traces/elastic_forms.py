"""The forms in which shippers store a span in Elasticsearch or OpenSearch, and how each is read."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ops_rca_connectors.files.formats.records import leaves
from ops_rca_connectors.traces import jaeger_json
from ops_rca_connectors.traces.conventions import Row, row_of

Json = dict[str, Any]


@dataclass(frozen=True)
class Form:
    title: str
    marks: tuple[str, ...]  # with `trace`, `time` and `service`, the fields that tell its indices from any others
    trace: str
    time: str
    service: str
    read: Callable[[Json], Row]
    duration: tuple[str, float] | None  # the field of a serving span, and its unit in seconds
    attributes: tuple[str, ...]  # what stands before the key of a span's attribute
    resource: tuple[str, ...]
    not_in: str = r"archive"  # indices that share its mapping and hold something else, or copies

    @property
    def fields(self) -> tuple[str, ...]:
        return (self.trace, self.time, self.service, *self.marks)


def _flat(source: Json) -> Json:
    """A document may spell `a.b` as one key or as nested objects, and Data Prepper writes `a@b`."""
    return {re.sub(r"(?<=.)@", ".", ".".join(path)): value for path, value in leaves(source)}


def _under(flat: Json, *prefixes: str) -> Json:
    return {key[len(prefix) :]: value for prefix in prefixes for key, value in flat.items() if key.startswith(prefix)}


def _seconds(moment: object) -> float:
    # The Elasticsearch exporter writes milliseconds, a point, and the nanoseconds without their leading zeros.
    if found := re.fullmatch(r"([0-9]+)(?:\.([0-9]{1,6}))?", str(moment)):
        return (int(found[1]) * 1000 + int(found[2] or 0) // 1000) / 1e6
    return datetime.fromisoformat(str(moment)).timestamp()


def _jaeger(source: Json) -> Row:
    return jaeger_json.read_span(source, jaeger_json.resource_of(source["process"]))


def _open_telemetry(source: Json) -> Row:
    """Data Prepper's documents and those of the collector's two exporters differ only in their names."""
    flat = _flat(source)
    start = _seconds(flat.get("startTime") or flat["@timestamp"])
    nanoseconds = flat.get("durationInNanos", flat.get("duration"))
    ids = ("traceId", "spanId", "parentSpanId") if "traceId" in flat else ("trace_id", "span_id", "parent_span_id")
    service = {"service.name": flat["serviceName"]} if flat.get("serviceName") else {}
    return row_of(
        (flat[ids[0]], flat[ids[1]], flat.get(ids[2])),
        flat.get("name"),
        start,
        round(_seconds(flat["endTime"]) - start, 6) if nanoseconds is None else int(nanoseconds) / 1e9,
        flat.get("kind"),
        _under(flat, "attributes.", "span.attributes."),
        _under(flat, "resource.", "resource.attributes.") | service,
        flat.get("status.code"),
        flat.get("status.message"),
        (_under(_flat(event), "attributes.") for event in source.get("events") or ()),
    )


APM_RESOURCE = {
    "service.name": "service.name",
    "deployment.environment": "service.environment",
    "k8s.namespace.name": "kubernetes.namespace",
    "k8s.pod.name": "kubernetes.pod.name",
    "service.instance.id": "service.node.name",
    "host.name": "host.name",
}


def _apm(source: Json) -> Row:
    """Elastic APM calls the span in which a service serves a transaction."""
    flat = _flat(source)
    part, target = flat["processor.event"], flat.get("span.destination.service.resource")
    is_message = flat.get(f"{part}.type") == "messaging"
    if part == "transaction":
        kind = "consumer" if is_message else "server"
    else:
        kind = "internal" if not target else "producer" if is_message else "client"
    attributes = {
        "server.address": flat.get("destination.address") or target,
        "server.port": flat.get("destination.port") if flat.get("destination.address") else None,
        "http.response.status_code": flat.get("http.response.status_code"),
    }
    return row_of(
        (flat["trace.id"], flat[f"{part}.id"], flat.get("parent.id")),
        flat.get(f"{part}.name"),
        int(flat["timestamp.us"]) / 1e6 if "timestamp.us" in flat else _seconds(flat["@timestamp"]),
        int(flat[f"{part}.duration.us"]) / 1e6,
        kind,
        attributes,
        {key: flat.get(name) for key, name in APM_RESOURCE.items()},
        {"failure": "error", "success": "ok"}.get(flat.get("event.outcome", "")),
    )


JAEGER = Form(
    "Jaeger",
    ("spanID", "operationName"),
    "traceID",
    "startTimeMillis",
    "process.serviceName",
    _jaeger,
    ("duration", 1e-6),
    ("tag.",),
    ("process.tag.",),
)
APM = Form(
    "Elastic APM",
    ("processor.event", "transaction.duration.us"),
    "trace.id",
    "@timestamp",
    "service.name",
    _apm,
    ("transaction.duration.us", 1e-6),
    ("",),
    (),
    not_in=r"(?<![a-z])(?:error|metrics?|logs?|onboarding|profile|sourcemap)(?![a-z])",
)
FORMS = (
    JAEGER,
    Form(
        "Data Prepper",
        ("spanId", "durationInNanos", "kind"),
        "traceId",
        "startTime",
        "serviceName",
        _open_telemetry,
        ("durationInNanos", 1e-9),
        ("span.attributes.", "attributes."),
        ("resource.attributes.",),
    ),
    Form(
        "OpenTelemetry's OpenSearch exporter",
        ("spanId", "endTime", "kind"),
        "traceId",
        "startTime",
        "resource.service.name",
        _open_telemetry,
        None,
        ("attributes.",),
        ("resource.",),
    ),
    Form(
        "OpenTelemetry's Elasticsearch exporter",
        ("span_id", "duration", "kind", "name"),
        "trace_id",
        "@timestamp",
        "resource.attributes.service.name",
        _open_telemetry,
        ("duration", 1e-9),
        ("attributes.",),
        ("resource.attributes.",),
    ),
    APM,
)
MARKS = tuple(dict.fromkeys(name for form in FORMS for name in form.fields))


def form_of(index: str, mapped: Container[str]) -> Form | None:
    """None for an index that holds no spans."""
    fitting = (form for form in FORMS if all(name in mapped for name in form.fields))
    return next((form for form in fitting if not re.search(form.not_in, index)), None)
