"""The outcome of a check, before the report words it, numbers it and draws its charts."""

from dataclasses import dataclass, field, replace
from typing import Any

from ops_rca.model.checks import Logged, Shifted, SingleCheck
from ops_rca.model.figure import Figure, figure
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Amount, Message, said
from ops_rca.model.report import Result
from ops_rca.reasoning.case import Case
from ops_rca.signals.limits import against_its_limit
from ops_rca.signals.series import Signal
from ops_rca.signals.sizes import requests_behind
from ops_rca_connectors import log_queries
from ops_rca_connectors.prometheus.formulas import Formula, kept_for, side_by_side, summed
from ops_rca_connectors.query import SourceKind, Window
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
    figures: tuple[Figure, ...] = ()  # how the query gives each number of the message

    @property
    def observer(self) -> str:
        return self.witness or (self.findings[0].observer if self.findings else self.entity)

    def shown_by(self, query: Formula, *figures: Figure) -> "Proof":
        return replace(self, query=query.text or self.query, link=query.link, figures=figures)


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
        shown["figures"] = finding.figures
        return Proof("holds", finding.entity, kind, message, finding.name, (finding,), witness=finding.witness, **shown)
    lines: list[LogLine] = []
    figures = finding.figures
    check: SingleCheck
    subject: dict[str, Any] = {"signal": finding.signal, "finding": finding.kind}
    if finding.source_kind == "logs":
        template = case.template_of(finding)
        count = case.seen.tallies[template.pattern].count
        window, since = case.scope.window, finding.figure("since")
        window = Window(start=since.window.start, end=window.end) if since else window
        query, link = (log_queries.counting if finding.figures else log_queries.listing)(count, window)
        lines = list(template.lines[:_SAMPLES])
        check = Logged(phrase=" ".join(template.pattern.words) or finding.name)
        subject["pattern"] = template.pattern.model_dump(mode="json")
    else:
        signal, (graph, figures) = case.signal_by_key[finding.signal], graph_of(finding, case)
        query, link = graph.text, graph.link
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
        figures=figures,
    )


def graph_of(finding: Finding, case: Case) -> tuple[Formula, tuple[Figure, ...]]:
    """The query for a finding in metrics, with a second line for the limit or the requests that it is held against."""
    signal = case.signal_by_key[finding.signal]
    beside = case.seen.signals[signal.observer]
    if finding.limit:
        query = against_its_limit(signal, beside, case.roles)
    elif finding.figure("share"):
        requests = summed([one.formula for one in requests_behind(signal, beside, case.roles)])
        query = side_by_side({"value": signal.formula, "requests": requests})
    else:
        return until_it_ends(signal) if finding.kind == "vanished" else signal.formula, finding.figures
    return query, tuple(one.model_copy(update={"part": one.part or "value"}) for one in finding.figures)


def until_it_ends(signal: Signal) -> Formula:
    return kept_for(max(round(2 * signal.step), 1), signal.formula)


def steady_proof(signal: Signal, case: Case) -> Proof:
    """That a signal which would show the harm shows none."""
    is_since = signal.times >= case.scope.noticed
    now, before = figures = [
        figure(name, signal.values[part].mean(), "mean", signal.times[part][0], signal.times[part][-1])
        for name, part in (("now", is_since), ("before", ~is_since))
    ]
    levels = {"now": Amount(now.value, signal.unit), "before": Amount(before.value, signal.unit)}
    return Proof(
        "holds",
        signal.observer,
        "metrics",
        said("check.steady", name=signal.name, **levels),
        signal.name,
        signals=(signal.key,),
        values={one.name: one.value for one in figures},
        check=recorded(Shifted(metric=signal.metric), signal.observer) | {"signal": signal.key, "finding": "steady"},
    ).shown_by(signal.formula, *figures)
