"""The account where traffic suffers: the defect with its path, the symptom, and what is innocent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import networkx as nx

from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Account, Defect, Dismissal, Question
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.paths.choice import Charge, Footing, Inspection, leads_among
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.drawing import Drawing, Shown
from ops_rca.reasoning.paths.findings import as_fact, at_its_port, finding_of, harm_of, kinds_of, of_probes, pairs_of
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.journey import Journey
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.paths.ways import UsualWays
from ops_rca.reasoning.proof import Proof, proof_of

# Faults of the wire and of queues, which sizes and onsets tell better than a walk does.
_OTHER_FAULTS = ("link_errors", "optical_power", "optical_alarm", "vlan", "vlan_errors", "congestion", "link_speed")


class Harmed:
    def __init__(self, asked: Sequence[Flow], journeys: list[Journey], ways: UsualWays, watch: Watch) -> None:
        self._asked, self._journeys, self._ways, self._watch = asked, journeys, ways, watch
        self._net, self._case, self._drawing = watch.net, watch.case, Drawing(watch.net, ways)
        harmed = (journey for journey in journeys if journey.flow.is_harmed and journey.flow in asked)
        self._harmed = sorted(harmed, key=lambda j: (j.flow.source != watch.case.subject, j.flow.health != "dead"))

    def account(self, inspection: Inspection) -> Account:
        wanted = {journey.flow for journey in self._harmed}
        charges = [charge for charge in inspection.charges() if charge.flows & wanted]
        if charges and self._is_of_another_kind(charges[0]):
            return Account()
        news = [one for one in inspection.states if not one.is_old and one.proofs]
        if not (leads := leads_among(charges, wanted)):
            innocent = [one for one in news if not any(one.place in journey.usual for journey in self._harmed)]
            asked, is_alone = [self._where_to_look()], not (self._case.seen.signals or self._case.seen.templates)
            return self._without(innocent) + (Account(questions=asked) if is_alone else Account(last_questions=asked))
        places = [lead.suspect.place for lead in leads]
        account = self._without([one for one in news if one.place not in places and not one.is_vague])
        defects, symptom = self._defects(leads), self._symptom(leads[0])
        # A backup that was already out of use is why the traffic had no other way.
        borders = {place for journey in leads[0].journeys for place in journey.frontier}
        spare = [one for one in inspection.states if one.is_old and one.cable and one.place in borders]
        spare = spare if leads[0].suspect.cable else []
        return account + Account(
            defects=defects,
            links=list(self._links(defects, leads, symptom, account.set_aside)),
            harms=[symptom],
            symptoms=[symptom],
            facts=[as_fact(one, said("net.no_backup", what=one.what), self._watch) for one in spare[:1]],
            notes=list(self._notes()),
        )

    def _is_of_another_kind(self, charge: Charge) -> bool:
        is_firm = charge.footing == Footing.SHOWN
        if is_firm and charge.suspect.proofs[0].source_kind == "state":
            return False
        near = charge.suspect.place if is_firm else self._on_the_way()
        found = (finding for entity in near for finding in self._case.by_entity.get(entity, ()))
        return any(finding.role in _OTHER_FAULTS and finding.ended is None for finding in found)

    def _without(self, innocent: Sequence[Suspect]) -> Account:
        """Sets aside what these show, and what only follows from traffic that no longer passes."""
        net, case = self._net, self._case
        cables = {end for one in innocent if one.cable for end in (one.cable, one.cable.turned)}
        routers = {one.entity for one in innocent if len(one.place) == 1}
        dead = {j.flow.source for j in self._journeys if j.flow.health == "dead"}

        def is_harmless(finding: Finding) -> bool:
            is_idle = finding.role == "dark_port" and not case.is_dark(finding.entity)
            is_timeout = finding.observer in dead and finding.name.startswith("probe_duration")
            is_theirs = finding.entity in routers or net.cable_at(finding.entity, finding.port) in cables
            return is_idle or is_timeout or is_theirs

        return Account(
            set_aside=list(filter(is_harmless, case.findings)),
            dismissals=[self._dismissal(one) for one in innocent],
            unread=self._on_the_way(),
        )

    def _dismissal(self, suspect: Suspect) -> Dismissal:
        was_used = any(suspect.place in journey.usual for journey in self._harmed)
        what = at_its_port(suspect, suspect.what)
        reason = said("net.went_round", what=what) if was_used else said("net.off_path", what=what)
        return Dismissal(suspect.entity, reason, tuple(suspect.proofs[:1]))

    def _where_to_look(self) -> Question:
        journey, net = self._harmed[0], self._net
        flow, unread = journey.flow, self._without_tables()
        ends = {"source": flow.source, "target": flow.destination}
        lost = [(leg, trace) for leg in journey.legs for trace in leg.traces if trace.is_lost]
        for leg, trace in lost[:1]:
            last = trace.steps[-1].entity
            step = said("net.find_origin", target=leg.address, commands=Console(last, net).show("route", leg.address))
            return Question(last, said("net.lost_route", walk=Shown(leg, trace).words), step)
        if unread or not journey.is_walked:
            first = next(iter(unread), flow.source)
            look = Console(first, net).show("route", flow.address)
            step = said("net.read_tables", names=", ".join(unread or [first]), commands=look)
            return Question(first, said("net.no_tables", **ends), step)
        return Question(flow.target, said("net.clear_way", **ends), said("net.clear_way.next", **ends))

    def _on_the_way(self) -> list[str]:
        flow = self._harmed[0].flow
        first = [entity for way in self._ways.between(flow.source, flow.target)[:1] for entity in way]
        others = {entity for j in self._harmed for place in j.usual | j.walked for entity in place}
        return list(dict.fromkeys([*first, *sorted(others)]))

    def _without_tables(self) -> list[str]:
        net = self._net
        routers = (entity for entity in self._on_the_way() if len(net.cables_of(entity)) > 1 or entity in net.devices)
        return [entity for entity in routers if not net.has_table(entity)]

    def _shown(self, lead: Charge) -> Shown:
        journeys = [journey for journey in self._harmed if journey in lead.journeys]
        return self._drawing.way_of(lead.suspect, journeys, [Shown(*stop) for stop in lead.stops])

    def _defects(self, leads: list[Charge]) -> list[Defect]:
        defects: dict[str, Defect] = {}
        for lead in leads:
            rivals, shown = [one for one in leads if one is not lead and one.flows & lead.flows], self._shown(lead)
            for suspect in filter(None, (lead.suspect, lead.suspect.rival)):
                is_doubted = rivals or lead.footing == Footing.WEAK
                question = suspect.question or (self._doubt(suspect, rivals) if is_doubted else None)
                defect = Defect(
                    finding_of(suspect, self._watch),
                    suspect.mechanism,
                    [*suspect.proofs[1:], *self._path_proofs(suspect.entity, lead, shown)],
                    suspect.change,
                    suspect.repairs,
                    self._drawing.hops(suspect, shown),
                    [question] if question else [],
                    is_one_of_several=bool(rivals or lead.suspect.rival) or lead.footing >= Footing.VAGUE,
                )
                defects.setdefault(suspect.entity, defect)
        return list(defects.values())

    def _doubt(self, suspect: Suspect, rivals: list[Charge]) -> Question:
        entity, flow = suspect.entity, self._harmed[0].flow
        step = said("net.trace", source=flow.source, target=flow.destination, entity=entity)
        if not self._net.has_table(entity):
            step = said(
                "net.read_table", entity=entity, commands=Console(entity, self._net).show("route", flow.address)
            )
        if not rivals:
            return Question(entity, said("net.not_shown", entity=entity, what=suspect.what), step)
        other = rivals[0].suspect
        both = said("net.two_faults", entity=entity, what=suspect.what, other=other.entity, theirs=other.what)
        return Question(entity, both, step)

    def _symptom(self, lead: Charge) -> Stated:
        first = next(journey.flow for journey in self._harmed if journey in lead.journeys)
        entity = self._case.subject or first.source
        if first.testimony:
            proof = proof_of(first.testimony, self._case)
        elif first.signal:
            proof = of_probes(entity, *self._probes_like(first))
        else:
            shown = self._shown(lead)
            look = Console(shown.trace.steps[-1].entity, self._net).show("route", first.address)
            proof = Proof("holds", entity, "state", shown.words, look)
        return harm_of(entity, said("net.fails", source=first.source, target=first.destination), proof, self._watch)

    def _probes_like(self, first: Flow) -> tuple[Message, list[Flow], list[Flow]]:
        alike = [flow for flow in self._asked if pairs_of([flow]) == pairs_of([first])]
        bad = [flow for flow in alike if flow.is_harmed]
        good = [kind for kind in kinds_of(alike) if kind not in kinds_of(bad)]
        message = said(
            "net.probes",
            source=first.source,
            target=first.destination,
            kinds=kinds_of(bad),
            passing=said("net.others_pass", kinds=good) if good and first.health == "dead" else "",
            bad=sum(flow.bad for flow in bad),
            samples=sum(flow.samples for flow in bad),
        )
        return message, bad, [flow for flow in alike if flow.signal and not flow.is_harmed and first.health == "dead"]

    def _path_proofs(self, entity: str, lead: Charge, shown: Shown) -> Iterator[Proof]:
        """Routing tables show its part in the harm; a way taken from the cables only places it."""
        if shown.leg is None:
            yield Proof("holds", entity, "topology", shown.words, said("query.links", entity=entity))
        else:
            holder = entity if entity in shown.trace.entities else shown.trace.steps[-1].entity
            look = Console(holder, self._net).show("route", shown.leg.address)
            yield Proof("holds", entity, "state", shown.words, look, witness=holder)
        probed = [journey.flow for journey in lead.journeys if journey.flow.signal and journey.is_walked]
        if probed and lead.footing == Footing.SHOWN:
            rest = [j.flow for j in self._journeys if j.flow.signal and j not in lead.journeys]
            passing = sum(not flow.is_harmed for flow in rest)
            message = said("net.borne_out", count=len(probed), ends=pairs_of(probed), passing=passing, rest=len(rest))
            yield replace(of_probes(entity, message, probed, rest), signals=(), witness=probed[0].source)

    def _links(
        self, defects: list[Defect], leads: list[Charge], symptom: Finding, aside: list[Finding]
    ) -> Iterator[Link]:
        case, net = self._case, self._net
        causes = [defect.finding.entity for defect in defects]
        # The first of several that fit alike gets a little more, so that their order is kept.
        weights = [
            max(len(lead.flows) for lead in leads if cause in lead.suspect.place) * 0.9**place
            for place, cause in enumerate(causes)
        ]
        for defect, weight in zip(defects, weights, strict=True):
            if defect.finding.entity != symptom.entity:
                yield self._link(defect, symptom.entity, weight / sum(weights), symptom)
        ends = {end for journey in leads[0].journeys for end in (journey.flow.source, journey.flow.target)}
        harmless = {finding.id for finding in aside}
        for entity in sorted(set(net.graph) - {symptom.entity, *causes}):
            found = (*case.by_entity.get(entity, ()), *case.by_observer.get(entity, ()))
            felt = [finding for finding in found if finding.id not in harmless]
            if felt and (entity in ends or len(net.cables_of(entity)) > 1 or not any(f.own for f in felt)):
                yield self._link(defects[0], entity, 1, felt[0])

    def _link(self, defect: Defect, effect: str, share: float, felt: Finding) -> Link:
        cause, graph = defect.finding.entity, self._net.graph
        drawn = [hop.entity for hop in defect.hops]
        if effect in drawn and cause in drawn:
            start, end = drawn.index(effect), drawn.index(cause)
            route = drawn[start : end + 1] if start < end else drawn[end : start + 1][::-1]
        else:
            is_joined = effect in graph and nx.has_path(graph, effect, cause)
            route = nx.shortest_path(graph, effect, cause) if is_joined else [effect, cause]
        return Link(cause, effect, "link", share, defect.finding, felt, tuple(route))

    def _notes(self) -> Iterator[Message]:
        if not any(map(self._net.has_table, self._net.devices)):
            yield said("net.note.no_tables")
        elif unread := self._without_tables():
            yield said("net.note.some_tables", names=unread)
