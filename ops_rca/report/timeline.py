"""When the harm and the first errors began, along the chain and at the leads."""

from ops_rca.model.finding import HARMS, Finding, is_dated
from ops_rca.model.report import Onset
from ops_rca.reasoning.assessment import Assessment
from ops_rca.report import wording
from ops_rca.report.chain import route_of

_HARMS, _ERRORS, _LEADS = 5, 4, 3


def timeline_of(assessment: Assessment) -> list[Onset]:
    case, causes = assessment.case, assessment.judgement.causes
    if assessment.judgement.verdict == "no_incident":
        return []
    origins = causes or assessment.origins[:_LEADS]
    shown = [
        *case.symptoms[:1],
        *(origin.findings[0] for origin in origins),
        *(finding for origin in origins for link in origin.path or () for finding in (link.shown, link.felt)),
        *(f for origin in origins for entity in route_of(origin) for f in case.by_entity.get(entity, ())),
    ]
    dated = [f for f in shown if f.significant and not f.chronic and is_dated(f)]
    leading = [origin.findings[0] for origin in origins]
    harms = [f for f in dated if not f.is_line and (f.nature in HARMS or f in leading or f in case.symptoms)]
    errors = [f for f in dated if f.is_line and f.flow in ("trouble", "fault", "retry")]
    # One harm for each entity, and the first error that each observer logged about it.
    chosen = [
        *_firsts(harms)[:_HARMS],
        *_firsts(sorted(errors, key=lambda f: (f not in leading, _began(f))))[:_ERRORS],
    ]
    return [
        Onset(
            at=wording.moment(_began(finding)),
            until=wording.moment(finding.ended) if finding.ended else None,
            entity=finding.observer if finding.is_line else finding.entity,
            kind="error" if finding.is_line else "harm" if finding.nature in HARMS else "state",
            summary=wording.quoted(finding.name, 160)
            if finding.is_line and finding.kind != "state"
            else wording.gist(finding, case.roles),
        )
        for finding in sorted(chosen, key=_began)
    ]


def _began(finding: Finding) -> float:
    """Lines begin where the facts count them from."""
    counted = (one.window.start for one in finding.figures if finding.is_line and one.name == "since")
    return next(counted, finding.onset.end)


def _firsts(findings: list[Finding]) -> list[Finding]:
    firsts: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        firsts.setdefault((finding.entity, finding.observer if finding.is_line else ""), finding)
    return list(firsts.values())
