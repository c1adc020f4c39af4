"""Lay out the chain from an origin to the symptom: trigger, propagation, sustaining loop and symptom."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from ops_rca.model.finding import Finding
from ops_rca.model.message import said
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.service_checks import sick_replicas
from ops_rca.report import wording
from ops_rca.report.wording import phrase, say


@dataclass(frozen=True)
class Step:
    part: Literal["trigger", "loop", "propagation", "symptom"]
    cause_entity: str
    effect_entity: str
    cause: str
    effect: str
    proofs: list[Proof]


def place_of(origin: Origin, case: Case) -> str:
    """The entity, with its port, or with the replicas that alone are sick."""
    place = say("place.port", entity=origin.entity, port=origin.site.port) if origin.site.port else origin.entity
    if origin.defect:
        return place
    measured = [f for f in origin.findings if f.source_kind == "metrics" and f.own == origin.findings[0].own]
    sick = sick_replicas(origin.entity, [f for f in measured if f.role == measured[0].role], case)
    return say("place.only", place=place, label=sick[0], values=sick[1]) if sick else place


def naming(origin: Origin, case: Case) -> str:
    place, lead = place_of(origin, case), origin.findings[0]
    if origin.defect:
        title = phrase(origin.named.mechanism.title if origin.named else case.roles[lead.role].title)
        return say("naming.stated", case.roles, what=title, place=place, finding=lead)
    what = origin.named.mechanism.title if origin.named else case.roles[lead.role].title if lead.is_line else None
    what = what and phrase(what)
    cause = next((f for f in origin.findings if f.is_line and f.own and f.nature == "failure"), None)
    checked = [f for proofs in origin.named.required for f in proofs[0].findings] if origin.named else [lead]
    said = (f for f in checked if f.is_line and f.entity == origin.entity and (f.flow == "trouble" or not origin.named))
    traces = (f for f in origin.findings if f.is_line and not f.is_testimony and " … " in f.name)
    line = cause or next(said, None) or next(traces, None)
    if lead.source_kind == "traces":
        what = what or phrase(case.roles[lead.role].title)
        if not line:
            return say("naming.stated", case.roles, what=what, place=place, finding=lead)
    # A change that only slows leaves no line to quote.
    change = origin.tie.change if origin.tie and lead.nature == "delay" else None
    return say(
        "naming.quoted" if line else "naming.changed" if change else "naming",
        kind=change and change.kind,
        summary=change and change.summary,
        what=what or wording.gist(lead, case.roles),
        place=place,
        line=line and line.name,
    )


def _gist(entity: str, finding: Finding, case: Case) -> str:
    place = say("place.port", entity=entity, port=finding.port) if finding.port else entity
    return say("step", place=place, what=wording.gist(finding, case.roles))


def _route_proof(link: Link) -> Proof:
    first, then, route = link.shown.onset, link.felt.onset, link.route[::-1]
    through = said("way.through", hops=route[1:-1]) if route[2:] else ""
    way = said(
        "way.guessed" if link.is_guess else f"way.{link.way}", cause=link.cause, effect=link.effect, through=through
    )
    is_untimed = (
        link.shown.source_kind == "state"
        or link.felt.chronic
        or link.shown.chronic
        or first.start > then.end
        or link.shown is link.felt
    )
    code = "way.always" if is_untimed else "way.first" if first.end < then.start else "way.together"
    message = said(code, way=way, cause=link.cause, first=first, then=then)
    return Proof("holds", link.effect, "topology", message, said("query.route", route=" > ".join(route)))


def _felt_at(link: Link, case: Case) -> Finding:
    """What the effect shows of itself, rather than what it says of the cause."""
    own = (f for f in case.by_entity.get(link.effect, ()) if f.nature == link.felt.nature and not f.is_testimony)
    return link.felt if link.felt.entity == link.effect else next(own, link.felt)


def chain_of(origin: Origin, assessment: Assessment) -> list[Step]:
    case, entity, lead = assessment.case, origin.entity, origin.findings[0]
    if origin.path is None:
        return []
    fault = (
        say("naming", what=phrase(origin.named.mechanism.title), place=entity)
        if origin.named
        else say("naming.fault", place=entity)
    )
    trigger = say("step", place=entity, what=wording.name_change(origin.changes[0])) if origin.changes else fault
    steps = [Step("trigger", entity, entity, trigger, _gist(entity, lead, case), own_proofs(origin, case))]
    for link in origin.path:
        felt = _felt_at(link, case)
        said_of_it = [f for f in case.by_observer.get(link.effect, ()) if f.entity == link.cause and f.is_line]
        proofs = [proof_of(link.shown, case), _route_proof(link), *(proof_of(f, case) for f in (*said_of_it[:1], felt))]
        part: Literal["propagation", "symptom"] = "symptom" if link is origin.path[-1] else "propagation"
        cause, effect = _gist(link.cause, link.shown, case), _gist(link.effect, felt, case)
        steps.append(Step(part, link.cause, link.effect, cause, effect, proofs))
    further = (f for f in case.symptoms if _gist(entity, f, case) != _gist(entity, lead, case))
    if not origin.path and (symptom := next(further, None)):
        proofs = [proof_of(lead, case), proof_of(symptom, case)]
        steps.append(Step("symptom", entity, entity, _gist(entity, lead, case), _gist(entity, symptom, case), proofs))
    if loop := _loop(origin, case):
        steps.insert(max(len(steps) - 1, 1), loop)
    return steps


def _loop(origin: Origin, case: Case) -> Step | None:
    """Retries on the chain that the fault set off, and that keep up the load on something whose trouble brings more."""
    effects = [link.effect for link in origin.path or ()]
    users = [user for entity in (origin.entity, *effects) for user in case.topology.users_of(entity)]
    for entity in dict.fromkeys([*effects, *users]):
        retries = [f for f in case.by_entity.get(entity, ()) if f.nature == "retry" and f.ended is None]
        loaded = [
            f
            for other in case.topology.used_by(entity)
            for f in case.by_entity.get(other, ())
            if other in (origin.entity, *effects) and f.nature in ("load", "demand") and f.ended is None
        ]
        if retries and loaded and entity != origin.entity:
            load = next((f for f in loaded if f.entity in effects), loaded[0])
            ends = _gist(entity, retries[0], case), _gist(load.entity, load, case)
            return Step("loop", entity, load.entity, *ends, [proof_of(retries[0], case), proof_of(load, case)])
    return None


def route_of(origin: Origin) -> list[str]:
    """Every entity from the origin to the symptom, healthy-looking hops included."""
    hops = [entity for link in origin.path or () for entity in link.route[::-1]]
    return [entity for entity, _ in groupby([origin.entity, *hops])]
