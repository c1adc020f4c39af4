"""Who reads: the language of the sentences, and the zone of the times."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, tzinfo
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]
# Where the times of a result stand: by the CRC-32 of a sentence, and the offset in it, seconds since the epoch.
Times = dict[str, dict[int, int]]


class Audience(NamedTuple):
    language: Language = "en"
    zone: tzinfo = UTC


_CURRENT = ContextVar("audience", default=Audience())  # noqa: B039 - a tuple


def audience() -> Audience:
    return _CURRENT.get()


@contextmanager
def addressing(language: Language | None = None, zone: tzinfo | None = None) -> Iterator[None]:
    """What is left out stays as it is."""
    token = _CURRENT.set(Audience(language or audience().language, zone or audience().zone))
    try:
        yield
    finally:
        _CURRENT.reset(token)
