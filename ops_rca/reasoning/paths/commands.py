"""Commands in a device's own language, for a person to run."""

import re
import shlex

from ops_rca.reasoning.paths.net import Net, Prefix
from ops_rca_connectors.devices.model import Dialect, Filter, FilterRule, Line

_SHOW: dict[str, dict[Dialect, str]] = {
    "route": {"frr": "show ip route {}", "ios": "show ip route {}", "vrp": "display ip routing-table {}"},
    "port": {"frr": "show interface {}", "ios": "show interfaces {}", "vrp": "display interface {}"},
    "ospf": {
        "frr": "show ip ospf interface {}",
        "ios": "show ip ospf interface {}",
        "vrp": "display ospf interface {}",
    },
    "bgp": {"frr": "show bgp neighbors {}", "ios": "show ip bgp neighbors {}", "vrp": "display bgp peer {} verbose"},
    "received": {
        "frr": "show bgp ipv4 unicast neighbors {} routes",
        "ios": "show ip bgp neighbors {} routes",
        "vrp": "display bgp routing-table peer {} received-routes",
    },
    "filter": {"frr": "show access-list {}", "ios": "show access-lists {}", "vrp": "display acl all"},
    "daemons": {"frr": "show watchfrr", "ios": "show ip protocols", "vrp": "display ip routing-table statistics"},
}
_RESET: dict[Dialect, str] = {"frr": "clear bgp {}", "ios": "clear ip bgp {}", "vrp": "reset bgp {}"}
_MASKED = re.compile(r"(?: name| description| [07])? \.\.\..*")
# VRP takes back a numbered line by its number alone, and a setting without its value.
_VRP_HEAD = re.compile(
    r"ip ip-prefix \S+ index \d+|rule \d+|peer \S+ (?:password|ignore)"
    r"|ospf (?:timer \w+|network-type|authentication-mode)|mtu"
)


class Console:
    def __init__(self, entity: str, net: Net) -> None:
        device = net.devices.get(entity)
        is_frr = any(signal.metric.startswith("frr_") for signal in net.case.seen.signals.get(entity, ()))
        # With nothing to go by, IOS's commands are the ones that most devices understand.
        self.dialect: Dialect = device.dialect if device else "frr" if is_frr else "ios"

    def show(self, what: str, subject: object = "") -> str:
        return self._typed([_SHOW[what][self.dialect].format(subject or "").strip()])

    def reset(self, neighbour: str) -> str:
        return self._typed([_RESET[self.dialect].format(neighbour)])

    def configure(self, under: tuple[str, ...], *lines: str) -> str:
        enter, leave = ("system-view", "return") if self.dialect == "vrp" else ("configure terminal", "end")
        return self._typed([enter, *under, *lines, *([] if self.dialect == "frr" else [leave])])

    def negated(self, text: str) -> str:
        for word in ("no ", "undo "):
            if text.startswith(word):
                return text.removeprefix(word)
        text = _MASKED.sub("", text)
        if self.dialect != "vrp":
            return f"no {text}"
        return f"undo {head[0] if (head := _VRP_HEAD.match(text)) else text}"

    def remove(self, line: Line) -> str:
        words = line.text.split(maxsplit=2)
        if self.dialect == "ios" and words[0] == "access-list":  # `no access-list 101 …` would delete all of it
            is_standard = int(words[1]) < 100 or 1300 <= int(words[1]) < 2000
            under = f"ip access-list {'standard' if is_standard else 'extended'} {words[1]}"
            return self.configure((under,), f"no {words[2]}")
        if self.dialect == "vrp" and words[0] == "route-policy":
            return self.configure((), f"undo route-policy {words[1]} node {line.text.split()[-1]}")
        return self.configure(line.under, self.negated(line.text))

    def set_mtu(self, port: str, size: int, line: Line | None) -> str:
        if self.dialect == "frr":
            return shlex.join(["ip", "link", "set", "dev", port, "mtu", str(size)])
        return self.configure((f"interface {port}",), f"{line.text.rpartition(' ')[0] if line else 'mtu'} {size}")

    def permit(self, name: str, prefix: str) -> str:
        if self.dialect == "vrp":
            return self.configure((), f"ip ip-prefix {name} permit {prefix.replace('/', ' ')}")
        return self.configure((), f"ip prefix-list {name} permit {prefix}")

    def announce(self, router: Line, prefix: Prefix) -> str:
        if self.dialect == "frr":
            return self.configure((router.text, "address-family ipv4 unicast"), f"network {prefix}")
        mask = "mask " if self.dialect == "ios" else ""
        return self.configure((router.text,), f"network {prefix.network_address} {mask}{prefix.netmask}")

    def unshut(self, neighbour: str, asn: str | None) -> str:
        """For a device whose configuration is not read."""
        return self.configure((f"router bgp {asn or 'ASN'}",), f"no neighbor {neighbour} shutdown")

    def expect(self, neighbour: str, asn: str | None, remote: str) -> str:
        return self.configure((f"router bgp {asn or 'ASN'}",), f"neighbor {neighbour} remote-as {remote}")

    def restart(self) -> str | None:
        return "systemctl restart frr" if self.dialect == "frr" else None

    def show_filter(self, one: Filter | None) -> str:
        if one and one.is_nftables:
            return shlex.join(["nft", "-a", "list", "chain", *one.name.split()])
        return "nft -a list ruleset" if self.dialect == "frr" else self.show("filter", one and one.name)

    def remove_rule(self, one: Filter, rule: FilterRule) -> str:
        if one.is_nftables:
            return f"{shlex.join(['nft', 'delete', 'rule', *one.name.split()])} handle {rule.handle or 'HANDLE'}"
        return self.remove(rule.line)

    def _typed(self, lines: list[str]) -> str:
        if self.dialect == "frr":
            return shlex.join(["vtysh", *(word for line in lines for word in ("-c", line))])
        return " ; ".join(lines)
