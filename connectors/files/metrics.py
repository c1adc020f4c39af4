"""Answer metric queries from files."""

import numpy as np

from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.formats.metric_rows import load_metrics
from ops_rca_connectors.files.movers import movers
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.files.samples import Floats, Samples
from ops_rca_connectors.query import Inventory, Movers, Query, Series, Window
from ops_rca_connectors.reading import Reading, TimeSeries


def open_metrics(paths: Paths, options: ReadOptions = DEFAULTS) -> "MetricFiles":
    return MetricFiles(*load_metrics(paths, options))


class MetricFiles(FileConnector):
    kind = "metrics"

    def __init__(self, origin: Origin, samples: Samples) -> None:
        super().__init__(origin)
        self.samples = samples
        # Readings are views of these arrays.
        samples.times.flags.writeable = samples.values.flags.writeable = False
        if samples.keys:
            self.span = Window(start=samples.times.min(), end=samples.times.max())

    def read(self, query: Query) -> Reading:
        match query:
            case Inventory(of="metrics"):
                names = list(dict.fromkeys(self.samples.keys[index].entity for index, _ in self._within(query.window)))
                gaps = self._unseen(query.window) + self._over(len(names), query.limit, "entities")
                return self._answer(query, bool(names), gaps, entities=names[: query.limit])
            case Movers():
                names = movers(self.samples, query.window, query.split)[: query.limit]
                return self._answer(query, bool(names), self._unseen(query.window), entities=names)
            case Series():
                return self._series(query)
        return super().read(query)

    def _within(self, window: Window, among: list[int] | None = None) -> list[tuple[int, slice]]:
        series = np.arange(len(self.samples.keys)) if among is None else np.array(among, dtype=np.int64)
        lows, highs = self.samples.bisect(series, window.start), self.samples.bisect(series, window.end, after=True)
        ranges = zip(series.tolist(), lows.tolist(), highs.tolist(), strict=True)
        return [(index, slice(low, high)) for index, low, high in ranges if high > low]

    def _series(self, query: Series) -> Reading:
        keys, by_entity, wanted = self.samples.keys, self.samples.by_entity, set(query.metrics)
        found: dict[str, list[tuple[int, slice]]] = {entity: [] for entity in query.entities}
        among = [i for entity in found for i in by_entity.get(entity, ()) if not wanted or keys[i].metric in wanted]
        for index, part in self._within(query.window, among):
            found[keys[index].entity].append((index, part))
        gaps = self._unseen(query.window, query.entities, by_entity)
        series = []
        for entity, members in found.items():
            gaps += self._over(len(members), query.limit, f"series of {entity}", entity)
            series += [self._one(index, part, query.step) for index, part in members[: query.limit]]
        return self._answer(query, bool(series), gaps, series=series, native=grep(self.origin.files, ()))

    def _one(self, index: int, part: slice, step: float | None) -> TimeSeries:
        entity, metric, labels = self.samples.keys[index]
        times, values = self.samples.times[part], self.samples.values[part]
        if step:
            times, values = thinned(times, values, step)
        native = grep(self.origin.files, (entity, metric, *(value for _, value in labels)))
        return TimeSeries(entity=entity, metric=metric, labels=dict(labels), times=times, values=values, native=native)


def thinned(times: Floats, values: Floats, step: float) -> tuple[Floats, Floats]:
    """One sample a step. Both sides of a counter's reset are kept too, or its increase would come out wrong."""
    if len(times) < 3 or (times[-1] - times[0]) / (len(times) - 1) * 1.5 > step:
        return times, values
    keep = np.append(np.diff(np.floor(times / step)) > 0, True)
    keep[0] = True
    known = np.flatnonzero(np.isfinite(values))
    changes = np.diff(values[known])
    falls = np.flatnonzero(changes < 0)
    if len(falls) <= max(1, (changes > 0).sum() // 10):
        keep[known[falls]] = keep[known[falls + 1]] = True
    return times[keep], values[keep]
