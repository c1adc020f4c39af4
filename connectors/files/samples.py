"""Every series of a file in two flat arrays."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ops_rca_connectors.files import limits

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class SeriesKey(NamedTuple):
    entity: str
    metric: str
    labels: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, entity: str, metric: str, labels: Mapping[str, str]) -> "SeriesKey":
        """An empty label is no label."""
        return cls(
            entity, metric, tuple(sorted((name, text) for name, value in labels.items() if (text := value.strip())))
        )


def microseconds(seconds: Floats) -> Indices:
    return np.rint(seconds * 1e6).astype(np.int64)


@dataclass(frozen=True)
class Samples:
    """Series `i` is `times[offsets[i]:offsets[i + 1]]`, ascending and never empty. Keys are sorted."""

    keys: list[SeriesKey]
    offsets: Indices
    times: Floats
    values: Floats

    @cached_property
    def by_entity(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for index, key in enumerate(self.keys):
            groups.setdefault(key.entity, []).append(index)
        return groups

    def of(self, key: SeriesKey) -> tuple[Floats, Floats]:
        """Times and values; none for an unknown series."""
        index = bisect_left(self.keys, key)
        part = slice(*self.offsets[index : index + 2]) if self.keys[index : index + 1] == [key] else slice(0)
        return self.times[part], self.values[part]

    def bisect(self, series: Indices, moment: float, *, after: bool = False) -> Indices:
        """In each series, the place of the first sample at the moment or later (`after`: strictly later)."""
        low, high = self.offsets[series], self.offsets[series + 1]
        while (open_ := low < high).any():
            middle = (low + high) // 2
            times = self.times[np.minimum(middle, len(self.times) - 1)]
            early = open_ & (times <= moment if after else times < moment)
            low, high = np.where(early, middle + 1, low), np.where(early, high, middle)
        return low


class SampleCollector:
    """Takes samples in any order, chunk by chunk."""

    def __init__(self) -> None:
        self._numbers: dict[SeriesKey, int] = {}
        self._chunks: list[tuple[NDArray[np.int32], Floats, Floats]] = []

    def number(self, key: SeriesKey, place: object) -> int:
        number = self._numbers.setdefault(key, len(self._numbers))
        if number >= limits.SERIES:
            raise limits.too_many(place, "series", limits.SERIES)
        return number

    def add(self, series: NDArray[np.int32], times: Floats, values: Floats) -> None:
        order = np.argsort(series, kind="stable")
        self._chunks.append((series[order], times[order], values[order]))

    def finish(self, renaming: Callable[[Iterable[str]], dict[str, str]]) -> tuple[Samples, list[SeriesKey]]:
        """The samples without repeats, and the series of each sample that was dropped for contradicting another."""
        counts = np.zeros(len(self._numbers), dtype=np.int64)
        for series, _, _ in self._chunks:
            counts += np.bincount(series, minlength=len(counts))
        names = renaming({key.entity for key in self._numbers})
        listed = sorted(
            (SeriesKey(names.get(key.entity, key.entity), key.metric, key.labels), number)
            for key, number in self._numbers.items()
            if counts[number]
        )
        keys, numbers = [key for key, _ in listed], np.array([number for _, number in listed], dtype=np.int64)
        offsets = np.concatenate(([0], np.cumsum(counts[numbers])))
        free = np.zeros_like(counts)
        free[numbers] = offsets[:-1]
        times, values = np.empty(offsets[-1]), np.empty(offsets[-1])
        # Each chunk goes straight to its place and is then let go, which a global sort could not do.
        self._chunks.reverse()
        while self._chunks:
            series, chunk_times, chunk_values = self._chunks.pop()
            sizes = np.bincount(series, minlength=len(counts))
            places = np.repeat(free - (np.cumsum(sizes) - sizes), sizes) + np.arange(len(series))
            times[places], values[places] = chunk_times, chunk_values
            free += sizes
        return _in_order(Samples(keys, offsets, times, values))


def _in_order(samples: Samples) -> tuple[Samples, list[SeriesKey]]:
    times, values, offsets = samples.times, samples.values, samples.offsets
    backwards = times[1:] <= times[:-1]
    backwards[offsets[1:-1] - 1] = False
    if not backwards.any():
        return samples, []
    for index in np.flatnonzero(np.logical_or.reduceat(np.append(backwards, False), offsets[:-1])):
        part = slice(offsets[index], offsets[index + 1])
        order = np.lexsort((values[part], times[part]))  # by value too, so that the order of rows decides nothing
        times[part], values[part] = times[part][order], values[part][order]
    repeated = np.concatenate(([False], times[1:] == times[:-1]))
    repeated[offsets[:-1]] = False
    places = np.flatnonzero(repeated)
    clashes = places[(values[places] != values[places - 1]) & ~np.isnan(values[places])]
    clashing = [samples.keys[index] for index in np.searchsorted(offsets, clashes, side="right") - 1]
    return Samples(
        samples.keys, offsets - np.searchsorted(places, offsets), times[~repeated], values[~repeated]
    ), clashing
