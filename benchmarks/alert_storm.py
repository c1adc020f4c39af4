"""How quickly are 1,000 alerts acknowledged, and how many backend queries do they cause?

    python benchmarks/alert_storm.py

Runs `ops-rca serve` with its defaults (SQLite, a worker in the same process) on a real Prometheus that holds a
simulated incident among 200 services. Each alert is a notification of its own, and diagnoses run during the storm.
One alert alone gives the reference for the queries. Exits 1 if a target is missed.
"""

import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path

import requests

sys.path.insert(0, str(Path(__file__).parents[1]))

import ops_rca_scenarios as scenarios
from ops_rca.server.options import AlertOptions
from tests.support.servers import prometheus
from tests.support.service import TOKEN, Server, alert, eventually, running

ALERTS = 1_000
PER_SECOND = 50  # 20 s in all, so that the storm outlasts the 10 s of gathering
SENDERS = 50


def backend_queries(url: str) -> int:
    lines = requests.get(f"{url}/metrics", timeout=30).text.splitlines()
    counted = [line for line in lines if line.startswith("prometheus_http_requests_total") and "/api/" in line]
    return int(sum(float(line.split()[-1]) for line in counted))


def notify(url: str, one: dict) -> None:
    """With http.client, since `requests` would take more of the shared cores than the server does."""
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("POST", "/v1/alerts", json.dumps({"alerts": [one]}), headers)
        if (answer := connection.getresponse()).status != 202:
            raise SystemExit(f"an alert was refused: {answer.read()!r}")


def storm(folder: Path, bundle: Path, backend: str, alerts: list[dict], per_second: float) -> dict[str, float]:
    server = Server(folder, ["--prometheus", backend, "--topology", bundle / "topology.json"])
    with running(server, show_logs=False), ThreadPoolExecutor(SENDERS) as senders:
        before, began = backend_queries(backend), time.monotonic()

        def send(number: int) -> float:
            """Timed from when it was due, so a stalled server cannot hide behind a stalled sender."""
            due = began + number / per_second
            time.sleep(max(due - time.monotonic(), 0))
            due = due if per_second < float("inf") else time.monotonic()
            notify(server.url, alerts[number])
            return time.monotonic() - due

        waits = sorted(senders.map(send, range(len(alerts))))
        eventually(lambda: not server.metric("ops_rca_unsorted_alerts"), seconds=300)
        eventually(lambda: all(run["status"] in ("done", "failed") for run in server.diagnoses()), seconds=900)
        runs = server.diagnoses()
    if not runs or any(run["status"] == "failed" for run in runs):
        raise SystemExit(f"the diagnoses did not succeed:\n{server.log}")
    return {
        "median": statistics.median(waits),
        "p99": waits[int(0.99 * len(waits))],
        "diagnoses": len(runs),
        "queries": backend_queries(backend) - before,
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        bundle = scenarios.simulate("crowded_retry_storm", 1, Path(scratch, "bundle"))
        incident = json.loads((bundle / "incident.json").read_text())
        edges = json.loads((bundle / "topology.json").read_text())["edges"]
        services = list(dict.fromkeys([incident["entity"], *(edge[end] for edge in edges for end in ("from", "to"))]))
        noticed = datetime.fromisoformat(incident["start"])
        alerts = [
            alert(f"Rule{number // len(services)}", services[number % len(services)], noticed)
            for number in range(ALERTS)
        ]
        loads = {
            "one alert": (alerts[:1], PER_SECOND),
            f"{ALERTS} at {PER_SECOND}/s": (alerts, PER_SECOND),
            f"{ALERTS} in a burst": (alerts, float("inf")),
        }
        with prometheus(bundle) as backend:
            results = {
                name: storm(Path(scratch, str(number)), bundle, backend.url, *load)
                for number, (name, load) in enumerate(loads.items())
            }
    reference = results["one alert"]["queries"]
    print(f"{'':18}{'median':>10}{'p99':>10}{'diagnoses':>11}{'queries':>9}{'ratio':>7}")
    for name, one in results.items():
        waits = f"{one['median'] * 1000:7.0f} ms{one['p99'] * 1000:7.0f} ms"
        print(f"{name:18}{waits}{one['diagnoses']:11}{one['queries']:9}{one['queries'] / reference:7.1f}")
    most = AlertOptions().diagnoses_per_10_minutes
    is_met = all(
        one["p99"] < 1 and one["diagnoses"] <= most and one["queries"] <= 2 * most * reference
        for one in results.values()
    )
    print(f"p99 under 1 s, at most {most} diagnoses and {2 * most} times the queries:", "met" if is_met else "MISSED")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
