"""How close a usage came to its limit. Checks decide by the 95th percentile; what is said is true of every sample."""

import numpy as np

from ops_rca.model.figure import Figure, figure
from ops_rca.model.message import Amount, Message, said
from ops_rca.signals.limits import NEAR_LIMIT, Headroom


def _fullest(room: Headroom) -> tuple[int, float, float]:
    """The sample that came closest to the limit of its own time: its place, its value and that limit."""
    place = int(np.argmax(np.where(np.isfinite(room.limits), room.used / room.limits, -1)))
    return place, float(room.used[place]), float(room.limits[place])


def fullness(room: Headroom, refusal: str | None = None) -> tuple[Message, tuple[Figure, ...]]:
    """`refusal` is the role of any errors that say that a limit was reached."""
    (place, peak, limit), times, unit = _fullest(room), room.times, room.usage.unit
    known = np.flatnonzero(np.isfinite(room.limits))
    quoted = {"roles": (room.usage.role,), "peak": Amount(peak, unit), "limit": Amount(limit, unit)}
    if len(others := known[room.limits[known] != room.limit]):
        old, at = float(room.limits[others[-1]]), times[place]
        changed = {"before": Amount(old, unit), "now": Amount(room.limit, unit), "changed": times[others[-1] + 1]}
        return said("limit.changed", at=at, **quoted, **changed), (
            figure("peak", peak, "last", times[0], at, part="value"),
            figure("limit", limit, "last", times[0], at, part="limit"),
            figure("limit_before", old, "last", times[0], times[others[-1]], part="limit"),
            figure("limit_now", room.limit, "last", times[0], times[-1], part="limit"),
        )
    span = times[known[0]], times[-1]
    figures = figure("peak", peak, "max", *span, part="value"), figure("limit", limit, "last", *span, part="limit")
    if room.share >= NEAR_LIMIT:
        return said("check.at_limit" if peak >= limit else "limit.near", **quoted), figures
    if refusal:
        message = said("check.at_lower_limit", refusals=(refusal,), **quoted)
    elif peak >= NEAR_LIMIT * limit:
        high = figure("high", room.high, "p95", times[0], times[-1], part="value")
        return said("limit.brief", high=Amount(room.high, unit), **quoted), (*figures, high)
    else:
        message = said("check.below_limit", **quoted)
    return said("limit.since", what=message, since=span[0]) if room.was_higher or known[0] else message, figures
