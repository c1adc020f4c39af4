"""Which ports carry the symptom's traffic. What is off the path is innocent, however loud."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ops_rca.knowledge.roles import Roles
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.report import Result
from ops_rca.reasoning.topology import Topology, port_key
from ops_rca.signals.series import Signal
from ops_rca.signals.sizes import doublings
from ops_rca_connectors.reading import Edge

Reason = Literal["no_ports", "carries", "no_traffic_seen", "no_link", "off_route", "no_counter", "idle", "on_route"]
_BUSY_QUANTILE = 0.95


class Ports:
    def __init__(
        self, topology: Topology, signals: Mapping[str, Sequence[Signal]], subject: str | None, roles: Roles
    ) -> None:
        self._topology, self._subject = topology, subject
        self._counters: dict[tuple[str, str | None], list[Signal]] = defaultdict(list)
        self._judged: dict[tuple[str, str | None], tuple[Result, Reason]] = {}
        for entity in signals if topology.links else ():
            for signal in signals.get(entity, ()):
                if signal.role in roles.having("carries"):
                    self._counters[entity, port_key(signal.port)].append(signal)

    def counters(self, entity: str, port: str | None) -> list[Signal]:
        return self._counters.get((entity, port_key(port)), [])

    def traffic_on(self, entity: str, port: str | None) -> float | None:
        """The port's busy level, before or during the incident."""
        return max((float(np.quantile(s.values, _BUSY_QUANTILE)) for s in self.counters(entity, port)), default=None)

    def idle_links(self) -> frozenset[frozenset[str]]:
        """Standby links: they are measured, and carried next to nothing before the incident."""
        usual: dict[frozenset[str], float] = defaultdict(float)
        for (entity, _), signals in self._counters.items():
            for signal in signals:
                if signal.unit != "%" and (far := self._topology.far_end(entity, signal.port)):
                    link = frozenset((entity, far[0]))
                    usual[link] = max(usual[link], float(np.median(signal.values[: len(signal.values) // 3 + 1])))
        busiest = max(usual.values(), default=0)
        return frozenset(link for link, level in usual.items() if level < busiest / LIMITS.standby)

    def missing_link(self) -> Edge | None:
        """A guess at the one link that the topology lacks: two busy ports that lead nowhere may lead to each other."""
        topology = self._topology
        reached = topology.routes_from(self._subject) if self._subject in topology and self._subject else {}
        loose = [
            (entity, signals[0].port, traffic)
            for (entity, _), signals in self._counters.items()
            if not topology.far_end(entity, signals[0].port)
            if (traffic := self.traffic_on(entity, signals[0].port) or 0) > LIMITS.idle_port
        ]
        pairs = [
            (doublings(near[2], far[2]), near, far)
            for near in loose
            for far in loose
            if near[0] in reached and near[0] != far[0] and not topology.links.has_edge(near[0], far[0])
            if far[0] not in reached or len(loose) == 2
        ]
        if not pairs:
            return None
        _, near, far = min(pairs, key=lambda pair: (pair[0], len(reached[pair[1][0]])))
        return Edge(source=near[0], target=far[0], source_port=near[1], target_port=far[1], inferred=True)

    def on_path(self, entity: str, port: str | None) -> tuple[Result, Reason]:
        key = (entity, port_key(port))
        if key not in self._judged:
            self._judged[key] = self._judge(entity, port)
        return self._judged[key]

    def _judge(self, entity: str, port: str | None) -> tuple[Result, Reason]:
        topology, subject = self._topology, self._subject
        if entity not in topology.ports:
            return "unknown", "no_ports"
        far = topology.far_end(entity, port) if port else (entity, None)
        ends = [(entity, port), *([far] if far else [])] if port else [(entity, p) for p in topology.ports[entity]]
        carried = [rate for end in ends if (rate := self.traffic_on(*end)) is not None]
        if not subject:
            return (
                ("holds", "carries") if max(carried, default=0) > LIMITS.idle_port else ("unknown", "no_traffic_seen")
            )
        if not far:
            return "fails", "no_link"
        if subject in topology and not {entity, far[0]} <= topology.routes_from(subject).keys():
            return "fails", "off_route"
        if not carried:
            return "unknown", "no_counter"
        return ("holds", "on_route") if max(carried) > 0 else ("fails", "idle")
