"""A workload that was scaled to zero, where only metrics tell."""

import shlex

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.figure import figure
from ops_rca.model.message import said
from ops_rca.reasoning.account import Account, Defect, Repair, stated
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster.telemetry import proofs_of, said_of
from ops_rca.signals.series import Signal
from ops_rca_connectors.query import Window

# What a workload is asked to run, as kube-state-metrics and OpenTelemetry's cluster receiver name it.
_WANTED = {
    "kube_deployment_spec_replicas": "deployment",
    "kube_statefulset_replicas": "statefulset",
    "k8s_deployment_desired": "deployment",
    "k8s_statefulset_desired_pods": "statefulset",
}


def account_of_replicas(case: Case, known: set[str]) -> Account:
    """`known` are the entities of which a cluster's objects say more."""
    signals = [
        s for s in case.signal_by_key.values() if s.metric.replace(".", "_") in _WANTED and s.entity not in known
    ]
    running = {signal.entity for signal in signals if signal.values[-1] > 0}
    found = {s.entity: _defect(s, case) for s in signals if s.entity not in running and s.values.any()}
    return Account(defects=[defect for defect in found.values() if defect])


def _defect(signal: Signal, case: Case) -> Defect | None:
    entity, last = signal.entity, int(np.flatnonzero(signal.values)[-1])
    onset, before = Window(start=signal.times[last], end=signal.times[last + 1]), int(signal.values[last])
    shown = [f for f in said_of([entity], [entity], case) if f.is_testimony and f.nature == "failure"]
    # An idle workload is scaled to zero every night. It counts if it is missed, and if the harm begins with it.
    harms = [f for f in (*shown, *case.symptoms) if f.nature != "delay" and not f.chronic]
    is_timely = any(
        onset.start - LIMITS.slack <= f.onset.end and f.onset.start <= onset.end + LIMITS.skew for f in harms
    )
    if not is_timely or not (shown or entity in case.needed or entity in {f.entity for f in case.symptoms}):
        return None
    kind = _WANTED[signal.metric.replace(".", "_")]
    scope = ["-n", signal.labels["namespace"]] if "namespace" in signal.labels else []
    path = f"{kind}/{signal.labels.get(kind, entity)}"
    scale, status = (
        shlex.join(["kubectl", *scope, *words])
        for words in (("scale", path, f"--replicas={before}"), ("rollout", "status", path))
    )
    message = said("cluster.zero.metric", name=signal.name, before=before, onset=onset)
    figures = (
        figure("baseline", before, "last", signal.times[0], onset.start),
        figure("level", 0, "last", onset.end, signal.times[-1]),
    )
    finding = stated(
        "defect", entity, said("cluster.zero"), message, signal.native or signal.name, onset, read_from="metrics"
    ).but(link=signal.link, figures=figures)
    repair = Repair("scale", said("cluster.zero.mend", command=scale), said("cluster.verify.rollout", command=status))
    near = [
        c for c in case.seen.changes if c.entity == entity and onset.start - LIMITS.skew <= c.timestamp <= onset.end
    ]
    change = next(
        (c for c in reversed(near) if "scal" in f"{c.kind} {c.summary}".lower() or "replicas" in (c.diff or c.summary)),
        None,
    )
    return Defect(finding, "scaled_to_zero", proofs_of(shown, entity, case), change, [repair])
