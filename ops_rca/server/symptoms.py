"""The likeliest symptoms, to offer when a request names no entity. An offer only: a diagnosis checks it."""

from collections.abc import Sequence

import numpy as np

from connectors.base import Connector
from connectors.query import Movers, Series
from connectors.router import Router
from ops_rca.api.sources import LOOKUP_SECONDS
from ops_rca.api.window import Period
from ops_rca.config import Settings
from ops_rca.knowledge.roles import Roles
from ops_rca.signals.series import Signal, signals_of

_MOVERS = 15
_LEAST_FACTOR = 1.5


def likeliest_symptoms(
    connectors: Sequence[Connector], settings: Settings, period: Period, complaint: str
) -> list[tuple[str, str]]:
    """Entities with a few words on what moved. Those that moved as the complaint says come first."""
    router, roles = Router(connectors, source_seconds=LOOKUP_SECONDS), Roles.load(settings.roles_files)
    window, split = period.widened(), period.start.timestamp()
    movers = router.read(Movers(window=window, split=split, limit=_MOVERS)).entities
    if not movers:
        return []
    series = router.read(Series(window=window, entities=movers, limit=200)).series
    wanted = roles.of_complaint(complaint)
    moves = [
        (signal.role in wanted, *move, entity)
        for entity in movers
        for signal in signals_of([one for one in series if one.entity == entity], roles)
        if (move := _move(signal, split, roles))
    ]
    best: dict[str, str] = {}
    for _, _, words, entity in sorted(moves, reverse=True):
        best.setdefault(entity, words)
    return list(best.items())[:3]


def _move(signal: Signal, split: float, roles: Roles) -> tuple[float, str] | None:
    earlier, later = signal.values[signal.times < split], signal.values[signal.times >= split]
    if len(earlier) < 4 or not len(later):
        return None
    # The trouble began some time before it was noticed, so only the first half counts as usual.
    usual, now = float(np.median(earlier[: len(earlier) // 2])), float(np.median(later))
    low, high = sorted((abs(usual), abs(now)))
    factor = high / max(low, high / 100) if high else 1
    role = roles[signal.role]
    if factor < _LEAST_FACTOR or role.flow("up" if now > usual else "down") not in ("trouble", "queue"):
        return None
    return factor, f"{role.title} {usual:.3g} → {now:.3g} {signal.unit}".strip()
