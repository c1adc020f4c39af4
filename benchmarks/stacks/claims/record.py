"""Plays one line of the plan on one copy of the stack.

A step is NAME[+OPTION,...]. The option `bare` leaves out the topology, `history` reaches back over the step before,
and any other names a harmless change to make shortly before the onset.
"""

import gzip
import os
import random
import sys
import time
import urllib.parse
import urllib.request

from stack import OUT, Stack, append

from ops_rca_scenarios import SCENARIOS, harmless

BASELINE, FAULT, SETTLE = map(int, os.environ.get("TIMES", "150 62 10").split())


def sleep_until(moment):
    time.sleep(max(0, moment - time.time()))


def save_samples(name, begin, end):
    query = urllib.parse.urlencode({"query": f'{{job!=""}}[{int(end - begin)}s]', "time": end})
    with urllib.request.urlopen(f"http://claims-host-1:9090/api/v1/query?{query}") as reply:
        (OUT / f"{name}.json.gz").write_bytes(gzip.compress(reply.read(), 1))


def main():
    stack = Stack()
    stack.up()
    time.sleep(20)
    previous_onset = None
    for step in sys.argv[1:]:
        name, _, rest = step.partition("+")
        options = set(filter(None, rest.split(",")))
        begin = time.time()
        for what in options - {"bare", "history"}:
            sleep_until(begin + BASELINE * random.uniform(0.55, 0.92))
            harmless(stack, what)
        sleep_until(begin + BASELINE)
        onset = time.time()
        play = SCENARIOS[name].play(stack)
        next(play)
        sleep_until(onset + FAULT)
        end = time.time()
        first = previous_onset - 30 if "history" in options else begin
        next(play, None)
        repaired = time.time()
        save_samples(name, first, end)
        append("cases", name=name, first=first, begin=begin, onset=onset, end=end, topology="bare" not in options)
        previous_onset = onset
        sleep_until(repaired + (SETTLE if SCENARIOS[name].causes else 0))


if __name__ == "__main__":
    main()
