"""What each piece of a verification's evidence means for the claim."""

from collections.abc import Sequence

from ops_rca.claims.weighing import Outcome
from ops_rca.model.judgement import Bearing
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.ranking import Origin
from ops_rca.report.ledger import Ledger


def cite_all(
    outcomes: Sequence[Outcome], refuters: Sequence[Proof], assessment: Assessment, ledger: Ledger
) -> dict[str, Bearing]:
    """Cite the claim's own checks, and then the diagnosis's. The first outcome is the one that decides."""
    bearings: dict[str, Bearing] = {}
    for outcome in outcomes:
        for proof in outcome.proofs:
            is_refuter = any(proof is other for other in refuters)
            bearings.setdefault(ledger.cite([proof])[0], _bearing(_is_for(proof, outcome, is_refuter), outcome))
    for cause in assessment.judgement.causes if outcomes else ():
        is_named = _is_named(cause, outcomes[0], assessment)
        for proof in own_proofs(cause, assessment.case):
            # What another cause does to its victims may be the very thing that the claim describes.
            bears = proof.result == "holds" and (is_named or proof.entity == cause.entity)
            bearings.setdefault(ledger.cite([proof])[0], _bearing(is_named if bears else None, outcomes[0]))
    return bearings


def _is_for(proof: Proof, outcome: Outcome, is_refuter: bool) -> bool | None:
    """Whether it speaks for the fault that the claim names, be that blamed or denied."""
    if proof.result == "unknown":
        return None
    is_for = (proof.result == "holds") != is_refuter
    # A sign that is missing does not rule out what the other checks have established.
    return None if not is_for and outcome.is_the_cause and outcome.fact == "holds" else is_for


def _is_named(cause: Origin, outcome: Outcome, assessment: Assessment) -> bool | None:
    """Another cause speaks against the claim only if it is confirmed, and the claim is not merely one of two."""
    if outcome.is_the_cause:
        return cause is outcome.cause or None
    return False if assessment.judgement.verdict == "confirmed" and outcome.result != "unknown" else None


def _bearing(is_for: bool | None, outcome: Outcome) -> Bearing:
    return "undecided" if is_for is None else "supports" if is_for != outcome.denied else "rules_out"
