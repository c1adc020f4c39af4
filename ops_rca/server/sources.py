"""The sources that callers may choose among by name, and what is known about them before any diagnosis."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx

from ops_rca.api.diagnosis import Case, open_case
from ops_rca.api.sources import LOOKUP_SECONDS, close_sources, known_entities, open_sources, read_options
from ops_rca.api.window import Period, choose_period, is_live
from ops_rca.config import Settings, load_settings
from ops_rca.model.audience import Language
from ops_rca.server.options import ServerOptions
from ops_rca_connectors import files, registry
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.identity import Identity, Matcher, workload_of
from ops_rca_connectors.query import Neighbours
from ops_rca_connectors.reading import Edge
from ops_rca_connectors.router import Router

DEFAULT = "default"
NO_SOURCE = (
    "no source is configured: run `ops-rca init`, or start with --bundle DIR, "
    f"{registry.ways_to_give(*registry.SUFFICIENT)}"
)
_ENTITY_LABELS = (
    "entity service service_name app deployment statefulset daemonset device hostname pod job node instance"
)
_LIVE_WINDOW = timedelta(minutes=30)
_FRESH_SECONDS = 300
_RETRY_SECONDS = 20  # after a look that found nothing


def entity_labels(identity: Identity) -> list[str]:
    """The labels of an alert that may name its entity, best first."""
    return [*identity.labels, *_ENTITY_LABELS.split()]


@dataclass
class Landscape:
    entities: list[str] = field(default_factory=list)
    dependencies: "nx.DiGraph[str]" = field(default_factory=nx.DiGraph)
    links: "nx.Graph[str]" = field(default_factory=nx.Graph)  # cables, and edges that run both ways
    identity: Identity = field(default_factory=Identity)
    recorded: Period | None = None  # of a bundle or files; their "now" is its end

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {word: entity for entity, words in self.identity.aliases.items() for word in (entity, *words)}

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.identity, self.entities)

    def usual_period(self, now: datetime) -> Period:
        return self.recorded or Period(now - _LIVE_WINDOW, now)

    def end_after(self, start: datetime, now: datetime) -> datetime:
        """The latest end for a window that begins at `start`."""
        return max(self.usual_period(now).end, start + timedelta(seconds=1))

    def entity_of(self, labels: Mapping[str, str]) -> str | None:
        """The first label that names a known entity; when the sources are silent, the first at all."""
        keys = [key for key in entity_labels(self.identity) if labels.get(key)]
        names = [workload_of(labels[key]) if key == "pod" else labels[key] for key in keys]
        for name in names:
            qualified = f"{labels.get('namespace')}/{name}"
            if found := (qualified if qualified in self.entities else self._matcher.match(name)):
                return found
        return names[0] if names else None

    def add_edges(self, edges: Sequence[Edge]) -> None:
        pairs = {(edge.source, edge.target) for edge in edges}
        for edge in edges:
            is_link = edge.source_port or edge.target_port or (edge.target, edge.source) in pairs
            (self.links if is_link else self.dependencies).add_edge(edge.source, edge.target)

    def connected(self, entity: str | None) -> set[str]:
        """The entity, what it depends on and what depends on it. Sharing a dependency is not enough: most things do.

        Links count for one hop only, since over them every device of a network reaches every other.
        """
        found = {entity} if entity else set()
        if entity and entity in self.dependencies:
            found |= nx.descendants(self.dependencies, entity) | nx.ancestors(self.dependencies, entity)
        return found | set(self.links[entity]) if entity and entity in self.links else found


@dataclass(frozen=True)
class Source:
    settings: Settings
    bundle: Path | None = None


class Sources:
    def __init__(self, settings: Settings, options: ServerOptions, bundle: Path | None = None) -> None:
        self._own_settings = settings
        self._sources: dict[str, Source] = {}
        if bundle or settings.plugins or any(one.kind in registry.SUFFICIENT for one in registry.configured(settings)):
            self._sources[DEFAULT] = Source(settings, bundle)
        folder = settings.path.parent if settings.path else Path()
        for name, source in options.sources.items():
            if name in self._sources:
                raise InputError(f"server.sources.{name}: that name belongs to the sources outside [server]")
            if source.config:
                self._sources[name] = Source(load_settings(folder / source.config.expanduser()))
            elif source.bundle:
                self._sources[name] = Source(settings, folder / source.bundle.expanduser())
        self._seen: dict[str, tuple[float, Landscape]] = {}
        self._locks = {name: threading.Lock() for name in self._sources}

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    def check(self) -> None:
        """Fail at the start on a missing file or secret. No server is asked."""
        for name in self._sources:
            with self.connect(name):
                pass

    def choose(self, name: str | None) -> str:
        if not self._sources:
            raise InputError(NO_SOURCE)
        if name is None:
            return self.names[0]
        if name not in self._sources:
            raise InputError(f"no source is called {name[:80]!r}; choose one of: {', '.join(self._sources)}")
        return name

    def settings(self, name: str) -> Settings:
        return self._sources[self.choose(name)].settings

    def zone(self, name: str) -> tzinfo:
        """Also for a source that has left the settings, since its runs stay."""
        return (self._sources[name].settings if name in self._sources else self._own_settings).zone

    @contextmanager
    def case(
        self, name: str | None, text: str | None, language: Language | None = None, **scope: Any
    ) -> Iterator[Case]:
        source = self._sources[self.choose(name)]
        settings = source.settings.model_copy(update={"language": language}) if language else source.settings
        case = open_case(text, bundle=source.bundle, config=settings, **scope)
        try:
            yield case
        finally:
            close_sources(case.connectors)

    @contextmanager
    def connect(self, name: str) -> Iterator[tuple[list[Connector], Period | None]]:
        source = self._sources[self.choose(name)]
        if source.bundle:
            bundle = files.open_bundle(source.bundle, read_options(source.settings))
            yield list(bundle.connectors), Period(bundle.start, bundle.end)
            return
        connectors = open_sources(source.settings)
        try:
            live = is_live(connectors)
            yield connectors, None if live else choose_period(None, None, None, connectors, source.settings)[0]
        finally:
            close_sources(connectors)

    def landscape(self, name: str) -> Landscape:
        """Kept for a few minutes, so that the backends' load does not grow with the number of alerts or messages."""
        with self._locks[self.choose(name)]:
            if name not in self._seen or self._seen[name][0] < time.monotonic():
                landscape = self._look(name)
                self._seen[name] = (
                    time.monotonic() + (_FRESH_SECONDS if landscape.entities else _RETRY_SECONDS),
                    landscape,
                )
            return self._seen[name][1]

    def _look(self, name: str) -> Landscape:
        landscape = Landscape(identity=self.settings(name).identity)
        try:
            with self.connect(name) as (connectors, landscape.recorded):
                window = landscape.usual_period(datetime.now(UTC)).widened(timedelta(hours=24))
                landscape.entities = known_entities(connectors, window)
                edges = Router(connectors, source_seconds=LOOKUP_SECONDS).read(Neighbours(window=window)).edges
        except InputError:
            return landscape  # the diagnosis will fail with the same message, where people see it
        landscape.add_edges(edges)
        return landscape
