from ops_rca.server import tables
from ops_rca.server.chat.incoming import Incoming
from ops_rca.server.runner import MOST_ATTEMPTS
from tests.support.idle import client


def test_over_the_rate_alertmanager_is_told_to_retry_and_others_get_429(idle_service):
    with idle_service(limits={"requests_per_minute": 2, "notifications_per_minute": 2}) as service:
        api = client(service)
        for path, body, refusal in (("/v1/diagnoses", {}, 429), ("/v1/alerts", {"alerts": []}, 503)):
            answers = [api.post(path, json=body) for _ in range(4)]
            assert [answer.status_code for answer in (*answers[:2], answers[-1])] == [202, 202, refusal]
            assert answers[-1].headers["Retry-After"] and "2 requests a minute" in answers[-1].text


def test_a_full_queue_refuses_new_runs(idle_service):
    with idle_service(limits={"waiting_runs": 1}) as service:
        first, second = (client(service).post("/v1/diagnoses", json={}) for _ in range(2))
        assert (first.status_code, second.status_code) == (202, 429)
        assert 'http-equiv="refresh"' in client(service).get(f"/runs/{first.json()['id']}").text


def test_a_person_who_floods_is_told_once_and_other_talk_is_not_kept(idle_service):
    def message(number, is_addressed=True):
        where = {"platform": "slack", "channel": "C", "id": str(number), "root": str(number)}
        return Incoming(**where, person="U", text="web", is_addressed=is_addressed, sent_at=0)

    with idle_service(limits={"messages_per_person_per_minute": 2}) as service:
        service.receive(message(99, is_addressed=False))
        for number in (0, 0, 0, 1, 2, 3, 4):
            service.receive(message(number))
        kept = [job.input["args"][0] for job in service.jobs._client.list_workflows()]
        assert sorted((one["id"], one["is_over_limit"]) for one in kept) == [("0", False), ("1", False), ("2", True)]


def test_a_run_that_keeps_killing_workers_is_given_up(idle_service):
    with idle_service() as service:
        run_id = client(service).post("/v1/diagnoses", json={}).json()["id"]
        with service.database.write() as db:
            db.execute(tables.runs.update().values(status="running", attempts=MOST_ATTEMPTS))
        service.runner.run(run_id)
        assert (service.runs.get(run_id).status, "cut off" in service.runs.get(run_id).summary) == ("failed", True)


def test_old_runs_are_deleted_but_never_waiting_ones(idle_service):
    with idle_service(keep_days=1) as service:
        old, waiting, recent = (client(service).post("/v1/diagnoses", json={}).json()["id"] for _ in range(3))
        service.runs.note(old, "a step")
        with service.database.write() as db:
            db.execute(tables.runs.update().where(tables.runs.c.id != waiting).values(status="done"))
            db.execute(tables.runs.update().where(tables.runs.c.id != recent).values(created_at=0))
        service.tidy()
        assert {run.id for run in service.runs.latest(10)} == {waiting, recent}
        assert not service.runs.notes(old)
