"""A sentence is true of every sample, though the check behind it may look past a stray one."""

import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.model.audience import addressing
from ops_rca.reasoning.fullness import fullness
from ops_rca.report.wording import describe, say, worded
from ops_rca.signals.limits import headroom
from ops_rca.signals.series import signals_of
from ops_rca.signals.shifts import shifts_in
from ops_rca.signals.states import states_in
from tests.support.built import System, facts
from tests.support.telemetry import NOTICED, ONSET, SCOPE, START, STEP, TIMES, curve, series

ROLES = Roles()
LATER = NOTICED + 300  # 23:13:20


def level(before, after=None, at=ONSET, **spikes):
    values = curve(before, after, at, noise=0).astype(float)
    for place, value in spikes.values():
        values[place] = value
    return values


def connections(used, limit):
    return signals_of(
        [series("pg_stat_database_numbackends", used), series("pg_settings_max_connections", limit)], ROLES
    )


def sentences(signals):
    shifts = shifts_in(signals, SCOPE, ROLES)
    return [describe(finding, ROLES) for finding in (*shifts, *states_in(signals, shifts, SCOPE, ROLES))]


@pytest.mark.parametrize(
    ("used", "limit", "sentence"),
    [
        (level(20, 171, peak=(-5, 175)), level(200), "connections stayed below the limit: at most 175 of 200"),
        (level(20, 185), level(200), "connections came close to the limit: 185 of 200"),
        (level(20, 185, peak=(-5, 200)), level(200), "connections reached the limit: 200 of 200"),
        (
            level(20, 60, peak=(-5, 200)),
            level(200),
            "connections peaked at 200 of 200, but only briefly: 95% of the samples are at most 60",
        ),
        (
            level(20, 60, earlier=(5, 199)),
            level(200),
            "from 23:03:20 on, connections stayed below the limit: at most 60 of 200",
        ),
        (
            level(20, 50) + level(0, 30, LATER),
            level(50, 200, LATER),
            "connections came closest to the limit at 23:03:20, with 50 of 50; "
            "the limit went from 50 to 200 at 23:13:20",
        ),
    ],
)
def test_what_is_said_of_a_limit(used, limit, sentence):
    message, _ = fullness(headroom("connections", connections(used, limit), ONSET, ROLES))
    assert worded(message, ROLES) == sentence


def test_a_state_quotes_the_limit_that_was_reached_and_not_a_later_one():
    assert any(": 50 of 50 in use" in one for one in sentences(connections(level(20, 50), level(50, 200, LATER))))


def test_nine_tenths_of_a_limit_are_not_said_to_reach_it():
    assert "connections came close to the limit at" in sentences(connections(level(20, 92), level(100)))[-1]


def test_a_level_that_few_samples_have_says_so():
    spiky = np.where((TIMES >= ONSET) & (np.arange(len(TIMES)) % 4 == 0), 3, 0.05)
    (sentence,) = sentences(signals_of([series("request_latency_seconds", spiky)], ROLES))
    assert "from 50 ms to 3 s" in sentence and "in 26% of the samples" in sentence


def test_the_share_is_that_of_all_failures_and_not_of_those_added():
    rates = {"200": level(90, 60), "500": level(10, 40)}
    raw = [series("http_requests_total", np.cumsum(rate * STEP), status=status) for status, rate in rates.items()]
    assert any("from 10/s to 40/s" in one and "40% of requests" in one for one in sentences(signals_of(raw, ROLES)))


def test_lines_of_an_earlier_episode_count_as_before():
    system = System("web>api").well("web", "api").failing("web").failing("api")
    system.says("api", "cannot write order {n}: disk quota exceeded")
    system.says("api", "cannot write order {n}: disk quota exceeded", at=START + 600, until=START + 750)
    assert "180 times from 23:03:20, against 30 before" in facts(system.report(), "error")


@pytest.mark.parametrize(("share", "text"), [(0.996, "99.6%"), (0.9999, ">99.9%"), (1, "100%"), (0.0002, "<0.1%")])
def test_rounding_never_makes_some_into_all_or_none(share, text):
    with addressing("en", None):
        assert say("share", share=share) == f", {text} of requests"
