import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ops_rca.server import tables
from ops_rca.server.database import VERSION_TABLE, Database
from ops_rca_connectors.errors import InputError
from tests.support import chat
from tests.support.idle import at, client, form, send, work
from tests.support.service import Server, alert, running

FIRST_VERSION = Path(__file__).parents[2] / "fixtures" / "server" / "database-v1.sql"


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/db")
    database.migrate()
    database.migrate()
    with database.engine.connect() as db:
        context = MigrationContext.configure(db, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_a_database_of_the_first_version_still_opens_and_its_queued_run_finishes(tmp_path, tiny):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "server.sqlite")) as db:
        db.executescript(FIRST_VERSION.read_text())
    with running(Server(tmp_path, ["--bundle", tiny], {"server": {"keep_days": 36_500}})) as server:
        queued, finished = server.diagnoses()
        assert finished["title"] in requests.get(finished["link"]).text
        assert server.get(f"/v1/diagnoses/{finished['id']}/report").json()["verdict"] == finished["outcome"]
        assert server.finished(f"/v1/diagnoses/{queued['id']}")["status"] == "done"


def test_its_alerts_links_and_unsent_posts_go_on_and_its_secrets_do_not(idle_service, tmp_path, monkeypatch):
    def contents():
        with closing(sqlite3.connect(tmp_path / "server.sqlite")) as db:
            return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in tables.metadata.tables}

    with closing(sqlite3.connect(tmp_path / "server.sqlite")) as db:
        db.executescript(FIRST_VERSION.with_name("database-v1-alerts.sql").read_text())
    before = contents()
    Database(f"sqlite:///{tmp_path}/server.sqlite").migrate()
    after = contents()
    assert "hunter2" in str(before) and "hunter2" not in str(after) and "@db/shop" in str(after)
    for name, rows in before.items():
        for old, new in zip(rows, after[name], strict=True):
            assert all(one == other or "hunter2" in one for one, other in zip(old, new, strict=False)), name

    with chat.Hooks().running(monkeypatch) as hooks, idle_service(webhook=hooks.settings("webhook")) as service:
        assert send(service, alert("Slow", "web", at(0), dsn="postgres://app:hunter2hunter2@db/shop")) == 0
        work(service)
        [run], [_, answer] = service.runs.latest(10), hooks.messages
        filed = service.database.rows(tables.alerts.select().where(tables.alerts.c.related))
        assert {(one.entity, one.run_id) for one in filed} == {("web", run.id), ("api", run.id)}
        browser, stranger = client(service), client(service, token=None)
        assert (
            "Bounces" in browser.get("/runs").text and "cap on diagnoses in 10 minutes" in browser.get("/alerts").text
        )
        assert run.title in stranger.get(answer["link"]).text
        assert "Marked right" in browser.post(f"/runs/{run.id}/feedback", data=form(browser, judgement="right")).text
        browser.post(f"/runs/{run.id}/revoke", data=form(browser))
        assert stranger.get(answer["link"]).status_code == 401


def test_a_newer_database_is_left_alone(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/db")
    database.migrate()
    with database.write() as db:
        db.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '999'")
    with pytest.raises(InputError, match="written by a newer ops-rca"):
        database.migrate()


def test_a_damaged_or_absent_database_is_one_message_without_its_password(tmp_path):
    (tmp_path / "db").write_text("not a database, " * 100)
    with pytest.raises(InputError, match="file is not a database"):
        Database(f"sqlite:///{tmp_path}/db").migrate()
    with pytest.raises(InputError, match="cannot open the database") as refusal:
        Database(f"postgresql://rca:hunter2@/rca?host={tmp_path}").migrate()
    assert "hunter2" not in str(refusal.value)
