"""A folder that holds one incident."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import polars as pl

from ops_rca_connectors.base import Connector
from ops_rca_connectors.capture.replay import as_captured
from ops_rca_connectors.capture.sidecar import SIDECAR, check_version, read_sidecar
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.answers import Missing
from ops_rca_connectors.files.formats.intake import listed, quoted
from ops_rca_connectors.files.formats.naming import Naming
from ops_rca_connectors.files.formats.records import cell_text
from ops_rca_connectors.files.formats.times import Clock
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.files.text import PathName, parse_json, plain_key, read_text
from ops_rca_connectors.openers import Opening
from ops_rca_connectors.query import SourceKind
from ops_rca_connectors.registry import SOURCES, Source


@dataclass(frozen=True)
class Bundle:
    title: str
    start: datetime
    end: datetime
    entity: str | None
    connectors: tuple[Connector, ...]  # metrics, logs, changes and topology, and then those of any state and traces


def open_bundle(folder: PathName, options: ReadOptions = DEFAULTS) -> Bundle:
    """Read a bundle. Raises `InputError`, naming file, line and cause, if it is malformed."""
    folder = Path(folder)
    try:
        present = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError as error:
        raise InputError(f"{folder}: is no bundle folder: {error.strerror}") from None

    def find(name: str) -> Path | None:
        if name.endswith("/"):
            return folder / name if (folder / name).is_dir() else None
        found = [one for one in present if one.lower() in (name, f"{name}.gz")]
        if len(found) > 1:
            raise InputError(f"{folder}: has both {found[0]} and {found[1]}; remove one")
        return folder / found[0] if found else None

    def load(source: Source, *earlier: Connector) -> list[Connector]:
        assert source.in_bundle
        stored, opening = source.in_bundle, Opening(options, connectors=list(earlier))
        if not (path := next(filter(None, map(find, stored.names)), None)):
            # Most systems have no state or traces to read, so a bundle without them lacks nothing.
            return [] if source.kind in ("state", "traces") else [Missing(stored.names[0], source.kind)]
        return list(stored.open(folder, opening) if stored.open else source.open(path, opening))

    if not (incident := find("incident.json")):
        raise InputError(
            f"{folder / 'incident.json'}: no such file. A bundle needs it, with `title`, `start` and `end`."
        )
    title, start, end, entity = _incident(incident, options)
    options = replace(options, near=start)
    sources = sorted((one for one in SOURCES if one.in_bundle), key=lambda one: get_args(SourceKind).index(one.kind))
    with ThreadPoolExecutor() as pool:
        loading = {source: pool.submit(load, source) for source in sources if source.kind != "changes"}
    metrics = [one for source in loading if source.kind == "metrics" for one in loading[source].result()]
    opened = {source: loading[source].result() if source in loading else load(source, *metrics) for source in sources}
    if path := find(SIDECAR):
        sidecar = read_sidecar(path)
        opened = {source: as_captured(source.kind, connectors, sidecar) for source, connectors in opened.items()}
    return Bundle(title, start, end, entity, tuple(one for connectors in opened.values() for one in connectors))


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
