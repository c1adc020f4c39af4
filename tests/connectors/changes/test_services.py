"""GitHub and Grafana against stand-ins; Kubernetes against answers recorded from a real API server (1.34)."""

import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from ops_rca.agent.redaction import Redactor
from ops_rca_connectors import Changes, Window
from ops_rca_connectors.changes import github, kubernetes
from ops_rca_connectors.changes.grafana import GrafanaAnnotations
from ops_rca_connectors.changes.names import Names
from ops_rca_connectors.changes.options import GitHubOptions, GrafanaOptions, KubernetesOptions
from ops_rca_connectors.changes.source import iso, seconds_of
from ops_rca_connectors.identity import Identity
from tests.connectors import conformance
from tests.support.proxies import serving

T = 1_780_000_000
WINDOW = Window(start=T - 86400, end=T + 3600)
NAMES = ("orders", "billing", "checkout", "catalog")


def names(known=NAMES):
    return Names(Identity(), lambda _: known)


def params_of(request):
    return parse_qs(urlsplit(request.path).query)


def param(request, name, default=None):
    return params_of(request).get(name, [default])[0]


def deployment(number, created, states, environment="production"):
    statuses = [{"id": i, "state": s, "created_at": iso(created + 60 * i)} for i, s in enumerate(states)]
    fields = {"id": number, "sha": f"{number:x}" * 40, "ref": f"v{number}", "environment": environment}
    return {**fields, "description": None, "created_at": iso(created), "statuses": statuses[::-1]}


DEPLOYMENTS = [
    deployment(6, T + 900, ["queued"]),
    deployment(5, T + 600, ["in_progress", "success"], "staging"),
    deployment(4, T, ["pending", "queued", "in_progress", "success", "inactive"]),
    deployment(3, T - 600, ["in_progress", "failure"]),
    deployment(2, T - 9 * 86400, ["success", "inactive"]),
    deployment(1, T - 20 * 86400, ["success", "inactive"]),
    deployment(0, T - 30 * 86400, ["success", "inactive"]),
]


def github_api(asked):
    _, _, _, repository, resource, *rest = urlsplit(asked.path).path.split("/")
    if repository != "orders":
        return 404, {"message": "Not Found"}, {}
    if resource == "compare":
        patch = f"@@ -1 +1 @@\n context\n-base = {rest[0][0]}\n+head = {rest[0][-1]}\n+api_key = abcdef"
        return 200, {"status": "ahead", "files": [{"filename": "app.toml", "patch": patch}, {"filename": "logo.png"}]}
    if rest:
        return 200, next(each["statuses"] for each in DEPLOYMENTS if each["id"] == int(rest[0]))
    listed = [each for each in DEPLOYMENTS if param(asked, "environment") in (None, each["environment"])]
    size, page = int(param(asked, "per_page")), int(param(asked, "page"))
    more = {"Link": '<https://elsewhere.invalid/next>; rel="next"'} if page * size < len(listed) else {}
    return 200, listed[(page - 1) * size : page * size], more


def read_github(server, repositories=("acme/orders",), **options):
    options = GitHubOptions(url=server.url, repositories=list(repositories), token="t0ken-value", retries=0, **options)
    return github.GitHubDeployments(options, names()).read(Changes(window=WINDOW))


def test_a_deployment_dates_from_its_start_and_is_compared_with_the_last_good_one(monkeypatch):
    monkeypatch.setattr(github, "PAGE", 3)
    with serving(github_api) as server:
        reading = read_github(server)
    failed, good = reading.changes
    assert (good.timestamp, good.entity, good.kind) == (T + 120, "orders", "deploy")
    assert good.summary == "Deploy v4 (44444444) to production: success."
    assert good.diff == "  app.toml\n- base = 2\n+ head = 4\n+ api_key = abcdef\n  logo.png"
    assert "failure" in failed.summary
    assert reading.is_complete("orders") and not reading.is_complete("billing")
    assert [param(asked, "page") for asked in server.seen if param(asked, "page")] == ["1", "2"]
    assert {(asked.method, asked.headers["authorization"]) for asked in server.seen} == {("GET", "Bearer t0ken-value")}


def test_a_named_environment_is_the_only_one():
    with serving(github_api) as server:
        assert [change.timestamp for change in read_github(server, environment="staging").changes] == [T + 600]


def test_one_missing_repository_spoils_only_its_entity():
    with serving(github_api) as server:
        reading = read_github(server, ["acme/orders", "acme/billing"])
    assert reading.is_complete("orders")
    assert "private repository" in reading.gaps_for("billing")[0].reason


def test_more_deployments_than_can_be_read_are_a_gap(monkeypatch):
    monkeypatch.setattr(github, "MAX_DEPLOYMENTS", 2)
    with serving(github_api) as server:
        reading = read_github(server)
    assert len(reading.changes) == 1
    assert [gap.status for gap in reading.gaps_for("orders")] == ["truncated"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((403, {"message": "API rate limit exceeded"}, {}), "rate limit"),
        ((200, {"hello": 1}), "not in the form of its API"),
    ],
)
def test_a_refusal_or_another_service_is_a_failed_reading(answer, words):
    with serving(lambda _: answer) as server:
        reading = read_github(server)
    assert reading.status == "failed" and words in reading.gaps[0].reason


def grafana_api(annotations):
    def answer(asked):
        assert (urlsplit(asked.path).path, param(asked, "type")) == ("/api/annotations", "annotation")
        tags, times = (
            set(params_of(asked).get("tags", ())),
            range(int(param(asked, "from")), int(param(asked, "to")) + 1),
        )
        return 200, [each for each in annotations if each["time"] in times and tags <= set(each["tags"] or ())]

    return answer


class TestGrafana(conformance.ChangesConformance):
    @pytest.fixture
    def connector(self):
        annotations = [
            {"time": int(change.timestamp * 1000), "text": change.summary, "tags": [change.kind, change.entity]}
            for change in conformance.CHANGES
        ]
        with serving(grafana_api(annotations)) as server:
            yield GrafanaAnnotations(GrafanaOptions(url=server.url), names())


@pytest.mark.parametrize(
    ("text", "tags", "expected"),
    [
        ("v2", ["deploy", "service:mail"], [("mail", "deploy")]),
        ("Rolled back orders-svc.", None, [("orders", "rollback")]),
        ("billing 配置变更", [], [("billing", "config")]),
        ("v2", ["deploy", "orders", "env=staging"], [("staging/orders", "deploy")]),
        ("Deployed orders to staging", [], [("staging/orders", "deploy")]),
        ("orders is slow, looking", ["orders"], []),
    ],
)
def test_an_annotation_is_a_change_only_if_it_says_so(text, tags, expected):
    with serving(grafana_api([{"time": T * 1000, "text": text, "tags": tags}])) as server:
        reading = GrafanaAnnotations(GrafanaOptions(url=server.url), names()).read(Changes(window=WINDOW))
    assert [(change.entity, change.kind) for change in reading.changes] == expected
    assert not reading.gaps


def test_a_change_without_an_entity_is_not_dropped_silently():
    annotations = [
        {"time": T * 1000, "text": "done", "tags": ["ops"]},
        {"time": T * 1000, "text": "deploy", "tags": []},
    ]
    with serving(grafana_api(annotations)) as server:
        reading = GrafanaAnnotations(GrafanaOptions(url=server.url, tags=("ops",)), names()).read(
            Changes(window=WINDOW)
        )
    assert reading.status == "partial" and reading.gaps[0].reason.startswith("1 annotations of changes name no entity")


BEGAN = seconds_of("2026-12-25T10:06:22Z")


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr(kubernetes, "PAGE", 4)
    return json.loads(Path(__file__).parents[3].joinpath("fixtures/kubernetes/recorded.json").read_text())


def read_cluster(cluster, entities, event_ttl=1e10, **options):
    def answer(asked):
        *_, namespace, resource = urlsplit(asked.path).path.split("/")
        if resource not in cluster:
            return 403, {"kind": "Status", "reason": "Forbidden"}, {}
        items = [item for item in cluster[resource] if namespace in ("v1", item["metadata"]["namespace"])]
        first = int(param(asked, "continue", 0))
        last = first + int(param(asked, "limit"))
        return 200, {"items": items[first:last], "metadata": {"continue": str(last)} if last < len(items) else {}}

    with serving(answer) as server:
        source = kubernetes.KubernetesChanges(
            KubernetesOptions(url=server.url, event_ttl=event_ttl, **options), names()
        )
        return source.read(Changes(window=Window(start=BEGAN - 86400, end=BEGAN + 3600), entities=entities))


def test_rollouts_come_with_their_diff_and_without_their_steps_or_the_staging_copy(cluster):
    reading = read_cluster(cluster, ("order-consumer",))
    kinds = [(change.timestamp - BEGAN, change.kind) for change in reading.changes]
    assert (kinds, reading.status) == ([(0, "deploy"), (3, "config"), (7, "config"), (20, "restart")], "complete")
    assert reading.changes[2].diff.endswith("env\n- RETRY_BACKOFF_MS = 5000\n+ RETRY_BACKOFF_MS = 0")
    assert "+ DB_PASSWORD = [secret-" in Redactor.of().reading(reading).changes[1].diff


@pytest.mark.parametrize(
    ("file", "patch"),
    [
        ("app.yaml", "   - name: DB_PASSWORD\n-    value: hunter\n+    value: hunted"),
        ("db.yaml", " kind: Secret\n data:\n-  dsn: hunter\n+  dsn: hunted"),
        ("k8s/db-secret.yaml", "-  dsn: hunter\n+  dsn: hunted"),
    ],
)
def test_a_patch_keeps_what_marks_a_secret_though_it_loses_its_context(file, patch):
    old, new = Redactor.of().text("\n".join(github._edits(file, patch))).splitlines()[-2:]
    assert "hunte" not in old + new and old[1:] != new[1:]


def test_a_stateful_set_is_read_from_its_revisions(cluster):
    reading = read_cluster(cluster, ("postgres",), namespaces=("shop",))
    assert reading.changes[-1].diff.endswith("- args = max_connections=100\n+ args = max_connections=20")
    assert reading.changes[-1].native == "kubectl -n shop rollout history statefulset/postgres"


def test_a_rollback_is_not_dated_by_the_old_replica_set_that_it_revives(cluster):
    reading = read_cluster(cluster, ("notifier",))
    [rollback] = [change for change in reading.changes if change.kind == "rollback"]
    assert rollback.timestamp == BEGAN + 17 and "at this time or before" in rollback.summary
    assert rollback.diff.endswith("- image = shop/notifier:2.1\n+ image = shop/notifier:2.0")
    assert [gap.window for gap in reading.gaps] == [Window(start=BEGAN + 10, end=BEGAN + 17)]

    revived = next(event for event in cluster["events"] if "notifier-5d9d6f8669 from 0" in event["message"])
    revived["lastTimestamp"] = iso(BEGAN + 14)
    reading = read_cluster(cluster, ("notifier",))
    assert [change.timestamp for change in reading.changes if change.kind == "rollback"] == [BEGAN + 14]
    assert not reading.gaps


def test_actions_are_changes_and_effects_are_not(cluster):
    def event(reason, kind, name, message=""):
        subject = {"kind": kind, "name": name, "namespace": "shop"}
        times = {"firstTimestamp": None, "lastTimestamp": None, "eventTime": "2026-12-25T10:07:22.000000Z"}
        return {
            "metadata": {"namespace": "shop"},
            "involvedObject": subject,
            "reason": reason,
            "message": message,
        } | times

    cluster["events"] += [
        event("Evicted", "Pod", "order-consumer-5b786d96cf-g2b47"),
        event("Unhealthy", "Pod", "order-consumer-5b786d96cf-g2b47"),
        event(
            "ScalingReplicaSet",
            "Deployment",
            "order-consumer",
            "Scaled down replica set order-consumer-5b786d96cf to 0",
        ),
    ]
    late = [change for change in read_cluster(cluster, ("order-consumer",)).changes if change.timestamp == BEGAN + 60]
    assert [change.kind for change in late] == ["eviction", "scale"]


def test_expired_events_pruned_revisions_and_missing_rights_are_gaps(cluster, monkeypatch):
    monkeypatch.setattr(kubernetes.time, "time", lambda: BEGAN + 3600)
    [gap] = read_cluster(cluster, ("postgres",), event_ttl=3600).gaps
    assert gap.window.end == BEGAN and "keeps events for 60 minutes" in gap.reason
    cluster["controllerrevisions"] = [item for item in cluster["controllerrevisions"] if item["revision"] > 1]
    del cluster["events"]
    reasons = [gap.reason for gap in read_cluster(cluster, ("postgres",)).gaps]
    assert reasons == [
        "events were not all read: the account may not list events (HTTP 403)",
        "revisions before 2 are no longer kept",
    ]
    assert read_cluster({}, ("postgres",)).status == "failed"
