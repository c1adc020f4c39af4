"""Tell the trigger of a loop from what merely keeps it going."""

from collections import defaultdict
from dataclasses import dataclass

import networkx as nx
import numpy as np

from connectors.query import Window
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.routes import Node

_LIKELY = 0.3  # the chance of the right order below which an edge does not count inside a loop
_CLOSE = 0.7  # of the winner's claim
_CLEAR = 3.0  # the severity from which an onset is trusted
_JITTER = 1.0  # seconds by which two hosts may stamp the same moment differently
_CHANGE_LEAD = 180.0  # seconds
_UNDER_LOAD = ("latency", "errors", "availability", "timeouts", "refusals", "overload", "drops", "lag", "wait")
_SLICES = ((np.arange(16) + 0.5) / 16) ** 0.7  # an interval is generous towards the past


@dataclass(frozen=True)
class Contest:
    winner: str
    heads: list[Node]
    rivals: list[str]


def sources_of(graph: "nx.DiGraph[Node]") -> list[set[Node]]:
    """The loops, and single nodes, that nothing outside them can have set off."""
    sources = []
    for members in nx.strongly_connected_components(graph):
        # Edge by edge, a chain can creep back in time and up in size, so a cause is held against the loop as a whole.
        began = min((node.onset.end for node in members if node.severity >= _CLEAR), default=np.inf) + _JITTER
        least = min(max(node.severity for node in members) / 3, 2.0)
        if not any(
            len(members) == 1 or ((cause.onset.start <= began or "returns" in edge) and cause.severity >= least)
            for cause, _, edge in graph.in_edges(members, data=True)
            if cause not in members
        ):
            sources.append(members)
    return sources


def chance_first(one: Window, other: Window) -> float:
    """That the one onset came before the other, given the interval of each."""
    lead = np.subtract.outer(other.start + _SLICES * other.length, one.start + _SLICES * one.length)
    return float((np.sign(lead).mean() + 1) / 2)


def settle(members: list[Node], edges: "nx.DiGraph[Node]", case: Case) -> Contest:
    earliest = min(node.onset.end for node in members)
    first = [node for node in members if node.onset.start <= earliest]
    if len({node.entity for node in first}) == 1:
        return Contest(first[0].entity, first, [])
    likely: nx.DiGraph[Node] = nx.DiGraph()
    likely.add_nodes_from(members)
    inside = edges.subgraph(members).edges(data=True)
    likely.add_edges_from(edge for edge in inside if _is_likely(*edge))
    unexplained = {node for group in sources_of(likely) for node in group}
    claims: dict[str, list[float]] = defaultdict(list)
    for node in first:
        claims[node.entity].append(_claim(node, edges.subgraph(first), case) * (1 if node in unexplained else 0.5))
    best = {entity: max(own) + 0.02 * min(sum(own), 5) for entity, own in claims.items()}
    winner = max(best, key=best.__getitem__)
    rivals = [entity for entity in best if entity != winner and best[entity] >= _CLOSE * best[winner]]
    heads = [node for node in first if node.entity == winner]
    # Retries are the trigger only if nothing precedes them, so a dependency that may have failed first stays a rival.
    for retries in (node for node in heads if node.flow == "retry" and not _was_changed(node, case)):
        failing = [n for n in first if n.flow == "trouble" and n.entity != winner and edges.has_edge(n, retries)]
        # Calls that fail as the retries begin are what is being retried, though a scrape shows them later than a log.
        rivals += [
            node.entity
            for node in failing
            if chance_first(node.onset, retries.onset) >= 0.1
            or (node.role == "call_errors" and node.lead.observer == winner and node.severity >= _CLEAR)
        ]
        # Locks that pile up stall every client, however late a coarse scrape shows them.
        locked = [n for n in first if n.role == "locks" and n.severity >= _CLEAR and edges.has_edge(n, retries)]
        rivals += [node.entity for node in locked if node.entity != winner]
    return Contest(winner, heads, list(dict.fromkeys(rivals)))


def _is_likely(cause: Node, effect: Node, edge: dict[str, object]) -> bool:
    arrives = edge["way"] == "load" and effect.role == "traffic"  # it was sent, whichever end was sampled first
    return arrives or chance_first(cause.onset, effect.onset) >= _LIKELY


def _claim(node: Node, loop: "nx.DiGraph[Node]", case: Case) -> float:
    """Being loud counts for little in a loop. What is a usual reaction to another member counts for less."""
    claim = node.weight / node.severity * min(node.severity, 3 + node.severity / 8) / 4
    ways = [(cause, loop[cause][node]["way"]) for cause in loop.predecessors(node)]
    if node.role == "locks" and any(n.role == "lock_timeouts" and n.entity != node.entity for n in loop[node]):
        claim *= 2  # its clients give up on those locks from the start
    elif any(way == "failure" and (cause.flow == "trouble" or cause.role == "locks") for cause, way in ways):
        claim *= 0.6 if node.flow == "retry" else 0.4
    elif any(_loads(cause, node) for cause, _ in ways):
        claim *= 0.6 if node.role in _UNDER_LOAD else 1 if node.flow in ("trouble", "fault") else 0.4
    if node.role == "dark_port":
        claim *= 0.4
    return claim * (2.5 if _was_changed(node, case) else 1)


def _loads(cause: Node, effect: Node) -> bool:
    """Load is not behind something that recovered while the load went on."""
    if effect.flow == "retry" and cause.entity == effect.entity:
        return False  # its own count of work includes the retries
    outlasted = effect.ended is not None and cause.ended is None
    return cause.flow in ("load", "retry") and not outlasted and chance_first(cause.onset, effect.onset) >= 0.45


def _was_changed(node: Node, case: Case) -> bool:
    return any(
        change.entity == node.entity
        and node.onset.start - _CHANGE_LEAD <= change.timestamp <= node.onset.end
        and case.change_roles(change) != ("cosmetic",)
        for change in case.seen.changes
    )
