import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.episode import is_current, with_episodes, with_onset
from ops_rca.signals.series import signals_of
from ops_rca.signals.shifts import shifts_in
from ops_rca_connectors.query import Window
from tests.support.telemetry import END, NOTICED, ONSET, SCOPE, START, TIMES, curve, series

ROLES = Roles()


def slow(*stretches):
    values = curve(0.05)
    for start, end in stretches:
        values = np.where((start <= TIMES) & (end >= TIMES), 2.0, values)
    return signals_of([series("latency_seconds", values)], ROLES)


def marked(signals):
    return with_episodes(SCOPE, signals, [], ROLES)


def test_an_episode_that_was_over_is_told_from_the_one_that_is_asked_about():
    signals = slow((START + 600, START + 1200), (ONSET, END))
    scope = marked(signals)
    (earlier,) = scope.earlier
    assert START + 540 <= earlier.start <= START + 600 and START + 1200 <= earlier.end <= START + 1260
    assert with_onset(scope, shifts_in(signals, scope, ROLES)).onset == pytest.approx(ONSET, abs=20)


def test_harm_that_comes_back_within_a_minute_never_went_away():
    scope = marked(slow((ONSET - 600, ONSET - 60), (ONSET, END)))
    assert not scope.earlier and scope.onset == pytest.approx(ONSET - 600, abs=40)


def test_harm_that_fills_most_of_the_window_is_still_dated():
    assert marked(slow((START + 900, END))).onset == pytest.approx(START + 900, abs=40)


def test_a_blip_is_no_episode():
    assert marked(slow((START + 600, START + 630))) == SCOPE


def test_busy_processors_are_no_harm():
    signals = signals_of([series("cpu_percent", curve(5, 80))], ROLES)
    shifts = shifts_in(signals, SCOPE, ROLES)
    assert shifts and marked(signals).onset is None and with_onset(SCOPE, shifts).onset is None


@pytest.mark.parametrize(
    ("began", "ended", "current"),
    [(-300, None, True), (-300, -60, True), (-1500, -900, False), (10, 15, False)],
    ids=["goes on", "ended as the alert fired", "long over", "blip"],
)
def test_only_what_went_on_around_the_alert_is_current(began, ended, current):
    (shift,) = shifts_in(slow((ONSET, END)), SCOPE, ROLES)
    finding = shift.but(onset=Window(start=NOTICED + began, end=NOTICED + began), ended=ended and NOTICED + ended)
    assert is_current(finding, SCOPE) == current
