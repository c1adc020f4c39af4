"""The causal graph: an edge needs a route and a possible order in time. Its heads are the possible origins."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import networkx as nx

from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.graph import propagation_path
from ops_rca.reasoning.loops import Contest, settle, sources_of
from ops_rca.reasoning.routes import Node, follows_by_timing, is_in_time, is_unharmed, returns_with, way_between
from ops_rca.reasoning.topology import port_key

MAX_NODES = 300


def nodes_of(findings: Iterable[Finding], case: Case) -> list[Node]:
    groups: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.entity, finding.role, finding.flow, port_key(finding.port)].append(finding)
    return [Node(tuple(group), case.roles[group[0].role].prior) for group in groups.values()]


class CausalGraph:
    def __init__(self, case: Case) -> None:
        self.case = case
        felt = {finding.id for finding in case.symptoms}
        nodes = nodes_of(
            (finding for finding in case.findings if finding.significant and finding.role != "reconfigured"), case
        )
        is_felt = {node: any(finding.id in felt for finding in node.findings) for node in nodes}
        self.nodes = sorted(nodes, key=lambda node: (not (case.subject and is_felt[node]), -node.weight))[:MAX_NODES]
        self.symptoms = [node for node in self.nodes if is_felt[node]]
        self.edges: nx.DiGraph[Node] = nx.DiGraph()
        self.timeless: nx.DiGraph[Node] = nx.DiGraph()  # what would be possible if a clock were wrong
        self.edges.add_nodes_from(self.nodes)
        self.timeless.add_nodes_from(self.nodes)
        for cause in self.nodes:
            for effect in self.nodes:
                if cause is not effect and (found := way_between(cause, effect, case)):
                    self.timeless.add_edge(cause, effect)
                    if is_in_time(cause, effect, case.scope.window.end):
                        self._join(cause, effect, *found)
                    elif returns_with(cause, effect, case):
                        self._join(cause, effect, *found)
                        self.edges[cause][effect]["returns"] = True
        if not case.is_mapped:
            self._join_by_order()

    def _join(self, cause: Node, effect: Node, way: str, route: list[str]) -> None:
        # A chain reads best through the strongest findings and through every entity that has any.
        skipped = sum(bool(self.case.by_entity.get(entity)) for entity in route[1:-1]) if way != "network" else 0
        vague = effect.role in ("unknown", "host", "bytes") or effect.flow == "quiet"
        cost = (0.3 if way == "within" else 1) + 1 / (1 + effect.severity) + 2 * skipped + 2 * vague
        self.edges.add_edge(cause, effect, way=way, route=route, weight=cost + (5 if way == "order" else 0))

    def _join_by_order(self) -> None:
        """Without a topology to say otherwise, anything that harms an entity may be behind the symptom."""
        case, end = self.case, self.case.scope.window.end
        for cause in self.nodes:
            if cause.flow in ("quiet", "queue", "other") or (
                cause.flow == "resource" and is_unharmed(cause.entity, case)
            ):
                continue
            for effect in self.nodes:
                is_new = effect.entity != cause.entity and not self.edges.has_edge(cause, effect)
                if is_new and is_in_time(cause, effect, end) and follows_by_timing(cause, effect, case):
                    self.timeless.add_edge(cause, effect)
                    self._join(cause, effect, "order", [cause.entity, effect.entity])

    @cached_property
    def _contests(self) -> list[Contest]:
        """For each group of findings that can explain each other and that nothing else explains, who came first."""
        position = {node: index for index, node in enumerate(self.nodes)}
        loops = [sorted(members, key=position.__getitem__) for members in sources_of(self.edges)]
        loops.sort(key=lambda members: position[members[0]])
        return [settle(members, self.edges, self.case) for members in loops]

    @cached_property
    def heads(self) -> dict[str, list[Node]]:
        """For each entity, the findings that nothing elsewhere explains better; the weightiest first."""
        heads: dict[str, list[Node]] = defaultdict(list)
        for contest in self._contests:
            heads[contest.winner].extend(contest.heads)
        return {entity: sorted(nodes, key=lambda node: -node.weight) for entity, nodes in sorted(heads.items())}

    def tied_with(self, entity: str) -> list[str]:
        """Entities whose findings could as well have come first and caused this one's."""
        return [rival for contest in self._contests if contest.winner == entity for rival in contest.rivals]

    @cached_property
    def reach(self) -> dict[str, set[Node]]:
        """For each entity with a head, everything that its heads explain, themselves included."""
        return {entity: descendants(self.edges, heads) for entity, heads in self.heads.items()}

    def explainers(self, node: Node) -> list[str]:
        return [entity for entity, reached in self.reach.items() if entity != node.entity and node in reached]

    def own(self, entity: str) -> list[Node]:
        """The entity's heads, and their effects on it that nobody else explains."""
        heads = self.heads.get(entity, [])
        reached = self.reach.get(entity, set())
        effects = [
            n for n in self.nodes if n.entity == entity and n in reached and n not in heads and not self.explainers(n)
        ]
        return [*heads, *effects]

    def path(self, starts: Iterable[Node]) -> list[Node]:
        """From the weightiest start that has a route to the symptom, to the symptom that it reaches best."""
        for start in starts:
            reached = descendants(self.edges, [start])
            if ends := [node for node in self.symptoms if node in reached]:
                asked_about = self.case.roles.of_complaint(self.case.incident.title)
                end = max(
                    ends,
                    key=lambda n: (n.entity != start.entity, n.lead.kind == "shift", n.role in asked_about, n.severity),
                )
                path = propagation_path(self.edges, start, end)
                if _lasts(path, self.case.scope.window.end):
                    return path
        return []


def _lasts(path: list[Node], now: float) -> bool:
    """A fault that passed early cannot be behind a symptom that goes on, unless something feeds itself on the way."""
    start, symptom = path[0], path[-1]
    if start.ended is None or any(node.flow in ("retry", "load", "spill", "queue") for node in path):
        return True
    return start.ended - symptom.onset.end >= 0.35 * ((symptom.ended or now) - symptom.onset.end)


def descendants(graph: "nx.DiGraph[Node]", starts: Iterable[Node]) -> set[Node]:
    return {node for layer in nx.bfs_layers(graph, list(starts)) for node in layer}


def stacked(weights: Iterable[float]) -> float:
    """Each further finding adds less, since many series tell the same thing."""
    return float(sum(weight * 0.5**rank for rank, weight in enumerate(sorted(weights, reverse=True)[:8])))
