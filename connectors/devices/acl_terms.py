"""The words in which the access lists of IOS and VRP name addresses, protocols and ports."""

from typing import Any

from ops_rca_connectors.devices.outline import Node
from ops_rca_connectors.devices.ranges import ICMP_TYPES, LAST_PORT, PROTOCOLS, Range, complement

OPERATORS = ("eq", "neq", "lt", "gt", "range")
# Where the vendors' names are not IANA's.
_PORTS = {"www": 80, "dns": 53, "cmd": 514, "lpd": 515, "rip": 520, "ident": 113, "non500-isakmp": 4500}
_PORTS |= {"netbios-ss": 139, "whois": 43, "biff": 512, "dnsix": 195, "mobile-ip": 434, "pim-auto-rp": 496}
_PORTS |= {"irc": 194, "ftp-data": 20, "syslog": 514, "login": 513, "exec": 512, "who": 513}
_ICMP = {name: name for name in ICMP_TYPES.values()} | ICMP_TYPES
_ICMP |= {"echo": "echo-request", "ttl-exceeded": "time-exceeded", "unreachable": "destination-unreachable"}
# The model has types and no codes. Of this type, a path depends only on these, which report a smaller MTU.
_ICMP |= dict.fromkeys(("packet-too-big", "fragmentneed-dfset"), "destination-unreachable")


def protocols(word: str) -> tuple[str, ...]:
    return () if word == "ip" else (PROTOCOLS.get(word, word),)


def take_addresses(node: Node, words: list[str], field: str) -> dict[str, Any]:
    """Takes `any`, `host ADDRESS`, or an address with or without a wildcard mask."""
    first = words.pop(0) if words else "any"
    if first == "any":
        return {}
    if first == "host" and words:
        return {field: (str(node.network(words.pop(0))),)}
    if not first[0].isdigit():  # a group of objects
        del words[:1]
        return {"is_understood": False}
    has_mask = bool(words) and (words[0] == "0" or words[0].count(".") == 3)
    network = node.wildcard(first, words.pop(0)) if has_mask else node.network(first)
    return {field: (str(network),)} if network else {"is_understood": False}


def take_ports(words: list[str], field: str) -> dict[str, Any]:
    """Takes a comparison such as `eq www 443` or `range 20 21`, if one comes next."""
    if not words or words[0] not in OPERATORS:
        return {}
    operator, ports = words.pop(0), []
    while words and (port := _port(words[0])) is not None:
        ports.append(port)
        del words[0]
    ranges: list[Range] = []
    match operator, ports:
        case "eq", _:
            ranges = [(port, port) for port in ports]
        case "neq", [_, *_]:
            ranges = complement((port, port) for port in ports)
        case "lt", [port]:
            ranges = [(0, port - 1)]
        case "gt", [port]:
            ranges = [(port + 1, LAST_PORT)]
        case "range", [low, high]:
            ranges = [(low, high)]
    return {field: tuple(ranges)} if ranges else {"is_understood": False}


def icmp_type(word: str) -> dict[str, Any]:
    if word.lower() in _ICMP:
        return {"icmp_types": (_ICMP[word.lower()],)}
    if word.endswith("-unreachable"):
        return {"icmp_types": ("destination-unreachable",), "is_understood": False}
    return {"is_understood": False}


def _port(word: str) -> int | None:
    from netutils.protocol_mapper import TCP_NAME_TO_NUM, UDP_NAME_TO_NUM

    if word.isdecimal() and len(word) <= 5:
        return int(word)
    return _PORTS.get(word) or TCP_NAME_TO_NUM.get(word.upper()) or UDP_NAME_TO_NUM.get(word.upper())
