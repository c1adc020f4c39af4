"""How far the harm reaches: which routes, which replicas, and what share of the requests."""

from collections.abc import Iterator

from ops_rca.model.figure import figure
from ops_rca.model.finding import Finding
from ops_rca.model.report import Fact
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.harm import counted_with
from ops_rca.report import wording
from ops_rca.report.wording import say
from ops_rca.signals.access import route_in
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.sizes import mean_within, share_of_requests
from ops_rca_connectors.query import LogPattern

_ROUTES = ("url_rule", "route", "handler", "uri", "path", "endpoint", "http_route", "operation")


def with_scope(harm: Finding, case: Case) -> str:
    """The harm, and the routes or replicas that it is confined to."""
    if harm.source_kind != "metrics":  # a log statement that fell silent, or slow access lines
        return wording.describe(harm, case.roles)
    what, metric = wording.describe(_in_all(harm, case), case.roles), case.signal_by_key[harm.signal].metric
    reported = [s for s in case.signals(harm.entity) if s.observer == harm.observer and s.role != "ignored"]
    alike = [s for s in reported if s.role == harm.role or s.metric == metric]
    hit = {f.signal for f in case.by_entity[harm.entity] if f.role == harm.role}
    for keys in (_ROUTES, DIMENSIONS):
        for key in keys:
            sick = {s.labels[key] for s in alike if s.key in hit and key in s.labels}
            if sick and sick < {s.labels[key] for s in alike if key in s.labels}:
                what = say("fact.scope", what=what, scope=sorted(sick))
                break
    return what


def _in_all(harm: Finding, case: Case) -> Finding:
    """The failures of all routes and replicas that one counter counts."""
    metric, parts = case.signal_by_key[harm.signal].metric, counted_with(harm, case)
    if harm.nature != "failure" or len(parts) == 1:
        return harm
    # Typical levels do not add up, since the parts fail at different moments. Means do.
    signals, beside = [case.signal_by_key[part.signal] for part in parts], case.seen.signals[harm.observer]
    start, end = harm.onset.end, harm.ended or case.scope.window.end
    if harm.chronic:
        start = case.scope.noticed
    figures = [
        figure(name, sum(mean_within(signal, *span) for signal in signals), "mean", *span)
        for name, span in (("baseline", (case.scope.window.start, harm.onset.start)), ("level", (start, end)))
    ]
    if shares := [one.value for signal in signals for one in share_of_requests(signal, start, end, beside, case.roles)]:
        figures.append(figure("share", min(sum(shares), 1), "mean", start, end))
    return harm.but(name=say("fact.sum", count=len(parts), metric=metric), figures=tuple(figures))


def failing_requests(case: Case) -> Iterator[Fact]:
    """What the subject's access log says, where no series gives the share."""
    entity = case.subject
    if not entity or any(f.share and f.rate for f in case.symptoms):
        return
    lines = [f for f in case.by_observer.get(entity, ()) if f.is_line and f.nature == "failure" and f.ended is None]
    failing = {template for finding in lines if (template := case.template_of(finding)).status}
    if not failing:
        return

    def count(pattern: LogPattern) -> float:
        tally = case.seen.tallies.get(pattern)
        return float(tally.counts[tally.bucket(case.scope.noticed) :].sum()) if tally else 0.0

    # The words of one template may all be in another's lines, so such a one is not counted twice.
    patterns = [template.pattern for template in failing]
    widest = [p for p in patterns if not any(set(other.words) < set(p.words) for other in patterns)]
    templates = case.seen.templates[entity]
    requests = count(LogPattern(entity=entity)) - sum(count(t.pattern) for t in templates if not t.status)
    if not (failed := sum(map(count, widest))):
        return
    sick, well = (
        {
            route
            for t in group
            for line in t.lines
            if line.timestamp >= case.scope.noticed and (route := route_in(line.message))
        }
        for group in (failing, [t for t in templates if t.status and not t.tags])
    )
    summary = say(
        "fact.access",
        share=failed / max(requests, failed),
        statuses=sorted({str(template.status) for template in failing}),
        scope=say("fact.routes", routes=sorted(sick)) if sick and well - sick else "",
    )
    yield Fact(entity=entity, kind="harm", summary=summary)
