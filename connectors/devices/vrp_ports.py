"""`interface` and `ospf`, as VRP writes them."""

from ops_rca_connectors.devices.model import Filter, PortSetting, Setting
from ops_rca_connectors.devices.outline import Node, is_address
from ops_rca_connectors.devices.ports import Ospf, PortDraft
from ops_rca_connectors.devices.secrets import Keyring, vrp_secret
from ops_rca_connectors.devices.vrp_acls import policy_name

_NETWORKS = {"p2p": "point-to-point", "p2mp": "point-to-multipoint", "nbma": "non-broadcast"}
_FILTERS: dict[str, PortSetting] = {"inbound": "filter_in", "outbound": "filter_out"}


def read_ports(top: list[Node], acls: dict[str, Filter], keyring: Keyring) -> list[PortDraft]:
    ports: dict[str, PortDraft] = {}
    for block in top:
        is_in_vrf = any(node.words[:3] == ["ip", "binding", "vpn-instance"] for node in block.children)
        if block.words[0] == "interface" and len(block.words) > 1 and not is_in_vrf and block.port_name != "NULL0":
            port = ports.setdefault(block.port_name, PortDraft(block.port_name))
            for node in block.children:
                _read_port_line(node, port, acls)
                if node.words[0] == "ospf":
                    port.settings |= _ospf_settings(node, node.words[1:], keyring)
    return list(ports.values())


def _read_port_line(node: Node, port: PortDraft, acls: dict[str, Filter]) -> None:
    match node.words:
        case ["shutdown"]:
            port.settings["shutdown"] = node.setting()
        case ["mtu", size, *_]:
            port.settings["mtu"] = node.setting(node.integer(size))
        case ["ip", "address", "unnumbered", "interface", lender]:
            port.lender = lender
        case ["ip", "address", address, mask, *rest] if address[0].isdigit():
            port.add_address(node.address(address, mask), is_primary="sub" not in rest)
        case ["ipv6", "address", address] if "/" in address and is_address(address):
            port.add_address(node.address(address), is_primary=False)
        case ["traffic-filter", way, "acl", *_, name] | ["traffic-filter", "acl", *_, name, way] if way in _FILTERS:
            port.settings[_FILTERS[way]] = node.setting(acls[name].name if name in acls else name)
        case ["traffic-policy", name, way, *_] if way in _FILTERS:
            port.settings.setdefault(_FILTERS[way], node.setting(policy_name(name)))


def _ospf_settings(node: Node, words: list[str], keyring: Keyring) -> dict[PortSetting, Setting]:
    """Of a line under a port or an area."""
    match words:
        case ["enable", *_, "area", area]:
            return {"ospf_area": node.setting(node.area(area))}
        case ["timer", "hello", seconds, *_]:
            return {"ospf_hello": node.setting(node.integer(seconds))}
        case ["timer", "dead", seconds]:
            return {"ospf_dead": node.setting(node.integer(seconds))}
        case ["network-type", kind, *_]:
            return {"ospf_network": node.setting(_NETWORKS.get(kind, kind))}
        case ["mtu-enable"]:
            return {"ospf_mtu_ignore": node.setting("no")}
        case ["stub" | "nssa" as kind, *_]:
            return {"ospf_area_type": node.setting(kind)}
        case ["authentication-mode", "null"]:
            return {"ospf_authentication": node.setting("none")}
        case ["authentication-mode", "simple", *secret]:
            key = keyring.number(vrp_secret(secret), "", 8)
            return {"ospf_authentication": node.setting("simple"), "ospf_key": node.setting(key)}
        case ["authentication-mode", _, *rest]:
            key = keyring.number(vrp_secret(rest[1:]), "".join(rest[:1]), 16)
            return {"ospf_authentication": node.setting("digest"), "ospf_key": node.setting(key)}
    return {}


def read_ospf(top: list[Node], keyring: Keyring) -> Ospf:
    ospf = Ospf()
    for block in top:
        is_process = block.words[0] == "ospf" and all(w.isdecimal() or w == "router-id" for w in block.words[1:2])
        if not is_process or "vpn-instance" in block.words or any(n.words == ["shutdown"] for n in block.children):
            continue
        ospf.runs = True
        for node in block.children:
            match node.words:
                case ["silent-interface", name]:
                    ospf.passive["default" if name == "all" else name] = node.setting()
                case ["undo", "silent-interface", name]:
                    ospf.passive[name] = None
                case ["area", area]:
                    _read_area(node, node.area(area), ospf, keyring)
    return ospf


def _read_area(block: Node, area: str, ospf: Ospf, keyring: Keyring) -> None:
    for node in block.children:
        if node.words[0] != "network" or len(node.words) < 3:
            ospf.areas.setdefault(area, {}).update(_ospf_settings(node, node.words, keyring))
        elif network := node.wildcard(node.words[1], node.words[2]):
            ospf.networks.append((network, node.setting(area)))
