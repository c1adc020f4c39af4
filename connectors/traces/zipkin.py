"""Zipkin's v2 JSON: a list of spans, or of traces."""

from collections.abc import Iterator
from typing import Any

from ops_rca_connectors.traces.conventions import Attributes, Row, row_of


def spans_in(document: Any) -> Iterator[tuple[dict[str, Any], Attributes]]:
    """Each span as it is written, with what it says of its process. OpenTelemetry puts that among the tags."""
    if isinstance(document, list):
        for item in document:
            yield from spans_in(item)
    else:
        local = document.get("localEndpoint") or {}
        own = {"service.name": local.get("serviceName"), "ip": local.get("ipv4") or local.get("ipv6")}
        yield document, (document.get("tags") or {}) | own


def read_span(span: dict[str, Any], resource: Attributes) -> Row:
    remote = span.get("remoteEndpoint") or {}
    peer = {
        "peer.service": remote.get("serviceName"),
        "network.peer.address": remote.get("ipv4") or remote.get("ipv6"),
        "network.peer.port": remote.get("port"),
    }
    return row_of(
        (span["traceId"], span["id"], span.get("parentId")),
        span.get("name"),
        int(span["timestamp"]) / 1e6,
        int(span.get("duration") or 0) / 1e6,  # a message that is sent one way has none
        span.get("kind"),
        peer | (span.get("tags") or {}),
        resource,
    )
