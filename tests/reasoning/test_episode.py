"""The episode comes first: what hurts now, and since when."""

import json

import pytest

from tests.support.built import System, answer, facts, ranked, rollbacks
from tests.support.built_faults import KEY_ERROR, bad_deploy, failing_api, healthy, slow_store
from tests.support.telemetry import END, NOTICED, ONSET, START, STEP, diagnose_folder, iso

EARLIER = {"at": START + 900, "until": START + 1400}


def with_an_earlier_fault(system):
    system.failing("web", **EARLIER).failing("api", **EARLIER).says("api", KEY_ERROR, **EARLIER)
    return system.changed("api", "Release 2.0", at=EARLIER["at"] - 10)


def test_a_healthy_window_is_no_incident():
    report = healthy().report()
    assert (report.verdict, report.candidates, report.actions) == ("no_incident", [], [])


def test_a_fault_that_has_recovered_is_no_incident():
    assert with_an_earlier_fault(healthy()).report().verdict == "no_incident"


def test_a_fault_that_has_recovered_is_not_todays():
    report = with_an_earlier_fault(slow_store()).report()
    assert answer(report) == ("confirmed", "store")
    assert report.since.timestamp() == pytest.approx(ONSET, abs=30)
    assert rollbacks(report) == []
    assert "KeyError" not in facts(report, "error")


@pytest.mark.parametrize("window", [{"at": ONSET}, {"at": ONSET, "until": ONSET + 400}], ids=["goes on", "passes"])
def test_a_busy_cpu_that_harms_nobody_is_no_incident(window):
    assert healthy().gauge("store", "cpu_usage", 0.05, 0.7, **window).report().verdict == "no_incident"


def test_more_traffic_that_harms_nobody_is_no_incident():
    assert healthy().load("web", 80).load("api", 80).load("store", 80).report().verdict == "no_incident"


def test_a_few_milliseconds_are_no_incident():
    assert healthy().slow("web", 0.012, usual=0.003).report().verdict == "no_incident"


def test_steady_failure_is_harm_without_a_baseline():
    report = failing_api().failing("web", 0.8, at=START).failing("api", 0.8, at=START).report()
    assert report.verdict in ("suspected", "unknown")
    assert ranked(report)[0] == "api"
    assert facts(report, "harm")


def test_errors_that_are_logged_all_day_are_no_incident():
    assert healthy().says("web", "failed to load avatar {n}", START, every=60).report().verdict == "no_incident"


def test_errors_that_are_logged_all_day_are_not_the_cause():
    report = slow_store().says("api", KEY_ERROR, START, every=20).report()
    assert answer(report) == ("confirmed", "store")


def test_a_job_that_ends_while_the_harm_goes_on_is_not_the_cause():
    job = {"at": ONSET - 60, "until": ONSET + 90}
    system = bad_deploy().gauge("store", "cpu_usage", 0.05, 0.95, **job)
    report = system.says("store", "nightly export: wrote part {n}", level="INFO", **job).report()
    assert answer(report) == ("confirmed", "api")


def test_a_passing_job_is_not_confirmed_for_want_of_another_cause():
    job = {"at": ONSET - 30, "until": ONSET + 90}
    system = System("web>store").well("web", "store").slow("web").gauge("store", "cpu_usage", 0.05, 0.95, **job)
    report = system.says("store", "high cpu: export part {n}", level="WARN", **job).report()
    assert report.verdict != "confirmed"
    assert ranked(report)[0] == "web"


def test_a_clean_restart_is_no_incident():
    at = NOTICED - 45
    system = healthy().counter("web", "kube_pod_container_status_restarts_total", 0, 1 / STEP, at, at + STEP)
    report = system.says("web", "received SIGTERM, shutting down", at - 5, at - 4, level="INFO").report()
    assert report.verdict == "no_incident"


def test_errors_that_only_grow_with_the_traffic_are_no_incident():
    system = healthy().load("web", 160).says("web", "failed to load avatar {n}", START, ONSET, every=16)
    assert system.says("web", "failed to load avatar {n}", every=2).report().verdict == "no_incident"


def test_long_polls_that_keep_nobody_waiting_are_no_incident():
    report = healthy().gauge("web", "http_client_request_duration_p95_seconds", 0.05, 20).report()
    assert report.verdict == "no_incident"


def test_slow_work_that_no_caller_waits_for_is_no_incident():
    system = healthy().counter("store", "mysql_global_status_slow_queries", 0, 0.5)
    assert system.report().verdict == "no_incident"


def test_a_mean_that_hides_a_slow_route_still_shows_the_symptom():
    system = System("edge>api").well("api").slow("api").says("api", "slow request {n}", level="WARN")
    system.gauge("edge", "upstream_response_time_seconds", 0.02, 0.06, upstream="api")
    assert answer(system.report()) == ("confirmed", "api")


def test_an_alert_that_is_younger_than_the_last_scrape_is_about_that_scrape(tmp_path):
    path = bad_deploy().write(tmp_path) / "incident.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"start": iso(END + 4), "end": iso(END + 6)}))
    assert answer(diagnose_folder(path.parent)) == ("confirmed", "api")


def test_one_rare_route_that_falls_silent_is_no_incident():
    assert (
        healthy().counter("api", "http_requests_total", 3, 0, status="200", path="/rare").report().verdict
        == "no_incident"
    )


def test_the_many_lines_of_one_reload_are_no_incident():
    assert healthy().says("web", "stopped listener {n}", ONSET, ONSET + 4, "INFO", 1).report().verdict == "no_incident"


def test_a_dead_worker_behind_the_queue_is_never_no_incident():
    system = System("web>rabbitmq", "worker>rabbitmq").well("web").gauge("rabbitmq", "rabbitmq_connections", 4)
    report = system.gauge("worker", "up", 1, 0, noise=0).report()
    assert answer(report) == ("unknown", "worker")


def test_disk_errors_that_died_away_before_the_episode_are_background():
    system = slow_store().says("api", "write: no space left on device", ONSET - 500, ONSET - 400)
    report = system.says("api", "served {n}", START, level="INFO").report()
    assert answer(report) == ("confirmed", "store") and "no space" not in facts(report, "error")


def test_a_limit_that_was_freed_does_not_explain_the_fault_that_followed_it():
    first = {"at": NOTICED - 600, "until": NOTICED - 400}
    then = NOTICED - 340
    system = healthy().failing("web", at=first["at"]).failing("api", **first).slow("api", **first)
    system.gauge("store", "process_open_fds", 20, 1024, noise=0, **first)
    system.gauge("store", "process_max_fds", 1024, noise=0).says("store", "accept: too many open files", **first)
    system.gauge("api", "up", 1, 0, then, noise=0).says("web", "call to api timed out after 3000 ms", then)
    assert ranked(system.report())[0] == "api"


@pytest.mark.parametrize(("until", "is_confirmed"), [(END + 1, True), (NOTICED - 400, False)])
def test_a_limit_is_confirmed_only_while_it_is_reached(until, is_confirmed):
    at = NOTICED - 1000
    system = System("web>store", title="requests fail").well("web", "store").failing("web", at=at)
    system.gauge("store", "process_open_fds", 20, 1024, at, until, noise=0)
    system.gauge("store", "process_max_fds", 1024, noise=0).says("store", "accept: too many open files", at, until)
    assert (answer(system.report()) == ("confirmed", "store")) == is_confirmed
