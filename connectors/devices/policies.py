"""Prefix lists and route maps, whose entries are tried by their numbers and not in the order of the file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Generic, TypeVar

from ops_rca_connectors.devices.model import Filter, MapClause, PrefixRule
from ops_rca_connectors.devices.outline import Node

Entry = TypeVar("Entry")


@dataclass
class Numbered(Generic[Entry]):
    """Named lists. An entry with no number comes after those before it."""

    entries: dict[str, list[tuple[int, Entry]]] = field(default_factory=dict)

    def add(self, name: str, number: int | None, entry: Entry) -> None:
        entries = self.entries.setdefault(name, [])
        entries.append(((entries[-1][0] + 5 if entries else 5) if number is None else number, entry))

    def finish(self) -> dict[str, tuple[Entry, ...]]:
        return {
            name: tuple(entry for _, entry in sorted(entries, key=lambda pair: pair[0]))
            for name, entries in self.entries.items()
        }


def list_of_acl(name: str) -> str:
    """Access lists, and IPv6 prefix lists, have names of their own, which an IPv4 prefix list may use again."""
    return f"access-list {name}"


def list_of_ipv6(name: str) -> str:
    return f"ipv6 {name}"


def prefix_rule(
    node: Node, action: str, network: IPv4Network | IPv6Network, ge: str | None, le: str | None
) -> PrefixRule:
    shortest = node.integer(ge) if ge else network.prefixlen
    longest = node.integer(le) if le else network.max_prefixlen if ge else network.prefixlen
    return PrefixRule(
        permits=action == "permit", prefix=str(network), shortest=shortest, longest=longest, line=node.line
    )


def lists_of_acls(acls: Iterable[Filter]) -> dict[str, tuple[PrefixRule, ...]]:
    """Those access lists that a prefix list can stand for exactly."""
    return {list_of_acl(acl.name): rules for acl in acls if (rules := _rules_of_acl(acl))}


def _rules_of_acl(acl: Filter) -> tuple[PrefixRule, ...] | None:
    """A list of source addresses as it acts on routes: it tests their first address, whatever their length."""
    rules = []
    for rule in acl.rules:
        if not rule.is_understood or rule.destinations or rule.protocols:
            return None
        for network in map(ip_network, rule.sources or ["0.0.0.0/0"]):
            wider = (network.supernet(new_prefix=length) for length in range(network.prefixlen))
            spans = [(network, network.max_prefixlen), *((net, net.prefixlen) for net in wider if net[0] == network[0])]
            permits = rule.action == "accept"
            rules += [
                PrefixRule(permits=permits, prefix=str(net), shortest=net.prefixlen, longest=longest, line=rule.line)
                for net, longest in spans
            ]
    return tuple(rules)


def map_clause(node: Node, action: str, conditions: Iterable[tuple[str, ...] | None]) -> MapClause:
    """All conditions must hold. Each is the prefix lists of which one must permit, or None if it is something else."""
    found = list(conditions)
    return MapClause(
        permits=action == "permit",
        line=node.line,
        prefix_lists=next(filter(None, found), ()),
        is_understood=len(found) <= 1 and None not in found,
    )
