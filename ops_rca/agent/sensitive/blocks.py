"""Secrets whose name is not beside them: lists of names and values, indented blocks, Kubernetes Secrets."""

from collections.abc import Iterator

from ops_rca.agent.sensitive.rule import Rule, Span, compiled
from ops_rca.agent.sensitive.values import Value, is_code, is_opaque, is_secret, is_value, value_at
from ops_rca_connectors.secrecy import STEMS, Secrecy, secrecy

_INDENTED = r"\r?\n([-+]?[ \t]*+)([^\r\n]*+)"
_VALUE_KEY = (
    r"""(?i)(?:(?<![a-z])(?:parameter)?value|\bdefault|(?<=<)string)["']?(?: {0,30}+[:=] {0,30}+|>|(?<=--value) )"""
)
_NAME = r"""(?:name|key|path|variable)["']?(?: {0,30}+[:=>] {0,30}+| )["']?([\w./-]{1,120}+)"""
_OTHER_FIELD = r"""(?:\W{1,80}?(?:type|description|sensitive)["']? *+[:= ] *+(?:"[^"\n]*+"|\w++)){0,3}"""
_NAME_BEFORE = rf"(?i){_NAME}(?:</\w+>)?{_OTHER_FIELD}((?:[^\w}}]|#[^\n]*+\n)*+)\Z"
_NAME_AFTER = rf"(?i)([^\w{{}}<>]{{1,80}}+){_NAME}"
_NEAR = 300
_SECRET_KIND = (
    r"""kind["']?: ?["']?Secret\b|(?m:^(?:\+\+\+ |diff |  \S)\S{0,200}?[Ss]ecrets?\b\S{0,60}\.(?:ya?ml|json))"""
)
_ENTRY = r"""["']?[\w.-]{1,253}+["']?: ?"""


def lines_under(text: str, at: int, column: int, name: str) -> Iterator[Span]:
    """The lines of a YAML scalar or list that stands below its key, whose line ends at `at`. It may be in a diff."""
    if not (opening := compiled(r"(?:!\w+ )?([|>][-+]?)?[ \t]*+(?=\r?\n)").match(text, at)):
        return
    at = opening.end()
    while (line := compiled(_INDENTED).match(text, at)) and len(line[1]) > max(column, 1):
        at, content = line.end(), line[2].rstrip()
        if opening[1]:
            if is_secret(content, name):
                yield line.start(2), line.start(2) + len(content)
            continue
        value = value_at(text, line.start(2) + 2 * content.startswith("- "))
        if not value or value.after < line.start(2) + len(content) or is_code(text, value):
            return  # a mapping, whose keys speak for themselves, or the body of an `if`
        if is_opaque(value.text) or (secrecy(name) == Secrecy.PASSWORD and is_secret(value.text, name)):
            yield value.span


def _paired(text: str) -> Iterator[Span]:
    """`name: DB_PASSWORD` with `value: ...`, in either order, in YAML, JSON, XML or HCL. A diff has two values."""
    at = 0
    if not any(word in text.lower() for word in ("value", "default", "<string>")):
        return
    while key := compiled(_VALUE_KEY).search(text, at):
        first, at, values = key.start(), key.end(), list[Value]()
        while key and (value := _paired_value(text, key.end(), key[0].endswith(">"))):
            values.append(value)
            at = max(at, value.after)
            key = compiled(r"""(?i)(?:,?\r?\n[-+ \t"']{0,80}+value"?: ?| -> )""").match(text, at)
        if values and (name := _name_of(text, first, at)):
            for value in values:
                yield from lines_under(
                    text, value.start, first - text.rfind("\n", max(0, first - _NEAR), first) - 1, name
                )
                if is_secret(value.text, name) and not is_code(text, value):
                    yield value.span


def _paired_value(text: str, at: int, is_element: bool) -> Value | None:
    if is_element:
        inner = compiled(r"[^<\n]*+").match(text, at)
        return Value(inner[0], at, True, inner.end()) if inner else None
    value = value_at(text, at)
    if value and not value.is_quoted and text[at - 2 : at] == ": ":
        phrase = compiled(r"(?: [^\s:=#,}]++){1,8}(?m:$)").match(text, value.after)
        return Value(value.text + phrase[0], at, False, phrase.end()) if phrase else value
    return value


def _name_of(text: str, start: int, end: int) -> str:
    before = compiled(_NAME_BEFORE).search(text[max(0, start - _NEAR) : start])
    after = compiled(_NAME_AFTER).match(text, end)
    # A dash opens the next item of a list, unless it is a diff's.
    if after and not after[1].endswith("- ") and (not before or before[2].endswith("- ")):
        return after[2]
    return before[1] if before else ""


def _attributed(text: str) -> Iterator[Span]:
    for element in compiled(r"""(?:name|key)=["']([\w.-]{1,120}+)["']>([^<\n]++)</""").finditer(text):
        if is_secret(element[2], element[1]):
            yield element.span(2)


def _in_secret_objects(text: str) -> Iterator[Span]:
    """Every value under `data` of a manifest that is a Secret, or of a diff whose file is named so."""
    start = 0
    for end in [*(found.start() for found in compiled(r"(?m)^(?:[-+ ]?---\r?$|diff )").finditer(text)), len(text)]:
        part = text[start:end]
        if compiled(_SECRET_KIND).search(part):
            yield from ((start + first, start + last) for first, last in _data_of(part))
        start = end


def _data_of(text: str) -> Iterator[Span]:
    at = 0
    while data := compiled(r"""\b(?:stringData|data)["']?: ?(\{)?""").search(text, at):
        at = data.end()
        if data[1]:
            while (key := compiled(rf"[-+,\s]*+{_ENTRY}").match(text, at)) and (value := value_at(text, key.end())):
                at = value.after
                yield from [value.span] * is_value(value.text)
            continue
        column = len(text[max(0, data.start() - _NEAR) : data.start()].rpartition("\n")[2])
        while (line := compiled(_INDENTED).match(text, at)) and len(line[1]) > column:
            at = line.end()
            key = compiled(rf"{_ENTRY}(?<= )").match(text, line.start(2))
            content = text[key.end() if key else line.start(2) : at].rstrip()
            if is_value(inner := content.strip("\"'")) and not inner.startswith("#"):
                first = text.index(inner, key.end() if key else line.start(2))
                yield first, first + len(inner)


RULES = (Rule("secret", STEMS, (_paired, _attributed)), Rule("secret", "secret", (_in_secret_objects,)))
