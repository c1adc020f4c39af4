"""usage: export.py OUT_DIR RUN_DIR... Turns recordings into bundles and truth.json, and prints how each case hurt."""

import csv
import gzip
import hashlib
import io
import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

from ops_rca_scenarios import HOST, SCENARIOS, VENDOR

SERIES = re.compile(
    r"up|(http|client|job|jobs|nghttpx|tnt|tarantool|gearman|go_sql)_.*|go_goroutines|go_memstats_heap_inuse_bytes"
    r"|process_(cpu_seconds_total|resident_memory_bytes|open_fds|max_fds|start_time_seconds)"
    r"|coredns_(dns_(requests_total|responses_total|request_duration_seconds_(sum|count))|panics_total)"
    r"|node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes)"
    r"|node_netstat_(Tcp_(RetransSegs|OutSegs|CurrEstab|OutRsts)|TcpExt_(ListenDrops|TCPSynRetrans)|Udp_NoPorts)"
    r"|probe_(success|duration_seconds|http_status_code)"
    r"|namedprocess_namegroup_(cpu_seconds_total|memory_bytes|num_procs|open_filedesc|states|oldest_start_time_seconds)"
)
STORES = {"tnt": "tarantool", "tarantool": "tarantool", "gearman": "gearmand"}
UNLOGGED = ("prometheus", "mtail", "statusexporter", "cardgate")
LEVEL = re.compile(r"level=(\w+)|\b(NOTICE|INFO|WARN|WARNING|ERROR|FATAL)\b| ([IWEF!])> ")
LETTERS = {"I": "info", "W": "warning", "E": "error", "!": "error", "F": "fatal"}
STACK_FRAME = re.compile(r"\t|goroutine \d+ |created by |[\w./*()]+\(.*\)$")
DEPENDENCIES = {
    "www.hotel.example": ["nghttpx"],
    "nghttpx": ["storefront"],
    "storefront": ["search", "rates", "booking", "coredns"],
    "search": ["sphinx", "coredns"],
    "rates": ["tarantool", "coredns"],
    "booking": ["rates", "tarantool", "gearmand", "cardgate", "coredns"],
    "confirmer": ["gearmand", "tarantool", "coredns"],
}


def stamp(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def metrics(case):
    kept = []
    for series in case["series"]:
        labels = dict(series["metric"])
        name, job = labels.pop("__name__"), labels.pop("job")
        del labels["instance"]
        entity = labels.pop("entity", None) or labels.pop("groupname", None) or {"node": HOST}.get(job, job)
        if job == "status":
            entity = STORES.get(name.split("_")[0])
        if not SERIES.fullmatch(name) or entity in (None, "process") or (job == "probe" and name == "up"):
            continue
        if (job == "nghttpx" and name.startswith(("go_", "process_"))) or labels.get(
            "memtype", "resident"
        ) != "resident":
            continue
        kept.append((entity, name, labels, series["values"]))
    columns = sorted({label for _, _, labels, _ in kept for label in labels})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["timestamp", "entity", "metric", "value", *columns])
    for entity, name, labels, values in kept:
        writer.writerows(
            [stamp(at), entity, name, value, *(labels.get(c, "") for c in columns)] for at, value in values
        )
    return text.getvalue()


def logs(case):
    records, last = [], {}
    for at, entity, line in case["logs"]:
        if not line or entity.startswith(UNLOGGED) or not case["since"] <= at <= case["end"]:
            continue
        if entity in last and STACK_FRAME.match(line):
            last[entity]["message"] += "\n" + line
            continue
        found = LEVEL.search(line)
        level = found and LETTERS.get(found[found.lastindex], found[found.lastindex].lower())
        last[entity] = {"timestamp": stamp(at), "entity": entity, "level": level, "message": line}
        records.append(last[entity])
    return records


def topology():
    edges = [{"from": caller, "to": to} for caller, targets in DEPENDENCIES.items() for to in targets]
    hosted = sorted({edge["to"] for edge in edges} - set(VENDOR) | {"confirmer"})
    return {"edges": edges + [{"from": name, "to": HOST, "relation": "runs_on"} for name in hosted]}


def tally(visits):
    failed = sum(visit["failed"] for visit in visits)
    return {"visits": len(visits), "failed": failed, "slow": sum(v["slow"] and not v["failed"] for v in visits)}


def export(case, out):
    """Write one bundle and return its name and truth, or nothing if the load generator disagrees with the label."""
    scenario, onset, end = SCENARIOS[case["name"]], case["onset"], case["end"]
    causes = scenario["causes"]
    before = tally([v for v in case["visits"] if case["began"] <= v["time"] < onset - 3])
    visits = [v for v in case["visits"] if onset <= v["time"] < end]
    during = tally(visits)
    was, now = ((count["failed"] + count["slow"]) / count["visits"] for count in (before, during))
    keep = was < 0.01 and (now > 0.08 if causes else now < 0.01)
    print(f"{case['name']:28} before {was:6.1%}  during {now:6.1%}  {'kept' if keep else 'DROPPED'}")
    if not keep:
        return {}
    harm = min(v["time"] for v in visits if v["failed"] or v["slow"]) if causes else onset
    name = hashlib.sha256(f"{case['name']} {onset}".encode()).hexdigest()[:10]
    folder = out / name
    folder.mkdir()
    title, entity = scenario["alert"]
    incident = {"title": title, "start": stamp(min(harm + 30, end - 15)), "end": stamp(end), "entity": entity}
    (folder / "incident.json").write_text(json.dumps(incident, indent=1) + "\n")
    changes = [change for change in case["changes"] if case["since"] <= change["timestamp"] <= end]
    lines = logs(case)
    files = {
        "metrics.csv": metrics(case),
        "logs.jsonl": "".join(json.dumps(line) + "\n" for line in lines),
        "changes.jsonl": "".join(json.dumps(c | {"timestamp": stamp(c["timestamp"])}) + "\n" for c in changes),
        "topology.json": json.dumps(topology()) if scenario["topology"] else "",
    }
    for file, text in files.items():
        if text:
            (folder / f"{file}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    guilty = next((change["summary"] for change in changes if causes and change["timestamp"] >= onset), None)
    truth = {
        "fault": f"hotel/{case['name']}",
        "root_cause_entities": causes,
        "verdict": "confirmed" if causes else "no_incident",
        "guilty_change": guilty,
        "innocent_changes": [change["summary"] for change in changes if change["summary"] != guilty],
        "load_generator": {"before": before, "during": during},
    }
    if causes == VENDOR:
        truth |= {"verdict": "suspected", "unobserved_entities": VENDOR[:1]}
    if quote := scenario["quote"]:
        if not any(quote in line["message"] for line in lines if line["timestamp"] >= stamp(onset)):
            sys.exit(f"{case['name']}: no log line holds {quote!r}")
        truth["must_quote"] = quote
    return {name: truth}


if __name__ == "__main__":
    out, *runs = map(Path, sys.argv[1:])
    out.mkdir()
    truths = {}
    for recording in sorted(file for run in runs for file in run.glob("*.json")):
        truths |= export(json.loads(recording.read_text()), out)
    (out / "truth.json").write_text(json.dumps(truths, indent=1, sort_keys=True) + "\n")
