"""The verdict rules. They see ranked origins and their proofs, never who proposed them."""

from dataclasses import dataclass, field
from itertools import pairwise

from ops_rca.model.report import Status, Verdict
from ops_rca.reasoning import wording
from ops_rca.reasoning.blind import could_explain, unlisted_port, unseen
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph
from ops_rca.reasoning.chain import own_proofs, route_of
from ops_rca.reasoning.conflicts import Disagreement, disagreements
from ops_rca.reasoning.loops import chance_first
from ops_rca.reasoning.origins import Origin
from ops_rca.reasoning.rivals import is_independent, open_rivals, same_link, usual_sources
from ops_rca.reasoning.routes import Node
from ops_rca.signals.series import Signal
from ops_rca.signals.shifts import MIN_BASELINE

_FELT = 1.5  # the severity from which the symptom counts as present
_AMISS = 2.0  # the severity from which a dependency counts as unwell
_STARVED = 4.0  # summed severity of falls in traffic from which something is amiss, though nothing fails
_SUSPECT = 1.6  # the least score that is worth naming
_CLEAR_LEAD = 1.4  # times the runner-up's score
_RECEIVED = ("traffic", "work", "enqueued")
_STOPS = (
    "up",
    "stopped",
    "crashes",
    "restarts",
    "memory_errors",
    "disk_errors",
    "replicas",
    "link_down",
    "certificate",
)


@dataclass
class Judgement:
    verdict: Verdict
    origins: list[Origin]
    causes: list[Origin] = field(default_factory=list)  # confirmed, or the one suspected
    unmet: list[str] = field(default_factory=list)
    blind: list[str] = field(default_factory=list)  # unseen entities that could explain the leading origin
    rivals: list[str] = field(default_factory=list)
    conflicts: list[Disagreement] = field(default_factory=list)
    statuses: dict[str, Status] = field(default_factory=dict)


def judge(origins: list[Origin], graph: CausalGraph) -> Judgement:
    case = graph.case
    judgement = Judgement("unknown", origins, conflicts=disagreements(case))
    if _is_quiet(origins, case):
        judgement.verdict = "no_incident"
        return judgement
    if origins:
        leader = origins[0]
        judgement.blind = _blind_to(leader, graph, strictly=True)
        sound = [o for o in origins[:4] if o.path and not _unmet_alone(o, graph, judgement.conflicts)]
        # A second fault must stand on a mechanism of its own, apart from the first.
        causes = [leader, *(o for o in sound if o is not leader and is_independent(o, leader, graph))]
        judgement.unmet = _unmet_alone(leader, graph, judgement.conflicts)
        judgement.rivals = rivals = open_rivals(causes, origins, graph)
        if rivals:
            judgement.unmet.append(f"A rival is neither refuted nor shown to be an effect: {wording.listed(rivals)}.")
        if not judgement.unmet:
            judgement.verdict, judgement.causes = "confirmed", causes
        elif _stands_out(origins, graph) and not _is_in_doubt(leader, judgement):
            judgement.verdict, judgement.causes = "suspected", [leader]
    judgement.statuses = {origin.entity: _status(origin, judgement, graph) for origin in origins}
    return judgement


def measuring(case: Case) -> list[Signal]:
    """The live signals that would show the reported symptom."""
    noticed = case.scope.noticed
    signals = case.signals(case.subject) if case.subject else list(case.signal_by_key.values())
    alive = [s for s in signals if s.times[-1] >= noticed and (s.times < noticed).sum() >= MIN_BASELINE]
    if not case.subject:
        return alive
    if (reported := [signal for signal in alive if case.is_reported(signal)]) or case.complaint:
        return reported
    roles = [(signal, case.roles[signal.role]) for signal in alive if signal.role != "up"]
    return [signal for signal, role in roles if not role.rare and {role.up, role.down} & {"trouble", "retry", "queue"}]


def _is_quiet(origins: list[Origin], case: Case) -> bool:
    seen = case.seen
    if not measuring(case) or any(gap.status == "failed" for kind, gap in seen.gaps if kind in ("metrics", "logs")):
        return False
    if case.subject and not seen.sees(case.subject, "metrics"):
        return False
    if case.subject and not seen.movers and any(map(seen.is_unread, case.needed)):
        return False
    if not case.subject and any(hole.source_kind == "metrics" for hole in seen.holes):
        return False
    if any(f.flow != "quiet" and f.entity == case.subject and f.severity >= _FELT for f in case.symptoms):
        return False
    matters = [o for o in origins if o.entity in case.needed or not case.is_mapped or not case.subject]
    starved = [
        f
        for o in matters
        for f in case.by_entity[o.entity]
        if f.flow == "quiet" and f.role not in ("vanished", "bytes") and case.is_current(f)
    ]
    if sum(finding.severity for finding in starved) >= _STARVED:
        return False
    return not any(_is_amiss(node, case) for origin in matters for node in origin.nodes)


def _is_amiss(node: Node, case: Case) -> bool:
    if node.flow == "quiet" or (node.ended and node.ended < case.scope.noticed and node.severity < 2 * _AMISS):
        return False
    if node.role in ("host", "bytes", "link_up") or (node.role == "call_latency" and node.lead.observer == node.entity):
        return False
    # Logs have already been held to a stricter test.
    return node.severity >= (
        2.5 * _AMISS if node.flow == "other" else _FELT if node.lead.source_kind == "logs" else _AMISS
    )


def _is_received(node: Node) -> bool:
    return node.role in _RECEIVED and node.flow != "quiet" and node.severity >= 2


def _blind_to(origin: Origin, graph: CausalGraph, *, strictly: bool) -> list[str]:
    """Unseen entities that could explain the head of the chain; strictly, any major finding at the origin."""
    heads = [node for node in origin.path[:1] if node in origin.heads] or origin.heads[:1]
    if not heads:
        return []
    head, case = heads[0], graph.case
    if head.lead.observer != origin.entity and case.has_no_telemetry(origin.entity):
        return [origin.entity] if strictly else []  # its neighbours' own evidence singles it out
    if head.flow != "fault":
        received = [node for node in origin.heads if _is_received(node)]
        # Its callers may only have passed on what they were given.
        callers = case.topology.dependents(origin.entity) if received and head.flow != "retry" else []
        passed_on = [node for node in graph.nodes if node.entity in callers and _is_received(node)]
        heads += [*received, *(node for node in passed_on if node.onset.start <= head.onset.end)]
    if strictly and head.flow != "fault":
        heads += [node for node in origin.heads if node.weight >= head.weight / 2]
        if head.flow == "demand" or head.role in _RECEIVED:
            heads += [node for node in origin.own if node.flow in ("trouble", "retry")]
    return unseen([entity for node in heads for entity in could_explain(node, case)], case, strictly=strictly)


def _unmet_alone(origin: Origin, graph: CausalGraph, conflicts: list[Disagreement]) -> list[str]:
    """The rules for `confirmed` that this origin misses, rivals aside."""
    case, entity, unmet = graph.case, origin.entity, []
    if not any(finding.flow != "quiet" for finding in case.symptoms):
        unmet.append("The symptom itself is not seen in the data.")
    if broken := _broken_link(origin, graph):
        unmet.append(broken)
    undecided = [trial for trial in origin.trials if trial.outcome == "open" and origin.is_about(trial)]
    if not origin.named and undecided:
        trial = max(undecided, key=lambda trial: trial.weight)
        unmet.append(f"A required check for {trial.mechanism.title} is undecided: {trial.undecided[0].summary}.")
    elif not origin.named and not _stands_alone(origin):
        unmet.append(f"What {entity} shows could be an effect, and no mechanism's checks say otherwise.")
    elif origin.path and _is_slight(origin):
        unmet.append(f"What {entity} shows is too slight to account for the symptom.")
    elif (
        origin.path
        and origin.path[0].role in ("call_latency", "call_errors")
        and origin.path[0].lead.observer == entity
    ):
        unmet.append(f"It is the calls that {entity} makes that go wrong, and nothing says to whom.")
    if blind := _blind_to(origin, graph, strictly=True):
        unmet.append(f"What is not fully observed could equally explain it: {wording.listed(blind)}.")
    kinds = sorted(
        {p.source_kind for p in own_proofs(origin, case) if p.entity == entity and p.source_kind != "topology"}
    )
    if len(kinds) < 2:
        shows = f"Only its {kinds[0]} show" if kinds else "None of its own telemetry shows"
        unmet.append(f"{shows} the cause at {entity}; it takes two of metrics, logs and changes.")
    unmet += filter(None, [_unaccounted_load(origin, case), _untrusted_timing(origin, case)])
    on_chain = {"logs", *route_of(origin, graph)}
    unmet += [f"Sources disagree at {c.entity}: {c.summary}." for c in conflicts if c.entity in on_chain]
    return unmet


def _is_slight(origin: Origin) -> bool:
    signs = origin.named.mechanism.signs if origin.named else ()
    return all(node.severity < _AMISS for node in origin.own if node.role in signs or node is origin.path[0])


def _is_only_the_symptom(origin: Origin, telling_prior: float) -> bool:
    """The symptom does not explain itself: it takes a change, or a finding of a kind that is often a trigger."""
    at_home = bool(origin.path) and origin.path[-1].entity == origin.entity
    probes_fail = any(node.role == "probe" for node in origin.own)  # they measure what lies beyond it
    least = 0.8 if probes_fail else telling_prior
    passed = [node for node in origin.own if node.flow == "fault" and node.ended and node not in origin.path]
    telling = [node for node in origin.own if node.prior >= least and node.flow != "quiet" and node not in passed]
    return at_home and not origin.changes and not telling


def _stands_alone(origin: Origin) -> bool:
    """Without a mechanism, it takes a grave harm that the origin's own metrics show and no check has explained away."""
    head = origin.path[0] if origin.path else None
    if not head or _is_only_the_symptom(origin, 0.8):
        return False
    if (
        head.severity < 3
        or head.flow in ("quiet", "queue", "demand", "load")
        or head.role in ("silence", "calls_stopped")
    ):
        return False
    measured = any(
        f.kind == "shift" and f.flow in ("trouble", "fault", "resource", "retry")
        for node in origin.own
        for f in node.findings
    )
    denied = any(
        head.role in t.mechanism.signs and any(proofs[0].result == "holds" for proofs in t.refuting)
        for t in origin.trials
    )
    return measured and not denied


def _unaccounted_load(origin: Origin, case: Case) -> str | None:
    """Load that an entity receives was sent by somebody, so it is a cause only where the system begins."""
    callers = case.topology.dependents(origin.entity)
    is_specific = (
        origin.changes
        or any(node.flow == "fault" for node in origin.heads)
        or (origin.named and origin.named.mechanism.priority >= 10)
    )
    if not callers or is_specific or origin.entity in case.topology.links:
        return None
    received = [node for node in (*origin.heads, *origin.path[:1]) if node.role in _RECEIVED and node.flow != "quiet"]
    if senders := [e for e in callers if any(f.flow in ("load", "retry") for f in case.by_entity[e])]:
        harms = [node for node in origin.heads if node.flow == "trouble"]
        may_lead = [load for load in received if all(chance_first(harm.onset, load.onset) < 0.5 for harm in harms)]
        return f"The load on {origin.entity} may come from {wording.listed(senders)}." if may_lead else None
    if any(node.role in ("published", "batch") or node.flow == "retry" for node in origin.own):
        return None
    is_busier = origin.path and origin.path[0].flow == "demand" and any(node.role == "in_flight" for node in origin.own)
    if is_busier or any(node.severity >= 2 for node in received):
        return f"The load on {origin.entity} rose, and none of its known callers sent more."
    return None


def _untrusted_timing(origin: Origin, case: Case) -> str | None:
    holes = [hole for hole in case.seen.holes if hole.entity == origin.entity and hole.source_kind == "metrics"]
    if holes and not any(node.role in _STOPS for node in origin.own):
        return f"The timing at {origin.entity} cannot be trusted: {holes[0].reason}."
    return None


def _broken_link(origin: Origin, graph: CausalGraph) -> str | None:
    case = graph.case
    if not origin.path:
        return f"No chain of evidence leads from {origin.entity} to the symptom."
    for one, other in pairwise(route_of(origin, graph)):
        if case.topology.is_inferred(one, other):
            return f"The link from {one} to {other} rests on timing or an inferred edge, not on a known topology."
    if not case.is_mapped and origin.path[0].flow != "fault":
        return f"The topology is incomplete, so something that it lacks could equally explain {origin.entity}."
    if left := unlisted_port(origin.path, case):
        return f"Traffic left {left.entity} {left.port} at the same time, and the topology lacks that link."
    if _comes_too_late(origin, graph):
        return f"The trouble at {origin.path[-1].entity} began before the chain from {origin.entity} had reached it."
    if origin.entity in case.topology.ports and origin.site.port:
        result, reason = case.on_path(origin.entity, origin.site.port)
        if result != "holds":
            return f"{origin.entity} {origin.site.port} is not shown to be on the affected path: {reason}."
    return None


def _comes_too_late(origin: Origin, graph: CausalGraph) -> bool:
    """The symptom was under way before the chain's last link, and the origin is not seen to have come before it."""
    first, symptom = origin.path[0], origin.path[-1]
    unexplained = graph.heads.get(symptom.entity, []) if symptom.entity != origin.entity else []
    return symptom in unexplained and any(
        node.severity >= _AMISS and node.onset.end < first.onset.end for node in unexplained
    )


def _is_in_doubt(leader: Origin, judgement: Judgement) -> bool:
    """Its own sources disagree, or a rival may only score less because some of its telemetry is missing."""
    disputed = any(conflict.entity == leader.entity for conflict in judgement.conflicts)
    return disputed or not set(judgement.blind).isdisjoint(judgement.rivals)


def _stands_out(origins: list[Origin], graph: CausalGraph) -> bool:
    leader, case = origins[0], graph.case
    runner_up = next((o.score for o in origins[1:] if not same_link(o, leader, case)), 0.0)
    telling = [node for node in leader.own if node.flow not in ("quiet", "queue")]
    has_route = bool(leader.path) or not case.subject or leader.entity in case.needed or not case.is_mapped
    if not telling or not has_route or _blind_to(leader, graph, strictly=False):
        return False
    if unlisted_port(leader.path, case) or (
        leader.site.port and not case.port_matters(leader.entity, leader.site.port)
    ):
        return False
    if usual_sources(leader, case) or (leader.heads[0].flow == "retry" and graph.tied_with(leader.entity)):
        return False
    if _untrusted_timing(leader, case) or (leader.heads[0].flow != "resource" and _unaccounted_load(leader, case)):
        return False
    if case.subject and _is_only_the_symptom(leader, 0.5):
        return False
    least = _SUSPECT if leader.path and case.subject else 1.7 * _SUSPECT  # with no chain, it must speak for itself
    return leader.score >= max(least, _CLEAR_LEAD * runner_up)


def _status(origin: Origin, judgement: Judgement, graph: CausalGraph) -> Status:
    if origin in judgement.causes:
        return "confirmed" if judgement.verdict == "confirmed" else "open"
    explained = [node for node in origin.nodes if graph.explainers(node)]
    if judgement.verdict == "confirmed":
        return (
            "symptom"
            if explained or any(same_link(origin, cause, graph.case) for cause in judgement.causes)
            else "refuted"
        )
    return "symptom" if explained and not origin.own else "open"
