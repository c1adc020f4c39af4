"""The account of one cluster: the leading cause, its rivals and effects, the background, or else its health."""

import re
from collections.abc import Iterator

from ops_rca.model.finding import Finding
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Account, Dismissal, Question, stated
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster import telemetry
from ops_rca.reasoning.cluster.defects import HARM, defect_of, fact_of, harm_of, onset_of
from ops_rca.reasoning.cluster.following import Followed, Root
from ops_rca.reasoning.cluster.last_words import last_words
from ops_rca.reasoning.cluster.relevance import Lead, entities_meant, leads_of
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca.reasoning.cluster.view import AT_ONCE, View, is_live, ready_pods
from ops_rca.reasoning.harm import Link, Way
from ops_rca.reasoning.proof import Proof
from ops_rca.reasoning.quiet import measuring
from ops_rca_connectors.cluster.model import Cluster

_CLEAR_LEAD = 2.0  # in score, from which the next trouble is no rival
_LEADS = 6
_SHOWN = 3
_STALE = 3600  # seconds between the incident and the state, from which the one may not show the other
_OF_REQUESTS = re.compile(r"(?i)error|\b5(?:xx|\d\d)s?\b|tim(?:e|ed|ing).?out|错误|报错|超时")
_NEEDED = ("Pod", "Event", "Service", "Node")


def account_of(cluster: Cluster, case: Case) -> Account:
    view = View(cluster, case.scope.window.end)
    followed = Followed(view, case.topology, case.scope.noticed)
    leads = list({lead.root.trouble.entity: lead for lead in reversed(leads_of(followed, case))}.values())
    leads = sorted(leads, key=lambda lead: (-lead.score, -(lead.root.trouble.since or 0), lead.root.trouble.entity))
    rest = [root for root in followed.roots if not any(root is lead.root for lead in leads)]
    account = _of_leads(leads[:_LEADS], view, case) if leads else _of_health(rest, view, case)
    return account + _of_background(rest, bool(leads), view, case) + Account(notes=list(_unread(cluster)))


def _of_leads(leads: list[Lead], view: View, case: Case) -> Account:
    leader, account = leads[0], Account()
    is_weak = leader.root.trouble.cause.is_passive

    def is_rival(lead: Lead) -> bool:
        trouble = lead.root.trouble
        could_cause_it = is_weak and trouble.namespace == leader.root.trouble.namespace and trouble.extent == "outage"
        return lead.score > leader.score - _CLEAR_LEAD or could_cause_it

    questions = [*leader.questions, *_doubts(leader, [one for one in leads[1:] if is_rival(one)], view, case)]
    taken: set[str] = set()
    for place, lead in enumerate(leads):
        if lead.root.trouble.entity in taken:
            continue
        # Severities keep this order in the ranking, where a tied change and explained harm count too.
        severity = 8.0 if lead is leader or (case.symptoms and not lead.route) else 3.0 - 0.4 * place
        defect = defect_of(lead.root, questions if lead is leader else lead.questions, severity, view, case)
        account.defects.append(defect)
        taken.update(lead.root.entities)
        shown: dict[object, Finding] = {lead.root.trouble: defect.finding}
        effects = [one for one in lead.root.effects if lead is leader and one.trouble.entity != defect.finding.entity]
        shown |= {effect.trouble: harm_of(effect.trouble, case) for effect in effects}
        for one in effects:
            if one.source in shown:
                way: Way = "runs_on" if one.trouble in one.source.victims else "calls"
                ends = shown[one.source], shown[one.trouble]
                account.links.append(
                    Link(one.source.entity, one.trouble.entity, way, 1, *ends, one.route, one.is_guess)
                )
                account.harms.append(shown[one.trouble])
        if lead is leader:
            account += _of_symptom(lead, shown, case) + Account(facts=[*last_words(lead.root.trouble, case)])
    return account


def _of_symptom(lead: Lead, shown: dict[object, Finding], case: Case) -> Account:
    trouble, through, route = lead.root.trouble, lead.through, lead.route
    cause = shown.get(through, shown[trouble])
    if len(route) > 1:
        gist = said("cluster.harm.needs", entity=through.entity)
        message = said(
            "cluster.harm.needs.state", subject=route[0], entity=through.entity, what=harm_of(through, case).gist
        )
        felt = (
            case.symptoms[0]
            if case.symptoms
            else stated("unavailable", route[0], gist, message, through.look, onset_of(through, case), severity=HARM)
        )
        link = Link(cause.entity, route[0], "calls", 1, cause, felt, route, lead.is_guess)
        # It comes first, so that no other link takes its share.
        return Account(links=[link], harms=[] if case.symptoms else [felt], symptoms=[] if case.symptoms else [felt])
    if case.symptoms:
        return Account()
    if route:
        return Account(symptoms=[cause if through is not trouble else harm_of(trouble, case, is_own=True)])
    # With nothing named, the symptom is the harm that lies furthest from its cause.
    sure = [one for one in lead.root.effects if one.trouble in shown and not any(e.is_guess for e in lead.root.effects)]
    last = [one for one in sure if not any(other.source is one.trouble for other in sure)]
    return Account(symptoms=[shown[last[0].trouble] if last else harm_of(trouble, case, is_own=True)])


def _doubts(leader: Lead, rivals: list[Lead], view: View, case: Case) -> Iterator[Question]:
    trouble = leader.root.trouble
    entity = trouble.entity
    for rival in (one.root.trouble for one in rivals[:1]):
        summary = said("cluster.doubt.rival", entity=rival.entity, what=rival.cause.gist)
        yield Question(rival.entity, summary, said("cluster.doubt.rival.next", command=rival.look))
    for guess in [one for one in leader.root.effects if one.is_guess][:1]:
        summary = said("cluster.doubt.unreached", subject=guess.trouble.entity, entity=guess.source.entity)
        yield Question(
            guess.trouble.entity, summary, said("cluster.run", command=guess.trouble.cause.look or guess.trouble.look)
        )
    if not case.symptoms and case.subject and case.subject != entity and measuring(case):
        yield Question(
            case.subject, said("cluster.doubt.unfelt", subject=case.subject), said("cluster.run", command=trouble.look)
        )
    if trouble.cause.is_passive and (view.cluster.withheld or not view.cluster.lists("Service", trouble.namespace)):
        yield Question(entity, said("cluster.doubt.unread", entity=entity), said("cluster.doubt.unread.next"))
    if trouble.cause.is_passive and not trouble.cause.doubt and not telemetry.showing(trouble, view, case):
        yield from _if_unexplained(trouble, view, case)
    is_later = trouble.since is not None and trouble.since > case.scope.window.end + _STALE / 4
    if is_later or (view.cluster.events and view.now < case.scope.noticed - _STALE):
        yield _out_of_date(entity, view)


def _if_unexplained(trouble: Trouble, view: View, case: Case) -> Iterator[Question]:
    """A program that ends without a word may end for another's fault, or may never have worked."""
    entity, workload, since = trouble.entity, trouble.workload, trouble.since
    if workload is None or since is None:
        return
    step = said("cluster.run", command=trouble.cause.look or trouble.look)
    installed = view.installed(trouble.namespace)
    is_own_doing = workload.rolled_out > installed + AT_ONCE and abs(since - workload.rolled_out) <= AT_ONCE
    if since <= installed + AT_ONCE:
        yield Question(entity, said("cluster.doubt.never_ran", entity=entity), step)
    elif not is_own_doing and not view.knows_callers(trouble.namespace):
        yield Question(entity, said("cluster.doubt.waits", entity=entity), step)


def _out_of_date(entity: str | None, view: View) -> Question:
    return Question(entity, said("cluster.doubt.stale", taken=view.now), said("cluster.doubt.stale.next"))


def _of_health(rest: list[Root], view: View, case: Case) -> Account:
    """Ready pods answer a question about availability, and none about speed or errors."""
    cluster, subject = view.cluster, case.subject
    is_known = subject is None or bool(entities_meant(subject, view)) or subject in cluster.namespaces.values()
    troubled = {entity for root in rest if root.trouble.certainty != "hint" for entity in root.entities}
    serving = [one for one in cluster.workloads if one.entity not in troubled and ready_pods(one)]
    if case.symptoms or not is_known or measuring(case):
        return Account()
    if (
        not serving
        or cluster.withheld
        or (case.seen.state and case.seen.state.status != "complete" and "Pod" not in cluster.listed)
    ):
        return Account(
            questions=[Question(subject, said("cluster.doubt.no_workloads"), said("cluster.doubt.unread.next"))]
        )
    is_dated = bool(cluster.context or cluster.events)
    if view.now > case.scope.window.end + _STALE or (is_dated and view.now < case.scope.noticed - 24 * _STALE):
        return Account(questions=[_out_of_date(subject, view)])
    down = [one for one in cluster.workloads if one.wanted and one.entity not in troubled and not ready_pods(one)]
    if starting := [one for one in down if any(map(is_live, one.pods)) or one.ready is not None]:
        look = view.kubectl(starting[0].namespace, "get", "pods")
        summary = said("cluster.doubt.starting", entities=[one.entity for one in starting])
        return Account(
            questions=[Question(starting[0].entity, summary, said("cluster.doubt.starting.next", command=look))]
        )
    is_about_speed = not case.complaint.isdisjoint(case.roles.having("transit"))
    if is_about_speed or (subject and _OF_REQUESTS.search(case.incident.title)):
        summary = said("cluster.doubt.unseen", count=len(serving))
        return Account(
            questions=[
                Question(subject, summary, said("cluster.doubt.measure", entity=subject or said("cluster.services")))
            ]
        )
    message = said("cluster.healthy", count=len(serving))
    proof = Proof(
        "holds",
        subject or serving[0].entity,
        "state",
        message,
        view.kubectl("", "get", "deployments,statefulsets,daemonsets,pods", "-A"),
    )
    return Account(health=[proof])


def _of_background(rest: list[Root], has_a_lead: bool, view: View, case: Case) -> Account:
    account = Account()
    told = [root for root in rest if not (root.trouble.certainty == "hint" and (has_a_lead or root.is_old))]
    for root in sorted(told, key=lambda root: (root.trouble.certainty == "hint", root.is_old))[:_SHOWN]:
        trouble = root.trouble
        if root.is_old and trouble.since:
            why = said("cluster.aside.old", what=trouble.cause.gist, age=view.now - trouble.since)
        elif trouble.certainty == "hint":
            why = said("cluster.aside.unused", what=trouble.cause.gist)
        else:
            why = said("cluster.aside.unrelated", what=trouble.cause.gist)
        if has_a_lead and (root.is_old or root.is_aside):
            account.dismissals.append(Dismissal(trouble.entity, why))
        else:
            account.facts.append(fact_of(trouble, why, case))
    return account


def _unread(cluster: Cluster) -> Iterator[Message]:
    if kinds := [kind for kind in _NEEDED if kind not in cluster.listed]:
        yield said("cluster.unread", kinds=", ".join(kinds))
