"""Why each entity stands where it does, and what was ruled out."""

from collections.abc import Iterator

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model import checks as spec
from ops_rca.model.report import RuledOut
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.checks import Site, evaluate
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.link_checks import on_path
from ops_rca.reasoning.mechanisms import Trial
from ops_rca.reasoning.proof import proof_of
from ops_rca.reasoning.ranking import Origin
from ops_rca.report.chain import route_of
from ops_rca.report.ledger import Ledger
from ops_rca.report.wording import say, worded

_TELLING_PRIORITY = 5  # a mechanism below it, such as a slowdown, holds at every victim
_REFUTED_SHOWN = 3


def standing_of(origin: Origin, assessment: Assessment) -> str:
    case, lead = assessment.case, origin.findings[0]
    if not lead.significant:
        return say("standing.weak", case.roles, finding=lead)
    what = say("standing.seen", case.roles, finding=lead, at=lead.onset.end)
    if origin.is_effect:
        return say("standing.effect", what=what, causes=_causes(origin, assessment))
    if origin.path is not None:
        return say("standing.route" if origin.share >= LIMITS.rival_share else "standing.small", what=what)
    if not case.symptoms:
        return what
    if lead.ended:
        return say("standing.ended", what=what, ended=lead.ended)
    is_late = all(lead.onset.start > finding.onset.end for finding in case.symptoms)
    is_used = origin.entity in case.needed
    return say("standing.late" if is_late else "standing.small" if is_used else "standing.no_route", what=what)


def _causes(origin: Origin, assessment: Assessment) -> list[str]:
    links = assessment.trail.links(origin.entity)
    return [link.cause for link in links if link.share >= links[0].share / 2]


def ruled_out(assessment: Assessment, ledger: Ledger) -> Iterator[RuledOut]:
    case, judgement = assessment.case, assessment.judgement
    on_chain = {entity for origin in judgement.causes or assessment.origins[:1] for entity in route_of(origin)}
    for origin in assessment.origins:
        if origin.entity in on_chain and origin.entity != case.subject and origin.is_effect:
            usual = [trial for trial in origin.trials if trial.mechanism.context]
            held = [t for t in origin.trials if t.outcome == "holds" and t.mechanism.priority >= _TELLING_PRIORITY]
            for trial in (usual or held)[:1]:
                yield _dismissal(trial, origin, assessment, ledger)
    for entity, why, proofs in case.account.dismissals:
        yield RuledOut(entity=entity, mechanism=None, reason=worded(why, case.roles), evidence=ledger.cite(proofs))
    faults = [finding for finding in case.off_path if finding.significant and finding.flow == "fault"]
    for finding in {(f.entity, f.port): f for f in sorted(faults, key=lambda f: f.is_line)}.values():
        route = on_path(finding.entity, finding.port, case)
        reason = say("out.off_path", case.roles, finding=finding, route=route.message)
        cited = ledger.cite([proof_of(finding, case), route])
        yield RuledOut(entity=finding.entity, mechanism=None, reason=reason, evidence=cited)
    refuted = [o for o in assessment.origins if judgement.statuses.get(o.entity) == "refuted"]
    for origin in [o for o in refuted if o.terms["harm"] + o.terms["cause"] >= LIMITS.harmed][:_REFUTED_SHOWN]:
        cited = ledger.cite(own_proofs(origin, case)[:1])
        yield RuledOut(entity=origin.entity, mechanism=None, reason=standing_of(origin, assessment), evidence=cited)
    tied = [change for origin in judgement.causes for change in origin.changes]
    since = max([case.scope.window.start, *(past.end for past in case.scope.earlier)])
    for change in case.seen.changes[::-1] if judgement.verdict == "confirmed" else []:
        is_open = any(
            o.entity == change.entity and not o.tie for o in judgement.causes
        )  # several may have timing alone
        if change not in tied and change.entity in on_chain and change.timestamp >= since and not is_open:
            yield RuledOut(entity=change.entity, mechanism=None, reason=say("out.change", change=change), evidence=[])


def _dismissal(trial: Trial, origin: Origin, assessment: Assessment, ledger: Ledger) -> RuledOut:
    """A mechanism that a person might suspect, with every check that bears on it."""
    case, site = assessment.case, Site(origin.entity, None, origin.site.onset)
    context = [(evaluate(check, site, case)[0], _is_of_a_rival(check, trial)) for check in trial.mechanism.context]
    against = [*(proof for proof, of_a_rival in context if of_a_rival and proof.result == "holds"), *trial.against]
    own = [*(decided[0] for decided in trial.required), *(proof for proof, of_a_rival in context if not of_a_rival)]
    why = trial.against[0].message if trial.against else say("out.effect", causes=_causes(origin, assessment))
    return RuledOut(
        entity=origin.entity,
        mechanism=trial.mechanism.name,
        reason=say("out.mechanism", case.roles, title=trial.mechanism.title, why=why),
        evidence=ledger.cite(proof for proof in (*own, *against) if proof.result != "unknown"),
        against=ledger.cite(proof for proof in against if proof.result == "holds"),
    )


def _is_of_a_rival(check: spec.Check, trial: Trial) -> bool:
    """Whether it times something that would refute the mechanism by coming first, and so speaks for that."""
    firsts = [one.first for one in trial.mechanism.refuted_by if isinstance(one, spec.Precedes)]
    return isinstance(check, spec.Precedes | spec.Overlaps) and check.first in firsts
