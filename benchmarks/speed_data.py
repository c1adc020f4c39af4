"""Bury a simulated incident in healthy, noisy services, as a gzipped bundle.

python benchmarks/speed_data.py FOLDER SERIES LINES ENTITIES UPSTREAM
"""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import ops_rca_scenarios as scenarios

SCENARIO, SEED = "retry_storm", 1
SAMPLES = 400
BATCH = 500_000
METRICS = (
    "http_request_duration_seconds",
    "http_requests_total",
    "process_resident_memory_bytes",
    "queue_depth",
    "http_errors_total",
)
LINES = (
    (40, "INFO", "GET /v1/{word}/{id} 200 {n}ms trace_id={hex}"),
    (15, "INFO", "POST /v1/{word} 201 {n}ms trace_id={hex}"),
    (15, "INFO", "processed {word} batch {id} with {n} items"),
    (12, "DEBUG", "cache hit for key {word}:{id}"),
    (10, "INFO", "[worker-{n}] published event {hex} to topic {word}"),
    (4, "INFO", "accepted connection from 10.4.{n}.7:{id}"),
    (3, "WARN", "slow query on {word} took {n}ms"),
    (1, "ERROR", "request {hex} failed: client closed the connection, retrying"),
)
WORDS = ("orders", "carts", "users", "prices", "stock", "reviews")


def noise_values(rng: np.random.Generator, kinds: np.ndarray) -> np.ndarray:
    """Wandering latency with spikes, busy and rare counters, a sawtooth of memory and a bursty queue."""
    shape = (len(kinds), SAMPLES)
    drift = rng.normal(0, 0.05, shape)
    for step in range(1, SAMPLES):
        drift[:, step] += 0.9 * drift[:, step - 1]
    level, ticks = rng.lognormal(0, 1, (len(kinds), 1)), np.arange(SAMPLES)
    period = rng.integers(10, 40, (len(kinds), 1))
    choices = [
        0.05 * level * np.exp(drift) * np.where(rng.random(shape) < 0.01, 5, 1),
        rng.poisson(200 * level * np.exp(drift)).cumsum(axis=1),
        (2e8 * level * (1 + 0.3 * ((ticks + rng.integers(0, 40, period.shape)) % period) / period)).round(),
        rng.poisson(3 * level * np.exp(2 * drift)),
        rng.poisson(0.02 * level, shape).cumsum(axis=1),
    ]
    return np.choose(kinds[:, None], choices).round(5)


def noise_series(
    rng: np.random.Generator, names: pl.Series, count: int, start: int, end: int
) -> Iterator[pl.DataFrame]:
    step = (end - start) // SAMPLES
    for first in range(0, count, BATCH // SAMPLES):
        numbers = np.arange(first, min(first + BATCH // SAMPLES, count))
        owners, places = numbers % len(names), numbers // len(names)
        kinds, rows = (places + owners) % len(METRICS), np.repeat(np.arange(len(numbers)), SAMPLES)
        yield pl.DataFrame(
            {
                "timestamp": np.tile(end - step * np.arange(SAMPLES)[::-1], len(numbers)) - owners[rows] % step,
                "entity": names.gather(owners[rows]),
                "metric": pl.Series(METRICS).gather(kinds[rows]),
                "value": noise_values(rng, kinds).ravel(),
                "shard": places[rows] // len(METRICS),
            }
        )


def noise_lines(rng: np.random.Generator, names: pl.Series, count: int, start: int, end: int) -> Iterator[pl.DataFrame]:
    times = np.sort(rng.integers(start * 1000, end * 1000, count))
    shares = np.array([share for share, _, _ in LINES]) / 100
    for first in range(0, count, BATCH):
        size = len(times[first : first + BATCH])
        kinds = pl.Series(rng.choice(len(LINES), size, p=shares))
        blanks = {
            "word": pl.Series(WORDS).gather(rng.integers(0, len(WORDS), size)),
            "id": pl.Series(rng.integers(10_000, 65_000, size)),
            "n": pl.Series(rng.integers(1, 250, size)),
            "hex": pl.Series(np.frombuffer(rng.bytes(8 * size).hex().encode(), "S16")),
        }
        messages = pl.Series([text for _, _, text in LINES]).gather(kinds)
        for blank, values in blanks.items():
            parts = messages.str.split_exact(f"{{{blank}}}", 1).struct.unnest()
            messages = (parts[:, 0] + values.cast(pl.String) + parts[:, 1]).fill_null(messages)
        yield pl.DataFrame(
            {
                "timestamp": pl.Series(times[first : first + BATCH]).cast(pl.Datetime("ms")).dt.strftime("%FT%T%.3fZ"),
                "entity": names.gather(rng.integers(0, len(names), size)),
                "level": pl.Series([level for _, level, _ in LINES]).gather(kinds),
                "message": messages,
            }
        )


def bury(folder: Path, series: int, lines: int, entities: int, upstream: int) -> None:
    """The added services depend on each other in cycles, and one of them on the symptom's service.

    With `upstream` it is the other way round, so that any of them could be the cause.
    """
    scenarios.simulate(SCENARIO, SEED, folder)
    rng = np.random.default_rng(SEED)
    metrics, logs = pl.read_csv(folder / "metrics.csv", infer_schema=False), (folder / "logs.jsonl").read_bytes()
    start, end = metrics["timestamp"].cast(pl.Int64).sort()[[0, -1]]
    names = pl.Series([f"{WORDS[number % len(WORDS)]}-{number:04}" for number in range(entities)], dtype=pl.String)
    # Labels go into the metric's name: as twenty empty columns they would slow the bare parse, and flatter the ratio.
    labels = pl.concat_str(
        (pl.format(f'{name}="{{}}"', name) for name in metrics.columns[4:]), separator=",", ignore_nulls=True
    )
    named = pl.col("metric") + "{" + labels + "}"
    header = metrics.select("timestamp", "entity", named, "value", shard=pl.lit(None, pl.String))
    with gzip.open(folder / "metrics.csv.gz", "wb", 3) as file:
        file.write(header.write_csv().encode())
        for frame in noise_series(rng, names, series, start, end):
            frame = pl.concat([header.clear(), frame], how="diagonal_relaxed")
            file.write(frame.write_csv(include_header=False).encode())
    with gzip.open(folder / "logs.jsonl.gz", "wb", 3) as file:
        file.write(logs)
        for frame in noise_lines(rng, names, lines, start, end):
            file.write(frame.write_ndjson().encode())
    (folder / "metrics.csv").unlink()
    (folder / "logs.jsonl").unlink()

    edges = json.loads((folder / "topology.json").read_text())["edges"]
    for number in range(entities):
        targets = {(number + 1) % entities, *rng.integers(0, entities, 2).tolist()} - {number}
        edges += [{"from": names[number], "to": names[target]} for target in sorted(targets)]
    if entities:
        ends = [names[0], json.loads((folder / "incident.json").read_text())["entity"]]
        edges.append(dict(zip(("to", "from") if upstream else ("from", "to"), ends, strict=True)))
    (folder / "topology.json").write_text(json.dumps({"edges": edges}))


if __name__ == "__main__":
    bury(Path(sys.argv[1]), *map(int, sys.argv[2:]))
