"""What an engineer should know whatever the verdict: the harm, new errors, what is down or full, and changes."""

import re
from collections.abc import Iterable, Iterator
from http import HTTPStatus

from ops_rca.model.finding import Finding
from ops_rca.model.report import Fact
from ops_rca.reasoning.assessment import Assessment
from ops_rca.report import wording
from ops_rca.report.chain import route_of
from ops_rca.report.locks import lock_holder
from ops_rca.report.scope import failing_requests, with_scope
from ops_rca.report.wording import say
from ops_rca.signals.episode import is_current
from ops_rca.signals.lines import without_paths

MOST = 12
_HARMS, _ERRORS, _STATES, _CHANGES = 2, 5, 3, 3
_DIGITS = re.compile(r"\d+")


def facts_of(assessment: Assessment) -> list[Fact]:
    case = assessment.case
    nearest = [entity for origin in assessment.origins[:1] for entity in route_of(origin)]
    nearest += [origin.entity for origin in assessment.origins]
    place = {entity: index for index, entity in reversed(list(enumerate(nearest)))}
    current = [f for f in case.findings if f.significant and is_current(f, case.scope)]
    current.sort(key=lambda f: (place.get(f.entity, len(place)), not f.own, f.role == "server_errors"))
    errors = [f for f in current if f.is_line and f.flow in ("trouble", "fault", "retry")]
    leaders = [origin.entity for origin in assessment.origins[:1]]
    # Requests that are refused are no error of the server's, and at the origin they still say what happens.
    lines = (f for f in current if f.is_line and f.entity in leaders and f not in errors)
    errors += [f for f in lines if (case.template_of(f).status or 0) >= HTTPStatus.BAD_REQUEST]
    liveness = case.roles.having("liveness")
    states = [
        f for f in current if f.source_kind == "metrics" and (f.limit or f.nature == "fault" or f.role in liveness)
    ]
    states += [f for f in case.off_path if f.significant and f.source_kind == "metrics" and f.nature == "fault"]
    stated = [f for f in current if f.source_kind == "state" and f not in case.symptoms]
    states = [*stated[:_STATES], *case.account.facts, *states]
    harms = sorted((f for f in case.symptoms if f not in states), key=lambda f: (f.is_line, f.entity != case.subject))
    traced = [f for o in assessment.origins[:1] for f in o.findings if f.source_kind == "traces" and f not in harms]
    facts = [
        *(
            Fact(
                entity=f.entity,
                kind="harm",
                summary=with_scope(f, case),
            )
            for f in _distinct(harms)[:_HARMS]
            if not f.is_line
        ),
        *failing_requests(case),
        *(
            Fact(
                entity=f.entity,
                kind="error" if f.nature == "failure" else "harm",
                summary=wording.describe(f, case.roles),
            )
            for f in traced[:1]
        ),
        *(fact for origin in assessment.origins[:1] for fact in lock_holder(origin, case)),
        *(
            Fact(entity=f.entity, kind="error", summary=wording.describe(f, case.roles))
            for f in _varied(errors)[:_ERRORS]
        ),
        *(
            Fact(entity=f.entity, kind="state", summary=wording.describe(f, case.roles))
            for f in _distinct(states)[: _STATES + len(case.account.facts[:2])]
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


def _changes(assessment: Assessment, place: dict[str, int]) -> Iterator[Fact]:
    case = assessment.case
    tied = [change for origin in assessment.origins[:1] for change in origin.changes]
    since = max([case.scope.window.start, *(past.end for past in case.scope.earlier)])
    recent = [change for change in reversed(case.seen.changes) if change.timestamp >= since and change not in tied]
    recent.sort(key=lambda change: change.entity not in place and change.entity not in case.needed)
    for change in [*tied, *recent][:_CHANGES]:
        yield Fact(entity=change.entity, kind="change", summary=say("fact.change", change=change))
