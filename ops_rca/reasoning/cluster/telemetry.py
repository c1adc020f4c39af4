"""What metrics and logs say of a trouble in the cluster's state."""

from collections.abc import Sequence
from dataclasses import replace

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster.following import Root, names
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca.reasoning.cluster.view import View
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.signals.episode import is_current

_NO_ANSWER = ("unreachable", "unresolved", "timeout")
_BEFORE = 1800  # seconds by which a defect may come before the symptom, if nothing else ties the two


def said_of(entities: Sequence[str], hosts: Sequence[str], case: Case) -> list[Finding]:
    """Findings about these entities, and errors that name these hosts. A callee that looks well gets none of those."""
    found = [f for entity in entities for f in case.by_entity.get(entity, ())]
    errors = [f for f in case.findings if f.significant and f.is_line and f.says in _NO_ANSWER and f not in found]
    return [*found, *(f.but(entity=entities[0]) for f in errors if any(names(f.name, host) for host in hosts))]


def showing(trouble: Trouble, view: View, case: Case) -> list[Finding]:
    """Its own findings of failure, and what callers say of it or of the Service before it."""
    services = [trouble.service] if trouble.service else view.services_of(trouble.workload) if trouble.workload else []
    behind = view.wiring.backends(trouble.service) if trouble.service else []
    entities = [trouble.entity, *(one.entity for one in services), *(one.entity for one in behind)]
    hosts = [host for one in services for host in (one.name, one.address) if host not in ("", "None")]
    found = said_of(list(dict.fromkeys(entities)), hosts, case)
    if trouble.cause.mechanism == "wrong_address":
        found = [f for f in case.by_observer.get(trouble.entity, ()) if names(f.name, trouble.cause.words[0])]
    elif trouble.cause.mechanism == "network_policy" and not trouble.only_for:
        found = [f for f in case.by_observer.get(trouble.entity, ()) if f.says in _NO_ANSWER]
    elif trouble.is_latent:
        found = [f for f in found if f.is_testimony and f.says in _NO_ANSWER]
    elif trouble.extent == "rollout":
        found = [f for f in found if not f.is_testimony and (f.own or f.role in case.roles.having("restart"))]
    natures = ("failure", "fault", *(["delay"] if trouble.cause.mechanism == "autoscaler_at_maximum" else []))
    return [f for f in found if f.nature in natures and is_current(f, case.scope)]


def proofs_of(findings: list[Finding], entity: str, case: Case) -> list[Proof]:
    firsts = {(f.source_kind, f.is_testimony): f for f in reversed(findings)}
    return [replace(proof_of(finding, case), entity=entity) for finding in findings if finding in firsts.values()]


def is_in_time(trouble: Trouble, case: Case) -> bool:
    """Whether it began with the symptom, or shortly before."""
    onsets = [f.onset for f in case.symptoms if not f.chronic]
    if trouble.since is None or not onsets:
        return True
    return min(one.start for one in onsets) - _BEFORE <= trouble.since <= min(one.end for one in onsets) + LIMITS.skew


def has_competitor(root: Root, way: set[str], shown: list[Finding], case: Case) -> bool:
    """Whether telemetry shows grave trouble, among all that the symptom needs, that this one cannot have caused."""
    for entity in {*case.needed, *(f.entity for f in case.symptoms)} - set(root.entities):
        grave = [f for f in case.by_entity.get(entity, ()) if f.severity >= LIMITS.grave and is_current(f, case.scope)]
        grave = [f for f in grave if not any(f.signal == one.signal for one in shown)]
        uses_it = entity in way or not set(root.entities).isdisjoint(case.topology.routes_from(entity))
        if any(f.own or (not uses_it and f.nature in ("failure", "delay", "resource", "retry")) for f in grave):
            return True
    return False


def blames_another(trouble: Trouble, case: Case) -> bool:
    """Whether its own telemetry says that something which it uses fails."""
    said_of_others = (f for f in case.by_observer.get(trouble.entity, ()) if f.is_testimony and f.flow == "trouble")
    used = [
        f for other in case.topology.used_by(trouble.entity) for f in case.by_entity.get(other, ()) if case.is_harm(f)
    ]
    return any(f.severity >= LIMITS.harmed for f in said_of_others) or any(f.severity >= LIMITS.grave for f in used)
