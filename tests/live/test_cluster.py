"""Against a real API server, controller manager and scheduler, read with the role that is shipped."""

import time
from pathlib import Path

import pytest
import yaml

from ops_rca_connectors.cluster import live
from ops_rca_connectors.cluster.source import open_cluster_context, open_cluster_file
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import States, Window
from ops_rca_scenarios.labs.cluster.control_plane import control_plane, is_installed
from tests.support.clusters import answer, diagnose
from tests.support.needs import missing

ROLE = Path(__file__).parents[2] / "deploy" / "kubernetes-role.yaml"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    if not is_installed():
        missing("Kubernetes is not installed")
    with control_plane(tmp_path_factory.mktemp("cluster")) as plane:
        plane.add_node("node-a", 4, "8Gi", labels={"disk": "hdd"})
        plane.add_node("node-b", 64, "8Gi", {"pool": "batch"}, [{"key": "batch", "effect": "NoSchedule"}])
        plane.kubectl("apply", "-f", str(ROLE))
        yield plane


def sign_in(plane, account, folder, monkeypatch):
    config = yaml.safe_load(plane.kubeconfig.read_text())
    config["users"][0]["user"]["token"] = plane.kubectl("create", "token", account).strip()
    (folder / "kubeconfig").write_text(yaml.safe_dump(config))
    monkeypatch.setenv("KUBECONFIG", str(folder / "kubeconfig"))


def state(*namespaces):
    return open_cluster_context("lab", namespaces=namespaces)[0].read(States(window=Window(start=0, end=1)))


def placed(kind, name, namespace, **spec):
    group = "apps/v1" if kind == "Deployment" else "v1"
    return {"apiVersion": group, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def deployment(namespace, cpu="100m", **pod):
    container = {"name": "main", "image": "api:1", "resources": {"requests": {"cpu": cpu}}}
    template = {"metadata": {"labels": {"app": "api"}}, "spec": {"containers": [container], **pod}}
    return placed("Deployment", "api", namespace, selector={"matchLabels": {"app": "api"}}, template=template)


CLAIM = {"storageClassName": "fast", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
CASES = {
    "large": ([deployment("large", "16")], "api", "unschedulable", "16 cpu"),
    "picky": ([deployment("picky", nodeSelector={"disk": "ssd"})], "api", "unschedulable", "disk=ssd"),
    "barred": ([deployment("barred", nodeSelector={"pool": "batch"})], "api", "unschedulable", "batch:NoSchedule"),
    "nameless": ([deployment("nameless", serviceAccountName="gone")], "api", "missing_reference", "gone"),
    "diskless": (
        [
            placed("PersistentVolumeClaim", "data", "diskless", **CLAIM),
            deployment("diskless", volumes=[{"name": "d", "persistentVolumeClaim": {"claimName": "data"}}]),
        ],
        "api",
        "volume_unbound",
        "no storage class fast",
    ),
    "full": (
        [placed("ResourceQuota", "team", "full", hard={"requests.cpu": "50m"}), deployment("full")],
        "full",
        "quota_exceeded",
        "ResourceQuota team",
    ),
    "bounded": (
        [
            placed("LimitRange", "floor", "bounded", limits=[{"type": "Container", "min": {"cpu": "1"}}]),
            deployment("bounded"),
        ],
        "bounded",
        "quota_exceeded",
        "LimitRange",
    ),
}


@pytest.mark.parametrize("namespace", CASES)
def test_the_control_planes_own_words(namespace, plane, tmp_path, monkeypatch):
    objects, entity, mechanism, words = CASES[namespace]
    plane.kubectl("create", "namespace", namespace)
    plane.apply(objects)
    sign_in(plane, "ops-rca", tmp_path, monkeypatch)
    for _ in range(20):
        report = diagnose(open_cluster_context("lab", namespaces=(namespace,)), now=time.time())
        if report.verdict == "confirmed" and words in report.headline:
            break
        time.sleep(0.5)
    assert answer(report) == ("confirmed", entity, mechanism)
    assert words in report.headline
    assert report.actions[0].command.startswith(f"kubectl --context lab -n {namespace} ")
    (tmp_path / "k.json").write_text(plane.kubectl("get", "all,events,pvc,quota,nodes", "-n", namespace, "-o", "json"))
    assert answer(diagnose(open_cluster_file(tmp_path / "k.json"), now=time.time())) == answer(report)


def test_the_role_reads_all_but_secrets_page_by_page(plane, tmp_path, monkeypatch):
    sign_in(plane, "ops-rca", tmp_path, monkeypatch)
    monkeypatch.setattr(live, "PAGE", 1)
    reading = state()
    assert (reading.status, [node.name for node in reading.clusters[0].nodes]) == ("complete", ["node-a", "node-b"])
    assert set(live.KINDS) - set(reading.clusters[0].listed) == {"Secret"}


def test_of_a_secret_only_the_metadata_is_sent(plane, monkeypatch):
    plane.kubectl("create", "secret", "generic", "stripe", "--from-literal=key=sk-live")
    monkeypatch.setenv("KUBECONFIG", str(plane.kubeconfig))
    bodies, loads = [], live.json.loads
    monkeypatch.setattr(live.json, "loads", lambda body, **more: bodies.append(body) or loads(body, **more))
    assert [one.name for one in state("default").clusters[0].present if one.kind == "Secret"] == ["stripe"]
    assert [body for body in bodies if "c2stbGl2ZQ" in str(body)] == []


def test_a_forbidden_kind_is_a_blind_spot(plane, tmp_path, monkeypatch):
    plane.kubectl("create", "serviceaccount", "narrow")
    sign_in(plane, "narrow", tmp_path, monkeypatch)
    assert state().status == "failed"
    plane.kubectl("create", "role", "pods", "--verb=list", "--resource=pods")
    plane.kubectl("create", "rolebinding", "pods", "--role=pods", "--serviceaccount=default:narrow")
    time.sleep(0.5)
    reading = state()
    assert reading.clusters[0].listed == {"Pod": ("default",)}
    assert "may not list services" in reading.gaps[0].reason


def test_a_context_that_does_not_exist(plane, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(plane.kubeconfig))
    with pytest.raises(InputError, match="the contexts are: lab"):
        open_cluster_context("prod")
