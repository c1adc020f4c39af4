"""Read findings in the light of each other and of the topology."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from connectors.query import Window
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Finding, Scope
from ops_rca.reasoning.topology import Topology, port_key
from ops_rca.signals.series import Signal
from ops_rca.signals.shifts import SIGNIFICANT

_PLAUSIBLE_SKEW = 900.0
_SPARE_PERCENT = 10.0
_LINK_SIGNS = ("dark_port", "link_down", "link_state")  # either end of the link can be behind these


def timely(findings: Sequence[Finding], symptoms: Sequence[Finding], scope: Scope) -> Iterator[Finding]:
    """What was over before the symptom began is left out; what had long gone on without it counts for less."""
    felt = [finding for finding in symptoms if finding.flow != "quiet"]
    loudest = max((finding.severity for finding in felt), default=0.0)
    length = scope.incident.length
    # A mild symptom that is much older than the alert is not what the alert is about.
    loud = [
        finding.onset.start
        for finding in felt
        if finding.severity >= max(loudest / 2, 2.0 if scope.noticed - finding.onset.end < 3 * length else 3.0)
    ]
    began = min([*loud, scope.noticed])
    for finding in findings:
        lead = began - finding.onset.end
        if finding.ended and began - finding.ended > (max(length, 600.0) if loud else length / 2):
            continue
        builds_up = finding.flow != "trouble" and finding.severity >= 3 and (loud or finding.flow == "fault")
        if not builds_up and lead > max(length, 300.0):
            finding = weakened(finding, max(max(length, 300.0) / lead, 0.35))
        yield finding


def with_doubtful_clocks(findings: Sequence[Finding], signals: Mapping[str, list[Signal]]) -> list[Finding]:
    """Telemetry that begins some minutes after everyone else's may run late by as much: its onsets may be earlier."""
    first = {entity: min(own, key=lambda signal: signal.times[0]) for entity, own in signals.items() if own}
    usual = statistics.median_low([signal.times[0] for signal in first.values()] or [0.0])
    late = {
        entity: delay
        for entity, signal in first.items()
        if 3 * signal.step < (delay := signal.times[0] - usual) <= _PLAUSIBLE_SKEW
    }
    return [
        f.model_copy(update={"onset": Window(start=f.onset.start - late[f.observer], end=f.onset.end)})
        if f.observer in late
        else f
        for f in findings
    ]


def with_recoveries(
    findings: Sequence[Finding], roles: Roles, topology: Topology, signals: Callable[[str], list[Signal]]
) -> list[Finding]:
    """An event is logged once while the state behind it lasts: only a sign of recovery ends it."""
    recovered: dict[tuple[str, str | None], float] = {}
    for f in findings:
        # A short outage may fall between two samples of the port's state, or show at one end of the link only.
        if f.ended and (f.role in ("link_up", "link_state") or (f.role == "link_down" and _is_up_again(f, signals))):
            for entity, port in filter(None, ((f.entity, f.port), topology.far_end(f.entity, f.port))):
                recovered[entity, port_key(port)] = f.ended
    still_down = {(f.entity, port_key(f.port)) for f in findings if f.role == "link_state" and not f.ended}
    settled = []
    for finding in findings:
        if finding.ended and roles[finding.role].rare and finding.role not in ("link_state", "link_up", "admin_state"):
            place = (finding.entity, port_key(finding.port))
            ends = [at for (entity, port), at in recovered.items() if entity == place[0] and place[1] in (None, port)]
            came_back = (
                finding.flow == "fault"
                and place not in still_down
                and any(abs(at - finding.ended) < 600 for at in ends)
            )
            lasting = finding.flow == "fault" or finding.role in ("stopped", "route_change", "disk_errors")
            finding = finding if came_back or not lasting else finding.model_copy(update={"ended": None})
        settled.append(finding)
    return settled


def _is_up_again(outage: Finding, signals: Callable[[str], list[Signal]]) -> bool:
    states = (s for s in signals(outage.entity) if s.role == "link_state" and port_key(s.port) == port_key(outage.port))
    return any(
        s.times[0] < outage.onset.start and s.times[-1] > (outage.ended or 0) and s.values[-1] == s.values[0]
        for s in states
    )


def without_starved_ports(findings: Sequence[Finding], topology: Topology) -> list[Finding]:
    """Dark ports single out a device only if they all touch it. A whole dark path is traffic that went away."""
    dark = [finding for finding in findings if finding.role == "dark_port" and finding.significant]
    ends = [{f.entity, *(topology.far_end(f.entity, f.port) or ())[:1]} for f in dark]
    if not ends or set.intersection(*ends):
        return list(findings)
    return [
        f.model_copy(update={"role": "link_traffic", "flow": "load" if f.direction == "up" else "quiet"})
        if f.role == "dark_port"
        else f
        for f in findings
    ]


def blaming_dark_peers(
    findings: Sequence[Finding], topology: Topology, has_no_telemetry: Callable[[str], bool]
) -> list[Finding]:
    """A port that goes dark with no local reason points at its far end, if that end reports nothing."""
    local = {f.entity for f in findings if f.significant and f.role in ("admin_state", "admin_down", "optical_power")}
    blamed = []
    for finding in findings:
        far = topology.far_end(finding.entity, finding.port)
        if far and finding.role in _LINK_SIGNS and finding.entity not in local and has_no_telemetry(far[0]):
            finding = finding.model_copy(update={"entity": far[0], "port": far[1]})
        blamed.append(finding)
    return blamed


def without_proportionate_errors(findings: Sequence[Finding]) -> list[Finding]:
    """More requests bring more errors at the same error rate, which is no new harm."""
    growth: dict[str, float] = defaultdict(float)
    for f in findings:
        if f.significant and f.role in ("traffic", "work") and f.direction == "up" and f.baseline > 0:
            growth[f.observer] = max(growth[f.observer], f.level / f.baseline)

    def is_proportionate(f: Finding) -> bool:
        if f.role not in ("errors", "call_errors") or not growth[f.observer]:
            return False
        if f.source_kind == "logs":
            return f.kind == "surge" and f.level <= growth[f.observer] * f.baseline / 2
        return f.unit == "/s" and f.level <= 2 * growth[f.observer] * f.baseline

    return [finding for finding in findings if not is_proportionate(finding)]


def without_healthy_callees(findings: Sequence[Finding], signals: Callable[[str], list[Signal]]) -> list[Finding]:
    """Calls that go wrong to a callee which is measured and well are the caller's trouble, as when DNS fails."""
    unwell = {
        f.entity
        for f in findings
        if f.significant
        and f.flow in ("trouble", "fault", "resource")
        and f.role not in ("call_latency", "call_errors")
    }

    def is_callers(finding: Finding) -> bool:
        if finding.role not in ("call_latency", "call_errors") or finding.entity in unwell:
            return False
        return any(s.observer == finding.entity and s.role == "latency" for s in signals(finding.entity))

    return [f.model_copy(update={"entity": f.observer}) if is_callers(f) else f for f in findings]


def without_idle_waits(findings: Sequence[Finding], signals: Callable[[str], list[Signal]]) -> list[Finding]:
    """Slow calls to an unnamed callee harm nobody if the caller answers as fast as ever: long polls look like that."""
    harms = [f for f in findings if f.significant and f.flow in ("trouble", "retry") and f.role != "call_latency"]

    def is_idle(finding: Finding) -> bool:
        unnamed = finding.role == "call_latency" and finding.entity == finding.observer
        if not unnamed or not any(signal.role == "latency" for signal in signals(finding.entity)):
            return False
        # A caller feels a slow call at once.
        soon = finding.onset.end + max(finding.onset.length, 30.0)
        return not any(harm.entity == finding.entity and harm.onset.start <= soon for harm in harms)

    return [finding for finding in findings if not is_idle(finding)]


def stopped_calls(findings: Sequence[Finding], topology: Topology) -> Iterator[Finding]:
    """If healthy callees lose their traffic while their only caller keeps its own, the caller stopped calling."""
    starved = [
        f for f in findings if f.role == "traffic" and f.flow == "quiet" and not f.ended and f.level < f.baseline / 3
    ]
    unwell = {f.entity for f in findings if f.significant and f.flow in ("trouble", "fault", "resource")}
    by_caller: dict[str, dict[str, Finding]] = defaultdict(dict)
    for finding in starved:
        callers = topology.dependents(finding.entity)
        if len(callers) == 1 and finding.entity not in unwell and not any(f.entity == callers[0] for f in starved):
            by_caller[callers[0]].setdefault(finding.entity, finding)
    for caller, callees in by_caller.items():
        severity = sum(finding.severity for finding in callees.values())
        lead = max(callees.values(), key=lambda finding: finding.severity)
        yield lead.model_copy(
            update={
                "entity": caller,
                "role": "calls_stopped",
                "flow": "trouble",
                "severity": severity,
                "significant": severity >= 1.5 * SIGNIFICANT,
            }
        )


def without_clean_restarts(
    findings: Sequence[Finding], signals: Callable[[str], list[Signal]], scope: Scope
) -> list[Finding]:
    """One restart that left nothing amiss behind is routine, as in a deploy."""
    troubled = {
        f.entity
        for f in findings
        if f.significant
        and f.flow != "other"
        and (f.role not in ("restarts", "stopped") or f.level > 2)
        and not (f.role == "up" and f.ended)
    }

    def is_clean(finding: Finding) -> bool:
        if finding.role not in ("restarts", "stopped", "up") or finding.entity in troubled:
            return False
        own = signals(finding.entity)
        restarts = sum(
            (signal.values > 0).sum() for signal in own if signal.key == finding.signal and finding.role == "restarts"
        )
        return restarts <= 1 and any(signal.times[-1] > max(scope.noticed, finding.onset.end) for signal in own)

    return [finding for finding in findings if not is_clean(finding)]


def without_spare_capacity(findings: Sequence[Finding], signals: Callable[[str], list[Signal]]) -> list[Finding]:
    """A resource that is still nearly unused starves nobody, however many times its use has grown."""

    def is_spare(finding: Finding) -> bool:
        if finding.role not in ("cpu", "memory") or finding.kind != "shift":
            return False
        shares = [s.values.max() for s in signals(finding.entity) if s.role == finding.role and s.unit == "%"]
        return bool(shares) and 0 < max(shares) < _SPARE_PERCENT

    return [weakened(finding, 0.5) if is_spare(finding) else finding for finding in findings]


def weakened(finding: Finding, factor: float) -> Finding:
    severity = finding.severity * factor
    return finding.model_copy(
        update={"severity": severity, "significant": finding.significant and severity >= SIGNIFICANT}
    )
