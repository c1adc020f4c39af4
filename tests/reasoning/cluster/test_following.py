"""Which of several broken things is the cause, and when nothing is."""

import json

import pytest

from ops_rca.agent.settings import GuardPolicy, LoopSettings
from ops_rca.api.diagnosis import prepare
from ops_rca.api.running import investigate
from ops_rca_connectors.cluster.source import open_cluster_file
from tests.support.built import System
from tests.support.clusters import AGO, WEEKS, answer, shop
from tests.support.diagnosed import diagnosed_bundle
from tests.support.telemetry import ONSET

FULL = "2 Insufficient memory"
UNWELL = "Readiness probe failed: HTTP probe failed with statuscode: 503"


def unwell(objects, *names):
    for name in names:
        objects.unready(name, AGO - 20).event(name, "Unhealthy", UNWELL, ago=AGO - 20)
    return objects


def cannot_pull(objects, name, ago=AGO, keeps_old=False):
    objects.roll(name, ago, keeps_old, image="x:2").waiting(name, "ImagePullBackOff", ago=ago)
    return objects.event(name, "Failed", 'Failed to pull image "x:2": not found', ago=ago)


@pytest.mark.parametrize("entity", [None, "web", "orders", "shop", "shop/web"])
def test_callers_that_are_not_ready_are_symptoms(entity):
    report = unwell(shop().pending("db", FULL), "orders", "web").report(entity)
    assert answer(report) == ("confirmed", "db", "unschedulable")
    assert {one.entity: one.status for one in report.candidates}["orders"] == "symptom"


def test_a_crash_for_want_of_a_service_is_a_symptom():
    objects = shop().service("db", targetPort=5433).crashing("orders", message="dial tcp db:5432: connection refused")
    assert answer(objects.report()) == ("suspected", "db", "service_mismatch")


def test_a_crash_that_names_its_own_wrong_address():
    objects = shop().roll("orders", env=[{"name": "DB_HOST", "value": "pg-main"}])
    objects.crashing("orders", message="lookup pg-main: no such host")
    assert answer(objects.report()) == ("confirmed", "orders", "wrong_address")


def test_a_program_that_says_it_is_unwell_is_not_confirmed():
    assert answer(unwell(shop(), "orders").report()) == ("suspected", "orders", "probe_failure")


def test_two_unrelated_faults_confirm_neither_unless_one_is_asked_about():
    objects = cannot_pull(shop().pending("db", FULL), "catalog")
    assert objects.report().verdict == "suspected"
    assert answer(objects.report("orders")) == ("confirmed", "db", "unschedulable")


def noisy():
    objects = cannot_pull(shop(), "mailer", WEEKS).app("legacy").crashing("legacy", ago=3000, restarts=6000)
    objects.add("Service", "gone", spec={"selector": {"app": "gone"}, "ports": [{"port": 80}]})
    return objects.within("kube-system").app("metrics-server").crashing("metrics-server").within("shop")


def test_what_is_old_or_the_platforms_is_background():
    report = noisy().report()
    assert report.verdict == "no_incident"
    assert "mailer" in [fact.entity for fact in report.facts]
    assert answer(noisy().pending("db", FULL).report()) == ("confirmed", "db", "unschedulable")
    assert answer(noisy().report("mailer")) == ("confirmed", "mailer", "image_pull_failure")


def test_a_rollout_under_way_is_healthy():
    objects = shop().roll("orders", 20, keeps_old=True, image="x:2").unready("orders", 20)
    objects.event("orders", "Unhealthy", "Readiness probe failed: connect: connection refused", ago=15, count=2)
    assert answer(objects.report()) == answer(objects.report("web")) == ("no_incident",)


def test_a_stuck_rollout_does_not_explain_a_callers_harm():
    objects = cannot_pull(shop(), "orders", keeps_old=True)
    assert answer(objects.report()) == ("confirmed", "orders", "image_pull_failure")
    assert answer(objects.report("web")) == ("suspected", "orders", "image_pull_failure")


@pytest.mark.parametrize(("updated", "verdict"), [(0, "suspected"), (1, "no_incident")])
def test_a_pause_counts_if_it_holds_a_change_back(updated, verdict):
    objects = shop()
    [deployment] = objects.all("Deployment", "orders")
    paused = {"type": "Progressing", "status": "Unknown", "reason": "DeploymentPaused"}
    deployment["spec"]["paused"] = True
    deployment["status"] |= {"replicas": 1, "updatedReplicas": updated, "conditions": [paused]}
    report = objects.report()
    assert report.verdict == verdict
    assert any("rollout resume deployment/orders" in one.operation for one in report.actions) == (not updated)


@pytest.mark.parametrize(("entity", "title"), [(None, "the shop is slow"), ("web", "web returns 5xx errors")])
def test_ready_pods_say_nothing_of_latency_or_errors(entity, title):
    report = shop().report(entity, title)
    assert report.verdict == "unknown"
    assert any("does not show latency or errors" in one.summary for one in report.unknowns)


def test_a_namesake_in_another_namespace_is_another_entity():
    objects = shop().within("staging").app("db", 5432).pending("db", FULL)
    assert answer(objects.report()) == ("confirmed", "staging/db", "unschedulable")
    assert answer(objects.report("web")) == ("no_incident",)


def test_names_are_quoted_in_commands():
    report = shop().app("a;b $(x)").crashing("a;b $(x)", 137, "OOMKilled").report()
    assert "'deployment/a;b $(x)'" in report.actions[0].operation


def test_what_the_guard_forbids_is_neither_read_nor_missing():
    settings = LoopSettings(guard=GuardPolicy(deny_entities=("db",)))
    report = unwell(shop().pending("db", FULL), "orders").report(settings=settings)
    assert answer(report) == ("suspected", "orders", "probe_failure")
    assert "Insufficient" not in report.model_dump_json()


def test_secrets_in_messages_are_redacted():
    report = shop().crashing("orders", message="fatal: bad dsn postgres://app:s3cr3t-pass@10.1.2.3/x").report()
    assert "s3cr3t-pass" not in report.model_dump_json()


def joined(system, objects, folder):
    incident, connectors, *_ = prepare(bundle=system.write(folder / "bundle"))
    return investigate(incident, [*connectors, *open_cluster_file(objects.write(folder / "k.json"))], journal=False)


def services(title="web fails"):
    return System("web>orders>db", "web>catalog", title=title).well("web", "orders", "catalog")


def test_a_callers_errors_confirm_a_state(tmp_path):
    system = services().failing("web").says("web", "connect to orders:8080 failed: connection refused")
    report = joined(system, shop().service("orders", targetPort=9090), tmp_path)
    assert answer(report) == ("confirmed", "orders", "service_mismatch")


@pytest.mark.parametrize("name", ["mailer", "db"])
def test_a_defect_does_not_displace_what_telemetry_shows(name, tmp_path):
    system = services().failing("web").failing("catalog").changed("catalog", "release 7")
    system.says("catalog", "Unhandled exception: KeyError: 'price'")
    report = joined(system, cannot_pull(shop(), name), tmp_path)
    assert report.candidates[0].entity == "catalog"
    assert name in [fact.entity for fact in report.facts]


def test_scaled_to_zero_from_metrics_alone():
    system = services().failing("web").says("web", "connect to orders:8080 failed: connection refused")
    system.gauge("orders", "kube_deployment_spec_replicas", 3, 0, ONSET, noise=0, namespace="shop")
    report = system.report()
    assert answer(report) == ("confirmed", "orders", "scaled_to_zero")
    assert "kubectl -n shop scale deployment/orders --replicas=3" in report.actions[0].operation


def test_an_idle_workload_that_is_scaled_to_zero_is_no_incident():
    system = services().gauge("catalog", "kube_deployment_spec_replicas", 3, 0, ONSET, noise=0)
    assert system.report().verdict == "no_incident"


def test_claims_about_a_cluster(tmp_path):
    why = 'secret "stripe" not found'
    objects = shop().roll("orders").waiting("orders", "CreateContainerConfigError", why)
    (tmp_path / "incident.json").write_text(json.dumps(System("web", title="web is down").incident))
    unwell(objects.event("orders", "Failed", f"Error: {why}"), "web").write(tmp_path / "kubernetes.json")
    found = diagnosed_bundle(tmp_path, ["orders"])
    expected = {
        "orders is missing a secret": "supported",
        "orders 缺少 secret": "supported",
        "orders is the cause": "supported",
        "orders cannot pull its image": "refuted",
        "catalog is missing a secret": "refuted",
        "web is the cause": "symptom",
    }
    assert {claim: found.verify(claim).result for claim in expected} == expected


@pytest.mark.parametrize("line", ["chown: /data: Operation not permitted", "schema is at version 7, and 9 is needed"])
def test_a_crash_is_quoted_from_its_log(line, tmp_path):
    system = services("something is wrong").says("db", "starting", level="INFO", until=ONSET + 60)
    report = joined(system.says("db", line, level="INFO", every=90), shop().crashing("db"), tmp_path)
    assert answer(report)[1:] == ("db", "crash_loop")
    assert any(line in one.summary for one in (*report.facts, *report.evidence))
