"""The outcome of a check, before the report numbers it and draws its charts."""

from dataclasses import dataclass, field
from typing import Any

from connectors.query import SourceKind
from connectors.reading import Change
from ops_rca.model.checks import Logged, Shifted, SingleCheck
from ops_rca.model.finding import Finding
from ops_rca.model.report import Result
from ops_rca.reasoning import wording
from ops_rca.reasoning.case import Case
from ops_rca.signals.logs import Template


@dataclass(frozen=True, eq=False)
class Proof:
    result: Result
    entity: str
    source_kind: SourceKind
    summary: str
    query: str
    findings: tuple[Finding, ...] = ()
    signals: tuple[str, ...] = ()  # further series to draw
    values: dict[str, float] = field(default_factory=dict)
    samples: tuple[str, ...] = ()
    link: str | None = None
    change: Change | None = None
    check: dict[str, Any] = field(default_factory=dict)


def recorded(check: SingleCheck, origin: str, port: str | None = None) -> dict[str, Any]:
    """What is needed to run the check again."""
    return {
        "origin": origin,
        "port": port,
        "spec": check.model_dump(mode="json", exclude_defaults=True) | {"check": check.check},
    }


def template_of(finding: Finding, case: Case) -> Template | None:
    return next((t for t in case.seen.templates.get(finding.observer, []) if t.key == finding.signal), None)


def proof_of(finding: Finding, case: Case) -> Proof:
    """A finding is the outcome of a `shifted` or `logged` check."""
    samples: tuple[str, ...] = ()
    check: SingleCheck
    subject: dict[str, Any] = {"signal": finding.signal, "finding": finding.kind}
    if template := template_of(finding, case):
        count = case.seen.tallies[template.pattern].count
        query, link, samples = count.native, count.link, template.samples
        check = Logged(phrase=" ".join(template.pattern.words) or template.samples[0])
        subject["pattern"] = template.pattern.model_dump(mode="json")
    else:
        signal = case.signal_by_key[finding.signal]
        query, link = signal.native, signal.link
        check = Shifted(metric=signal.metric, direction=finding.direction)
    return Proof(
        "holds",
        finding.observer,
        finding.source_kind,
        wording.describe(finding, case.roles),
        query or finding.name,
        findings=(finding,),
        values={"baseline": finding.baseline, "level": finding.level},
        samples=samples,
        link=link,
        check=recorded(check, finding.observer, finding.port) | subject,
    )
