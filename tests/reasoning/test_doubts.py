"""The map and the clocks may be wrong, and some entities go unseen."""

import pytest

from ops_rca.agent.settings import Budget, LoopSettings
from ops_rca.report.wording import say
from tests.support.built import System, answer
from tests.support.built_faults import bad_deploy, failing_api, full_database, healthy, network, retrying, slow_store
from tests.support.telemetry import ONSET, START


def slow_api_and_store(*chains):
    """api logs that it is slow, so it would be confirmed if the store were out of the question."""
    system = System(*chains).well("web", "api", "store").slow("web").slow("api")
    return system.says("api", "slow request {n}", level="WARN")


def test_with_a_healthy_stranger_the_last_sick_entity_is_confirmed():
    assert answer(slow_api_and_store("web>api").report()) == ("confirmed", "api")


def test_a_missing_edge_does_not_confirm_the_victim():
    report = slow_api_and_store("web>api").slow("store").report()
    assert report.verdict in ("suspected", "unknown")
    assert report.unmet_rules == [say("rule.edge", origin="api", entity="store")]


def test_an_edge_the_wrong_way_round_does_not_confirm_the_victim():
    report = slow_api_and_store("web>api", "store>api").slow("store", at=ONSET - 90).report()
    assert report.verdict in ("suspected", "unknown")
    assert say("rule.edge", origin="api", entity="store") in report.unmet_rules


def test_an_edge_that_was_observed_is_not_doubted():
    system = slow_api_and_store("web>api", "store>api").slow("store", at=ONSET - 90)
    assert answer(system.says("store", "call to api timed out").report()) == ("confirmed", "api")


def test_a_cause_that_can_only_be_its_own_needs_no_complete_map():
    assert answer(bad_deploy().well("mailer").failing("mailer").report()) == ("confirmed", "api")


@pytest.mark.parametrize(("lead", "verdict"), [(120, "suspected"), (420, "confirmed")])
def test_order_between_two_clocks_must_hold_by_more_than_the_skew(lead, verdict):
    system = full_database().says("worker", "task {n} failed, retrying", ONSET - lead, level="WARN", every=1)
    report = system.slow("worker", at=ONSET + 60).report()
    assert answer(report) == (verdict, "worker")
    assert report.unmet_rules == [say("rule.clock", origin="worker", entity="db")] * (verdict == "suspected")


def test_a_blind_spot_behind_the_leader_is_unknown_and_says_what_to_measure():
    report = slow_store().edge("store", "disks").report()
    assert (report.verdict, report.unknowns[0].entity) == ("unknown", "disks")
    assert "disks" in report.unknowns[0].next_step
    assert report.actions[0].entity == "disks"


def test_without_the_culprits_telemetry_its_caller_is_not_blamed():
    report = slow_store().without("store").says("api", "slow request {n}", level="WARN").report()
    assert (report.verdict, report.unknowns[0].entity) == ("unknown", "store")


def test_a_blind_spot_does_not_matter_behind_a_cause_that_can_only_be_its_own():
    assert answer(bad_deploy().without("store").report()) == ("confirmed", "api")


def test_a_callee_that_nobody_calls_any_more_is_quiet_and_not_blind():
    system = slow_store().edge("store", "disks").gauge("disks", "up", 1, noise=0).load("disks", 0)
    system.says("disks", "read block {n}", ONSET - 3000, ONSET, level="INFO")
    assert answer(system.report()) == ("confirmed", "store")


def test_with_no_signal_for_the_symptom_the_answer_is_unknown():
    report = System("web>api").well("api").report()
    assert (report.verdict, report.unknowns[0].entity) == ("unknown", "web")
    assert report.unknowns[0].next_step


def test_an_entity_that_only_others_speak_of_is_not_confirmed():
    system = System("web>pay", "job>pay", title="requests fail").well("web", "job").failing("web")
    system.says("web", "call to pay returned 503").counter("job", "http_client_errors_total", 0, 10, peer="pay")
    report = system.report()
    assert answer(report) == ("suspected", "pay")
    assert report.unmet_rules == [say("rule.itself_unobserved", entity="pay")]


def test_an_entity_that_waits_for_something_unnamed_is_not_blamed():
    report = failing_api().says("api", "upstream request timed out").report()
    assert (report.verdict, report.unmet_rules) == ("unknown", [say("rule.outward", entity="api")])


def test_a_store_at_which_locks_are_only_held_is_not_blamed():
    system = failing_api().says("api", "query on store timed out after 3000 ms")
    report = system.gauge("store", "pg_locks_count", 2, 60).report()
    assert (report.verdict, report.unmet_rules) == ("unknown", [say("rule.unknown_holder", entity="store")])


def test_an_entity_whose_load_no_known_user_sends_is_not_blamed():
    report = slow_store().load("store", 200).report()
    assert (report.verdict, report.unmet_rules) == ("unknown", [say("rule.unknown_sender", entity="store")])


def test_an_entity_that_was_never_seen_well_leads_but_is_not_accused():
    system = failing_api().failing("web", 0.8, at=START).failing("api", 0.8, at=START)
    report = system.says("api", "request {n} failed", START, every=2).report()
    assert answer(report) == ("unknown", "api")
    assert report.unmet_rules == [say("rule.no_baseline", entity="api")]


def test_a_full_database_is_not_confirmed_while_retries_may_have_come_first():
    report = retrying(full_database()).report()
    assert report.verdict in ("suspected", "unknown")
    assert report.unmet_rules == [say("rule.clock", origin="db", entity="worker")]


def test_a_store_that_is_slow_under_more_load_is_not_confirmed_if_retries_were_seen_a_scrape_earlier():
    system = slow_store().edge("worker", "store").well("worker").load("store", 200)
    report = retrying(system, at=ONSET - 15).report()
    assert report.verdict in ("suspected", "unknown")
    assert report.unmet_rules == [say("rule.clock", origin="store", entity="worker")]


def test_a_refused_certificate_that_names_no_peer_is_suspected_and_not_confirmed():
    report = failing_api().says("api", "x509: certificate has expired").report()
    assert answer(report) == ("suspected", "api")
    assert report.unmet_rules == [say("rule.whose_certificate", entity="api")]


def test_a_clock_that_is_late_does_not_put_the_cause_after_its_effect():
    system = (
        healthy().slow("web").slow("api").slow("store").says("store", "slow request {n}", ONSET + 150, level="WARN")
    )
    for row in system.metrics:
        row["timestamp"] += 150 * (row["entity"] == "store")
    assert answer(system.report()) == ("confirmed", "store")


def test_traffic_that_left_a_port_which_the_map_lacks_leaves_the_cause_unknown():
    system = network().counter("r2", "ifHCOutOctets", 1e6, ifName="eth0")
    assert answer(system.counter("r1", "ifOutDiscards", 0, 50, ifName="eth1").report()) == ("suspected", "r1")
    report = system.counter("r1", "ifHCOutOctets", 1e6, 1e3, ifName="eth5").report()
    assert report.verdict == "unknown"
    assert say("rule.unlisted_port", entity="r1", port="eth5") in report.unmet_rules


def test_a_spent_budget_confirms_nothing():
    """Three rounds read api's metrics and its change, which would be enough."""
    report = bad_deploy().report(settings=LoopSettings(budget=Budget(rounds=3)))
    assert answer(report) == ("suspected", "api")
    assert report.unmet_rules == [say("rule.cut_short")]
