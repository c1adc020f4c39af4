"""Turn what was seen during a case into a bundle and its truth."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime
from pathlib import Path

from layout import THIRD_PARTY, WORKER, topology
from plan import Case
from series import ENTITY_OF_JOB, is_kept

INSTALLED_AT = "/srv/ticketing"


def iso(moment: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def metrics_csv(capture: dict) -> str:
    kept = [series for series in capture["series"] if is_kept(series["metric"], capture["root"])]
    kept.sort(key=lambda series: (series["metric"]["job"], series["metric"]["instance"]))
    columns = sorted({key for series in kept for key in series["metric"]} - {"__name__"})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["timestamp", "entity", "metric", "value", *columns])
    for series in kept:
        labels = series["metric"]
        entity = ENTITY_OF_JOB.get(labels["job"], labels["job"])
        rest = [labels.get(column, "") for column in columns]
        writer.writerows([at, entity, labels["__name__"], value, *rest] for at, value in series["values"])
    return text.getvalue()


def jsonl(rows: list[dict], timespec: str) -> str:
    ordered = sorted(rows, key=lambda row: row["timestamp"])
    return "".join(json.dumps(row | {"timestamp": iso(row["timestamp"], timespec)}) + "\n" for row in ordered)


def write_bundle(folder: Path, case: Case, capture: dict) -> None:
    incident = {
        "title": "Ticket delivery alert" if case.alert_on == WORKER else "Ticket site alert",
        "start": iso(capture["start"]),
        "end": iso(capture["end"]),
        "entity": case.alert_on,
    }
    files = {
        "incident.json": json.dumps(incident, indent=1) + "\n",
        "metrics.csv.gz": metrics_csv(capture),
        "logs.jsonl.gz": jsonl(capture["logs"], "milliseconds"),
        "changes.jsonl": jsonl(capture["changes"], "seconds"),
    }
    if case.topology:
        files["topology.json"] = json.dumps(topology()) + "\n"
    root = Path(capture["root"])
    folder.mkdir(parents=True)
    for name, text in files.items():
        data = text.replace(str(root), INSTALLED_AT).replace(str(root.parent), INSTALLED_AT).encode()
        (folder / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def truth(case: Case, capture: dict) -> dict:
    answer = {
        "verdict": "confirmed" if case.inject else "no_incident",
        "root_cause_entities": list(case.causes),
        "fault": f"ticketing/{case.name}",
        "guilty_change": capture["guilty"],
        "innocent_changes": [c["summary"] for c in capture["changes"] if c["summary"] != capture["guilty"]],
        "load_generator": capture["harm"],
    }
    if THIRD_PARTY in case.causes:
        answer |= {"verdict": "suspected", "unobserved_entities": [THIRD_PARTY]}
    if case.quote and any(case.quote in line["message"] for line in capture["logs"]):
        answer["must_quote"] = case.quote
    return answer


def is_as_labelled(case: Case, capture: dict) -> bool:
    """A fault must have hurt customers after a clean baseline, and a healthy window must not have."""
    hurt = {period: (n["failed"] + n["slow"]) / n["visits"] for period, n in capture["harm"].items()}
    if not case.inject:
        return hurt["during"] < 0.01
    return hurt["during"] > max(0.04, 3 * hurt["before"])
