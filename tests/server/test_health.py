from types import SimpleNamespace

import sqlalchemy as sa

from ops_rca.server import health
from tests.support.idle import client


def restrict(service, pragma):
    """On every connection from now on."""
    sa.event.listen(service.database.engine, "connect", lambda raw, _: raw.execute(f"PRAGMA {pragma}"))
    service.database.engine.dispose()


def test_health_fails_no_later_than_a_request_and_comes_back(idle_service, monkeypatch):
    with idle_service() as service:
        api = client(service)

        def statuses():
            return api.get("/healthz").status_code, api.post(
                "/v1/diagnoses", json={"text": "下单很慢" * 500}
            ).status_code

        assert statuses() == (200, 202) and len(service.runs.latest(10)) == 1

        restrict(service, "query_only = on")
        assert statuses() == (503, 503) and api.get("/runs").status_code == 200
        restrict(service, "query_only = off")
        assert statuses() == (200, 202)

        restrict(service, "max_page_count = 1")  # the file cannot grow, and SQLite says that the disk is full
        seen = [statuses()]
        while seen[-1][1] == 202:
            seen.append(statuses())
        assert seen[-1] == (503, 503)
        restrict(service, "max_page_count = 1000000")
        assert statuses() == (200, 202)

        monkeypatch.setattr(health.shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
        answer = api.get("/healthz")
        assert (answer.status_code, "disk" in answer.json()["detail"]) == (503, True)
