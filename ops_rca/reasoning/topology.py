"""Who depends on whom, and which ports face each other."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import networkx as nx

from connectors.reading import Edge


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
        self._idle: set[frozenset[str]] = set()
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

    def avoid(self, idle: set[frozenset[str]]) -> None:
        """Routes take these links only where there is no other way."""
        if idle != self._idle:
            self._idle = idle
            self._routes.clear()

    @cached_property
    def is_declared(self) -> bool:
        """Whether it has calls, and none of them is only inferred."""
        inferred = [edge["inferred"] for *_, edge in self.calls.edges(data=True) if not edge["hosted"]]
        return bool(inferred) and not any(inferred)

    def _cost(self, one: str, other: str, _: object) -> int:
        return 20 if frozenset((one, other)) in self._idle else 1

    def __contains__(self, entity: str | None) -> bool:
        return entity in self.calls

    def dependencies(self, entity: str) -> list[str]:
        return sorted(self.calls.successors(entity)) if entity in self else []

    def dependents(self, entity: str) -> list[str]:
        return sorted(self.calls.predecessors(entity)) if entity in self else []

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

    def route_to_port(self, start: str, device: str, port: str | None) -> list[str]:
        """Of routes that are equally short, the one that arrives by this port."""
        routes, far = self.routes_from(start), self.far_end(device, port)
        route = routes.get(device, [start, device])
        by_port = routes.get(far[0], route) if far else route
        return [*by_port, device] if len(by_port) < len(route) else route

    def next_behind(self, entity: str) -> list[str]:
        """What the entity depends on directly or through network devices alone, nearest first."""
        if not self.links:
            return list(self.calls.successors(entity)) if entity in self else []
        routes = self.routes_from(entity).items()
        return [other for other, route in routes if other != entity and all(hop in self.links for hop in route[1:-1])]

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

    def is_inferred(self, one: str, other: str) -> bool:
        edge = self.calls.get_edge_data(one, other) or self.calls.get_edge_data(other, one)
        return not edge or bool(edge["inferred"])
