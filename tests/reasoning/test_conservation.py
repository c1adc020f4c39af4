"""Harm is followed to where it is left over, and a cause must be large enough in real units."""

import pytest

from tests.support.built import System, answer, ranked, status
from tests.support.built_faults import bad_deploy, healthy, slow_store
from tests.support.telemetry import ONSET


def test_entities_that_only_pass_harm_on_are_symptoms():
    report = slow_store().report()
    assert report.root_causes[0].route == ["store", "api", "web"]
    assert [status(report, entity) for entity in ("api", "web")] == ["symptom", "symptom"]


@pytest.mark.parametrize(("usual", "now", "origin"), [(3e-6, 3e-4, "api"), (0.001, 0.04, "api"), (0.5, 2.4, "store")])
def test_seconds_are_explained_by_seconds_and_not_by_a_ratio(usual, now, origin):
    report = healthy().slow("web").slow("api").slow("store", now, usual=usual).report()
    assert ranked(report)[0] == origin


def test_microseconds_at_a_cache_explain_no_failed_request():
    report = bad_deploy().slow("store", 32e-6, usual=3e-6).report()
    assert answer(report) == ("confirmed", "api")


@pytest.mark.parametrize(("share", "origin"), [(0.02, "api"), (0.5, "store")])
def test_a_few_failures_do_not_explain_many(share, origin):
    system = System("web>api>store", title="requests fail").well("web", "api", "store")
    assert ranked(system.failing("web").failing("api").failing("store", share).report())[0] == origin


def test_a_cpu_that_leaves_zero_does_not_outweigh_latency():
    report = healthy().slow("web").slow("api").gauge("store", "cpu_usage", 0.00001, 0.004).report()
    assert ranked(report)[0] == "api"


def test_slowness_becomes_failures_further_up():
    system = System("web>api>store", title="requests fail").well("web", "api", "store").failing("web").failing("api")
    report = system.slow("store", 5).says("store", "slow request {n}", level="WARN").report()
    assert answer(report) == ("confirmed", "store")


def test_harm_comes_from_the_host_that_its_victims_share():
    system = System("web>api", "web>search").well("web", "api", "search").slow("web").slow("api").slow("search")
    system.edge("api", "node", "runs_on").edge("search", "node", "runs_on")
    report = system.gauge("node", "cpu_usage_percent", 10, 100, noise=0).report()
    assert answer(report) == ("suspected", "node")
    assert [status(report, entity) for entity in ("api", "search")] == ["symptom", "symptom"]


def test_failures_on_many_routes_add_up():
    system = System("web>api", title="requests fail").well("web").failing("web").says("api", "request {n} failed")
    for route in "abcdefghijkl":
        system.counter("api", "http_requests_total", 2, 1.15, status="200", route=route)
        system.counter("api", "http_requests_total", 0, 0.85, status="500", route=route)
    assert answer(system.report()) == ("confirmed", "api")


def test_a_callee_that_was_slow_long_before_yields_to_one_that_began_with_the_harm():
    system = slow_store().edge("api", "search").well("search").slow("search", 3, at=ONSET - 280)
    assert ranked(system.report())[0] == "store"


@pytest.mark.parametrize(("is_changed", "first"), [(True, "db"), (False, "api")])
def test_a_store_with_no_times_explains_slowness_by_its_cpu_only_after_a_change(is_changed, first):
    system = System("web>api>db").well("web", "api").slow("web").slow("api").postgres("db")
    system.counter("db", "process_cpu_seconds_total", 0.3, 6)
    assert ranked((system.changed("db", "Migration 31") if is_changed else system).report())[0] == first
