"""Several exports about one incident."""

from ops_rca_connectors.base import Connector
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.openers import Opening
from ops_rca_connectors.registry import SOURCES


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
