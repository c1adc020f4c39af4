"""The configurations of IOS, and of FRR, which took over its language."""

from collections.abc import Iterator

from ops_rca_connectors.devices.cisco_acls import read_access_lists
from ops_rca_connectors.devices.cisco_bgp import BgpReader
from ops_rca_connectors.devices.cisco_policies import read_frr_access_lists, read_prefix_lists, read_route_maps
from ops_rca_connectors.devices.cisco_ports import read_ospf, read_ports
from ops_rca_connectors.devices.model import Device, Statement
from ops_rca_connectors.devices.outline import Node, after, is_address
from ops_rca_connectors.devices.policies import lists_of_acls
from ops_rca_connectors.devices.ports import finish_ports
from ops_rca_connectors.devices.secrets import Keyring

_DISCARDS = ("null0", "blackhole", "reject")


def read_cisco(device: Device, top: list[Node], keyring: Keyring) -> Device:
    acls = read_access_lists(top)
    selecting = lists_of_acls(acls)
    prefix_lists = read_prefix_lists(top) | selecting | read_frr_access_lists(top)
    ospf = read_ospf(top)
    ports = read_ports(top, ospf, device.dialect, keyring)
    configured = {
        "ports": finish_ports(ports, ospf, device.dialect, device.routes),
        "static_routes": tuple(_static_routes(top)),
        "bgp": BgpReader(top, device.dialect, keyring, prefix_lists).read(),
        "runs_ospf": ospf.runs,
        "prefix_lists": prefix_lists,
        "route_maps": read_route_maps(top, prefix_lists),
        "filters": acls if device.dialect == "ios" else device.filters,  # FRR's never touch packets
    }
    return device.model_copy(update=configured)


def _static_routes(top: list[Node]) -> Iterator[Statement]:
    for node in top:
        match node.words:
            case ["vrf", "default"]:
                yield from _static_routes(node.children)
            case ["ip" | "ipv6", "route", address, *rest] if rest and (address[0].isdigit() or ":" in address):
                if after(rest, "vrf") not in (None, "default") or after(rest, "table") not in (None, "254"):
                    continue
                mask = "" if "/" in address else rest.pop(0)
                prefix = str(node.network(address, mask))
                if rest[:1] == ["from"] or not rest:
                    continue
                # IOS puts the port before the address, and FRR after it.
                via = next(filter(is_address, rest[:2]), rest[0])
                yield Statement(prefix=prefix, line=node.line, via="" if via.lower() in _DISCARDS else via)
