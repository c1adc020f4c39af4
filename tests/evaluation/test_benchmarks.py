"""A quick sample of the scenario benchmark, and the accuracy benchmark's own arithmetic."""

from pathlib import Path

import pytest

import ops_rca_scenarios as scenarios
from benchmarks import accuracy, scenario_runs
from ops_rca.evaluation.expect import Expectation
from ops_rca.evaluation.output import explanation

SAMPLE = (
    "pool_exhaustion",
    "traffic_surge",
    "slow_dependency",
    "bad_deploy",
    "certificate_expiry",
    "rebalance_storm",
    "healthy",
    "blind_spot",
    "mtu_mismatch",
    "link_flap",
    "acl_block",
    "function_stopped",
    "network_healthy",
)


@pytest.mark.parametrize("name", SAMPLE)
def test_a_sample_meets_its_expectations(name):
    (run,) = scenario_runs.run(scenario_runs.Job(name, seed=1, perturb=False))
    assert run.grade.passed, explanation(run.grade)
    assert run.confirmed_right == run.solvable


def test_no_perturbation_brings_a_wrong_confirmation():
    runs = scenario_runs.run(scenario_runs.Job("retry_storm", seed=2, perturb=True))
    assert len(runs) == 9
    assert runs[0].confirmed_right
    assert [run.grade for run in runs if run.wrong_confirmed or run.grade.outcome == "error"] == []


def test_the_default_plan_has_300_solvable_runs_in_different_worlds():
    jobs = scenario_runs.plan(list(scenarios.NAMES), 1, scenario_runs.SEEDS, 1)
    unsolvable = ("healthy", "daily_peak", "blind_spot", "network_blind_spot", "network_healthy")
    assert len({job.seed for job in jobs if job.name not in unsolvable}) >= 300


def test_accuracy_counts_what_it_says():
    fault, healthy = accuracy.Case(Path(), frozenset("a"), False), accuracy.Case(Path(), frozenset(), True)
    results = [
        (fault, accuracy.Prediction("confirmed", ["a"], ["a"])),
        (fault, accuracy.Prediction("suspected", ["b", "a"], ["b"])),
        (fault, accuracy.Prediction("no_incident", [], [])),
        (healthy, accuracy.Prediction("confirmed", ["a"], ["a"])),
        (healthy, accuracy.Prediction("no_incident", [], [])),
    ]
    assert accuracy.row("m", results) == ["m", "1/3", "2/3", "2/3", "1/2", "1", "1/2", "1/3"]


def test_an_ablation_takes_its_part_away(tmp_path):
    folder = scenarios.simulate("retry_storm", 1, tmp_path)
    culprits = Expectation.load(folder / "expect.yaml").causes[0].entity
    case = accuracy.Case(folder, frozenset(culprits), False)
    assert accuracy.our_answer((case, "ops-rca")).blamed == culprits
    assert accuracy.our_answer((case, "no-topology")).verdict != "confirmed"
    assert (folder / "topology.json").exists()
