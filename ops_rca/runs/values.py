"""The values in a text, and what each figure is said about."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, permutations

Subject = tuple[str, ...]

_NUMBER = r"(?<![A-Za-z0-9_.,/#-])-?(?:[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18})(?:\.[0-9]{1,18})?"
_FIGURE = re.compile(rf"{_NUMBER}(?![A-Za-z0-9_]|[.,:/-][0-9])(?<![0-9]:[0-9]{{2}})")
_ORDINAL = re.compile(r"(?im)^[\s#*>-]{0,12}\d{1,2}[.)]|\b(?:step|result|line|option|item) #?\d{1,5}\b")
_TOKEN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./@-]{3,200}[A-Za-z0-9]")
_IDENTIFIER = re.compile(r"[A-Za-z].*[0-9]|[0-9].*[A-Za-z]|[a-z][.@][a-z]{2}|[0-9][/-][0-9]+[/-][0-9]")
_NAME = re.compile(r"\b[A-Z][a-z]{1,30}(?: [A-Z][a-z]{1,30}){1,3}\b")
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|[\n{}，。；]|, ?\"| but ")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_]+|[$€£¥°%]")
_ASSIGNS = re.compile(r"""(?:[:=：|>→\t]|\b(?:is|are|was|were|of|at|to))[\s*"'$€£¥]{0,8}$""")
_NAME_START = re.compile(r"""[,\[<|"`]|: |(?<!\w)'""")
_NAMED_RECORD = re.compile(r"""["'](?:name|metric|key|field|label)["']: ?["']([^"']+)["'], ?["'](?:value|amount)\W+$""")
_FILLER = re.compile("a|an|the|of|is|are|was|were|be|it|its|in|on|at|to|for|as|that|this|there|s|we|i|has|have")
_CLAUSE_CHARS = 120
_SUBJECT_WORDS = 3
# Between minutes, hours, days, months, bytes, miles, pounds, inches and feet.
_UNIT_FACTORS = (60, 3600, 24, 7, 12, 365, 1024, 1024**2, 1024**3, 1.609344, 2.204623, 2.54, 3.28084)


@dataclass(frozen=True, slots=True)
class Figure:
    """A number as it is written, with the words of its clause."""

    value: float
    written: str
    at: int
    before: Subject
    after: Subject
    label: Subject  # what it is assigned to, as in `price: 12` or "the price is 12"

    @property
    def token(self) -> str:
        return repr(self.value).removesuffix(".0")

    @property
    def distinctive(self) -> bool:
        """Whether meeting it twice suggests reuse. Small numbers and years recur by chance."""
        return len(self.token.strip("-")) > 2 and not (1900 <= self.value <= 2100 and self.written.isdecimal())

    def subject(self, known: Container[Subject]) -> Subject:
        """The known thing that it is said about, nearest first; else what it is assigned to; else nothing."""
        for end in range(len(self.before), max(len(self.before) - 4, 0), -1):
            for size in range(min(end, _SUBJECT_WORDS), 0, -1):
                if self.before[end - size : end] in known:
                    return self.before[end - size : end]
        return next((self.after[:size] for size in (3, 2, 1) if self.after[:size] in known), self.label)


def words(text: str) -> Subject:
    lowered = (word.lower() for word in _WORD.findall(text))
    return tuple(word.removesuffix("s") for word in lowered if not _FILLER.fullmatch(word))


def figures(text: str) -> Iterator[Figure]:
    masked = _ORDINAL.sub(lambda match: " " * len(match[0]), text)
    matches = list(_FIGURE.finditer(masked))
    for index, match in enumerate(matches):
        start = max(matches[index - 1].end() if index else 0, match.start() - _CLAUSE_CHARS)
        end = min(matches[index + 1].start() if index + 1 < len(matches) else len(text), match.end() + _CLAUSE_CHARS)
        before = _CLAUSE_END.split(masked[start : match.start()])[-1]
        after = _CLAUSE_END.split(masked[match.end() : end], maxsplit=1)[0]
        label = _label(before, after)
        if record := _NAMED_RECORD.search(masked, start, match.start()):
            label = words(record[1])[-_SUBJECT_WORDS:]
        said = words(before.rstrip("$€£¥"))
        yield Figure(float(match[0].replace(",", "")), match[0], match.start(), said, words(after), label)


def _label(before: str, after: str) -> Subject:
    name = _NAME_START.split(before.rstrip(" \t:：=|>→-*`'\"$€£¥"))[-1]
    phrase = words(name)
    # A short phrase and a number with nothing after it are a name and its value, whatever separates them.
    assigned = _ASSIGNS.search(before[-14:]) or (1 < len(phrase) <= _SUBJECT_WORDS and not words(after.split(",")[0]))
    return phrase[-_SUBJECT_WORDS:] if assigned else ()


def names(text: str) -> set[str]:
    """Identifiers, addresses, dates and proper names."""
    return {token for token in _TOKEN.findall(text) if _IDENTIFIER.search(token)} | set(_NAME.findall(text))


def _rounds_to(exact: float, figure: Figure) -> bool:
    whole, _, decimals = figure.written.replace(",", "").partition(".")
    unit = 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))
    return math.isclose(exact, figure.value) or abs(exact - figure.value) <= min(unit / 2, abs(exact) / 20)


def restates(figure: Figure, value: float) -> bool:
    """Whether the figure is this value, rounded or scaled by a power of ten."""
    return any(
        _rounds_to(abs(value) * 10.0**power * math.copysign(1, figure.value), figure) for power in range(-12, 13)
    )


def converts(figure: Figure, value: float) -> bool:
    """Whether the figure could be this value in another common unit."""
    others = [value * factor**power for factor in _UNIT_FACTORS for power in (1, -1)]
    others += [value * 1.8 + 32, (value - 32) / 1.8, value - 273.15, value + 273.15, 100 - value]
    return any(_rounds_to(other, figure) for other in others)


def operands(figure: Figure, others: Iterable[Figure]) -> tuple[Figure, ...]:
    """Two of the first few other figures that give this one by one operation, if there are such."""
    pool = {other.value: other for other in islice(others, 12) if other.value not in (0, 1, figure.value)}
    for a, b in permutations(pool, 2):
        if any(abs(result - figure.value) < 0.006 for result in (a + b, a - b, a * b, a / b, 100 * a / b)):
            return pool[a], pool[b]
    return ()
