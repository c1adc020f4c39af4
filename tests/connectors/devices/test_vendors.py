import pytest

from ops_rca_connectors.devices.model import NextHop

IOS, VRP = "version 15.2\n", "#\n sysname r\n#\n"


def said(rule):
    return rule.model_dump(exclude_defaults=True, exclude={"line"})


@pytest.mark.parametrize("dialect", ["ios", "vrp"])
def test_both_vendors_give_the_same_network(read, samples, values, dialect):
    reading = read(samples / dialect)
    assert (reading.status, reading.entities) == ("complete", ("ce1", "ce2", "pe1", "pe2"))
    ce1, _, pe1, pe2 = reading.devices
    assert pe1.dialect == dialect
    core = next(port for port in pe1.ports if port.addresses == ("10.0.1.1/30",))
    assert values([core])[core.name] == values(pe2.ports)[core.name]
    assert (
        values([core])[core.name].items()
        >= {"ospf_network": "point-to-point", "ospf_dead": "40", "ospf_authentication": "digest"}.items()
    )
    assert core.settings["ospf_key"].value
    neighbours = values(pe1.bgp.neighbours)
    assert neighbours["10.255.0.2"].items() >= {"remote_as": "64600", "next_hop_self": "yes"}.items()
    assert neighbours["10.0.11.2"].items() >= {"route_map_in": "CUSTOMER-IN", "max_prefix": "20"}.items()
    assert pe1.route_maps["CUSTOMER-IN"][0].prefix_lists == ("CUSTOMER",)
    assert [(r.prefix, r.shortest, r.longest) for r in pe1.prefix_lists["CUSTOMER"]] == [("10.101.0.0/16", 16, 24)]
    assert [(one.name, one.drops_the_rest) for one in pe1.filters] == [("FROM-CUSTOMER", dialect == "ios")]
    assert [(one.prefix, one.via) for one in ce1.static_routes] == [("10.101.0.0/16", "")]
    routes = {route.prefix: route for route in pe1.routes}
    assert len(routes) == 10
    assert {hop.address for hop in routes["10.255.0.2/32"].next_hops} == {"10.0.1.2", "10.0.2.2"}
    assert routes["10.102.1.0/24"].next_hops == (NextHop(address="10.255.0.2"),)
    assert (routes["10.0.1.1/32"].protocol, routes["10.255.0.1/32"].protocol) == ("local", "connected")


@pytest.mark.parametrize("dialect", ["frr", "ios", "vrp"])
def test_every_line_has_its_number(read, samples, dialect):
    def lines(value):
        if isinstance(value, dict) and "number" in value:
            yield value
        elif isinstance(value, dict | tuple):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from lines(inner)

    for device in read(samples / dialect).devices:
        text = (samples / dialect / device.config_file).read_text().split("\n")
        for line in lines(device.model_dump(exclude={"filters"} if dialect == "frr" else None)):
            assert " ".join(text[line["number"] - 1].split()).startswith(line["text"].removesuffix("..."))


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("10 permit 10.1.0.0 0.0.255.255", {"sources": ("10.1.0.0/16",)}),
        ("10 permit 10.1.0.1 log", {"sources": ("10.1.0.1/32",)}),
        ("10 permit 10.1.0.1 0.0.0.0", {"sources": ("10.1.0.1/32",)}),
        ("10 permit 0.0.0.0 255.255.255.255", {"sources": ("0.0.0.0/0",)}),
        ("10 permit 10.0.0.1 0.255.0.0", {"is_understood": False}),
        (
            "101 permit tcp any gt 1023 host 10.0.0.1 eq www bgp",
            {
                "protocols": ("tcp",),
                "source_ports": ((1024, 65535),),
                "destinations": ("10.0.0.1/32",),
                "destination_ports": ((80, 80), (179, 179)),
            },
        ),
        ("101 permit tcp any any established log", {"protocols": ("tcp",), "is_for_replies": True}),
        ("101 permit icmp any any echo", {"protocols": ("icmp",), "icmp_types": ("echo-request",)}),
        ("101 permit 89 any any dscp cs6", {"protocols": ("ospf",), "is_understood": False}),
        ("101 permit ip object-group OURS any", {"is_understood": False}),
    ],
)
def test_ios_access_lists(configured, entry, rule):
    anywhere = {"destinations": ("0.0.0.0/0",)} if entry.startswith("101") else {}
    assert said(configured(f"{IOS}access-list {entry}\n").filters[0].rules[0]) == {"action": "accept"} | anywhere | rule


def test_ios_ports_templates_and_banners(configured, values):
    router = configured(f"""{IOS}banner exec #One line#
banner login ^C
interface Fake0
!!!!!!^C
interface Serial0/0
 mtu 4470
 ip mtu 1400
 ip address 10.0.9.1 255.255.255.0 secondary
 ip address 10.0.0.1 255.255.255.252
 ip ospf 1 area 5
 ip ospf hello-interval 5
interface Serial0/1
 vrf forwarding RED
router ospf 1
router bgp 1.10
 template peer-policy EDGE
  prefix-list OURS out
 exit-peer-policy
 network 172.16.0.0
 neighbor 10.0.0.2 inherit peer-policy EDGE
 address-family ipv4 vrf RED
  neighbor 10.6.6.6 remote-as 6
ip route 0.0.0.0 0.0.0.0 Serial0/0 10.0.0.2 200
ip route vrf RED 0.0.0.0 0.0.0.0 Null0
""")
    (port,) = router.ports
    assert port.addresses == ("10.0.0.1/30", "10.0.9.1/24")
    assert port.settings["mtu"].line.number == 8
    assert (
        values([port])[port.name].items()
        >= {"mtu": "1400", "ospf_area": "0.0.0.5", "ospf_dead": "20", "ospf_network": "point-to-point"}.items()
    )
    assert (router.bgp.asn, router.bgp.networks[0].prefix) == (65546, "172.16.0.0/16")
    assert values(router.bgp.neighbours) == {"10.0.0.2": {"prefix_list_out": "OURS"}}
    assert [route.via for route in router.static_routes] == ["10.0.0.2"]


def test_vrp_policies(configured, values):
    router = configured(f"""{VRP}acl number 2000
 rule 5 permit source 10.1.0.0 0.0.255.255
acl name WEB 3000
 rule 5 description deny the web
 rule 5 permit tcp destination 10.0.0.1 0 destination-port range 80 88
traffic classifier C operator or
 if-match acl 3000
traffic behavior B
 deny
traffic policy P
 classifier C behavior B precedence 5
interface GE1/0/1
 traffic-policy P inbound
 traffic-filter outbound acl 3000
bgp 1
 peer 10.0.0.2 as-number 2
 peer 10.0.0.2 ignore
 ipv4-family unicast
  import-route direct
  undo peer 10.0.0.2 enable
  peer 10.0.0.2 filter-policy 2000 export
#
ip ip-prefix EIGHTS index 10 permit 0.0.0.0 8
""")
    assert values(router.ports) == {"GE1/0/1": {"filter_in": "traffic-policy P", "filter_out": "WEB"}}
    assert [said(rule) for rule in router.filters[-1].rules] == [
        {"action": "drop", "protocols": ("tcp",), "destinations": ("10.0.0.1/32",), "destination_ports": ((80, 88),)}
    ]
    assert values(router.bgp.neighbours)["10.0.0.2"] == {
        "remote_as": "2",
        "shutdown": "yes",
        "inactive": "yes",
        "prefix_list_out": "access-list 2000",
    }
    assert list(router.bgp.redistributes) == ["connected"]
    assert [(r.prefix, r.shortest, r.longest) for r in router.prefix_lists["EIGHTS"]] == [("0.0.0.0/0", 8, 8)]


def test_ios_routes_that_wrap_or_take_their_mask_from_above(routed):
    routes = routed("""Gateway of last resort is 10.0.0.2 to network 0.0.0.0

O*E2  0.0.0.0/0 [110/1] via 10.0.0.2, 00:01:40, GigabitEthernet0/0
      10.0.0.0/30 is subnetted, 2 subnets
C        10.0.0.0
           is directly connected, GigabitEthernet0/0
O IA     10.0.1.0
           [110/2] via 10.0.0.2, 1d02h, GigabitEthernet0/0
B     172.16.0.0/12 [200/0], 00:00:09, Null0
S   % 192.168.0.0/24 [1/0] via 10.0.0.2
S     192.168.1.0/24 is directly connected, GigabitEthernet0/0
                     is directly connected, GigabitEthernet0/1

Routing Table: RED
C     192.168.6.0/24 is directly connected, GigabitEthernet0/6
""")
    assert list(routes) == [
        "0.0.0.0/0",
        "10.0.0.0/30",
        "10.0.1.0/30",
        "172.16.0.0/12",
        "192.168.0.0/24",
        "192.168.1.0/24",
    ]
    assert (routes["0.0.0.0/0"].age, routes["10.0.1.0/30"].age) == (100, 93600)
    assert routes["172.16.0.0/12"].next_hops == ()
    assert [hop.port for hop in routes["192.168.1.0/24"].next_hops] == ["GigabitEthernet0/0", "GigabitEthernet0/1"]


def test_vrp_verbose_routes(routed):
    def entry(prefix, protocol, hop, state, relay):
        return f"""
Destination: {prefix}
     Protocol: {protocol}        Process ID: 0
      NextHop: {hop}      Neighbour: 0.0.0.0
        State: {state} Adv       Age: 00h01m40s
 RelayNextHop: {relay}    Interface: GE1/0/1
     TunnelID: 0x0        Flags: {"D" if relay == "0.0.0.0" else "RD"}
"""

    routes = routed(
        "Routing Table : _public_\n   Destinations : 2   Routes : 3\n"
        + entry("10.0.0.0/30", "Direct", "10.0.0.1", "Active", "0.0.0.0")
        + entry("10.9.0.0/16", "ISIS-L2", "10.0.0.6", "Inactive", "0.0.0.0")
        + entry("10.9.0.0/16", "IBGP", "10.255.0.9", "Active", "10.0.0.2")
    )
    route = routes["10.9.0.0/16"]
    assert (route.protocol, route.via, route.age) == ("bgp", "10.255.0.9", 100)
    assert route.next_hops == (NextHop(address="10.0.0.2", port="GE1/0/1"),)


@pytest.mark.parametrize(("dialect", "short"), [("ios", "Gi"), ("vrp", "GE")])
def test_short_port_names_become_the_configured_ones(read, write, samples, dialect, short):
    config, table = ((samples / dialect / name).read_text() for name in ("configs/pe1.conf", "routes/pe1.txt"))
    folder = write({"configs/pe1.conf": config, "routes/pe1.txt": table.replace("GigabitEthernet", short)})
    assert read(folder).devices[0].routes == read(samples / dialect).devices[2].routes
