"""Write a window of the stack's telemetry as a bundle."""

import csv
import gzip
import io
import json
import re
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from stack import Stack

CALLS = {
    "parcels.example.com": ("traefik",),
    "traefik": ("shipments", "tracking"),
    "shipments": ("rates", "etcd", "rabbitmq"),
    "tracking": ("etcd",),
    "rates": ("postlink",),
    "labeler": ("rabbitmq", "etcd"),
    "reports": ("rates", "etcd"),
}
HOSTED = ("traefik", "shipments", "tracking", "rates", "labeler", "reports", "etcd", "rabbitmq")
ENTITY_OF_JOB = {"node": "node-1", "blackbox": "parcels.example.com"}
KEPT = (
    "up",
    "process_(cpu_seconds_total|resident_memory_bytes|open_fds|max_fds|start_time_seconds)",
    "(http|store|amqp|labeler|reports)_.*|build_info",
    "traefik_(config_reloads_total|open_connections|entrypoint_requests_total)",
    "traefik_service_(requests_total|request_duration_seconds_.*|server_up)",
    "etcd_server_(has_leader|quota_backend_bytes|proposals_(pending|failed_total|committed_total)|slow_.*)",
    "etcd_mvcc_(db_total_size_in_bytes|put_total|range_total)|etcd_debugging_mvcc_keys_total",
    "etcd_disk_(wal_fsync|backend_commit)_duration_seconds_(sum|count)|grpc_server_handled_total",
    "rabbitmq_(alarms_.*|connections|channels|consumers|connections_(opened|closed)_total)",
    "rabbitmq_(process_(open_fds|resident_memory_bytes)|resident_memory_limit_bytes|disk_space_available_bytes)",
    "rabbitmq_(queue_messages(_ready|_unacked)?|auth_attempts_failed_total)",
    "rabbitmq_global_messages_(received|confirmed|delivered|redelivered|acknowledged)_total",
    "node_(load1|cpu_seconds_total|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes)",
    "node_sockstat_TCP_(inuse|tw)",
    "probe_(success|duration_seconds|http_status_code)",
)
COOKIE_HASH = re.compile(r"(cookie hash +: )[\w+/=]+")
DROPPED_WHILE_ZERO = re.compile("grpc_server_handled_total|node_cpu_seconds_total|rabbitmq_global_.*")


def iso(timestamp: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def raw_series(begin: float, end: float) -> list[dict[str, Any]]:
    query = urlencode({"query": f'{{__name__=~"{"|".join(KEPT)}"}}[{round(end - begin)}s]', "time": end})
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:9090/api/v1/query?{query}", timeout=30) as answer:
        found = json.load(answer)["data"]["result"]
    return [
        series
        for series in found
        if not DROPPED_WHILE_ZERO.fullmatch(series["metric"]["__name__"])
        or any(value != "0" for _, value in series["values"])
    ]


def metrics_csv(begin: float, end: float) -> str:
    found = sorted(raw_series(begin, end), key=lambda series: (series["metric"]["instance"], str(series["metric"])))
    names = sorted({name for series in found for name in series["metric"]} - {"__name__"})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["timestamp", "entity", "metric", "value", *names])
    for series in found:
        labels = series["metric"]
        entity = ENTITY_OF_JOB.get(labels["job"], labels["job"])
        columns = [labels.get(name, "") for name in names]
        writer.writerows([moment, entity, labels["__name__"], value, *columns] for moment, value in series["values"])
    return text.getvalue()


def json_lines(records: list[Any], begin: float, end: float) -> str:
    chosen = sorted((record for record in records if begin <= record.timestamp <= end), key=lambda r: r.timestamp)
    return "".join(json.dumps(asdict(r) | {"timestamp": iso(r.timestamp, "milliseconds")}) + "\n" for r in chosen)


def topology() -> dict[str, Any]:
    calls = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees]
    return {"edges": calls + [{"from": name, "to": "node-1", "relation": "runs_on"} for name in HOSTED]}


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1) + "\n")


def write_telemetry(folder: Path, stack: Stack, begin: float, end: float) -> str:
    """Write metrics, logs and changes, and return the text of the logs."""
    logs = json_lines([r for name in HOSTED for process in stack.replicas(name) for r in process.records], begin, end)
    logs = COOKIE_HASH.sub(r"\1(hidden)", logs)
    (folder / "logs.jsonl.gz").write_bytes(gzip.compress(logs.encode(), mtime=0))
    (folder / "metrics.csv.gz").write_bytes(gzip.compress(metrics_csv(begin, end).encode(), mtime=0))
    (folder / "changes.jsonl").write_text(json_lines(stack.changes, begin, end))
    return logs
