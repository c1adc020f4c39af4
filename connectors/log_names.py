"""Give the entities of a log server the names that the metrics have for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from ops_rca_connectors.background import in_background
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Identity, Matcher, Scope, Sighting, is_container_key
from ops_rca_connectors.live import MALFORMED
from ops_rca_connectors.query import Window

if TYPE_CHECKING:
    from ops_rca_connectors.prometheus.connector import PrometheusConnector

WAIT_SECONDS = 6.0
Places = dict[tuple[str, Scope], str]  # (name without scope, scope) -> entity


class LogNames:
    def __init__(self, identity: Identity, metrics: "PrometheusConnector | None", window: Window) -> None:
        self._identity = identity
        self._known: Places = {}
        other_names: Mapping[str, str] = {}
        if metrics:
            # Trouble with the metrics must not cost us the logs as well.
            with suppress(SourceError, TimeoutError, *MALFORMED):
                catalog = in_background(metrics.discovery.catalog, [window])[0].result(WAIT_SECONDS)
                self._known, other_names = catalog.places, catalog.other_names
        self.in_metrics = sorted({name for name, _ in self._known})
        self._matcher = Matcher(identity, self.in_metrics, other_names)

    def is_in_metrics(self, seen: Sighting) -> bool:
        return bool(self._namesake(seen, self._identity.base_name(seen)))

    def entities(self, sightings: Sequence[Sighting], keys: Sequence[str]) -> tuple[dict[Sighting, str], Places]:
        """The entity of each sighting, and of each name in each scope. `keys` are the labels or fields, best first."""
        bases = self._identity.base_names(sightings, keys)
        taken = set(bases.values())
        for seen, name in bases.items():
            # Two services that the logs tell apart stay apart, however alike their names are.
            if (other := self._namesake(seen, name)) and (other not in taken or is_container_key(seen.key)):
                bases[seen] = other
        scopes = defaultdict(list)
        for (name, scope), entity in self._known.items():
            scopes[name].append((scope, entity))
        places = self._identity.entity_names((name, seen.scope) for seen, name in bases.items())
        for name, scope in places:
            same = {entity for other, entity in scopes[name] if scope.overlaps(other)}
            if len(same) == 1:
                places[name, scope] = same.pop()
        return {seen: places[name, seen.scope] for seen, name in bases.items()}, places

    def _namesake(self, seen: Sighting, name: str) -> str | None:
        upstream = self._matcher.match_upstream(seen.value) if is_container_key(seen.key) else None
        return self._matcher.match(name) or upstream
