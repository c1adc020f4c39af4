"""Where a walk ends short of its destination, and the line of configuration that ends it."""

from collections.abc import Iterator

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.balance import counts_packets, lost_inside
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.filters import Drop, drops
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.journey import Journey, Leg
from ops_rca.reasoning.paths.net import Net, prefix_of
from ops_rca.reasoning.paths.suspect import Suspect, configured, filtering, moment_of, routed
from ops_rca.reasoning.paths.walk import Step, Trace
from ops_rca.reasoning.paths.watch import Watch, naming
from ops_rca_connectors.devices.model import Device, Line, Route
from ops_rca_connectors.query import Window


def stops_of(journey: Journey, watch: Watch) -> Iterator[tuple[Suspect, Leg, Trace]]:
    """A suspect is `is_vague` if the flow only may meet it, and nothing shows that it does."""
    for leg in journey.legs:
        for trace in leg.traces:
            for suspect in (*_filters(journey, leg, trace, watch), *filter(None, [_wrong_route(leg, trace, watch)])):
                yield suspect, leg, trace


def _filters(journey: Journey, leg: Leg, trace: Trace, watch: Watch) -> Iterator[Suspect]:
    net, flow = watch.net, journey.flow
    idle: set[str] = set()  # rules that let the packet pass at an earlier hop
    for index, step in enumerate(trace.steps):
        is_last = index == len(trace.steps) - 1
        if step.entity not in net.devices or (is_last and trace.ending != "arrives"):
            continue
        # Where the walk begins at a router, it stands for the hosts behind it as well.
        ports = (
            step.in_port or (None if step.entity == flow.source or step.entity == flow.target else "?"),
            step.out_port,
        )
        found = [list(drops(net.devices[step.entity], packet, *ports, net)) for packet in leg.packets]
        for drop in {one.line: one for each in found for one in each}.values():
            is_sure = leg.is_exact and all(any(one.line == drop.line and one.is_sure for one in each) for each in found)
            what = said(
                "net.packets", protocol=flow.protocol or "IP", source=leg.source, target=leg.target or leg.address
            )
            if drop.line.text in idle and not is_sure:
                continue
            suspect = filtering(step.entity, drop, what, watch)
            is_counted = any(proof.source_kind == "metrics" for proof in suspect.proofs)
            is_likely = _is_likely(drop, flow)
            # A device's counters may not say which of its rules they count.
            is_shown = is_counted and (is_likely or suspect.change is not None)
            if is_sure or is_shown:
                yield suspect
            elif not is_counted and watch.rule_counters(step.entity, drop):
                idle.add(drop.line.text)
            elif is_likely or is_counted or watch.is_new(suspect.onset):
                is_timely = is_likely and suspect.change is not None and watch.is_timely(suspect.change)
                yield suspect if is_timely else _doubted(suspect, leg)


def _is_likely(drop: Drop, flow: Flow) -> bool:
    ranges = (*drop.rule.destination_ports, *drop.rule.source_ports) if drop.rule else ()
    if (port := flow.likely_port) is None:
        # Who says "cannot reach" and names no port is not speaking of one that every router blocks.
        return not ranges or flow.is_measured
    return not ranges or any(low <= port <= high for low, high in ranges)


def _doubted(suspect: Suspect, leg: Leg) -> Suspect:
    target = leg.target or leg.address
    question = Question(
        suspect.entity,
        said("net.may_meet", entity=suspect.entity, target=target),
        said("net.may_meet.next", target=target),
    )
    return suspect.but(is_vague=True, question=question)


def _wrong_route(leg: Leg, trace: Trace, watch: Watch) -> Suspect | None:
    if not trace.is_lost:
        return None
    suspect = _hijack(leg, trace, watch) or _discard(leg, trace, watch) or _detour(leg, trace, watch)
    if not suspect or leg.is_exact:
        return suspect
    # The host may have another address of its subnet, so the packets must be seen to vanish, or the route to be new.
    end = trace.steps[-1].entity
    if trace.ending == "discarded" and counts_packets(end, watch) and not lost_inside(end, watch):
        return None
    return suspect if watch.is_new(suspect.onset) or lost_inside(end, watch) else _doubted(suspect, leg)


def _discard(leg: Leg, trace: Trace, watch: Watch) -> Suspect | None:
    net, step = watch.net, trace.steps[-1]
    if trace.ending != "discarded" or not step.route:
        return None
    # A discard route that BGP brought is set where it is announced.
    entity = next(iter(_announcers(step.route, net)), step.entity) if step.route.protocol == "bgp" else step.entity
    what = said("net.discards", prefix=step.route.prefix, target=leg.target or leg.address)
    line = _static(net.devices[entity], step.route)
    suspect = _routing("route_blackhole", entity, step, what, line, leg, trace, watch)
    # An aggregate's own discard route takes what is left once the longer prefix is lost.
    length = prefix_of(step.route.prefix).prefixlen
    is_aggregate = any(
        prefix_of(r.prefix).prefixlen > length for name in net.devices if (r := net.route(name, leg.address))
    )
    return suspect.but(is_old=suspect.is_old or (is_aggregate and not watch.is_new(suspect.onset)))


def _hijack(leg: Leg, trace: Trace, watch: Watch) -> Suspect | None:
    """Others learnt the prefix from a router that the destination is not behind."""
    net = watch.net
    learnt = [step for step in trace.steps if step.route and step.route.protocol in ("bgp", "ospf", "isis")]
    if not learnt or not (route := learnt[-1].route) or not route.next_hops:
        return None
    last = trace.steps[-1]
    if trace.ending == "astray":
        is_pointed = (before := trace.steps[-2:][0].route) is not None and before.protocol == "static"
        entity = None if is_pointed else last.entity
    elif trace.ending == "discarded":
        entity = (
            last.entity
            if last.route and last.route.prefix == route.prefix and _spreads(last.entity, route, net)
            else None
        )
    else:
        entity = next(
            (name for step in learnt if step.route for name in _announcers(step.route, net) if name in trace.entities),
            None,
        )
    if not entity or (leg.target and net.cable_between(entity, leg.target)):
        return None
    step = (
        learnt[-1]
        if trace.ending in ("astray", "discarded")
        else next(s for s in learnt if s.route and entity in _announcers(s.route, net))
    )
    assert step.route
    bgp = device.bgp if (device := net.configured(entity)) else None
    announced = (one.line for one in (bgp.networks if bgp else ()) if one.prefix == step.route.prefix)
    line = next(announced, None) or (_static(device, step.route) if device else None)
    what = said("net.hijacks", prefix=step.route.prefix, target=leg.target or leg.address)
    return _routing("route_hijack", entity, step, what, line, leg, trace, watch)


def _spreads(entity: str, route: Route, net: Net) -> bool:
    device = net.devices[entity]
    if route.protocol != "bgp":
        return not any(
            net.is_beside(name, prefix_of(route.prefix).network_address, prefix_of(route.prefix))
            for name in net.devices
        )
    return (
        entity in _announcers(route, net)
        or (device.bgp is not None and "static" in device.bgp.redistributes)
        or not device.config_file
    )


def _announcers(route: Route, net: Net) -> list[str]:
    return [
        name
        for name, device in net.devices.items()
        if device.bgp and any(one.prefix == route.prefix for one in device.bgp.networks)
    ]


def _detour(leg: Leg, trace: Trace, watch: Watch) -> Suspect | None:
    """A route that was set by a person, and sends the packet round in a circle or to where it is not known."""
    net, names = watch.net, trace.entities
    is_loop = trace.ending == "loop"
    steps = trace.steps[names.index(names[-1]) : -1] if is_loop else trace.steps[:-1]
    found = []
    for step in steps:
        if (route := step.route) and route.protocol in ("static", "kernel"):
            after = names[names.index(step.entity) + 1]
            what = (
                said("net.loops", prefix=route.prefix, circle=" > ".join(names[names.index(names[-1]) :]))
                if is_loop
                else said("net.misleads", prefix=route.prefix, peer=after, target=leg.target or leg.address)
            )
            line = _static(net.devices[step.entity], route)
            suspect = _routing(
                "routing_loop" if is_loop else "wrong_route", step.entity, step, what, line, leg, trace, watch
            )
            # A default route, or one that leads the right way, only passes on what others have lost.
            is_sound = not prefix_of(route.prefix).prefixlen or net.is_nearer(after, step.entity, leg.target)
            found.append(suspect.but(is_old=suspect.is_old or (is_sound and not watch.is_new(suspect.onset))))
    return max(
        found, key=lambda one: (not one.is_old, one.change is not None, one.onset.end if one.onset else 0), default=None
    )


def _static(device: Device, route: Route) -> Line | None:
    alike = [one for one in device.static_routes if one.prefix == route.prefix]
    vias = (
        {route.via, *(word for hop in route.next_hops for word in (hop.address, hop.port))} if route.next_hops else {""}
    )
    return next((one.line for one in alike if one.via in vias), alike[0].line if alike else None)


def _routing(
    mechanism: str, entity: str, step: Step, what: Message, line: Line | None, leg: Leg, trace: Trace, watch: Watch
) -> Suspect:
    net, route, end = watch.net, step.route, trace.steps[-1].entity
    assert route
    console = Console(entity, net)
    change = watch.made(entity, line) or watch.changed(entity, (), naming(route.prefix))
    since = Window(start=watch.end - route.age, end=watch.end - route.age) if route.age is not None else None
    onset = moment_of(change) or since
    proofs = [configured(entity, net.devices[entity], line, what)] if line else []
    proofs.append(routed(entity, step.entity, leg.address, net))
    expiry = watch.rise([s for name in trace.entities for s in watch.signals(name, "ttl_expired")])
    if trace.ending == "loop" and expiry:
        proofs.append(watch.measured(entity, expiry))
    elif loss := lost_inside(end, watch):
        proofs.append(loss.proof(entity, said("net.vanishing", entity=end, share=loss.share, rate=loss.rate)))
    if line:
        operation = said("net.unroute", entity=entity, prefix=route.prefix, commands=console.remove(line))
    elif route.protocol == "kernel":
        operation = said("net.unroute", entity=entity, prefix=route.prefix, commands=f"ip route del {route.prefix}")
    else:
        operation = said("net.withdraw", entity=entity, prefix=route.prefix, peer=step.entity)
    verify = said("net.done.route", holder=step.entity, prefix=route.prefix, target=leg.target or leg.address)
    look = Console(step.entity, net).show("route", route.prefix)
    is_old = bool(watch.onset and onset and onset.end < watch.began and not watch.is_new(onset))
    repairs = [Repair("restore_route", operation, verify, look)]
    return Suspect(entity, mechanism, what, proofs, frozenset([entity]), None, None, onset, is_old, change, repairs)
