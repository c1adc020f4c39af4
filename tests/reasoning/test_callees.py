"""Harm may belong to a callee, or lie behind a subject, that cannot show it."""

import pytest

from tests.support.built import LATENCY, System, answer, ranked, rollbacks
from tests.support.built_faults import HARMLESS, KEY_ERROR, failing_api
from tests.support.telemetry import ONSET, START


def test_data_of_the_wrong_shape_points_at_the_sender_that_changed():
    report = failing_api().says("api", KEY_ERROR).changed("store", "Release 3.0").report()
    assert answer(report) == ("suspected", "store")
    assert "Release 3.0" in rollbacks(report)[0]


def test_an_exception_of_another_kind_stays_with_its_observer():
    system = failing_api().says("api", "ZeroDivisionError: division by zero").changed("store", "Release 3.0")
    assert ranked(system.report())[0] == "api"


@pytest.mark.parametrize(("lead", "verdict"), [(5, "suspected"), (25, "confirmed")])
def test_a_later_change_of_a_callee_leaves_timing_in_doubt(lead, verdict):
    system = failing_api().says("api", KEY_ERROR).changed("api", "Release 2.1", at=ONSET - 15)
    report = system.changed("store", "Release 3.0", at=ONSET - lead).report()
    assert answer(report) == (verdict, "api")


def slow_front():
    return System("edge>app").well("edge").slow("edge").gauge("app", "process_open_fds", 20)


def test_a_callee_that_times_nothing_gets_the_slowness_that_begins_with_its_change():
    assert ranked(slow_front().report())[0] == "edge"
    assert answer(slow_front().changed("app", "Release 4").report()) == ("suspected", "app")


def test_a_callee_that_is_as_fast_as_ever_is_not_blamed_for_its_change():
    report = slow_front().gauge("app", LATENCY, 0.05).changed("app", *HARMLESS).report()
    assert ranked(report)[0] == "edge"
    assert not rollbacks(report)


def test_a_probe_that_passes_does_not_hide_the_harm_at_what_it_watches():
    system = System("watch>web>api", title="people cannot sign in").well("web", "api").failing("web").failing("api")
    system.gauge("watch", "probe_success", 1, noise=0).says("api", KEY_ERROR).changed("api", "Release 2.1")
    assert answer(system.report()) == ("confirmed", "api")


def test_a_proxy_that_times_nothing_has_the_slowness_of_its_one_backend():
    system = System("edge>api>store").load("edge", 20).well("api", "store").slow("api").slow("store")
    assert answer(system.says("store", "slow request {n}", level="WARN").report()) == ("confirmed", "store")


def test_a_verb_is_not_the_entity_of_that_name():
    system = failing_api().edge("api", "bind").gauge("bind", "up", 1, noise=0)
    assert ranked(system.says("api", "Unable to bind to the directory").report())[0] == "api"


def test_refused_requests_that_end_are_no_work_that_stopped():
    system = System("web").well("web").says("web", "GET /account HTTP/1.1 401 0", START, ONSET, level="INFO")
    assert system.report().verdict == "no_incident"


def test_an_entity_with_no_reason_to_fail_is_in_doubt_while_a_sibling_has_just_changed():
    system = failing_api().edge("feeder", "store").says("api", "the data is too old")
    system.counter("feeder", "readings_total", 50, 0, at=ONSET - 15)
    assert answer(system.report()) == ("confirmed", "api")
    assert system.changed("feeder", "Read the new topic", at=ONSET - 20).report().verdict != "confirmed"


@pytest.mark.parametrize(("title", "verdict"), [("4xx rate is high", "confirmed"), ("requests fail", "no_incident")])
def test_refused_requests_are_harm_only_if_they_are_what_is_reported(title, verdict):
    system = System("web", title=title).well("web").counter("web", "http_requests_total", 0, 8, status="404")
    system.says("web", '"GET /files/{n} HTTP/1.1" 404 0', level="INFO")
    assert system.changed("web", "Generate the routes", "-/files\n+/file").report().verdict == verdict


def test_a_pool_that_shrinks_unbidden_is_no_fault_of_its_own():
    system = failing_api().gauge("api", "driver_pool_size", 4, 0, noise=0).failing("store")
    assert ranked(system.says("store", KEY_ERROR).report())[0] == "store"


def test_a_server_that_has_fewer_children_is_not_down():
    system = failing_api().says("api", "the cart is wrong")
    assert ranked(system.gauge("store", "namedprocess_namegroup_num_procs", 22, 18, noise=0).report())[0] == "api"


def test_a_slight_slowness_that_passed_neither_names_nor_dates_the_fault():
    system = failing_api().says("api", KEY_ERROR).slow("api", 0.15, at=ONSET - 200, until=ONSET - 40)
    assert system.report().root_causes[0].mechanism != "slow_dependency"
