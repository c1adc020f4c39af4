"""Harm is conserved: a cause explains an effect only if it is of a kind that can, in time, and large enough."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ops_rca.knowledge.weights import CROSSES, LIMITS, EdgeKind
from ops_rca.model.finding import HARMS, Finding, Nature
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import strongest_tie
from ops_rca.signals.episode import is_current

Way = Literal[EdgeKind, "demand"]


@dataclass(frozen=True, eq=False)
class Link:
    """So much of the harm at `effect` comes from `cause`."""

    cause: str
    effect: str
    way: Way
    share: float
    shown: Finding  # at the cause
    felt: Finding  # at the effect
    route: tuple[str, ...]  # from the effect to the cause
    is_guess: bool = False  # nobody declared or observed its edge
    rests_on_order: bool = False  # were the clocks wrong, it could run the other way
    is_late: bool = False  # the cause shows only after the effect, and nobody testifies to the link


def hurts(entity: str, case: Case) -> dict[Nature, Finding]:
    """The measure of each kind of harm that the entity has or reports: one in real units, if there is one."""
    found = [*case.by_entity.get(entity, ()), *case.by_observer.get(entity, ())]
    found = [f for f in found if f.nature in (*HARMS, "retry") and (f.entity == entity or f.flow == "trouble")]
    # Calls that it stopped making measure its harm only for want of anything else.
    found = [f for f in found if f.nature != "stall" or not f.is_testimony] or found
    # What explains harm that is over does not explain the harm that came after it.
    now = [f for f in found if f.ended is None and f.severity >= LIMITS.grave]
    found = [f for f in found if not now or f.ended is None or f.ended >= onset_of(now)[0]]

    def fitness(f: Finding) -> tuple[bool, bool, bool, float]:
        is_measured = f.source_kind == "metrics" and f.severity >= LIMITS.harmed
        return is_current(f, case.scope), is_measured, f.entity == entity, f.severity

    return {finding.nature: finding for finding in sorted(found, key=fitness)}


def own_causes(entity: str, case: Case, *, strained: bool = False) -> list[Finding]:
    """What nothing that the entity uses could cause. With `strained`, also what mere load can."""
    strain = case.roles.having("strain")
    return [f for f in case.by_entity.get(entity, ()) if f.own and (strained or f.role not in strain)]


def is_down(entity: str, case: Case) -> bool:
    """Whether it does not even answer for itself."""
    return any(finding.role in case.roles.of_being_up for finding in case.by_entity.get(entity, ()))


def looks_outward(entity: str, case: Case) -> bool:
    """Whether it complains that something else, which it does not name or which is well, fails to answer."""
    found = [f for f in case.by_entity.get(entity, ()) if not f.is_testimony and f.severity >= LIMITS.grave]
    probes, calls = case.roles.having("probe"), case.roles.having("calls")
    return any(f.says in ("timeout", "unreachable") or f.role in (calls if f.is_line else probes) for f in found)


def is_shown_to_use(user: str, used: str, case: Case) -> bool:
    """Edges that something observed are not doubted."""
    return any(f.entity == used and f.flow == "trouble" for f in case.by_observer.get(user, ()))


def covers(cause: Finding, effect: Finding, edge: EdgeKind, case: Case) -> float:
    """The share of the effect that the cause can account for."""
    if effect.nature not in CROSSES[edge].get(cause.nature, ()):
        return 0
    # Requests that are answered all the same skip a step for what they were told, and not for how long that took.
    if effect.role in case.roles.having("answered") and cause.nature not in ("stall", "failure", "fault"):
        return 0
    return min(_by_size(cause, effect, case), 1) * _by_time(cause, effect, case)


def _by_size(cause: Finding, effect: Finding, case: Case) -> float:
    if cause.nature == "fault" or cause.signal == effect.signal:
        return 1
    relative = (cause.severity / min(effect.severity, LIMITS.grave)) ** 2
    if cause.nature == "other":
        return relative if cause.role == effect.role else 0
    if cause.nature in ("resource", "demand"):
        # Use that rose starves a caller only at a limit, or if the caller says that it waits.
        waits = cause.nature == "demand" and any(f.says == "timeout" for f in case.by_entity.get(effect.observer, ()))
        is_full = cause.limit is not None or cause.role in case.roles.having("saturation")
        # A store that measures no times shows that a change made its work dearer only by what that work uses up.
        is_dearer = cause.severity >= LIMITS.grave and effect.nature == "delay" and _is_changed_store(cause, case)
        return 1 if is_full or waits or is_dearer else min(relative, 1) * LIMITS.faint
    if cause.nature == "delay" and cause.seconds is not None:
        if effect.nature == "failure":
            return cause.seconds / LIMITS.timeout
        if effect.nature == "delay" and effect.seconds:
            # A wait for a pool grows far beyond the delay that fills the pool.
            queues = (
                effect.says
                and not effect.is_testimony
                and relative >= 1
                and cause.seconds * LIMITS.queueing >= effect.seconds
            )
            return 1 if queues else (cause.seconds * LIMITS.fan_out / effect.seconds) ** 2
        return min(relative, cause.seconds / LIMITS.felt_delay)
    if cause.nature == effect.nature and cause.source_kind == effect.source_kind == "metrics":
        parts = counted_with(cause, case)
        if cause.rate is not None and effect.rate:
            return LIMITS.fan_out * sum(f.rate or 0 for f in parts) / effect.rate
        # A probe tries one route, so its share says nothing of how many requests fail.
        if cause.share is not None and effect.share and effect.role not in case.roles.having("probe"):
            return LIMITS.fan_out * sum(f.share or 0 for f in parts) / effect.share
    if cause.nature == "failure" and effect.nature == "delay" and not (cause.says or cause.own or cause.is_testimony):
        # Failing takes no time in itself, unless it is by not answering.
        return min(relative, 1) * (1 if cause.role in case.roles.having("liveness") else LIMITS.faint**2)
    return relative


def _is_changed_store(use: Finding, case: Case) -> bool:
    is_timed = any(case.roles[signal.role].harm == "delay" for signal in case.signals(use.entity))
    return (
        bool(case.directory.products_of(use.entity)) and not is_timed and bool(strongest_tie(use.entity, [use], case))
    )


def counted_with(finding: Finding, case: Case) -> list[Finding]:
    """The same rate on every route and replica where it rose."""

    def kind(f: Finding) -> tuple[object, ...]:
        return f.role, f.observer, f.ended is None, case.signal_by_key[f.signal].metric

    rates = [f for f in case.by_entity.get(finding.entity, ()) if f.source_kind == "metrics" and f.unit == "/s"]
    return [f for f in rates if kind(f) == kind(finding)] if finding in rates else [finding]


def _by_time(cause: Finding, effect: Finding, case: Case) -> float:
    if cause.onset.start > effect.onset.end + LIMITS.skew + LIMITS.slack and not effect.chronic:
        return LIMITS.faint
    if cause.ended is None:
        return 1
    began, until = effect.onset.end, effect.ended or case.scope.window.end
    # Retries can keep going what a trigger that is gone set off.
    loops = any(f.nature == "retry" and f.ended is None for f in case.by_entity.get(effect.observer, ()))
    set_off = (
        loops and cause.flow == "trouble" and cause.onset.start - LIMITS.slack <= began <= cause.ended + LIMITS.slack
    )
    return 1 if set_off or cause.ended - began >= LIMITS.lasts * (until - began) else LIMITS.faint


def onset_of(findings: Iterable[Finding]) -> tuple[float, float]:
    """The earliest that any of them may have begun, and the time by which one surely had."""
    found = list(findings)
    return min(f.onset.start for f in found), min(f.onset.end for f in found)
