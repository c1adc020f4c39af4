"""Read one entity's series: raw where that is affordable, thinned or aggregated by the server where it is not."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ops_rca_connectors.prometheus.api import Api, Row
from ops_rca_connectors.prometheus.catalog import Member, MetricCatalog
from ops_rca_connectors.prometheus.metric_types import MetricTypes
from ops_rca_connectors.prometheus.naming import HOST_LABELS, MESH_LABELS, WORKLOAD_LABELS
from ops_rca_connectors.prometheus.promql import by, duration, equal_to, one_of, selector, whole
from ops_rca_connectors.query import Series, Window
from ops_rca_connectors.reading import TimeSeries

POINTS_PER_REQUEST = 150_000  # decoded JSON takes about 150 bytes a point
MIN_POINTS, MAX_POINTS = 120, 10_000  # per series; the server refuses more than 11,000
WIDE, WORTH_AGGREGATING = 500, 50  # series of one metric
MAX_AGGREGATED = 20

# An aggregate keeps what tells a bad member or outcome from a good one, and gives up the later groups first.
_KEPT = (
    re.compile(r"le|quantile|client|server|reporter|(?:.*_)?(?:code|status|result|outcome|state|mode)"),
    re.compile(r"(?:.*_)?(?:node|zone|region|version|revision|track)(?:_name)?"),
    re.compile(r"queue|topic|consumergroup|device|interface|if(?:Name|Descr)|datname|peer|target|destination_workload"),
    re.compile(r"(?:.*_)?pod(?:_name)?|instance|host(?:name)?"),
)
_ABOUT_THE_SCRAPE = re.compile(r"ALERTS.*|scrape_.*|promhttp_.*")
_RUNTIME = re.compile(r"(?:go|python|erlang|nodejs)_.*|.*_(?:created|bucket)")


class Part(NamedTuple):
    """The series of one metric under one selector."""

    member: Member
    metric: str
    width: int
    kept: tuple[str, ...] | None = None  # the labels to aggregate by

    @property
    def selector(self) -> str:
        return selector(self.member.matchers, self.metric)


@dataclass
class EntityReader:
    api: Api
    catalog: MetricCatalog
    types: MetricTypes
    query: Series
    entity: str
    max_points: int
    link: Callable[[str, Window], str | None]

    def census(self) -> list[Part]:
        parts = []
        for member in self.catalog.members.get(self.entity, ()):
            named = [one_of("__name__", self.query.metrics)] if self.query.metrics else []
            expression = f"count by (__name__) ({self._seen(selector([*member.matchers, *named]))})"
            for row in self.api.instant(expression, self.query.window.end):
                metric = row["metric"]["__name__"]
                if member.owns(metric) and (named or not _ABOUT_THE_SCRAPE.fullmatch(metric)):
                    parts.append(Part(member, metric, int(float(row["value"][1]))))
        return sorted(parts, key=lambda part: part.metric)

    def is_alive(self) -> bool:
        """Whether the entity has any sample in the window, of whatever metric."""
        chosen = (selector(member.matchers) for member in self.catalog.members.get(self.entity, ()))
        return any(self.api.instant(f"count({self._seen(one)})", self.query.window.end) for one in chosen)

    def narrowed(self, parts: list[Part], limit: int) -> list[Part]:
        """Have the widest metrics aggregated until the entity fits its limit."""
        parts = sorted(parts, key=lambda part: -part.width)
        for index, part in enumerate(parts[:MAX_AGGREGATED]):
            crowded = sum(other.width for other in parts) > limit
            if part.width > WIDE or (crowded and part.width > WORTH_AGGREGATING):
                parts[index] = self._aggregated(part, min(WIDE, max(limit // 4, WORTH_AGGREGATING)))
        return parts

    def read(self, parts: list[Part], limit: int) -> list[TimeSeries]:
        """Over the limit, runtime statistics and wide metrics are the first to be left out."""
        chosen, room = [], limit
        for part in sorted(parts, key=lambda part: (bool(_RUNTIME.fullmatch(part.metric)), part.width, part.metric)):
            if room > 0 and part.width <= max(room, WIDE):
                chosen.append(part)
                room -= part.width
        if not chosen:
            return []
        points, step, interval = self._resolution(chosen)
        series = [item for batch in _batches(chosen, points) for item in self._plain(batch, step)]
        series += [item for part in chosen if part.kept is not None for item in self._summed(part, step, interval)]
        rank = {part.metric: place for place, part in enumerate(chosen)}
        series = sorted(series, key=lambda item: (rank.get(item.metric, 0), item.native))[:limit]
        return sorted(series, key=lambda item: (item.metric, item.native))

    def _seen(self, chosen: str) -> str:
        return f"last_over_time({chosen}{whole(self.query.window)})"

    def _aggregated(self, part: Part, target: int) -> Part:
        labels = self.api.labels(self.query.window, [part.selector])
        for depth in range(len(_KEPT), 0, -1):
            kept = tuple(
                one for one in labels if any(group.fullmatch(one.replace(".", "_")) for group in _KEPT[:depth])
            )
            rows = self.api.instant(f"count(count {by(kept)} ({self._seen(part.selector)}))", self.query.window.end)
            width = int(float(rows[0]["value"][1])) if rows else 0
            if width <= target:
                break
        return part._replace(width=width, kept=kept) if width < part.width else part

    def _resolution(self, parts: list[Part]) -> tuple[float, float | None, float]:
        """Points per series, the step (None for raw samples) and the scrape interval, from the fullest series.

        The step follows the time that the data spans, which may be minutes of a window of hours.
        """
        window, widest = self.query.window, max(parts, key=lambda part: part.width)
        fullest = self.api.instant(f"topk(1, count_over_time({widest.selector}{whole(window)}))", window.end)
        points = float(fullest[0]["value"][1]) if fullest else 1.0
        affordable = min(max(self.max_points / max(sum(part.width for part in parts), 1), MIN_POINTS), MAX_POINTS)
        needed = 1.5 * window.length / self.query.step if self.query.step else math.inf
        is_raw = points <= min(affordable, needed) or points < 3
        if is_raw and all(part.kept is None for part in parts):
            return points, None, 0.0
        one = selector(equal_to(fullest[0]["metric"]), widest.metric) if fullest else widest.selector
        rows = self.api.instant(one + whole(window), window.end)
        times = max((np.array([point[0] for point in row.get("values", ())]) for row in rows), key=len, default=())
        interval = round(float(np.median(np.diff(times))), 1) if len(times) > 2 else 60.0
        interval = max(interval, 0.1)
        if is_raw:
            return points, None, interval
        # A whole number of scrapes per step keeps rates free of beats.
        scrapes = max(
            math.ceil(points / affordable),
            math.ceil(window.length / MAX_POINTS / interval),
            math.floor((self.query.step or 0) / interval),
        )
        return points / scrapes, scrapes * interval, interval

    def _plain(self, parts: list[Part], step: float | None) -> Iterator[TimeSeries]:
        """Neither form looks back five minutes, as a bare selector would: a dead scrape stays a hole."""
        chosen = selector([one_of("__name__", (part.metric for part in parts)), *parts[0].member.matchers])
        if step:
            rows = self._stepped(f"last_over_time({chosen}[{duration(step)}])", step)
        else:
            rows = self.api.instant(chosen + whole(self.query.window), self.query.window.end)
        known: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            known[row["metric"]["__name__"]].update(row["metric"].keys() - {"__name__"})
        for row in rows:
            labels = dict(row["metric"])
            metric = labels.pop("__name__")
            if metric == "up" and self._is_a_probers(labels):
                continue
            # A label that it lacks is asked to be empty, or the query would also select the series that have it.
            native = selector(equal_to({label: labels.get(label, "") for label in sorted(known[metric])}), metric)
            native = f"last_over_time({native}[{duration(step)}])" if step else native
            yield from self._series(metric, labels, row.get("values", ()), self.types.stated(metric), native)
            for piece in ("count", "sum") if "histograms" in row else ():
                points = [(time, histogram[piece]) for time, histogram in row["histograms"]]
                yield from self._series(f"{metric}_{piece}", labels, points, "counter", f"histogram_{piece}({native})")

    def _summed(self, part: Part, step: float | None, interval: float) -> Iterator[TimeSeries]:
        """Rates come before sums, or the restart of one pod would look like a reset of all."""
        step = max(step or interval, self.query.window.length / MAX_POINTS)
        is_counter = self.types.is_counter(part.metric)

        def expression(labels: dict[str, str]) -> str:
            chosen = selector([*part.member.matchers, *equal_to(labels)], part.metric)
            if is_counter:
                return f"sum {by(part.kept or ())} (rate({chosen}[{duration(step + 2 * interval)}]))"
            return f"max {by(part.kept or ())} (last_over_time({chosen}[{duration(step + interval / 2)}]))"

        for row in self._stepped(expression({}), step):
            kind: Literal["rate"] | None = "rate" if is_counter else None
            labels, points = row["metric"], row.get("values", ())
            native = expression({label: labels.get(label, "") for label in part.kept or ()})
            yield from self._series(part.metric, labels, points, kind or self.types.stated(part.metric), native)

    def _stepped(self, expression: str, step: float) -> list[Row]:
        window = self.query.window
        steps = max(math.floor(window.length / step) - 1, 0)
        return self.api.stepped(expression, window.end - steps * step, window.end, step)

    def _series(
        self,
        metric: str,
        labels: dict[str, str],
        points: list[tuple[float, str]],
        kind: Literal["counter", "gauge", "rate"] | None,
        native: str,
    ) -> Iterator[TimeSeries]:
        window = self.query.window
        times = np.array([point[0] for point in points], dtype=np.float64)
        values = np.array([float(point[1]) for point in points], dtype=np.float64)
        inside = (times >= window.start) & (times <= window.end)
        if inside.any():
            native = self.api.spelt(native)
            yield TimeSeries(
                entity=self.entity,
                metric=metric,
                labels={label: value for label, value in labels.items() if not self._repeats_name(label, value)},
                times=times[inside],
                values=values[inside],
                type=kind,
                native=native,
                link=self.link(native, window),
            )

    def _is_a_probers(self, labels: dict[str, str]) -> bool:
        """A probe's `up` says that the prober answered, and would pass for one more replica of what it probes."""
        instance = labels.get("instance", "")
        return "://" in instance and instance in self.catalog.probers and self.entity not in self.catalog.probed_only

    def _repeats_name(self, label: str, value: str) -> bool:
        is_name = label in (*self.catalog.labels, *WORKLOAD_LABELS, *HOST_LABELS) and label not in MESH_LABELS
        return is_name and value == self.entity


def _batches(parts: list[Part], points: float) -> Iterator[list[Part]]:
    plain = [part for part in parts if part.kept is None]
    for member in dict.fromkeys(part.member for part in plain):
        batch: list[Part] = []
        for part in (part for part in plain if part.member == member):
            if batch and (part.width + sum(other.width for other in batch)) * points > POINTS_PER_REQUEST:
                yield batch
                batch = []
            batch.append(part)
        yield batch
