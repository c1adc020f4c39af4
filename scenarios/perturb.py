"""Damage a bundle's telemetry in the ways that real telemetry goes wrong. The caller says where."""

import csv
import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Literal, get_args

Kind = Literal["stale", "skew_early", "skew_late", "conflict", "cut_logs", "cut_cause", "cut_hop", "cut_edge"]
KINDS: tuple[Kind, ...] = get_args(Kind)

Row = dict[str, Any]
Edit = Callable[[Iterable[Row]], Iterable[Row]]

METRICS, LOGS, CHANGES, TOPOLOGY = "metrics.csv", "logs.jsonl", "changes.jsonl", "topology.json"
LONGEST_LEAD = 900.0  # seconds before the incident was noticed
FALSE_LINES = 40


@dataclass(frozen=True)
class Perturbation:
    kind: Kind
    entity: str
    peer: str | None = None  # for `cut_edge`, the other end
    port: str | None = None  # for a `conflict` on a router, the port that is said to be down

    def __str__(self) -> str:
        return f"{self.kind} at {self.entity}" + (f" - {self.peer}" if self.peer else "")


def perturb(folder: Path, perturbation: Perturbation) -> None:
    """Rewrite the bundle in place. Its timestamps must be ISO 8601 or seconds since the epoch."""
    entity = perturbation.entity
    match perturbation.kind:
        case "stale":
            _rewrite(folder, METRICS, _freeze(entity, _noticed(folder) - _lead(folder)))
        case "skew_early" | "skew_late":
            seconds = _lead(folder) / 3 * (1 if perturbation.kind == "skew_late" else -1)
            for name in (METRICS, LOGS):
                _rewrite(folder, name, _shift(entity, seconds))
        case "conflict":
            lines = _false_lines(folder, perturbation)
            if not _find(folder, LOGS):
                (folder / LOGS).touch()
            _rewrite(folder, LOGS, lambda rows: sorted([*rows, *lines], key=lambda row: _seconds(row["timestamp"])))
        case "cut_logs" | "cut_cause" | "cut_hop":
            for name in (LOGS,) if perturbation.kind == "cut_logs" else (METRICS, LOGS, CHANGES):
                _rewrite(folder, name, lambda rows: (row for row in rows if row["entity"] != entity))
        case "cut_edge":
            ends = {entity, perturbation.peer}
            _rewrite(folder, TOPOLOGY, lambda edges: (edge for edge in edges if {edge["from"], edge["to"]} != ends))


def _freeze(entity: str, since: float) -> Edit:
    """An exporter that hangs goes on serving its last values."""

    def edit(rows: Iterable[Row]) -> Iterator[Row]:
        own = []
        for row in rows:
            if row["entity"] == entity:
                own.append(row)
            else:
                yield row
        last: dict[tuple[str, ...], str] = {}
        for row in sorted(own, key=lambda row: _seconds(row["timestamp"])):
            series = tuple(value for name, value in row.items() if name not in ("timestamp", "value"))
            if _seconds(row["timestamp"]) < since:
                last[series] = row["value"]
            if series in last:
                yield row | {"value": last[series]}

    return edit


def _shift(entity: str, seconds: float) -> Edit:
    def moved(row: Row) -> Row:
        return row | {"timestamp": _written_like(row["timestamp"], _seconds(row["timestamp"]) + seconds)}

    return lambda rows: (moved(row) if row["entity"] == entity else row for row in rows)


def _false_lines(folder: Path, perturbation: Perturbation) -> list[Row]:
    """Alarming lines, as if shipped under the wrong name, that the entity's own metrics contradict."""
    metrics = {row["metric"] for row in _rows(folder, METRICS) if row["entity"] == perturbation.entity}
    if perturbation.port:
        message = f"%LINK-3-UPDOWN: Interface {perturbation.port}, changed state to down"
    elif "pg_settings_max_connections" in metrics:
        message = "FATAL:  sorry, too many clients already"
    elif "mysql_global_variables_max_connections" in metrics:
        message = "[Warning] [MY-000000] [Server] Too many connections"
    else:
        message = "Out of memory: Killed process 4182"
    incident = _document(folder, "incident.json")
    first, last = _noticed(folder) - _lead(folder) / 2, _seconds(incident["end"])
    example = next(_rows(folder, LOGS), {"timestamp": incident["end"]})["timestamp"]
    moments = (first + (last - first) * index / FALSE_LINES for index in range(FALSE_LINES))
    return [
        {"timestamp": _written_like(example, at), "entity": perturbation.entity, "level": "ERROR", "message": message}
        for at in moments
    ]


def _noticed(folder: Path) -> float:
    return _seconds(_document(folder, "incident.json")["start"])


def _lead(folder: Path) -> float:
    """A stretch before the incident was noticed that should hold its onset: at most half of the baseline."""
    noticed = _noticed(folder)
    times = {row["timestamp"] for row in _rows(folder, METRICS)}
    return min(LONGEST_LEAD, (noticed - min(map(_seconds, times), default=noticed - 2 * LONGEST_LEAD)) / 2)


def _seconds(timestamp: str | float) -> float:
    try:
        return float(timestamp)
    except ValueError:
        moment = datetime.fromisoformat(str(timestamp))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _written_like(example: str | float, seconds: float) -> str | float:
    try:
        float(example)
    except ValueError:
        return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return round(seconds, 3)


def _find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.exists()), None)


def _open(path: Path) -> IO[str]:
    if path.suffix == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", newline="")
    return path.open(encoding="utf-8-sig", newline="")


def _document(folder: Path, name: str) -> Row:
    with _open(_find(folder, name) or folder / name) as file:
        document: Row = json.load(file)
    return document


def _rows(folder: Path, name: str) -> Iterator[Row]:
    if path := _find(folder, name):
        with _open(path) as file:
            yield from csv.DictReader(file) if name == METRICS else map(json.loads, filter(str.strip, file))


def _rewrite(folder: Path, name: str, edit: Edit) -> None:
    """Replaces the file rather than writing into it, so a hard-linked original stays as it was."""
    if not (path := _find(folder, name)):
        return
    draft = folder / f".{name}.draft"
    with draft.open("w", encoding="utf-8", newline="") as file:
        if name == TOPOLOGY:
            topology = _document(folder, name)
            json.dump(topology | {"edges": list(edit(topology["edges"]))}, file, indent=1)
        elif name == METRICS:
            with _open(path) as original:
                writer = csv.DictWriter(file, next(csv.reader(original), []), lineterminator="\n")
            writer.writeheader()
            writer.writerows(edit(_rows(folder, name)))
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in edit(_rows(folder, name)))
    path.unlink()
    draft.rename(folder / name)
