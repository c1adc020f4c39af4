import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from ops_rca.server import tables
from ops_rca.server.alerts import Notification
from ops_rca.server.runs import Task
from tests.support.service import alert

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
FIXTURES = Path(__file__).parents[2] / "fixtures" / "server"


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def send(service, *alerts):
    [receipt] = service.alerts.receive([("default", Notification(alerts=list(alerts)))])
    service.triage.sort()
    return receipt.new


def tasks(service):
    return [Task(**run.task) for run in reversed(service.runs.latest(100))]


def test_repeats_and_related_alerts_give_one_diagnosis(idle_service):
    with idle_service() as service:
        first = [alert("Slow", "db", at(0), severity="warning"), alert("Slow", "web", at(1), severity="critical")]
        assert send(service, *first) == 2
        assert send(service, *first) == 0
        assert send(service, alert("Errors", "api", at(9)), alert("Slow", "web", at(20))) == 2
        [task] = tasks(service)
        assert (task.entity, task.start, task.end) == ("web", at(0), at(61))


@pytest.mark.parametrize(
    "other",
    [alert("Slow", "mail", at(1)), alert("Slow", "web", at(40)), alert("Slow", "web", at(1), cluster="west")],
    ids=["no shared dependency", "much later", "another cluster"],
)
def test_another_incident_gets_its_own_diagnosis(idle_service, other):
    with idle_service() as service:
        send(service, alert("Slow", "web", at(0), cluster="east"))
        send(service, other)
        assert len(tasks(service)) == 2


def test_a_storm_starts_a_bounded_number_and_loses_no_alert(idle_service, monkeypatch):
    monkeypatch.setenv("TEST_URL", "http://127.0.0.1:1")  # nothing is sent: no job is taken
    with idle_service(alerts={"diagnoses_per_10_minutes": 2}, webhook={"url_env": "TEST_URL"}) as service:
        for batch in range(2):
            send(service, *(alert("Slow", "web", at(0), cluster=f"c{batch}-{number}") for number in range(50)))
        assert len(tasks(service)) == 2
        assert [row.run_id is not None for row in service.database.rows(tables.alerts.select())] == [True] * 100
        [post] = service.database.rows(tables.posts.select())
        assert "get no diagnosis" in post.message["title"]


def test_the_entity_is_the_label_that_the_sources_know(idle_service):
    with idle_service() as service:
        labels = {"alertname": "Crash", "job": "kube-state-metrics", "service": "ksm", "pod": "api-7f9c5d8b6-x2k4q"}
        send(service, {"labels": labels, "startsAt": at(0)})
        assert tasks(service)[0].entity == "api"


def test_resolved_and_always_firing_alerts_start_nothing(idle_service):
    with idle_service() as service:
        assert send(service, alert("Slow", "web", at(0), "resolved"), alert("Watchdog", "web", at(0))) == 0
        assert not tasks(service)


def test_reads_grafana(idle_service):
    with idle_service() as service:
        send(service, *json.loads((FIXTURES / "grafana-webhook.json").read_text())["alerts"])
        [task] = tasks(service)
        assert (task.entity, task.start, task.text) == ("web", at(0), "High latency: p95 is above 1 s")


@pytest.mark.xdist_group("service")
def test_every_platform_hears_of_an_incident_once(world):
    firing = [alert("Slow", "web", at(0)), alert("Slow", "db", at(0))]
    with ThreadPoolExecutor(8) as senders:
        receipts = list(
            senders.map(lambda _: world.server.post("/v1/alerts?source=tiny", {"alerts": firing}), range(8))
        )
    assert sorted(receipt.json()["new"] for receipt in receipts) == [0] * 7 + [2]
    world.slack.said("alerts", 2)
    firing.append(alert("Errors", "api", at(3)))
    world.server.post("/v1/alerts?source=tiny", {"alerts": firing})
    world.slack.said("alerts", 3)
    world.server.post("/v1/alerts?source=tiny", {"alerts": [one | {"status": "resolved"} for one in firing]})

    for platform, thread, own_id in ((world.slack, "thread_ts", "ts"), (world.feishu, "root", "id")):
        opening, answer, joined, resolved = platform.said("alerts", 4)
        assert "2 alerts" in opening and "/runs/" in answer and "Errors: api" in joined and "resolved" in resolved
        root, *replies = platform.posted("alerts")
        assert {reply[thread] for reply in replies} == {root[own_id]}
    [dingtalk], [_] = world.hooks.said("dingtalk", 1), world.hooks.said("webhook", 1)
    [webhook] = world.hooks.posted("webhook")
    assert webhook["link"] in dingtalk
    assert webhook["outcome"] == world.server.get(f"/v1/diagnoses/{webhook['id']}").json()["outcome"]
