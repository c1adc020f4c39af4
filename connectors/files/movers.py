"""Rank entities by how far their series moved. It only picks where to look; findings are made elsewhere."""

import numpy as np

from ops_rca_connectors.files.samples import Floats, Indices, Samples
from ops_rca_connectors.query import Window

POINTS = 41  # taken evenly from each side of the split, so that the cost does not grow with the window
BATCH = 10_000
CAP = 50.0
CAME_OR_WENT = 6.0


def movers(samples: Samples, window: Window, split: float) -> list[str]:
    """Entities with samples in the window, most shifted first."""
    count = len(samples.keys)
    scores = np.zeros(count)
    for first in range(0, count, BATCH):
        series = np.arange(first, min(first + BATCH, count))
        scores[series] = _scores(samples, series, window, split)
    ranked = []
    for entity, members in samples.by_entity.items():
        best = np.sort(scores[members])[::-1][:3]
        if best[0] >= 0:
            ranked.append((-float(np.log1p(best.clip(0)) @ np.array([1, 0.5, 0.25])[: len(best)]), entity))
    return [entity for _, entity in sorted(ranked)]


def _scores(samples: Samples, series: Indices, window: Window, split: float) -> Floats:
    """The shift of each series in units of its own spread; -1 without samples in the window."""
    low, high = samples.bisect(series, window.start), samples.bisect(series, window.end, after=True)
    middle = samples.bisect(series, split).clip(low, high)
    with np.errstate(all="ignore"):
        before, rate_before = _points(samples, low, middle)
        after, _ = _points(samples, middle, high)
        _, rate_after = _points(samples, np.maximum(middle - 1, low), high)
        rates = np.hstack((rate_before, rate_after))
        rises, falls = (rates > 0).sum(axis=1), (rates < 0).sum(axis=1)
        counter = ((rises >= 2) & (falls <= np.minimum(rises // 5, 2)))[:, None]
        before = np.where(counter, np.where(rate_before < 0, np.nan, rate_before), before)
        after = np.where(counter, np.where(rate_after < 0, np.nan, rate_after), after)
        floor, usual, ceiling = _quantiles(before, (0.1, 0.5, 0.9))
        lower, upper = _quantiles(after, (0.25, 0.75))
        shift = np.maximum(upper - ceiling, floor - lower).clip(0)
        spread = np.maximum((ceiling - floor) / 2.5, 0.05 * np.abs(usual))
        scores = np.minimum(shift / np.maximum(spread, shift / CAP), CAP)
    appeared = np.isnan(usual) & (np.abs(upper) > 0)
    vanished = (middle == high) & (middle - low >= 3)
    scores = np.where(appeared | vanished, CAME_OR_WENT, np.nan_to_num(scores))
    return np.where(high > low, scores, -1.0)


def _points(samples: Samples, low: Indices, high: Indices) -> tuple[Floats, Floats]:
    """Evenly picked values of each range, and the rate of change up to each; NaN where there is none."""
    places = low[:, None] + np.rint(np.linspace(0, 1, POINTS) * (high - low - 1).clip(0)[:, None]).astype(np.int64)
    places = places.clip(0, len(samples.times) - 1)
    values = samples.values[places]
    values[(high <= low)[:, None] | ~np.isfinite(values)] = np.nan
    return values, np.diff(values, prepend=np.nan) / np.diff(samples.times[places], prepend=np.nan)


def _quantiles(rows: Floats, levels: tuple[float, ...]) -> list[Floats]:
    # np.nanquantile loops over the rows in Python.
    ordered = np.sort(rows, axis=1)
    last = ((~np.isnan(rows)).sum(axis=1) - 1).clip(0)
    return [ordered[np.arange(len(rows)), np.rint(last * level).astype(np.int64)] for level in levels]
