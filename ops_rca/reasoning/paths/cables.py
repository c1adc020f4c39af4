"""What is wrong with a cable or its two ports: shut, down, flapping, losing packets, or too narrow."""

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.figure import figure
from ops_rca.model.message import said
from ops_rca.reasoning.account import Repair
from ops_rca.reasoning.paths.adjacencies import lines_about, mismatch, unexplained_loss
from ops_rca.reasoning.paths.balance import lost_on_cable
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.net import Cable, End, prefix_of
from ops_rca.reasoning.paths.suspect import Suspect, configured, moment_of
from ops_rca.reasoning.paths.watch import Move, Watch, naming
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.query import Window

USUAL_MTU = 1500
_LARGE = 1.8  # times the mean size, from which the packets that are lost are the large ones
_FLAPS = 3  # lines that say so; of samples, two are enough


def on_cable(cable: Cable, watch: Watch) -> Suspect | None:
    """The first that holds explains those after it."""
    # A fault of the cable is reported at the end of which most is known.
    ends = sorted((cable, cable.turned), key=lambda one: _standing(one.near, watch), reverse=True)
    for inspect in (_flapping, _shut, _down):
        if suspect := next(filter(None, (inspect(end, watch) for end in ends)), None):
            return suspect
    lossy = (_lossy(end, watch) for end in ends)
    return mismatch(cable, watch) or next(filter(None, lossy), None) or unexplained_loss(ends[0], watch)


def _standing(end: End, watch: Watch) -> tuple[bool, ...]:
    net = watch.net
    is_logging = bool(watch.lines(end.entity, ("link_down", "ospf_down", "bgp_down")))
    return len(net.cables_of(end.entity)) > 1, end.entity in net.devices, is_logging


def _said_of(cable: Cable, watch: Watch) -> list[Proof]:
    lines = [one for end in (cable, cable.turned) for one in lines_about(end, watch)]
    return watch.quoted(cable.near.entity, lines)


def _repair(cable: Cable, watch: Watch) -> Repair:
    (entity, port), (peer, peer_port) = cable
    console = Console(entity, watch.net)
    bounce = console.configure((f"interface {port}",), "shutdown", console.negated("shutdown"))
    operation = said("net.mend_cable", entity=entity, port=port, peer=peer, peer_port=peer_port or "", commands=bounce)
    return Repair("repair_link", operation, said("net.done.cable", port=port), console.show("port", port))


def _flapping(cable: Cable, watch: Watch) -> Suspect | None:
    entity, port = cable.near
    if not port:
        return None
    states, since = watch.at(cable.near, "link_state"), watch.began - LIMITS.slack
    falls = [time for s in states[:1] for time in s.times[1:][np.diff(s.values) < 0] if time > watch.calm]
    logged = {round(one.line.timestamp) for one in watch.lines(entity, ("link_down",), naming(port))}
    times = max(sum(time >= since for time in falls), len(logged) if len(logged) >= _FLAPS else 0)
    if times < 2:
        return None
    first = float(min([*falls, *logged]))
    onset = Window(start=first - (states[0].step if states else 0), end=first)
    what = said("net.flapping", peer=cable.far.entity, times=times)
    proofs = []
    if falls:
        # The series misses a flap that falls between two samples, and its own evidence says only what it shows.
        seen = [time for time in falls if time >= since] or falls
        message = said("net.flaps", port=port, times=len(seen), since=seen[0] - states[0].step)
        count = figure("times", len(seen), "falls", states[0].times[states[0].times < seen[0]][-1], seen[-1])
        proofs = [watch.measured(entity, Move(states[0], 1, 0, onset, (count,)), message)]
    if not falls and (counted := watch.rise(watch.at(cable.near, "link_down") + watch.at(cable.far, "link_down"))):
        proofs = [watch.measured(entity, counted)]
    return Suspect(
        entity,
        "link_flap",
        what,
        [*proofs, *_said_of(cable, watch)],
        cable.place,
        port,
        cable,
        onset,
        is_old=bool(watch.onset) and first < since - LIMITS.slack,
        repairs=[_repair(cable, watch)],
    )


def _shut(cable: Cable, watch: Watch) -> Suspect | None:
    net, (entity, port) = watch.net, cable.near
    states, setting = watch.at(cable.near, "admin_state"), net.setting(cable.near, "shutdown")
    move = watch.down(states)
    line = setting.line if setting and (move or not states) else None
    lines = (
        watch.lines(entity, ("admin_down",), naming(port)) if port and not states and not net.configured(entity) else []
    )
    if not (move or line or lines):
        return None
    what, console = said("net.shut", peer=cable.far.entity), Console(entity, net)
    change = watch.made(entity, line) or watch.changed(entity, ("shutdown",))
    change = change if change and watch.is_new(moment_of(change)) else None
    move = move or watch.down(watch.at(cable.near, "link_state") + watch.at(cable.far, "link_state"))
    proofs = [configured(entity, net.devices[entity], line, what)] if line else []
    proofs += [*([watch.measured(entity, move)] if move else []), *watch.quoted(entity, lines), *_said_of(cable, watch)]
    commands = console.configure((f"interface {port}",), console.negated("shutdown"))
    operation = said("net.enable", entity=entity, port=port, commands=commands)
    return Suspect(
        entity,
        "port_shutdown",
        what,
        proofs,
        cable.place,
        port,
        cable,
        move.onset if move else moment_of(change),
        watch.is_old(move),
        change,
        [Repair("enable_port", operation, said("net.done.cable", port=port), console.show("port", port))],
    )


def _down(cable: Cable, watch: Watch) -> Suspect | None:
    entity, port = cable.near
    states = watch.at(cable.near, "link_state") + watch.at(cable.far, "link_state")
    move, unrouted = watch.down(states), _lacks_its_subnet(cable.near, watch)
    events = watch.lines(entity, ("link_down", "link_up"), naming(port)) if port else []
    is_logged = bool(events) and "link_down" in events[-1].template.tags
    if not (move if any(map(watch.is_live, states)) else unrouted or is_logged):
        return None
    proofs = [*([watch.measured(entity, move)] if move else []), *_said_of(cable, watch), *unrouted]
    onset = move.onset if move else events[-1].moment if events else None
    what, repairs = said("net.down", peer=cable.far.entity), [_repair(cable, watch)]
    return Suspect(
        entity, "link_down", what, proofs, cable.place, port, cable, onset, watch.is_old(move), None, repairs
    )


def _lacks_its_subnet(end: End, watch: Watch) -> list[Proof]:
    """A port with no carrier loses its connected route."""
    net = watch.net
    subnets = net.subnets(end) if end.port and net.has_table(end.entity) else []
    routes = [net.route(end.entity, subnet.network_address) for subnet in subnets]
    held = (r and prefix_of(r.prefix) == s and r.protocol == "connected" for r, s in zip(routes, subnets, strict=True))
    if not subnets or subnets[0].num_addresses == 1 or any(held):
        return []
    message = said("net.table.unconnected", port=end.port, subnet=subnets[0])
    return [Proof("holds", end.entity, "state", message, Console(end.entity, net).show("route", subnets[0]))]


def _lossy(cable: Cable, watch: Watch) -> Suspect | None:
    (entity, port), (peer, peer_port) = cable
    loss = lost_on_cable(cable.near, cable.far, watch)
    counted = watch.rise([s for role in ("drops", "link_errors", "too_big") for s in watch.at(cable.far, role)])
    if not loss or (counted and (counted.now >= LIMITS.faint * loss.rate or loss.signals[0].role != "packets")):
        return None
    what = said("net.lossy", share=loss.share, peer=peer)
    message = said("net.unbalanced", share=loss.share, entity=entity, port=port, peer=peer, peer_port=peer_port)
    console = Console(entity, watch.net)
    drain = console.configure((f"interface {port}",), "shutdown")
    operation = said("net.drain", entity=entity, port=port, peer=peer, peer_port=peer_port, commands=drain)
    repair = Repair("repair_link", operation, said("net.done.balance"), console.show("port", port))
    proofs = [loss.proof(entity, message), *_said_of(cable, watch)]
    suspect = Suspect(entity, "silent_loss", what, proofs, cable.place, port, cable, watch.onset, repairs=[repair])
    volume = lost_on_cable(cable.near, cable.far, watch, in_bytes=True)
    if not volume or volume.share < _LARGE * loss.share:
        return suspect
    what = said("net.large_only", peer=peer, share=loss.share, volume=volume.share)
    operation = said("net.widen_circuit", entity=entity, port=port, peer=peer, peer_port=peer_port)
    repair = Repair("restore_mtu", operation, said("net.done.mtu"), repair.look)
    return suspect.but(mechanism="mtu_mismatch", what=what, repairs=[repair])


def too_narrow(cable: Cable, watch: Watch) -> Suspect | None:
    """The port whose MTU is below what hosts send. Of two, the one that a change names, or that shows more."""
    found = [suspect for end in (cable, cable.turned) if (suspect := _narrow_port(end, watch))]
    return max(found, key=lambda one: (not one.is_old, one.change is not None, len(one.proofs)), default=None)


def _narrow_port(cable: Cable, watch: Watch) -> Suspect | None:
    net, (entity, port) = watch.net, cable.near
    size, move, line = watch.mtu(cable.near)
    lowered = move if move and move.now < move.before and watch.is_new(move.onset) else None
    if not port or not size or not (lowered or size < USUAL_MTU):
        return None
    far = watch.mtu(cable.far)[0]
    wanted = int(lowered.before if lowered else max(far or 0, USUAL_MTU))
    what = said("net.narrow", size=size, wanted=wanted, peer=cable.far.entity)
    change = watch.made(entity, line) or watch.changed(entity, ("mtu",))
    refused = watch.rise(
        [s for s in watch.signals(entity, "too_big") if not s.port or s in watch.at(cable.near, "too_big")]
    )
    proofs = [configured(entity, net.devices[entity], line, what)] if line else []
    proofs += [
        watch.measured(entity, one) for one in (move, refused or watch.rise(watch.at(cable.near, "drops"))) if one
    ]
    proofs += watch.quoted(entity, watch.lines(entity, ("too_big",)), most=1)
    console = Console(entity, net)
    operation = said("net.widen", entity=entity, port=port, size=wanted, commands=console.set_mtu(port, wanted, line))
    return Suspect(
        entity,
        "mtu_mismatch",
        what,
        proofs,
        cable.place,
        port,
        onset=move.onset if move else moment_of(change),
        is_old=watch.is_old(move),
        change=change,
        repairs=[Repair("restore_mtu", operation, said("net.done.mtu"), console.show("port", port))],
    )
