"""Tell quiet time from the episode, and find the stretch of samples that belongs to the episode."""

import numpy as np
from numpy.typing import NDArray

from ops_rca.model.finding import Scope
from ops_rca.signals.series import Array

Mask = NDArray[np.bool_]
MIN_BASELINE = 3  # samples
BREAK = 8.0  # a log-likelihood: calm that is this unlikely within a stretch ends it
_LOOK_BACK = 600.0  # seconds before the episode in which a trigger may have come and gone


def quiet(times: Array, scope: Scope) -> Mask:
    mask = times < scope.began
    for past in scope.earlier:
        mask &= (times < past.start) | (times > past.end)
    # A series that has little else can still be compared with the time before the alert.
    return mask if mask.sum() >= 2 * MIN_BASELINE else times < scope.noticed


def reference(is_quiet: Mask, scope: Scope) -> NDArray[np.intp]:
    """The first part of the quiet time: a cause comes before the episode, and must not be its own baseline."""
    places = np.flatnonzero(is_quiet)
    return places[: max(int(len(places) * scope.calm_share), min(len(places), 6))]


def searched_from(scope: Scope) -> tuple[float, float, float]:
    """Since when a stretch is part of the episode, since when it may be its trigger, and how far back it can reach."""
    floor = max((past.end for past in scope.earlier), default=scope.window.start)
    look_back = min(_LOOK_BACK, (scope.began - scope.window.start) / 3)
    return max(scope.began - scope.grace, floor), max(scope.began - look_back, floor), floor


def best_stretch(gains: Array, first: int) -> tuple[int, int] | None:
    """The first and last index of the stretch, beginning at `first` or later, with the largest positive sum."""
    totals = np.concatenate([[0.0], np.cumsum(gains[first:])])
    best = totals - np.minimum.accumulate(totals)
    stop = int(np.argmax(best))
    if best[stop] <= 0:
        return None
    return first + stop - int(np.argmin(totals[stop::-1])), first + stop - 1


def extended_back(gains: Array, first: int, floor: int) -> int:
    """Where the stretch really begins. It reaches back as long as no calm in between is too long for it."""
    totals = np.concatenate([[0.0], np.cumsum(gains[floor:first][::-1])])
    broken = np.flatnonzero(np.maximum.accumulate(totals) - totals > BREAK)
    return first - int(np.argmax(totals[: broken[0] if len(broken) else None]))
