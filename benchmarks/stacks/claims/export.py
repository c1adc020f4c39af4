"""Turns recordings into bundles and truth.json: export.py OUT_DIR RUN_DIR..."""

import csv
import gzip
import hashlib
import io
import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

from ops_rca_scenarios import SCENARIOS

HOST = "claims-host-1"
VENDOR = "lossregister"
NOTICED_AFTER = 30
SERIES = re.compile(
    r"""up|probe_(success|duration_seconds)
    |envoy_cluster_(membership_(healthy|total)|health_check_failure|upstream_cx_connect_fail
        |upstream_rq_(xx|total|active|timeout|retry|time_(sum|count)))
    |envoy_http_(downstream_rq_(xx|total|active|time_(sum|count|bucket))|no_route|local_rate_limit_rate_limited
        |rds_config_reload)
    |(http_(server|client)_request|rpc_client|messaging_process)_duration(_seconds)?_(sum|count)
    |grpc_server_(started_total|handled_total|handling_seconds_(sum|count))
    |psycopg_.*|jetstream_.*|messaging_client_.*|reserves_.*
    |nodejs_eventloop_(delay_p99|utilization)|v8js_memory_heap_used|process_start_time_seconds
    |pg_(up|settings_max_connections|locks_count|stat_activity_(count|max_tx_duration)
        |stat_database_(numbackends|xact_commit|xact_rollback|tup_returned|tup_inserted|blks_read|deadlocks))
    |minio_(cluster_(capacity_usable_(free|total)_bytes|health_status)|s3_requests_((4xx_|5xx_)?errors_|inflight_)?total)
    |namedprocess_namegroup_(cpu_seconds_total|memory_bytes|num_procs|open_filedesc)
    |node_(load1|cpu_seconds_total|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes
        |netstat_Tcp_(RetransSegs|OutSegs))""",
    re.VERBOSE,
)
ONLY = {
    "datname": {"claims"},
    "memtype": {"resident"},
    "v8js_heap_space_name": {"old_space", "large_object_space"},
    "mountpoint": {"/srv/state", "/srv/state/minio"},
}
NEEDLESS_LABELS = {"__name__", "job", "service", "server", "grpc_type", "url_scheme", "network_protocol_version"}
CALLS = {
    "gateway": ["claims-api", "documents"],
    "claims-api": ["policy", "fraud", "ledger"],
    "documents": ["ledger", "minio"],
    "policy": ["postgres"],
    "fraud": [VENDOR],
    "ledger": ["postgres", "nats"],
    "assessor": ["nats", "postgres"],
    "reserves": ["postgres"],
}
LEVEL = re.compile(
    r'"level": ?"(\w+)"|^level=(\w+)|\]\[(info|warning|error|critical)\]|\[(INF|WRN|ERR|FTL)\]'
    r"|\b(INFO|WARNING|ERROR|FATAL|PANIC|LOG)[: ]"
)
LEVEL_NAMES = {"inf": "info", "log": "info", "wrn": "warning", "warn": "warning", "err": "error", "ftl": "fatal"}
CONTINUATION = re.compile(r"\s|$|Traceback|During handling|The above exception|[\w.]+(Error|Exception|Timeout)\b")


def iso(seconds, timespec="milliseconds"):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def write(path, text):
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def write_lines(path, records):
    write(path, "".join(json.dumps(r | {"timestamp": iso(r["timestamp"])}) + "\n" for r in records))


def joined_logs(lines):
    """Join each stack trace to the line that its program wrote just before it."""
    records, last = [], {}
    for line in lines:
        before, text = last.get(line["program"]), line["message"]
        follows = before and line["timestamp"] - before["timestamp"] < 0.25
        in_trace = (
            follows and "Traceback" in before["message"] and re.match(r"[a-z_]+\.[\w.]+|LINE|HINT|Multiple|- ", text)
        )
        if follows and (in_trace or CONTINUATION.match(text)):
            before["message"] += "\n" + text
        elif text.strip():
            found = LEVEL.search(text)
            level = found and found[found.lastindex].lower()
            record = {"timestamp": line["timestamp"], "entity": line["entity"], "level": LEVEL_NAMES.get(level, level)}
            last[line["program"]] = record | {"message": text}
            records.append(last[line["program"]])
    return records


def entity_of(labels):
    if "groupname" in labels:
        return re.sub(r"-\d$", "", labels["groupname"])
    if labels["job"] == "blackbox":
        return labels["service"]
    return HOST if labels["job"] in ("node", "process") else labels["job"]


def metrics_csv(path):
    rows = []
    for series in json.loads(gzip.decompress(path.read_bytes()))["data"]["result"]:
        labels = series["metric"]
        name = labels["__name__"]
        if not SERIES.fullmatch(name) or any(labels[k] not in v for k, v in ONLY.items() if k in labels):
            continue
        if name == "up" and labels["job"] == "blackbox":
            continue
        if name == "node_cpu_seconds_total" and labels["mode"] not in ("idle", "user", "system", "iowait"):
            continue
        entity = "reserves" if name.startswith("reserves_") else entity_of(labels)
        kept = {key: value for key, value in labels.items() if key not in NEEDLESS_LABELS}
        for moment, value in series["values"]:
            value = round(float(value), 4) if "." in value else value
            rows.append({"timestamp": iso(moment, "seconds"), "entity": entity, "metric": name, "value": value} | kept)
    out = io.StringIO()
    writer = csv.DictWriter(out, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def topology():
    edges = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees]
    hosted = sorted({name for edge in edges for name in edge.values()} - {VENDOR})
    return {"edges": edges + [{"from": name, "to": HOST, "relation": "runs_on"} for name in hosted]}


def tally(visits):
    return {
        "visits": len(visits),
        "failed": sum(visit["failed"] for visit in visits),
        "slow": sum(visit["slow"] and not visit["failed"] for visit in visits),
    }


def hurt(counts):
    return (counts["failed"] + counts["slow"]) / max(1, counts["visits"])


def export(out, copy, case, logs, changes, visits):
    """Write one bundle and return its name and truth, or None if the load generator contradicts the label."""
    scenario, onset, end = SCENARIOS[case["name"]], case["onset"], case["end"]
    before = tally([v for v in visits if case["begin"] <= v["time"] and v["ended"] < onset])
    visits = [v for v in visits if onset <= v["time"] < end]
    during = tally(visits)
    keep = hurt(before) < 0.01 and (hurt(during) > 0.08 if scenario.causes else hurt(during) < 0.01)
    print(f"{case['name']:26} before {hurt(before):6.1%}  during {hurt(during):6.1%}  {'' if keep else 'dropped'}")
    if not keep:
        return None
    # The repair is recorded at `end`, and rounding can put it just before.
    last = end - 0.01
    logs, changes = ([r for r in records if case["first"] <= r["timestamp"] < last] for records in (logs, changes))
    guilty = next((c["summary"] for c in changes if c["guilty"] and c["timestamp"] >= onset - 0.01), None)
    truth = {
        "fault": f"claims/{case['name']}",
        "verdict": "confirmed" if scenario.causes else "no_incident",
        "root_cause_entities": list(scenario.causes),
        "guilty_change": guilty,
        "innocent_changes": [c["summary"] for c in changes if c["summary"] != guilty],
        "load_generator": {"before": before, "during": during},
    }
    if VENDOR in scenario.causes:
        truth |= {"verdict": "suspected", "unobserved_entities": [VENDOR]}
    if scenario.quote and any(scenario.quote in r["message"] for r in logs if r["timestamp"] >= onset):
        truth["must_quote"] = scenario.quote
    elif scenario.quote:
        print(f"  never logged: {scenario.quote}")

    folder = out / hashlib.sha256(f"{case['name']}{onset}".encode()).hexdigest()[:10]
    folder.mkdir()
    harm = min(v["time"] for v in visits if v["failed"] or v["slow"]) if scenario.causes else onset
    start = min(harm + NOTICED_AFTER, end - 15)
    incident = {"title": scenario.title, "start": iso(start), "end": iso(end), "entity": scenario.entity}
    (folder / "incident.json").write_text(json.dumps(incident, indent=1) + "\n")
    write(folder / "metrics.csv.gz", metrics_csv(copy / f"{case['name']}.json.gz"))
    write_lines(folder / "logs.jsonl.gz", logs)
    if changes:
        write_lines(folder / "changes.jsonl.gz", [{k: v for k, v in c.items() if v and k != "guilty"} for c in changes])
    if case["topology"]:
        (folder / "topology.json").write_text(json.dumps(topology()) + "\n")
    return folder.name, truth


def main(out, *runs):
    out.mkdir()
    truths = []
    for copy in (copy for run in runs for copy in sorted(run.iterdir())):
        recorded = joined_logs(read(copy / "logs.jsonl")), read(copy / "changes.jsonl"), read(copy / "visits.jsonl")
        truths += filter(None, (export(out, copy, case, *recorded) for case in read(copy / "cases.jsonl")))
    (out / "truth.json").write_text(json.dumps(dict(truths), indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
