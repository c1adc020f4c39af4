"""Keep what belongs to the episode. What was over before it, or is no different in quiet time, is background."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.changes import strongest_tie
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.episode import is_current, with_onset
from ops_rca.signals.sizes import mean_within, requests_among
from ops_rca.signals.states import PLAIN_FAILURE
from ops_rca_connectors.query import LogPattern, Window

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case


def in_episode(findings: Sequence[Finding], case: "Case") -> Iterator[Finding]:
    scope = case.scope
    dated = [f for f in findings if f.significant and not f.chronic and f.nature in (*HARMS, "retry")]
    felt = [f for f in dated if case.is_at_subject(f) and is_current(f, scope)]
    plain = [f for f in findings if f.chronic and case.is_at_subject(f) and _is_plain(f, case)]
    # A backlog grows from any level, so its rise does not show that the time before was quiet.
    has_no_baseline = bool(plain) and all(f.nature == "backlog" for f in felt)
    # A trigger that is gone counts only if an unbroken run of findings leads from it into the episode.
    began = max(scope.began, with_onset(scope, felt).onset or scope.began)  # a probe from outside dates it too
    reaches = min([began, *(f.onset.end for f in dated if felt and f.nature == "retry" and f.ended is None)])
    for finding in findings:
        if finding.chronic:
            if has_no_baseline and (
                finding.own or _is_plain(finding, case) or (finding.is_testimony and finding.severity >= LIMITS.grave)
            ):
                yield finding
        elif finding.ended is None or finding.ended >= reaches - _allowed_gap(finding, bool(felt), case):
            yield _by_its_lead(finding, bool(felt), case)


def _allowed_gap(finding: Finding, is_felt: bool, case: "Case") -> float:
    """Between its end and the episode. A slight slowness that passed sets nothing off."""
    if not is_felt:
        return case.scope.grace
    return 0 if finding.nature == "delay" and finding.severity < LIMITS.felt else LIMITS.slack


def _is_plain(finding: Finding, case: "Case") -> bool:
    """Whether it is harm with no baseline at all. Most services log a few errors all day."""
    if not finding.is_line:
        return finding.nature in HARMS or finding.entity != case.subject
    counts = [s for s in requests_among(case.seen.signals.get(finding.observer, ()), case.roles) if s.unit == "/s"]
    requests = sum(mean_within(signal, case.scope.noticed, case.scope.window.end) for signal in counts)
    return (finding.share or 0) >= LIMITS.plain_errors and (finding.rate or 0) >= PLAIN_FAILURE * requests


def _by_its_lead(finding: Finding, is_felt: bool, case: "Case") -> Finding:
    """What had long gone on without the episode counts for less, unless it is the kind of thing that builds up."""
    allowed, lead = max(case.scope.incident.length, LIMITS.lead), case.scope.began - finding.onset.end
    builds_up = finding.nature == "fault" or (
        is_felt and finding.flow != "trouble" and finding.severity >= LIMITS.harmed
    )
    return finding if builds_up or lead <= allowed else weakened(finding, max(allowed / lead, LIMITS.faint))


def weakened(finding: Finding, factor: float) -> Finding:
    severity = finding.severity * factor
    return finding.but(severity=severity, significant=finding.significant and severity >= LIMITS.harmed)


def with_recoveries(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """An event is logged once while the state behind it lasts: only a sign of recovery ends it."""
    roles, recovery = case.roles, case.roles.having("recovery")
    recovered: dict[tuple[str, str | None], float] = {}
    for f in findings:
        # A short outage may fall between two samples of the port's state, or show at one end of the link only.
        if f.ended and (f.role in recovery or (f.role in roles.having("either_end") and _is_up_again(f, case))):
            for entity, port in filter(None, ((f.entity, f.port), case.topology.far_end(f.entity, f.port))):
                recovered[entity, port_key(port)] = f.ended
    still_down = {(f.entity, port_key(f.port)) for f in findings if f.role in recovery and f.own and not f.ended}
    settled = []
    for finding in findings:
        lasting = finding.flow == "fault" or finding.has_role(tuple(roles.having("lasting")))
        if finding.ended and lasting and roles[finding.role].rare and finding.role not in recovery:
            place = (finding.entity, port_key(finding.port))
            ends = [at for (entity, port), at in recovered.items() if entity == place[0] and place[1] in (None, port)]
            # The two ends of a link keep different time.
            since = finding.ended - (LIMITS.skew if finding.port else LIMITS.slack)
            if place not in still_down and max(ends, default=since) > since:
                finding = finding.but(ended=max(finding.ended, min(at for at in ends if at > since)))
            elif finding.level <= LIMITS.queueing and not _has_died_away(finding, case):
                finding = finding.but(ended=None)
        settled.append(finding)
    return settled


def _has_died_away(error: Finding, case: "Case") -> bool:
    """An error that came with every request, and stopped while its entity goes on logging, is over."""
    if not error.is_line or error.flow != "trouble" or error.level <= LIMITS.fan_out**2:
        return False
    everything = case.seen.tallies[LogPattern(entity=error.observer)]
    return bool(everything.counts[everything.bucket(error.ended or 0) + 1 :].sum() >= error.level)


def _is_up_again(outage: Finding, case: "Case") -> bool:
    states = (s for s in case.signals(outage.entity) if s.role in case.roles.having("recovery"))
    return any(
        s.times[0] < outage.onset.start and s.times[-1] > (outage.ended or 0) and s.values[-1] == s.values[0]
        for s in states
        if port_key(s.port) == port_key(outage.port) and s.role in case.roles.having("either_end")
    )


def without_clean_restarts(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A restart after which the entity is up is routine, as in a deploy: it marks a moment, and is no harm."""
    restart, liveness = case.roles.having("restart"), case.roles.having("liveness")
    down = {f.entity for f in findings if f.significant and f.role in liveness and f.ended is None}

    def is_clean(finding: Finding) -> bool:
        own = case.seen.signals.get(finding.entity, [])
        lives = any(signal.times[-1] > max(case.scope.noticed, finding.onset.end) for signal in own)
        return (
            finding.role in restart and finding.entity not in down and lives and _times(finding) <= LIMITS.fan_out - 1
        )

    def _times(finding: Finding) -> float:
        if finding.source_kind == "logs":  # one reload stops many parts, each with its line
            times = sorted(line.timestamp for line in case.template_of(finding).lines)
            since = [time for time in times if time >= finding.onset.start]
            return 1 if since and since[-1] - since[0] <= LIMITS.slack / LIMITS.fan_out else finding.level
        signal = case.signal_by_key[finding.signal]
        return float((signal.values[signal.times >= finding.onset.start] > 0).sum())

    return [f.but(flow="other", nature="other") if is_clean(f) else f for f in findings]


def without_idle_waits(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Slow calls to an unnamed callee harm nobody if the caller answers as fast as ever: long polls look like that."""
    calls = case.roles.having("calls")
    harms = [f for f in findings if f.significant and f.nature in (*HARMS, "retry") and f.role not in calls]

    def is_idle(finding: Finding) -> bool:
        if finding.role not in calls or finding.nature != "delay" or finding.is_testimony or finding.other:
            return False
        served = (case.roles[s.role] for s in case.signals(finding.entity))
        soon = finding.onset.end + max(finding.onset.length, LIMITS.slack)  # a caller feels a slow call at once
        is_felt = any(harm.entity == finding.entity and harm.onset.start <= soon for harm in harms)
        return any(role.harm == "delay" and not role.says for role in served) and not is_felt

    return [finding for finding in findings if not is_idle(finding)]


def without_proportionate_lines(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """More requests bring more of the errors that there always were, which is no new harm."""
    handled = case.roles.having("requests") | case.roles.having("work")
    busier = [f for f in findings if f.significant and f.nature == "load" and f.role in handled and not f.is_testimony]
    growth = {f.observer: f.severity for f in sorted(busier, key=lambda f: f.severity)}
    return [
        f for f in findings if f.kind != "surge" or f.nature != "failure" or f.severity > growth.get(f.observer, -1) + 1
    ]


def without_drifting_limits(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A limit falls only when somebody sets it. A series that is guessed to be one, and falls unbidden, is none."""
    limits = {role.limit for role in case.roles.known.values()}

    def drifts(f: Finding) -> bool:
        return f.guessed and f.role in limits and f.kind == "shift" and not strongest_tie(f.entity, [f], case)

    return [f.but(flow="other", nature="other", own=False) if drifts(f) else f for f in findings]


def without_failed_work(findings: Sequence[Finding]) -> list[Finding]:
    """Where requests fail, the lines of those that were served fall silent, which is the same harm."""
    failing = {f.entity for f in findings if f.significant and f.nature == "failure" and f.severity >= LIMITS.grave}
    return [f for f in findings if f.kind != "silent" or f.entity not in failing]


def with_stopped_calls(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A callee that nobody calls any more is quiet, not broken: if its only caller keeps its own load, that stopped."""
    requests = case.roles.having("requests")
    starved = [
        f
        for f in findings
        if f.role in requests and f.flow == "quiet" and not f.ended and f.level < f.baseline * LIMITS.most
        if _is_most_of_it(f, case)
    ]
    idle = {f.entity for f in starved}
    unwell = {f.entity for f in findings if f.significant and f.nature in ("failure", "delay", "fault", "resource")}
    by_caller: dict[str, dict[str, Finding]] = defaultdict(dict)
    for finding in starved:
        callers = [user for user in case.topology.users_of(finding.entity) if not case.directory.is_prober(user)]
        if finding.significant and len(callers) == 1 and finding.entity not in unwell and callers[0] not in idle:
            by_caller[callers[0]].setdefault(finding.entity, finding)
    stopped = []
    for caller, callees in by_caller.items():
        severity = sum(min(finding.severity, LIMITS.grave) for finding in callees.values())
        lead = max(callees.values(), key=lambda finding: finding.severity)
        stopped.append(lead.but(entity=caller, nature="stall", severity=severity, significant=severity >= LIMITS.grave))
    return [*(f for f in findings if f.kind != "silent" or f.entity not in idle - unwell), *stopped]


def _is_most_of_it(fall: Finding, case: "Case") -> bool:
    """One rare route of a callee that is as busy as ever may fall silent by chance."""
    signal = case.signal_by_key[fall.signal]
    parts = [s for s in case.signals(fall.entity) if s.metric == signal.metric and s.derived == signal.derived]
    before = sum(mean_within(s, -math.inf, fall.onset.start) for s in parts)
    return not parts[1:] or sum(mean_within(s, fall.onset.end, math.inf) for s in parts) < before * LIMITS.most


def with_wrong_clocks(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Telemetry that begins and ends minutes off everyone else's may be off by as much: its onsets are that unsure."""
    first = {entity: min(own, key=lambda s: s.times[0]) for entity, own in case.seen.signals.items() if own}
    starts = sorted(signal.times[0] for signal in first.values())
    offsets = {entity: signal.times[0] - starts[(len(starts) - 1) // 2] for entity, signal in first.items()}
    off = {e: offset for e, offset in offsets.items() if 3 * first[e].step < abs(offset) <= 3 * LIMITS.skew}

    def widened(onset: Window, offset: float) -> Window:
        return Window(start=onset.start - max(offset, 0), end=onset.end - min(offset, 0))

    return [f.but(onset=widened(f.onset, off[f.observer])) if f.observer in off else f for f in findings]
