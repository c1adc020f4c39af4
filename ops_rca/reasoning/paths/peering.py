"""The BGP sessions of the network, from configurations and from series, each with its two sides."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from ops_rca.reasoning.paths.net import Net, Place, address_of
from ops_rca.reasoning.paths.watch import Move, Said, Watch, naming
from ops_rca.signals.series import Signal
from ops_rca_connectors.devices.model import Neighbour, NeighbourSetting, Setting

_SENT = re.compile(r"advertised|sent", re.IGNORECASE)
_PREFIXES = re.compile(r"prefix", re.IGNORECASE)


@dataclass(eq=False)
class Side:
    """What one router knows of a session. `address` is the other router's."""

    entity: str
    address: str = ""
    neighbour: Neighbour | None = None
    signals: list[Signal] = field(default_factory=list)

    def setting(self, name: NeighbourSetting) -> Setting | None:
        return self.neighbour.settings.get(name) if self.neighbour else None

    @property
    def states(self) -> list[Signal]:
        return [signal for signal in self.signals if signal.role == "bgp_state"]

    @property
    def asn(self) -> str | None:
        """Its own AS number, as its series are labelled now."""
        newest = sorted(self.signals, key=lambda signal: -signal.times[-1])
        return next((signal.labels["local_as"] for signal in newest if "local_as" in signal.labels), None)

    def prefixes(self, *, sent: bool) -> list[Signal]:
        counts = (signal for signal in self.signals if _PREFIXES.search(signal.metric))
        return [signal for signal in counts if bool(_SENT.search(signal.metric)) == sent]

    def lines(self, roles: tuple[str, ...], watch: Watch) -> list[Said]:
        return watch.lines(self.entity, roles, naming(self.address)) if self.address else []


@dataclass(frozen=True, eq=False)
class Session:
    near: Side
    far: Side

    @property
    def place(self) -> Place:
        return frozenset((self.near.entity, self.far.entity))

    @property
    def turned(self) -> "Session":
        return Session(self.far, self.near)

    def lost(self, watch: Watch) -> Move | None:
        states = [*self.near.states, *self.far.states]
        is_up = any(watch.is_live(signal) and signal.values[-1] > 0 for signal in states)
        gone = (watch.vanished(signal) for signal in states if not is_up)
        falls = [move for signal in states if (move := watch.down([signal]))]
        # A series that a new label began, such as another AS number, has no fall in it.
        return (
            next((move for move in falls if move.onset), None)
            or next(filter(None, gone), None)
            or next(iter(falls), None)
        )

    def is_internal(self, net: Net) -> bool:
        for side in (self.near, self.far):
            if (remote := side.setting("remote_as")) and (bgp := net.devices[side.entity].bgp):
                return remote.value in ("internal", str(bgp.asn))
        return self.near.asn is not None and self.near.asn == self.far.asn

    def is_up(self, watch: Watch) -> bool:
        return bool(self.near.states or self.far.states) and not self.lost(watch)


def sessions_of(watch: Watch) -> list[Session]:
    net = watch.net
    sides: dict[tuple[str, str], Side] = {}
    for entity in net.graph:
        bgp = device.bgp if (device := net.devices.get(entity)) else None
        for neighbour in bgp.neighbours if bgp else ():
            sides[entity, neighbour.address] = Side(entity, neighbour.address, neighbour)
        for signal in watch.case.seen.signals.get(entity, ()):
            values = (
                value for key, value in signal.labels.items() if key != "instance" and "local" not in key.casefold()
            )
            if "bgp" in signal.metric.casefold() and (address := next(filter(address_of, values), None)):
                sides.setdefault((entity, address), Side(entity, address)).signals.append(signal)
        for one in watch.lines(entity, ("bgp_down", "prefix_limit")):
            for address in re.findall(r"(?i)(?:neighbou?r|peer|from):? (\d+(?:\.\d+){3})", one.line.message):
                sides.setdefault((entity, address), Side(entity, address))
    towards: dict[tuple[str, str], list[Side]] = defaultdict(list)
    for side in sides.values():
        if (peer := _peer_of(side, list(sides.values()), watch)) and peer != side.entity:
            towards[side.entity, peer].append(side)
    return [
        Session(side, (towards.get((peer, entity), [])[index:] or [Side(peer)])[0])
        for (entity, peer), own in towards.items()
        for index, side in enumerate(own)
        if entity < peer or index >= len(towards.get((peer, entity), ()))
    ]


def _peer_of(side: Side, sides: list[Side], watch: Watch) -> str | None:
    net, address = watch.net, address_of(side.address)
    if address is None:
        return cable.far.entity if (cable := net.cable_at(side.entity, side.address)) else None
    if owner := net.owner(address):
        return owner
    beside = {cable.far.entity for cable in net.cables_of(side.entity)}
    # The two addresses of a cable are next to each other.
    facing = {
        s.entity
        for s in sides
        if s.entity in beside and (a := address_of(s.address)) and abs(int(a) - int(address)) == 1
    }
    naming_it = {s.entity for s in sides if s.address == side.address}
    if len(naming_it) == 1 and len(facing) == 1:
        return facing.pop()
    # In a mesh, everybody names a router's address but that router.
    number = _label(side, "peer_as")
    members = {s.entity for s in sides if number and _label(s, "local_as") == number} - naming_it
    silent = {entity for entity in beside if not watch.case.seen.signals.get(entity) and not net.configured(entity)}
    found = members or (silent if len(naming_it) == 1 else set())
    return found.pop() if len(found) == 1 else None


def _label(side: Side, name: str) -> str | None:
    return next((signal.labels[name] for signal in side.signals if name in signal.labels), None)
