"""`bgp`, as VRP writes it."""

from ops_rca_connectors.devices.model import Bgp, NeighbourSetting
from ops_rca_connectors.devices.neighbours import BgpDraft, add_list, directed
from ops_rca_connectors.devices.outline import Node, after
from ops_rca_connectors.devices.secrets import Keyring, vrp_secret

_FLAGS: dict[str, NeighbourSetting] = {
    "ignore": "shutdown",
    "listen-only": "passive",
    "reflect-client": "reflector_client",
    "next-hop-local": "next_hop_self",
    "default-route-advertise": "default_originate",
}
_WAYS = {"import": "in", "export": "out"}


def read_bgp(top: list[Node], acl_lists: dict[str, str], keyring: Keyring) -> Bgp | None:
    """`acl_lists` names the prefix list that stands for an access list."""
    block = next((n for n in top if n.words[0] == "bgp" and len(n.words) == 2 and n.words[1][0].isdigit()), None)
    if not block:
        return None
    bgp = BgpDraft(block.asn(block.words[1]), block.line)
    for node in block.children:
        if node.words == ["ipv4-family", "unicast"]:
            lines = node.children
        elif node.words == ["ipv6-family", "unicast"]:
            lines = [child for child in node.children if child.words[0] in ("network", "aggregate")]
        else:
            lines = [node]
        for line in lines:
            if line.words[0] == "peer" and len(line.words) > 2:
                _read_peer(line, bgp, acl_lists, keyring)
            else:
                _read_line(line, bgp)
    return bgp.finish()


def _read_line(node: Node, bgp: BgpDraft) -> None:
    match node.words:
        case ["shutdown"]:
            bgp.shutdown = node.line
        case ["group", name, *kind]:
            bgp.groups.add(name)
            if kind != ["external"]:
                bgp.peers[name]["remote_as"] = node.setting("internal")
        case ["undo", "default", "ipv4-unicast"]:
            bgp.defaults["inactive"] = node.setting()
        case ["undo", "peer", name, "enable"]:
            bgp.peers[name]["inactive"] = node.setting()
        case ["network" | "aggregate", address, *rest]:
            bgp.announce(node, address, rest[0] if rest and rest[0][0].isdigit() else "")
        case ["import-route", protocol, *rest]:
            bgp.redistribute(node, "connected" if protocol == "direct" else protocol, after(rest, "route-policy"))
        case ["filter-policy", *rest]:
            for word in _WAYS.keys() & rest[1:]:
                bgp.defaults[directed("other_policy", _WAYS[word])] = node.setting(rest[rest.index(word) - 1])


def _read_peer(node: Node, bgp: BgpDraft, acl_lists: dict[str, str], keyring: Keyring) -> None:
    name = node.words[1]
    settings = bgp.peers[name]
    match node.words[2:]:
        case ["as-number", asn]:
            settings["remote_as"] = node.setting(node.asn(asn))
        case ["fake-as" | "local-as", asn, *_]:
            settings["local_as"] = node.setting(node.asn(asn))
        case ["group", group]:
            bgp.memberships[name].append(group)
        case ["enable"]:
            settings["inactive"] = None
        case [flag, *_] if flag in _FLAGS:
            settings[_FLAGS[flag]] = node.setting()
        case ["password", *secret]:
            settings["password"] = node.setting(keyring.number(vrp_secret(secret)))
        case ["connect-interface", source, *_]:
            settings["update_source"] = node.setting(source)
        case ["route-limit", limit, *rest]:
            settings["max_prefix"] = None if "alert-only" in rest else node.setting(node.integer(limit))
        case ["route-policy", policy, way] if way in _WAYS:
            settings[directed("route_map", _WAYS[way])] = node.setting(policy)
        case ["ip-prefix", policy, way] if way in _WAYS:
            add_list(settings, _WAYS[way], node.setting(policy))
        case ["filter-policy", *_, acl, way] if way in _WAYS and acl in acl_lists:
            add_list(settings, _WAYS[way], node.setting(acl_lists[acl]))
        case ["filter-policy" | "as-path-filter" | "route-filter", *_, policy, way] if way in _WAYS:
            settings[directed("other_policy", _WAYS[way])] = node.setting(policy)
