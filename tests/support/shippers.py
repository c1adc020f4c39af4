"""Mappings and documents in the shapes that real shippers give them.

The field names and types follow ECS's component templates (8.x, and 1.x as Filebeat 7 loads them), the OpenTelemetry
collector's OpenSearch exporter, Data Prepper's logs template and Fluent Bit's Kubernetes filter. Only the fields that
bear on reading a line are here, with some that could be mistaken for them.
"""

import json

from tests.support.servers import iso

KEYWORD = {"type": "keyword", "ignore_above": 1024}
STORED = {"type": "keyword", "index": False, "doc_values": False}
TEXT, LONG, DATE = ({"type": kind} for kind in ("text", "long", "date"))
KEYWORDS = [{"strings": {"match_mapping_type": "string", "mapping": KEYWORD}}]
UNUSED = """
    cloud.service.name cloud.origin.service.name cloud.target.service.name gcp.audit.service_name service.type
    aws.cloudtrail.service.name service.node.name service.origin.name container.name kubernetes.pod.name
    kubernetes.container.name kubernetes.node.name host.name host.hostname agent.name observer.hostname device.id
    orchestrator.namespace log.syslog.severity.name log.syslog.hostname url.domain event.module event.dataset
"""


def _ecs(text, long_keyword, trace):
    properties = {
        **dict.fromkeys([*UNUSED.split(), "service.name", "log.level", "error.type", "http.request.method"], KEYWORD),
        **dict.fromkeys(["@timestamp", "event.created", "event.ingested"], DATE),
        **dict.fromkeys(["event.duration", "http.response.status_code", "log.syslog.priority"], LONG),
        "message": text,
        "error.message": text,
        "error.stack_trace": {**trace, "fields": {"text": text}},
        "event.original": STORED,
        "url.path": long_keyword,
        "url.original": {**long_keyword, "fields": {"text": text}},
    }
    return {"date_detection": False, "dynamic_templates": KEYWORDS, "properties": properties}


MAPPINGS = {
    "ecs": _ecs({"type": "match_only_text"}, {"type": "wildcard"}, {"type": "wildcard"}),
    "filebeat": _ecs({**TEXT, "norms": False}, KEYWORD, STORED),
    "fluent-bit": {},
    "otel-collector": {},
    "data-prepper": {
        "date_detection": False,
        "dynamic_templates": [
            {name: {"path_match": f"{name}.attributes.*", "mapping": {"type": "keyword"}}}
            for name in ("resource", "log")
        ],
        "properties": {
            "@timestamp": {"type": "date_nanos"},
            "observedTimestamp": {"type": "date_nanos"},
            "observedTime": {"type": "alias", "path": "observedTimestamp"},
            "body": TEXT,
            "severity.text": {"type": "keyword"},
            "event.exception.message": TEXT,
            "event.exception.stacktrace": TEXT,
        },
    },
}


def shipped(shipper, time, entity, message=None, level=None, error=None, request=None):
    """`error` is a type, a message and a stack trace; `request` a method, a path, a status and seconds."""
    time = iso(time)
    if shipper in ("ecs", "filebeat"):
        record = {
            "@timestamp": time,
            "message": message,
            "log": {"level": level},
            "event": {"original": message or '"{} {} HTTP/1.1" {} 35'.format(*request)},
            "cloud": {"provider": "gcp", "service": {"name": "GCE"}},
            "host": {"name": "vm-1"},
            "agent": {"name": "vm-1"},
            **({"service": {"name": entity}} if shipper == "ecs" else {"container": {"name": entity}}),
        }
        if error:
            record["error"] = dict(zip(("type", "message", "stack_trace"), error, strict=True))
        if request:
            method, path, status, seconds = request
            record["http"] = {"request": {"method": method}, "response": {"status_code": status}}
            record["url"] = {"path" if shipper == "ecs" else "original": path}
            record["event"]["duration"] = round(seconds * 1e9)
        return record
    if shipper == "fluent-bit":
        parsed = {"message": message, "level": level}
        parsed |= {"exc_info": error[2]} if error else {}
        if request:
            method, path, status, seconds = request
            parsed |= {"method": method, "path": path, "response_code": status, "duration": round(seconds * 1000)}
        parsed = {key: value for key, value in parsed.items() if value is not None}
        pod = {"pod_name": f"{entity}-7f9c5d8b6-x2k4q", "container_name": "app", "host": "node-1"}
        return {"@timestamp": time, "log": json.dumps(parsed), "log_processed": parsed, "kubernetes": pod}
    attributes = {}
    if error:
        attributes |= dict(zip(("exception.type", "exception.message", "exception.stacktrace"), error, strict=True))
    if request:
        method, path, status, seconds = request
        attributes |= {"http.request.method": method, "url.path": path, "http.response.status_code": status}
        attributes["duration_ms"] = seconds * 1000
    record = {"@timestamp": time, "observedTimestamp": time, "body": message or ""}
    if shipper == "otel-collector":
        resource = {"service.name": "unknown_service:python", "k8s.deployment.name": entity}
        return record | {"severity": {"text": level}, "resource": resource, "attributes": attributes}
    flat = {f"log.attributes.{key.replace('.', '@')}": value for key, value in attributes.items()}
    return record | {"severityText": level, "resource.attributes.service@name": entity, **flat}
