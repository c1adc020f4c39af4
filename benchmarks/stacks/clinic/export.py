"""Write bundles and truth.json from the raw record of each copy of the stack."""

import gzip
import json
from pathlib import Path
from typing import Any

from harm import measure
from journal import Journal
from plan import LANES, Case
from telemetry import iso, log_records, metrics_csv

NOTICED_AFTER = 40
TITLES = {"apache": "Patient portal is degraded", "notifier": "Appointment confirmations are delayed"}
DEPENDS_ON = {
    "clinic.example.org": ["apache"],
    "apache": ["portal"],
    "portal": ["scheduling", "records", "beanstalkd"],
    "scheduling": ["mariadb", "coverhub"],
    "records": ["mariadb"],
    "notifier": ["beanstalkd", "mariadb"],
    "reports": ["beanstalkd", "mariadb"],
}
HOSTED = ["apache", "portal", "scheduling", "records", "notifier", "reports", "mariadb", "beanstalkd"]
EDGES = [{"from": caller, "to": callee} for caller, callees in DEPENDS_ON.items() for callee in callees]
EDGES += [{"from": name, "to": "vm-clinic-1", "relation": "runs_on"} for name in HOSTED]


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n")


def json_lines(entries: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def write_bundle(folder: Path, journal: Journal, case: Case, window: dict[str, Any]) -> None:
    since, end = window["since"], window["end"]
    folder.mkdir(parents=True, exist_ok=True)
    incident = {"title": TITLES[case.alert], "start": iso(window["onset"] + NOTICED_AFTER), "end": iso(end)}
    write_json(folder / "incident.json", {**incident, "entity": case.alert})
    if case.topology:
        write_json(folder / "topology.json", {"edges": EDGES})
    changes = [
        {"timestamp": iso(change["at"])}
        | {key: change[key] for key in ("entity", "kind", "summary", "diff") if change[key]}
        for change in journal.read("changes", since, end)
    ]
    (folder / "changes.jsonl").write_text(json_lines(changes))
    for name, text in {
        "metrics.csv.gz": metrics_csv(json.loads((journal.folder / f"{window['key']}.json").read_text())),
        "logs.jsonl.gz": json_lines(log_records(journal.read("logs", since, end))),
    }.items():
        (folder / name).write_bytes(gzip.compress(text.encode(), mtime=0))


def truth_of(journal: Journal, case: Case, window: dict[str, Any]) -> dict[str, Any]:
    changes = journal.read("changes", window["since"], window["end"])
    guilty = [change for change in changes if change["guilty"] and change["at"] >= window["injected"]]
    truth = {
        "verdict": "confirmed" if case.causes else "no_incident",
        "root_cause_entities": list(case.causes),
        "fault": f"clinic/{case.name}",
        "guilty_change": guilty[0]["summary"] if guilty else None,
        "innocent_changes": [change["summary"] for change in changes if change not in guilty],
    }
    if "coverhub" in case.causes:
        truth |= {"verdict": "suspected", "unobserved_entities": ["coverhub"]}
    if case.quote:
        if not any(case.quote in chunk["text"] for chunk in journal.read("logs", window["injected"], window["end"])):
            raise ValueError(f"{case.name}: no log line holds {case.quote!r}")
        truth["must_quote"] = case.quote
    return truth


def export(work: Path, out: Path) -> None:
    """Keep each case whose baseline was clean and whose window did harm, or none, as intended. The latest take wins."""
    cases = {case.name: case for lane in LANES for case in lane}
    accepted = {}
    for path in sorted(work.glob("*/cases.jsonl")):
        journal = Journal(path.parent)
        for window in journal.read("cases"):
            case, injected = cases[window["name"]], window["injected"]
            during = measure(journal, window["onset"], window["end"], window["waits"])
            before = measure(journal, injected - 135, injected - 5, [])
            good = (before.clean or case.aftermath) and (during.hurts if case.causes else during.clean)
            print(f"{case.name:30} before: {before}   during: {during}   {'kept' if good else 'DROPPED'}")
            if good:
                accepted[case.name] = (journal, case, window)
    truths = {}
    for journal, case, window in accepted.values():
        write_bundle(out / window["key"], journal, case, window)
        truths[window["key"]] = truth_of(journal, case, window)
    write_json(out / "truth.json", dict(sorted(truths.items())))
