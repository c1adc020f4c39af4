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
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import requests
import yaml

import scenarios
from connectors.background import in_background
from scenarios.labs import servers as lab
from scenarios.labs.processes import scratch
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


def measure(arguments: list[str], prometheus: str, opensearch: str, folder: Path) -> tuple[float, int, float, str]:
    before, began = requests_served(prometheus, opensearch), time.monotonic()
    command = [
        OPS_RCA,
        "diagnose",
        *arguments,
        "--prometheus",
        prometheus,
        "--elasticsearch",
        opensearch,
        "--format=json",
    ]
    env = {**os.environ, "OPS_RCA_DATA_DIR": str(folder / "journal")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=folder, env=env) as process:
        assert process.stdout
        # wait4's figure would include what the child inherits from this large process before it starts the command.
        output, peak = in_background(lambda pipe: pipe.read(), [process.stdout])[0], 0
        while not output.done():
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.02)
    seconds, report = time.monotonic() - began, json.loads(output.result())
    first = next((one["entity"] for one in report["candidates"] if one["status"] != "refuted"), "nothing")
    return seconds, requests_served(prometheus, opensearch) - before, peak / 1024, f"{report['verdict']} {first}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the servers are stopped
    figures: dict[str, list[tuple[float, float, float, str]]] = {"topology file": [], "no topology": []}
    with scratch() as folder, lab.opensearch("1g") as opensearch:
        bundle = scenarios.simulate("retry_storm", 1, folder / "bundle")
        culprit = yaml.safe_load((bundle / "expect.yaml").read_text())["causes"][0]["entity"][0]
        incident = json.loads((bundle / "incident.json").read_text())
        end = datetime.fromisoformat(incident["end"]).timestamp()
        question = [f"--{name}={incident[name]}" for name in ("entity", "start", "end")]
        question.append(f"--changes={servers.bundle_file(bundle, 'changes.jsonl')}")
        ways = {"topology file": [*question, f"--topology={bundle / 'topology.json'}"], "no topology": question}
        with servers.logs_in(opensearch.url, map(servers.document, servers.bundle_lines(bundle))):
            for stored, services in ((0, SERVICES // 10), (SERVICES // 10, SERVICES)):
                lab.index_documents(opensearch.url, "logs-test", lines(range(stored, services), end - 3600, end))
                requests.post(f"{opensearch.url}/_forcemerge?max_num_segments=8")  # or merging competes for the CPU
                with servers.prometheus(
                    bundle, write_series(folder / "other.om", services, end - 3600, end)
                ) as metrics:
                    for way, arguments in ways.items():
                        runs = [measure(arguments, metrics.url, opensearch.url, folder) for _ in range(repeats)]
                        seconds, asked, memory, found = zip(*runs, strict=True)
                        row = (statistics.median(seconds), statistics.median(asked), max(memory), found[-1])
                        figures[way].append(row)
                        size = f"{services * SERIES_EACH:>7,} series {services * LINES_EACH:>9,} lines"
                        print(
                            f"{size}  {way:14}{row[0]:6.1f} s {row[1]:5.0f} requests {row[2]:4.0f} MB  {row[3]}",
                            flush=True,
                        )
    is_met = True
    for way, (small, large) in figures.items():
        ratios = large[0] / small[0], large[1] / small[1]
        print(f"{way}: time x{ratios[0]:.2f}, requests x{ratios[1]:.2f}")
        is_met &= max(ratios) <= 2 and large[2] < 500 and large[3].endswith(f" {culprit}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
