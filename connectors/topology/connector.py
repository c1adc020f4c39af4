"""Answer topology queries from what the metrics and the logs reveal."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from ops_rca_connectors.base import Connector
from ops_rca_connectors.elastic.connector import ElasticConnector
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.live import LiveConnector, covers
from ops_rca_connectors.log_names import Places
from ops_rca_connectors.loki.connector import LokiConnector
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.connector import PrometheusConnector
from ops_rca_connectors.query import Neighbours, Query, Window
from ops_rca_connectors.reading import Edge, Reading
from ops_rca_connectors.topology.from_logs import LogEdges, LogSearch
from ops_rca_connectors.topology.from_metrics import MetricEdges
from ops_rca_connectors.topology.in_elastic import ElasticSearch
from ops_rca_connectors.topology.in_loki import LokiSearch
from ops_rca_connectors.topology.names import Names
from ops_rca_connectors.topology.routes import by_routes
from ops_rca_connectors.topology.servers import Servers

Item = TypeVar("Item")
LogServer = ElasticConnector | LokiConnector
LOOK_BACK_SECONDS = 3 * 3600
CAVEAT = "there is no topology file, and edges derived from telemetry can miss a shared database or queue"


class DerivedTopology(LiveConnector):
    """Its readings are never complete: that no edge was found does not show that there is none."""

    name = "derived topology"
    kind = "topology"

    def __init__(self, metrics: PrometheusConnector | None = None, *logs: LogServer) -> None:
        self._metrics = metrics
        self._logs = logs
        self._lock = threading.Lock()
        self._derived: tuple[Window, list[Edge], list[str]] | None = None

    @classmethod
    def of(cls, servers: Sequence[Connector]) -> "DerivedTopology":
        metrics = next((one for one in servers if isinstance(one, PrometheusConnector)), None)
        return cls(metrics, *(one for one in servers if isinstance(one, LogServer)))

    def close(self) -> None:
        """The sources belong to the caller."""

    def _read(self, query: Query) -> Reading | None:
        if not isinstance(query, Neighbours):
            return None
        window = Window(start=max(query.window.start, query.window.end - LOOK_BACK_SECONDS), end=query.window.end)
        with self._lock:
            if not self._derived or not covers(self._derived[0], window):
                self._derived = (window, *self._derive(window))
            _, everything, troubles = self._derived
        asked = set(query.entities)
        edges = [edge for edge in everything if not asked or {edge.source, edge.target} & asked]
        gaps = [self._gap("partial" if everything else "blind", CAVEAT)]
        gaps += [self._gap("partial", trouble) for trouble in troubles[:3]] + self._over(
            len(edges), query.limit, "edges"
        )
        return self._answer(query, bool(edges), gaps, edges=edges[: query.limit])

    def _derive(self, window: Window) -> tuple[list[Edge], list[str]]:
        troubles: list[str] = []

        def attempt(find: Callable[[], Iterable[Item]]) -> list[Item]:
            try:
                return list(find())
            except SourceError as error:
                troubles.append(str(error))
                return []

        metrics, logs = self._metrics, self._logs
        in_metrics = attempt(lambda: [metrics.discovery.catalog(window)] if metrics else [])
        in_logs = [found for server in logs for found in attempt(partial(_searched, server, window))]
        places: Places = {}
        for found in (*(places for _, places, _ in in_logs), *(catalog.places for catalog in in_metrics)):
            places |= found
        source = metrics or next(iter(logs), None)
        addresses = [one for catalog in in_metrics for one in catalog.addresses]
        names = Names(source.identity if source else Identity(), places, addresses)
        edges: list[Edge] = []
        probed = in_metrics[0].probed_only if in_metrics else set()
        servers = Servers()
        finders: list[MetricEdges] = []
        if metrics and in_metrics:
            api = Api(metrics.http)
            finders = attempt(lambda: [MetricEdges(api, in_metrics[0], names, window)])
            for finder in finders:
                ways = (finder.service_graph, finder.istio, finder.lldp, finder.placements, finder.hosts)
                guesses = (finder.peers, finder.poolers, finder.clients, finder.queues, finder.only_servers)
                edges += [edge for found in metrics.http.each(attempt, (*ways, *guesses)) for edge in found]
                servers = finder.servers
            troubles += api.warnings
        for server, _, search in in_logs:
            lines = LogEdges(search, names, servers)
            names.add(attempt(lines.listeners))
            edges += [edge for found in server.http.each(attempt, (lines.fields, lines.mentions)) for edge in found]
            placed = {edge.source for edge in edges if edge.relation == "depends_on" and edge.target not in probed}
            if unplaced := servers.proxies - placed:
                edges += attempt(partial(_routed, unplaced, lines, finders))
            troubles += search.warnings
        return _merged(_with_probes(edges, probed, servers.proxies)), list(dict.fromkeys(troubles))


def _searched(server: LogServer, window: Window) -> list[tuple[LogServer, Places, LogSearch]]:
    if isinstance(server, LokiConnector):
        streams = server.discovery.catalog(window)
        return [(server, streams.places, LokiSearch(server, streams, window))]
    indices = server.discovery.catalog(window)
    return [(server, indices.places, ElasticSearch(server.transport, indices, window))]


def _routed(proxies: set[str], lines: LogEdges, finders: Sequence[MetricEdges]) -> Iterable[Edge]:
    return by_routes(proxies, lines.paths(), *(one.routes() for one in finders))


def _with_probes(edges: list[Edge], probed: set[str], proxies: set[str]) -> list[Edge]:
    """A proxy that names a probed site serves it. So does the only proxy, if only one site is probed."""
    edges = [
        Edge(source=edge.target, target=edge.source, inferred=True)
        if edge.inferred and edge.source in proxies and edge.target in probed
        else edge
        for edge in edges
    ]
    linked = {name for edge in edges for name in (edge.source, edge.target)}
    if len(probed) == len(proxies) == 1 and not probed & linked:
        edges.append(Edge(source=next(iter(probed)), target=next(iter(proxies)), inferred=True))
    return edges


def _merged(edges: list[Edge]) -> list[Edge]:
    """Each edge once. What is stated outranks a guess, and a guess from labels one from logs, in either direction."""
    kept: list[Edge] = []
    pairs, links = set(), set()
    for edge in sorted(dict.fromkeys(edges), key=lambda edge: edge.inferred):
        pair = frozenset((edge.source, edge.target))
        link = frozenset(((edge.source, edge.source_port), (edge.target, edge.target_port)))
        is_repeat = (edge.inferred and pair in pairs) or (edge.source_port and link in links)
        if len(pair) == 2 and not is_repeat:
            kept.append(edge)
            pairs.add(pair)
            links.add(link)
    return sorted(kept, key=lambda edge: (edge.inferred, edge.source, edge.target, edge.source_port or ""))
