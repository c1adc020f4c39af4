"""Who depends on whom, and which ports face each other."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import pairwise

import networkx as nx

from ops_rca_connectors.reading import Edge

_DETOUR = 20  # hops that a route takes to keep off an idle link


@lru_cache(maxsize=20_000)
def port_key(port: str | None) -> str | None:
    """`Hu0/1/0/3` and `HundredGigE0/1/0/3` are one port, and so is its unit `.0`."""
    numbers = re.findall(r"[0-9]+", (port or "").removesuffix(".0"))
    return f"{port[0].lower()}{'/'.join(numbers)}" if port and numbers else port


class Topology:
    def __init__(self, edges: Sequence[Edge]) -> None:
        self.edges = edges
        self.calls: nx.DiGraph[str] = nx.DiGraph()  # from the dependent to what it depends on
        self.links: nx.Graph[str] = nx.Graph()
        self.ports: dict[str, dict[str | None, tuple[str, str | None]]] = {}  # entity, port key, far end
        self._routes: dict[str, dict[str, list[str]]] = {}
        self._hops: dict[str, dict[str, int]] = {}
        self._idle: frozenset[frozenset[str]] = frozenset()
        self._port_names: dict[tuple[str, str], str | None] = {}
        for edge in sorted(edges, key=lambda edge: (not edge.inferred, edge.source, edge.target)):
            if edge.source == edge.target:
                continue
            self.calls.add_edge(edge.source, edge.target, inferred=edge.inferred, hosted=edge.relation == "runs_on")
            if edge.source_port or edge.target_port:
                self.links.add_edge(edge.source, edge.target)
                self._add_port(edge.source, edge.source_port, edge.target, edge.target_port)
                self._add_port(edge.target, edge.target_port, edge.source, edge.source_port)

    def _add_port(self, entity: str, port: str | None, peer: str, peer_port: str | None) -> None:
        self._port_names.setdefault((entity, peer), port)
        if port:
            self.ports.setdefault(entity, {})[port_key(port)] = (peer, peer_port)

    def with_use(self, observed: Sequence[Edge], idle: frozenset[frozenset[str]]) -> "Topology":
        """With the edges that telemetry shows, and with routes that take idle links only where nothing else leads."""
        new = [edge for edge in observed if self.is_inferred(edge.source, edge.target)]
        if not new and not idle:
            return self
        # An edge that is seen to run one way, and is declared only the other way, was declared the wrong way round.
        turned = {(edge.target, edge.source) for edge in new}
        kept = [edge for edge in self.edges if (edge.source, edge.target) not in turned or edge.source_port]
        used = Topology([*kept, *new]) if new else copy(self)
        used._idle, used._routes = idle, {}
        return used

    @cached_property
    def is_declared(self) -> bool:
        """Whether it has calls, and none of them is only inferred."""
        inferred = [edge["inferred"] for *_, edge in self.calls.edges(data=True) if not edge["hosted"]]
        return bool(inferred) and not any(inferred)

    def _cost(self, one: str, other: str, _: object) -> int:
        return _DETOUR if frozenset((one, other)) in self._idle else 1

    def __contains__(self, entity: str | None) -> bool:
        return entity in self.calls

    def dependencies(self, entity: str) -> list[str]:
        return sorted(self.calls.successors(entity)) if entity in self else []

    def dependents(self, entity: str) -> list[str]:
        return sorted(self.calls.predecessors(entity)) if entity in self else []

    def is_host(self, entity: str, other: str) -> bool:
        """Whether the entity runs on the other."""
        return bool(self.calls.get_edge_data(entity, other, {}).get("hosted"))

    def used_by(self, entity: str) -> list[str]:
        return [other for other in self.dependencies(entity) if not self.is_host(entity, other)]

    def users_of(self, entity: str) -> list[str]:
        return [other for other in self.dependents(entity) if not self.is_host(other, entity)]

    def siblings(self, entity: str) -> list[str]:
        return sorted({other for shared in self.dependencies(entity) for other in self.dependents(shared)} - {entity})

    def link_peers(self, entity: str) -> list[str]:
        return sorted(self.links[entity]) if entity in self.links else []

    def far_end(self, entity: str, port: str | None) -> tuple[str, str | None] | None:
        return self.ports.get(entity, {}).get(port_key(port))

    def port_towards(self, entity: str, peer: str) -> str | None:
        return self._port_names.get((entity, peer))

    def routes_from(self, entity: str) -> dict[str, list[str]]:
        """The shortest route to everything that the entity depends on, itself included, nearest first."""
        if entity not in self._routes:
            if entity not in self:
                self._routes[entity] = {entity: [entity]}
            elif self._idle:
                routes = nx.single_source_dijkstra_path(self.calls, entity, weight=self._cost)
                self._routes[entity] = dict(sorted(routes.items(), key=lambda item: len(item[1])))
            else:
                self._routes[entity] = dict(nx.single_source_shortest_path(self.calls, entity))
        return self._routes[entity]

    def link_hops(self, entity: str, other: str) -> int | None:
        if entity not in self.links:
            return None
        if entity not in self._hops:
            self._hops[entity] = dict(nx.single_source_shortest_path_length(self.links, entity))
        return self._hops[entity].get(other)

    def link_route(self, entity: str, other: str) -> list[str]:
        """The devices from the one to the other; just the other, if no links join them."""
        return (
            list(nx.shortest_path(self.links, entity, other, self._cost)) if self.link_hops(entity, other) else [other]
        )

    def is_guessed(self, route: Sequence[str]) -> bool:
        return any(self.is_inferred(a, b) and self.is_inferred(b, a) for a, b in pairwise(route))

    def is_inferred(self, one: str, other: str) -> bool:
        """Whether it is no more than a guess, if even that, that the one uses the other."""
        edge = self.calls.get_edge_data(one, other)
        return not edge or bool(edge["inferred"])
