"""Turn the name that a person typed into the entity that the live sources know."""

import difflib
from collections.abc import Iterable
from concurrent.futures import wait
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from ops_rca_connectors.background import in_background
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.live import MALFORMED, LiveConnector
from ops_rca_connectors.log_names import Places
from ops_rca_connectors.prometheus.connector import PrometheusConnector
from ops_rca_connectors.prometheus.labels import labels_for
from ops_rca_connectors.query import Window

WAIT_SECONDS = 8.0


@runtime_checkable
class Catalogued(Protocol):
    discovery: Any  # whose `catalog(window).places` are the entities that it has


@dataclass(frozen=True)
class Resolution:
    """The name may reveal the entity label or the namespace. Then `identity` differs: open the sources with it."""

    entity: str
    note: str | None
    identity: Identity


def resolve(name: str, window: Window, connectors: Iterable[Connector], identity: Identity) -> Resolution:
    """An unknown name, or a source in trouble, gives the name back; only an ambiguous name is an error."""
    live = [source for source in connectors if isinstance(source, LiveConnector) and isinstance(source, Catalogued)]

    def look(source: Catalogued) -> tuple[Places, tuple[str, ...]]:
        if isinstance(source, PrometheusConnector) and (labels := labels_for(source, name, window)):
            with closing(PrometheusConnector(source.options, identity.model_copy(update={"labels": labels}))) as other:
                return other.discovery.catalog(window).places, labels
        return source.discovery.catalog(window).places, ()

    places: Places = {}
    notes = []
    futures = in_background(look, live, len(live))
    done = wait(futures, WAIT_SECONDS).done
    for future in (future for future in futures if future in done):
        with suppress(SourceError, *MALFORMED):
            found, labels = future.result()
            if labels:
                identity = identity.model_copy(update={"labels": labels})
                notes.append(f"Entities are named by the label {labels[0]}, where {name} was found.")
            # The metrics' spelling is the entity's name.
            if not identity.match(name, {base for base, _ in places}):
                places |= found
    entity, note, identity = _choose(name, places, identity)
    return Resolution(entity, " ".join(filter(None, (*notes, note))) or None, identity)


def _choose(name: str, places: Places, identity: Identity) -> tuple[str, str | None, Identity]:
    bases = {base for base, _ in places}
    where, base = "", identity.match(name, bases)
    if not base and "/" in name:
        where, _, last = name.rpartition("/")
        base = identity.match(last, bases)
    parts = set(filter(None, where.split("/")))
    scopes = sorted(scope for other, scope in places if other == base and parts <= set(scope))
    if not base or not scopes:
        close = difflib.get_close_matches(name, set(places.values()), 3)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        return identity.canonical(name), f"No metrics or logs are named {name}.{hint}" if places else None, identity
    plain = [] if where else [scope for scope in scopes if places[base, scope] == base]
    # A plain name that is only found away from home may be an unmonitored service and its staging copy.
    if not plain and not (where and all(one.agrees_with(other) for one in scopes for other in scopes)):
        options = ", ".join(dict.fromkeys(f"{scope}/{base}" for scope in scopes))
        if len(scopes) > 1:
            raise InputError(f"Say which {base} you mean: {options}.")
        return base, f"{base} has no telemetry here. For its namesake, ask about {options}.", identity
    home = max(plain or scopes, key=lambda scope: sum(map(bool, scope)))
    elsewhere = sorted(str(scope) for other, scope in places if other == base and scope not in (plain or scopes))
    if where:
        # Its neighbours must go by their plain names too, as a topology file spells them.
        identity = identity.model_copy(update={part: value for part, value in home._asdict().items() if value})
    note = f"{name} is {base} in the telemetry." if base != name and not where else None
    if elsewhere:
        note = f"Looking at {base}{f' in {home}' if any(home) else ''}, not its namesake in {', '.join(elsewhere)}."
    return base, note, identity
