"""What a span's attributes mean, by OpenTelemetry's conventions and OpenTracing's before them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

Attributes = Mapping[str, Any]

KINDS = ("server", "client", "internal", "producer", "consumer")
HTTP_STATUS = ("http.response.status_code", "http.status_code")
GRPC_STATUS = "rpc.grpc.status_code"
GRPC_FAULTS = (2, 4, 12, 13, 14, 15)  # those that are the server's fault

# OTLP numbers them, and Data Prepper and protobuf's JSON spell them out.
_KIND_NAMES = {f"{prefix}{kind}": kind for kind in KINDS for prefix in ("", "span_kind_")}
_KIND_NAMES |= {"1": "internal", "2": "server", "3": "client", "4": "producer", "5": "consumer"}
_OUTCOMES = {"2": True, "error": True, "status_code_error": True, "1": False, "ok": False, "status_code_ok": False}
_PEER_NAMES = (("server.address", "server.port"), ("net.peer.name", "net.peer.port"), ("peer.hostname", "peer.port"))
_PEER_ADDRESSES = (
    ("network.peer.address", "network.peer.port"),
    ("net.sock.peer.addr", "net.sock.peer.port"),
    ("net.peer.ip", "net.peer.port"),
    ("peer.ipv4", "peer.port"),
    ("peer.ipv6", "peer.port"),
)
_SYSTEMS = ("db.system.name", "db.system", "db.type", "messaging.system")
_REPLICAS = ("k8s.pod.name", "service.instance.id", "host.name", "hostname", "container.id", "ip")


class Row(NamedTuple):
    """A span whose entity has no name yet. `resource` describes the process that sent it."""

    trace: str
    id: str
    parent: str
    name: str
    start: float
    duration: float
    kind: str | None
    failed: bool
    peer: str
    replica: str
    error: str
    resource: Attributes


def kind_of(spelling: object) -> str | None:
    return _KIND_NAMES.get(str(spelling).strip().lower().removesuffix(".0"))


def is_error_status(code: object) -> bool | None:
    """None for a status that is unset."""
    return _OUTCOMES.get(str(code).lower().removesuffix(".0"))


def row_of(
    ids: tuple[object, object, object],
    name: object,
    start: float,
    duration: float,
    kind: object,
    attributes: Attributes,
    resource: Attributes,
    status: object = None,
    message: object = None,
    events: Iterable[Attributes] = (),
) -> Row:
    """`ids` are the trace's, the span's and its parent's. `events` are looked at only if the span failed."""
    trace, span, parent = (str(one or "") for one in ids)
    if not trace or not span:
        raise ValueError("a span needs its ids")
    role = kind_of(kind)
    failed = _has_failed(status or attributes.get("otel.status_code"), attributes)
    return Row(
        trace,
        span,
        parent if parent.strip("0") else "",
        str(name or ""),
        start,
        duration,
        role,
        failed,
        _peer(attributes) if role in ("client", "producer") else "" if role else _first(attributes, ["peer.service"]),
        _first(resource, _REPLICAS),
        _error(message, attributes, events) if failed else "",
        resource,
    )


def _first(attributes: Attributes, keys: Iterable[str]) -> str:
    for key in keys:
        if value := attributes.get(key):
            return str(value)
    return ""


def _number(text: str) -> int:
    text = text.removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def _has_failed(status: object, attributes: Attributes) -> bool:
    if status and (said := is_error_status(status)) is not None:
        return said
    # Zipkin's tag holds the message, which may be empty.
    if (tag := attributes.get("error")) is not None:
        return str(tag).lower() not in ("false", "0")
    return (
        "error.type" in attributes
        or _number(_first(attributes, HTTP_STATUS)) >= 500
        or _number(_first(attributes, [GRPC_STATUS])) in GRPC_FAULTS
    )


def _error(message: object, attributes: Attributes, events: Iterable[Attributes]) -> str:
    if said := message or attributes.get("otel.status_description"):
        return str(said)
    for event in (*reversed(list(events)), attributes):
        kind = _first(event, ("exception.type", "error.kind"))
        text = _first(event, ("exception.message", "error.message", "error.object"))
        if not text and (kind or event.get("event") == "error"):
            text = _first(event, ["message"])
        if kind or text:
            return f"{kind}: {text}" if kind and text else kind or text
    if (tag := _first(attributes, ["error"])).lower() not in ("", "true", "1"):
        return tag
    if _number(code := _first(attributes, HTTP_STATUS)) >= 400:
        return f"HTTP {code}"
    grpc = _first(attributes, [GRPC_STATUS])
    return _first(attributes, ["error.type"]) or (f"gRPC status {grpc}" if _number(grpc) else "")


def _peer(attributes: Attributes) -> str:
    return (
        _first(attributes, ("peer.service", "service.peer.name"))
        or _address(attributes, _PEER_NAMES)
        or _host_in(_first(attributes, ("url.full", "http.url")))
        or _address(attributes, _PEER_ADDRESSES)
        or _first(attributes, _SYSTEMS)
    )


def _address(attributes: Attributes, keys: Iterable[tuple[str, str]]) -> str:
    for host_key, port_key in keys:
        if host := attributes.get(host_key):
            if isinstance(host, int):  # OpenTracing packs an IPv4 address into a number
                host = ".".join(map(str, (host % 2**32).to_bytes(4)))
            if not (port := attributes.get(port_key)) or str(host).count(":") == 1:
                return str(host)
            return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"
    return ""


def _host_in(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2] if url else ""
    except ValueError:
        return ""
