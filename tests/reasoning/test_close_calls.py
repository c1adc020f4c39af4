"""Simulated incidents in which a decoy or a victim is only narrowly not the cause."""

import pytest

import ops_rca_scenarios as scenarios
from ops_rca.config import Settings
from ops_rca.evaluation import runner, targets
from ops_rca.evaluation.expect import FILE_NAME, Expectation

SOLVABLE = {
    "a flap shorter than a scrape, a minute before the fault": ("mtu_unrecorded", 7000038),
    "the symptom passes with a flap and returns with the fault": ("mtu_unrecorded", 7007038),
    "the audit log has a harmless command before the harmful one": ("mtu_unrecorded", 9002038),
    "two routes from the faulty device are equally short": ("link_flap", 9001027),
    "a busy port reaches line rate with no clear rise": ("congestion", 7000031),
    "a busy port of unknown speed logs that it is full": ("congestion", 26000031),
    "a filter logs one port and starves another": ("acl_block", 7006032),
    "memory grows slightly and then runs out": ("memory_leak", 7003010),
}
DAMAGED = {
    "a flap that passed, with the true cause unobserved": ("mtu_unrecorded", 7000038, "cut_cause"),
    "retries are logged before a scrape shows the calls that fail": ("slow_dependency", 7000003, "cut_logs"),
    "only a client logs its server's lock timeouts": ("lock_contention", 7000004, "cut_logs"),
    "locks show in a five-minute scrape, after the retries": ("daily_fault", 6000020, "cut_logs"),
    "traffic comes from a failed link that the topology lacks": ("port_shutdown", 8001029, "cut_edge"),
    "the victim's own port flapped, and the faulty link is unlisted": ("mtu_unrecorded", 8002038, "cut_edge"),
    "the light goes out because the far end was shut": ("port_shutdown", 8000029, "stale"),
    "the publisher behind a busy consumer is unobserved": ("traffic_surge", 10000002, "cut_cause"),
    "a database's early clock makes its load seem its own": ("three_day_recurrence", 10003022, "skew_early"),
    "a node logs trouble while its metrics are frozen": ("bad_node", 11000023, "stale"),
    "only the broker logs the rebalances of its consumer": ("rebalance_storm", 8000007, "cut_logs"),
    "a broker logs an error while its consumer has a fault of its own": ("poison_message", 25000006, "conflict"),
}


def graded(folder, name, seed, damage=None):
    scenarios.simulate(name, seed, folder)
    expectation = Expectation.load(folder / FILE_NAME)
    perturbation = targets.choose(folder, expectation)[damage] if damage else None
    return runner.grade_bundle(name, folder, expectation, Settings(), perturbation)


@pytest.mark.parametrize("case", SOLVABLE)
def test_the_cause_is_confirmed(tmp_path, case):
    grade = graded(tmp_path, *SOLVABLE[case])
    assert (grade.verdict, grade.problems) == ("confirmed", [])


@pytest.mark.parametrize("case", DAMAGED)
def test_nobody_else_is_blamed(tmp_path, case):
    assert graded(tmp_path, *DAMAGED[case]).problems == []
