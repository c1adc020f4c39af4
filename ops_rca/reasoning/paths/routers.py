"""What is wrong with a router as a whole: it is dark, or a routing daemon is dead."""

import re
from collections.abc import Sequence

from ops_rca.model.message import said
from ops_rca.reasoning.account import Repair
from ops_rca.reasoning.paths.adjacencies import adjacency_lost, lines_about
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.peering import Session
from ops_rca.reasoning.paths.suspect import Suspect, unconfigured
from ops_rca.reasoning.paths.watch import Move, Watch

_DAEMONS = {"bgp": "bgp_state", "ospf": "ospf_state", "zebra": None}


def on_router(entity: str, sessions: Sequence[Session], watch: Watch) -> Suspect | None:
    if len(watch.net.cables_of(entity)) < 2 and entity not in watch.net.devices:
        return None
    own = [one if one.near.entity == entity else one.turned for one in sessions if entity in one.place]
    dead = (_dead_daemon(entity, daemon, own, watch) for daemon in _DAEMONS)
    return _dark(entity, own, watch) or next(filter(None, dead), None)


def _dark(entity: str, sessions: list[Session], watch: Watch) -> Suspect | None:
    """It says nothing any more, or never did, and every neighbour has lost it. One alone could be a cable."""
    cables, signals = watch.net.cables_of(entity), watch.case.seen.signals.get(entity, [])
    others = [signal for signal in signals if signal.role != "up"]
    is_silent = bool(signals) and not any(map(watch.is_live, others))
    links = [watch.down(watch.at(cable.far, "link_state") + watch.at(cable.near, "link_state")) for cable in cables]
    by_cable = [link or adjacency_lost(cable, watch) for link, cable in zip(links, cables, strict=True)]
    lost = [move for move in (*by_cable, *(one.lost(watch) for one in sessions)) if move and watch.is_new(move.onset)]
    witnesses = [move for move in lost if move.signal.observer != entity]
    is_kept = any(one.far.states and one.is_up(watch) for one in sessions)
    is_unplugged = all(links) and sum(watch.is_new(move.onset) for move in links if move) > 1
    if not witnesses or is_kept or not (is_silent or is_unplugged):
        return None
    gone = watch.down(watch.signals(entity, "up")) or next(filter(None, map(watch.vanished, others)), None)
    names = list(dict.fromkeys(move.signal.observer for move in witnesses))
    lines = [one for cable in cables for one in lines_about(cable.turned, watch)]
    lines += [one for session in sessions for one in session.far.lines(("bgp_down",), watch)]
    proofs = [watch.measured(entity, move) for move in (*filter(None, [gone if is_silent else None]), *witnesses[:2])]
    operation = said("net.power", entity=entity)
    return Suspect(
        entity,
        "router_dark",
        said("net.dark", names=names) if is_silent else said("net.unplugged", names=names),
        [*proofs, *watch.quoted(entity, sorted(lines, key=lambda one: one.line.timestamp))],
        frozenset([entity]),
        onset=min((move.onset for move in lost if move.onset), key=lambda onset: onset.end),
        repairs=[Repair("restart", operation, said("net.done.router", entity=entity))],
    )


def _dead_daemon(entity: str, daemon: str, sessions: list[Session], watch: Watch) -> Suspect | None:
    net, role = watch.net, _DAEMONS[daemon]
    cables = [cable for cable in net.cables_of(entity) if not watch.down(watch.at(cable.near, "link_state"))]
    states = watch.signals(entity, role) if role else []
    if any(watch.is_live(signal) and signal.values[-1] > 0 for signal in states):
        return None
    failing = watch.down([s for s in watch.signals(entity, "up") if daemon in s.labels.values()])
    is_of_it = re.compile(rf"(?i)(?<!^)(?<!\[)\b{daemon}d?\b(?![:\[])").search
    lines = watch.lines(entity, ("daemon_down",), is_of_it)
    if (
        lines
        and any(one.line.timestamp > lines[-1].line.timestamp for one in watch.lines(entity, ("session_up",)))
        and not failing
        and not states
    ):
        return None  # it is back
    theirs: list[Move | None]
    if daemon == "bgp":
        theirs = [one.lost(watch) for one in sessions]
        expecting = [one for one in sessions if one.far.neighbour and not one.far.setting("shutdown")]
        is_unset = bool(device := net.configured(entity)) and not (device and device.bgp) and bool(expecting)
    else:
        theirs = [adjacency_lost(cable, watch) for cable in cables] if role else []
        speaking = [c for c in cables if net.setting(c.far, "ospf_area") and not net.setting(c.far, "ospf_passive")]
        is_unset = bool(role and (device := net.configured(entity)) and not device.runs_ospf and speaking[1:])
    witnesses = [move for move in theirs if move and watch.is_new(move.onset)]
    is_gone = (
        bool(states and witnesses)
        and not any(map(watch.is_live, states))
        and any(map(watch.is_live, watch.signals(entity, "link_state")))
    )
    if not (failing or lines or is_unset or (is_gone and (daemon == "bgp" or cables))):
        return None
    name, console = daemon.upper() if role else daemon, Console(entity, net)
    what = said("net.dead_daemon", daemon=name)
    gone = failing or next(filter(None, map(watch.vanished, states)), None)
    proofs = [*watch.quoted(entity, lines), *(watch.measured(entity, m) for m in (gone, *witnesses[:1]) if m)]
    if is_unset:
        proofs.append(unconfigured(net.devices[entity], said("net.not_running", daemon=name), daemon))
    change = watch.changed(entity, (), re.compile(rf"(?m)^(?:router )?{daemon}\b").search)
    restart = console.restart() if not change else None
    operation = (
        said("net.restart", entity=entity, commands=restart)
        if restart
        else said("net.reconfigure", entity=entity, daemon=name)
    )
    onsets = [move.onset for move in (gone, *witnesses) if move and move.onset]
    return Suspect(
        entity,
        "routing_daemon_dead",
        what,
        proofs,
        frozenset([entity]),
        onset=lines[0].moment if lines else min(onsets, key=lambda onset: onset.end, default=None),
        # An exporter fails to ask a daemon that the router never ran.
        is_old=not lines and not witnesses and (watch.is_old(failing) or any(map(watch.is_old, theirs))),
        change=change,
        repairs=[Repair("restart", operation, said("net.done.daemon", daemon=name), console.show("daemons"))],
        is_vague=not lines and not witnesses and not is_unset,
    )
