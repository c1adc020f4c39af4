"""Errors are testimony: they are about whom they name."""

import pytest

from tests.support.built import System, answer, facts, ranked, rollbacks
from tests.support.built_faults import KEY_ERROR, failing_api, network
from tests.support.telemetry import END, ONSET, START


def unmapped_shop():
    """No edge is declared. `kv` is a Redis at 10.0.3.7 and is down."""
    system = System("web", title="requests fail").well("web", "search").failing("web")
    system.gauge("kv", "redis_up", 1, 0, noise=0, instance="10.0.3.7:6379")
    return system.gauge("kv", "redis_connected_clients", 12, instance="10.0.3.7:6379")


@pytest.mark.parametrize(
    "error",
    [
        "connect to 10.0.3.7:6379: connection refused",
        "dial tcp kv:6379: connection refused",
        "redis.exceptions.ConnectionError: Connection closed by server.",
    ],
    ids=["address", "name", "product"],
)
def test_an_error_points_at_the_callee_and_shows_the_edge(error):
    report = unmapped_shop().says("web", error).report()
    assert answer(report) == ("confirmed", "kv")
    assert ("kv", "web") in [(item.entity, item.observer) for item in report.evidence if item.source_kind == "logs"]


def test_an_error_that_names_nobody_shows_no_edge():
    assert unmapped_shop().says("web", "request {n} failed").report().verdict != "confirmed"


def test_an_exception_is_about_its_observer():
    report = failing_api().says("api", KEY_ERROR).slow("store", 0.2).report()
    assert answer(report) == ("confirmed", "api")


def test_a_third_party_that_is_only_named_can_be_suspected():
    report = failing_api().says("api", "POST https://api.payfast.example/v1/charges returned 503").report()
    assert answer(report) == ("suspected", "api.payfast.example")


def test_timeouts_while_the_callee_is_as_fast_as_ever_point_back_at_the_caller():
    report = failing_api().says("api", "call to store timed out after 20 ms").report()
    assert ranked(report)[0] == "api"
    assert report.verdict != "confirmed"


def test_timeouts_point_at_a_callee_that_is_slow():
    report = failing_api().says("api", "call to store timed out after 1000 ms").slow("store").report()
    assert answer(report) == ("confirmed", "store")


def test_a_caller_that_gives_up_too_soon_is_the_origin_though_its_callee_complains():
    system = failing_api().says("api", "call to store timed out after 20 ms")
    system.failing("store").says("store", "write response {n}: broken pipe")
    report = system.changed("api", "Fail fast", "-store_timeout_ms: 2000\n+store_timeout_ms: 20").report()
    assert answer(report) == ("confirmed", "api")
    assert "Fail fast" in rollbacks(report)[0]


def test_an_address_that_nobody_used_before_points_back_at_the_caller():
    system = failing_api().says("api", "connect to 10.9.9.9:7001: connection refused")
    report = system.changed("api", "Move the store", "-store_url: store:7000\n+store_url: 10.9.9.9:7001").report()
    assert answer(report) == ("confirmed", "api")


def turned_away():
    system = System("web>db", title="requests fail").well("web").failing("web").postgres("db")
    system.says("db", 'FATAL: password authentication failed for user "shop"')
    return system.says("web", 'psycopg.OperationalError: password authentication failed for user "shop"')


@pytest.mark.parametrize("side", ["web", "db"])
def test_a_refusal_points_at_the_side_that_changed(side):
    report = turned_away().changed(side, "Rotate credentials", "-password_version: 1\n+password_version: 2").report()
    assert answer(report) == ("confirmed", side)


def test_a_refusal_with_no_change_stays_between_both_sides():
    report = turned_away().counter("db", "pg_login_failures_total", 0, 10).report()
    assert report.verdict in ("suspected", "unknown")
    assert any("web" in rule and "db" in rule for rule in report.unmet_rules)


def test_an_error_that_the_hosts_full_disk_brings_about_is_about_the_host():
    system = failing_api().edge("api", "node", "runs_on").says("api", "write /data/wal: No space left on device")
    system.gauge("node", "node_filesystem_avail_bytes", 4e10, 0, noise=0)
    assert answer(system.gauge("node", "node_filesystem_size_bytes", 1e11, noise=0).report()) == ("confirmed", "node")


def test_a_broker_that_rebalances_a_group_speaks_of_its_consumer():
    system = System("billing>kafka", title="billing lags").well("billing").gauge("kafka", "up", 1, noise=0)
    system.says("kafka", "Preparing to rebalance group billing in state PreparingRebalance", level="INFO")
    assert answer(system.gauge("billing", "consumer_lag_seconds", 2, 300).report()) == ("confirmed", "billing")


def test_a_port_that_goes_dark_speaks_of_a_far_end_that_reports_nothing():
    report = network().gauge("r1", "ifOperStatus", 1, 2, noise=0, ifName="eth1").report()
    assert answer(report) == ("suspected", "r2")


def test_time_lost_on_the_way_to_every_callee_is_the_callers():
    system = System("web>api", "web>search", "web>store").well("web", "api", "search", "store").slow("web")
    for callee in ("api", "search", "store"):
        ends = {"client": "web", "server": callee}
        system.gauge("web", "traces_service_graph_request_client_seconds_p95", 0.06, 0.7, **ends)
        system.gauge("web", "traces_service_graph_request_server_seconds_p95", 0.05, **ends)
    assert answer(system.report()) == ("suspected", "web")


def test_failed_calls_that_name_nobody_point_at_the_one_callee_that_is_unseen():
    report = failing_api().edge("api", "pay").says("api", "upstream request timed out").report()
    assert answer(report) == ("suspected", "pay")


def test_a_refused_connection_that_names_nobody_points_at_the_callee_that_is_down():
    system = failing_api().without("store").gauge("store", "up", 1, 0, noise=0)
    assert answer(system.says("api", "ConnectionRefusedError: Connection refused").report()) == ("confirmed", "store")


def test_an_answer_from_a_url_names_who_gave_it():
    report = failing_api().says("api", "IOException: HTTP 503 from https://api.payfast.example/v1/charges").report()
    assert answer(report) == ("suspected", "api.payfast.example")


@pytest.mark.parametrize(("is_cleared", "is_blamed"), [(False, True), (True, False)])
def test_an_alarm_lasts_until_it_is_cleared(is_cleared, is_blamed):
    system = failing_api().says("store", "memory resource limit alarm set on node a", ONSET - 90, ONSET - 89, "WARN")
    if is_cleared:
        system.says("store", "memory resource limit alarm cleared on node a", ONSET - 80, ONSET - 79, "WARN")
    assert (ranked(system.report())[0] == "store") == is_blamed


def test_a_callee_that_the_same_statement_always_named_is_background():
    system = failing_api().edge("web", "ads").well("ads").says("api", KEY_ERROR)
    system.says("web", "Server error for url https://api/v1/items/{n}", until=END - 6, every=4)
    report = system.says("web", "Server error for url https://ads/v1/items/{n}", START + 25, every=26).report()
    assert answer(report) == ("confirmed", "api")
    assert "ads" not in ranked(report)


@pytest.mark.parametrize(("changed", "first"), [("web", "web"), ("store", "api")])
def test_a_health_check_that_fails_after_its_own_change_points_at_the_checker(changed, first):
    system = System("web>api>store", title="requests fail").well("web", "api", "store").failing("web")
    system.gauge("web", "varnish_backend_up", 1, 0, noise=0, backend="api").says("api", "Not Found: /hz", level="WARN")
    assert ranked(system.changed(changed, "Align with the template").report())[0] == first


def test_with_no_map_unnamed_timeouts_point_at_the_store_where_calls_pile_up():
    system = System("web", title="requests fail").well("web").failing("web").postgres("db", connections=70)
    report = system.says("web", "timed out waiting for data").report()
    assert ranked(report)[0] == "db" and report.verdict != "confirmed"


def test_a_servers_fault_in_its_own_words_is_about_the_one_dependency_with_no_telemetry():
    system = System("web>api>db", title="requests fail").well("web", "api").failing("web").failing("api")
    report = system.says("api", "query {n} failed: Error 1114 (HY000): The table 'items' is full").report()
    assert answer(report) == ("suspected", "db")


def test_an_old_line_is_not_quoted_for_the_surge_of_a_longer_statement():
    system = System("web>api", "web>store", title="requests fail").well("web", "api", "store").failing("web")
    system.says("web", "GET failed: 10.0.0.1:80 timed out", START + 100, START + 110)
    system.says("web", "GET account failed: 10.0.0.2:80 timed out")
    quoted = facts(system.report(), "error")
    assert "10.0.0.2" in quoted and "10.0.0.1" not in quoted
