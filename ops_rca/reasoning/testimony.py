"""Errors are testimony: work out whom each finding is about, and which edges that shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from connectors.reading import Edge
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.changes import strongest_tie
from ops_rca.signals.directory import is_numeric
from ops_rca.signals.lines import about_others, addresses_in, essence
from ops_rca.signals.series import Signal

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case


def about_its_peer(signal: Signal, case: "Case") -> Signal:
    """A series of outgoing calls is about the callee, and a black-box probe about what it probes."""
    directory, observer = case.directory, signal.observer
    if signal.role in case.roles.having("probe") or (signal.metric.startswith("probe_") and signal.role):
        peer = _probed(signal, case) if directory.is_prober(observer) else None
    else:
        peer = directory.peer_of(signal)
    return replace(signal, entity=peer) if peer else signal


def _probed(signal: Signal, case: "Case") -> str | None:
    behind = case.declared.used_by(signal.observer)
    if peer := case.directory.probed_by(signal) or (behind[0] if len(behind) == 1 else None):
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
    if (
        finding.flow != "trouble"
        or finding.role in roles.having("local")
        or (finding.observer in case.declared.ports and not finding.says)
    ):
        yield finding
        return
    lines = [line.message for line in case.template_of(finding).lines if line.timestamp >= finding.onset.start]
    named = Counter(_named(line, finding, case) for line in lines or [finding.name])
    for (entity, other), count in named.items():
        part = count / named.total()
        yield finding.but(entity=entity, other=other, rate=(finding.rate or 0) * part)


def _named(message: str, finding: Finding, case: "Case") -> tuple[str, str | None]:
    """The entity that a line is about; and, if that is only its observer by default, the address that it names."""
    directory, observer = case.directory, finding.observer
    head, cause = essence(message)
    text = f"{about_others(cause)} {about_others(head)}"
    if directory.products_of(observer) and not directory.is_pooler(observer):
        return observer, None  # a store calls nobody: the names in its lines are its clients'
    addresses = addresses_in(text)
    for host, port in addresses:
        if (peer := directory.at(host, port)) and peer != observer:
            return peer, None
    used = case.declared.used_by(observer)
    if products := case.roles.products_quoted(text):
        others = sorted(case.seen.listed - {observer})
        if len(servers := directory.serving(products, used) or directory.serving(products, others)) == 1:
            return servers[0], None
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
        dark = [other for other in used if other not in case.seen.listed]
        if len(dark) == 1 and not strongest_tie(observer, [finding], case):
            return dark[0], None
        if "." in host and not is_numeric(host):
            return host, None  # an entity that is only ever named, such as a third party, is still an entity
        return observer, f"{host}:{port}".rstrip(":") if finding.says else None
    return observer, None


def observed_edges(findings: Sequence[Finding], case: "Case") -> list[Edge]:
    """Whoever reports on calls to an entity uses it, and so does a pooler its one database."""
    pairs = {(f.observer, f.entity) for f in findings if f.is_testimony and f.significant}
    pairs |= {(s.observer, s.entity) for s in case.signal_by_key.values() if s.observer != s.entity}
    for entity in case.seen.signals:
        for kind in case.directory.products_of(entity) if not case.declared.used_by(entity) else ():
            fronted = set(case.roles.products[kind].fronts)
            behind = (
                [e for e in case.seen.signals if fronted.intersection(case.directory.products_of(e))] if fronted else []
            )
            pairs |= {(entity, other) for other in behind if len(behind) == 1}
    # Where links are known, the path over them stands for the edge.
    links = case.declared
    return [
        Edge(source=a, target=b) for a, b in sorted(pairs) if not (links.link_hops(a, b) and b in links.routes_from(a))
    ]


def weighed(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Point testimony back at its observer where the entity named is not shown to be at fault."""
    unwell = {
        f.entity
        for f in findings
        if f.significant
        and f.nature in (*HARMS, "fault", "resource", "demand")
        and (not f.is_testimony or f.role in case.roles.having("transit") | case.roles.having("liveness") or f.own)
        and f.says != "denied"
        and (f.nature != "stall" or not f.source_kind == "logs")
    }
    unwell |= {f.entity for f in findings if f.significant and f.is_testimony and _is_served_time(f, case)}
    transit = case.roles.having("transit")
    # Calls out of an entity that is itself slow to reach, or starved, look slow whoever answers them.
    slowed = {f.entity for f in findings if f.significant and f.role in transit and f.severity >= LIMITS.harmed}
    ways = Counter(a for a, _ in {(f.observer, f.entity) for f in findings if f.significant and f.role in transit})
    slowed |= {observer for observer, count in ways.items() if count >= LIMITS.fan_out}
    starved = {f.entity for f in findings if f.significant and f.nature == "resource" and f.severity >= LIMITS.grave}
    faulty = {f.entity for f in findings if f.significant and f.own}
    settled = []
    for finding in findings:
        if finding.role in transit and finding.observer in slowed | starved and finding.entity not in starved:
            finding = finding.but(entity=finding.observer)
        elif finding.says == "denied" and finding.is_testimony:
            finding = _turned_away(finding, findings, case)
        elif finding.is_testimony and finding.entity not in unwell and _points_back(finding, case, faulty):
            finding = finding.but(entity=finding.observer, other=finding.entity)
        settled.append(finding)
    # A server's own lines about turning clients away are then about the client too.
    refused = {f.other: f.entity for f in settled if f.says == "denied" and f.other and not f.is_testimony}
    return [
        f.but(entity=refused[f.entity], other=f.entity) if f.entity in refused and _is_refusal(f) else f
        for f in settled
    ]


def _is_refusal(finding: Finding) -> bool:
    return not finding.is_testimony and (finding.says == "denied" or (finding.nature == "failure" and not finding.own))


def _is_served_time(finding: Finding, case: "Case") -> bool:
    """A service graph reports the callee's own time under the caller's name."""
    return finding.nature == "delay" and not finding.says and finding.source_kind == "metrics"


def _turned_away(finding: Finding, findings: Sequence[Finding], case: "Case") -> Finding:
    """It points at whichever side changed or raised its load; else at both."""
    client, server = finding.observer, finding.entity
    clients = {f.observer for f in findings if f.significant and f.says == "denied" and f.entity == server} - {server}
    busier = any(f.significant and f.nature == "load" and f.observer == client for f in findings)
    theirs, ours = strongest_tie(server, [finding], case), strongest_tie(client, [finding], case)
    if ours > theirs or (ours == theirs and busier and len(clients) == 1):
        return finding.but(entity=client, other=server)
    return finding if theirs > ours or len(clients) > 1 else finding.but(other=client)


def _points_back(finding: Finding, case: "Case", faulty: set[str]) -> bool:
    """Calls that go wrong to a callee which is observed and well went wrong at the caller, or on the way."""
    callee, roles = finding.entity, case.roles
    is_about_calls = finding.says in ("unreachable", "timeout") or finding.role in roles.having("calls")
    if not is_about_calls or case.directory.is_prober(finding.observer) or not case.seen.sees(callee, "metrics"):
        return False
    times = [s for s in case.seen.signals[callee] if roles[s.role].harm == "delay" and not roles[s.role].says]
    is_as_fast = any(signal.times[-1] > max(finding.onset.end, case.scope.noticed) for signal in times)
    is_on_the_way = any(case.topology.is_host(finding.observer, other) for other in faulty)
    return (
        is_as_fast
        or is_on_the_way
        or strongest_tie(finding.observer, [finding], case) > strongest_tie(callee, [finding], case)
    )


def with_host_states(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """An error that its host's state brings about, as a full disk does, is about the host."""
    full = {(f.entity, case.roles[f.role].refusal) for f in findings if f.own and f.limit}

    def about(finding: Finding) -> str:
        hosts = (e for e in case.topology.dependencies(finding.entity) if case.topology.is_host(finding.entity, e))
        return next((host for host in hosts if (host, finding.role) in full), finding.entity)

    return [finding.but(entity=about(finding)) if finding.own and full else finding for finding in findings]


def about_consumers(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A broker that hands messages out again, or rebalances a group, is testifying about their consumer."""
    troubled = {f.observer for f in findings if f.significant and f.nature in (*HARMS, "retry")}
    read = []
    for finding in findings:
        broker = finding.entity
        if finding.role in case.roles.having("about_consumer") and not case.topology.used_by(broker):
            consumers = [user for user in case.topology.users_of(broker) if not case.publishes(user)]
            if len(meant := [one for one in consumers if one in troubled] or consumers) == 1:
                read.append(finding.but(entity=meant[0], nature="retry" if finding.flow == "queue" else finding.nature))
                if finding.flow != "queue":
                    continue
        read.append(finding)
    return read


def with_dark_ports(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A port that goes dark is about its far end, if that reports nothing and the near end gives no reason.

    Dark ports single out a device only if they all touch it: a whole dark path is traffic that went away.
    """
    topology, either_end = case.topology, case.roles.having("either_end")
    dark = [f for f in findings if f.role in either_end and f.significant and f.role != _role_of_signal(f, case)]
    ends = [{f.entity, *(topology.far_end(f.entity, f.port) or ())[:1]} for f in dark]
    starved = {f.id for f in dark} if ends and not set.intersection(*ends) else set()
    local = {f.entity for f in findings if f.significant and f.nature == "fault" and _is_local(f, case)}
    read = []
    for finding in findings:
        far = topology.far_end(finding.entity, finding.port)
        if finding.id in starved:
            flow = "load" if finding.direction == "up" else "quiet"
            finding = finding.but(role=_role_of_signal(finding, case), flow=flow, nature=flow, own=False)
        elif far and finding.role in either_end and finding.entity not in local and case.has_no_telemetry(far[0]):
            finding = finding.but(entity=far[0], port=far[1])
        read.append(finding)
    return read


def _is_local(finding: Finding, case: "Case") -> bool:
    traits = case.roles[finding.role].traits
    return "setting" in traits or ("port" in traits and "either_end" not in traits)


def _role_of_signal(finding: Finding, case: "Case") -> str:
    return case.signal_by_key[finding.signal].role if finding.source_kind == "metrics" else finding.role
