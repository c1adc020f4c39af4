"""Rank the origins by one sum of named terms, whose weights are in knowledge/weights.yaml."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ops_rca.knowledge.weights import LIMITS, WEIGHTS
from ops_rca.model.finding import Finding
from ops_rca.model.message import Amount
from ops_rca.reasoning.account import Defect
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import Strength, Tie, best_tie, ties
from ops_rca.reasoning.checks import Site
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.mechanisms import Trial
from ops_rca.reasoning.trail import Trail
from ops_rca.signals.sizes import doublings, mean_within, requests_among, severity_of_share
from ops_rca_connectors.reading import Change

_FLEET_QUANTILE = 0.9


@dataclass(frozen=True, eq=False)
class Origin:
    entity: str
    findings: list[Finding]  # what shows its part, the most informative first
    site: Site
    left: float = 1  # of its own harm, what nothing else explains
    share: float = 0  # of the symptom, what ends here
    path: list[Link] | None = None  # from here to the symptom
    tie: Tie | None = None
    terms: dict[str, float] = field(default_factory=dict)  # before they are weighted
    trials: Sequence[Trial] = ()
    named: Trial | None = None
    defect: Defect | None = None

    @property
    def score(self) -> float:
        return sum(weighted(self.terms, WEIGHTS).values())

    @property
    def is_effect(self) -> bool:
        return self.left < LIMITS.most

    @property
    def changes(self) -> list[Change]:
        return [self.tie.change] if self.tie else []


def weighted(terms: dict[str, float], weights: dict[str, float]) -> dict[str, float]:
    """The terms as they enter the sum. That of being unrelated is a share of all the others."""
    values = {name: weights[name] * value for name, value in terms.items() if name != "unrelated"}
    return values | {"unrelated": weights["unrelated"] * terms.get("unrelated", 0) * sum(values.values())}


def rank(trail: Trail) -> list[Origin]:
    by_entity: dict[str, list[Finding]] = {entity: [] for entity in trail.entities if trail.makes_demand(entity)}
    for finding in trail.case.findings:
        by_entity.setdefault(finding.entity, []).append(finding)
    usual = _UsualUsage(trail.case)
    origins = [_origin(entity, findings, trail, usual) for entity, findings in by_entity.items()]
    return sorted(origins, key=lambda origin: (-origin.score, origin.entity))


class _UsualUsage:
    """How much of a resource an entity of this fleet usually has in use."""

    def __init__(self, case: Case) -> None:
        self._case, self._known = case, dict[str, float]()

    def of(self, finding: Finding) -> float:
        metric = self._case.signal_by_key[finding.signal].metric
        if metric not in self._known:
            alike = [s for s in self._case.signal_by_key.values() if s.metric == metric]
            self._known[metric] = float(np.quantile([np.median(s.values) for s in alike], _FLEET_QUANTILE))
        return max(self._known[metric], finding.baseline)


def _origin(entity: str, findings: list[Finding], trail: Trail, usual: _UsualUsage) -> Origin:
    case, left, made = trail.case, trail.left(entity), trail.makes_demand(entity)
    share, requests = trail.shares.get(entity, 0), (_requests(entity, case), _requests(case.subject, case))

    def size(finding: Finding) -> float:
        kind = 1 if _is_as_reported(finding, case) else LIMITS.weak
        severity = _diluted(finding, *requests)
        return severity * case.roles[finding.role].prior * (1 if finding.significant else LIMITS.weak) * kind

    def largest(found: Iterable[Finding]) -> float:
        return max(map(size, found), default=0)

    demand = [link.shown for link in made]
    ranked = sorted(
        findings, key=lambda f: (f.significant, f in demand or f.own, f.nature != "other", size(f)), reverse=True
    )
    shown = [f for f in ranked if f.significant and f.nature not in ("other", "quiet")] or ranked
    shown = [*(f for f in demand if f not in shown), *shown]
    if defect := case.account.defect_at(entity):
        shown = [defect.finding, *(f for f in shown if f is not defect.finding)]
    lead = shown[0]
    alike = [f for f in shown if f.significant and (f.own or not lead.own or f.nature == "failure")]
    if defect:
        alike, tie = [lead], Tie(defect.change, Strength.CONTENT, is_timely=True) if defect.change else None
    else:
        tie = best_tie(ties(entity, alike, case)) if left > LIMITS.faint else None
    # Traffic that fell is an effect of the symptom, if there is one.
    unusual = ("other", "load", "spill", "demand", *(() if case.subject else ("quiet",)))
    others = [size(f) for f in findings if f.significant and f.nature in unusual and f.source_kind == "metrics"]
    terms = {
        "harm": left
        * largest(f for f in findings if f.nature in ("failure", "delay", "backlog", "loss", "retry") and not f.own),
        "cause": left * largest(f for f in findings if f.own or _is_dead(f, case)),
        "resource": max((_rise(f, usual) for f in findings if f.nature == "resource"), default=0)
        * max(left, LIMITS.weak),
        "silence": left * largest(f for f in findings if f.nature == "stall"),
        "demand": left * max((min(f.severity, LIMITS.grave) for f in demand), default=0),
        "share": share * min(max((f.severity for f in case.symptoms), default=0) / LIMITS.grave, 1),
        "explains": trail.explained.get(entity, 0),
        "unusual": left * math.log2(1 + sum(others)),
    }
    terms["change"] = (max(terms["harm"], terms["cause"]) + terms["demand"]) * (tie is not None)
    path = trail.path(entity)
    terms["unrelated"] = float(case.is_mapped and entity not in case.needed and path is None)
    site = Site(entity, lead.port, min(alike or [lead], key=lambda f: f.onset.end).onset)
    return Origin(entity, shown, site, left, share, path, tie, terms, defect=defect)


def _is_dead(finding: Finding, case: Case) -> bool:
    """Its process is gone, and callers say that they are refused: no mere exporter that stopped."""
    if finding.role not in case.roles.of_being_up:
        return False
    return any(f.says == "unreachable" and f.is_testimony for f in case.by_entity.get(finding.entity, ()))


def _is_as_reported(finding: Finding, case: Case) -> bool:
    """Harm of the kind that the title complains of is the likelier cause of it."""
    is_open = finding.own or finding.says or finding.is_line or finding.nature not in ("failure", "delay")
    return bool(is_open or not case.complaint or finding.has_role(tuple(case.complaint)))


def _requests(entity: str | None, case: Case) -> Amount | None:
    """How many it handles, in quiet time or since, whichever is more."""
    counts = requests_among(case.seen.signals.get(entity or "", ()), case.roles)
    handled = sum(max(float(np.mean(s.values)), mean_within(s, case.scope.began, math.inf)) for s in counts)
    return Amount(handled, counts[0].unit) if handled else None


def _diluted(finding: Finding, ours: Amount | None, theirs: Amount | None) -> float:
    """A measured harm weighs less at an entity that handles fewer requests than the symptom's."""
    is_measured = finding.nature in ("failure", "delay") and not (finding.own or finding.is_line or finding.says)
    if not (is_measured and ours and theirs and ours.unit == theirs.unit and ours.value < theirs.value):
        return finding.severity
    if finding.rate is not None:
        return min(finding.severity, severity_of_share(finding.rate / theirs.value))
    return max(finding.severity - LIMITS.reach * doublings(ours.value, theirs.value), finding.severity * LIMITS.weak)


def _rise(finding: Finding, usual: _UsualUsage) -> float:
    if finding.source_kind == "logs" or finding.limit or not (scale := usual.of(finding)):
        return min(finding.severity, LIMITS.grave)
    rise = math.log2(1 + abs(finding.level - finding.baseline) / scale)
    return min(rise, finding.severity) * (1 if finding.significant else LIMITS.weak)
