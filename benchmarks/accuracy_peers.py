"""Rank the entities of bundles with BARO and n-sigma, as PyPI's fse-baro implements them. Prints JSON.

    python benchmarks/accuracy_peers.py BUNDLE ...

It imports nothing of ops-rca, so that it can run in an environment of its own.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from baro.root_cause_analysis import nsigma, robust_scorer

METHODS = {"BARO": robust_scorer, "n-sigma": nsigma}


def find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)


def seconds(timestamps: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(timestamps, errors="coerce")
    if numbers.notna().all():
        return numbers
    return (pd.to_datetime(timestamps, utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def read_samples(path: Path) -> pd.DataFrame:
    """Each sample with its series, its raw value, and its value with counters turned into rates."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    identity = [column for column in rows.columns if column not in ("timestamp", "value")]
    samples = rows[["entity", "metric"]].assign(
        series=rows.groupby(identity).ngroup(),
        at=seconds(rows["timestamp"]),
        raw=pd.to_numeric(rows["value"], errors="coerce"),
    )
    samples = samples[samples["raw"].abs() < float("inf")].sort_values("at")
    steps = samples.groupby("series")[["at", "raw"]].diff()
    rises, falls = ((sign * steps["raw"] > 0).groupby(samples["series"]).transform("sum") for sign in (1, -1))
    is_counter = samples["metric"].str.endswith("_total") | ((rises >= 5) & (falls <= 0.02 * rises))
    rates = (steps["raw"] / steps["at"]).where((steps["raw"] >= 0) & (steps["at"] > 0))
    return samples.assign(rates=rates.where(is_counter, samples["raw"]), step=steps["at"].where(steps["at"] > 0))


def tables(samples: pd.DataFrame, start: float) -> Iterator[tuple[str, pd.DataFrame]]:
    """The peers take one table on one grid, and their results depend on how it is made: here are four ways."""
    step = samples["step"].median()
    samples = samples.assign(time=start + (samples["at"] - start) // step * step)
    for values in ("rates", "raw"):
        table = samples.pivot_table(index="time", columns=["entity", "metric", "series"], values=values).ffill().bfill()
        yield f"{values}, each series", table
        yield f"{values}, summed over labels", table.T.groupby(["entity", "metric"]).sum().T


def rank(folder: Path) -> dict[str, dict[str, list[str]]]:
    """The ranking by each method, for each way of making its table."""
    rankings: dict[str, dict[str, list[str]]] = {name: {} for name in METHODS}
    metrics, incident = find(folder, "metrics.csv"), find(folder, "incident.json")
    if not metrics or not incident:
        return rankings
    noticed = pd.read_json(incident, typ="series", convert_dates=False)["start"]
    start = seconds(pd.Series([noticed]))[0]
    for way, table in tables(read_samples(metrics), start):
        # Numbered columns: fse-baro drops or rescales some by their names.
        entity_of = {f"s{index}": entity for index, entity in enumerate(table.columns.get_level_values("entity"))}
        numbered = pd.DataFrame(table.to_numpy(), index=table.index, columns=list(entity_of)).reset_index()
        for name, method in METHODS.items():
            columns = method(numbered, inject_time=start)["ranks"]
            rankings[name][way] = list(dict.fromkeys(entity_of[column] for column in columns))
    return rankings


if __name__ == "__main__":
    print(json.dumps([rank(Path(folder)) for folder in sys.argv[1:]]))
