import pytest

from ops_rca_connectors import Edge, Neighbours, Window
from ops_rca_connectors.topology.connector import DerivedTopology
from ops_rca_scenarios.labs.processes import free_port
from tests.support import servers
from tests.support.live import logs_at, metrics_at, prometheus_with

pytestmark = pytest.mark.xdist_group("live")

START = 1_700_000_000
TIMES = range(START, START + 600, 30)
EVERYTHING = Neighbours(window=Window(start=START, end=START + 600))
LLDP = 'lldpRemSysName{{job="snmp",instance="{}",ifName="{}",lldpRemSysName="{}.example.com",lldpRemPortId="{}"}}'


def edges_from(*selectors):
    with prometheus_with(dict.fromkeys(selectors, 1), TIMES) as url:
        return set(DerivedTopology(metrics_at(url)).read(EVERYTHING).edges)


def test_stated_edges():
    assert edges_from(
        'up{job="orders"}',
        'traces_service_graph_request_total{client="web",server="orders-svc"}',
        'traces_service_graph_request_total{client="user",server="web"}',
        'istio_requests_total{job="orders",source_workload="orders",destination_workload="tax"}',
        'istio_requests_total{job="orders",source_workload="unknown",destination_workload="orders"}',
        'kube_pod_info{job="kube-state-metrics",pod="orders-7f9c5d8b6-x2k4q",node="n1"}',
        LLDP.format("leaf1", "swp1", "spine1", "swp7"),
        LLDP.format("spine1", "swp7", "leaf1", "swp1"),
    ) == {
        Edge(source="web", target="orders"),
        Edge(source="orders", target="tax"),
        Edge(source="orders", target="n1", relation="runs_on"),
        Edge(source="leaf1", target="spine1", source_port="swp1", target_port="swp7"),
    }


def test_the_shared_database_and_queue_are_inferred():
    edges = edges_from(
        'pg_up{job="db"}',
        'pg_stat_activity_count{job="db",application_name="consumer"}',
        'hikaricp_connections_active{job="sync"}',
        'rabbitmq_queue_messages_ready{job="broker",queue="orders"}',
        'messages_processed_total{job="consumer",queue="orders"}',
        'http_client_requests_total{job="consumer",peer="https://tax.internal:443/v1"}',
        'http_client_requests_seconds_count{job="sync",client_name="tax"}',
        'app_messages_published_total{job="sync"}',
        'http_client_requests_total{job="tax",peer="somebody-else"}',
    )
    pairs = [("consumer", "db"), ("sync", "db"), ("consumer", "broker"), ("consumer", "tax")]
    pairs += [("sync", "tax"), ("sync", "broker")]
    assert edges == {Edge(source=source, target=target, inferred=True) for source, target in pairs}


def test_staging_calls_staging():
    edges = edges_from(
        *(f'up{{job="db",namespace="{place}"}}' for place in ("prod", "staging")),
        *(f'calls_total{{job="api",namespace="{place}",peer="db"}}' for place in ("prod", "staging")),
    )
    assert {(edge.source, edge.target) for edge in edges} == {("api", "db"), ("staging/api", "staging/db")}


def test_names_in_logs_give_edges_even_with_the_metrics_down():
    messages = [
        ("sync", "connection to orders-db:5432 failed"),
        ("orders-db", "connection authorized: application_name=consumer"),
        ("consumer", "GET http://search/v1 200"),
        ("search", "index is in sync, consumer lag is low"),
    ]
    documents = [servers.document({"timestamp": START + 9, "entity": who, "message": text}) for who, text in messages]
    with servers.logs_in(servers.opensearch(), documents) as url:
        dead = metrics_at(f"http://127.0.0.1:{free_port()}", retries=0)
        reading = DerivedTopology(dead, logs_at(url, metrics=dead)).read(EVERYTHING)
    pairs = [("sync", "orders-db"), ("consumer", "orders-db"), ("consumer", "search")]
    assert set(reading.edges) == {Edge(source=source, target=target, inferred=True) for source, target in pairs}
    assert reading.status == "partial"
    assert any("cannot be reached" in gap.reason for gap in reading.gaps)


def test_finding_no_edge_is_blind():
    with prometheus_with({'up{job="a"}': 1}, TIMES) as url:
        assert DerivedTopology(metrics_at(url)).read(EVERYTHING).status == "blind"
