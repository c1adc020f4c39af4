"""Play cases in a row on one copy of the stack, under load. Started by record.sh.

A case is written [^]SCENARIO[+HARMLESS_CHANGE][@bare]. "^" makes its window reach back over the case before it, and
"@bare" leaves out the topology.
"""

import http.client
import json
import os
import random
import re
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from stack import Stack

from ops_rca_scenarios import HARMLESS, SCENARIOS

BASELINE = float(os.environ.get("BASELINE", 155))
FAULT = float(os.environ.get("FAULT", 75))
SETTLE = 15
SLOW = 1.0


def visit(stack):
    """Act as one driver, and note whether any request failed or was slow."""
    began, durations = time.time(), []

    def ask(method, path, body=None, expect=200):
        asked = time.monotonic()
        connection = http.client.HTTPConnection("charge.example.com", timeout=8)
        try:
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
            response = connection.getresponse()
            text = response.read()
        finally:
            connection.close()
        durations.append(time.monotonic() - asked)
        if response.status != expect:
            raise OSError(f"{path}: {response.status}")
        return text

    draw, station, failure = random.random(), random.randint(1, 12), None
    try:
        if draw < 0.02:
            ask("GET", "/favicon.ico", expect=404)
        elif draw < 0.04:
            ask("POST", "/api/charges", {"station": station, "card": "empty"}, expect=402)
        elif draw < 0.46:
            ask("GET", "/api/stations")
        elif draw < 0.7:
            ask("GET", f"/api/stations/{station}/price")
        else:
            charge = json.loads(ask("POST", "/api/charges", {"station": station, "card": "good"}))["id"]
            time.sleep(1)
            ask("POST", f"/api/charges/{charge}/stop")
            time.sleep(2)
            try:
                ask("GET", f"/api/charges/{charge}/receipt")
            except OSError:
                time.sleep(6)
                ask("GET", f"/api/charges/{charge}/receipt")
    except (OSError, http.client.HTTPException) as error:
        failure = str(error)
    stack.note("visits", began=began, failure=failure, slow=not failure and max(durations) > SLOW)
    if failure:
        stack.harmed.set()


def load(stack):
    while True:
        time.sleep(random.expovariate(stack.rate))
        threading.Thread(target=visit, args=(stack,), daemon=True).start()


def play(stack, word):
    back, name, harmless, bare = re.fullmatch(r"(\^)?(\w+)(?:\+(\w+))?(@bare)?", word).groups()
    scenario, began = SCENARIOS[name], time.time()
    if harmless:
        time.sleep(BASELINE * random.uniform(0.6, 0.95))
        HARMLESS[harmless](stack)
    time.sleep(max(0, began + BASELINE - time.time()))
    onset = harm = time.time()
    stack.harmed.clear()
    repair = scenario.act(stack)
    if scenario.builds_up:
        stack.harmed.wait(90)
        harm = time.time()
    time.sleep(max(0, harm + FAULT - time.time()))
    end = time.time()
    stack.note("cases", name=name, began=began, onset=onset, harm=harm, end=end, back=bool(back), bare=bool(bare))
    time.sleep(3)
    if repair and (scenario.causes or name == "doubled_traffic"):
        repair()
    time.sleep(SETTLE)
    query = urlencode({"query": f'{{job!=""}}[{int(time.time() - began) + 90}s]'})
    with urlopen(f"http://127.0.0.1:9090/api/v1/query?{query}") as response:
        (stack.out / f"{name}.samples.json").write_bytes(response.read())


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("record.py needs namespaces of its own: start it with record.sh")
    out = Path(sys.argv[1]).resolve()
    out.mkdir()
    stack = Stack(out)
    stack.rate, stack.harmed = 2.0, threading.Event()
    stack.boot()
    time.sleep(15)
    threading.Thread(target=load, args=(stack,), daemon=True).start()
    time.sleep(SETTLE)
    for word in sys.argv[2:]:
        play(stack, word)
    os._exit(0)  # The kernel ends the rest of the process namespace.
