"""Follow the longest match hop by hop, over every equal-cost branch, until the packet arrives or stops."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ops_rca.reasoning.paths.net import Address, Cable, End, Net, address_of
from ops_rca.reasoning.paths.ways import UsualWays
from ops_rca_connectors.devices.model import NextHop, Route

# `astray`: it is delivered, but not where the destination is. `unread`: it goes on where nothing is known.
Ending = Literal["arrives", "no_route", "discarded", "loop", "astray", "unread"]
_RECURSION = 3


class Step(NamedTuple):
    entity: str
    in_port: str | None = None
    out_port: str | None = None
    route: Route | None = None  # None where no table was read


class Trace(NamedTuple):
    steps: tuple[Step, ...]
    ending: Ending

    @property
    def is_lost(self) -> bool:
        return self.ending not in ("arrives", "unread")

    @property
    def entities(self) -> list[str]:
        return [step.entity for step in self.steps]


class Walk:
    """To one address. `target` is the entity that should get the packet, if that is known."""

    def __init__(self, net: Net, ways: UsualWays, address: Address, target: str | None) -> None:
        self._net, self._ways, self._address, self._target = net, ways, address, target
        self._onward: dict[str, Trace] = {}

    def traces(self, source: str) -> list[Trace]:
        """Between them they cross every cable that the packet may take."""
        self._onward = {}
        return list(self._from(End(source, None), ()))

    def _from(self, here: End, behind: tuple[Step, ...]) -> Iterator[Trace]:
        entity, last = here.entity, Step(*here)
        if entity == self._target:
            yield Trace((*behind, last), "arrives")
        elif any(step.entity == entity for step in behind):
            yield Trace((*behind, last), "loop")
        elif known := self._onward.get(entity):  # branches that meet again go on alike
            yield Trace((*behind, known.steps[0]._replace(in_port=here.port), *known.steps[1:]), known.ending)
        else:
            for trace in self._forwarded(here, behind) if self._net.has_table(entity) else self._assumed(here, behind):
                if trace.ending != "loop":
                    self._onward.setdefault(entity, Trace(trace.steps[len(behind) :], trace.ending))
                yield trace

    def _forwarded(self, here: End, behind: tuple[Step, ...]) -> Iterator[Trace]:
        net, entity = self._net, here.entity
        route = net.route(entity, self._address)
        hops = resolved(entity, route, net) if route else []
        if not route or not hops:
            yield Trace(
                (*behind, Step(*here, None, route)), "discarded" if route and not route.next_hops else "no_route"
            )
        for hop in hops:
            steps = (*behind, Step(*here, hop.port, route))
            if far := self._far_end(entity, hop):
                yield from self._from(far, steps)
            elif hop.address:
                yield Trace(steps, "unread")
            else:
                cable = net.cable_between(entity, self._target or "")
                is_elsewhere = self._target is not None and not cable and bool(net.cables_of(self._target))
                arrival = (Step(*cable.far),) if cable else ()
                yield Trace((*steps, *arrival), "astray" if is_elsewhere else "arrives")

    def _far_end(self, entity: str, hop: NextHop) -> End | None:
        net = self._net
        cable, owner = net.cable_at(entity, hop.port), net.owner(address_of(hop.address) or self._address)
        # Past a switch, the next router is the one that has the address.
        if owner in net.devices and owner and owner != entity and not (cable and cable.far.entity in net.devices):
            return End(owner, None) if hop.address or not self._target or owner == self._target else None
        # A subnet that the router takes for its own leads to whoever is on it, and no further.
        onward = self._ways.between(cable.far.entity, self._target) if cable and not hop.address else []
        return cable.far if cable and not (onward and entity in onward[0]) else None

    def _assumed(self, here: End, behind: tuple[Step, ...]) -> Iterator[Trace]:
        """With no table, it is taken to go on as it used to. A host has only one way to go."""
        net, came_from = self._net, behind[-1].entity if behind else None
        ways = self._ways.between(here.entity, self._target)
        nexts = [way[1] for way in ways if len(way) == len(ways[0])]
        if not ways and not behind:
            nexts = [cable.far.entity for cable in net.cables_of(here.entity)]
        cables: list[Cable] = [c for c in net.cables_of(here.entity) if c.far.entity in set(nexts) - {came_from}]
        if not cables:
            is_astray = bool(nexts) and behind[-1].route is not None
            yield Trace((*behind, Step(*here)), "astray" if is_astray else "unread")
        for cable in cables:
            yield from self._from(cable.far, (*behind, Step(*here, cable.near.port)))


def resolved(entity: str, route: Route, net: Net, depth: int = _RECURSION) -> list[NextHop]:
    """Its next hops, each with a port."""
    hops = []
    for hop in route.next_hops:
        address = address_of(hop.address)
        if hop.port:
            hops.append(hop)
        elif address and depth and (under := net.route(entity, address)) and under is not route:
            found = resolved(entity, under, net, depth - 1)
            hops += [NextHop(address=one.address or hop.address, port=one.port) for one in found]
    return list(dict.fromkeys(hops))
