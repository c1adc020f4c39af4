"""What would settle a lead."""

from collections.abc import Sequence

from ops_rca.model.report import Unknown
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.ranking import Origin
from ops_rca.report.wording import say


def settling(origin: Origin, unknowns: Sequence[Unknown], assessment: Assessment) -> str:
    case, entity, lead = assessment.case, origin.entity, origin.findings[0]
    if asked := next((unknown.next_step for unknown in unknowns if unknown.entity == entity), None):
        return asked
    if not lead.significant:
        return say("settle.weak", entity=entity)
    if origin.path is None and entity not in case.needed and assessment.trail.start:
        return say("settle.no_route", entity=entity, symptom=assessment.trail.start)
    shown = {proof.source_kind for proof in own_proofs(origin, case) if proof.observer == entity}
    if "logs" not in shown:
        return say("settle.logs", entity=entity, at=lead.onset.end)
    return say("settle.measure" if "metrics" not in shown else "settle.request", entity=entity, at=lead.onset.end)
