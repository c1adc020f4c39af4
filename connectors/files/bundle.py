"""A folder that holds one incident."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from connectors.base import Connector
from connectors.errors import InputError
from connectors.files.answers import Missing
from connectors.files.changes import open_changes
from connectors.files.logs import open_logs
from connectors.files.metrics import open_metrics
from connectors.files.options import DEFAULTS, ReadOptions
from connectors.files.quick import moment
from connectors.files.text import PathName, read_json
from connectors.files.topology import open_topology

FILES = {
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
    connectors: tuple[Connector, ...]


def open_bundle(folder: PathName, options: ReadOptions = DEFAULTS) -> Bundle:
    def find(name):
        return next((path for path in (Path(folder, name), Path(folder, name + ".gz")) if path.exists()), None)

    def load(kind):
        name, opener = FILES[kind]
        return opener(path, options) if (path := find(name)) else Missing(name, kind)

    if not find("incident.json"):
        raise InputError(f"{folder}: has no incident.json")
    incident = read_json(find("incident.json"))
    with ThreadPoolExecutor() as pool:
        connectors = tuple(pool.map(load, FILES))
    return Bundle(
        incident["title"], moment(incident["start"]), moment(incident["end"]), incident.get("entity"), connectors
    )
