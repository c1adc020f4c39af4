"""The path that a report shows: with its ports, where it ends, and on to where it should have gone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ops_rca.model.message import Message, said
from ops_rca.model.report import Hop
from ops_rca.reasoning.paths.journey import Journey, Leg
from ops_rca.reasoning.paths.net import Net, Place
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.walk import Step, Trace
from ops_rca.reasoning.paths.ways import UsualWays

# Routing still sends the traffic that way.
_ON_THE_WALK = ("link_flap", "silent_loss", "mtu_mismatch", "link_down", "port_shutdown", "router_dark")


class Shown(NamedTuple):
    leg: Leg | None  # None if the way is taken from the topology
    trace: Trace

    @property
    def words(self) -> Message:
        leg, trace = self
        hops = " > ".join(" ".join(filter(None, (step.entity, step.out_port))) for step in trace.steps)
        if leg is None:
            return said("net.usual_way", hops=hops)
        ends = {"target": leg.target or leg.address, "hops": hops, "last": trace.steps[-1].entity}
        way = said("net.replies", **ends) if leg.is_reply else said("net.requests", **ends)
        branches = said("net.branch", count=len(leg.traces)) if leg.traces[1:] else ""
        return said("net.walk", way=way, ending=said(f"net.ending.{trace.ending}", **ends), branches=branches)


class Drawing:
    def __init__(self, net: Net, ways: UsualWays) -> None:
        self._net, self._ways = net, ways

    def way_of(self, suspect: Suspect, journeys: Sequence[Journey], stops: Sequence[Shown]) -> Shown:
        """The first that meets the fault, or ends for its sake. Requests come before replies."""
        walked = [Shown(leg, trace) for j in journeys if j.is_walked for leg in j.legs for trace in leg.traces]
        stopped = [one for one in walked if one in stops]
        lost = [one for one in walked if one.trace.is_lost and suspect.mechanism not in _ON_THE_WALK[:3]]
        crossing = [one for one in walked if suspect.place <= set(one.trace.entities)]
        if found := stopped or lost or (crossing if suspect.mechanism in _ON_THE_WALK else []):
            return min(found, key=lambda one: one.leg is not None and one.leg.is_reply)
        flow = journeys[0].flow
        return Shown(None, Trace(tuple(self._usual(flow.source, flow.target, suspect.place)), "unread"))

    def hops(self, suspect: Suspect, shown: Shown) -> list[Hop]:
        leg, trace = shown
        steps = list(trace.steps[:-1] if trace.ending == "loop" else trace.steps)
        last = len(steps) - 1
        if leg and trace.ending in ("no_route", "discarded"):
            onward = self._usual(steps[-1].entity, leg.target, suspect.place)
            if {step.entity for step in steps}.isdisjoint(step.entity for step in onward[1:]):
                steps[-1:] = [steps[-1]._replace(out_port=onward[0].out_port), *onward[1:]]
        hops = [
            Hop(entity=step.entity, in_port=step.in_port, out_port=step.out_port, faulty=step.entity == suspect.entity)
            for step in steps
        ]
        if trace.ending != "arrives" and trace.ending != "unread":
            hops[last].ending = trace.ending
        return hops

    def _usual(self, source: str, target: str | None, through: Place) -> list[Step]:
        way = max(self._ways.between(source, target) or [[source]], key=lambda way: len(through.intersection(way)))
        cables = [cable for hop in pairwise(way) if (cable := self._net.cable_between(*hop))]
        ins, outs = [None, *(c.far.port for c in cables)], [*(c.near.port for c in cables), None]
        return [Step(*parts) for parts in zip(way, ins, outs, strict=True)]
