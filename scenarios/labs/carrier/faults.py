"""The faults. Each takes a variant and picks a place on the way between two sites."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from ops_rca_scenarios.labs.carrier import configs, layout
from ops_rca_scenarios.labs.carrier.layout import (
    BACKBONE,
    CUSTOMERS,
    DEPOT,
    HAM,
    OSL,
    PROVIDER_AS,
    SITES,
    TRUNK,
    Link,
    Site,
)
from ops_rca_scenarios.labs.carrier.steps import Cut, Darken, Filter, Flap, Kill, Lose, SetMtu, Step, configure

FAMILY = "address-family ipv4 unicast"


@dataclass(frozen=True)
class Fault:
    step: Step
    culprits: tuple[str, ...]
    sites: tuple[Site, Site]
    # What its author would have written, if a person caused it.
    summary: str | None = None
    # Log wording that shows it. The first that was really logged becomes `must_quote`.
    quotes: tuple[str, ...] = ()


def _pair(rng: Random, site: Site | None = None) -> tuple[Site, Site]:
    site = site or rng.choice(CUSTOMERS)
    return site, rng.choice([other for other in SITES if other != site])


def _route(rng: Random) -> tuple[tuple[Site, Site], tuple[str, ...]]:
    source, target = rng.sample(SITES, 2)
    return (source, target), rng.choice(layout.paths(source, target))


def _used_link(rng: Random) -> tuple[tuple[Site, Site], Link]:
    sites, path = _route(rng)
    return sites, layout.between(*rng.choice(list(pairwise(path))))


def _sole_link(rng: Random) -> tuple[tuple[Site, Site], Link]:
    sites = _pair(rng)
    return (_pair(rng, DEPOT), TRUNK) if rng.random() < 0.4 else (sites, layout.access(sites[0]))


def _lost(link: Link) -> tuple[str, ...]:
    return ("Full -> Deleted (KillNbr)",) if link.cost else ("Down Interface down",)


def _session(rng: Random, site: Site) -> tuple[str, str, str]:
    """One end of a customer's session: the router, its `router bgp` line and its `neighbor` words."""
    router, asn = rng.choice([(site.edge, PROVIDER_AS), (site.gateway, site.asn)])
    return router, f"router bgp {asn}", f"neighbor {layout.access(site).far(router).address}"


def mtu_blackhole(rng: Random, variant: str) -> Fault:
    sites, link = _used_link(rng)
    mtu = rng.choice([1280, 1400, 1460])
    if variant == "cable":
        return Fault(Lose(link, link.devices, f"meta length > {mtu}"), link.devices, sites)
    port = rng.choice(link.ends)
    return Fault(SetMtu(port.device, (port.name,), mtu), (port.device,), sites, f"Prepare {port.name} for tunnelling")


def link_down(rng: Random, variant: str) -> Fault:
    sites, link = _sole_link(rng)
    if variant == "cut":
        return Fault(Cut(link), link.devices, sites, quotes=_lost(link))
    port = rng.choice(link.ends)
    step = configure(port.device, f"interface {port.name}", "shutdown")
    return Fault(step, (port.device,), sites, "Retire ports listed as unused", _lost(link))


def link_flap(rng: Random, variant: str) -> Fault:
    sites, link = _sole_link(rng)
    down, up = (3, 4) if variant == "fast" else (7, 9)
    return Fault(Flap(link, down + rng.random(), up + rng.random()), link.devices, sites, quotes=_lost(link))


def silent_loss(rng: Random, variant: str) -> Fault:
    sites, link = _used_link(rng)
    senders, percent = (link.devices, 30) if variant == "both_ways" else ((rng.choice(link.devices),), 45)
    return Fault(Lose(link, senders, f"numgen random mod 100 < {percent + rng.randrange(10)}"), link.devices, sites)


def ospf_stuck(rng: Random, variant: str) -> Fault:
    site = rng.choice([DEPOT, *CUSTOMERS])
    router = rng.choice([OSL, HAM]) if site == DEPOT else site.edge
    # Where there are two uplinks, a template gets both wrong.
    links = [TRUNK] if site == DEPOT else [link for link in layout.links_of(router) if link.cost]
    ports, sites = tuple(link.near(router).name for link in links), _pair(rng, site)
    summary = "Apply the new backbone port template"
    if variant == "mtu":
        return Fault(SetMtu(router, ports, rng.choice([1400, 9000])), (router,), sites, summary, ("is larger than",))
    key = f"ip ospf message-digest-key 1 md5 {rng.getrandbits(56):014x}"
    settings, quote = {
        "hello": (["ip ospf hello-interval 3"], "HelloInterval mismatch"),
        "area": (["no ip ospf area 0", "ip ospf area 0.0.0.7"], "invalid Area ID"),
        "key": (["no ip ospf message-digest-key 1", key], "checksum mismatch"),
        "dead": (["ip ospf dead-interval 12"], "RouterDeadInterval mismatch"),
    }[variant]
    lines = [line for port in ports for line in (f"interface {port}", *settings, "exit")]
    return Fault(configure(router, *lines), (router,), sites, summary, (quote,))


def bgp_shutdown(rng: Random, variant: str) -> Fault:
    sites = _pair(rng)
    router, process, neighbor = _session(rng, sites[0])
    if variant == "internal":
        router, process, neighbor = sites[0].edge, f"router bgp {PROVIDER_AS}", "neighbor IBGP"
    step = configure(router, process, f"{neighbor} shutdown")
    return Fault(step, (router,), sites, "Drain ahead of tonight's maintenance", ("Administrative Shutdown",))


def bgp_misconfigured(rng: Random, variant: str) -> Fault:
    sites = _pair(rng)
    router, process, neighbor = _session(rng, sites[0])
    lines, quotes = {
        "remote_as": ([f"{neighbor} remote-as {rng.randrange(65400, 65500)}"], ("Bad Peer AS",)),
        "password": ([f"{neighbor} password {rng.getrandbits(56):014x}"], ()),
        "inactive": ([FAMILY, f"no {neighbor} activate"], ()),
    }[variant]
    return Fault(configure(router, process, *lines), (router,), sites, "Sync peers with the inventory", quotes)


def prefix_filter(rng: Random, variant: str) -> Fault:
    site, other = sites = _pair(rng)
    step = {
        "inbound": configure(site.edge, f"ip prefix-list PL-{site.tag} seq 5 deny {site.lan}"),
        "outbound": configure(site.edge, f"ip prefix-list PL-EXPORT seq 5 deny {other.block} le 24"),
        "inbound_map": configure(
            site.edge,
            f"ip prefix-list PL-{site.tag}-V2 seq 10 permit {site.net(1)}.0/24",
            f"route-map RM-{site.tag}-IN permit 100",
            f"match ip address prefix-list PL-{site.tag}-V2",
        ),
        "outbound_map": configure(
            site.gateway,
            f"ip prefix-list INTERNAL seq 10 permit {site.lan}",
            "route-map TO-ISP deny 5",
            "match ip address prefix-list INTERNAL",
        ),
    }[variant]
    return Fault(step, (step.router,), sites, "Regenerate routing policy from the registry")


def max_prefix(rng: Random, variant: str) -> Fault:
    site, _ = sites = _pair(rng)
    leak = ["redistribute static"] if variant == "redistribute" else [f"network {n}" for n in configs.branches(site)]
    step = configure(site.gateway, f"router bgp {site.asn}", FAMILY, *leak)
    return Fault(step, (site.gateway,), sites, "Connect the branch offices", ("Maximum Number of Prefixes Reached",))


def null_route(rng: Random, variant: str) -> Fault:
    sites, path = _route(rng)
    router, target = rng.choice(path), sites[1]
    # A static route cannot beat a connected network of the same length.
    subnet = f"{target.net()}.0/26" if router == target.gateway else target.lan
    route = {"host": f"{target.address}/32 blackhole", "subnet": f"{subnet} Null0", "reject": f"{subnet} reject"}
    return Fault(configure(router, f"ip route {route[variant]}"), (router,), sites, "Act on an abuse report")


def hijack(rng: Random, variant: str) -> Fault:
    thief = layout.UNFILTERED if variant == "customer" else rng.choice(SITES)
    victim, other = rng.sample([site for site in SITES if site != thief], 2)
    prefix = f"{victim.net()}.0/25"
    if variant == "customer":
        router, asn = thief.gateway, thief.asn
        origin = [f"interface {layout.between(router, thief.host).near(router).name}"]
        origin += [f"ip address {victim.net()}.126/25", "exit"]
    else:
        router, asn = thief.edge, PROVIDER_AS
        origin = [f"ip route {prefix} blackhole"]
    step = configure(router, *origin, f"router bgp {asn}", FAMILY, f"network {prefix}")
    return Fault(step, (router,), (victim, other), "Bring a new address range into service")


def routing_loop(rng: Random, variant: str) -> Fault:
    sites, path = _route(rng)
    previous, router = rng.choice(list(pairwise(path)))
    target = sites[1]
    prefix = target.lan if variant == "subnet" and router != target.gateway else f"{target.net()}.0/27"
    step = configure(router, f"ip route {prefix} {layout.between(previous, router).near(previous).address}")
    return Fault(step, (router,), sites, "Pin a route for the migration")


def acl_block(rng: Random, variant: str) -> Fault:
    summary = "Roll out this quarter's security baseline"
    tail = rng.choice(['counter drop comment "baseline 4.2"', "counter drop", "drop"])
    if variant == "bgp":
        site, _ = sites = _pair(rng)
        port = rng.choice(layout.access(site).ends)
        step = Filter(port.device, "to_router", f'iifname "{port.name}" ip protocol tcp {tail}')
        return Fault(step, (port.device,), sites, summary, ("Hold Timer Expired",))
    sites, path = _route(rng)
    router = rng.choice(path)
    match = {
        "port": f"tcp dport {rng.choice([layout.DATABASE_PORT, layout.HTTP_PORT])}",
        "destination": f"ip daddr {sites[1].lan}",
        "source": f"ip saddr {sites[0].block}",
    }[variant]
    return Fault(Filter(router, "transit", f"{match} {tail}"), (router,), sites, summary)


def daemon_down(rng: Random, variant: str) -> Fault:
    sites, path = _route(rng)
    # OSPF routes around a core without ospfd, but keeps sending traffic through one without bgpd.
    exposed = [router for router in path if router in BACKBONE and router not in layout.REFLECTORS]
    router = rng.choice(path if variant == "bgpd" else exposed)
    quote = f"Client '{variant.removesuffix('d')}' encountered an error and is shutting down"
    return Fault(Kill(router, variant), (router,), sites, quotes=(quote,))


def router_down(rng: Random, variant: str) -> Fault:
    sites, path = _route(rng)
    router = rng.choice([router for router in path if router not in layout.REFLECTORS])
    return Fault(Darken(router, keeps_carrier=variant == "hung"), (router,), sites)


KINDS: dict[str, tuple[Callable[[Random, str], Fault], tuple[str, ...]]] = {
    "mtu_blackhole": (mtu_blackhole, ("port", "cable")),
    "link_down": (link_down, ("cut", "shut")),
    "link_flap": (link_flap, ("fast", "slow")),
    "silent_loss": (silent_loss, ("both_ways", "one_way")),
    "ospf_stuck": (ospf_stuck, ("hello", "area", "mtu", "key", "dead")),
    "bgp_shutdown": (bgp_shutdown, ("external", "internal")),
    "bgp_misconfigured": (bgp_misconfigured, ("remote_as", "password", "inactive")),
    "prefix_filter": (prefix_filter, ("inbound", "outbound", "inbound_map", "outbound_map")),
    "max_prefix": (max_prefix, ("redistribute", "networks")),
    "null_route": (null_route, ("host", "subnet", "reject")),
    "hijack": (hijack, ("customer", "provider")),
    "routing_loop": (routing_loop, ("subnet", "specific")),
    "acl_block": (acl_block, ("port", "destination", "bgp", "source")),
    "daemon_down": (daemon_down, ("bgpd", "ospfd")),
    "router_down": (router_down, ("power", "hung")),
}
