"""Which way traffic went before the fault, by the cables and what they carried. It needs no routing table."""

from collections.abc import Collection
from itertools import islice, pairwise

import networkx as nx
import numpy as np

from ops_rca.reasoning.paths.net import Cable, Net, Place
from ops_rca.reasoning.paths.watch import Watch

_IDLE = 0.02  # of what the quieter end of the traffic sends and receives
_DETOUR = 20  # hops that traffic takes to keep off an idle cable
_MOST = 16  # ways between two ends


class UsualWays:
    def __init__(self, net: Net, watch: Watch) -> None:
        self._net = net
        self._carried: dict[Place, float] = {}
        for cable in net.cables:
            if (carried := _carried(cable, watch)) is not None:
                self._carried[cable.place] = self._carried.get(cable.place, 0) + carried
        self._found: dict[tuple[str, str], list[list[str]]] = {}

    def between(self, source: str, target: str | None) -> list[list[str]]:
        """The shortest over cables that were in use, and those a hop longer, since costs may prefer them."""
        if target is None or not nx.has_path(self._net.graph, source, target):
            return []
        if (source, target) not in self._found:
            busy = min(
                max((self._carried.get(c.place, 0) for c in self._net.cables_of(e)), default=0)
                for e in (source, target)
            )

            def cost(one: str, other: str, _: object = None) -> int:
                return _DETOUR if self._carried.get(frozenset((one, other)), busy) < _IDLE * busy else 1

            ways: list[list[str]] = []
            for way in islice(nx.shortest_simple_paths(self._net.graph, source, target, cost), _MOST):
                if ways and sum(cost(*hop) for hop in pairwise(way)) > sum(cost(*hop) for hop in pairwise(ways[0])) + 1:
                    break
                ways.append(way)
            self._found[source, target] = ways
        return self._found[source, target]

    def places(self, source: str, target: str | None) -> set[Place]:
        return {place for way in self.between(source, target) for place in places_on(way)}

    def is_cut(self, source: str, target: str | None, broken: Collection[Place], cables: Collection[Cable]) -> bool:
        """Whether no way is left without these devices and cables."""
        left = [c for c in self._net.cables if c not in cables and not any(place <= c.place for place in broken)]
        graph: nx.Graph[str] = nx.Graph((cable.near.entity, cable.far.entity) for cable in left)
        return target is not None and not (source in graph and target in graph and nx.has_path(graph, source, target))


def places_on(way: list[str]) -> set[Place]:
    return {*(frozenset([entity]) for entity in way), *map(frozenset, pairwise(way))}


def _carried(cable: Cable, watch: Watch) -> float | None:
    counters = [s for end in cable for s in watch.case.ports.counters(*end) if end.port and s.unit != "%"]
    return max((float(np.median(usual)) for s in counters if len(usual := watch.usual(s))), default=None)
