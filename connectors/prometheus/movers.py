"""Have the server rank entities by how far their metrics moved. It only picks where to look."""

import math
import re
from collections import defaultdict

from connectors.http import SourceError
from connectors.prometheus.api import Api
from connectors.prometheus.catalog import CALLER, SERVICE_GRAPH, Estate
from connectors.prometheus.metric_types import MetricTypes
from connectors.prometheus.promql import by, duration, selector
from connectors.query import Movers

MAX_METRICS = 60
BASELINE_SECONDS = 1800
POINTS = 12
CAP = 50
CAME_OR_WENT = 6

_PRIORITIES = tuple(
    re.compile(words, re.IGNORECASE)
    for words in (
        r"^up$|err|fail|retr|redeliver|timeout|drop|discard|lag|backlog|ready|wait|restart|mtu|oper|probe|_up$",
        r"latency|duration|request|message|connection|backends|queue|cpu|memory|carrier",
        r"",
    )
)
_USELESS = re.compile(r"ALERTS.*|(?:go|python|erlang|nodejs|scrape|promhttp|prometheus)_.*|.*_(?:bucket|created|info)")


def telling_metrics(names: list[str]) -> list[str]:
    """Those most likely to show an incident first."""
    useful = [name for name in names if not _USELESS.fullmatch(name)]
    return sorted(useful, key=lambda name: ([bool(words.search(name)) for words in _PRIORITIES].index(True), name))


def rank(api: Api, estate: Estate, types: MetricTypes, query: Movers, metrics: list[str]) -> list[str]:
    failures: list[SourceError] = []

    def scores_of(metric: str) -> list[tuple[str, float]]:
        labels = (*estate.identifying, *[CALLER] * metric.startswith(SERVICE_GRAPH))
        shift = _shift(selector(estate.base, metric), types.is_counter(metric), query)
        try:
            rows = api.instant(f"topk({query.limit}, max {by(labels)} ({shift}))", query.window.end)
        except SourceError as error:
            failures.append(error)
            return []
        owned = [(estate.entity_of(row["metric"], metric), float(row["value"][1])) for row in rows]
        return [(entity, min(score, CAP)) for entity, score in owned if entity and score >= 0]

    scores = defaultdict(list)
    for found in api.http.each(scores_of, metrics):
        for entity, score in found:
            scores[entity].append(score)
    if failures and not scores:
        raise failures[0]
    api.warnings += map(str, failures[:1])

    def total(entity: str) -> float:
        return sum(math.log1p(score) / 2**place for place, score in enumerate(sorted(scores[entity])[::-1][:3]))

    return sorted(scores, key=lambda entity: (-total(entity), entity))[: query.limit]


def _shift(chosen: str, is_counter: bool, query: Movers) -> str:
    """Each series' change of mean, in units of its earlier spread or a twentieth of its earlier mean."""
    since = max(query.window.end - query.split, 1)
    # An alert comes after the onset, so the baseline reaches well back; but short data must still get some points.
    earlier = max(min(query.split - query.window.start, max(BASELINE_SECONDS, 3 * since)), 1)
    step = max(math.ceil(since / POINTS), math.ceil(earlier / (5 * POINTS)))
    value = f"irate({chosen}[10m])" if is_counter else chosen
    after = f"avg_over_time({value}[{duration(since)}:{duration(max(since // POINTS, 1))}])"
    past = f"{value}[{duration(earlier)}:{step}s] offset {duration(since)}"
    before = f"quantile_over_time(0.5, {past})"
    spread = f"(quantile_over_time(0.7, {past}) - quantile_over_time(0.1, {past}))"
    moved = f"abs({after} - {before}) / ({spread} + abs({before}) / 20 + 1e-9) >= 0"
    return f"({moved}) or ({after} != 0) * 0 + {CAME_OR_WENT} >= 0 or {before} * 0 + {CAME_OR_WENT} >= 0"
