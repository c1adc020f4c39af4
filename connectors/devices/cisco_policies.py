"""Prefix lists and route maps, as IOS writes them and FRR after it."""

from collections.abc import Container, Iterator

from ops_rca_connectors.devices.model import MapClause, PrefixRule
from ops_rca_connectors.devices.outline import Node, after
from ops_rca_connectors.devices.policies import Numbered, list_of_acl, list_of_ipv6, map_clause, prefix_rule


def read_prefix_lists(top: list[Node]) -> dict[str, tuple[PrefixRule, ...]]:
    lists = Numbered[PrefixRule]()
    for node in top:
        match node.words:
            case ["ip" | "ipv6" as family, "prefix-list", name, *rest]:
                number, rest = sequence(node, rest)
                if len(rest) < 2 or rest[0] not in ("permit", "deny"):
                    continue
                if rest[1] == "any":
                    rule = prefix_rule(
                        node, rest[0], node.network("0.0.0.0/0" if family == "ip" else "::/0"), "0", None
                    )
                else:
                    rule = prefix_rule(node, rest[0], node.network(rest[1]), after(rest, "ge"), after(rest, "le"))
                lists.add(name if family == "ip" else list_of_ipv6(name), number, rule)
    return lists.finish()


def read_frr_access_lists(top: list[Node]) -> dict[str, tuple[PrefixRule, ...]]:
    """Those that are written with prefixes. In FRR they select routes and never packets."""
    lists = Numbered[PrefixRule]()
    others = set()
    for node in top:
        if node.words[0] != "access-list" or len(node.words) < 4:
            continue
        name = list_of_acl(node.words[1])
        number, rest = sequence(node, node.words[2:])
        match rest:
            case ["permit" | "deny" as action, prefix, *exact] if prefix == "any" or "/" in prefix:
                network = node.network("0.0.0.0/0" if prefix == "any" else prefix)
                lists.add(name, number, prefix_rule(node, action, network, None, None if exact else "32"))
            case ["permit" | "deny", *_]:
                others.add(name)
    return {name: rules for name, rules in lists.finish().items() if name not in others}


def read_route_maps(top: list[Node], prefix_lists: Container[str]) -> dict[str, tuple[MapClause, ...]]:
    maps = Numbered[MapClause]()
    for node in top:
        match node.words:
            case ["route-map", name, "permit" | "deny" as action, number, *_]:
                maps.add(name, node.integer(number), map_clause(node, action, _conditions(node, prefix_lists)))
    return maps.finish()


def sequence(node: Node, words: list[str]) -> tuple[int | None, list[str]]:
    """An entry's number, and the words after it."""
    match words:
        case ["seq" | "sequence", number, *rest]:
            return node.integer(number), rest
        case [number, *rest] if number.isdecimal():
            return node.integer(number), rest
    return None, words


def _conditions(clause: Node, prefix_lists: Container[str]) -> Iterator[tuple[str, ...] | None]:
    for node in clause.children:
        match node.line.text.split():
            case ["match", "ip", "address", "prefix-list", *names]:
                yield tuple(names)
            case ["match", "ipv6", "address", "prefix-list", *names]:
                yield tuple(map(list_of_ipv6, names))
            case ["match", "ip", "address", *names] if all(list_of_acl(name) in prefix_lists for name in names):
                yield tuple(map(list_of_acl, names))
            case ["match" | "call" | "on-match" | "continue", *_]:
                yield None
