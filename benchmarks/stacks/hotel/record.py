"""usage: record.py RUN_DIR COPY SCENARIO... Plays scenarios in a row and saves what was seen. Started by record.sh.

A scenario written +NAME also reaches back over the one before it.
"""

import json
import os
import random
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from stack import Stack

from ops_rca_scenarios import SCENARIOS, harmless_deploy

BASELINE = int(os.environ.get("BASELINE", "150"))
FAULT = int(os.environ.get("FAULT", "62"))
SETTLE = 5


def wait_until(moment):
    time.sleep(max(0, moment - time.time()))


def main(run, copy, names):
    stack = Stack(run)
    previous = None
    for slot, name in enumerate(names):
        time.sleep(SETTLE)
        scenario, began = SCENARIOS[name.lstrip("+")], time.time()
        if scenario["innocent"]:
            wait_until(began + BASELINE * random.uniform(0.65, 0.96))
            harmless_deploy(stack, scenario["innocent"])
        wait_until(began + BASELINE)
        onset, play = time.time(), scenario["play"](stack)
        next(play)
        wait_until(onset + FAULT)
        end = time.time()
        next(play, None)
        since = previous if name.startswith("+") else began
        query = urlencode({"query": f'{{job=~".+"}}[{int(end - since)}s]', "time": end})
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:9090/api/v1/query?{query}") as response:
            series = json.load(response)["data"]["result"]
        case = {"name": name.lstrip("+"), "since": since, "began": began, "onset": onset, "end": end, "series": series}
        case |= {"logs": list(stack.logs), "changes": stack.changes, "visits": list(stack.visits)}
        (run / f"{copy}-{slot}.json").write_text(json.dumps(case))
        previous = began


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("Start this with record.sh, which gives it namespaces of its own.")
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
