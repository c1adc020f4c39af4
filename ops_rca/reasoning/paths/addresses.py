"""The addresses that a host may have. A probe often names only the host, and no configuration lists its address."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.net import Address, Net, Prefix, is_within, prefix_of

_MOST = 24


class Whereabouts(NamedTuple):
    """One address for each part of the host's subnets that some route or filter treats differently."""

    addresses: list[Address]
    is_whole: bool  # False behind a router that is not read: its prefix may be one that nobody has any more


class Addresses:
    def __init__(self, net: Net, flows: Sequence[Flow]) -> None:
        self._net = net
        self._probed = {flow.target: flow.address for flow in flows if flow.target and flow.address}
        self._found: dict[str, Whereabouts] = {}

    def of(self, entity: str) -> Whereabouts:
        if entity not in self._found:
            self._found[entity] = self._look_up(entity)
        return self._found[entity]

    def _look_up(self, entity: str) -> Whereabouts:
        net = self._net
        if entity in self._probed:
            return Whereabouts([self._probed[entity]], is_whole=True)
        if net.configured(entity):
            return Whereabouts(self._of_a_router(entity)[:1], is_whole=True)
        subnets = [subnet for cable in net.cables_of(entity) for subnet in net.subnets(cable.far)]
        subnets = [subnet for subnet in subnets if subnet.version == 4] or subnets
        parts = [address for subnet in subnets or self._routed_to(entity) for address in self._parts(subnet)]
        return Whereabouts(list(dict.fromkeys(parts))[:_MOST], is_whole=bool(subnets))

    def _of_a_router(self, entity: str) -> list[Address]:
        """Those that the others have routes to come first, a loopback's before a port's."""
        net = self._net

        def reach(address: Address) -> tuple[int, int]:
            lengths = [prefix_of(r.prefix).prefixlen for name in net.devices if (r := net.route(name, address))]
            return sum(map(bool, lengths)), max(lengths, default=0)

        return sorted(net.own_addresses(entity), key=reach, reverse=True)

    def _routed_to(self, entity: str) -> Iterator[Prefix]:
        """What is sent to the unread router in front of it, and is nobody else's subnet."""
        net = self._net
        others = [s for name in net.devices for cable in net.cables_of(name) for s in net.subnets(cable.near)]
        for gateway in (cable.far.entity for cable in net.cables_of(entity)):
            for cable in net.cables_of(gateway):
                for route in net.devices[cable.far.entity].routes if net.has_table(cable.far.entity) else ():
                    prefix = prefix_of(route.prefix)
                    leads_there = any(net.cable_at(cable.far.entity, h.port) == cable.turned for h in route.next_hops)
                    if leads_there and prefix.prefixlen and not any(is_within(prefix, other) for other in others):
                        yield prefix

    def _parts(self, subnet: Prefix) -> Iterator[Address]:
        inner = [p for p in self._prefixes if p.version == subnet.version and p != subnet and is_within(p, subnet)]
        taken = {address for name in self._net.devices for address in self._net.own_addresses(name)}
        for part in (subnet, *inner):
            finer = [other for other in inner if other != part and is_within(other, part)]
            edges = [part.network_address, *(other.broadcast_address for other in finer)]
            tried = (edge + step for edge in edges for step in (1, 2, 3, 0))
            free = (a for a in tried if a in part and a not in taken and not any(a in other for other in finer))
            if address := next(free, None):
                yield address

    @cached_property
    def _prefixes(self) -> list[Prefix]:
        devices = self._net.devices.values()
        routed = {route.prefix for device in devices for route in device.routes}
        rules = [rule for device in devices for one in device.filters for rule in one.rules]
        filtered = {prefix for rule in rules for prefix in (*rule.sources, *rule.destinations)}
        return [prefix_of(text) for text in sorted(routed | filtered)]
