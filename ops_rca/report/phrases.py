"""Translate what was written in English below the report: titles, remedies, and the reasons of sources and the guard.

Those are data, go to models and are kept in journals, so they stay English until they are shown. Text that the
catalogue does not know, such as a user's own title or a server's own error, is shown as it is.

A key's blank is `{name}` for a name or a number, `{name:word}` for one without spaces, `{name:text}` for any text,
`{name:phrase}` for text that is translated in turn, and `{name:time}` for a time in UTC, which is shown in the
reader's zone.
"""

import re
import string
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal

from ops_rca.knowledge.files import load_shipped
from ops_rca.model.audience import audience
from ops_rca.report.local_times import dated
from ops_rca_connectors.query import Frozen

MESSAGES = Path(__file__).with_name("messages")
HAN = "\u3400-\u9fff"
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| UTC)"
_BLANKS = {"": "(?:(?![:;] ).)+?", "word": r"\S+", "text": ".*?", "phrase": ".+?", "time": _TIME}
_LONGEST = 1500  # characters; a longer text is nobody's phrase, and would take long to match
_WIDE = f"[{HAN}\u3000-\u303f\uff00-\uffef“”]"
_NEEDS_SPACE = re.compile(rf"[{HAN}][A-Za-z0-9`/$@_<\[-]|[A-Za-z0-9`%/_>)}}\]][{HAN}]")
_NEEDS_NONE = re.compile(rf"{_WIDE} {_WIDE}|[，。；：、）] .|. [，。；：、（）]")


class _File(Frozen):
    version: Literal[1]
    phrases: dict[str, str]


@cache
def phrases() -> dict[str, str]:
    """English, and its Chinese."""
    files = sorted((MESSAGES / "zh" / "phrases").glob("*.yaml"))
    return {english: text for path in files for english, text in load_shipped(path, _File).phrases.items()}


def phrase(text: str) -> str:
    """In the audience's language and zone."""
    is_english = audience().language == "en"
    if len(text) > _LONGEST or (is_english and not re.search(_TIME, text)):
        return text
    if text in phrases():
        return term(text)
    for english, longest in _with_blanks():
        if longest in text and (found := _pattern(english).fullmatch(text)):
            values = {name: _filled(found[name], form) for _, name, form in parts(english) if name}
            if not re.search("[a-z]", longest) and values == found.groupdict():
                continue  # only its punctuation is known
            wanted = parts(english if is_english else phrases()[english])
            return joined(piece for literal, name, _ in wanted for piece in (literal, values.get(name, "")))
    return text


def term(text: str) -> str:
    """For text that may be a user's: it is translated if it is wholly ours, and is never taken apart."""
    return text if audience().language == "en" else phrases().get(text, text)


def joined(pieces: Iterable[str]) -> str:
    """Chinese is set with a space towards Latin words and numbers, and none towards itself. A blank may hold either."""
    if audience().language == "en":
        return "".join(pieces)
    text = ""
    for piece in pieces:
        if _NEEDS_SPACE.fullmatch(text[-1:] + piece[:1]):
            text += " "
        elif _NEEDS_NONE.fullmatch(text[-2:] + piece[:1]):
            text = text[:-1]
        elif _NEEDS_NONE.fullmatch(text[-1:] + piece[:2]):
            text += piece[1:]
            continue
        text += piece
    return text


@cache
def parts(template: str) -> list[tuple[str, str, str]]:
    """Each literal piece, with the name and the form of the blank after it."""
    return [(literal, name or "", form or "") for literal, name, form, _ in string.Formatter().parse(template)]


def _filled(value: str, form: str) -> str:
    if form == "time":
        try:
            return dated(datetime.fromisoformat(value.replace(" UTC", "Z")).timestamp())
        except ValueError:
            return value
    return phrase(value) if form == "phrase" else value


@cache
def _with_blanks() -> list[tuple[str, str]]:
    """The most exact first, each with its longest literal piece, which spares compiling the pattern."""
    literals = {key: [literal for literal, _, _ in parts(key)] for key in phrases() if "{" in key}
    ordered = sorted(literals, key=lambda key: -sum(map(len, literals[key])))
    return [(key, max(literals[key], key=len)) for key in ordered]


@cache
def _pattern(english: str) -> re.Pattern[str]:
    pieces, seen = [], {""}
    for literal, name, form in parts(english):
        again = f"(?P={name})" if name else ""
        pieces += [re.escape(literal), again if name in seen else f"(?P<{name}>{_BLANKS[form]})"]
        seen.add(name)
    return re.compile("".join(pieces), re.DOTALL)
