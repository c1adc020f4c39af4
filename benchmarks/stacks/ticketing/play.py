"""Play cases on one copy of the stack, and save everything that was seen during each."""

import json
import threading
import time
import urllib.parse
import urllib.request
from dataclasses import asdict
from pathlib import Path

from changes import Operator
from layout import Address
from load import Load
from logs import Shipper
from plan import Case
from stack import Stack

WARM_UP = 20
NOTICED_AFTER = 40
DURATION = 80
RECOVERY = 12


def raw_samples(prometheus: Address, since: float, until: float) -> list[dict]:
    query = urllib.parse.urlencode({"query": f'{{job=~".+"}}[{int(until - since)}s]', "time": until})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{prometheus}/api/v1/query?{query}", timeout=60) as reply:
        return json.load(reply)["data"]["result"]


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.time()))


def play_case(case: Case, op: Operator, load: Load, shipper: Shipper) -> dict:
    due = time.time() + case.quiet
    timers = [threading.Timer(case.quiet + offset, action, [op]) for offset, action in case.harmless]
    for timer in timers:
        timer.start()
    sleep_until(due)
    earlier = len(op.record)
    load.factor = case.traffic
    repair = case.inject(op) if case.inject else None
    guilty = op.record[earlier].summary if repair and len(op.record) > earlier else None
    onset = time.time()
    since, end = due - case.history, onset + DURATION
    sleep_until(end + 1)
    load.factor = 1
    if repair:
        repair()
        time.sleep(RECOVERY)
    return {
        "root": str(op.stack.root),
        "start": onset + NOTICED_AFTER,
        "end": end,
        "guilty": guilty,
        "harm": {"before": load.harm(due - 135, due), "during": load.harm(onset, end)},
        "changes": [asdict(change) for change in op.record if since <= change.timestamp <= end],
        "logs": [line for line in shipper.lines if since <= line["timestamp"] <= end],
        "series": raw_samples(op.stack.at["prometheus"], since, end),
    }


def play(work: Path, copy: int, cases: list[Case]) -> None:
    with Stack(work, copy) as stack:
        stack.start()
        op, load, shipper = Operator(stack), Load(stack.at["haproxy"]), Shipper(stack.root / "log")
        stack.callback(load.stopped.set)
        stack.callback(shipper.stopped.set)
        time.sleep(WARM_UP)
        for case in cases:
            capture = play_case(case, op, load, shipper)
            (work / f"{case.name}.capture").write_text(json.dumps(capture))
            print(case.name, capture["harm"], flush=True)
