"""The service's pages over HTTP: who may do what, and what each form does. test_browser.py uses them as a person."""

import re
from datetime import UTC, datetime

import yaml

from ops_rca.api.history import history
from ops_rca.server import tables
from ops_rca.server.runs import result_of
from ops_rca.server.web import pages
from tests.support.idle import at, client, form, send, work
from tests.support.service import TOKEN, alert


def diagnosed(service, **request):
    run = client(service).post("/v1/diagnoses", json=request).json()
    work(service)
    return f"/runs/{run['id']}", run["link"]


def listed(page):
    return re.findall(r'href="runs/(\w+)"', page.text)


def test_a_link_only_reads_and_a_browser_writes_only_from_our_own_pages(idle_service):
    with idle_service() as service:
        path, link = diagnosed(service)
        browser, stranger = client(service, token=None), client(service, token=None)
        browser.auth = ("me", TOKEN)
        fields = form(browser, judgement="right")
        page = stranger.get(link)
        assert "read-only" in page.text and "<form" not in page.text and fields["form_token"] not in page.text
        assert browser.get(path).headers["X-Frame-Options"] == "DENY" and TOKEN not in browser.get(path).text

        before, key = service.database.rows(tables.runs.select()), link.partition("key=")[2]
        for action in ("/runs", f"{path}/again", f"{path}/feedback", f"{path}/revoke", "/alerts/1/diagnose"):
            assert stranger.post(action, params={"key": key}, data=fields).status_code == 401
            for form_token in ("", "0" * 64, "é"):
                refusal = browser.post(action, data=fields | {"form_token": form_token})
                assert refusal.status_code == 403 and "Nothing was changed" in refusal.text
        assert stranger.get("/alerts", params={"key": key}).status_code == 401
        assert service.database.rows(tables.runs.select()) == before
        assert browser.post(f"{path}/feedback", data=fields).status_code == 200


def test_a_wrong_revoked_or_expired_link_gets_the_same_page(idle_service):
    with idle_service(keep_days=1) as service:
        (path, link), (other_path, other) = diagnosed(service), diagnosed(service)
        api, stranger = client(service), client(service, token=None)
        renewed = api.delete(f"/v1/diagnoses/{path.removeprefix('/runs/')}/link").json()["link"]
        assert [stranger.get(one).status_code for one in (renewed, other)] == [200, 200]
        service.runs.update(other_path.removeprefix("/runs/"), created_at=0)
        service.tidy()

        refusals = [stranger.get(one) for one in (link, other, renewed[:-1], f"{path}?key=", "/runs/%00?key=é")]
        [(status, challenge, text)] = {(one.status_code, one.headers["WWW-Authenticate"], one.text) for one in refusals}
        assert (status, challenge) == (401, "Bearer") and "<h1>This link does not work" in text
        for answer, status in (
            (stranger.get(path), 401),
            (api.get(other_path), 404),
            (api.get("/run/s/x"), 404),
            (api.get(f"{path}/again"), 405),
            (api.get("/runs?first_day=soon"), 422),
            (api.get("/runs?last_day=9999-12-31"), 422),
            (api.get("/alerts?skip=-1"), 422),
        ):
            assert (answer.status_code, answer.headers["Content-Type"][:9]) == (status, "text/html"), answer.url
        assert api.get("/v1/nothing").json() == {"detail": "Not Found"}


def test_search_filters_and_paging(idle_service, tiny, monkeypatch):
    with idle_service({"timezone": "Asia/Shanghai"}, sources={"old": {"bundle": tiny}}) as service:
        api = client(service)
        send(service, alert("Slow", "web", at(0)), alert("QueueDeep", "api", at(1)))
        work(service)
        [alerted] = (run.id for run in service.runs.latest(1))
        asked = api.post("/v1/diagnoses", json={"text": "下单 100% down", "entity": "mail", "source": "old"}).json()[
            "id"
        ]
        claim = api.post("/v1/verifications", json={"claim": "the pool is full"}).json()["id"]
        api.post(f"/runs/{alerted}/feedback", data=form(api, judgement="wrong"))
        service.runs.update(alerted, created_at=datetime(2026, 3, 1, 17, tzinfo=UTC).timestamp())

        for query, found in {
            "q=&kind=&outcome=&source=&feedback=&first_day=&last_day=": [claim, asked, alerted],
            "q=FULL+pool": [claim],
            "q=pool+mail": [],
            "q=mail": [asked],
            "q=下单": [asked],
            "q=%25": [asked],
            "q=queuedeep": [alerted],
            f"q={claim}": [claim],
            "q='\"<b>%00": [],
            "kind=verification": [claim],
            "outcome=queued&kind=diagnosis": [asked],
            f"outcome={service.runs.get(alerted).outcome}": [alerted],
            "source=old": [asked],
            "feedback=wrong": [alerted],
            "feedback=none": [claim, asked],
            "first_day=2026-03-02&last_day=2026-03-02": [alerted],
            "last_day=2026-03-01": [],
        }.items():
            assert listed(api.get(f"/runs?{query}")) == found, query
        assert "2026-03-02 01:00" in api.get("/runs").text and "Times are in Asia/Shanghai" in api.get("/runs").text
        service.runs.update(alerted, summary="db slowed at 11:55:00")
        assert "db slowed at 19:55:00" in api.get("/runs").text
        stored = api.get(f"/v1/diagnoses/{alerted}").json()
        assert (stored["created_at"], stored["summary"]) == ("2026-03-01T17:00:00Z", "db slowed at 11:55:00")

        monkeypatch.setattr(pages, "PAGE_SIZE", 1)
        first = api.get("/runs?feedback=none")
        second = api.get("/" + re.search(r'href="([^"]+)">Older', first.text)[1].replace("&amp;", "&"))
        assert (listed(first), listed(second), "Older" in second.text) == ([claim], [asked], False)


def test_a_form_sent_twice_counts_once_and_check_again_keeps_the_start(idle_service):
    with idle_service() as service:
        api = client(service)
        fields = form(api, text="why is api slow", entity="api", start="2026-03-01 11:58", end="2026-03-01 12:05")
        [path] = {api.post("/runs", data=fields).url.path for _ in range(2)}
        work(service)
        [again] = {api.post(f"{path}/again", data=fields).url.path for _ in range(2)}
        work(service)
        incidents = [result_of(service.runs.get(run.id)).incident for run in service.runs.latest(10)]
        assert [(one.entity, one.start, one.end) for one in incidents] == [
            ("api", at(-2), at(10)),
            ("api", at(-2), at(5)),
        ]
        assert all("is a recording" in api.get(one).text for one in (path, again)) and path in api.get(again).text


def test_feedback_keeps_a_scenario_only_for_an_answer_that_it_gives(idle_service, tmp_path):
    with idle_service() as service:
        path, link = diagnosed(service)
        api, expectation = client(service), tmp_path / "scenarios" / path.removeprefix("/runs/") / "expect.yaml"

        def expected_after(**fields):
            assert api.post(f"{path}/feedback", data=form(api, **fields)).status_code == 200
            return expectation.exists() and yaml.safe_load(expectation.read_text())

        assert expected_after(judgement="right")["causes"][0]["entity"] == "db"
        assert expected_after(judgement="wrong", entity="api", note="ask Ana")["must_not_blame"] == ["db"]
        assert history(service.settings)[0].feedback.note == "ask Ana"
        shared = client(service, token=None).get(link).text
        assert "The real cause was api" in shared and "ask Ana" not in shared and str(tmp_path) not in shared
        assert not expected_after(judgement="wrong") and history(service.settings)[0].feedback is None
        assert expected_after(judgement="wrong", nothing_wrong="on")["verdict"] == ["no_incident"]
        assert not expected_after(judgement="wrong", entity="db")

        waiting = api.post("/v1/diagnoses", json={}).json()["id"]
        for action, fields in (
            (path, {"judgement": "wrong", "entity": "api", "nothing_wrong": "on"}),
            (path, {"judgement": "maybe"}),
            (f"/runs/{waiting}", {"judgement": "right"}),
        ):
            assert api.post(f"{action}/feedback", data=form(api, **fields)).status_code == 422
