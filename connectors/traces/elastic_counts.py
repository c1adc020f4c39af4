"""Aggregations over the spans in Elasticsearch or OpenSearch: which services there are, and what each served."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ops_rca_connectors.elastic.dsl import all_of
from ops_rca_connectors.elastic.transport import Json
from ops_rca_connectors.identity import Sighting
from ops_rca_connectors.query import Window
from ops_rca_connectors.traces.elastic_layout import SpanLayout
from ops_rca_connectors.traces.services import SCOPE_KEYS, SERVICE, sighting_of

MAX_SERVICES = 2_000
MAX_BUCKETS = 20_000  # in one answer; servers refuse 65,536
_MOST_VALUES, _MOST_COPIES = 10, 100
Ask = Callable[[SpanLayout, Json], Json]


class Copy(NamedTuple):
    """A service in one cluster, environment and namespace."""

    seen: Sighting
    spans: Json  # the filter for them


def copies_in(ask: Ask, layout: SpanLayout, window: Window) -> tuple[list[Copy], bool]:
    """And whether there are more."""
    flat = {field: key for key in SCOPE_KEYS for field in layout.resource_fields(key)}
    inner: Json = {str(place): {"terms": {"field": field, "size": _MOST_VALUES}} for place, field in enumerate(flat)}
    if "process.tags" in layout.nested:
        values = {"values": {"terms": {"field": "process.tags.value", "size": _MOST_VALUES}}}
        keys = {"keys": {"terms": {"field": "process.tags.key", "include": list(SCOPE_KEYS)}, "aggs": values}}
        inner["tags"] = {"nested": {"path": "process.tags"}, "aggs": keys}
    services = {"terms": {"field": layout.field(layout.form.service), "size": MAX_SERVICES}, "aggs": inner}
    answer = ask(layout, {"query": layout.spans_in(window), "aggs": {"services": services}})
    found = answer.get("aggregations", {}).get("services", {})
    sure, possible = [], []
    for bucket in found.get("buckets", ()):
        held: dict[str, set[str]] = defaultdict(set)
        listed = [(one["key"], one["values"]) for one in bucket.get("tags", {}).get("keys", {}).get("buckets", ())]
        for key, terms in (*((key, bucket[str(place)]) for place, key in enumerate(flat.values())), *listed):
            held[key] |= {str(one["key"]) for one in terms["buckets"]}
        copies = _copies(layout, bucket["key"], {key: sorted(values) for key, values in held.items() if values})
        sure += copies if len(copies) == 1 else []
        possible += copies if len(copies) > 1 else []
    for first in range(0, len(possible), _MOST_COPIES):
        batch = possible[first : first + _MOST_COPIES]
        buckets = _each(ask, layout, layout.spans_in(window), batch, {})
        sure += [copy for copy, bucket in zip(batch, buckets, strict=False) if bucket["doc_count"]]
    return sure, bool(found.get("sum_other_doc_count"))


def _copies(layout: SpanLayout, service: str, held: dict[str, list[str]]) -> list[Copy]:
    """One for each combination of the values, whether or not a span has it."""
    copies = []
    for values in product(*held.values()):
        resource = dict(zip(held, values, strict=True))
        distinguishing = [layout.with_resource(key, value) for key, value in resource.items() if len(held[key]) > 1]
        seen = sighting_of(resource | {SERVICE: service})
        copies.append(Copy(seen, all_of([layout.of_services([service]), *distinguishing])))
    return copies


def _each(ask: Ask, layout: SpanLayout, query: Json, copies: Sequence[Copy], inner: Json) -> list[Json]:
    each = {"filters": {"filters": [copy.spans for copy in copies]}, "aggs": inner}
    answer = ask(layout, {"query": query, "aggs": {"each": each}})
    return list(answer.get("aggregations", {}).get("each", {}).get("buckets", ()))


def batches(copies: Sequence[Copy], steps: int) -> list[Sequence[Copy]]:
    size = max(min(MAX_BUCKETS // steps, _MOST_COPIES), 1)
    return [copies[first : first + size] for first in range(0, len(copies), size)]


def totals(
    ask: Ask, layout: SpanLayout, copies: Sequence[Copy], window: Window, step: float
) -> Iterator[tuple[Sighting, int, float, float, float]]:
    """For each service and step with any: the spans in which it served, the failed ones, and their seconds."""
    form, start, width = layout.form, math.ceil(window.start * 1000 - 0.01), max(round(step * 1000), 1)
    # Without a field for the duration, its mean is that of the ends less that of the starts.
    fields = [form.duration[0]] if form.duration else ["endTime", form.time]
    inner = {"failed": {"filter": layout.failed()}, **{str(n): {"avg": {"field": one}} for n, one in enumerate(fields)}}
    grid = {"field": form.time, "fixed_interval": f"{width}ms", "offset": f"+{start % width}ms", "min_doc_count": 1}
    query = all_of([layout.spans_in(window), layout.serving(), layout.of_services(c.seen.value for c in copies)])
    buckets = _each(ask, layout, query, copies, {"steps": {"date_histogram": grid, "aggs": inner}})
    for copy, bucket in zip(copies, buckets, strict=False):
        for one in bucket["steps"]["buckets"]:
            first = one["0"]["value"] or 0
            mean = first * form.duration[1] if form.duration else max(first - one["1"]["value"], 0) / 1000
            spans = one["doc_count"]
            yield copy.seen, (one["key"] - start) // width, spans, one["failed"]["doc_count"], mean * spans
