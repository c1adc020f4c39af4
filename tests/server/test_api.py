import json
import re

import pytest
import requests

from tests.support.released import RELEASED
from tests.support.service import TOKEN

pytestmark = pytest.mark.xdist_group("service")


@pytest.fixture
def server(world):
    return world.server


def test_only_health_and_the_description_are_open(server):
    assert requests.get(f"{server.url}/healthz").json() == {"status": "ok"}
    paths = requests.get(f"{server.url}/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if path != "/healthz"]
    assert ("post", "/v1/diagnoses") in routes
    for method, path in [*routes, ("get", "/"), ("get", "/runs"), ("get", "/runs/x"), ("post", "/slack/events")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic é"}):
            assert requests.request(method, server.url + path, headers=headers).status_code == 401, path


def test_every_released_route_stays(server):
    paths = server.get("/openapi.json").json()["paths"]
    assert set(RELEASED["routes"]) <= {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert [page for page in RELEASED["pages"] if server.get(page).status_code != 200] == []


def test_a_diagnosis_from_request_to_report(server, storm):
    accepted = server.post("/v1/diagnoses", {"text": f"why is {storm.job} late"})
    assert (accepted.status_code, accepted.json()["outcome"]) == (202, None)
    path = f"/v1/diagnoses/{accepted.json()['id']}"

    stream = server.get(f"{path}/events").text
    events = re.findall(r"event: (\w+)\ndata: (.*)\n\n", stream)
    assert "progress" in [name for name, _ in events]
    assert json.loads(events[-1][1])["status"] == "done"
    last_id = re.findall(r"^id: (\d+)", stream, re.MULTILINE)[-1]
    assert "progress" not in server.get(f"{path}/events", headers={"Last-Event-ID": last_id}).text

    report = server.get(f"{path}/report").json()
    assert (report["verdict"], report["root_causes"][0]["entity"]) == ("confirmed", storm.cause)
    assert server.metric('ops_rca_runs{kind="diagnosis",outcome="confirmed"') >= 1


def test_verify_and_review(server):
    claim = server.post("/v1/verifications", {"claim": "the database connection pool is full"}).json()
    diff = server.post("/v1/reviews", {"diff": "-max_connections = 50\n+max_connections = 200\n"}).json()
    verification = server.finished(f"/v1/verifications/{claim['id']}")
    assert verification["outcome"] in ("refuted", "symptom")
    assert "pool is full" in requests.get(verification["link"]).text
    review = server.finished(f"/v1/reviews/{diff['id']}")
    assert server.get(f"/v1/reviews/{diff['id']}/report").json()["edits"][0]["result"] == "masks_symptom"
    assert "masks the symptom" in requests.get(review["link"]).text
    assert server.get(f"/v1/diagnoses/{diff['id']}").status_code == 404


def test_a_link_opens_its_own_page_and_nothing_else(server):
    mine, other = (server.post("/v1/diagnoses", {"source": "tiny"}).json() for _ in range(2))
    server.finished(f"/v1/diagnoses/{mine['id']}")
    page, key = requests.get(mine["link"]), mine["link"].partition("?key=")[2]
    assert page.ok and "web is slow" in page.text and page.headers["Referrer-Policy"] == "no-referrer"
    assert TOKEN not in mine["link"] + page.text and other["id"] not in page.text
    for path in (f"/runs/{other['id']}", "/runs", f"/v1/diagnoses/{mine['id']}", "/metrics"):
        assert requests.get(server.url + path, params={"key": key}).status_code == 401
    assert key not in server.log


def test_a_browser_may_read_with_the_token_but_not_write(server):
    run = server.post("/v1/diagnoses", {"source": "tiny", "text": "<b>web</b> is slow"}).json()
    assert requests.get(f"{server.url}/runs").headers["WWW-Authenticate"].startswith("Basic")
    listing = requests.get(server.url, auth=("me", TOKEN)).text
    assert run["id"] in listing and "&lt;b&gt;web" in listing
    assert requests.post(f"{server.url}/v1/diagnoses", json={}, auth=("me", TOKEN)).status_code == 401


def test_a_retry_with_the_same_key_is_the_same_run(server):
    def submit(key):
        return server.post("/v1/diagnoses", {"source": "tiny"}, {"Idempotency-Key": key}).json()["id"]

    assert submit("one") == submit("one") != submit("two")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"prometheus": "http://127.0.0.1:1"}, "prometheus: is not a field"),
        ({"bundle": "folder"}, "bundle: is not a field"),
        ({"source": "../folder"}, "choose one of: default, tiny"),
        ({"start": "soonish"}, 'cannot read "soonish"'),
        ({"start": "10m ago", "end": "20m ago"}, "start must be before end"),
        ({"text": "x" * 3000}, "at most 2000"),
        ({"text": "\ud800"}, "text"),
        ([1], "must be a JSON object"),
    ],
)
def test_a_bad_request_names_its_fault(server, body, reason):
    answer = server.post("/v1/diagnoses", body)
    assert (answer.status_code, reason in answer.json()["detail"]) == (422, True), answer.text


def test_a_large_body_is_refused_with_or_without_a_length(server):
    for body in (b" " * 100_001, iter([b" " * 100_001])):
        answer = server.post("/v1/alerts", data=body)
        assert (answer.status_code, answer.json()) == (413, {"detail": "the body is larger than 100000 bytes"})


def test_a_run_that_fails_says_why(server):
    run = server.post("/v1/diagnoses", {"source": "guarded", "start": "2001-01-01T00:00Z", "end": "2001-01-02T00:00Z"})
    path = f"/v1/diagnoses/{run.json()['id']}"
    assert "the files hold" in server.finished(path)["summary"]
    assert server.get(f"{path}/report").status_code == 409
    assert "the files hold" in requests.get(run.json()["link"]).text


def test_a_secret_in_a_request_is_not_kept(server):
    run = server.post("/v1/diagnoses", {"source": "tiny", "text": "web fails with password=hunter2hunter2\x00"}).json()
    done = server.finished(f"/v1/diagnoses/{run['id']}")
    assert "hunter2" not in run["title"] + done["title"] + requests.get(run["link"]).text
