"""Make one reading of the answers that several sources gave to one query."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from ops_rca_connectors.query import Movers, Window
from ops_rca_connectors.reading import Completeness, Edge, Gap, PatternCount, Reading


def merge(readings: Sequence[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    query = readings[0].query
    gaps = tuple(gap for one in readings for gap in stated_gaps(one) if not _seen_elsewhere(gap, one, readings))
    spans = [one.span for one in readings if one.span]
    # Taking turns keeps each source's ranking of movers.
    entities = tuple(dict.fromkeys(filter(None, chain(*zip_longest(*(one.entities for one in readings))))))
    return Reading(
        query=query,
        source=", ".join(dict.fromkeys(one.source for one in readings)),
        status=_status(readings, gaps),
        gaps=gaps,
        native="\n".join(dict.fromkeys(one.native for one in readings if one.native)),
        span=Window(start=min(s.start for s in spans), end=max(s.end for s in spans)) if spans else None,
        entities=entities[: query.limit] if isinstance(query, Movers) else entities,
        addresses=tuple(dict.fromkeys(chain(*(one.addresses for one in readings)))),
        series=tuple(chain(*(one.series for one in readings))),
        lines=tuple(sorted(chain(*(one.lines for one in readings)), key=lambda line: line.timestamp)),
        counts=tuple(map(_total, zip(*(one.counts for one in readings if one.counts), strict=True))),
        changes=tuple(sorted(chain(*(one.changes for one in readings)), key=lambda change: change.timestamp)),
        edges=_distinct_edges(readings),
        devices=tuple(chain(*(one.devices for one in readings))),
        traces=tuple({trace.id: trace for one in readings for trace in one.traces}.values()),
        clusters=tuple(chain(*(one.clusters for one in readings))),
    )


def stated_gaps(reading: Reading) -> tuple[Gap, ...]:
    """The reading's gaps, with one that covers everything if only its status says that it falls short."""
    if reading.gaps or reading.status == "complete" or reading.status == "empty":
        return reading.gaps
    return (Gap(status=reading.status, reason=f"the answer is {reading.status}", source=reading.source),)


def _seen_elsewhere(gap: Gap, owner: Reading, readings: Sequence[Reading]) -> bool:
    """A source that has never heard of an entity leaves no hole if another source covers that entity."""
    if gap.status != "blind" or gap.entity is None or gap.window not in (None, owner.query.window):
        return False
    return any(
        other is not owner
        and other.status not in ("blind", "failed")
        and not any(g.status == "blind" and g.window in (None, gap.window) for g in other.gaps_for(gap.entity))
        for other in readings
    )


def _status(readings: Sequence[Reading], gaps: Sequence[Gap]) -> Completeness:
    statuses = {one.status for one in readings}
    if statuses <= {"blind", "failed"}:
        return "failed" if "failed" in statuses else "blind"
    if gaps:
        return "truncated" if all(gap.status == "truncated" for gap in gaps) else "partial"
    return "empty" if statuses <= {"empty", "blind"} else "complete"


def _total(parts: Sequence[PatternCount]) -> PatternCount:
    busiest = max(parts, key=lambda part: float(part.counts.sum()))
    return busiest.model_copy(
        update={
            "counts": np.sum([part.counts for part in parts], axis=0),
            "first": min((part.first for part in parts if part.first is not None), default=None),
            "last": max((part.last for part in parts if part.last is not None), default=None),
        }
    )


def _distinct_edges(readings: Sequence[Reading]) -> tuple[Edge, ...]:
    edges = dict.fromkeys(chain(*(one.edges for one in readings)))
    declared = {(edge.source, edge.target, edge.relation) for edge in edges if not edge.inferred}
    return tuple(
        edge for edge in edges if not edge.inferred or (edge.source, edge.target, edge.relation) not in declared
    )
