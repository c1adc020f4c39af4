import math
import time
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import requests

from ops_rca_connectors import InputError, Inventory, Movers, Series, Window
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.prometheus import connector, series
from ops_rca_connectors.resolve import resolve
from ops_rca_scenarios.labs.processes import free_port, wait_until
from tests.support import servers
from tests.support.live import FLAVOURS, metrics_at, prometheus_with
from tests.support.proxies import forward, serving

pytestmark = pytest.mark.xdist_group("live")

START = 1_700_000_000
TIMES = range(START, START + 600, 2)
WINDOW = Window(start=START - 7200, end=START + 900)
ODD = 'a"b\\c.*|(d) 订单'

CLUSTER = {
    'up{job="orders",namespace="shop-prod",instance="10.0.0.1:80"}': 1,
    'latency{service="orders-svc",job="orders",namespace="shop-prod",pod="orders-7f9c-x2",node="n1"}': 0.1,
    'latency{service="orders-svc",job="orders",namespace="shop-prod",pod="orders-7f9c-y3",node="n2"}': 9,
    'container_memory{service="kubelet",job="kubelet",namespace="shop-prod",pod="orders-7f9c-x2"}': 5,
    'container_memory{service="kubelet",job="kubelet",namespace="shop-prod",pod="orders-db-0"}': 6,
    'latency{service="orders-svc",namespace="staging"}': 77,
    'latency{service="billing",namespace="staging"}': 78,
    'latency{app="cache",namespace="team-a"}': 1,
    'latency{app="cache",namespace="team-b"}': 2,
    'node_load1{job="node-exporter",instance="n1:9100"}': 3,
    'traces_service_graph_request_total{job="tempo",namespace="monitoring",client="orders",server="cache"}': 4,
    'latency{job="a\\"b\\\\c.*|(d) 订单"}': 5,
    'latency{job="holey"}': lambda t: None if START + 200 <= t < START + 320 or t >= START + 500 else 1,
    'latency{job="broken"}': "NaN",
    'ALERTS{job="broken",alertname="Slow"}': 1,
}
NAMESPACES = {f'latency{{service="filler",namespace="n{number}"}}': 1 for number in range(20)}


@pytest.fixture(scope="module", params=FLAVOURS)
def flavour(request):
    return request.param


@pytest.fixture(scope="module", params=[{}, NAMESPACES], ids=["few namespaces", "many namespaces"])
def cluster(request, flavour):
    with prometheus_with(CLUSTER | request.param, TIMES, flavour=flavour) as url:
        yield url


def read(source, entity, **more):
    return source.read(Series(window=WINDOW, entities=(entity,), **more))


def test_pod_job_and_service_are_one_entity_and_pods_stay_apart(cluster):
    found = read(metrics_at(cluster), "orders-svc").series
    assert sorted((one.metric, one.labels.get("node", ""), one.values[0]) for one in found) == [
        ("container_memory", "", 5),
        ("latency", "n1", 0.1),
        ("latency", "n2", 9),
        ("traces_service_graph_request_total", "", 4),
        ("up", "", 1),
    ]
    assert found[3].labels.items() >= {"client": "orders", "server": "cache"}.items()


def test_namesakes_are_other_entities_and_collectors_are_none(cluster):
    entities = set(metrics_at(cluster).read(Inventory(window=WINDOW, of="metrics")).entities)
    assert {"orders-svc", "staging/orders-svc", "team-a/cache", "team-b/cache", "orders-db", "n1"} <= entities
    assert not {"kubelet", "node-exporter", "orders", "cache"} & entities


def test_a_staging_copy_does_not_stand_in_for_an_unmonitored_service(cluster):
    assert read(metrics_at(cluster), "billing").status == "blind"
    assert read(metrics_at(cluster, Identity(namespace="staging")), "billing").series[0].values[0] == 78


def test_a_typed_name_resolves_and_says_how(cluster):
    sources = [metrics_at(cluster)]
    plain = resolve("orders-7f9c-x2", WINDOW, sources, Identity())
    assert (plain.entity, plain.identity) == ("orders-svc", Identity())
    assert "shop-prod" in plain.note and "staging" in plain.note
    assert resolve("team-b/cache", WINDOW, sources, Identity()).identity.namespace == "team-b"
    assert "Did you mean holey" in resolve("holy", WINDOW, sources, Identity()).note
    assert "ask about staging/billing" in resolve("billing", WINDOW, sources, Identity()).note
    with pytest.raises(InputError, match="team-a/cache, team-b/cache"):
        resolve("cache", WINDOW, sources, Identity())


def test_short_data_keeps_its_samples_and_a_dead_scrape_is_a_hole(cluster):
    (found,) = read(metrics_at(cluster), "holey").series
    assert found.times.tolist() == [t for t in TIMES if not START + 200 <= t < START + 320 and t < START + 500]


def test_thinned_series_keep_their_holes_too(cluster, monkeypatch):
    monkeypatch.setattr(connector, "POINTS_PER_ENTITY", (10, 10))
    (found,) = read(metrics_at(cluster), "holey").series
    assert 90 <= len(found.times) <= series.MIN_POINTS
    assert np.diff(found.times).max() >= 110
    assert found.times[-1] <= START + 504


def test_two_weeks_at_a_fine_step_stay_under_the_point_limit(cluster, monkeypatch):
    monkeypatch.setattr(connector, "POINTS_PER_ENTITY", (10, 10))
    fortnight = Window(start=START - 14 * 86400, end=START + 900)
    reading = metrics_at(cluster).read(Series(window=fortnight, entities=("holey",), step=15))
    assert reading.status == "complete"


def test_odd_names_stay_literal_and_the_evidence_query_runs(cluster):
    (found,) = read(metrics_at(cluster), ODD).series
    assert parse_qs(urlsplit(found.link).query)["g0.expr"] == [found.native]
    pasted = requests.get(f"{cluster}/api/v1/query", {"query": found.native, "time": START + 10}).json()
    assert [row["value"][1] for row in pasted["data"]["result"]] == ["5"]


def test_nan_is_kept_and_alerts_are_not_telemetry(cluster, flavour):
    reading = read(metrics_at(cluster), "broken")
    if flavour == "victoria-metrics":  # it stores no NaN
        assert (reading.status, reading.series) == ("blind", ())
    else:
        assert [(one.metric, np.isnan(one.values).all()) for one in reading.series] == [("latency", True)]


def test_the_series_budget_ends_in_a_gap(cluster):
    source = metrics_at(cluster, max_series=3)
    reading = read(source, "orders-svc")
    assert (len(reading.series), reading.status) == (3, "truncated")
    assert "budget" in read(source, "holey").gaps[0].reason


def test_match_restricts_every_query(cluster):
    source = metrics_at(cluster, match={"node": "n2"})
    assert source.read(Inventory(window=WINDOW, of="metrics")).entities == ("orders-svc",)
    assert [one.values[0] for one in read(source, "orders-svc").series] == [9]


@pytest.mark.parametrize(
    ("labels", "learnt"),
    [
        ('job="everything",instance="{}"', "instance"),
        ('job="everything",component="{}"', "component"),
        ('box="{}"', "box"),
        ('job="{}",service="grpc.Health"', "job"),
    ],
)
def test_the_entity_label_is_learnt_from_the_typed_name(labels, learnt, flavour):
    data = {f"latency{{{labels.format(name)}}}": value for value, name in enumerate(["orders", "billing"])}
    with prometheus_with(data, TIMES, flavour=flavour) as url:
        identity = resolve("orders", WINDOW, [metrics_at(url)], Identity()).identity
        assert identity.labels[0] == learnt
        assert [one.values[0] for one in read(metrics_at(url, identity), "billing").series] == [1]


def test_a_dimension_is_not_mistaken_for_the_entity_label(flavour):
    with prometheus_with(
        {'pg_size{job="db",datname="orders"}': 1, 'pg_up{job="db"}': 1}, TIMES, flavour=flavour
    ) as url:
        assert resolve("orders", WINDOW, [metrics_at(url)], Identity()).identity == Identity()


def test_a_wide_metric_is_aggregated_by_the_server_without_hiding_a_bad_node(flavour):
    def counter(node, path):
        restart = START + 300 if path == 0 else math.inf
        return lambda t: (5 if node == 2 else 1) * (t - restart if t >= restart else t - START + 1000)

    data = {f'errors_total{{job="api",node="n{n}",path="/{p}"}}': counter(n, p) for n in range(3) for p in range(200)}
    with prometheus_with(data, range(START, START + 600, 15), flavour=flavour) as url:
        reading = read(metrics_at(url), "api")
    assert reading.status == "complete"
    assert {one.type for one in reading.series} == {"rate"}
    rates = {one.labels["node"]: np.median(one.values) for one in reading.series}
    assert rates == pytest.approx({"n0": 200, "n1": 200, "n2": 1000})
    assert max(one.values.max() for one in reading.series) <= 1001


def test_movers_see_series_that_appear_or_vanish_in_short_data(flavour):
    data = {
        'requests_total{job="steady"}': lambda t: 3 * (t - START),
        'errors_total{job="new"}': lambda t: t - START - 400 if t > START + 400 else None,
        'requests_total{job="surging"}': lambda t: 3 * (t - START) + 30 * max(t - START - 400, 0),
    }
    with prometheus_with(data, TIMES, flavour=flavour) as url:
        query = Movers(window=Window(start=WINDOW.start, end=TIMES[-1]), split=START + 420, limit=2)
        assert set(metrics_at(url).read(query).entities) == {"new", "surging"}


def test_a_warning_from_a_dead_remote_store_keeps_the_answer_partial():
    config = {"remote_read": [{"url": f"http://127.0.0.1:{free_port()}/read", "read_recent": True}]}
    with prometheus_with({'latency{job="orders"}': 1}, TIMES, config) as url:
        reading = read(metrics_at(url), "orders")
    assert reading.series and reading.status == "partial"
    assert not reading.is_complete("orders")


def test_types_and_native_histograms_and_partial_flags_of_other_servers(cluster):
    def gateway(request):
        assert request.path.startswith("/select/0/prometheus/api/")
        request.path = request.path.removeprefix("/select/0/prometheus")
        if "metadata" in request.path:
            return 200, {"status": "success", "data": {"latency": [{"type": "gauge"}]}}
        status, body = forward(request, cluster)
        if isinstance(body["data"], dict) and body["data"]["resultType"] == "matrix":
            body["data"]["result"][0]["histograms"] = [[START, {"count": "4", "sum": "2"}]]
            body["isPartial"] = True
        return status, body

    with serving(gateway) as front:
        reading = read(metrics_at(f"{front.url}/select/0/prometheus/"), "holey")
    assert {one.metric: one.type for one in reading.series} == {
        "latency": "gauge",
        "latency_count": "counter",
        "latency_sum": "counter",
    }
    assert reading.status == "partial"


def test_an_empty_server_is_blind_and_says_what_to_check(flavour):
    with servers.prometheus(flavour=flavour) as server:
        reading = read(metrics_at(server.url), "orders")
    assert reading.status == "blind" and "retention" in reading.gaps[0].reason


def test_the_types_that_a_scraped_target_states_reach_the_series():
    page = b"# TYPE jobs_done counter\njobs_done 5\n# TYPE open_total gauge\nopen_total 2\nmystery 1\n"
    with serving(lambda _: (200, page)) as target:
        job = {"job_name": "worker", "static_configs": [{"targets": [target.url.removeprefix("http://")]}]}
        with servers.prometheus(config={"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}) as server:

            def types():
                query = Series(window=Window(start=time.time() - 60, end=time.time()), entities=("worker",))
                return {one.metric: one.type for one in metrics_at(server.url).read(query).series}

            wait_until(lambda: "jobs_done" in types(), server.process, server.log, 60)
            assert types().items() >= {"jobs_done": "counter", "open_total": "gauge", "mystery": None}.items()
