import logging
import time
from unittest.mock import Mock

from ops_rca.api import running
from ops_rca.server.chat import conversation
from ops_rca.server.chat.incoming import Incoming
from ops_rca_connectors.errors import InputError
from tests.support import chat
from tests.support.idle import at, client, form, work
from tests.support.service import alert

SECRET = "hunter2hunter2"
SAID = f"web fails with password={SECRET}"


def test_no_entrance_lets_a_secret_into_a_file_a_log_or_a_post(idle_service, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "ops_rca")
    with chat.Slack().running(monkeypatch) as slack, chat.PagerDuty().running(monkeypatch) as pagerduty:
        options = {"slack": slack.settings(channel="alerts"), "pagerduty": pagerduty.settings()}
        with idle_service(alerts={"diagnoses_per_10_minutes": 2}, **options) as service:
            api = client(service)
            labels = {
                "password": SECRET,
                "instance": f"https://app:{SECRET}@db:5432",
                "long": f"{'x ' * 135}https://app:{SECRET * 2}@db",
            }
            texts = {"annotations": {"summary": SAID}, "generatorURL": f"https://prom.example/?q=password%3D{SECRET}"}
            firing = [
                alert(SAID, "web", at(0).isoformat(), **labels) | texts,
                alert("B", SAID, at(2).isoformat(), entity=SAID),
            ]
            assert api.post("/v1/alerts", json={"alerts": firing, "groupKey": SAID}).json()["new"] == 2
            api.post("/pagerduty/events", **pagerduty.signed(pagerduty.event("P1", SAID, "api", at(1).isoformat())))
            service.triage.sort()
            api.post("/v1/verifications", json={"claim": SAID, "text": SAID})
            api.post("/v1/reviews", json={"diff": f"-password = {SECRET}\n+password = {SECRET}3\n"})
            asked = api.post("/runs", data=form(api, text=SAID, entity=f"password={SECRET}")).url.path

            where = {"platform": "slack", "channel": "C1", "id": "1", "root": None, "person": "U1"}
            service.receive(Incoming(**where, text=SAID, is_addressed=True, sent_at=time.time()))
            [job] = service.jobs._client.list_workflows(name=conversation.QUEUE)
            service._queues()[conversation.QUEUE].handler(*job.input["args"])
            work(service)
            assert (
                "Marked wrong"
                in api.post(f"{asked}/feedback", data=form(api, judgement="wrong", entity=SAID, note=SAID)).text
            )

            for error in (InputError(SAID), RuntimeError(SAID)):
                monkeypatch.setattr(running, "investigate", Mock(side_effect=error))
                api.post("/v1/diagnoses", json={"notify": True})
                work(service)
            assert [run.status for run in service.runs.latest(10)] == ["failed"] * 2 + ["done"] * 6
            stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    assert slack.posted("C1") and pagerduty.messages and "RuntimeError: web fails with password=" in caplog.text
    assert b"web fails with password=" in stored and b"@db:5432" in stored
    assert b"hunter2" not in stored and "hunter2" not in caplog.text + str(slack.messages + pagerduty.messages)
