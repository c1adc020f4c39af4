"""Which findings can cause which. Failure travels to the dependent; load travels the other way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from connectors.query import Window
from ops_rca.model.finding import Finding, Flow
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.topology import port_key

Way = Literal["within", "failure", "load", "starved", "spill", "network", "order"]

_WITHIN: dict[Flow, tuple[Flow, ...]] = {
    "fault": ("fault", "resource", "trouble", "retry", "load", "spill", "demand", "queue", "quiet", "other"),
    "resource": ("resource", "trouble", "retry", "spill", "demand", "queue", "quiet", "other"),
    "trouble": ("trouble", "retry", "spill", "demand", "queue", "quiet", "other"),
    "retry": ("resource", "trouble", "retry", "load", "demand", "queue", "quiet", "other"),
    "load": ("resource", "trouble", "retry", "load", "spill", "demand", "queue", "other"),
    "spill": ("resource", "trouble", "load", "spill", "demand", "queue", "quiet", "other"),
    "demand": ("trouble", "retry", "demand", "quiet", "other"),
    "queue": ("queue", "quiet", "other"),
    "quiet": ("quiet", "other"),
    "other": ("trouble", "other"),
}
# A device loses packets for a reason of its own or its neighbour's, never because a distant service is unwell.
PACKET_LOSS = ("drops", "congestion", "no_route", "routes", "route_change")
_SESSION_LOSS = ("sessions_down", "bgp_down", "bgp_state", "ospf_down", "ospf_state")
_SHUT = ("admin_down", "admin_state")
_PORT_LOAD = ("link_traffic", "link_usage", "dark_port")
_SHARED = ("connections", "locks")  # what one client takes, another lacks
_HELD = ("pool", "in_flight")
_OWN_DOING = ("transit", "bad_message", "rebalances", "memory_errors", "silence")
_FELT_ONLY = ("lag", "wait")
_PROCESS_EVENTS = ("stopped", "crashes", "restarts", "memory_errors", "disk_errors")
_TIMED = ("latency", "transit", "call_latency")
_CALLERS_SIDE = ("call_latency", "call_errors")  # of an unnamed callee, they say little about the caller
_PASSING = ("latency", "call_latency", "call_errors")
_DELAYED = ("latency", "call_latency", "lag", "job_duration", "wait", "timeouts")
_FAN_OUT = 12  # calls that one request may plausibly make to a dependency
_MAX_HEALTHY_HOPS = 3


@dataclass(frozen=True, eq=False)
class Node:
    """The findings of one role at one entity, or at one of its ports; the strongest first."""

    findings: tuple[Finding, ...]
    prior: float

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def entity(self) -> str:
        return self.lead.entity

    @property
    def role(self) -> str:
        return self.lead.role

    @property
    def flow(self) -> Flow:
        return self.lead.flow

    @property
    def port(self) -> str | None:
        return self.lead.port

    @property
    def severity(self) -> float:
        return self.lead.severity

    @property
    def weight(self) -> float:
        severity = (
            min(self.severity, 3.0)
            if self.role in _CALLERS_SIDE and self.lead.observer == self.entity
            else self.severity
        )
        return severity * (min(self.prior, 0.15) if self.flow == "quiet" else self.prior)

    @cached_property
    def strong(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity >= self.severity / 2]

    @cached_property
    def onset(self) -> Window:
        return min((finding.onset for finding in self.strong), key=lambda onset: (onset.end, -onset.start))

    @cached_property
    def ended(self) -> float | None:
        ends = [finding.ended for finding in self.strong]
        return None if None in ends else max(end or 0.0 for end in ends)


def way_between(cause: Node, effect: Node, case: Case) -> tuple[Way, list[str]] | None:
    """How the cause could reach the effect, with the entities on the way. Time is not considered."""
    if not _is_big_enough(cause, effect):
        return None
    if effect.role == "dark_port" and _starves_port(cause, effect, case):
        return (
            ("within", [cause.entity]) if cause.entity == effect.entity else ("network", [cause.entity, effect.entity])
        )
    if cause.role in (*_SESSION_LOSS, "dark_port") and effect.flow == "fault" and effect.role not in _SESSION_LOSS:
        # A session rides on its link, and so does traffic: neither breaks it.
        return ("within", [cause.entity]) if cause.entity == effect.entity and effect.role == "ospf_stuck" else None
    if cause.entity == effect.entity:
        return ("within", [cause.entity]) if _reaches_within(cause, effect) else None
    topology = case.topology
    if (hops := topology.link_hops(cause.entity, effect.entity)) and _crosses_network(cause, effect, hops, case):
        return "network", topology.route_to_port(effect.entity, cause.entity, cause.port)[::-1]
    if (up := topology.routes_from(effect.entity).get(cause.entity)) and _fails_upward(cause, effect, up, case):
        return "failure", up[::-1]
    if (down := topology.routes_from(cause.entity).get(effect.entity)) and (
        way := _goes_down(cause, effect, down, case)
    ):
        return way, down
    if cause.flow == "spill" and effect.flow in ("load", "demand") and effect.role != "published":
        between = set(topology.dependents(cause.entity)) & set(topology.dependents(effect.entity))
        if between:
            return "spill", [cause.entity, min(between), effect.entity]
    return None


def _starves_port(cause: Node, effect: Node, case: Case) -> bool:
    """A sound port goes dark too when its traffic is stopped elsewhere."""
    connected = cause.entity == effect.entity or case.topology.link_hops(cause.entity, effect.entity)
    return (
        bool(connected)
        and cause.role != "sessions_down"
        and (cause.flow == "fault" or cause.role in (*PACKET_LOSS, "up", "stopped"))
    )


def _is_big_enough(cause: Node, effect: Node) -> bool:
    if cause.flow in ("fault", "demand", "retry"):
        return True
    if cause.role in _TIMED and effect.role in _TIMED and cause.entity != effect.entity:
        pairs = [
            (one, other)
            for one in cause.findings[:8]
            for other in effect.findings[:8]
            if one.kind == other.kind == "shift" and one.unit == other.unit
        ]
        alike = [(one, other) for one, other in pairs if one.name == other.name] or pairs[:1]
        if alike:
            enough = sum((one.level - one.baseline) * _FAN_OUT >= other.level - other.baseline for one, other in alike)
            return enough > len(alike) / 2 and cause.severity >= min(0.45 * effect.severity, 2.5)
    if cause.role in _TIMED and effect.role in ("errors", "availability") and cause.severity < 3:
        return False  # a mild slowdown breaks nothing
    return cause.severity >= min(0.45 * effect.severity, 2.0)


def _reaches_within(cause: Node, effect: Node) -> bool:
    if cause.port and effect.port and port_key(cause.port) != port_key(effect.port):
        return cause.flow in ("fault", "trouble", "load") and effect.flow in ("load", "quiet", "trouble")
    if cause.flow == "retry" and effect.role in ("published", "batch", "signalling"):
        return False
    if cause.role == "silence":
        return effect.flow in ("quiet", "other")
    if cause.role in _FELT_ONLY and effect.role in (*_OWN_DOING, *_PROCESS_EVENTS, "up") and effect.role != "silence":
        return False
    if cause.flow == "other" and effect.flow == "trouble":
        return cause.lead.direction == "up" and effect.role not in (*_PROCESS_EVENTS, "up")
    if cause.flow == "load" and effect.flow == "resource":
        return cause.severity >= effect.severity - 1.5  # use grows with load, not much faster
    if cause.flow == "trouble" and effect.flow == "spill":
        return cause.role in ("restarts", "crashes", "stopped", "up")
    return effect.flow in _WITHIN[cause.flow]


def _crosses_network(cause: Node, effect: Node, hops: int, case: Case) -> bool:
    far = case.topology.far_end(cause.entity, cause.port)
    same_link = far is not None and far[0] == effect.entity and port_key(far[1]) == port_key(effect.port)
    if effect.role in _SHUT and cause.role not in _SHUT:
        return False  # only its own operator shuts a port
    if same_link and cause.flow == effect.flow:
        # Both ends count the same traffic; it is the end that cannot send it that is congested.
        return cause.flow != "load" or _loses_packets(cause, case) or not _loses_packets(effect, case)
    if cause.flow != "fault" and cause.role not in PACKET_LOSS:
        return False
    if case.subject in case.topology and cause.entity not in case.needed:
        return False
    next_door = hops == 1 and (far is None or far[0] == effect.entity)
    if effect.flow == "fault":
        facing = case.topology.far_end(effect.entity, effect.port)
        caused_by_peer = next_door and (facing is None or facing[0] == cause.entity)
        return (
            cause.flow == "fault"
            and caused_by_peer
            and effect.role in (*_SESSION_LOSS, "too_big", "vlan_errors", "link_down", "link_state", "dark_port")
        )
    if effect.role in PACKET_LOSS:
        rerouted = any(
            f.port == effect.port and f.direction == "up" and f.role in _PORT_LOAD
            for f in case.findings
            if f.entity == effect.entity
        )
        return cause.flow == "fault" and (next_door or rerouted or effect.role != "drops")
    if effect.role in _PROCESS_EVENTS:
        return False
    return effect.flow in ("trouble", "retry", "quiet", "demand", "other") or effect.role in _PORT_LOAD


def _loses_packets(node: Node, case: Case) -> bool:
    return any(f.role in PACKET_LOSS and port_key(f.port) == port_key(node.port) for f in case.by_entity[node.entity])


def _fails_upward(cause: Node, effect: Node, route: list[str], case: Case) -> bool:
    direct = all(case.roles.is_proxy(entity) for entity in route[1:-1])
    services = [entity for entity in route[1:-1] if entity not in case.topology.links]
    if len(services) > _MAX_HEALTHY_HOPS or effect.role in PACKET_LOSS:
        return False
    if effect.entity != case.subject and any(is_unharmed(entity, case) for entity in services):
        return False  # it may still reach the symptom that way, but it does not clear another suspect
    if effect.role in _OWN_DOING:
        return effect.role == "silence" and cause.flow == "trouble" and cause.role not in _DELAYED
    if cause.flow == "spill":
        publishes = any(finding.role in ("published", "batch") for finding in case.by_entity[effect.entity])
        return direct and not publishes and effect.flow not in ("fault", "spill", "quiet")
    if cause.flow == "queue":
        return direct and effect.role in ("lag", "job_duration", "latency", "backlog")
    if cause.flow == effect.flow == "resource":  # a workload shares its host's resources
        return len(route) == 2 and bool(case.topology.calls[effect.entity][cause.entity]["hosted"])
    if _is_unrecognised(cause, case):
        return direct and effect.flow in ("trouble", "retry")
    if cause.flow == "demand" and not (direct and cause.role in _SHARED):
        return False
    if cause.flow == "resource" and is_unharmed(cause.entity, case):
        return False
    if cause.flow not in ("trouble", "fault", "resource", "demand") or (cause.flow == "fault" and cause.port):
        return False
    if effect.flow == "demand":
        return cause.flow != "demand" and effect.role in _HELD
    return effect.flow in ("trouble", "retry", "quiet", "queue") or effect.role == "signalling"


def _goes_down(cause: Node, effect: Node, route: list[str], case: Case) -> Way | None:
    direct = all(entity in case.topology.links or case.roles.is_proxy(entity) for entity in route[1:-1])
    if effect.flow == "quiet" or (effect.role == "silence" and cause.role == "silence"):
        return "starved" if cause.flow in ("trouble", "fault", "resource", "retry", "quiet") else None
    if not direct:
        return None
    if effect.role == "transit":  # a starved or distant caller is late to see every answer
        late = cause.flow == "resource" or cause.role == "transit"
        return "starved" if late and effect.lead.observer == cause.entity else None
    if cause.role == effect.role == "rebalances":  # the broker logs what its consumers do
        return "starved"
    if effect.flow == "queue":
        return "starved" if cause.flow in ("trouble", "fault", "resource", "retry", "quiet", "load") else None
    if cause.flow == "demand":
        return "load" if effect.flow == "demand" else None
    if cause.flow not in ("load", "retry") or cause.role in ("link_traffic", "link_usage"):
        return None
    if effect.flow == "spill":
        # A consumer's retries are redeliveries; new messages come from a publisher.
        consumes = any(f.role == "work" or f.flow == "retry" for f in case.by_entity[cause.entity])
        sends = cause.role in ("published", "batch") or (cause.role == "traffic" and not consumes)
        return "load" if sends else None
    counts_its_load = any(case.roles[signal.role].up in ("load", "spill") for signal in case.signals(effect.entity))
    if effect.flow == "resource":
        return None if counts_its_load else "load"
    is_busier = effect.flow in ("load", "demand") or (_is_unrecognised(effect, case) and effect.lead.direction == "up")
    return "load" if is_busier else None


def _is_unrecognised(node: Node, case: Case) -> bool:
    """A series with no role may be any link of a chain, unless its entity is seen to serve as well as ever."""
    return (
        node.role == "unknown"
        and node.lead.kind == "shift"
        and node.severity >= 2
        and not is_unharmed(node.entity, case)
    )


def follows_by_timing(cause: Node, effect: Node, case: Case) -> bool:
    """With no route to go by, coinciding is enough for the symptom; anything else needs a strong, earlier cause."""
    if cause.entity == case.subject or (
        cause.flow == "trouble" and effect.entity in case.topology.routes_from(cause.entity)
    ):
        return False
    if effect.entity == case.subject and effect.flow == "trouble":
        return cause.severity >= min(effect.severity / 2, 3)
    receives = effect.role in ("traffic", "work", "enqueued") or effect.flow in ("demand", "queue")
    if cause.flow == "retry" or cause.role in ("published", "batch"):
        if receives:  # load that is sent arrives at once
            return cause.severity >= 2
    elif cause.flow == "load" and effect.flow == "retry":
        return False
    least = min(effect.severity, 2.5)
    if cause.flow == "trouble":
        least = effect.severity * (0.9 if effect.flow == "trouble" else 0.8)
    follows = (receives or effect.flow in ("trouble", "retry", "quiet")) and effect.role not in _OWN_DOING
    is_strong = cause.severity >= least and not case.roles.is_proxy(cause.entity)
    return follows and is_strong and cause.onset.end < effect.onset.start


def is_unharmed(entity: str, case: Case) -> bool:
    """Its own latency is measured and normal, so a busy resource is not reaching its callers."""
    measured = any(signal.role == "latency" for signal in case.signals(entity))
    return measured and not any(finding.flow in ("trouble", "retry") for finding in case.by_entity.get(entity, []))


def is_in_time(cause: Node, effect: Node, end: float) -> bool:
    """The cause may have come first, and either lasted or set off something that feeds itself."""
    # Load that arrives was sent by somebody, even if its noise made it seem to rise a sample earlier.
    slack = (
        cause.onset.length
        if effect.role == "traffic" and cause.flow in ("load", "retry") and cause.entity != effect.entity
        else 0
    )
    if cause.onset.start - slack > effect.onset.end:
        return False
    if (
        cause.flow in ("load", "retry", "resource", "demand")
        and effect.role in _PASSING
        and effect.ended
        and not cause.ended
        and effect.severity >= 3
    ):
        return False  # it recovered while the load went on
    if cause.ended is None or (
        cause.entity == effect.entity and cause.flow != "fault" and cause.ended >= effect.onset.start
    ):
        return True
    length = (effect.ended or end) - effect.onset.end
    if cause.ended - effect.onset.end >= 0.35 * length:
        return True
    feeds_itself = effect.flow in ("retry", "load", "spill", "queue") or cause.flow in ("load", "spill")
    return feeds_itself and effect.onset.start - cause.ended <= max(cause.ended - cause.onset.start, 120.0)


def returns_with(cause: Node, effect: Node, case: Case) -> bool:
    """The harm seems older than the fault, but that was a blip: it passed, and came back for good with the fault."""
    if cause.flow != "fault" or cause.ended or effect.ended or effect.flow != "trouble":
        return False
    for finding in effect.strong:
        if finding.kind == "shift" and (signal := case.signal_by_key.get(finding.signal)):
            share = (signal.values - finding.baseline) / ((finding.level - finding.baseline) or 1.0)
            before = (signal.times >= finding.onset.end) & (signal.times <= cause.onset.end)
            was_calm = (share[before & (signal.times > cause.onset.start - signal.step)] < 0.2).any()
            after = share[signal.times > cause.onset.end]
            if was_calm and before.sum() <= len(after) / 2 and (after > 0.5).mean() >= 0.8:
                return True
    return False
