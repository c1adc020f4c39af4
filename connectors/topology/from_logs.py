"""Edges suggested by one entity naming another, or its address, in its log lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ops_rca_connectors.addresses import is_loopback
from ops_rca_connectors.reading import Address, Edge
from ops_rca_connectors.topology.names import Names
from ops_rca_connectors.topology.servers import Servers

MAX_NAMES = 600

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


class LogSearch(Protocol):
    """A log server, searched over one window. Each line comes after the entity that wrote it."""

    @property
    def writers(self) -> list[str]: ...

    @property
    def warnings(self) -> list[str]: ...

    def holding(self, phrases: Sequence[str]) -> Iterator[tuple[str, str]]:
        """A few lines of each writer with any of the phrases."""

    def requests(self) -> Iterator[tuple[str, str]]:
        """Lines of each writer, its access lines among them."""

    def peers(self, with_clients: bool) -> Iterator[tuple[str, str, bool]]:
        """The values of fields that name the other end, and whether that is an upstream or else a client."""

    def mentions(self, wanted: Sequence[Sought]) -> Iterator[tuple[Sought, str, str]]:
        """A few lines of each writer that mentions each name or address."""


@dataclass
class LogEdges:
    search: LogSearch
    names: Names
    servers: Servers

    def listeners(self) -> Iterator[Address]:
        """Where each entity said that it listens as it started."""
        for writer, line in self.search.holding(("listening on", "listening at", "running on", "serving on")):
            if _LISTENING.search(line := line.partition("\n")[0]):
                found = (one for one in _ADDRESS.findall(line) if "." in one[0] or one[0] == "localhost")
                yield from (Address(entity=writer, host=host, port=port) for host, port in found)

    def fields(self) -> Iterator[Edge]:
        """A proxy's upstream field, and the user or application on a server's lines."""
        for writer, values, is_upstream in self.search.peers(any(map(self.servers.is_store, self.search.writers))):
            # nginx lists every upstream that it tried.
            for value in re.split(r", | : ", values):
                other = self.names.peer(value, self.names.scope_of(writer))
                if other and is_upstream:
                    yield Edge(source=writer, target=other, inferred=True)
                elif other and self.servers.is_store(writer):
                    yield from self.servers.used(writer, other)

    def mentions(self) -> Iterator[Edge]:
        """The server finds who mentions each name or address; a few lines of each pair then show what is meant."""
        if (count := len(self.names.plain)) > MAX_NAMES:
            self.search.warnings.append(f"logs were searched for only {MAX_NAMES} of {count:,} names")
        for sought, writer, line in self.search.mentions(self._sought()[:MAX_NAMES]):
            yield from self._said(writer, line, sought)

    def paths(self) -> dict[str, set[str]]:
        """Some of the paths that each entity answered."""
        paths = defaultdict(set)
        for writer, line in self.search.requests():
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


def _direction(message: str, name: str) -> bool | None:
    """True if the line's writer calls `name`, False if it is called by it, None if the word means something else."""
    word = rf"{re.escape(name)}(?![\w-])"
    if re.search(rf"(?i)\b{_CALLED_BY}{_GLUE}(?<![\w-]){word}|(?<![\w.:-])(?<!://){word}@[\w\[]", message):
        return False
    # `search` or `client` may be plain words; `tax-api` hardly is.
    is_distinctive = re.search(r"[-_]|...[0-9]", name) and re.search(rf"(?<![\w./-]){word}", message)
    is_address = re.search(rf"(?i){_CALLS}{_GLUE}(?<![\w-]){word}|(?<![\w./-]){word}:[0-9]{{2,5}}\b", message)
    return True if is_distinctive or is_address else None
