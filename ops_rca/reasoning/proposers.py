"""The two proposers that need no model: the causal graph, and the catalogue."""

from collections.abc import Iterator, Sequence

from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.reasoning.causal import CausalGraph

_MAX_ORIGINS = 40


def _entities(graph: CausalGraph) -> list[str]:
    return list(dict.fromkeys(node.entity for node in graph.nodes))[:_MAX_ORIGINS]


def from_graph(graph: CausalGraph) -> Iterator[Hypothesis]:
    """Any entity with a finding may be the origin, whatever the fault is."""
    weak = [finding.entity for finding in graph.case.findings][:_MAX_ORIGINS]
    return (Hypothesis(origin=entity) for entity in dict.fromkeys([*_entities(graph), *graph.heads, *weak]))


def from_catalogue(graph: CausalGraph, mechanisms: Sequence[Mechanism]) -> Iterator[Hypothesis]:
    for entity in _entities(graph):
        findings = [finding for finding in graph.case.by_entity[entity] if finding.flow != "quiet"]
        for mechanism in mechanisms:
            if not mechanism.signs or any(finding.has_role(mechanism.signs) for finding in findings):
                yield Hypothesis(origin=entity, mechanism=mechanism, proposer="catalogue")
