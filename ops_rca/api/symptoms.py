"""The likeliest symptoms, to offer when a request names no entity. An offer only: a diagnosis checks it."""

from collections.abc import Sequence

from ops_rca.api.sources import LOOKUP_SECONDS
from ops_rca.api.window import Period
from ops_rca.config import Settings
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import HARMS, Scope
from ops_rca.report import wording
from ops_rca.signals.episode import is_current
from ops_rca.signals.observations import Observer
from ops_rca_connectors.base import Connector
from ops_rca_connectors.query import Movers, Series
from ops_rca_connectors.router import Router

_MOVERS = 15


def likeliest_symptoms(
    connectors: Sequence[Connector], settings: Settings, period: Period, complaint: str
) -> list[tuple[str, str]]:
    """Entities with a few words on their harm. Those that are harmed as the complaint says come first."""
    router, roles = Router(connectors, source_seconds=LOOKUP_SECONDS), Roles.load(settings.roles_files)
    scope = Scope(window=period.widened(), noticed=period.start.timestamp())
    movers = router.read(Movers(window=scope.window, split=scope.noticed, limit=_MOVERS)).entities
    if not movers:
        return []
    reading = router.read(Series(window=scope.window, entities=movers, limit=200))
    found, wanted = Observer(roles).observe([reading], scope, None).findings, roles.of_complaint(complaint)
    harms = [f for f in found if f.significant and f.nature in HARMS and is_current(f, scope)]
    best: dict[str, str] = {}
    for f in sorted(harms, key=lambda f: (f.role not in wanted, -f.severity)):
        levels = " → ".join(wording.amount(value, f.unit) for value in (f.baseline, f.level))
        best.setdefault(f.entity, f"{wording.phrase(roles[f.role].title)} {levels}")
    return list(best.items())[:3]
