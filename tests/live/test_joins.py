"""One service has many names. The series and lines here are spelt as stock exporters and servers spell them."""

import json
from contextlib import ExitStack

import pytest
import requests

from ops_rca.api.doctor import examine
from ops_rca.api.initialise import initialise
from ops_rca.cli.commands.setup import _joins
from ops_rca.knowledge.roles import Roles
from ops_rca.signals.directory import Directory
from ops_rca_connectors import Inventory, Neighbours, Series, Window
from ops_rca_connectors.prometheus.promql import with_bare_labels
from ops_rca_connectors.topology.connector import DerivedTopology
from tests.support import servers
from tests.support.live import FLAVOURS, logs_at, metrics_at, prometheus_with
from tests.support.shippers import MAPPINGS

pytestmark = pytest.mark.xdist_group("live")

START = 1_700_000_000
TIMES = range(START, START + 601, 30)
WINDOW = Window(start=START, end=START + 600)
ASKED = {"start": servers.iso(START + 300), "end": servers.iso(START + 600)}


def target(job, instance, *series):
    own = f'job="{job}",instance="{instance}"'
    return [f"{name}{{{own}{',' * bool(more)}{more}}}" for name, _, more in (s.partition(" ") for s in ("up", *series))]


def scraped(*targets, flavour="prometheus"):
    return prometheus_with({series: 1 for one in targets for series in one}, TIMES, flavour=flavour)


def owners(url):
    """Each entity with the names of its series."""
    source = metrics_at(url)
    entities = source.read(Inventory(window=WINDOW, of="metrics")).entities
    reading = source.read(Series(window=WINDOW, entities=entities))
    assert reading.status == "complete"
    return {name: sorted(one.metric for one in reading.series if one.entity == name) for name in entities}


def pairs(edges, relation="depends_on"):
    return {(edge.source, edge.target) for edge in edges if edge.relation == relation}


def routes(*paths):
    return [f'flask_http_request_duration_seconds_count url_rule="{path}"' for path in paths]


SHOP = (
    target("nginx-exporter", "localhost:9113", "nginx_up"),
    target("storefront", "localhost:8001", *routes("/", "/product/<int:i>", "/search", "/checkout")),
    target("storefront", "localhost:8002", *routes("/", "/product/<int:i>")),
    target("catalog", "localhost:8010", *routes("/products/<int:i>", "/search")),
    target("checkout", "localhost:8020", *routes("/orders")),
    target("worker", "localhost:8030"),
    target(
        "redis-exporter",
        "localhost:9121",
        "redis_up",
        'redis_instance_info tcp_port="6380"',
        'redis_connected_client_info name="worker",host="127.0.0.1"',
    ),
    target(
        "pgbouncer",
        "localhost:9127",
        'pgbouncer_pools_client_active_connections database="shop",user="catalog"',
        'pgbouncer_pools_client_active_connections database="postgres",user="postgres"',
    ),
    target(
        "postgres_exporter",
        "localhost:9187",
        "pg_up",
        'pg_settings_max_connections server="127.0.0.1:5433"',
        'pg_stat_activity_count server="127.0.0.1:5433",datname="shop",application_name="worker"',
    ),
    target("node", "localhost:9100", 'node_uname_info nodename="vm-1"'),
    target(
        "procs",
        "localhost:9256",
        "namedprocess_scrape_errors",
        'namedprocess_namegroup_num_procs groupname="redis-server"',
    ),
    target("websites", "https://shop.example.com/", "probe_success"),
    target("websites", "http://127.0.0.1:8010/health", "probe_success"),
)
SHOP_LINES = (
    *(
        {"service.type": "nginx", "http.request.method": "GET", "url.path": path, "http.response.status_code": 200}
        for path in ("/product/7", "/search", "/checkout")
    ),
    {"service.type": "nginx", "message": "limiting requests, client: 10.0.0.8, server: shop.example.com"},
    {"service.name": "Storefront", "message": "HTTPConnectionPool(host='127.0.0.1', port=8010): Read timed out."},
    {"service.name": "storefront", "message": "500 Server Error for url: http://localhost:8020/orders"},
    {"service.name": "storefront", "message": "slow request from 127.0.0.1:8030"},
    {
        "container.name": "/shop-catalog-1",
        "message": "request failed",
        "error.stack_trace": "Traceback (most recent call last):\nError 111 connecting to 127.0.0.1:6380.",
    },
    {"service.type": "postgresql", "user.name": "checkout", "message": "duration: 416.298 ms"},
    {"service.type": "system", "message": "Started Daily apt upgrade"},
)


@pytest.fixture(scope="module", params=FLAVOURS)
def shop(request):
    common = {"@timestamp": servers.iso(START + 595), "host.name": "vm-1", "cloud.service.name": "GCE"}
    with ExitStack() as stack:
        metrics = stack.enter_context(scraped(*SHOP, flavour=request.param))
        documents = [common | line for line in SHOP_LINES]
        logs = stack.enter_context(servers.logs_in(servers.opensearch(), documents, "shop", MAPPINGS["ecs"]))
        yield {"prometheus": metrics, "elasticsearch": {"url": logs, "index": "shop"}}


def test_init_writes_the_edges_of_a_stack_with_stock_exporters(shop, tmp_path):
    initialise(tmp_path / "ops-rca.toml", **shop, **ASKED)
    edges = json.loads((tmp_path / "topology.json").read_text())["edges"]
    assert {(edge["from"], edge["to"]) for edge in edges if "relation" not in edge} == {
        ("shop.example.com", "nginx"),
        ("nginx", "storefront"),
        ("storefront", "catalog"),
        ("storefront", "checkout"),
        ("catalog", "redis"),
        ("worker", "redis"),
        ("catalog", "pgbouncer"),
        ("checkout", "pgbouncer"),
        ("worker", "pgbouncer"),
        ("pgbouncer", "postgres"),
    }
    hosted = {edge["from"] for edge in edges if edge["to"] == "vm-1"}
    assert hosted == {"nginx", "storefront", "catalog", "checkout", "worker", "redis", "pgbouncer", "postgres"}


def test_doctor_shows_the_joins(shop):
    entities = {one.name: one for one in examine(**shop, **ASKED).entities}
    assert {name: sorted(one.names) for name, one in entities.items() if one.has_logs} == {
        "nginx": ["job=nginx-exporter", "service.type=nginx"],
        "storefront": ["job=storefront", "service.name=Storefront", "service.name=storefront"],
        "catalog": ["container.name=/shop-catalog-1", "instance=http://127.0.0.1:8010/health", "job=catalog"],
        "postgres": ["job=postgres_exporter", "service.type=postgresql"],
        "vm-1": ["host.name=vm-1", "instance=localhost:9100", "instance=localhost:9256"],
    }
    shown = " ".join(" ".join(_joins([entities["redis"]])).split())
    assert "redis groupname=redis-server; job=redis-exporter; at localhost:6380; uses vm-1" in shown


def test_the_engine_knows_the_addresses_of_entities_that_it_has_not_read(shop):
    inventory = metrics_at(shop["prometheus"]).read(Inventory(window=WINDOW, of="metrics"))
    directory = Directory(inventory.entities, {}, {}, Roles.load(()), inventory.addresses)
    found = {port: directory.at("127.0.0.1", port) for port in ("8002", "6380", "6432", "5433", "5432", "6379")}
    assert found == {"8002": "storefront", "6380": "redis", "6432": "pgbouncer", "5433": "postgres"} | {
        "5432": None,
        "6379": None,
    }


def test_replicas_are_one_entity_and_a_probe_is_no_replica(shop):
    reading = metrics_at(shop["prometheus"]).read(Series(window=WINDOW, entities=("storefront", "catalog")))
    replicas = sorted((one.entity, one.labels["instance"]) for one in reading.series if one.metric == "up")
    assert replicas == [("catalog", "localhost:8010"), *(("storefront", f"localhost:{n}") for n in (8001, 8002))]
    assert [one.entity for one in reading.series if one.metric == "probe_success"] == ["catalog"]


def test_a_topology_file_keeps_the_name_that_it_gives_an_exporter(shop, tmp_path):
    (tmp_path / "edges.json").write_text(json.dumps({"edges": [{"from": "worker", "to": "redis-exporter"}]}))
    entities = {one.name: one for one in examine(**shop, **ASKED, topology=tmp_path / "edges.json").entities}
    assert entities["redis-exporter"].has_metrics and "redis" not in entities


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_the_workload_wins_over_the_job_that_gathered_its_series(flavour):
    call = 'source_workload="web",source_workload_namespace="shop",destination_workload="cart-v2"'
    call += ',destination_workload_namespace="shop",namespace="istio-system"'
    with scraped(
        [
            f'istio_requests_total{{job="mesh",reporter="source",{call}}}',
            f'istio_request_bytes_sum{{job="mesh",reporter="destination",{call}}}',
            'cart_items{app="cart",namespace="shop"}',
            'otlp_pushed{job="store/cart"}',
            'otlp_pushed{job="staging/cart"}',
            'target_info{job="gateway",exported_job="store/mail"}',
            'mails_sent{job="gateway",exported_job="store/mail"}',
            'unnamed{service_name="unknown_service:java",job="otlp",k8s_deployment_name="tax"}',
            'jobs_done{job="Sidekiq",exported_job="SendMail"}',
            'jobs_failed{job="sidekiq"}',
            'up{job="everything",pod="ads-7f9c5d8b6-x2k4q"}',
            'up{job="everything",pod="feed-7f9c5d8b6-x2k4q"}',
            'redis_up{job="caches",instance="redis://sessions:6379"}',
            'redis_up{job="caches",instance="redis://pages:6379"}',
        ],
        flavour=flavour,
    ) as url:
        assert owners(url) == {
            "web": ["istio_requests_total"],
            "cart": ["cart_items", "istio_request_bytes_sum", "otlp_pushed"],
            "staging/cart": ["otlp_pushed"],
            "mail": ["mails_sent", "target_info"],
            "tax": ["unnamed"],
            "sidekiq": ["jobs_done", "jobs_failed"],
            "ads": ["up"],
            "feed": ["up"],
            "sessions": ["redis_up"],
            "pages": ["redis_up"],
        }
        assert pairs(DerivedTopology(metrics_at(url)).read(Neighbours(window=WINDOW)).edges) == {("web", "cart")}


def test_dotted_labels_name_entities_scopes_and_peers():
    series = [
        'http.client.request.duration_count{job="otlp",service.name="web",server.address="10.0.0.7",server.port="80"}',
        'queue.depth{job="otlp",service.name="web",deployment.environment="staging"}',
        'queue.depth{job="otlp",service.name="web",deployment.environment="prod"}',
        *target("cart", "10.0.0.7:80"),
        *target("tax", "10.0.0.7:81"),
    ]
    with scraped(series, flavour="victoria-metrics") as url:
        assert set(owners(url)) == {"web", "staging/web", "cart", "tax"}
        assert pairs(DerivedTopology(metrics_at(url)).read(Neighbours(window=WINDOW)).edges) == {("web", "cart")}
        (found,) = metrics_at(url).read(Series(window=WINDOW, entities=("staging/web",))).series
        pasted = requests.get(f"{url}/api/v1/query", {"query": found.native, "time": START + 60}).json()
        assert len(pasted["data"]["result"]) == 1


def test_only_label_names_lose_their_quotes():
    quoted = r'sum by ("a.b", "c/d") (x{"a.b"=~"e.f", g!="\"h.i\""})'
    assert with_bare_labels(quoted) == r'sum by (a.b, c\/d) (x{a.b=~"e.f", g!="\"h.i\""})'


def test_proxies_name_their_upstreams_in_metrics():
    with scraped(
        target("haproxy", "lb:8404", "haproxy_up", 'haproxy_backend_http_responses_total proxy="be_web"'),
        target("traefik", "edge:8082", 'traefik_service_requests_total service="cart@docker"'),
        target("envoy", "mesh:9901", 'envoy_cluster_upstream_rq_total envoy_cluster_name="outbound|80||tax.shop.svc"'),
        target("nginx", "front:9913", 'nginx_vts_upstream_requests_total upstream="::nogroups",backend="10.0.0.9:80"'),
        *(target(name, f"{name}:80") for name in ("web", "cart", "tax")),
        target("ads", "10.0.0.9:80"),
    ) as url:
        edges = DerivedTopology(metrics_at(url)).read(Neighbours(window=WINDOW)).edges
    assert pairs(edges) == {("haproxy", "web"), ("traefik", "cart"), ("envoy", "tax"), ("nginx", "ads")}


def test_nginx_names_its_upstreams_and_its_sites_in_lines_and_fields():
    error = (
        'upstream timed out while reading response header from upstream, client: 10.0.0.8, server: {}, request: '
        '"GET / HTTP/1.1", upstream: "http://{}/", host: "{}:443"'
    )  # fmt: skip
    lines = [
        {"app": "edge", "message": error.format("a.example.com", "10.0.0.1:8000", "a.example.com")},
        {"app": "edge", "message": error.format("b.example.com", "127.0.0.12:7000", "b.example.com")},
        {"app": "edge", "message": '10.0.0.8 - - "GET / HTTP/1.1" 200 5 "-" "curl" 0.004 10.0.0.2:8000'},
        {"app": "edge", "method": "GET", "status": 200, "upstream_addr": "10.0.0.3:8000, 10.0.0.4:8000"},
        {"app": "blog", "message": "Listening at: http://127.0.0.12:7000 (41)"},
        {"app": "web-1", "message": "started"},
        {"app": "cache", "message": "Ready to accept connections"},
    ]
    documents = [{"@timestamp": servers.iso(START + 9), **line} for line in lines]
    with (
        scraped(
            target("edge", "10.0.0.100:9113", "nginx_up"),
            *(target(name, f"10.0.0.{n}:8000") for n, name in enumerate(("shop", "cart", "tax", "ads"), 1)),
            target("crawler", "10.0.0.8:8000"),
            *(target("front", f"web-{n}:8000") for n in (1, 2)),
            target("redis-exporter", "cache:9121", "redis_up"),
            *(target("blackbox", f"https://{site}.example.com", "probe_success") for site in "abc"),
        ) as url,
        servers.logs_in(servers.opensearch(), documents, "edge") as store,
    ):
        metrics = metrics_at(url)
        logs = logs_at(store, metrics=metrics, index="edge")
        assert logs.read(Inventory(window=WINDOW, of="logs")).entities == ("blog", "edge", "front", "redis")
        edges = DerivedTopology(metrics, logs).read(Neighbours(window=WINDOW)).edges
    behind = {("edge", name) for name in ("shop", "blog", "cart", "tax", "ads")}
    assert pairs(edges) == behind | {("a.example.com", "edge"), ("b.example.com", "edge")}
