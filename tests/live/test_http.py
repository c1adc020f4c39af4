import base64
import ssl
import threading
import time
from importlib.metadata import version

import pytest
from pydantic import ValidationError

from ops_rca_connectors import InputError, Inventory, Window
from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.http import Http, SourceError, TimedOut
from ops_rca_scenarios.labs import processes
from tests.support.live import logs_at, metrics_at
from tests.support.proxies import serving
from tests.support.servers import installed


def ok(request):
    return 200, {}


def get(url, **settings):
    return Http(Endpoint(url=url, **settings)).json("GET", "/")


@pytest.mark.parametrize(
    ("settings", "header", "value"),
    [
        ({"username": "ü", "password": "p:w"}, "authorization", "Basic " + base64.b64encode("ü:p:w".encode()).decode()),
        ({"token": "abc\n"}, "authorization", "Bearer abc"),
        ({"api_key": "abc"}, "authorization", "ApiKey abc"),
        ({"tenant": "team-a"}, "x-scope-orgid", "team-a"),
        ({"tenant": "team-a"}, "thanos-tenant", "team-a"),
        ({"headers": {"X-Key": "k"}}, "x-key", "k"),
    ],
)
def test_logins_and_tenants_are_sent(settings, header, value):
    with serving(ok) as front:
        get(front.url, **settings)
    assert front.seen[0].headers[header] == value


def test_a_rotated_token_is_picked_up(tmp_path):
    (file := tmp_path / "token").write_text("first")
    with serving(ok) as front:
        http = Http(Endpoint(url=front.url, token_file=file))
        file.write_text("second\n")
        http.json("GET", "/")
    assert front.seen[0].headers["authorization"] == "Bearer second"


def test_a_login_in_the_url_is_used_and_never_shown():
    with serving(lambda request: (500, {"error": f"bad {request.headers['authorization']}"})) as front:
        endpoint = Endpoint(url=front.url.replace("//", "//me:hunter%402@"))
        with pytest.raises(SourceError) as caught:
            Http(endpoint).json("GET", "/")
    encoded = base64.b64encode(b"me:hunter@2").decode()
    assert front.seen[0].headers["authorization"] == f"Basic {encoded}"
    assert not any(secret in f"{caught.value} {endpoint!r}" for secret in ("hunter", encoded))


@pytest.mark.parametrize("url", ["", "ftp://host", "http://", "http://host:port", "http://me:hunter2@host/?a=1"])
def test_a_bad_url_is_refused_without_quoting_it(url):
    with pytest.raises(ValidationError, match="the URL must") as caught:
        Endpoint(url=url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("settings", [{"token_file": "absent"}, {"ca_file": "absent"}, {"token": "hun\nter2"}])
def test_bad_secrets_and_files_are_input_errors(settings):
    with pytest.raises(InputError) as caught:
        Http(Endpoint(url="http://127.0.0.1:1", **settings))
    assert "ter2" not in str(caught.value)


def test_a_private_ca_and_a_client_certificate(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    with installed():
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
        command = [processes.program("openssl"), *request.split(), "subjectAltName=IP:127.0.0.1"]
    processes.run(*command, "-keyout", key, "-out", certificate)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED

    def elasticsearch(request):
        about = {"version": {"number": version("elasticsearch")}, "indices": []}
        return 200, about, {"X-Elastic-Product": "Elasticsearch"}

    files = {"ca_file": certificate, "cert_file": certificate, "key_file": key}
    with serving(elasticsearch, tls) as front:
        assert logs_at(front.url, **files).transport.field_caps("*", "*")["indices"] == []
        assert [request.headers["user-agent"][:6] for request in front.seen] == ["python", "elasti"]
        with pytest.raises(SourceError, match="check ca_file"):
            get(front.url)
        with pytest.raises(SourceError):
            get(front.url, ca_file=certificate, retries=0)


@pytest.mark.parametrize(("status", "tries"), [(503, 2), (429, 2), (500, 1), (400, 1), (401, 1), (302, 1)])
def test_only_passing_trouble_is_retried_and_redirects_are_not_followed(status, tries):
    with serving(lambda request: (status, b"no", {"Location": "/elsewhere"})) as front, pytest.raises(SourceError):
        get(front.url)
    assert len(front.seen) == tries


def test_a_query_that_the_server_gave_up_on_is_not_sent_again():
    with serving(lambda request: (503, {"error": "query timed out in expression evaluation"})) as front:
        http = Http(Endpoint(url=front.url))
        for _ in range(3):
            with pytest.raises(SourceError, match="query timed out"):
                http.json("GET", "/")
    assert len(front.seen) == 3


def test_a_refused_login_is_not_tried_again_and_again():
    with serving(lambda request: (401, b"no org id")) as front:
        source = metrics_at(front.url)
        readings = [source.read(Inventory(window=Window(start=0, end=1), of="metrics")) for _ in range(3)]
    assert len(front.seen) == 1
    assert all(reading.status == "failed" and "refused the login" in reading.gaps[0].reason for reading in readings)


@pytest.mark.parametrize("has_answered", [True, False])
def test_an_answer_that_trickles_times_out_and_then_the_backend_is_left_alone(has_answered):
    def trickle():
        while True:
            time.sleep(0.02)
            yield b" "

    answers = [b"{}"] * has_answered
    with serving(lambda request: (200, answers.pop() if answers else trickle())) as front:
        http = Http(Endpoint(url=front.url, timeout=0.3))
        if has_answered:
            assert http.json("GET", "/") == {}
        for expected in (TimedOut, TimedOut, SourceError) if has_answered else (TimedOut, SourceError):
            with pytest.raises(expected, match=r"did not answer within 0\.3 s"):
                http.json("GET", "/")
    assert http.requests == (3 if has_answered else 1)


def test_concurrency_and_the_number_of_requests_are_bounded():
    inside, peak = [], []

    def slow(request):
        inside.append(1)
        peak.append(len(inside))
        time.sleep(0.03)
        inside.pop()
        return 200, {}

    with serving(slow) as front:
        http = Http(Endpoint(url=front.url, concurrency=2, max_requests=8))
        threads = [threading.Thread(target=http.json, args=("GET", "/")) for _ in range(8)]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
        with pytest.raises(SourceError, match="budget of 8"):
            http.json("GET", "/")
    assert len(peak) == 8 and max(peak) <= 2


@pytest.mark.parametrize("body", [b"<html>Log in</html>", [], {}, {"status": "success", "data": 7, "version": {}}])
@pytest.mark.parametrize(("open_source", "kind"), [(metrics_at, "metrics"), (logs_at, "logs")])
def test_the_wrong_kind_of_server_is_a_gap_and_no_crash(open_source, kind, body):
    with serving(lambda request: (200, body)) as front:
        reading = open_source(front.url).read(Inventory(window=Window(start=0, end=1), of=kind))
    assert reading.status in ("failed", "blind") and reading.gaps[0].reason
