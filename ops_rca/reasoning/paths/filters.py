"""Which rules of a device's filters drop a packet. What is not known of the packet leaves a rule possible."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ops_rca.reasoning.paths.net import Address, End, Net, prefix_of
from ops_rca_connectors.devices.model import Device, Filter, FilterRule, Line

Ports = tuple[int, int]
EPHEMERAL: Ports = (32_768, 65_535)
ANY_PORT: Ports = (0, 65_535)
_DEPTH = 8


class Packet(NamedTuple):
    source: Address | None
    destination: Address | None
    protocol: str | None = None
    source_ports: Ports = EPHEMERAL  # it has one of them
    destination_ports: Ports = ANY_PORT
    icmp_type: str = "echo-request"
    is_reply: bool = False

    @property
    def reply(self) -> "Packet":
        return Packet(
            self.destination, self.source, self.protocol, self.destination_ports, self.source_ports, "echo-reply", True
        )


class Drop(NamedTuple):
    filter: Filter
    line: Line  # the rule; or the filter's own line, where no rule lets the packet through
    is_sure: bool
    rule: FilterRule | None = None


def drops(device: Device, packet: Packet, in_port: str | None, out_port: str | None, net: Net) -> Iterator[Drop]:
    """A packet with no port in is the device's own, and one with no port out is for it."""
    hooks = {"prerouting"} if in_port else {"output"}
    hooks |= {"forward", "postrouting"} if in_port and out_port else {"input"} if in_port else {"postrouting"}
    inward, outward = net.port(End(device.name, in_port)), net.port(End(device.name, out_port))
    bound = [inward and inward.settings.get("filter_in"), in_port and outward and outward.settings.get("filter_out")]
    names = {setting.value for setting in bound if setting}
    version = next((one.version for one in packet[:2] if one), 4)
    for one in device.filters:
        is_of_family = not one.name.startswith("ip6 " if version == 4 else "ip ")
        if (one.hook in hooks and is_of_family) if one.is_nftables else one.name in names:
            yield from _Run(device, packet, in_port, out_port).through(one)


class _Run:
    def __init__(self, device: Device, packet: Packet, in_port: str | None, out_port: str | None) -> None:
        self._by_name = {one.name: one for one in device.filters}
        self._packet, self._in, self._out = packet, in_port, out_port
        self._is_sure = True  # no rule so far may have let it through
        self._is_over = False

    def through(self, top: Filter) -> Iterator[Drop]:
        yield from self._rules(top, is_reached=True, depth=_DEPTH)
        if top.drops_the_rest and not self._is_over:
            yield Drop(top, top.line, self._is_sure)

    def _rules(self, one: Filter, is_reached: bool, depth: int) -> Iterator[Drop]:
        for rule in one.rules:
            matches = self._matches(rule)
            if matches is False or self._is_over:
                continue
            is_certain = is_reached and matches is True
            if rule.action == "drop":
                yield Drop(one, rule.line, is_certain and self._is_sure, rule)
            elif rule.action in ("jump", "goto") and depth:
                family = one.name.rpartition(" ")[0]
                if inner := self._by_name.get(rule.target) or self._by_name.get(f"{family} {rule.target}"):
                    yield from self._rules(inner, is_certain, depth - 1)
            self._is_over |= is_certain and rule.action in ("accept", "drop")
            self._is_sure &= rule.action != "accept"
            if rule.action in ("return", "goto"):
                if matches:
                    return
                is_reached = False

    def _matches(self, rule: FilterRule) -> bool | None:
        packet = self._packet
        has_ports = None if packet.protocol is None else packet.protocol in ("tcp", "udp", "sctp")
        is_icmp = None if packet.protocol is None else packet.protocol == "icmp"
        answers = [
            _in_prefixes(packet.source, rule.sources),
            _in_prefixes(packet.destination, rule.destinations),
            not rule.protocols or (packet.protocol and packet.protocol in rule.protocols),
            not rule.source_ports or _all([has_ports, _in_ranges(packet.source_ports, rule.source_ports)]),
            not rule.destination_ports
            or _all([has_ports, _in_ranges(packet.destination_ports, rule.destination_ports)]),
            not rule.icmp_types or _all([is_icmp, packet.icmp_type in rule.icmp_types]),
            not rule.in_ports or any(fnmatchcase(self._in or "", name) for name in rule.in_ports),
            not rule.out_ports or any(fnmatchcase(self._out or "", name) for name in rule.out_ports),
            not rule.is_for_replies or packet.is_reply,
            not rule.is_for_requests or not packet.is_reply,
            rule.is_understood or None,
        ]
        return _all(answers)


def _all(answers: Iterable[object]) -> bool | None:
    given = list(answers)
    return False if False in given else None if None in given else True


def _in_prefixes(address: Address | None, prefixes: tuple[str, ...]) -> bool | None:
    return not prefixes or (None if address is None else any(address in prefix_of(text) for text in prefixes))


def _in_ranges(ports: Ports, ranges: tuple[Ports, ...]) -> bool | None:
    if any(low <= ports[0] and ports[1] <= high for low, high in ranges):
        return True
    return None if any(low <= ports[1] and ports[0] <= high for low, high in ranges) else False
