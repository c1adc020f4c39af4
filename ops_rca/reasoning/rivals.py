"""Which other origins stand in the way of a confirmation, and which are faults of their own."""

from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph, descendants
from ops_rca.reasoning.origins import Origin

_QUOTED = ("locks", "lock_timeouts", "disk_errors", "dns_errors", "certificate", "certificate_errors")
_ROUTE_LOSS = ("bgp_state", "ospf_state", "ospf_stuck")
_NEGLIGIBLE = 0.25  # of the leader's score: too small to account for the symptom


def _could_cause(one: Origin, other: Origin, graph: CausalGraph) -> bool:
    """Whether the one's own findings could be behind the other's, were a clock wrong."""
    starts = one.heads
    return bool(starts and other.path) and other.path[0] in descendants(graph.timeless, starts)


def is_independent(other: Origin, leader: Origin, graph: CausalGraph) -> bool:
    entangled = _could_cause(other, leader, graph) or _could_cause(leader, other, graph)
    return bool(other.named and leader.named) and not entangled and other.score >= 1.5 * _NEGLIGIBLE * leader.score


def open_rivals(causes: list[Origin], origins: list[Origin], graph: CausalGraph) -> list[str]:
    leader, case = causes[0], graph.case
    rivals = []
    for other in origins:
        if other in causes or not other.own:
            continue
        strongest = max(node.severity for node in other.heads)
        could_precede = _could_cause(other, leader, graph) and strongest >= 2.5 and other.score >= 0.1 * leader.score
        if (
            could_precede
            or (other.path and case.is_dark(other.entity))
            or (other.path and other.score >= _NEGLIGIBLE * leader.score and not same_link(other, leader, case))
        ):
            rivals.append(other.entity)
    peers = case.entities_at("link_peer", leader.entity, leader.site.port)
    rivals += [entity for entity in graph.tied_with(leader.entity) if entity not in peers]
    return list(dict.fromkeys([*rivals, *usual_sources(leader, case)]))


def usual_sources(leader: Origin, case: Case) -> list[str]:
    """Entities whose findings are the usual cause of the leader's, whatever the order or the topology suggests."""
    if leader.path and leader.path[0].role == "rebalances":  # a broker logs what its consumers do
        consumers = case.topology.dependents(leader.entity)
        return [one for one in consumers if any(finding.role == "rebalances" for finding in case.by_entity[one])]
    if leader.named and leader.named.mechanism.priority >= 10 and leader.entity not in case.topology.links:
        # A client quotes its server's errors.
        signs = tuple(role for role in leader.named.mechanism.signs if role in _QUOTED)
        servers = case.topology.dependencies(leader.entity)
        return [server for server in servers if any(finding.has_role(signs) for finding in case.by_entity[server])]
    if (
        leader.path
        and leader.path[0].role in ("link_traffic", "link_usage", "congestion", "drops")
        and not leader.changes
    ):
        # Traffic that has lost its route congests another.
        lost = [f for f in case.seen.findings if f.significant and f.role in _ROUTE_LOSS and not f.ended]
        return [finding.entity for finding in lost if finding.onset.start <= leader.path[0].onset.end]
    return []


def same_link(one: Origin, other: Origin, case: Case) -> bool:
    far = case.topology.far_end(one.entity, one.site.port)
    back = case.topology.far_end(other.entity, other.site.port)
    return bool(far and back and far[0] == other.entity and back[0] == one.entity)
