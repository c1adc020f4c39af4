"""The six rules for `confirmed`. Each returns what stands in the way, if anything. Nothing else blocks one."""

from dataclasses import dataclass
from itertools import permutations

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.message import Message, said
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import Strength
from ops_rca.reasoning.conflicts import Disagreement
from ops_rca.reasoning.doubts import Doubt
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.ranking import Origin
from ops_rca.signals.series import Signal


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
    if brief.origin.defect and brief.origin.defect.questions:
        return brief.origin.defect.questions[0].summary
    if not brief.doubts:
        return None
    doubt = brief.doubts[0]
    return said(f"rule.{doubt.kind}", entity=doubt.entity, port=doubt.port, origin=brief.origin.entity)


def two_kinds_of_source(brief: Brief) -> Message | None:
    """Testimony counts, but not one observer's for both. A guessed role needs a second source that shows the fault."""
    entity = brief.origin.entity
    shown = [p for p in brief.proofs if p.entity == entity and p.source_kind != "topology"]
    pairs = [
        (a, b)
        for a, b in permutations(shown, 2)
        if a.source_kind != b.source_kind and (a.observer != b.observer or a.observer == entity)
    ]
    if not pairs:
        return said("rule.one_source", entity=entity)
    if all(any(_is_guessed(a, brief) and _only_dates_it(b, brief) for a, b in (pair, pair[::-1])) for pair in pairs):
        guess = next(proof for proof in shown if _is_guessed(proof, brief))
        return said("rule.guessed_role", entity=entity, metric=_signals_of(guess, brief)[0].metric)
    return None


def _signals_of(proof: Proof, brief: Brief) -> list[Signal]:
    keys = [*(finding.signal for finding in proof.findings), *proof.signals]
    return [brief.case.signal_by_key[key] for key in keys if key in brief.case.signal_by_key]


def _is_guessed(proof: Proof, brief: Brief) -> bool:
    signals = _signals_of(proof, brief) if proof.source_kind == "metrics" else []
    return bool(signals) and all(signal.is_guessed for signal in signals)


def _only_dates_it(proof: Proof, brief: Brief) -> bool:
    """A change that only its timing ties, or a line that says nothing wrong."""
    if proof.source_kind == "changes":
        return not brief.origin.tie or brief.origin.tie.strength == Strength.TIMING
    return bool(proof.findings) and all(finding.nature == "other" for finding in proof.findings)


RULES = (symptom_is_observed, every_link_holds, checks_hold, no_rival_is_open, no_doubt_is_left, two_kinds_of_source)


def unmet_rules(brief: Brief) -> list[Message]:
    return [unmet for rule in RULES if (unmet := rule(brief))]
