"""One flow, there and back: the hops that it takes, and the places where a fault could be what stops it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ops_rca.reasoning.paths.addresses import Addresses, Whereabouts
from ops_rca.reasoning.paths.filters import ANY_PORT, EPHEMERAL, Packet
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.net import Address, Net, Place, Prefix, address_of, prefix_of
from ops_rca.reasoning.paths.peering import Session
from ops_rca.reasoning.paths.walk import Trace, Walk
from ops_rca.reasoning.paths.ways import UsualWays, places_on

_SOURCES = 4  # addresses of the sender that are tried against filters


class Handover(NamedTuple):
    """A router that has the route, and its BGP neighbour that lacks it."""

    session: Session  # the one that has it is the near side
    prefix: Prefix | None  # None if the near side is not read


@dataclass(frozen=True, eq=False)
class Leg:
    """One direction of a flow, to one of the addresses that its destination may have."""

    source: str
    target: str | None
    address: Address
    packets: list[Packet]
    traces: list[Trace]
    is_exact: bool  # the destination has no other address to try
    is_reply: bool

    @property
    def is_lost(self) -> bool:
        return any(trace.is_lost for trace in self.traces)


@dataclass(eq=False)
class Journey:
    flow: Flow
    legs: list[Leg]
    usual: set[Place]
    unread: set[str]  # routers in front of an end whose prefix is not known
    handovers: list[tuple[Leg | None, Handover]] = field(default_factory=list)
    frontier: set[Place] = field(default_factory=set)  # between those that have the route and those that lack it

    @cached_property
    def walked(self) -> set[Place]:
        return {place for leg in self.legs for trace in leg.traces for place in places_on(trace.entities)}

    @cached_property
    def is_walked(self) -> bool:
        """Whether routing tables decide its way in both directions."""
        read = {
            leg.is_reply
            for leg in self.legs
            if any(step.route or t.ending == "no_route" for t in leg.traces for step in t.steps)
        }
        return len(read) == 2 or (bool(read) and self.flow.target is None)


class Guide:
    """Lays journeys out over the network. Walks to one address are shared between the flows."""

    def __init__(self, net: Net, ways: UsualWays, flows: Sequence[Flow], sessions: Sequence[Session]) -> None:
        self._net, self._ways, self._addresses = net, ways, Addresses(net, flows)
        self._sessions = [side for session in sessions for side in (session, session.turned)]
        self._traces: dict[tuple[str, Address, str | None], list[Trace]] = {}

    def journey(self, flow: Flow) -> Journey:
        net = self._net
        here = Whereabouts([flow.origin], True) if flow.origin else self._addresses.of(flow.source)
        there = Whereabouts([flow.address], True) if flow.address else self._addresses.of(flow.destination)
        ports = (flow.port, flow.port) if flow.port else ANY_PORT
        legs = []
        for address in there.addresses if net.devices else ():
            packets = [Packet(own, address, flow.protocol, EPHEMERAL, ports) for own in _tried(here)]
            traces = self.traces(flow.source, address, flow.target)
            legs.append(Leg(flow.source, flow.target, address, packets, traces, _is_exact(there), False))
        # Replies start where the requests arrive.
        start = flow.target or next(
            (t.steps[-1].entity for leg in legs for t in leg.traces if t.ending == "arrives"), None
        )
        for own in here.addresses if start and net.devices else ():
            assert start
            packets = [Packet(own, address, flow.protocol, EPHEMERAL, ports).reply for address in _tried(there)]
            legs.append(
                Leg(start, flow.source, own, packets, self.traces(start, own, flow.source), _is_exact(here), True)
            )
        ends = [end for end, known in ((flow.source, here), (flow.target, there)) if end and not known.is_whole]
        unread = {
            cable.far.entity for end in ends for cable in net.cables_of(end) if not net.has_table(cable.far.entity)
        }
        journey = Journey(flow, legs, self._ways.places(flow.source, flow.target or net.gateway(flow.address)), unread)
        if flow.is_harmed:
            for leg in (leg for leg in legs if leg.is_lost):
                self._trace_back(journey, leg)
            journey.handovers += [
                (None, Handover(s, None)) for s in self._sessions if s.near.entity in unread and s.far.neighbour
            ]
        return journey

    def traces(self, source: str, address: Address, target: str | None) -> list[Trace]:
        if (source, address, target) not in self._traces:
            self._traces[source, address, target] = Walk(self._net, self._ways, address, target).traces(source)
        return self._traces[source, address, target]

    def _trace_back(self, journey: Journey, leg: Leg) -> None:
        """Go back along the advertisements to where the prefix is lost."""
        net, gateway = self._net, leg.target or self._net.gateway(leg.address)
        holders = self._holders(leg.address, leg.target, gateway)
        waiting = {entity for place in journey.usual | journey.walked for entity in place} - holders.keys()
        # A reflector is on no path, and still hands the route on.
        waiting |= {
            s.near.entity for s in self._sessions if s.near.setting("reflector_client") and s.near.entity not in holders
        }
        for session in self._sessions:
            giver, taker = session.near.entity, session.far.entity
            if giver in holders and taker in waiting and self._would_send(session, leg.address):
                journey.handovers.append((leg, Handover(session, holders[giver])))
                journey.frontier |= {session.place, frozenset([giver]), frozenset([taker])}
                for side in (session, session.turned):
                    if (address := address_of(side.near.address)) and not net.is_beside(side.near.entity, address):
                        journey.frontier |= self._cables_short_of(side.near.entity, address, side.far.entity)
        if not any(route.protocol == "bgp" for name in net.devices if (route := net.route(name, leg.address))):
            journey.frontier |= self._border(set(holders))
        journey.frontier |= {frozenset([trace.steps[-1].entity]) for trace in leg.traces}
        # With its cable down, not even the last router has the route. A static route fails with the cable too.
        journey.frontier |= {cable.place for cable in net.cables_of(gateway or "")} | (
            self._border(set(holders)) & journey.usual
        )
        journey.frontier |= {place for place in journey.usual if len(place) == 1 and not net.has_table(min(place))}

    def _holders(self, address: Address, target: str | None, gateway: str | None) -> dict[str, Prefix | None]:
        """Those that still know the way, each with the prefix that it has. A default route is no knowledge."""
        net, found = self._net, dict[str, Prefix | None]()
        for name in net.devices:
            route = net.route(name, address) if net.has_table(name) else None
            if (
                route
                and prefix_of(route.prefix).prefixlen
                and any(not t.is_lost for t in self.traces(name, address, target))
            ):
                found[name] = prefix_of(route.prefix)
        unread = [cable.far.entity for cable in net.cables_of(gateway or "") if not net.has_table(cable.far.entity)]
        return found | dict.fromkeys([*unread, *([gateway] if gateway and gateway not in found else [])])

    def _would_send(self, session: Session, address: Address) -> bool:
        """What is learnt inside an AS is passed on inside it only by a reflector."""
        net, giver = self._net, session.near
        route = net.route(giver.entity, address)
        if not route or route.protocol != "bgp" or not session.is_internal(net):
            return True
        teacher = net.owner(address_of(route.via or route.next_hops[0].address))
        inside = [s for s in self._sessions if s.near.entity == giver.entity and s.is_internal(net)]
        from_outside = any(
            s.near.entity == giver.entity and s.far.entity == teacher and s not in inside for s in self._sessions
        )
        return from_outside or any(one.near.setting("reflector_client") for one in inside)

    def _cables_short_of(self, entity: str, address: Address, owner: str) -> set[Place]:
        """A session between loopbacks fails where the way to the loopback does."""
        traces = self.traces(entity, address, owner)
        if all(trace.ending == "arrives" for trace in traces) or not self._net.has_table(entity):
            return set()
        return self._border(set(self._holders(address, owner, None)) | {owner})

    def _border(self, inside: set[str]) -> set[Place]:
        cables = [cable.place for cable in self._net.cables if len(cable.place & inside) == 1]
        return {*cables, *(frozenset([entity]) for place in cables for entity in place)}


def _tried(whereabouts: Whereabouts) -> Sequence[Address | None]:
    unknown: list[Address | None] = [None]
    return whereabouts.addresses[:_SOURCES] or unknown


def _is_exact(whereabouts: Whereabouts) -> bool:
    return whereabouts.is_whole and len(whereabouts.addresses) == 1
