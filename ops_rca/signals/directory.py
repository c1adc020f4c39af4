"""Join the names and addresses in labels and error lines to entities."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.lines import about_others, addresses_in, gist
from ops_rca.signals.series import Signal
from ops_rca.signals.templates import Template
from ops_rca_connectors.addresses import Homes, is_numeric
from ops_rca_connectors.identity import PUBLIC_API, upstream_spellings
from ops_rca_connectors.reading import Address

__all__ = ["Directory", "is_numeric"]

_HOST_PORT = re.compile(r"(?:\w+://(?:[^/@\s]*@)?)?([\w.-]+)(?::(\d+))?")
_DECORATION = re.compile(r"^(?:be|bk|backend|upstream|svc)[-_]|[-_](?:be|backend|pool|cluster|svc|service)$|[-_]?\d+$")
_PEER_LABEL = re.compile(
    r"peer|target|upstream|backend|proxy|service|server|dependency|destination|callee|remote|client_name"
)
_PLACES = ("node", "instance", "pod", "job", "namespace", "db_system", "system", "method", "route", "handler", "path")
_ABOUT_ANY_PROGRAM = ("process_", "up", "namedprocess_", "container_", "kube_")
_PORT_LABELS = ("server_port", "server.port", "net_peer_port", "net.peer.port")
_NAME = re.compile(r"[a-z][a-z0-9_-]*[a-z0-9]")
_CALLING = re.compile(
    r"(?:\b(?:calling|call|to|from|via|upstream|backend|dependency|peer|target|service)|调用)\W{0,4}$"
)
_ANSWERED = re.compile(
    r"[/@]|\W{0,2}(?:returned|responded|answered|replied|request|call|lookup|unavailable|status|http)"
)
_ATTEMPT = re.compile(r"\b(?:(?:unable|failed) to|could not|can.?n?o?t) $")
_OUTGOING = re.compile(r"client|upstream|outbound|outgoing")
_LISTENING = re.compile(r"(?i)\b(?:listening|running|serving)\b")


def _third_parties(
    signals: Mapping[str, Sequence[Signal]], templates: Mapping[str, Sequence[Template]]
) -> dict[str, str]:
    """Those that an entity's call metrics know by a short name, and its errors by a domain that holds that name."""
    found: dict[str, str] = {}
    for entity, own in templates.items():
        lines = (about_others(" ".join(gist(template.lines[0].message))) for template in own if template.tags)
        parts = {part for line in lines for host, _ in addresses_in(line) for part in host.casefold().split(".")[:-1]}
        calls = (s for s in signals.get(entity, ()) if parts and _OUTGOING.search(s.metric))
        peers = {value for signal in calls for key, value in signal.labels.items() if _PEER_LABEL.search(key)}
        found |= {peer.casefold(): peer for peer in peers if peer.casefold() in parts and _NAME.fullmatch(peer)}
    return found


class Directory:
    def __init__(
        self,
        entities: Collection[str],
        signals: Mapping[str, Sequence[Signal]],
        templates: Mapping[str, Sequence[Template]],
        roles: Roles,
        addresses: Sequence[Address] = (),
    ) -> None:
        self._listed = addresses
        self._signals, self._templates, self._roles = signals, templates, roles
        self._by_name = {entity.casefold(): entity for entity in entities}
        self._by_name = _third_parties(signals, templates) | self._by_name
        self._found: dict[tuple[str, str], str | None] = {}
        self._products: dict[str, list[str]] = {}

    @cached_property
    def _homes(self) -> Homes:
        """Who lives where, as the inventory, scrape targets and start-up lines say."""
        homes = [(one.entity, one.host, one.port) for one in self._listed]
        # The inventory can tell an exporter's address from its server's, and a series cannot.
        listed = {one.entity for one in self._listed}
        homes += [
            (entity, found[1].casefold(), found[2] or "")
            for entity, signals in self._signals.items()
            if entity not in listed and not self.is_prober(entity)
            for target in {s.labels.get("instance", "") for s in signals}
            if (found := _HOST_PORT.match(target))
        ]
        homes += [
            (entity, host, port)
            for entity, templates in self._templates.items()
            for template in templates
            if _LISTENING.search(template.lines[0].message[:200])
            for line in template.lines
            for host, port in addresses_in(line.message[:200])
        ]
        return Homes(homes)

    def at(self, host: str, port: str = "") -> str | None:
        if (host, port) not in self._found:
            self._found[host, port] = self._look_up(host.casefold(), port)
        return self._found[host, port]

    def _look_up(self, host: str, port: str) -> str | None:
        # A machine is known by its name, and one of the programs on it by that name with a port.
        if port and self._listed and (living := self._homes.at(host, port, exactly=True)):
            return living
        if not is_numeric(host):
            parts = re.split(r"[.@]", host)[:-1][:2]
            names = [host, *(parts[1:] if PUBLIC_API.fullmatch(host) else parts)]
            for name in (*names, *(_DECORATION.sub("", name) for name in names)):
                if name in self._by_name:
                    return self._by_name[name]
        return self._homes.at(host, port)

    def mentioned(self, line: str) -> list[tuple[str, bool]]:
        """The entities whose names stand in the line as words, each with whether it reads as the target of a call."""
        found: dict[str, bool] = {}
        for word in _NAME.finditer(line := line.casefold()):
            if entity := self._by_name.get(word[0]) or self._by_name.get(_DECORATION.sub("", word[0])):
                before, after = line[max(word.start() - 30, 0) : word.start()], line[word.end() : word.end() + 30]
                if _ATTEMPT.search(before) and after.startswith((" to ", " on ")):
                    continue  # a verb, as in "unable to bind to"
                found[entity] = found.get(entity, False) or bool(_CALLING.search(before) or _ANSWERED.match(after))
        return list(found.items())

    def peer_of(self, signal: Signal) -> str | None:
        """The entity that a series of calls, or of a backend's health, is about."""
        role = self._roles[signal.role]
        if signal.entity != signal.observer or (
            not role.traits & {"calls", "liveness", "work"} and role.up != "trouble"
        ):
            return None
        if "probe" in role.traits or signal.metric.startswith("probe_"):
            return None
        is_outgoing = "calls" in role.traits or ("work" in role.traits and _OUTGOING.search(signal.metric))
        for key, value in signal.labels.items():
            names_peer = _PEER_LABEL.search(key) or (is_outgoing and key not in _PLACES)
            if names_peer and (found := _HOST_PORT.match(value)):
                stores = self.serving(self._roles.products_serving(value), self._signals)
                port = found[2] or next((signal.labels[one] for one in _PORT_LABELS if one in signal.labels), "")
                peer = self.at(found[1], port) or self._upstream(value) or (stores[0] if len(stores) == 1 else None)
                if peer and peer != signal.observer:
                    return peer
        return None

    def _upstream(self, name: str) -> str | None:
        spellings = (one.casefold().partition(".")[0] for one in upstream_spellings(name) if not PUBLIC_API.match(one))
        return next(filter(None, map(self._by_name.get, spellings)), None)

    def is_prober(self, entity: str) -> bool:
        """Whether it is nothing but a black-box probe of something else."""
        return entity in self._probers

    @cached_property
    def _probers(self) -> set[str]:
        kinds = {e: {s.metric.partition("_")[0] for s in signals} - {"up"} for e, signals in self._signals.items()}
        return {entity for entity, found in kinds.items() if found == {"probe"}}

    def probed_by(self, signal: Signal) -> str | None:
        # An instance that is no URL may be the prober's own address.
        instance = signal.labels.get("instance", "")
        targets = map(_HOST_PORT.match, (signal.labels.get("target", ""), instance if "://" in instance else ""))
        peers = (self.at(found[1], found[2] or "") for found in targets if found)
        return next((peer for peer in peers if peer and peer != signal.observer), None)

    def products_of(self, entity: str) -> list[str]:
        """What kind of server it is: by its series, of which a client has only a few, or else by its name."""
        if entity not in self._products:
            metrics = {s.metric for s in self._signals.get(entity, ()) if not s.metric.startswith(_ABOUT_ANY_PROGRAM)}
            stems = ["_".join(metric.split("_")[:2]) for metric in metrics]
            kinds = {stem: self._roles.products_serving(stem) for stem in set(stems)}
            votes = [product for stem in stems for product in kinds[stem]]
            by_series = [product for product in dict.fromkeys(votes) if votes.count(product) > len(metrics) / 2]
            self._products[entity] = by_series or self._roles.products_serving(entity)
        return self._products[entity]

    def is_pooler(self, entity: str) -> bool:
        return any(self._roles.products[kind].fronts for kind in self.products_of(entity))

    def serving(self, products: Collection[str], among: Iterable[str]) -> list[str]:
        """Those that a client of one of the products could be talking to, poolers first."""
        if not products:
            return []
        poolers = {name for name, product in self._roles.products.items() if set(product.fronts) & set(products)}
        found = [(entity, set(self.products_of(entity))) for entity in among]
        return [e for e, kinds in found if kinds & poolers] or [e for e, kinds in found if kinds & set(products)]
