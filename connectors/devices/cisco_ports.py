"""`interface` and `router ospf`, as IOS writes them and FRR after it."""

from ops_rca_connectors.devices.model import Dialect, PortSetting
from ops_rca_connectors.devices.outline import Node, after, is_address
from ops_rca_connectors.devices.ports import Ospf, PortDraft
from ops_rca_connectors.devices.secrets import Keyring, cisco_secret


def read_ports(top: list[Node], ospf: Ospf, dialect: Dialect, keyring: Keyring) -> list[PortDraft]:
    ports: dict[str, PortDraft] = {}
    for block in top:
        if block.words[0] != "interface" or len(block.words) < 2 or _is_in_vrf(block):
            continue
        port = ports.setdefault(block.port_name, PortDraft(block.port_name))
        for node in block.children:
            _read_port_line(node, port)
            if node.words[:2] == ["ip", "ospf"]:
                _read_ospf_line(node, port, dialect, keyring)
            elif node.words[:4] == ["no", "ip", "ospf", "passive"]:
                ospf.passive[port.name] = None
    return list(ports.values())


def _is_in_vrf(block: Node) -> bool:
    inside = (node.words[:2] == ["vrf", "forwarding"] or node.words[:2] == ["ip", "vrf"] for node in block.children)
    return after(block.words, "vrf") not in (None, "default") or any(inside)


def _read_port_line(node: Node, port: PortDraft) -> None:
    match node.words:
        case ["shutdown"]:
            port.settings["shutdown"] = node.setting()
        case ["mtu", size]:
            port.settings.setdefault("mtu", node.setting(node.integer(size)))
        case ["ip", "mtu", size]:
            port.settings["mtu"] = node.setting(node.integer(size))
        case ["ip", "address", address, "peer", *_]:
            port.add_address(node.address(address), is_primary=False)
        case ["ip" | "ipv6", "address", address, *rest] if "/" in address and "eui-64" not in rest:
            if address[0].isdigit() or is_address(address):
                port.add_address(node.address(address), is_primary=False)
        case ["ip", "address", address, mask, *rest] if address[0].isdigit():
            port.add_address(node.address(address, mask), is_primary="secondary" not in rest)
        case ["ip", "unnumbered", lender, *_]:
            port.lender = lender
        case ["ip", "access-group", name, "in" | "out" as way]:
            port.settings["filter_in" if way == "in" else "filter_out"] = node.setting(name)


def _read_ospf_line(node: Node, port: PortDraft, dialect: Dialect, keyring: Keyring) -> None:
    def key(words: list[str], key_id: str, length: int) -> str:
        return keyring.number(cisco_secret(words) if dialect == "ios" else words[0], key_id, length)

    settings = port.settings
    match node.words[2:]:
        case ["authentication-key", *secret] if secret:
            port.keys.setdefault("simple", []).append(node.setting(key(secret, "", 8)))
        case ["message-digest-key", key_id, "md5", *secret] if secret:
            port.keys.setdefault("digest", []).append(node.setting(key(secret, key_id, 16)))
        case ["area", area, *_] | [_, "area", area, *_]:
            settings["ospf_area"] = node.setting(node.area(area))
        case ["hello-interval", seconds, *_]:
            settings["ospf_hello"] = node.setting(node.integer(seconds))
        case ["dead-interval", "minimal", *_]:
            settings["ospf_hello"], settings["ospf_dead"] = node.setting(0), node.setting(1)
        case ["dead-interval", seconds, *_]:
            settings["ospf_dead"] = node.setting(node.integer(seconds))
        case ["network", kind, *_]:
            settings["ospf_network"] = node.setting(kind)
        case ["passive", *_]:
            settings["ospf_passive"] = node.setting()
        case ["mtu-ignore", *_]:
            settings["ospf_mtu_ignore"] = node.setting()
        case ["authentication", "null", *_]:
            settings["ospf_authentication"] = node.setting("none")
        case ["authentication", "key-chain", *_]:
            settings["ospf_authentication"] = node.setting("digest")
            port.keys.setdefault("digest", []).append(node.setting(""))
        case ["authentication", *rest]:
            settings["ospf_authentication"] = node.setting("digest" if "message-digest" in rest else "simple")


def read_ospf(top: list[Node]) -> Ospf:
    ospf = Ospf()
    for block in top:
        is_ours = block.words[:2] == ["router", "ospf"] and after(block.words, "vrf") in (None, "default")
        if is_ours and all(node.words != ["shutdown"] for node in block.children):
            ospf.runs = True
            for node in block.children:
                _read_process_line(node, ospf)
    return ospf


def _read_process_line(node: Node, ospf: Ospf) -> None:
    def inherit(area: str, name: PortSetting, value: str) -> None:
        ospf.areas.setdefault(node.area(area), {})[name] = node.setting(value)

    match node.words:
        case ["network", prefix, "area", area, *_]:
            ospf.networks.append((node.network(prefix), node.setting(node.area(area))))
        case ["network", address, wildcard, "area", area, *_]:
            if network := node.wildcard(address, wildcard):
                ospf.networks.append((network, node.setting(node.area(area))))
        case ["passive-interface", name, *_]:
            ospf.passive[name] = node.setting()
        case ["no", "passive-interface", name, *_]:
            ospf.passive[name] = None
        case ["area", area, "stub" | "nssa" as kind, *_]:
            inherit(area, "ospf_area_type", kind)
        case ["area", area, "authentication", *rest]:
            inherit(area, "ospf_authentication", "digest" if "message-digest" in rest else "simple")
