"""Read entries as log lines, and write the pipeline with which Loki sees the same level and words in them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from ops_rca_connectors.elastic.hits import shortened
from ops_rca_connectors.files.formats import fields, log_details
from ops_rca_connectors.loki import logql
from ops_rca_connectors.loki.api import Entry
from ops_rca_connectors.prometheus.promql import literal
from ops_rca_connectors.query import LogPattern
from ops_rca_connectors.reading import LogLine

_DETECTED = "detected_level"  # Loki's guess from the line's text
_LEVEL_LABELS = ("level", "log_level", "severity_text", "severity", "lvl")
_PLAIN_KEY = re.compile(r"[A-Za-z0-9_.@ -]+")  # one that LogQL's JSON expressions take between quotes


class Field(NamedTuple):
    """A label or a key of structured metadata, or with a `path`, a member of a line that is JSON."""

    label: str
    path: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ".".join(self.path) or self.label


@dataclass(frozen=True)
class Shape:
    """Where the lines that were read of an entity had their level and their words."""

    levels: frozenset[Field] = frozenset()
    messages: frozenset[Field] = frozenset()
    details: frozenset[Field] = frozenset()

    def __or__(self, other: "Shape") -> "Shape":
        return Shape(self.levels | other.levels, self.messages | other.messages, self.details | other.details)


class Line(NamedTuple):
    line: LogLine
    entry: Entry
    values: dict[str, str]  # of all its fields, by name
    shape: Shape


class Reader:
    def __init__(self, level_label: str | None = None) -> None:
        self._level_labels = (level_label,) if level_label else _LEVEL_LABELS

    def lines(self, entries: Sequence[Entry], entity: str) -> list[Line]:
        records = [_fields_of(entry) for entry in entries]
        values = [{one.name: text for one, text in record.items()} for record in records]
        present = {one for record in records for one in record}
        levels = self._ranked(present)
        messages = _named({one for one in present if one.path}, fields.MESSAGE)
        details, traces = _named(present, log_details.ALL), _named(present, fields.TRACE)
        shapes, said = [], []
        for entry, record in zip(entries, records, strict=True):
            level = [one for one in levels if one in record][:1]
            message = [one for one in messages if one in record][:1]
            shapes.append(Shape(frozenset(level), frozenset(message), frozenset(record.keys() & details)))
            said.append(record[message[0]] if message else entry.line.rstrip())
        columns = {one.name: pl.Series([found.get(one.name) for found in values], dtype=pl.String) for one in details}
        whole = log_details.with_details(pl.Series(said, dtype=pl.String), pl.DataFrame(columns))
        lines = []
        for entry, record, found, shape, text, bare in zip(entries, records, values, shapes, whole, said, strict=True):
            spelt = next((record[one] for one in shape.levels), None)
            line = LogLine(
                timestamp=entry.nanoseconds / 10**9,
                entity=entity,
                level=spelt,
                message=shortened(text or ""),
                trace_id=next((record[one] for one in traces if one in record), None),
            )
            lines.append(Line(line, entry, found, shape if text != bare else Shape(shape.levels, shape.messages)))
        return lines

    def pipeline(self, pattern: LogPattern, shape: Shape) -> str:
        """What follows a selector to leave the pattern's lines."""
        levels = self._levels(shape) if pattern.level is not None else []
        words = list(pattern.words)
        messages = _named(shape.messages, fields.MESSAGE) if words else []
        details = _named(shape.details, log_details.ALL) if words else []
        statuses = _named(shape.details, log_details.STATUS)
        if statuses and "status" in words:
            words = [word for word in words if word not in log_details.KEYS]  # of our wording of a request
        stages = _parsed([*levels, *messages, *details])
        if levels:
            stages += _at_level(levels, literal(pattern.level or ""))
        if messages or details:
            message = "{{__line__}}"
            # Of a JSON line without a message, only a request's details were read.
            for one in reversed([*messages, *(one for one in statuses if one.path)]):
                message = f"{{{{if .{one.label}}}}}{{{{.{one.label}}}}}{{{{else}}}}{message}{{{{end}}}}"
            stages += f" | line_format {logql.quoted(' '.join([message, *(f'{{{{.{x.label}}}}}' for x in details)]))}"
        return stages + logql.holding(words)

    def at_levels(self, expression: str, shape: Shape) -> str:
        """What follows a selector to leave the lines whose level fits a regular expression, unchanged."""
        levels = self._levels(shape)
        return _parsed(levels) + _at_level(levels, expression)

    def _levels(self, shape: Shape) -> list[Field]:
        return self._ranked(set(shape.levels) or {Field(label) for label in (*self._level_labels, _DETECTED)})

    def _ranked(self, present: set[Field]) -> list[Field]:
        """Those that can hold the level, best first."""
        labels = [one for one in map(Field, self._level_labels) if one in present]
        members = _named({one for one in present if one.path}, fields.LEVEL)
        return [*labels, *members, *(present & {Field(_DETECTED)})]


def _fields_of(entry: Entry) -> dict[Field, str]:
    # What an earlier query extracted is no label of the entry's.
    labels = {name: text for name, text in entry.labels.items() if text and not name.startswith("json_")}
    record = {Field(name): text for name, text in labels.items() if logql.LABEL.fullmatch(name)}
    if labels.get(_DETECTED) == "unknown":
        del record[Field(_DETECTED)]
    if entry.line.startswith("{"):
        try:
            record.update(_members(json.loads(entry.line, parse_int=str, parse_float=str), ()))
        except (ValueError, RecursionError):
            return record
    return record


def _members(value: Any, path: tuple[str, ...]) -> Iterator[tuple[Field, str]]:
    if isinstance(value, dict) and len(path) < 3:
        for key, item in value.items():
            yield from _members(item, (*path, key)) if _PLAIN_KEY.fullmatch(key) else ()
    elif isinstance(value, str) and value:
        label = re.sub(r"[^A-Za-z0-9]", "_", "_".join(("json", *path)))
        yield Field(label, path), value.encode(errors="replace").decode()  # JSON can hold half a character


def _named(present: set[Field] | frozenset[Field], names: Sequence[str]) -> list[Field]:
    """The fields that go by these names, in the order of the names."""
    ordered = sorted(present)
    ranked = dict.fromkeys(fields.having([one.name for one in ordered], names))
    return [one for name in ranked for one in ordered if one.name == name]


def _parsed(wanted: Sequence[Field]) -> str:
    paths = {one.label: one.path for one in wanted if one.path}
    if not paths:
        return ""
    members = ", ".join(f"{label}={_expression(path)}" for label, path in paths.items())
    # One line that is no JSON would fail a whole count.
    return f" | json {members} | drop __error__, __error_details__"


def _expression(path: tuple[str, ...]) -> str:
    if all(key.isalpha() for key in path):
        return logql.quoted(".".join(path))
    return "`" + "".join(f'["{key}"]' for key in path) + "`"


def _at_level(levels: Sequence[Field], expression: str) -> str:
    """The first field that a line has decides."""
    value = logql.quoted(f"(?i){expression}")
    ways = [
        " and ".join([*(f'{better.label}=""' for better in levels[:rank]), f"{one.label}=~{value}"])
        for rank, one in enumerate(levels)
    ]
    return " | " + " or ".join(f"({way})" if rank else way for rank, way in enumerate(ways))
