"""A parser and evaluator for a part of LogQL, written from Loki's query reference. It refuses all that it lacks."""

import bisect
import json
import re
from collections import defaultdict
from functools import lru_cache

import polars as pl

_TOKEN = re.compile(
    r'\s*(`[^`]*`|"(?:[^"\\\n]|\\.)*"|(?:[0-9]+(?:ms|[smhd]))+|[A-Za-z_]\w*|\|=|\|~|!=|!~|=~|[|{}()\[\],=])', re.ASCII
)
_UNITS = {"ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9, "d": 86400 * 10**9}
_AGGREGATES = {"sum": sum, "min": min, "max": max}
_OVER_TIME = {"count_over_time": len, "min_over_time": min, "max_over_time": max}
_ACTION = re.compile(r"(\{\{.*?\}\})")
MAX_QUERY_BYTES = 131_072


class BadQuery(Exception):
    """Loki answers with HTTP 400 and this text."""


def duration(text):
    if not re.fullmatch(r"(?:[0-9]+(?:ms|[smhd]))+", text):
        raise BadQuery(f'cannot parse "{text}" to a valid duration')
    return sum(int(number) * _UNITS[unit] for number, unit in re.findall(r"([0-9]+)([a-z]+)", text))


@lru_cache(maxsize=10_000)
def regex(expression):
    """As RE2 reads it: with no look-around, ASCII word edges, and `$` only at the very end."""
    try:
        pl.select(pl.lit("").str.contains(expression))
    except pl.exceptions.ComputeError:
        raise BadQuery(f"parse error : error parsing regexp: {expression}") from None
    exact = re.sub(r"(\\.|\[(?:\\.|[^\]])*\])|\$", lambda found: found[1] or r"\Z", expression)
    return re.compile(exact, re.ASCII)


class Parser:
    def __init__(self, text):
        if (size := len(text.encode())) >= MAX_QUERY_BYTES:
            raise BadQuery(f"parse error : input size too long ({size} > {MAX_QUERY_BYTES})")
        self.tokens, at, text = [], 0, text.strip()
        while at < len(text):
            if not (found := _TOKEN.match(text, at)):
                raise BadQuery(f"parse error at line 1, col {at + 1}: syntax error: unexpected character")
            self.tokens.append(found[1])
            at = found.end()
        self.tokens.reverse()

    def query(self):
        """A `Logs`, or a function from the streams and some moments to {labels: {moment: value}}."""
        parsed = self.logs() if self.next == "{" else self.metric()
        if self.tokens:
            self.refuse()
        return parsed

    @property
    def next(self):
        return self.tokens[-1] if self.tokens else "$end"

    def refuse(self):
        raise BadQuery(f"parse error : syntax error: unexpected {self.next}")

    def maybe(self, *tokens):
        return self.tokens.pop() if self.next in tokens else None

    def take(self, *tokens):
        return self.maybe(*tokens) or self.refuse()

    def name(self):
        return self.tokens.pop() if self.next.isidentifier() else self.refuse()

    def string(self):
        if self.next[0] not in '`"':
            self.refuse()
        text = self.tokens.pop()
        try:
            return text[1:-1] if text[0] == "`" else json.loads(text, strict=False)
        except ValueError:
            raise BadQuery("parse error : invalid char escape") from None

    def listed(self, item):
        items = [item()]
        while self.maybe(","):
            items.append(item())
        return items

    def matcher(self):
        label, operator, value = self.name(), self.take("=", "!=", "=~", "!~"), self.string()
        fits = regex(value).fullmatch if "~" in operator else value.__eq__
        return lambda labels: bool(fits(labels.get(label, ""))) != operator.startswith("!")

    def logs(self):
        self.take("{")
        matchers = self.listed(self.matcher)
        self.take("}")
        if all(matcher({}) for matcher in matchers):
            raise BadQuery(
                "parse error : queries require at least one regexp or equality matcher that does not have an "
                "empty-compatible value"
            )
        logs = Logs(matchers)
        while operator := self.maybe("|=", "!=", "|~", "!~", "|"):
            if operator != "|":
                logs.stages.append(_line_filter(operator, self.string()))
            elif self.maybe("unwrap"):
                logs.unwrapped = self.name()
                break
            else:
                logs.stages.append(self.stage())
        return logs

    def stage(self):
        if self.maybe("json"):
            return _json(dict(self.listed(self.assignment)))
        if self.maybe("drop"):
            names = self.listed(self.name)
            return lambda at, line, labels: (line, {key: labels[key] for key in labels if key not in names})
        if self.maybe("line_format"):
            template = self.string()
            return lambda at, line, labels: (_rendered(template, at, line, labels), labels)
        if self.maybe("label_format"):
            label, template = self.assignment()
            return lambda at, line, labels: (line, labels | {label: _rendered(template, at, line, labels)})
        fits = self.either()
        return lambda at, line, labels: (line, labels) if fits(labels) else None

    def assignment(self):
        label, _ = self.name(), self.take("=")
        return label, self.string()

    def either(self):
        ways = [[self.condition()]]
        while word := self.maybe("and", "or"):
            ways += [[]] * (word == "or")
            ways[-1].append(self.condition())
        return lambda labels: any(all(fits(labels) for fits in way) for way in ways)

    def condition(self):
        if not self.maybe("("):
            return self.matcher()
        fits, _ = self.either(), self.take(")")
        return fits

    def metric(self):
        parts = [self.call()]
        while self.maybe("or"):
            parts.append(self.call())

        def union(streams, moments):
            series = defaultdict(dict)
            for part in reversed(parts):
                for labels, values in part(streams, moments).items():
                    series[labels] |= values
            return series

        return union

    def call(self):
        function, _ = self.take("label_replace", *_AGGREGATES, *_OVER_TIME), self.take("(")
        if function in _OVER_TIME:
            return self.over_time(function)
        inner = self.metric()
        if function in _AGGREGATES:
            self.take(")")
            return lambda *where: _aggregated(inner(*where), _AGGREGATES[function])
        self.take(",")
        label, value, source, pattern = self.listed(self.string)
        self.take(")")

        def relabelled(labels):
            fits = regex(pattern).fullmatch(dict(labels).get(source, ""))
            return frozenset((dict(labels) | {label: value}).items()) if fits else labels

        return lambda *where: {relabelled(labels): values for labels, values in inner(*where).items()}

    def over_time(self, function):
        logs, _ = self.logs(), self.take("[")
        length, _ = duration(self.tokens.pop()), self.take("]")
        offset = duration(self.tokens.pop()) if self.maybe("offset") else 0
        self.take(")")
        kept = None
        if self.maybe("by"):
            _, kept, _ = self.take("("), self.listed(self.name), self.take(")")
        if (function == "count_over_time") == bool(logs.unwrapped) or (kept and not logs.unwrapped):
            raise BadQuery(f"parse error : invalid aggregation {function} with or without unwrap")

        def evaluate(streams, moments):
            samples = defaultdict(list)
            for at, _, labels in logs.run(streams, moments[0] - offset - length + 1, moments[-1] - offset + 1):
                if "__error__" in labels:
                    raise BadQuery(f"pipeline error: '{labels['__error__']}' for series: '{labels}'")
                group = (pair for pair in labels.items() if pair[0] != logs.unwrapped and (not kept or pair[0] in kept))
                samples[frozenset(group)].append((at, float(labels[logs.unwrapped]) if logs.unwrapped else 1))
            series = defaultdict(dict)
            for labels, own in samples.items():
                times, values = zip(*sorted(own), strict=True)
                for moment in moments:  # a range leaves out its start and takes in its end
                    first, last = (bisect.bisect_right(times, moment - offset - back) for back in (length, 0))
                    if first < last:
                        series[labels][moment] = _OVER_TIME[function](values[first:last])
            return series

        return evaluate


class Logs:
    def __init__(self, matchers):
        self.matchers, self.stages, self.unwrapped = matchers, [], None

    def selects(self, labels):
        return all(matcher(labels) for matcher in self.matchers)

    def run(self, streams, start, end):
        """`streams` pairs labels with entries in ascending time. The end is exclusive."""
        for stream, entries in streams:
            if self.selects(stream):
                first, last = (bisect.bisect_left(entries, at, key=lambda entry: entry[0]) for at in (start, end))
                for at, line, metadata in entries[first:last]:
                    passing = line, stream | metadata
                    if all(passing := stage(at, *passing) for stage in self.stages):
                        yield at, *passing


def _line_filter(operator, text):
    holds = regex(text).search if "~" in operator else lambda line: text in line
    return lambda at, line, labels: (line, labels) if bool(holds(line)) != operator.startswith("!") else None


def _json(expressions):
    paths = {
        label: [a or b for a, b in re.findall(r'\["([^"]*)"\]|(\w+)', text)] for label, text in expressions.items()
    }

    def stage(at, line, labels):
        try:
            document = json.loads(line, parse_int=str, parse_float=str)
        except ValueError:
            return line, labels | {"__error__": "JSONParserErr", "__error_details__": "no JSON"}
        found = {}
        for label, path in paths.items():
            value = document
            for key in path:
                value = value.get(key, "") if isinstance(value, dict) else ""
            found[label] = value if isinstance(value, str) else json.dumps(value)
        return line, labels | found

    return stage


def _rendered(template, at, line, labels):
    values = {"__line__": line, "__timestamp__ | unixEpochMillis": str(at // 10**6)}
    text, branches = "", []
    for part in _ACTION.split(template):
        action = part[2:-2].strip() if part.startswith("{{") else None
        if action and action.startswith("if ."):
            branches.append(bool(labels.get(action[4:])))
        elif action == "else":
            branches[-1] = not branches[-1]
        elif action == "end":
            branches.pop()
        elif action is not None and action not in values and not re.fullmatch(r"\.\w+", action):
            raise BadQuery(f'parse error : invalid template: function "{action}" not defined')
        elif all(branches):
            text += part if action is None else values.get(action, labels.get(action[1:], ""))
    return text


def _aggregated(series, function):
    by_moment = defaultdict(list)
    for values in series.values():
        for moment, value in values.items():
            by_moment[moment].append(value)
    return {frozenset(): {moment: function(values) for moment, values in by_moment.items()}} if by_moment else {}
