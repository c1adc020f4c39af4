"""The cluster lab's seed plan, stand-in kubelet and clock. No control plane runs here."""

from collections import Counter
from dataclasses import replace

import pytest

from ops_rca_scenarios.labs.cluster import fault_of, network, record
from ops_rca_scenarios.labs.cluster.clock import Clock, age
from ops_rca_scenarios.labs.cluster.events import pod_events
from ops_rca_scenarios.labs.cluster.fate import Surroundings, fate
from ops_rca_scenarios.labs.cluster.history import Life, crash_loop
from ops_rca_scenarios.labs.cluster.objects import condition, make, stamp
from ops_rca_scenarios.labs.cluster.plan import kind_of, plan
from ops_rca_scenarios.labs.cluster.programs import Need, Program, World
from ops_rca_scenarios.labs.cluster.status import pod_status
from ops_rca_scenarios.labs.cluster.view import View
from ops_rca_scenarios.labs.processes import LabError

END = 1_800_000_000
API = Program(ports=(8080,), memory=100, start_seconds=20)


@pytest.mark.parametrize("first", [0, 7, 1000])
def test_any_48_seeds_give_every_fault_and_8_healthy_clusters(first):
    seeds = range(first, first + 48)
    faults = Counter(map(fault_of, seeds))
    assert faults.pop("healthy") == 8
    assert len(faults) == 16
    assert ("healthy", "mid_rollout") in map(kind_of, seeds)


def test_every_seed_has_a_design_of_ten_or_more_workloads():
    cases = [plan(seed, END) for seed in range(192)]
    assert all(len(case.site.units) >= 10 and 3 <= len(case.site.nodes) <= 5 and case.decoys for case in cases)
    assert len({case.site.application.name for case in cases}) == 4


def test_a_seed_gives_the_same_design_again():
    assert plan(3, END).site.objects() == plan(3, END).site.objects() != plan(51, END).site.objects()


def test_a_recording_overwrites_nothing(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(LabError, match="not an empty folder"):
        record([0], tmp_path, say=print)


def pod(name="api", **container):
    spec = {"nodeName": "n1", "containers": [{"name": name, "image": f"acme/{name}:1", **container}]}
    item = make("Pod", name, "shop", {"app": name}, spec=spec, status={"podIP": "10.244.0.9"})
    item["metadata"]["uid"] = name
    return item


def run(item, program=API, others=()):
    """The pod's status and warnings after ten minutes."""
    world, life = World({"acme/api:1": program}), Life(item, "10.244.0.9", END - 600)
    life.outcomes = fate(item, life.ip, 600, Surroundings(View([item, *others]), world), life.memory)
    life.since = dict.fromkeys(life.outcomes, life.born)
    warnings = [event["message"] for event in pod_events(life, world, END) if event["type"] == "Warning"]
    return pod_status(life, "10.0.0.1", END), " ".join(warnings)


def http(path="/readyz", port=8080, **timing):
    return {"httpGet": {"path": path, "port": port}, **timing}


def test_a_sound_pod_is_ready_and_quiet():
    optional = [{"secretRef": {"name": "absent", "optional": True}}]
    status, warnings = run(pod(readinessProbe=http(), livenessProbe=http("/healthz"), envFrom=optional))
    assert condition({"status": status}, "Ready")["status"] == "True"
    assert not warnings


@pytest.mark.parametrize(
    ("container", "waiting", "warning"),
    [
        ({"image": "acme/api:2"}, "ImagePullBackOff", "docker.io/acme/api:2: not found"),
        ({"image": "acme/apy:1"}, "ImagePullBackOff", "pull access denied"),
        ({"envFrom": [{"secretRef": {"name": "db"}}]}, "CreateContainerConfigError", 'secret "db" not found'),
        ({"resources": {"limits": {"memory": "64Mi"}}}, "CrashLoopBackOff", "Back-off restarting"),
        ({"command": ["/start"]}, "CrashLoopBackOff", "no such file or directory"),
        ({"livenessProbe": http("/nope")}, "CrashLoopBackOff", "Liveness probe failed: HTTP probe failed"),
        ({"livenessProbe": http("/healthz", periodSeconds=2)}, "CrashLoopBackOff", "connection refused"),
        ({"readinessProbe": http(port=80)}, None, "10.244.0.9:80: connect: connection refused"),
    ],
)
def test_what_happens_follows_from_the_spec(container, waiting, warning):
    status, warnings = run(pod(**container))
    assert condition({"status": status}, "Ready")["status"] == "False"
    assert status["containerStatuses"][0]["state"].get("waiting", {}).get("reason") == waiting
    assert warning in warnings


def test_a_caller_is_unready_without_its_dependency():
    program = replace(API, needs=(Need("$(DB)", "unready"),))
    _, warnings = run(pod(readinessProbe=http(), env=[{"name": "DB", "value": "db:5432"}]), program)
    assert warnings == "Readiness probe failed: HTTP probe failed with statuscode: 503"


def test_the_delay_between_restarts_doubles_up_to_five_minutes():
    loops = [crash_loop(0, 1, now) for now in (5, 20, 3600)]
    assert [(loop.restarts, loop.delay) for loop in loops] == [(1, 10), (2, 20), (16, 300)]


@pytest.mark.parametrize(
    ("host", "port", "target", "denied", "failure"),
    [
        ("db", 5432, 5432, False, ""),
        ("db.shop.svc.cluster.local", 5432, 5432, False, ""),
        ("db.staging", 5432, 5432, False, "unknown"),
        ("db", 5433, 5432, False, "timeout"),
        ("db", 5432, 80, False, "refused"),
        ("db", 5432, 5432, True, "timeout"),
    ],
)
def test_calls_go_through_services_and_policies(host, port, target, denied, failure):
    service = make(
        "Service", "db", "shop", spec={"clusterIP": "10.96.0.5", "ports": [{"port": 5432, "protocol": "TCP"}]}
    )
    endpoints = [{"conditions": {"ready": True}, "targetRef": {"name": "db"}}]
    labels, ports = {"kubernetes.io/service-name": "db"}, [{"name": "", "port": target}]
    items = [pod("db"), service, make("EndpointSlice", "db-1", "shop", labels, endpoints=endpoints, ports=ports)]
    if denied:
        items.append(make("NetworkPolicy", "deny", "shop", spec={"podSelector": {}, "policyTypes": ["Ingress"]}))
    world = World({"acme/db:1": Program(ports=(5432,))})
    assert network.call(pod(), host, port, View(items), world).failure == failure


def test_ageing_moves_each_act_and_lets_old_events_expire():
    clock = Clock(END, [(END + 100, END - 86400), (END + 110, END - 600)])
    times = [stamp(END + 102), stamp(END + 113), stamp(END - 5)]
    events = [make("Event", str(n), lastTimestamp=at) for n, at in enumerate(times)]
    assert [event["lastTimestamp"] for event in age(events, clock)] == [stamp(END - 597), stamp(END - 5)]
