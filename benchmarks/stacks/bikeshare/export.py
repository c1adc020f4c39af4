"""Cut the journals of record.py into bundles, and check each against what the riders saw."""

import argparse
import csv
import gzip
import hashlib
import io
import json
import re
from datetime import UTC, datetime
from pathlib import Path

from ops_rca_scenarios import SCENARIOS

SITE, HOST, VENDOR = "bikes.example.com", "bike-host-1", "lockcloud"
CALLS = {
    SITE: ["caddy"],
    "caddy": ["varnish", "rides"],
    "varnish": ["stations"],
    "stations": ["mongodb"],
    "rides": ["accounts", "mongodb", "beanstalkd", VENDOR],
    "billing": ["beanstalkd", "accounts", "mongodb"],
    "accounts": [],
    "mongodb": [],
    "beanstalkd": [],
}
NO_TOPOLOGY = {"backup_lock", "probe_path", "validator_added", "vendor_errors", "deploy_leaks", "healthy_traffic"}
WITH_HISTORY = {"body_limit", "tight_timeout", "vendor_certificate", "mongodb_killed", "healthy_after_recovery"}
NOTICED_AFTER = 35
SERIES = re.compile(
    r"""up | probe_(success|duration_seconds|http_status_code)
    | caddy_(http_request_duration_seconds_(sum|count)|http_request(s|_errors)_total|http_requests_in_flight)
    | caddy_reverse_proxy_upstreams_healthy
    | varnish_(up|backend_(up|req|conn|fail)|mgt_child_(died|start)|sma_g_bytes)
    | varnish_main_(backend_(fail|unhealthy|req)|cache_(hit|miss)|client_req|n_object|n_vcl|s_pass|threads|uptime)
    | django_http_(requests_latency_seconds_by_view_method_(sum|count|bucket)|responses_total_by_status_total)
    | django_(http_exceptions_total_by_type_total|db_(errors|execute)_total|db_query_duration_seconds_(sum|count))
    | http_server_.* | billing_.* | beanstalkd_.*
    | mongodb_(up|asserts_total|connections|global_lock_(client|current_queue)|instance_uptime_seconds|memory)
    | mongodb_(metrics_(document|query_executor)_total|op_counters_total|network_bytes_total|wiredtiger_cache_bytes)
    | namedprocess_namegroup_(cpu_seconds_total|memory_bytes|num_procs|oldest_start_time_seconds|open_filedesc)
    | node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes)""",
    re.VERBOSE,
)
LEVEL = re.compile(r'"level":"(\w+)"|\b(INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)\b|^\S+\+0000 ([IWEF]) |^(Info|Error):')
MONGO_LEVELS = {"I": "info", "W": "warning", "E": "error", "F": "fatal"}


def iso(moment, timespec="seconds"):
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def read(copy, name):
    path = copy / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def log_records(copy):
    """Join each stack trace to the line that it follows, as a log shipper does."""
    records, last = [], {}
    for row in read(copy, "logs"):
        entity, text = row["entity"], row["message"]
        if not entity or not text:
            continue
        continues = not re.match(r"\[?20", text) if entity in ("stations", "accounts") else text[0].isspace()
        if continues and entity in last:
            last[entity]["message"] += f"\n{text}"
            continue
        found = LEVEL.search(text[:70])
        level = found and MONGO_LEVELS.get(found[found.lastindex], found[found.lastindex].lower())
        last[entity] = {"timestamp": row["timestamp"], "entity": entity, "level": level, "message": text}
        records.append(last[entity])
    return records


def kept_series(copy):
    for series in json.loads((copy / "samples.json").read_text()):
        labels = series["metric"]
        name, job, mount = labels.pop("__name__"), labels["job"], labels.get("mountpoint", "/")
        if not SERIES.fullmatch(name) or (name == "up" and job == "process"):
            continue
        if labels.get("memtype", "resident") != "resident" or not (mount == "/" or f"/{copy.name}/" in mount):
            continue
        entity = labels.get("groupname") or {"node": HOST, "blackbox": SITE}.get(job, job)
        yield entity, name, labels, series["values"]


def metrics_csv(series, first, last):
    text = io.StringIO()
    columns = sorted({key for _, _, labels, _ in series for key in labels})
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["timestamp", "entity", "metric", "value", *columns])
    for entity, name, labels, values in series:
        extra = [labels.get(column, "") for column in columns]
        writer.writerows([at, entity, name, value, *extra] for at, value in values if first <= at <= last)
    return text.getvalue()


def jsonl(rows):
    return "".join(json.dumps({**row, "timestamp": iso(row["timestamp"], "milliseconds")}) + "\n" for row in rows)


def tally(visits, first, last):
    outcomes = [visit["outcome"] for visit in visits if first <= visit["began"] < last]
    return {"visits": len(outcomes), "failed": outcomes.count("failed"), "slow": outcomes.count("slow")}


def hurt(counts):
    return (counts["failed"] + counts["slow"]) / max(counts["visits"], 1)


def truth_of(case, changes, visits):
    scenario = SCENARIOS[case["name"]]
    truth = {
        "verdict": "confirmed" if scenario.culprits else "no_incident",
        "root_cause_entities": list(scenario.culprits),
        "fault": f"bikeshare/{case['name']}",
        "guilty_change": scenario.guilty,
        "innocent_changes": [row["summary"] for row in changes if row["summary"] != scenario.guilty],
        "load_generator": {
            # The last visits before the onset come back for their receipts after it.
            "before": tally(visits, case["began"], case["onset"] - 7),
            "during": tally(visits, case["onset"], case["end"]),
        },
    }
    if VENDOR in scenario.culprits:
        truth |= {"verdict": "suspected", "unobserved_entities": [VENDOR]}
    return truth


def export(copy, out):
    series, logs = list(kept_series(copy)), log_records(copy)
    all_changes, visits, cases = read(copy, "changes"), read(copy, "visits"), read(copy, "cases")
    edges = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees]
    edges += [{"from": entity, "to": HOST, "relation": "runs_on"} for entity in CALLS if entity != SITE]
    for previous, case in zip([None, *cases], cases, strict=False):
        name, last = case["name"], case["end"]
        first = (previous if previous and name in WITH_HISTORY else case)["began"]
        changes = [row for row in all_changes if first <= row["timestamp"] <= last]
        lines = jsonl(row for row in logs if first <= row["timestamp"] <= last)
        truth = truth_of(case, changes, visits)
        before, during = map(hurt, truth["load_generator"].values())
        sound = before < 0.02 and (during > 0.05 if truth["root_cause_entities"] else during < 0.01)
        print(f"{name:24} hurt before {before:6.1%} during {during:6.1%}", "kept" if sound else "LEFT OUT")
        if not sound:
            continue
        if (quote := SCENARIOS[name].quote) and quote in lines:
            truth["must_quote"] = quote
        folder = out / hashlib.sha256(f"{name}{first}".encode()).hexdigest()[:10]
        folder.mkdir(parents=True)
        start = iso(case["onset"] + NOTICED_AFTER)
        incident = {"title": "Rider journey SLO alert", "start": start, "end": iso(last), "entity": "caddy"}
        (folder / "incident.json").write_text(json.dumps(incident) + "\n")
        (folder / "changes.jsonl").write_text(jsonl(changes))
        if name not in NO_TOPOLOGY:
            (folder / "topology.json").write_text(json.dumps({"edges": edges}) + "\n")
        for file, text in ("metrics.csv", metrics_csv(series, first, last)), ("logs.jsonl", lines):
            packed = gzip.compress(text.replace(str(copy), "/srv/bikeshare").encode(), mtime=0)
            (folder / f"{file}.gz").write_bytes(packed)
        yield folder.name, truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("run_dirs", type=Path, nargs="+")
    options = parser.parse_args()
    copies = [copy for run in options.run_dirs for copy in sorted(run.resolve().glob("copy*"))]
    truths = dict(pair for copy in copies for pair in export(copy, options.out_dir))
    (options.out_dir / "truth.json").write_text(json.dumps(truths, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
