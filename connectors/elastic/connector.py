"""Answer log queries from Elasticsearch or OpenSearch."""

import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ops_rca_connectors.elastic import freshness, sample
from ops_rca_connectors.elastic.catalog import IndexCatalog, IndexDiscovery
from ops_rca_connectors.elastic.count import MAX_BUCKETS, Tally, add_counts, steps_of
from ops_rca_connectors.elastic.dsl import all_of, any_of, as_lucene, between
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.options import ElasticOptions
from ops_rca_connectors.elastic.transport import Json, Transport
from ops_rca_connectors.files.answers import iso
from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.links import discover_link
from ops_rca_connectors.live import LiveConnector
from ops_rca_connectors.log_names import LogNames
from ops_rca_connectors.query import Inventory, LogCount, LogPattern, LogSample, Query, Window
from ops_rca_connectors.reading import Gap, LogLine, PatternCount, Reading
from ops_rca_connectors.templates import words_of

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

Item = TypeVar("Item")


@dataclass(frozen=True)
class LogFacts:
    flavour: str
    version: str
    client: str
    layouts: tuple[Layout, ...]
    skipped_indices: tuple[str, ...]
    entities: tuple[str, ...]
    lag_seconds: float | None  # from the arrival stamps; without them, the age of the newest line at the window's end
    names: tuple[tuple[str, str, str], ...] = ()  # an entity, a field and its value


class ElasticConnector(LiveConnector):
    kind = "logs"

    def __init__(
        self, options: ElasticOptions, identity: Identity | None = None, metrics: "PrometheusConnector | None" = None
    ) -> None:
        """With `metrics`, an entity that the two sources spell differently gets the name it has there."""
        self.name = options.name
        self.options = options
        self.indices = tuple(part.strip() for part in options.index.split(","))
        self.identity = identity or Identity()
        self.http = Http(options)
        self.transport = Transport(self.http)
        self.discovery = IndexDiscovery(
            self.transport, options, lambda window: LogNames(self.identity, metrics, window)
        )
        self._lock, self._measuring = threading.Lock(), threading.Lock()
        self._heard: dict[tuple[Layout, Window], float | None] = {}
        self._sampled: dict[str, deque[LogLine]] = defaultdict(lambda: deque(maxlen=1_000))
        self._as_stored: set[str] = set()

    def describe(self, window: Window) -> LogFacts:
        catalog, product = self.discovery.catalog(window), self.transport.product()
        lags = []
        for layout in catalog.layouts:
            if (lag := freshness.ingestion_lag(self.transport, layout, all_of([]), window)) is not None:
                lags.append(lag)
            elif last := freshness.newest(self.transport, layout, between(layout.time, window.start, window.end)):
                lags.append(window.end - last)
        found = tuple(catalog.layouts), tuple(catalog.skipped), tuple(catalog.members), max(lags, default=None)
        names = tuple(dict.fromkeys((entity, one.field.name, one.value) for one, entity in catalog.owners.items()))
        return LogFacts(product.flavour, product.version, product.client, *found, names)

    def close(self) -> None:
        self.transport.close()
        self.http.close()

    def _read(self, query: Query) -> Reading | None:
        match query:
            case Inventory(of="logs"):
                return self._inventory(query)
            case LogSample():
                lines, gaps, catalog = self._per_entity(query, lambda *where: self._sample(query, *where))
                natives = [self._native(catalog, LogPattern(entity=entity), query.window) for entity in query.entities]
                return self._answer(query, bool(lines), gaps, lines=lines, native="\n".join(filter(None, natives)))
            case LogCount():
                return self._counts(query)
        return None

    def _inventory(self, query: Inventory) -> Reading:
        catalog = self.discovery.catalog(query.window)
        names = list(catalog.members)
        gaps = self._short(catalog.warnings) + self._over(len(names), query.limit, "entities")
        if not names:
            gaps.append(self._gap("blind", f"{self.options.index!r} in {self.name} has no lines at that time"))
        native = " OR ".join(as_lucene(layout.lines_in(query.window)) for layout in catalog.layouts)
        return self._answer(query, bool(names), gaps, entities=names[: query.limit], native=native)

    def _per_entity(
        self, query: LogSample | LogCount, work: Callable[[str, dict[Layout, Json]], tuple[list[Item], list[str]]]
    ) -> tuple[list[Item], list[Gap], IndexCatalog]:
        entities = list(dict.fromkeys(query.entities))
        catalog = self.discovery.catalog(query.window, entities)

        def answer(entity: str) -> tuple[list[Item], list[Gap]]:
            if not (filters := catalog.members.get(entity)):
                return [], [self._gap("blind", f"{self.name} has no logs of {entity} at that time", entity)]
            try:
                items, warnings = work(entity, filters)
                return items, self._short(warnings, entity) + self._late(entity, filters, query.window)
            except SourceError as error:
                return [], [self._gap("failed", str(error), entity)]

        answers = self.http.each(answer, entities)
        gaps = [*self._short(catalog.warnings), *(gap for _, found in answers for gap in found)]
        return [item for items, _ in answers for item in items], gaps, catalog

    def _sample(self, query: LogSample, entity: str, filters: dict[Layout, Json]) -> tuple[list[LogLine], list[str]]:
        draws = [sample.draw(self.transport, layout, lines, entity, query.window) for layout, lines in filters.items()]
        chosen = sample.varied([line for one in draws for line in one.lines], query.limit)
        with self._lock:
            self._sampled[entity].extend(chosen)
            self._as_stored.update(one.message for one in chosen if any(one.message in d.as_stored for d in draws))
        return chosen, [warning for one in draws for warning in one.warnings]

    def _counts(self, query: LogCount) -> Reading:
        if query.step <= 0 or steps_of(query) > MAX_BUCKETS:
            return Reading.lacking(query, self.name, "failed", f"a step of {query.step:g} s is too fine")
        tallies = {pattern: Tally(np.zeros(steps_of(query))) for pattern in query.patterns}
        loose: set[LogPattern] = set()
        bare = {pattern for pattern in query.patterns if self._is_bare(pattern, query.window)}

        def count(entity: str, filters: dict[Layout, Json]) -> tuple[list[None], list[str]]:
            warnings = []
            own = [(pattern, tally) for pattern, tally in tallies.items() if pattern.entity == entity]
            for loosely in (False, True):
                for layout, lines in filters.items():
                    warnings += add_counts(self.transport, layout, lines, query, own, loosely, bare)
                # The index may have split a line into other terms than its words; a sampled line gives that away.
                own = [(one, tally) for one, tally in own if not tally.moments and self._sampled_as(one, query.window)]
                loose.update(pattern for pattern, _ in own)
            # A stack trace may be stored and not indexed. Too many errors, marked partial, say more than none.
            heads = [(one.model_copy(update={"words": self._sampled_as(one, query.window)}), t) for one, t in own]
            for layout, lines in filters.items():
                warnings += add_counts(self.transport, layout, lines, query, heads)
            return [], warnings + ["some sampled lines cannot be found by their words"] * bool(own)

        _, gaps, catalog = self._per_entity(query, count)
        counts = []
        for pattern in query.patterns:
            tally, native = tallies[pattern], self._native(catalog, pattern, query.window, pattern in loose)
            first, last = min(tally.moments, default=None), max(tally.moments, default=None)
            link = self._link(native, query.window)
            counts.append(
                PatternCount(pattern=pattern, counts=tally.counts, first=first, last=last, native=native, link=link)
            )
        return self._answer(query, any(count.first is not None for count in counts), gaps, counts=counts)

    def _link(self, lucene: str, window: Window) -> str | None:
        if not lucene or not (url := self.options.dashboards_url):
            return None
        product = self.transport.product()
        is_new = product.flavour == "OpenSearch" and [*map(int, re.findall(r"\d+", product.version))] >= [2, 10]
        return discover_link(url, lucene, window, self.options.dashboards_view, in_data_explorer=is_new)

    def _alike(self, pattern: LogPattern, window: Window) -> list[LogLine]:
        with self._lock:
            lines = [line for line in self._sampled[pattern.entity] if window.start <= line.timestamp <= window.end]
        return [
            line
            for line in lines
            if pattern.level in (None, line.level) and all(w in line.message for w in pattern.words)
        ]

    def _is_bare(self, pattern: LogPattern, window: Window) -> bool:
        """Whether the sample shows its words in the message alone. A search of keyword fields as well is slow."""
        alike = self._alike(pattern, window) if pattern.words else []
        return bool(alike) and all(line.message in self._as_stored for line in alike)

    def _sampled_as(self, pattern: LogPattern, window: Window) -> tuple[str, ...]:
        """The words of the first line, if a line of this pattern was sampled."""
        alike = self._alike(pattern, window)
        # A pattern may have more words than the template: those of a traceback's cause.
        heads = [words_of(kind.template) for kind in sample.by_kind(alike)] if alike else []
        return next((head for head in heads if head and head == pattern.words[: len(head)]), ())

    def _native(self, catalog: IndexCatalog, pattern: LogPattern, window: Window, loosely: bool = False) -> str:
        ways, is_bare = [], self._is_bare(pattern, window)
        for layout, lines in catalog.members.get(pattern.entity, {}).items():
            searched = layout.bare() if is_bare else layout
            wording = [searched.matching(pattern, loosely)] if pattern.words or pattern.level is not None else []
            ways.append(all_of([lines, *wording, between(layout.time, window.start, window.end)]))
        return as_lucene(any_of(ways))[1:-1] if ways else ""

    def _late(self, entity: str, filters: dict[Layout, Json], window: Window) -> list[Gap]:
        heard = {layout: until for layout in filters if (until := self._heard_until(layout, window)) is not None}
        if not heard:
            return [self._gap("blind", f"{self.name} received no lines at all at that time", entity)]
        gaps, now = [], time.time()
        for layout, until in heard.items():
            reason = f"{self.name} has no line of any entity after {iso(round(until))}: logs are late or were lost"
            if now - window.end < freshness.RECENT_SECONDS:
                lag = freshness.ingestion_lag(self.transport, layout, filters[layout], window)
                if lag and now - lag < min(until, window.end - freshness.GRACE_SECONDS):
                    until, reason = max(now - lag, window.start), f"logs of {entity} reach {self.name} {lag:.0f} s late"
            if until < window.end:
                gaps.append(self._gap("partial", reason, entity, Window(start=until, end=window.end)))
        return gaps

    def _heard_until(self, layout: Layout, window: Window) -> float | None:
        """Measured once, so that every count of a window is judged alike."""
        with self._measuring:
            if (layout, window) not in self._heard:
                self._heard[layout, window] = freshness.heard_until(self.transport, layout, window)
            return self._heard[layout, window]

    def _short(self, warnings: Iterable[str], entity: str | None = None) -> list[Gap]:
        return [self._gap("partial", f"{self.name}: {text}", entity) for text in dict.fromkeys(warnings)][:3]
