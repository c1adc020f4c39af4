"""What a series, a log line or a change means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from ops_rca.knowledge.files import HERE, load_shipped, load_users
from ops_rca.knowledge.outcomes import has_failed
from ops_rca.knowledge.packs import GUESS, USER, Family, Meaning, meanings_of
from ops_rca.knowledge.packs import words_in as words_in
from ops_rca.model.finding import Direction, Flow, Harm, Nature, Saying
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Frozen

Trait = Literal[
    "answered",
    "own",
    "strain",
    "local",
    "about_callee",
    "misread",
    "calls",
    "transit",
    "liveness",
    "probe",
    "restart",
    "lasting",
    "recovery",
    "saturation",
    "publishes",
    "arrivals",
    "about_consumer",
    "requests",
    "work",
    "port",
    "carries",
    "setting",
    "either_end",
]
_ERROR_LEVEL = re.compile(r"err|fatal|crit|alert|emerg|panic|severe|^([0-3ef]|[56]0)$|错误|严重", re.IGNORECASE)
_WARNING_LEVEL = re.compile(r"warn|^([4w]|40)$|警告", re.IGNORECASE)
COSMETIC = ("cosmetic",)  # the roles of a change that edits only wording
_LINE_CHARS = 1000
_INHERITED = ("harm", "says", "traits", "settings", "refusal", "mirrors", "family")
_TIME_UNIT = re.compile(r"_(seconds|milliseconds|ms)$")
# What the count of a histogram counts, by the role of its times.
_COUNTED = {"latency": "traffic", "call_latency": "work", "job_duration": "work"}
_FAMILIES: dict[Nature, Family] = {
    "failure": "errors",
    "loss": "errors",
    "delay": "latency",
    "backlog": "backlog",
    "retry": "retries",
    "load": "traffic",
    "spill": "traffic",
    "demand": "usage",
    "resource": "usage",
    "fault": "state",
}


class Role(Frozen):
    title: str
    up: Flow | None = None
    down: Flow | None = None
    prior: float = Field(default=0.35, ge=0, le=1)
    type: Literal["gauge"] | None = None
    spread: float = 0.08
    floor: float = 0.0
    rare: bool = False
    limit: str | None = None
    harm: Harm | None = None
    says: Saying | None = None
    traits: frozenset[Trait] = frozenset()
    settings: tuple[str, ...] = ()
    refusal: str | None = None
    mirrors: tuple[str, ...] = ()
    family: Family | None = None

    def flow(self, direction: Direction) -> Flow | None:
        return self.up if direction == "up" else self.down

    def nature(self, direction: Direction) -> Nature:
        flow = self.flow(direction) or "other"
        if flow == "trouble":
            return self.harm or "failure"
        return "backlog" if flow == "queue" else flow


class TextRule(Frozen):
    role: str
    match: str


class LogRule(TextRule):
    alone: bool = False
    qualifies: tuple[str, ...] = ()


class SeriesRule(Meaning):
    match: str


class SymptomRule(Frozen):
    roles: tuple[str, ...]
    match: str


class Product(Frozen):
    """A kind of server: how its own series are named, and how its clients' errors read."""

    server: str
    client: str
    fronts: tuple[str, ...] = ()  # the products that it pools connections for
    queues: bool = False
    resolves: bool = False


class RoleFile(Frozen):
    version: Literal[1] = 1
    roles: dict[str, Role] = {}
    series: tuple[SeriesRule, ...] = ()
    logs: tuple[LogRule, ...] = ()
    changes: tuple[TextRule, ...] = ()
    symptoms: tuple[SymptomRule, ...] = ()
    products: dict[str, Product] = {}
    proxies: str | None = None


_UNKNOWN = Meaning(role="unknown")


def level_rank(level: str | None) -> int:
    """2 for errors, 1 for warnings, else 0."""
    return 2 if _ERROR_LEVEL.search(level or "") else 1 if _WARNING_LEVEL.search(level or "") else 0


@cache
def _shipped() -> tuple[RoleFile, ...]:
    return tuple(load_shipped(HERE / f"{name}.yaml", RoleFile) for name in ("roles", "series", "wording", "products"))


class Roles:
    """The shipped catalogue, with the user's rules in front of it."""

    def __init__(self, users: Sequence[RoleFile] = ()) -> None:
        files = [*users, *_shipped()]
        self.known: dict[str, Role] = {}
        for file in reversed(files):
            self.known |= {name: _over(role, self.known.get(name)) for name, role in file.roles.items()}
        self.products = {name: product for file in reversed(files) for name, product in file.products.items()}
        self._stated = [rule.model_copy(update={"source": USER}) for file in users for rule in file.series]
        self._guesses = [rule for file in _shipped() for rule in file.series]
        self._logs = [rule for file in files for rule in file.logs]
        self._changes = [rule for file in files for rule in file.changes]
        self._symptoms = [rule for file in files for rule in file.symptoms]
        self._proxies = [file.proxies for file in files if file.proxies]
        self._users = {pattern for file in users for pattern in _patterns(file)}
        self._by_trait: dict[Trait, frozenset[str]] = {}
        self._by_name: dict[str, list[Meaning]] = {}
        self._quoted: dict[str, list[str]] = {}
        self._served: dict[str, list[str]] = {}
        self._settings: dict[str, tuple[str, ...]] = {}
        self._by_line: dict[tuple[str, str | None], tuple[str, ...]] = {}

    @classmethod
    def load(cls, extra_files: Iterable[str | Path] = ()) -> "Roles":
        users = {Path(path): load_users(Path(path), RoleFile) for path in extra_files}
        roles = cls(list(users.values()))
        for path, file in users.items():
            for role in [rule.role for rule in file.series] + [rule.role for rule in file.logs]:
                if role not in roles.known:
                    raise InputError(f"{path}: no role is called {role!r}; define it under `roles`")
            for pattern in _patterns(file):
                try:
                    roles._finds(pattern, "")
                except pl.exceptions.ComputeError:
                    raise InputError(
                        f"{path}: {pattern!r} is not a regular expression, or uses look-around or back-references"
                    ) from None
        return roles

    def __getitem__(self, name: str) -> Role:
        return self.known[name]

    def having(self, trait: Trait) -> frozenset[str]:
        if trait not in self._by_trait:
            self._by_trait[trait] = frozenset(name for name, role in self.known.items() if trait in role.traits)
        return self._by_trait[trait]

    @cached_property
    def demand_settings(self) -> frozenset[str]:
        """The roles of changes that make an entity ask more of others."""
        flows = ("load", "retry", "spill", "demand")
        return frozenset(name for role in self.known.values() if role.up in flows for name in role.settings)

    @cached_property
    def of_being_up(self) -> frozenset[str]:
        """The roles that show whether an entity itself runs. A probe tests all that lies behind it too."""
        return self.having("liveness") - self.having("probe")

    def settings_of(self, harm: Harm) -> frozenset[str]:
        """The roles of changes that can bring this kind of harm about."""
        return frozenset(name for role in self.known.values() if role.harm == harm for name in role.settings)

    def _finds(self, pattern: str, text: str) -> bool:
        if pattern in self._users:  # a linear-time engine, so that a user's pattern cannot hang a run
            return bool(pl.Series([text]).str.contains(f"(?im){pattern}").item())
        return _compiled(pattern).search(text) is not None

    def rule_for(self, metric: str, labels: Mapping[str, str], type: str | None = None) -> Meaning:
        """What the user's rules say of a series, or else a pack, or else its words. `type` is the server's."""
        name = words_in(metric)
        meaning = self._first_match(name, labels)
        if meaning.source == USER or meaning.role == "ignored":
            return meaning
        stem, _, ending = name.rpartition("_")
        if ending in ("sum", "count", "bucket"):
            whole = self.of_histogram(stem, labels) if meaning.source == GUESS else meaning
            if whole.role in _COUNTED or _TIME_UNIT.search(stem):
                return self.of_count(whole, stem, labels) if ending == "count" else whole
        if meaning.source != GUESS:
            return self._by_outcome(meaning, name, labels) if self[meaning.role].up == "load" else meaning
        # What is counted since the start is not what is held now.
        is_lifetime = type in ("counter", "rate") and self[meaning.role].up == "demand"
        return meaning.but(role="activity") if is_lifetime else meaning

    def of_histogram(self, stem: str, labels: Mapping[str, str]) -> Meaning:
        """What the observed values of a histogram or a summary are."""
        meaning = self._first_match(name := words_in(stem), labels)
        is_time = meaning.role in ("traffic", "work", "unknown") and _TIME_UNIT.search(name)
        return meaning.but(role="latency") if is_time else meaning

    def of_count(self, whole: Meaning, stem: str, labels: Mapping[str, str]) -> Meaning:
        """What a histogram's count is: the requests or calls that it timed, or the failed ones among them."""
        role = "traffic" if whole.role in ("traffic", "unknown") else _COUNTED.get(whole.role, "ignored")
        peer = whole.peer or (("peer",) if whole.role == "call_latency" else whole.peer)
        counted = Meaning(role=role, type=whole.type or "counter", peer=peer, source=whole.source)
        return self._by_outcome(counted, words_in(stem), labels)

    def _by_outcome(self, counted: Meaning, name: str, labels: Mapping[str, str]) -> Meaning:
        if not has_failed(name, _plain(labels), is_outgoing=bool(counted.peer)):
            return counted
        return counted.but(role="call_errors" if counted.peer else "errors", family=None)

    def _first_match(self, name: str, labels: Mapping[str, str]) -> Meaning:
        if name not in self._by_name:
            self._by_name[name] = self._meanings_of(name)
        for meaning in self._by_name[name]:
            if not meaning.labels or self._finds(meaning.labels, _joined(name, labels, meaning.source)):
                return meaning
        return _UNKNOWN

    def _meanings_of(self, name: str) -> list[Meaning]:
        """All that could apply, down to the first that asks nothing of the labels."""
        stated, guessed = ((r for r in rules if self._finds(r.match, name)) for rules in (self._stated, self._guesses))
        found = []
        for meaning in chain(stated, meanings_of(name), guessed):
            found.append(meaning)
            if not meaning.labels:
                break
        return found

    def family_of(self, meaning: Meaning, metric: str) -> Family:
        role = self[meaning.role]
        if meaning.role == "wait" and not meaning.family and not meaning.unit:  # a time, or a count of those who wait
            return "latency" if re.search(r"seconds|time|duration|_[mu]s(_|$)", words_in(metric)) else "backlog"
        if family := meaning.family or role.family:
            return family
        if meaning.role.endswith("_limit"):
            return "limit"
        return "state" if "liveness" in role.traits else _FAMILIES.get(role.nature("up" if role.up else "down"), "none")

    def of_series(self, metric: str, labels: Mapping[str, str]) -> str | None:
        role = self.rule_for(metric, labels).role
        return None if role in ("unknown", "ignored") else role

    def tags_of_log(self, message: str, level: str | None, template: str | None = None) -> tuple[str, ...]:
        """Lines of one `template` are judged once, by the first of them."""
        text = message[:_LINE_CHARS]
        key = (template or text, level)
        if key not in self._by_line:
            self._by_line[key] = self._tags_of(text, level)
        return self._by_line[key]

    def _tags_of(self, text: str, level: str | None) -> tuple[str, ...]:
        tags: list[str] = []
        for rule in self._logs:
            if (not rule.qualifies or any(tag in rule.qualifies for tag in tags)) and self._finds(rule.match, text):
                if rule.alone:  # a user's rule, which comes earlier, still counts
                    return tuple(dict.fromkeys([*tags, rule.role]))
                tags.append(rule.role)
        rank = level_rank(level)
        if rank == 0 and level:  # "0 failed" at INFO is no error
            tags = [tag for tag in tags if tag != "errors"]
        if rank == 2 or (rank == 1 and not tags):
            tags.append("errors")
        return tuple(dict.fromkeys(tags))

    def of_log(self, message: str, level: str | None) -> str | None:
        return next(iter(self.tags_of_log(message, level)), None)

    def of_setting(self, line: str) -> tuple[str, ...]:
        """The roles of one edited line of a diff, or of a change's summary."""
        text = line[:_LINE_CHARS]
        if text not in self._settings:
            tags = tuple(rule.role for rule in self._changes if self._finds(rule.match, text))
            self._settings[text] = ("cosmetic",) if "cosmetic" in tags else tags
        return self._settings[text]

    def of_change(self, summary: str, diff: str | None) -> tuple[str, ...]:
        """`cosmetic` stands alone, and only if nothing else was edited."""
        lines = (diff or "").splitlines()[:2000]
        edited = [
            line[1:] for line in lines if line[:1] in "+-" and line[1:].strip() and line[:3] not in ("+++", "---")
        ]
        tagged = [self.of_setting(line) for line in edited or [summary]]
        if all(tags == ("cosmetic",) for tags in tagged):
            return ("cosmetic",)
        tagged.append(self.of_setting(summary))
        return tuple(dict.fromkeys(tag for tags in tagged for tag in tags if tag != "cosmetic"))

    def of_complaint(self, title: str) -> set[str]:
        """The roles that measure what the title complains of; none if it does not say."""
        return {role for rule in self._symptoms if self._finds(rule.match, title[:_LINE_CHARS]) for role in rule.roles}

    def products_serving(self, name: str) -> list[str]:
        """The products that a series or an entity of this name belongs to."""
        if name not in self._served:
            words = words_in(name)
            self._served[name] = [key for key, product in self.products.items() if self._finds(product.server, words)]
        return self._served[name]

    def products_quoted(self, line: str) -> list[str]:
        """The products whose client library, or whose own words, an error quotes."""
        text = line[:_LINE_CHARS]
        if text not in self._quoted:
            self._quoted[text] = [key for key, product in self.products.items() if self._finds(product.client, text)]
        return self._quoted[text]

    def is_proxy(self, entity: str) -> bool:
        """Only a user's file can say so; no shipped rule goes by an entity's name."""
        return any(self._finds(pattern, entity) for pattern in self._proxies)


def _plain(labels: Mapping[str, str]) -> dict[str, str]:
    return {key.lower().replace(".", "_"): value[:80].lower() for key, value in labels.items()}


def _joined(name: str, labels: Mapping[str, str], source: str) -> str:
    """The text in which a rule's `labels` is searched."""
    spelled = labels if source == USER else _plain(labels)
    pairs = [f"{key}={value[:80]}" for key, value in spelled.items()]
    return ",".join([*pairs, "failed"] if source == GUESS and has_failed(name, spelled) else pairs)


def _over(role: Role, replaced: Role | None) -> Role:
    """A role that replaces another keeps the traits that it says nothing about."""
    unsaid = [name for name in _INHERITED if name not in role.model_fields_set]
    return role.model_copy(update={name: getattr(replaced, name) for name in unsaid}) if replaced else role


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.ASCII)


def _patterns(file: RoleFile) -> list[str]:
    rules: list[TextRule | SeriesRule | SymptomRule] = [*file.series, *file.logs, *file.changes, *file.symptoms]
    found = [*(rule.match for rule in rules), *(rule.labels for rule in file.series), file.proxies]
    found += [pattern for product in file.products.values() for pattern in (product.server, product.client)]
    return [pattern for pattern in found if pattern]
