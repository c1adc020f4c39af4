"""Play a list of scenarios on one copy of the stack, leaving raw journals. Started by record.sh."""

import argparse
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from load import Load
from stack import Stack

from ops_rca_scenarios import HARMLESS, SCENARIOS


def sleep_until(moment):
    time.sleep(max(0, moment - time.time()))


def play(stack, step, baseline, length, settle):
    name, _, harmless = step.partition("+")
    if name == "healthy_after_repair":
        baseline /= 4
    if name == "ldap_certificate_expired":
        stack.issue_ldap_certificate(baseline + 6)
        stack.restart("openldap")
        time.sleep(5)
    began = time.time()
    if harmless:
        sleep_until(began + baseline - 5 - sum(name.encode()) % 30)
        stack.edit(harmless, *HARMLESS[harmless])
    sleep_until(began + baseline)
    onset = time.time()
    with SCENARIOS[name].inject(stack):
        sleep_until(onset + length + (25 if name.endswith("leak") else 0))
        stack.note("cases", name=name, began=began, onset=onset, end=time.time())
        time.sleep(1)
    time.sleep(settle)
    with build_opener(ProxyHandler({})).open('http://127.0.0.1:9090/api/v1/query?query={job!=""}[20m]') as answer:
        (stack.journal / f"{name}.samples.json").write_bytes(answer.read())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("journal", type=Path)
    parser.add_argument("steps", nargs="+", help='scenarios; "+entity" adds its harmless change before the onset')
    parser.add_argument("--baseline", type=float, default=150)
    parser.add_argument("--length", type=float, default=75)
    parser.add_argument("--settle", type=float, default=15)
    options = parser.parse_args()
    options.journal.mkdir(parents=True)
    stack = Stack(options.journal.resolve())
    stack.boot()
    time.sleep(10)
    stack.load = Load(stack.note)
    time.sleep(options.settle)
    for step in options.steps:
        play(stack, step, options.baseline, options.length, options.settle)


if __name__ == "__main__":
    main()
