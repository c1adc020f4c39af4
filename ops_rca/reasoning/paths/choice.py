"""Hold each suspect against the traffic. It counts only for the flows that it could stop, however loud it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from ops_rca.knowledge.weights import LIMITS
from ops_rca.reasoning.paths import advertisements
from ops_rca.reasoning.paths.cables import on_cable, too_narrow
from ops_rca.reasoning.paths.counters import by_counters
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.journey import Journey, Leg
from ops_rca.reasoning.paths.net import Cable, Place
from ops_rca.reasoning.paths.peering import Session
from ops_rca.reasoning.paths.routers import on_router
from ops_rca.reasoning.paths.sessions import on_session
from ops_rca.reasoning.paths.stops import stops_of
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.walk import Trace
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.paths.ways import UsualWays

_LEADS = 3
_MOST_OF_IT = 0.75
_PARTIAL = ("link_flap", "silent_loss", "mtu_mismatch")  # traffic is still sent that way, at least at times


class Footing(IntEnum):
    """How a suspect is joined to the harm, the firmest first."""

    SHOWN = 0  # a state, on the way that the traffic takes or took
    COUNTED = 1  # counters alone, which may count an effect
    VAGUE = 2
    WEAK = 3


@dataclass(eq=False)
class Charge:
    suspect: Suspect
    footing: Footing
    journeys: list[Journey] = field(default_factory=list)  # the harmed ones that it explains
    stops: list[tuple[Leg, Trace]] = field(default_factory=list)  # the walks that end at it

    @property
    def flows(self) -> set[Flow]:
        return {journey.flow for journey in self.journeys}


class Inspection:
    def __init__(self, journeys: Sequence[Journey], sessions: Sequence[Session], ways: UsualWays, watch: Watch) -> None:
        self._journeys, self._sessions, self._ways, self._watch = journeys, sessions, ways, watch
        self._harmed = [journey for journey in journeys if journey.flow.is_harmed]
        self.states = list(self._states())

    def _states(self) -> Iterator[Suspect]:
        """Of routers, then cables, then sessions: each explains what it finds broken of those after it."""
        watch, broken = self._watch, set[Place]()
        for entity in sorted(watch.net.graph):
            if suspect := on_router(entity, self._sessions, watch):
                broken |= set() if suspect.is_old or suspect.is_vague else {suspect.place}
                yield suspect
        for cable in watch.net.cables:
            suspect = on_cable(cable, watch)
            if suspect and (suspect.is_old or not any(place <= cable.place for place in broken if len(place) == 1)):
                broken |= set() if suspect.is_vague else {cable.place}
                yield suspect
        for session in self._sessions:
            if suspect := on_session(session, watch):
                is_explained = any(
                    place <= session.place for place in broken if len(place) == 1 or suspect.is_vague or suspect.rival
                )
                if not is_explained and (suspect.cable or not suspect.is_vague or not broken):
                    yield suspect

    def charges(self) -> list[Charge]:
        """Those that explain some of the harm, the likeliest first."""
        found = [*self._of_states(), *self._of_stops(), *self._of_sizes(), *self._of_counters()]
        return sorted((charge for charge in found if charge.journeys), key=self._rank)

    def _rank(self, charge: Charge) -> tuple[object, ...]:
        suspect, watch = charge.suspect, self._watch
        apart = abs(suspect.onset.end - watch.onset.end) if suspect.onset and watch.onset else float("inf")
        return (
            charge.footing,
            -len(charge.journeys),
            suspect.change is None,
            suspect not in self.states,
            not watch.is_new(suspect.onset),
            apart,
            suspect.entity,
        )

    def _of_states(self) -> Iterator[Charge]:
        for suspect in (one for one in self.states if not one.is_old):
            firm, loose = Charge(suspect, _footing(suspect)), Charge(suspect, Footing.WEAK)
            for journey in self._harmed:
                flow, place = journey.flow, suspect.place
                is_cut = self._cuts(suspect, flow)
                is_near_an_end = place in journey.usual and not place.isdisjoint(journey.unread)
                if suspect.mechanism in _PARTIAL:
                    is_enough = flow.health == "ailing" or _can_kill(suspect, is_cut)
                    is_on = place in journey.walked | journey.usual and is_enough
                elif journey.is_walked:
                    is_used = place in journey.walked and (
                        suspect.cable is not None or suspect.mechanism == "router_dark"
                    )
                    is_on = (
                        place in journey.frontier
                        or is_near_an_end
                        or (is_used and suspect.mechanism != "bgp_session_down")
                    )
                else:
                    is_on = self._is_in_the_way(suspect, journey, is_cut)
                if is_on:
                    firm.journeys.append(journey)
                elif place in journey.usual and (suspect.mechanism in _PARTIAL or not journey.is_walked):
                    loose.journeys.append(journey)
            yield firm if firm.journeys else loose

    def _cuts(self, suspect: Suspect, flow: Flow) -> bool:
        """Whether it leaves no way: by itself, or as the last straw after others took the ways round it."""

        def is_cut(broken: list[Suspect]) -> bool:
            routers = [one.place for one in broken if len(one.place) == 1 and not one.is_old]
            return self._ways.is_cut(flow.source, flow.target, routers, [c for one in broken for c in _both_ways(one)])

        others = [one for one in self.states if one is not suspect and (one.is_old or not one.is_vague)]
        old = [one for one in others if one.is_old]
        return is_cut([*old, suspect]) or (is_cut([*others, suspect]) and not is_cut(others))

    def _is_in_the_way(self, suspect: Suspect, journey: Journey, is_cut: bool) -> bool:
        """With no table to read. Routing goes round a cable that is down, and not round a router that forgets."""
        ends = {frozenset([entity]) for entity in suspect.place}
        if suspect.cable or suspect.mechanism == "router_dark":
            return suspect.place in journey.usual and is_cut
        return ends <= journey.usual and (journey.flow.health == "dead" or len(ends) == 1)

    def _of_stops(self) -> Iterator[Charge]:
        watch, found = self._watch, dict[tuple[object, ...], Charge]()

        def note(suspect: Suspect, journey: Journey, stop: tuple[Leg, Trace] | None) -> None:
            key = (suspect.entity, suspect.mechanism, suspect.proofs[0].query)
            footing = Footing.WEAK if suspect.is_old else _footing(suspect)
            charge = found.setdefault(key, Charge(suspect, footing))
            if footing < charge.footing:
                charge.suspect, charge.footing = suspect, footing
            charge.journeys += [] if journey in charge.journeys else [journey]
            charge.stops += [stop] if stop else []

        for journey in self._harmed:
            for suspect, leg, trace in stops_of(journey, watch):
                note(suspect, journey, (leg, trace))
            for lost, handover in journey.handovers:
                if dropping := advertisements.dropped(handover, lost, watch):
                    note(dropping, journey, None)
        for key in self._passed_anyway():
            found.pop(key, None)
        yield from found.values()

    def _passed_anyway(self) -> Iterator[tuple[object, ...]]:
        """What would surely stop a flow that passes is not in force, as in a file that is out of date."""
        for journey in (one for one in self._journeys if not one.flow.is_harmed):
            for suspect, leg, _ in stops_of(journey, self._watch):
                if leg.is_exact and len(leg.traces) == 1 and suspect.is_sure:
                    yield suspect.entity, suspect.mechanism, suspect.proofs[0].query

    def _of_sizes(self) -> Iterator[Charge]:
        """A small MTU stops large packets only, so some traffic between the same ends must pass."""
        passing = {frozenset((j.flow.source, j.flow.destination)) for j in self._journeys if not j.flow.is_harmed}
        for cable in self._watch.net.cables:
            if (suspect := too_narrow(cable, self._watch)) and not suspect.is_old:
                crossing = [j for j in self._harmed if cable.place in (j.walked if j.is_walked else j.usual)]
                crossing = [j for j in crossing if j.flow.protocol != "icmp" or j.flow.is_sized]
                picky = [j for j in crossing if frozenset((j.flow.source, j.flow.destination)) in passing]
                is_shown = len(suspect.proofs) > 1 and any(journey.flow.testimony for journey in crossing)
                yield (
                    Charge(suspect, Footing.SHOWN, crossing)
                    if picky or is_shown
                    else Charge(suspect, Footing.WEAK, crossing)
                )

    def _of_counters(self) -> Iterator[Charge]:
        watch = self._watch
        addresses = {flow.address for journey in self._journeys if (flow := journey.flow).address and flow.is_harmed}
        pings_fail = any(journey.flow.protocol == "icmp" for journey in self._harmed)
        counted = [
            one
            for entity in sorted(watch.net.graph)
            for one in by_counters(entity, addresses, watch, pings_fail=pings_fail)
        ]
        for suspect in (*counted, *advertisements.by_their_counts(self._sessions, addresses, watch)):
            ends = {frozenset([entity]) for entity in suspect.place}
            crossing = [journey for journey in self._harmed if ends <= journey.usual | journey.walked]
            # A hijack draws traffic to where it never went.
            is_drawn = suspect.mechanism in ("route_hijack", "route_blackhole") and not suspect.is_weak
            drawn = [j for j in self._harmed if not j.is_walked and j.flow.health == "dead"] if is_drawn else []
            met = crossing if not drawn or (crossing and suspect.mechanism != "route_hijack") else drawn
            # Much of what suffers does not come this way, so what is counted here may be an effect, or noise.
            is_partial = len(met) < _MOST_OF_IT * len(self._harmed)
            yield Charge(suspect, Footing.WEAK if is_partial else max(_footing(suspect), Footing.COUNTED), met)


def leads_among(charges: list[Charge], wanted: set[Flow]) -> list[Charge]:
    """The best; those that fit as well; and others only for harm that it leaves unexplained."""
    leads: list[Charge] = []
    for charge in charges:
        left = charge.flows & wanted - {flow for lead in leads for flow in lead.flows}
        is_alike = any(lead.footing == charge.footing and lead.flows <= charge.flows for lead in leads)
        is_apart = charge.footing == Footing.SHOWN and sum(
            flow.health == "dead" for flow in left
        ) > LIMITS.rival_share * len(wanted)
        if not leads or (
            (is_alike or is_apart) and all(lead.suspect.entity != charge.suspect.entity for lead in leads)
        ):
            leads.append(charge)
    return leads[:_LEADS]


def _can_kill(suspect: Suspect, is_cut: bool) -> bool:
    """Routing goes round a link while it is down, and TCP gets over a small loss."""
    if suspect.mechanism == "silent_loss":
        return suspect.proofs[0].values["share"] > LIMITS.faint
    return is_cut or suspect.mechanism == "mtu_mismatch"


def _both_ways(suspect: Suspect) -> tuple[Cable, ...]:
    return (suspect.cable, suspect.cable.turned) if suspect.cable else ()


def _footing(suspect: Suspect) -> Footing:
    return Footing.WEAK if suspect.is_weak else Footing.VAGUE if suspect.is_vague else Footing.SHOWN
