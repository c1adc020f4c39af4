"""The configurations of Huawei's VRP."""

from collections.abc import Iterator

from ops_rca_connectors.devices.model import Device, MapClause, PrefixRule, Statement
from ops_rca_connectors.devices.outline import Node, after, is_address
from ops_rca_connectors.devices.policies import (
    Numbered,
    list_of_acl,
    list_of_ipv6,
    lists_of_acls,
    map_clause,
    prefix_rule,
)
from ops_rca_connectors.devices.ports import finish_ports
from ops_rca_connectors.devices.secrets import Keyring
from ops_rca_connectors.devices.vrp_acls import read_acls, read_traffic_policies
from ops_rca_connectors.devices.vrp_bgp import read_bgp
from ops_rca_connectors.devices.vrp_ports import read_ospf, read_ports


def read_vrp(device: Device, top: list[Node], keyring: Keyring) -> Device:
    acls = read_acls(top)
    distinct = {acl.name: acl for acl in acls.values()}.values()
    prefix_lists = _prefix_lists(top) | lists_of_acls(distinct)
    acl_lists = {key: list_of_acl(acl.name) for key, acl in acls.items() if list_of_acl(acl.name) in prefix_lists}
    ospf = read_ospf(top, keyring)
    configured = {
        "ports": finish_ports(read_ports(top, acls, keyring), ospf, "vrp", device.routes),
        "static_routes": tuple(_static_routes(top)),
        "bgp": read_bgp(top, acl_lists, keyring),
        "runs_ospf": ospf.runs,
        "prefix_lists": prefix_lists,
        "route_maps": _route_policies(top, acl_lists),
        "filters": (*distinct, *read_traffic_policies(top, acls)),
    }
    return device.model_copy(update=configured)


def _static_routes(top: list[Node]) -> Iterator[Statement]:
    for node in top:
        match node.words:
            case ["ip" | "ipv6", "route-static", address, mask, first, *rest] if address[0].isdigit() or ":" in address:
                hops = rest[1:2] if first == "vpn-instance" else [first, *rest[:1]]
                via = "" if first.upper().startswith("NULL") else next(filter(is_address, hops), first)
                yield Statement(prefix=str(node.network(address, mask)), line=node.line, via=via)


def _prefix_lists(top: list[Node]) -> dict[str, tuple[PrefixRule, ...]]:
    lists = Numbered[PrefixRule]()
    for node in top:
        match node.words:
            case ["ip", "ip-prefix" | "ipv6-prefix" as kind, name, *rest]:
                index, rest = (node.integer(rest[1]), rest[2:]) if rest[:1] == ["index"] and rest[1:] else (None, rest)
                if len(rest) < 3 or rest[0] not in ("permit", "deny"):
                    continue
                network = node.network(rest[1], rest[2])
                rule = prefix_rule(node, rest[0], network, after(rest, "greater-equal"), after(rest, "less-equal"))
                if rest[1] == "0.0.0.0" and "match-network" not in rest:  # it stands for every address
                    rule = rule.model_copy(update={"prefix": "0.0.0.0/0"})
                lists.add(name if kind == "ip-prefix" else list_of_ipv6(name), index, rule)
    return lists.finish()


def _route_policies(top: list[Node], acl_lists: dict[str, str]) -> dict[str, tuple[MapClause, ...]]:
    maps = Numbered[MapClause]()
    for node in top:
        match node.words:
            case ["route-policy", name, "permit" | "deny" as action, "node", number]:
                maps.add(name, node.integer(number), map_clause(node, action, _conditions(node, acl_lists)))
    return maps.finish()


def _conditions(clause: Node, acl_lists: dict[str, str]) -> Iterator[tuple[str, ...] | None]:
    for node in clause.children:
        match node.words:
            case ["if-match", "ip-prefix", name]:
                yield (name,)
            case ["if-match", "ipv6", "address", "prefix-list", name]:
                yield (list_of_ipv6(name),)
            case ["if-match", "acl", *_, name] if name in acl_lists:
                yield (acl_lists[name],)
            case ["if-match" | "goto" | "call", *_]:
                yield None
