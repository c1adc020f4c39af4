"""BGP neighbours, put together from their own lines and their groups'."""

from collections import defaultdict
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import cast

from ops_rca_connectors.devices.model import Bgp, Line, Neighbour, NeighbourSetting, Setting, Statement
from ops_rca_connectors.devices.outline import Node, is_address

# None takes back what a group or a default would give.
Settings = dict[NeighbourSetting, Setting | None]


def directed(setting: str, way: str) -> NeighbourSetting:
    return cast(NeighbourSetting, f"{setting}_{way}")


def add_list(settings: Settings, way: str, prefix_list: Setting) -> None:
    """The model has room for one list each way, so that a second counts as another kind of policy."""
    name = directed("prefix_list", way)
    settings[directed("other_policy", way) if settings.get(name) else name] = prefix_list


@dataclass
class BgpDraft:
    asn: int
    line: Line
    requires_policy: bool = False
    shutdown: Line | None = None
    defaults: Settings = field(default_factory=dict)
    peers: dict[str, Settings] = field(default_factory=lambda: defaultdict(dict))  # neighbours, and groups
    groups: set[str] = field(default_factory=set)
    memberships: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    networks: list[Statement] = field(default_factory=list)
    redistributes: dict[str, Line] = field(default_factory=dict)
    redistribution_maps: dict[str, str] = field(default_factory=dict)

    def announce(self, node: Node, address: str, mask: str = "") -> None:
        if not mask and "/" not in address and ":" not in address:
            first = node.integer(address.partition(".")[0])
            mask = "0" if first == 0 else "8" if first < 128 else "16" if first < 192 else "24"  # its class's
        self.networks.append(Statement(prefix=str(node.network(address, mask)), line=node.line))

    def redistribute(self, node: Node, protocol: str, route_map: str | None) -> None:
        self.redistributes[protocol] = node.line
        if route_map:
            self.redistribution_maps[protocol] = route_map

    def finish(self) -> Bgp:
        return Bgp(
            asn=self.asn,
            line=self.line,
            neighbours=tuple(self._neighbour(name) for name in self.peers if name not in self.groups),
            networks=tuple(self.networks),
            redistributes=self.redistributes,
            redistribution_maps=self.redistribution_maps,
            requires_policy=self.requires_policy,
            shutdown=self.shutdown,
        )

    def _neighbour(self, name: str) -> Neighbour:
        lineage = [name]
        for member in lineage:
            lineage += [group for group in self.memberships.get(member, ()) if group not in lineage]
        settings = dict(self.defaults)
        for member in reversed(lineage):
            settings |= self.peers.get(member, {})
        address = str(ip_address(name)) if is_address(name) and "/" not in name else name
        return Neighbour(address=address, settings={key: value for key, value in settings.items() if value})
