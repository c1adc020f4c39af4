"""A call can fail on the way to the entity that it names."""

import pytest

from tests.support.built import System, answer, facts, ranked, rollbacks
from tests.support.built_faults import HARMLESS, failing_api
from tests.support.telemetry import ONSET, START

UNRESOLVED = "GET http://store.internal:7000/items: Could not resolve host: store.internal"
ZONE_EDIT = "-store A 10.0.0.7\n-ledger A 10.0.0.9"
FORWARDED = "1798380268.688 118 10.0.0.2 TCP_{} 303 GET http://api.maps.example/tiles/{{n}} - HIER_DIRECT/10.9.0.1"


def with_resolver():
    system = failing_api().edge("api", "names").says("api", UNRESOLVED)
    return system.counter("names", "coredns_dns_requests_total", 30)


def test_a_name_that_stops_resolving_points_at_the_resolver_that_dropped_it():
    system = with_resolver().changed("api", *HARMLESS, at=ONSET - 20).changed("names", "Prune the zone", ZONE_EDIT)
    report = system.report()
    assert answer(report) == ("confirmed", "names")
    assert ["Prune the zone" in one for one in rollbacks(report)] == [True]


def test_a_wrong_name_in_the_callers_own_change_stays_with_the_caller():
    system = with_resolver().changed("api", "Move to the new store", "-STORE_HOST=depot\n+STORE_HOST=store")
    assert answer(system.changed("names", *HARMLESS).report()) == ("confirmed", "api")


def test_timing_alone_does_not_confirm_a_caller_whose_lookups_fail():
    assert answer(failing_api().says("api", UNRESOLVED).changed("api", *HARMLESS).report()) == ("suspected", "api")


def behind_a_relay(*chains):
    system = System(*chains, title="requests fail").well("web").failing("web")
    system.says("web", "GET http://api.maps.example/tiles/{n} returned 403").gauge("egress", "up", 1, noise=0)
    system.says("egress", FORWARDED.format("MISS/200"), START, ONSET, level="INFO")
    return system.says("egress", FORWARDED.format("DENIED/403"), level="INFO")


@pytest.mark.parametrize("chain", ["web>egress>maps", "web"], ids=["by the map", "by its log"])
def test_a_relay_that_just_changed_is_suspected_before_the_third_party(chain):
    assert "maps" in ranked(behind_a_relay(chain).report())[0]
    report = behind_a_relay(chain).changed("egress", "Tidy the list", "-allow .maps.example\n+allow maps").report()
    assert answer(report) == ("suspected", "egress")
    assert "TCP_DENIED/403" in facts(report, "error")


@pytest.mark.parametrize(
    ("summary", "first"), [("Apply the baseline firewall", "vm"), ("Add an operator's key", "store")]
)
def test_a_host_is_on_the_way_only_if_its_change_can_stop_packets(summary, first):
    system = failing_api().without("store").edge("store", "vm", "runs_on").gauge("vm", "node_load1", 1)
    system.gauge("store", "probe_success", 1, 0, noise=0).gauge("store", "process_open_fds", 20)
    system.says("api", "connect to store:7000 timed out").changed("vm", summary, kind="config")
    assert ranked(system.report())[0] == first
