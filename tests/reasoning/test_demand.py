"""The load on a saturated entity is followed back to where it is made."""

from tests.support.built import System, answer, ranked, rollbacks, status
from tests.support.built_faults import full_database, retry_storm, retrying
from tests.support.telemetry import ONSET


def test_a_retry_storm_is_the_clients_and_not_the_databases():
    report = retry_storm().report()
    assert [(cause.entity, cause.mechanism) for cause in report.root_causes] == [("worker", "retry_storm")]
    assert report.root_causes[0].route == ["worker", "db", "web"]
    assert status(report, "db") == "symptom"
    assert "Retry harder" in rollbacks(report)[0]
    assert "db" not in [action.entity for action in report.actions]


def test_retries_that_come_first_need_no_change_record():
    assert answer(retrying(full_database(), at=ONSET - 90).report()) == ("confirmed", "worker")


def test_retries_that_follow_the_callees_own_trouble_are_a_loop():
    system = System("web>db", "worker>db").well("web", "worker", "db").slow("web").slow("db")
    system.says("db", "slow request {n}", level="WARN").load("db", 100, at=ONSET + 120)
    report = retrying(system, at=ONSET + 120).report()
    assert answer(report) == ("confirmed", "db")


def test_a_sibling_that_feels_no_harm_can_make_the_load():
    report = full_database().says("worker", "backfill of orders: chunk {n}", level="INFO").report()
    assert ranked(report)[0] == "worker"


def test_load_from_outside_ends_at_the_entry_point():
    system = System("web>api>store").well("web", "api", "store")
    for entity in ("web", "api", "store"):
        system.load(entity, 200, at=ONSET - 60).slow(entity)
    assert ranked(system.report())[0] == "web"


def test_a_cache_whose_hits_fell_makes_the_load():
    system = System("web>db", "web>cache").well("web", "db", "cache").slow("web").slow("db").load("db", 200)
    report = system.gauge("cache", "cache_hit_ratio", 0.95, 0.1, noise=0.005).report()
    assert ranked(report)[0] == "cache"


def test_load_that_no_known_user_sends_confirms_nobody():
    assert full_database().report().verdict in ("suspected", "unknown")


def test_locks_that_are_awaited_prove_no_demand_of_a_caller_that_changed_a_query():
    system = System("web>db", title="requests fail").well("web").failing("web").postgres("db")
    system.gauge("db", "pg_locks_count", 1, 30, noise=0).says("db", "process {n} still waiting for ShareLock")
    report = system.changed("web", "List in id order", "-SELECT id FROM t\n+SELECT id FROM t ORDER BY id").report()
    assert (ranked(report)[0], rollbacks(report)) == ("db", [])


def test_a_flood_of_calls_that_succeed_is_no_retrying():
    system = System("web>api", title="requests fail").well("web", "api").failing("web")
    system.load("api", 600).counter("api", "http_requests_total", 0, 60, status="500")
    system.says("api", "pool exhausted").says("web", "call failed, retrying", level="WARN")
    report = system.changed("web", "Show live stock", "-live_stock: false\n+live_stock: true", kind="flag").report()
    assert answer(report) == ("suspected", "web")


def too_full_to_report():
    system = System("web>db", "worker>db", title="requests fail").well("web", "worker").failing("web")
    return system.gauge("db", "pg_up", 1, 0, noise=0).says("db", "FATAL: sorry, too many clients already")


def test_a_server_that_is_too_full_to_report_does_not_show_who_filled_it():
    assert too_full_to_report().report().verdict != "confirmed"


def test_work_that_rose_unasked_just_before_a_limit_was_reached_filled_it():
    report = too_full_to_report().counter("worker", "rows_processed_total", 0, 300, at=ONSET - 30).report()
    assert ranked(report)[0] == "worker"
