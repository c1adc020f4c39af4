"""Which of the names in metrics, logs and files mean the same entity, and which only look the same."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from pydantic import Field

from ops_rca_connectors.query import Frozen

# Kubernetes makes generated suffixes without vowels, which keeps `api-gateway-proxy` whole.
_HASH = "[bcdfghjklmnpqrstvwxz0-9]"
_REPLICA = rf"-(?:{_HASH}{{8,10}}|[0-9a-f]{{8,10}}|[0-9]{_HASH}{{3,6}})-[a-z0-9]{{2,5}}"
POD_SUFFIX = rf"(?:{_REPLICA}|-{_HASH}{{5}}|-[0-9]+)"
_POD = re.compile(rf"(.+?){POD_SUFFIX}")
_DEPLOYMENT_POD = re.compile(rf"(.+?){_REPLICA}")
# An exporter's own namespace says nothing about where the thing that it watches runs.
_OBSERVERS = re.compile(r"monitoring|observability|prometheus|tempo|otel|opentelemetry|logging")
_DECORATION = re.compile(r"-(?:svc|service|srv|app|server|deployment|headless|metrics|exporter)$")
_EXPORTER = re.compile(r"(?i)(?:prometheus[-_])?(?!prometheus)(.+?)[-_]exporter")
_SYNONYMS = {"postgresql": "postgres", "pg": "postgres", "mysqld": "mysql", "mongo": "mongodb", "mongod": "mongodb"}
_VERSION = re.compile(r"-(?:v[0-9]+|canary|stable|primary)$")
# How proxies dress up the name of what is behind them.
_UPSTREAM = re.compile(r"(?i)^(?:be|bk|backend|upstream|svc)[-_]|[-_](?:be|backend|pool|cluster|upstream|servers)$")
# `api.vendor.com` is no service called `api`.
PUBLIC_API = re.compile(r"(?:api|www|app|gateway)\.(?!.*\b(?:svc|internal|local|lan|corp|consul)\b).+\..+")
_PRODUCTION = re.compile(r"(?<![a-z])(?:prod|production|prd|live)(?![a-z])")
_REHEARSAL = re.compile(
    r"(?<![a-z])(?:stag(?:e|ing)|stg|dev|devel|development|test|testing|qa|uat|sandbox|preview|(?:pre|non)-?prod)(?![a-z])"
)


class Scope(NamedTuple):
    """Where a workload runs. An empty part is not known."""

    cluster: str = ""
    environment: str = ""
    namespace: str = ""

    @classmethod
    def of(cls, values: Mapping[str, str], keys: Iterable[Iterable[str]]) -> "Scope":
        """`keys` lists, for each part in turn, the labels or fields that may hold it."""
        cluster, environment, namespace = (next((values[k] for k in part if values.get(k)), "") for part in keys)
        return cls(cluster, environment, "" if _OBSERVERS.fullmatch(namespace) else namespace)

    def __str__(self) -> str:
        return "/".join(part for part in self if part)

    @property
    def is_rehearsal(self) -> bool:
        return bool(_REHEARSAL.search(str(self).lower()))

    @property
    def is_production(self) -> bool:
        return not self.is_rehearsal and bool(_PRODUCTION.search(str(self).lower()))

    def overlaps(self, other: "Scope") -> bool:
        """Whether the two agree, and not merely for lack of a part that both know."""
        return self.agrees_with(other) and any(mine and theirs for mine, theirs in zip(self, other, strict=True))

    def agrees_with(self, other: "Scope") -> bool:
        return all(not a or not b or a.casefold() == b.casefold() for a, b in zip(self, other, strict=True))


class Sighting(NamedTuple):
    """A name as one source spells it: the label or field, its value, and the scope around it."""

    key: str
    value: str
    scope: Scope = Scope()


class Identity(Frozen):
    """`labels` name the entity of a series, the first that is present winning; without them they are discovered.

    `aliases` maps an entity to its other names, which may be globs. The entities of the given `cluster`,
    `environment` and `namespace` go by their plain names, and namesakes elsewhere by `namespace/name`.
    """

    labels: tuple[str, ...] = ()
    aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    cluster: str | None = None
    environment: str | None = None
    namespace: str | None = None

    @property
    def home(self) -> Scope:
        return Scope(self.cluster or "", self.environment or "", self.namespace or "")

    def canonical(self, name: str) -> str:
        """Apply the configured aliases, and nothing else."""
        if name not in self.aliases:
            for entity, others in self.aliases.items():
                if any(name == other or fnmatchcase(name, other) for other in others):
                    return entity
        return name

    def match(self, name: str, known: Collection[str]) -> str | None:
        """The one known entity that a name, a pod or an address stands for."""
        return Matcher(self, known).match(name)

    def base_name(self, sighting: Sighting) -> str:
        """The name without its scope: a pod goes by its workload, an address by its host, an exporter by its server."""
        if (name := self.canonical(sighting.value)) != sighting.value or name in self.aliases:
            return name
        if is_pod_key(sighting.key):
            name = workload_of(name)
        elif is_container_key(sighting.key):
            name = re.sub(r"^/|(?<=.)[-_][0-9]+$", "", name) or name
        elif sighting.key == "instance":
            name = host_of(name)
        else:
            name = re.sub(r"(?<=.)(?:@(?:docker|file|swarm|consulcatalog)|\.service)$", "", name)
        if self.canonical(name) == name and name not in self.aliases and (measured := _EXPORTER.fullmatch(name)):
            name = measured[1]
        return self.canonical(name)

    def base_names(self, sightings: Iterable[Sighting], keys: Sequence[str]) -> dict[Sighting, str]:
        """`keys` are the labels or fields, best first. A name under a worse one joins its like under a better one."""
        by_key = defaultdict(list)
        for sighting in sightings:
            by_key[sighting.key].append(sighting)
        names: dict[Sighting, str] = {}
        for key in keys:
            better = Matcher(self, set(names.values()))
            own = {seen: self.base_name(seen) for seen in by_key[key]}
            # Of spellings that differ only in case, the last in order has the fewest capitals.
            spelt = {name.casefold(): name for name in sorted(own.values())}
            is_workload = is_pod_key(key) or re.search(r"workload|deployment", key)
            for seen, name in own.items():
                joined = better.match(name) or (better.match(unversioned(name)) if is_workload else None)
                names[seen] = joined or spelt[name.casefold()]
        return names

    def entity_names(self, placed: Iterable[tuple[str, Scope]]) -> dict[tuple[str, Scope], str]:
        """Give each name in each scope its entity: the plain name at home, a qualified one elsewhere."""
        scopes_of: dict[str, set[Scope]] = defaultdict(set)
        for name, scope in placed:
            scopes_of[name].add(scope)
        only_rehearsals = all(scope.is_rehearsal for scopes in scopes_of.values() for scope in scopes)
        entities: dict[tuple[str, Scope], str] = {}
        for name, scopes in scopes_of.items():
            plain = self._at_home(scopes, only_rehearsals)
            entities |= {(name, scope): name if scope in plain else f"{scope}/{name}" for scope in scopes}
        return entities

    def _at_home(self, scopes: set[Scope], only_rehearsals: bool) -> set[Scope]:
        home = self.home
        unscoped = {scope for scope in scopes if not any(scope)}
        near = {scope for scope in scopes - unscoped if scope.agrees_with(home._replace(namespace=""))}
        if home.namespace and (named := {scope for scope in near if scope.namespace == home.namespace}):
            near = named | {scope for scope in near if not scope.namespace and scope.is_rehearsal == home.is_rehearsal}
        elif home.is_rehearsal:
            near = {scope for scope in near if not scope.is_production}
        elif any(home) or not only_rehearsals:
            # A staging copy never stands in for a production service that has no telemetry.
            near = {scope for scope in near if not scope.is_rehearsal}
        for choice in (near, {scope for scope in near if scope.is_production}):
            if choice and all(one.agrees_with(other) for one in choice for other in choice):
                return unscoped | choice
        # A label that some of a name's series lack, such as a proxy's `cluster`, is a dimension and no place.
        return unscoped and unscoped | near


class Matcher:
    """Finds known entities by other spellings. A spelling that fits two of them finds neither."""

    def __init__(self, identity: Identity, known: Collection[str], others: Mapping[str, str] | None = None) -> None:
        """`others` maps names that are nothing like an entity's, such as its host's, to that entity."""
        self._identity = identity
        self._others = {stem_of(name): entity for name, entity in (others or {}).items()}
        self._known = set(known)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in self._known:
            self._by_stem[stem_of(name)].append(name)

    def match(self, name: str) -> str | None:
        host = host_of(name)
        spellings = [name, host]
        if not re.fullmatch(r"[0-9.]+", host) and not PUBLIC_API.fullmatch(host):
            spellings.append(host.partition(".")[0])
        # Only a pod with a template hash: `db-1` and `db-2` may well be entities of their own beside `db`.
        if pod := _DEPLOYMENT_POD.fullmatch(name):
            spellings.append(pod[1])
        spellings = [self._identity.canonical(spelling) for spelling in spellings]
        for spelling in spellings:
            if spelling in self._known:
                return spelling
        for spelling in spellings:
            if len(found := self._by_stem.get(stem_of(spelling), [])) == 1:
                return found[0]
        return next(filter(None, (self._others.get(stem_of(spelling)) for spelling in spellings)), None)

    def match_upstream(self, name: str) -> str | None:
        """Also by the names that proxies, meshes and Compose make of a service's."""
        return next(filter(None, map(self.match, (name, *upstream_spellings(name)))), None)


def upstream_spellings(name: str) -> list[str]:
    """`be_cart`, `cart@docker`, `outbound|80||cart.shop.svc`, `shop-cart-8080` and `/shop_cart_1` may all be `cart`."""
    name = _UPSTREAM.sub("", name.rpartition("|")[2].lstrip("/").partition("@")[0])
    if "://" in name:
        return []
    spellings = [name, unversioned(name)]
    if numbered := re.fullmatch(r"([\w-]+)[-_][0-9]+", name):
        spellings += [numbered[1], *(numbered[1][gap.end() :] for gap in re.finditer("[-_]", numbered[1]))]
    return spellings


def is_container_key(key: str) -> bool:
    """Docker's, that is. Kubernetes calls a container the same in every pod."""
    return bool(re.search(r"(?i)container[._]?name$", key)) and not re.search(r"k8s|kubernetes", key)


def is_pod_key(key: str) -> bool:
    return bool(re.search(r"(?:^|[._@])pod(?:[._@]name)?(?:\.keyword)?$", key))


def workload_of(pod: str) -> str:
    return found[1] if (found := _POD.fullmatch(pod)) else pod


def unversioned(workload: str) -> str:
    return _VERSION.sub("", workload)


def host_of(address: str) -> str:
    found = re.fullmatch(r"[a-z][a-z0-9+]*://(?:[^/@]*@)?([^/:?]+).*|([^/:]+):[0-9]+", address)
    return (found[1] or found[2]) if found else address


def stem_of(name: str) -> str:
    stem = _DECORATION.sub("", name.lower().replace("_", "-"))
    return _SYNONYMS.get(stem, stem)
