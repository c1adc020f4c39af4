"""Usage: export.py OUT_DIR RUN_DIR... Writes each scenario's first take that the load generator bears out."""

import csv
import gzip
import hashlib
import io
import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

from stack import HOST, SERVERS, SERVICES

from ops_rca_scenarios import SCENARIOS

NOTICED_AFTER = 35
SERIES = re.compile(
    r"up|(http|h2o|tariffs|billing|meter|mqtt|jetstream|influxdb)_.*(?<!_created)"
    r"|process_(cpu_seconds_total|resident_memory_bytes|open_fds|max_fds|start_time_seconds)"
    r"|nodejs_(eventloop_lag_p99_seconds|heap_size_used_bytes)"
    r"|go_(goroutines|memstats_heap_inuse_bytes)|probe_(success|duration_seconds|http_status_code)"
    r"|namedprocess_namegroup_(cpu_seconds_total|memory_bytes|num_procs|open_filedesc)"
    r"|node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes"
    r"|netstat_Tcp_(RetransSegs|CurrEstab|OutRsts|ActiveOpens))"
)
CALLS = {
    "charge.example.com": ["h2o"],
    "h2o": ["driver-api"],
    "driver-api": ["stations", "charges", "tariffs"],
    "stations": ["influxdb"],
    "charges": ["tariffs", "paygate", "mosquitto", "nats"],
    "billing": ["nats", "paygate"],
    "meter-ingest": ["mosquitto", "influxdb"],
}
EDGES = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees] + [
    {"from": name, "to": HOST, "relation": "runs_on"} for name in SERVERS | SERVICES
]
LEVEL = re.compile(r'^\{"level":"(\w+)"| lvl=(\w+)|\[(INF|WRN|ERR|FTL|INFO)\]|^[\d :,-]+ (INFO|WARNING|ERROR) ')
SPELLED = {"inf": "info", "wrn": "warn", "err": "error", "ftl": "fatal"}


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def write_gzip(path, text):
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def write_rows(path, rows):
    write_gzip(path, "".join(json.dumps(row | {"timestamp": iso(row["timestamp"])}) + "\n" for row in rows))


def join_logs(lines):
    """Read each line's level, and join a Python traceback to the line that announced it."""
    rows, last = [], {}
    for line in lines:
        found, before = LEVEL.search(line["message"]), last.get(line["entity"])
        if line["entity"] == "tariffs" and not found and before and line["timestamp"] - before["timestamp"] < 0.2:
            before["message"] += "\n" + line["message"]
        elif line["message"].strip():
            level = found and found[found.lastindex].lower()
            last[line["entity"]] = line | {"level": SPELLED.get(level, level)}
            rows.append(last[line["entity"]])
    return rows


def metrics(files, first, last):
    series = {}
    for file in files:
        for result in json.loads(file.read_text())["data"]["result"]:
            labels = result["metric"]
            name, job = labels.pop("__name__"), labels.pop("job")
            if not SERIES.fullmatch(name) or labels.get("memtype", "resident") != "resident":
                continue
            if labels.get("mountpoint", "").endswith("node_modules") or labels.get("mode") in ("irq", "softirq"):
                continue
            if labels.get("groupname") in SERVICES and not name.endswith("num_procs"):
                continue  # The service's own client reports the rest.
            if job in ("mtail", "processes", "blackbox"):
                if not name.startswith(("h2o_", "influxdb_", "namedprocess_", "probe_")):
                    continue
                job = labels.pop("entity", None) or labels.pop("groupname", None) or name.partition("_")[0]
            if not name.startswith("probe_"):
                del labels["instance"]
            samples = series.setdefault((job, name, tuple(sorted(labels.items()))), {})
            samples.update((at, value) for at, value in result["values"] if first <= at <= last)
    text = io.StringIO()
    extra = sorted({label for *_, labels in series for label, _ in labels})
    table = csv.DictWriter(text, ["timestamp", "entity", "metric", "value", *extra], lineterminator="\n")
    table.writeheader()
    for (entity, name, labels), samples in sorted(series.items()):
        for at, value in sorted(samples.items()):
            table.writerow(
                {"timestamp": iso(at)[:19] + "Z", "entity": entity, "metric": name, "value": value, **dict(labels)}
            )
    return text.getvalue()


def tally(visits, first, last):
    """Count the visits that ended in a span of time."""
    chosen = [visit for visit in visits if first <= visit["timestamp"] < last]
    failed, slow = sum(bool(v["failure"]) for v in chosen), sum(v["slow"] for v in chosen)
    return {"visits": len(chosen), "failed": failed, "slow": slow}


def hurt(counts):
    return (counts["failed"] + counts["slow"]) / max(1, counts["visits"])


def export(copy, out, done):
    cases, visits, changes = (read(copy / f"{name}.jsonl") for name in ("cases", "visits", "changes"))
    logs = join_logs(read(copy / "logs.jsonl"))
    for previous, case in zip([None, *cases], cases, strict=False):
        scenario = SCENARIOS[case["name"]]
        if case["name"] in done:
            continue
        before, during = tally(visits, case["began"], case["onset"]), tally(visits, case["harm"], case["end"])
        keep = hurt(before) < 0.03 and (hurt(during) > 0.08 if scenario.causes else hurt(during) < 0.01)
        print(f"{case['name']:24}{hurt(before):7.1%}{hurt(during):7.1%}", "kept" if keep else "dropped")
        if not keep:
            continue
        done.add(case["name"])
        spanned = [previous, case] if case["back"] and previous else [case]
        first, last = previous["onset"] - 60 if len(spanned) == 2 else case["began"], case["end"]
        folder = out / hashlib.sha256(str(case["onset"]).encode()).hexdigest()[:10]
        folder.mkdir()
        start = iso(case["harm"] + NOTICED_AFTER)
        incident = {"title": scenario.title, "start": start, "end": iso(last), "entity": scenario.entity}
        (folder / "incident.json").write_text(json.dumps(incident, indent=1) + "\n")
        if not case["bare"]:
            (folder / "topology.json").write_text(json.dumps({"edges": EDGES}) + "\n")
        samples = [copy / f"{each['name']}.samples.json" for each in spanned]
        write_gzip(folder / "metrics.csv.gz", metrics(samples, first, last))
        lines = [row for row in logs if first <= row["timestamp"] <= last]
        write_rows(folder / "logs.jsonl.gz", lines)
        made = [row for row in changes if first <= row["timestamp"] <= last]
        write_rows(folder / "changes.jsonl.gz", made)

        guilty = next((row["summary"] for row in made if scenario.causes and row["timestamp"] >= case["onset"]), None)
        truth = {
            "fault": f"charging/{case['name']}",
            "verdict": "confirmed" if scenario.causes else "no_incident",
            "root_cause_entities": scenario.causes,
            "guilty_change": guilty,
            "innocent_changes": [row["summary"] for row in made if row["summary"] != guilty],
            "load_generator": {"before": before, "during": during},
        }
        if "paygate" in scenario.causes:
            truth |= {"verdict": "suspected", "unobserved_entities": ["paygate"]}
        if scenario.quote:
            if any(scenario.quote in row["message"] for row in lines if row["timestamp"] >= case["onset"]):
                truth["must_quote"] = scenario.quote
            else:
                print(f"  no log line holds {scenario.quote!r}")
        yield folder.name, truth


if __name__ == "__main__":
    out, *runs = map(Path, sys.argv[1:])
    out.mkdir()
    done = set()
    truths = dict(pair for run in runs for copy in sorted(run.iterdir()) for pair in export(copy, out, done))
    (out / "truth.json").write_text(json.dumps(truths, indent=1, sort_keys=True) + "\n")
