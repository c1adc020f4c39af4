"""Edges suggested by one entity naming another, or its address, in its log lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from connectors.addresses import is_loopback
from connectors.elastic.catalog import Estate, scope_fields
from connectors.elastic.dsl import Field, all_of, any_of
from connectors.elastic.hits import first_value, message_fields, messages_of, showing, shuffled
from connectors.elastic.layout import Layout
from connectors.elastic.transport import Json, Transport, shortfalls
from connectors.query import Window
from connectors.reading import Address, Edge
from connectors.topology.names import Names
from connectors.topology.servers import Servers

MAX_NAMES = 600
NAMES_PER_REQUEST = 200
MENTIONERS = 12
WRITERS = 100
PATHS_PER_WRITER = 60

_CALLED_BY = r"(?:application_name|client|caller|user|consumer|client-provided name|(?:request|connection) from)"
_CALLS = r"(?:://|\b(?:to|calling|called|call|host|server|upstream|peer|backend|database|broker))"
_GLUE = r"""[=:\s"']*"""
_LEADS = ("http", "https", "host", "to", "at", "upstream", "user")
# `host:port`, `host='h', port=1` and `at "h" (10.0.0.1), port 1`.
_ADDRESS = re.compile(r"""(?<![\w.-])([\w.-]+)(?::|["']?(?: \([0-9.]+\))?,? port[= ])([0-9]{2,5})\b(?!\.[0-9])""")
# The far end of an incoming connection, and the name under which the writer was asked.
_NOT_CALLED = re.compile(r"""(?i)\b(?:client|from|remote\w*|referr?er|host(?=: "))"?[:= ]+"?\S+|\w@[0-9.]+:[0-9]+""")
_LISTENING = re.compile(r"(?i)\b(?:listening|running|serving)\b")
_SERVED_PATH = re.compile(
    r'\b(?:GET|POST|PUT|PATCH|DELETE)(?: |", "path": ")(/[^\s?"]*)\S* (?:HTTP/\S+|"status":) [23]'
)


class Sought(NamedTuple):
    """A word to find lines by, and phrases in which it is most likely to mean an entity."""

    word: str
    phrases: tuple[str, ...]
    is_name: bool


@dataclass
class LogEdges:
    transport: Transport
    estate: Estate
    names: Names
    servers: Servers
    window: Window
    warnings: list[str] = field(default_factory=list)

    def listeners(self) -> Iterator[Address]:
        """Where each entity said that it listens as it started."""
        for layout in self.estate.layouts:
            for text in _texts(layout.message):
                wanted = any_of(map(text.holds, ("listening on", "listening at", "running on", "serving on")))
                for _, writer, line in self._lines(layout, wanted, [wanted], WRITERS, 8):
                    if _LISTENING.search(line := line.partition("\n")[0]):
                        found = (one for one in _ADDRESS.findall(line) if "." in one[0] or one[0] == "localhost")
                        yield from (Address(entity=writer, host=host, port=port) for host, port in found)

    def fields(self) -> Iterator[Edge]:
        """A proxy's upstream field, and the user or application on a server's lines."""
        for layout in self.estate.layouts:
            clients = layout.clients if any(map(self.servers.is_store, self.estate.members)) else ()
            for one in (one for one in (*layout.upstream, *clients) if one.exact):
                hits = {"lines": {"top_hits": {"size": 1, "sort": ["_doc"], **_shown(layout, [one])}}}
                values = {"values": {"terms": {"field": one.exact, "size": 50}, "aggs": hits}}
                answer = self._search(layout, one.exists(), self._by_writer(layout, WRITERS, values))
                for hit in _hits(answer):
                    if not (writer := self.estate.entity_of(layout, hit)):
                        continue
                    # nginx lists every upstream that it tried.
                    for value in re.split(r", | : ", first_value(hit, [one])):
                        other = self.names.peer(value, self.names.scope_of(writer))
                        if other and one in layout.upstream:
                            yield Edge(source=writer, target=other, inferred=True)
                        elif other and self.servers.is_store(writer):
                            yield from self.servers.used(writer, other)

    def mentions(self) -> Iterator[Edge]:
        """The server finds who mentions each name or address; a few lines of each pair then show what is meant."""
        wanted = self._sought()
        if len(self.names.plain) > MAX_NAMES:
            self.warnings.append(f"logs were searched for only {MAX_NAMES} of {len(self.names.plain):,} names")
        for layout in self.estate.layouts:
            # Without a full-text index this would scan every line.
            texts = [*_texts(layout.message), *[one for one in layout.errors if one.is_text][:2]]
            for first in range(0, min(len(wanted), MAX_NAMES) if texts else 0, NAMES_PER_REQUEST):
                batch = wanted[first : first + NAMES_PER_REQUEST]
                anywhere = [any_of(text.holds(one.word) for text in texts) for one in batch]
                telling = [any_of(text.holds(phrase) for text in texts for phrase in one.phrases) for one in batch]
                filters = [*telling, *(found for found, one in zip(anywhere, batch, strict=True) if one.is_name)]
                sought = [*batch, *(one for one in batch if one.is_name)]
                for place, writer, line in self._lines(layout, any_of(anywhere), filters, MENTIONERS, 2):
                    yield from self._said(writer, line, sought[place])

    def paths(self) -> dict[str, set[str]]:
        """Some of the paths that each entity answered."""
        paths = defaultdict(set)
        for layout in self.estate.layouts:
            worded = (text.holds(method) for text in _texts(layout.message) for method in ("GET", "POST"))
            wanted = any_of([*worded, *(one.exists() for one in layout.status)])
            for _, writer, line in self._lines(layout, wanted, [wanted], MENTIONERS, PATHS_PER_WRITER, at_random=True):
                paths[writer].update(_SERVED_PATH.findall(line)[:1])
        return paths

    def _sought(self) -> list[Sought]:
        sought = [Sought(name, tuple(f"{lead} {name}" for lead in _LEADS), True) for name in self.names.plain]
        for one in self.names.addresses:
            if is_loopback(one.host) and one.port:
                leads = dict.fromkeys((one.host, "127.0.0.1", "localhost", "port"))
                sought.append(Sought(one.port, tuple(f"{lead} {one.port}" for lead in leads), False))
            elif one.host != one.entity and not is_loopback(one.host):
                phrases = (f"{one.host} {one.port}", f"{one.host} port {one.port}") if one.port else (one.host,)
                sought.append(Sought(one.host, phrases, False))
        return list(dict.fromkeys(sought))

    def _said(self, writer: str, line: str, sought: Sought) -> Iterator[Edge]:
        near, servers = self.names.scope_of(writer), self.servers
        if not sought.is_name:
            called = _ADDRESS.findall(_NOT_CALLED.sub(" ", line)) if not _LISTENING.search(line[:200]) else ()
            for other in (self.names.peer(f"{host}:{port}", near) for host, port in called):
                if other and not servers.is_store(writer):
                    yield Edge(source=writer, target=other, inferred=True)
        elif (other := self.names.find(sought.word, near)) and (calls := _direction(line, sought.word)) is not None:
            # A database or a broker names its clients, whatever the wording.
            if servers.is_store(writer) or not (calls or servers.is_store(other)):
                yield from servers.used(writer, other)
            else:
                yield Edge(source=writer, target=other, inferred=True)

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
            if writer := self.estate.entity_of(layout, hit):
                yield place, writer, line

    def _by_writer(self, layout: Layout, size: int, inner: Json) -> Json:
        used = {found.field for found in self.estate.owners if found.layout == layout}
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


def _direction(message: str, name: str) -> bool | None:
    """True if the line's writer calls `name`, False if it is called by it, None if the word means something else."""
    word = rf"{re.escape(name)}(?![\w-])"
    if re.search(rf"(?i)\b{_CALLED_BY}{_GLUE}(?<![\w-]){word}|(?<![\w.:-])(?<!://){word}@[\w\[]", message):
        return False
    # `search` or `client` may be plain words; `tax-api` hardly is.
    is_distinctive = re.search(r"[-_]|...[0-9]", name) and re.search(rf"(?<![\w./-]){word}", message)
    is_address = re.search(rf"(?i){_CALLS}{_GLUE}(?<![\w-]){word}|(?<![\w./-]){word}:[0-9]{{2,5}}\b", message)
    return True if is_distinctive or is_address else None
