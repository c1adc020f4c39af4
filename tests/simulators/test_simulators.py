"""The simulators, checked without the engine."""

import csv
import json
from collections import defaultdict
from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest

import ops_rca_scenarios as scenarios
from ops_rca.evaluation.expect import Expectation
from ops_rca_scenarios.network import faults as network_faults
from ops_rca_scenarios.network.forwarding import LARGE, SMALL
from ops_rca_scenarios.network.layout import Network
from ops_rca_scenarios.network.layout import Shape as NetworkShape
from ops_rca_scenarios.services import faults, hard_cases
from ops_rca_scenarios.services.system import Shape, SimulatedSystem
from ops_rca_scenarios.timeline import Timeline

SEED = 3


def run_system(fault, seed=SEED, **shape):
    system = SimulatedSystem(seed, Shape(**shape))
    fault(system)
    system.run()
    return system


def run_network(fault, **shape):
    network = Network(SEED, NetworkShape(**shape))
    truth = fault(network)
    network.run()
    return network, truth


def first(condition):
    assert condition.any()
    return int(np.argmax(condition))


@pytest.mark.parametrize("name", scenarios.NAMES)
def test_the_truth_fits_the_telemetry(name, tmp_path):
    scenario = scenarios.SCENARIOS[name]
    recording, truth = scenario.run(SEED)
    (tmp_path / "expect.yaml").write_text(truth.to_yaml(scenario.description))
    expectation = Expectation.load(tmp_path / "expect.yaml")

    twin = scenarios.SCENARIOS[scenario.twin]
    assert twin.symptom == scenario.symptom
    assert twin.name != name
    measured = {series.entity for series in recording.series}
    written = {record["entity"] for record in recording.lines + recording.changes}
    linked = {frozenset((edge["from"], edge["to"])) for edge in recording.edges}
    assert recording.incident["entity"] in measured
    assert not set(expectation.must_list_as_unknown) & (measured | written)
    if expectation.verdict == ["confirmed"]:
        for cause in expectation.causes:
            assert cause.entity[0] in measured & written
            assert (cause.path[0], cause.path[-1]) == (cause.entity[0], recording.incident["entity"])
            assert all(frozenset(link) in linked for link in pairwise(cause.path))
    assert all(np.isfinite(series.values).all() for series in recording.series)
    assert name not in json.dumps(recording.incident)


@pytest.mark.parametrize("name", ["retry_storm", "link_flap"])
def test_a_seed_fixes_every_byte(name, tmp_path):
    def files(seed, folder):
        return {path.name: path.read_bytes() for path in scenarios.simulate(name, seed, tmp_path / folder).iterdir()}

    once = files(1, "a")
    assert once == files(1, "b")
    assert once["topology.json"] != files(2, "c")["topology.json"]


def test_the_files_keep_to_the_bundle_format(tmp_path):
    folder = scenarios.simulate("retry_storm", SEED, tmp_path)
    incident = json.loads((folder / "incident.json").read_text())
    start, end = (datetime.fromisoformat(incident[key]).timestamp() for key in ("start", "end"))
    samples = defaultdict(list)
    with (folder / "metrics.csv").open() as file:
        for row in csv.DictReader(file):
            at, value = float(row.pop("timestamp")), float(row.pop("value"))
            samples[tuple(row.values())].append((at, value))
    for (_, metric, *_), points in samples.items():
        times, values = np.array(points).T
        assert (np.diff(times) > 0).all()
        assert times[0] < start < end >= times[-1] or metric == "app_build_info"
        if metric.endswith(("_total", "_sum", "_bucket")):
            assert (np.diff(values) >= 0).all(), metric
    for line in (folder / "logs.jsonl").read_text(encoding="utf-8").splitlines():
        assert set(json.loads(line)) == {"timestamp", "entity", "level", "message"}


def test_the_retry_storm_answers_the_three_questions():
    system = run_system(faults.retry_storm)
    database = system.database
    assert database["connections"].max() < 0.7 * database.max_connections
    assert database["refused"].max() == 0
    slow = first(database["latency"] > 3 * database.query_time)
    assert first(system.consumer["retries"] > 5) < slow < first(system.job["lag"] > 45)
    assert system.job.pool["timeouts"][-1] > 0


def test_in_its_twin_the_limit_is_reached_and_the_server_refuses():
    database = run_system(faults.pool_exhaustion).database
    assert database["connections"][-1] == database.max_connections - database.reserved
    assert database["refused"][-1] > 1


def test_the_loop_outlives_its_trigger_only_with_a_tight_timeout():
    def with_the_usual_timeout(system):
        hard_cases.trigger_gone(system)
        system.consumer.timeout, system.consumer.slots = 5, 30

    stuck, recovered = run_system(hard_cases.trigger_gone), run_system(with_the_usual_timeout)
    assert stuck.partner["latency"][-1] < 0.5
    assert stuck.consumer["done"][-1] < 1
    assert recovered.queue["backlog"][-1] < 10


def test_the_recurrence_spares_the_days_before_the_change():
    system = run_system(hard_cases.three_day_recurrence, days=5, tick=60, bystanders=2)
    late = system.recording.times[system.job["lag"] > 120]
    assert set(np.round((system.onset - late) / 86_400)) == {0, 1, 2}


def test_only_the_pods_on_the_bad_node_are_slow():
    system = run_system(hard_cases.bad_node, replicas=4, nodes=4)
    slow = {pod.node for pod in system.backend.pods + system.second_backend.pods if pod["own"][-1] > 0.3}
    assert [node.speed < 1 for node in slow] == [True]


@pytest.mark.parametrize(("equal_cost", "delivered"), [(False, 0), (True, 0.5)])
def test_a_low_mtu_loses_only_large_packets_on_its_own_path(equal_cost, delivered):
    network, truth = run_network(network_faults.mtu_mismatch, equal_cost=equal_cost)
    assert network.site.delivered[LARGE][-1] == pytest.approx(delivered, abs=0.01)
    assert network.site.delivered[SMALL][-1] == pytest.approx(1)
    assert network.sites[1].delivered[LARGE][-1] == pytest.approx(1)
    culprits = truth.causes[0].entities
    assert {line["level"] for line in network.recording.lines if line["entity"] in culprits} <= {"INFO", "NOTICE"}


def test_a_lost_session_moves_traffic_to_the_protection_path_which_overflows():
    network, _ = run_network(network_faults.bgp_session_down, equal_cost=False)
    working, protection = (route.links[-2].far for route in network.site.routes)
    assert working.carried.out_bps[0] > 0 == working.carried.out_bps[-1]
    assert protection.carried.out_discards[0] == 0 < protection.carried.out_discards[-1]


def test_a_misspelt_setting_or_name_is_an_error(tmp_path):
    with pytest.raises(AttributeError):
        Timeline().set(0, Timeline(), timeuot=1)
    with pytest.raises(ValueError, match="no scenario is called 'storm'"):
        scenarios.simulate("storm", 1, tmp_path)
