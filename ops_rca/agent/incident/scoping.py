"""Fix the window: an alert fires after the onset, and a baseline counts only if the symptom is absent in it."""

from ops_rca.agent.domain import Readings
from ops_rca.agent.state import PlannedQuery
from ops_rca.model.finding import HARMS, Scope
from ops_rca.model.incident import Incident
from ops_rca.signals.days import DAY, MAX_DAYS
from ops_rca.signals.episode import is_current
from ops_rca.signals.observations import Observer
from ops_rca_connectors.query import Changes, Inventory, Neighbours, Series, States, Window

_LIVE_LOOKBACK = 3 * 3600.0
_FILE_LOOKBACK = 16 * 3600.0
_WIDER = (8 * 3600.0, 2 * DAY, MAX_DAYS * DAY)
_UNMISTAKABLE = 3.0  # the severity that a symptom needs for the baseline to be moved on its account


def first_scope(incident: Incident) -> Scope:
    start, end = incident.start.timestamp(), incident.end.timestamp()
    return Scope(window=Window(start=start - max(_LIVE_LOOKBACK, 3 * (end - start)), end=end), noticed=start)


def orientation(incident: Incident) -> list[PlannedQuery]:
    window = first_scope(incident).window
    days = Window(start=incident.start.timestamp() - MAX_DAYS * DAY, end=window.end)
    reason = "nothing has been read yet"
    return [
        PlannedQuery(
            query=Inventory(of="metrics", window=window),
            purpose="list who has metrics",
            expected="the entities",
            reason=reason,
        ),
        PlannedQuery(
            query=Inventory(of="logs", window=window),
            purpose="list who has logs",
            expected="the entities",
            reason=reason,
        ),
        PlannedQuery(
            query=Neighbours(window=window), purpose="learn the topology", expected="who depends on whom", reason=reason
        ),
        PlannedQuery(
            query=Changes(window=days),
            purpose="list changes",
            expected="deploys and edits",
            reason="a change can take days to bite",
        ),
    ]


def state_query(incident: Incident) -> PlannedQuery:
    return PlannedQuery(
        query=States(window=first_scope(incident).window, around=incident.entity),
        purpose="read configurations, routes and cluster objects",
        expected="what is set wrongly, or does not run",
        reason="a state needs no baseline, and may move no curve",
    )


def recorded_span(readings: Readings) -> Window | None:
    """How far back a finite source, such as a file, goes."""
    spans = {r.query.of: r.span for r in readings.values() if isinstance(r.query, Inventory) and r.span}
    return spans.get("metrics") or spans.get("logs")


def fitted_scope(incident: Incident, readings: Readings) -> Scope:
    scope, span = first_scope(incident), recorded_span(readings)
    if not span or span.start >= scope.noticed:
        return scope
    # Several days of data are compared day by day, so the window itself can stay short.
    lookback = _FILE_LOOKBACK if scope.noticed - span.start < DAY else _LIVE_LOOKBACK
    start = max(span.start, min(scope.window.start, scope.noticed - lookback))
    return scope.model_copy(update={"window": Window(start=start, end=scope.window.end)})


def symptom_query(entity: str, scope: Scope) -> Series:
    return Series(entities=(entity,), window=scope.window)


def settle(incident: Incident, scope: Scope, readings: Readings, observer: Observer) -> tuple[Scope, bool]:
    """The scope to go on with, and whether it is final. It widens until the symptom's onset lies inside it."""
    reading = readings.get(symptom_query(incident.entity, scope).key) if incident.entity else None
    if not reading:
        return scope, not incident.entity
    fitted, seen = fitted_scope(incident, readings), observer.observe([reading], scope, incident.entity)
    felt = [f for f in seen.findings if f.significant and f.nature in HARMS and not f.chronic and is_current(f, scope)]
    if any(scope == fitted or (f.severity >= _UNMISTAKABLE and f.ended is None) for f in felt):
        return scope, True
    span = recorded_span(readings)
    first_sample = min((one.times[0] for one in reading.series if len(one.times)), default=scope.noticed)
    has_more = span.start < scope.window.start if span else first_sample < scope.window.start + scope.window.length / 10
    wider = [scope.noticed - lookback for lookback in _WIDER if scope.noticed - lookback < scope.window.start - 1]
    if not has_more or not wider:
        return fitted, True
    return scope.model_copy(
        update={"window": Window(start=max(wider[0], span.start if span else 0), end=scope.window.end)}
    ), False
