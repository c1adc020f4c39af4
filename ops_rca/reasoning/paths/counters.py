"""What a router's counters show of packets that end there. They say where, and its tables would say why."""

import re
from collections.abc import Collection, Iterator

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.balance import lost_inside
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.net import Address
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.watch import Watch, prefixes_in
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.reading import Change

_DISCARD = re.compile(r"(?i)black ?hole|null ?0|discard|reject|unreachable")
_OF_PORTS = re.compile(r"\b(tcp|udp)\b")
_ANNOUNCES = re.compile(r"(?m)^network ")


def by_counters(entity: str, addresses: Collection[Address], watch: Watch, *, pings_fail: bool) -> Iterator[Suspect]:
    """`addresses` are those of the harmed traffic, as far as they are known."""
    net, loss = watch.net, lost_inside(entity, watch)
    if len(net.cables_of(entity)) < 2:
        return
    denied, expired, unrouted, too_big = (
        watch.rise(watch.signals(entity, role)) for role in ("denied", "ttl_expired", "no_route", "too_big")
    )
    vanishing = (
        [loss.proof(entity, said("net.vanishing", entity=entity, share=loss.share, rate=loss.rate))] if loss else []
    )

    def may_hold(edit: str) -> bool:
        named = prefixes_in(edit)
        return not named or not addresses or any(address in prefix for prefix in named for address in addresses)

    def may_stop(edit: str) -> bool:
        return not pings_fail or not all(map(_OF_PORTS.search, edit.splitlines()))

    # A filter on its own ICMP errors counts the packets that something else stops.
    is_of_errors = denied and any(
        move and move.now >= LIMITS.faint * denied.now for move in (expired, unrouted, too_big)
    )
    if denied and not is_of_errors:
        device = net.devices.get(entity)
        if not (device and (device.filter_file or device.filters)):
            change, console = watch.changed(entity, ("filter",), may_stop), Console(entity, net)
            step = said("net.read_filter", entity=entity, commands=console.show_filter(None))
            proofs = [watch.measured(entity, denied), *watch.quoted(entity, watch.lines(entity, ("denied",)), most=1)]
            repair = Repair("remove_acl", step, said("net.done.filter"), console.show_filter(None))
            yield Suspect(
                entity,
                "acl_block",
                said("net.denying", rate=denied.now),
                proofs,
                frozenset([entity]),
                onset=denied.onset,
                change=change,
                repairs=[repair],
            )
    elif expired:
        for name in (entity, *(cable.far.entity for cable in net.cables_of(entity))):
            change = watch.changed(name, ("route",), lambda edit: may_hold(edit) and not _DISCARD.search(edit))
            grew = watch.stepped([s for s in watch.signals(name, "routes") if "bgp" not in s.metric], 1)
            if not net.has_table(name) and (name == entity or change or grew):
                proofs = [watch.measured(name, move) for move in (expired, grew) if move]
                suspect = _routing(name, "routing_loop", said("net.expiring", entity=entity), proofs, change, watch)
                yield suspect.but(onset=grew.onset if grew else None)
    elif unrouted:
        if not net.has_table(entity):
            proofs = [
                watch.measured(entity, unrouted),
                *watch.quoted(entity, watch.lines(entity, ("route_change", "no_route")), most=1),
            ]
            change = watch.changed(
                entity,
                ("route",),
                lambda edit: may_hold(edit) and bool(addresses or not loss or not _DISCARD.search(edit)),
            )
            yield _routing(entity, "route_blackhole", said("net.unrouted"), proofs, change, watch).but(
                is_weak=not change
            )
    elif (
        loss
        and not too_big
        and not watch.rise([s for role in ("drops", "congestion") for s in watch.signals(entity, role)])
    ):
        what = said("net.swallows", share=loss.share)
        if net.has_table(entity):
            step = said("net.read_queues", entity=entity, commands=Console(entity, net).show("port"))
            question = Question(entity, said("net.inside", entity=entity), step)
            yield Suspect(entity, "silent_loss", what, vanishing, frozenset([entity]), question=question, is_vague=True)
        else:
            change = watch.changed(
                entity, (), lambda edit: may_hold(edit) and (_DISCARD.search(edit) or _ANNOUNCES.search(edit))
            )
            is_announced = change is not None and "network " in (change.diff or "")
            yield _routing(
                entity, "route_hijack" if is_announced else "route_blackhole", what, vanishing, change, watch
            )


def _routing(
    entity: str, mechanism: str, what: Message, proofs: list[Proof], change: Change | None, watch: Watch
) -> Suspect:
    step = said("net.read_table", entity=entity, commands=Console(entity, watch.net).show("route"))
    question = None if change else Question(entity, said("net.only_the_table", entity=entity, what=what), step)
    return Suspect(
        entity,
        mechanism,
        what,
        proofs,
        frozenset([entity]),
        onset=watch.onset,
        change=change,
        question=question,
        is_vague=not change,
    )
