"""One rule of nftables: its conditions and its verdict."""

from collections.abc import Iterator, Mapping
from ipaddress import IPv4Address, IPv6Address, ip_network, summarize_address_range
from socket import getservbyname
from typing import Any

from ops_rca_connectors.devices.model import FilterRule
from ops_rca_connectors.devices.outline import Node
from ops_rca_connectors.devices.ranges import ICMP_TYPES, PROTOCOLS, Range, complement

Sets = Mapping[str, list[str] | None]

# Address translation ends the chain and lets the packet through.
_VERDICTS = {"accept": "accept", "drop": "drop", "reject": "drop", "return": "return", "jump": "jump", "goto": "goto"}
_VERDICTS |= dict.fromkeys(("masquerade", "snat", "dnat", "redirect"), "accept")
_PORTS = {"iif": "in_ports", "iifname": "in_ports", "oif": "out_ports", "oifname": "out_ports"}
_PAIRED = ("ip", "ip6", "tcp", "udp", "sctp", "th", "icmp", "icmpv6", "meta", "ct")
_WITH_A_VALUE = ("packets", "bytes", "name", "prefix", "level", "group", "snaplen", "queue-threshold", "comment")
_OPERATORS = ("==", "!=", "<", "<=", ">", ">=")


class _Never(Exception):
    """No packet of an ordinary connection meets the condition."""


def read_rule(node: Node, scope: str, sets: Sets) -> Iterator[FilterRule]:
    """A verdict map gives a rule for each of its entries, and a rule with no verdict gives none."""
    text = " ".join(node.words).replace(" , ", ", ")
    line = node.line.model_copy(update={"text": text})
    for words in _alternatives(node.words, sets):
        fields: dict[str, Any] = {}
        try:
            _read(words, fields, scope, sets)
        except _Never:
            continue
        if "action" in fields:
            yield FilterRule(line=line, **fields)


def _alternatives(words: list[str], sets: Sets) -> list[list[str]]:
    if "vmap" not in words[:-1]:
        return [words]
    at = words.index("vmap")
    entries = _take_set(words[at + 1 :], sets)
    if entries is None:
        return [["vmap", "drop"]]  # a condition that is not understood: it may drop, or not
    return [[*words[:at], *(word for word in entry if word != ":")] for entry in entries]


def _read(words: list[str], fields: dict[str, Any], scope: str, sets: Sets) -> None:
    words = list(words)
    while words:
        word = words.pop(0)
        if word in _VERDICTS:
            fields["action"] = _VERDICTS[word]
            if word in ("jump", "goto") and words:
                fields["target"] = f"{scope} {words[0]}"
            return
        if word in _WITH_A_VALUE:
            del words[: bool(words) and words[0] not in _VERDICTS]  # none follows in `burst 5 packets drop`
        elif word == "xt" and words[:1] == ["target"] and "REJECT" in "".join(words[1:2]):
            fields["action"] = "drop"  # a rule that iptables made
        elif word in _PORTS or (word in _PAIRED and words):
            key = word if word in _PORTS else f"{word} {words.pop(0)}"
            operator = words.pop(0) if words and words[0] in _OPERATORS else "=="
            try:
                found = _condition(key.removeprefix("meta "), operator, _take_values(words, sets))
            except (ValueError, OSError, OverflowError):
                found = {"is_understood": False}
            for name, value in found.items():
                _narrow(fields, name, value)
        elif word not in ("counter", "log"):
            fields["is_understood"] = False


def _narrow(fields: dict[str, Any], name: str, value: Any) -> None:
    held = fields.get(name, value)
    if held != value and held not in (("0.0.0.0/0",), ("::/0",)) and name != "protocols":
        fields["is_understood"] = False
    fields[name] = value


def _take_set(words: list[str], sets: Sets) -> list[list[str]] | None:
    """Takes one value, a list with commas, a set in braces or a set's name. None if its entries are not known."""
    if words and words[0].startswith("@"):
        named = sets.get(words.pop(0))
        return _take_set(list(named), {}) if named else None
    end = words.index("}") + 1 if words[:1] == ["{"] and "}" in words else 1
    while words[end : end + 1] == [","]:
        end += 2
    taken, words[:end] = words[:end], []
    entries: list[list[str]] = [[]]
    for word in taken:
        if word == ",":
            entries.append([])
        elif word not in ("{", "}"):
            entries[-1].append(word)
    return [entry for entry in entries if entry]


def _take_values(words: list[str], sets: Sets) -> list[str]:
    entries = _take_set(words, sets)
    if entries is None or any(entry[1:2] == ["."] for entry in entries):
        raise ValueError
    return [entry[0].strip('"') for entry in entries]


def _condition(key: str, operator: str, values: list[str]) -> dict[str, Any]:
    """The fields of a rule that say the same. Raises ValueError if there are none."""
    protocol, _, part = key.rpartition(" ")
    if not values and operator == "==":
        raise _Never
    if part in ("sport", "dport") and protocol != "ct":
        ranges = tuple(_compared(operator, [_port_range(value) for value in values]))
        ports = {"source_ports" if part == "sport" else "destination_ports": ranges}
        return ports if protocol == "th" else {**ports, "protocols": (protocol,)}
    if part in ("saddr", "daddr") and protocol in ("ip", "ip6") and operator in ("==", "!="):
        return {"sources" if part == "saddr" else "destinations": _prefixes(values, protocol, operator == "!=")}
    if key == "ct state" and operator in ("==", "!=") and values[0] != "&":
        states = {"new", "established", "related"}
        states = states & set(values) if operator == "==" else states - set(values)
        if not states:
            raise _Never
        if states == {"related"}:
            return {"is_for_replies": True, "is_understood": False}
        return {"is_for_replies": "new" not in states, "is_for_requests": "established" not in states}
    if operator != "==":
        raise ValueError
    if key in _PORTS:
        return {_PORTS[key]: tuple(values)}
    if key in ("l4proto", "ip protocol", "ip6 nexthdr"):
        return {"protocols": tuple(PROTOCOLS.get(value, value) for value in values)}
    if key in ("icmp type", "icmpv6 type"):
        names = ICMP_TYPES if protocol == "icmp" else {}
        return {"protocols": (protocol,), "icmp_types": tuple(names.get(value, value) for value in values)}
    if key == "nfproto" and values in (["ipv4"], ["ipv6"]):
        return {"destinations": ("0.0.0.0/0" if values == ["ipv4"] else "::/0",)}
    if protocol in ("tcp", "udp", "icmp", "icmpv6"):
        return {"protocols": (protocol,), "is_understood": False}
    raise ValueError


def _port_range(value: str) -> Range:
    low, _, high = value.partition("-")
    return (int(low), int(high or low)) if low.isdecimal() else (getservbyname(value),) * 2


def _compared(operator: str, ranges: list[Range]) -> list[Range]:
    if operator in ("<", ">=", "<=", ">"):
        ranges = [(0, port - (operator in ("<", ">="))) for port, _ in ranges]
    found = complement(ranges) if operator in ("!=", ">", ">=") else ranges
    if not found:
        raise _Never
    return found


def _prefixes(values: list[str], family: str, is_negated: bool) -> tuple[str, ...]:
    address: Any = IPv4Address if family == "ip" else IPv6Address
    ends = (value.partition("-") for value in values)
    ranges = [(int(ip_network(low, False)[0]), int(ip_network(high or low, False)[-1])) for low, _, high in ends]
    if is_negated and not (ranges := complement(ranges, 2 ** (32 if family == "ip" else 128) - 1)):
        raise _Never
    return tuple(str(net) for low, high in ranges for net in summarize_address_range(address(low), address(high)))
