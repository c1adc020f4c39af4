"""The six rules for `confirmed`. Each returns what stands in the way, if anything. Nothing else blocks one."""

from dataclasses import dataclass

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.message import Message, said
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.conflicts import Disagreement
from ops_rca.reasoning.doubts import Doubt
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.ranking import Origin


@dataclass(frozen=True)
class Brief:
    """What the rules look at, for one origin."""

    origin: Origin
    case: Case
    proofs: list[Proof]  # of the origin's part in the chain
    conflicts: list[Disagreement]  # on the chain
    rivals: list[Origin]  # that are neither effects, too small, nor confirmed for a share of their own
    doubts: list[Doubt]


def symptom_is_observed(brief: Brief) -> Message | None:
    return None if brief.case.symptoms else said("rule.no_symptom")


def every_link_holds(brief: Brief) -> Message | None:
    origin = brief.origin
    if origin.path is None or origin.share < LIMITS.rival_share or origin.is_effect:
        return said("rule.no_chain", entity=origin.entity)
    for link in origin.path:
        if link.is_guess:
            return said("rule.guessed_edge", cause=link.cause, effect=link.effect)
        if link.is_late:
            return said("rule.late", cause=link.cause, effect=link.effect)
    return None


def checks_hold(brief: Brief) -> Message | None:
    """A mechanism is named only once all that it requires holds, so what is left is that no two sources disagree."""
    return said("rule.conflict", entity=brief.conflicts[0].entity) if brief.conflicts else None


def no_rival_is_open(brief: Brief) -> Message | None:
    return said("rule.rivals", entities=[rival.entity for rival in brief.rivals]) if brief.rivals else None


def no_doubt_is_left(brief: Brief) -> Message | None:
    if not brief.doubts:
        return None
    doubt = brief.doubts[0]
    return said(f"rule.{doubt.kind}", entity=doubt.entity, port=doubt.port, origin=brief.origin.entity)


def two_kinds_of_source(brief: Brief) -> Message | None:
    """Testimony counts, but not one observer's for both."""
    entity = brief.origin.entity
    shown = {(p.source_kind, p.observer) for p in brief.proofs if p.entity == entity and p.source_kind != "topology"}
    is_met = any(a[0] != b[0] and (a[1] != b[1] or a[1] == entity) for a in shown for b in shown)
    return None if is_met else said("rule.one_source", entity=entity)


RULES = (symptom_is_observed, every_link_holds, checks_hold, no_rival_is_open, no_doubt_is_left, two_kinds_of_source)


def unmet_rules(brief: Brief) -> list[Message]:
    return [unmet for rule in RULES if (unmet := rule(brief))]
