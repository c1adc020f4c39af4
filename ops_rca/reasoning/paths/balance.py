"""Packets are conserved: what one end sends the other receives, and what enters a router leaves it."""

import re
from typing import NamedTuple

import numpy as np

from ops_rca.knowledge.roles import words_in
from ops_rca.model.figure import Figure, figure
from ops_rca.model.message import Message, said
from ops_rca.reasoning.paths.net import End
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.proof import Proof
from ops_rca.signals.series import Array, Signal
from ops_rca_connectors.prometheus.formulas import Formula, formula, side_by_side, summed

_INWARD = re.compile(r"(?:^|_)(?:in|rx|receive|received)(?:_|$)")
_LEAST_SHARE = 0.02
_LEAST_COUNT = 10
_BEYOND_NOISE = 4  # times what the balance swung by in quiet time, as two counters are never read at the same instant


class Shortfall(NamedTuple):
    share: float
    rate: float
    signals: tuple[Signal, ...]
    query: Formula
    figures: tuple[Figure, ...]
    is_net: bool  # of a difference that was there in quiet time too

    def proof(self, entity: str, message: Message) -> Proof:
        message = said("net.beyond_usual", what=message) if self.is_net else message
        drawn, values = tuple(signal.key for signal in self.signals[:2]), {"share": self.share}
        proof = Proof("holds", entity, "metrics", message, self.signals[0].name, signals=drawn, values=values)
        return proof.shown_by(self.query, *self.figures)


def counters(watch: Watch, entity: str, port: str | None, *, inward: bool, role: str = "packets") -> list[Signal]:
    """One for each port; a 64-bit counter sorts before its 32-bit twin."""
    found = [
        s for s in watch.signals(entity, role, port) if s.port and bool(_INWARD.search(words_in(s.metric))) == inward
    ]
    return list({s.port: s for s in sorted(found, key=lambda s: s.metric, reverse=True)}.values())


def lost_on_cable(sender: End, receiver: End, watch: Watch, *, in_bytes: bool = False) -> Shortfall | None:
    """In packets, where they are counted."""
    for role in ("packets", "link_traffic")[in_bytes:] if sender.port and receiver.port else ():
        sent = counters(watch, *sender, inward=False, role=role)
        got = counters(watch, *receiver, inward=True, role=role)
        if sent and got:
            return _shortfall(sent, got, watch, least=1 if role == "packets" else 1500)
    return None


def counts_packets(entity: str, watch: Watch) -> bool:
    return bool(counters(watch, entity, None, inward=True)[1:])


def lost_inside(entity: str, watch: Watch) -> Shortfall | None:
    if not counts_packets(entity, watch):
        return None
    return _shortfall(counters(watch, entity, None, inward=True), counters(watch, entity, None, inward=False), watch)


def _shortfall(given: list[Signal], passed: list[Signal], watch: Watch, least: int = 1) -> Shortfall | None:
    """What has gone missing since the harm began, and still does, beyond what always did."""
    signals = (*given, *passed)
    if not passed or not all(map(watch.is_live, signals)):
        return None
    first, last = max(watch.calm, *(s.times[0] for s in signals)), min(s.times[-1] for s in signals)
    began = max(watch.began, first) if watch.onset else first
    if last - began < 3 * given[0].step:
        return None
    quiet = np.linspace(first, began, 60)
    since = np.array([began, (began + last) / 2, last])
    usual = _total(given, quiet) - _total(passed, quiet)
    drift = (usual[-1] - usual[0]) / (began - first) if began > first else 0.0
    noise = float(np.ptp(usual - drift * (quiet - first)))
    sent = np.diff(_total(given, since))
    lost = sent - np.diff(_total(passed, since)) - drift * np.diff(since)
    share = float(lost.sum() / max(sent.sum(), 1))
    is_lasting = bool((lost > np.maximum(noise, sent * _LEAST_SHARE / 2)).all())
    if not is_lasting or share < _LEAST_SHARE or lost.sum() < max(_BEYOND_NOISE * noise, _LEAST_COUNT * least):
        return None
    busiest = sorted(signals, key=lambda signal: -float(watch.lately(signal).mean()))
    share, rate = min(share, 1), float(lost.sum() / (last - began))
    offered, arrived = (summed([(one.own or one).formula for one in side]) for side in (given, passed))
    missing = formula(f"{{}} - {{}} {'-' if drift >= 0 else '+'} {abs(drift):.4g}", offered, arrived)
    span = began + given[0].step, last  # a rate is stamped at the end of its interval
    figures = (
        figure("share", share, "mean", *span, part="lost", per="sent"),
        figure("rate", rate, "mean", *span, part="lost"),
    )
    query = side_by_side({"lost": missing, "sent": offered})
    return Shortfall(share, rate, tuple(busiest), query, figures, abs(drift) > _LEAST_SHARE * rate)


def _total(signals: list[Signal], times: Array) -> Array:
    def counted(signal: Signal) -> Array:
        amounts = signal.values * np.diff(signal.times, prepend=signal.times[0])
        return np.asarray(np.interp(times, signal.times, np.cumsum(amounts)))

    return np.asarray(np.sum([counted(signal) for signal in signals], axis=0))
