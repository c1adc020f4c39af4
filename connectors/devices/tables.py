"""Hand a routing table to the reader for its form, and give its ports the names that the configuration has."""

import re
from pathlib import Path

from ops_rca_connectors.devices.dialects import is_error_message
from ops_rca_connectors.devices.frr_routes import read_frr_routes
from ops_rca_connectors.devices.model import Device, Dialect, NextHop, Route
from ops_rca_connectors.devices.outline import Incomplete, Unreadable
from ops_rca_connectors.devices.text_routes import read_ios_routes, read_vrp_routes
from ops_rca_connectors.files.text import parse_json

_SHORT_NAMES = {"GE": "GigabitEthernet", "XGE": "XGigabitEthernet", "Loop": "Loopback"}


def read_table(text: str, path: Path) -> tuple[Dialect, tuple[Route, ...]]:
    if not text.strip():
        raise Incomplete("it is empty")
    if re.search(r"(?m)^Codes: K - kernel", text):
        raise Unreadable("is FRR's table as text; save `show ip route json` instead")
    if re.search(r"Destination/Mask +Proto +Pre +Cost +Flags|RelayNextHop", text):
        return "vrp", read_vrp_routes(text)
    if re.search(
        r"(?m)^Gateway of last resort (?:is not set|is \S+ to network)|^C +\S+ is directly connected, \D", text
    ):
        return "ios", read_ios_routes(text)
    if re.search(r"inet\.0: \d+ destinations|IP Route Table for VRF|Destination/Mask|^VRF: ", text.lstrip()):
        raise Incomplete("only the tables of FRR, Cisco IOS and Huawei VRP are read")
    if start := re.search(r"(?m)^[ \t]*(?:\{|\[\s*[{\]])", text):  # vtysh may warn of something first
        return "frr", read_frr_routes(parse_json(text[start.start() :], path, text.count("\n", 0, start.start()) + 1))
    if is_error_message(text):
        raise Incomplete("it holds an error message and no table")
    raise Unreadable(
        "is no routing table: expected `show ip route json` of FRR, `show ip route` of Cisco IOS, "
        "or `display ip routing-table` of Huawei VRP"
    )


def with_configured_names(device: Device) -> Device:
    if device.dialect == "frr" or not device.ports:
        return device
    from netutils.interface import canonical_interface_name

    def spelling(name: str) -> str:
        return canonical_interface_name(name, _SHORT_NAMES).lower()

    configured = {spelling(port.name): port.name for port in device.ports}
    used = {hop.port for route in device.routes for hop in route.next_hops if hop.port}
    names = {name: configured.get(spelling(name), name) for name in used}
    # VRP may list its own addresses under InLoopBack0, which no configuration has.
    owners = {f"{address.partition('/')[0]}/32": port.name for port in device.ports for address in port.addresses}

    def renamed(route: Route) -> Route:
        owner = owners.get(route.prefix) if route.protocol == "local" else None
        hops = tuple(
            NextHop(address=hop.address, port=hop.port and (owner or names[hop.port])) for hop in route.next_hops
        )
        return route.model_copy(update={"next_hops": hops})

    return device.model_copy(update={"routes": tuple(map(renamed, device.routes))})
