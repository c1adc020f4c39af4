"""What the counters, lines and change records of a device show around the time that traffic began to suffer."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.figure import Figure, figure
from ops_rca.model.message import Amount, Message, said
from ops_rca.reasoning.changes import edited_lines, is_undone
from ops_rca.reasoning.paths.filters import Drop
from ops_rca.reasoning.paths.net import End, Net, Prefix, line_of, prefix_of
from ops_rca.reasoning.proof import Proof, until_it_ends
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.series import Array, Signal
from ops_rca.signals.templates import Template
from ops_rca_connectors import log_queries
from ops_rca_connectors.devices.model import Line
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change, LogLine

_BEFORE = 900.0  # seconds of quiet time that are enough
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_PREFIX = re.compile(rf"\b(?:{_OCTET}\.){{3}}{_OCTET}/(?:3[0-2]|[12]?\d)\b")
_COUNTED = re.compile(r" packets \d+ bytes \d+| # handle \d+| comment .*")


class Move(NamedTuple):
    """A series that is not what it was. With no onset, it was so all along."""

    signal: Signal
    before: float
    now: float
    onset: Window | None
    figures: tuple[Figure, ...] = ()


class Said(NamedTuple):
    template: Template
    line: LogLine

    @property
    def moment(self) -> Window:
        return Window(start=self.line.timestamp, end=self.line.timestamp)


class Watch:
    def __init__(self, net: Net, onset: Window | None, *, recovered: float = 0, is_dated: bool = True) -> None:
        """`onset` is that of the harm, if the traffic was ever seen to work; unless `is_dated`, only a guess at it."""
        self.net, self.case, self.onset, self.is_dated = net, net.case, onset, is_dated
        self._slack = LIMITS.slack if is_dated else LIMITS.lead
        scope = self.case.scope
        self.began = onset.start if onset else scope.noticed
        self.noticed, self.end = scope.noticed, scope.window.end
        past = max((earlier.end for earlier in scope.earlier if earlier.end < self.began), default=0)
        self.calm = max(past, recovered, self.began - _BEFORE) if onset else 0.0  # since when all was well

    def signals(self, entity: str, role: str, port: str | None = None) -> list[Signal]:
        own = self.case.seen.signals.get(entity, ())
        return [s for s in own if s.role == role and (not port or port_key(s.port) == port_key(port))]

    def at(self, end: End, role: str) -> list[Signal]:
        return self.signals(end.entity, role, end.port) if end.port else []

    def is_live(self, signal: Signal) -> bool:
        return bool(signal.times[-1] >= min(self.end - 3 * signal.step, max(self.noticed, self.began + signal.step)))

    def usual(self, signal: Signal) -> Array:
        return signal.values[(signal.times > self.calm) & (signal.times < self.began)]

    def lately(self, signal: Signal) -> Array:
        return signal.values[signal.times >= min(self.noticed, signal.times[-1])]

    def step(self, signal: Signal) -> Move:
        """A level or a state: its last value, and when it took that."""
        others = np.flatnonzero(signal.values != signal.values[-1])
        now = float(signal.values[-1])
        level = figure("level", now, "last", signal.times[0], signal.times[-1])
        if not len(others):
            return Move(signal, now, now, None, (level,))
        last = others[-1]
        # Counts settle in several steps, so the level before is the one of quiet time.
        usual = self.usual(signal)
        before = figure("baseline", signal.values[last], "last", signal.times[0], signal.times[last])
        before = self._usually(signal) if len(usual) and np.median(usual) != now else before
        onset = Window(start=signal.times[last], end=signal.times[last + 1])
        return Move(signal, before.value, now, onset, (before, level))

    def _usually(self, signal: Signal) -> Figure:
        times = signal.times[(signal.times > self.calm) & (signal.times < self.began)]
        return figure("baseline", np.median(self.usual(signal)), "median", times[0], times[-1])

    def down(self, signals: list[Signal]) -> Move | None:
        """The first of these states that is down now."""
        return next((self.step(s) for s in signals if self.is_live(s) and s.values[-1] <= 0), None)

    def vanished(self, signal: Signal) -> Move | None:
        """A series that was up, and has ended."""
        last, level = float(signal.times[-1]), float(signal.values[-1])
        if self.is_live(signal) or level <= 0:
            return None
        return Move(signal, level, math.nan, Window(start=last, end=last + signal.step))

    def mtu(self, end: End) -> tuple[int | None, Move | None, Line | None]:
        """As it is configured, or else as it is measured."""
        setting, move = self.net.setting(end, "mtu"), next(map(self.step, self.at(end, "mtu")), None)
        return int(setting.value) if setting else int(move.now) if move else None, move, line_of(setting)

    def rule_counters(self, entity: str, drop: Drop) -> list[Signal]:
        """The device's counters of denied packets, less those whose labels name another of its filters."""
        if drop.filter.is_nftables and "counter" not in drop.line.text:
            return []
        others = {one.name.split()[-1] for one in self.net.devices[entity].filters} - {drop.filter.name.split()[-1]}
        counters = [*self.signals(entity, "denied"), *(s for s in self.signals(entity, "drops") if "chain" in s.labels)]
        return [signal for signal in counters if others.isdisjoint(signal.labels.values())]

    def stepped(self, signals: list[Signal], direction: int) -> Move | None:
        """The first of these levels that went that way with the harm, and stayed."""
        moves = (self.step(signal) for signal in signals if self.is_live(signal))
        return next((m for m in moves if (m.now - m.before) * direction > 0 and self.is_new(m.onset)), None)

    def rise(self, signals: list[Signal]) -> Move | None:
        """Of these rates, the one that rose most with the harm."""
        moves = []
        for signal in filter(self.is_live, signals):
            usual, lately = self.usual(signal), self.lately(signal)
            before, now = float(np.median(usual)) if len(usual) else 0.0, float(lately.mean())
            is_high = signal.values > 2 * before
            if now > 3 * before and (lately > 2 * before).mean() >= LIMITS.most:
                first = signal.times[is_high & (signal.times >= min(self.began, signal.times[-1]))][0]
                onset = Window(start=first - signal.step, end=first) if len(usual) else None
                level = figure("level", now, "mean", signal.times[-len(lately)], signal.times[-1])
                moves.append(Move(signal, before, now, onset, (self._usually(signal), level) if onset else (level,)))
        return max(moves, key=lambda move: move.now - move.before, default=None)

    def is_new(self, onset: Window | None) -> bool:
        """Whether something that began then could have set the harm off. A session may outlive its fault a while."""
        if not onset or not self.onset:
            return False
        return onset.end >= self._near and onset.start <= self.onset.end + LIMITS.slack

    def is_old(self, move: Move | None) -> bool:
        """Whether it was so while the traffic still passed."""
        return bool(move and self.onset) and not (move and move.onset and move.onset.end >= self._near)

    def is_past(self, change: Change) -> bool:
        return self.onset is not None and change.timestamp < self._near

    @property
    def _near(self) -> float:
        return max(self.began - LIMITS.lead, self.calm)

    def lines(self, entity: str, roles: Collection[str], about: Callable[[str], object] = bool) -> list[Said]:
        """Its lines with one of the roles since the harm was near, the earliest first."""
        since = max(self.calm, self.began - self._slack) if self.onset else 0
        templates = (t for t in self.case.seen.templates.get(entity, ()) if not set(roles).isdisjoint(t.tags))
        found = (
            Said(t, line) for t in templates for line in t.lines if line.timestamp >= since and about(line.message)
        )
        return sorted(found, key=lambda one: one.line.timestamp)

    def made(self, entity: str, line: Line | None) -> Change | None:
        """The latest change that wrote this line of the device's configuration."""
        wanted = _plain(line.text) if line else None
        before_secret = wanted.partition("...")[0] if wanted and "..." in wanted else None

        def is_it(text: str) -> bool:
            return _plain(text) == wanted or bool(before_secret and _plain(text).startswith(before_secret))

        def is_there(change: Change) -> bool:
            """The same line stands under many ports."""
            ports = re.findall(r"(?m)^[ +-]?interface (\S+)", change.diff or "")
            return (
                not ports
                or not line
                or not line.under
                or not line.under[0].startswith("interface")
                or (line.under[0].split()[-1] in ports or self.is_timely(change))
            )

        found = (c for c in self._changes(entity) if any(map(is_it, edited_lines(c.diff or "")[1])) and is_there(c))
        return next(found, None) if line else None

    def changed(self, entity: str, roles: Collection[str], about: Callable[[str], object] = bool) -> Change | None:
        """The one change of that kind, or of any, with which the harm began."""
        found = [
            change
            for change in self._changes(entity)
            if self.is_timely(change) and (not roles or not set(roles).isdisjoint(self.case.change_roles(change)))
            if about("\n".join(sorted(frozenset.union(*edited_lines(change.diff or "")))) or change.summary)
        ]
        return found[0] if len(found) == 1 else None

    def is_timely(self, change: Change) -> bool:
        return self.onset is not None and self.began - LIMITS.change_lead <= change.timestamp <= self.onset.end + 1

    def _changes(self, entity: str) -> Iterator[Change]:
        own = [change for change in self.case.seen.changes if change.entity == entity]
        return (change for change in reversed(own) if not is_undone(change, own))

    def measured(self, entity: str, move: Move, message: Message | None = None) -> Proof:
        """The move as evidence about the entity, whoever reports it."""
        signal, query = move.signal, move.signal.formula
        levels = {"before": Amount(move.before, signal.unit), "now": Amount(move.now, signal.unit)}
        where = {"observer": signal.observer, "name": signal.name}
        if math.isnan(move.now):
            message, query = said("net.vanished", onset=move.onset, **where), until_it_ends(signal)
        elif not message and move.onset:
            message = said("net.moved", onset=move.onset, **where, **levels)
        elif not message and move.figures[-1].statistic == "mean":
            message = said("net.averages", since=move.figures[-1].window.start, **where, **levels)
        elif not message:
            message = said("net.stands", **where, **levels)
        values = {"baseline": move.before, "level": 0 if math.isnan(move.now) else move.now}
        proof = Proof("holds", entity, "metrics", message, signal.name, (), (signal.key,), values)
        return replace(proof, witness=signal.observer).shown_by(query, *move.figures)

    def quoted(self, entity: str, found: list[Said], most: int = 2) -> list[Proof]:
        """The first line of each kind, as evidence about the entity."""
        firsts = {one.template.key: one for one in reversed(found)}
        proofs = []
        for template, line in [one for one in found if one in firsts.values()][:most]:
            tally = self.case.seen.tallies.get(template.pattern)
            query, link = log_queries.listing(tally.count, self.case.scope.window) if tally else ("", None)
            message = said("net.logged", observer=line.entity, line=line.message, at=line.timestamp)
            query = query or " ".join(template.pattern.words)
            proofs.append(
                Proof("holds", entity, "logs", message, query, samples=(line.message,), link=link, witness=line.entity)
            )
        return proofs


def naming(word: object) -> Callable[[str], object]:
    """Tells whether a text holds this port or address, and not a longer one."""
    return re.compile(rf"(?<![\w./-]){re.escape(str(word))}(?![\w/]|\.\d)").search


def prefixes_in(text: str) -> list[Prefix]:
    return [prefix_of(found) for found in _PREFIX.findall(text)]


def _plain(text: str) -> str:
    return " ".join(_COUNTED.sub("", text).split())
