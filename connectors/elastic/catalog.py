"""Discover which entities have logs, and how to select each one's lines."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ops_rca_connectors.elastic import layout as layouts
from ops_rca_connectors.elastic.dsl import Field, all_of, any_of
from ops_rca_connectors.elastic.hits import first_value, showing, shuffled
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.options import ElasticOptions
from ops_rca_connectors.elastic.transport import Json, Transport, shortfalls
from ops_rca_connectors.identity import Scope, Sighting
from ops_rca_connectors.live import NothingThere, covers
from ops_rca_connectors.log_names import LogNames
from ops_rca_connectors.query import Window

MAX_NAMES = 10_000
_TEXT_ROUNDS, _TEXT_LINES, _TEXT_NAMES = 8, 500, 800


class Found(NamedTuple):
    layout: Layout
    field: Field
    value: str
    place: tuple[str, ...]  # the value of each scope field, "" where it is absent

    @property
    def sighting(self) -> Sighting:
        values = dict(zip((one.name for one in scope_fields(self.layout)), self.place, strict=True))
        keys = [[one.name for one in part] for part in self.layout.scope]
        return Sighting(self.field.name, self.value, Scope.of(values, keys))


@dataclass
class IndexCatalog:
    """What one log server holds."""

    layouts: list[Layout]
    skipped: list[str]
    warnings: list[str] = field(default_factory=list)
    owners: dict[Found, str] = field(default_factory=dict)
    places: dict[tuple[str, Scope], str] = field(default_factory=dict)
    members: dict[str, dict[Layout, Json]] = field(default_factory=dict)  # entity -> its filter in each layout

    def entity_of(self, layout: Layout, hit: Json) -> str | None:
        place = tuple(first_value(hit, [one]) for one in scope_fields(layout))
        named = (Found(layout, one, value, place) for one in layout.entity if (value := first_value(hit, [one])))
        found = next(named, None)
        return self.owners.get(found) if found else None


def scope_fields(layout: Layout) -> list[Field]:
    return [one for part in layout.scope for one in part]


class IndexDiscovery:
    """Discovery is done once, and again only for an entity that is missing in a window not yet looked at."""

    def __init__(self, transport: Transport, options: ElasticOptions, names: Callable[[Window], LogNames]) -> None:
        self._transport = transport
        self._options = options
        self._names = names
        self._lock = threading.Lock()
        self._windows: list[Window] = []
        self._latest: IndexCatalog | None = None

    def catalog(self, window: Window, entities: Iterable[str] | None = None) -> IndexCatalog:
        with self._lock:
            latest = self._latest
            if latest and entities is not None and all(entity in latest.members for entity in entities):
                return latest
            if not latest or not any(covers(seen, window) for seen in self._windows):
                latest = self._latest = self._discover(window, latest)
                self._windows.append(window)
            return latest

    def _discover(self, window: Window, earlier: IndexCatalog | None) -> IndexCatalog:
        if earlier:
            catalog = IndexCatalog(list(earlier.layouts), earlier.skipped, list(earlier.warnings), dict(earlier.owners))
        else:
            catalog = IndexCatalog(*layouts.discover(self._transport, self._options))
        names = self._names(window)
        found = []
        for number, layout in enumerate(catalog.layouts):
            seen = self._find(layout, window, catalog.warnings)
            is_settled = any(item.layout == layout for item in catalog.owners)
            if not is_settled and (better := self._by_known_names(layout, seen, window, names)):
                layout = catalog.layouts[number] = better
                seen = self._find(layout, window, catalog.warnings)
            found += seen
            if layout.left_out:
                catalog.warnings.append(f"{layout.left_out} older indices were not searched; narrow `index`")
        if not any(layout.entity for layout in catalog.layouts):
            spare = ", ".join(one.name for layout in catalog.layouts for one in layout.spare[:8]) or "none"
            raise NothingThere(
                f"no field in {self._options.url} is known to name an entity; set entity_field (found: {spare})"
            )
        keys = list(dict.fromkeys(one.name for layout in catalog.layouts for one in layout.entity))
        entities, catalog.places = names.entities([item.sighting for item in (*catalog.owners, *found)], keys)
        for item in found:
            catalog.owners.setdefault(item, entities[item.sighting])
        catalog.members = _filters(catalog.owners)
        return catalog

    def _search(self, layout: Layout, body: Json, warnings: list[str]) -> Json:
        answer = self._transport.search(layout.index, {"size": 0, "track_total_hits": False, **body})
        warnings += shortfalls(answer)
        return answer

    def _find(self, layout: Layout, window: Window, warnings: list[str]) -> list[Found]:
        scopes, found, aggregations = scope_fields(layout), [], {}
        for rank, one in enumerate(layout.entity):
            decided = all_of(
                [one.names_somebody()], without=(better.names_somebody() for better in layout.entity[:rank])
            )
            if all(part.exact for part in (one, *scopes)):
                inner: Json = {}
                for part in reversed(scopes):
                    inner = {"by": {"terms": {"field": part.exact, "size": 200, "missing": ""}, "aggs": inner}}
                by_name = {"by": {"terms": {"field": one.exact, "size": MAX_NAMES}, "aggs": inner}}
                aggregations[str(rank)] = {"filter": decided, "aggs": by_name}
            else:
                found += self._find_in_text(layout, one, all_of([layout.lines_in(window), decided]), warnings)
        if aggregations:
            answer = self._search(layout, {"query": layout.lines_in(window), "aggs": aggregations}, warnings)
            for rank_text, bucket in answer.get("aggregations", {}).items():
                one = layout.entity[int(rank_text)]
                found += [Found(layout, one, path[0], path[1:]) for path in _paths(bucket) if path[0]]
                if bucket["by"].get("sum_other_doc_count"):
                    warnings.append(f"{one.name} has more than {MAX_NAMES:,} values; the quietest are not seen")
        return found

    def _find_in_text(self, layout: Layout, one: Field, lines: Json, warnings: list[str]) -> list[Found]:
        """A text field cannot be aggregated: draw lines, rule out their names, and draw again."""
        found: dict[Found, None] = {}
        scopes = scope_fields(layout)
        shown = showing((one, *scopes))

        def has_news(hits: list[Json]) -> bool:
            before = len(found)
            for hit in hits:
                found[Found(layout, one, first_value(hit, [one]), tuple(first_value(hit, [s]) for s in scopes))] = None
            return len(found) > before

        def names() -> list[str]:
            return [name for name in dict.fromkeys(item.value for item in found) if name][:_TEXT_NAMES]

        for _ in range(_TEXT_ROUNDS):
            body = {"size": _TEXT_LINES, "query": shuffled(all_of([lines], without=[one.one_of(names())])), **shown}
            if not has_news(self._search(layout, body, warnings)["hits"]["hits"]):
                break
        else:
            warnings.append(f"{one.name} is a text field with too many values to list; map it as a keyword")
        # Ruling out `orders` has also ruled out a quiet `orders-db`. It is found by its score, which is lower.
        for _ in range(_TEXT_ROUNDS if found else 0):
            longest = {"longest": {"top_hits": {"size": 5, "sort": [{"_score": "asc"}], **shown}}}
            each = {"filters": {"filters": [one.one_of([name], names()) for name in names()]}, "aggs": longest}
            body = {"query": {"bool": {"filter": lines, "must": one.one_of(names())}}, "aggs": {"each": each}}
            buckets = self._search(layout, body, warnings)["aggregations"]["each"]["buckets"]
            if not has_news([hit for bucket in buckets for hit in bucket["longest"]["hits"]["hits"]]):
                break
        return [item for item in found if item.value]

    def _by_known_names(self, layout: Layout, seen: list[Found], window: Window, names: LogNames) -> Layout | None:
        """If no usual field holds the names that the metrics have, look for the field that does."""
        known = names.in_metrics
        if not known or not layout.spare or any(names.is_in_metrics(item.sighting) for item in seen):
            return None
        tests = [
            one.one_of(known[:MAX_NAMES] if one.exact else known[: _TEXT_NAMES // _TEXT_ROUNDS]) for one in layout.spare
        ]
        body = {"query": layout.lines_in(window), "aggs": {"each": {"filters": {"filters": tests}}}}
        buckets = self._search(layout, body, []).get("aggregations", {}).get("each", {}).get("buckets", [])
        counted = [
            (bucket["doc_count"], bool(one.exact), one) for bucket, one in zip(buckets, layout.spare, strict=False)
        ]
        count, _, best = max(counted, key=lambda item: item[:2], default=(0, False, None))
        if not count or not best:
            return None
        return replace(layout, entity=(best, *(one for one in layout.entity if one != best)))


def _paths(bucket: Json) -> Iterator[tuple[str, ...]]:
    if "by" not in bucket:
        yield ()
        return
    for inner in bucket["by"]["buckets"]:
        yield from ((str(inner["key"]), *rest) for rest in _paths(inner))


def _filters(owners: Mapping[Found, str]) -> dict[str, dict[Layout, Json]]:
    values: dict[tuple[str, Layout, Field, tuple[str, ...]], list[str]] = defaultdict(list)
    every: dict[Field, set[str]] = defaultdict(set)
    for found, entity in owners.items():
        values[entity, found.layout, found.field, found.place].append(found.value)
        for one, value in zip((found.field, *scope_fields(found.layout)), (found.value, *found.place), strict=True):
            every[one].add(value)
    options: dict[str, dict[Layout, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for (entity, layout, one, place), names in values.items():
        scopes = list(zip(scope_fields(layout), place, strict=True))
        wanted = [one.one_of(names, every[one]), *(part.one_of([v], every[part]) for part, v in scopes if v)]
        unwanted = [better.names_somebody() for better in layout.entity[: layout.entity.index(one)]]
        unwanted += [part.one_of(others) for part, v in scopes if not v and (others := every[part] - {""})]
        options[entity][layout].append(all_of(wanted, without=unwanted))
    return {entity: {layout: any_of(ways) for layout, ways in options[entity].items()} for entity in sorted(options)}
