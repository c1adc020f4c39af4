"""What an engineer should know whatever the verdict: the harm, new errors, what is down or full, and changes."""

import re
from collections.abc import Iterable, Iterator

from ops_rca.model.finding import Finding
from ops_rca.model.report import Fact
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.harm import counted_with
from ops_rca.report import wording
from ops_rca.report.chain import route_of
from ops_rca.report.wording import say
from ops_rca.signals.episode import is_current
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.lines import without_paths

MOST = 12
_HARMS, _ERRORS, _STATES, _CHANGES = 2, 5, 3, 3
_DIGITS = re.compile(r"\d+")
_SCOPES = ("url_rule", "route", "handler", "uri", "path", "endpoint", "http_route", "operation", *DIMENSIONS)


def facts_of(assessment: Assessment) -> list[Fact]:
    case = assessment.case
    nearest = [entity for origin in assessment.origins[:1] for entity in route_of(origin)]
    nearest += [origin.entity for origin in assessment.origins]
    place = {entity: index for index, entity in reversed(list(enumerate(nearest)))}
    current = [f for f in case.findings if f.significant and is_current(f, case.scope)]
    current.sort(key=lambda f: (place.get(f.entity, len(place)), not f.own, f.role == "server_errors"))
    errors = [f for f in current if f.is_line and f.flow in ("trouble", "fault", "retry")]
    liveness = case.roles.having("liveness")
    states = [
        f for f in current if f.source_kind == "metrics" and (f.limit or f.nature == "fault" or f.role in liveness)
    ]
    states += [f for f in case.off_path if f.significant and f.source_kind == "metrics" and f.nature == "fault"]
    harms = sorted((f for f in case.symptoms if f not in states), key=lambda f: (f.is_line, f.entity != case.subject))
    facts = [
        *(
            Fact(entity=f.entity, kind="harm", summary=_with_scope(f, case))
            for f in _distinct(harms)[:_HARMS]
            if not f.is_line
        ),
        *(
            Fact(entity=f.entity, kind="error", summary=wording.describe(f, case.roles))
            for f in _varied(errors)[:_ERRORS]
        ),
        *(
            Fact(entity=f.entity, kind="state", summary=wording.describe(f, case.roles))
            for f in _distinct(states)[:_STATES]
        ),
        *_changes(assessment, place),
    ]
    for past in case.scope.earlier[-1:]:
        facts.append(
            Fact(entity=case.subject or "", kind="harm", summary=say("fact.earlier", start=past.start, end=past.end))
        )
    return facts[:MOST]


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    firsts: dict[tuple[str, str, str | None], Finding] = {}
    for finding in findings:
        firsts.setdefault((finding.entity, finding.role, finding.port), finding)
    return list(firsts.values())


def _varied(errors: list[Finding]) -> list[Finding]:
    """One error of each kind from each observer, and only then their variants."""
    causes = {f.name: _DIGITS.sub("", without_paths(f.name.rpartition(" … ")[2])) for f in errors}
    kept = {(f.observer, f.entity, causes[f.name]): f for f in reversed(errors)}.values()
    unique = list({f.name: f for f in reversed(errors) if f in kept}.values())[::-1]
    firsts = {(f.observer, f.entity, f.role): f for f in reversed(unique)}
    return sorted(unique, key=lambda finding: finding not in firsts.values())


def _with_scope(harm: Finding, case: Case) -> str:
    """The harm, and the routes or replicas that it is confined to."""
    if harm.source_kind != "metrics":  # a log statement that fell silent
        return wording.describe(harm, case.roles)
    what, metric = wording.describe(_in_all(harm, case), case.roles), case.signal_by_key[harm.signal].metric
    reported = [s for s in case.signals(harm.entity) if s.observer == harm.observer and s.role != "ignored"]
    alike = [s for s in reported if s.role == harm.role or s.metric == metric]
    hit = {f.signal for f in case.by_entity[harm.entity] if f.role == harm.role}
    for key in _SCOPES:
        sick = {s.labels[key] for s in alike if s.key in hit and key in s.labels}
        if sick and sick < {s.labels[key] for s in alike if key in s.labels}:
            return say("fact.scope", what=what, scope=sorted(sick))
    return what


def _in_all(harm: Finding, case: Case) -> Finding:
    """The failures of all routes and replicas that one counter counts."""
    metric, parts = case.signal_by_key[harm.signal].metric, counted_with(harm, case)
    if harm.nature != "failure" or len(parts) == 1:
        return harm
    return harm.but(
        name=say("fact.sum", count=len(parts), metric=metric),
        baseline=sum(f.baseline for f in parts),
        level=sum(f.level for f in parts),
        share=min(sum(f.share or 0 for f in parts), 1),
    )


def _changes(assessment: Assessment, place: dict[str, int]) -> Iterator[Fact]:
    case = assessment.case
    tied = [change for origin in assessment.origins[:1] for change in origin.changes]
    since = max([case.scope.window.start, *(past.end for past in case.scope.earlier)])
    recent = [change for change in reversed(case.seen.changes) if change.timestamp >= since and change not in tied]
    recent.sort(key=lambda change: change.entity not in place and change.entity not in case.needed)
    for change in [*tied, *recent][:_CHANGES]:
        yield Fact(entity=change.entity, kind="change", summary=say("fact.change", change=change))
