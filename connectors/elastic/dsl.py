"""Filters in the query DSL, where every name stays literal, and the same filters as text to paste."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ops_rca_connectors.elastic.transport import Json
from ops_rca_connectors.links import to_the_millisecond
from ops_rca_connectors.templates import SERVED

# What OpenTelemetry's SDKs and Filebeat's system module write where they know of no service.
NOBODY = "unknown_service.*|system"


@dataclass(frozen=True)
class Field:
    name: str
    exact: str | None  # the name under which it can be aggregated and matched whole
    is_text: bool = False

    def exists(self) -> Json:
        return {"exists": {"field": self.name}}

    def one_of(self, values: Iterable[str], others: Iterable[str] = ()) -> Json:
        """A text field finds `orders` in `orders-db` too, so there the `others` that hold a value are ruled out."""
        wanted = sorted(set(values))
        if self.exact:
            return {"terms": {self.exact: wanted}}
        spaced = [_spaced(value) for value in wanted]
        longer = [o for o in sorted(set(others)) if _spaced(o) not in spaced and any(v in _spaced(o) for v in spaced)]
        return all_of([any_of(map(self._phrase, wanted))], without=map(self._phrase, longer))

    def equals(self, text: str) -> Json:
        # Lenient, since some shippers store a level or a status as a number.
        return {"match": {self.exact or self.name: {"query": text, "operator": "and", "lenient": True}}}

    def is_level(self, level: str) -> Json:
        return any_of(map(self.equals, dict.fromkeys((level, level.upper(), level.lower(), level.title()))))

    def names_somebody(self) -> Json:
        nobody = [{"regexp": {self.exact: {"value": NOBODY, "flags": "NONE"}}}] if self.has_stand_ins else []
        return all_of([self.exists()], without=nobody)

    @property
    def has_stand_ins(self) -> bool:
        return bool(self.exact and re.search(r"(?i)service[._@]?(?:name|type)$", self.name))

    def has_status(self, status: str) -> Json:
        """For a message: whether it holds the number, and is not the access line of a request that went well."""
        if self.is_text:
            return all_of([self.holds(status)], without=[any_of(map(self._phrase, SERVED))])
        return all_of([self.holds(status)], without=[self._regexp(r".*HTTP\/[0-9.]+\"? [23][0-9][0-9] .*")])

    def holds(self, word: str, loosely: bool = False) -> Json:
        """`loosely` also finds the word inside a longer term, at a higher cost."""
        if self.is_text and not loosely:
            return {"match_phrase": {self.name: {"query": word, "zero_terms_query": "all"}}}
        if self.is_text:
            pieces = re.findall(r"[A-Za-z0-9]+", word)
            return all_of(self._regexp(f".*{piece}.*") for piece in pieces) if pieces else self.holds(word)
        edge = "[^a-zA-Z0-9]"
        before = f"(.*{edge})?" if word[0].isascii() and not loosely else ".*"
        after = f"({edge}.*)?" if word[-1].isascii() and not loosely else ".*"
        return self._regexp(before + re.sub(r"([^\w\s])", r"\\\1", word) + after)

    def _phrase(self, text: str) -> Json:
        return {"match_phrase": {self.name: {"query": text}}}

    def _regexp(self, pattern: str) -> Json:
        return {"regexp": {self.name: {"value": pattern, "case_insensitive": True, "flags": "NONE"}}}


def _spaced(text: str) -> str:
    return f" {' '.join(re.findall(r'[^-/@ ]+', text.lower()))} "


def all_of(filters: Iterable[Json], without: Iterable[Json] = ()) -> Json:
    wanted, unwanted = list(filters), list(without)
    return wanted[0] if len(wanted) == 1 and not unwanted else {"bool": {"filter": wanted, "must_not": unwanted}}


def any_of(filters: Iterable[Json]) -> Json:
    options = list(filters)
    if not options:
        return {"match_none": {}}
    return options[0] if len(options) == 1 else {"bool": {"should": options, "minimum_should_match": 1}}


def clauses_in(query: Json) -> int:
    if "bool" not in query:
        # An estimate: on a keyword or a number, the server may search both the index and the doc values.
        return 1 if "match_phrase" in query else 3
    return sum(clauses_in(one) for part in query["bool"].values() if isinstance(part, list) for one in part)


def between(field: str, start: float | None, end: float) -> Json:
    bounds = {"lte": math.floor(end * 1000 + 0.01)} | ({} if start is None else {"gte": math.ceil(start * 1000 - 0.01)})
    return {"range": {field: {**bounds, "format": "epoch_millis"}}}


def as_lucene(query: Json) -> str:
    """One of the filters above in Lucene's syntax, as Discover and the `q` parameter take it."""
    ((kind, body),) = query.items()
    if kind == "bool":
        if "should" in body:
            options = [as_lucene(part) for part in body["should"]]
            fields = {next(iter(part.get("match_phrase", [None]))) for part in body["should"]}
            if len(fields) == 1 and (shared := fields.pop()):
                lead = f"{_escaped(shared)}:"
                return f"({lead}({' OR '.join(option.removeprefix(lead) for option in options)}))"
            return f"({' OR '.join(options)})"
        parts = [as_lucene(part) for part in body["filter"]] or ["*:*"]
        return f"({' AND '.join([*parts, *(f'NOT {as_lucene(part)}' for part in body['must_not'])])})"
    if kind == "match_none":
        return "(*:* AND NOT *:*)"
    if kind == "exists":
        return f"_exists_:{_escaped(body['field'])}"
    ((field, value),) = body.items()
    if kind == "range":
        text = f'["{to_the_millisecond(value["gte"])}" TO "{to_the_millisecond(value["lte"])}"]'
    elif kind == "regexp":
        text = f"/{value['value']}/"
    elif kind == "terms":
        text = _quoted(value[0]) if len(value) == 1 else f"({' OR '.join(map(_quoted, value))})"
    else:
        text = _quoted(value["query"])
    return f"{_escaped(field)}:{text}"


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _escaped(field: str) -> str:
    return re.sub(r"([^\w.@])", r"\\\1", field)
