import gzip
import json

import pytest
import yaml

from ops_rca_connectors.cluster.source import open_cluster_file
from ops_rca_connectors.cluster.stored import write_cluster
from ops_rca_connectors.cluster.targets import in_environment
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.query import Changes, States, Window
from tests.support.clusters import NOW, answer, diagnose, shop

ALWAYS = Window(start=0, end=NOW)


def state_of(path, **options):
    return open_cluster_file(path, ReadOptions(**options))[0].read(States(window=ALWAYS))


def lists_by_kind(items):
    kinds = dict.fromkeys(item["kind"] for item in items)
    bare = {kind: [{**item, "kind": None} for item in items if item["kind"] == kind] for kind in kinds}
    return "\n".join(json.dumps({"kind": f"{kind}List", "items": own}) for kind, own in bare.items()).encode()


FORMS = {
    "PowerShell": lambda items: json.dumps({"items": items}, indent=4).replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda items: gzip.compress(json.dumps({"items": items}).encode()),
    "array": lambda items: json.dumps(items).encode(),
    "one object a line": lambda items: "\n".join(map(json.dumps, items)).encode(),
    "lists from the API": lists_by_kind,
    "YAML": lambda items: yaml.safe_dump({"kind": "List", "items": items}).encode(),
    "YAML documents": lambda items: yaml.safe_dump_all(items).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_state(form, tmp_path):
    objects = shop().crashing("orders")
    (tmp_path / "other").write_bytes(FORMS[form](objects.items))
    assert state_of(tmp_path / "other").clusters == state_of(objects.write(tmp_path / "k.json")).clusters


def test_a_single_pod_is_enough(tmp_path):
    (tmp_path / "pod.json").write_text(json.dumps(shop().crashing("db", 137, "OOMKilled").all("Pod", "db")[0]))
    assert answer(diagnose(open_cluster_file(tmp_path / "pod.json"))) == ("suspected", "db", "out_of_memory")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ('{"items": [', "ends early"), ("NAME  READY\nweb   1/1", "is not JSON"), ("[1]", "holds no")],
)
def test_a_bad_file_is_named(text, cause, tmp_path):
    (tmp_path / "k.json").write_text(text)
    with pytest.raises(InputError, match=f"k.json.*{cause}"):
        open_cluster_file(tmp_path / "k.json")


def test_a_malformed_object_is_a_gap_and_its_kind_proves_no_absence(tmp_path):
    objects = shop()
    objects.all("Service", "db")[0]["spec"]["ports"] = "5432"
    reading = state_of(objects.write(tmp_path / "k.json"))
    assert "1 of kind Service" in reading.gaps[0].reason
    assert not reading.clusters[0].lists("Service", "shop")


def test_edges_and_names_join_telemetry(tmp_path):
    reading = state_of(shop().write(tmp_path / "k.json"), entities=frozenset({"orders-service"}))
    edges = {(edge.source, edge.target, edge.relation) for edge in reading.edges}
    assert {("web", "orders-service", "depends_on"), ("db", "node-b", "runs_on")} <= edges


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("DATABASE_URL", "postgres://app:p@ss@db.shop:5432/x", [("db.shop", "5432")]),
        ("BROKERS", "k-0.k:9092,k-1.k:9092", [("k-0.k", "9092"), ("k-1.k", "9092")]),
        ("JDBC", "jdbc:mysql://db:3306/x?a=b", [("db", "3306")]),
        ("CONNECTION", "Host=db;Password=x", [("db", "")]),
        ("DB_PASSWORD", "db:1234", []),
        ("LOGIN", "admin:1234", []),
        ("DB_NAME", "db", []),
        ("LISTEN_ADDR", "0.0.0.0:8080", []),
    ],
)
def test_only_addresses_leave_the_environment(name, value, expected):
    assert [(one.host, one.port) for one in in_environment({name: (value, "")}, {"db"})] == expected


def test_what_is_stored_has_no_values_and_gives_the_same_diagnosis(tmp_path):
    objects = shop().add("Secret", "db", data={"password": "c2VjcmV0"})
    objects.roll("orders", env=[{"name": "LICENCE", "value": "another-value"}], args=["--key", "raw-key"])
    connectors = open_cluster_file(objects.crashing("orders").write(tmp_path / "k.json"))
    write_cluster(connectors[0].read(States(window=ALWAYS)).clusters, tmp_path)
    changes = connectors[1].read(Changes(window=ALWAYS))
    kept = (tmp_path / "kubernetes.json").read_text() + changes.model_dump_json()
    assert [
        value for value in ("hunter2", "opaque-value", "another-value", "raw-key", "c2VjcmV0") if value in kept
    ] == []
    assert "+ LICENCE = [value" in changes.changes[-1].diff
    again = diagnose(open_cluster_file(tmp_path / "kubernetes.json"))
    assert (answer(again), again.headline) == (answer(diagnose(connectors)), diagnose(connectors).headline)


def test_what_a_workload_needs_is_on_the_map_only_while_it_is_lacking(tmp_path):
    sources = [{"secretRef": {"name": "stripe"}}, {"configMapRef": {"name": "settings"}}]
    objects = shop().add("ConfigMap", "settings").roll("orders", envFrom=sources)

    def needs():
        return [(e.source, e.target) for e in state_of(objects.write(tmp_path / "k.json")).edges if "/" in e.target]

    assert needs() == []
    objects.waiting("orders", "CreateContainerConfigError", 'secret "stripe" not found')
    assert needs() == [("orders", "secret/stripe")]
    assert [one for one in objects.report("web").unknowns if one.entity == "secret/stripe"] == []
    objects.add("ResourceQuota", "team").refused("catalog", "exceeded quota: team, requested: pods=1")
    assert ("catalog", "resourcequota/team") in needs()
