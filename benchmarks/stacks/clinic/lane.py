"""Take one copy of the stack through its cases. record.py starts this inside new namespaces."""

import json
import os
import secrets
import sys
import threading
import time
import urllib.parse
import urllib.request
from pathlib import Path

from changes import harmless
from journal import Journal
from load import Load
from plan import LANES, Case
from stack import ROOT, Stack, prepare, sql

WARM_UP, SETTLE, BASELINE, LONG_BASELINE, FAULT = 40, 15, 140, 560, 80


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.time()))


def save(journal: Journal, case: Case, since: float, injected: float, onset: float, end: float) -> None:
    """Keep the window's raw samples, and how long each of its bookings waited for a confirmation."""
    key = secrets.token_hex(5)
    query = urllib.parse.urlencode({"query": f'{{job=~".+"}}[{round(end - since)}s]', "time": end})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"http://localhost:9090/api/v1/query?{query}"
    ) as response:
        (journal.folder / f"{key}.json").write_text(json.dumps(json.load(response)["data"]["result"]))
    waits = sql(
        "SELECT TIMESTAMPDIFF(SECOND, created_at, COALESCE(sent_at, NOW())) FROM clinic.appointments a"
        " LEFT JOIN clinic.notifications ON appointment_id = a.id"
        f" WHERE UNIX_TIMESTAMP(created_at) BETWEEN {onset} AND {end}"
    )
    times = {"since": since, "injected": injected, "onset": onset, "end": end}
    journal.add("cases", key=key, name=case.name, waits=[int(wait) for wait in waits.split()], **times)


def play(stack: Stack, load: Load, case: Case, due: float, length: float) -> tuple[float, float, float]:
    """Inject at `due`, hold for `length` seconds and repair. Return the times of injection, onset and end."""
    timers = [
        threading.Timer(due + offset - time.time(), harmless, (stack, name)) for offset, name in case.harmless.items()
    ]
    for timer in timers:
        timer.start()
    sleep_until(due)
    load.factor = case.traffic
    with case.inject(stack):
        if case.gradual:
            ready = time.time() + 1
            while load.last_failure < ready and time.time() < ready + 90:
                time.sleep(0.5)
        onset = time.time()
        time.sleep(length + 1)
    load.factor = 1.0
    for timer in timers:
        timer.join()
    return due, onset, onset + length


def run(stack: Stack, cases: list[Case]) -> None:
    load = Load(stack.journal)
    threading.Thread(target=stack.journal.tail, args=(ROOT / "log",), daemon=True).start()
    threading.Thread(target=load.run, daemon=True).start()
    time.sleep(WARM_UP)
    first = quiet = time.time()
    for case in cases:
        if case.aftermath:
            sleep_until(quiet + FAULT + 5)
            save(stack.journal, case, max(first, quiet - 250), quiet, quiet, quiet + FAULT)
            continue
        due, onset, end = play(stack, load, case, quiet + BASELINE, FAULT)
        time.sleep(SETTLE)
        save(stack.journal, case, max(first, due - (LONG_BASELINE if case.long else BASELINE)), due, onset, end)
        quiet = time.time()


def main(folder: Path, builds: Path, lane: int, only: list[str]) -> None:
    if os.getpid() != 1:
        sys.exit("lane.py mounts over /srv and /etc/hosts; start it through record.py")
    prepare(folder)
    stack = Stack(builds, Journal(folder))
    try:
        stack.up()
        run(stack, [case for case in LANES[lane] if not only or case.name in only])
    finally:
        stack.down()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
