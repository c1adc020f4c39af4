"""Measures on a causal graph whose edges run from cause to effect. Shared by every domain."""

from collections.abc import Hashable
from typing import TypeVar

import networkx as nx

Node = TypeVar("Node", bound=Hashable)
_BETWEENNESS_SOURCES = 32  # exact betweenness is quadratic, so a larger graph is sampled


def impact(graph: "nx.DiGraph[Node]") -> dict[Node, float]:
    """How much passes through each node, from 0 to 1: the mean of its scaled out-degree and betweenness."""
    if not graph:
        return {}
    sources = _BETWEENNESS_SOURCES if len(graph) > 2 * _BETWEENNESS_SOURCES else None
    between = nx.betweenness_centrality(graph, k=sources, seed=0)
    widest = max(graph.out_degree(node) for node in graph) or 1
    busiest = max(between.values()) or 1.0
    return {node: (graph.out_degree(node) / widest + between[node] / busiest) / 2 for node in graph}


def propagation_path(graph: "nx.DiGraph[Node]", origin: Node, symptom: Node) -> list[Node]:
    """The cheapest route by the edges' `weight` (1 where absent), or nothing if there is none."""
    try:
        return list(nx.shortest_path(graph, origin, symptom, weight="weight"))
    except (nx.NetworkXNoPath, nx.NodeNotFound):
        return []
