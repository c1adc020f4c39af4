"""Checks on a service's replicas, on the addresses that it calls, and on what it holds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.figure import figure
from ops_rca.model.finding import Finding
from ops_rca.model.message import Message, said
from ops_rca.model.report import Result
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.lines import about_others, addresses_in
from ops_rca.signals.sizes import mean_within
from ops_rca_connectors.query import SourceKind

_REPLICA_LABELS = DIMENSIONS[: DIMENSIONS.index("container")]


def sick_replicas(entity: str, findings: Sequence[Finding], case: Case) -> tuple[str, list[str]] | None:
    """The label that tells the replicas with these findings from the live ones without, and its sick values."""
    sick = [case.signal_by_key[f.signal] for f in findings if f.source_kind == "metrics" and not f.is_testimony]
    metrics = {signal.metric for signal in sick}
    alike = [s for s in case.signals(entity) if s.metric in metrics and s.times[-1] >= case.scope.noticed]
    since = min((f.onset.end for f in findings), default=0)
    rate = max((f.level for f in findings if f.nature == "failure" and f.unit == "/s"), default=math.inf)
    roles = {signal.role for signal in sick}
    failing = [s for s in alike if s.role in roles and mean_within(s, since, math.inf) >= LIMITS.faint * rate]
    for key in _REPLICA_LABELS:
        values = {signal.labels[key] for signal in sick if key in signal.labels}
        # A counter of failures that is too young to have been judged still shows that its replica has them.
        values |= {s.labels[key] for s in failing if key in s.labels}
        if values and values < {signal.labels[key] for signal in alike if key in signal.labels}:
            return key, sorted(values)
    return None


def some_replicas(entity: str, found: Sequence[Finding], case: Case) -> Proof:
    measured = [f for f in found if f.source_kind == "metrics" and not f.is_testimony]
    if not (sick := sick_replicas(entity, measured, case)):
        return _verdict("fails" if measured else "unknown", entity, "metrics", said("check.all_replicas"))
    message = said("check.some_replicas", roles=(measured[0].role,), label=sick[0], values=sick[1])
    return replace(proof_of(measured[0], case), message=message, check={})


def climbs(entity: str, found: Sequence[Finding], case: Case) -> Proof:
    measured = [f for f in found if f.source_kind == "metrics" and f.direction == "up" and not f.chronic]
    for finding in measured:
        signal = case.signal_by_key[finding.signal]
        values = signal.values
        peak = int(np.argmax(values >= values[len(values) // 2 :].max()))
        foot = np.flatnonzero(values[:peak] <= finding.baseline)
        first = foot[-1] if len(foot) else 0
        steps = np.diff(values[first : peak + 1])
        rise = steps[steps > 0]
        is_gradual = len(rise) >= LIMITS.fan_out and rise.max() <= LIMITS.most * rise.sum()
        if is_gradual and -steps[steps < 0].sum() <= LIMITS.faint * rise.sum():
            message = said("check.climbs", finding=finding, steps=len(rise))
            proof, span = proof_of(finding, case), (signal.times[first], signal.times[peak])
            rises = figure("steps", len(rise), "rises", *span, part=proof.figures[0].part)
            return replace(proof, message=message, check={}, figures=(*proof.figures, rises))
    return _verdict("fails" if measured else "unknown", entity, "metrics", said("check.not_climbing"))


def stray_address(entity: str, found: Sequence[Finding], case: Case) -> Proof:
    scraped = {signal.labels.get("instance") for signal in case.signal_by_key.values()}
    for finding in found:
        if not finding.is_line or finding.is_testimony or finding.says not in ("unreachable", "unresolved"):
            continue
        # The callee that the host's name stands for is well, or the finding would be about it.
        named = [f"{host}:{port}" for host, port in addresses_in(about_others(finding.name)) if port]
        if finding.other and named and scraped.isdisjoint(named):
            return proof_of(finding, case)
    result: Result = "fails" if case.seen.sees(entity, "logs") else "unknown"
    return _verdict(result, entity, "logs", said("check.no_stray_address"))


def only_named(entity: str, case: Case) -> Proof:
    is_so = case.has_no_telemetry(entity) and entity not in case.topology.links
    message = said("check.only_named" if is_so else "check.has_telemetry")
    return Proof("holds" if is_so else "fails", entity, "topology", message, said("query.links", entity=entity))


def _verdict(result: Result, entity: str, kind: SourceKind, message: Message) -> Proof:
    return Proof(result, entity, kind, message, said("query.of", kind=kind, entities=[entity]))
