"""Read a text through its escapes: JSON inside JSON, URL encoding, HTML entities and a terminal's colours."""

import html
from bisect import bisect_right
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from ops_rca.agent.sensitive.rule import compiled

_ESCAPE = (
    r"""(?:\x1b|\\u001[bB])\[[0-9;]{0,20}m|\\(?:["'\\/nrt]|u[0-9a-fA-F]{4}|x[2-7][0-9a-fA-F])"""
    r"|%[0-7][0-9a-fA-F]|%[eE][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){2}|&(?:quot|amp|lt|gt|apos|#\d\d|#x\w\w);"
)
_DEEPEST = 3


def views(text: str) -> Iterator[tuple[str, Callable[[int], int]]]:
    """The text itself, then with one more layer of escapes undone each time; each with the way back for a position."""
    back: Callable[[int], int] = int
    yield text, back
    for _ in range(_DEEPEST):
        if not compiled(_ESCAPE).search(text):
            return
        text, back = _undone(text, back)
        yield text, back


def _undone(text: str, back: Callable[[int], int]) -> tuple[str, Callable[[int], int]]:
    pieces, places, shifts, at = list[str](), [0], [0], 0
    for escape in compiled(_ESCAPE).finditer(text):
        meant = _meaning(escape[0])
        pieces += [text[at : escape.start()], meant]
        at = escape.end()
        shifts.append(shifts[-1] + len(escape[0]) - len(meant))
        places.append(at - shifts[-1])
    return "".join([*pieces, text[at:]]), lambda place: back(place + shifts[bisect_right(places, place) - 1])


def _meaning(escape: str) -> str:
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    if "[" in escape:
        return ""
    return chr(int(escape[2:], 16)) if len(escape) > 2 else {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])
