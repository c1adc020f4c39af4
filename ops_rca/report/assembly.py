"""Assemble the report from an assessment."""

from collections.abc import Iterator
from dataclasses import replace

from ops_rca.knowledge.weights import WEIGHTS
from ops_rca.model.finding import is_dated
from ops_rca.model.message import said
from ops_rca.model.report import Action, Candidate, ChangeMark, Conflict, Dependency, Link, Report, RootCause
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.evidence import own_proofs
from ops_rca.reasoning.proof import Proof, proof_of, steady_proof
from ops_rca.reasoning.quiet import measuring, serving
from ops_rca.reasoning.ranking import Origin, weighted
from ops_rca.report import wording
from ops_rca.report.actions import actions_for, hops_through
from ops_rca.report.chain import Step, chain_of, naming, route_of
from ops_rca.report.facts import facts_of
from ops_rca.report.leads import settling
from ops_rca.report.ledger import Ledger
from ops_rca.report.requests import requests_of
from ops_rca.report.standing import ruled_out, standing_of
from ops_rca.report.timeline import timeline_of
from ops_rca.report.unknowns import unknowns_of
from ops_rca.report.wording import say
from ops_rca_connectors import log_queries

_CANDIDATES = 10
_RULED_OUT = 8
_LATEST = 3  # changes that are shown wherever they were made
_SHORT_BASELINE = 20  # samples


def report_of(assessment: Assessment, entity_limit: int | None = None) -> Report:
    """`entity_limit` is given if the search reached it."""
    case, judgement, ledger = assessment.case, assessment.judgement, Ledger(assessment.case)
    unmet = [wording.worded(rule, case.roles) for rule in judgement.unmet]
    report = Report(verdict=judgement.verdict, incident=case.incident, unmet_rules=unmet, facts=facts_of(assessment))
    chains = {origin.entity: chain_of(origin, assessment) for origin in judgement.causes or assessment.origins[:1]}
    if judgement.verdict != "no_incident":
        shown = [*judgement.causes, *(o for o in assessment.origins if o not in judgement.causes)][:_CANDIDATES]
        report.candidates = [_candidate(o, chains.get(o.entity, []), assessment, ledger) for o in shown]
    for origin, candidate in zip(judgement.causes, report.candidates, strict=False):
        actions = actions_for(origin, chains[origin.entity], case)
        report.actions += actions
        if judgement.verdict == "confirmed":
            shared = candidate.model_dump(include={"entity", "mechanism", "chain", "route", "path"})
            since = wording.moment(origin.site.onset.end)
            report.root_causes.append(RootCause(**shared, summary=naming(origin, case), since=since, actions=actions))
    report.symptom = ledger.cite(_steady(case) if judgement.verdict == "no_incident" else _symptoms(case))
    report.ruled_out = list(ruled_out(assessment, ledger))[:_RULED_OUT] if report.candidates else []
    report.conflicts = [
        Conflict(entity=c.entity, summary=wording.worded(c.message, case.roles), evidence=ledger.cite(c.proofs))
        for c in judgement.conflicts
    ]
    report.unknowns = unknowns_of(assessment, entity_limit)
    if judgement.verdict in ("suspected", "unknown"):
        for origin, candidate in zip(shown, report.candidates, strict=True):
            candidate.next_step = settling(origin, report.unknowns, assessment) if candidate.status == "open" else ""
        first = report.unknowns[0]
        entity, operation = first.entity or case.subject or "", first.next_step.rstrip(".。")
        report.actions.insert(0, Action(entity=entity, operation=operation, verify=say("action.measured")))
    onsets = [cause.site.onset.end for cause in judgement.causes if is_dated(cause.findings[0])]
    onsets = onsets or [f.onset.end for f in case.symptoms[:3] if is_dated(f)]
    report.since = wording.moment(min(onsets)) if onsets and judgement.verdict != "no_incident" else None
    report.headline = _headline(assessment, report)
    report.evidence = ledger.evidence
    report.requests = requests_of(assessment)
    report.timeline = timeline_of(assessment)
    report.notes = list(_notes(case))
    _add_surroundings(report, assessment)
    return report


def _headline(assessment: Assessment, report: Report) -> str:
    case, judgement = assessment.case, assessment.judgement
    if judgement.causes:
        return say("naming.apart").join(naming(origin, case) for origin in judgement.causes)
    if judgement.verdict == "no_incident":
        if (health := case.account.health) and (health[0].source_kind == "metrics" or not measuring(case)):
            return wording.worded(health[0].message, case.roles)
        names = list(dict.fromkeys(signal.metric for signal in measuring(case))) or [say("quiet.log")]
        where = say("quiet.where", entity=case.subject) if case.subject else ""
        return say("quiet.one" if len(names) == 1 else "quiet.several", names=names, where=where)
    missing, lead = report.unknowns[0], next(iter(assessment.origins), None)
    summary = missing.summary.rstrip(".。")
    # What is unseen only might be the cause. The reader also needs to know where the evidence ends.
    if lead and lead.named and lead.entity not in summary and missing.entity in judgement.blind:
        return say("headline.behind", missing=summary, what=lead.named.mechanism.title, entity=lead.entity)
    return summary


def _candidate(origin: Origin, chain: list[Step], assessment: Assessment, ledger: Ledger) -> Candidate:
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
    proofs = own_proofs(origin, assessment.case)
    hypothesis = origin.named.hypothesis if origin.named else None
    return Candidate(
        entity=origin.entity,
        mechanism=origin.named.mechanism.name if origin.named else None,
        status=assessment.judgement.statuses[origin.entity],
        evidence=ledger.cite(proofs if chain else proofs[:2]),
        summary=standing_of(origin, assessment),
        chain=links,
        route=route_of(origin) if chain else [],
        path=hops_through(origin, assessment.case) if chain else [],
        terms={name: round(value, 2) for name, value in weighted(origin.terms, WEIGHTS).items() if value},
        proposer=hypothesis.proposer if hypothesis else "graph",
        proposer_words=hypothesis.proposer_words if hypothesis else None,
    )


def _symptoms(case: Case) -> list[Proof]:
    ordered = sorted(case.symptoms, key=lambda f: (f.entity != case.subject, f.source_kind != "metrics"))
    firsts = {finding.role: finding for finding in reversed(ordered)}
    return [proof_of(finding, case) for finding in ordered if finding in firsts.values()][:2]


def _steady(case: Case) -> Iterator[Proof]:
    yield from case.account.health
    if any(proof.source_kind == "metrics" for proof in case.account.health):
        return
    for signal in list({signal.metric: signal for signal in reversed(measuring(case))}.values())[::-1][:6]:
        yield steady_proof(signal, case)
    for template in serving(case)[:1]:
        query, link = log_queries.listing(case.seen.tallies[template.pattern].count, case.scope.window)
        line = template.lines[0]
        shown = Proof("holds", template.pattern.entity, "logs", said("check.serves"), query, link=link)
        yield replace(shown, samples=(line.message,), sample_times=(line.timestamp,))


def _notes(case: Case) -> Iterator[str]:
    baselines = [int((signal.times < case.scope.noticed).sum()) for signal in measuring(case)]
    if baselines and max(baselines) < _SHORT_BASELINE:
        yield say("note.short_baseline", count=max(baselines))
    yield from (wording.worded(note, case.roles) for note in case.account.notes)
    if case.bad_days:
        yield say("note.bad_days", days=", ".join(map(str, case.bad_days)))
    if routine := list(dict.fromkeys(f.entity for f in case.routine if f.significant)):
        yield say("note.routine", entities=routine)
    for statement in case.incident.statements:
        yield say("note.statement", author=statement.author or say("note.a_person"), text=statement.text)


def _add_surroundings(report: Report, assessment: Assessment) -> None:
    """The part of the topology, and the changes, that a reader needs beside the chain."""
    case = assessment.case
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
    tied = [change for origin in assessment.judgement.causes for change in origin.changes]
    recent = [change for change in case.seen.changes if change.timestamp >= case.scope.window.start]
    near = [c for c in case.seen.changes if c in tied or (c.entity in chain and c in recent) or c in recent[-_LATEST:]]
    report.changes = [
        ChangeMark(at=wording.moment(c.timestamp), entity=c.entity, summary=c.summary, tied=c in tied)
        for c in near[-20:]
    ]
