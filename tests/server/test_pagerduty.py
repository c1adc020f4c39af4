import re

import pytest

from ops_rca.server import tables
from ops_rca.server.outbox import Later
from tests.support import chat
from tests.support.idle import at, client, form, send, work
from tests.support.service import alert

NOON = at(0).isoformat()


@pytest.fixture
def pagerduty(monkeypatch):
    with chat.PagerDuty().running(monkeypatch) as pagerduty:
        yield pagerduty


def deliver(service, pagerduty, *event, **keywords):
    answer = client(service, token=None).post(
        "/pagerduty/events", **pagerduty.signed(pagerduty.event(*event, **keywords))
    )
    assert answer.status_code == 202, answer.text
    service.triage.sort()
    return answer.json()["new"]


def test_each_incident_gets_one_note_however_late_it_joins(idle_service, pagerduty):
    with idle_service(pagerduty=pagerduty.settings()) as service:
        assert deliver(service, pagerduty, "P1", "Latency is high", "web", NOON) == 1
        assert deliver(service, pagerduty, "P1", "Latency is high (renamed)", "web", NOON) == 0
        deliver(service, pagerduty, "P2", "[FIRING:1] SlowQueries db", "Storage team", NOON)
        work(service)
        deliver(service, pagerduty, "P3", "Errors", "api", at(5).isoformat())
        send(service, alert("Slow", "api", at(1), pagerduty_id="P4") | {"pagerduty_id": "P4", "incident_id": "P4"})
        work(service)

        [run] = service.runs.latest(10)
        assert sorted(note["channel"] for note in pagerduty.messages) == ["P1", "P2", "P3"]
        [words] = {note["words"] for note in pagerduty.messages}
        assert run.summary in words and run.title == "Latency is high"
        assert client(service, token=None).get(re.search(r"http://\S+", words)[0]).status_code == 200
        [origin] = client(service).get(f"/v1/diagnoses/{run.id}/report").json()["incident"]["alerts"]
        assert (origin["entity"], origin["link"]) == ("web", "https://acme.pagerduty.example/incidents/P1")


def test_only_a_signed_webhook_is_taken_and_other_events_are_not_refused(idle_service, pagerduty):
    event = pagerduty.event("P1", "下单很慢", "web", NOON)
    with idle_service(pagerduty=pagerduty.settings()) as service:

        def post(request):
            return client(service, token=None).post("/pagerduty/events", **request)

        altered = pagerduty.signed(event)
        altered["content"] += b" "
        for request in (pagerduty.signed(event, ["wrong"]), pagerduty.signed(event, []), altered, {"json": event}):
            assert post(request).status_code == 401
        ping = {"event": {"event_type": "pagey.ping", "occurred_at": NOON, "data": {"message": "Hello"}}}
        for other in (ping, pagerduty.event("P1", "", "web", NOON, "annotated")):
            assert post(pagerduty.signed(other)).json() == {"new": 0, "known": 0}
        for broken, place in (({"messages": []}, "event"), (pagerduty.event("P1/notes", "", "web", NOON), "id")):
            assert f"not a PagerDuty v3 webhook: {place}" in post(pagerduty.signed(broken)).json()["detail"]
        assert not service.database.rows(tables.alerts.select())
        assert post(pagerduty.signed(event, ["the-next-secret", pagerduty.SECRET])).json()["new"] == 1


def test_a_reopened_incident_is_diagnosed_anew_and_a_capped_one_is_told_why(idle_service, pagerduty):
    options = {"pagerduty": pagerduty.settings(), "alerts": {"diagnoses_per_10_minutes": 2}}
    with idle_service({"language": "zh", "timezone": "Asia/Shanghai"}, **options) as service:
        for minute, kind in enumerate(("triggered", "resolved", "reopened", "resolved")):
            deliver(service, pagerduty, "P1", "Slow", "web", NOON, kind, at(2 * minute).isoformat())
        spans = {(row.starts_at, row.ends_at) for row in service.database.rows(tables.alerts.select())}
        assert spans == {(at(start).timestamp(), at(start + 2).timestamp()) for start in (0, 4)}
        deliver(service, pagerduty, "P2", "Bounces", "mail", NOON)
        work(service)
        first, second = pagerduty.said("P1", 2)
        assert "2026-03-01 20:00" in first and "2026-03-01 20:04" in second and "Asia/Shanghai" in first
        assert "每 10 分钟 2 次" in pagerduty.said("P2", 1)[0]

        browser = client(service)
        browser.post(f"/alerts/{service.alerts.capped(1)[0].key}/diagnose", data=form(browser))
        work(service)
        assert "查看报告" in pagerduty.said("P2", 2)[1]


def test_a_throttled_note_is_sent_later_and_one_whose_answer_was_lost_is_not_repeated(idle_service, pagerduty):
    refusals = [(429, {"error": {"code": 2020}}, {"ratelimit-reset": "0"})]
    pagerduty.before_post = lambda request: refusals and refusals.pop()
    pagerduty.after_post = lambda request: chat.HANG_UP
    with idle_service(pagerduty=pagerduty.settings()) as service:
        deliver(service, pagerduty, "P1", "Slow", "web", NOON)
        for _ in range(2):
            with pytest.raises(Later):
                work(service)
        work(service)
        assert (service.database.row(tables.posts.select()).status, len(pagerduty.messages)) == ("sent", 1)
