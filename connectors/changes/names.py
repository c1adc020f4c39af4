"""Spell the subject of a change as the metrics and logs do."""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass

from ops_rca_connectors.identity import Identity, Matcher, Scope
from ops_rca_connectors.query import Window

RECENT_SECONDS = 3 * 3600  # changes go back days, but listing days of series would be a heavy query


@dataclass(frozen=True)
class Naming:
    identity: Identity
    known: Collection[str]
    matcher: Matcher

    def match(self, name: str) -> str | None:
        """The entity that telemetry or an alias knows by this name."""
        alias = self.identity.canonical(name)
        return self.matcher.match(name) or (alias if alias in self.identity.aliases else None)

    def entity(self, name: str) -> str:
        return self.match(name) or name

    def placed(self, entity: str, scope: Scope) -> str:
        """A change to a namesake elsewhere, such as the staging copy, must not count as a change to the entity."""
        if not any(scope):
            return entity
        for name in self.known:
            if f"/{name}".endswith(f"/{scope}/{entity}"):
                return name
        elsewhere = scope.is_production if self.identity.home.is_rehearsal else scope.is_rehearsal
        return f"{scope}/{entity}" if elsewhere else entity


class Names:
    """Asks for the known entities once, when the first change source needs them."""

    def __init__(self, identity: Identity, look_up: Callable[[Window], Collection[str]]) -> None:
        self._identity = identity
        self._look_up = look_up
        self._lock = threading.Lock()
        self._naming: Naming | None = None

    def during(self, window: Window) -> Naming:
        with self._lock:
            if self._naming is None:
                known = self._look_up(Window(start=max(window.start, window.end - RECENT_SECONDS), end=window.end))
                self._naming = Naming(self._identity, known, Matcher(self._identity, known))
            return self._naming
