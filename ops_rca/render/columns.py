"""Measure, pad and wrap text by the columns that it takes on a terminal, where a Chinese character takes two."""

import re
import unicodedata

from ops_rca.render.safe import plain

_WIDE = "\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60"
_OPENS, _CLOSES = "（“《", "，。；：、！？）”》"
# A line may break at a space or beside a wide character, but not after an opening mark or before a closing one.
_WORD = re.compile(rf" *[{_OPENS}]*(?:[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSES}]*")
_LEAST = 30  # columns of text beside any label


def columns(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def wrapped(text: str, first: str, width: int) -> list[str]:
    """Lines that hang under `first`. A word is never broken, so that it can be copied."""
    indent = columns(first)
    room, used, lines = max(width - indent, _LEAST), 0, list[str]()
    for word in _WORD.findall(plain(text)):
        used += columns(word)
        if lines and used <= room:
            lines[-1] += word
        else:
            lines.append((" " * indent if lines else first) + word.lstrip())
            used = columns(word.lstrip())
    return lines
