"""Four made-up applications, each named, labelled and wired in another team's manner."""

from dataclasses import dataclass
from typing import Literal

from ops_rca_scenarios.labs.cluster.programs import Reaction


@dataclass(frozen=True)
class Link:
    target: str  # a part, or an outside "host:port"
    setting: str  # "NAME", "HOST_NAME PORT_NAME" or "--flag"
    form: str = "{host}:{port}"
    reaction: Reaction = "errors"
    via: Literal["env", "config", "secret", "file"] = "env"


@dataclass(frozen=True)
class Part:
    key: str
    runtime: str  # a language for the team's own code, or a key of STOCK
    port: int = 0
    links: tuple[Link, ...] = ()
    kind: str = "Deployment"
    replicas: int = 1
    protocol: str = "http"
    service: str = ""  # where its name does not follow the application's rule
    service_port: int = 0
    namespace: int = 0
    public: str = ""  # what users call it, if they meet it
    disk: bool = False
    scales: bool = False


@dataclass(frozen=True)
class Application:
    name: str
    namespaces: tuple[tuple[str, ...], ...]  # a seed takes one of these
    registry: str
    labels: Literal["app", "helm", "tiered", "component"]
    workload: str  # how a part's key becomes a name
    service: str
    host: str  # how a Service is addressed
    parts: tuple[Part, ...]
    policies: bool = False


# image, port, readiness command
STOCK = {
    "postgres": ("postgres:16.4", 5432, "pg_isready -U postgres"),
    "mysql": ("mysql:8.4.2", 3306, "mysqladmin ping"),
    "mongo": ("mongo:7.0.14", 27017, "mongosh --eval db.adminCommand('ping')"),
    "redis": ("redis:7.2.5-alpine", 6379, "redis-cli ping"),
    "memcached": ("memcached:1.6.29", 11211, ""),
    "rabbitmq": ("rabbitmq:3.13.7", 5672, "rabbitmq-diagnostics -q ping"),
    "kafka": ("apache/kafka:3.8.0", 9092, ""),
    "minio": ("quay.io/minio/minio:RELEASE.2024-08-29T01-40-52Z", 9000, ""),
    "opensearch": ("opensearchproject/opensearch:2.16.0", 9200, ""),
}
_URL, _BARE_URL, _SET = "http://{host}:{port}", "http://{host}", "StatefulSet"

# fmt: off
_SHOP = Application(
    "shop", (("default",), ("shop",), ("store-prod",)), "registry.larkspur.example/shop", "app",
    "{key}", "{key}", "{service}",
    (
        Part("frontend", "go", 8080, replicas=2, service_port=80, public="the shop", scales=True, links=(
            Link("catalogservice", "CATALOG_SERVICE_ADDR"), Link("basketservice", "BASKET_SERVICE_ADDR"),
            Link("checkoutservice", "CHECKOUT_SERVICE_ADDR"), Link("suggestions", "SUGGESTIONS_URL", _URL))),
        Part("catalogservice", "go", 3550, protocol="grpc", replicas=2, links=(
            Link("catalog-db", "DB_HOST DB_PORT", reaction="unready"),)),
        Part("basketservice", "node", 7070, protocol="grpc", links=(
            Link("redis-basket", "REDIS_ADDR", reaction="unready"),)),
        Part("checkoutservice", "go", 5050, protocol="grpc", links=(
            Link("basketservice", "BASKET_SERVICE_ADDR"), Link("paymentservice", "PAYMENT_SERVICE_ADDR"),
            Link("shippingservice", "--shipping-addr"), Link("mailer", "MAILER_ADDR"),
            Link("orders-db", "MONGO_URI", "mongodb://orders:{password}@{host}:{port}/orders", "exits"))),
        Part("paymentservice", "node", 50051, protocol="grpc", links=(
            Link("api.cardgate.example:443", "GATEWAY_URL", "https://{host}/v1"),)),
        Part("shippingservice", "java", 8080, service="shipping", service_port=80),
        Part("mailer", "python", 8080, service="emailservice", service_port=5000, disk=True, links=(
            Link("smtp.postbox.example:587", "SMTP_HOST SMTP_PORT"),)),
        Part("suggestions", "python", 8000, replicas=2, scales=True, links=(
            Link("catalogservice", "CATALOG_SERVICE_ADDR", reaction="unready", via="config"),)),
        Part("redis-basket", "redis"),
        Part("catalog-db", "mysql", kind=_SET, service="mysql", disk=True),
        Part("orders-db", "mongo", kind=_SET, disk=True),
        Part("sales-report", "python", kind="CronJob", public="the sales report", links=(
            Link("orders-db", "MONGO_HOST MONGO_PORT", reaction="exits"),)),
    ),
)
_WIKI = Application(
    "quill", (("quill",), ("docs-prod",), ("apps",)), "ghcr.quillworks.example/quill", "helm",
    "{release}-{key}", "{release}-{key}", "{service}",
    (
        Part("web", "node", 3000, replicas=2, service_port=80, public="the wiki", links=(
            Link("api", "API_BASE_URL", _BARE_URL, via="config"), Link("realtime", "REALTIME_URL", "ws://{host}:{port}"))),
        Part("api", "python", 8000, replicas=3, service_port=80, scales=True, links=(
            Link("postgresql", "POSTGRES_HOST POSTGRES_PORT", reaction="unready", via="config"),
            Link("redis", "CACHE_URL", "redis://:{password}@{host}:{port}/0"),
            Link("search", "SEARCH_ENDPOINT", _URL, via="config"), Link("uploads", "UPLOADS_URL", _URL, via="config"),
            Link("auth", "OIDC_ISSUER", _URL + "/realms/main", "unready"))),
        Part("realtime", "node", 4000, replicas=2, links=(Link("redis", "REDIS_HOST REDIS_PORT", reaction="exits"),)),
        Part("auth", "java", 8080, service="{release}-sso-http", links=(
            Link("postgresql", "DB_URL", "jdbc:postgresql://{host}:{port}/auth", "blocks"),)),
        Part("search", "go", 7700, links=(Link("opensearch", "--backend", _URL, "unready"),)),
        Part("uploads", "go", 8081, disk=True, links=(Link("minio", "S3_ENDPOINT", _URL, via="config"),)),
        Part("worker", "python", replicas=2, links=(
            Link("rabbitmq", "BROKER_URL", "amqp://quill:{password}@{host}:{port}/", "exits", "secret"),
            Link("postgresql", "DATABASE_URL", "postgres://quill:{password}@{host}:{port}/quill", "exits", "secret"))),
        Part("postgresql", "postgres", kind=_SET, disk=True),
        Part("redis", "redis", kind=_SET, service="{release}-redis-master", disk=True),
        Part("rabbitmq", "rabbitmq", kind=_SET, disk=True),
        Part("opensearch", "opensearch", kind=_SET, service="opensearch-cluster-master", disk=True),
        Part("minio", "minio", disk=True),
        Part("digest", "python", kind="CronJob", public="the digest e-mail", links=(
            Link("smtp.postbox.example:465", "SMTP_URL", "smtps://digest:{password}@{host}:{port}", "exits"),)),
    ),
)
_BANK = Application(
    "bank", (("edge", "core-banking", "data"), ("prod-web", "prod-services", "prod-storage")),
    "harbor.northbank.example/retail", "tiered", "{key}-deployment", "{key}-svc",
    "{service}.{namespace}.svc.cluster.local",
    (
        Part("portal", "node", 3000, replicas=2, service_port=80, public="online banking", links=(
            Link("gateway", "BACKEND_URL", _URL + "/api"), Link("sessions", "SESSION_STORE", reaction="unready"))),
        Part("gateway", "go", 8443, replicas=2, scales=True, links=(
            Link("accounts", "--accounts-upstream", _URL), Link("transfers", "--transfers-upstream", _URL),
            Link("identity", "--auth-url", _URL + "/verify", "unready"))),
        Part("accounts", "java", 8080, replicas=2, namespace=1, links=(
            Link("ledger-db", "SPRING_DATASOURCE_URL", "jdbc:postgresql://{host}:{port}/ledger", "unready", "config"),
            Link("statements", "STATEMENTS_URL", _URL, via="config"))),
        Part("transfers", "java", 8080, replicas=2, namespace=1, scales=True, links=(
            Link("accounts", "ACCOUNTS_URL", _URL), Link("fraud", "FRAUD_HOST FRAUD_PORT"),
            Link("broker", "KAFKA_BOOTSTRAP_SERVERS", reaction="unready", via="config"),
            Link("sepa.clearing.example:8443", "CLEARING_URL", "https://{host}:{port}"))),
        Part("identity", "go", 9000, namespace=1, service="auth", links=(
            Link("users-db", "DSN", "mysql://identity:{password}@{host}:{port}/users", "exits", "secret"),)),
        Part("fraud", "python", 9090, protocol="grpc", namespace=1, service="risk-scoring"),
        Part("statements", "python", 8000, namespace=1, disk=True),
        Part("notifier", "go", namespace=1, links=(Link("broker", "BROKERS", reaction="exits"),)),
        Part("sessions", "memcached", namespace=2),
        Part("ledger-db", "postgres", kind=_SET, namespace=2, service="pg-primary", disk=True),
        Part("users-db", "mysql", kind=_SET, namespace=2, disk=True),
        Part("broker", "kafka", kind=_SET, namespace=2, service="kafka-bootstrap", disk=True),
        Part("reconcile", "java", kind="CronJob", namespace=1, public="the reconciliation file", links=(
            Link("ledger-db", "PGHOST PGPORT", reaction="exits"),)),
    ),
    policies=True,
)
_FLEET = Application(
    "fleet", (("fleet", "fleet-infra"), ("tracking", "backing")), "eu.registry.waypoint.example/fleet", "component",
    "{key}-v2", "{key}", "{service}.{namespace}",
    (
        Part("dashboard", "node", 8080, replicas=2, service="ui", public="the dispatch map", links=(
            Link("graphql", "GRAPHQL_ENDPOINT", _URL + "/graphql"), Link("tiles", "TILE_SERVER", _URL))),
        Part("driver-api", "go", 8080, replicas=3, service_port=80, public="the drivers' app", scales=True, links=(
            Link("queue", "AMQP_URL", "amqp://drivers:{password}@{host}:{port}", "unready"),
            Link("routing", "routing.address", via="file"))),
        Part("graphql", "node", 4000, replicas=2, service="query", links=(
            Link("vehicles", "VEHICLES_SERVICE_HOST VEHICLES_SERVICE_PORT", via="config"),
            Link("routing", "ROUTING_TARGET", "dns:///{host}:{port}"),
            Link("cache", "REDIS_URL", "redis://{host}:{port}"))),
        Part("vehicles", "python", 5000, replicas=2, scales=True, links=(
            Link("timescale", "PGHOST PGPORT", reaction="blocks"), Link("geocoder", "--geocoder", _URL))),
        Part("routing", "java", 6565, protocol="grpc", links=(
            Link("cache", "cache.endpoint", reaction="unready", via="file"),)),
        Part("geocoder", "go", 2322, links=(Link("maps.atlas.example:443", "PROVIDER_URL", "https://{host}/geocode"),)),
        Part("tiles", "go", 8080, service="tileserver", disk=True),
        Part("ingest", "go", replicas=2, links=(
            Link("queue", "--amqp", "amqp://{host}:{port}", "exits"), Link("timescale", "--db", reaction="exits"))),
        Part("timescale", "postgres", kind=_SET, namespace=1, service="tsdb", disk=True),
        Part("queue", "rabbitmq", kind=_SET, namespace=1, service="rabbitmq", disk=True),
        Part("cache", "redis", namespace=1, service="redis"),
        Part("mileage-export", "python", kind="CronJob", public="the mileage export", links=(
            Link("timescale", "PGHOST PGPORT", reaction="exits"),)),
    ),
)
# fmt: on
APPLICATIONS = (_SHOP, _WIKI, _BANK, _FLEET)
