"""Each of the six rules alone keeps a case from being confirmed."""

import pytest

from ops_rca.report.wording import say
from tests.support.built import System, answer
from tests.support.built_faults import KEY_ERROR, failing_api, healthy, slow_store
from tests.support.telemetry import ONSET


def assert_only(report, rule, **values):
    assert report.verdict in ("suspected", "unknown")
    assert report.root_causes == []
    assert report.unmet_rules == [say(f"rule.{rule}", **values)]


def test_a_case_that_meets_all_six_is_confirmed():
    report = slow_store().report()
    assert (answer(report), report.unmet_rules) == (("confirmed", "store"), [])


def test_rule_1_a_fault_without_the_symptom_is_not_confirmed():
    report = healthy().slow("store").says("store", "slow request {n}", level="WARN").report()
    assert report.verdict in ("suspected", "unknown")
    # With no symptom there is no chain to it either, so this rule never fails alone.
    assert report.unmet_rules[0] == say("rule.no_symptom")


def test_rule_2_a_link_needs_a_declared_or_observed_edge():
    def case(*chains):
        return System(*chains, title="requests fail").well("web", "api").failing("web").failing("api")

    assert answer(case("web>api").says("api", KEY_ERROR).report()) == ("confirmed", "api")
    assert_only(case("web", "api").says("api", KEY_ERROR).report(), "guessed_edge", cause="api", effect="web")


def test_rule_2_a_cause_does_not_come_after_its_effect():
    report = failing_api().failing("api", at=ONSET + 150).says("api", KEY_ERROR, ONSET + 150).report()
    assert_only(report, "late", cause="api", effect="web")


def test_rule_2_a_fault_that_no_chain_joins_to_the_symptom_is_not_confirmed():
    system = System("web>api", "mailer>smtp", title="requests fail").well("web", "api", "mailer", "smtp")
    system.gauge("web", "http_request_duration_p95_seconds", 0.05, 0.12).failing("mailer", 0.9)
    system.says("mailer", KEY_ERROR, every=1).gauge("mailer", "cpu_usage", 0.1, 3).changed("mailer", "Release 3")
    report = system.report()
    assert "mailer" not in [cause.entity for cause in report.root_causes]
    assert report.verdict != "confirmed"


@pytest.mark.parametrize(("connections", "is_disputed"), [(100, False), (40, True)])
def test_rule_3_two_sources_must_not_disagree(connections, is_disputed):
    system = System("web>db", title="requests fail").well("web").failing("web").postgres("db", connections)
    report = system.says("db", "FATAL: sorry, too many clients already").report()
    if is_disputed:
        assert_only(report, "conflict", entity="db")
        assert "40" in report.conflicts[0].summary
    else:
        assert answer(report) == ("confirmed", "db")


def test_rule_4_an_open_rival_blocks_it():
    system = System("web>api", "web>search", title="requests fail").well("web", "api", "search")
    report = system.failing("web").failing("api", 0.25).failing("search", 0.25).says("api", KEY_ERROR).report()
    assert_only(report, "rivals", entities=["search"])


def test_rule_4_a_guessed_edge_does_not_show_a_rival_to_be_an_effect():
    """As above, but api has a callee, so search could be a proxy in front of api. Nothing shows that it is."""
    system = failing_api().edge("web", "search").well("search")
    report = system.failing("api", 0.25).failing("search", 0.25).says("api", KEY_ERROR).report()
    assert report.verdict in ("suspected", "unknown")


def test_rule_4_a_rival_that_is_too_small_for_the_harm_does_not():
    report = slow_store().edge("api", "search").well("search").slow("search", 0.12).report()
    assert answer(report) == ("confirmed", "store")


def test_rule_5_an_unobserved_dependency_could_be_the_origin():
    assert answer(slow_store().edge("store", "disks").well("disks").report()) == ("confirmed", "store")
    assert_only(slow_store().edge("store", "disks").report(), "unobserved", entity="disks")


@pytest.mark.parametrize("lost", ["metrics", "logs"])
def test_rule_6_one_kind_of_source_only_suspects(lost):
    system = slow_store().without("store", "logs") if lost == "logs" else slow_store().slow("store", 0.05)
    report = system.report()
    assert answer(report)[0] != "confirmed"
    assert say("rule.one_source", entity="store") in report.unmet_rules


def test_rule_6_alone():
    report = failing_api().report()
    assert_only(report, "one_source", entity="api")
    assert answer(report) == ("suspected", "api")


def test_rule_6_a_line_as_frequent_in_quiet_time_is_no_second_source():
    report = slow_store().says("store", "slow request {n}", ONSET - 3000, ONSET, level="WARN").report()
    assert_only(report, "one_source", entity="store")


def test_rule_6_one_observer_is_not_two_sources():
    system = System("web>api", title="requests fail").well("web").failing("web")
    system.counter("web", "http_client_errors_total", 0, 10, peer="api").says("web", "call to api returned 503")
    system.says("api", "GET /items/{n} 200", ONSET - 3000, level="INFO", every=30)
    assert_only(system.report(), "one_source", entity="api")
    assert answer(system.well("api").failing("api").report()) == ("confirmed", "api")
