import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ops_rca.server import tables
from ops_rca.server.runs import Task, result_of
from tests.support.idle import at, client, form, send, work
from tests.support.service import alert

FIXTURES = Path(__file__).parents[2] / "fixtures" / "server"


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


def test_an_alert_after_the_incident_has_resolved_gets_its_own_diagnosis(idle_service):
    with idle_service() as service:
        send(service, first := alert("Slow", "web", at(0)))
        send(service, first | {"status": "resolved", "endsAt": at(3)})
        send(service, alert("Slow", "db", at(2)), alert("Errors", "mail", at(2)))
        assert [task.entity for task in tasks(service)] == ["web", "mail"]
        send(service, alert("Slow", "db", at(2), "resolved") | {"endsAt": at(4)})
        send(service, alert("Slow", "api", at(5)))
        assert [task.entity for task in tasks(service)] == ["web", "mail", "api"]


def test_the_report_holds_the_alerts_that_started_it(idle_service):
    link = "https://prometheus.example/graph?g0.expr=up%3D%3D0"
    with idle_service() as service:
        send(
            service,
            alert("Slow", "db", at(0)) | {"generatorURL": "javascript:history.back()"},
            alert("Late", "web", at(1), severity="critical") | {"generatorURL": link},
        )
        work(service)
        [run] = service.runs.latest(10)
        alerts = result_of(service.runs.get(run.id)).incident.alerts
    assert [(one.name, one.summary, one.entity, one.since, one.link) for one in alerts] == [
        ("Late", "web is slow", "web", at(1), link),
        ("Slow", "db is slow", "db", at(0), None),
    ]


def test_a_storm_starts_a_bounded_number_and_loses_no_alert(idle_service, monkeypatch):
    monkeypatch.setenv("TEST_URL", "http://127.0.0.1:1")  # nothing is sent: no job is taken
    with idle_service(alerts={"diagnoses_per_10_minutes": 2}, webhook={"url_env": "TEST_URL"}) as service:
        for batch in range(2):
            send(service, *(alert("Slow", "web", at(0), cluster=f"c{batch}-{number}") for number in range(50)))
        assert len(tasks(service)) == 2
        assert [row.run_id is not None for row in service.database.rows(tables.alerts.select())] == [True] * 100
        [post] = service.database.rows(tables.posts.select())
        assert "get no diagnosis" in post.message["title"] and post.message["link"] == "http://rca.test/alerts"

        browser, reason = client(service), "cap on diagnoses, 2 in 10 minutes"
        assert "ops_rca_undiagnosed_alerts 98" in browser.get("/metrics").text
        assert "Alerts without a diagnosis (98)" in browser.get("/runs").text
        assert (
            browser.get("/alerts").text.count(reason) == 98 and browser.get("/alerts?skip=90").text.count(reason) == 8
        )
        path = f"/alerts/{service.alerts.capped(1)[0].key}/diagnose"
        once, twice = (browser.post(path, data=form(browser)) for _ in range(2))
        assert once.url == twice.url and len(tasks(service)) == 3
        assert browser.get("/alerts").text.count(reason) == 97


def test_the_entity_is_the_label_that_the_sources_know(idle_service):
    with idle_service() as service:
        labels = {"alertname": "Crash", "job": "kube-state-metrics", "service": "ksm", "pod": "api-7f9c5d8b6-x2k4q"}
        send(service, {"labels": labels, "startsAt": at(0)})
        send(service, alert("Down", "rabbit@mq1.example.com", at(0), owner="ana@example.com"))
        assert [task.entity for task in tasks(service)] == ["api", "rabbit@mq1.example.com"]
        assert "ana@" not in str(service.database.rows(tables.alerts.select()))


def test_resolved_and_always_firing_alerts_start_nothing(idle_service):
    with idle_service() as service:
        assert send(service, alert("Slow", "web", at(0), "resolved"), alert("Watchdog", "web", at(0))) == 0
        assert not tasks(service)


def test_reads_grafana(idle_service):
    with idle_service() as service:
        send(service, *json.loads((FIXTURES / "grafana-webhook.json").read_text())["alerts"])
        [task] = tasks(service)
        assert (task.entity, task.start, task.text) == ("web", at(0), "High latency: p95 is above 1 s")
        assert task.alerts[0].link == "https://grafana.example.com/alerting/grafana/abc/view"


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
