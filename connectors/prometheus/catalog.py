"""Discover which labels name entities, which entities there are, and how to select each one's series."""

import math
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ops_rca_connectors.addresses import Homes, is_loopback, is_numeric, split_address
from ops_rca_connectors.http import Http
from ops_rca_connectors.identity import POD_SUFFIX, Identity, Scope, Sighting, is_pod_key, workload_of
from ops_rca_connectors.live import NothingThere, covers
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.naming import (
    COLLECTING_JOB,
    COLLECTOR,
    HOST_LABELS,
    MESH_LABELS,
    PLACED_JOB,
    SCOPE_LABELS,
    SOURCE,
    WORKLOAD_LABELS,
)
from ops_rca_connectors.prometheus.promql import by, equal_to, literal, matcher, one_of, selector, whole
from ops_rca_connectors.prometheus.targets import Target, collecting_jobs, homes_of, read_targets
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Address

SERVICE_GRAPH = "traces_service_graph_"
CALLER = "client"

_ONE_PER_TARGET = ("up", "target_info", "kube_pod_info", "process_start_time_seconds")
_MAX_INDEX_LOOKUPS = 64
_NAMES_PER_QUERY = 500

Place = tuple[tuple[str, str], ...]  # the value of every scope label, "" where it is absent


class Found(NamedTuple):
    label: str
    value: str
    place: Place

    @property
    def sighting(self) -> Sighting:
        cluster, environment, namespace = SCOPE_LABELS
        keys = cluster, environment, (f"{self.label}_namespace", *namespace)
        return Sighting(self.label, self.value, Scope.of(dict(self.place), keys))


@dataclass(frozen=True)
class Member:
    """One selector of an entity's series. No two members select the same series."""

    matchers: tuple[str, ...]
    is_caller: bool

    def owns(self, metric: str) -> bool:
        return metric.startswith(SERVICE_GRAPH) == self.is_caller


@dataclass
class MetricCatalog:
    """What one Prometheus holds."""

    all_labels: frozenset[str]
    labels: tuple[str, ...]
    scope_labels: tuple[str, ...]
    base: tuple[str, ...]  # matchers that every query carries
    collectors: tuple[str, ...] = ()  # jobs that were seen to gather the series of others
    warnings: tuple[str, ...] = ()
    targets: list[Target] = field(default_factory=list)
    owners: dict[Found, str] = field(default_factory=dict)
    places: dict[tuple[str, Scope], str] = field(default_factory=dict)  # (name without scope, scope) -> entity
    members: dict[str, list[Member]] = field(default_factory=dict)

    @property
    def identifying(self) -> tuple[str, ...]:
        """Group by these, and `entity_of` can still tell whose a row is."""
        mesh = [f"{label}_namespace" for label in MESH_LABELS if label in self.labels]
        return (*self.labels, *self.scope_labels, *mesh, *["reporter"] * (SOURCE in self.labels))

    @cached_property
    def addresses(self) -> tuple[Address, ...]:
        homes = {(self.entity_of(target.labels) or "", host, port) for target, host, port in homes_of(self.targets)}
        return tuple(Address(entity=e, host=host, port=port) for e, host, port in sorted(homes) if e and host)

    @cached_property
    def products(self) -> dict[str, str]:
        """The kind of server that each entity is, where an exporter shows it."""
        return {e: one.product for one in self.targets if one.product and (e := self.entity_of(one.labels))}

    @cached_property
    def probers(self) -> dict[str, str]:
        """Each probed address, with the entity that it belongs to."""
        return {one.instance: e for one in self.targets if one.is_probe and (e := self.entity_of(one.labels))}

    @cached_property
    def probed_only(self) -> set[str]:
        """The entities of which nothing is known but a probe."""
        named = {entity for found, entity in self.owners.items() if found.value not in self.probers}
        return set(self.probers.values()) - named

    @cached_property
    def other_names(self) -> dict[str, str]:
        """Hosts and products that fit one entity alone, each with that entity's name without its scope."""
        bases = {entity: base for (base, _), entity in self.places.items()}
        pairs = [(one.host, one.entity) for one in self.addresses if not is_numeric(one.host)]
        fitting = defaultdict(set)
        for name, entity in (*pairs, *((kind, entity) for entity, kind in self.products.items())):
            fitting[name].add(bases.get(entity, entity))
        return {name: found.pop() for name, found in fitting.items() if len(found) == 1}

    def locate(self, labels: Mapping[str, str], metric: str = "") -> Found | None:
        for label in (CALLER,) if metric.startswith(SERVICE_GRAPH) else self.labels:
            if label == SOURCE and labels.get("reporter") != "source":
                continue
            keys = (*self.scope_labels, *[f"{label}_namespace"] * (label in MESH_LABELS))
            found = Found(label, labels.get(label, ""), tuple((key, labels.get(key, "")) for key in keys))
            if self.names_entity(found):
                return found
            if label == SOURCE:
                break
        return None

    def entity_of(self, labels: Mapping[str, str], metric: str = "") -> str | None:
        found = self.locate(labels, metric)
        return self.owners.get(found) if found else None

    def decided_by(self, label: str) -> list[str]:
        """Matchers for the series that no better label names."""
        if label not in self.labels:
            return [*self.base, matcher("__name__", "=~", f"{SERVICE_GRAPH}.+")]
        matchers = [*self.base, *[matcher("reporter", "=", "source")] * (label == SOURCE)]
        for other in self.labels[: self.labels.index(label)]:
            passed = self._passed_over(other)
            names_nobody = matcher(other, "=~" if passed else "=", passed)
            matchers.append(matcher("reporter", "!=", "source") if other == SOURCE else names_nobody)
        return matchers

    def names_entity(self, found: Found) -> bool:
        return not re.fullmatch(self._passed_over(found.label), found.value)

    def _passed_over(self, label: str) -> str:
        if label in ("entity", self.labels[-1]) or label not in WORKLOAD_LABELS:
            return ""
        return "|".join(("", COLLECTING_JOB, *map(literal, self.collectors)) if label == "job" else ("", COLLECTOR))


class MetricDiscovery:
    """Discovery is done once, and again only for an entity that is missing in a window not yet looked at."""

    def __init__(self, http: Http, identity: Identity, match: Mapping[str, str]) -> None:
        self._http = http
        self._identity = identity
        self._base = tuple(equal_to(match))
        self._lock = threading.Lock()
        self._windows: list[Window] = []
        self.latest: MetricCatalog | None = None

    def catalog(self, window: Window, entities: Iterable[str] | None = None) -> MetricCatalog:
        with self._lock:
            known = self.latest
            if known and entities is not None and all(entity in known.members for entity in entities):
                return known
            if not known or not any(covers(seen, window) for seen in self._windows):
                known = self.latest = self._discover(window, known)
                self._windows.append(window)
            return known

    def _discover(self, window: Window, known: MetricCatalog | None) -> MetricCatalog:
        api = Api(self._http)
        catalog = self._layout(api, window, known)
        catalog.targets = [
            *(known.targets if known else ()),
            *read_targets(api, catalog.identifying, self._base, window),
        ]
        if not self._identity.labels:
            catalog.collectors = known.collectors if known else collecting_jobs(catalog.targets)
        found = {
            item
            for item in (*self._find(api, catalog, window), *_in_mesh(api, catalog, window))
            if catalog.names_entity(item)
        }
        catalog.warnings = tuple(dict.fromkeys((*api.warnings, *(known.warnings if known else ()))))
        earlier = known.owners if known else {}
        everything = sorted(found | set(earlier))
        sightings = self._sightings(everything)
        names = self._identity.base_names(sightings.values(), (*catalog.labels, CALLER))
        names |= self._by_address(catalog, {item: names[seen] for item, seen in sightings.items()}, sightings)
        catalog.places = self._identity.entity_names((name, seen.scope) for seen, name in names.items())
        # A name that a diagnosis already uses must keep its meaning.
        catalog.places |= known.places if known else {}
        grouped: dict[tuple[str, str, Place], list[str]] = defaultdict(list)
        for item in everything:
            seen = sightings[item]
            entity = catalog.owners[item] = earlier.get(item) or catalog.places[names[seen], seen.scope]
            grouped[entity, item.label, item.place].append(item.value)
        for (entity, label, place), values in sorted(grouped.items()):
            matchers = (_values_matcher(label, values), *equal_to(dict(place)), *catalog.decided_by(label))
            catalog.members.setdefault(entity, []).append(Member(matchers, label not in catalog.labels))
        return catalog

    def _is_given(self, name: str) -> bool:
        return name in self._identity.aliases or self._identity.canonical(name) != name

    def _sightings(self, everything: list[Found]) -> dict[Found, Sighting]:
        """A job `shop/orders` is `orders`. Its `shop` is the scope, unless the same name is seen in a real one."""
        sightings = {item: item.sighting for item in everything}
        placed = {
            item: parts.groups()
            for item in everything
            if item.label.endswith("job")
            and (parts := PLACED_JOB.fullmatch(item.value))
            and not self._is_given(item.value)
        }
        scoped = {self._identity.base_name(seen) for seen in sightings.values() if seen.scope.namespace}
        sharing = Counter(name for where, name in set(placed.values()) if not Scope(where).is_rehearsal)
        for item, (where, name) in placed.items():
            scope, stated = sightings[item].scope, Scope.of({"": where}, ((), (), ("",)))
            if not scope.namespace and (name not in scoped or sharing[name] > 1 or stated.is_rehearsal):
                scope = scope._replace(namespace=stated.namespace)
            sightings[item] = Sighting(item.label, name, scope)
        return sightings

    def _by_address(
        self, catalog: MetricCatalog, names: dict[Found, str], sightings: dict[Found, Sighting]
    ) -> dict[Sighting, str]:
        """Better names for what goes by a bare address: a probe's is its target's, and `localhost` has its own."""
        located = [(catalog.locate(one.labels), host, port) for one, host, port in homes_of(catalog.targets)]
        homes = Homes((names[item], host, port) for item, host, port in located if item in names)
        probes = {one.instance for one in catalog.targets if one.is_probe}
        local = {one.labels.get("nodename") for one in catalog.targets if is_loopback(split_address(one.instance)[0])}
        machine = next(iter(local)) if len(local := local - {None}) == 1 else None
        better = {}
        for item, name in names.items():
            host, port = split_address(item.value)
            if item.label != "instance" or name.casefold() != host or self._is_given(name):
                continue
            if item.value in probes and port:
                better[sightings[item]] = homes.at(host, port, exactly=True) or name + f":{port}" * is_numeric(host)
            elif machine and is_loopback(host):
                better[sightings[item]] = self._identity.match(machine, set(names.values())) or machine
        return better

    def _layout(self, api: Api, window: Window, known: MetricCatalog | None) -> MetricCatalog:
        if known:
            return MetricCatalog(known.all_labels, known.labels, known.scope_labels, known.base)
        present = frozenset(api.labels(window))
        url, meshless = self._http.endpoint.url, {SOURCE} if "reporter" not in present else set()
        if not present:
            trouble = f" ({api.warnings[0]})" if api.warnings else "; check the time, the tenant and the retention"
            raise NothingThere(f"{url} has no series at that time{trouble}")
        usual = [label for label in WORKLOAD_LABELS + HOST_LABELS if label not in meshless]
        labels = tuple(label for label in self._identity.labels or usual if label in present)
        if not labels:
            others = ", ".join(sorted(present - {"__name__"})[:12]) or "none"
            raise NothingThere(f"no label in {url} is known to name an entity; set identity.labels (found: {others})")
        scopes = tuple(label for part in SCOPE_LABELS for label in part if label in present and label not in labels)
        return MetricCatalog(present, labels, scopes, self._base)

    def _find(self, api: Api, catalog: MetricCatalog, window: Window) -> list[Found]:
        """Prefer the label index, whose cost hardly grows with the number of series, to any query of samples."""
        has_graph = {CALLER, "server"} <= catalog.all_labels and CALLER not in catalog.labels
        labels = (*(label for label in catalog.labels if label not in MESH_LABELS), *[CALLER] * has_graph)

        def look_up(job: tuple[str, Place]) -> list[Found]:
            label, place = job
            chosen = [*catalog.decided_by(label), *equal_to(dict(place))]
            selectors = [selector([matcher(label, "!=", ""), *chosen])] if chosen else []
            return [Found(label, value, place) for value in api.values(label, window, selectors)]

        options = [[(label, value) for value in ("", *api.values(label, window))] for label in catalog.scope_labels]
        if not options or math.prod(map(len, options)) * len(labels) <= _MAX_INDEX_LOOKUPS:
            jobs = product(labels, product(*options))
            return [item for items in self._http.each(look_up, jobs) for item in items]
        unplaced = [item for items in self._http.each(look_up, product(labels, [()])) for item in items]
        return _place(api, catalog, window, unplaced)


def _in_mesh(api: Api, catalog: MetricCatalog, window: Window) -> Iterator[Found]:
    """Each end of a call has a namespace of its own, which the label index cannot pair with its name."""
    for label in (label for label in MESH_LABELS if label in catalog.labels):
        chosen = selector(
            [matcher(label, "!=", ""), matcher("__name__", "!~", ".*_bucket"), *catalog.decided_by(label)]
        )
        keys = (*catalog.scope_labels, f"{label}_namespace")
        for row in api.instant(f"count {by((label, *keys))} (last_over_time({chosen}{whole(window)}))", window.end):
            yield Found(label, row["metric"][label], tuple((key, row["metric"].get(key, "")) for key in keys))


def _place(api: Api, catalog: MetricCatalog, window: Window, unplaced: list[Found]) -> list[Found]:
    """Learn the scopes from the few metrics that each target has once, and read other series only for the rest."""

    def rows(labels: Iterable[str], matchers: list[str]) -> list[dict[str, str]]:
        expression = f"count {by(labels)} (last_over_time({selector(matchers)}{whole(window)}))"
        return [row["metric"] for row in api.instant(expression, window.end)]

    targets = rows(catalog.identifying, [one_of("__name__", _ONE_PER_TARGET), *catalog.base])
    placed = [found for labels in targets if (found := catalog.locate(labels))]
    seen = {(found.label, found.value) for found in placed}
    rest = defaultdict(list)
    for found in unplaced:
        if (found.label, found.value) not in seen and catalog.names_entity(found):
            rest[found.label].append(found.value)
    for label, values in rest.items():
        for first in range(0, len(values), _NAMES_PER_QUERY):
            matchers = [one_of(label, values[first : first + _NAMES_PER_QUERY]), *catalog.decided_by(label)]
            for row in rows((label, *catalog.scope_labels), matchers):
                placed.append(Found(label, row[label], tuple((key, row.get(key, "")) for key in catalog.scope_labels)))
    return placed


def _values_matcher(label: str, values: list[str]) -> str:
    """Pods are selected by their workload's pattern, since last week's baseline had other pods."""
    if not is_pod_key(label):
        return one_of(label, values)
    patterns = {literal(workload_of(pod)) + POD_SUFFIX * (workload_of(pod) != pod) for pod in values}
    return matcher(label, "=~", "|".join(sorted(patterns)))
