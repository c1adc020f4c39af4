"""From two URLs to a diagnosis and a regression test, on real Prometheus and OpenSearch."""

import json
import os
import ssl
from pathlib import Path
from urllib.parse import quote

import pytest

import ops_rca_scenarios as scenarios
from ops_rca_scenarios.labs import processes
from tests.support import servers
from tests.support.proxies import as_elasticsearch, forward, serving

pytestmark = pytest.mark.xdist_group("live")

PASSWORD = "s3cret/p@ss word"
BCRYPT = "$2b$04$/Yg2guLw3un4lTL/euLemOsMeIfxzZvTaDonUGMMvUgseUPStH5Ym"
PATIENT = {
    "PROMETHEUS__TIMEOUT": "60",
    "ELASTICSEARCH__TIMEOUT": "60",
    "BUDGET__SOURCE_SECONDS": "90",
    "BUDGET__SECONDS": "300",
}


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy test machine is not an outage."""
    for name, value in PATIENT.items():
        monkeypatch.setenv(f"OPS_RCA_{name}", value)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with servers.live_bundle(scenarios.simulate("retry_storm", 1, tmp_path_factory.mktemp("storm"))) as live:
        yield live


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, so it is its own CA; it serves both ends."""
    folder = tmp_path_factory.mktemp("tls")
    with servers.installed():
        openssl = processes.program("openssl")
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    )
    processes.run(openssl, *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", folder=folder)
    return folder / "cert.pem", folder / "key.pem"


def flags(live, *names):
    return [part for name in names for part in (f"--{name}", live.keywords[name])]


def everything_written(*outcomes):
    files = [*Path().rglob("*"), *Path(os.environ["OPS_RCA_DATA_DIR"]).rglob("*")]
    stored = [file.read_bytes().decode(errors="replace") for file in files if file.is_file()]
    return "".join([*stored, *(outcome.out + outcome.err for outcome in outcomes)])


def test_init_doctor_and_capture(ops_rca, live):
    urls, window = flags(live, "prometheus", "elasticsearch"), flags(live, "start", "end")
    outcome = ops_rca("init", *urls, *window, *flags(live, "changes"))
    assert outcome.out.startswith("Wrote ops-rca.toml and topology.json."), outcome.err
    edges = json.loads(Path("topology.json").read_text())["edges"]
    assert any(edge.get("inferred") and edge["from"] == live.keywords["entity"] for edge in edges)

    checkup = ops_rca("doctor", *window, *flags(live, "entity"), "--format", "json").json
    facts = {source["kind"]: source["facts"] for source in checkup["sources"]}
    assert checkup["ready"] and list(facts) == ["metrics", "logs", "changes", "topology"]
    assert (facts["metrics"]["entity labels"], facts["logs"]["entity fields"]) == ("service", "service.name")
    assert checkup["entities"][0]["metric_roles"] and checkup["entities"][0]["log_lines"]

    result = ops_rca("capture", live.title, *window, "--out", "case", "--format", "json").json
    assert result["matches"] and result["live"]["verdict"] in ("confirmed", "suspected")
    offline = ops_rca("diagnose", "--bundle", "case", "--format", "json").json
    assert offline["candidates"] == result["report"]["candidates"]
    assert offline["incident"]["entity"] == live.keywords["entity"]


def test_init_replaces_nothing_unasked_and_keeps_a_copy(ops_rca, live):
    arguments = ["init", *flags(live, "prometheus", "elasticsearch", "start", "end"), "--config", "etc/rca.toml"]
    Path("etc").mkdir()
    for name in ("topology.json", "rca.toml"):
        Path("etc", name).write_text("mine")
        outcome = ops_rca(*arguments)
        assert outcome.code == 2 and f"{name} exists" in outcome.err
    assert ops_rca(*arguments, "--force").code == 0
    assert [file.read_text() for file in Path("etc").glob("*.bak")] == ["mine", "mine"]
    assert 'topology = ["topology.json"]' in Path("etc/rca.toml").read_text()


def test_tokens_keys_and_tenants_reach_the_servers_and_nothing_else(ops_rca, live, certificate, monkeypatch):
    def guarded(answer, **wanted):
        def check(request):
            is_allowed = all(request.headers.get(name.replace("_", "-")) == value for name, value in wanted.items())
            return answer(request) if is_allowed else (401, {"error": f"not {request.headers}"})

        return check

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(*certificate)
    metrics = guarded(lambda r: forward(r, live.prometheus), authorization="Bearer bearer-s3cret", x_scope_orgid="team")
    logs = guarded(as_elasticsearch(live.elasticsearch, "9.0.0"), authorization="ApiKey key-s3cret")
    (key := certificate[0].with_name("api-key")).write_text("key-s3cret\n")
    with serving(metrics, tls) as prometheus, serving(logs, tls) as elasticsearch:
        Path("ops-rca.toml").write_text(
            f'[prometheus]\nurl = "{prometheus.url}"\nca_file = "{certificate[0]}"\n'
            'token_env = "A_TOKEN"\ntenant = "team"\n'
            f'[elasticsearch]\nurl = "{elasticsearch.url}"\nca_file = "{certificate[0]}"\napi_key_file = "{key}"\n'
        )
        monkeypatch.setenv("A_TOKEN", "bearer-s3cret")
        good = ops_rca("doctor", *flags(live, "start", "end"), "--format", "json")
        monkeypatch.setenv("A_TOKEN", "wrong-s3cret")
        bad = ops_rca("diagnose", *flags(live, "entity", "start", "end"), "--format", "json")
    assert good.json["ready"]
    assert any("prometheus" in one["summary"] and "refused the login" in one["summary"] for one in bad.json["unknowns"])
    assert "s3cret" not in everything_written(good, bad)


@pytest.fixture
def locked_prometheus(certificate):
    """Prometheus's own TLS, client certificates and basic auth."""
    cert, key = map(str, certificate)
    with servers.installed(), processes.scratch() as folder:
        tls = {
            "cert_file": cert,
            "key_file": key,
            "client_ca_file": cert,
            "client_auth_type": "RequireAndVerifyClientCert",
        }
        (folder / "web.yml").write_text(json.dumps({"tls_server_config": tls, "basic_auth_users": {"me": BCRYPT}}))
        (folder / "prometheus.yml").write_text("{}")
        port, log = processes.free_port(), folder / "prometheus.log"
        command = [processes.program("prometheus"), "--web.config.file=web.yml", "--config.file=prometheus.yml"]
        with processes.running(
            [*command, f"--web.listen-address=127.0.0.1:{port}", "--storage.tsdb.path=data"], log
        ) as process:
            processes.wait_until(lambda: "ready to receive" in log.read_text(), process, log)
            yield f"127.0.0.1:{port}"


def test_init_says_what_each_refusal_needs_and_never_writes_the_password(
    ops_rca, locked_prometheus, certificate, monkeypatch
):
    plain_url, login_url = f"https://{locked_prometheus}", f"https://me:{quote(PASSWORD, safe='')}@{locked_prometheus}"
    untrusted = ops_rca("init", "--prometheus", login_url)
    assert untrusted.code == 2 and "OPS_RCA_PROMETHEUS__CA_FILE" in untrusted.err
    for name, file in (("CA", certificate[0]), ("CERT", certificate[0]), ("KEY", certificate[1])):
        monkeypatch.setenv(f"OPS_RCA_PROMETHEUS__{name}_FILE", str(file))
    refused = ops_rca("init", "--prometheus", plain_url)
    assert refused.code == 2 and "refused the login" in refused.err and not Path("ops-rca.toml").exists()
    done = ops_rca("init", "--prometheus", login_url)
    assert "export OPS_RCA_PROMETHEUS__PASSWORD" in done.out, done.err
    reported = ops_rca("diagnose", "--prometheus", login_url, "--entity", "shop", "--format", "html")

    for name in ("CA", "CERT", "KEY"):
        monkeypatch.delenv(f"OPS_RCA_PROMETHEUS__{name}_FILE")
    assert "OPS_RCA_PROMETHEUS__PASSWORD that prometheus.password_env names is not set" in ops_rca("doctor").err
    monkeypatch.setenv("OPS_RCA_PROMETHEUS__PASSWORD", PASSWORD)
    assert ops_rca("doctor", "--format", "json").json["sources"][0]["status"] == "blind"  # it answers, and is empty
    assert reported.code == 0 and "s3cret" not in everything_written(untrusted, refused, done, reported)
