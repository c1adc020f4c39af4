"""The network as far as it is known: its devices, its cables, and who has which address."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_interface, ip_network
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from ops_rca.reasoning.case import Case
from ops_rca.reasoning.topology import port_key
from ops_rca_connectors.devices.model import Device, Line, Port, PortSetting, Route, Setting

Address = IPv4Address | IPv6Address
Prefix = IPv4Network | IPv6Network
# One device, or the two ends of a cable or a session.
Place = frozenset[str]

_NAMED_ADDRESS = re.compile(r"(\d+(?:\.\d+){3}) ?\(([\w.-]+)\)")
_OWN_ADDRESS = re.compile(r"\b(?:on|int:) ([\w./-]+):(\d+(?:\.\d+){3})")


class End(NamedTuple):
    entity: str
    port: str | None


class Cable(NamedTuple):
    near: End
    far: End

    @property
    def place(self) -> Place:
        return frozenset((self.near.entity, self.far.entity))

    @property
    def turned(self) -> "Cable":
        return Cable(self.far, self.near)


@lru_cache(maxsize=100_000)
def prefix_of(text: str) -> Prefix:
    return ip_network(text, strict=False)


def address_of(text: str | None) -> Address | None:
    try:
        return ip_address(text or "")
    except ValueError:
        return None


def line_of(setting: Setting | None) -> Line | None:
    return setting.line if setting else None


def is_within(inner: Prefix, outer: Prefix) -> bool:
    return inner.prefixlen >= outer.prefixlen and inner.network_address in outer


class Net:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.devices = {device.name: device for device in (case.seen.state.devices if case.seen.state else ())}
        self.cables = list(self._cables())
        self.graph: nx.Graph[str] = nx.Graph((cable.near.entity, cable.far.entity) for cable in self.cables)
        self.graph.add_nodes_from(self.devices)
        self._tables: dict[str, dict[tuple[int, int], dict[Prefix, Route]]] = {}

    def _cables(self) -> Iterator[Cable]:
        """Those of the topology; and two ports that alone share a subnet face each other, if it says nothing else."""
        ends: set[tuple[str, str | None]] = set()
        declared = [
            Cable(End(edge.source, edge.source_port), End(edge.target, edge.target_port))
            for edge in self.case.seen.edges
            if (edge.source_port or edge.target_port) and edge.source != edge.target
        ]
        sharing: dict[Prefix, list[End]] = defaultdict(list)
        for end, _, subnet in self._addresses:
            sharing[subnet].append(end)
        paired = [Cable(*two) for on in sharing.values() for two in combinations(on, 2) if len(on) == 2]
        # A topology that names no ports still says which host stands behind which router.
        bare = [
            Cable(End(edge.source, None), End(edge.target, None))
            for edge in self.case.seen.edges
            if (edge.source in self.devices) != (edge.target in self.devices)
        ]
        places: set[Place] = set()
        for cable in (*declared, *paired, *bare):
            keys = {(end.entity, port_key(end.port)) for end in cable if end.port}
            if len(cable.place) == 2 and not keys & ends and (keys or cable.place not in places):
                ends |= keys
                places.add(cable.place)
                yield cable

    @cached_property
    def _addresses(self) -> list[tuple[End, Address, Prefix]]:
        found: list[tuple[End, Address, Prefix]] = []
        for device in self.devices.values():
            written = [(port.name, ip_interface(text)) for port in device.ports for text in port.addresses]
            found += [(End(device.name, port), own.ip, own.network) for port, own in written]
            # An address that Linux set shows only in the table.
            for route in (one for one in device.routes if one.protocol == "connected" and one.next_hops):
                subnet, port = prefix_of(route.prefix), route.next_hops[0].port
                if not subnet.is_link_local and all(own.network != subnet for _, own in written):
                    found.append((End(device.name, port), subnet.network_address, subnet))
        return found

    @cached_property
    def _by_entity(self) -> dict[str, list[Cable]]:
        found = defaultdict(list)
        for cable in self.cables:
            found[cable.near.entity].append(cable)
            found[cable.far.entity].append(cable.turned)
        return found

    def cables_of(self, entity: str) -> list[Cable]:
        """Each with the entity at its near end."""
        return self._by_entity.get(entity, [])

    def cable_at(self, entity: str, port: str | None) -> Cable | None:
        key = port_key(port)
        return next((cable for cable in self.cables_of(entity) if key and port_key(cable.near.port) == key), None)

    def cable_between(self, entity: str, other: str) -> Cable | None:
        return next((cable for cable in self.cables_of(entity) if cable.far.entity == other), None)

    def configured(self, entity: str) -> Device | None:
        device = self.devices.get(entity)
        return device if device and device.config_file else None

    def port(self, end: End) -> Port | None:
        ports = device.ports if (device := self.devices.get(end.entity)) and end.port else ()
        exact = (port for port in ports if port.name == end.port)
        return next(exact, None) or next((port for port in ports if port_key(port.name) == port_key(end.port)), None)

    def setting(self, end: End, name: PortSetting) -> Setting | None:
        return port.settings.get(name) if (port := self.port(end)) else None

    def is_beside(self, entity: str, address: Address, subnet: Prefix | None = None) -> bool:
        """Whether the address is on a subnet of the device; on this very one, if it is given."""
        return any(end.entity == entity and address in own and subnet in (None, own) for end, _, own in self._addresses)

    def gateway(self, address: Address | None) -> str | None:
        return next((name for name in self.devices if address and self.is_beside(name, address)), None)

    def is_nearer(self, entity: str, other: str, target: str | None) -> bool:
        hops = nx.single_source_shortest_path_length(self.graph, target) if target else {}
        return hops.get(entity, 0) < hops.get(other, 0)

    def has_table(self, entity: str) -> bool:
        return entity in self.devices and self.devices[entity].routes_file is not None

    def route(self, entity: str, address: Address) -> Route | None:
        """The longest match."""
        if entity not in self._tables:
            table: dict[tuple[int, int], dict[Prefix, Route]] = defaultdict(dict)
            for route in self.devices[entity].routes if entity in self.devices else ():
                prefix = prefix_of(route.prefix)
                table[prefix.version, prefix.prefixlen][prefix] = route
            self._tables[entity] = dict(sorted(table.items(), reverse=True))
        for (version, length), routes in self._tables[entity].items():
            if version == address.version and (found := routes.get(ip_network((address, length), strict=False))):
                return found
        return None

    def own_addresses(self, entity: str) -> list[Address]:
        return [address for address, owner in self._owners.items() if owner == entity]

    def subnets(self, end: End) -> list[Prefix]:
        """Of the port; where none is named, of the device's ports that lead to no other device."""
        mine = [(at, subnet) for at, _, subnet in self._addresses if at.entity == end.entity]
        if end.port:
            return [subnet for at, subnet in mine if port_key(at.port) == port_key(end.port)]
        return [subnet for at, subnet in mine if not self.cable_at(*at) and subnet.num_addresses > 4]

    def owner(self, address: Address | None) -> str | None:
        """Who has the address: by a configuration or a log line, or as the only one on that subnet's cable."""
        if address is None or address in self._owners:
            return self._owners.get(address) if address else None
        cables = (self.cable_at(*end) for end, _, subnet in self._addresses if address in subnet)
        unread = {cable.far.entity for cable in cables if cable and not self.configured(cable.far.entity)}
        return unread.pop() if len(unread) == 1 else self.case.directory.at(str(address))

    @cached_property
    def _owners(self) -> dict[Address, str]:
        said = {address_of(text): entity for text, entity in self._in_lines() if entity in self.graph}
        # An address that two devices have, as in a hijack, stays with the first that has it on a cable.
        ordered = sorted(self._addresses, key=lambda one: self.cable_at(*one[0]) is not None)
        return {address: entity for address, entity in said.items() if address} | {
            address: end.entity for end, address, _ in ordered
        }

    def _in_lines(self) -> Iterable[tuple[str, str]]:
        for entity in self.graph:
            for line in (line for template in self.case.seen.templates.get(entity, ()) for line in template.lines):
                yield from _NAMED_ADDRESS.findall(line.message)
                yield from ((address, entity) for _, address in _OWN_ADDRESS.findall(line.message))
