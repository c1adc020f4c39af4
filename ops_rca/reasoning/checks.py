"""Run checks on the data. They fail closed: what was not seen is `unknown`, never `fails`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from connectors.query import LogPattern, SourceKind, Window
from connectors.reading import Change
from ops_rca.model import checks as spec
from ops_rca.model.finding import Finding
from ops_rca.model.report import Result
from ops_rca.reasoning import link_checks, wording
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import nodes_of
from ops_rca.reasoning.proof import Proof, proof_of, recorded
from ops_rca.reasoning.routes import Node
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.limits import headroom
from ops_rca.signals.shifts import MIN_BASELINE

NEAR_LIMIT = 0.9  # real limits are lower than nominal ones: servers keep slots in reserve
_EFFECT_FOLLOWS_WITHIN = 600.0  # seconds from a change to the onset, for the timing alone to tie them
_REFUSALS = {
    "connections": "refusals",
    "pool": "wait",
    "memory": "memory_errors",
    "disk": "disk_errors",
    "cpu": "throttling",
}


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
        if finding.significant and finding.entity in entities and same_port:
            yield finding


def _negative(
    result: Result, place: spec.Place, site: Site, case: Case, kind: SourceKind, summary: str, query: str = ""
) -> Proof:
    entities = case.entities_at(place, site.origin, site.port)
    entity = entities[0] if len(entities) == 1 else site.origin
    where = (
        f" at {wording.listed(entities)}" if len(entities) > 1 else "" if entities else f" (it has no known {place})"
    )
    return Proof(result, entity, kind, summary + where, query or f"{kind} of {wording.listed(entities) or site.origin}")


def _shifted(check: spec.Shifted, site: Site, case: Case) -> Proof:
    entities = case.entities_at(check.at, site.origin, site.port)
    signals = [
        s for e in entities for s in case.signals(e) if s.role in check.role or check.metric in (s.metric, s.name)
    ]
    keys = {signal.key for signal in signals}
    for finding in _findings_at(check.at, site, case):
        is_meant = finding.role in check.role or (check.metric and finding.signal in keys)
        if finding.kind == "shift" and is_meant and check.direction in (None, finding.direction):
            return proof_of(finding, case)
    what = check.metric or wording.titles(check.role, case.roles)
    noticed = case.scope.noticed
    alive = [s for s in signals if s.times[-1] >= noticed and (s.times < noticed).sum() >= MIN_BASELINE]
    if not alive or not all(case.seen.sees(entity, "metrics") for entity in entities):
        return _negative("unknown", check.at, site, case, "metrics", f"no complete series measures {what}")
    verb = {"up": "rise", "down": "fall", None: "shift"}[check.direction]
    proof = _negative("fails", check.at, site, case, "metrics", f"{what} did not {verb}", alive[0].native)
    return replace(proof, signals=(alive[0].key,), link=alive[0].link)


def _logged(check: spec.Logged | spec.Absent, site: Site, case: Case) -> Proof:
    words = (check.phrase or "").casefold().split()
    for finding in _findings_at(check.at, site, case):
        quoted = bool(words) and all(word in finding.name.casefold() for word in words)
        if finding.kind in ("new", "surge") and (finding.has_role(check.role) or quoted):
            proof = proof_of(finding, case)
            return proof if isinstance(check, spec.Logged) else replace(proof, result="fails", check={})
    entities = case.entities_at(check.at, site.origin, site.port)
    what = f'"{wording.clipped(check.phrase, 60)}"' if check.phrase else wording.titles(check.role, case.roles)
    if not entities or not all(case.seen.sees(entity, "logs") for entity in entities):
        return _negative("unknown", check.at, site, case, "logs", f"the logs are too incomplete to show {what}")
    everything = case.seen.tallies[LogPattern(entity=entities[0])]
    summary = f"its logs are complete and show no new {what}"
    result: Result = "fails" if isinstance(check, spec.Logged) else "holds"
    return _negative(result, check.at, site, case, "logs", summary, everything.count.native)


def _near_limit(check: spec.NearLimit, site: Site, case: Case) -> Proof:
    entities = case.entities_at(check.at, site.origin, site.port)
    rooms = []
    for entity in entities:
        signals = [
            s for s in case.signals(entity) if not (site.port and s.port) or port_key(s.port) == port_key(site.port)
        ]
        if room := headroom(check.role, signals, site.onset.end, case.roles):
            rooms.append(room)
    room = max(rooms, key=lambda room: room.share, default=None)
    refused = next(
        (f for f in _findings_at(check.at, site, case) if f.has_role((_REFUSALS.get(check.role, ""),))), None
    )
    if refused and not room:
        return proof_of(refused, case)
    title = case.roles[check.role].title
    if not room:
        return _negative("unknown", check.at, site, case, "metrics", f"no series gives {title} together with a limit")
    usage, reached = room.usage, bool(refused) or room.share >= NEAR_LIMIT
    # Short of the nominal limit, only complete logs without a refusal show that no lower one was hit.
    clear = case.seen.sees(usage.entity, "metrics") and (room.share < 0.7 or case.seen.sees(usage.entity, "logs"))
    values = f"{wording.amount(room.peak, usage.unit)} of {wording.amount(room.limit, usage.unit)}"
    if refused and room.share < NEAR_LIMIT:
        values += f", and its {case.roles[refused.role].title} show that the real limit is lower"
    return Proof(
        "holds" if reached else "fails" if clear else "unknown",
        usage.entity,
        "metrics",
        f"{title} reached the limit: {values}" if reached else f"{title} stayed below the limit: at most {values}",
        usage.native or usage.name,
        signals=(usage.key,),
        values={"peak": room.peak, "limit": room.limit},
        link=usage.link,
    )


def _earliest(subject: spec.Subject, site: Site, case: Case, *, possibly: bool = False) -> Node | None:
    """What surely began first, or what possibly did."""
    found = [
        finding
        for finding in _findings_at(subject.at, site, case)
        if finding.has_role(subject.role) and subject.direction in (None, finding.direction)
    ]
    return min(nodes_of(found, case), key=lambda node: node.onset.start if possibly else node.onset.end, default=None)


def _in_time(check: spec.Precedes | spec.Overlaps, site: Site, case: Case) -> Proof:
    first = _earliest(check.first, site, case)
    then = (
        _earliest(check.then, site, case, possibly=True)
        if check.then
        else next(iter(nodes_of(case.symptoms, case)), None)
    )
    if not first or not then:
        missing = check.then if first else check.first
        what = wording.titles(missing.role, case.roles) if missing else "the symptom"
        return _negative(
            "unknown",
            missing.at if missing else "symptom",
            site,
            case,
            "metrics",
            f"nothing shows {what}, so there is no timing to compare",
        )
    role = first.role if first.role in check.first.role else check.first.role[0]  # a log line can have several
    one, other = case.roles[role].title, f"{case.roles[then.role].title} at {then.entity}"
    end = case.scope.window.end
    shared = min(first.ended or end, then.ended or end) - max(first.onset.end, then.onset.end)
    share = float(max(shared, 0) / max((then.ended or end) - then.onset.end, 1e-9))
    result: Result
    if isinstance(check, spec.Overlaps):
        result = "holds" if share >= 0.5 or (first.ended is None and first.onset.start <= then.onset.end) else "fails"
        summary = f"{one} went on for {share:.0%} of the time of {other}"
    else:
        result = (
            "holds"
            if first.onset.end < then.onset.start
            else "fails"
            if then.onset.end < first.onset.start
            else "unknown"
        )
        order = {"holds": "began before", "fails": "began after", "unknown": "cannot be ordered against"}[result]
        summary = f"{one} ({wording.interval(first.onset)}) {order} {other} ({wording.interval(then.onset)})"
    leads = tuple(min(node.strong, key=lambda finding: finding.onset.end) for node in (first, then))
    queries = "\n".join(proof_of(finding, case).query for finding in leads)
    return Proof(result, leads[0].observer, leads[0].source_kind, summary, queries, leads, values={"overlap": share})


def _repeats(check: spec.Repeats, site: Site, case: Case) -> Proof:
    counted = [(f, _episodes(f, case)) for f in _findings_at(check.at, site, case) if f.has_role(check.role)]
    what = wording.titles(check.role, case.roles)
    if not counted:
        return _negative("unknown", check.at, site, case, "metrics", f"nothing shows {what}")
    finding, times = max(counted, key=lambda pair: pair[1])
    summary = f"{case.roles[finding.role].title}: {times:,} separate times since {wording.clock(finding.onset.end)}"
    result: Result = "holds" if times >= check.times else "fails"
    return replace(proof_of(finding, case), result=result, summary=summary, values={"times": times}, check={})


def _episodes(finding: Finding, case: Case) -> int:
    if finding.source_kind == "logs":
        return int(finding.level)
    signal = case.signal_by_key[finding.signal]
    values = signal.values[signal.times >= finding.onset.start]
    if signal.counts_events:
        both_ways = 2 if finding.role == "link_down" and "down" not in signal.metric else 1
        return round(float(values.sum()) * signal.step / both_ways)
    away = abs(values - finding.baseline) > abs(finding.level - finding.baseline) / 2
    return int((away[1:] & ~away[:-1]).sum())


def tied_changes(roles: Sequence[str], entities: Sequence[str], site: Site, case: Case) -> list[Change]:
    """Changes that their content or their effect ties to the onset, the latest first. Being recent is not enough."""
    slack = min(site.onset.length, 60.0)
    tied = []
    for change in reversed(case.seen.changes):
        if change.entity in entities and change.timestamp <= site.onset.end + slack:
            has = case.change_roles(change)
            follows = site.onset.start - change.timestamp <= _EFFECT_FOLLOWS_WITHIN and has != ("cosmetic",)
            if (set(roles) & set(has) if roles else follows) and link_checks.touches_port(change, site.port, case):
                tied.append(change)
    return tied


def change_proof(change: Change, site: Site) -> Proof:
    lead = wording.duration(max(site.onset.end - change.timestamp, 0))
    return Proof(
        "holds",
        change.entity,
        "changes",
        f"{wording.describe_change(change)}, {lead} before the onset",
        change.native or f"changes of {change.entity} at {wording.moment(change.timestamp).isoformat()}",
        samples=(change.diff[:1000],) if change.diff else (),
        link=change.link,
        change=change,
        check=recorded(spec.Changed(), change.entity, site.port),
    )


def _changed(check: spec.Changed, site: Site, case: Case) -> Proof:
    entities = case.entities_at(check.at, site.origin, site.port)
    if tied := tied_changes(check.role, entities, site, case):
        return change_proof(tied[0], site)
    reading = case.seen.changes_reading
    what = f"change of {' or '.join(check.role)}".replace("_", " ") if check.role else "change just before the onset"
    if not reading or not all(reading.is_complete(entity) for entity in entities):
        return _negative(
            "unknown", check.at, site, case, "changes", f"the change records are too incomplete to show a {what}"
        )
    return _negative("fails", check.at, site, case, "changes", f"no {what} is recorded", reading.native)
