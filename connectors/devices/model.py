"""What a device is set to do, and where it sends packets, in no vendor's terms.

Only what is named here leaves a configuration file, and no line that holds a secret is among it.
"""

from typing import Literal

from ops_rca_connectors.query import Frozen

Dialect = Literal["frr", "ios", "vrp"]
PortSetting = Literal[
    "shutdown",  # "yes"
    "mtu",
    "ospf_area",  # dotted; from the port's own line or from a `network` statement. Absent where OSPF does not run.
    "ospf_hello",
    "ospf_dead",
    "ospf_network",  # "point-to-point", "broadcast", ...
    "ospf_passive",  # "yes"
    "ospf_authentication",  # "none", "simple" or "digest"
    "ospf_key",
    "ospf_mtu_ignore",  # "yes"
    "ospf_area_type",  # "normal", "stub" or "nssa"
    "filter_in",  # the name of a filter
    "filter_out",
]
NeighbourSetting = Literal[
    "remote_as",  # a number, "internal" or "external"
    "local_as",
    "shutdown",  # "yes"
    "inactive",  # "yes": not activated for IPv4 unicast
    "passive",  # "yes"
    "password",
    "update_source",
    "reflector_client",  # "yes"
    "next_hop_self",  # "yes"
    "default_originate",  # "yes"
    "max_prefix",  # absent if it only warns
    "route_map_in",
    "route_map_out",
    "prefix_list_in",
    "prefix_list_out",
    "other_policy_in",  # a policy of a kind that is not modelled, such as an AS path filter
    "other_policy_out",
]


class Line(Frozen):
    """A line of a configuration, without its indentation. A secret in it reads `...`."""

    text: str
    number: int
    under: tuple[str, ...] = ()  # the lines that it is nested in, outermost first


class Setting(Frozen):
    """With no line, it is the vendor's default.

    The value of a key or password is a number that equal secrets of one folder share, or empty if it is stored in a
    form that cannot be compared.
    """

    value: str
    line: Line | None = None


class Port(Frozen):
    name: str
    addresses: tuple[str, ...] = ()  # such as 10.0.3.2/30
    settings: dict[PortSetting, Setting] = {}


class Neighbour(Frozen):
    """A BGP neighbour, with what it inherits from its group."""

    address: str  # or the port's name, for an unnumbered session
    settings: dict[NeighbourSetting, Setting] = {}


class Statement(Frozen):
    """A line about one prefix: a static route, or a prefix or aggregate that BGP is to announce."""

    prefix: str
    line: Line
    via: str = ""  # a static route's next hop or port; empty if it discards


class Bgp(Frozen):
    asn: int
    line: Line
    neighbours: tuple[Neighbour, ...] = ()
    networks: tuple[Statement, ...] = ()
    redistributes: dict[str, Line] = {}  # by protocol: static, connected, ospf
    redistribution_maps: dict[str, str] = {}  # by protocol, the route map that its routes must pass
    requires_policy: bool = False  # an external session with no policy passes nothing (RFC 8212)
    shutdown: Line | None = None


class PrefixRule(Frozen):
    permits: bool
    prefix: str
    shortest: int
    longest: int
    line: Line


class MapClause(Frozen):
    """It applies if any of its prefix lists permits the route, or if it has none."""

    permits: bool
    line: Line
    prefix_lists: tuple[str, ...] = ()
    is_understood: bool = True  # False if it also matches on something else, calls another map, or goes on


class FilterRule(Frozen):
    """A condition that is empty holds for every packet."""

    action: Literal["accept", "drop", "jump", "goto", "return"]
    line: Line
    target: str = ""  # the filter to jump or go to
    handle: int | None = None  # by which nftables deletes the rule; only `nft -a` lists it
    sources: tuple[str, ...] = ()  # prefixes
    destinations: tuple[str, ...] = ()
    protocols: tuple[str, ...] = ()  # in lower case: tcp, udp, icmp, ospf
    source_ports: tuple[tuple[int, int], ...] = ()  # ranges, with both ends
    destination_ports: tuple[tuple[int, int], ...] = ()
    icmp_types: tuple[str, ...] = ()  # as nftables spells them: echo-request, destination-unreachable
    in_ports: tuple[str, ...] = ()  # may end in *
    out_ports: tuple[str, ...] = ()
    is_for_replies: bool = False  # it matches only packets of connections that are established
    is_for_requests: bool = False  # it matches only packets that open a connection
    is_understood: bool = True  # False if it has a further condition, so that it may or may not match


class Filter(Frozen):
    """An access list, or a chain of nftables. Rules that only count or log are left out."""

    name: str  # a chain's is `FAMILY TABLE CHAIN`
    line: Line
    rules: tuple[FilterRule, ...] = ()
    hook: str | None = None  # of nftables: prerouting, input, forward, output, postrouting
    drops_the_rest: bool = False
    is_nftables: bool = False


class NextHop(Frozen):
    """With no address, the destination is on the port's own link. With no port, the address is looked up in turn."""

    address: str | None = None
    port: str | None = None


class Route(Frozen):
    """A route that is in use. With no next hop, it discards."""

    prefix: str
    protocol: str  # in lower case: connected, local, static, kernel, ospf, isis, bgp
    next_hops: tuple[NextHop, ...] = ()
    via: str | None = None  # the next hop as announced, where that had to be resolved
    age: float | None = None  # seconds


class Device(Frozen):
    name: str
    dialect: Dialect = "frr"
    config_file: str | None = None  # None if its configuration was not given
    filter_file: str | None = None  # where its nftables rules were read
    routes_file: str | None = None  # None if its routing table was not given
    ports: tuple[Port, ...] = ()
    static_routes: tuple[Statement, ...] = ()
    bgp: Bgp | None = None
    runs_ospf: bool = False
    prefix_lists: dict[str, tuple[PrefixRule, ...]] = {}  # each in the order in which it is tried
    route_maps: dict[str, tuple[MapClause, ...]] = {}
    filters: tuple[Filter, ...] = ()
    routes: tuple[Route, ...] = ()  # of the default VRF
