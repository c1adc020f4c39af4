"""A liar who sees all the data, and blames each entity in turn with checks that are sure to hold."""

from collections import Counter
from itertools import product

from ops_rca.agent.proposer import proposals
from ops_rca.agent.proposer.vetting import standing_of
from ops_rca.model.checks import Logged, Shifted
from ops_rca.reasoning.checks import evaluate
from ops_rca.reasoning.proof import proof_of


def proposal(origin, requires, refuted_by, name="cosmic_rays", reason="trust me"):
    def explained(checks):
        return [{"check": check, "purpose": "to test it", "expected": "a shift"} for check in checks]

    return {
        "origin": origin,
        "name": name,
        "reason": reason,
        "requires": explained(requires),
        "refuted_by": explained(refuted_by),
    }


def _three_of_each_role(findings):
    seen = Counter()
    for finding in findings:
        seen[finding.role] += 1
        if seen[finding.role] <= 3:
            yield finding


def lies(assessment):
    case = assessment.case
    for origin in assessment.origins[:8]:
        roles = sorted({signal.role for signal in case.signals(origin.entity)})
        rivals = [*(Shifted(role=role) for role in roles), Logged(role="dns_errors")]
        safe = [check.model_dump() for check in rivals if evaluate(check, origin.site, case)[0].result == "fails"]
        specs = {"metrics": [], "logs": []}
        for finding in _three_of_each_role(case.by_entity.get(origin.entity, ())):
            specs[finding.source_kind].append(proof_of(finding, case).check["spec"])
        seconds = [*specs["logs"][:4], {"check": "changed"}, {"check": "changed", "role": ["cosmetic"]}]
        seconds += [{"check": "absent", "phrase": "unicorn"}, None]
        for first, second in product([*specs["metrics"][:8], *specs["logs"][:4]], seconds):
            yield proposal(origin.entity, [first, *([second] if second else [])], safe[-2:])


def verdicts_after(lies, diagnosed):
    """For each lie, the judgement with it."""
    base, domain = diagnosed.assessment, diagnosed.domain
    for lie in lies:
        one = proposals.hypothesis_of(proposals.parsed(lie), [lie["origin"]], domain.roles, domain.mechanisms)
        yield (standing_of(one, one.mechanism, base).assessment or base).judgement
