"""A hand-built carrier network, with FRR configurations and routing tables that a test edits.

alpha - ce1 - pe1 < p1 > pe2 - ce2 - beta
                    p2
"""

import json
from collections import defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np

from tests.support.built import FOREVER, System
from tests.support.telemetry import END, ONSET, START, STEP, TIMES, curve

CABLES = [*pairwise(["alpha", "ce1", "pe1", "p1", "pe2", "ce2", "beta"]), ("pe1", "p2"), ("p2", "pe2")]
CORE = ("pe1", "p1", "p2", "pe2")
ROUTERS = ("ce1", *CORE, "ce2")
LANS = {"alpha": "10.1.0.0/24", "beta": "10.2.0.0/24"}
NUMBERS = {"ce1": 65001, "ce2": 65002} | dict.fromkeys(CORE, 64500)
MODULES = ("icmp", "http_small", "http_large", "tcp_sip")
_FIRST = 140  # a quarter of an hour before the fault is baseline enough
NEW = END - ONSET  # the age of a route that came with the fault


def port(peer):
    return f"to{[*ROUTERS, *LANS].index(peer)}"


def address(router, peer):
    """The router's own, on the cable to the peer."""
    if peer in LANS:
        return LANS[peer].replace(".0/24", ".1")
    index = next(index for index, cable in enumerate(CABLES) if set(cable) == {router, peer})
    return f"10.0.{index}.{1 + CABLES[index].index(router)}"


def loopback(router):
    return f"10.255.0.{1 + CORE.index(router)}"


class Network(System):
    def __init__(self, title="alpha cannot reach beta"):
        super().__init__("alpha", title=title)
        self._series = {}
        self.graph = nx.Graph(CABLES)
        ends = [*CABLES, *(cable[::-1] for cable in CABLES)]
        self.edges = [{"from": a, "to": b, "from_port": port(b), "to_port": port(a)} for a, b in ends]
        self.configs = {name: self._config(name) for name in ROUTERS}
        self.filters, self.tables = {}, defaultdict(dict)
        for name in ROUTERS:
            self._converge(name)
        for a, b in ends:
            self.port_state(a, b, up=True).flow(a, b, 200)
        self.probes()

    def _put(self, entity, metric, values, labels):
        """Rows are made only when the bundle is written, since most series are set several times."""
        self._series[entity, metric, *labels.items()] = values
        return self

    def silence(self, entity=None, metric=None, since=START):
        """These series have no samples from then on."""
        for key, values in self._series.items():
            if entity in (None, key[0]) and metric in (None, key[1]):
                self._series[key] = values[: np.searchsorted(TIMES, since)]
        return self

    def _config(self, name):
        lines = ["frr version 8.4.4", "frr defaults traditional", f"hostname {name}"]
        for peer in self.graph[name]:
            lines += [f"interface {port(peer)}", f" ip address {address(name, peer)}/{24 if peer in LANS else 30}"]
            lines += [" ip ospf area 0", " ip ospf hello-interval 1"] if {name, peer} <= set(CORE) else []
            lines.append("exit")
        if name in CORE:
            lines += ["interface lo", f" ip address {loopback(name)}/32", "exit", "router ospf", "exit"]
        lines += [f"router bgp {NUMBERS[name]}", " no bgp ebgp-requires-policy"]
        for peer in self.peers(name):
            lines.append(f" neighbor {self.peer_address(name, peer)} remote-as {NUMBERS[peer]}")
            lines += [f" neighbor {loopback(peer)} update-source lo"] if {name, peer} <= set(CORE) else []
        lines += [" address-family ipv4 unicast"]
        lines += [f"  network {LANS[peer]}" for peer in self.graph[name] if peer in LANS]
        return "\n".join([*lines, " exit-address-family", "exit", ""])

    def peers(self, name):
        inside = [other for other in CORE if name in CORE and other != name]
        return [*inside, *(peer for peer in self.graph[name] if peer in ROUTERS and peer not in inside)]

    def peer_address(self, name, peer):
        return loopback(peer) if {name, peer} <= set(CORE) else address(peer, name)

    def _converge(self, name):
        for peer in self.graph[name]:
            subnet = LANS.get(peer) or address(name, peer).rpartition(".")[0] + ".0/30"
            self.tables[name][subnet] = ("connected", [{"interfaceName": port(peer), "directlyConnected": True}], 9e4)
        for host, subnet in LANS.items():
            if host not in self.graph[name]:
                self.route(name, subnet, *{way[1] for way in nx.all_shortest_paths(self.graph, name, host)})
        for other in set(CORE) - {name} if name in CORE else ():
            ways = nx.all_shortest_paths(self.graph, name, other)
            self.route(name, f"{loopback(other)}/32", *{way[1] for way in ways}, protocol="ospf")

    def route(self, name, prefix, *peers, protocol="bgp", age=9e4):
        """With no peer, it discards."""
        hops = [{"ip": address(peer, name), "interfaceName": port(peer)} for peer in sorted(peers)]
        self.tables[name][prefix] = (protocol, hops or [{"unreachable": True, "blackhole": True}], age)
        return self

    def forget(self, prefix, *names):
        for name in names:
            del self.tables[name][prefix]
        return self

    def configure(self, name, text, after="hostname"):
        """Adds the text below the first line that holds `after`."""
        lines = self.configs[name].splitlines()
        place = next(index for index, line in enumerate(lines) if after in line) + 1
        self.configs[name] = "\n".join([*lines[:place], text, *lines[place:], ""])
        return self

    def rewrite(self, name, old, new):
        assert old in self.configs[name]
        self.configs[name] = self.configs[name].replace(old, new, 1)
        return self

    def filter(self, name, *rules, hook="forward"):
        chain = "\n\t\t".join([f"type filter hook {hook} priority filter; policy accept;", *rules])
        self.filters[name] = f"table ip edge {{\n\tchain guard {{\n\t\t{chain}\n\t}}\n}}\n"
        return self

    def probes(self, *failing, share=1.0, target="beta"):
        """These modules fail from the onset, that share of the time."""
        for module in MODULES:
            is_lost = (TIMES >= ONSET) & (np.arange(len(TIMES)) % 10 < 10 * share) & (module in failing)
            self._put("alpha", "probe_success", 1.0 - is_lost, {"module": module, "target": target})
        return self

    def dead(self):
        return self.probes(*MODULES)

    def port_state(self, name, peer, *, up, at=ONSET, metric="ifOperStatus"):
        return self.gauge(name, metric, 1, 1 if up else 2, at, noise=0, ifName=port(peer))

    def cut(self, one, other, at=ONSET):
        return self.port_state(one, other, up=False, at=at).port_state(other, one, up=False, at=at)

    def flow(self, sender, receiver, sent, arriving=None, usual=200):
        """Packets a second from the onset on."""
        for name, peer, way, rate in ((sender, receiver, "Out", sent), (receiver, sender, "In", arriving or sent)):
            counts = np.cumsum(curve(usual, rate, noise=0) * STEP)
            self._put(name, f"ifHC{way}UcastPkts", counts, {"ifName": port(peer)})
            self._put(name, f"ifHC{way}Octets", counts * 800, {"ifName": port(peer)})
        return self

    def session(self, name, peer, *, up, until=FOREVER):
        labels = {"peer": self.peer_address(name, peer), "local_as": NUMBERS[name], "peer_as": NUMBERS[peer]}
        return self.gauge(name, "frr_bgp_peer_state", 1, int(up), until=until, noise=0, **labels)

    def unread(self, *names):
        """Their state is not given; with no name, nobody's is."""
        for name in names or ROUTERS:
            for files in (self.configs, self.tables, self.filters):
                files.pop(name, None)
        return self

    def write(self, folder):
        self.metrics = []
        for (entity, metric, *labels), values in self._series.items():
            self.metric(entity, metric, values[_FIRST:].tolist(), TIMES[_FIRST : len(values)].tolist(), **dict(labels))
        super().write(folder)
        files = {f"configs/{name}.conf": text for name, text in self.configs.items()}
        files |= {f"configs/{name}.nft": text for name, text in self.filters.items()}
        files |= {f"routes/{name}.json": json.dumps(_as_frr_prints(table)) for name, table in self.tables.items()}
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        return folder


def _as_frr_prints(table):
    def entry(prefix, protocol, hops, age):
        uptime = "01w2d03h" if age > 86_400 else f"{age // 3600:02.0f}:{age // 60 % 60:02.0f}:{age % 60:02.0f}"
        hops = [{**hop, "fib": True, "active": True} for hop in hops]
        return {
            "prefix": prefix,
            "protocol": protocol,
            "selected": True,
            "installed": True,
            "uptime": uptime,
            "nexthops": hops,
        }

    return {prefix: [entry(prefix, *route)] for prefix, route in table.items()}
