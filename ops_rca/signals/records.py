"""A log line that is a record, in JSON or logfmt: what it says, apart from its writer's usual envelope."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from ops_rca_connectors.files.formats.records import logfmt_pairs

# Only at the top: inside an error, `hostname` and `name` are the callee's and the error's.
_ENVELOPE = re.compile(
    r"@?(?:time(?:stamp)?|ts|t|date(?:time)?|asctime|level(?:name)?|lvl|severity|version|v|pid|hostname|name"
    r"|service|app|env(?:ironment)?|source|thread(?:_?name)?|instance|replica|pod|node"
    r"|(?:trace|span|req(?:uest)?|correlation)[_.]?id)",
    re.IGNORECASE,
)
_SAYS = re.compile(r"(?i)(?:^|\.)(?:msg|message|event|err(?:or)?|exception|reason|details?|cause)$")
_KIND = re.compile(r"(?i)(?:err|exception)\w*\.(?:type|kind|class)$")
_STACK = re.compile(r"(?i)stack|traceback|exc_info")
_HEADERS = re.compile(r"(?i)headers")
_LOGFMT = re.compile(r'(?:[\w.@-]+=(?:"(?:[^"\\]|\\.)*+"|[^\s"]*+)(?: +|$)){3,}+$')
_LONGEST = 50_000
_DEEPEST = 6


@lru_cache(maxsize=20_000)
def told_by(line: str) -> tuple[str, str] | None:
    """Its words and errors, then its other fields as `key=value`; and its stack trace. None if it is no record."""
    if not (record := _record_in(line) if len(line) <= _LONGEST else None):
        return None
    words, rest, stacks = [], [], []
    for key, value in _fields({key: value for key, value in record.items() if not _ENVELOPE.fullmatch(key)}, ""):
        is_trace = "Traceback (most recent" in value or "\n\tat " in value or "\n    at " in value
        if _STACK.search(key) or is_trace:
            stacks.append(value)
        elif _SAYS.search(key) or _KIND.search(key):
            words.append(value.partition("\n")[0])
        else:
            rest.append(f"{key.rpartition('.')[2]}={' '.join(value.split())}")
    return " ".join(filter(None, [": ".join(dict.fromkeys(words)), *dict.fromkeys(rest)])), next(iter(stacks), "")


def _record_in(line: str) -> dict[str, object] | None:
    if _LOGFMT.match(line):
        return {**logfmt_pairs(line)}
    try:
        return json.loads(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _fields(record: dict[str, object], parent: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            if parent.count(".") < _DEEPEST and not _HEADERS.search(key):
                yield from _fields(value, f"{parent}{key}.")
        elif value not in (None, ""):
            yield f"{parent}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
