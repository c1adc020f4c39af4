"""The services that a trace server knows, and the entity that each one is."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ops_rca_connectors.identity import Identity, Scope, Sighting
from ops_rca_connectors.live import covers
from ops_rca_connectors.log_names import LogNames, Places
from ops_rca_connectors.query import Window
from ops_rca_connectors.traces.conventions import Attributes

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

SERVICE = "service.name"
SCOPE = (("k8s.cluster.name",), ("deployment.environment.name", "deployment.environment"), ("k8s.namespace.name",))
SCOPE_KEYS = tuple(key for part in SCOPE for key in part)


def sighting_of(resource: Attributes) -> Sighting:
    values = {key: str(resource[key]) for key in SCOPE_KEYS if resource.get(key)}
    return Sighting(SERVICE, str(resource.get(SERVICE) or "unknown_service"), Scope.of(values, SCOPE))


@dataclass
class ServiceCatalog:
    owners: dict[Sighting, str] = field(default_factory=dict)
    places: Places = field(default_factory=dict)

    def services_of(self, entity: str | None) -> list[str]:
        return sorted({seen.value for seen, owner in self.owners.items() if owner == entity})


class ServiceDiscovery:
    """A name that was given once stands, so that every reading of a run calls a service the same."""

    def __init__(
        self, find: Callable[[Window], Iterable[Sighting]], identity: Identity, metrics: "PrometheusConnector | None"
    ) -> None:
        self._find, self._identity, self._metrics = find, identity, metrics
        self._lock = threading.RLock()
        self._windows: list[Window] = []
        self._latest = ServiceCatalog()

    def catalog(self, window: Window) -> ServiceCatalog:
        with self._lock:
            if not any(covers(seen, window) for seen in self._windows):
                self.named(self._find(window), window)
                self._windows.append(window)
            return self._latest

    def named(self, sightings: Iterable[Sighting], window: Window) -> dict[Sighting, str]:
        with self._lock:
            latest = self._latest
            if new := set(sightings) - latest.owners.keys():
                names, everybody = LogNames(self._identity, self._metrics, window), sorted({*latest.owners, *new})
                # Apart, since a bare list of names would make a server that holds only staging look like a mixed one.
                for has_scope in (False, True):
                    owners, places = names.entities([s for s in everybody if any(s.scope) == has_scope], [SERVICE])
                    latest = ServiceCatalog(owners | latest.owners, places | latest.places)
                self._latest = latest
            return latest.owners
