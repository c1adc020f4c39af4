"""Lay out the chain from an origin to the symptom: trigger, propagation, sustaining loop and symptom."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from ops_rca.model.finding import Finding
from ops_rca.reasoning import wording
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph, descendants
from ops_rca.reasoning.checks import change_proof
from ops_rca.reasoning.link_checks import on_path
from ops_rca.reasoning.origins import Origin
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.routes import Node

_WAYS = {
    "failure": "{effect} depends on {cause}",
    "network": "{cause} is on a network path of {effect}",
    "load": "{cause} sends work to {effect}",
    "starved": "{cause} uses {effect}",
    "spill": "what passes {cause} ends up at {effect}",
    "order": "no topology joins {cause} and {effect}",
}


@dataclass(frozen=True)
class Step:
    part: Literal["trigger", "loop", "propagation", "symptom"]
    cause_entity: str
    effect_entity: str
    cause: str
    effect: str
    proofs: list[Proof]


def own_proofs(origin: Origin, case: Case) -> list[Proof]:
    """What shows the cause at its own entity: the best finding from each kind of source, and the mechanism's checks."""
    nodes = [*origin.path[:1], *sorted(origin.own or origin.nodes, key=lambda node: -node.weight)]
    applied = [finding for finding in case.by_entity[origin.entity] if finding.role == "reconfigured"]
    findings = [f for f in (*(f for node in nodes for f in node.findings), *applied) if _shows_cause(f, origin)]
    if not findings:
        findings = [finding for finding in case.findings if finding.entity == origin.entity][:1]
    firsts = {(f.source_kind, f.observer == origin.entity): f for f in reversed(findings)}
    shown = [finding for finding in findings if finding in firsts.values()]
    proofs = [change_proof(change, origin.site) for change in origin.changes]
    proofs += [proof_of(finding, case) for finding in shown]
    if origin.named:
        proofs += [proof for decided in origin.named.required for proof in decided[:2]]
    if (
        origin.entity in case.topology.ports
        and (route := on_path(origin.entity, origin.site.port, case)).result == "holds"
    ):
        proofs.append(route)
    return list({proof.summary: proof for proof in proofs}.values())


def _shows_cause(finding: Finding, origin: Origin) -> bool:
    if finding.source_kind == "metrics" or finding.flow != "other":
        return True
    # A line that says nothing wrong counts only if it marks the very moment, or counts the very load.
    onset = origin.site.onset
    coincides = finding.onset.start <= onset.end + onset.length and onset.start - onset.length - 5 <= finding.onset.end
    is_load = bool(origin.path) and origin.path[0].flow == "load"
    return coincides and (finding.role == "reconfigured" or is_load or finding.kind == "new")


def _both_kinds(node: Node, case: Case) -> list[Proof]:
    return [proof_of(finding, case) for finding in {f.source_kind: f for f in reversed(node.findings)}.values()][::-1]


def _gist(node: Node, case: Case) -> str:
    return f"{wording.place_of(node.lead)}: {wording.gist(node.lead, case.roles)}"


def _route_proof(cause: Node, effect: Node, graph: CausalGraph) -> Proof:
    edge = graph.edges[cause][effect]
    relation = _WAYS[edge["way"]].format(cause=cause.entity, effect=effect.entity)
    through = f" by way of {wording.listed(edge['route'][1:-1], 4)}" if edge["route"][2:] else ""
    order = "came first" if cause.onset.end < effect.onset.start else "may have come first"
    times = f"{wording.interval(cause.onset)}, then {wording.interval(effect.onset)}"
    query = f"route {' > '.join(edge['route'])} in the topology"
    return Proof(
        "holds", effect.entity, "topology", f"{relation}{through}, and {cause.entity} {order} ({times})", query
    )


def chain_of(origin: Origin, graph: CausalGraph) -> list[Step]:
    case, entity = graph.case, origin.entity
    segments = [list(nodes) for _, nodes in groupby(origin.path, key=lambda node: node.entity)]
    if not segments:
        return []
    title = f"{origin.named.mechanism.title} at {entity}" if origin.named else f"a fault at {entity}"
    trigger = f"{entity}: {wording.name_change(origin.changes[0])}" if origin.changes else title
    steps = [Step("trigger", entity, entity, trigger, _gist(segments[0][0], case), own_proofs(origin, case))]
    for before, after in pairwise(segments):
        proofs = [proof_of(before[-1].lead, case), _route_proof(before[-1], after[0], graph)]
        proofs += [proof for node in after for proof in _both_kinds(node, case)]
        part: Literal["propagation", "symptom"] = "symptom" if after is segments[-1] else "propagation"
        steps.append(
            Step(part, before[0].entity, after[0].entity, _gist(before[-1], case), _gist(after[-1], case), proofs)
        )
    if len(segments) == 1 and len(segments[0]) > 1:
        proofs = [proof_of(node.lead, case) for node in segments[0]]
        steps.append(Step("symptom", entity, entity, _gist(segments[0][0], case), _gist(segments[0][-1], case), proofs))
    if loop := _loop(origin, graph):
        steps.insert(max(len(steps) - 1, 1), loop)
    return steps


def _loop(origin: Origin, graph: CausalGraph) -> Step | None:
    """Retries that the fault set off, and that load something whose failure brings more of them."""
    case = graph.case
    for retries in graph.nodes:
        if retries.flow == "retry" and retries.entity != origin.entity and retries in graph.reach[origin.entity]:
            for loaded in graph.nodes:
                is_loaded = (
                    loaded.entity != retries.entity
                    and loaded.flow in ("load", "demand")
                    and graph.timeless.has_edge(retries, loaded)
                )
                if is_loaded and loaded.ended is None and retries in descendants(graph.timeless, [loaded]):
                    proofs = [proof_of(retries.lead, case), proof_of(loaded.lead, case)]
                    return Step(
                        "loop", retries.entity, loaded.entity, _gist(retries, case), _gist(loaded, case), proofs
                    )
    return None


def route_of(origin: Origin, graph: CausalGraph) -> list[str]:
    """Every entity from the origin to the symptom, healthy-looking hops included."""
    hops = [entity for cause, effect in pairwise(origin.path) for entity in graph.edges[cause][effect]["route"]]
    return [entity for entity, _ in groupby([origin.entity, *hops])]
