"""Rank the entities of bundles with BARO and n-sigma, as PyPI's fse-baro implements them. Prints JSON.

    python benchmarks/accuracy_peers.py BUNDLE ...

It imports nothing of ops-rca, so that it can run in an environment of its own.
"""

import json
import sys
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


def wide_table(path: Path, start: float) -> tuple[pd.DataFrame, dict[str, str]]:
    """One column per series on a shared grid, with counters as rates, and the entity of each column."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    identity = [column for column in rows.columns if column not in ("timestamp", "value")]
    # Numbered columns: fse-baro drops or rescales some by their names.
    rows["series"] = "s" + rows.groupby(identity).ngroup().astype(str)
    rows["at"], rows["number"] = seconds(rows["timestamp"]), pd.to_numeric(rows["value"], errors="coerce")
    rows = rows[rows["number"].abs() < float("inf")].sort_values("at")
    steps = rows.groupby("series")[["at", "number"]].diff()
    rises, falls = ((sign * steps["number"] > 0).groupby(rows["series"]).transform("sum") for sign in (1, -1))
    is_counter = rows["metric"].str.endswith("_total") | ((rises >= 5) & (falls <= 0.02 * rises))
    rates = (steps["number"] / steps["at"]).where((steps["number"] >= 0) & (steps["at"] > 0))
    rows["number"] = rates.where(is_counter, rows["number"])
    # The grid of the most frequent series, so that no detail is lost, with a line at the incident's start.
    step = steps["at"].where(steps["at"] > 0).groupby(rows["series"]).median().min()
    rows["time"] = start + (rows["at"] - start) // step * step
    table = rows.pivot_table(index="time", columns="series", values="number").ffill().bfill()
    return table.copy().reset_index(), dict(zip(rows["series"], rows["entity"], strict=True))


def rank(folder: Path) -> dict[str, list[str]]:
    metrics, incident = find(folder, "metrics.csv"), find(folder, "incident.json")
    if not metrics or not incident:
        return {name: [] for name in METHODS}
    noticed = pd.read_json(incident, typ="series", convert_dates=False)["start"]
    start = seconds(pd.Series([noticed]))[0]
    table, entity_of = wide_table(metrics, start)
    return {
        name: list(dict.fromkeys(entity_of[column] for column in method(table, inject_time=start)["ranks"]))
        for name, method in METHODS.items()
    }


if __name__ == "__main__":
    print(json.dumps([rank(Path(folder)) for folder in sys.argv[1:]]))
