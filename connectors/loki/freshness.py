"""Tell a silent service from logs that are late, since a line that has not arrived yet is not a line that vanished."""

from collections.abc import Sequence

import numpy as np

from ops_rca_connectors.elastic.freshness import GRACE_SECONDS, OUTAGE_SECONDS
from ops_rca_connectors.loki.api import Api
from ops_rca_connectors.query import Window

_RHYTHM_LINES = 200


def newest(api: Api, selectors: Sequence[str], window: Window, limit: int = 1) -> list[float]:
    """When the latest lines were written, in ascending order."""
    entries = [entry for streams in selectors for entry in api.entries(streams, window, limit).entries]
    return sorted(entry.nanoseconds / 10**9 for entry in entries)[-limit:]


def heard_until(api: Api, selectors: Sequence[str], window: Window) -> float | None:
    """Up to when Loki is shown to have been receiving lines; None if never in the window."""
    # The usual case, and cheap: the whole window would open the chunks of every stream.
    if newest(api, selectors, Window(start=max(window.start, window.end - GRACE_SECONDS), end=window.end)):
        return window.end
    times = newest(api, selectors, window, _RHYTHM_LINES)
    silence = window.end - (times[-1] if times else window.start)
    if silence < OUTAGE_SECONDS and newest(api, selectors, Window(start=window.end, end=window.end + OUTAGE_SECONDS)):
        return window.end
    if not times:
        return None
    pauses = np.diff(times) if len(times) > 1 else np.zeros(1)
    return window.end if silence <= max(2 * pauses.max(), 10 * pauses.mean()) else times[-1]
