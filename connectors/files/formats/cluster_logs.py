"""Logs as a cluster gives them: Kubernetes Events, OpenTelemetry's records, and Loki's lines with their labels."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import polars as pl

from ops_rca_connectors.files.formats import fields, records
from ops_rca_connectors.files.formats.intake import Intake

LABELS = "labels"
MAX_REPEATS = 1000  # of one Event
_USUAL_LIMITS = (100, 1000, 5000)  # Loki's default, Grafana's, and the most that Loki allows unless told otherwise
_LABEL = re.compile(r'"?([\w.]+)"?[=:] ?"((?:[^"\\]|\\.)*)"')
_GENERATED = {"ReplicaSet": r"-[a-z0-9]{5,10}$", "Job": r"-[0-9]{8,}$"}  # what a controller adds to its own name


def records_in(intake: Intake, document: Any) -> Iterator[Any]:
    data = document.get("data") if isinstance(document, dict) else None
    if isinstance(data, dict) and data.get("resultType") == "streams":
        yield from _entries(intake, data.get("result"))
        return
    for record in records.document_records(intake, document):
        if isinstance(record, dict) and "scopeLogs" in record:
            yield from _log_records(intake, record)
            continue
        subject = record.get("involvedObject") or record.get("regarding") if isinstance(record, dict) else None
        yield from _repeats(record, subject) if isinstance(subject, dict) else [record]


def _log_records(intake: Intake, logs: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of one resource, in OTLP's JSON."""

    def attributes(holder: dict[str, Any]) -> dict[str, Any]:
        return {one["key"]: next(iter(one["value"].values()), None) for one in holder.get("attributes", ())}

    try:
        resource = attributes(logs.get("resource", {}))
        return [
            {**resource, **one, "attributes": attributes(one), "body": next(iter(one.get("body", {}).values()), "")}
            | {"timeUnixNano": int(one.get("timeUnixNano", 0)) or one.get("observedTimeUnixNano")}
            for scope in logs["scopeLogs"]
            for one in scope.get("logRecords", ())
        ]
    except (TypeError, KeyError, ValueError, AttributeError):
        raise intake.error("is not laid out as OTLP's logs are") from None


def _entries(intake: Intake, streams: Any) -> list[dict[str, Any]]:
    try:
        entries = [
            {"timestamp": time, "line": line, LABELS: stream.get("stream")}
            for stream in streams
            for time, line, *_ in stream["values"]
        ]
    except (TypeError, KeyError, ValueError):
        raise intake.error("is no answer of Loki's: each stream needs `values`, as pairs of time and line") from None
    if len(entries) in _USUAL_LIMITS:
        intake.notes.append(f"holds exactly {len(entries):,} lines, so the query's limit may have cut it")
    return entries


def _repeats(event: dict[str, Any], subject: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """An Event stands for `count` like ones, of which only the first and the last time are kept."""

    def first(*paths: str) -> Any:
        return next(filter(None, map(cells.get, paths)), None)

    cells = {".".join(path): value for path, value in records.leaves(event)}
    began = first("firstTimestamp", "deprecatedFirstTimestamp", "eventTime", "metadata.creationTimestamp")
    ended = first("series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp") or began
    times = [began or ended]
    try:
        count = min(int(first("series.count", "count", "deprecatedCount") or 1), MAX_REPEATS)
        start, end = datetime.fromisoformat(began), datetime.fromisoformat(ended)
        times += [(start + (end - start) * step / (count - 1)).isoformat() for step in range(1, count)]
    except (TypeError, ValueError, OverflowError):
        pass  # the clock reports a time that it cannot read
    kind, name = str(subject.get("kind")), str(subject.get("name") or "")
    line = {
        "pod" if kind == "Pod" else "workload": re.sub(_GENERATED.get(kind, "$"), "", name),
        "namespace": subject.get("namespace"),
        "level": "WARNING" if event.get("type") == "Warning" else "INFO",
        "message": ": ".join(str(part) for part in (event.get("reason"), first("message", "note")) if part),
    }
    return ({"timestamp": time, **line} for time in times)


def with_labels(frame: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    """The labels of these names as fields, from `labels.app` or from a set written as `{app="api"}` or as JSON."""
    columns = {name.removeprefix(f"{LABELS}."): frame[name] for name in frame.columns if name.startswith(f"{LABELS}.")}
    if LABELS in frame:
        texts = frame[LABELS].cast(pl.String)
        sets = {text: dict(_LABEL.findall(text)) for text in texts.drop_nulls().unique()}
        for key in fields.having({key for labels in sets.values() for key in labels}, names):
            values = {text: labels.get(key) for text, labels in sets.items()}
            columns[key] = texts.replace_strict(values, default=None, return_dtype=pl.String)
    return frame.with_columns(
        (frame[key].fill_null(column) if key in frame else column).alias(key) for key, column in columns.items()
    )
