"""A folder that holds one incident."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from connectors.base import Connector
from connectors.errors import InputError
from connectors.files.answers import Missing
from connectors.files.captured import Captured
from connectors.files.changes import open_changes
from connectors.files.formats.intake import listed, quoted
from connectors.files.formats.naming import Naming
from connectors.files.formats.records import cell_text
from connectors.files.formats.times import Clock
from connectors.files.logs import open_logs
from connectors.files.metrics import MetricFiles, open_metrics
from connectors.files.options import DEFAULTS, ReadOptions
from connectors.files.sidecar import SIDECAR, check_version, read_sidecar
from connectors.files.text import PathName, parse_json, plain_key, read_text
from connectors.files.topology import open_topology
from connectors.query import SourceKind

_FILES: dict[SourceKind, tuple[str, Callable[[Path, ReadOptions], Connector]]] = {
    "metrics": ("metrics.csv", open_metrics),
    "logs": ("logs.jsonl", open_logs),
    "changes": ("changes.jsonl", open_changes),
    "topology": ("topology.json", open_topology),
}


@dataclass(frozen=True)
class Bundle:
    title: str
    start: datetime
    end: datetime
    entity: str | None
    connectors: tuple[Connector, ...]  # metrics, logs, changes and topology


def open_bundle(folder: PathName, options: ReadOptions = DEFAULTS) -> Bundle:
    """Read a bundle. Raises `InputError`, naming file, line and cause, if it is malformed."""
    folder = Path(folder)
    try:
        present = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError as error:
        raise InputError(f"{folder}: is no bundle folder: {error.strerror}") from None

    def find(name: str) -> Path | None:
        found = [one for one in present if one.lower() in (name, f"{name}.gz")]
        if len(found) > 1:
            raise InputError(f"{folder}: has both {found[0]} and {found[1]}; remove one")
        return folder / found[0] if found else None

    def load(kind: SourceKind, options: ReadOptions = options) -> Connector:
        name, opener = _FILES[kind]
        return opener(path, options) if (path := find(name)) else Missing(name, kind)

    if not (incident := find("incident.json")):
        raise InputError(
            f"{folder / 'incident.json'}: no such file. A bundle needs it, with `title`, `start` and `end`."
        )
    title, start, end, entity = _incident(incident, options)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load, "metrics"), pool.submit(load, "logs")
        topology = load("topology")
        metrics, logs = (one.result() for one in loading)
    known = frozenset(metrics.samples.by_entity if isinstance(metrics, MetricFiles) else ())
    connectors = (metrics, logs, load("changes", replace(options, entities=options.entities | known)), topology)
    if path := find(SIDECAR):
        sidecar = read_sidecar(path)
        return Bundle(title, start, end, entity, tuple(Captured(files, sidecar) for files in connectors))
    return Bundle(title, start, end, entity, connectors)


def _incident(path: Path, options: ReadOptions) -> tuple[str, datetime, datetime, str | None]:
    text = read_text(path)
    document = parse_json(text, path)
    if not isinstance(document, dict):
        raise InputError(f"{path}, line 1: must be an object with `title`, `start` and `end`")
    values = {plain_key(key): value for key, value in document.items()}
    check_version(values.get("version", 1), path)

    def error(key: str, cause: str) -> InputError:
        line = 1 + text.count("\n", 0, max(text.lower().find(f'"{key}"'), 0))
        return InputError(f"{path}, line {line}: {cause}")

    def cell(key: str) -> str:
        if values.get(key) is None:
            raise error(
                key, f"has no `{key}`; found {listed(key for key, value in document.items() if value is not None)}"
            )
        if isinstance(values[key], dict | list | bool):
            raise error(key, f"`{key}` must be text")
        return str(cell_text(values[key])).strip()

    def moment(key: str) -> datetime:
        seconds = Clock(options).seconds(pl.Series([cell(key)]), lambda cause, _: error(key, cause))[0]
        if seconds is None:
            raise error(key, f"`{key}` is {quoted(cell(key))}, and must be a time such as 2026-03-04T10:00:00Z")
        return datetime.fromtimestamp(seconds, UTC)

    title, start, end = cell("title"), moment("start"), moment("end")
    if end < start:
        raise error("end", "`end` is before `start`")
    entity = Naming(options).alias(cell("entity")) if values.get("entity") is not None else None
    return title, start, end, entity or None
