"""Record cases one after another on one copy of the stack. record.py starts this inside fresh namespaces."""

import json
import secrets
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import export
from load import Load
from plan import LANES, Case
from stack import Stack

BASELINE_SECONDS = 138
LONG_BASELINE_SECONDS = 540
NOTICED_SECONDS = 40
FAULT_SECONDS = 80
WARM_UP_SECONDS = 8
LEAST_HARM = 0.05
MOST_HARM_WHEN_HEALTHY = 0.015
THIRD_PARTY = "postlink"


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.time()))


def apply_harmless(case: Case, stack: Stack, onset: float, offsets: range) -> None:
    for offset in offsets:
        if offset in case.harmless:
            sleep_until(onset + offset)
            case.harmless[offset](stack)


def truth_of(case: Case, guilty: str | None, summaries: list[str]) -> dict[str, Any]:
    truth: dict[str, Any] = {
        "verdict": "confirmed" if case.causes else "no_incident",
        "root_cause_entities": case.causes,
        "fault": f"parcels/{case.name}",
        "guilty_change": guilty,
        "innocent_changes": [summary for summary in summaries if summary != guilty],
    }
    if THIRD_PARTY in case.causes:
        truth |= {"verdict": "suspected", "unobserved_entities": [THIRD_PARTY]}
    if case.must_quote:
        truth["must_quote"] = case.must_quote
    return truth


def harmed_share(counts: dict[str, int]) -> float:
    return (counts["failed"] + counts["slow"]) / counts["requests"]


def objection(case: Case, before: dict[str, int], during: dict[str, int], logs: str) -> str | None:
    """Say why a recording does not show what its label claims."""
    if harmed_share(before) > MOST_HARM_WHEN_HEALTHY:
        return "the baseline was not healthy"
    if case.causes and harmed_share(during) < LEAST_HARM:
        return "the fault did too little harm"
    if not case.causes and harmed_share(during) > MOST_HARM_WHEN_HEALTHY:
        return "the window was not healthy"
    if case.must_quote and case.must_quote not in logs:
        return "the expected log line is missing"
    return None


def record(case: Case, stack: Stack, load: Load, out: Path, results: Path) -> None:
    quiet_since = time.time()
    apply_harmless(case, stack, quiet_since + case.quiet_seconds, range(-case.quiet_seconds, 0))
    sleep_until(quiet_since + case.quiet_seconds)
    folder = out / secrets.token_hex(5)
    earlier_changes = len(stack.changes)
    onset = time.time()
    begin, end = onset - (LONG_BASELINE_SECONDS if case.long else BASELINE_SECONDS), onset + FAULT_SECONDS
    load.factor = case.traffic
    with case.inject(stack):
        guilty = next((change.summary for change in stack.changes[earlier_changes:]), None)
        apply_harmless(case, stack, onset, range(FAULT_SECONDS))
        sleep_until(end + 4)  # a scrape that times out is stored that much later
        folder.mkdir()
        logs = export.write_telemetry(folder, stack, begin, end)
    load.factor = 1.0

    entity, title = case.alert
    incident = {"title": title, "start": export.iso(onset + NOTICED_SECONDS), "end": export.iso(end), "entity": entity}
    export.write_json(folder / "incident.json", incident)
    if case.topology:
        export.write_json(folder / "topology.json", export.topology())
    before = load.harm(max(onset - BASELINE_SECONDS, quiet_since + 20), onset - 3)
    during = load.harm(onset, end)
    problem = objection(case, before, during, logs)
    print(f"{case.name}: before {before}, during {during}: {problem or folder.name}", flush=True)
    if problem:
        shutil.rmtree(folder)
        return
    summaries = [change.summary for change in stack.changes if begin <= change.timestamp <= end]
    result = {"truth": truth_of(case, guilty, summaries), "harm": {"before": before, "during": during}}
    (results / f"{folder.name}.json").write_text(json.dumps(result))


def main(work: Path, out: Path, names: list[str]) -> None:
    cases = {case.name: case for lane in LANES for case in lane}
    stack = Stack(work / "bin")
    time.sleep(WARM_UP_SECONDS)
    load = Load()
    for name in names:
        record(cases[name], stack, load, out, work)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
