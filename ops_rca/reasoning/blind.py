"""Who could explain a finding, if only they were observed."""

from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.routes import PACKET_LOSS, Node

_SETTINGS = ("mtu", "vlan", "admin_state", "admin_down", "denied")  # only the device itself sets these
_TOGETHER = 180.0  # seconds


def could_explain(node: Node, case: Case) -> list[str]:
    """The entities where a fault would look like this finding, nearest first."""
    topology, entity = case.topology, node.entity
    if entity in topology.links and (node.flow == "fault" or node.role in PACKET_LOSS):
        return [] if node.role in _SETTINGS else case.entities_at("link_peer", entity, node.port)
    if node.flow == "fault" or node.role in ("cache_flush", "cache_size", "bad_message", "stopped"):
        return []
    counts_its_load = any(case.roles[signal.role].up in ("load", "spill") for signal in case.signals(entity))
    callers = topology.dependents(entity)
    if node.flow == "resource":
        hosts = [host for host in topology.dependencies(entity) if topology.calls[entity][host]["hosted"]]
        return [*hosts, *([] if counts_its_load else callers)]
    if node.flow in ("load", "spill", "demand", "queue"):
        # Work also reaches a consumer from whoever publishes to its queue.
        queues = [
            d for d in topology.dependencies(entity) if any(s.role in ("backlog", "enqueued") for s in case.signals(d))
        ]
        publishers = [other for queue in queues for other in topology.dependents(queue) if other != entity]
        behind = topology.dependencies(entity) if node.role in ("pool", "in_flight", "signalling") else []
        return [*callers, *(publishers if node.role == "work" else []), *behind]
    behind = topology.next_behind(entity)
    return [*behind, *(callers if node.flow == "quiet" or node.role in ("refusals", "rebalances") else [])]


def unseen(entities: list[str], case: Case, *, strictly: bool) -> list[str]:
    """Those that are unread or dark. Strictly, logs alone do not clear an entity where others have metrics."""
    found = []
    for entity in dict.fromkeys(entities):
        measured_by_caller = any(
            s.observer != entity and s.times[-1] >= case.scope.noticed for s in case.signals(entity)
        )
        lacks_metrics = case.seen.has_source("metrics") and not case.seen.sees(entity, "metrics")
        dark = case.seen.is_unread(entity) or case.is_dark(entity)
        is_down = any(kind == "metrics" and gap.status == "failed" for kind, gap in case.seen.gaps)
        if ((dark or (is_down and lacks_metrics)) and not measured_by_caller) or (strictly and (dark or lacks_metrics)):
            found.append(entity)
    return found


def unlisted_port(chain: list[Node], case: Case) -> Finding | None:
    """Traffic that left a port on the route as the chain began, where the topology does not say what lies behind it."""
    if not chain or chain[0].flow == "fault":
        return None
    onset = chain[0].onset
    for f in case.off_path:
        fell = f.significant and f.role in ("link_traffic", "dark_port") and f.direction == "down"
        coincides = f.onset.start <= onset.end + _TOGETHER and f.onset.end >= onset.start - _TOGETHER
        if fell and coincides and f.entity in case.needed and not case.topology.far_end(f.entity, f.port):
            return f
    return None
