"""Time `ops-rca diagnose` on two million spans against parsing them with polars.

    python benchmarks/span_speed.py [--spans N] [--repeats N] [--keep FOLDER]

Both figures are those of a whole process, start-up included, taken in turns. Exits 1 if a target is missed.
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from speed import OPS_RCA, median, run

START, ONSET, END = 1_772_618_400, 1_772_621_100, 1_772_622_000  # an hour from 2026-03-04 10:00 UTC
ROUTES, CALLS = 12, 9  # kinds of request, and the services that each one calls in turn
SERVICES, SLOW = 40, 7
PARSE = "import sys, polars as pl; pl.read_csv(sys.argv[1])"


def hexed(rng: np.random.Generator, count: int, length: int) -> pl.Series:
    return pl.Series(np.frombuffer(rng.bytes(count * length // 2).hex().encode(), f"S{length}")).cast(pl.String)


def requests(rng: np.random.Generator, starts: np.ndarray) -> pl.DataFrame:
    """A gateway's span, and a client's and a server's for each call. From the onset, one service takes longer."""
    count = len(starts)
    routes = rng.integers(ROUTES, size=count)
    shared = pl.DataFrame({"trace_id": hexed(rng, count, 32), "route": routes})
    root, reached, parts = hexed(rng, count, 16), starts + 0.001, []

    def add(start: np.ndarray, seconds: np.ndarray, entity: pl.Expr, name: str, kind: str, *ids: object) -> None:
        columns = {"timestamp": start, "duration": seconds, "entity": entity, "name": pl.format(name, "route")}
        parts.append(
            shared.select(**columns, trace_id="trace_id", span_id=ids[0], parent_id=ids[1], kind=pl.lit(kind), error=0)
        )

    for call in range(CALLS):
        callees = (routes * 3 + call) % SERVICES
        seconds = rng.lognormal(-4.5, 0.3, count) + 1.5 * ((callees == SLOW) & (starts > ONSET))
        client, callee = hexed(rng, count, 16), pl.format("service-{}", pl.Series(callees))
        add(reached, seconds + 0.001, pl.lit("gateway"), f"GET /{{}}/{call}", "client", client, root)
        add(reached + 0.0005, seconds, callee, "GET /part/{}", "server", hexed(rng, count, 16), client)
        reached = reached + seconds + 0.002
    add(starts, reached - starts, pl.lit("gateway"), "GET /route/{}", "server", root, pl.lit(None, pl.String))
    return pl.concat(parts).sort("timestamp")


def write_bundle(folder: Path, spans: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(1)
    starts = np.sort(rng.uniform(START, END, -(-spans // (2 * CALLS + 1))))
    with gzip.open(folder / "spans.csv.gz", "wb", 3) as file:
        for place, part in enumerate(np.array_split(starts, 20)):
            file.write(requests(rng, part).write_csv(include_header=not place, float_precision=6).encode())
    incident = {"title": "The gateway is slow", "start": ONSET + 120, "end": END, "entity": "gateway"}
    (folder / "incident.json").write_text(json.dumps(incident))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--spans", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the median run is shown")
    parser.add_argument("--keep", type=Path, help="keep the bundle here, and use it again")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        bundle = (arguments.keep or Path(scratch)) / f"spans-{arguments.spans}"
        if not (bundle / "incident.json").exists():
            write_bundle(bundle, arguments.spans)
        commands = (
            (OPS_RCA, "diagnose", "--bundle", bundle, "--format", "json"),
            (sys.executable, "-c", PARSE, bundle / "spans.csv.gz"),
        )
        rounds = [[run(*command) for command in commands] for _ in range(arguments.repeats)]
    ours, parse = (median(list(runs)) for runs in zip(*rounds, strict=True))
    print(f"{'process':8} {'wall s':>7} {'CPU s':>7} {'GB':>6}")
    for name, one in (("ops-rca", ours), ("parse", parse)):
        print(f"{name:8} {one.seconds:7.2f} {one.cpu_seconds:7.2f} {one.gigabytes:6.2f}")
    first = [one["entity"] for one in json.loads(ours.output)["candidates"][:1]]
    print(f"\nanswer: {ours.answer}; first candidate: {''.join(first) or 'none'}; the cause: service-{SLOW}")
    found = (("time / parse time", ours.seconds / parse.seconds, 3), ("memory, GB", ours.gigabytes, 2))
    for name, figure, most in found:
        print(f"{name:18} {figure:6.2f}  at most {most} {'met' if figure <= most else 'MISSED'}")
    sys.exit(any(figure > most for _, figure, most in found))


if __name__ == "__main__":
    main()
