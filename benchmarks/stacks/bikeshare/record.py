"""Play the scenarios on three copies of the stack, leaving raw journals in RUN_DIR."""

import argparse
import json
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from load import Load
from stack import Stack

from ops_rca_scenarios import HARMLESS, SCENARIOS

# One list for each copy. "+entity" adds that entity's harmless change shortly before the onset.
PLAN = [
    "healthy_plain deploy_raises+varnish backup_lock vendor_errors+rides body_limit poison_job+caddy "
    "healthy_traffic index_dropped+billing volume_read_only",
    "sqlite_lock+stations probe_path healthy_deploy+rides queue_draining tight_timeout+caddy varnish_killed "
    "healthy_after_recovery volume_full worker_wrong_port+stations",
    "healthy_config+varnish chatty_flag replica_hung+varnish healthy_batch validator_added vendor_certificate "
    "token_rotated+rides deploy_leaks mongodb_killed+billing",
]
SETTLE = 15
STOPPING = threading.Event()


def sleep_until(moment):
    if STOPPING.wait(max(0, moment - time.time())):
        raise InterruptedError


def play(stack, step, baseline, length):
    name, _, harmless = step.partition("+")
    began = time.time()
    if harmless:
        sleep_until(began + baseline - (0 if name == "healthy_deploy" else 8 + sum(name.encode()) % 25))
        kind, summary, values = HARMLESS[harmless]
        stack.change(harmless, kind, summary, **values)
    sleep_until(began + baseline)
    onset = began + baseline if name == "healthy_deploy" else time.time()
    with SCENARIOS[name].inject(stack):
        # A filling volume only bites once it is full.
        onset = time.time() if name == "volume_full" else onset
        sleep_until(onset + length)
        stack.note("cases", name=name, began=began, onset=onset, end=time.time())
        time.sleep(1)
    print(stack.ip, name, flush=True)
    time.sleep(SETTLE)


def save_samples(stack):
    http = HTTPConnection(stack.ip, 24090)
    http.request("GET", '/api/v1/query?query={job!=""}[2h]')
    (stack.dir / "samples.json").write_text(json.dumps(json.load(http.getresponse())["data"]["result"]))


def record(stack, steps, baseline, length):
    stack.start()
    stack.load = Load(stack)
    time.sleep(2 * SETTLE)
    try:
        for step in steps.split():
            play(stack, step, baseline / 3 if step == "healthy_after_recovery" else baseline, length)
    finally:
        stack.load.running = False
        save_samples(stack)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("--baseline", type=float, default=120)
    parser.add_argument("--length", type=float, default=70)
    parser.add_argument("--plan", nargs="+", default=PLAN, help="a list of scenarios for each copy")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    stacks = [Stack(options.run_dir.resolve() / f"copy{n}", n) for n in range(1, len(options.plan) + 1)]
    pool = ThreadPoolExecutor()
    try:
        pairs = zip(stacks, options.plan, strict=True)
        runs = [pool.submit(record, stack, steps, options.baseline, options.length) for stack, steps in pairs]
        failures = [error for run in runs if (error := run.exception())]
    finally:
        STOPPING.set()
        for stack in stacks:
            stack.stop()
    if failures:
        raise failures[0]


if __name__ == "__main__":
    main()
