"""Cut the journals of record.py into bundles, and check each against what the patrons saw."""

import argparse
import csv
import gzip
import hashlib
import io
import json
import re
from datetime import UTC, datetime
from pathlib import Path

from ops_rca_scenarios import ERRORS, HOST, SCENARIOS, VENDOR

SITE = "library.example.org"
CALLS = {
    SITE: ["lighttpd"],
    "lighttpd": ["opac"],
    "opac": ["catalog", "circulation", "openldap", "squid", "bind"],
    "squid": [VENDOR, "bind"],
    "catalog": [],
    "circulation": [],
    "openldap": [],
    "bind": [],
}
NO_TOPOLOGY = {
    "dns_frozen",
    "catalog_field_renamed",
    "session_inodes",
    "ldap_password_rotated",
    "circulation_descriptor_leak",
    "proxy_throttled",
    "healthy_traffic",
}
WITH_HISTORY = {"ldap_acl", "opac_call_per_result", "catalog_index_truncated", "redirect_loop", "healthy_after_repair"}
NOTICED_AFTER = 35
SERIES = re.compile(
    r"""up | probe_(success|duration_seconds|http_status_code|http_redirects)
    | lighttpd_.* | phpfpm_.* | (tornado|aiohttp)_.*_(total|sum|count|bucket)
    | process_(cpu_seconds_total|resident_memory_bytes|open_fds|max_fds|start_time_seconds)
    | squid_(up|client_http_(requests|errors|hits|kbytes_out)_.*|server_http_.*|HTTP_Requests_All_(50|95))
    | bind_(up|(boot|config)_time_seconds|incoming_queries_total|response(s|_rcodes)_total|query_errors_total)
    | namedprocess_namegroup_(cpu_seconds_total|memory_bytes|num_procs|oldest_start_time_seconds|open_filedesc|states)
    | node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|netstat_Tcp_(RetransSegs|OutSegs|CurrEstab))
    | node_(filesystem_(avail_bytes|size_bytes|files|files_free)|netstat_Udp_(InDatagrams|InErrors|NoPorts))""",
    re.VERBOSE,
)
LEVEL = re.compile(r"\b(INFO|NOTICE|WARNING|ERROR|FATAL)\b|PHP (Warning|Fatal)")
FIRST_LINE = {"catalog": r"20\d\d-", "circulation": r"20\d\d-", "opac": r"\[\d"}


def iso(moment, timespec="seconds"):
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def read(copy, name):
    path = copy / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def log_records(copy):
    """Join each stack trace to the line that it follows within a second, as a log shipper does."""
    records, last = [], {}
    for row in read(copy, "logs"):
        entity, text = row["entity"], row["message"]
        if not entity or not text:
            continue
        recent = entity in last and row["timestamp"] - last[entity]["timestamp"] < 1
        if recent and not re.match(FIRST_LINE.get(entity, r"\S"), text):
            last[entity]["message"] += f"\n{text}"
            continue
        found = LEVEL.search(text[:60])
        last[entity] = {**row, "level": found and found[found.lastindex].lower()}
        records.append(last[entity])
    return records


def kept_series(path):
    for series in json.loads(path.read_text())["data"]["result"]:
        labels = series["metric"]
        name, job = labels.pop("__name__"), labels["job"]
        if not SERIES.fullmatch(name) or labels.get("memtype", "resident") != "resident":
            continue
        if name == "up" and job in ("process", "blackbox"):
            continue
        if name.startswith("process_") and job not in ("catalog", "circulation"):
            continue  # the exporter's own process
        entity = labels.get("groupname") or labels.pop("service", HOST if job == "node" else job)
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


def export(copy, out):
    logs, all_changes, visits, cases = log_records(copy), *(read(copy, name) for name in ("changes", "visits", "cases"))
    edges = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees]
    edges += [{"from": entity, "to": HOST, "relation": "runs_on"} for entity in CALLS if entity != SITE]
    for previous, case in zip([None, *cases], cases, strict=False):
        name, onset, last = case["name"], case["onset"], case["end"]
        scenario = SCENARIOS[name]
        first = (previous if previous and name in WITH_HISTORY else case)["began"]
        before, during = tally(visits, case["began"], onset - 1), tally(visits, onset, last)
        sound = hurt(before) < 0.01 and (hurt(during) > 0.08 if scenario.culprits else hurt(during) < 0.01)
        print(f"{name:28} hurt before {hurt(before):6.1%} during {hurt(during):6.1%}", "kept" if sound else "LEFT OUT")
        if not sound:
            continue
        changes = [row for row in all_changes if first <= row["timestamp"] <= last]
        truth = {
            "verdict": "confirmed" if scenario.culprits else "no_incident",
            "root_cause_entities": scenario.culprits,
            "fault": f"library/{name}",
            "guilty_change": scenario.guilty,
            "innocent_changes": [row["summary"] for row in changes if row["summary"] != scenario.guilty],
            "load_generator": {"before": before, "during": during},
        }
        if VENDOR in scenario.culprits:
            truth |= {"verdict": "suspected", "unobserved_entities": [VENDOR]}
        if scenario.quote and any(scenario.quote in r["message"] for r in logs if onset <= r["timestamp"] <= last):
            truth["must_quote"] = scenario.quote
        # A leak only bites once the limit is reached.
        harmed = [visit["began"] for visit in visits if onset <= visit["began"] < last and visit["outcome"] != "ok"]
        noticed = (min(harmed) if name.endswith("leak") else onset) + NOTICED_AFTER
        incident = {"title": scenario.title, "start": iso(min(noticed, last - 10)), "end": iso(last), "entity": SITE}
        if scenario.title == ERRORS:
            incident["entity"] = "lighttpd"
        folder = out / hashlib.sha256(f"{name}{first}".encode()).hexdigest()[:10]
        folder.mkdir(parents=True)
        (folder / "incident.json").write_text(json.dumps(incident) + "\n")
        (folder / "changes.jsonl").write_text(jsonl(changes))
        if name not in NO_TOPOLOGY:
            (folder / "topology.json").write_text(json.dumps({"edges": edges}) + "\n")
        metrics = metrics_csv(list(kept_series(copy / f"{name}.samples.json")), first, last)
        lines = jsonl(row for row in logs if first <= row["timestamp"] <= last)
        for file, text in ("metrics.csv", metrics), ("logs.jsonl", lines):
            (folder / f"{file}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        yield folder.name, truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("run_dirs", type=Path, nargs="+")
    options = parser.parse_args()
    copies = [copy for run in options.run_dirs for copy in sorted(run.glob("copy*"))]
    truths = dict(pair for copy in copies for pair in export(copy, options.out_dir))
    (options.out_dir / "truth.json").write_text(json.dumps(truths, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
