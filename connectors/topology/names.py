"""Find the entity that another entity's label or log line refers to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ops_rca_connectors.addresses import Homes, is_numeric, split_address
from ops_rca_connectors.identity import Identity, Matcher, Scope, unversioned
from ops_rca_connectors.reading import Address


class Names:
    def __init__(
        self, identity: Identity, places: Mapping[tuple[str, Scope], str], addresses: Iterable[Address] = ()
    ) -> None:
        self.addresses: list[Address] = []
        self.add(addresses)
        self._identity = identity
        self._places = places
        self._scopes: dict[str, list[Scope]] = defaultdict(list)
        for name, scope in sorted(places):
            self._scopes[name].append(scope)
        self._matcher = Matcher(identity, self._scopes)
        self._entity_scopes = {entity: scope for (_, scope), entity in places.items()}

    @property
    def plain(self) -> list[str]:
        return list(self._scopes)

    def scope_of(self, entity: str) -> Scope:
        return self._entity_scopes.get(entity, Scope())

    def add(self, addresses: Iterable[Address]) -> None:
        self.addresses += addresses
        self._homes = Homes((one.entity, one.host, one.port) for one in self.addresses)

    def peer(self, text: str, near: Scope) -> str | None:
        """By a name, an address, or what a proxy calls it."""
        host, port = split_address(text)
        living = self._homes.at(host, port, exactly=True) if port else None
        named = None if is_numeric(host) else self._placed(self._matcher.match_upstream(text), near)
        return living or named or self.find(text, near) or self._homes.at(host, port)

    def find(self, name: str, near: Scope) -> str | None:
        """The namesake in the same scope if there is one, and never a staging copy for a production caller."""
        return self._placed(self._matcher.match(name), near)

    def workload(self, name: str, near: Scope) -> str | None:
        return self._placed(self._matcher.match(name) or self._matcher.match(unversioned(name)), near)

    def _placed(self, base: str | None, near: Scope) -> str | None:
        if not base:
            return None
        scopes = self._scopes[base]
        same = [scope for scope in scopes if scope.overlaps(near)]
        alike = [scope for scope in scopes if not any(scope) or scope.is_rehearsal == near.is_rehearsal]
        entities = {self._places[base, scope] for scope in same or alike}
        return base if base in entities else entities.pop() if len(entities) == 1 else None

    def unobserved(self, name: str, near: Scope) -> str:
        """A name for an entity that has no telemetry of its own."""
        name = self._identity.canonical(name)
        is_away = near.is_rehearsal and any("/" in entity for entity, s in self._entity_scopes.items() if s == near)
        return f"{near}/{name}" if is_away else name
