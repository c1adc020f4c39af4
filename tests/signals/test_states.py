import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.limits import headroom
from ops_rca.signals.series import signals_of
from ops_rca.signals.shifts import shifts_in
from ops_rca.signals.states import states_in
from tests.support.telemetry import NOTICED, ONSET, SCOPE, START, TIMES, counter, curve, series

ROLES = Roles()


def states(*raw):
    signals = signals_of(raw, ROLES)
    return states_in(signals, shifts_in(signals, SCOPE, ROLES), SCOPE, ROLES)


def flat(metric, before, after=None, **labels):
    return series(metric, curve(before, after, noise=0), **labels)


def test_usage_that_reaches_its_limit_is_a_state_with_an_onset():
    (state,) = states(flat("pg_stat_database_numbackends", 10, 97), flat("pg_settings_max_connections", 100))
    assert (state.kind, state.level, state.limit, state.chronic) == ("state", 97, 100, False)
    assert state.onset.start <= ONSET <= state.onset.end


def test_usage_that_rises_and_leaves_room_is_no_state():
    assert not states(flat("pg_stat_database_numbackends", 10, 70), flat("pg_settings_max_connections", 100))


def test_a_lowered_limit_is_reached_with_no_rise_in_usage():
    (state,) = states(flat("pg_stat_database_numbackends", 20), flat("pg_settings_max_connections", 100, 20))
    assert (state.limit, state.chronic) == (20, False)


def test_usage_that_was_always_at_its_limit_is_chronic():
    (state,) = states(flat("pg_stat_database_numbackends", 98), flat("pg_settings_max_connections", 100))
    assert state.chronic


def test_a_servers_limit_covers_all_of_its_databases():
    raw = [flat("pg_stat_database_numbackends", 5, 48, datname=name) for name in ("orders", "stock")]
    room = headroom("connections", signals_of([*raw, flat("pg_settings_max_connections", 100)], ROLES), NOTICED, ROLES)
    assert (room.high, room.limit, room.share) == (96, 100, 0.96)


def test_usage_without_a_limit_has_no_headroom():
    assert not headroom("connections", signals_of([flat("pg_stat_database_numbackends", 5, 48)], ROLES), NOTICED, ROLES)


@pytest.mark.parametrize(("free", "is_full"), [(8e9, False), (1e6, True)])
def test_a_disk_is_full_only_when_all_but_nothing_is_left(free, is_full):
    found = states(flat("node_filesystem_avail_bytes", 5e10, free), flat("node_filesystem_size_bytes", 1e11))
    assert [state.own for state in found if state.limit] == ([True] if is_full else [])


def test_requests_that_fail_all_through_the_window_need_no_baseline():
    (state,) = states(
        series("http_requests_total", counter(4), code="200"), series("http_requests_total", counter(16), code="500")
    )
    assert (state.nature, state.chronic, state.share) == ("failure", True, pytest.approx(0.8, abs=0.03))


def test_a_few_requests_that_always_fail_are_no_state():
    assert not states(
        series("http_requests_total", counter(100), code="200"), series("http_requests_total", counter(1), code="500")
    )


@pytest.mark.parametrize(("success", "count"), [(0, 1), (1, 0)])
def test_a_probe_that_never_passes_is_a_state(success, count):
    assert len(states(flat("probe_success", success))) == count


@pytest.mark.parametrize("metric", ["container_memory_working_set_bytes", "rabbitmq_queue_messages_ready"])
def test_what_grows_through_the_whole_window_is_found_and_dated_from_its_foot(metric):
    (ramp,) = states_in(signals_of([series(metric, 1e8 + (TIMES - START) * 2e5)], ROLES), [], SCOPE, ROLES)
    assert ramp.significant and ramp.onset.start == START and ramp.level > 5 * ramp.baseline


def test_a_backlog_that_is_worked_off_again_and_again_is_no_ramp():
    assert not states(series("rabbitmq_queue_messages_ready", 10.0 * (np.arange(len(TIMES)) % 20)))
