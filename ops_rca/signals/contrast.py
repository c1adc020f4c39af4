"""Compare requests since the episode began with those of the same kind in quiet time."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from statistics import median
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Scope
from ops_rca.signals.series import Array
from ops_rca.signals.stretches import quiet, reference
from ops_rca_connectors.query import Window

Item = TypeVar("Item")
LEAST = 3  # requests of a kind, in quiet time and since
_SURPRISE = 7.0  # a log-likelihood ratio that some kind of some service reaches by luck
_LEAST_SHARE = 0.05
_SLOW = 2.0  # times what nine in ten took in quiet time


class Sample(NamedTuple, Generic[Item]):
    at: float
    kind: Hashable  # only like is compared with like
    value: float
    item: Item
    trace: str  # what one request makes many calls for counts once


@dataclass(frozen=True)
class Contrast(Generic[Item]):
    odd: list[Sample[Item]]  # since the episode began
    among: int
    usual: dict[Hashable, float]  # the median of each kind in quiet time
    odd_before: int
    before: int
    onset: Window
    ended: float | None
    weight: float = 1  # the share of odd ones over the whole episode, of which `odd` may be only a burst
    follows_a_calm: bool = False  # an earlier spell was over before this one
    is_exact: bool = False  # its share is of all requests, and `odd` are only examples

    @property
    def share(self) -> float:
        return len(self.odd) / self.among - self.odd_before / max(self.before, 1)

    @property
    def kind(self) -> Hashable:
        """That which adds most."""
        added: Counter[Hashable] = Counter()
        for one in self.odd:
            added[one.kind] += abs(one.value - self.usual[one.kind])  # type: ignore[assignment]
        return added.most_common(1)[0][0]

    @property
    def typical(self) -> Sample[Item]:
        kind = self.kind
        alike = sorted((one for one in self.odd if one.kind == kind), key=lambda one: (one.value, one.at))
        return alike[len(alike) // 2]

    @property
    def added(self) -> float:
        return median(one.value - self.usual[one.kind] for one in self.odd)


def slower(samples: Iterable[Sample[Item]], scope: Scope) -> Contrast[Item] | None:
    """All kinds together, or else the one that is plainly slow: a rare route is lost among the others."""

    def bound(usual: list[float]) -> float:
        return max(_SLOW * _high(usual), _high(usual) + LIMITS.felt_delay)

    given, by_kind = list(samples), defaultdict(list)
    if not _reach(given, LIMITS.felt_delay):
        return None
    for one in given:
        by_kind[one.kind].append(one)
    kinds = (alike for alike in by_kind.values() if len(by_kind) > 1 and len(alike) > 2 * LEAST)
    alone = (contrast(alike, scope, bound) for alike in kinds if _reach(alike, LIMITS.felt_delay))
    return contrast(given, scope, bound) or next((one for one in alone if one and one.weight >= LIMITS.most), None)


def more(samples: Iterable[Sample[Item]], scope: Scope) -> Contrast[Item] | None:
    """For a count: at least twice as many as nearly any request had."""
    return contrast(samples, scope, lambda usual: 2 * max(_high(usual), 1) - 0.5)


def oftener(samples: Iterable[Sample[Item]], scope: Scope) -> Contrast[Item] | None:
    """For what happens or does not, as 1 or 0."""
    given = list(samples)
    return contrast(given, scope, lambda _: 0.5) if _reach(given, 0.5) else None


def _reach(samples: list[Sample[Item]], least: float) -> bool:
    """Whether enough of them could be odd at all. Most services are well, and need no comparing."""
    return sum(one.value > least for one in samples) >= LEAST


def _high(values: list[float]) -> float:
    return sorted(values)[round(0.9 * (len(values) - 1))]


def calm_among(times: Array, scope: Scope) -> NDArray[np.intp]:
    """A cause comes before the episode, so the last of quiet time may be part of it, unless it is all that there is."""
    is_quiet = quiet(times, scope)
    is_short = is_quiet.sum() <= 20 * LEAST or np.ptp(times[is_quiet]) < LIMITS.lead
    return np.flatnonzero(is_quiet) if is_short else reference(is_quiet, scope)


def contrast(
    samples: Iterable[Sample[Item]], scope: Scope, bound: Callable[[list[float]], float]
) -> Contrast[Item] | None:
    """`bound` gives the value above which a request is odd, from those of its kind in quiet time."""
    ordered = sorted(samples, key=lambda one: one.at)
    calm = calm_among(np.array([one.at for one in ordered]), scope)
    values = defaultdict(list)
    for index in calm:
        values[ordered[index].kind].append(ordered[index].value)
    bounds = {kind: bound(usual) for kind, usual in values.items() if len(usual) >= LEAST}
    before = [ordered[index].value > bounds[ordered[index].kind] for index in calm if ordered[index].kind in bounds]
    later = [one for one in ordered[calm[-1] + 1 :] if one.kind in bounds] if bounds else []
    later = [one for one in later if all(not past.start <= one.at <= past.end for past in scope.earlier)]
    is_odd = np.array([one.value > bounds[one.kind] for one in later], dtype=bool)
    recent = np.array([one.at >= scope.began for one in later], dtype=bool)
    count, among, rate = int((is_odd & recent).sum()), int(recent.sum()), (sum(before) + 0.5) / (len(before) + 1)
    traces = len({one.trace for one, flag in zip(later, is_odd & recent, strict=True) if flag})
    if traces < LEAST or count < among * max(_LEAST_SHARE, 2.5 * rate):
        return None
    if _surprise(count, among, rate) * traces / count < _SURPRISE:
        return None
    often = min(count / among, 0.95)
    gains = np.where(is_odd, math.log(often / rate), math.log((1 - often) / (1 - rate)))
    # A calm too long for chance parts two spells. The one that is asked about is that at, or nearest, the alert.
    places = np.flatnonzero(is_odd)
    spells = np.split(places, np.flatnonzero((np.diff(places) - 1) * math.log(1 - often) < -2 * _SURPRISE) + 1)
    spells = [one for one in spells if len(one) >= LEAST] or [places]
    spell = next((one for one in spells if later[one[-1]].at >= scope.noticed), spells[-1])
    # It began where the odd ones start to outweigh the others.
    totals = np.concatenate([[0.0], np.cumsum(gains[spell[0] : spell[-1] + 1])])
    first, last = (
        int(spell[0] + np.argmin(totals[: np.argmax(totals - np.minimum.accumulate(totals)) + 1])),
        spell[-1] + 1,
    )
    is_over = -gains[last:].sum() >= _SURPRISE
    stop = last if is_over else len(later)
    odd = [one for one, flag in zip(later[first:stop], is_odd[first:stop], strict=True) if flag]
    return Contrast(
        odd,
        stop - first,
        {kind: median(usual) for kind, usual in values.items()},
        sum(before),
        len(before),
        Window(start=later[first - 1].at if first else ordered[calm[-1]].at, end=later[first].at),
        later[last - 1].at if is_over else None,
        max(count / among, len(odd) / (stop - first) if later[first].at <= scope.noticed and not is_over else 0),
        follows_a_calm=spell is not spells[0],
    )


def _surprise(count: int, among: int, rate: float) -> float:
    share = count / among
    rest = (among - count) * math.log((1 - share) / (1 - rate)) if share < 1 else 0.0
    return count * math.log(share / rate) + rest
