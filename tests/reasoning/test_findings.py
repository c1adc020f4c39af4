"""A finding is a shift, a state or an event, and each can show a cause."""

from tests.support.built import System, answer, facts
from tests.support.built_faults import KEY_ERROR, dead_store, failing_api, slow_store
from tests.support.telemetry import ONSET


def test_a_shift_is_reported_as_harm_with_its_size():
    report = slow_store().report()
    assert next(fact.entity for fact in report.facts if fact.kind == "harm") == "web"
    assert "2 s" in facts(report, "harm")


def test_a_process_that_is_down_is_a_state():
    report = dead_store().report()
    assert answer(report) == ("confirmed", "store")
    assert "store" in [fact.entity for fact in report.facts if fact.kind == "state"]


def test_use_at_its_limit_is_a_state_though_it_hardly_moved():
    system = failing_api().gauge("api", "process_open_fds", 880, 1024, noise=0)
    report = system.gauge("api", "process_max_fds", 1024, noise=0).says("api", "accept: too many open files").report()
    assert answer(report) == ("confirmed", "api")
    assert "api" in [fact.entity for fact in report.facts if fact.kind == "state"]


def test_an_exception_is_quoted_down_to_its_cause():
    report = failing_api().says("api", KEY_ERROR).report()
    assert answer(report) == ("confirmed", "api")
    assert "KeyError: 'unit_price'" in facts(report, "error")


def test_facts_are_shown_when_nothing_is_confirmed():
    report = slow_store().edge("store", "disks").changed("api", "Release 2.1").report()
    assert report.verdict == "unknown"
    assert {"harm", "change"} <= {fact.kind for fact in report.facts}


def test_an_event_that_is_logged_once_lasts_until_something_shows_recovery():
    report = failing_api().says("api", "write /data/wal: No space left on device", ONSET - 200, ONSET - 199).report()
    assert answer(report) == ("confirmed", "api")


def test_work_that_no_longer_happens_is_not_a_quiet_window():
    report = System("web>api>store", title="orders are missing").well("web", "api", "store").load("store", 0).report()
    assert report.verdict in ("suspected", "unknown")
    assert answer(report)[1] == "api"
