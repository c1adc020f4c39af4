"""Jaeger's own JSON: the download of its UI, the answers of its query API, and its documents in Elasticsearch."""

from collections.abc import Iterator
from typing import Any

from ops_rca_connectors.traces.conventions import Attributes, Row, row_of


def _tags(holder: dict[str, Any], key: str = "tags") -> dict[str, Any]:
    # With `--es.tags-as-fields`, they are under `tag`, with @ for each dot.
    fields = {name.replace("@", "."): value for name, value in (holder.get("tag") or {}).items()}
    return fields | {tag["key"]: tag.get("value") for tag in holder.get(key) or ()}


def resource_of(process: dict[str, Any]) -> Attributes:
    return _tags(process) | {"service.name": process.get("serviceName")}


def spans_in(document: Any) -> Iterator[tuple[dict[str, Any], Attributes]]:
    """Each span as it is written, with the attributes of its process."""
    traces = document.get("data", [document]) if isinstance(document, dict) else document
    for trace in traces or ():
        processes = {key: resource_of(process) for key, process in (trace.get("processes") or {}).items()}
        for span in trace.get("spans") or ():
            yield span, resource_of(span["process"]) if span.get("process") else processes.get(span["processID"], {})


def read_span(span: dict[str, Any], resource: Attributes) -> Row:
    tags, trace = _tags(span), span["traceID"]
    # A reference to another trace is a link. Within the trace, FOLLOWS_FROM is how a consumer names its producer.
    references = [one for one in span.get("references") or () if one.get("traceID", trace) == trace]
    references.sort(key=lambda one: one.get("refType") != "CHILD_OF")
    return row_of(
        (trace, span["spanID"], references[0]["spanID"] if references else span.get("parentSpanID")),
        span.get("operationName"),
        int(span["startTime"]) / 1e6,
        int(span["duration"]) / 1e6,
        tags.get("span.kind"),
        tags,
        resource,
        events=(_tags(log, "fields") for log in span.get("logs") or ()),
    )
