"""The outcome of a check, before the report words it, numbers it and draws its charts."""

from dataclasses import dataclass, field
from typing import Any

from ops_rca.model.checks import Logged, Shifted, SingleCheck
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.model.report import Result
from ops_rca.reasoning.case import Case
from ops_rca_connectors.query import SourceKind
from ops_rca_connectors.reading import Change, LogLine

_SAMPLES = 3


@dataclass(frozen=True, eq=False)
class Proof:
    result: Result
    entity: str  # whom it is about
    source_kind: SourceKind
    message: Message
    query: str | Message  # a message, where the source has no language of its own
    findings: tuple[Finding, ...] = ()
    signals: tuple[str, ...] = ()  # further series to draw
    values: dict[str, float] = field(default_factory=dict)
    samples: tuple[str, ...] = ()
    link: str | None = None
    change: Change | None = None
    check: dict[str, Any] = field(default_factory=dict)
    witness: str | None = None  # who reported it, where no finding says so
    sample_times: tuple[float, ...] = ()  # when each sample was logged

    @property
    def observer(self) -> str:
        return self.witness or (self.findings[0].observer if self.findings else self.entity)


def recorded(check: SingleCheck, origin: str, port: str | None = None) -> dict[str, Any]:
    """What is needed to run the check again."""
    return {
        "origin": origin,
        "port": port,
        "spec": check.model_dump(mode="json", exclude_defaults=True) | {"check": check.check},
    }


def proof_of(finding: Finding, case: Case) -> Proof:
    """A finding is the outcome of a `shifted` or `logged` check."""
    if isinstance(finding, Stated):
        kind, message = finding.read_from, finding.message
        shown: dict[str, Any] = {"signals": finding.drawn, "samples": finding.samples, "link": finding.link}
        shown["sample_times"] = (finding.onset.end,) * len(finding.samples) if kind == "logs" else ()
        return Proof("holds", finding.entity, kind, message, finding.name, (finding,), witness=finding.witness, **shown)
    lines: list[LogLine] = []
    check: SingleCheck
    subject: dict[str, Any] = {"signal": finding.signal, "finding": finding.kind}
    if finding.source_kind == "logs":
        template = case.template_of(finding)
        count = case.seen.tallies[template.pattern].count
        query, link, lines = count.native, count.link, list(template.lines[:_SAMPLES])
        check = Logged(phrase=" ".join(template.pattern.words) or finding.name)
        subject["pattern"] = template.pattern.model_dump(mode="json")
    else:
        signal = case.signal_by_key[finding.signal]
        query, link = signal.native, signal.link
        check = Shifted(metric=signal.metric, direction=finding.direction)
    return Proof(
        "holds",
        finding.entity,
        finding.source_kind,
        said("finding", finding=finding),
        query or finding.name,
        findings=(finding,),
        values={"baseline": finding.baseline, "level": finding.level}
        | ({"limit": finding.limit} if finding.limit else {}),
        samples=tuple(line.message for line in lines),
        link=link,
        check=recorded(check, finding.observer, finding.port) | subject,
        sample_times=tuple(line.timestamp for line in lines),
    )
