"""Answer metric queries from a Prometheus-compatible server."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.live import LiveConnector
from ops_rca_connectors.prometheus import movers
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.catalog import MetricCatalog, MetricDiscovery
from ops_rca_connectors.prometheus.metric_types import MetricTypes
from ops_rca_connectors.prometheus.options import PrometheusOptions
from ops_rca_connectors.prometheus.promql import by, matcher, selector
from ops_rca_connectors.prometheus.series import EntityReader
from ops_rca_connectors.query import Inventory, Movers, Query, Series, Window
from ops_rca_connectors.reading import Gap, Reading, TimeSeries

POINTS_PER_QUERY = 2_000_000
POINTS_PER_ENTITY = (60_000, 400_000)


@dataclass(frozen=True)
class MetricsFacts:
    flavour: str
    version: str
    entity_labels: tuple[str, ...]
    scope_labels: tuple[str, ...]
    entities: tuple[str, ...]
    names: tuple[tuple[str, str, str], ...] = ()  # an entity, a label and its value


class PrometheusConnector(LiveConnector):
    kind = "metrics"

    def __init__(self, options: PrometheusOptions, identity: Identity | None = None) -> None:
        self.name = options.name
        self.options = options
        self.identity = identity or Identity()
        self.http = Http(options)
        self.discovery = MetricDiscovery(self.http, self.identity, options.match)
        self._types = MetricTypes(self.http)
        self._lock = threading.Lock()
        self._series_left = options.max_series

    def describe(self, window: Window) -> MetricsFacts:
        catalog = self.discovery.catalog(window)
        build = {}
        with suppress(SourceError, KeyError, TypeError):
            build = self.http.json("GET", "/api/v1/status/buildinfo")["data"]
        used = {found.label for found in catalog.owners}
        return MetricsFacts(
            flavour=build.get("application") or ("Prometheus" if build.get("goVersion") else "Prometheus-compatible"),
            version=build.get("version", ""),
            entity_labels=tuple(label for label in catalog.labels if label in used),
            scope_labels=catalog.scope_labels,
            entities=tuple(catalog.members),
            names=tuple(dict.fromkeys((entity, one.label, one.value) for one, entity in catalog.owners.items())),
        )

    def close(self) -> None:
        self.http.close()

    def _read(self, query: Query) -> Reading | None:
        match query:
            case Inventory(of="metrics"):
                return self._inventory(query)
            case Movers():
                return self._movers(query)
            case Series():
                return self._series(query)
        return None

    def _inventory(self, query: Inventory) -> Reading:
        catalog = self.discovery.catalog(query.window)
        names = list(catalog.members)
        gaps = self._warned(catalog.warnings) + self._over(len(names), query.limit, "entities")
        if not names:
            gaps.append(self._gap("blind", f"no series in {self.name} has an entity label at that time"))
        everything = selector([matcher("__name__", "!=", ""), *catalog.base])
        native = Api(self.http).spelt(f"count {by(catalog.identifying)} ({everything})")
        listed = set(names := names[: query.limit])
        addresses = [one for one in catalog.addresses if one.entity in listed]
        return self._answer(query, bool(names), gaps, entities=names, addresses=addresses, native=native)

    def _movers(self, query: Movers) -> Reading:
        catalog, api = self.discovery.catalog(query.window), Api(self.http)
        metrics = movers.telling_metrics(api.values("__name__", query.window))
        names = movers.rank(api, catalog, self._types, query, metrics[: movers.MAX_METRICS])
        gaps = self._warned((*catalog.warnings, *api.warnings))
        if not names:
            gaps.append(self._gap("blind", f"{self.name} has no samples at that time"))
        return self._answer(query, bool(names), gaps, entities=names)

    def _series(self, query: Series) -> Reading:
        entities = list(dict.fromkeys(query.entities))
        catalog = self.discovery.catalog(query.window, entities)
        least, most = POINTS_PER_ENTITY
        points = min(max(POINTS_PER_QUERY // max(len(entities), 1), least), most)
        answers = self.http.each(lambda entity: self._series_of(entity, catalog, query, points), entities)
        series = [item for found, _ in answers for item in found]
        gaps = [*self._warned(catalog.warnings), *(gap for _, found in answers for gap in found)]
        selectors = [selector(member.matchers) for entity in entities for member in catalog.members.get(entity, ())]
        return self._answer(query, bool(series), gaps, series=series, native=Api(self.http).spelt("\n".join(selectors)))

    def _series_of(
        self, entity: str, catalog: MetricCatalog, query: Series, points: int
    ) -> tuple[list[TimeSeries], list[Gap]]:
        api = Api(self.http)
        reader = EntityReader(api, catalog, self._types, query, entity, points, self.options.link)
        try:
            parts = reader.narrowed(reader.census(), query.limit)
            width = sum(part.width for part in parts)
            allowed = self._take(min(width, query.limit))
            # A native histogram is counted once and becomes two series.
            series = reader.read(parts, query.limit if allowed == width else allowed)
            is_blind = not series and not (query.metrics and reader.is_alive())
        except SourceError as error:
            return [], [self._gap("failed", str(error), entity)]
        gaps = self._warned(api.warnings, entity)
        if allowed < min(width, query.limit):
            gaps.append(self._gap("truncated", f"the budget of {self.options.max_series:,} series is spent", entity))
        elif allowed < width:
            gaps += self._over(width, len(series), f"series of {entity}", entity)
        elif is_blind:
            gaps.append(self._gap("blind", f"{self.name} has no metrics of {entity} at that time", entity))
        return series, gaps

    def _take(self, wanted: int) -> int:
        with self._lock:
            taken = min(wanted, self._series_left)
            self._series_left -= taken
            return taken

    def _warned(self, warnings: Iterable[str], entity: str | None = None) -> list[Gap]:
        return [self._gap("partial", f"{self.name} warned: {text}", entity) for text in dict.fromkeys(warnings)][:3]
