"""One failure is reported many times over."""

import pytest

from tests.support.built import System, answer, ranked, rollbacks
from tests.support.built_faults import HARMLESS, failing_api
from tests.support.telemetry import ONSET

READ_ONLY = "cannot execute INSERT in a read-only transaction"
THROWN_IN = """Traceback (most recent call last):
  File "/venv/lib/python3.11/site-packages/{}/base.py", line 3, in run
  File "{}", line 9, in get
Oddity: no luck"""


def on_a_database():
    system = System("web>api>db", title="requests fail").well("web", "api").failing("web").failing("api")
    return system.postgres("db")


def test_a_failure_that_is_logged_twice_is_about_the_callee_that_one_line_names():
    system = failing_api().says("api", "call to store failed: invalid credentials")
    system.says("api", "sign-in {n} failed: invalid credentials")
    assert answer(system.changed("store", "Rotate", "-password: a\n+password: b").report()) == ("confirmed", "store")


def test_a_line_that_names_nobody_is_about_the_callee_whose_calls_are_counted_as_failed():
    system = failing_api().edge("api", "vendor").says("api", "certificate verify failed: certificate has expired")
    system.counter("api", "http_client_requests_total", 0, 10, target="vendor", status="error")
    assert answer(system.report()) == ("suspected", "vendor")


def test_an_error_that_repeats_one_further_down_was_only_handed_up():
    system = on_a_database().says("web", f"RPC failed: {READ_ONLY}").says("db", f"ERROR: {READ_ONLY}")
    assert ranked(system.says("api", f"psycopg.errors.ReadOnlySqlTransaction: {READ_ONLY}").report())[0] == "db"


@pytest.mark.parametrize(
    ("innermost", "origin"), [("/venv/lib/python3.11/site-packages/psycopg/cursor.py", "db"), ("/app/cart.py", "api")]
)
def test_an_exception_is_a_faulty_servers_only_if_its_client_library_threw_it(innermost, origin):
    system = on_a_database().says("api", THROWN_IN.format("psycopg", innermost))
    assert ranked(system.says("db", "process {n} still waiting for ShareLock", every=30).report())[0] == origin


@pytest.mark.parametrize(("changed", "other"), [("db", "api"), ("api", "db")])
def test_a_request_for_what_is_not_there_points_at_the_side_whose_change_names_it(changed, other):
    system = on_a_database().says("api", 'psycopg.errors.UndefinedColumn: column "holder" does not exist')
    report = system.changed(changed, "Rename", "+holder").changed(other, *HARMLESS, at=ONSET - 20).report()
    assert answer(report) == ("confirmed", changed)
    assert ["Rename" in one for one in rollbacks(report)] == [True]


def test_two_callers_that_agree_outweigh_a_callee_that_looks_well():
    system = System("web>api>store", "web>search>store").well("web", "api", "search", "store").slow("web")
    for caller in ("api", "search"):
        system.slow(caller).gauge(caller, "http_client_request_duration_p95_seconds", 0.05, 2, target="store")
    assert ranked(system.report())[0] == "store"
