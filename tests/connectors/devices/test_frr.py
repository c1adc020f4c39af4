import pytest

from ops_rca_connectors.devices.model import NextHop


@pytest.fixture
def router(read, samples):
    return read(samples / "frr").devices[0]


def test_files_are_named_from_the_folder(router):
    assert (router.config_file, router.filter_file, router.routes_file) == (
        "configs/r1.conf",
        "configs/r1.nft",
        "routes/r1.json",
    )


def test_ports_get_their_area_and_the_defaults(router, values):
    ports = values(router.ports)
    assert ports["eth1"] == {
        "ospf_area": "0.0.0.0",
        "ospf_hello": "2",
        "ospf_dead": "8",
        "ospf_network": "broadcast",
        "ospf_passive": "yes",
        "ospf_authentication": "simple",
        "ospf_key": "1",
        "ospf_area_type": "normal",
    }
    assert router.ports[0].settings["ospf_dead"].line is None
    assert ports["eth3"] == {"shutdown": "yes"}


def test_a_port_whose_address_linux_set_is_placed_by_its_route(router, values):
    port = values(router.ports)["eth2"]
    assert (port["ospf_area"], port["ospf_area_type"], port["ospf_authentication"]) == ("0.0.0.1", "stub", "digest")
    assert "ospf_passive" not in port


def test_neighbours_inherit_from_their_group(router, values):
    neighbours = values(router.bgp.neighbours)
    assert set(neighbours) == {"eth2", "eth3", "10.0.1.2", "2001:db8:1::2"}
    assert neighbours["10.0.1.2"] == {
        "remote_as": "external",
        "local_as": "64999",
        "password": "3",
        "shutdown": "yes",
        "route_map_in": "OUT",
    }
    assert (
        neighbours["eth2"].items()
        >= {
            "route_map_in": "IN",
            "prefix_list_out": "access-list OURS",
            "other_policy_in": "PATHS",
            "max_prefix": "100",
        }.items()
    )
    assert neighbours["eth3"] == {"remote_as": "internal", "inactive": "yes"}
    assert [one.prefix for one in router.bgp.networks] == ["10.9.0.0/16", "10.0.0.0/8", "2001:db8:9::/48"]
    assert router.bgp.redistribution_maps == {"static": "OUT"}


@pytest.mark.parametrize(
    ("head", "line", "requires"),
    [
        ("frr defaults traditional", "", True),
        ("frr defaults traditional", " no bgp ebgp-requires-policy", False),
        ("frr defaults datacenter", "", False),
        ("frr defaults datacenter", " bgp ebgp-requires-policy", True),
        ("frr version 7.2.1", "", False),
    ],
)
def test_whether_a_policy_is_required(configured, head, line, requires):
    assert configured(f"{head}\nrouter bgp 1\n{line}\n").bgp.requires_policy is requires


def test_static_routes_of_other_tables_are_left_out(router):
    vias = {route.prefix: route.via for route in router.static_routes}
    assert not {"10.1.0.0/16", "10.66.0.0/16"} & set(vias)
    assert [vias[f"10.{n}.0.0/16"] for n in (5, 6, 7, 8, 9)] == ["eth2", "10.0.1.2", "", "", ""]


def test_lists_and_maps(router):
    spans = {
        name: [(r.permits, r.prefix, r.shortest, r.longest) for r in rules]
        for name, rules in router.prefix_lists.items()
    }
    assert spans["ALL"] == [(False, "10.0.0.0/8", 25, 32), (True, "0.0.0.0/0", 0, 32)]
    assert spans["access-list OURS"] == [(False, "10.9.9.0/24", 24, 24), (True, "10.0.0.0/8", 8, 32)]
    assert spans["access-list 10"] == [(True, "10.1.0.0/16", 16, 32)]
    assert [(clause.prefix_lists, clause.is_understood) for clause in router.route_maps["OUT"]] == [
        (("access-list OURS",), True),
        ((), False),
        ((), False),
    ]


def test_only_routes_in_use_are_kept(router):
    routes = {route.prefix: route for route in router.routes}
    assert routes["10.0.1.0/30"].protocol == "connected"
    assert routes["10.4.0.0/16"].via == "10.6.0.1"
    assert routes["10.4.0.0/16"].next_hops == (
        NextHop(address="10.0.2.2", port="eth2"),
        NextHop(address="10.0.1.2", port="eth1"),
    )
    assert [routes[f"10.{n}.0.0/16"].next_hops for n in (3, 7, 8, 9)] == [()] * 4
    assert routes["10.5.0.0/16"].age == 4
