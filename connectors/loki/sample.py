"""Sample an entity's lines so that one rare line in a flood is still seen.

Loki gives only the newest or the oldest lines of a window, so the wordings seen are ruled out to get at the rest.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import cycle, islice
from operator import or_

from ops_rca_connectors.elastic.sample import by_kind
from ops_rca_connectors.loki import logql
from ops_rca_connectors.loki.api import Api, Direction
from ops_rca_connectors.loki.lines import Line, Reader, Shape
from ops_rca_connectors.prometheus.promql import literal
from ops_rca_connectors.query import Window
from ops_rca_connectors.templates import STATUS_LEAD, TEMPLATE_CHARS, words_of

FIRST_PAGE, PAGE = 400, 100
SLICES, LINES_PER_SLICE = 5, 40
ROUNDS = 6
MAX_WORDINGS = 80  # that one query rules out; each is tried on every line

_SEVERE = "(?:warn|err|crit|fatal|panic|alert|emerg|severe).*|[ewf0-4]|[456]0"
_VARIABLE = re.compile(r'([^\s"]*[0-9][^\s"]*)')
_ACCESS_LINE = re.compile(rf"{STATUS_LEAD}[1-5][0-9]{{2}}\b")
_FAILED = r'(?:" |\s|[Ss]tatus\w*"?[:=] ?"?)[45][0-9]{2}(?:[\s,"}]|$)'
_DIRECTIONS: tuple[Direction, ...] = ("forward", "backward")  # the onset first, which a default query cuts


class Sampler:
    """Of the streams of one selector."""

    def __init__(self, api: Api, reader: Reader, entity: str, streams: str, window: Window) -> None:
        self._api, self._reader, self._entity, self._streams, self._window = api, reader, entity, streams, window
        self._lines: dict[tuple[int, str], Line] = {}

    @property
    def lines(self) -> list[Line]:
        return list(self._lines.values())

    def draw(self) -> list[Line]:
        newest, has_more = self._add("", self._window, FIRST_PAGE, "backward")
        if not has_more:
            return newest
        start, end = self._window.start, newest[0].line.timestamp
        for number in range(SLICES):
            part = Window(start=start + (end - start) * number / SLICES, end=end)
            self._add("", part, LINES_PER_SLICE, "forward")
        self._unseen("", self.lines, ROUNDS)
        # An error may be worded as a harmless line is, and a failed request as one that went well.
        if (shape := shape_of(self.lines)).levels:
            self._unseen(self._reader.at_levels(_SEVERE, shape), [], ROUNDS // 2)
        if any(_ACCESS_LINE.search(one.line.message[:TEMPLATE_CHARS]) for one in self.lines):
            self._unseen(logql.matching(_FAILED), [], ROUNDS // 2)
        return self.lines

    def _unseen(self, stages: str, seen: Sequence[Line], rounds: int) -> None:
        for direction in islice(cycle(_DIRECTIONS), rounds):
            ruled_out = "".join(map(logql.without, _wordings(seen)))
            lines, is_full = self._add(ruled_out + stages, self._window, PAGE, direction)
            if not is_full:
                return
            seen = [*seen, *lines]

    def _add(self, stages: str, window: Window, limit: int, direction: Direction) -> tuple[list[Line], bool]:
        page = self._api.entries(self._streams + stages, window, limit, direction)
        lines = self._reader.lines(page.entries, self._entity)
        self._lines.update((line.entry[:2], line) for line in lines)
        return lines, page.is_full


def shape_of(lines: Sequence[Line]) -> Shape:
    return reduce(or_, {line.shape for line in lines}, Shape())


def _wordings(lines: Sequence[Line]) -> list[str]:
    """For the commonest kinds of line, a regular expression that fits no other kind as it is stored."""
    stored = {id(one.line): one.entry.line for one in lines}
    wordings: Counter[str] = Counter()
    for kind, alike in by_kind([one.line for one in lines]).items():
        text = stored[id(alike[0])]
        head = text.partition("\n")[0][:TEMPLATE_CHARS]
        kept_words = set(words_of(kind.template))  # a port's name and a failing status, among others
        parts = _VARIABLE.split(head)
        pattern = "".join(
            r'[^\s"]+' if place % 2 and not kept_words & set(re.split(r"[\s:,;=}]", part)) else literal(part)
            for place, part in enumerate(parts)
        )
        end = r"(?:\n|$)" if len(head) < TEMPLATE_CHARS else ""
        cause = f"(?s:.*){literal(kind.exception)}" if kind.exception and kind.exception in text[len(head) :] else ""
        wordings[f"^{pattern}{end}{cause}"] += len(alike)
    return [wording for wording, _ in wordings.most_common(MAX_WORDINGS)]
