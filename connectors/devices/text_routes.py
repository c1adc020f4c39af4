"""Routing tables as text: `show ip route` of IOS, and `display ip routing-table` of VRP."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import ip_address, ip_network

from ops_rca_connectors.devices.frr_routes import age_of
from ops_rca_connectors.devices.model import NextHop, Route
from ops_rca_connectors.devices.outline import Incomplete, TooLong, Unreadable

_LINES = 500_000  # a full Internet table would take the templates minutes, and no query asks for so much
_IOS_CODES = {"C": "connected", "L": "local", "S": "static", "U": "static", "O": "ospf", "B": "bgp", "i": "isis"}
_IOS_CODES |= {"R": "rip", "D": "eigrp"}
_VRP_CODES = {"direct": "connected", "ebgp": "bgp", "ibgp": "bgp", "o_ase": "ospf", "o_nssa": "ospf"}


def read_ios_routes(text: str) -> tuple[Route, ...]:
    # The template skips what it does not know: the marks after a route's code, and some wrapped lines.
    text = re.sub(r"(?m)^(\w[ *]\w{0,2} *)[+%&p] ", r"\1  ", text)
    text = _unwrapped(text)
    text = re.split(r"(?m)^Routing Table: (?!default\b)", text)[0]
    rows = _parsed("cisco_ios", "show ip route", f"Gateway\n{text}")
    shown = re.findall(r"(?m)^\w[^\n\[]{0,9}? (\d+\.\d+\.\d+\.\d+)\b", text)
    if missed := set(shown) - {row["network"] for row in rows}:
        raise Incomplete(f"its route to {min(missed)} is written in a way that is not known")
    promised = sum(map(int, re.findall(r"subnetted, (\d{1,9}) subnets", text)))
    return _whole((_ios_route(row) for row in rows), promised)


def _unwrapped(text: str) -> str:
    """Repeats a route's code and prefix before each of its ports that stands on a line of its own."""
    lines, head = [], ""
    for line in text.split("\n"):
        if found := re.match(r"\w[ *]\w{0,2} +[\d./]{7,}", line):
            head = found[0]
        lines.append(f"{head} {line.strip()}" if line.lstrip().startswith(("is directly", "is a summary")) else line)
    return "\n".join(lines)


def _ios_route(row: dict[str, str]) -> Route:
    address, port = _address(row["nexthop_ip"]), row["nexthop_if"] or None
    return Route(
        prefix=str(ip_network(f"{row['network']}/{row['prefix_length']}")),
        protocol=_IOS_CODES.get(row["protocol"], "other"),
        next_hops=() if port == "Null0" else (NextHop(address=address, port=port),),
        via=None if port else address,
        age=age_of(row["uptime"]),
    )


def read_vrp_routes(text: str) -> tuple[Route, ...]:
    text = re.split(r"(?mi)^ *Routing Tables? *: *(?!_?public_?\s)\S", text)[0]
    promised = re.search(r"Destinations *: *(\d{1,9})", text)
    routes = _whole(_brief(text) if "Destination/Mask" in text else _verbose(text), int(promised[1]) if promised else 0)
    subnets = [ip_network(route.prefix) for route in routes if route.protocol == "connected"]
    # The table also lists each link's broadcast address and 127/8, to which no traffic is routed.
    unused = {f"{net.broadcast_address}/32" for net in subnets if net.prefixlen < 31} | {"255.255.255.255/32"}
    return tuple(route for route in routes if route.prefix not in unused and not route.prefix.startswith("127."))


def _brief(text: str) -> Iterator[Route]:
    """ntc-templates has only the verbose form. This one is plain columns."""
    prefix = ""
    for line in text.partition("Destination/Mask")[2].split("\n")[1:]:
        cells = line.split()
        if cells and cells[0][0].isdigit() and "/" in cells[0]:
            prefix = cells.pop(0)
        match cells:
            case [protocol, preference, _, *flags, address, port] if preference.isdecimal() and prefix:
                yield _vrp_route(prefix, protocol, "".join(flags), address, port)


def _verbose(text: str) -> Iterator[Route]:
    # The template stops at a protocol or a heading that it does not know.
    text = re.sub(r"ISIS-L[12]", "ISIS", text[max(text.find("Destination:"), 0) :]).replace("O_NSSA", "O_ASE")
    for row in _parsed("huawei_vrp", "display ip routing-table verbose", text) if "Destination:" in text else ():
        if "Active" in row["state"].split():
            relay = _address(row["relay_next_hop"])
            flags = "" if relay else row["flags"]
            route = _vrp_route(row["destination"], row["protocol"], flags, relay or row["next_hop"], row["interface"])
            via = row["next_hop"] if relay else route.via
            yield route.model_copy(update={"via": via, "age": age_of(row["age"])})


def _vrp_route(prefix: str, code: str, flags: str, address: str, port: str) -> Route:
    code = code.lower().partition("-")[0]
    protocol = _VRP_CODES.get(code, code)
    hop = NextHop(address=_address(address), port=port)
    if protocol == "connected":
        is_own = address == "127.0.0.1" and not port.startswith("LoopBack")
        protocol, hop = "local" if is_own else protocol, NextHop(port=port)
    elif "R" in flags and hop.address:  # the address is as announced, and may be hops away from the port
        hop = NextHop(address=hop.address)
    discards = port.upper() == "NULL0" or "B" in flags
    via = None if hop.port else hop.address
    return Route(prefix=str(ip_network(prefix)), protocol=protocol, next_hops=() if discards else (hop,), via=via)


def _address(text: str) -> str | None:
    return None if text in ("", "0.0.0.0") else str(ip_address(text))


def _parsed(platform: str, command: str, text: str) -> list[dict[str, str]]:
    from ntc_templates.parse import parse_output  # type: ignore[import-untyped]
    from textfsm import TextFSMError  # type: ignore[import-untyped]

    if text.count("\n") > _LINES:
        raise TooLong(f"it has more than {_LINES:,} lines")
    try:
        return list(parse_output(platform, command, text))
    except TextFSMError:
        raise Unreadable(f"has a line that is not known from `{command}`; give the table without `verbose`") from None


def _whole(rows: Iterable[Route], promised: int) -> tuple[Route, ...]:
    """Joins the rows of a prefix. Part of a table is refused, as it would show routes as missing that are there."""
    routes: dict[str, Route] = {}
    try:
        for row in rows:
            first = routes.setdefault(row.prefix, row)
            if first is not row:
                hops = tuple(dict.fromkeys(first.next_hops + row.next_hops))
                routes[row.prefix] = first.model_copy(update={"next_hops": hops})
    except ValueError:
        raise Unreadable("a route's prefix or next hop is not a valid address") from None
    if len(routes) < promised:
        raise Incomplete(f"it announces {promised:,} routes and has {len(routes):,}")
    if not any(route.protocol == "connected" for route in routes.values()):
        raise Incomplete("it has no connected route of the default VRF, so it is not the whole table")
    return tuple(routes.values())
