"""Ports and the OSPF that runs on them, put together from lines in several places and the vendor's defaults."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_interface

from ops_rca_connectors.devices.model import Dialect, Port, PortSetting, Route, Setting


@dataclass
class PortDraft:
    name: str
    addresses: list[str] = field(default_factory=list)  # the primary one first
    settings: dict[PortSetting, Setting] = field(default_factory=dict)
    keys: dict[str, list[Setting]] = field(default_factory=dict)  # by kind of authentication
    lender: str | None = None  # the port whose address an unnumbered one uses

    def add_address(self, address: str, is_primary: bool) -> None:
        self.addresses.insert(0 if is_primary else len(self.addresses), address)


@dataclass
class Ospf:
    runs: bool = False
    networks: list[tuple[IPv4Network | IPv6Network, Setting]] = field(default_factory=list)  # with their areas
    areas: dict[str, dict[PortSetting, Setting]] = field(default_factory=dict)  # what their ports inherit
    passive: dict[str, Setting | None] = field(default_factory=dict)  # by port, or for all under "default"


def finish_ports(drafts: list[PortDraft], ospf: Ospf, dialect: Dialect, routes: tuple[Route, ...]) -> tuple[Port, ...]:
    by_name = {draft.name: draft for draft in drafts}
    subnets = _subnets(routes) if dialect == "frr" else {}
    ports = []
    for name in dict.fromkeys([*by_name, *subnets]):
        draft = by_name.get(name) or PortDraft(name)
        lent = by_name[draft.lender].addresses if draft.lender in by_name else []
        addresses = draft.addresses or lent or subnets.get(name, [])
        # FRR runs OSPF on every address of a port, the others on the primary one.
        area = draft.settings.get("ospf_area") or _area(ospf, addresses if dialect == "frr" else addresses[:1])
        settings = {key: value for key, value in draft.settings.items() if not key.startswith("ospf_")}
        if area and ospf.runs:
            settings = _with_ospf(draft, area, ospf, dialect)
        ports.append(Port(name=name, addresses=tuple(draft.addresses), settings=settings))
    return tuple(ports)


def _subnets(routes: tuple[Route, ...]) -> dict[str, list[str]]:
    """Linux often sets the addresses itself, and FRR's configuration then lacks them."""
    subnets: dict[str, list[str]] = {}
    for route in routes:
        if route.protocol == "connected":
            for port in filter(None, (hop.port for hop in route.next_hops)):
                subnets.setdefault(port, []).append(route.prefix)
    return subnets


def _area(ospf: Ospf, addresses: list[str]) -> Setting | None:
    hosts = [ip_interface(address).ip for address in addresses]
    covering = [pair for pair in ospf.networks if any(host in pair[0] for host in hosts)]
    return max(covering, key=lambda pair: pair[0].prefixlen)[1] if covering else None


def _with_ospf(draft: PortDraft, area: Setting, ospf: Ospf, dialect: Dialect) -> dict[PortSetting, Setting]:
    settings: dict[PortSetting, Setting] = {**ospf.areas.get(area.value, {}), **draft.settings, "ospf_area": area}
    if passive := ospf.passive.get(draft.name, ospf.passive.get("default")):
        settings.setdefault("ospf_passive", passive)
    is_serial = draft.name.lower().startswith(("serial", "pos", "tunnel", "multilink", "dialer", "ppp", "wg", "tun"))
    network = settings.setdefault("ospf_network", Setting(value="point-to-point" if is_serial else "broadcast"))
    is_slow = dialect != "frr" and network.value in ("non-broadcast", "point-to-multipoint")
    hello = settings.setdefault("ospf_hello", Setting(value="30" if is_slow else "10"))
    settings.setdefault("ospf_dead", Setting(value=str(4 * int(hello.value))))
    settings.setdefault("ospf_area_type", Setting(value="normal"))
    # VRP compares no MTUs unless it is told to.
    if dialect == "vrp" and not settings.pop("ospf_mtu_ignore", None):
        settings["ospf_mtu_ignore"] = Setting(value="yes")
    authentication = settings.setdefault("ospf_authentication", Setting(value="none"))
    if authentication.value == "none":
        settings.pop("ospf_key", None)
    elif keys := draft.keys.get(authentication.value):
        # While keys are rolled over, any one of them may be the one that both ends share.
        settings["ospf_key"] = keys[0] if len(keys) == 1 else Setting(value="", line=keys[-1].line)
    return settings
