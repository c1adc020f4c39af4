"""What a series, a log line or a change means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from connectors.errors import InputError
from connectors.query import Frozen
from ops_rca.knowledge.files import HERE, load_shipped, load_users
from ops_rca.model.finding import Direction, Flow, Harm, Nature, Saying

Reader = Literal["is_one", "is_six", "is_eight", "age", "not_expired", "changes", "negated"]
Trait = Literal[
    "own",
    "strain",
    "local",
    "about_callee",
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
_INHERITED = ("harm", "says", "traits", "settings", "refusal", "mirrors")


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


class SeriesRule(TextRule):
    labels: str | None = None
    type: Literal["counter", "gauge"] | None = None
    read: Reader | None = None


class SymptomRule(Frozen):
    roles: tuple[str, ...]
    match: str


class Product(Frozen):
    """A kind of server: how its own series are named, and how its clients' errors read."""

    server: str
    client: str
    fronts: tuple[str, ...] = ()  # the products that it pools connections for


class RoleFile(Frozen):
    version: Literal[1] = 1
    roles: dict[str, Role] = {}
    series: tuple[SeriesRule, ...] = ()
    logs: tuple[TextRule, ...] = ()
    changes: tuple[TextRule, ...] = ()
    symptoms: tuple[SymptomRule, ...] = ()
    products: dict[str, Product] = {}
    proxies: str | None = None


_NO_RULE = SeriesRule(role="unknown", match="")


@lru_cache(maxsize=20_000)
def words_in(name: str) -> str:
    """`ifHCInOctets` and `CpuUsage(m)` as `if_hc_in_octets` and `cpu_usage_m`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name[:200].replace("%", "_percent"))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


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
        self._series = [rule for file in files for rule in file.series]
        self._logs = [rule for file in files for rule in file.logs]
        self._changes = [rule for file in files for rule in file.changes]
        self._symptoms = [rule for file in files for rule in file.symptoms]
        self._proxies = [file.proxies for file in files if file.proxies]
        self._users = {pattern for file in users for pattern in _patterns(file)}
        self._by_trait: dict[Trait, frozenset[str]] = {}
        self._by_name: dict[str, list[SeriesRule]] = {}
        self._quoted: dict[str, list[str]] = {}
        self._by_line: dict[tuple[str, str | None], tuple[str, ...]] = {}

    @classmethod
    def load(cls, extra_files: Iterable[str | Path] = ()) -> "Roles":
        users = {Path(path): load_users(Path(path), RoleFile) for path in extra_files}
        roles = cls(list(users.values()))
        for path, file in users.items():
            for rule in (*file.series, *file.logs):
                if rule.role not in roles.known:
                    raise InputError(f"{path}: no role is called {rule.role!r}; define it under `roles`")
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

    def _finds(self, pattern: str, text: str) -> bool:
        if pattern in self._users:  # a linear-time engine, so that a user's pattern cannot hang a run
            return bool(pl.Series([text]).str.contains(f"(?im){pattern}").item())
        return _compiled(pattern).search(text) is not None

    def rule_for(self, metric: str, labels: Mapping[str, str]) -> SeriesRule:
        if metric not in self._by_name:
            self._by_name[metric] = self._rules_matching(words_in(metric))
        for rule in self._by_name[metric]:
            if not rule.labels or self._finds(rule.labels, ",".join(f"{k}={v[:80]}" for k, v in labels.items())):
                return rule
        return _NO_RULE

    def _rules_matching(self, name: str) -> list[SeriesRule]:
        rules = []
        for rule in self._series:
            if self._finds(rule.match, name):
                rules.append(rule)
                if not rule.labels:
                    break
        return rules

    def of_series(self, metric: str, labels: Mapping[str, str]) -> str | None:
        role = self.rule_for(metric, labels).role
        return None if role in ("unknown", "ignored") else role

    def tags_of_log(self, message: str, level: str | None, template: str | None = None) -> tuple[str, ...]:
        """Lines of one `template` are judged once, by the first of them."""
        text, rank = message[:_LINE_CHARS], level_rank(level)
        key = (template or text, level)
        if key not in self._by_line:
            tags = [rule.role for rule in self._logs if self._finds(rule.match, text)]
            if rank == 0 and level:  # "0 failed" at INFO is no error
                tags = [tag for tag in tags if tag != "errors"]
            if rank == 2 or (rank == 1 and not tags):
                tags.append("errors")
            self._by_line[key] = tuple(dict.fromkeys(tags))
        return self._by_line[key]

    def of_log(self, message: str, level: str | None) -> str | None:
        return next(iter(self.tags_of_log(message, level)), None)

    def of_setting(self, line: str) -> tuple[str, ...]:
        """The roles of one edited line of a diff, or of a change's summary."""
        tags = tuple(rule.role for rule in self._changes if self._finds(rule.match, line[:_LINE_CHARS]))
        return ("cosmetic",) if "cosmetic" in tags else tags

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
        return [key for key, product in self.products.items() if self._finds(product.server, words_in(name))]

    def products_quoted(self, line: str) -> list[str]:
        """The products whose client library, or whose own words, an error quotes."""
        text = line[:_LINE_CHARS]
        if text not in self._quoted:
            self._quoted[text] = [key for key, product in self.products.items() if self._finds(product.client, text)]
        return self._quoted[text]

    def is_proxy(self, entity: str) -> bool:
        """Only a user's file can say so; no shipped rule goes by an entity's name."""
        return any(self._finds(pattern, entity) for pattern in self._proxies)


def _over(role: Role, replaced: Role | None) -> Role:
    """A role that replaces another keeps the traits that it says nothing about."""
    unsaid = [name for name in _INHERITED if name not in role.model_fields_set]
    return role.model_copy(update={name: getattr(replaced, name) for name in unsaid}) if replaced else role


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE | re.ASCII)


def _patterns(file: RoleFile) -> list[str]:
    rules: list[TextRule | SymptomRule] = [*file.series, *file.logs, *file.changes, *file.symptoms]
    found = [*(rule.match for rule in rules), *(rule.labels for rule in file.series), file.proxies]
    found += [pattern for product in file.products.values() for pattern in (product.server, product.client)]
    return [pattern for pattern in found if pattern]
