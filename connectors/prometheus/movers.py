"""Rank entities by how far their metrics moved. It only picks where to look; findings are made elsewhere.

This is the one query that touches every entity, so it reads each metric once, at a few instants, summed by the server.
"""

import math
import re
import statistics
import time
from collections import defaultdict

from ops_rca_connectors.background import in_background
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.prometheus.api import Api
from ops_rca_connectors.prometheus.catalog import CALLER, SERVICE_GRAPH, MetricCatalog
from ops_rca_connectors.prometheus.metric_types import MetricTypes
from ops_rca_connectors.prometheus.promql import by, selector
from ops_rca_connectors.query import Movers

MAX_METRICS = 60
STEPS_AFTER, STEPS_BEFORE = 3, 8
THREADS = 2  # leaves the backend free for the reads that a report rests on
CAP = 50
CAME_OR_WENT = 6

# Summed together, a few failures would drown in the successes.
_OUTCOME = re.compile(r"(?:.*_)?(?:code|status|result|outcome|state|mode)")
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


def rank(api: Api, catalog: MetricCatalog, types: MetricTypes, query: Movers, metrics: list[str]) -> list[str]:
    """Metrics that fail, or whose turn comes too late, are left out with a warning."""
    window, deadline = query.window, time.monotonic() + api.http.endpoint.timeout
    step = max(math.floor((window.end - query.split) / STEPS_AFTER), 1)
    start = window.end - step * min(STEPS_AFTER + STEPS_BEFORE, math.floor(window.length / step))
    outcomes = sorted(label for label in catalog.all_labels if _OUTCOME.fullmatch(label))
    failures: list[SourceError] = []

    def scores_of(metric: str) -> list[tuple[str | None, float]]:
        labels = (*catalog.identifying, *outcomes, *[CALLER] * metric.startswith(SERVICE_GRAPH))
        chosen = selector(catalog.base, metric)
        # Unlike `rate`, `irate` needs no knowledge of the scrape interval and is not diluted where data is short.
        value = f"irate({chosen}[10m])" if types.is_counter(metric) else chosen
        try:
            if time.monotonic() > deadline:
                raise SourceError("there was no time to compare every metric")
            rows = api.stepped(f"sum {by(labels)} ({value})", start, window.end, step)
        except SourceError as error:
            failures.append(error)
            return []
        return [
            (catalog.entity_of(row["metric"], metric), _shift(row.get("values", []), query.split + step / 2))
            for row in rows
        ]

    scores = defaultdict(list)
    for future in in_background(scores_of, metrics, THREADS):
        for entity, score in future.result():
            if entity:
                scores[entity].append(score)
    if failures and not scores:
        raise failures[0]
    api.warnings += map(str, failures[:1])

    def total(entity: str) -> float:
        return sum(math.log1p(score) / 2**place for place, score in enumerate(sorted(scores[entity])[::-1][:3]))

    return sorted(scores, key=lambda entity: (-total(entity), entity))[: query.limit]


def _shift(points: list[tuple[float, str]], split: float) -> float:
    """The change of level, in units of the earlier spread or of a twentieth of the earlier level."""
    finite = [(moment, value) for moment, text in points if math.isfinite(value := float(text))]
    before, after = [v for moment, v in finite if moment < split], [v for moment, v in finite if moment >= split]
    if not before or not after:
        return CAME_OR_WENT if any(before + after) else 0
    # An alert comes after the onset, so the last points before it may be sick already.
    calm = before[: max(len(before) * 2 // 3, 1)]
    usual = statistics.median(calm)
    spread = max(statistics.median(abs(value - usual) for value in calm) * 2, abs(usual) / 20)
    moved = abs(statistics.median(after) - usual)
    return min(moved / spread, CAP) if spread else CAME_OR_WENT * bool(moved)
