"""`--devices` and `--kubernetes`, each as the only source."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from ops_rca.api.diagnosis import open_case
from ops_rca.config import load_settings
from ops_rca.server.options import ServerOptions
from ops_rca.server.sources import Sources
from ops_rca_connectors.files import open_bundle
from ops_rca_connectors.query import States, Window

DEVICES = Path(__file__).parents[2] / "fixtures/devices/frr"
INCIDENT = {"title": "down", "start": "2026-03-04T09:00:00Z", "end": "2026-03-04T10:00:00Z"}
STATES = States(window=Window(start=0, end=1))
METADATA = {"name": "cart", "namespace": "shop", "creationTimestamp": INCIDENT["end"]}
POD = {
    "metadata": {"labels": {"app": "cart"}},
    "spec": {"containers": [{"name": "main", "image": "cart:1", "env": [{"name": "PASSWORD", "value": "hunter2"}]}]},
}
SPEC = {"replicas": 1, "selector": {"matchLabels": {"app": "cart"}}, "template": POD}
OBJECTS = {
    "kind": "List",
    "items": [{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": METADATA, "spec": SPEC}],
}


@pytest.fixture(params=["devices", "kubernetes"])
def given(request, tmp_path):
    (tmp_path / "objects.json").write_text(json.dumps(OBJECTS))
    return request.param, str(DEVICES if request.param == "devices" else tmp_path / "objects.json")


def state_of(connectors):
    (reading,) = [one.read(STATES) for one in connectors if one.kind == "state"]
    return reading.devices or reading.clusters


def test_diagnose_and_doctor_need_nothing_else(ops_rca, given):
    flag, path = given
    done = ops_rca("diagnose", f"--{flag}", path, "--format", "json")
    assert done.code == 0 and json.loads(done.out)["verdict"]
    checkup = json.loads(ops_rca("doctor", f"--{flag}", path, "--format", "json").out)
    assert checkup["ready"] and any(entity["has_state"] for entity in checkup["entities"])


def test_a_capture_holds_the_same_state_and_no_secret(ops_rca, given, tmp_path):
    flag, path = given
    assert ops_rca("capture", f"--{flag}", path, "--out", str(tmp_path / "out")).code == 0
    assert state_of(open_bundle(tmp_path / "out").connectors) == state_of(open_case(**{flag: path}).connectors)
    assert not [file for file in (tmp_path / "out").iterdir() if b"hunter2" in file.read_bytes()]


def test_a_journal_can_open_it_again_and_the_service_offers_it(given):
    flag, path = given
    assert open_case(**{flag: path}).locations == {flag: path}
    sources = Sources(load_settings(**{flag: path}), ServerOptions())
    assert sources.landscape("default").entities


def test_a_bundle_has_state_only_if_it_has_the_files(tmp_path):
    (tmp_path / "incident.json").write_text(json.dumps(INCIDENT))
    assert [one.kind for one in open_bundle(tmp_path).connectors] == ["metrics", "logs", "changes", "topology"]
    shutil.copytree(DEVICES / "configs", tmp_path / "configs")
    (tmp_path / "kubernetes.json.gz").write_bytes(gzip.compress(json.dumps(OBJECTS).encode()))
    assert [one.kind for one in open_bundle(tmp_path).connectors[4:]] == ["state", "state"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [(("--devices", "gone"), "gone"), (("--kubernetes", "gone.json"), "gone.json"), (("--kubernetes", "prod"), "prod")],
)
def test_what_is_not_there_is_bad_input(ops_rca, flags, words, tmp_path, monkeypatch):
    (tmp_path / "kubeconfig").write_text('{"contexts": [], "clusters": [], "users": [], "current-context": ""}')
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
    done = ops_rca("diagnose", *flags)
    assert done.code == 2 and words in done.err and "Traceback" not in done.err
