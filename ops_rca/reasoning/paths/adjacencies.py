"""Compare the two ends of an OSPF adjacency, and tell which of them is wrong."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.filters import Packet, drops
from ops_rca.reasoning.paths.net import Cable, End, Net, address_of, line_of
from ops_rca.reasoning.paths.suspect import Suspect, configured, filtering, moment_of, unconfigured
from ops_rca.reasoning.paths.watch import Move, Said, Watch, naming
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.devices.model import PortSetting, Setting

_MUST_AGREE: tuple[PortSetting, ...] = (
    "ospf_area",
    "ospf_passive",
    "ospf_hello",
    "ospf_dead",
    "ospf_authentication",
    "ospf_key",
    "ospf_area_type",
    "ospf_network",
)
_OF_A_LINK = ("link_down", "admin_down", "ospf_stuck", "ospf_down", "bgp_down")
_ALL_ROUTERS = address_of("224.0.0.5")


class _Difference(NamedTuple):
    name: PortSetting
    near: Setting | None
    far: Setting | None

    @property
    def turned(self) -> "_Difference":
        return _Difference(self.name, self.far, self.near)


def lines_about(cable: Cable, watch: Watch, roles: tuple[str, ...] = _OF_A_LINK) -> list[Said]:
    """The near end's lines that name the port, or the neighbour's address on it."""
    net, (entity, port) = watch.net, cable.near
    subnets = net.subnets(cable.near) if port else []
    theirs = [a for a in net.own_addresses(cable.far.entity) if not subnets or any(a in s for s in subnets)]
    tests = [naming(word) for word in (*filter(None, [port]), *theirs)]
    return watch.lines(entity, roles, lambda text: any(test(text) for test in tests))


def adjacency_lost(cable: Cable, watch: Watch) -> Move | None:
    """Some exporters drop the series of a neighbour that is gone."""
    states = [signal for end in cable for signal in watch.at(end, "ospf_state")]
    return watch.down(states) or next(filter(None, map(watch.vanished, states)), None)


def mismatch(cable: Cable, watch: Watch) -> Suspect | None:
    lost = adjacency_lost(cable, watch)
    ends = (cable, cable.turned)
    said_so = [one for end in ends for one in lines_about(end, watch, ("ospf_stuck",))]
    is_measured = any(watch.at(end, "ospf_state") for end in cable)
    differences = list(_differences(cable, watch))
    # Two network types can reach Full and still pass no route.
    if is_measured and not lost and not any(one.name == "ospf_network" for one in differences):
        return None
    if differences:
        near, far = _stuck(cable, differences[0], lost, watch), _stuck(cable.turned, differences[0].turned, lost, watch)
        odd = _is_odd(differences[0], watch.net), _is_odd(differences[0].turned, watch.net)
    elif blocked := next(filter(None, (_blocked(end, lost, watch) for end in ends)), None):
        return blocked
    elif said_so or (lost and any(watch.changed(end.entity, ("ospf",)) for end in cable)):
        near, far, odd = _stuck(cable, None, lost, watch), _stuck(cable.turned, None, lost, watch), (False, False)
    else:
        return None
    resized = [watch.is_new(move.onset) if (move := watch.mtu(end)[1]) else False for end in cable]
    for ours, theirs in (resized, (near.change is not None, far.change is not None), odd):
        if ours != theirs:
            return near if ours else far
    question = Question(
        near.entity, said("net.either_end", entity=near.entity, peer=far.entity), _compare(cable, watch)
    )
    return near.but(question=question, rival=far.but(question=question._replace(entity=far.entity)))


def unexplained_loss(cable: Cable, watch: Watch) -> Suspect | None:
    if not (lost := adjacency_lost(cable, watch)):
        return None
    suspect = _stuck(cable, None, lost, watch)
    summary = said("net.either_end", entity=suspect.entity, peer=cable.far.entity)
    return suspect.but(is_vague=True, question=Question(suspect.entity, summary, _compare(cable, watch)))


def _compare(cable: Cable, watch: Watch) -> Message:
    near, far = (Console(end.entity, watch.net).show("ospf", end.port) for end in cable)
    return said("net.compare", entity=cable.near.entity, peer=cable.far.entity, near=near, far=far)


def _differences(cable: Cable, watch: Watch) -> Iterator[_Difference]:
    net = watch.net
    speaking = [end for end in cable if net.setting(end, "ospf_area") and not net.setting(end, "ospf_passive")]
    routers = [device for end in cable if (device := net.configured(end.entity)) and net.port(end)]
    if not speaking or len(routers) < 2 or not all(router.runs_ospf for router in routers):
        return
    for name in _MUST_AGREE:
        near, far = (net.setting(end, name) for end in cable)
        values = {one.value if one else None for one in (near, far)}
        is_unused = (
            name == "ospf_key" and (plain := net.setting(cable.near, "ospf_authentication")) and plain.value == "none"
        )
        if len(values) == 2 and "" not in values and not is_unused:
            yield _Difference(name, near, far)
    (here, _, line), (there, _, far_line) = watch.mtu(cable.near), watch.mtu(cable.far)
    if (
        here
        and there
        and here != there
        and not net.setting(cable.near if here < there else cable.far, "ospf_mtu_ignore")
    ):
        yield _Difference("mtu", Setting(value=str(here), line=line), Setting(value=str(there), line=far_line))


def _is_odd(difference: _Difference, net: Net) -> bool:
    """Whether the far end is set as most other OSPF ports are, and no other port as the near one."""
    ends = [End(*end) for cable in net.cables for end in cable if net.setting(end, "ospf_area")]
    counts = Counter(one.value if (one := net.setting(end, difference.name)) else None for end in ends)
    ours, theirs = (one.value if one else None for one in difference[1:])
    if difference.name == "ospf_area" and ours is None:
        return True
    return counts[ours] <= 1 and counts[theirs] > 2


def _stuck(cable: Cable, difference: _Difference | None, lost: Move | None, watch: Watch) -> Suspect:
    net, (entity, port), peer = watch.net, cable.near, cable.far.entity
    console, proofs, line = Console(entity, net), list[Proof](), None
    what = said("net.no_adjacency", peer=peer)
    operation = said("net.align", entity=entity, port=port, peer=peer)
    size, resize, _ = watch.mtu(cable.near)
    resize = resize if resize and watch.is_new(resize.onset) else None
    if difference:
        name, ours, theirs = difference
        line, far_line = line_of(ours), line_of(theirs)
        values = {
            "here": ours.value if ours else said("net.unset"),
            "there": theirs.value if theirs else said("net.unset"),
        }
        setting = name.removeprefix("ospf_").replace("_", " ")
        what = (
            said("net.other_key", peer=peer)
            if name == "ospf_key"
            else said("net.differs", setting=setting, peer=peer, **values)
        )
        if line or name != "mtu":
            device = net.devices[entity]
            proofs.append(configured(entity, device, line, what) if line else unconfigured(device, what, "ospf"))
        is_alike = (
            far_line
            and net.devices[peer].dialect == console.dialect
            and far_line.under[-1:] != ()
            and "..." not in far_line.text
        )
        if name == "mtu" and theirs and port:
            commands = console.set_mtu(port, int(theirs.value), line)
        elif far_line and is_alike and far_line.under[-1].startswith("interface"):
            commands = console.configure((f"interface {port}",), far_line.text)
        else:
            commands = console.remove(line) if line and not far_line else ""
        operation = said("net.align.by", what=operation, commands=commands) if commands else operation
    elif resize and size and port:
        what = said(
            "net.differs", setting="mtu", here=size, there=watch.mtu(cable.far)[0] or int(resize.before), peer=peer
        )
        operation = said("net.align.by", what=operation, commands=console.set_mtu(port, int(resize.before), None))
    change = watch.made(entity, line)
    change = (
        change
        if change and not watch.is_past(change)
        else watch.changed(entity, ("mtu",) if resize else ("ospf",), _is_no_cost)
    )
    lines = [*lines_about(cable, watch, ("ospf_stuck",)), *lines_about(cable.turned, watch, ("ospf_stuck",))]
    proofs += watch.quoted(entity, lines or lines_about(cable, watch), most=1)
    proofs += [watch.measured(entity, move) for move in (resize, lost) if move]
    return Suspect(
        entity,
        "ospf_adjacency_stuck",
        what,
        proofs,
        cable.place,
        port,
        cable,
        (lost and lost.onset) or moment_of(change) or (lines[0].moment if lines else None),
        watch.is_old(lost),
        change,
        [Repair("restore_session", operation, said("net.done.adjacency", peer=peer), console.show("ospf", port))],
    )


def _is_no_cost(edit: str) -> bool:
    """A cost moves traffic, and breaks no adjacency."""
    return any("cost" not in line for line in edit.splitlines())


def _blocked(cable: Cable, lost: Move | None, watch: Watch) -> Suspect | None:
    net, (entity, port) = watch.net, cable.near
    if not (lost and entity in net.devices):
        return None
    theirs = (a for a in net.own_addresses(cable.far.entity) if any(a in subnet for subnet in net.subnets(cable.near)))
    hello = Packet(next(theirs, None), _ALL_ROUTERS, "ospf")
    found = [
        *drops(net.devices[entity], hello, port, None, net),
        *drops(net.devices[entity], hello._replace(source=None), None, port, net),
    ]
    if not (drop := next((one for one in found if one.is_sure), None)):
        return None
    suspect = filtering(entity, drop, said("net.hellos", peer=cable.far.entity), watch)
    proofs = [*suspect.proofs, watch.measured(entity, lost), *watch.quoted(entity, lines_about(cable, watch), most=1)]
    return suspect.but(
        proofs=proofs, place=cable.place, cable=cable, port=port, onset=lost.onset, is_old=watch.is_old(lost)
    )
