"""No harm, no incident; but only signals that are alive, with a baseline known to be quiet, can say so."""

import numpy as np

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.case import Case
from ops_rca.signals.series import Signal
from ops_rca.signals.stretches import MIN_BASELINE
from ops_rca.signals.templates import Template


def measuring(case: Case, *, with_baseline: bool = True) -> list[Signal]:
    """The live signals that would show what was reported."""
    scope, roles = case.scope, case.roles
    signals = case.signals(case.subject) if case.subject else list(case.signal_by_key.values())
    signals = [*signals, *(s for s in case.signal_by_key.values() if s.observer == case.subject != s.entity)]
    alive = [
        signal
        for signal in signals
        if signal.times[-1] >= scope.noticed and case.seen.sees(signal.observer, "metrics")
        if not with_baseline or signal.times[:MIN_BASELINE][-1] < scope.noticed >= signal.times[0] + 2 * LIMITS.slack
    ]
    # That a process runs does not show that it serves.
    informative = [s for s in alive if "restart" not in roles[s.role].traits and s.metric != "up"]
    harms = [s for s in informative if {roles[s.role].up, roles[s.role].down} & {"trouble", "queue"} and s.port is None]
    return [s for s in informative if case.is_reported(s)] or harms or ([] if case.subject else alive)


def serving(case: Case) -> list[Template]:
    """The subject's access lines, if they would show what was reported: failures always, slowness if they are timed."""
    if not case.subject or not case.seen.sees(case.subject, "logs"):
        return []
    about_failure = bool(case.complaint) and not any(case.roles[name].harm == "delay" for name in case.complaint)

    def goes_on(template: Template) -> bool:
        tally = case.seen.tallies[template.pattern]
        before, since = np.split(tally.counts, [tally.bucket(case.scope.noticed)])
        return (
            bool(before.sum() >= MIN_BASELINE and since.mean() >= LIMITS.most * before.mean()) if len(since) else False
        )

    served = [t for t in case.seen.templates.get(case.subject, ()) if t.status and not t.tags]
    return [t for t in served if (t.timings or about_failure) and t.pattern in case.seen.tallies and goes_on(t)]


def is_quiet(case: Case) -> bool:
    # A mild slowness of one callee, which the subject does not pass on, is no incident.
    is_felt = any(
        f.severity >= LIMITS.felt or not (f.is_testimony or _is_beside_the_point(f, case)) for f in case.symptoms
    )
    is_measured = measuring(case) or serving(case) or case.account.health
    if is_felt or not is_measured or any(gap.status == "failed" for _, gap in case.seen.gaps):
        return False
    used = case.needed if case.is_mapped else case.seen.listed
    if any(case.seen.is_unread(entity) for entity in case.needed if case.subject):
        return False
    used = {*used, *_workers(case), *case.seen.services.keys() & case.needed.keys()}
    return not any(_is_amiss(finding, case) for entity in used for finding in case.by_entity.get(entity, ()))


def _is_beside_the_point(symptom: Finding, case: Case) -> bool:
    """A slight slowness, where something else is reported."""
    is_other = symptom.nature == "delay" and not symptom.has_role(tuple(case.complaint))
    return bool(case.complaint) and is_other and symptom.severity < LIMITS.harmed


def _workers(case: Case) -> list[str]:
    """Those who finish what the subject hands to a queue. Its requests succeed whether they do or not."""

    def is_queue(entity: str) -> bool:
        return any(case.roles.products[kind].queues for kind in case.directory.products_of(entity))

    return [user for queue in filter(is_queue, case.needed) for user in case.topology.users_of(queue)]


def _is_contained(entity: str, case: Case) -> bool:
    """A count of slow work, such as a report's queries, harms nobody if the callers measure that they do not wait."""
    users = case.topology.users_of(entity) or [e for e in case.seen.signals if e != entity]
    timed = [user for user in users if any(case.roles[s.role].harm == "delay" for s in case.signals(user))]
    waits = (f for user in timed for f in case.by_observer.get(user, ()) if case.is_harm(f))
    return entity != case.subject and bool(timed) and all(finding.severity < LIMITS.harmed for finding in waits)


def _is_kept_from_the_subject(finding: Finding, case: Case) -> bool:
    """Traces follow every kind of the subject's requests. A slowness or a mild error that none feels is only a fact."""
    if case.subject not in case.seen.services or not any(one.source_kind == "traces" for one in case.account.health):
        return False
    is_mild = finding.is_line and finding.severity < LIMITS.grave and not finding.own and not finding.says
    return finding.nature == "delay" or (is_mild and finding.entity in case.seen.services)


def _is_amiss(finding: Finding, case: Case) -> bool:
    """Harm, or a state, in something that the subject uses."""
    if finding.ended is not None or finding.severity < LIMITS.felt:
        return False
    if _is_kept_from_the_subject(finding, case):
        return False
    if finding.nature == "delay" and finding.seconds is None and _is_contained(finding.entity, case):
        return False
    return case.is_harm(finding) or finding.nature == "fault" or finding.limit is not None
