"""Take the shop through its windows. `recording.record` starts this in new namespaces, and relays what it prints."""

import json
import os
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import requests

from ops_rca_scenarios.labs.processes import LabError
from ops_rca_scenarios.labs.web import host, shipper
from ops_rca_scenarios.labs.web.faults import Shop
from ops_rca_scenarios.labs.web.load import Load, harm
from ops_rca_scenarios.labs.web.plan import CASES, Case
from ops_rca_scenarios.labs.web.spans import keep_spans
from ops_rca_scenarios.labs.web.stack import SPANS, Stack
from ops_rca_scenarios.labs.web.truth import Window, write_truth

ENTITY = "nginx"
BASELINE_LENGTHS = 4
LONGEST_BUILD_UP = 40
LAST_ANSWER_SECONDS = 6


def play(shop: Shop, case: Case, seconds: int, rest: int) -> Window:
    visits, injected = shop.load.visits, time.time()
    with case.inject(shop):
        # Requests that failed while a service restarted are no proof of the fault.
        ready = time.time()
        while case.gradual and not harm(visits, ready, time.time()).failed and time.time() < ready + LONGEST_BUILD_UP:
            time.sleep(0.25)
        onset = time.time()
        time.sleep(seconds)
        end = time.time()
        time.sleep(1)
    time.sleep(rest)
    return Window(
        name=case.name,
        fault=case.fault,
        culprits=list(case.culprits),
        quote=case.quote,
        entity=ENTITY,
        injected=_moment(injected),
        start=_moment(onset + seconds / 3),  # an alert fires a while after the onset
        end=_moment(end),
        before=harm(visits, injected - seconds / 2, injected - 1),
        during=harm(visits, onset if case.culprits else injected, end),
    )


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def keep_metadata(folder: Path) -> None:
    """Prometheus stores no HELP and TYPE lines, so keep each target's."""
    targets = requests.get("http://127.0.0.1:9090/api/v1/targets", timeout=30).json()["data"]["activeTargets"]
    pages = {target["scrapeUrl"]: requests.get(target["scrapeUrl"], timeout=30).text for target in targets}
    comments = {url: [line for line in page.splitlines() if line.startswith("# ")] for url, page in pages.items()}
    (folder / "metadata.json").write_text(json.dumps(comments, indent=1))
    shutil.copyfile(host.ETC / "prometheus.yml", folder / "prometheus.yml")


def main(folder: Path, seconds: int, names: list[str]) -> None:
    host.furnish()
    shop = Shop(Stack(), Load())
    shop.stack.start(folder / "prometheus")
    threading.Thread(target=shop.load.run, daemon=True).start()
    windows, over = [], threading.Event()
    with ThreadPoolExecutor() as pool:
        shipping = pool.submit(shipper.ship, shipper.inputs(host.LOGS), folder / "logs.ndjson", over)
        try:
            print(f"Recording {BASELINE_LENGTHS * seconds} s of health", flush=True)
            time.sleep(BASELINE_LENGTHS * seconds)
            for number, name in enumerate(names, start=1):
                print(f"{number}/{len(names)} {name}: {CASES[name].fault}", flush=True)
                window = play(shop, CASES[name], seconds, seconds if number < len(names) else LAST_ANSWER_SECONDS)
                print(f"  {window.during}", flush=True)
                windows.append(window)
        finally:
            over.set()
            shutil.copytree(host.LOGS, folder / "raw-logs")
        shipping.result()
    keep_metadata(folder)
    shop.stack.stop("prometheus")
    (folder / "visits.ndjson").write_text("".join(json.dumps(asdict(one)) + "\n" for one in list(shop.load.visits)))
    shop.stack.flush_spans()
    keep_spans(SPANS, folder / "spans.jsonl")
    shutil.copyfile(host.CONFIG / "topology.json", folder / "topology.json")
    write_truth(folder, windows)


if __name__ == "__main__":
    if os.getppid() != 1 or os.getpid() != 2:
        sys.exit("This mounts over system folders. Start it with `ops-rca lab web`.")
    try:
        main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
    except LabError as error:
        sys.exit(str(error))
