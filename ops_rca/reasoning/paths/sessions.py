"""Why a BGP session is down, and which of its two sides did it."""

import re

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question, Repair
from ops_rca.reasoning.paths.commands import Console
from ops_rca.reasoning.paths.filters import EPHEMERAL, Packet, drops
from ops_rca.reasoning.paths.net import address_of, line_of
from ops_rca.reasoning.paths.peering import Session, Side
from ops_rca.reasoning.paths.suspect import Suspect, configured, filtering, moment_of, unconfigured
from ops_rca.reasoning.paths.watch import Said, Watch, naming
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.devices.model import Line
from ops_rca_connectors.reading import Change

_RECEIVED = re.compile(
    r"(?i)\b(?:notification\b.{0,20}\b(?:received|rcvd|recv)|(?:received|rcvd|recv\w*)\b.{0,30}\bnotification)"
)
_RECONFIGURED = re.compile(r"(?i)config\w* change|as changed|de-?configured|neighbou?r deleted")
_LIMIT = re.compile(r"(?i)\b(?:limit|max)\D{0,3}(\d+)")
_SETS_A_LIMIT = re.compile(r"maximum-prefix|route-limit|prefix-limit").search
_BGP_PORT = (179, 179)


def on_session(session: Session, watch: Watch) -> Suspect | None:
    if session.is_up(watch):
        return None
    sides = (session, session.turned)
    for inspect in (_over_the_limit, _shut, _one_sided, _wrong_number, _blocked):
        if suspect := next(filter(None, (inspect(side, watch) for side in sides)), None):
            return suspect
    return _wrong_password(session, watch) or _unexplained(session, watch)


def _at(
    session: Session,
    watch: Watch,
    what: Message,
    operation: Message,
    line: Line | None = None,
    lines: list[Said] | None = None,
    change: Change | None = None,
) -> Suspect:
    """The near side, with all that shows the session to be down."""
    near, net, lost = session.near, watch.net, session.lost(watch)
    entity = near.entity
    made = watch.made(entity, line)
    change = change or (made if made and not watch.is_past(made) else None) or _changed(near, watch)
    lines = [*(lines or []), *near.lines(("bgp_down",), watch), *session.far.lines(("bgp_down",), watch)]
    proofs = [configured(entity, net.devices[entity], line, what)] if line else []
    proofs += [*watch.quoted(entity, lines), *([watch.measured(entity, lost)] if lost else [])]
    cable = net.cable_between(entity, session.far.entity)
    is_direct = cable is not None and not any(side.setting("update_source") for side in (near, session.far))
    look = Console(entity, net).show("bgp", near.address) if entity in net.devices or near.signals else None
    return Suspect(
        entity,
        "bgp_session_down",
        what,
        proofs,
        session.place,
        None,
        cable if is_direct else None,
        (lost and lost.onset) or moment_of(change) or (lines[0].moment if lines else None),
        watch.is_old(lost) and not lines,
        change,
        [Repair("restore_session", operation, said("net.done.session", peer=session.far.entity), look)],
    )


def _changed(side: Side, watch: Watch) -> Change | None:
    return watch.changed(side.entity, ("bgp",), naming(side.address)) if side.address else None


def _done_by(session: Session, roles: tuple[str, ...], watch: Watch) -> list[Said]:
    """Lines by which the near side did it: its own, and the far side's of a notification that it received."""
    own = [one for one in session.near.lines(roles, watch) if not _RECEIVED.search(one.line.message)]
    return [*own, *(one for one in session.far.lines(roles, watch) if _RECEIVED.search(one.line.message))]


def _over_the_limit(session: Session, watch: Watch) -> Suspect | None:
    """The near side closed the session. The leaker is the cause, unless it sends no more than it always did."""
    near, far, net = session.near, session.far, watch.net
    if not (lines := _done_by(session, ("prefix_limit",), watch)):
        return None
    lines.sort(key=lambda one: "bgp_down" not in one.template.tags)
    setting = near.setting("max_prefix")
    logged = (int(found[1]) for one in lines if (found := _LIMIT.search(one.line.message)))
    limit = int(setting.value) if setting else next(logged, None)
    usual = max((float(values.max()) for s in near.prefixes(sent=False) if len(values := watch.usual(s))), default=None)
    lowering = watch.changed(near.entity, ("bgp",), _SETS_A_LIMIT)
    reset = Console(near.entity, net).reset(near.address)
    if (limit and usual and usual > limit) or (lowering and usual is None):
        what = said("net.low_limit", peer=far.entity)
        operation = said("net.raise_limit", entity=near.entity, peer=far.entity, commands=reset)
        return _at(session, watch, what, operation, line_of(setting), lines, lowering).but(mechanism="prefix_limit")
    what = said("net.leak", peer=near.entity, limit=limit) if limit else said("net.leak.unsized", peer=near.entity)
    change = watch.changed(far.entity, ("bgp", "route")) or watch.changed(
        far.entity, (), re.compile("redistribute|import-route|network").search
    )
    leaker = net.configured(far.entity)
    feeds = list(leaker.bgp.redistributes.values()) if leaker and leaker.bgp else []
    line = next(
        (one for one in feeds if change and watch.made(far.entity, one) == change),
        feeds[0] if len(feeds) == 1 and not change else None,
    )
    stop = said("net.stop_leak.by", commands=Console(far.entity, net).remove(line)) if line else ""
    operation = said("net.stop_leak", entity=far.entity, how=stop, peer=near.entity, commands=reset)
    suspect = _at(session.turned, watch, what, operation, line, lines, change)
    limited = [configured(far.entity, net.devices[near.entity], setting.line, what)] if setting and setting.line else []
    return suspect.but(mechanism="prefix_limit", proofs=[*suspect.proofs, *limited])


def _shut(session: Session, watch: Watch) -> Suspect | None:
    near, net, peer = session.near, watch.net, session.far.entity
    bgp = device.bgp if (device := net.configured(near.entity)) else None
    setting = near.setting("shutdown") or near.setting("inactive")
    line = (line_of(setting)) or (bgp and bgp.shutdown) or None
    lines = _done_by(session, ("bgp_shut",), watch)
    # Where the configuration is read, it says whether the session is still shut.
    if not (line or setting or (lines and not device)):
        return None
    console = Console(near.entity, net)
    commands = console.remove(line) if line else console.unshut(near.address or "NEIGHBOUR", near.asn)
    operation = said("net.unshut", entity=near.entity, peer=peer, commands=commands)
    what = said("net.inactive", peer=peer) if near.setting("inactive") else said("net.session_shut", peer=peer)
    return _at(session, watch, what, operation, line, lines)


def _one_sided(session: Session, watch: Watch) -> Suspect | None:
    near, far = session.near, session.far
    device = watch.net.configured(near.entity)
    if near.neighbour or not (device and device.bgp and far.neighbour) or not (session.lost(watch) or not far.states):
        return None
    what = said("net.no_neighbour", peer=far.entity)
    suspect = _at(session, watch, what, said("net.add_neighbour", entity=near.entity, peer=far.entity))
    change = suspect.change or watch.changed(near.entity, ("bgp",))
    # It may accept sessions from a whole range, and then lists no neighbour.
    is_shown = bool(suspect.proofs or change)
    proofs = [unconfigured(device, what, "neighbor" if device.dialect != "vrp" else "peer"), *suspect.proofs]
    return suspect.but(proofs=proofs, change=change) if is_shown else None


def _wrong_number(session: Session, watch: Watch) -> Suspect | None:
    near, far, net = session.near, session.far, watch.net
    setting, theirs = near.setting("remote_as"), net.configured(far.entity)
    shown = far.setting("local_as")
    actual = shown.value if shown else str(theirs.bgp.asn) if theirs and theirs.bgp else far.asn
    expected = [s.labels["peer_as"] for s in sorted(near.states, key=lambda s: s.times[-1]) if "peer_as" in s.labels]
    wanted = setting.value if setting else expected[-1] if expected else None
    actual = actual or (expected[0] if len(set(expected)) > 1 else None)
    if not (wanted and wanted.isdecimal() and actual) or wanted == actual:
        return None
    what = said("net.wrong_number", peer=far.entity, wanted=wanted, actual=actual)
    # It has always expected this number, so the other side took a new one.
    is_theirs = shown is not None and (
        watch.made(far.entity, shown.line) is not None or (bool(expected) and len(set(expected)) == 1)
    )
    if is_theirs or (
        len(set(expected)) == 1
        and (lost := session.lost(watch))
        and lost.onset
        and _reconfigured(session.turned, watch)
    ):
        line = shown.line if shown else theirs.bgp.line if theirs and theirs.bgp else None
        what = said("net.other_number", peer=near.entity, wanted=wanted, actual=actual)
        operation = said("net.renumber", entity=far.entity, peer=near.entity, number=wanted)
        if shown and line:
            operation = said("net.align.by", what=operation, commands=Console(far.entity, net).remove(line))
        return _at(session.turned, watch, what, operation, line, _refusals(session, watch))
    console, line = Console(near.entity, net), line_of(setting)
    commands = (
        console.configure(line.under, line.text.replace(wanted, actual))
        if line
        else console.expect(near.address, near.asn, actual)
    )
    operation = said("net.expect", entity=near.entity, peer=far.entity, number=actual, commands=commands)
    return _at(session, watch, what, operation, line, _refusals(session, watch))


def _refusals(session: Session, watch: Watch) -> list[Said]:
    return [one for side in (session.near, session.far) for one in side.lines(("bgp_refused",), watch)]


def _reconfigured(session: Session, watch: Watch) -> list[Said]:
    return [one for one in _done_by(session, ("bgp_down",), watch) if _RECONFIGURED.search(one.line.message)]


def _blocked(session: Session, watch: Watch) -> Suspect | None:
    near, far, net = session.near, session.far, watch.net
    cable = net.cable_between(near.entity, far.entity) or next(iter(net.cables_of(near.entity)), None)
    if near.entity not in net.devices or not cable or not session.lost(watch):
        return None
    opening = Packet(address_of(near.address), address_of(far.address), "tcp", EPHEMERAL, _BGP_PORT)
    device, port = net.devices[near.entity], cable.near.port
    found = [*drops(device, opening, port, None, net), *drops(device, opening.reply, None, port, net)]
    if not (drop := next((one for one in found if one.is_sure), None)):
        return None
    suspect, down = (
        filtering(near.entity, drop, said("net.bgp_packets", peer=far.entity), watch),
        _vague(session, watch),
    )
    return down.but(
        mechanism=suspect.mechanism,
        what=suspect.what,
        proofs=[*suspect.proofs, *down.proofs],
        change=suspect.change,
        repairs=suspect.repairs,
    )


def _wrong_password(session: Session, watch: Watch) -> Suspect | None:
    ours, theirs = (side.setting("password") for side in (session.near, session.far))
    values = {one.value if one else None for one in (ours, theirs)}
    if not (session.near.neighbour and session.far.neighbour) or len(values) < 2 or (ours and theirs and "" in values):
        return None

    def blamed(side: Session) -> Suspect:
        entity, peer, setting = side.near.entity, side.far.entity, side.near.setting("password")
        what, line = said("net.other_password", peer=peer), line_of(setting)
        operation = said("net.same_password", entity=entity, peer=peer)
        if line and not side.far.setting("password"):
            operation = said("net.align.by", what=operation, commands=Console(entity, watch.net).remove(line))
        suspect = _at(side, watch, what, operation, line, [*_reconfigured(side, watch), *_refusals(side, watch)])
        lacking: list[Proof] = [] if line else [unconfigured(watch.net.devices[entity], what, side.near.address)]
        return suspect.but(proofs=[*lacking, *suspect.proofs])

    return _one_of(session, blamed(session), blamed(session.turned), watch)


def _vague(session: Session, watch: Watch) -> Suspect:
    entity, peer = session.near.entity, session.far.entity
    lines = [*_reconfigured(session, watch), *_refusals(session, watch)]
    return _at(
        session,
        watch,
        said("net.session_down", peer=peer),
        said("net.match_session", entity=entity, peer=peer),
        None,
        lines,
    )


def _unexplained(session: Session, watch: Watch) -> Suspect | None:
    events = sorted(
        (one for side in (session.near, session.far) for one in side.lines(("bgp_down", "session_up"), watch)),
        key=lambda one: one.line.timestamp,
    )
    if not session.lost(watch) and not (events and "bgp_down" in events[-1].template.tags):
        return None
    suspect = _one_of(session, _vague(session, watch), _vague(session.turned, watch), watch)
    return suspect.but(is_vague=suspect.rival is not None and not _refusals(session, watch))


def _one_of(session: Session, near: Suspect, far: Suspect, watch: Watch) -> Suspect:
    """The side that a change names, or that closed the session because it was reconfigured; else both."""
    closed = bool(_reconfigured(session, watch)), bool(_reconfigured(session.turned, watch))
    for ours, theirs in ((near.change is not None, far.change is not None), closed):
        if ours != theirs:
            return near if ours else far
    looks = [Console(side.entity, watch.net).show("bgp", side.address) for side in (session.near, session.far)]
    compare = said("net.compare", entity=near.entity, peer=far.entity, near=looks[0], far=looks[1])
    question = Question(near.entity, said("net.either_end", entity=near.entity, peer=far.entity), compare)
    return near.but(question=question, rival=far.but(question=question._replace(entity=far.entity)))
