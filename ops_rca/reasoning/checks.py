"""Run checks on the data. They fail closed: what was not seen is `unknown`, never `fails`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model import checks as spec
from ops_rca.model.figure import Figure, figure
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.model.report import Result
from ops_rca.reasoning import link_checks, service_checks
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.changes import ties, touches_port
from ops_rca.reasoning.fullness import fullness
from ops_rca.reasoning.proof import Proof, proof_of, recorded
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.limits import NEAR_LIMIT, against_its_limit, headroom
from ops_rca.signals.stretches import MIN_BASELINE
from ops_rca_connectors import log_queries
from ops_rca_connectors.prometheus.formulas import formula, side_by_side
from ops_rca_connectors.query import LogPattern, SourceKind, Window
from ops_rca_connectors.reading import Change

_DIFF_SHOWN = 1000  # characters


@dataclass(frozen=True)
class Site:
    """Where a hypothesis says that the fault began, and when."""

    origin: str
    port: str | None
    onset: Window


def needs(check: spec.Check, site: Site, case: Case) -> list[str]:
    """The entities whose telemetry the check reads."""
    places = [subject.at for single in spec.singles(check) for subject in spec.subjects(single)]
    return [entity for place in dict.fromkeys(places) for entity in case.entities_at(place, site.origin, site.port)]


def evaluate(check: spec.Check, site: Site, case: Case) -> list[Proof]:
    """The proofs that decide the check, all with the same result."""
    proofs = [_stamped(_evaluate(single, site, case), single, site) for single in spec.singles(check)]
    for result in ("holds", "unknown"):
        if deciding := [proof for proof in proofs if proof.result == result]:
            return deciding
    return proofs


def _stamped(proof: Proof, check: spec.SingleCheck, site: Site) -> Proof:
    return proof if proof.check else replace(proof, check=recorded(check, site.origin, site.port))


def _evaluate(check: spec.SingleCheck, site: Site, case: Case) -> Proof:
    match check:
        case spec.Shifted():
            return _shifted(check, site, case)
        case spec.Logged() | spec.Absent():
            return _logged(check, site, case)
        case spec.NearLimit():
            return _near_limit(check, site, case)
        case spec.Precedes() | spec.Overlaps():
            return _in_time(check, site, case)
        case spec.Repeats():
            return _repeats(check, site, case)
        case spec.Changed():
            return _changed(check, site, case)
        case spec.Climbs() | spec.SomeReplicas():
            found = [finding for finding in _findings_at(check.at, site, case) if finding.role in check.role]
            tested = service_checks.climbs if isinstance(check, spec.Climbs) else service_checks.some_replicas
            return tested(site.origin, found, case)
        case spec.StrayAddress():
            return service_checks.stray_address(site.origin, list(_findings_at("origin", site, case)), case)
        case spec.OnlyNamed():
            return service_checks.only_named(site.origin, case)
        case spec.OnPath():
            return link_checks.on_path(site.origin, site.port, case)
        case spec.DiffersAcrossLink():
            return link_checks.differs_across_link(check.role, site.origin, site.port, case)
        case spec.SizeDependent():
            return link_checks.size_dependent(case)
        case _:
            assert_never(check)


def _findings_at(place: spec.Place, site: Site, case: Case) -> Iterator[Finding]:
    entities = case.entities_at(place, site.origin, site.port)
    far = case.topology.far_end(site.origin, site.port)
    port = site.port if place == "origin" else far[1] if place == "link_peer" and far else None
    for finding in case.findings:
        same_port = not port or not finding.port or port_key(finding.port) == port_key(port)
        # What a neighbour says of others shows at that neighbour too.
        is_there = finding.entity in entities or (place != "origin" and finding.observer in entities)
        if finding.significant and is_there and same_port:
            yield finding


def _negative(
    result: Result, place: spec.Place, site: Site, case: Case, kind: SourceKind, message: Message, query: str = ""
) -> Proof:
    entities = case.entities_at(place, site.origin, site.port)
    if len(entities) != 1:
        message = said("at_several" if entities else "at_nobody", what=message, entities=entities, place=place)
    entity = entities[0] if len(entities) == 1 else site.origin
    return Proof(result, entity, kind, message, query or said("query.of", kind=kind, entities=entities or [entity]))


def _shifted(check: spec.Shifted, site: Site, case: Case) -> Proof:
    entities = case.entities_at(check.at, site.origin, site.port)
    signals = [
        s for e in entities for s in case.signals(e) if s.role in check.role or check.metric in (s.metric, s.name)
    ]
    keys = {signal.key for signal in signals}
    for finding in _findings_at(check.at, site, case):
        is_meant = finding.role in check.role or (check.metric and finding.signal in keys)
        is_shift = finding.source_kind in ("metrics", "traces") and finding.kind != "vanished"
        if is_shift and is_meant and check.direction in (None, finding.direction):
            return proof_of(finding, case)
    what = check.metric or said("roles", roles=check.role)
    noticed = case.scope.noticed
    alive = [s for s in signals if s.times[-1] >= noticed and (s.times < noticed).sum() >= MIN_BASELINE]
    if not alive or not all(case.seen.sees(entity, "metrics") for entity in entities):
        return _negative("unknown", check.at, site, case, "metrics", said("check.unmeasured", what=what))
    steady = said(f"check.not_{check.direction or 'shifted'}", what=what)
    proof = _negative("fails", check.at, site, case, "metrics", steady, alive[0].native)
    return replace(proof, signals=(alive[0].key,), link=alive[0].link)


def _logged(check: spec.Logged | spec.Absent, site: Site, case: Case) -> Proof:
    words = (check.phrase or "").casefold().split()
    for finding in _findings_at(check.at, site, case):
        line = case.template_of(finding).lines[0].message.casefold() if finding.is_line and words else ""
        if finding.is_line and (finding.has_role(check.role) or (line and all(word in line for word in words))):
            proof = proof_of(finding, case)
            return proof if isinstance(check, spec.Logged) else replace(proof, result="fails", check={})
    entities = case.entities_at(check.at, site.origin, site.port)
    what = said("phrase", phrase=check.phrase) if check.phrase else said("roles", roles=check.role)
    if not entities or not all(case.seen.sees(entity, "logs") for entity in entities):
        return _negative("unknown", check.at, site, case, "logs", said("check.logs_incomplete", what=what))
    everything = case.seen.tallies[LogPattern(entity=entities[0])]
    result: Result = "fails" if isinstance(check, spec.Logged) else "holds"
    query, link = log_queries.listing(everything.count, case.scope.window)
    proof = _negative(result, check.at, site, case, "logs", said("check.not_logged", what=what), query)
    return replace(proof, link=link)


def _near_limit(check: spec.NearLimit, site: Site, case: Case) -> Proof:
    refusal, rooms = case.roles[check.role].refusal, []
    for entity in case.entities_at(check.at, site.origin, site.port):
        signals = [
            s for s in case.signals(entity) if not (site.port and s.port) or port_key(s.port) == port_key(site.port)
        ]
        if room := headroom(check.role, signals, site.onset.end, case.roles):
            rooms.append(room)
    room = max(rooms, key=lambda room: room.share, default=None)
    found = list(_findings_at(check.at, site, case))
    refused = next((f for f in found if refusal and f.has_role((refusal,))), None)
    full = next((f for f in found if f.limit and case.roles[f.role].limit == case.roles[check.role].limit), None)
    if not room:
        unknown = said("check.no_limit", roles=(check.role,))
        return (
            proof_of(shown, case)
            if (shown := full or refused)
            else _negative("unknown", check.at, site, case, "metrics", unknown)
        )
    usage, is_near = room.usage, room.share >= NEAR_LIMIT
    # Short of the nominal limit, only complete logs without a refusal show that no lower one was hit.
    sees = case.seen.sees
    clear = sees(usage.entity, "metrics") and (room.share < LIMITS.well_below or sees(usage.entity, "logs"))
    result: Result = "holds" if is_near or refused else "fails" if clear else "unknown"
    message, figures = fullness(room, refusal if refused else None)
    values = {one.name: one.value for one in figures}
    proof = Proof(result, usage.entity, "metrics", message, usage.name, signals=(usage.key,), values=values)
    return proof.shown_by(against_its_limit(usage, case.signals(usage.entity), case.roles), *figures)


def _in_time(check: spec.Precedes | spec.Overlaps, site: Site, case: Case) -> Proof:
    def found(subject: spec.Subject) -> list[Finding]:
        at = _findings_at(subject.at, site, case)
        return [f for f in at if f.has_role(subject.role) and subject.direction in (None, f.direction)]

    firsts, thens = found(check.first), found(check.then) if check.then else case.symptoms
    if not firsts or not thens:
        missing = check.then if firsts else check.first
        what = said("roles", roles=missing.role) if missing else said("the_symptom")
        return _negative(
            "unknown", missing.at if missing else "symptom", site, case, "metrics", said("check.no_timing", what=what)
        )
    # What surely began first, against what possibly did.
    first, then = min(firsts, key=lambda f: f.onset.end), min(thens, key=lambda f: f.onset.start)
    end = case.scope.window.end
    first_ended, then_ended = (max(f.ended or end for f in side) for side in (firsts, thens))
    shared = min(first_ended, then_ended) - max(first.onset.end, then.onset.end)
    share = max(shared, 0) / max(then_ended - then.onset.end, 1)
    result: Result
    if isinstance(check, spec.Overlaps):
        result, code = "holds" if share >= LIMITS.lasts or first_ended == end else "fails", "check.overlap"
    else:
        is_before, is_after = first.onset.end < then.onset.start, then.onset.end < first.onset.start
        result = "holds" if is_before else "fails" if is_after else "unknown"
        code = f"check.order_{result}"
    role = first.role if first.role in check.first.role else check.first.role[0]  # a log line can have several
    message = said(
        code, one=(role,), other=(then.role,), at=then.entity, share=share, first=first.onset, then=then.onset
    )
    proof = Proof(result, first.entity, first.source_kind, message, "", (first, then), values={"overlap": share})
    return _with_both(proof, first, then, case)


def _with_both(proof: Proof, first: Finding, then: Finding, case: Case) -> Proof:
    """Two series go in one graph. No query spans metrics and logs, so otherwise it is that of the first."""
    if all(f.source_kind == "metrics" and not isinstance(f, Stated) for f in (first, then)):
        signals = [case.signal_by_key[finding.signal] for finding in (first, then)]
        figures = (
            one.model_copy(update={"name": f"{part}_{one.name}", "part": part})
            for part, finding in (("first", first), ("then", then))
            for one in finding.figures
            if one.name in ("baseline", "level") and not finding.limit
        )
        both = side_by_side({"first": signals[0].formula, "then": signals[1].formula})
        return replace(proof, query=first.name).shown_by(both, *figures)
    own = proof_of(first, case)
    return replace(proof, query=own.query, link=own.link)


def _repeats(check: spec.Repeats, site: Site, case: Case) -> Proof:
    counted = [(f, _episodes(f, case)) for f in _findings_at(check.at, site, case) if f.has_role(check.role)]
    if not counted:
        return _negative("unknown", check.at, site, case, "metrics", said("check.not_shown", roles=check.role))
    finding, times = max(counted, key=lambda pair: pair[1].value)
    since = int(times.window.start) if finding.source_kind == "logs" else finding.onset.end
    message = said("check.repeats", roles=(finding.role,), times=times.value, since=since)
    result: Result = "holds" if times.value >= check.times else "fails"
    proof = replace(proof_of(finding, case), result=result, message=message, values={"times": times.value}, check={})
    if finding.source_kind != "metrics":
        return proof
    query = case.signal_by_key[finding.signal].formula
    return proof.shown_by(formula("{} / 2", query) if _counts_both_ways(finding, case) else query, times)


def _counts_both_ways(finding: Finding, case: Case) -> bool:
    """A carrier changes once as the link goes down, and again as it comes back."""
    signal = case.signal_by_key[finding.signal]
    return signal.counts_events and finding.role in case.roles.having("either_end") and "down" not in signal.metric


def _episodes(finding: Finding, case: Case) -> Figure:
    start, end = finding.onset.start, case.scope.window.end
    if finding.source_kind == "logs":
        since = finding.figure("since")
        return figure("times", int(finding.level), "lines", since.window.start if since else start, end)
    signal = case.signal_by_key[finding.signal]
    values = signal.values[signal.times >= start]
    if signal.counts_events:
        events = float(values.sum()) * signal.step / (2 if _counts_both_ways(finding, case) else 1)
        return figure("times", round(events), "events", start, end)
    away = abs(values - finding.baseline) > abs(finding.level - finding.baseline) / 2
    return figure("times", (away[1:] & ~away[:-1]).sum(), "departures", start, end)


def change_proof(change: Change, site: Site) -> Proof:
    lead = site.onset.end - change.timestamp
    return Proof(
        "holds",
        change.entity,
        "changes",
        said("check.changed", change=change, lead=max(lead, 0))
        if lead > -1
        else said("check.changed_after", change=change, lag=-lead),
        change.native or said("query.change", entity=change.entity, at=change.timestamp),
        samples=(change.diff[:_DIFF_SHOWN],) if change.diff else (),
        link=change.link,
        change=change,
        check=recorded(spec.Changed(), change.entity, site.port),
    )


def _changed(check: spec.Changed, site: Site, case: Case) -> Proof:
    entities = case.entities_at(check.at, site.origin, site.port)
    if check.role:
        before = (c for c in reversed(case.seen.changes) if c.timestamp <= site.onset.end + LIMITS.slack)
        alike = (c for c in before if c.entity in entities and set(check.role) & set(case.change_roles(c)))
        tied = [change for change in alike if touches_port(change, site.port, case)]
    else:
        shown = [f for f in _findings_at("origin", site, case) if f.nature not in ("other", "quiet")]
        tied = [tie.change for entity in entities for tie in ties(entity, shown, case)]
    if tied:
        return change_proof(tied[0], site)
    reading = case.seen.changes_reading
    what = said("change_of", settings=check.role) if check.role else said("change_before")
    if not reading or not all(reading.is_complete(entity) for entity in entities):
        return _negative("unknown", check.at, site, case, "changes", said("check.changes_incomplete", what=what))
    return _negative("fails", check.at, site, case, "changes", said("check.not_changed", what=what), reading.native)
