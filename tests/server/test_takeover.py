"""Two workers and a server on real PostgreSQL, each with a data folder of its own, as on three hosts."""

import re
import threading
from collections import Counter

import psycopg

from tests.support import chat
from tests.support.servers import postgres
from tests.support.service import Process, Server, alert, eventually, running

IN_CHAT, BY_API = 150, 50


def test_200_requests_survive_a_dead_worker_and_a_restarted_server(tmp_path, tiny):
    with postgres(max_connections=100) as database, chat.Slack().running() as slack:
        options = {
            "database_env": "TEST_DATABASE",
            "public_url": "http://rca.test",
            "takeover_seconds": 6,
            "limits": {"messages_per_person_per_minute": 1000},
            "slack": slack.settings(),
        }

        def setup(name):
            return {"server": options}, slack.environment(f"xoxb-{name}") | {"TEST_DATABASE": database.url}

        server = Server(tmp_path / "server", ["--bundle", tiny, "--no-worker"], *setup("server"))
        doomed, survivor = (Process(tmp_path / name, ["worker", "--bundle", tiny], *setup(name)) for name in "ab")
        died = threading.Event()

        def kill_in_mid_post(request):
            """The worst moment: Slack has taken an answer, and the worker will never learn that it has."""
            if request.headers["Authorization"] == "Bearer xoxb-a" and "/runs/" in str(request.body):
                doomed.kill()
                died.set()

        with running(server, doomed, survivor):
            for number in range(BY_API):
                assert server.post("/v1/diagnoses", {"text": f"request {number}"}).status_code == 202
            events = [slack.event(f"C{number % 50}", "why is web slow") for number in range(IN_CHAT)]
            for event in events[:100]:
                assert slack.deliver(server, event).ok
            slack.after_post = kill_in_mid_post
            server.kill()
            server.start().wait_until_ready()
            for event in events[90:]:  # with ten that Slack delivers again
                assert slack.deliver(server, event).ok
            assert died.wait(120)

            with psycopg.connect(database.url, autocommit=True) as db:
                unfinished = "SELECT count(*) FROM dbos.workflow_status WHERE status <> 'SUCCESS'"
                eventually(lambda: db.execute(unfinished).fetchone() == (0,), seconds=400)
                reports = db.execute("SELECT id, result::json->>'run_id' FROM ops_rca_runs").fetchall()
            runs = server.diagnoses()

        assert re.search(r"took over \d+ jobs", survivor.log + server.log)
        assert Counter(run["status"] for run in runs) == {"done": IN_CHAT + BY_API}
        assert [run_id for run_id, _ in reports] == [reported for _, reported in reports]
        posts = Counter((post["thread_ts"], "/runs/" in post["words"]) for post in slack.messages)
        assert posts == {(event["event"]["ts"], is_answer): 1 for event in events for is_answer in (False, True)}


def test_without_its_database_the_service_asks_for_a_retry_and_then_goes_on(tmp_path, tiny):
    with postgres() as database, psycopg.connect(database.url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE rca")
        environment = {"TEST_DATABASE": database.url.removesuffix("postgres") + "rca"}
        settings = {"server": {"database_env": "TEST_DATABASE"}}
        with running(Server(tmp_path, ["--bundle", tiny], settings, environment)) as server:
            path = f"/v1/diagnoses/{server.post('/v1/diagnoses', {}).json()['id']}"
            eventually(lambda: server.get(path).json()["status"] != "queued")
            admin.execute("ALTER DATABASE rca ALLOW_CONNECTIONS false")
            admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'rca'")
            notification = {"alerts": [alert("Slow", "web", "2026-03-01T12:00:00Z")]}
            assert (server.get("/healthz").status_code, server.post("/v1/alerts", notification).status_code) == (
                503,
                503,
            )

            admin.execute("ALTER DATABASE rca ALLOW_CONNECTIONS true")
            assert server.post("/v1/alerts", notification).json() == {"new": 1, "known": 0}
            assert server.finished(path)["status"] == "done"
            assert path.rpartition("/")[2] in server.get("/runs?q=WEB+slow&source=default&feedback=none").text

            for is_read_only, statuses in (("on", (503, 503)), ("off", (200, 202))):  # as after a failover
                admin.execute(f"ALTER DATABASE rca SET default_transaction_read_only = {is_read_only}")
                admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'rca'")
                assert (server.get("/healthz").status_code, server.post("/v1/diagnoses", {}).status_code) == statuses
