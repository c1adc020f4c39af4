"""Checks on ports, links and packet sizes."""

import re

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.figure import figure
from ops_rca.model.message import Amount, said
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.series import Signal
from ops_rca_connectors.prometheus.formulas import side_by_side

_SIZE_LABEL = re.compile(r"size|length|bytes|payload|mtu", re.IGNORECASE)


def on_path(entity: str, port: str | None, case: Case) -> Proof:
    result, reason = case.ports.on_path(entity, port)
    traffic = case.ports.counters(entity, port)[:1]
    return Proof(
        result,
        entity,
        "topology",
        said(f"path.{result}", place=port or entity, reason=said(f"path.{reason}", subject=case.subject)),
        traffic[0].native if traffic and traffic[0].native else said("query.links", entity=entity),
        signals=tuple(signal.key for signal in traffic),
        link=traffic[0].link if traffic else None,
    )


def _at_port(entity: str, port: str | None, role: str, case: Case) -> Signal | None:
    return next((s for s in case.signals(entity) if s.role == role and port_key(s.port) == port_key(port)), None)


def differs_across_link(role: str, entity: str, port: str | None, case: Case) -> Proof:
    compared = []
    for near in (signal for signal in case.signals(entity) if signal.role == role):
        far_end = case.topology.far_end(entity, near.port)
        wanted = port_key(near.port) == port_key(port) if port else case.ports.on_path(entity, near.port)[0] != "fails"
        if far_end and wanted and (far := _at_port(*far_end, role, case)):
            compared.append((near, far))
    if not compared:
        query = said("query.of", kind=role, entities=[entity])
        return Proof("unknown", entity, "metrics", said("check.one_end", roles=(role,)), query)
    near, far = max(compared, key=lambda pair: abs(pair[0].values[-1] - pair[1].values[-1]))
    here, there = float(near.values[-1]), float(far.values[-1])
    ends = {"port": near.port, "peer": far.entity, "peer_port": far.port}
    return Proof(
        "holds" if here != there else "fails",
        entity,
        "metrics",
        said("check.both_ends", roles=(role,), here=Amount(here), there=Amount(there), **ends),
        near.name,
        signals=(near.key, far.key),
        values={"here": here, "there": there},
    ).shown_by(
        side_by_side({"here": near.formula, "there": far.formula}),
        figure("here", here, "last", near.times[0], near.times[-1], part="here"),
        figure("there", there, "last", far.times[0], far.times[-1], part="there"),
    )


def _size_of(signal: Signal) -> int | None:
    sizes = (value for key, value in signal.labels.items() if _SIZE_LABEL.search(key) and value.isdecimal())
    return next((int(value[:12]) for value in sizes), None)


def size_dependent(case: Case) -> Proof:
    entity, since = case.subject or "", case.scope.noticed
    probes = [
        (size, float(np.mean(signal.values[signal.times >= since])), signal)
        for signal in case.signals(entity)
        if signal.role in case.roles.having("probe") and signal.times[-1] >= since
        if (size := _size_of(signal)) is not None
    ]
    if len({size for size, *_ in probes}) < 2:
        return Proof("unknown", entity, "metrics", said("check.one_size"), said("query.probes", entity=entity))
    small, large = min(probes, key=lambda probe: probe[:2]), min(probes, key=lambda probe: (-probe[0], probe[1]))
    return Proof(
        "holds" if small[1] >= LIMITS.probes_pass and large[1] <= small[1] - LIMITS.probes_differ else "fails",
        entity,
        "metrics",
        said("check.two_sizes", large=large[0], large_pass=large[1], small=small[0], small_pass=small[1]),
        large[2].name,
        signals=(large[2].key, small[2].key),
        values={"small": small[1], "large": large[1]},
    ).shown_by(
        side_by_side({"large": large[2].formula, "small": small[2].formula}),
        figure("large", large[1], "mean", since, large[2].times[-1], part="large"),
        figure("small", small[1], "mean", since, small[2].times[-1], part="small"),
    )
