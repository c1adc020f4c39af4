"""What the packs, and the lack of one, do to a verdict."""

import pytest

from ops_rca.agent.incident import IncidentDomain
from ops_rca.report.wording import say
from tests.support.built import System, answer, facts
from tests.support.built_faults import KEY_ERROR
from tests.support.telemetry import ONSET

GUESSED = "acme_checkout_latency_seconds"


def slow_api(metric):
    return System("web>api").well("web", "api").slow("web").gauge("api", metric, 0.05, 2.0)


def test_a_guessed_role_and_a_change_tied_by_timing_only_suspect():
    report = slow_api(GUESSED).changed("api", "Release 7").report()
    assert answer(report) == ("suspected", "api")
    assert report.unmet_rules == [say("rule.guessed_role", entity="api", metric=GUESSED)]


def test_a_guessed_role_confirms_beside_a_known_one_or_a_line_that_shows_the_fault():
    assert answer(slow_api(GUESSED).slow("api", 1.9).changed("api", "Release 7").report()) == ("confirmed", "api")
    assert answer(slow_api(GUESSED).says("api", "slow request {n}", level="WARN").report()) == ("confirmed", "api")


def test_a_role_file_settles_a_guess(tmp_path):
    (path := tmp_path / "roles.yaml").write_text(f"series: [{{match: {GUESSED}, role: latency}}]")
    report = slow_api(GUESSED).changed("api", "Release 7").report(domain=IncidentDomain(roles_files=[path]))
    assert answer(report) == ("confirmed", "api")


def failing_web():
    return System("web>api", "web>search", title="requests fail").well("web", "api", "search").failing("web")


@pytest.mark.parametrize(
    ("metric", "labels"),
    [
        ("istio_requests_total", {"reporter": "source", "destination_workload": "api", "response_code": "503"}),
        ("response_total", {"direction": "outbound", "dst_deployment": "api", "classification": "failure"}),
        ("envoy_cluster_upstream_cx_connect_fail", {"envoy_cluster_name": "api"}),
        ("grpc_client_handled_total", {"grpc_service": "shop.v1.Api", "grpc_code": "Unavailable"}),
        ("calls_total", {"span_kind": "SPAN_KIND_CLIENT", "peer.service": "api", "status_code": "STATUS_CODE_ERROR"}),
    ],
)
def test_a_callers_series_is_testimony_about_its_peer(metric, labels):
    report = failing_web().counter("web", metric, 0, 10, **labels).says("api", KEY_ERROR).report()
    assert answer(report) == ("confirmed", "api")
    assert ("metrics", "api", "web") in {(one.source_kind, one.entity, one.observer) for one in report.evidence}


def test_a_servers_series_is_not_about_the_caller_that_it_names():
    labels = {"reporter": "destination", "source_canonical_service": "web", "response_code": "500"}
    report = failing_web().counter("api", "istio_requests_total", 0, 10, **labels).says("api", KEY_ERROR).report()
    assert answer(report) == ("confirmed", "api")
    assert ("web", "api") not in {(one.entity, one.observer) for one in report.evidence}


def test_a_target_that_is_down_is_a_finding_and_no_blind_spot():
    system = failing_web().without("api", "logs").says("web", "connect to api:80: connection refused")
    system.metrics = [row for row in system.metrics if row["entity"] != "api" or row["timestamp"] < ONSET]
    report = system.gauge("api", "up", 1, 0, noise=0).report()
    assert (answer(report), report.unknowns) == (("confirmed", "api"), [])
    assert "(up)" in facts(report, "state") + facts(report, "harm")
