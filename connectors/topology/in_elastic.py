"""Find the lines that may show edges, in Elasticsearch or OpenSearch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ops_rca_connectors.elastic.catalog import IndexCatalog, scope_fields
from ops_rca_connectors.elastic.dsl import Field, all_of, any_of
from ops_rca_connectors.elastic.hits import first_value, message_fields, messages_of, showing, shuffled
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.transport import Json, Transport, shortfalls
from ops_rca_connectors.query import Window
from ops_rca_connectors.topology.from_logs import Sought

NAMES_PER_REQUEST = 200
MENTIONERS = 12
WRITERS = 100
PATHS_PER_WRITER = 60


@dataclass
class ElasticSearch:
    transport: Transport
    catalog: IndexCatalog
    window: Window
    warnings: list[str] = field(default_factory=list)

    @property
    def writers(self) -> list[str]:
        return list(self.catalog.members)

    def holding(self, phrases: Sequence[str]) -> Iterator[tuple[str, str]]:
        for layout in self.catalog.layouts:
            for text in _texts(layout.message):
                wanted = any_of(map(text.holds, phrases))
                yield from ((writer, line) for _, writer, line in self._lines(layout, wanted, [wanted], WRITERS, 8))

    def requests(self) -> Iterator[tuple[str, str]]:
        for layout in self.catalog.layouts:
            worded = (text.holds(method) for text in _texts(layout.message) for method in ("GET", "POST"))
            wanted = any_of([*worded, *(one.exists() for one in layout.status)])
            for _, writer, line in self._lines(layout, wanted, [wanted], MENTIONERS, PATHS_PER_WRITER, at_random=True):
                yield writer, line

    def peers(self, with_clients: bool) -> Iterator[tuple[str, str, bool]]:
        for layout in self.catalog.layouts:
            clients = layout.clients if with_clients else ()
            for one in (one for one in (*layout.upstream, *clients) if one.exact):
                hits = {"lines": {"top_hits": {"size": 1, "sort": ["_doc"], **_shown(layout, [one])}}}
                values = {"values": {"terms": {"field": one.exact, "size": 50}, "aggs": hits}}
                answer = self._search(layout, one.exists(), self._by_writer(layout, WRITERS, values))
                for hit in _hits(answer):
                    if writer := self.catalog.entity_of(layout, hit):
                        yield writer, first_value(hit, [one]), one in layout.upstream

    def mentions(self, wanted: Sequence[Sought]) -> Iterator[tuple[Sought, str, str]]:
        for layout in self.catalog.layouts:
            # Without a full-text index this would scan every line.
            texts = [*_texts(layout.message), *[one for one in layout.errors if one.is_text][:2]]
            for first in range(0, len(wanted) if texts else 0, NAMES_PER_REQUEST):
                batch = wanted[first : first + NAMES_PER_REQUEST]
                anywhere = [any_of(text.holds(one.word) for text in texts) for one in batch]
                phrased = [any_of(text.holds(phrase) for text in texts for phrase in one.phrases) for one in batch]
                filters = [*phrased, *(found for found, one in zip(anywhere, batch, strict=True) if one.is_name)]
                sought = [*batch, *(one for one in batch if one.is_name)]
                for place, writer, line in self._lines(layout, any_of(anywhere), filters, MENTIONERS, 2):
                    yield sought[place], writer, line

    def _lines(
        self, layout: Layout, query: Json, filters: list[Json], writers: int, size: int, at_random: bool = False
    ) -> Iterator[tuple[int, str, str]]:
        """Some lines of each writer for each filter: the filter's place, the writer and the line."""
        order = {} if at_random else {"sort": ["_doc"]}
        hits = {"lines": {"top_hits": {"size": size, **order, **_shown(layout, message_fields(layout))}}}
        each = {"each": {"filters": {"filters": filters}, "aggs": self._by_writer(layout, writers, hits)}}
        buckets = self._search(layout, query, each, at_random).get("each", {}).get("buckets", ())
        found = [(place, hit) for place, bucket in enumerate(buckets) for hit in _hits(bucket)]
        for (place, hit), line in zip(found, messages_of([hit for _, hit in found], layout), strict=True):
            if writer := self.catalog.entity_of(layout, hit):
                yield place, writer, line

    def _by_writer(self, layout: Layout, size: int, inner: Json) -> Json:
        used = {found.field for found in self.catalog.owners if found.layout == layout}
        exact = [one.exact for one in layout.entity if one in used and one.exact][:4]
        return {
            f"by{n}": {"terms": {"field": one, "size": size}, "aggs": inner} for n, one in enumerate(exact)
        } or inner

    def _search(self, layout: Layout, query: Json, aggregations: Json, at_random: bool = False) -> Json:
        if not layout.entity:
            return {}
        query = all_of([layout.lines_in(self.window), query])
        body = {"size": 0, "track_total_hits": False, "query": shuffled(query) if at_random else query}
        answer = self.transport.search(layout.index, body | {"aggs": aggregations})
        self.warnings += shortfalls(answer)
        return dict(answer.get("aggregations", {}))


def _texts(fields: Sequence[Field]) -> list[Field]:
    return [one for one in fields if one.is_text][:1]


def _shown(layout: Layout, fields: Sequence[Field]) -> Json:
    return showing((*fields, *layout.entity, *scope_fields(layout)))


def _hits(bucket: Json) -> Iterator[Json]:
    for name, part in bucket.items():
        if name == "lines":
            yield from part["hits"]["hits"]
        elif isinstance(part, dict):
            yield from (hit for inner in part.get("buckets", ()) for hit in _hits(inner))
