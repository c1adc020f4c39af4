"""Something that is wrong in the network, before it is known whether it harms the traffic in question."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Any

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.filters import Drop
from ops_rca.reasoning.paths.net import Address, Cable, Net, Place
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.devices.model import Device, Line
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change


@dataclass(frozen=True, eq=False)
class Suspect:
    entity: str
    mechanism: str
    what: Message
    proofs: list[Proof]  # the most informative first
    place: Place
    port: str | None = None
    cable: Cable | None = None  # that it takes out of use
    onset: Window | None = None
    is_old: bool = False  # it was so while the traffic still passed
    change: Change | None = None
    repairs: list[Repair] = field(default_factory=list)
    question: Question | None = None
    rival: "Suspect | None" = None  # the other end, where nothing shows which of the two is wrong
    is_vague: bool = False  # something is wrong there, but it may well be an effect
    is_weak: bool = False  # it is nearly always an effect
    is_sure: bool = True  # False for a filter rule that the packet only may match

    def but(self, **changes: Any) -> "Suspect":
        return replace(self, **changes)


def moment_of(change: Change | None) -> Window | None:
    return Window(start=change.timestamp, end=change.timestamp) if change else None


def configured(entity: str, device: Device, line: Line, what: Message, file: str | None = None) -> Proof:
    """A line of the device's configuration, as evidence about the entity."""
    file = file or device.config_file or device.name
    message = said("net.configured", what=what, file=file, number=line.number, line=line.text)
    sample = "\n".join(" " * depth + text for depth, text in enumerate((*line.under, line.text)))
    query = shlex.join(["sed", "-n", f"{line.number}p", file])
    return Proof("holds", entity, "state", message, query, samples=(sample,), witness=device.name)


def unconfigured(device: Device, what: Message, word: str) -> Proof:
    """That the configuration lacks something."""
    file = device.config_file or device.name
    message = said("net.unconfigured", what=what, file=file)
    return Proof("holds", device.name, "state", message, shlex.join(["grep", "-n", "--", word, file]))


def routed(entity: str, holder: str, address: Address, net: Net) -> Proof:
    """What the holder's table does with the address, as evidence about the entity."""
    route = net.route(holder, address)
    if not route:
        message = said("net.table.none", holder=holder, address=address)
    elif not route.next_hops:
        message = said("net.table.discards", holder=holder, prefix=route.prefix, protocol=route.protocol)
    else:
        hops = [" ".join(filter(None, (hop.address, hop.port))) for hop in route.next_hops]
        message = said("net.table.sends", holder=holder, prefix=route.prefix, protocol=route.protocol, hops=hops)
    query = Console(holder, net).show("route", route.prefix if route else address)
    return Proof("holds", entity, "state", message, query, witness=holder)


def filtering(entity: str, drop: Drop, packets: Message, watch: Watch) -> Suspect:
    """The rule that drops these packets, with its counter and the change that wrote it."""
    device, console, name = watch.net.devices[entity], Console(entity, watch.net), drop.filter.name
    what = (
        said("net.drops", name=name, packets=packets)
        if drop.rule
        else said("net.admits_not", name=name, packets=packets)
    )
    file = device.filter_file if drop.filter.is_nftables else None
    counted = watch.rise(watch.rule_counters(entity, drop))
    change = watch.made(entity, drop.line) or (None if drop.rule else watch.changed(entity, ("filter",)))
    if drop.rule:
        operation = said("net.unfilter", entity=entity, commands=console.remove_rule(drop.filter, drop.rule))
        if drop.filter.is_nftables and not drop.rule.handle:
            operation = said("net.unfilter.handle", what=operation, commands=console.show_filter(drop.filter))
    else:
        operation = said("net.admit", entity=entity, name=name, packets=packets)
    return Suspect(
        entity,
        "acl_block",
        what,
        [configured(entity, device, drop.line, what, file), *([watch.measured(entity, counted)] if counted else [])],
        frozenset([entity]),
        onset=(counted and counted.onset) or moment_of(change),
        change=change,
        repairs=[Repair("remove_acl", operation, said("net.done.filter"), console.show_filter(drop.filter))],
        is_sure=drop.is_sure,
    )
