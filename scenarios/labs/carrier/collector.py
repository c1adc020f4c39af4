"""Read the kernel, nftables and FRR, under the names that their Prometheus exporters use."""

import json
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ops_rca_scenarios.labs.carrier import layout
from ops_rca_scenarios.labs.carrier.network import Network
from ops_rca_scenarios.labs.carrier.router import Router, nft

INTERVAL = 5
Reading = tuple[str, float, dict[str, str]]

# The columns of /proc/net/dev.
_IF_MIB = {
    "ifHCInOctets": 0,
    "ifHCInUcastPkts": 1,
    "ifInErrors": 2,
    "ifInDiscards": 3,
    "ifHCOutOctets": 8,
    "ifHCOutUcastPkts": 9,
    "ifOutErrors": 10,
    "ifOutDiscards": 11,
}
_IP_MIB = {
    "ipSystemStatsHCInReceives": "Ip:InReceives",
    "ipSystemStatsHCOutForwDatagrams": "Ip:ForwDatagrams",
    "ipSystemStatsInNoRoutes": "IpExt:InNoRoutes",
    "ipSystemStatsOutFragFails": "Ip:FragFails",
    **{
        f"ipSystemStats{name}": f"Ip:{name}"
        for name in ("InHdrErrors", "InAddrErrors", "InDiscards", "OutDiscards", "OutNoRoutes")
    },
    **{f"icmp{way}{name}": f"Icmp:{way}{name}" for way in ("In", "Out") for name in ("DestUnreachs", "TimeExcds")},
    **{f"tcp{name}": f"Tcp:{name}" for name in ("OutSegs", "RetransSegs", "AttemptFails")},
}


class Sample(NamedTuple):
    time: float
    entity: str
    metric: str
    value: float
    labels: dict[str, str]


def collect(network: Network, hidden: str | None, samples: list[Sample], over: threading.Event) -> None:
    while not over.is_set():
        began = time.monotonic()
        for device in network.spaces:
            if device != hidden:
                now = time.time()
                samples += [Sample(now, device, *reading) for reading in _scrape(network, device)]
        over.wait(INTERVAL - (time.monotonic() - began))


def _scrape(network: Network, device: str) -> Iterator[Reading]:
    router, lit = network.routers.get(device), device not in network.dark
    for job in ("snmp", "frr", "nftables") if router else ("snmp",):
        yield "up", int(lit), {"job": job}
    if lit:
        yield from _ports(device, network.inside[device])
        yield from _protocols(network.inside[device])
        if router:
            yield from _frr(router)
            yield from _rules(router)


def _ports(device: str, inside: Path) -> Iterator[Reading]:
    rows = (line.split(":") for line in (inside / "net/dev").read_text().splitlines()[2:])
    counters = {name.strip(): values.split() for name, values in rows}
    for port in (link.near(device).name for link in layout.links_of(device)):
        index, alias, flags, state, mtu = (
            (inside / "root/sys/class/net" / port / name).read_text().strip()
            for name in ("ifindex", "ifalias", "flags", "operstate", "mtu")
        )
        labels = {"ifIndex": index, "ifName": port, "ifDescr": port, "ifAlias": alias}
        yield "ifAdminStatus", 1 if int(flags, 16) & 1 else 2, labels
        yield "ifOperStatus", 1 if state == "up" else 2, labels
        yield "ifMtu", int(mtu), labels
        for metric, column in _IF_MIB.items():
            yield metric, int(counters[port][column]), labels


def _protocols(inside: Path) -> Iterator[Reading]:
    rows = [line.split() for name in ("snmp", "netstat") for line in (inside / "net" / name).read_text().splitlines()]
    values = {
        names[0] + name: number
        for names, numbers in zip(rows[::2], rows[1::2], strict=True)
        for name, number in zip(names, numbers, strict=True)
    }
    for metric, key in _IP_MIB.items():
        yield metric, int(values[key]), {"ipSystemStatsIPVersion": "1"} if metric.startswith("ip") else {}


def _frr(router: Router) -> Iterator[Reading]:
    for collector, daemon, read in (("bgp", "bgpd", _bgp), ("ospf", "ospfd", _ospf), ("route", "zebra", _routes)):
        if daemon in router.daemons:
            try:
                yield from read(router)
            except OSError:
                yield "frr_collector_up", 0, {"collector": collector}
            else:
                yield "frr_collector_up", 1, {"collector": collector}


def _bgp(router: Router) -> Iterator[Reading]:
    summary = router.show("bgpd", "show bgp ipv4 unicast summary")
    if not summary.get("peers"):
        return
    process = {"vrf": "default", "afi": "ipv4", "safi": "unicast", "local_as": str(summary["as"])}
    yield "frr_bgp_rib_count_total", summary["ribCount"], process
    yield "frr_bgp_peers_count_total", summary["peerCount"], process
    for address, peer in summary["peers"].items():
        labels = {**process, "peer": address, "peer_as": str(peer["remoteAs"])}
        yield "frr_bgp_peer_state", {"Established": 1, "Idle (Admin)": 2}.get(peer["state"], 0), labels
        yield "frr_bgp_peer_uptime_seconds", peer["peerUptimeMsec"] / 1000, labels
        yield "frr_bgp_peer_message_received_total", peer["msgRcvd"], labels
        yield "frr_bgp_peer_message_sent_total", peer["msgSent"], labels
        yield "frr_bgp_peer_prefixes_received_count_total", peer.get("pfxRcd", 0), labels
        yield "frr_bgp_peer_prefixes_advertised_count_total", peer.get("pfxSnt", 0), labels


def _ospf(router: Router) -> Iterator[Reading]:
    for name, port in router.show("ospfd", "show ip ospf interface").get("interfaces", {}).items():
        if not port.get("timerPassiveIface"):
            labels = {"vrf": "default", "iface": name, "area": port.get("area", "")}
            yield "frr_ospf_neighbors", port.get("nbrCount", 0), labels
            yield "frr_ospf_neighbor_adjacencies", port.get("nbrAdjacentCount", 0), labels


def _routes(router: Router) -> Iterator[Reading]:
    summary, labels = router.show("zebra", "show ip route summary"), {"vrf": "default", "afi": "ipv4"}
    yield "frr_route_total", summary["routesTotal"], labels
    yield "frr_route_total_fib", summary["routesTotalFib"], labels


def _rules(router: Router) -> Iterator[Reading]:
    for item in json.loads(nft(router.space, "--json", "list", "ruleset"))["nftables"]:
        rule = item.get("rule", {})
        parts = {key: value for part in rule.get("expr", []) for key, value in part.items()}
        if "counter" in parts:
            labels = {key: rule.get(key, "") for key in ("family", "table", "chain", "comment")}
            yield "nftables_rule_packets", parts["counter"]["packets"], {**labels, "action": list(parts)[-1]}
