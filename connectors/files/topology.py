"""Answer topology queries from files."""

from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.formats.edge_rows import load_topology
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.query import Neighbours, Query
from ops_rca_connectors.reading import Edge, Reading


def open_topology(paths: Paths, options: ReadOptions = DEFAULTS) -> "TopologyFiles":
    return TopologyFiles(*load_topology(paths, options))


class TopologyFiles(FileConnector):
    kind = "topology"

    def __init__(self, origin: Origin, edges: list[Edge]) -> None:
        super().__init__(origin)
        self.edges = edges

    def read(self, query: Query) -> Reading:
        if not isinstance(query, Neighbours):
            return super().read(query)
        wanted = set(query.entities)
        found = [edge for edge in self.edges if not wanted or edge.source in wanted or edge.target in wanted]
        gaps = self._over(len(found), query.limit, "edges")
        return self._answer(query, bool(found), gaps, edges=found[: query.limit], native=grep(self.origin.files, ()))
