"""Faults that only routing tables and configurations show."""

import pytest

from tests.support.routers import CORE, LANS, NEW, Network, address, loopback, port
from tests.support.telemetry import ONSET, diagnose_folder

BETA = LANS["beta"]


def cause(report):
    assert report.verdict == "confirmed", report.unmet_rules
    return [(one.entity, one.mechanism) for one in report.root_causes]


def null_route(name="pe2", prefix=BETA):
    net = Network().configure(name, f"ip route {prefix} blackhole")
    return net.route(name, prefix, protocol="static", age=NEW).flow(name, "ce2", 1).flow("ce2", "beta", 1)


def test_a_null_route_is_quoted_with_its_repair_and_its_path(tmp_path):
    report = null_route().dead().diagnose(tmp_path)
    assert cause(report) == [("pe2", "route_blackhole")]
    assert f"-c 'no ip route {BETA} blackhole'" in report.actions[0].operation
    assert f'"ip route {BETA} blackhole" (configs/pe2.conf, line 4)' in report.facts[1].summary
    path = report.root_causes[0].path
    assert [hop.entity for hop in path] == ["alpha", "ce1", "pe1", "p1", "pe2", "ce2", "beta"]
    assert [(hop.in_port, hop.ending) for hop in path if hop.faulty] == [(port("p1"), "discarded")]


def test_the_way_back_is_walked_too(tmp_path):
    net = Network().configure("pe1", f"ip route {LANS['alpha']} Null0")
    report = net.route("pe1", LANS["alpha"], protocol="static", age=NEW).dead().diagnose(tmp_path)
    assert cause(report) == [("pe1", "route_blackhole")]
    assert any("replies to alpha" in item.summary for item in report.evidence)


def test_one_equal_cost_branch_is_enough(tmp_path):
    net = Network().configure("p2", f"ip route {BETA} blackhole").route("p2", BETA, protocol="static", age=NEW)
    report = net.probes("icmp", "http_large").diagnose(tmp_path)
    assert cause(report) == [("p2", "route_blackhole")]
    assert any("one of 2 equal-cost branches" in item.summary for item in report.evidence)


def test_a_discard_route_for_other_addresses_is_innocent(tmp_path):
    net = null_route().configure("pe1", "ip route 10.2.0.128/25 blackhole")
    net.route("pe1", "10.2.0.128/25", protocol="static", age=NEW)
    net.changed("pe1", "Discard abuse", "+ip route 10.2.0.128/25 blackhole", kind="config")
    report = net.dead().diagnose(tmp_path)
    assert cause(report) == [("pe2", "route_blackhole")]
    assert all(action.kind != "rollback" for action in report.actions)


def test_a_route_that_the_probes_pass_anyway_is_no_incident(tmp_path):
    assert null_route().flow("pe2", "ce2", 200).flow("ce2", "beta", 200).diagnose(tmp_path).verdict == "no_incident"


def test_a_route_that_was_there_while_the_probes_passed_is_not_confirmed(tmp_path):
    report = null_route().route("pe2", BETA, protocol="static").dead().diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].entity) == ("unknown", "pe2")


def test_a_loop_is_the_fault_of_the_static_route_in_it(tmp_path):
    net = Network().configure("pe2", f"ip route {BETA} {address('p1', 'pe2')}")
    report = net.route("pe2", BETA, "p1", protocol="static", age=NEW).dead().diagnose(tmp_path)
    assert cause(report) == [("pe2", "routing_loop")]
    assert "p1 > pe2 > p1" in report.headline


def test_a_hijack_is_the_fault_of_the_announcer(tmp_path):
    net = Network().configure("p2", "  network 10.2.0.0/25", after="address-family")
    net.configure("p2", "ip route 10.2.0.0/25 blackhole").route("p2", "10.2.0.0/25", protocol="static", age=NEW)
    net.route("pe1", "10.2.0.0/25", "p2", age=NEW).route("ce1", "10.2.0.0/25", "pe1", age=NEW)
    net.silence(metric="probe_success")
    report = net.probes("icmp", "http_small", "http_large", "tcp_sip", target="10.2.0.9").diagnose(tmp_path)
    assert cause(report) == [("p2", "route_hijack")]
    assert "no network 10.2.0.0/25" in report.actions[0].operation


def filtered(name, peer, direction, *entries):
    net = Network().configure(name, "\n".join(f"ip prefix-list EDGE seq {5 * n} {e}" for n, e in enumerate(entries, 1)))
    applied = f"  neighbor {net.peer_address(name, peer)} prefix-list EDGE {direction}"
    return net.configure(name, applied, after="address-family").dead()


@pytest.mark.parametrize(
    ("name", "peer", "direction", "lacking"),
    [("pe2", "ce2", "in", ("ce1", *CORE)), ("ce2", "pe2", "out", ("ce1", *CORE)), ("pe1", "ce1", "out", ("ce1",))],
)
def test_a_missing_route_is_traced_back_to_the_line_that_drops_it(tmp_path, name, peer, direction, lacking):
    net = filtered(name, peer, direction, "deny 10.2.0.0/16 le 24", "permit 10.0.0.0/8 le 24")
    report = net.forget(BETA, *lacking).diagnose(tmp_path)
    assert cause(report) == [(name, "prefix_filter")]
    assert '"ip prefix-list EDGE seq 5 deny 10.2.0.0/16 le 24"' in report.facts[1].summary


def test_a_list_that_no_longer_permits_the_prefix_gets_a_line_that_does(tmp_path):
    report = filtered("pe2", "ce2", "in", "permit 10.3.0.0/24").forget(BETA, "ce1", *CORE).diagnose(tmp_path)
    assert cause(report) == [("pe2", "prefix_filter")]
    assert f"ip prefix-list EDGE permit {BETA}" in report.actions[0].operation


def test_a_prefix_that_its_own_router_does_not_announce(tmp_path):
    net = Network().rewrite("ce2", f"  network {BETA}\n", "").forget(BETA, "ce1", *CORE)
    assert cause(net.dead().diagnose(tmp_path)) == [("ce2", "prefix_withdrawn")]


def test_a_route_that_is_lost_for_no_reason_that_was_read_stays_unknown(tmp_path):
    report = Network().forget(BETA, "ce1", *CORE).dead().diagnose(tmp_path)
    assert report.verdict == "unknown"
    assert "ce1 has no route" in report.unknowns[0].summary


def test_a_clear_way_points_at_the_destination(tmp_path):
    report = Network().dead().diagnose(tmp_path)
    assert (report.verdict, report.unknowns[0].entity) == ("unknown", "beta")


def test_of_two_new_filter_rules_the_one_whose_counter_rises_is_the_cause(tmp_path):
    net = Network().filter("pe1", "tcp dport 2369 counter drop").filter("pe2", "tcp dport 5000-5100 counter drop")
    for name, rate in (("pe1", 0), ("pe2", 3)):
        net.counter(name, "nftables_rule_packets", 0, rate, action="drop", chain="guard")
        net.changed(name, f"Harden {name}", "+" + net.filters[name].splitlines()[3], kind="config")
    report = net.probes("tcp_sip").diagnose(tmp_path)
    assert cause(report) == [("pe2", "acl_block")]
    assert [action.operation for action in report.actions if action.kind == "rollback"] == [
        'Roll back the config "Harden pe2" on pe2'
    ]


@pytest.mark.parametrize(("rule", "is_guilty"), [("tcp dport 3389 counter drop", False), ("counter drop", True)])
def test_an_edit_about_one_port_does_not_explain_lost_pings(tmp_path, rule, is_guilty):
    net = Network().counter("pe2", "nftables_rule_packets", 0, 3, action="drop", chain="guard").dead().unread()
    report = net.changed("pe2", "Tighten the filter", f"+{rule}", kind="firewall").diagnose(tmp_path)
    assert report.candidates[0].entity == "pe2"
    assert (report.verdict == "confirmed") == is_guilty
    assert any(action.kind == "rollback" for action in report.actions) == is_guilty


def test_a_rule_that_the_traffic_only_may_meet_is_not_confirmed(tmp_path):
    report = Network().filter("pe2", "tcp dport 5000-5100 drop").probes("tcp_sip").diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].entity) == ("unknown", "pe2")


def test_a_rule_behind_one_that_accepts_drops_nothing(tmp_path):
    net = Network().filter("pe2", f"ip saddr {LANS['alpha']} accept", f"ip daddr {BETA} drop")
    assert net.dead().diagnose(tmp_path).unknowns[0].entity == "beta"


def test_files_alone_suspect_what_stops_the_traffic_that_the_title_names(tmp_path):
    net = null_route()
    net.incident |= {"title": "ce1 cannot reach 10.2.0.9", "entity": "ce1"}
    net.edges = []
    folder = net.write(tmp_path)
    (folder / "metrics.csv").unlink()
    report = diagnose_folder(folder)
    assert (report.verdict, report.candidates[0].entity) == ("suspected", "pe2")
    assert [hop.entity for hop in report.candidates[0].path][:4] == ["ce1", "pe1", "p1", "pe2"]


def test_with_no_tables_vanishing_packets_ask_for_the_table(tmp_path):
    report = null_route().unread().dead().diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].entity) == ("unknown", "pe2")
    assert report.actions[0].operation.startswith("Read the routing table of pe2")
    assert any("No routing tables were read" in note for note in report.notes)


def test_with_no_tables_a_change_that_discards_confirms_it(tmp_path):
    net = null_route().unread().changed("pe2", "Ticket 7", f"+ip route {BETA} blackhole", ONSET - 5, "config")
    assert cause(net.dead().diagnose(tmp_path)) == [("pe2", "route_blackhole")]


def test_a_session_between_loopbacks_fails_where_the_way_to_the_loopback_does(tmp_path):
    net = Network().cut("p1", "pe2").cut("p2", "pe2", at=ONSET - 2000).forget(BETA, "ce1", "pe1", "p1", "p2")
    net.forget(f"{loopback('pe2')}/32", "pe1", "p1", "p2").session("pe1", "pe2", up=False)
    report = net.dead().diagnose(tmp_path)
    assert cause(report) == [("p1", "link_down")]
    assert any("leaves no backup" in fact.summary for fact in report.facts)
