"""Testimony involves two parties. Decide which of them it points at."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.changes import Strength, strongest_tie

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case


def with_failed_calls(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Calls that go wrong to a callee which is observed and well went wrong at the caller, or on the way."""
    counted = [f for f in findings if f.significant and f.says != "denied" and f.kind != "silent"]
    harms = [f for f in counted if f.nature in (*HARMS, "fault", "resource", "demand")]
    # What a caller merely says of its callee is what is in question here.
    unwell = {f.entity for f in harms if _stands_alone(f, case)} | {f.observer for f in harms if f.flow == "trouble"}
    slow = {f.entity for f in harms if _stands_alone(f, case) and (f.nature != "failure" or _is_down(f, case) or f.own)}
    faulty = {f.entity for f in counted if f.own}

    def settled(finding: Finding) -> Finding:
        caller, callee = finding.observer, finding.entity
        if _stands_alone(finding, case) or finding.flow != "trouble" or case.directory.is_prober(caller):
            return finding
        ours, theirs = (strongest_tie(side, [finding], case) for side in (caller, callee))
        # A timeout that was just cut makes the callee fail too, as its caller hangs up.
        if ours > max(theirs, Strength.TIMING) and callee not in slow and finding.says != "denied":
            return finding.but(entity=caller, other=callee, own=True)
        is_agreed = len({f.observer for f in harms if f.entity == callee and f.severity >= LIMITS.grave}) > 1
        if callee in unwell or is_agreed or finding.says == "denied" or not case.seen.sees(callee, "metrics"):
            return finding
        is_on_the_way = any(case.topology.is_host(caller, host) for host in faulty)
        is_about_the_way = finding.says in ("unreachable", "timeout") or finding.role in case.roles.having("calls")
        if ours > theirs or (is_about_the_way and (is_on_the_way or _is_as_fast_as_ever(callee, finding, case))):
            return finding.but(entity=caller, other=callee)
        return finding

    return [settled(finding) for finding in findings]


def with_health_checks(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A proxy that takes a live backend for dead, just after a change of its own, may be asking the wrong question."""
    failing = [f for f in findings if f.significant and _is_down(f, case) and not case.directory.is_prober(f.observer)]
    down = {finding.entity for finding in failing if not finding.is_testimony}

    def is_the_checkers(finding: Finding) -> bool:
        if finding not in failing or finding.entity in down or not case.seen.sees(finding.entity, "metrics"):
            return False
        ours, theirs = (strongest_tie(side, [finding], case) for side in (finding.observer, finding.entity))
        return ours > theirs

    return [
        f.but(entity=f.observer, other=f.entity, role="call_errors", own=True) if is_the_checkers(f) else f
        for f in findings
    ]


def _stands_alone(finding: Finding, case: "Case") -> bool:
    """Whether it shows the entity's own state, whoever reports it: a service graph has the callee's own time."""
    is_served_time = finding.nature == "delay" and not finding.says and finding.source_kind == "metrics"
    return not finding.is_testimony or finding.own or is_served_time or _is_down(finding, case)


def _is_down(finding: Finding, case: "Case") -> bool:
    return finding.role in case.roles.having("liveness")


def _is_as_fast_as_ever(callee: str, finding: Finding, case: "Case") -> bool:
    roles, since = case.roles, max(finding.onset.end, case.scope.noticed)
    times = (s for s in case.seen.signals[callee] if roles[s.role].harm == "delay" and not roles[s.role].says)
    return any(signal.times[-1] > since for signal in times)


def with_slow_ways(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Calls out of an entity that is itself slow to reach, or starved, look slow whoever answers them."""
    ways = [f for f in findings if f.significant and f.role in case.roles.having("transit")]
    callees = Counter(observer for observer, _ in {(f.observer, f.entity) for f in ways})
    starved = {f.entity for f in findings if f.significant and f.nature == "resource" and f.severity >= LIMITS.grave}
    slowed = {f.entity for f in ways if f.severity >= LIMITS.harmed} | starved
    slowed |= {observer for observer, count in callees.items() if count >= LIMITS.fan_out}

    def is_callers(f: Finding) -> bool:
        return f.role in case.roles.having("transit") and f.observer in slowed and f.entity not in starved

    return [finding.but(entity=finding.observer) if is_callers(finding) else finding for finding in findings]


def with_refusals(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Being turned away points at whichever side changed or raised its load; else at both."""
    refusals = [f for f in findings if f.significant and f.says == "denied"]
    read = list(findings)
    for server in dict.fromkeys(finding.entity for finding in refusals):
        theirs = [finding for finding in refusals if finding.entity == server]
        turned_away = sorted({finding.observer for finding in theirs} - {server})
        # A server's own lines speak of a client too, though they do not say which.
        clients = turned_away or [e for e in case.topology.users_of(server) if not case.directory.is_prober(e)]
        claims = {e: (strongest_tie(e, theirs, case), _is_busier(e, findings)) for e in clients}
        client, ours = max(claims, key=claims.__getitem__, default=None), strongest_tie(server, theirs, case)
        if not client or ours > claims[client][0] or (len(turned_away) > 1 and not claims[client][0]):
            continue
        is_clients = claims[client] > (ours, False) and (bool(turned_away) or claims[client][0] > Strength.TIMING)
        sides = {"entity": client, "other": server} if is_clients else {"other": client}
        read = [f.but(**sides) if f.entity == server and _tells_of_it(f, is_clients) else f for f in read]
    return read


def _is_busier(entity: str, findings: Sequence[Finding]) -> bool:
    """More calls that are only retries of those that were refused do not count."""
    own = [f for f in findings if f.significant and f.observer == entity]
    return any(f.nature == "load" and f.severity >= LIMITS.felt for f in own)


def _tells_of_it(finding: Finding, with_its_errors: bool) -> bool:
    return finding.says == "denied" or (with_its_errors and finding.nature == "failure" and not finding.own)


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
