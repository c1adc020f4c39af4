"""The PromQL for what is worked out from series: rates, quotients, sums, and several of them side by side."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, prod

import numpy as np

from ops_rca_connectors.links import with_query
from ops_rca_connectors.prometheus.promql import duration, literal, quoted
from ops_rca_connectors.reading import TimeSeries

_STRING = r'"(?:[^"\\]|\\.)*"'
_MATCHER = re.compile(rf"((?:[\w.]|\\.)+|{_STRING})(=~|!~|!=|=)({_STRING})")
_SELECTOR = re.compile(rf"[\w:]*\{{(?:{_MATCHER.pattern}(?:, ?)?)*\}}")
# What the connector writes. The same text comes back from a journal or a captured bundle.
_AS_READ = re.compile(rf"(?:\w+(?: by \([^()]*\) )?\()*{_SELECTOR.pattern}(?:\[\w+\])?\)*")
_NATIVE_HISTOGRAM = re.compile(rf"(histogram_\w+)\((?:last_over_time\()?({_SELECTOR.pattern}).*")
_RATE_STEPS = 2.5  # a range that always holds two samples; a longer one would go on showing a series that has ended


@dataclass(frozen=True, eq=False)
class Formula:
    """Written only if evidence cites it. Sources that are not read by PromQL keep their own queries, one a line."""

    sources: tuple[TimeSeries, ...] = ()
    write: Callable[[], str] = str

    @cached_property
    def is_promql(self) -> bool:
        return all(_AS_READ.fullmatch(one.native) for one in self.sources)

    @cached_property
    def text(self) -> str:
        if self.is_promql:
            return self.write()
        return "\n".join(dict.fromkeys(one.native for one in self.sources if one.native))

    @property
    def link(self) -> str | None:
        """A series loses its link where redaction has changed its query."""
        if not all(one.link for one in self.sources) or not (link := self.sources and self.sources[0].link):
            return None
        return link if self.text == self.sources[0].native or not self.is_promql else with_query(link, self.text)


def as_read(series: TimeSeries) -> Formula:
    return Formula((series,), lambda: series.native)


def constant(value: float) -> Formula:
    return Formula((), lambda: f"vector({value:g})")


def formula(template: str, *parts: Formula) -> Formula:
    """Each `{}` takes the next part, in brackets if it needs them."""

    def write() -> str:
        pieces = template.split("{}")
        for place, part in enumerate(parts):
            is_argument = pieces[place].endswith(("(", ", ")) and pieces[place + 1].startswith((")", ","))
            pieces[place] += part.text if is_argument else _operand(part.text)
        return "".join(pieces)

    return Formula(_sources(parts), write)


def between_samples(function: str, series: TimeSeries) -> Formula:
    """`irate` or `idelta`: from each sample that was read to the next."""

    def write() -> str:
        step = max(round(float(np.median(np.diff(series.times)))), 1) if series.times[1:].size else 60
        reach = duration(ceil(_RATE_STEPS * step))
        if _SELECTOR.fullmatch(series.native):
            return f"{function}({series.native}[{reach}])"
        if found := _NATIVE_HISTOGRAM.fullmatch(series.native):  # Prometheus 2 has no irate of one
            return f"{found[1]}(rate({found[2]}[{reach}]))"
        return f"{function}({_operand(series.native)}[{reach}:{duration(step)}])"

    return Formula((series,), write)


def kept_for(seconds: float, part: Formula) -> Formula:
    """A bare selector repeats its last sample for five minutes; this, for so many seconds."""

    def write() -> str:
        is_bare = _SELECTOR.fullmatch(part.text)
        return f"last_over_time({part.text}[{duration(seconds)}])" if is_bare else part.text

    return Formula(part.sources, write)


def side_by_side(parts: Mapping[str, Formula]) -> Formula:
    """One expression with a line for each part, which the label `part` names."""
    template = " or ".join(f'label_replace({{}}, "part", {quoted(name)}, "", "")' for name in parts)
    return formula(template, *parts.values())


def summed(parts: Sequence[Formula]) -> Formula:
    return formula("sum({})", union(parts, is_whole=True))


def union(parts: Sequence[Formula], *, is_whole: bool = False) -> Formula:
    """The series of all parts. `is_whole` says that no other series has only label values that occur among them."""

    def write() -> str:
        alike: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for text in dict.fromkeys(part.text for part in parts):
            frame, values = _split(text)
            alike[frame].append(values)
        merged = [text for frame, rows in alike.items() for text in _merged(frame, rows, is_whole)]
        return " or ".join(map(_operand, merged)) if merged[1:] else merged[0]

    return Formula(_sources(parts), write)


def _sources(parts: Iterable[Formula]) -> tuple[TimeSeries, ...]:
    return tuple(one for part in parts for one in part.sources)


def _split(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The text around the values that its one selector asks for, and those values."""
    if len(list(_SELECTOR.finditer(text))) != 1:
        return (text,), ()
    equal = [found for found in _MATCHER.finditer(text) if found[2] == "=" and found[1] != "__name__"]
    starts, ends = [0, *(found.end() for found in equal)], [*(found.start(2) for found in equal), len(text)]
    frame = tuple(text[start:end] for start, end in zip(starts, ends, strict=True))
    return frame, tuple(json.loads(found[3]) for found in equal)


def _merged(frame: tuple[str, ...], rows: list[tuple[str, ...]], is_whole: bool) -> list[str]:
    """As few selectors as select these rows of values and no others."""
    columns = [sorted(set(column)) for column in zip(*rows, strict=True)]
    if not is_whole and prod(map(len, columns)) > len(rows):
        place = min((len(values), place) for place, values in enumerate(columns) if values[1:])[1]
        groups = ([row for row in rows if row[place] == value] for value in columns[place])
        return [text for group in groups for text in _merged(frame, group, is_whole)]
    asked = (f"=~{quoted('|'.join(map(literal, one)))}" if one[1:] else f"={quoted(one[0])}" for one in columns)
    return ["".join(text + value for text, value in zip(frame, [*asked, ""], strict=True))]


def _operand(text: str) -> str:
    outside, nested = re.sub(_STRING, "", text), 1
    while nested:
        outside, nested = re.subn(r"(?: by )?\([^()]*\)(?: (?=\())?|\{[^{}]*\}", "", outside)
    return f"({text})" if re.search(r"[ -]", outside) else text
