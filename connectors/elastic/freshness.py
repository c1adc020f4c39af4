"""Measure how late logs are, since a line that has not arrived yet is not a line that vanished."""

import time

import numpy as np

from ops_rca_connectors.elastic.dsl import all_of, between
from ops_rca_connectors.elastic.hits import showing, time_of
from ops_rca_connectors.elastic.layout import Layout
from ops_rca_connectors.elastic.transport import Json, Transport
from ops_rca_connectors.query import Window

GRACE_SECONDS = 10.0
OUTAGE_SECONDS = 300.0
RECENT_SECONDS = 3600.0  # by then, a late line has come or never will
_RHYTHM_SECONDS, _RHYTHM_STEP = 1800, 5


def heard_until(transport: Transport, layout: Layout, window: Window) -> float | None:
    """Up to when the indices as a whole are shown to have been receiving lines; None if never in the window."""
    last = newest(transport, layout, between(layout.time, window.start, window.end))
    silence = window.end - (window.start if last is None else last)
    if last is not None and silence <= GRACE_SECONDS:
        return window.end
    afterwards = between(layout.time, window.end, window.end + OUTAGE_SECONDS)
    if silence < OUTAGE_SECONDS and newest(transport, layout, afterwards) is not None:
        return window.end
    return window.end if last is not None and silence <= _usual_silence(transport, layout, last) else last


def newest(transport: Transport, layout: Layout, query: Json) -> float | None:
    hits = _latest(transport, layout, query, 1)
    return time_of(hits[0], layout.time) if hits else None


def ingestion_lag(transport: Transport, layout: Layout, lines: Json, window: Window) -> float | None:
    """How long the latest lines took to arrive, where the server stamps their arrival."""
    if not layout.ingested:
        return None
    hits = _latest(transport, layout, all_of([between(layout.time, window.start, time.time()), lines]), 20)
    stamps = [(time_of(hit, layout.ingested), time_of(hit, layout.time)) for hit in hits]
    return max((max(arrived - written, 0) for arrived, written in stamps if arrived and written), default=None)


def _latest(transport: Transport, layout: Layout, query: Json, size: int) -> list[Json]:
    dates = filter(None, (layout.time, layout.ingested))
    body = {"size": size, "query": query, "sort": [{layout.time: "desc"}], "track_total_hits": False}
    return list(transport.search(layout.index, body | showing((), *dates))["hits"]["hits"])


def _usual_silence(transport: Transport, layout: Layout, last: float) -> float:
    """The longest pause that the lines before `last` make unremarkable."""
    steps = {"field": layout.time, "fixed_interval": f"{_RHYTHM_STEP}s", "min_doc_count": 1}
    body = {
        "size": 0,
        "query": between(layout.time, last - _RHYTHM_SECONDS, last),
        "aggs": {"steps": {"date_histogram": steps}},
    }
    buckets = transport.search(layout.index, body).get("aggregations", {}).get("steps", {}).get("buckets", [])
    if len(buckets) < 2:
        return GRACE_SECONDS
    pauses = np.diff([bucket["key"] / 1000 for bucket in buckets])
    return float(max(2 * pauses.max(), 10 * pauses.sum() / sum(bucket["doc_count"] for bucket in buckets)))
