import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.lifetimes import vanished_in, with_history
from ops_rca.signals.series import signals_of
from ops_rca.signals.shifts import shifts_in
from ops_rca_connectors.query import Window
from tests.support.telemetry import NOTICED, ONSET, SCOPE, START, TIMES, counter, curve, series

ROLES = Roles()


def signals(*raw):
    return with_history(signals_of(raw, ROLES), ROLES)


def found(*raw):
    return [finding for finding in shifts_in(signals(*raw), SCOPE, ROLES) if finding.significant]


@pytest.mark.parametrize("name", ["http_requests_total", "pg_stat_database_xact_commit", "widgets_made"])
def test_a_counter_becomes_a_rate_and_its_reset_is_no_finding(name):
    values = counter(20)
    values[210:] -= values[209]
    (signal,) = signals(series(name, values))
    assert np.median(signal.values) == pytest.approx(20, rel=0.05)
    assert signal.values.min() > 10
    assert not found(series(name, values))


def test_a_gauge_that_only_climbs_stays_a_gauge():
    (finding,) = found(series("sync_lag_seconds", np.maximum(TIMES - ONSET, 0) + 1))
    assert (finding.role, finding.unit) == ("lag", "s")
    assert finding.level > 300


def test_sum_and_count_give_the_mean():
    counts = counter(10)
    sums = np.cumsum(np.diff(counts, prepend=0) * curve(0.05, 1.5))
    (finding,) = found(
        series("http_request_duration_seconds_sum", sums), series("http_request_duration_seconds_count", counts)
    )
    assert (finding.role, finding.baseline, finding.level) == (
        "latency",
        pytest.approx(0.05, rel=0.1),
        pytest.approx(1.5, rel=0.1),
    )


def test_buckets_alone_give_a_percentile():
    everything, fast = counter(10), np.cumsum(np.diff(counter(10), prepend=0) * (TIMES < ONSET))
    name = "http_request_duration_seconds_bucket"
    (finding,) = found(
        series(name, fast, le="0.1"), series(name, everything, le="5"), series(name, everything, le="+Inf")
    )
    assert finding.baseline < 0.1 < 4 < finding.level


def test_the_onset_interval_holds_the_onset_despite_nan_and_irregular_steps():
    values = curve(0.05, 2.0)
    values[::7] = np.nan
    keep = np.random.default_rng(1).random(len(TIMES)) > 0.3
    (finding,) = found(series("latency_seconds", values[keep], TIMES[keep]))
    assert finding.onset.start <= ONSET <= finding.onset.end < NOTICED
    assert finding.onset.length < 120


def test_two_minutes_are_enough_for_a_baseline():
    recent = TIMES >= ONSET - 120
    scope = SCOPE.model_copy(update={"noticed": ONSET + 15})
    (finding,) = shifts_in(signals(series("latency_seconds", curve(0.05, 2.0)[recent], TIMES[recent])), scope, ROLES)
    assert finding.significant


def test_two_thousand_noisy_series_give_no_finding():
    random = np.random.default_rng(2)
    noise = [series("latency_seconds", random.lognormal(0, 0.3, len(TIMES)), shard=str(n)) for n in range(2000)]
    assert not found(*noise)


def test_a_spike_that_the_baseline_has_too_is_no_finding():
    values = curve(0.05)
    for first in (30, 80, 130, 230):
        values[first : first + 4] = 1.0
    assert not found(series("latency_seconds", values))


def test_a_fault_that_passed_has_an_end():
    (finding,) = found(series("latency_seconds", curve(0.05, 3.0, until=ONSET + 200)))
    assert finding.ended == pytest.approx(ONSET + 200, abs=20)


def test_an_error_counter_that_appears_with_the_fault_rose_from_nothing():
    late = TIMES >= ONSET
    errors = series("http_requests_total", counter(0, 5)[late], TIMES[late], code="500")
    (finding,) = found(series("http_requests_total", counter(20), code="200"), errors)
    assert (finding.role, finding.baseline) == ("errors", 0)


@pytest.mark.parametrize(("latency", "findings"), [(0.05, 0), (2.0, 1)])
def test_a_new_pod_is_compared_with_the_one_before_it(latency, findings):
    late = TIMES >= ONSET
    old = series("latency_seconds", curve(0.05)[~late], TIMES[~late], pod="a")
    new = series("latency_seconds", curve(latency)[late], TIMES[late], pod="b")
    assert len(found(old, new)) == findings
    assert not vanished_in(signals(old, new), SCOPE)


def test_a_series_that_stops_while_the_others_go_on_has_vanished():
    early = TIMES < ONSET
    gone = series("jobs_processed_total", counter(5)[early], TIMES[early])
    (finding,) = vanished_in(signals(gone, series("cpu_percent", curve(30))), SCOPE)
    assert finding.name == "jobs_processed_total"


def test_one_corrupt_frame_is_no_finding():
    assert not found(series("dot3StatsFCSErrors", (TIMES >= ONSET).astype(float), ifName="eth0"))


def test_time_between_caller_and_callee_belongs_to_the_callee():
    edge = {"client": "api", "server": "store"}
    waited = series("service_graph_client_seconds", curve(0.02, 0.5), **edge)
    served = series("service_graph_server_seconds", curve(0.01), **edge)
    assert {(finding.entity, finding.role) for finding in found(waited, served)} == {
        ("store", "transit"),
        ("store", "call_latency"),
    }


def test_a_ramp_is_dated_from_its_foot():
    values = curve(0.05) + np.maximum(TIMES - ONSET, 0) / 200
    (finding,) = found(series("latency_seconds", values))
    assert abs(finding.onset.start - ONSET) <= 30


def test_a_delay_is_sized_in_seconds_whatever_its_unit():
    (finding,) = found(series("latency_milliseconds", curve(50, 2050)))
    assert (finding.nature, finding.seconds) == ("delay", pytest.approx(2, rel=0.05))


def test_failures_are_sized_as_a_rate_and_a_share_of_the_requests():
    (finding,) = found(
        series("http_requests_total", counter(20, 15), code="200"),
        series("http_requests_total", counter(0, 5), code="500"),
    )
    assert (finding.rate, finding.share) == (pytest.approx(5, rel=0.1), pytest.approx(0.25, rel=0.15))


def test_microseconds_do_not_matter_however_surprising():
    assert not found(series("latency_seconds", curve(3e-6, 32e-6)))


def test_an_earlier_episode_is_cut_out_of_the_baseline():
    earlier = Window(start=START + 300, end=START + 2100)
    values = np.where((earlier.start < TIMES) & (earlier.end > TIMES), 2.0, curve(0.05, 2.0))
    scope = SCOPE.model_copy(update={"earlier": (earlier,)})
    (finding,) = shifts_in(signals(series("latency_seconds", values)), scope, ROLES)
    assert finding.significant and finding.baseline == pytest.approx(0.05, rel=0.1)
    assert finding.onset.start <= ONSET <= finding.onset.end


def test_a_total_of_waits_is_a_rate_though_waiting_is_a_level():
    (total,), (level,) = (
        signals(series("go_sql_wait_count_total", counter(2))),
        signals(series("pool_wait", counter(2))),
    )
    assert (total.role, total.unit, level.role, level.unit) == ("wait", "/s", "wait", "")
