"""Clusters that were installed minutes ago, and snapshots that hold little history."""

import pytest

from tests.support.clusters import AGO, Objects, answer, http, shop, stamp

WRONG_PATH = "Liveness probe failed: HTTP probe failed with statuscode: 404"


def installed(objects, ago):
    for item in objects.items:
        item["metadata"]["creationTimestamp"] = stamp(ago)
    return objects


def restarted(objects, name, restarts, ago, code=1):
    """Ready again, since that many seconds."""
    status = objects.all("Pod", name)[-1]["status"]
    ended = {"exitCode": code, "reason": "Error", "startedAt": stamp(ago + 42), "finishedAt": stamp(ago + 2)}
    status["conditions"][0]["lastTransitionTime"] = stamp(ago)
    status["containerStatuses"][0].update(
        restartCount=restarts, lastState={"terminated": ended}, state={"running": {"startedAt": stamp(ago)}}
    )
    return objects


def unmapped():
    """Its addresses are built into its images."""
    objects = Objects()
    for name in ("front", "geo", "rate", "search", "profile", "user", "review", "booking", "news"):
        objects.app(name)
    return installed(objects, 3 * AGO)


def test_restarts_while_the_application_started_are_over():
    objects = restarted(installed(shop(), 120), "orders", 3, 10).event("orders", "BackOff", "Back-off restarting")
    assert answer(objects.report()) == answer(objects.report("web")) == ("no_incident",)


def test_later_restarts_of_a_pod_that_is_ready_again_are_only_suspected():
    objects = restarted(shop(), "orders", 3, 10).event("orders", "BackOff", "Back-off restarting")
    assert answer(objects.report()) == ("suspected", "orders", "crash_loop")


def test_one_restart_counts_only_if_its_cause_is_still_there():
    objects = restarted(shop().roll("orders", 60, livenessProbe=http(8080, "/nope")), "orders", 1, 2, 143)
    assert answer(restarted(shop(), "orders", 1, 2, 143).report()) == ("no_incident",)
    objects.event("orders", "Unhealthy", WRONG_PATH, ago=30, count=3)
    assert answer(objects.report()) == ("confirmed", "orders", "probe_failure")


def test_a_sandbox_that_is_killed_at_the_memory_limit():
    why = "Failed to create pod sandbox: container init was OOM-killed (memory limit too low?)"
    objects = shop().roll("orders").waiting("orders", "ContainerCreating")
    objects.event("orders", "FailedCreatePodSandBox", why)
    assert answer(objects.report()) == ("confirmed", "orders", "out_of_memory")


def test_a_file_without_events_lasts_as_long_as_the_incident():
    objects = shop().roll("orders", keeps_old=True, readinessProbe=http(9999)).unready("orders").without("Node")
    assert answer(objects.report()) == ("suspected", "orders", "probe_failure")


def test_a_slow_start_with_no_other_pod_is_suspected():
    objects = shop().roll("orders", 50).unready("orders", 50)
    objects.event("orders", "Unhealthy", "Readiness probe failed: connection refused", ago=45, count=4)
    assert answer(objects.report()) == ("suspected", "orders", "probe_failure")


@pytest.mark.parametrize("address", ["invalid-host:5432", "localhost:5432"])
def test_an_address_that_leads_nowhere_beside_a_service_that_nobody_calls(address):
    objects = shop().app("edge", env={"WEB_URL": "http://web:8080"}, has_service=False)
    objects.roll("orders", env=[{"name": "STORE_ADDR", "value": address}]).without("ReplicaSet")
    assert answer(objects.report()) == ("suspected", "orders", "wrong_address")


def test_the_one_workload_without_a_service():
    objects = unmapped()
    assert answer(objects.report()) == ("no_incident",)
    objects.items.remove(objects.all("Service", "geo")[0])
    assert answer(objects.report()) == ("suspected", "geo", "service_mismatch")


def test_what_never_ran_ranks_below_what_broke_later():
    objects = unmapped().crashing("news", ago=3 * AGO).service("rate", targetPort=1)
    objects.all("Deployment", "rate")[0]["spec"]["template"]["spec"]["containers"][0].pop("readinessProbe")
    assert answer(objects.report()) == ("suspected", "rate", "service_mismatch")


@pytest.mark.parametrize("ago", [AGO, 3 * AGO], ids=["callees are unknown", "it never ran"])
def test_a_silent_crash_is_not_confirmed(ago):
    assert answer(unmapped().crashing("geo", ago=ago).report()) == ("suspected", "geo", "crash_loop")


def test_a_silent_crash_that_came_with_a_rollout_is_confirmed():
    objects = unmapped().roll("geo", image="geo:2").crashing("geo")
    assert answer(objects.report()) == ("confirmed", "geo", "crash_loop")
