"""How each source of the registry is opened. Files are read at once; no server is asked yet."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ops_rca_connectors import files

if TYPE_CHECKING:
    from ops_rca_connectors.base import Connector
    from ops_rca_connectors.changes.names import Names
    from ops_rca_connectors.changes.options import GitHubOptions, GitOptions, GrafanaOptions, KubernetesOptions
    from ops_rca_connectors.cluster_options import ClusterOptions
    from ops_rca_connectors.elastic.options import ElasticOptions
    from ops_rca_connectors.files.formats.intake import Paths
    from ops_rca_connectors.identity import Identity
    from ops_rca_connectors.loki.options import LokiOptions
    from ops_rca_connectors.prometheus.connector import PrometheusConnector
    from ops_rca_connectors.prometheus.options import PrometheusOptions
    from ops_rca_connectors.query import Window
    from ops_rca_connectors.reading import Reading
    from ops_rca_connectors.traces.options import JaegerOptions, TempoOptions

_URL = re.compile(r"\w+://.*|(?:\S+@)?[\w.-]+:[0-9]+")
# The contexts of EKS and OpenShift have slashes too, but never without a colon.
_PATH = re.compile(r"[./~].*|[A-Za-z]:\\.*|[^:]*[/\\][^:]*|.*\.(?:json|ya?ml|gz)", re.IGNORECASE)


@dataclass
class Opening:
    """What an opener may use besides its own setting."""

    options: "files.ReadOptions"
    known_entities: "Callable[[Sequence[Connector], Window], list[str]]" = lambda *_: []
    connectors: "list[Connector]" = field(default_factory=list)  # those that are open so far

    @property
    def identity(self) -> "Identity":
        from ops_rca_connectors.identity import Identity

        return self.options.identity or Identity()

    @property
    def informed(self) -> "files.ReadOptions":
        """Knowing the entities of earlier files settles whether a syslog line is about its host or its program, and
        a series about its job or its instance."""
        from ops_rca_connectors.files.metrics import MetricFiles

        measured = [name for one in self.connectors if isinstance(one, MetricFiles) for name in one.samples.by_entity]
        spans = [one.span for one in self.connectors if isinstance(one, MetricFiles) and one.span]
        near = datetime.fromtimestamp(spans[0].end, UTC) if spans else self.options.near
        return replace(self.options, entities=self.options.entities.union(self._declared(), measured), near=near)

    @cached_property
    def server_identity(self) -> "Identity":
        """`redis-exporter` goes by `redis` and `shop/orders` by `orders`, unless a topology file spells them so."""
        identity = self.identity
        names = (name for name in self._declared() if identity.canonical(name) == name)
        kept = {name: () for name in names if re.search(r"[-_]exporter$|/|^localhost$|^127\.", name)}
        return identity.model_copy(update={"aliases": kept | identity.aliases})

    @property
    def metrics_server(self) -> "PrometheusConnector | None":
        from ops_rca_connectors.prometheus.connector import PrometheusConnector

        return next((one for one in self.connectors if isinstance(one, PrometheusConnector)), None)

    @cached_property
    def names(self) -> "Names":
        """For change sources. It is asked only later, and so knows the sources that are opened after them too."""
        from ops_rca_connectors.changes.names import Names

        return Names(self.identity, lambda window: self.known_entities(self.connectors, window))

    def _declared(self) -> set[str]:
        edges = [edge for one in self.connectors if one.kind == "topology" for edge in getattr(one, "edges", ())]
        return {name for edge in edges for name in (edge.source, edge.target)}


def topology_files(paths: "Paths", opening: Opening) -> "list[Connector]":
    return [files.open_topology(paths, opening.options)]


def metric_files(paths: "Paths", opening: Opening) -> "list[Connector]":
    return [files.open_metrics(paths, opening.informed)]


def log_files(paths: "Paths", opening: Opening) -> "list[Connector]":
    return [files.open_logs(paths, opening.informed)]


def trace_files(paths: "Paths", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.traces.files import open_traces

    return [open_traces(paths, opening.informed)]


def change_files(paths: "Paths", opening: Opening) -> "list[Connector]":
    """Among several paths, a folder is a git repository."""
    from ops_rca_connectors.changes.options import GitOptions

    if isinstance(paths, str | os.PathLike):
        return [files.open_changes(paths, opening.informed)]
    records = [path for path in paths if not Path(path).is_dir()]
    repositories = [GitOptions(path=Path(path)) for path in paths if path not in records]
    connectors: list[Connector] = [files.open_changes(records, opening.informed)] if records else []
    return connectors + (git(repositories, opening) if repositories else [])


def prometheus(options: "PrometheusOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

    return [PrometheusConnector(options, opening.server_identity)]


def elasticsearch(options: "ElasticOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.elastic.connector import ElasticConnector
    from ops_rca_connectors.traces.elastic import ElasticSpans

    logs = ElasticConnector(options, opening.server_identity, opening.metrics_server)
    return [logs, ElasticSpans(logs, opening.metrics_server)]


def loki(options: "LokiOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.loki.connector import LokiConnector

    return [LokiConnector(options, opening.server_identity, opening.metrics_server)]


def jaeger(options: "JaegerOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.traces.jaeger import JaegerConnector

    return [JaegerConnector(options, opening.server_identity, opening.metrics_server)]


def tempo(options: "TempoOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.traces.tempo import TempoConnector

    return [TempoConnector(options, opening.server_identity, opening.metrics_server)]


def store_traces(readings: "Sequence[Reading]", folder: Path) -> None:
    if own := [one for one in readings if one.query.source_kind == "traces"]:
        from ops_rca_connectors.traces.stored import write_spans

        write_spans((trace for one in own for trace in one.traces), folder)


def cluster_table(typed: Any) -> dict[str, Any] | None:
    """A table or a URL is meant for `[kubernetes]`, the source of change records."""
    if not isinstance(typed, str | os.PathLike) or _URL.fullmatch(name := os.fspath(typed)):
        return None
    is_file = not isinstance(typed, str) or _PATH.fullmatch(name) or os.path.isfile(name)  # noqa: PTH113 - never raises
    return {"file": name, "context": None} if is_file else {"file": None, "context": name}


def cluster(where: "ClusterOptions | Path", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.cluster.source import open_cluster_context, open_cluster_file

    if isinstance(where, Path):
        return list(open_cluster_file(where, opening.options))
    if where.file:
        return list(open_cluster_file(where.file, opening.options))
    namespaces = tuple(dict.fromkeys(filter(None, (opening.identity.namespace, *where.namespaces))))
    return list(open_cluster_context(where.context or "", namespaces=namespaces, options=opening.options))


def store_clusters(readings: "Sequence[Reading]", folder: Path) -> None:
    if clusters := next((one.clusters for one in reversed(readings) if one.clusters), None):
        from ops_rca_connectors.cluster.stored import write_cluster

        write_cluster(clusters, folder)


def devices(folder: Path, opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.devices.source import open_devices

    return [open_devices(folder, opening.options)]


def store_devices(readings: "Sequence[Reading]", folder: Path) -> None:
    if found := next((one.devices for one in reversed(readings) if one.devices), None):
        from ops_rca_connectors.devices.stored import write_devices

        write_devices(found, folder)


def git(repositories: "Iterable[GitOptions]", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.changes.git import GitChanges

    return [GitChanges(options, opening.names) for options in repositories]


def github(options: "GitHubOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.changes.github import GitHubDeployments

    return [GitHubDeployments(options, opening.names)]


def kubernetes_changes(options: "KubernetesOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.changes.kubernetes import KubernetesChanges

    return [KubernetesChanges(options, opening.names)]


def grafana(options: "GrafanaOptions", opening: Opening) -> "list[Connector]":
    from ops_rca_connectors.changes.grafana import GrafanaAnnotations

    return [GrafanaAnnotations(options, opening.names)]
