"""FRR's `show ip route json`."""

import re
from ipaddress import ip_address, ip_network
from typing import Any

from ops_rca_connectors.devices.model import NextHop, Route
from ops_rca_connectors.devices.outline import Unreadable

_SECONDS = {"y": 365 * 86400, "w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}


def read_frr_routes(table: Any) -> tuple[Route, ...]:
    try:
        if isinstance(table.get("default"), dict):  # `show ip route vrf all json`
            table = table["default"]
        chosen = ((prefix, _in_use(entries)) for prefix, entries in table.items())
        return tuple(route for prefix, entry in chosen if entry and (route := _route(prefix, entry)))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Unreadable("is not what FRR's `show ip route json` prints: prefixes, each with its routes") from None


def age_of(uptime: str) -> float | None:
    """From `00:20:46`, `3d04h12m` or `1w2d`."""
    if clock := re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d)", uptime):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
    parts = re.findall(r"(\d{1,9})([ywdhms])", uptime)
    return sum(int(count) * _SECONDS[unit] for count, unit in parts) if parts else None


def _in_use(entries: list[dict[str, Any]]) -> dict[str, Any] | None:
    ours = [entry for entry in entries if entry.get("vrfName", "default") == "default" and not entry.get("failed")]
    # Packets follow what the kernel has, which is not the selected route while that one waits to be installed.
    used = [entry for entry in ours if entry.get("installed") or entry.get("selected")]
    return max(used, key=lambda entry: (bool(entry.get("installed")), bool(entry.get("selected"))), default=None)


def _route(prefix: str, entry: dict[str, Any]) -> Route | None:
    active = [hop for hop in entry["nexthops"] if hop.get("active")]
    resolved = [hop for hop in active if not hop.get("recursive")]
    if not resolved:
        return None
    hops = [
        NextHop(address=_address(hop), port=hop.get("interfaceName"))
        for hop in resolved
        if not (hop.get("unreachable") or hop.get("blackhole") or hop.get("reject"))
    ]
    return Route(
        prefix=str(ip_network(prefix, strict=False)),
        protocol=entry["protocol"].lower(),
        next_hops=tuple(dict.fromkeys(hops)),
        via=next((_address(hop) for hop in active if hop.get("recursive")), None),
        age=age_of(entry.get("uptime", "")),
    )


def _address(hop: dict[str, Any]) -> str | None:
    address = ip_address(hop.get("ip", "0.0.0.0"))
    return None if address.is_unspecified else str(address)
