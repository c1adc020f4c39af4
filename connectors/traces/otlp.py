"""OTLP's JSON, as SDKs post it, the collector's file exporter writes it, and Tempo and Jaeger's v3 API answer."""

import base64
from collections.abc import Iterator
from typing import Any

from ops_rca_connectors.traces.conventions import Attributes, Row, row_of

_GROUPS = ("result", "trace", "resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "spans")


def attributes_of(holder: dict[str, Any]) -> dict[str, Any]:
    """Those of a span, an event or a resource. Whole numbers stay the text that OTLP makes of them."""
    return _pairs(holder.get("attributes") or ())


def _pairs(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in pairs}


def _value(value: dict[str, Any]) -> Any:
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values", [])]
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"].get("values", []))
    return next(iter(value.values()), None)


def spans_in(group: Any, resource: Attributes | None = None) -> Iterator[tuple[dict[str, Any], Attributes]]:
    """Each span as it is written, with the attributes of its resource."""
    for item in group if isinstance(group, list) else [group]:
        if not isinstance(item, dict):
            continue
        if "spanId" in item:
            yield item, resource or {}
            continue
        own = attributes_of(item["resource"]) if item.get("resource") else resource
        for key in _GROUPS:
            if key in item:
                yield from spans_in(item[key], own)


def _hex(identifier: str | None) -> str:
    """OTLP asks for hex, but protobuf's own JSON, which Tempo sends, has base64. 8 and 16 bytes both end in `=`."""
    if identifier and identifier.endswith("="):
        return base64.b64decode(identifier).hex()
    return (identifier or "").lower()


def read_span(span: dict[str, Any], resource: Attributes) -> Row:
    start, status = int(span["startTimeUnixNano"]), span.get("status") or {}
    return row_of(
        (_hex(span["traceId"]), _hex(span["spanId"]), _hex(span.get("parentSpanId"))),
        span.get("name"),
        start // 1000 / 1e6,
        (int(span["endTimeUnixNano"]) - start) / 1e9,
        span.get("kind"),
        attributes_of(span),
        resource,
        status.get("code"),
        status.get("message"),
        map(attributes_of, span.get("events") or ()),
    )
