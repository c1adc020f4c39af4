"""Choose what to read next: a bounded survey first, then whatever separates the surviving rivals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ops_rca.agent.domain import Readings
from ops_rca.agent.state import PlannedQuery
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import needs
from ops_rca.reasoning.doubts import could_explain, is_settled
from ops_rca.signals.days import DAY, MAX_DAYS, reference_days
from ops_rca.signals.visits import Visit
from ops_rca_connectors.query import (
    LogCount,
    LogPattern,
    LogSample,
    Movers,
    Query,
    Series,
    SpanCount,
    TraceSample,
    Window,
)

_SURVEY = 12
_PER_QUERY = 12
_SMALL_SYSTEM = 60  # this many entities are simply all read: a topology is never complete
_LEADS = 5
_BUCKETS = 400
_LOGGING_LAG = 0.1  # seconds
_SPAN_BUCKETS = 100
_TRACED_BASELINE = 1800.0  # seconds


def movers_query(case: Case) -> PlannedQuery:
    return PlannedQuery(
        query=Movers(window=case.scope.window, split=case.scope.noticed),
        purpose="find the entities that moved most",
        expected="the culprit is among them",
        reason="the topology does not narrow the search enough",
    )


def awaits_movers(case: Case, readings: Readings) -> bool:
    return len(case.seen.listed) > _SMALL_SYSTEM and movers_query(case).query.key not in readings


def survey(case: Case) -> dict[str, str]:
    wanted = {}
    if case.subject:
        wanted[case.subject] = "it shows the symptom"
        wanted |= dict.fromkeys(
            [] if len(case.needed) > _SMALL_SYSTEM else case.topology.dependencies(case.subject)[:_SURVEY],
            f"{case.subject} depends on it",
        )
    wanted |= {s.entity: "a person reported an event there" for s in case.incident.statements if s.entity}
    if (not case.subject or not case.is_mapped) and len(case.seen.listed) <= _SMALL_SYSTEM:
        wanted = dict.fromkeys(sorted(case.seen.listed), "no topology rules it out") | wanted
    return _movers(case) | wanted


def _movers(case: Case) -> dict[str, str]:
    related = [e for e in case.seen.movers if not case.is_mapped or not case.subject]
    return dict.fromkeys(related, "it is among the entities that moved most")


def follow_ups(assessment: Assessment) -> dict[str, str]:
    """Unread entities that could refute or explain a leading origin come first; then those that could hold a rival."""
    case, wanted = assessment.case, dict[str, str]()

    def want(entities: Sequence[str], reason: str, *, is_decisive: bool = False) -> None:
        """Of a wide fan-out, only those that moved most are read; if it decides the verdict, a few more each round."""
        unread, movers = [entity for entity in entities if case.seen.is_unread(entity)], case.seen.movers[:_SURVEY]
        if movers and len(entities) > _SURVEY:
            moved = [entity for entity in unread if entity in movers]
            unread = moved or (unread[:_SURVEY] if is_decisive else [])
        for entity in unread:
            wanted.setdefault(entity, reason)

    wanted |= dict.fromkeys(filter(case.seen.is_unread, case.account.unread), "the harmed traffic crosses it")
    leads = [origin for origin in assessment.origins if origin.findings[0].significant]
    for origin in leads[:_LEADS]:
        want([origin.entity], "its neighbours' evidence points at it")
        for trial in origin.trials:
            for check in (*trial.mechanism.refuted_by, *trial.mechanism.requires):
                want(needs(check, origin.site, case), f"it could refute {trial.mechanism.title} at {origin.entity}")
    for origin in leads:
        want([origin.entity], "a hypothesis names it")
        if origin in leads[:_LEADS] or origin.path is not None:
            reason = f"it could explain {case.roles[origin.findings[0].role].title} at {origin.entity}"
            want(could_explain(origin, assessment.trail), reason, is_decisive=origin is leads[0])
            if any(finding.nature in ("load", "spill", "demand", "backlog") for finding in origin.findings):
                want(case.topology.users_of(origin.entity), f"it could be the source of the load on {origin.entity}")
    want(list(case.needed) if case.subject else [], f"{case.subject} depends on it, so it could hold a rival")
    if not case.is_mapped:
        recent = [c.entity for c in reversed(case.seen.changes) if c.timestamp >= case.scope.window.start]
        want(list(dict.fromkeys(recent))[:_SURVEY], "it was changed, and no topology rules it out")
    # In a large fleet strangers come last, and no missing edge could move an origin that shows a cause of its own.
    is_found = bool(leads) and leads[0].path is not None and is_settled(leads[0], case)
    if not (case.seen.movers and (wanted or is_found)):
        strangers = case.seen.movers[:_SURVEY] or sorted(case.seen.listed)[:_SMALL_SYSTEM]
        want(strangers, "the topology may lack an edge to it")
    return wanted


def within_limit(wanted: dict[str, str], case: Case, limit: int) -> dict[str, str]:
    """Those already read, and as many more as one round and the budget allow."""
    asked = case.seen.asked["metrics"]
    new = islice((entity for entity in wanted if entity not in asked), max(min(limit - len(asked), _SMALL_SYSTEM), 0))
    kept = {*asked, *new}
    return {entity: reason for entity, reason in wanted.items() if entity in kept}


def reading_of(wanted: dict[str, str], case: Case) -> Iterator[PlannedQuery]:
    seen, scope = case.seen, case.scope
    by_reason: dict[str, list[str]] = defaultdict(list)
    for entity, reason in wanted.items():
        by_reason[reason].append(entity)
    inventory = seen.inventories.get("logs")
    logging = set(inventory.entities) if inventory else set()
    for reason, entities in by_reason.items():
        for batch in _batches([entity for entity in entities if entity not in seen.asked["metrics"]]):
            yield _planned(
                Series(entities=batch, window=scope.window), "read their metrics", "a shift, or none", reason
            )
        for batch in _batches(
            [entity for entity in entities if entity in logging and entity not in seen.asked["logs"]]
        ):
            for window in (Window(start=scope.window.start, end=scope.noticed), scope.incident):
                yield _planned(
                    LogSample(entities=batch, window=window),
                    "discover their log templates",
                    "lines of each kind",
                    reason,
                )


def traces(case: Case) -> Iterator[PlannedQuery]:
    """Quiet time and the episode are sampled apart, so that a long baseline leaves the episode its share."""
    scope, reason = case.scope, "requests show where their time went and where their errors began"
    began = max(scope.began - scope.grace, scope.window.start)
    since = max(scope.window.start, began - max(_TRACED_BASELINE, 2 * (scope.window.end - began)))
    for window in (Window(start=since, end=began), Window(start=began, end=scope.window.end)):
        if window.length:
            yield _planned(TraceSample(window=window, around=case.subject), "sample traces", "whole requests", reason)
    whole = Window(start=since, end=scope.window.end)
    query = SpanCount(window=whole, step=max(round(whole.length / _SPAN_BUCKETS), 1))
    yield _planned(query, "count spans", "more failures, or none", "a sample misses rare failures")


def lines_of(visit: Visit, case: Case) -> Iterator[PlannedQuery]:
    """The lines from the moment of one request. So short a window holds few, and those with its id are quoted."""
    spans = visit.trace.spans
    entities = tuple(
        entity for entity in dict.fromkeys(span.entity for span in spans) if case.seen.templates.get(entity)
    )
    end = max(span.start + span.duration for span in spans) + _LOGGING_LAG
    if entities:
        query = LogSample(entities=entities[:_PER_QUERY], window=Window(start=spans[0].start - _LOGGING_LAG, end=end))
        yield _planned(
            query, "read the lines of a typical request", "lines with its trace id", "they say why it failed"
        )


def counts_of_new_templates(case: Case) -> Iterator[PlannedQuery]:
    seen = case.seen
    uncounted = [entity for entity, found in seen.templates.items() if found and entity not in seen.counted]
    # Logs are taken to begin with their first line, unless they hold nothing but events, such as a link going down.
    only_events = all(t.tags and case.roles[t.tags[0]].rare for found in seen.templates.values() for t in found)
    window = Window(
        start=max(0 if only_events else seen.logs_since or 0, case.scope.window.start), end=case.scope.window.end
    )
    for batch in _batches(uncounted):
        patterns = [
            p for e in batch for p in (LogPattern(entity=e), *(template.pattern for template in seen.templates[e]))
        ]
        query = LogCount(patterns=tuple(patterns), window=window, step=max(round(window.length / _BUCKETS), 1))
        yield _planned(
            query,
            "count their log templates",
            "new, surging or silent lines",
            "a sample cannot prove a surge or a silence",
        )


def earlier_days(case: Case, oldest: float | None) -> Iterator[PlannedQuery]:
    """The same hours of earlier days: first of the symptom, to tell good days from bad, then of every finding."""
    scope, seen = case.scope, case.seen
    shifts = [finding for finding in seen.findings if finding.kind == "shift" and finding.significant]
    if not shifts or scope.window.length > DAY:
        return
    since = max(min(finding.onset.start for finding in shifts) - 900, scope.window.start)

    def query(day: int, keys: Sequence[str]) -> Series:
        signals = [case.signal_by_key[key] for key in keys]
        names = {
            f"{s.metric}{end}" for s in signals for end in (("", "_sum", "_count", "_bucket") if s.derived else ("",))
        }
        names |= {name.replace("client", "server", 1) for name in names if any(s.role == "transit" for s in signals)}
        names |= {name.removesuffix("_count") + "_sum" for name in names if name.endswith("_count")}
        window = Window(start=since - day * DAY, end=scope.window.end - day * DAY)
        return Series(
            entities=tuple(sorted({s.observer for s in signals})), metrics=tuple(sorted(names)), window=window
        )

    days = [day for day in range(1, MAX_DAYS + 1) if oldest is None or scope.noticed - day * DAY > oldest]
    if case.measured_symptoms:
        worst = max(case.measured_symptoms, key=lambda finding: finding.severity).signal
        if unasked := [day for day in days if day not in seen.days_asked]:
            # Two days usually hold a good one; only if both are bad is it worth going further back.
            good = [
                day
                for day in reference_days(case.measured_symptoms, seen.days, scope.window.end)
                if day not in case.bad_days
            ]
            if not seen.days_asked or (case.bad_days and not good):
                for day in unasked if seen.days_asked else unasked[:2]:
                    yield _planned(
                        query(day, [worst]),
                        f"read the symptom {day} d earlier",
                        "absent on a good day",
                        "only a day without the symptom is a baseline",
                    )
                return
    keys = sorted({finding.signal for finding in shifts})[:400]
    for day in reference_days(case.measured_symptoms, seen.days, scope.window.end):
        if day in days:
            yield _planned(
                query(day, keys),
                f"read the findings {day} d earlier",
                "a daily peak shows there too",
                "what happens on a good day is no finding",
            )


def _batches(entities: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (tuple(entities[first : first + _PER_QUERY]) for first in range(0, len(entities), _PER_QUERY))


def _planned(query: Query, purpose: str, expected: str, reason: str) -> PlannedQuery:
    return PlannedQuery(query=query, purpose=purpose, expected=expected, reason=reason)
