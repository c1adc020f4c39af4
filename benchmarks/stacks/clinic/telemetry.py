"""Turn raw samples and log lines into a bundle's metrics.csv and logs.jsonl."""

import csv
import io
import re
import sys
from datetime import UTC, datetime
from typing import Any

from journal import SOURCES

ENTITIES = {"node": "vm-clinic-1", "blackbox": "clinic.example.org"}
DROPPED = re.compile(
    r"go_.*|promhttp_.*|python_.*|scrape_.*|.*_created|.*_build_info|.*_exporter_.*|process_virtual_.*"
    r"|http_(request|response)_size_.*|http_request_duration_seconds_bucket"
)
# Of the large exporters, what a dashboard would show. Their process_* series describe the exporter, and go too.
KEPT = {
    "mariadb": r"mysql_up|mysql_global_variables_(max_connections|read_only)|mysql_global_status_(aborted_.*"
    r"|bytes_(sent|received)|connections|max_used_connections|queries|slow_queries|select_scan|uptime"
    r"|threads_(connected|running)|table_locks_waited|innodb_row_lock_(current_waits|time|waits)|innodb_deadlocks"
    r"|innodb_buffer_pool_read_requests|rows_read|commands_total|connection_errors_total)"
    r"|mysql_info_schema_.*(by_user|threads|seconds)",
    "node": r"node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes)",
    "blackbox": r"probe_(success|duration_seconds|http_status_code|http_content_length)",
    "apache": r"apache_(up|accesses_total|sent_kilobytes_total|duration_ms_total|uptime_seconds_total|workers"
    r"|connections|scoreboard|proxy_balancer_.*)",
}
KEPT_LABELS = {
    "mysql_global_status_commands_total": ("command", {"select", "insert", "update", "commit", "rollback"}),
    "mysql_global_status_connection_errors_total": ("error", {"max_connections"}),
    "node_cpu_seconds_total": ("mode", {"idle", "user", "system", "iowait"}),
    "apache_scoreboard": ("state", {"idle", "read", "reply", "keepalive", "open_slot"}),
}
RECORD_START = re.compile(r"\d{4}-\d\d-\d\d[ T]|\[\w{3} \w{3} |\d+\.\d+\.\d+\.\d+ |# User@Host|\d{6} +\d+:")
LEVEL = re.compile(r"\b(INFO|WARNING|WARN|ERROR)\b|\[(Note|Warning|ERROR)\]|\[\w+:(notice|warn|error|crit)\]")


def iso(moment: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def is_kept(labels: dict[str, str]) -> bool:
    name = labels["__name__"]
    if name in KEPT_LABELS and labels[KEPT_LABELS[name][0]] not in KEPT_LABELS[name][1]:
        return False
    return name == "up" or (not DROPPED.fullmatch(name) and bool(re.fullmatch(KEPT.get(labels["job"], ".*"), name)))


def metrics_csv(series: list[dict[str, Any]]) -> str:
    kept = sorted((one for one in series if is_kept(one["metric"])), key=lambda one: one["metric"]["instance"])
    columns = sorted({label for one in kept for label in one["metric"]} - {"__name__"})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["timestamp", "entity", "metric", "value", *columns])
    for one in kept:
        labels = one["metric"]
        entity, cells = ENTITIES.get(labels["job"], labels["job"]), [labels.get(column, "") for column in columns]
        for moment, value in one["values"]:
            short = f"{float(value):.6f}".rstrip("0").rstrip(".") if "." in value else value
            writer.writerow([moment, entity, labels["__name__"], short, *cells])
    return text.getvalue()


def log_records(chunks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One record per message; the lines of a stack trace or a slow-log entry stay with their first."""
    records: list[dict[str, Any]] = []
    latest: dict[str, tuple[float, dict[str, Any]]] = {}
    for chunk in chunks:
        source = chunk["source"]
        text = chunk["text"].replace(sys.prefix, "/srv/app/venv").replace(sys.base_prefix, "/usr/local")
        for line in text.splitlines():
            if line.startswith("# Time:"):
                continue
            seen, record = latest.get(source, (0, {}))
            if not RECORD_START.match(line) and chunk["at"] - seen < 1:
                record["message"] += f"\n{line}"
                continue
            level = LEVEL.search(line[:90])
            record = {
                "timestamp": iso(chunk["at"], "milliseconds"),
                "entity": SOURCES[source],
                "level": level[level.lastindex or 0] if level else None,
                "message": line,
            }
            records.append(record)
            latest[source] = (chunk["at"], record)
    return records
