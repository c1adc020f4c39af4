"""Decide whether a model's mechanism may enter the ranking.

A mechanism that holds names the fault and can lift the verdict, and a liar can always write checks that hold. So a
model's must add to what the data already points at, and can never choose the origin.
"""

from dataclasses import dataclass, replace

from ops_rca.agent.proposer.briefing import logged_roles
from ops_rca.model import checks as spec
from ops_rca.model.finding import Finding
from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.reasoning.assessment import Assessment, with_trials
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import evaluate, needs
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.verdict import judge
from ops_rca.report import wording

# Any victim has latency, errors, load and queues; these flows are what it does not get from elsewhere.
_TELLING_FLOWS = ("fault", "resource", "other")


@dataclass(frozen=True)
class Standing:
    """Why a hypothesis was kept out, or else the assessment with it. The reason quotes nothing that a model wrote."""

    objection: str | None = None
    assessment: Assessment | None = None


def standing_of(hypothesis: Hypothesis, mechanism: Mechanism, base: Assessment) -> Standing:
    case = base.case
    origin = base.origin(hypothesis.origin)
    if not origin or not origin.findings[0].significant:
        return Standing("nothing left its baseline there")
    if objection := _ill_formed(mechanism, origin, case):
        return Standing(objection)
    required = [proof for check in mechanism.requires for proof in evaluate(check, origin.site, case)]
    shown = [finding for proof in required for finding in proof.findings if finding.entity == origin.entity]
    heads = [] if origin.is_effect else [finding for finding in shown if finding.flow != "quiet"]
    if objection := (
        _failed(mechanism, required, origin, case)
        or _not_the_origin(origin, heads, base)
        or _borrowed(required, shown, origin, case)
    ):
        return Standing(objection)
    lead = min(heads, key=lambda finding: finding.flow not in _TELLING_FLOWS)
    titled = mechanism.model_copy(update={"title": _title(lead, case), "signs": (lead.role,)})
    return _tried(hypothesis.model_copy(update={"mechanism": titled}), lead, base)


def _checks(mechanism: Mechanism) -> list[spec.SingleCheck]:
    return [single for check in (*mechanism.requires, *mechanism.refuted_by) for single in spec.singles(check)]


def _ill_formed(mechanism: Mechanism, origin: Origin, case: Case) -> str | None:
    for check in _checks(mechanism):
        if isinstance(check, spec.Shifted) and check.metric:
            signals = [signal for entity in needs(check, origin.site, case) for signal in case.signals(entity)]
            if not any(check.metric in (signal.metric, signal.name) for signal in signals):
                return "it names a metric that does not exist there"
    rivals = [single for check in mechanism.refuted_by for single in spec.singles(check)]
    if not any(_could_refute(check, origin, case) for check in rivals):
        return "it has no check that could really refute it"
    return None


def _could_refute(check: spec.SingleCheck, origin: Origin, case: Case) -> bool:
    """It must look for something that could be found: a made-up phrase or a harmless direction never is."""
    match check:
        case spec.Shifted():
            signals = [signal for entity in needs(check, origin.site, case) for signal in case.signals(entity)]
            roles = [case.roles[s.role] for s in signals if s.role in check.role or check.metric in (s.metric, s.name)]
            return any(role.flow(way) for role in roles for way in ("up", "down") if check.direction in (None, way))
        case spec.Logged():
            return not logged_roles().isdisjoint(check.role)
        case spec.Changed():
            return not check.role
        case spec.Precedes():
            return check.first.at != "origin" and check.then.at == "origin"
        case spec.NearLimit():
            return True
    return False


def _failed(mechanism: Mechanism, required: list[Proof], origin: Origin, case: Case) -> str | None:
    refuting = [(check, evaluate(check, origin.site, case)[0].result) for check in mechanism.refuted_by]
    if any(proof.result == "fails" for proof in required):
        return "a check that it requires fails"
    if any(result == "holds" for _, result in refuting):
        return "its own refuting check holds"
    if any(proof.result == "unknown" for proof in required):
        return "the data cannot decide a check that it requires"
    if any(result == "unknown" for _, result in refuting):
        return "the data cannot decide a check that could refute it"
    return None


def _not_the_origin(origin: Origin, heads: list[Finding], base: Assessment) -> str | None:
    leader = base.origins[0]
    if not heads:
        return "what its checks show there could be an effect of something else"
    if origin.path is None:
        return "no chain of evidence leads from it to the symptom"
    if origin is not leader:
        return f"the findings at {leader.entity} explain more"
    if origin.named:
        return f"{origin.named.mechanism.title} already holds there"
    if base.judgement.blind:
        return f"{wording.listed(base.judgement.blind)} could equally explain it, and is not fully observed"
    return None


def _borrowed(required: list[Proof], shown: list[Finding], origin: Origin, case: Case) -> str | None:
    """Evidence at the origin counts towards confirming it, so it must be the origin's own, and in time."""
    latest = max(finding.onset.end for finding in case.symptoms)
    if any(finding.onset.start > latest or finding.ended for finding in shown):
        return "it rests on a finding that came after the symptom, or passed while it went on"
    if any(proof.change and proof.change not in origin.changes for proof in required):
        return "it rests on a change that nothing ties to the onset"
    return None


def _title(lead: Finding, case: Case) -> str:
    if lead.kind != "shift":
        return wording.gist(lead, case.roles)
    what = case.signal_by_key[lead.signal].metric if lead.role == "unknown" else case.roles[lead.role].title
    return f"{'rise' if lead.direction == 'up' else 'fall'} of {wording.clipped(what, 60)}"


def _tried(hypothesis: Hypothesis, lead: Finding, base: Assessment) -> Standing:
    before, leader = base.judgement, with_trials(base.origins[0], [hypothesis], base.case)
    origins = [leader, *base.origins[1:]]
    after = judge(origins, base.trail, any(doubt.kind == "cut_short" for doubt in before.doubts))
    if not origins[0].named or origins[0].named.hypothesis != hypothesis:
        return Standing("it accounts for none of the origin's own findings")
    causes = [cause.entity for cause in after.causes]
    if (after.verdict, causes) != (before.verdict, [cause.entity for cause in before.causes]):
        if after.verdict != "confirmed" or causes != [hypothesis.origin]:
            return Standing("it would not make the answer any surer")
        if lead.flow not in _TELLING_FLOWS or lead.source_kind != "metrics" or not _comes_first(lead, base.origins[0]):
            return Standing("it rests only on signs that a victim would show as well")
    return Standing(assessment=replace(base, origins=origins, judgement=after))


def _comes_first(lead: Finding, origin: Origin) -> bool:
    return lead.role not in ("host", "bytes", "packets") and all(
        lead.onset.start <= f.onset.end for f in origin.findings
    )
