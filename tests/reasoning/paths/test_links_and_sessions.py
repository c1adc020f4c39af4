"""Faults of a cable, an adjacency, a session or a whole router."""

import numpy as np
import pytest

from tests.support.routers import CORE, LANS, MODULES, Network, address, loopback, port
from tests.support.telemetry import ONSET, START, TIMES

BETA = LANS["beta"]
CE2, PE2 = address("ce2", "pe2"), address("pe2", "ce2")


def cause(report):
    assert report.verdict == "confirmed", report.unmet_rules
    return [(one.entity, one.mechanism) for one in report.root_causes]


def cut_off():
    """Nobody but its own router has beta's prefix."""
    return Network().forget(BETA, "ce1", *CORE).dead()


def without_session():
    return cut_off().session("pe2", "ce2", up=False).session("ce2", "pe2", up=False)


def flapping(net, one, other):
    for name, peer in ((one, other), (other, one)):
        net._put(
            name, "ifOperStatus", 1.0 + ((TIMES > ONSET) & (np.arange(len(TIMES)) % 4 == 1)), {"ifName": port(peer)}
        )
    return net


def test_a_link_that_traffic_was_routed_around_is_a_fact_and_no_incident(tmp_path):
    report = Network().cut("pe1", "p2", at=ONSET + 200).diagnose(tmp_path)
    assert report.verdict == "no_incident"
    assert "is down; the probes pass all the same" in report.facts[0].summary


@pytest.mark.parametrize("is_read", [True, False])
def test_a_loud_link_that_has_a_way_round_is_innocent(tmp_path, is_read):
    net = flapping(without_session(), "pe1", "p2").route("pe1", LANS["alpha"], "ce1").route("pe2", LANS["alpha"], "p1")
    net.configure("pe2", f" neighbor {CE2} shutdown", after="ebgp-requires-policy")
    net.says("pe2", f"%ADJCHANGE: neighbor {CE2}(ce2) in vrf default Down Admin. shutdown", until=ONSET + 1)
    report = (net if is_read else net.unread()).diagnose(tmp_path)
    assert cause(report) == [("pe2", "bgp_session_down")]
    assert f"no neighbor {CE2} shutdown" in report.actions[0].operation
    assert any("went down" in out.reason and out.entity in ("pe1", "p2") for out in report.ruled_out)


def test_a_flap_on_the_only_way(tmp_path):
    report = flapping(Network(), "pe2", "ce2").probes(*MODULES, share=0.4).diagnose(tmp_path)
    assert cause(report) in ([("pe2", "link_flap")], [("ce2", "link_flap")])


def test_a_port_that_was_shut_is_the_fault_of_that_end(tmp_path):
    net = cut_off().cut("pe2", "ce2").configure("ce2", " shutdown", after=f"interface {port('pe2')}")
    report = net.port_state("ce2", "pe2", up=False, metric="ifAdminStatus").diagnose(tmp_path)
    assert cause(report) == [("ce2", "port_shutdown")]
    assert "-c 'no shutdown'" in report.actions[0].operation


def test_silent_loss_shows_as_packets_sent_and_not_received(tmp_path):
    net = Network().flow("p1", "pe2", 200, arriving=160).flow("pe2", "ce2", 160).flow("ce2", "beta", 160)
    report = net.probes(*MODULES, share=0.2).diagnose(tmp_path)
    assert cause(report) == [("p1", "silent_loss")]
    assert "loses 20% of its packets" in report.headline


@pytest.mark.parametrize(("failing", "verdict"), [(("http_large",), "confirmed"), (MODULES, "unknown")])
def test_a_smaller_mtu_explains_only_a_failure_that_spares_some_traffic(tmp_path, failing, verdict):
    net = Network().gauge("pe2", "ifMtu", 1500, 1400, noise=0, ifName=port("ce2"))
    report = net.probes(*failing).diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].entity, report.candidates[0].mechanism) == (
        verdict,
        "pe2",
        "mtu_mismatch",
    )


def stuck():
    """Both of pe2's ways into the core are lost: one long ago, and one with the fault."""
    net = Network().cut("p2", "pe2", at=START).forget(BETA, "ce1", "pe1", "p1", "p2").dead()
    net.forget(f"{loopback('pe2')}/32", "pe1", "p1", "p2")
    return net.gauge("p1", "frr_ospf_neighbor_adjacencies", 1, 0, noise=0, iface=port("pe2"))


def test_of_two_ends_that_disagree_the_one_unlike_all_others_is_wrong(tmp_path):
    report = stuck().rewrite("pe2", "hello-interval 1", "hello-interval 5").diagnose(tmp_path)
    assert cause(report) == [("pe2", "ospf_adjacency_stuck")]
    assert "hello is 5 here and 1 on p1" in report.headline
    assert "-c 'ip ospf hello-interval 1'" in report.actions[0].operation


def test_lines_that_do_not_say_which_end_is_wrong_confirm_neither(tmp_path):
    where = f"{port('pe2')}:10.0.3.1"
    line = f"Packet 10.255.0.4 [Hello:RECV]: HelloInterval mismatch on {where} (expected 1, but received 5)."
    report = stuck().unread().says("p1", f"OSPF: {line}", level="WARN").diagnose(tmp_path)
    assert (report.verdict, {one.entity for one in report.candidates[:2]}) == ("unknown", {"p1", "pe2"})
    assert report.actions[0].operation.startswith("Compare the two ends")


def test_a_wrong_as_number_is_the_fault_of_the_side_that_expects_it(tmp_path):
    report = without_session().rewrite("pe2", "remote-as 65002", "remote-as 65020").diagnose(tmp_path)
    assert cause(report) == [("pe2", "bgp_session_down")]
    assert f"neighbor {CE2} remote-as 65002" in report.actions[0].operation


def test_passwords_are_compared_and_never_shown(tmp_path):
    net = without_session().configure("pe2", f" neighbor {CE2} password Tr0ub4dor-x", after="remote-as 65002")
    net.configure("ce2", f" neighbor {PE2} password c0rrect-horse", after="remote-as")
    diff = f"- neighbor {CE2} password c0rrect-horse\n+ neighbor {CE2} password Tr0ub4dor-x"
    report = net.changed("pe2", "Rotate keys", diff, ONSET - 5, "config").diagnose(tmp_path)
    assert cause(report) == [("pe2", "bgp_session_down")]
    assert "Tr0ub4dor" not in report.model_dump_json()
    assert "c0rrect" not in report.model_dump_json()


def over_the_limit(usual):
    net = without_session().configure("pe2", f"  neighbor {CE2} maximum-prefix 15", after="address-family")
    net.gauge("pe2", "frr_bgp_peer_prefixes_received_count_total", usual, 0, noise=0, peer=CE2)
    line = f"%NOTIFICATION: sent to neighbor {CE2} 6/1 (Cease/Maximum Number of Prefixes Reached) 7 bytes"
    return net.says("pe2", f"BGP: {line}", until=ONSET + 1, level="INFO")


@pytest.mark.parametrize(("usual", "culprit"), [(3, "ce2"), (20, "pe2")])
def test_the_leaker_is_the_cause_unless_the_limit_is_below_what_it_always_sent(tmp_path, usual, culprit):
    assert cause(over_the_limit(usual).diagnose(tmp_path)) == [(culprit, "prefix_limit")]


def test_a_dead_daemon_explains_the_sessions_of_its_neighbours(tmp_path):
    net = cut_off().session("ce2", "pe2", up=False).session("pe1", "pe2", up=False)
    net.configs["pe2"] = net.configs["pe2"].partition("router bgp")[0]
    report = net.gauge("pe2", "frr_collector_up", 1, 0, noise=0, collector="bgp").diagnose(tmp_path)
    assert cause(report) == [("pe2", "routing_daemon_dead")]
    assert "systemctl restart frr" in report.actions[0].operation


def test_a_router_that_every_neighbour_lost_is_dark(tmp_path):
    net = Network().forget(BETA, "ce1", "pe1", "p1", "p2").dead().unread("pe2")
    for peer in ("p1", "p2", "ce2"):
        net.cut(peer, "pe2")
    net.silence("pe2", since=ONSET)
    assert cause(net.diagnose(tmp_path)) == [("pe2", "router_dark")]


def test_with_no_probes_a_router_is_asked_about_its_neighbours(tmp_path):
    net = without_session().configure("ce2", f" neighbor {PE2} shutdown", after="ebgp-requires-policy")
    net.silence(metric="probe_success")
    net.incident |= {"title": "a customer session is down", "entity": "pe2"}
    assert cause(net.diagnose(tmp_path)) == [("ce2", "bgp_session_down")]
