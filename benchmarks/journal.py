"""What redaction and the journal cost on a large run, as ratios to plain work on the same data.

python benchmarks/journal.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ops_rca.agent.journal.format import replacing
from ops_rca.agent.journal.packing import pack, unpack
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.settings import Redaction
from ops_rca_connectors.query import LogSample, Series, Window
from ops_rca_connectors.reading import LogLine, Reading, TimeSeries

SERIES, SAMPLES, LINES = 10_000, 400, 60_000
WINDOW = Window(start=0, end=SAMPLES * 15)


def best_of_three(work: Callable[[], object]) -> float:
    spent = []
    for _ in range(3):
        began = time.process_time()
        work()
        spent.append(time.process_time() - began)
    return min(spent)


def metrics() -> Reading:
    values, times = np.random.default_rng(0).random((SERIES, SAMPLES)), np.arange(SAMPLES) * 15.0
    series = tuple(
        TimeSeries(
            entity=f"service-{n % 200}",
            metric=f"metric_{n // 200}",
            labels={"pod": f"service-{n % 200}-7f9c"},
            times=times.copy(),
            values=row,
            native=f'metric_{n // 200}{{service="service-{n % 200}"}}',
        )
        for n, row in enumerate(values)
    )
    return Reading(query=Series(window=WINDOW, entities=()), source="metrics", status="complete", series=series)


def logs() -> Reading:
    """Every line differs, and one in twenty holds an address."""
    lines = tuple(
        LogLine(
            timestamp=n,
            entity="web",
            message=f"GET /orders/{n} from 10.0.{n % 250}.7 took {n % 900} ms for "
            + (f"user{n}@example.com" if n % 20 == 0 else f"customer {n}"),
        )
        for n in range(LINES)
    )
    return Reading(query=LogSample(window=WINDOW, entities=("web",)), source="logs", status="complete", lines=lines)


def main() -> None:
    readings = [metrics(), logs()]
    with tempfile.TemporaryDirectory() as folder:
        path, redactor = Path(folder) / "readings.zip", Redactor(Redaction(), Path(folder))

        def write() -> None:
            with replacing(path) as file:
                pack(readings, file)

        as_json = best_of_three(lambda: [one.model_dump_json() for one in readings])
        print(f"{SERIES} series of {SAMPLES} samples and {LINES} log lines; CPU seconds")
        print(f"dump as JSON  {as_json:.2f} s, {sum(len(one.model_dump_json()) for one in readings) / 1e6:.0f} MB")
        for name, work in {
            "redact": lambda: [redactor.reading(one) for one in readings],
            "write": write,
            "read back": lambda: unpack(path),
        }.items():
            seconds = best_of_three(work)
            print(f"{name:13} {seconds:.2f} s, {seconds / as_json:.2f} of the dump")
        print(f"on disk       {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
