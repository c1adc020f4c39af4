"""`router bgp`, as IOS writes it and FRR after it."""

from collections.abc import Container

from ops_rca_connectors.devices.model import Bgp, Dialect, NeighbourSetting
from ops_rca_connectors.devices.neighbours import BgpDraft, add_list, directed
from ops_rca_connectors.devices.outline import Node, after
from ops_rca_connectors.devices.policies import list_of_acl
from ops_rca_connectors.devices.secrets import Keyring, cisco_secret

_FLAGS: dict[str, NeighbourSetting] = {
    "shutdown": "shutdown",
    "passive": "passive",
    "route-reflector-client": "reflector_client",
    "next-hop-self": "next_hop_self",
    "default-originate": "default_originate",
}


class BgpReader:
    def __init__(self, top: list[Node], dialect: Dialect, keyring: Keyring, prefix_lists: Container[str]) -> None:
        self.top, self.dialect, self.keyring, self.prefix_lists = top, dialect, keyring, prefix_lists

    def read(self) -> Bgp | None:
        blocks = [
            node
            for node in self.top
            if node.words[:2] == ["router", "bgp"]
            and len(node.words) > 2
            and "view" not in node.words
            and after(node.words, "vrf") in (None, "default")
        ]
        if not blocks:
            return None
        commands = [node.words for node in self.top]
        is_strict = (
            self.dialect == "frr" and ["frr", "defaults", "datacenter"] not in commands and not _is_old(commands)
        )
        bgp = BgpDraft(blocks[0].asn(blocks[0].words[2]), blocks[0].line, requires_policy=is_strict)
        for block in blocks:
            for node in block.children:
                self._read_line(node, bgp)
        return bgp.finish()

    def _read_line(self, node: Node, bgp: BgpDraft) -> None:
        match node.words:
            case ["address-family", "ipv4"] | ["address-family", "ipv4", "unicast"]:
                for child in node.children:
                    self._read_line(child, bgp)
            case ["address-family", "ipv6"] | ["address-family", "ipv6", "unicast"]:
                for child in node.children:
                    if child.words[0] in ("network", "aggregate-address"):
                        self._read_line(child, bgp)
            case ["template", "peer-session" | "peer-policy" as kind, name]:
                bgp.groups.add(group := f"{kind} {name}")
                for child in node.children:
                    self._read_peer(child, group, child.words, bgp)
            case ["bgp", "ebgp-requires-policy"] | ["no", "bgp", "ebgp-requires-policy"]:
                bgp.requires_policy = node.words[0] != "no"
            case ["bgp", "safe-ebgp-policy"]:
                bgp.requires_policy = True
            case ["no", "bgp", "default", "ipv4-unicast"]:
                bgp.defaults["inactive"] = node.setting()
            case ["bgp", "shutdown", *_]:
                bgp.shutdown = node.line
            case ["network", address, *rest]:
                bgp.announce(node, address, after(rest, "mask") or "")
            case ["aggregate-address", address, *rest]:
                bgp.announce(node, address, "" if "/" in address or not rest else rest[0])
            case ["redistribute", protocol, *rest]:
                bgp.redistribute(node, protocol, after(rest, "route-map"))
            case ["distribute-list", *rest] if rest and rest[-1] in ("in", "out"):
                bgp.defaults[directed("other_policy", rest[-1])] = node.setting(rest[-2])
            case ["neighbor", name, *rest]:
                self._read_peer(node, name, rest, bgp)
            case ["no", "neighbor", name, "activate"]:
                bgp.peers[name]["inactive"] = node.setting()
            case ["no", "neighbor", name, flag, *_] if flag in _FLAGS:
                bgp.peers[name][_FLAGS[flag]] = None

    def _read_peer(self, node: Node, name: str, words: list[str], bgp: BgpDraft) -> None:
        settings = bgp.peers[name]
        match words:
            case ["interface", "v6only", *rest] | ["interface", *rest]:
                self._read_peer(node, name, rest, bgp)
            case ["peer-group"]:
                bgp.groups.add(name)
            case ["peer-group", group]:
                bgp.memberships[name].append(group)
            case ["inherit", kind, template, *_]:
                bgp.memberships[name].append(f"{kind} {template}")
            case ["remote-as", "internal" | "external" as kind]:
                settings["remote_as"] = node.setting(kind)
            case ["remote-as", asn, *_] if asn != "auto":
                settings["remote_as"] = node.setting(node.asn(asn))
            case ["local-as", asn, *_]:
                settings["local_as"] = node.setting(node.asn(asn))
            case ["activate"]:
                settings["inactive"] = None
            case ["shutdown", "rtt", *_]:
                pass  # a threshold, not a state
            case [flag, *_] if flag in _FLAGS:
                settings[_FLAGS[flag]] = node.setting()
            case ["transport", "connection-mode", "passive"]:
                settings["passive"] = node.setting()
            case ["password", *secret]:
                clear = cisco_secret(secret) if self.dialect == "ios" else " ".join(secret[:1])
                settings["password"] = node.setting(self.keyring.number(clear))
            case ["update-source", source]:
                settings["update_source"] = node.setting(source)
            case ["maximum-prefix", limit, *rest]:
                settings["max_prefix"] = None if "warning-only" in rest else node.setting(node.integer(limit))
            case ["route-map", policy, "in" | "out" as way]:
                settings[directed("route_map", way)] = node.setting(policy)
            case ["prefix-list", policy, "in" | "out" as way]:
                add_list(settings, way, node.setting(policy))
            case ["distribute-list", acl, "in" | "out" as way] if list_of_acl(acl) in self.prefix_lists:
                add_list(settings, way, node.setting(list_of_acl(acl)))
            case ["distribute-list" | "filter-list", policy, "in" | "out" as way]:
                settings[directed("other_policy", way)] = node.setting(policy)


def _is_old(commands: list[list[str]]) -> bool:
    """FRR asks for a policy since 7.4."""
    versions = (words[2] for words in commands if words[:2] == ["frr", "version"] and len(words) > 2)
    return any(version.startswith(("2.", "3.", "4.", "5.", "6.", "7.0", "7.1", "7.2", "7.3")) for version in versions)
