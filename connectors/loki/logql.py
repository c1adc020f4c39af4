"""Write LogQL in which every value and word stays text."""

import json
import re
from collections.abc import Collection, Iterable

from ops_rca_connectors.prometheus.promql import literal
from ops_rca_connectors.templates import FAILING_STATUS, SERVED

LABEL = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SERVED = "|".join(literal(text).replace(" ", '"? ') for text in SERVED)


def quoted(text: str) -> str:
    """Between backticks nothing is an escape, which keeps a regular expression readable."""
    if "\\" in text and "`" not in text and text.isprintable():
        return f"`{text}`"
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


def one_of(label: str, values: Collection[str]) -> str:
    if len(values) == 1:
        return f"{label}={quoted(next(iter(values)))}"
    return f"{label}=~{quoted('|'.join(map(literal, sorted(values))))}"


def selector(matchers: Iterable[str]) -> str:
    return "{" + ", ".join(dict.fromkeys(matchers)) + "}"


def matching(expression: str) -> str:
    return f" |~ {quoted(expression)}"


def without(expression: str) -> str:
    return f" !~ {quoted(expression)}"


def whole(word: str) -> str:
    """Only ASCII words have edges: Chinese is written without spaces."""
    before = r"\b_*" if word[0].isascii() and word[0].isalnum() else ""
    after = r"_*\b" if word[-1].isascii() and word[-1].isalnum() else ""
    return before + literal(word) + after


def holding(words: Iterable[str]) -> str:
    """Filters for the lines that hold all the words, whole and in any letter case."""
    # The longest word rules out the most lines before the others are tried.
    ordered = sorted(dict.fromkeys(filter(None, words)), key=len, reverse=True)
    filters = "".join(matching(f"(?i){whole(word)}") for word in ordered)
    return filters + (without(_SERVED) if any(map(FAILING_STATUS.fullmatch, ordered)) else "")


def ranged(lines: str, milliseconds: int, offset: int = 0) -> str:
    return f"{lines} [{milliseconds}ms]" + (f" offset {offset}ms" if offset else "")


def side_by_side(expressions: Iterable[str], label: str) -> str:
    """One query for several expressions of one series each, which `label` numbers."""
    return " or ".join(f'label_replace({one}, "{label}", "{place}", "", "")' for place, one in enumerate(expressions))
