"""Whatever is worked out from series, its query gives the same values on a real server."""

import math

import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.lifetimes import with_history
from ops_rca.signals.limits import against_its_limit, limits_of, used_of
from ops_rca.signals.series import signals_of
from ops_rca_connectors import Series, Window
from ops_rca_connectors.prometheus import connector, series
from ops_rca_connectors.prometheus.formulas import union
from tests.support.live import metrics_at, prometheus_with
from tests.support.pasting import Reader

pytestmark = pytest.mark.xdist_group("live")

START, STEP = 1_700_000_000, 2
HALF, END = START + 300, START + 600
ROLES = Roles()


def counter(rate, since=START):
    """Its rate keeps changing, so a query over the wrong range gives other values."""
    return lambda t: round(rate * (t - since + 5 + 5 * math.sin((t - since) / 7))) if t >= since else None


def steps(before, after):
    return lambda t: before if t < HALF else after


ODD = 'route="/a.b|{c} \\"d\\""'
SERIES = {
    f'http_requests_total{{job="app",status="200",{ODD}}}': counter(20),
    f'http_requests_total{{job="app",status="500",{ODD}}}': counter(3, HALF),
    'http_requests_total{job="app",status="200"}': counter(7),
    'http_request_duration_seconds_sum{job="app"}': lambda t: (t - START) ** 2 / 100,
    'http_request_duration_seconds_count{job="app"}': counter(27),
    **{
        f'rpc_latency_seconds_bucket{{job="app",le="{le}"}}': counter(rate)
        for le, rate in {"0.1": 50, "1": 90, "5": 99, "+Inf": 100}.items()
    },
    'query_latency_nanoseconds{job="app"}': lambda t: 0 if t % 20 == 0 else 1e6 * (t - START),
    'queue_depth{job="app",pod="app-1"}': lambda t: 4 if t < HALF + 60 else None,
    'queue_depth{job="app",pod="app-2"}': steps(None, 90),
    'process_start_time_seconds{job="app"}': steps(START - 50, HALF),
    'kube_cronjob_status_last_successful_time{job="app"}': steps(START - 50, HALF - 1),
    'probe_ssl_earliest_cert_expiry{job="app"}': lambda t: HALF - 0.5 if t < HALF else None,
    'ifOperStatus{job="app",ifName="eth0"}': steps(1, 2),
    'ifHCOutOctets{job="app",ifName="eth0"}': counter(9e6),
    'ifHighSpeed{job="app",ifName="eth0"}': 100,
    'container_cpu_usage_seconds_total{job="app"}': lambda t: (t - START) ** 2 / 2000,
    'container_spec_cpu_quota{job="app"}': 50_000,
    'container_spec_cpu_period{job="app"}': 100_000,
    'cpu_usage_milliseconds_total{job="app"}': counter(300),
    'disk_used_percent{job="app"}': steps(40, 99),
    'node_filesystem_avail_bytes{job="app",mountpoint="/"}': steps(600, 10),
    'node_filesystem_size_bytes{job="app",mountpoint="/"}': 1000,
    'pg_stat_database_numbackends{job="app",datname="orders"}': steps(5, 40),
    'pg_stat_database_numbackends{job="app",datname="stock"}': 8,
    'pg_settings_max_connections{job="app"}': steps(100, 50),
    **{
        f'traces_service_graph_request_{side}_seconds_{piece}{{job="app",client="app",server="db"}}': counter(rate)
        for side, seconds in (("client", 30), ("server", 10))
        for piece, rate in (("sum", seconds), ("count", 100))
    },
    **{
        f'calls_total{{job="wide",user="{user}",code="{code}"}}': lambda t: 3 * (t - START)
        for user in range(4)
        for code in (200, 500)
    },
    'calls_total{job="wide",user="0"}': lambda t: t - START,
}


@pytest.fixture(scope="module")
def url():
    with prometheus_with(SERIES, range(START, END + 1, STEP)) as url:
        yield url


def signals(url, entity="app"):
    reading = metrics_at(url).read(Series(window=Window(start=START, end=END), entities=(entity,)))
    return with_history(signals_of(reading.series, ROLES), ROLES)


def graphed(url, query, times, part=""):
    """The query's one value at each of these moments."""
    form = {"query": query, "start": START, "end": END, "step": 0.5}
    rows = Reader(STEP).session.post(f"{url}/api/v1/query_range", form).json()["data"]["result"]
    points = [
        (at, float(value)) for row in rows if row["metric"].get("part", "") == part for at, value in row["values"]
    ]
    assert len(points) == len(dict(points)), f"{query} selects several series at once"
    return [dict(points).get(at, math.nan) for at in times]


def test_each_query_gives_the_values_of_its_signal(url):
    found = signals(url)
    for signal in found:
        times, values = signal.times[signal.times >= START], signal.values[signal.times >= START]
        if signal.role == "certificate":  # its last point is the very moment of expiry
            times = times + 0.5
        assert graphed(url, signal.native, times) == pytest.approx(values), signal.native
    assert {signal.derived for signal in found} == {"", "mean", "p95", "all of", "caller minus callee"}
    assert {signal.meaning.read for signal in found} == {None, "age", "changes", "is_one", "not_expired"}
    assert len([signal for signal in found if signal.own]) == 2


def test_usage_and_limit_are_those_that_were_compared(url):
    found, compared = signals(url), set()
    for usage in found:
        if ROLES[usage.role].limit and (limits := limits_of(usage, found, ROLES)) is not None:
            query = against_its_limit(usage, found, ROLES).text
            assert graphed(url, query, usage.times, "limit") == pytest.approx(limits), query
            used = used_of(usage, limits, found, ROLES)
            assert graphed(url, query, usage.times, "value") == pytest.approx(used), query
            compared.add(usage.role)
    assert compared == {"connections", "cpu", "disk", "disk_free", "link_traffic"}


def test_a_union_selects_its_parts_and_no_series_that_mixes_their_labels(url):
    wanted = [{"user": "0", "code": "200"}, {"user": "1", "code": "200"}, {"user": "2", "code": "500"}]
    query = union([one.formula for one in signals(url, "wide") if one.labels in wanted]).text
    rows = Reader(STEP).session.get(f"{url}/api/v1/query", params={"query": query, "time": END}).json()
    assert [row["metric"] for row in rows["data"]["result"]] == [{"job": "wide", **labels} for labels in wanted]


def test_a_thinned_counter_is_a_rate_over_the_step_that_was_read(url, monkeypatch):
    monkeypatch.setattr(connector, "POINTS_PER_ENTITY", (10, 10))
    (signal,) = (one for one in signals(url) if one.metric == "ifHCOutOctets")
    assert signal.step > STEP
    on_its_steps = signal.times[2:] // signal.step * signal.step  # a subquery counts them from the epoch
    exact = [(counter(9e6)(at) - counter(9e6)(at - signal.step)) / signal.step for at in on_its_steps]
    assert graphed(url, signal.native, on_its_steps) == pytest.approx(exact)


def test_a_sum_that_the_server_made_is_not_made_a_rate_again(url, monkeypatch):
    monkeypatch.setattr(series, "WIDE", 4)
    found = signals(url, "wide")
    assert sorted(np.median(one.values) for one in found) == pytest.approx([1, 12, 12, 25])
    for signal in found:
        assert graphed(url, signal.native, signal.times[5:]) == pytest.approx(signal.values[5:]), signal.native
