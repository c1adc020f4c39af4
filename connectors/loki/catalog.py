"""Discover which entities have logs, and which streams are each one's, from the index alone."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ops_rca_connectors.http import Http
from ops_rca_connectors.identity import Identity, Scope, Sighting
from ops_rca_connectors.live import NothingThere, covers
from ops_rca_connectors.log_names import LogNames, Places
from ops_rca_connectors.loki import logql
from ops_rca_connectors.loki.api import Api, Labels
from ops_rca_connectors.loki.options import LokiOptions
from ops_rca_connectors.query import Window

# Best first. Loki 3 fills in `service_name` by itself, from the container or the job if it finds nothing better.
_ENTITY = """
    entity service app app_kubernetes_io_name application k8s_deployment_name k8s_statefulset_name k8s_daemonset_name
    deployment statefulset daemonset workload compose_service service_name pod pod_name k8s_pod_name container_name
    container unit systemd_unit syslog_identifier job device hostname host host_name node instance
"""
_SCOPE = (
    ("cluster", "k8s_cluster_name"),
    ("environment", "env", "deployment_environment_name", "deployment_environment"),
    ("namespace", "k8s_namespace_name", "service_namespace"),
)
_SCOPE_LABELS = [label for part in _SCOPE for label in part]
# Values that name the shipper or its input, and not who wrote the line.
_NOBODY = re.compile(
    r"unknown(?:_service.*)?|varlogs|system|syslog|docker|containers|(?:systemd-)?journal|kubernetes-pods|promtail-.*"
    r"|fluent-?bit|fluentd|loki\.source\..*|integrations/.*"
)
_MAX_SPARE = 20


class Found(NamedTuple):
    """A stream, less the labels that only tell replicas, files or levels apart."""

    label: str
    value: str
    place: tuple[tuple[str, str], ...]  # its scope labels

    @property
    def sighting(self) -> Sighting:
        return Sighting(self.label, self.value, Scope.of(dict(self.place), _SCOPE))


@dataclass
class StreamCatalog:
    """What one Loki holds."""

    labels: list[str] = field(default_factory=list)  # that may name an entity, best first
    streams: list[Labels] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    owners: dict[Found, str] = field(default_factory=dict)
    places: Places = field(default_factory=dict)
    members: dict[str, list[str]] = field(default_factory=dict)  # entity -> selectors that share no stream
    everything: list[str] = field(default_factory=list)  # selectors for the streams of all entities


class StreamDiscovery:
    """Discovery is done once, and again only for an entity that is missing in a window not yet looked at."""

    def __init__(
        self, http: Http, options: LokiOptions, identity: Identity, names: Callable[[Window], LogNames]
    ) -> None:
        self._http, self._options, self._names = http, options, names
        self._base = [logql.one_of(label, [value]) for label, value in options.match.items()]
        usual = [*(label.replace(".", "_") for label in identity.labels), *_ENTITY.split()]
        self._usual = [options.entity_label] if options.entity_label else list(dict.fromkeys(usual))
        self._lock = threading.Lock()
        self._windows: list[Window] = []
        self._latest = StreamCatalog()

    def catalog(self, window: Window, entities: Iterable[str] | None = None) -> StreamCatalog:
        with self._lock:
            is_known = entities is not None and set(entities) <= self._latest.members.keys()
            if not is_known and not any(covers(seen, window) for seen in self._windows):
                self._latest = self._discover(window, self._latest)
                self._windows.append(window)
            return self._latest

    def _discover(self, window: Window, earlier: StreamCatalog) -> StreamCatalog:
        api = Api(self._http)
        present = [label for label in api.labels(window) if logql.LABEL.fullmatch(label) and label[:2] != "__"]
        labels = [label for label in self._usual if label in present or label in earlier.labels]
        labels = [*(label for label in earlier.labels if label not in self._usual), *labels]
        spare = [label for label in present if label not in (*self._usual, *_SCOPE_LABELS)][:_MAX_SPARE]
        if not present:
            return earlier
        streams = api.series([self._having(label) for label in labels or spare], window) if labels or spare else []
        streams = list({frozenset(one.items()): one for one in (*earlier.streams, *streams)}.values())
        names = self._names(window)
        if not (earlier.owners or self._options.entity_label):
            labels = [*_by_known_names(streams, labels, spare, names), *labels]
        if not labels:
            found = ", ".join(present[:8])
            raise NothingThere(
                f"no label in {self._options.url} is known to name an entity; set entity_label (found: {found})"
            )
        located = [_locate(stream, labels) for stream in streams]
        entities, places = names.entities([one.sighting for one in dict.fromkeys(located) if one], labels)
        owners = {one: entities[one.sighting] for one in located if one} | earlier.owners
        used = [label for label in labels if any(one.label == label for one in owners)]
        members = _selectors(list(zip(streams, located, strict=True)), owners, labels, self._base)
        warnings = [*earlier.warnings, *api.warnings]
        return StreamCatalog(
            labels, streams, warnings, owners, places, members, [self._having(label) for label in used]
        )

    def _having(self, label: str) -> str:
        return logql.selector([f'{label}=~".+"', *self._base])


def _locate(stream: Labels, labels: Sequence[str]) -> Found | None:
    """The best label that names somebody, or failing that, the best that the stream has."""
    held = [label for label in labels if stream.get(label)]
    # A `service_name` that Loki copied from the container, which may be called the same in every pod.
    is_copied = stream.get("service_name") == stream.get("container") and stream.get("pod")
    named = [one for one in held if not _NOBODY.fullmatch(stream[one]) and not (is_copied and one == "service_name")]
    if not (label := next(iter(named or held), None)):
        return None
    return Found(label, stream[label], tuple((one, stream[one]) for one in _SCOPE_LABELS if stream.get(one)))


def _by_known_names(streams: list[Labels], labels: list[str], spare: list[str], names: LogNames) -> list[str]:
    """If no usual label holds the names that the metrics have, the label that does."""
    located = {_locate(stream, labels) for stream in streams}
    if not names.in_metrics or any(one and names.is_in_metrics(one.sighting) for one in located):
        return []
    hits = {label: len({stream.get(label) for stream in streams}.intersection(names.in_metrics)) for label in spare}
    return [max(hits, key=hits.__getitem__)] if any(hits.values()) else []


def _selectors(
    streams: Sequence[tuple[Labels, Found | None]], owners: Mapping[Found, str], labels: list[str], base: list[str]
) -> dict[str, list[str]]:
    """A label is pinned beyond the name and the scope only where other streams would be selected too."""
    groups: dict[tuple[str, str, tuple[tuple[str, str], ...]], list[Labels]] = defaultdict(list)
    having: dict[tuple[str, str], list[Labels]] = defaultdict(list)
    for stream, found in streams:
        if found:
            groups[owners[found], found.label, found.place].append(stream)
        for label in labels:
            having[label, stream.get(label, "")].append(stream)
    members: dict[str, list[str]] = defaultdict(list)
    for (entity, label, place), own in sorted(groups.items(), key=lambda item: item[0]):
        values, mine = {stream[label] for stream in own}, set(map(id, own))
        matchers = [logql.one_of(label, values), *(logql.one_of(key, [value]) for key, value in place)]
        others = [one for value in values for one in having[label, value] if id(one) not in mine]
        others = [one for one in others if all(one.get(key) == value for key, value in place)]
        for key in (*_SCOPE_LABELS, *labels):
            allowed = {stream.get(key, "") for stream in own}
            if len(left := [one for one in others if one.get(key, "") in allowed]) < len(others):
                matchers.append(logql.one_of(key, allowed))
                others = left
        members[entity].append(logql.selector([*matchers, *base]))
    return dict(members)
