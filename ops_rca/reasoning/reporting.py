"""Assemble the report from a judgement."""

from collections.abc import Iterator

from ops_rca.model import checks as spec
from ops_rca.model.report import Action, Candidate, ChangeMark, Conflict, Dependency, Link, Report, RootCause, RuledOut
from ops_rca.reasoning import wording
from ops_rca.reasoning.actions import actions_for, hops_through
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph, nodes_of
from ops_rca.reasoning.chain import Step, chain_of, own_proofs, route_of
from ops_rca.reasoning.checks import Site, evaluate
from ops_rca.reasoning.ledger import Ledger
from ops_rca.reasoning.link_checks import on_path
from ops_rca.reasoning.origins import Origin, Trial
from ops_rca.reasoning.proof import Proof, proof_of, recorded
from ops_rca.reasoning.unknowns import unknowns_of
from ops_rca.reasoning.verdict import Judgement, measuring

_CANDIDATES = 10
_RULED_OUT = 8
_SHORT_BASELINE = 20  # samples


def report_of(judgement: Judgement, graph: CausalGraph) -> Report:
    case, ledger = graph.case, Ledger(graph.case)
    report = Report(verdict=judgement.verdict, incident=case.incident, unmet_rules=judgement.unmet)
    chains = {origin.entity: chain_of(origin, graph) for origin in judgement.causes or judgement.origins[:1]}
    if judgement.verdict != "no_incident":
        shown = [*judgement.causes, *(o for o in judgement.origins if o not in judgement.causes)][:_CANDIDATES]
        report.candidates = [_candidate(o, chains.get(o.entity, []), judgement, graph, ledger) for o in shown]
    for origin, candidate in zip(judgement.causes, report.candidates, strict=False):
        actions = actions_for(origin, chains[origin.entity], case)
        report.actions += actions
        if judgement.verdict == "confirmed":
            shared = candidate.model_dump(include={"entity", "mechanism", "chain", "route", "path"})
            since = wording.moment(origin.site.onset.end)
            report.root_causes.append(RootCause(**shared, summary=_naming(origin, case), since=since, actions=actions))
    report.symptom = ledger.cite(_symptom_proofs(judgement, case))
    report.ruled_out = list(_ruled_out(judgement, graph, ledger))[:_RULED_OUT] if report.candidates else []
    report.conflicts = [
        Conflict(entity=c.entity, summary=c.summary, evidence=ledger.cite(c.proofs)) for c in judgement.conflicts
    ]
    report.unknowns = unknowns_of(judgement, graph)
    if judgement.verdict in ("suspected", "unknown"):
        first = report.unknowns[0]
        report.actions.insert(
            0,
            Action(
                entity=first.entity or case.subject or "",
                operation=first.next_step.rstrip("."),
                verify="the new data is in; then diagnose again",
            ),
        )
    onsets = [cause.site.onset.end for cause in judgement.causes] or [
        finding.onset.end for finding in case.symptoms[:3]
    ]
    report.since = wording.moment(min(onsets)) if onsets and judgement.verdict != "no_incident" else None
    report.headline = _headline(judgement, report, case)
    report.evidence = ledger.evidence
    report.notes = list(_notes(case))
    _add_surroundings(report, judgement, case)
    return report


def _naming(origin: Origin, case: Case) -> str:
    lead = (origin.path or origin.own)[0].lead
    dimension = wording.dimension_of(case.signal_by_key.get(lead.signal))
    siblings = [s for s in case.signals(origin.entity) if s.role == lead.role and wording.dimension_of(s) != dimension]
    moved = {finding.signal for finding in case.by_entity[origin.entity]}
    only = f" (only {dimension})" if dimension and siblings and moved.isdisjoint(s.key for s in siblings) else ""
    place = f"{origin.entity}{f' {origin.site.port}' if origin.site.port else ''}{only}"
    return (
        f"{origin.named.mechanism.title} at {place}" if origin.named else f"{wording.gist(lead, case.roles)} at {place}"
    )


def _headline(judgement: Judgement, report: Report, case: Case) -> str:
    if judgement.causes:
        return "; and, apart from it, ".join(_naming(origin, case) for origin in judgement.causes)
    if judgement.verdict == "no_incident":
        names = list(dict.fromkeys(signal.metric for signal in measuring(case)))
        where = f" at {case.subject}" if case.subject else ""
        return f"{wording.listed(names)}{where} {'is' if len(names) == 1 else 'are'} alive and normal"
    return report.unknowns[0].summary.rstrip(".")


def standing_of(origin: Origin, graph: CausalGraph) -> str:
    """Why an entity stands where it does."""
    case = graph.case
    if not origin.nodes:
        weak = [finding for finding in case.findings if finding.entity == origin.entity]
        return f"{wording.gist(weak[0], case.roles)}, but too little to count" if weak else "nothing moved there"
    lead = (origin.path or origin.own or origin.nodes)[0]
    what = f"{wording.gist(lead.lead, case.roles)} at {wording.clock(lead.onset.end)}"
    if not origin.own:
        causes = graph.explainers(lead)
        return f"{what}, which {wording.listed(causes)} explains" if causes else what
    if origin.path:
        return f"{what}, with a route to the symptom"
    if not case.symptoms:
        return what
    if lead.ended:
        return f"{what}, but it ended at {wording.clock(lead.ended)} while the symptom went on"
    if all(lead.onset.start > finding.onset.end for finding in case.symptoms):
        return f"{what}, after the symptom began"
    return f"{what}, but no route leads from that to the symptom"


def _candidate(
    origin: Origin, chain: list[Step], judgement: Judgement, graph: CausalGraph, ledger: Ledger
) -> Candidate:
    links = [
        Link(
            cause=s.cause,
            effect=s.effect,
            evidence=ledger.cite(s.proofs),
            cause_entity=s.cause_entity,
            effect_entity=s.effect_entity,
            part=s.part,
        )
        for s in chain
    ]
    proofs = own_proofs(origin, graph.case)
    hypothesis = origin.named.hypothesis if origin.named else None
    return Candidate(
        entity=origin.entity,
        mechanism=origin.named.mechanism.name if origin.named else None,
        status=judgement.statuses[origin.entity],
        evidence=ledger.cite(proofs if chain else proofs[:2]),
        summary=standing_of(origin, graph),
        chain=links,
        route=route_of(origin, graph) if chain else [],
        path=hops_through(origin, graph.case) if chain else [],
        proposer=hypothesis.proposer if hypothesis else "graph",
        proposer_words=hypothesis.proposer_words if hypothesis else None,
    )


def _symptom_proofs(judgement: Judgement, case: Case) -> Iterator[Proof]:
    if judgement.verdict != "no_incident":
        nodes = sorted(nodes_of(case.symptoms, case), key=lambda node: (node.lead.kind != "shift", -node.severity))
        ends = [origin.path[-1] for origin in judgement.causes if origin.path]
        yield from (proof_of(node.lead, case) for node in (*ends, *nodes[:2]))
        return
    for signal in list({signal.metric: signal for signal in reversed(measuring(case))}.values())[::-1][:6]:
        before, since = (
            signal.values[signal.times < case.scope.noticed],
            signal.values[signal.times >= case.scope.noticed],
        )
        levels = f"{wording.amount(since.mean(), signal.unit)} now, {wording.amount(before.mean(), signal.unit)} before"
        summary = f"{wording.clipped(signal.name)} is alive and shows no lasting shift for the worse: {levels}"
        check = recorded(spec.Shifted(metric=signal.metric), signal.observer) | {
            "signal": signal.key,
            "finding": "steady",
        }
        yield Proof(
            "holds",
            signal.observer,
            "metrics",
            summary,
            signal.native or signal.name,
            signals=(signal.key,),
            link=signal.link,
            check=check,
        )


def _ruled_out(judgement: Judgement, graph: CausalGraph, ledger: Ledger) -> Iterator[RuledOut]:
    case = graph.case
    on_chain = {entity for origin in judgement.causes or judgement.origins[:1] for entity in route_of(origin, graph)}
    causes = {origin.entity for origin in judgement.causes}
    for origin in judgement.origins:
        if origin.entity in on_chain and origin.entity not in (*causes, case.subject) and not origin.own:
            held = [trial for trial in origin.trials if trial.outcome == "holds" and trial.mechanism.priority >= 5]
            usual = [trial for trial in origin.trials if trial.mechanism.context]
            for trial in (usual or held)[:1]:
                yield _dismissal(trial, origin, graph, ledger)
    for node in nodes_of([f for f in case.off_path if f.significant and f.flow == "fault"], case):
        if node.role in ("link_down", "mtu") or not any(
            f.role == "link_down" and f.port == node.port and f.entity == node.entity for f in case.off_path
        ):
            route = on_path(node.entity, node.port, case)
            reason = f"{wording.gist(node.lead, case.roles)}, but {route.summary}"
            yield RuledOut(
                entity=node.entity,
                mechanism=None,
                reason=reason,
                evidence=ledger.cite([proof_of(node.lead, case), route]),
            )
    for origin in judgement.origins[:_CANDIDATES]:
        if judgement.statuses[origin.entity] == "refuted" and origin.own and origin.own[0].severity >= 2:
            reason = standing_of(origin, graph).replace(
                "with a route to the symptom", "but is too small to account for the symptom"
            )
            yield RuledOut(
                entity=origin.entity, mechanism=None, reason=reason, evidence=ledger.cite(own_proofs(origin, case)[:1])
            )
    tied = [change for origin in judgement.origins for change in origin.changes]
    for change in case.seen.changes[::-1] if judgement.verdict == "confirmed" else []:
        if change not in tied and change.entity in on_chain and change.timestamp >= case.scope.window.start:
            reason = f"{wording.name_change(change)}: neither its content nor its effect ties it to the chain"
            yield RuledOut(entity=change.entity, mechanism=None, reason=reason, evidence=[])


def _dismissal(trial: Trial, origin: Origin, graph: CausalGraph, ledger: Ledger) -> RuledOut:
    """A mechanism that a person might suspect, with every check that bears on it."""
    site = Site(origin.entity, None, origin.site.onset)
    proofs = [evaluate(check, site, graph.case)[0] for check in trial.mechanism.context]
    proofs = [*(decided[0] for decided in trial.required), *proofs, *trial.against]
    causes = wording.listed(graph.explainers(origin.nodes[0])) if origin.nodes else ""
    why = trial.against[0].summary if trial.against else f"what it shows is an effect of {causes}"
    return RuledOut(
        entity=origin.entity,
        mechanism=trial.mechanism.name,
        reason=f"{trial.mechanism.title} is not the cause: {why}",
        evidence=ledger.cite(proof for proof in proofs if proof.result != "unknown"),
    )


def _notes(case: Case) -> Iterator[str]:
    baselines = [int((signal.times < case.scope.noticed).sum()) for signal in measuring(case)]
    if baselines and max(baselines) < _SHORT_BASELINE:
        yield f"The baseline has only {max(baselines)} samples: too few to tell a shift from a rare spike."
    if case.bad_days:
        yield f"The symptom also appeared at these hours {', '.join(map(str, case.bad_days))} days ago."
    if routine := list(dict.fromkeys(f.entity for f in case.routine if f.significant)):
        yield f"Shifts at {wording.listed(routine)} also happen at these hours on earlier days, and were set aside."
    for statement in case.incident.statements:
        author = statement.author or "A person"
        yield f'{author} said "{wording.clipped(statement.text)}": used as a lead, not as evidence.'


def _add_surroundings(report: Report, judgement: Judgement, case: Case) -> None:
    """The part of the topology, and the changes, that a reader needs beside the chain."""
    chain = {e for candidate in report.candidates for e in (*candidate.route, *(hop.entity for hop in candidate.path))}
    chain |= {
        *filter(None, [case.subject]),
        *(candidate.entity for candidate in report.candidates[:3] if candidate.status != "refuted"),
    }
    edges = [
        (u, v, edge["inferred"]) for u, v, edge in case.topology.calls.edges(data=True) if u in chain or v in chain
    ]
    edges.sort(key=lambda edge: not (edge[0] in chain and edge[1] in chain))
    report.topology = [Dependency(source=u, target=v, inferred=inferred) for u, v, inferred in edges[:30]]
    tied = [change for origin in judgement.causes for change in origin.changes]
    near = [c for c in case.seen.changes if c in tied or (c.entity in chain and c.timestamp >= case.scope.window.start)]
    report.changes = [
        ChangeMark(at=wording.moment(c.timestamp), entity=c.entity, summary=c.summary, tied=c in tied)
        for c in near[-20:]
    ]
