"""Discover which labels name entities, which entities there are, and how to select each one's series."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from connectors.http import Http
from connectors.identity import POD_SUFFIX, Identity, Scope, Sighting, is_pod_key, workload_of
from connectors.live import NothingThere, covers
from connectors.prometheus.api import Api
from connectors.prometheus.promql import by, equal_to, literal, matcher, one_of, selector, whole
from connectors.query import Window

WORKLOAD_LABELS = (
    *("entity", "service", "service_name", "app", "app_kubernetes_io_name", "application"),
    *("deployment", "statefulset", "daemonset", "job", "pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name"),
)
HOST_LABELS = ("node", "hostname", "host", "host_name", "instance")
SCOPE_LABELS = (
    ("cluster", "k8s_cluster_name"),
    ("env", "environment", "deployment_environment", "deployment_environment_name"),
    ("namespace", "kubernetes_namespace", "k8s_namespace_name", "service_namespace"),
)
SERVICE_GRAPH = "traces_service_graph_"
CALLER = "client"

# These values name whatever collected a series, so the next label decides whose it is.
_COLLECTOR = r".*(?:kubelet|cadvisor|kube-state-metrics|pushgateway|(?:node|snmp|blackbox)[-_]exporter).*"
_COLLECTING_JOB = _COLLECTOR + r"|nodes?|(?:snmp|blackbox|lldp)(?:[-_].*)?|federate|kubernetes-(?:pods|nodes|service).*"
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
        return Sighting(self.label, self.value, Scope.of(dict(self.place), SCOPE_LABELS))


@dataclass(frozen=True)
class Member:
    """One selector of an entity's series. No two members select the same series."""

    matchers: tuple[str, ...]
    is_caller: bool

    def owns(self, metric: str) -> bool:
        return metric.startswith(SERVICE_GRAPH) == self.is_caller


@dataclass
class Estate:
    """What one Prometheus holds."""

    all_labels: frozenset[str]
    labels: tuple[str, ...]
    scope_labels: tuple[str, ...]
    base: tuple[str, ...]  # matchers that every query carries
    warnings: tuple[str, ...] = ()
    owners: dict[Found, str] = field(default_factory=dict)
    places: dict[tuple[str, Scope], str] = field(default_factory=dict)  # (name without scope, scope) -> entity
    members: dict[str, list[Member]] = field(default_factory=dict)

    @property
    def identifying(self) -> tuple[str, ...]:
        """Group by these, and `entity_of` can still tell whose a row is."""
        return (*self.labels, *self.scope_labels)

    def locate(self, labels: Mapping[str, str], metric: str = "") -> Found | None:
        place = tuple((label, labels.get(label, "")) for label in self.scope_labels)
        for label in (CALLER,) if metric.startswith(SERVICE_GRAPH) else self.labels:
            if (value := labels.get(label)) and not re.fullmatch(self._passed_over(label), value):
                return Found(label, value, place)
        return None

    def entity_of(self, labels: Mapping[str, str], metric: str = "") -> str | None:
        found = self.locate(labels, metric)
        return self.owners.get(found) if found else None

    def decided_by(self, label: str) -> list[str]:
        """Matchers for the series that no better label names."""
        if label not in self.labels:
            return [*self.base, matcher("__name__", "=~", f"{SERVICE_GRAPH}.+")]
        better = [(other, self._passed_over(other)) for other in self.labels[: self.labels.index(label)]]
        return [*self.base, *(matcher(other, "=~" if passed else "=", passed) for other, passed in better)]

    def names_entity(self, found: Found) -> bool:
        return not re.fullmatch(self._passed_over(found.label), found.value)

    def _passed_over(self, label: str) -> str:
        if label in ("entity", self.labels[-1]) or label not in WORKLOAD_LABELS:
            return ""
        return "|" + (_COLLECTING_JOB if label == "job" else _COLLECTOR)


class Catalog:
    """Discovery is done once, and again only for an entity that is missing in a window not yet looked at."""

    def __init__(self, http: Http, identity: Identity, match: Mapping[str, str]) -> None:
        self._http = http
        self._identity = identity
        self._base = tuple(equal_to(match))
        self._lock = threading.Lock()
        self._windows: list[Window] = []
        self.latest: Estate | None = None

    def estate(self, window: Window, entities: Iterable[str] | None = None) -> Estate:
        with self._lock:
            known = self.latest
            if known and entities is not None and all(entity in known.members for entity in entities):
                return known
            if not known or not any(covers(seen, window) for seen in self._windows):
                known = self.latest = self._discover(window, known)
                self._windows.append(window)
            return known

    def _discover(self, window: Window, known: Estate | None) -> Estate:
        api = Api(self._http)
        estate = self._layout(api, window, known)
        found = {item for item in self._find(api, estate, window) if estate.names_entity(item)}
        estate.warnings = tuple(dict.fromkeys((*api.warnings, *(known.warnings if known else ()))))
        earlier = known.owners if known else {}
        everything = sorted(found | set(earlier))
        names = self._identity.base_names([item.sighting for item in everything], (*estate.labels, CALLER))
        estate.places = self._identity.entity_names((name, seen.scope) for seen, name in names.items())
        # A name that a diagnosis already uses must keep its meaning.
        estate.places |= known.places if known else {}
        grouped: dict[tuple[str, str, Place], list[str]] = defaultdict(list)
        for item in everything:
            seen = item.sighting
            entity = estate.owners[item] = earlier.get(item) or estate.places[names[seen], seen.scope]
            grouped[entity, item.label, item.place].append(item.value)
        for (entity, label, place), values in sorted(grouped.items()):
            matchers = (_values_matcher(label, values), *equal_to(dict(place)), *estate.decided_by(label))
            estate.members.setdefault(entity, []).append(Member(matchers, label not in estate.labels))
        return estate

    def _layout(self, api: Api, window: Window, known: Estate | None) -> Estate:
        if known:
            return Estate(known.all_labels, known.labels, known.scope_labels, known.base)
        present = frozenset(api.labels(window))
        url = self._http.endpoint.url
        if not present:
            trouble = f" ({api.warnings[0]})" if api.warnings else "; check the time, the tenant and the retention"
            raise NothingThere(f"{url} has no series at that time{trouble}")
        labels = tuple(label for label in self._identity.labels or WORKLOAD_LABELS + HOST_LABELS if label in present)
        if not labels:
            others = ", ".join(sorted(present - {"__name__"})[:12]) or "none"
            raise NothingThere(f"no label in {url} is known to name an entity; set identity.labels (found: {others})")
        scopes = tuple(label for part in SCOPE_LABELS for label in part if label in present and label not in labels)
        return Estate(present, labels, scopes, self._base)

    def _find(self, api: Api, estate: Estate, window: Window) -> list[Found]:
        """Prefer the label index, whose cost hardly grows with the number of series, to any query of samples."""
        has_graph = {CALLER, "server"} <= estate.all_labels and CALLER not in estate.labels
        labels = (*estate.labels, *[CALLER] * has_graph)

        def look_up(job: tuple[str, Place]) -> list[Found]:
            label, place = job
            chosen = [*estate.decided_by(label), *equal_to(dict(place))]
            selectors = [selector([matcher(label, "!=", ""), *chosen])] if chosen else []
            return [Found(label, value, place) for value in api.values(label, window, selectors)]

        options = [[(label, value) for value in ("", *api.values(label, window))] for label in estate.scope_labels]
        if not options or math.prod(map(len, options)) * len(labels) <= _MAX_INDEX_LOOKUPS:
            jobs = product(labels, product(*options))
            return [item for items in self._http.each(look_up, jobs) for item in items]
        unplaced = [item for items in self._http.each(look_up, product(labels, [()])) for item in items]
        return _place(api, estate, window, unplaced)


def _place(api: Api, estate: Estate, window: Window, unplaced: list[Found]) -> list[Found]:
    """Learn the scopes from the few metrics that each target has once, and read other series only for the rest."""

    def rows(labels: Iterable[str], matchers: list[str]) -> list[dict[str, str]]:
        expression = f"count {by(labels)} (last_over_time({selector(matchers)}{whole(window)}))"
        return [row["metric"] for row in api.instant(expression, window.end)]

    targets = rows(estate.identifying, [one_of("__name__", _ONE_PER_TARGET), *estate.base])
    placed = [found for labels in targets if (found := estate.locate(labels))]
    seen = {(found.label, found.value) for found in placed}
    rest = defaultdict(list)
    for found in unplaced:
        if (found.label, found.value) not in seen and estate.names_entity(found):
            rest[found.label].append(found.value)
    for label, values in rest.items():
        for first in range(0, len(values), _NAMES_PER_QUERY):
            matchers = [one_of(label, values[first : first + _NAMES_PER_QUERY]), *estate.decided_by(label)]
            for row in rows((label, *estate.scope_labels), matchers):
                placed.append(Found(label, row[label], tuple((key, row.get(key, "")) for key in estate.scope_labels)))
    return placed


def _values_matcher(label: str, values: list[str]) -> str:
    """Pods are selected by their workload's pattern, since last week's baseline had other pods."""
    if not is_pod_key(label):
        return one_of(label, values)
    patterns = {literal(workload_of(pod)) + POD_SUFFIX * (workload_of(pod) != pod) for pod in values}
    return matcher(label, "=~", "|".join(sorted(patterns)))
