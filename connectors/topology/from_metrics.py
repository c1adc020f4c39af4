"""Edges that metrics state, and edges that their labels suggest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from connectors.identity import Scope, workload_of
from connectors.prometheus.api import Api
from connectors.prometheus.catalog import SCOPE_LABELS, SERVICE_GRAPH, Estate
from connectors.prometheus.promql import by, matcher, one_of, selector, whole
from connectors.query import Window
from connectors.reading import Edge
from connectors.topology.names import Names

ISTIO = ("istio_requests_total", "istio_tcp_connections_opened_total")
# Labels whose value is what the series' entity calls, and labels whose value is who calls it.
CALLEE_LABELS = (
    *("peer", "peer_service", "server_address", "net_peer_name", "upstream", "backend", "dependency", "downstream"),
    *("target", "target_service", "destination", "remote_service", "db_host", "db_instance", "database", "broker"),
)
CALLER_LABELS = (
    "application_name",
    "client",
    "client_id",
    "client_name",
    "caller",
    "usename",
    "consumer",
    "consumergroup",
)
ADDRESS_LABELS = ("host", "address", "authority")
QUEUE_LABELS = ("queue", "topic", "messaging_destination_name")
LLDP = {
    "remote": ("lldpRemSysName", "remote_system_name", "remote_name", "neighbor"),
    "remote_port": ("lldpRemPortId", "remote_port", "remote_port_id", "neighbor_port"),
    "port": ("ifName", "lldpLocPortId", "local_port", "interface", "device", "ifDescr"),
}
_BROKER = r"(?:rabbitmq_(?:queue|global|channel_messages)|kafka_(?:topic|consumergroup|server)|nats|activemq)_.*"
_DATABASE = r"pg_up|pg_settings_max_connections|pg_stat_database_numbackends|mysql_up|mysql_global_.*|mongodb_up"
_DATABASE_CLIENT = r"(?:db|sql|jdbc|hikaricp|go_sql|pgx|pgxpool|sqlalchemy)_.*"
_BROKER_CLIENT = r"(?:\w+_)?messages_(?:published|processed|consumed).*|kafka_(?:consumer|producer)_.*|messaging_.*"
_OUTGOING = r"(?:\w+_)?(?:http|grpc|rpc|db)_client_.*|.*_(?:outgoing|outbound|upstream)_.*"

Labels = dict[str, str]


class MetricEdges:
    """Each finder asks only if the metrics or labels that it needs exist."""

    def __init__(self, api: Api, estate: Estate, names: Names, window: Window) -> None:
        self._api = api
        self._estate = estate
        self._names = names
        self._window = window
        self._metrics = [name for name in api.values("__name__", window) if not name.endswith("_bucket")]
        self._having: dict[str, set[str]] = {}
        self.servers = self._entities_with(_BROKER) | self._entities_with(_DATABASE)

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
            if (device := self._estate.entity_of(row)) and link["remote"]:
                remote = self._name(link["remote"], row)
                yield Edge(source=device, target=remote, source_port=link["port"], target_port=link["remote_port"])

    def placements(self) -> Iterator[Edge]:
        for row in self._rows(("pod", "node"), self._named("kube_pod_info")):
            if row.get("pod") and row.get("node"):
                workload = self._names.find(row["pod"], _scope(row)) or self._name(workload_of(row["pod"]), row)
                node = self._name(row["node"], {**row, "namespace": ""})
                yield Edge(source=workload, target=node, relation="runs_on")

    def peers(self) -> Iterator[Edge]:
        ordinary = matcher("__name__", "!~", f".*_bucket|{SERVICE_GRAPH}.*|istio_.*|ALERTS.*")
        for label in (*CALLEE_LABELS, *CALLER_LABELS, *ADDRESS_LABELS):
            among = self._named(_OUTGOING) if label in ADDRESS_LABELS else [ordinary]
            if among and label in self._estate.all_labels and label != self._estate.labels[0]:
                for row in self._rows(("__name__", label), [matcher(label, "!=", ""), *among]):
                    own, other = self._estate.entity_of(row), self._names.find(row[label], _scope(row))
                    # On a metric of outgoing calls, even `client_name` names what is called.
                    calls = label in CALLEE_LABELS or re.fullmatch(_OUTGOING, row["__name__"])
                    if own and other:
                        yield Edge(source=own if calls else other, target=other if calls else own, inferred=True)

    def queues(self) -> Iterator[Edge]:
        """Whoever reports on a queue depends on the broker that has it."""
        for label in (label for label in QUEUE_LABELS if label in self._estate.all_labels):
            brokers, users = defaultdict(set), set()
            for row in self._rows(("__name__", label), [matcher(label, "!=", "")]):
                if entity := self._estate.entity_of(row):
                    queue = row[label], _scope(row).is_rehearsal
                    if re.fullmatch(_BROKER, row["__name__"]):
                        brokers[queue].add(entity)
                    else:
                        users.add((entity, queue))
            yield from (Edge(source=user, target=to, inferred=True) for user, queue in users for to in brokers[queue])

    def only_servers(self) -> Iterator[Edge]:
        """Where there is just one database, whoever has a connection pool uses it; likewise a broker."""
        for server, client in ((_DATABASE, _DATABASE_CLIENT), (_BROKER, _BROKER_CLIENT)):
            servers = [entity for entity in self._entities_with(server) if "/" not in entity]
            for entity in self._entities_with(client) if len(servers) == 1 else ():
                if "/" not in entity:
                    yield Edge(source=entity, target=servers[0], inferred=True)

    def _entities_with(self, pattern: str) -> set[str]:
        if pattern not in self._having:
            rows = self._rows((), self._named(pattern))
            self._having[pattern] = {entity for row in rows if (entity := self._estate.entity_of(row))}
        return self._having[pattern]

    def _named(self, pattern: str) -> list[str]:
        found = [name for name in self._metrics if re.fullmatch(pattern, name)]
        return [one_of("__name__", found)] if found else []

    def _rows(self, labels: Iterable[str], matchers: list[str]) -> list[Labels]:
        if not matchers:
            return []
        seen = f"last_over_time({selector([*matchers, *self._estate.base])}{whole(self._window)})"
        rows = self._api.instant(f"count {by((*labels, *self._estate.identifying))} ({seen})", self._window.end)
        return [row["metric"] for row in rows]

    def _name(self, name: str, row: Labels) -> str:
        return self._names.find(name, _scope(row)) or self._names.unobserved(name, _scope(row))


def _scope(row: Labels) -> Scope:
    return Scope.of(row, SCOPE_LABELS)
