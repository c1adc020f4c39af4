"""Edges that metrics state, and edges that their labels suggest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ops_rca_connectors.addresses import is_loopback, split_address
from ops_rca_connectors.identity import Scope, workload_of
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.catalog import SERVICE_GRAPH, MetricCatalog
from ops_rca_connectors.prometheus.naming import SCOPE_LABELS, with_dotted
from ops_rca_connectors.prometheus.promql import by, matcher, one_of, selector, whole
from ops_rca_connectors.prometheus.targets import PRODUCTS
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Edge
from ops_rca_connectors.topology.names import Names
from ops_rca_connectors.topology.servers import Servers

ISTIO = ("istio_requests_total", "istio_tcp_connections_opened_total")
# Labels whose value is what the series' entity calls, and labels whose value is who calls it.
CALLEE_LABELS = with_dotted(
    *("peer", "peer_service", "server_address", "net_peer_name", "upstream", "backend", "dependency", "downstream"),
    *("target", "target_service", "destination", "remote_service", "db_host", "db_instance", "database", "broker"),
    *("upstream_name", "upstream_addr", "upstream_address", "envoy_cluster_name"),
)
CALLER_LABELS = (
    *("application_name", "client", "client_id", "client_name", "caller", "usename", "consumer", "consumergroup"),
)
# These name a peer only on some metrics: of outgoing calls, of a proxy, and of a server that lists its clients.
ADDRESS_LABELS = ("host", "address", "authority")
PROXIED_LABELS = ("proxy", "service", "exported_service", "cluster_name")
CLIENT_LABELS = ("user", "database", "datname", "name", "host", "client_addr")
PORT_LABELS = with_dotted("server_port", "net_peer_port", "port")
ROUTE_LABELS = with_dotted("http_route", "route", "url_rule", "endpoint", "handler", "uri", "path")
QUEUE_LABELS = with_dotted("queue", "topic", "messaging_destination_name")
LLDP = {
    "remote": ("lldpRemSysName", "remote_system_name", "remote_name", "neighbor"),
    "remote_port": ("lldpRemPortId", "remote_port", "remote_port_id", "neighbor_port"),
    "port": ("ifName", "lldpLocPortId", "local_port", "interface", "device", "ifDescr"),
}
_BROKER = r"(?:rabbitmq_(?:queue|global|channel_messages)|kafka_(?:topic|consumergroup|server)|nats|activemq)_.*"
_PROXY = r"(?:haproxy_(?:backend|server)|traefik_service|kong|nginx_ingress_controller|envoy_cluster_upstream)_.*"
_CLIENT_LIST = (
    r"pg_stat_activity_.*|pg_stat_database_numbackends|pgbouncer_(?:pools?|databases|stats|client)_.*"
    r"|redis_connected_client(?:_info|s_details)|mysql_info_schema_(?:processlist|user_statistics)_.*"
)
_REDIS_CLIENT = r"(?:lettuce|jedis|redis_(?:pool|client_requests?))_.*"
_DATABASE_CLIENT = r"(?:db|sql|jdbc|hikaricp|go_sql|pgx|pgxpool|sqlalchemy)_.*"
_BROKER_CLIENT = r"(?:\w+_)?messages_(?:published|processed|consumed).*|kafka_(?:consumer|producer)_.*|messaging_.*"
_OUTGOING = r"(?:\w+_)?(?:http|grpc|rpc|db)_client_.*|.*_(?:outgoing|outbound|upstream)_.*"

Labels = dict[str, str]


class MetricEdges:
    """Each finder asks only if the metrics or labels that it needs exist."""

    def __init__(self, api: Api, catalog: MetricCatalog, names: Names, window: Window) -> None:
        self._api = api
        self._catalog = catalog
        self._names = names
        self._window = window
        self._metrics = [name for name in api.values("__name__", window) if not name.endswith("_bucket")]
        self._having: dict[str, set[str]] = {}
        self.servers = Servers(catalog.products, self._entities_with(_BROKER), dict(self._poolers()))

    def service_graph(self) -> Iterator[Edge]:
        for row in self._rows(("client", "server"), self._named(f"{SERVICE_GRAPH}.*")):
            # `user` stands for whoever is outside the traces.
            if row.get("client") not in (None, "user") and row.get("server") not in (None, "unknown"):
                yield Edge(source=self._name(row["client"], row), target=self._name(row["server"], row))

    def istio(self) -> Iterator[Edge]:
        labels = [f"{side}_workload{part}" for side in ("source", "destination") for part in ("", "_namespace")]
        for row in self._rows((*labels, "destination_service_name"), self._named("|".join(ISTIO))):
            known = {label: value for label, value in row.items() if value not in ("unknown", "PassthroughCluster")}
            source = known.get("source_workload")
            target = known.get("destination_workload") or known.get("destination_service_name")
            if source and target:
                yield Edge(
                    source=self._name(source, {**row, "namespace": known.get("source_workload_namespace", "")}),
                    target=self._name(target, {**row, "namespace": known.get("destination_workload_namespace", "")}),
                )

    def lldp(self) -> Iterator[Edge]:
        labels = [label for part in LLDP.values() for label in part]
        for row in self._rows(labels, self._named("lldp.*")):
            link = {part: next((row[key] for key in keys if key in row), None) for part, keys in LLDP.items()}
            if (device := self._catalog.entity_of(row)) and link["remote"]:
                remote = self._name(link["remote"], row)
                yield Edge(source=device, target=remote, source_port=link["port"], target_port=link["remote_port"])

    def placements(self) -> Iterator[Edge]:
        for row in self._rows(("pod", "node"), self._named("kube_pod_info")):
            if row.get("pod") and row.get("node"):
                workload = self._names.find(row["pod"], _scope(row)) or self._name(workload_of(row["pod"]), row)
                node = self._name(row["node"], {**row, "namespace": ""})
                yield Edge(source=workload, target=node, relation="runs_on")

    def hosts(self) -> Iterator[Edge]:
        """What is scraped at a machine's address runs there. An exporter may measure a server that does not."""

        def machine(host: str) -> str:
            return "localhost" if is_loopback(host) else host

        targets, hosts = self._catalog.targets, defaultdict(set)
        for target in (one for one in targets if one.is_host):
            hosts[machine(split_address(target.instance)[0])].add(self._catalog.entity_of(target.labels))
        machines = {name for names in hosts.values() for name in names}
        for one in self._catalog.addresses:
            found = hosts.get(machine(one.host), set())
            if len(found) == 1 and one.entity not in machines and (host := next(iter(found))):
                is_guess = one.entity in self._catalog.products
                yield Edge(source=one.entity, target=host, relation="runs_on", inferred=is_guess)

    def peers(self) -> Iterator[Edge]:
        others = f".*_bucket|{SERVICE_GRAPH}.*|istio_.*|ALERTS.*|{_CLIENT_LIST}"
        for label, among in (
            *((label, [matcher("__name__", "!~", others)]) for label in (*CALLEE_LABELS, *CALLER_LABELS)),
            *((label, self._named(_OUTGOING)) for label in ADDRESS_LABELS),
            *((label, self._named(_PROXY)) for label in PROXIED_LABELS),
        ):
            for own, other, row in self._naming(label, among):
                # On a metric of outgoing calls, even `client_name` names what is called.
                if label not in CALLER_LABELS or re.fullmatch(_OUTGOING, row["__name__"]):
                    if self.servers.may_call(own, other):
                        yield Edge(source=own, target=other, inferred=True)
                else:
                    yield from self.servers.used(own, other)

    def clients(self) -> Iterator[Edge]:
        """A server's clients, users and databases are mostly called after the services that they belong to."""
        for label in (*CALLER_LABELS, *CLIENT_LABELS):
            for server, client, row in self._naming(label, self._named(_CLIENT_LIST)):
                if not (label == "host" and row["__name__"].startswith("pgbouncer_databases")):
                    yield from self.servers.used(server, client)

    def poolers(self) -> Iterator[Edge]:
        return (Edge(source=pooler, target=server, inferred=True) for server, pooler in self.servers.pooled.items())

    def routes(self) -> dict[str, set[str]]:
        """The routes that each entity serves."""
        routes = defaultdict(set)
        served = [
            name for name in self._metrics if re.search("http|request", name) and not re.fullmatch(_OUTGOING, name)
        ]
        for label in (label for label in ROUTE_LABELS if label in self._catalog.all_labels and served):
            for row in self._rows((label,), [matcher(label, "=~", "/.*"), one_of("__name__", served)]):
                if entity := self._catalog.entity_of(row):
                    routes[entity].add(row[label])
        return routes

    def _poolers(self) -> Iterator[tuple[str, str]]:
        """Each server with the pooler in front of it: by the address that the pooler has, or as the only one."""
        products = self._catalog.products
        stated = {(own, other) for own, other, _ in self._naming("host", self._named("pgbouncer_databases_.*"))}
        for pooler, product in products.items():
            fitting = [name for name, kind in products.items() if kind == PRODUCTS[product].fronts]
            alike = [name for name in fitting if name.rpartition("/")[0] == pooler.rpartition("/")[0]]
            behind = [name for name in fitting if (pooler, name) in stated] or alike * (len(alike) == 1)
            yield from ((server, pooler) for server in behind)

    def _naming(self, label: str, among: list[str]) -> Iterator[tuple[str, str, Labels]]:
        """Whose series have the label, and whom it names."""
        is_own_name = label == self._catalog.labels[0] and label not in PROXIED_LABELS
        if among and label in self._catalog.all_labels and not is_own_name:
            is_address = label in (*CALLEE_LABELS, *ADDRESS_LABELS)
            ports = [one for one in PORT_LABELS if one in self._catalog.all_labels and is_address]
            for row in self._rows(("__name__", label, *ports), [matcher(label, "!=", ""), *among]):
                # A proxy's `service` makes a series that service's, and the other labels say which proxy it is.
                own = self._catalog.entity_of({key: value for key, value in row.items() if key != label})
                port = next((f":{row[one]}" for one in ports if one in row and ":" not in row[label]), "")
                if own and (other := self._names.peer(row[label] + port, _scope(row))):
                    yield own, other, row

    def queues(self) -> Iterator[Edge]:
        """Whoever reports on a queue depends on the broker that has it."""
        for label in (label for label in QUEUE_LABELS if label in self._catalog.all_labels):
            brokers, users = defaultdict(set), set()
            for row in self._rows(("__name__", label), [matcher(label, "!=", "")]):
                if entity := self._catalog.entity_of(row):
                    queue = row[label], _scope(row).is_rehearsal
                    if re.fullmatch(_BROKER, row["__name__"]):
                        brokers[queue].add(entity)
                    else:
                        users.add((entity, queue))
            yield from (Edge(source=user, target=to, inferred=True) for user, queue in users for to in brokers[queue])

    def only_servers(self) -> Iterator[Edge]:
        """Where there is just one database, whoever has a connection pool uses it; likewise a broker and a Redis."""
        products = self._catalog.products
        databases = {name for name, product in products.items() if PRODUCTS[product].kind == "database"}
        caches = {name for name, product in products.items() if product == "redis"}
        brokers = self._entities_with(_BROKER)
        for found, client in ((databases, _DATABASE_CLIENT), (brokers, _BROKER_CLIENT), (caches, _REDIS_CLIENT)):
            servers = [entity for entity in found if "/" not in entity]
            for entity in self._entities_with(client) if len(servers) == 1 else ():
                if "/" not in entity:
                    yield from self.servers.used(servers[0], entity)

    def _entities_with(self, pattern: str) -> set[str]:
        if pattern not in self._having:
            rows = self._rows((), self._named(pattern))
            self._having[pattern] = {entity for row in rows if (entity := self._catalog.entity_of(row))}
        return self._having[pattern]

    def _named(self, pattern: str) -> list[str]:
        found = [name for name in self._metrics if re.fullmatch(pattern, name)]
        return [one_of("__name__", found)] if found else []

    def _rows(self, labels: Iterable[str], matchers: list[str]) -> list[Labels]:
        if not matchers:
            return []
        seen = f"last_over_time({selector([*matchers, *self._catalog.base])}{whole(self._window)})"
        rows = self._api.instant(f"count {by((*labels, *self._catalog.identifying))} ({seen})", self._window.end)
        return [row["metric"] for row in rows]

    def _name(self, name: str, row: Labels) -> str:
        return self._names.workload(name, _scope(row)) or self._names.unobserved(name, _scope(row))


def _scope(row: Labels) -> Scope:
    return Scope.of(row, SCOPE_LABELS)
