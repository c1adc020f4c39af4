"""The commands, with a recorded incident's logs in the stand-in."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

import ops_rca_scenarios as scenarios
from ops_rca import diagnose
from ops_rca.config import load_settings
from tests.support import servers
from tests.support.command import ops_rca  # noqa: F401
from tests.support.live import first_candidate, outcome
from tests.support.loki import entry, loki

RECORDED = Path(__file__).parents[3] / "fixtures/live"


@contextmanager
def through_loki(bundle, layout="promtail", **limits):
    """The keywords of `diagnose`, and the server."""
    incident = json.loads((bundle / "incident.json").read_text())
    files = {"metrics": "metrics.csv", "changes": "changes.jsonl", "topology": "topology.json"}
    keywords = {key: servers.bundle_file(bundle, name) for key, name in files.items()}
    keywords |= {key: incident.get(key) for key in ("entity", "start", "end")}
    with loki([entry(line, layout) for line in servers.bundle_lines(bundle)], **limits) as server:
        yield {key: value for key, value in keywords.items() if value} | {"loki": server.url}, server


def flags(keywords):
    return [part for name, value in keywords.items() for part in (f"--{name}", str(value))]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """The stand-in is slow, and shares the test's interpreter."""
    for name, seconds in {"BUDGET__SECONDS": 300, "BUDGET__SOURCE_SECONDS": 120, "LOKI__TIMEOUT": 60}.items():
        monkeypatch.setenv(f"OPS_RCA_{name}", str(seconds))


@pytest.mark.parametrize(
    ("case", "layout"),
    [("consumer-retries", "otlp"), ("router-mtu", "json"), ("healthy", "promtail")],
)
def test_a_diagnosis_through_loki_equals_the_bundles(case, layout, tmp_path):
    bundle = RECORDED / case if (RECORDED / case).exists() else scenarios.simulate(case, 1, tmp_path / "case")
    with through_loki(bundle, layout) as (keywords, _):
        report = diagnose(**keywords)
    assert outcome(report) == outcome(diagnose(bundle=bundle))


def test_with_prometheus_and_no_topology_the_culprit_ranks_first():
    bundle = RECORDED / "consumer-retries"
    with through_loki(bundle) as (keywords, _), servers.prometheus(bundle, label="service") as prometheus:
        report = diagnose(**keywords | {"metrics": None, "topology": None, "prometheus": prometheus.url})
    assert first_candidate(report) == "settle-svc"


def test_init_doctor_and_capture(ops_rca, tmp_path):  # noqa: F811
    with through_loki(RECORDED / "consumer-retries") as (keywords, server):
        window = {key: keywords[key] for key in ("start", "end")}
        login = server.url.replace("://", "://ops:hunter2secret@")
        config = tmp_path / "written.toml"
        assert ops_rca("init", "--loki", login, "--config", str(config), *flags(window)).code == 0
        assert "# entity labels: app" in config.read_text() and "hunter2" not in config.read_text()
        assert load_settings(config).loki.url == server.url
        checkup = json.loads(ops_rca("doctor", *flags(keywords), "--format", "json").out)
        assert checkup["ready"] and any(entity["log_lines"] for entity in checkup["entities"])
        saved = ops_rca(
            "capture", *flags(keywords | {"loki": login}), "--out", str(tmp_path / "out"), "--format", "json"
        )
    assert json.loads(saved.out)["matches"] and "hunter2" not in saved.out + saved.err


def test_the_guard_keeps_an_entity_s_lines_from_being_read():
    with through_loki(RECORDED / "consumer-retries") as (keywords, server):
        report = diagnose(config=load_settings(guard={"deny_entities": ["settle-svc"]}), **keywords)
    assert not [query for query in server.queries if 'app="settle-svc"' in query]
    assert "settle-svc" not in [cause.entity for cause in report.root_causes]


def test_the_flag_replaces_the_configured_source_of_logs(tmp_path):
    (tmp_path / "ops-rca.toml").write_text('elasticsearch = "http://localhost:9200"')
    settings = load_settings(tmp_path / "ops-rca.toml", loki="localhost:3100")
    assert settings.loki.url == "http://localhost:3100" and settings.elasticsearch is None
