"""Several exports about one incident."""

from connectors.base import Connector
from connectors.files.formats.intake import Paths
from connectors.files.options import DEFAULTS, ReadOptions
from connectors.openers import Opening
from connectors.registry import SOURCES


def open_exports(
    metrics: Paths = (), logs: Paths = (), changes: Paths = (), topology: Paths = (), options: ReadOptions = DEFAULTS
) -> list[Connector]:
    """A connector for each kind that is given, read knowing the entities of those before it."""
    given = {"metrics": metrics, "logs": logs, "changes": changes, "topology": topology}
    opening = Opening(options)
    for source in SOURCES:
        if paths := given.get(source.name):
            opening.connectors += source.open(paths, opening)
    return opening.connectors
