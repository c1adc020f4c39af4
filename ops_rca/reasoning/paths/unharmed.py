"""The account where no traffic is seen to suffer: the probes pass, or there are none."""

from collections.abc import Sequence

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.message import said
from ops_rca.reasoning.account import Account, Defect
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.paths.findings import as_fact, finding_of, harm_of, of_probes, pairs_of
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.watch import Watch

_LEADS = 3
_STRAY = 0.05  # of the samples


def of_passing_probes(flows: Sequence[Flow], suspects: Sequence[Suspect], watch: Watch) -> Account:
    """Probes that pass from end to end show that whatever failed on the way was routed around."""
    case, net = watch.case, watch.net
    probed = {s.key for flow in flows for s in case.seen.signals[flow.source] if s.metric.startswith("probe_")}
    # What the probes do not try may still fail.
    felt = (f for f in case.symptoms if f.signal not in probed and f.role != "retransmits" and f.nature != "loss")
    bad, samples = sum(flow.bad for flow in flows), sum(flow.samples for flow in flows)
    if any(finding.severity >= LIMITS.felt for finding in felt) or bad > _STRAY * samples:
        return Account()
    of_routers = [f for f in case.findings if len(net.cables_of(f.entity)) > 1 or f.port]
    news = [one for one in suspects if not one.is_old and one.proofs]
    message = said("net.all_pass", count=len(flows), ends=pairs_of(flows), good=samples - bad, samples=samples)
    return Account(
        set_aside=[*of_routers, *case.symptoms],
        facts=[as_fact(one, said("net.routed_around", what=one.what), watch) for one in news],
        health=[of_probes(flows[0].source, message, flows)],
    )


def of_neighbours(suspects: Sequence[Suspect], watch: Watch) -> Account:
    """With no traffic to follow, what a router suffers is the loss of a neighbour."""
    subject, net = watch.case.subject, watch.net
    near = {subject, *(cable.far.entity for cable in net.cables_of(subject or ""))}
    found = [
        one
        for one in suspects
        if one.proofs and not one.is_old and not one.is_vague
        if not subject or subject in one.place or (one.place <= near - {subject} and len(one.place) == 1)
        # A port or a session may be shut on purpose, and have been so for years.
        if watch.is_new(one.onset) or (one.mechanism == "ospf_adjacency_stuck" and not one.onset)
    ]
    # Counters alone are better weighed by their sizes.
    found = [one for one in found if any(proof.source_kind == "state" for proof in one.proofs)]
    if not found:
        return Account()
    defects: dict[str, Defect] = {}
    for one in (side for suspect in found[:_LEADS] for side in (suspect, suspect.rival) if side):
        is_open = any(one is suspect.rival or (one is suspect and suspect.rival) for suspect in found)
        questions = [one.question] if one.question else []
        finding = finding_of(one, watch)
        defect = Defect(finding, one.mechanism, one.proofs[1:], one.change, one.repairs, [], questions, is_open)
        defects.setdefault(one.entity, defect)
    entity = subject or found[0].entity
    shown = next((proof for proof in found[0].proofs if proof.source_kind != "state"), found[0].proofs[0])
    symptom = harm_of(entity, said("net.neighbour_lost"), shown, watch)
    causes = [defect.finding for name, defect in defects.items() if name != entity]
    links = [Link(f.entity, entity, "link", 1 / len(defects), f, symptom, (entity, f.entity)) for f in causes]
    return Account(defects=list(defects.values()), links=links, harms=[symptom], symptoms=[symptom])
