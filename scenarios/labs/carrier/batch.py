"""Record many windows, several networks at a time."""

import hashlib
import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path

from ops_rca_scenarios.labs.carrier import bundle, labels
from ops_rca_scenarios.labs.carrier.plan import Plan, plan_of
from ops_rca_scenarios.labs.carrier.window import Window, observe
from ops_rca_scenarios.labs.processes import LabError, NotInstalled, program

_ATTEMPTS = 3
# The complaint comes up to 40 s after the onset, and some probes must follow it.
_SHORTEST = 50


def record(
    seeds: Sequence[int], folder: Path, *, seconds: int = 60, parallel: int = 7, say: Callable[[str], None]
) -> None:
    """Write a bundle for each seed into `folder`, and add it to the `truth.json` there.

    `seconds` is how long each fault lasts. A window whose probes contradict its label is recorded again, and its seed
    is left out after the third time. What is said never names a fault.
    """
    if seconds < _SHORTEST or parallel < 1:
        raise LabError(f"the carrier lab needs at least {_SHORTEST} seconds of fault and one network")
    for name in ("/usr/lib/frr/zebra", "vtysh", "nft", "ip", "nsenter", "ethtool"):
        program(name)
    if os.geteuid() != 0:
        raise NotInstalled("network namespaces need root")
    folder.mkdir(parents=True, exist_ok=True)
    plans = [plan_of(seed) for seed in dict.fromkeys(seeds)]
    stop, kept = threading.Event(), 0
    with _exit_on_sigterm(), ThreadPoolExecutor(parallel, initializer=_take_priority) as pool:
        try:
            jobs = {pool.submit(_labelled_window, plan, seconds, stop, say): plan for plan in plans}
            for job in as_completed(jobs):
                plan = jobs.pop(job)
                if window := job.result():
                    kept += 1
                    say(f"seed {plan.seed}: recorded as {_save(plan, window, folder)}")
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    say(f"{kept} of {len(plans)} windows are in {folder}")
    if plans and not kept:
        raise LabError("no window could be recorded")


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwind as Ctrl-C does, so that the networks are taken down."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _take_priority() -> None:
    """Keep hellos on time on a busy machine. On Linux this affects the calling thread and whatever it starts."""
    with suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), -10)


def _labelled_window(plan: Plan, seconds: int, stop: threading.Event, say: Callable[[str], None]) -> Window | None:
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            window = observe(plan, seconds, stop)
            if not (objection := labels.objection(plan, window)):
                return window
        except NotInstalled:
            raise
        except (LabError, OSError) as error:
            objection = str(error)
        # Ctrl-C also ends the command that was running, and that is no reason to start again.
        if stop.wait(1):
            break
        say(f"seed {plan.seed}: discarded, {'trying again' if attempt < _ATTEMPTS else 'giving up'}: {objection}")
    return None


def _save(plan: Plan, window: Window, folder: Path) -> str:
    name = hashlib.sha256(f"carrier window {plan.seed}".encode()).hexdigest()[:10]
    # An earlier recording of this seed may hold files that this one lacks.
    shutil.rmtree(folder / name, ignore_errors=True)
    bundle.write(plan, window, folder / name)
    index = folder / "truth.json"
    truths = json.loads(index.read_text()) if index.exists() else {}
    truths[name] = labels.truth(plan, window)
    index.write_text(json.dumps(truths, indent=1, sort_keys=True) + "\n")
    return name
