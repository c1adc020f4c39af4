"""Answer log queries from Loki."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ops_rca_connectors.elastic.sample import varied
from ops_rca_connectors.facts import Facts
from ops_rca_connectors.files.answers import iso
from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.live import LiveConnector
from ops_rca_connectors.log_names import LogNames
from ops_rca_connectors.loki import freshness
from ops_rca_connectors.loki.api import Api
from ops_rca_connectors.loki.catalog import StreamDiscovery
from ops_rca_connectors.loki.count import Grid, count
from ops_rca_connectors.loki.lines import Reader, Shape
from ops_rca_connectors.loki.options import LokiOptions
from ops_rca_connectors.loki.sample import Sampler, shape_of
from ops_rca_connectors.query import Inventory, LogCount, LogSample, Query, Window
from ops_rca_connectors.reading import Gap, LogLine, PatternCount, Reading

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

MAX_STEPS = 40_000
Item = TypeVar("Item")


class LokiConnector(LiveConnector):
    kind = "logs"

    def __init__(
        self, options: LokiOptions, identity: Identity | None = None, metrics: "PrometheusConnector | None" = None
    ) -> None:
        """With `metrics`, an entity that the two sources spell differently gets the name it has there."""
        self.name = options.name
        self.options = options
        self.identity = identity or Identity()
        self.http = Http(options)
        self.reader = Reader(options.level_label)
        self.discovery = StreamDiscovery(
            self.http, options, self.identity, lambda span: LogNames(self.identity, metrics, span)
        )
        self._lock, self._measuring = threading.Lock(), threading.Lock()
        self._heard: dict[Window, float | None] = {}
        self._shapes: dict[str, Shape] = {}

    def close(self) -> None:
        self.http.close()

    def facts(self, window: Window) -> Facts:
        api, catalog = Api(self.http), self.discovery.catalog(window)
        entries = [entry for streams in catalog.everything for entry in api.entries(streams, window, 200).entries]
        shape = shape_of(self.reader.lines(entries, ""))
        lag = max(window.end - max(entry.nanoseconds for entry in entries) / 10**9, 0) if entries else None
        said = {
            "server": f"Loki {api.version()}".strip() + f" at {self.http.endpoint.url}",
            "entity labels": ", ".join(dict.fromkeys(found.label for found in catalog.owners)),
            "level fields": ", ".join(sorted({one.name for one in shape.levels})),
            "message fields": ", ".join(sorted({one.name for one in shape.messages | shape.details})),
            "lag": "" if lag is None else f"{lag:,.0f} s",
        }
        return Facts(said, lag, [*dict.fromkeys((name, one.label, one.value) for one, name in catalog.owners.items())])

    def _read(self, query: Query) -> Reading | None:
        match query:
            case Inventory(of="logs"):
                return self._inventory(query)
            case LogSample():
                lines, gaps = self._per_entity(query, lambda *where: self._sample(query, *where))
                members = self.discovery.catalog(query.window, query.entities).members
                native = "\n".join(streams for entity in query.entities for streams in members.get(entity, ()))
                return self._answer(query, bool(lines), gaps, lines=lines, native=native)
            case LogCount():
                return self._counts(query)
        return None

    def _inventory(self, query: Inventory) -> Reading:
        catalog = self.discovery.catalog(query.window)
        names = list(catalog.members)
        gaps = self._short(catalog.warnings) + self._over(len(names), query.limit, "entities")
        if not names:
            gaps.append(self._gap("blind", f"{self.name} has no streams at that time; is the tenant right?"))
        native = "\n".join(catalog.everything)
        return self._answer(query, bool(names), gaps, entities=names[: query.limit], native=native)

    def _per_entity(
        self, query: LogSample | LogCount, work: Callable[[Api, str, Sequence[str]], list[Item]]
    ) -> tuple[list[Item], list[Gap]]:
        entities = list(dict.fromkeys(query.entities))
        catalog = self.discovery.catalog(query.window, entities)

        def answer(entity: str) -> tuple[list[Item], list[Gap]]:
            if not (selectors := catalog.members.get(entity)):
                return [], [self._gap("blind", f"{self.name} has no logs of {entity} at that time", entity)]
            api = Api(self.http)
            try:
                items = work(api, entity, selectors)
                return items, self._short(api.warnings, entity) + self._late(entity, catalog.everything, query.window)
            except SourceError as error:
                return [], [self._gap("failed", str(error), entity)]

        answers = self.http.each(answer, entities)
        gaps = [*self._short(catalog.warnings), *(gap for _, found in answers for gap in found)]
        return [item for items, _ in answers for item in items], gaps

    def _sample(self, query: LogSample, api: Api, entity: str, selectors: Sequence[str]) -> list[LogLine]:
        return varied(self._draw(api, entity, selectors, query.window), query.limit)

    def _draw(self, api: Api, entity: str, selectors: Sequence[str], window: Window) -> list[LogLine]:
        """Also learns where the entity's lines have their level and their words."""
        lines = [one for streams in selectors for one in Sampler(api, self.reader, entity, streams, window).draw()]
        with self._lock:
            self._shapes[entity] = self._shapes.get(entity, Shape()) | shape_of(lines)
        return [one.line for one in lines]

    def _counts(self, query: LogCount) -> Reading:
        if query.step <= 0 or query.window.length / query.step > MAX_STEPS:
            return Reading.lacking(query, self.name, "failed", f"a step of {query.step:g} s is too fine")
        counted, gaps = self._per_entity(query, lambda *where: self._count(query, *where))
        found, nothing = {one.pattern: one for one in counted}, np.zeros(Grid(query).steps)
        counts = [found.get(pattern) or PatternCount(pattern=pattern, counts=nothing) for pattern in query.patterns]
        return self._answer(query, any(one.counts.any() for one in counted), gaps, counts=counts)

    def _count(self, query: LogCount, api: Api, entity: str, selectors: Sequence[str]) -> list[PatternCount]:
        patterns = list(dict.fromkeys(pattern for pattern in query.patterns if pattern.entity == entity))
        if entity not in self._shapes:  # a recheck counts without sampling first
            self._draw(api, entity, selectors, query.window)
        shape = self._shapes[entity]
        natives = [[streams + self.reader.pipeline(pattern, shape) for streams in selectors] for pattern in patterns]
        tallies = iter(count(api, [lines for own in natives for lines in own], Grid(query)))
        counts = []
        for pattern, own in zip(patterns, natives, strict=True):
            parts = [next(tallies) for _ in own]
            moments = [moment for part in parts for moment in part.moments]
            first, last = min(moments, default=None), max(moments, default=None)
            total = np.sum([part.counts for part in parts], axis=0)
            native, link = "\n".join(own), self.options.explore_link("loki", own[0], query.window)
            counts.append(PatternCount(pattern=pattern, counts=total, first=first, last=last, native=native, link=link))
        return counts

    def _late(self, entity: str, everything: Sequence[str], window: Window) -> list[Gap]:
        with self._measuring:  # once, so that every count of a window is judged alike
            if window not in self._heard:
                self._heard[window] = freshness.heard_until(Api(self.http), everything, window)
        if (until := self._heard[window]) is None:
            return [self._gap("blind", f"{self.name} received no lines at all at that time", entity)]
        reason = f"{self.name} has no line of any entity after {iso(round(until))}: logs are late or were lost"
        return [self._gap("partial", reason, entity, Window(start=until, end=window.end))] if until < window.end else []

    def _short(self, warnings: Iterable[str], entity: str | None = None) -> list[Gap]:
        return [self._gap("partial", f"{self.name}: {text}", entity) for text in dict.fromkeys(warnings)][:3]
