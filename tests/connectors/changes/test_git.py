import os
import subprocess
from datetime import UTC, datetime

import pytest

from ops_rca.agent.redaction import Redactor
from ops_rca_connectors import Changes, InputError, Window
from ops_rca_connectors.changes import git as git_source
from ops_rca_connectors.changes.git import GitChanges
from ops_rca_connectors.changes.names import Names
from ops_rca_connectors.changes.options import GitOptions
from ops_rca_connectors.identity import Identity
from tests.support.git import Repo

T = datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp()
WINDOW = Window(start=T - 86400, end=T + 3600)
LONG_BEFORE = T - 30 * 86400
KNOWN = ("orders", "billing", "r4")

ROUTER = """\
! Last configuration change at {stamp} UTC Wed Mar 4 2026 by admin
hostname r4
enable secret 5 {secret}
snmp-server community {secret} RO
interface eth1
 mtu 1500
interface eth2
 description uplink
 mtu {mtu}
ntp clock-period {drift}
"""


def router(stamp="01:00:00", secret="first-secret", mtu=1500, drift=17):
    return ROUTER.format(**locals())


def workload(name, image="1.0", backoff=5000, namespace="shop"):
    return f"""\
kind: Deployment
metadata:
  name: {name}
  namespace: {namespace}
spec:
  template:
    spec:
      containers:
        - name: main
          image: {name}:{image}
          env:
            - name: RETRY_BACKOFF_MS
              value: "{backoff}"
"""


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "deploy")


def read(path, entities=(), window=WINDOW, limit=100, **options):
    source = GitChanges(GitOptions(path=path, **options), Names(Identity(), lambda _: KNOWN))
    return source.read(Changes(window=window, entities=entities, limit=limit))


def test_a_device_change_keeps_its_interface_and_its_own_time(repo, tmp_path):
    repo.commit(LONG_BEFORE, {"core/r4.example.net": router()})
    repo.commit(T + 5000, {"core/r4.example.net": router("12:00:00", mtu=1400, drift=18)}, "update core/r4")
    repo.git("clone", "--bare", ".", tmp_path / "oxidized.git")
    reading = read(tmp_path / "oxidized.git", ("r4",))
    [change] = reading.changes
    assert (change.entity, change.kind, change.timestamp, reading.status) == ("r4", "config", T, "complete")
    assert change.diff == "  interface eth2\n- mtu 1500\n+ mtu 1400"
    assert "+ mtu 1400" in subprocess.run(change.native, shell=True, capture_output=True, text=True).stdout


def test_what_changes_no_setting_is_no_change(repo):
    repo.commit(LONG_BEFORE, {"r4": router(), "orders.yaml": workload("orders"), "billing/a.conf": "x = 1\n"})
    repo.commit(T, {"r4": router("11:00:00", drift=99), "orders.yaml": "# comment\n" + workload("orders")})
    repo.commit(T + 1, {"README.md": "hello", "billing/a.conf": None, "billing/b.conf": "x = 1\n"})
    reading = read(repo.path)
    assert (reading.status, reading.changes) == ("empty", ())


def test_one_file_with_several_workloads_gives_each_its_own_change(repo):
    repo.commit(LONG_BEFORE, {"all.yaml": "---\n".join(map(workload, ["orders", "billing", "mail"]))})
    edited = [workload("orders", backoff=0), workload("billing", image="2.0"), workload("mail")]
    repo.commit(T, {"all.yaml": "---\n".join(edited)}, "Tune things")
    orders, billing = read(repo.path, commit_url="https://git.example/c/{commit}").changes
    assert (orders.entity, orders.kind, billing.entity, billing.kind) == ("orders", "config", "billing", "deploy")
    assert orders.diff == "  containers.main.env\n- RETRY_BACKOFF_MS = 5000\n+ RETRY_BACKOFF_MS = 0"
    assert orders.summary.startswith("Tune things (") and orders.link.startswith("https://git.example/c/")


@pytest.mark.parametrize(
    ("path", "entity"),
    [
        ("apps/orders/overlays/prod/patch.yaml", "orders"),
        ("charts/orders-svc/values.yaml", "orders"),
        ("apps/orders/overlays/staging/patch.yaml", "staging/orders"),
        ("charts/orders/values-dev.yaml", "dev/orders"),
        ("apps/unmonitored/base/kustomization.yaml", "unmonitored"),
        ("etc/legacy/db.ini", "postgres"),
        ("sw/dev-sw1 with space.cfg", "dev-sw1 with space"),
        ("交换机/核心1.cfg", "核心1"),
    ],
)
def test_the_path_names_the_entity(repo, path, entity):
    repo.commit(LONG_BEFORE, {path: "a: 1\n"})
    repo.commit(T, {path: "a: 2\n"})
    options = GitOptions(path=repo.path, entities={"etc/legacy/*": "postgres"})
    source = GitChanges(options, Names(Identity(), lambda _: KNOWN))
    assert [change.entity for change in source.read(Changes(window=WINDOW)).changes] == [entity]


def test_a_config_map_belongs_to_its_workload_and_a_template_is_read_as_text(repo):
    config = "kind: ConfigMap\nmetadata: {name: orders-config}\ndata:\n  app.ini: |\n    a = 1\n    pool = %d\n"
    template = "{{- if .Values.on }}\nreplicas: %d\n{{- end }}\n"
    repo.commit(LONG_BEFORE, {"cm.yaml": config % 50, "billing/templates/x.yaml": template % 3})
    repo.commit(T, {"cm.yaml": config % 5, "billing/templates/x.yaml": template % 1})
    assert {change.entity: change.diff for change in read(repo.path).changes} == {
        "orders": "  data.app.ini\n- pool = 50\n+ pool = 5",
        "billing": "- replicas: 3\n+ replicas: 1",
    }


def test_secrets_show_as_changed_but_never_by_value(repo):
    def files(word):
        return {
            "r4": router(secret=word),
            "checkout/values.yaml": f"args: [--token, {word}, --fast]\n",
            "orders/secret.yaml": f"kind: Secret\nstringData:\n  dsn: {word}\n  file: |\n    {word}\n    {word}\n",
            "billing/values.yaml": f"env:\n  - name: DB_PASSWORD\n    value: {word}\nmax_tokens: {len(word)}\n",
        }

    repo.commit(LONG_BEFORE, files("hunter2"))
    repo.commit(T, files("hunter33"))
    reading = Redactor.of().reading(read(repo.path))
    assert len(reading.changes) == 4 and "hunter" not in reading.model_dump_json()
    old, new = (Redactor.of().data({"password": word})["password"] for word in ("hunter2", "hunter33"))
    assert all(old in change.diff and new in change.diff for change in reading.changes)
    assert "+ max_tokens = 8" in reading.changes[0].diff


def test_a_branch_counts_from_its_merge(repo):
    repo.commit(LONG_BEFORE, {"orders.yaml": workload("orders")})
    repo.git("switch", "-c", "work")
    repo.commit(T - 5 * 86400, {"orders.yaml": workload("orders", backoff=0)})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "work", "-m", "Merge work", at=T)
    assert [(change.timestamp, change.entity) for change in read(repo.path).changes] == [(T, "orders")]


def test_silence_proves_nothing_about_an_entity_that_the_repository_does_not_hold(repo):
    repo.commit(LONG_BEFORE, {"all.yaml": workload("orders")})
    reading = read(repo.path, ("orders", "billing"))
    assert reading.is_complete("orders") and not reading.is_complete("billing")


def test_a_shallow_or_stale_clone_says_what_it_lacks(repo, tmp_path):
    repo.commit(LONG_BEFORE, {"r4": router()})
    repo.commit(T - 600, {"r4": router(mtu=1400)})
    repo.git("clone", "--depth=1", f"file://{repo.path}", tmp_path / "clone")
    for name in ("packed-refs", "config"):
        os.utime(tmp_path / "clone/.git" / name, (T, T))
    reading = read(tmp_path / "clone", ("r4",))
    assert reading.changes == ()
    assert [(gap.window.start, gap.window.end) for gap in reading.gaps] == [(WINDOW.start, T - 600), (T, WINDOW.end)]


def test_limits_keep_the_newest_and_say_so(repo, monkeypatch):
    for step in range(5):
        repo.commit(
            T + step if step else LONG_BEFORE, {"r4": router(mtu=1400 + step), "orders/x.bin": bytes([0, step])}
        )
    reading = read(repo.path, ("r4",), limit=2)
    assert ([change.timestamp - T for change in reading.changes], reading.status) == ([3, 4], "truncated")
    monkeypatch.setattr(git_source, "MAX_COMMITS", 1)
    reading = read(repo.path, ("orders",))
    assert ([change.diff for change in reading.changes], reading.status) == ([None], "truncated")


def test_a_folder_inside_a_repository_and_include_narrow_it_down(repo):
    repo.commit(LONG_BEFORE, {"net/r4": router(), "apps/orders.yaml": workload("orders")})
    repo.commit(T, {"net/r4": router(mtu=1), "apps/orders.yaml": workload("orders", backoff=1)})
    for reading in (read(repo.path / "net"), read(repo.path, include=("net",))):
        assert [change.entity for change in reading.changes] == ["r4"]
        assert reading.is_complete("r4") and not reading.is_complete("orders")


def test_what_is_no_repository_is_bad_input(repo, tmp_path):
    with pytest.raises(InputError, match="cannot be read as a git repository"):
        read(tmp_path / "nowhere")
    repo.commit(T, {"a": "b"})
    with pytest.raises(InputError, match="has no commit named --all"):
        read(repo.path, ref="--all")
