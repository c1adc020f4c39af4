"""A rule finds the places in a text that must be hidden."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ops_rca.agent.settings import RedactionKind

Span = tuple[int, int]
Finder = Callable[[str], Iterable[Span]]


@dataclass(frozen=True)
class Rule:
    """Most texts need few rules or none, and are told by a quick look for `words` and `shape`.

    Wherever `finders` would find anything, also behind escapes, the text holds one of the words or the shape.
    """

    kind: RedactionKind
    words: str  # plain and in lower case, with `|` between them
    finders: tuple[Finder, ...]
    shape: str = ""  # a pattern of bounded length, valid for polars too


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first use, since most runs need few of the patterns."""
    return re.compile(pattern)


def matching(pattern: str, accepts: Callable[[str], bool] = bool) -> Finder:
    """Finds the pattern's groups. A repeat in it must be bounded, or be possessive and begin only once in a word."""

    def find(text: str) -> Iterator[Span]:
        for match in compiled(pattern).finditer(text):
            yield from (match.span(at) for at, value in enumerate(match.groups(), 1) if value and accepts(value))

    return find
