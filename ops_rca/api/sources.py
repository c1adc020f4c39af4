"""Turn settings into connectors. A source's libraries are imported only when it is used."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from connectors import files
from connectors.base import Connector
from connectors.changes.options import GitOptions
from connectors.errors import InputError
from connectors.identity import Identity
from connectors.query import Inventory, Neighbours, Query, Window
from connectors.reading import Reading
from connectors.router import Router
from ops_rca.agent import guard
from ops_rca.agent.live import LiveWorld
from ops_rca.agent.state import LoopState, PlannedQuery
from ops_rca.config import Settings

if TYPE_CHECKING:
    from connectors.elastic.connector import ElasticConnector
    from connectors.prometheus.connector import PrometheusConnector

LOOKUP_SECONDS = 8.0


def open_sources(settings: Settings, entity: str | None = None) -> list[Connector]:
    """Files are read now; no server is asked yet. Open them anew for each diagnosis, and `close_sources` after it.

    `entity` helps to pick, among the fields of an export, the one that names entities.
    """
    settings = settings.with_secrets()
    connectors = _files(settings, entity)
    connectors += _servers(settings, _keeping_declared_names(settings, connectors))
    if settings.plugins:
        from connectors.plugins import open_plugin

        connectors += [each for name, options in settings.plugins.items() for each in open_plugin(name, options)]
    return [*connectors, *_change_sources(settings, tuple(connectors))]


def close_sources(connectors: Iterable[Connector]) -> None:
    for connector in connectors:
        if close := getattr(connector, "close", None):
            close()


def read_options(settings: Settings) -> "files.ReadOptions":
    return files.ReadOptions(
        timezone=settings.timezone, day_first=settings.day_first, year=settings.year, identity=settings.identity
    )


def known_entities(connectors: Sequence[Connector], window: Window) -> list[str]:
    """The names that metrics, logs and topology files use. A source that is down or slow adds none."""
    declared = [each for each in connectors if each.kind != "topology" or getattr(each, "local", False)]
    queries: list[Query] = [
        Inventory(window=window, of="metrics"),
        Inventory(window=window, of="logs"),
        Neighbours(window=window),
    ]
    readings = Router(declared, source_seconds=LOOKUP_SECONDS).read_all(queries)
    names = {name for reading in readings for name in reading.entities}
    return sorted(names | {name for edge in readings[-1].edges for name in (edge.source, edge.target)})


def read_guarded(connectors: Sequence[Connector], settings: Settings, queries: Sequence[Query]) -> list[Reading]:
    """Read outside a diagnosis under the same rules: the guard, the budgets and redaction."""
    world = LiveWorld(connectors, settings)
    planned = [PlannedQuery(query=query, purpose="survey", expected="", reason="") for query in queries]
    state = LoopState(run_id="", planned=planned)
    return world.read(state.model_copy(update={"rulings": world.rule(state)}))


def _files(settings: Settings, entity: str | None) -> list[Connector]:
    changes = [path for path in settings.changes if not path.is_dir()]
    if not (settings.metrics or settings.logs or changes or settings.topology):
        return []
    return files.open_exports(
        metrics=list(settings.metrics),
        logs=list(settings.logs),
        changes=changes,
        topology=list(settings.topology),
        options=replace(read_options(settings), entities=frozenset([entity] if entity else ())),
    )


def _keeping_declared_names(settings: Settings, local: Sequence[Connector]) -> Identity:
    """`redis-exporter` goes by `redis` and `shop/orders` by `orders`, unless a topology file spells them so."""
    identity = settings.identity
    if not (settings.prometheus or settings.elasticsearch):
        return identity
    query = Neighbours(window=Window(start=0, end=0))
    edges = [edge for one in local if one.kind == "topology" for edge in one.read(query).edges]
    names = {name for edge in edges for name in (edge.source, edge.target) if identity.canonical(name) == name}
    kept = {name: () for name in names if re.search(r"[-_]exporter$|/|^localhost$|^127\.", name)}
    return identity.model_copy(update={"aliases": kept | identity.aliases})


def _servers(settings: Settings, identity: Identity) -> list[Connector]:
    metrics: PrometheusConnector | None = None
    logs: ElasticConnector | None = None
    if settings.prometheus:
        from connectors.prometheus import connector as prometheus

        metrics = prometheus.PrometheusConnector(settings.prometheus, identity)
    if settings.elasticsearch:
        from connectors.elastic import connector as elastic

        logs = elastic.ElasticConnector(settings.elasticsearch, identity, metrics)
        # Names and topology are looked up before and beside the guard, so a contradiction must stop here.
        if barred := guard.forbidden_indices(settings.guard, logs):
            raise InputError(f"guard.indices does not permit {', '.join(barred)}: set elasticsearch.index to match it")
    connectors: list[Connector] = [server for server in (metrics, logs) if server]
    if connectors and not settings.topology:
        from connectors.topology.connector import DerivedTopology

        connectors.append(DerivedTopology(metrics=metrics, logs=logs))
    return connectors


def _change_sources(settings: Settings, telemetry: Sequence[Connector]) -> list[Connector]:
    repositories = [*settings.git, *(GitOptions(path=path) for path in settings.changes if path.is_dir())]
    if not (repositories or settings.github or settings.kubernetes or settings.grafana):
        return []
    from connectors.changes.git import GitChanges
    from connectors.changes.github import GitHubDeployments
    from connectors.changes.grafana import GrafanaAnnotations
    from connectors.changes.kubernetes import KubernetesChanges
    from connectors.changes.names import Names

    names = Names(settings.identity, lambda window: known_entities(telemetry, window))
    connectors: list[Connector] = [GitChanges(options, names) for options in repositories]
    if settings.github:
        connectors.append(GitHubDeployments(settings.github, names))
    if settings.kubernetes:
        connectors.append(KubernetesChanges(settings.kubernetes, names))
    if settings.grafana:
        connectors.append(GrafanaAnnotations(settings.grafana, names))
    return connectors
