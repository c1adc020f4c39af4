"""Write PromQL in which every name stays literal."""

import json
import math
import re
from collections.abc import Iterable, Mapping

from ops_rca_connectors.query import Window

_PLAIN_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")
_STRING = re.compile(r'([=~])?"(?:[^"\\]|\\.)*"')  # a value follows its operator, and a label name does not
_PLAIN_METRIC = re.compile(r"[a-zA-Z_:][a-zA-Z0-9_:]*")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def label_name(label: str) -> str:
    return label if _PLAIN_NAME.fullmatch(label) else quoted(label)


def with_bare_labels(expression: str) -> str:
    """For VictoriaMetrics before 1.111, which escapes an odd label name where Prometheus 3 quotes it."""

    def bare(found: re.Match[str]) -> str:
        return found[0] if found[1] else re.sub(r"([^\w.])", r"\\\1", json.loads(found[0]))

    return _STRING.sub(bare, expression)


def literal(text: str) -> str:
    """A regular expression for exactly this text. RE2 refuses some of the escapes that `re.escape` writes."""
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


def matcher(label: str, operator: str, value: str) -> str:
    return f"{label_name(label)}{operator}{quoted(value)}"


def one_of(label: str, values: Iterable[str]) -> str:
    distinct = sorted(set(values))
    if len(distinct) == 1:
        return matcher(label, "=", distinct[0])
    return matcher(label, "=~", "|".join(map(literal, distinct)))


def equal_to(labels: Mapping[str, str]) -> list[str]:
    return [matcher(label, "=", value) for label, value in labels.items()]


def selector(matchers: Iterable[str], metric: str | None = None) -> str:
    if metric and not _PLAIN_METRIC.fullmatch(metric):
        return selector([matcher("__name__", "=", metric), *matchers])
    return f"{metric or ''}{{{', '.join(matchers)}}}"


def by(labels: Iterable[str]) -> str:
    return f"by ({', '.join(map(label_name, dict.fromkeys(labels)))})"


def duration(seconds: float) -> str:
    milliseconds = max(1, round(seconds * 1000))
    return f"{milliseconds}ms" if milliseconds % 1000 else f"{milliseconds // 1000}s"


def whole(window: Window) -> str:
    """A range that, read at the window's end, holds its start too: Prometheus 3 leaves out a range's left edge."""
    return f"[{math.floor(window.length) + 1}s]"
