"""The routers' configurations before anything is changed."""

import hashlib
from dataclasses import dataclass

from ops_rca_scenarios.labs.carrier import layout
from ops_rca_scenarios.labs.carrier.layout import BACKBONE, CUSTOMER_SPACE, PROVIDER_AS, REFLECTORS, Link, Site

# Slow enough to survive a busy machine, and fast enough to expire well before the complaint.
HELLO, DEAD, KEEPALIVE, HOLD = 2, 8, 4, 12
PREFIX_LIMIT = 8
BLOCKED_PORT = 1900


@dataclass(frozen=True)
class Habits:
    """Harmless ways in which one seed's network differs from another's."""

    seed: int
    mtu_ignore: bool
    mute_unreachables: bool
    # An edge router with a session for a customer who is not yet connected.
    waiting_edge: str | None

    def secret(self, purpose: str) -> str:
        return hashlib.sha256(f"{self.seed} {purpose}".encode()).hexdigest()[:14]


def description(router: str, link: Link) -> str:
    far = link.far(router)
    role = "BB" if link.cost else "LAN" if far.device in layout.HOSTS else "CUST" if router in BACKBONE else "WAN"
    return f"{role}: {far.device} [{far.name}]"


def branches(site: Site) -> list[str]:
    """A customer's internal routes: more than its provider accepts."""
    return [f"{site.net(2)}.{16 * place}/28" for place in range(14)]


def frr(router: str, habits: Habits) -> str:
    lines = [
        f"hostname {router}",
        "log stdout informational",
        "log record-priority",
        "log timestamp precision 3",
        f"password {habits.secret('vty')}",
        f"enable password {habits.secret('enable')}",
        *_interfaces(router, habits),
    ]
    site = next((site for site in layout.SITES if router in (site.edge, site.gateway)), None)
    lines += _gateway(site, habits) if site and router not in BACKBONE else _backbone(router, site, habits)
    return "\n".join(lines) + "\n"


def _interfaces(router: str, habits: Habits) -> list[str]:
    lines = ["interface lo", f"ip address {layout.loopback(router)}/32"]
    lines += ["ip ospf area 0", "exit"] if router in BACKBONE else ["exit"]
    for link in layout.links_of(router):
        port = link.near(router)
        lines += [
            f"interface {port.name}",
            f"description {description(router, link)}",
            f"ip address {port.address}/{link.prefix_length}",
        ]
        if link.cost:
            lines += [
                "ip ospf network point-to-point",
                f"ip ospf cost {link.cost}",
                f"ip ospf hello-interval {HELLO}",
                f"ip ospf dead-interval {DEAD}",
                "ip ospf authentication message-digest",
                f"ip ospf message-digest-key 1 md5 {habits.secret('ospf')}",
                *(["ip ospf mtu-ignore"] if habits.mtu_ignore else []),
                "ip ospf area 0",
            ]
        lines.append("exit")
    return lines


def _bgp(router: str, asn: int) -> list[str]:
    return [
        f"router bgp {asn}",
        f"bgp router-id {layout.loopback(router)}",
        "bgp log-neighbor-changes",
        f"timers bgp {KEEPALIVE} {HOLD}",
    ]


def _neighbor(peer: str, asn: int, *settings: str) -> list[str]:
    return [f"neighbor {peer} {setting}" for setting in (f"remote-as {asn}", "timers connect 3", *settings)]


def _backbone(router: str, site: Site | None, habits: Habits) -> list[str]:
    policy: list[str] = []
    sessions = [
        "neighbor IBGP peer-group",
        *_neighbor("IBGP", PROVIDER_AS, "update-source lo", f"password {habits.secret('ibgp')}"),
        *(
            f"neighbor {layout.loopback(peer)} peer-group IBGP"
            for peer in BACKBONE
            if (peer in REFLECTORS) != (router in REFLECTORS)
        ),
    ]
    family = [f"neighbor IBGP {'route-reflector-client' if router in REFLECTORS else 'next-hop-self'}"]
    if site and site.gateway != router:
        peer, tag = layout.access(site).far(router).address, site.tag
        allowed = CUSTOMER_SPACE if site == layout.UNFILTERED else site.block
        policy = [
            f"ip prefix-list PL-{tag} seq 10 permit {allowed} le 28",
            f"ip prefix-list PL-EXPORT seq 10 permit {CUSTOMER_SPACE} le 25",
            f"route-map RM-{tag}-IN permit 100",
            f"match ip address prefix-list PL-{tag}",
            "set local-preference 200",
            f"set community {PROVIDER_AS}:{site.octet}",
            "exit",
            "route-map RM-CUST-OUT permit 100",
            "match ip address prefix-list PL-EXPORT",
            "exit",
        ]
        sessions += _neighbor(peer, site.asn, f"description {site.gateway}", f"password {habits.secret(tag)}")
        family += [
            f"neighbor {peer} soft-reconfiguration inbound",
            f"neighbor {peer} maximum-prefix {PREFIX_LIMIT}",
            f"neighbor {peer} route-map RM-{tag}-IN in",
            f"neighbor {peer} route-map RM-CUST-OUT out",
        ]
    elif site:
        family.append(f"network {site.lan}")
    if router == habits.waiting_edge:
        sessions += _neighbor("100.64.200.2", 65377, "description gw-halcyon")
    return [
        *policy,
        "router ospf",
        f"ospf router-id {layout.loopback(router)}",
        "log-adjacency-changes detail",
        "exit",
        *_bgp(router, PROVIDER_AS),
        *sessions,
        "address-family ipv4 unicast",
        *family,
    ]


def _gateway(site: Site, habits: Habits) -> list[str]:
    peer = layout.access(site).far(site.gateway).address
    return [
        f"ip route {site.net(1)}.0/24 blackhole 250",
        *(f"ip route {branch} {site.net()}.254" for branch in branches(site)),
        f"ip prefix-list OURS seq 10 permit {site.block} le 32",
        "route-map FROM-ISP deny 10",
        "match ip address prefix-list OURS",
        "exit",
        "route-map FROM-ISP permit 20",
        "exit",
        "route-map TO-ISP permit 10",
        *([] if site == layout.UNFILTERED else ["match ip address prefix-list OURS"]),
        "exit",
        *_bgp(site.gateway, site.asn),
        *_neighbor(peer, PROVIDER_AS, f"description {site.edge}", f"password {habits.secret(site.tag)}"),
        "address-family ipv4 unicast",
        f"network {site.lan}",
        f"network {site.net(1)}.0/24",
        f"neighbor {peer} route-map FROM-ISP in",
        f"neighbor {peer} route-map TO-ISP out",
    ]


def nft(habits: Habits) -> str:
    mute = 'icmp type destination-unreachable counter drop comment "no ip unreachables"'
    return f"""table inet guard {{
    chain to_router {{
        type filter hook input priority 0; policy accept;
        tcp dport 23 counter drop comment "no telnet"
        udp dport 161 ip saddr != 172.31.9.0/24 counter drop comment "snmp from the NOC only"
    }}
    chain transit {{
        type filter hook forward priority 0; policy accept;
        ip saddr {{ 192.168.0.0/16, 169.254.0.0/16 }} counter drop comment "martians"
        udp dport {{ {BLOCKED_PORT}, 11211 }} counter drop comment "amplifiers"
        tcp dport {{ 135, 445 }} counter drop comment "worms"
    }}
    chain from_router {{
        type filter hook output priority 0; policy accept;
        {mute if habits.mute_unreachables else ""}
    }}
}}
"""
