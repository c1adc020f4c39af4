"""Checks on ports, links and packet sizes."""

import re

import numpy as np

from connectors.reading import Change
from connectors.templates import PORT_NAME
from ops_rca.reasoning import wording
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.series import Signal

_PORT = re.compile(rf"(?<![\w-]){PORT_NAME}(?![\w/])", re.IGNORECASE)


def touches_port(change: Change, port: str | None, case: Case) -> bool:
    """False for a change that names only other ports, or only ports off the path."""
    named = _PORT.findall(f"{change.summary}\n{(change.diff or '')[:5000]}")
    if not named or change.entity not in case.topology.ports:
        return True
    ours = [name for name in named if case.on_path(change.entity, name)[0] != "fails"]
    return bool(ours) and (not port or port_key(port) in map(port_key, ours) or "filter" in case.change_roles(change))


def _at_port(entity: str, port: str | None, role: str, case: Case) -> Signal | None:
    return next((s for s in case.signals(entity) if s.role == role and port_key(s.port) == port_key(port)), None)


def on_path(entity: str, port: str | None, case: Case) -> Proof:
    result, reason = case.on_path(entity, port)
    traffic = _at_port(entity, port, "link_traffic", case)
    verb = {"holds": "is on", "fails": "is off", "unknown": "may or may not be on"}[result]
    return Proof(
        result,
        entity,
        "topology",
        f"{port or entity} {verb} the affected path: {reason}",
        traffic.native if traffic and traffic.native else f"links of {entity} in the topology",
        signals=(traffic.key,) if traffic else (),
    )


def differs_across_link(role: str, entity: str, port: str | None, case: Case) -> Proof:
    title = case.roles[role].title
    compared = []
    for near in case.signals(entity):
        far_end = case.topology.far_end(entity, near.port)
        wanted = port_key(near.port) == port_key(port) if port else case.on_path(entity, near.port)[0] != "fails"
        if near.role == role and far_end and wanted and (far := _at_port(*far_end, role, case)):
            compared.append((near, far))
    if not compared:
        return Proof(
            "unknown", entity, "metrics", f"{title} is not measured at both ends of the link", f"{role} of {entity}"
        )
    near, far = max(compared, key=lambda pair: abs(pair[0].values[-1] - pair[1].values[-1]))
    here, there = float(near.values[-1]), float(far.values[-1])
    return Proof(
        "holds" if here != there else "fails",
        entity,
        "metrics",
        f"{title} is {wording.amount(here)} on {near.port} and {wording.amount(there)} on {far.entity} {far.port}",
        f"{near.native or near.name}\n{far.native or far.name}",
        signals=(near.key, far.key),
        values={"here": here, "there": there},
    )


def _size_of(signal: Signal) -> int | None:
    for key, value in signal.labels.items():
        if re.search(r"size|length|bytes|payload|mtu", key, re.IGNORECASE) and value.isdecimal():
            return int(value[:12])
    return None


def size_dependent(case: Case) -> Proof:
    entity = case.subject or "the network"
    since = case.scope.noticed
    probes = [
        (size, float(np.mean(signal.values[signal.times >= since])), signal)
        for signal in case.signals(entity)
        if signal.role == "probe" and signal.times[-1] >= since and (size := _size_of(signal)) is not None
    ]
    if len({size for size, *_ in probes}) < 2:
        return Proof("unknown", entity, "metrics", "no probes of two sizes are running", f"probe success of {entity}")
    small, large = min(probes, key=lambda probe: probe[:2]), min(probes, key=lambda probe: (-probe[0], probe[1]))
    return Proof(
        "holds" if small[1] >= 0.85 and large[1] <= small[1] - 0.25 else "fails",
        entity,
        "metrics",
        f"{large[1]:.0%} of {large[0]:,}-byte probes pass, and {small[1]:.0%} of {small[0]:,}-byte probes",
        f"{large[2].native or large[2].name}\n{small[2].native or small[2].name}",
        signals=(large[2].key, small[2].key),
        values={"small": small[1], "large": large[1]},
    )
