"""Several exports about one incident."""

from dataclasses import replace

from connectors.base import Connector
from connectors.files.changes import open_changes
from connectors.files.formats.intake import Paths
from connectors.files.logs import open_logs
from connectors.files.metrics import open_metrics
from connectors.files.options import DEFAULTS, ReadOptions
from connectors.files.topology import open_topology


def open_exports(
    metrics: Paths = (), logs: Paths = (), changes: Paths = (), topology: Paths = (), options: ReadOptions = DEFAULTS
) -> list[Connector]:
    """A connector for each kind that is given.

    Each kind is read knowing the entities of those before it. That settles whether a syslog line is about its host or
    its program, and a series about its job or its instance.
    """
    connectors: list[Connector] = []
    known = set(options.entities)
    if topology:
        connectors.append(edges := open_topology(topology, options))
        known.update(name for edge in edges.edges for name in (edge.source, edge.target))
    if metrics:
        connectors.append(series := open_metrics(metrics, replace(options, entities=frozenset(known))))
        known.update(series.samples.by_entity)
    options = replace(options, entities=frozenset(known))
    if logs:
        connectors.append(open_logs(logs, options))
    if changes:
        connectors.append(open_changes(changes, options))
    return connectors
