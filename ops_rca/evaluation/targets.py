"""Aim each perturbation at the node or edge that a scenario's answer depends on most."""

import csv
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import networkx as nx

from ops_rca.evaluation.expect import Cause, Expectation
from ops_rca.model.report import Verdict
from ops_rca.reasoning.graph import impact, propagation_path
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import open_bundle
from ops_rca_connectors.query import Neighbours, Window
from ops_rca_connectors.reading import Edge
from ops_rca_scenarios.perturb import Kind, Perturbation, perturb


def choose(folder: Path, expectation: Expectation) -> dict[Kind, Perturbation]:
    """The perturbations that apply to this scenario."""
    bundle = open_bundle(folder)
    query = Neighbours(window=Window(start=bundle.start.timestamp(), end=bundle.end.timestamp()))
    edges = [edge for each in bundle.connectors if each.kind == "topology" for edge in each.read(query).edges]
    return aim(expectation, edges, bundle.entity)


def aim(expectation: Expectation, edges: Sequence[Edge], symptom: str | None) -> dict[Kind, Perturbation]:
    # Failure travels against a dependency and load along it, so both directions count.
    graph: nx.DiGraph[str] = nx.DiGraph()
    for edge in edges:
        graph.add_edges_from([(edge.source, edge.target), (edge.target, edge.source)])
    path = _true_path(expectation, graph, symptom)
    if not path:
        return {}
    guilty = {entity for cause in expectation.causes for entity in cause.entity}
    innocent = [entity for entity in path if entity not in guilty]
    weight = impact(graph)
    chosen: list[Perturbation] = []
    if expectation.causes:
        chosen += [Perturbation(kind, path[0]) for kind in ("stale", "skew_late", "cut_logs", "cut_cause")]
    if innocent:
        # The busiest innocent hop is the likeliest to take the blame.
        hub = max(innocent, key=lambda entity: weight.get(entity, 0))
        port = _port_on_path(hub, set(innocent), edges)
        chosen += [Perturbation("skew_early", hub), Perturbation("conflict", hub, port=port)]
        chosen.append(Perturbation("cut_hop", hub))
    if links := [link for link in pairwise(path) if graph.has_edge(*link)]:
        between = nx.edge_betweenness_centrality(graph)
        chosen.append(Perturbation("cut_edge", *max(links, key=between.__getitem__)))
    return {perturbation.kind: perturbation for perturbation in chosen}


def _true_path(expectation: Expectation, graph: "nx.DiGraph[str]", symptom: str | None) -> list[str]:
    if not expectation.causes:
        return [symptom] if symptom else []
    cause = expectation.causes[0]
    origin = cause.entity[0]
    return cause.path or propagation_path(graph, origin, symptom or origin) or [origin]


def _port_on_path(entity: str, path: set[str], edges: Sequence[Edge]) -> str | None:
    ends = [(edge.source, edge.source_port, edge.target) for edge in edges]
    ends += [(edge.target, edge.target_port, edge.source) for edge in edges]
    return next((port for owner, port, peer in ends if owner == entity and port and peer in path), None)


def apply(folder: Path, expectation: Expectation, perturbation: Perturbation) -> Expectation:
    """Damage the bundle in place. Returns what can still be expected: it may abstain, but not blame another."""
    try:
        perturb(folder, perturbation)
    except (ValueError, LookupError, TypeError, csv.Error) as error:
        needs = "perturbing needs UTF-8 files with the standard columns, and ISO 8601 or epoch-second timestamps"
        raise InputError(f"{folder}: {needs} ({type(error).__name__}: {error})") from error
    verdicts: set[Verdict] = {*expectation.verdict, "unknown"}
    if expectation.causes:
        verdicts.add("suspected")
    guilty = {entity for cause in expectation.causes for entity in cause.entity}
    if perturbation.kind == "cut_cause" and guilty == {perturbation.entity}:
        verdicts.discard("confirmed")
    return Expectation(
        description=f"{expectation.description} Perturbed: {perturbation}.".strip(),
        verdict=sorted(verdicts),
        causes=[Cause(entity=cause.entity) for cause in expectation.causes],
        must_not_blame=expectation.must_not_blame,
    )
