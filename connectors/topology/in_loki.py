"""Find the lines that may show edges, in Loki. It has no full-text index, so each writer's lines are searched apart."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ops_rca_connectors.files.formats import fields, log_details
from ops_rca_connectors.loki import logql
from ops_rca_connectors.loki.api import Api
from ops_rca_connectors.loki.catalog import StreamCatalog
from ops_rca_connectors.loki.connector import LokiConnector
from ops_rca_connectors.loki.lines import Line
from ops_rca_connectors.query import Window
from ops_rca_connectors.topology.from_logs import Sought

MAX_WRITERS = 300
FIRST_PAGE, PAGE, ROUNDS = 300, 100, 3
LINES_PER_NAME = 4
_CLIENTS = ("application_name", "user_name", "usename")
Item = TypeVar("Item")


class LokiSearch:
    def __init__(self, loki: LokiConnector, catalog: StreamCatalog, window: Window) -> None:
        self._loki, self._window, self._api = loki, window, Api(loki.http)
        self.writers = list(catalog.members)[:MAX_WRITERS]
        self._streams = [(writer, streams) for writer in self.writers for streams in catalog.members[writer]]
        self.warnings = self._api.warnings
        if len(catalog.members) > MAX_WRITERS:
            self.warnings.append(f"the logs of only {MAX_WRITERS} of {len(catalog.members):,} entities were searched")
        # By selector. A quiet writer's newest lines are all that it has, and no more is asked about it.
        self._newest = dict(self._each(lambda writer, streams: [(streams, self._read(writer, streams, FIRST_PAGE))]))

    def holding(self, phrases: Sequence[str]) -> Iterator[tuple[str, str]]:
        wanted = _any_of(phrases)

        def find(writer: str, streams: str) -> list[tuple[str, str]]:
            lines, has_more = self._newest[streams]
            lines = self._read(writer, streams + logql.matching(wanted), 8)[0] if has_more else lines
            return [(writer, one.line.message) for one in lines if re.search(wanted, one.line.message)]

        return self._each(find)

    def requests(self) -> Iterator[tuple[str, str]]:
        return ((one.line.entity, one.line.message) for lines, _ in self._newest.values() for one in lines)

    def peers(self, with_clients: bool) -> Iterator[tuple[str, str, bool]]:
        lines = [one for found, _ in self._newest.values() for one in found]
        present = {name for one in lines for name in one.values}
        for names, is_upstream in ((log_details.UPSTREAM, True), (_CLIENTS if with_clients else (), False)):
            for name in fields.having(present, names):
                named = ((one.line.entity, one.values[name], is_upstream) for one in lines if name in one.values)
                yield from dict.fromkeys(named)

    def mentions(self, wanted: Sequence[Sought]) -> Iterator[tuple[Sought, str, str]]:
        phrased = {one: re.compile(_any_of(one.phrases)) for one in wanted}
        anywhere = {one: re.compile(_any_of([one.word])) for one in wanted if one.is_name}

        def find(writer: str, streams: str) -> Iterator[tuple[Sought, str, str]]:
            for patterns in (phrased, anywhere):
                left = {one: pattern for one, pattern in patterns.items() if one.word != writer}
                lines, has_more = self._newest[streams]
                for attempt in range(ROUNDS + 1):
                    found = list(_matches(left, [one.line.message for one in lines]))
                    yield from ((one, writer, line) for one, line in found)
                    # What was found is ruled out, so that a flood of one name hides no other.
                    left = {one: pattern for one, pattern in left.items() if one not in dict(found)}
                    if not (has_more and left and (found or not attempt)) or attempt == ROUNDS:
                        break
                    sought = [text for one in left for text in (one.phrases if patterns is phrased else [one.word])]
                    lines, has_more = self._read(writer, streams + logql.matching(_roughly(sought)), PAGE)

        return self._each(find)

    def _read(self, writer: str, query: str, limit: int) -> tuple[list[Line], bool]:
        page = self._api.entries(query, self._window, limit)
        return self._loki.reader.lines(page.entries, writer), page.is_full

    def _each(self, find: Callable[[str, str], Iterable[Item]]) -> Iterator[Item]:
        for items in self._loki.http.each(lambda one: list(find(*one)), self._streams):
            yield from items


def _any_of(phrases: Iterable[str]) -> str:
    return f"(?i){_either(phrases)}"


def _either(phrases: Iterable[str]) -> str:
    """As a full-text index finds phrases: any punctuation may stand between their words."""
    return "|".join(r"\W+".join(map(logql.whole, phrase.split())) for phrase in phrases)


def _roughly(phrases: Sequence[str]) -> str:
    """Any phrase's beginning with any one's last word, since thousands of whole phrases fit in no query."""
    parts = [phrase.rpartition(" ") for phrase in phrases]
    heads, tails = ({part[place]: None for part in parts if part[0]} for place in (0, 2))
    ways = [rf"(?:{_either(heads)})\W+(?:{_either(tails)})"] if heads else []
    return "(?i)" + "|".join(filter(None, [*ways, _either(word for head, _, word in parts if not head)]))


def _matches(patterns: dict[Sought, re.Pattern[str]], messages: Sequence[str]) -> Iterator[tuple[Sought, str]]:
    lowered = {message: message.lower() for message in messages}
    everything = "\n".join(lowered.values())
    for one, pattern in patterns.items():
        if (word := one.word.lower()) in everything or not one.is_name:
            found = [line for line, lower in lowered.items() if word in lower and pattern.search(line)]
            yield from ((one, line) for line in found[-LINES_PER_NAME:])
