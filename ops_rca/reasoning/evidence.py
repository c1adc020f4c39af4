"""What shows an origin's part in the chain."""

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import change_proof
from ops_rca.reasoning.link_checks import on_path
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.ranking import Origin


def own_proofs(origin: Origin, case: Case) -> list[Proof]:
    """The tied change, the best finding from each kind of source and each side, and the mechanism's checks."""
    entity = origin.entity
    if origin.defect:
        changes = [change_proof(change, origin.site) for change in origin.changes]
        return [proof_of(origin.defect.finding, case), *changes, *origin.defect.proofs]
    marks = [f for f in case.by_entity.get(entity, ()) if _marks_the_moment(f, origin, case)]
    findings = [*(f for f in origin.findings if f.entity == entity and _is_on_the_chain(f, origin, case)), *marks]
    firsts = {(f.source_kind, f.is_testimony, f.guessed): f for f in reversed(findings or origin.findings[:1])}
    proofs = [change_proof(change, origin.site) for change in origin.changes]
    proofs += [proof_of(finding, case) for finding in findings or origin.findings[:1] if finding in firsts.values()]
    # Which name the fault gets has no say in the verdict, so any mechanism that holds may add a kind of source.
    for trial in sorted((t for t in origin.trials if t.outcome == "holds"), key=lambda t: t is not origin.named):
        checked = [p for decided in trial.required for p in decided[:2] if origin.tie or p.source_kind != "changes"]
        kinds = {proof.source_kind for proof in proofs if proof.entity == entity}
        proofs += [p for p in checked if trial is origin.named or (p.entity == entity and p.source_kind not in kinds)]
    if entity in case.topology.ports and (route := on_path(entity, origin.site.port, case)).result == "holds":
        proofs.append(route)
    return proofs


def _is_on_the_chain(finding: Finding, origin: Origin, case: Case) -> bool:
    """A finding that passed while the harm went on is off it, unless the trigger passed too."""
    lasts = finding.ended is None or finding.ended >= case.scope.noticed or origin.findings[0].ended is not None
    # More work is part of the chain only where the harm is traced to load.
    is_load = origin.findings[0].nature == "load" or bool(origin.terms["demand"])
    aside = ("other", "quiet", *(() if is_load else ("load",)))
    return finding.significant and lasts and finding.nature not in aside and finding.kind != "silent"


def _marks_the_moment(finding: Finding, origin: Origin, case: Case) -> bool:
    """A line that says nothing wrong counts only if it records the very setting, or is new with the very load.

    A series that vanished counts only if that is when callers could no longer reach the entity, and traffic that fell
    only at a device that logs what it stops.
    """
    lead, onset = origin.findings[0], origin.site.onset
    coincides = finding.onset.start <= onset.end + LIMITS.slack and onset.start - LIMITS.slack <= finding.onset.end
    if finding.kind == "vanished":
        return coincides and lead.says == "unreachable" and lead.is_testimony
    if finding.nature == "quiet" and finding.role in case.roles.having("carries"):
        return coincides and lead.is_line and lead.role in case.roles.having("setting")
    if finding.nature != "other" or not finding.is_line or not coincides:
        return False
    sets_it = not set(case.roles.of_setting(finding.name)).isdisjoint(case.roles[lead.role].settings)
    return (finding.role in case.roles.having("restart") and sets_it) or lead.nature == "load"
