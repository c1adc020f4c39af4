"""From the charges to the account: the defect with its path, the symptom, and what is innocent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import networkx as nx

from connectors.query import Window
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.model.report import Hop
from ops_rca.reasoning.account import Account, Defect, Dismissal, Question, stated
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.paths.choice import Charge, Footing, Inspection
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.flows import Flow, flows_of
from ops_rca.reasoning.paths.journey import Guide, Journey, Leg
from ops_rca.reasoning.paths.net import Net
from ops_rca.reasoning.paths.peering import sessions_of
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.walk import Step, Trace
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.paths.ways import UsualWays
from ops_rca.reasoning.proof import Proof, proof_of

# Faults of the wire and of queues, which sizes and onsets tell better than a walk does.
_OTHER_FAULTS = ("link_errors", "optical_power", "optical_alarm", "vlan", "vlan_errors", "congestion", "link_speed")
_LEADS = 3
_MOST_FLOWS = 300


def account_of(case: Case) -> Account:
    net = Net(case)
    flows = flows_of(net)
    asked = [flow for flow in flows if case.subject in (flow.source, flow.target)]
    if not asked and (case.subject is None or len(net.cables_of(case.subject)) > 1):
        asked = flows
    if not asked:
        return Account()
    onsets = sorted((flow.onset for flow in asked if flow.is_harmed and flow.onset), key=lambda onset: onset.end)
    is_harmed = any(flow.is_harmed for flow in asked)
    # With no harm to date things by, what is new is what began shortly before the complaint.
    recently = Window(start=case.scope.noticed - 2 * LIMITS.slack, end=case.scope.window.end)
    watch = Watch(net, next(iter(onsets), None) if is_harmed else recently)
    ways, sessions = UsualWays(net, watch), sessions_of(watch)
    guide = Guide(net, ways, flows, sessions)
    ordered = sorted(flows, key=lambda flow: (flow not in asked, not flow.is_harmed))[:_MOST_FLOWS]
    journeys = [guide.journey(flow) for flow in ordered]
    telling = _Telling([journey for journey in journeys if journey.flow in asked], journeys, ways, watch)
    inspection = Inspection(journeys, sessions, ways, watch)
    return telling.of_harm(inspection) if is_harmed else telling.of_health(inspection)


class _Telling:
    def __init__(self, asked: list[Journey], journeys: list[Journey], ways: UsualWays, watch: Watch) -> None:
        self._asked, self._journeys, self._ways, self._watch = asked, journeys, ways, watch
        self._harmed = [journey for journey in asked if journey.flow.is_harmed]
        self._net, self._case = watch.net, watch.case

    def of_health(self, inspection: Inspection) -> Account:
        """Probes that pass from end to end show that whatever failed on the way was routed around."""
        case, net = self._case, self._net
        probed = {s.key for j in self._asked for s in case.seen.signals[j.flow.source] if s.metric.startswith("probe_")}
        # What the probes do not try may still fail.
        if any(f.signal not in probed and f.role != "retransmits" and f.severity >= LIMITS.felt for f in case.symptoms):
            return Account()
        of_routers = [f for f in case.findings if len(net.cables_of(f.entity)) > 1 or f.port]
        facts = [self._finding(one, said("net.routed_around", what=one.what)) for one in _news(inspection.states)]
        flows = [journey.flow for journey in self._asked]
        message = said(
            "net.all_pass", count=len(flows), ends=_pairs(flows), samples=sum(flow.samples for flow in flows)
        )
        health = [_of_probes(flows[0].source, message, flows)]
        return Account(set_aside=[*of_routers, *case.symptoms], facts=[*facts], health=health)

    def of_harm(self, inspection: Inspection) -> Account:
        wanted = {journey.flow for journey in self._harmed}
        charges = [charge for charge in inspection.charges() if charge.flows & wanted]
        if charges and self._is_of_another_kind(charges[0]):
            return Account()
        leads = _leads(charges, wanted)
        if not leads:
            return self._without_a_lead(inspection)
        defects = self._defects(leads)
        places = [lead.suspect.place for lead in leads]
        innocent = [one for one in _news(inspection.states) if one.place not in places and not one.is_vague]
        aside = self._findings_of(innocent)
        symptom = self._symptom(leads[0])
        # A backup that was already out of use is why the traffic had no other way.
        spare = [
            one
            for one in inspection.states
            if one.is_old and one.cable and any(one.place in j.frontier for j in leads[0].journeys)
        ]
        return Account(
            defects=defects,
            links=list(self._links(defects, leads, symptom, aside)),
            harms=[symptom],
            symptoms=[symptom],
            set_aside=aside,
            facts=[self._finding(one, said("net.no_backup", what=one.what)) for one in spare[:1]],
            dismissals=[self._dismissal(one) for one in innocent],
            notes=list(self._notes(leads[0])),
            unread=self._on_the_way(),
        )

    def _is_of_another_kind(self, charge: Charge) -> bool:
        is_firm = charge.footing == Footing.SHOWN
        near = charge.suspect.place if is_firm else {e for j in self._harmed for place in j.usual for e in place}
        faults = (f for entity in near for f in self._case.by_entity.get(entity, ()) if f.role in _OTHER_FAULTS)
        return not (is_firm and charge.suspect.proofs[0].source_kind == "state") and any(
            f.ended is None for f in faults
        )

    def _without_a_lead(self, inspection: Inspection) -> Account:
        journey, net = self._harmed[0], self._net
        flow, way = journey.flow, [e for e in self._on_the_way() if len(net.cables_of(e)) > 1 or e in net.devices]
        innocent = [one for one in _news(inspection.states) if not any(one.place in j.usual for j in self._harmed)]
        unread = [entity for entity in way if not net.has_table(entity)]
        ends = {"source": flow.source, "target": flow.destination}
        lost = next(
            ((leg, t) for leg in journey.legs for t in leg.traces if t.ending not in ("arrives", "unread")), None
        )
        if lost:
            last = lost[1].steps[-1].entity
            step = said("net.read_table", entity=last, commands=Console(last, net).show("route", lost[0].address))
            question = Question(last, said("net.lost_route", walk=self._walk(*lost)), step)
        elif unread:
            step = said(
                "net.read_tables", names=", ".join(unread), commands=Console(unread[0], net).show("route", flow.address)
            )
            question = Question(unread[0], said("net.no_tables", **ends), step)
        else:
            question = Question(flow.target, said("net.clear_way", **ends), said("net.clear_way.next", **ends))
        dismissals = [self._dismissal(one) for one in innocent]
        return Account(
            set_aside=self._findings_of(innocent),
            dismissals=dismissals,
            last_questions=[question],
            unread=self._on_the_way(),
        )

    def _on_the_way(self) -> list[str]:
        flow = self._harmed[0].flow
        first = [entity for way in self._ways.between(flow.source, flow.target)[:1] for entity in way]
        return list(
            dict.fromkeys([*first, *sorted(e for j in self._harmed for place in j.usual | j.walked for e in place)])
        )

    def _defects(self, leads: list[Charge]) -> list[Defect]:
        defects: dict[str, Defect] = {}
        for lead in leads:
            rivals = [one for one in leads if one is not lead and one.flows & lead.flows]
            for suspect in filter(None, (lead.suspect, lead.suspect.rival)):
                questions = list(filter(None, [suspect.question]))
                if not questions and (rivals or lead.footing == Footing.WEAK):
                    questions.append(self._doubt(suspect, rivals))
                is_open = bool(rivals or lead.suspect.rival) or lead.footing >= Footing.VAGUE
                leg, trace = self._way_of(lead)
                defect = Defect(
                    self._finding(suspect, suspect.what),
                    suspect.mechanism,
                    [*suspect.proofs[1:], *self._path_proofs(suspect, lead, leg, trace)],
                    suspect.change,
                    suspect.repairs,
                    self._hops(suspect, leg, trace),
                    questions,
                    is_open,
                )
                defects.setdefault(suspect.entity, defect)
        return list(defects.values())

    def _doubt(self, suspect: Suspect, rivals: list[Charge]) -> Question:
        entity, flow = suspect.entity, self._harmed[0].flow
        step = said("net.read_table", entity=entity, commands=Console(entity, self._net).show("route", flow.address))
        if rivals:
            other = rivals[0].suspect
            return Question(
                entity,
                said("net.two_faults", entity=entity, what=suspect.what, other=other.entity, theirs=other.what),
                step,
            )
        return Question(entity, said("net.not_shown", entity=entity, what=suspect.what), step)

    def _finding(self, suspect: Suspect, what: Message) -> Stated:
        first, noticed = suspect.proofs[0], self._case.scope.noticed
        onset = suspect.onset or self._watch.onset or Window(start=noticed, end=noticed)
        is_fact = what is not suspect.what
        message = said("net.at_port", port=suspect.port, what=what) if suspect.port else what
        finding = stated(
            "defect",
            suspect.entity,
            what,
            message if is_fact else first.message,
            str(first.query),
            onset,
            port=suspect.port,
            samples=first.samples,
        )
        return finding.model_copy(
            update={"read_from": first.source_kind, "drawn": first.signals, "witness": first.witness}
        )

    def _symptom(self, lead: Charge) -> Stated:
        flows = [journey.flow for journey in self._harmed]
        flows.sort(key=lambda flow: (flow not in lead.flows, flow.source != self._case.subject, flow.health != "dead"))
        first, entity = flows[0], self._case.subject or flows[0].source
        onset = self._watch.onset or Window(start=self._case.scope.noticed, end=self._case.scope.noticed)
        gist = said("net.fails", source=first.source, target=first.destination)
        if first.testimony:
            proof = proof_of(first.testimony, self._case)
        elif first.signal:
            pair = {first.source, first.destination}
            alike = [j.flow for j in self._asked if {j.flow.source, j.flow.destination} == pair]
            bad, good = [flow for flow in alike if flow.is_harmed], [flow for flow in alike if not flow.is_harmed]
            passing = (
                said("net.others_pass", kinds=_kinds(good))
                if set(_kinds(good)) - set(_kinds(bad)) and first.health == "dead"
                else ""
            )
            counts = {"bad": sum(flow.bad for flow in bad), "samples": sum(flow.samples for flow in bad)}
            message = said(
                "net.probes",
                source=first.source,
                target=first.destination,
                kinds=_kinds(bad),
                passing=passing,
                **counts,
            )
            proof = _of_probes(entity, message, bad)
        else:
            leg, trace = self._way_of(lead)
            proof = Proof(
                "holds",
                entity,
                "state",
                self._walk(leg, trace),
                Console(trace.steps[-1].entity, self._net).show("route", first.address),
            )
        finding = stated("unavailable", entity, gist, proof.message, str(proof.query), onset)
        return finding.model_copy(update={"read_from": proof.source_kind, "drawn": proof.signals})

    def _way_of(self, lead: Charge) -> tuple[Leg | None, Trace]:
        """The trace that best shows the fault: one that is asked about, and that meets it or ends for lack of it."""
        place, journeys = lead.suspect.place, [j for j in lead.journeys if j in self._harmed]
        journeys.sort(key=lambda journey: journey.flow.source != self._case.subject)
        if lead.stop and any(lead.stop[0] in journey.legs for journey in journeys):
            return lead.stop
        walked = [
            (leg, trace) for journey in journeys for leg in journey.legs for trace in leg.traces if journey.is_walked
        ]
        shown = (
            [pair for pair in walked if pair[1].ending not in ("arrives", "unread")]
            if lead.suspect.mechanism not in ("link_flap", "silent_loss")
            else []
        )
        if found := shown or [pair for pair in walked if place <= set(pair[1].entities)]:
            return found[0]
        return None, Trace(tuple(self._usual(journeys[0].flow.source, journeys[0].flow.target, place)), "unread")

    def _usual(self, source: str, target: str | None, through: frozenset[str]) -> list[Step]:
        way = max(self._ways.between(source, target) or [[source]], key=lambda way: len(through.intersection(way)))
        cables = [self._net.cable_between(*hop) for hop in pairwise(way)]
        ins, outs = [None, *(c and c.far.port for c in cables)], [*(c and c.near.port for c in cables), None]
        return [Step(*parts) for parts in zip(way, ins, outs, strict=True)]

    def _walk(self, leg: Leg | None, trace: Trace) -> Message:
        hops = " > ".join(" ".join(filter(None, (step.entity, step.out_port))) for step in trace.steps)
        if leg is None:
            return said("net.usual_way", hops=hops)
        ends = {"target": leg.target or leg.address, "hops": hops, "last": trace.steps[-1].entity}
        way = said("net.replies", **ends) if leg.is_reply else said("net.requests", **ends)
        branches = said("net.branch", count=len(leg.traces)) if leg.traces[1:] else ""
        return said("net.walk", way=way, ending=said(f"net.ending.{trace.ending}", **ends), branches=branches)

    def _path_proofs(self, suspect: Suspect, lead: Charge, leg: Leg | None, trace: Trace) -> Iterator[Proof]:
        """Routing tables show its part in the harm; a way guessed from the cables only places it."""
        entity, walk = suspect.entity, self._walk(leg, trace)
        if leg is None:
            yield Proof("holds", entity, "topology", walk, said("query.links", entity=entity))
            return
        holder = entity if self._net.has_table(entity) else trace.steps[-1].entity
        yield Proof(
            "holds", entity, "state", walk, Console(holder, self._net).show("route", leg.address), witness=holder
        )
        probed = [journey.flow for journey in lead.journeys if journey.flow.signal]
        if probed and lead.footing == Footing.SHOWN:
            rest = [j.flow for j in self._journeys if j.flow.signal and j not in lead.journeys]
            passing = sum(not flow.is_harmed for flow in rest)
            message = said("net.borne_out", count=len(probed), ends=_pairs(probed), passing=passing, rest=len(rest))
            yield replace(_of_probes(entity, message, probed), signals=(), witness=probed[0].source)

    def _hops(self, suspect: Suspect, leg: Leg | None, trace: Trace) -> list[Hop]:
        """As far as the packet gets, and on from there the way that it should have gone."""
        steps, reached = list(trace.steps[:-1] if trace.ending == "loop" else trace.steps), len(trace.steps)
        if leg and trace.ending in ("no_route", "discarded"):
            onward = self._usual(steps[-1].entity, leg.target, suspect.place)
            if {step.entity for step in steps}.isdisjoint(step.entity for step in onward[1:]):
                steps[-1:] = [steps[-1]._replace(out_port=onward[0].out_port), *onward[1:]]
        last = min(reached, len(steps)) - 1 if trace.ending not in ("arrives", "unread") else None
        return [
            Hop(
                entity=step.entity,
                in_port=step.in_port,
                out_port=step.out_port,
                faulty=step.entity == suspect.entity,
                ending=trace.ending if index == last else None,
            )
            for index, step in enumerate(steps)
        ]

    def _links(
        self, defects: list[Defect], leads: list[Charge], symptom: Finding, aside: list[Finding]
    ) -> Iterator[Link]:
        case, net = self._case, self._net
        # The first of several that fit alike gets a little more, so that the order is kept.
        weights = [
            sum(len(one.flows) for one in leads if d.finding.entity in one.suspect.place) * 0.9**place
            for place, d in enumerate(defects)
        ]
        for defect, weight in zip(defects, weights, strict=True):
            if defect.finding.entity != symptom.entity:
                yield self._link(defect, symptom.entity, weight / sum(weights), symptom)
        ends = {end for journey in leads[0].journeys for end in (journey.flow.source, journey.flow.target)}
        for entity in sorted(set(net.graph) - {symptom.entity, *(defect.finding.entity for defect in defects)}):
            felt = [f for f in (*case.by_entity.get(entity, ()), *case.by_observer.get(entity, ())) if f not in aside]
            if felt and (entity in ends or len(net.cables_of(entity)) > 1 or not any(f.own for f in felt)):
                yield self._link(defects[0], entity, 1, felt[0])

    def _link(self, defect: Defect, effect: str, share: float, felt: Finding) -> Link:
        cause, graph = defect.finding.entity, self._net.graph
        drawn = [hop.entity for hop in defect.hops]
        if effect in drawn and cause in drawn:
            start, end = drawn.index(effect), drawn.index(cause)
            route = drawn[start : end + 1] if start < end else drawn[end : start + 1][::-1]
        else:
            route = (
                nx.shortest_path(graph, effect, cause)
                if effect in graph and nx.has_path(graph, effect, cause)
                else [effect, cause]
            )
        return Link(cause, effect, "link", share, defect.finding, felt, tuple(route))

    def _findings_of(self, innocent: Sequence[Suspect]) -> list[Finding]:
        cables = {end for one in innocent if one.cable for end in (one.cable, one.cable.turned)}
        routers = {one.entity for one in innocent if len(one.place) == 1}
        return [f for f in self._case.findings if f.entity in routers or self._net.cable_at(f.entity, f.port) in cables]

    def _dismissal(self, suspect: Suspect) -> Dismissal:
        was_used = any(suspect.place in journey.usual for journey in self._harmed)
        what = said("net.at_port", port=suspect.port, what=suspect.what) if suspect.port else suspect.what
        reason = said("net.went_round", what=what) if was_used else said("net.off_path", what=what)
        return Dismissal(suspect.entity, reason, tuple(suspect.proofs[:1]))

    def _notes(self, lead: Charge) -> Iterator[Message]:
        net = self._net
        unread = [e for e in self._on_the_way() if len(net.cables_of(e)) > 1 and not net.has_table(e)]
        if not any(journey.is_walked for journey in lead.journeys):
            yield said("net.note.no_tables")
        elif unread:
            yield said("net.note.some_tables", names=unread)


def _news(suspects: Sequence[Suspect]) -> list[Suspect]:
    return [suspect for suspect in suspects if not suspect.is_old and suspect.proofs]


def _leads(charges: list[Charge], wanted: set[Flow]) -> list[Charge]:
    """The best; those that fit as well; and others only for harm that it leaves unexplained."""
    leads: list[Charge] = []
    for charge in charges:
        left = wanted - {flow for lead in leads for flow in lead.flows}
        is_alike = any(
            lead.footing == charge.footing
            and lead.flows <= charge.flows
            and lead.suspect.entity != charge.suspect.entity
            for lead in leads
        )
        is_apart = charge.footing == Footing.SHOWN and len(charge.flows & left) > LIMITS.rival_share * len(wanted)
        if not leads or is_alike or (is_apart and any(flow.health == "dead" for flow in charge.flows & left)):
            leads.append(charge)
    return leads[:_LEADS]


def _kinds(flows: Sequence[Flow]) -> list[str]:
    labels = (flow.signal.labels for flow in flows if flow.signal)
    return list(
        dict.fromkeys(
            " ".join(v for k, v in one.items() if k not in ("target", "instance")) or "probe" for one in labels
        )
    )


def _pairs(flows: Sequence[Flow]) -> list[str]:
    return sorted({"–".join(sorted((flow.source, flow.destination))) for flow in flows})


def _of_probes(entity: str, message: Message, flows: Sequence[Flow]) -> Proof:
    signals = [flow.signal for flow in sorted(flows, key=lambda flow: -flow.bad) if flow.signal]
    return Proof(
        "holds",
        entity,
        "metrics",
        message,
        signals[0].native or signals[0].name,
        signals=(signals[0].key,),
        link=signals[0].link,
    )
