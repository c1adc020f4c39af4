"""Links that the requests themselves show: how much of a service's harm came with each call that it made."""

from collections import defaultdict
from collections.abc import Iterator

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.model.message import Amount, said
from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.harm import Link
from ops_rca.reasoning.proof import Proof
from ops_rca.signals.contrast import LEAST, Contrast
from ops_rca.signals.traced import Service
from ops_rca.signals.visits import Visit


def account_of_traces(case: Case) -> Account:
    if not case.traced.services:
        return Account()
    found = [f for f in case.findings if f.source_kind == "traces" and f.significant and f.ended is None]
    links = [link for entity in case.traced.services for link in _links(entity, found, case)]
    health = list(_health(found, case))
    # A series may mix requests that traces tell apart.
    mild = (
        [f for f in case.symptoms if f.nature == "delay" and f.severity < LIMITS.felt]
        if health and case.subject
        else []
    )
    return Account(links=links, health=health, set_aside=[*mild, *_before_the_calm(case)])


def _before_the_calm(case: Case) -> list[Finding]:
    """Requests went well again after what ended earlier, so that did not set this harm off."""
    entries = (one for one in case.traced.services.values() if any(visit.is_root for visit in one.visits))
    spells = [spell for one in entries for spell in (one.failing, one.slow) if spell and not spell.ended]
    if not any(spell.follows_a_calm for spell in spells):
        return []
    began = min(spell.onset.start for spell in spells)
    return [finding for finding in case.findings if finding.ended is not None and finding.ended < began]


def _links(entity: str, found: list[Finding], case: Case) -> Iterator[Link]:
    service = case.traced.services[entity]
    harms = [f for f in found if f.entity == f.observer == entity and (f.role == "latency" or f.share is not None)]
    felt = max((f for f in harms if not f.other), key=lambda f: (f.nature == "failure", f.severity), default=None)
    if not felt or not (contrast := service.failing if felt.nature == "failure" else service.slow):
        return
    shares = _of_failures(contrast, service) if felt.nature == "failure" else _of_time(contrast, service)
    for name, share in sorted(shares.items(), key=lambda item: -item[1]):
        callee = case.traced.entity_of(name)
        # What was only said of the callee may since have been found to be the caller's own doing.
        shown = [
            f for f in found if f.entity == callee != entity and f.observer in (callee, entity) and f.flow == "trouble"
        ]
        if callee and shown and share >= LIMITS.faint / 2:
            cause = max(shown, key=lambda f: (f.nature == felt.nature, f.observer == callee, f.severity))
            yield Link(callee, entity, "calls", min(share, 1), cause, felt, (entity, callee))


def _of_failures(failing: Contrast[Visit], service: Service) -> dict[str, float]:
    """A failed request is put down to the last of its calls that failed."""
    names = {call: name for name, calls in service.calls.items() for _, call in calls.made}
    shares: dict[str, float] = defaultdict(float)
    for visit in (one.item for one in failing.odd):
        failed = [call for call in visit.calls if call.span.failed or (call.callee and call.callee.span.failed)]
        if failed:
            shares[names[max(failed, key=lambda call: call.span.start)]] += 1 / len(failing.odd)
    return shares


def _of_time(slow: Contrast[Visit], service: Service) -> dict[str, float]:
    odd = {one.item for one in slow.odd}
    added = sum(one.value - slow.usual[one.kind] for one in slow.odd)
    shares: dict[str, float] = defaultdict(float)
    for name, calls in service.calls.items():
        if found := calls.slow or calls.transit:
            for one in (one for one in found.odd if one.item[0] in odd):
                call = one.item[1]
                shares[name] += (
                    (one.value - found.usual[one.kind]) * call.waited / max(call.span.duration, 1e-9) / added
                )
    return shares


def _health(found: list[Finding], case: Case) -> Iterator[Proof]:
    """The subject's requests go on, as fast as before and with no more failures."""
    services, noticed = case.traced.services, case.scope.noticed
    for entity in (
        [case.subject] if case.subject else [e for e in services if any(v.is_root for v in services[e].visits)]
    ):
        service = services.get(entity, Service())
        visits = [visit.span for visit in service.visits if not visit.trace.is_picked]
        before, since = ([s.duration for s in visits if (s.start >= noticed) == is_since] for is_since in (False, True))
        is_well = not (service.slow or service.failing) and not any(f.entity == entity for f in found)
        # With no healthy time to compare with, many failures could be the usual.
        is_plain = sum(span.failed for span in visits) > LIMITS.plain_errors * len(visits)
        if is_well and not is_plain and min(len(before), len(since)) >= 3 * LEAST:
            times = {
                name: Amount(sorted(took)[len(took) // 2], "s") for name, took in (("before", before), ("now", since))
            }
            message = said("traces.steady", entity=entity, count=len(since), **times)
            yield Proof("holds", entity, "traces", message, case.seen.traces_query or entity)
