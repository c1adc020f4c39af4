"""Tell from a file's content whose it is."""

import re

from ops_rca_connectors.devices.model import Dialect
from ops_rca_connectors.devices.outline import Incomplete

_QUAD = r"\d+\.\d+\.\d+\.\d+"
# The first that fits wins. Several vendors write nearly as IOS or VRP do, with other defaults, so they come before.
_SIGNS = {
    "frr": r"frr (?:version|defaults) ",
    "Junos or VyOS": r"## Last (?:commit|changed)|(?:system|interfaces) \{|set (?:system|interfaces|protocols) ",
    "IOS XR": r"!+ IOS XR|end-policy| ipv4 address \d",
    "NX-OS": r"!Command: show running-config|feature (?:bgp|ospf|lacp|interface-vlan)",
    "Arista EOS": r"! device: .*EOS|service routing protocols model|transceiver qsfp",
    "Cisco ASA": r"ASA Version| nameif ",
    "Comware": r" version [\d.]+, (?:Release|ESS|Feature|Alpha)",
    "vrp": r" ?sysname |ip route-static |bgp \d|ospf \d|return *$",
    "ios": rf"version \d+\.\d+ *$|boot-start-marker|line con |ip route {_QUAD} {_QUAD} | ?ip address {_QUAD} {_QUAD}",
    "another system": rf"interface [A-Z]\w*\d[^\n]*\n(?: [^\n]*\n){{0,20}}? +ip address {_QUAD}/",
}
_LIKE_FRR = r"(?m)^(?:interface \S+|router (?:bgp|ospf|isis)|ip route \S+/|ip prefix-list |hostname \S+ *$)"


def dialect_of(text: str) -> Dialect:
    if not text.strip():
        raise Incomplete("it is empty")
    found = next((name for name, sign in _SIGNS.items() if re.search(f"(?m)^(?:{sign})", text)), None)
    match found:
        case "frr" | "ios" | "vrp":
            return found
        case None if re.search(_LIKE_FRR, text):
            return "frr"
        case None:
            raise Incomplete("it is no configuration of FRR, Cisco IOS or Huawei VRP")
    raise Incomplete(f"it is from {found}, and only FRR, Cisco IOS and Huawei VRP are read")


def is_nftables(text: str) -> bool:
    return bool(re.search(r"(?m)^table (?:ip6?|inet|netdev|bridge|arp) \S+ \{", text))


def is_error_message(text: str) -> bool:
    """What a device, vtysh or ssh says in place of the output."""
    said = r"(?im)^\s*(?:%|error|exiting:|ssh:)|is not running|failed to connect|permission denied|not found"
    return len(text) < 2000 and bool(re.search(said, text))
