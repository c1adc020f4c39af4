"""Which of a cluster's troubles bear on what was asked, and how surely."""

from dataclasses import dataclass, field

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster import telemetry
from ops_rca.reasoning.cluster.following import Followed, Root, Route
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca.reasoning.cluster.view import View

_UNREACHED = 3.5  # off the score, where nothing shows that the subject needs it
_ITSELF = 2.0  # onto the score, where the subject is among those that it harms


@dataclass(eq=False)
class Lead:
    root: Root
    score: float
    through: Trouble  # the trouble of the root's that is nearest to the subject
    route: Route = ()  # from the subject to that; empty if telemetry is to find the way
    is_guess: bool = False
    questions: list[Question] = field(default_factory=list)


def entities_meant(subject: str, view: View) -> list[str]:
    """A person may name a workload with its namespace, or name one of its pods."""
    cluster = view.cluster
    found = [one for group in (cluster.workloads, cluster.services) for one in group]
    exact = [one.entity for one in (*cluster.nodes, *found) if one.entity == subject]
    named = [one.entity for one in found if subject in (one.name, f"{one.namespace}/{one.name}")]
    owners = [one.entity for one in cluster.workloads if any(pod.name == subject for pod in one.pods)]
    return list(dict.fromkeys(exact or named or owners))


def leads_of(followed: Followed, case: Case) -> list[Lead]:
    """The likeliest first."""
    view, subject = followed.view, case.subject
    start = subject or (case.symptoms[0].entity if case.symptoms else None)
    meant = entities_meant(start, view) if start else []
    reaches = [followed.routes_from(one) for one in meant or filter(None, [start])]
    homes = {
        one.namespace
        for group in (view.cluster.workloads, view.cluster.services)
        for one in group
        if one.entity in meant
    }
    leads = []
    for root in followed.roots:
        troubles = [root.trouble, *(effect.trouble for effect in root.effects)]
        ways = [(route, one) for one in troubles for routes in reaches if (route := followed.route_to(one, routes))]
        route, through = min(ways, key=lambda way: len(way[0]), default=((), root.trouble))
        is_own = len(route) == 1
        if start and not meant and start in {view.cluster.namespaces.get(one.namespace) for one in troubles}:
            route = (through.entity,)
        lead = Lead(
            root,
            root.score + _ITSELF * is_own,
            through,
            (start, *route) if start and route and route[0] != start else route,
        )
        if _fits_telemetry(lead, is_own, view, case) if case.symptoms else _fits_state(lead, is_own, homes, case):
            leads.append(lead)
    return sorted(leads, key=lambda lead: -lead.score)


def _fits_state(lead: Lead, is_own: bool, homes: set[str], case: Case) -> bool:
    root, trouble, subject = lead.root, lead.root.trouble, case.subject
    is_asked_for = is_own and (not lead.through.is_latent or lead.through.service is not None)
    if trouble.certainty == "hint" and not (is_own and trouble.cause.mechanism == "scaled_to_zero"):
        return False
    if (root.is_old and not is_asked_for) or (root.is_aside and not lead.route):
        return False
    if subject is None or is_own:
        return True
    if not lead.route:
        spaces = {one.trouble.namespace for one in root.effects} | {trouble.namespace}
        is_shared = trouble.namespace in ("", "kube-system") and not trouble.victims
        if homes and not is_shared and (homes.isdisjoint(spaces) or trouble.extent == "job"):
            return False
        lead.route, lead.is_guess, lead.score = (subject, trouble.entity), True, lead.score - _UNREACHED
        summary = said("cluster.doubt.unreached", subject=subject, entity=trouble.entity)
        lead.questions.append(
            Question(trouble.entity, summary, said("cluster.doubt.unreached.next", entity=trouble.entity))
        )
    elif lead.through.extent != "outage":
        lead.questions.append(_still_serves(lead, subject))
    return True


def _still_serves(lead: Lead, subject: str) -> Question:
    entity = lead.through.entity
    summary = said("cluster.doubt.serves", entity=entity, subject=subject)
    return Question(entity, summary, said("cluster.doubt.measure", entity=subject))


def _fits_telemetry(lead: Lead, is_own: bool, view: View, case: Case) -> bool:
    """A defect leads only if it explains the harm that is measured."""
    root, trouble, start = lead.root, lead.root.trouble, case.subject or case.symptoms[0].entity
    shown = [f for one in (trouble, *(e.trouble for e in root.effects)) for f in telemetry.showing(one, view, case)]
    is_shown, is_timely = any(not f.chronic for f in shown), telemetry.is_in_time(trouble, case)
    if trouble.cause.is_passive and telemetry.blames_another(trouble, case):
        return False
    if not (is_timely or is_shown) or (root.is_old and not is_shown):
        return False
    is_contested = telemetry.has_competitor(root, set(lead.route), shown, case)
    if not shown:
        is_enough = lead.through.extent == "outage" or (is_own and lead.through.extent != "rollout")
        if is_contested or not lead.route or not is_enough or trouble.certainty == "hint":
            return False
        is_failure = any(f.nature != "delay" for f in case.symptoms)
        if not (is_own and is_failure) and not (
            is_failure and trouble.since is not None and trouble.certainty == "sure"
        ):
            summary = said("cluster.doubt.untied", subject=start, entity=trouble.entity)
            lead.questions.append(Question(trouble.entity, summary, said("cluster.doubt.untied.next", subject=start)))
    elif not is_timely:
        summary = said("cluster.doubt.untimely", entity=trouble.entity)
        lead.questions.append(Question(trouble.entity, summary, said("cluster.run", command=trouble.look)))
    elif lead.through.extent == "rollout":
        if is_contested or not is_own:
            return False
        lead.questions.append(_still_serves(lead, start))
    if is_contested:
        lead.route = ()
    lead.score += 3 * bool(shown) + 3 * (bool(shown) and trouble.certainty != "sure")
    return True
