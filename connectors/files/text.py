"""Small text files, such as configuration: any usual encoding, bounded, and with errors that name the line."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.stream import Stream, utf8

PathName = str | PathLike[str]

PREAMBLE = re.compile(r"(?:\s*+(?:```|//|#)[^\n]*+(?:\n|$))*+\s*+")  # a code fence or comments
_JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKETS = bytes(1 if byte in b"[{" else 255 for byte in range(256))
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")


def read_text(path: PathName, max_bytes: int = limits.SMALL_FILE_BYTES) -> str:
    """The file's text with LF line ends. It may be compressed, and in UTF-8, UTF-16, GB18030 or Windows-1252."""
    stream = Stream(Path(path), max_bytes)
    text = b"".join(utf8(path, stream.blocks())).decode()
    if stream.cut_off:
        raise InputError(f"{path}: the compressed data ends early; copy the file again")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: PathName, max_bytes: int = limits.SMALL_FILE_BYTES) -> Any:
    return parse_json(read_text(path, max_bytes), path)


def read_yaml(path: PathName) -> Any:
    return parse_yaml(read_text(path, limits.YAML_BYTES), path)


def read_toml(path: PathName) -> dict[str, Any]:
    text = read_text(path)
    # tomllib takes quadratic time over the parts of a dotted key.
    if re.search(rf"(?m)^[ \t\[]*+(?:[^.=\n#]++\.){{{limits.NESTING}}}", text):
        raise too_deep(path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep(path) from None
    except ValueError as error:
        if found := re.fullmatch(r"(?s)(.*) \(at line (\d+), column \d+\)", str(error)):
            raise InputError(f"{path}, line {found[2]}: not valid TOML: {found[1]}") from None
        raise InputError(f"{path}: not valid TOML: {error}") from None


def parse_json(text: str, name: object, first_line: int = 1) -> Any:
    """`name` and `first_line` place the text in messages."""
    if not text.strip():
        raise InputError(f"{name}: is empty")
    check_nesting(text, name)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        cause = (
            "it ends early"
            if error.pos >= len(text.rstrip())
            else f"{error.msg.removesuffix(' at')} at column {error.colno}"
        )
        raise InputError(f"{name}, line {error.lineno + first_line - 1}: not valid JSON: {cause}") from None
    except ValueError:
        raise InputError(f"{name}: not valid JSON: a number has thousands of digits") from None


def json_documents(text: str, name: object) -> Iterator[Any]:
    """Several, when pages of answers were appended to one file."""
    decoder, place = json.JSONDecoder(strict=False), 0
    while (place := PREAMBLE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, place = decoder.raw_decode(text, place)
        except (ValueError, RecursionError):
            document, place = parse_json(text[place:], name, 1 + text.count("\n", 0, place)), len(text)
        yield document


def check_nesting(json_text: str, name: object) -> None:
    if json_text.count("[") + json_text.count("{") <= limits.NESTING:
        return
    steps = _JSON_STRING.sub("", json_text).encode(errors="replace").translate(_BRACKETS, _NOT_BRACKETS)
    if any(map(limits.NESTING.__lt__, accumulate(memoryview(steps).cast("b")))):
        raise too_deep(name)


def too_deep(place: object) -> InputError:
    return InputError(f"{place}: nested more than {limits.NESTING} levels deep, which is the limit")


def parse_yaml(text: str, name: object, *, only_text: bool = False) -> Any:
    """Plain data only. An empty text is None, and a key given twice is an error.

    `only_text` keeps names such as `no` and `010` from becoming False and 8.
    """
    import yaml

    text = re.sub(r"(?m)^```\w*\r?$", "", text)  # pasted from a chat
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_yaml(yaml.parse(text, loader), name)
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader) if only_text else loader)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        tabs = re.match(r" *\t", "".join(text.split("\n")[line - 1 : line]))
        cause = "indent with spaces, not tabs" if tabs else error.problem
        raise InputError(f"{name}, line {line}: not valid YAML: {cause}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError) as error:
        # PyYAML lets the errors of its scalar constructors through, as for `2026-13-01` or `!!bool maybe`.
        raise InputError(f"{name}: not valid YAML: {str(error).partition(chr(10))[0]}") from None


def _check_yaml(events: Any, name: object) -> None:
    """Refuse deep nesting, alias bombs and repeated keys before anything is built."""
    import yaml

    total = 0
    sizes: dict[str, int] = {}
    parents: list[tuple[Any, int, set[str]]] = []  # opening event, values before it, keys so far
    children = [0]
    for event in events:
        place = f"{name}, line {event.start_mark.line + 1}"
        if isinstance(event, yaml.CollectionEndEvent):
            opening, before, _ = parents.pop()
            children.pop()
            sizes[opening.anchor] = total - before + 1
        if not isinstance(event, yaml.NodeEvent):
            continue
        if isinstance(event, yaml.AliasEvent):
            if any(opening.anchor == event.anchor for opening, _, _ in parents):
                raise InputError(f"{place}: the alias *{event.anchor} is used inside itself")
            total += sizes.get(event.anchor or "", 1)
        total += 1
        if total > limits.YAML_VALUES:
            raise InputError(f"{place}: expands to more than {limits.YAML_VALUES:,} values, which is the limit")
        is_key = parents and isinstance(parents[-1][0], yaml.MappingStartEvent) and children[-1] % 2 == 0
        if is_key and isinstance(event, yaml.ScalarEvent) and event.value != "<<":
            if event.value in parents[-1][2]:
                raise InputError(f"{place}: the key {event.value[:60]!r} is given twice")
            parents[-1][2].add(event.value)
        children[-1] += 1
        if isinstance(event, yaml.CollectionStartEvent):
            parents.append((event, total, set()))
            children.append(0)
            if len(parents) > limits.NESTING:
                raise too_deep(place)


def plain_key(key: object) -> str:
    """A header or key without its letter case and spacing: " Root Cause " and "root-cause" are `root_cause`."""
    return re.sub(r"[\s_-]+", "_", str(key).strip().lower()).strip("_")
