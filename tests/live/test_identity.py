import pytest

from ops_rca_connectors.identity import Identity, Scope, workload_of


@pytest.mark.parametrize(
    ("pod", "workload"),
    [
        ("orders-7f9c-x2", "orders"),
        ("orders-db-7f9c5d8b6-x2k4q", "orders-db"),
        ("kafka-0", "kafka"),
        ("web-grpc-x2k4q", "web-grpc"),
        ("api-gateway-proxy", "api-gateway-proxy"),
    ],
)
def test_a_pod_goes_by_its_workload(pod, workload):
    assert workload_of(pod) == workload


@pytest.mark.parametrize(
    ("name", "entity"),
    [
        ("orders-svc", "orders"),
        ("Orders", "orders"),
        ("orders.prod.svc.cluster.local:8080", "orders"),
        ("postgres://me@orders-db:5432/x", "orders-db"),
        ("oms-blue", "orders"),
        ("orders-2", None),
        ("10.0.0.1:80", None),
        ("tax", None),
    ],
)
def test_other_spellings_match_only_when_they_are_unambiguous(name, entity):
    known = ["orders", "orders-db", "tax-svc", "tax-service", "10"]
    assert Identity(aliases={"orders": ("oms-*",)}).match(name, known) == entity


@pytest.mark.parametrize(
    ("identity", "scopes", "plain"),
    [
        (Identity(), ["//prod", "//staging"], ["//prod"]),
        (Identity(), ["//shop", "//shop-preprod"], ["//shop"]),
        (Identity(), ["//dev"], ["//dev"]),
        (Identity(), ["//a", "//b"], []),
        (Identity(), ["//", "a//", "b//", "//staging"], ["//", "a//", "b//"]),
        (Identity(), ["eu-prod//shop", "us-prod//shop"], []),
        (Identity(cluster="us-prod"), ["eu-prod//shop", "us-prod//shop"], ["us-prod//shop"]),
        (Identity(), ["eu//shop", "//shop", "//"], ["eu//shop", "//shop", "//"]),
        (Identity(), ["/production/", "/qa/"], ["/production/"]),
        (Identity(namespace="staging"), ["//prod", "//staging"], ["//staging"]),
        (Identity(namespace="staging"), ["//prod"], []),
        (Identity(namespace="shop"), ["//infra"], ["//infra"]),
    ],
)
def test_who_gets_the_plain_name(identity, scopes, plain):
    names = identity.entity_names(("db", Scope(*scope.split("/"))) for scope in scopes)
    assert [scope for scope in scopes if names["db", Scope(*scope.split("/"))] == "db"] == plain
