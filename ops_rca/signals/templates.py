"""Group sampled log lines into templates that a log server can count."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus

import polars as pl

from ops_rca.knowledge.roles import Roles, level_rank
from ops_rca.signals.access import Timings, seconds_in, status_in
from ops_rca.signals.lines import announces, essence, gist, without_paths
from ops_rca_connectors.query import LogPattern
from ops_rca_connectors.reading import LogLine
from ops_rca_connectors.templates import PORT_NAME, template_of, words_of

MAX_TEMPLATES = 120  # for each entity
_STEM_WORDS = 6  # lines that begin alike come from one statement, whatever data follows
_VARIANTS = 8  # of a statement that reports trouble; these few differ in the callee or the cause, and stay apart
_LINES_KEPT = 12
_HEAD = 1000  # characters
_PREAMBLE = 160  # characters
_PLACE = re.compile(r"\b[A-Za-z_]\w*(?:#|\.(?:java|go|py|rs|kt|cs|rb|js|ts|cc|cpp|php):)\d+\b")
_PORT = re.compile(PORT_NAME, re.IGNORECASE)

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Template:
    pattern: LogPattern
    tags: tuple[str, ...]
    lines: tuple[LogLine, ...]  # the newest first
    port: str | None
    status: int | None = None  # of an access line
    timings: Timings = ()

    @property
    def key(self) -> str:
        return f"{self.pattern.entity}/log {self.pattern.level} {' '.join(self.pattern.words)}"


def templates_in(lines: Iterable[LogLine], roles: Roles) -> list[Template]:
    """The templates of one entity's lines, the gravest first."""
    ordered = sorted(lines, key=lambda line: (-line.timestamp, line.message))
    # One cause is one template, whichever file it met.
    rows = [(head, without_paths(cause)) for head, cause in (essence(line.message) for line in ordered)]
    parts = pl.DataFrame(rows, {"head": pl.String, "cause": pl.String}, orient="row")
    masked = parts.select(head=template_of(pl.col("head")), cause=template_of(pl.col("cause")))
    distinct: dict[tuple[str | None, str, str], list[LogLine]] = defaultdict(list)
    for line, (head, cause) in zip(ordered, masked.iter_rows(), strict=True):
        distinct[line.level, head, cause].append(line)
    statements: dict[tuple[object, ...], tuple[Words, dict[Words, list[LogLine]]]] = {}
    for (level, head, cause), alike in distinct.items():
        words = tuple(dict.fromkeys((*words_of(head), *words_of(cause))))
        tags = _tags(alike[0], f"{head}\n{cause}", roles)
        # Audit lines all begin alike, and each setting that they name has a moment of its own.
        settings = roles.of_setting(alike[0].message) if "reconfigured" in tags else ()
        key = (level, tags, settings, words[:_STEM_WORDS], tuple(word for word in words if re.search(r"[0-9]", word)))
        statements.setdefault(key, (tags, defaultdict(list)))[1][words] += alike
    templates = {}
    for tags, variants in statements.values():
        is_trouble = bool(tags) and roles[tags[0]].up in ("trouble", "fault")
        apart = variants if is_trouble and len(variants) <= _VARIANTS else _merged(variants)
        for words, members in (apart if tags else _by_place(apart)).items():
            pattern = LogPattern(entity=members[0].entity, words=words, level=members[0].level)
            if words or pattern.level:
                port = next((word for word in words if _PORT.fullmatch(word)), None)
                newest = sorted(members, key=lambda line: -line.timestamp)[:_LINES_KEPT]
                status = status_in(newest[0].message[:_HEAD])
                timed = ((line.timestamp, seconds_in(line.message[:_HEAD])) for line in members if status)
                timings = [(at, seconds) for at, seconds in timed if seconds is not None]
                templates[pattern] = Template(pattern, tags, tuple(newest), port, status, timings)
    ranked = sorted(templates.values(), key=lambda t: (-level_rank(t.pattern.level), not t.tags, t.key))
    return ranked[:MAX_TEMPLATES]


def _merged(variants: dict[Words, list[LogLine]]) -> dict[Words, list[LogLine]]:
    shared = tuple(word for word in next(iter(variants)) if all(word in words for words in variants))
    return {shared: [line for members in variants.values() for line in members]}


def _by_place(merged: dict[Words, list[LogLine]]) -> dict[Words, list[LogLine]]:
    """Statements with the same words are told apart by their place in the code, if they were written side by side.

    A release moves every line, and then the old place ends where the new one begins.
    """
    ((words, lines),) = merged.items()
    places: dict[str, list[LogLine]] = defaultdict(list)
    for line in lines:
        places[found[0] if (found := _PLACE.search(line.message[:_PREAMBLE])) else ""].append(line)
    spans = [(min(times), max(times)) for own in places.values() if (times := [line.timestamp for line in own])]
    if "" in places or len(places) < 2 or max(first for first, _ in spans) > min(last for _, last in spans) + 1:
        return merged
    return {(*words, place): own for place, own in places.items()}


def _tags(line: LogLine, template: str, roles: Roles) -> tuple[str, ...]:
    """The cause says more than the first line does, and an access line says no more than its status."""
    head, cause = map(without_paths, gist(line.message))
    status = status_in(essence(line.message)[0]) if not cause and not level_rank(line.level) else None
    if status is not None and status < 500 and status != 429:
        return ("latency",) if "latency" in roles.tags_of_log(head, line.level, template) else ()
    if not cause and not level_rank(line.level) and announces(head):
        said = roles.tags_of_log(head, line.level, template)
        return tuple(tag for tag in said if roles[tag].up not in ("trouble", "retry") or "restart" in roles[tag].traits)
    causes = roles.tags_of_log(cause, line.level, f"cause {template}") if cause else ()
    tags = [tag for tag in (*causes, *roles.tags_of_log(head, line.level, template)) if tag != "errors"]
    if status:
        timed_out = ["timeouts"] if status == HTTPStatus.GATEWAY_TIMEOUT else []
        return tuple(dict.fromkeys([*tags, "server_errors", *timed_out, "errors"]))
    is_error = cause or "errors" in roles.tags_of_log(head, line.level, template)
    # An error that speaks of stopping is an error first.
    last = [tag for tag in tags if "restart" in roles[tag].traits and level_rank(line.level) == 2]
    return tuple(dict.fromkeys([*(tag for tag in tags if tag not in last), *(["errors"] if is_error else []), *last]))
