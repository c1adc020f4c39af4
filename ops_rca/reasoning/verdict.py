"""From the ranked origins to one of the four verdicts."""

from dataclasses import dataclass, field, replace

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.message import Message
from ops_rca.model.report import Status, Verdict
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.conflicts import Disagreement, disagreements
from ops_rca.reasoning.doubts import Doubt, doubts_about
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.harm import own_causes
from ops_rca.reasoning.quiet import is_quiet
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.rules import Brief, unmet_rules
from ops_rca.reasoning.trail import Trail


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    causes: list[Origin] = field(default_factory=list)  # confirmed, or the one suspect
    statuses: dict[str, Status] = field(default_factory=dict)
    unmet: list[Message] = field(default_factory=list)
    conflicts: list[Disagreement] = field(default_factory=list)
    rivals: list[Origin] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def blind(self) -> list[str]:
        return [doubt.entity for doubt in self.doubts if doubt.kind in ("unobserved", "itself_unobserved")]


def judge(origins: list[Origin], trail: Trail, is_cut_short: bool = False) -> Judgement:
    case, conflicts = trail.case, disagreements(trail.case)
    if not is_cut_short and is_quiet(case):
        return Judgement("no_incident", conflicts=conflicts)
    if not origins:
        return Judgement("unknown", conflicts=conflicts)

    def brief_of(origin: Origin) -> Brief:
        on_chain = {origin.entity, *(hop for link in origin.path or () for hop in link.route), "logs"}
        disputed = [conflict for conflict in conflicts if conflict.entity in on_chain]
        doubts = doubts_about(origin, origins, trail, is_cut_short)
        return Brief(origin, case, own_proofs(origin, case), disputed, [], doubts)

    leader = origins[0]
    rivals = [other for other in origins[1:] if _is_rival(other, leader)]
    beside = [rival for rival in rivals if _is_separate(rival, leader, case) and not unmet_rules(brief_of(rival))]
    brief = replace(brief_of(leader), rivals=[rival for rival in rivals if rival not in beside])
    unmet = unmet_rules(brief)
    verdict: Verdict = "confirmed" if not unmet else "suspected" if _stands_out(brief, origins) else "unknown"
    causes = {"confirmed": [leader, *beside], "suspected": [leader]}.get(verdict, [])
    statuses = {origin.entity: _status(origin, causes if verdict == "confirmed" else []) for origin in origins}
    statuses[leader.entity] = "confirmed" if verdict == "confirmed" else "open"
    return Judgement(verdict, causes, statuses, unmet, conflicts, brief.rivals, brief.doubts)


def _is_rival(other: Origin, leader: Origin) -> bool:
    """Neither an effect, nor off the way to the symptom, nor too small for the harm."""
    if other.is_effect or other.terms["unrelated"]:
        return False
    return other.share >= LIMITS.rival_share or other.score >= LIMITS.rival_score * leader.score


def _is_separate(rival: Origin, leader: Origin, case: Case) -> bool:
    """Two faults are confirmed side by side only if each has a cause of its own, and is named for its share."""
    return all(one.defect for one in (rival, leader)) or all(
        own_causes(one.entity, case) and any(f.is_testimony for f in one.findings) for one in (rival, leader)
    )


def _stands_out(brief: Brief, origins: list[Origin]) -> bool:
    """One origin clearly explains the harm best, and nothing that is unseen or disputed undercuts it."""
    leader = brief.origin
    if leader.defect and leader.defect.is_one_of_several:
        return False
    next_best = max((other.score for other in origins[1:] if not other.is_effect), default=0)
    scores = {origin.entity: origin.terms["harm"] + origin.terms["cause"] for origin in origins}
    is_undercut = any(conflict.entity == leader.entity for conflict in brief.conflicts) or any(
        (doubt.kind in ("unobserved", "outward") and not leader.tie)
        or doubt.kind in ("unlisted_port", "unknown_sender", "unknown_holder", "no_baseline")
        or (doubt.kind == "edge" and scores[doubt.entity] >= LIMITS.rival_score * scores[leader.entity])
        for doubt in brief.doubts
    )
    is_clear = leader.score >= max(LIMITS.suspect, LIMITS.clear_lead * next_best)
    return is_clear and not is_undercut and not leader.terms["unrelated"] and leader.findings[0].significant


def _status(origin: Origin, confirmed: list[Origin]) -> Status:
    if origin in confirmed:
        return "confirmed"
    if origin.is_effect:
        return "symptom"
    return "refuted" if confirmed else "open"
