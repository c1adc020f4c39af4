"""Diagnose one retry storm beside 100,000 unrelated series and 1,000,000 log lines, and beside a tenth of them.

    python -m benchmarks.live_scale [--repeats N]

Each figure is that of a whole `ops-rca diagnose` process against real Prometheus and OpenSearch. Requests are
counted by the servers. Exits 1 if time or requests more than double, memory passes 500 MB, or the cause is missed.
"""

import argparse
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import requests
import yaml

import ops_rca_scenarios as scenarios
from ops_rca_connectors.background import in_background
from ops_rca_scenarios.labs import servers as lab
from ops_rca_scenarios.labs.processes import scratch
from tests.support import servers

OPS_RCA = str(Path(sys.executable).with_name("ops-rca"))
SERVICES, SERIES_EACH, LINES_EACH = 500, 200, 2_000
SCRAPE_SECONDS = 60
# The unrelated services use the metric names that a diagnosis looks at, so they cannot be skipped by name.
METRICS = (
    "http_requests_total",
    "http_request_duration_seconds_count",
    "http_request_duration_seconds_sum",
    "queue_depth",
)
WORDINGS = (
    ("INFO", "GET /v1/items/{} 200 12ms"),
    ("INFO", "cache refreshed with {} items"),
    ("ERROR", "job {} failed"),
)


def write_series(path: Path, services: int, start: float, end: float) -> Path:
    times, random = np.arange(int(start), int(end), SCRAPE_SECONDS), np.random.default_rng(1)
    with path.open("wb") as file:
        for service in range(services):
            names = [f'{METRICS[n % 4]}{{service="other-{service}",handler="h{n // 4}"}}' for n in range(SERIES_EACH)]
            steps = random.poisson(100, (SERIES_EACH, len(times)))
            values = np.where(np.arange(SERIES_EACH)[:, None] % 4 == 3, steps, steps.cumsum(axis=1))
            rows = {"name": np.repeat(names, len(times)), "value": values.ravel(), "time": np.tile(times, SERIES_EACH)}
            pl.DataFrame(rows).write_csv(file, separator=" ", include_header=False, quote_style="never")
        file.write(b"# EOF\n")
    return path


def lines(services: range, start: float, end: float) -> Iterator[dict[str, Any]]:
    for turn, moment in enumerate(np.linspace(start, end, LINES_EACH)):
        level, message = WORDINGS[2 if turn % 20 == 0 else turn % 2]
        line = {"timestamp": servers.iso(moment), "level": level, "message": message.format(turn)}
        yield from (servers.document({**line, "entity": f"other-{service}"}) for service in services)


def requests_served(prometheus: str, opensearch: str) -> int:
    counters = re.findall(
        r'^prometheus_http_requests_total\{.*"/api/.* (\S+)$', requests.get(f"{prometheus}/metrics").text, re.M
    )
    (node,) = requests.get(f"{opensearch}/_nodes/usage").json()["nodes"].values()
    searches = (count for action, count in node["rest_actions"].items() if re.match("search|field_cap|main", action))
    return round(sum(map(float, counters))) + sum(searches)


@dataclass(frozen=True)
class Store:
    prometheus: str
    opensearch: str
    index: str


class Run(NamedTuple):
    seconds: float
    requests: float
    megabytes: float
    answer: str


def measure(arguments: list[str], store: Store, folder: Path) -> Run:
    before, began = requests_served(store.prometheus, store.opensearch), time.monotonic()
    settings = {
        "DATA_DIR": str(folder / "journal"),
        "PROMETHEUS__URL": store.prometheus,
        "ELASTICSEARCH__URL": store.opensearch,
        "ELASTICSEARCH__INDEX": store.index,
    }
    env = {**os.environ, **{f"OPS_RCA_{name}": value for name, value in settings.items()}}
    command = [OPS_RCA, "diagnose", *arguments, "--format=json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=folder, env=env) as process:
        # wait4's figure would include what the child inherits from this large process before it starts the command.
        output, peak = in_background(lambda pipe: pipe.read(), [process.stdout])[0], 0
        while not output.done():
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.02)
    seconds, report = time.monotonic() - began, json.loads(output.result())
    first = next((one["entity"] for one in report["candidates"] if one["status"] != "refuted"), "nothing")
    asked = requests_served(store.prometheus, store.opensearch) - before
    return Run(seconds, asked, peak / 1024, f"{report['verdict']} {first}")


def load(stack: ExitStack, bundle: Path, end: float) -> dict[str, Store]:
    """Both sizes are up at once, so that their runs can take turns and share the machine's moods."""
    url, tenth = stack.enter_context(lab.opensearch("1g")).url, SERVICES // 10
    own = map(servers.document, servers.bundle_lines(bundle))
    stack.enter_context(servers.logs_in(url, chain(own, lines(range(tenth), end - 3600, end)), "logs-1"))
    stack.enter_context(servers.logs_in(url, lines(range(tenth, SERVICES), end - 3600, end), "logs-2"))
    stores = {}
    for services, index in ((tenth, "logs-1"), (SERVICES, "logs-*")):
        others = write_series(bundle.parent / "other.om", services, end - 3600, end)
        size = f"{services * SERIES_EACH:>7,} series {services * LINES_EACH:>9,} lines"
        stores[size] = Store(stack.enter_context(servers.prometheus(bundle, others)).url, url, index)
    return stores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    repeats, is_met = parser.parse_args().repeats, True
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the servers are stopped
    with scratch() as folder, ExitStack() as stack:
        bundle = scenarios.simulate("retry_storm", 1, folder / "bundle")
        culprit = yaml.safe_load((bundle / "expect.yaml").read_text())["causes"][0]["entity"][0]
        incident = json.loads((bundle / "incident.json").read_text())
        stores = load(stack, bundle, datetime.fromisoformat(incident["end"]).timestamp())
        question = [f"--{name}={incident[name]}" for name in ("entity", "start", "end")]
        question.append(f"--changes={servers.bundle_file(bundle, 'changes.jsonl')}")
        for way, more in (("topology file", [f"--topology={bundle / 'topology.json'}"]), ("no topology", [])):
            turns = [[measure(question + more, store, folder) for store in stores.values()] for _ in range(repeats)]
            small, large = (summary(runs) for runs in zip(*turns, strict=True))
            for size, run in zip(stores, (small, large), strict=True):
                print(
                    f"{way:14}{size}{run.seconds:6.1f} s{run.requests:5.0f} requests",
                    f"{run.megabytes:4.0f} MB  {run.answer}",
                )
            ratios = large.seconds / small.seconds, large.requests / small.requests
            print(
                f"{way:14}time x{ratios[0]:.2f}, requests x{ratios[1]:.2f}, load {os.getloadavg()[0]:.0f}", flush=True
            )
            is_met &= (
                max(ratios) <= 2 and large.megabytes < 500 and all(turn[1].answer.endswith(culprit) for turn in turns)
            )
    return 0 if is_met else 1


def summary(runs: tuple[Run, ...]) -> Run:
    seconds, asked, megabytes, answers = zip(*runs, strict=True)
    return Run(statistics.median(seconds), statistics.median(asked), max(megabytes), " or ".join(sorted(set(answers))))


if __name__ == "__main__":
    sys.exit(main())
