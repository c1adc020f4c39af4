"""Errors are testimony: work out whom each finding is about, and which edges that shows."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, permutations
from typing import TYPE_CHECKING

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.changes import strongest_tie
from ops_rca.signals.access import route_in
from ops_rca.signals.directory import is_numeric
from ops_rca.signals.lines import about_others, addresses_in, gist, quotation, thrown_in
from ops_rca.signals.series import Signal
from ops_rca_connectors.reading import Edge

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

_DOMAIN = re.compile(r"(?:[a-z][a-z0-9-]*\.)+[a-z]{2,}")


def about_its_peer(signal: Signal, case: "Case") -> Signal:
    """A series of outgoing calls is about the callee, and a black-box probe about what it probes."""
    directory, observer = case.directory, signal.observer
    is_probe = directory.is_prober(observer) and signal.metric != "up"
    peer = _probed(signal, case) if is_probe else _called(signal, case)
    return replace(signal, entity=peer) if peer else signal


def _called(signal: Signal, case: "Case") -> str | None:
    """Where a pack says which labels name the peer, no other label does: a server's series also name its callers."""
    named = signal.peers
    if signal.meaning.peer is None or (signal.meaning.peer and not named):
        return case.directory.peer_of(signal)
    known = (case.directory.peer_of(replace(signal, labels={"peer": name})) for name in named)
    is_a_call = signal.role in case.roles.having("calls") | case.roles.having("work")
    outside = (name for name in named if is_a_call and _DOMAIN.fullmatch(name) and not case.directory.at(name))
    return next(filter(None, chain(known, outside)), None)


def _probed(signal: Signal, case: "Case") -> str | None:
    behind = case.declared.used_by(signal.observer)
    if peer := behind[0] if len(behind) == 1 else case.directory.probed_by(signal):
        return peer
    # A probe from outside that nothing places watches the front door.
    is_front = case.subject != signal.observer and not case.declared.dependents(case.subject or "")
    return case.subject if is_front and signal.observer not in case.declared else None


def attributed(finding: Finding, case: "Case") -> Iterator[Finding]:
    """The finding, about the entity that it names. A line may name several, and may also show that it was retried."""
    if not finding.is_line:
        entity = case.signal_by_key[finding.signal].entity if finding.source_kind == "metrics" else finding.entity
        yield finding.but(entity=entity)
        return
    roles = case.roles
    if retry := next((tag for tag in finding.tags if roles[tag].up == "retry"), None):
        yield finding.but(role=retry, flow="retry", nature="retry", own=False)
        if finding.role == retry:
            if not (failure := next((tag for tag in finding.tags if roles[tag].up == "trouble"), None)):
                return
            finding = finding.but(role=failure, flow="trouble", nature=roles[failure].nature("up"))
    if finding.says == "unresolved":  # the name may be wrong here, or missing where it is looked up
        finding = finding.but(other=next((host for host, _ in addresses_in(about_others(finding.name))), None))
    if (
        finding.flow != "trouble"
        or finding.role in roles.having("local")
        or (finding.observer in case.declared.ports and not finding.says)
    ):
        yield finding
        return
    until = finding.ended if finding.ended and finding.baseline else math.inf
    lines = [one.message for one in case.template_of(finding).lines if finding.onset.start <= one.timestamp <= until]
    if not lines and _counts_a_longer_statement(finding, case):
        return
    if not lines and until < math.inf:  # no line of the burst was sampled, and the usual ones may name anybody
        yield finding
        return
    named: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for line in (lines := lines or [finding.name]):
        named[_named(line, finding, case)].append(line)
    # One statement reports on every callee. Those that it names no more often than it was always logged are background.
    usual = finding.baseline / max(finding.onset.start - case.scope.window.start, 1)
    most = max(map(len, named.values()))
    for (entity, other), theirs in named.items():
        if len(theirs) < most and (finding.rate or 0) * len(theirs) / len(lines) < LIMITS.fan_out * usual:
            continue
        name = quotation(theirs[0]) if len(named) > 1 else finding.name
        yield finding.but(entity=entity, other=other, name=name, rate=(finding.rate or 0) * len(theirs) / len(lines))


def _counts_a_longer_statement(finding: Finding, case: "Case") -> bool:
    """Lines are counted by their words, so the surge of one statement also shows in any that has only some of them."""
    words, others = set(case.template_of(finding).pattern.words), case.seen.templates[finding.observer]
    return any(words < set(one.pattern.words) and one.lines[0].timestamp >= finding.onset.start for one in others)


def _named(message: str, finding: Finding, case: "Case") -> tuple[str, str | None]:
    """The entity that a line is about; and, if that is only its observer by default, the address that it names."""
    directory, observer = case.directory, finding.observer
    head, cause = gist(message)
    text = f"{about_others(cause)} {about_others(head)}"
    if directory.products_of(observer) and not directory.is_pooler(observer):
        return observer, None  # a store calls nobody: the names in its lines are its clients'
    addresses = [one for one in addresses_in(text) if not _is_its_own_place(*one, observer, case)]
    for host, port in addresses:
        if (peer := directory.at(host, port)) and peer != observer:
            return peer, None
    used = case.declared.used_by(observer)
    dark = [other for other in used if other not in case.seen.listed]
    if products := case.roles.products_quoted(text) or case.roles.products_quoted(thrown_in(message)):
        others = sorted(case.seen.listed - {observer})
        if len(servers := directory.serving(products, used) or directory.serving(products, others)) == 1:
            return servers[0], None
        if finding.own and not servers and len(dark) == 1 and not strongest_tie(observer, [finding], case):
            return dark[0], None  # a server's own fault, in its words: with no telemetry, its kind is not known
    if finding.own and not finding.says and finding.role not in case.roles.having("about_callee"):
        return observer, None
    for peer, is_called in directory.mentioned(text):
        # An entity's name may be an everyday word, so it takes a call, or a known edge, to read it as a name.
        is_meant = peer in used or (
            (is_called or finding.says) and (finding.says or peer not in case.declared.dependents(observer))
        )
        if is_meant and peer != observer and not case.declared.is_host(observer, peer):
            return peer, None
    for host, port in addresses:
        if directory.at(host, port) == observer:
            continue
        if len(dark) == 1 and not strongest_tie(observer, [finding], case):
            return dark[0], None
        if "." in host and not is_numeric(host):
            return host, None  # an entity that is only ever named, such as a third party, is still an entity
        return observer, f"{host}:{port}".rstrip(":") if finding.says else None
    return observer, None


def _is_its_own_place(host: str, port: str, observer: str, case: "Case") -> bool:
    """A machine's name with no port is where the writer runs, if the map says so or all its statements carry it."""
    if port or not (machine := case.directory.at(host)):
        return False
    templates = case.seen.templates[observer]
    is_signed = len(templates) > 2 and all(host in template.lines[0].message for template in templates)
    return is_signed or case.declared.is_host(observer, machine)


def _forwarded(findings: Sequence[Finding], case: "Case") -> set[tuple[str, str]]:
    """Inferred edges whose two ends log the same failed requests: by route and status, as often, from the same time."""
    failed = defaultdict(list)
    for f in findings:
        if f.significant and f.is_line and f.nature == "failure" and (status := case.template_of(f).status):
            failed[status, route_in(f.name)].append(f)
    return {
        (a.observer, b.observer)
        for (_, route), alike in failed.items()
        for a, b in permutations(alike if route else (), 2)
        if b.observer in case.declared.used_by(a.observer) and abs(a.level - b.level) <= LIMITS.faint * a.level
        if a.onset.start <= b.onset.end and b.onset.start <= a.onset.end
    }


def observed_edges(findings: Sequence[Finding], case: "Case") -> list[Edge]:
    """Whoever reports on calls to an entity uses it, and so does a pooler its one database."""
    pairs = {(f.observer, f.entity) for f in findings if f.is_testimony and f.significant}
    pairs |= {(s.observer, s.entity) for s in case.signal_by_key.values() if s.observer != s.entity}
    pairs |= _forwarded(findings, case)
    for entity in case.seen.signals:
        if case.directory.is_pooler(entity) and not case.declared.used_by(entity):
            fronted = {name for kind in case.directory.products_of(entity) for name in case.roles.products[kind].fronts}
            behind = [e for e in case.seen.signals if fronted.intersection(case.directory.products_of(e))]
            pairs |= {(entity, other) for other in behind if len(behind) == 1}
    # Where links are known, the path over them stands for the edge.
    links = case.declared
    return [
        Edge(source=a, target=b) for a, b in sorted(pairs) if not (links.link_hops(a, b) and b in links.routes_from(a))
    ]


def edges_shown(case: "Case") -> list[Edge]:
    """Once it is settled whom each line is about: its writer uses that entity, unless the two are only in dispute."""
    lines = (f for f in case.findings if f.significant and f.is_line and f.is_testimony and f.other != f.observer)
    # A broker speaks of its consumer, and does not use it.
    calls = (f for f in lines if f.flow == "trouble" and f.role not in case.roles.having("about_consumer"))
    return [Edge(source=a, target=b) for a, b in sorted({(f.observer, f.entity) for f in calls})]
