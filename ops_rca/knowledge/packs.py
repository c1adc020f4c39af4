"""Look a metric up in the exporter packs. A pack is parsed only once a name begins like one of its own."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from ops_rca.knowledge.files import HERE, load_shipped
from ops_rca_connectors.query import Frozen

Reader = Literal["is_one", "is_six", "is_eight", "is_some", "age", "not_expired", "changes", "negated"]
Family = Literal["traffic", "errors", "latency", "retries", "backlog", "usage", "limit", "state", "none"]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]

USER, GUESS = "user", "guess"
FOLDER = HERE / "exporters"
_KEY = re.compile(r'^  "?([\w{][^\s:"]*)"?:', re.MULTILINE)
_CHOICE = re.compile(r"\{([^{}]*)\}")
_FIRST_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+")
_ENDINGS = ("total", "sum", "count", "bucket")


class Meaning(Frozen):
    """What a series is: the fields of a pack's entry."""

    # A count of requests or work turns into `errors` by its labels, or `call_errors` if it has a `peer`.
    # A rule in a role file does not.
    role: str
    labels: str | None = None  # a pattern to be found in its labels, as `key=value` pairs joined by commas
    type: Literal["counter", "gauge"] | None = None  # where the name or the exporter misleads
    # `is_one`, `is_six` and `is_eight` give 1 when equal, and `is_some` above zero; `age` is that of a timestamp.
    read: Reader | None = None
    unit: Literal["", "s", "ms", "µs", "ns", "B", "%", "dBm"] | None = None  # where the name lacks it
    limit: float | Names = ()  # the metrics that may cap it, which have the limit's role; or where a share is full
    per: Names = ()  # for a counter of time, the counter of what it timed; for a quota, its period
    peer: Names | None = None  # the labels that name what is called, best first; `host:port` joins two; `[]` is none
    family: Family | None = None  # what `ops-rca roles` calls it, where that differs from its role's family
    source: str = GUESS  # or USER, or a pack's name

    def but(self, **changes: object) -> "Meaning":
        return self.model_copy(update=changes)


class Pack(Frozen):
    """`type` and `peer` are the defaults of its entries.

    A key of `metrics` is a name, and also covers it with `_total`, `_sum`, `_count` or `_bucket` added. Braces list
    alternatives. A key with `*` is written in lower-case words joined by `_`; an exact name wins over it, and a longer
    pattern over a shorter one. A key begins with a whole word, by which the pack is found.
    An entry is a role, a `Meaning`, or a list of those in which the first that fits wins.
    """

    type: Literal["gauge"] | None = None
    peer: Names | None = None
    metrics: dict[str, Any]


@lru_cache(maxsize=20_000)
def words_in(name: str) -> str:
    """`ifHCInOctets` and `CpuUsage(m)` as `if_hc_in_octets` and `cpu_usage_m`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name[:200].replace("%", "_percent"))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def meanings_of(name: str) -> tuple[Meaning, ...]:
    """What the packs say of a name in lower-case words. An exact name wins, and then the longest pattern."""
    packs = [entries_of(pack) for pack in _packs_by_word().get(name.partition("_")[0], ())]
    stem, _, ending = name.rpartition("_")
    for key in (name, stem) if ending in _ENDINGS else (name,):
        if found := [meaning for entries in packs for meaning in entries.get(key, ())]:
            return tuple(found)
    if ending in ("created", "info"):
        return ()
    fitting = {key: entries[key] for entries in packs for key in entries if "*" in key and fnmatchcase(name, key)}
    return fitting[max(fitting, key=len)] if fitting else ()


@cache
def entries_of(pack: str) -> dict[str, tuple[Meaning, ...]]:
    file = load_shipped(FOLDER / f"{pack}.yaml", Pack)
    shared = {"type": file.type, "peer": file.peer, "source": pack}
    entries: dict[str, tuple[Meaning, ...]] = {}
    for key, entry in file.metrics.items():
        listed = entry if isinstance(entry, list) else [entry]
        meanings = tuple(Meaning.model_validate(shared | ({"role": e} if isinstance(e, str) else e)) for e in listed)
        entries |= {words_in(name) if name != name.lower() else name: meanings for name in _spelled_out(key)}
    return entries


@cache
def _packs_by_word() -> dict[str, list[str]]:
    packs = defaultdict(list)
    for path in sorted(FOLDER.glob("*.yaml")):
        keys = _KEY.findall(path.read_text(encoding="utf-8"))
        names = {name for key in keys for name in ([key] if "_" in key.partition("{")[0] else _spelled_out(key))}
        for word in {found[0].lower() for name in names if (found := _FIRST_WORD.match(name))}:
            packs[word].append(path.stem)
    return packs


def _spelled_out(key: str) -> list[str]:
    """`a_{b,c}` as `a_b` and `a_c`."""
    names = [""]
    for place, part in enumerate(_CHOICE.split(key)):
        names = [name + choice for name in names for choice in (part.split(",") if place % 2 else [part])]
    return names
