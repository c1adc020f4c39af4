"""Loaders for files in exactly the bundle's format."""

from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from connectors.files.answers import Origin, grep
from connectors.files.samples import SampleCollector, SeriesKey
from connectors.files.text import read_json, read_text
from connectors.reading import Change, Edge

Paths = Path


def _time(frame):
    text = pl.col("timestamp")
    parsed = text.str.to_datetime("%+", strict=False, time_unit="us").dt.epoch("us") / 1e6
    return frame.with_columns(time=pl.coalesce(text.cast(pl.Float64, strict=False), parsed))


def _lines(path, *names):
    schema = dict.fromkeys(("timestamp", *names), pl.String)
    data = read_text(path, 2**32).encode()
    return _time(pl.read_ndjson(data, schema=schema) if data.strip() else pl.DataFrame(schema=schema))


def load_metrics(path, options):
    frame = _time(pl.read_csv(path, infer_schema=False))
    names = sorted(set(frame.columns) - {"timestamp", "time", "entity", "metric", "value"})
    frame = frame.with_columns(key=pl.struct("entity", "metric", *names).hash().rank("dense") - 1)
    collector = SampleCollector()
    for entity, metric, *labels in frame.unique("key").sort("key").select("entity", "metric", *names).rows():
        collector.number(
            SeriesKey(entity, metric, tuple((n, v) for n, v in zip(names, labels, strict=True) if v)), path
        )
    collector.add(
        frame["key"].to_numpy().astype(np.int32), frame["time"].to_numpy(), frame["value"].cast(pl.Float64).to_numpy()
    )
    return Origin((path.name,)), collector.finish()[0]


def load_logs(path, options):
    return Origin((path.name,)), _lines(path, "entity", "level", "message")


def load_changes(path, options):
    rows = (
        _lines(path, "entity", "kind", "summary", "diff").sort("time").drop("timestamp").rename({"time": "timestamp"})
    )
    return Origin((path.name,)), [Change(**row, native=grep([path.name], [row["entity"]])) for row in rows.to_dicts()]


def load_topology(path, options):
    return Origin((path.name,)), [
        Edge(
            source=e["from"],
            target=e["to"],
            source_port=e.get("from_port"),
            target_port=e.get("to_port"),
            relation=e.get("relation", "depends_on"),
        )
        for e in read_json(path)["edges"]
    ]


def moment(text):
    return datetime.fromisoformat(text)
