"""Follow the demand on a saturated entity back to where it is made."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import Strength, Tie, ties
from ops_rca.reasoning.harm import Link, onset_of, own_causes


class Claim(IntEnum):
    """How well it is shown that the demand is made there."""

    HINTED = 1  # it is the likeliest sender
    MEASURED = 2  # its demand rose, and not as an effect of the harm
    PROVEN = 3  # and something says why: a job, a cache that emptied, a change of the very setting


class Trace(NamedTuple):
    claim: Claim
    steps: tuple[tuple[str, Finding], ...]  # from the user to the maker, each with what shows its demand
    rests_on_order: bool = False
    set_off_by: tuple[str, Finding] | None = None  # the callee whose trouble the maker's retries follow

    def via(self, entity: str, finding: Finding) -> "Trace":
        return self._replace(steps=((entity, finding), *self.steps))


def links_to_maker(entity: str, case: Case, *, strangers: bool = False) -> list[Link]:
    """The links from the entity to whoever overloads it; none if its trouble is not shown to come from load.

    With `strangers`, the maker is looked for among those that no edge joins to it.
    """
    strain = own_causes(entity, case, strained=True)
    harm = [f for f in case.by_entity[entity] if f.nature in (*HARMS, "resource", "demand")]
    pressure = _pressure(entity, case)
    if not harm or not (pressure or strain) or own_causes(entity, case):
        return []
    traces = _from_strangers(entity, harm, case) if strangers else _traces(entity, entity, harm, (entity,), case)
    best = max(traces, key=_weight, default=None)
    changed = max((tie.strength for tie in ties(entity, harm, case) if tie.is_timely), default=0)
    has_a_reason = any(f.role not in refusals(case) for f in strain)
    needed = Claim.PROVEN if has_a_reason else Claim.MEASURED if changed else Claim.HINTED
    if not best or changed > Strength.TIMING or (best.claim < needed and not (best.rests_on_order and not changed)):
        return []
    steps = [(entity, (pressure or strain)[0]), *best.steps]
    links = [
        Link(cause, effect, "demand", 1, shown, felt, (effect, cause), rests_on_order=best.rests_on_order)
        for (effect, felt), (cause, shown) in pairwise(steps)
    ]
    if best.set_off_by:
        (maker, retries), (callee, shown) = steps[-1], best.set_off_by
        links.append(Link(callee, maker, "calls", 1, shown, retries, (maker, callee)))
    return links


def _weight(trace: Trace) -> tuple[int, bool, float]:
    return trace.claim, not trace.rests_on_order, trace.steps[-1][1].severity


def refusals(case: Case) -> set[str]:
    """The signs of a limit that is reached, which say nothing of why."""
    return {name for name, role in case.roles.known.items() if "strain" in role.traits and role.settings}


def _of(entity: str, case: Case, *natures: str) -> list[Finding]:
    return [f for f in case.by_entity.get(entity, ()) if f.nature in natures and f.port is None]


def _pressure(entity: str, case: Case) -> list[Finding]:
    arrivals = [f for f in _of(entity, case, "spill") if f.role in case.roles.having("arrivals")]
    return [*arrivals, *_requests(entity, case), *_of(entity, case, "demand")]


def _requests(entity: str, case: Case) -> list[Finding]:
    """Rises in what it is asked for, as it counts them or as a caller does."""
    asked, made = case.roles.having("requests"), case.roles.having("work")
    return [f for f in _of(entity, case, "load") if f.role in asked or (f.role in made and f.is_testimony)]


def _traces(loaded: str, used: str, harm: Sequence[Finding], passed: tuple[str, ...], case: Case) -> Iterator[Trace]:
    """Each way in which a user of `used` may account for the load on `loaded`."""
    for user in case.topology.users_of(used):
        if user not in passed:
            yield from _passed_on(loaded, user, harm, (*passed, user), case)
            yield from _made_by(loaded, user, used, harm, case)


def _from_strangers(loaded: str, harm: Sequence[Finding], case: Case) -> Iterator[Trace]:
    known = {*case.topology.routes_from(loaded), *case.topology.users_of(loaded)}
    # A stranger's retries are no better a reason than a known user's.
    is_retried = any(_of(user, case, "retry") for user in case.topology.users_of(loaded))
    for other in case.by_entity if _requests(loaded, case) else ():
        made = jobs_of(other, case) or ([] if is_retried else _of(other, case, "retry"))
        if made and other not in known and not _comes_after(made, harm) and _lead(made, harm) < LIMITS.lead:
            yield from (trace for trace in _made_by(loaded, other, loaded, harm, case) if trace.claim > Claim.HINTED)


def _passed_on(loaded: str, user: str, harm: Sequence[Finding], passed: tuple[str, ...], case: Case) -> Iterator[Trace]:
    """The user only hands on what it is sent: by its callers, through a queue, or past a cache."""
    busy, arrivals = _of(user, case, "load", "retry"), case.roles.having("arrivals")
    is_pooler = case.directory.is_pooler(user)
    if sign := next(iter(_pressure(user, case) or harm if is_pooler else _requests(user, case)), None):
        for trace in _traces(loaded, user, harm, passed, case):
            if is_pooler or trace.steps[0][1].nature == "load":
                yield trace.via(user, sign)
    for other in case.topology.used_by(user):
        spill = _of(other, case, "spill") if other not in passed else []
        if spill and spill[0].role not in arrivals and _requests(loaded, case):
            own = next(iter([*busy, *_of(user, case, *HARMS, "demand"), *harm]))
            yield Trace(Claim.PROVEN, ((user, own), (other, spill[0])))
        elif spill and busy:
            for publisher in case.topology.users_of(other):
                if publisher != user and (sent := jobs_of(publisher, case)):
                    yield Trace(Claim.PROVEN, ((user, busy[0]), (other, spill[0]), (publisher, sent[0])))


def jobs_of(entity: str, case: Case) -> list[Finding]:
    """Load that an entity makes of its own accord: it publishes more, or runs bulk work."""
    passive = case.roles.having("requests") | case.roles.having("work")
    return [finding for finding in _of(entity, case, "load") if finding.role not in passive]


def _made_by(loaded: str, user: str, used: str, harm: Sequence[Finding], case: Case) -> Iterator[Trace]:
    retries, rose = _of(user, case, "retry"), _requests(loaded, case) or _pressure(loaded, case)
    work = [f for f in case.by_observer.get(user, ()) if f.nature == "load" and f.role in case.roles.having("work")]
    calls_more = [finding for finding in work if finding.entity in (user, used)]
    tied = ties(user, [*retries, *calls_more] or [*rose, *harm], case, case.roles.demand_settings)
    fresh = next((tie for tie in tied if tie.is_timely), None)
    sign = ((user, next(iter([*calls_more, *_of(user, case, "resource", "demand", *HARMS), *rose, *harm]))),)
    if rose and (jobs := jobs_of(user, case)):
        yield Trace(Claim.PROVEN, ((user, jobs[0]),))
    elif own_work := _worked_first(user, calls_more, harm, case):
        yield Trace(Claim.MEASURED, ((user, own_work),))
    if retries:
        yield from _retried(user, used, retries, harm, tied, case)
        if not is_flooded(loaded, case):
            return
    # What is held also grows when its holders merely wait, so only a change of that very setting proves it.
    settings = case.roles.demand_settings if _requests(loaded, case) else _settings_of(rose, case)
    if fresh and not settings.isdisjoint(case.change_roles(fresh.change)):
        yield Trace(Claim.PROVEN, sign)
    elif held := _held(user, loaded, case):
        yield Trace(Claim.MEASURED, ((user, held),))
    elif (requests := _requests(loaded, case)) and not _comes_after(requests, harm):
        users = case.topology.users_of(used)
        # Retries that nobody reports multiply calls too, but only a few times over.
        multiplied = [f for f in calls_more if f.severity >= requests[0].severity * LIMITS.most or f.entity == used]
        if arriving := _requests(user, case):
            if _is_entry(user, case) and not any(_requests(other, case) for other in users if other != user):
                # Clients that are turned away come back, so a rise in their number may be an effect.
                yield Trace(Claim.HINTED, ((user, arriving[0]),), not _comes_after(harm, arriving))
        elif multiplied and (fresh or multiplied[0].severity > LIMITS.grave):
            yield Trace(Claim.MEASURED, sign)
        elif multiplied or (fresh and all(case.seen.sees(other, "metrics") for other in users)):
            yield Trace(Claim.HINTED, sign, rests_on_order=True)


def _worked_first(user: str, work: Sequence[Finding], harm: Sequence[Finding], case: Case) -> Finding | None:
    """Work that nobody asked of the user, and that rose gravely just before a limit that it shares was reached."""
    grave = [finding for finding in work if finding.severity >= LIMITS.grave]
    measured = [finding for finding in harm if finding.source_kind == "metrics"]
    is_full = any(finding.role in refusals(case) for finding in harm)
    is_first = grave and measured and 0 < _lead(grave, measured) <= LIMITS.slack
    return grave[0] if is_full and is_first and not _requests(user, case) else None


def _settings_of(findings: Sequence[Finding], case: Case) -> frozenset[str]:
    return frozenset(name for finding in findings for name in case.roles[finding.role].settings)


def is_flooded(entity: str, case: Case) -> bool:
    """Whether far more of its requests succeed than did, which is not what asking again after a failure looks like."""
    by_outcome = {s.metric for s in case.signals(entity) if case.roles[s.role].nature("up") == "failure"}
    counted = (case.signal_by_key.get(f.signal) for f in _requests(entity, case) if f.severity >= LIMITS.grave)
    return any(signal and not signal.derived and signal.metric in by_outcome for signal in counted)


def _is_entry(entity: str, case: Case) -> bool:
    return all(case.directory.is_prober(user) for user in case.topology.users_of(entity))


def _retried(
    user: str, used: str, retries: Sequence[Finding], harm: Sequence[Finding], tied: Sequence[Tie], case: Case
) -> Iterator[Trace]:
    """Retries are a loop, and not the trigger, if the callee's own time or errors rose first."""
    step = ((user, retries[0]),)
    content = [tie for tie in tied if tie.strength > Strength.TIMING]
    theirs = [f for f in harm if f.nature in HARMS] or harm
    # Metrics share the clock of the server that collects them, so their order goes before that of logs.
    ours, measured = ([f for f in side if f.source_kind == "metrics"] for side in (retries, harm))
    if any(tie.is_timely for tie in content):
        yield Trace(Claim.PROVEN, step)
    elif others := [
        (e, f) for e in case.topology.used_by(user) if e != used and (f := _set_off(e, retries, theirs, case))
    ]:
        yield Trace(Claim.MEASURED, step, set_off_by=max(others, key=lambda other: other[1].severity))
    elif ours and measured and _comes_after(measured, ours):
        yield Trace(Claim.MEASURED, step)
    elif _comes_after(theirs, retries):
        yield Trace(Claim.MEASURED, step, rests_on_order=not content and _lead(retries, theirs) <= LIMITS.skew)
    elif (content or (tied and any(f.limit or f.own for f in harm))) and not _comes_after(retries, theirs):
        yield Trace(Claim.MEASURED if content else Claim.HINTED, step, rests_on_order=not content)


def _set_off(other: str, retries: Sequence[Finding], harm: Sequence[Finding], case: Case) -> Finding | None:
    """The trouble of another callee, if it has a better claim to the retries than the one that they load."""
    theirs = [f for f in _of(other, case, "failure", "delay", "fault") if f.severity >= LIMITS.grave]
    if not theirs or onset_of(theirs)[0] > onset_of(retries)[1] + LIMITS.skew + LIMITS.slack:
        return None
    is_named = any(f.is_testimony and f.source_kind == "metrics" for f in theirs)
    has_cause = own_causes(other, case) or ties(other, theirs, case)
    return theirs[0] if is_named or has_cause or onset_of(theirs)[1] <= onset_of(harm)[1] else None


def _held(user: str, loaded: str, case: Case) -> Finding | None:
    """What the user holds, if it grew by as much as the connections of an entity that is not slow."""
    if any(not f.is_testimony for f in _of(loaded, case, "delay")):
        return None
    gained = max((f.level - f.baseline for f in _of(loaded, case, "demand") if case.roles[f.role].refusal), default=0)
    holding = (f for f in _of(user, case, "demand") if f.level - f.baseline >= gained * LIMITS.most > 0)
    return next(holding, None)


def _lead(first: Sequence[Finding], then: Sequence[Finding]) -> float:
    return onset_of(then)[0] - onset_of(first)[1]


def _comes_after(then: Sequence[Finding], first: Sequence[Finding]) -> bool:
    return _lead(first, then) > 0
