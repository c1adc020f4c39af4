import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

import ops_rca_scenarios as scenarios
from ops_rca.api.diagnosis import diagnose
from ops_rca.config import load_settings
from ops_rca.model.report import Report
from tests.support.live import first_candidate, outcome
from tests.support.pasting import Reader, scrape_interval
from tests.support.proxies import forward, serving
from tests.support.servers import live_bundle

pytestmark = pytest.mark.xdist_group("live")

RECORDED = Path(__file__).parents[2] / "fixtures/live"


def culprits(bundle):
    return yaml.safe_load((bundle / "expect.yaml").read_text())["causes"][0]["entity"]


def assert_queries_give_the_quoted_numbers(report, bundle, live):
    reader = Reader(scrape_interval(bundle), live.prometheus, live.elasticsearch)
    assert reader.faults_in(report) == []
    assert reader.checked["figures"]


@pytest.mark.parametrize(
    ("case", "label", "layout", "cause"),
    [
        ("consumer-retries", "app", "fluent-bit", ("settle-svc", "retry_storm")),
        ("router-mtu", "instance", "otel", ("r4", "mtu_mismatch")),
    ],
)
def test_two_urls_give_the_cause_of_a_recorded_case(case, label, layout, cause, tmp_path):
    with live_bundle(RECORDED / case, label, layout) as live:
        command = [Path(sys.executable).with_name("ops-rca"), "diagnose", *live.arguments, "--format", "json"]
        report = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
        assert_queries_give_the_quoted_numbers(Report.model_validate(report), RECORDED / case, live)
    assert report["verdict"] == "confirmed"
    assert [(found["entity"], found["mechanism"]) for found in report["root_causes"]] == [cause]


@pytest.mark.parametrize("name", ["healthy", "blind_spot", "daily_peak"])
def test_live_and_files_agree_where_nothing_may_be_confirmed(name, tmp_path):
    bundle = scenarios.simulate(name, 1, tmp_path / "case")
    with live_bundle(bundle) as live:
        report = diagnose(live.title, **live.keywords)
        assert_queries_give_the_quoted_numbers(report, bundle, live)
    assert report.verdict != "confirmed"
    assert outcome(report) == outcome(diagnose(bundle=bundle))


@pytest.mark.parametrize("name", ["bad_node", "bad_canary", "three_day_recurrence"])
def test_a_fault_that_an_average_or_a_short_baseline_would_hide_is_found(name, tmp_path):
    bundle = scenarios.simulate(name, 1, tmp_path / "case")
    with live_bundle(bundle) as live:
        report = diagnose(live.title, **live.keywords)
        assert_queries_give_the_quoted_numbers(report, bundle, live)
    assert report.verdict == "confirmed"
    assert {first_candidate(report), *(cause.entity for cause in report.root_causes)} == set(culprits(bundle))


def test_the_queries_of_a_recorded_network_fault_give_its_numbers():
    bundle = Path(scenarios.__file__).parent / "recorded/carrier"
    with live_bundle(bundle) as live:
        assert_queries_give_the_quoted_numbers(diagnose(live.title, devices=bundle, **live.keywords), bundle, live)


def test_a_retry_storm_among_200_services_and_a_staging_copy(tmp_path):
    bundle = scenarios.simulate("crowded_retry_storm", 1, tmp_path / "case")
    with live_bundle(bundle) as live:
        mapped = diagnose(live.title, **live.keywords)
        unmapped = diagnose(live.title, **{**live.keywords, "topology": None})
    assert outcome(mapped) == ("confirmed", [(culprits(bundle)[0], "retry_storm")])
    assert first_candidate(unmapped) == culprits(bundle)[0]


class TestOneRetryStorm:
    @pytest.fixture(scope="class")
    @staticmethod
    def live():
        with live_bundle(RECORDED / "consumer-retries") as loaded:
            yield loaded

    def test_without_a_topology_file_the_culprit_ranks_first(self, live):
        assert first_candidate(diagnose(live.title, **{**live.keywords, "topology": None})) == "settle-svc"

    def test_a_wrong_query_or_number_would_be_seen(self, live):
        report = diagnose(live.title, **live.keywords)
        rate = next(one for one in report.evidence if one.query.startswith("irate(") and one.figures)
        lines = next(one for one in report.evidence if one.source_kind == "logs" and one.figures)
        wrong = [
            rate.model_copy(update={"query": rate.query.replace("irate(", "last_over_time(")}),
            rate.model_copy(update={"summary": f"{rate.summary}, at most 171"}),
            lines.model_copy(update={"query": lines.query.replace(" AND ", " OR ")}),
        ]
        reader = Reader(scrape_interval(RECORDED / "consumer-retries"), live.prometheus, live.elasticsearch)
        for evidence, words in zip(wrong, (", not ", "171 is none", "lines, not"), strict=True):
            assert words in "".join(reader.faults_in(report.model_copy(update={"evidence": [evidence]})))

    def test_links_open_the_queries_of_the_evidence(self, live):
        settings = load_settings(
            prometheus={"url": live.prometheus, "grafana_url": "http://ops:hunter2@grafana.example"},
            elasticsearch={"url": live.elasticsearch, "dashboards_url": "http://ops:hunter2@dashboards.example"},
        )
        report = diagnose(live.title, config=settings, **{**live.keywords, "prometheus": None, "elasticsearch": None})
        graphs, lines = (
            [one for one in report.evidence if one.source_kind == kind and one.figures] for kind in ("metrics", "logs")
        )
        assert graphs and lines and "hunter2" not in report.model_dump_json()
        for one in graphs:
            (pane,) = json.loads(unquote(one.link.partition("panes=")[2])).values()
            assert pane["queries"][0]["expr"] == one.query and int(pane["range"]["to"]) == one.window.end * 1000
        for one in lines:
            assert one.link.startswith("http://dashboards.example/") and one.query in unquote(one.link)

    @pytest.mark.parametrize("backend", ["prometheus", "elasticsearch"])
    @pytest.mark.parametrize("trouble", ["dies", "stalls", "refuses the login"])
    def test_a_backend_that_fails_in_mid_run_is_named(self, live, backend, trouble):
        over = threading.Event()

        def failing(request):
            # Discovery succeeds; the trouble starts with the first read of an entity's data.
            if not any(b"count_over_time" in seen.body or b"random_score" in seen.body for seen in front.seen):
                return forward(request, live.keywords[backend])
            if trouble == "refuses the login":
                return 401, b""
            over.wait(120 if trouble == "stalls" else 0)
            raise ConnectionResetError

        with serving(failing) as front:
            settings = load_settings(**{backend: {"url": front.url, "timeout": 2}})
            began = time.monotonic()
            report = diagnose(live.title, config=settings, **{**live.keywords, backend: None})
            seconds = time.monotonic() - began
            over.set()
        assert seconds < settings.budget.seconds
        assert any(front.url in unknown.summary for unknown in report.unknowns[:3])
        assert report.verdict != "no_incident"
        assert {cause.entity for cause in report.root_causes} <= {"settle-svc"}

    def test_a_frozen_and_then_a_killed_prometheus_are_named(self, live):
        settings = load_settings(prometheus={"url": live.prometheus, "timeout": 2})
        for ending, words in ((signal.SIGSTOP, "did not answer"), (signal.SIGKILL, "cannot be reached")):
            live.prometheus_process.send_signal(signal.SIGCONT)
            report = diagnose(
                live.title,
                config=settings,
                progress=lambda _, ending=ending: live.prometheus_process.send_signal(ending),
                **{**live.keywords, "prometheus": None},
            )
            assert any(f"{live.prometheus} {words}" in unknown.summary for unknown in report.unknowns[:3])
