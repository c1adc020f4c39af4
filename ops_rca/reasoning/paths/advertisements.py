"""A session is up and a prefix does not cross it: a policy drops it, or it is not announced."""

import re
from collections.abc import Collection, Iterator, Sequence

from ops_rca.model.message import said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.journey import Handover, Leg
from ops_rca.reasoning.paths.net import Address, Prefix, is_within, prefix_of
from ops_rca.reasoning.paths.peering import Session, Side
from ops_rca.reasoning.paths.policy import Direction, Refusal, denied_prefixes, refusal
from ops_rca.reasoning.paths.suspect import Suspect, configured, moment_of, routed, unconfigured
from ops_rca.reasoning.paths.watch import Move, Watch, naming, prefixes_in
from ops_rca_connectors.devices.model import Device

_SHORTEST, _LONGEST = 8, 24  # of the prefixes that are announced between networks
_POLICY = re.compile(r"prefix|route-map|route-policy|filter|network|redistribute|import-route").search


def dropped(handover: Handover, leg: Leg | None, watch: Watch) -> Suspect | None:
    session, net = handover.session, watch.net
    if session.lost(watch):
        return None
    giver, taker = session.near, session.far
    sender, receiver = net.configured(giver.entity), net.configured(taker.entity)
    is_external = not session.is_internal(net)
    if sender and giver.neighbour and handover.prefix:
        if not (announced := _announced(sender, handover.prefix, watch)):
            return _unannounced(session, sender, handover.prefix, leg, watch)
        refusals = [refusal(sender, giver.neighbour, "out", prefix, is_external) for prefix in announced]
        if all(refusals) and refusals[0]:
            return _filtered(session, "out", refusals[0], announced[0], leg, watch)
        prefixes = [prefix for prefix, refused in zip(announced, refusals, strict=True) if not refused]
    else:
        prefixes = [handover.prefix] if handover.prefix else []
    if not (receiver and taker.neighbour):
        return None
    if prefixes:
        refusals = [refusal(receiver, taker.neighbour, "in", prefix, is_external) for prefix in prefixes]
        return (
            _filtered(session.turned, "in", refusals[0], prefixes[0], leg, watch)
            if all(refusals) and refusals[0]
            else None
        )
    lengths = range(_LONGEST, _SHORTEST - 1, -1) if leg and leg.is_exact and leg.address.version == 4 else ()
    holding = [prefix_of(f"{leg.address}/{length}") for length in lengths if leg]
    refusals = [refusal(receiver, taker.neighbour, "in", prefix, is_external) for prefix in holding]
    if refusals and all(refusals) and refusals[0]:  # whatever the neighbour announces for that address
        return _filtered(session.turned, "in", refusals[0], holding[0], leg, watch)
    # What the neighbour announces is not known, so a line that names a prefix counts if it is seen to have cost one.
    for prefix in denied_prefixes(receiver, taker.neighbour):
        if (refused := refusal(receiver, taker.neighbour, "in", prefix, is_external)) and (
            not leg or leg.address in prefix
        ):
            suspect = _filtered(session.turned, "in", refused, prefix, leg, watch)
            if suspect.change or (leg and leg.is_exact) or watch.stepped(taker.prefixes(sent=False), -1):
                return suspect
    return None


def _announced(device: Device, held: Prefix, watch: Watch) -> list[Prefix]:
    """The prefixes under which the device offers the addresses of the one that it holds."""
    route, bgp = watch.net.route(device.name, held.network_address), device.bgp
    covering = [prefix for one in (bgp.networks if bgp else ()) if is_within(held, prefix := prefix_of(one.prefix))]
    is_passed_on = not route or not bgp or route.protocol == "bgp" or route.protocol in bgp.redistributes
    return list(dict.fromkeys([*([held] if is_passed_on else []), *sorted(covering, key=lambda p: -p.prefixlen)]))


def _fall(session: Session, direction: Direction, watch: Watch) -> Move | None:
    near, far = session.near, session.far
    return watch.stepped([*near.prefixes(sent=direction == "out"), *far.prefixes(sent=direction == "in")], -1)


def _filtered(
    session: Session, direction: Direction, refused: Refusal, prefix: Prefix, leg: Leg | None, watch: Watch
) -> Suspect:
    net, entity, peer = watch.net, session.near.entity, session.far.entity
    console, device, line = Console(entity, net), net.devices[entity], refused.line
    way = said("net.from", peer=peer) if direction == "in" else said("net.to", peer=peer)
    if refused.is_explicit:
        what, commands = said("net.denies", name=refused.name, prefix=prefix, way=way), console.remove(line)
    elif refused.prefix_list:
        what = said("net.omits", name=refused.name, prefix=prefix, way=way)
        commands = (
            "" if " " in refused.name else console.permit(refused.name, str(prefix))
        )  # an access list has two words
    else:
        what, commands = said("net.no_policy", prefix=prefix, way=way), ""
    made = watch.made(entity, line) if refused.is_explicit else None
    names = [naming(word) for word in (refused.name, session.near.address) if word]
    change = made or watch.changed(
        entity, (), lambda edit: any(test(edit) for test in names) and _POLICY(edit) and _bears_on(edit, prefix)
    )
    move = _fall(session, direction, watch)
    counts = [*session.near.prefixes(sent=direction == "out"), *session.far.prefixes(sent=direction == "in")]
    proofs = [configured(entity, device, line, what), *([watch.measured(entity, move)] if move else [])]
    proofs += (
        [routed(entity, entity if direction == "in" else peer, leg.address, net)]
        if leg and net.has_table(peer if direction == "out" else entity)
        else []
    )
    operation = said("net.let_through", entity=entity, prefix=prefix)
    operation = said("net.align.by", what=operation, commands=commands) if commands else operation
    holder = entity if direction == "in" else peer
    repair = Repair(
        "restore_route", operation, said("net.done.prefix", holder=holder, prefix=prefix), console.show("route", prefix)
    )
    onset = (move and move.onset) or moment_of(change)
    is_old = bool(watch.onset) and not watch.is_new(onset) and bool(counts or change)
    return Suspect(entity, "prefix_filter", what, proofs, session.place, None, None, onset, is_old, change, [repair])


def _bears_on(edit: str, prefix: Prefix) -> bool:
    """An edit that names only other prefixes did not drop this one."""
    named = prefixes_in(edit)
    return not named or any(one.version == prefix.version and one.overlaps(prefix) for one in named)


def _unannounced(session: Session, device: Device, prefix: Prefix, leg: Leg | None, watch: Watch) -> Suspect | None:
    """Only the router that the subnet is on is expected to announce it."""
    net, entity, peer = watch.net, device.name, session.far.entity
    if not (device.bgp and leg and net.is_beside(entity, leg.address)):
        return None
    what, console = said("net.unannounced", prefix=prefix, peer=peer), Console(entity, net)
    move, change = _fall(session, "out", watch), watch.changed(entity, (), naming(prefix.network_address))
    proofs = [unconfigured(device, what, "network"), *([watch.measured(entity, move)] if move else [])]
    operation = said("net.announce", entity=entity, prefix=prefix, commands=console.announce(device.bgp.line, prefix))
    repair = Repair(
        "restore_route", operation, said("net.done.prefix", holder=peer, prefix=prefix), console.show("route", prefix)
    )
    onset = (move and move.onset) or moment_of(change)
    is_old = bool(watch.onset and session.near.signals and not onset)
    return Suspect(entity, "prefix_withdrawn", what, proofs, session.place, None, None, onset, is_old, change, [repair])


def by_their_counts(sessions: Sequence[Session], addresses: Collection[Address], watch: Watch) -> Iterator[Suspect]:
    """With no configuration to read: the first router that has fewer prefixes than it is given, or more."""
    sides = [side for session in sessions for side in (session, session.turned)]
    # A session whose far side is not known still brings prefixes.
    wholes = [
        Side(entity, signals=[s for s in own if "bgp" in s.metric.casefold()])
        for entity, own in watch.case.seen.signals.items()
    ]
    starved = {one.entity for one in wholes if watch.stepped([*one.prefixes(sent=False), *one.states], -1)}
    starved |= {one.near.entity for one in sides if (lost := one.lost(watch)) and not watch.is_old(lost)}
    for side in wholes:
        grown = watch.stepped(side.prefixes(sent=True), 1)
        if grown and not watch.stepped(side.prefixes(sent=False), 1) and not watch.net.configured(side.entity):
            yield _announcing(side.entity, grown, addresses, watch)
    for session in (one for one in sides if not one.lost(watch)):
        near, far = session.near, session.far
        fewer = watch.stepped(near.prefixes(sent=False), -1)
        if fewer and far.entity not in starved - {near.entity} | _withholding(far, watch):
            yield _counted(session, "in", fewer, watch, is_either=not far.prefixes(sent=True))
        elif near.entity not in starved and (fewer := watch.stepped(near.prefixes(sent=True), -1)):
            yield _counted(session, "out", fewer, watch, is_either=False)


def _announcing(entity: str, move: Move, addresses: Collection[Address], watch: Watch) -> Suspect:
    change = watch.changed(entity, (), lambda edit: any(a in prefix for prefix in prefixes_in(edit) for a in addresses))
    what = said("net.more", before=move.before, now=move.now)
    step = said("net.read_table", entity=entity, commands=Console(entity, watch.net).show("route"))
    question = None if change else Question(entity, said("net.only_the_table", entity=entity, what=what), step)
    suspect = Suspect(entity, "route_hijack", what, [watch.measured(entity, move)], frozenset([entity]))
    return suspect.but(onset=move.onset, change=change, question=question, is_vague=not change)


def _withholding(side: Side, watch: Watch) -> set[str]:
    return {side.entity} if watch.stepped(side.prefixes(sent=True), -1) else set()


def _counted(session: Session, direction: Direction, move: Move, watch: Watch, is_either: bool) -> Suspect:
    entity, peer, console = session.near.entity, session.far.entity, Console(session.near.entity, watch.net)
    way = said("net.from", peer=peer) if direction == "in" else said("net.to", peer=peer)
    change = watch.changed(entity, (), _POLICY)
    look = console.show("received" if direction == "in" else "bgp", session.near.address)
    step = said("net.read_policy", entity=entity, peer=peer, commands=look)
    summary = said("net.either_end", entity=entity, peer=peer) if is_either else said("net.which_line", entity=entity)
    return Suspect(
        entity,
        "prefix_filter",
        said("net.fewer", before=move.before, now=move.now, way=way),
        [watch.measured(entity, move)],
        session.place,
        onset=move.onset,
        change=change,
        repairs=[] if change else [Repair("restore_route", step, said("net.done.count"), look)],
        question=None if change else Question(entity, summary, step),
        is_vague=is_either and not change,
    )
