"""Harm that names nobody may belong to a callee which cannot show it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import HARMS, Finding
from ops_rca.reasoning.changes import strongest_tie

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case


def with_unseen_callees(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Failed calls that name nobody went to the one callee that is down; or, if all are well, to the one unseen."""
    counted = [f for f in findings if f.significant and f.severity >= LIMITS.harmed and f.kind != "silent"]
    unwell = {f.entity for f in counted if f.nature in (*HARMS, "fault") or f.limit}
    calls, alive = tuple(case.roles.having("calls")), case.roles.of_being_up
    down = {f.entity for f in counted if f.role in alive and f.ended is None}

    def about(finding: Finding) -> Finding:
        is_a_call = finding.says in ("timeout", "unreachable") or finding.has_role(calls)
        if not (finding.is_line and finding.nature == "failure" and is_a_call) or finding.is_testimony or finding.other:
            return finding
        caller = finding.observer
        if finding.says == "unreachable" and len(gone := down.intersection(case.topology.used_by(caller))) == 1:
            return finding.but(entity=gone.pop())
        dark = [other for other in case.topology.used_by(caller) if case.has_no_telemetry(other)]
        behind = case.topology.routes_from(caller).keys() - {caller, *dark}
        is_open = behind & unwell or strongest_tie(caller, [finding], case) or caller in case.topology.links
        return finding if len(dark) != 1 or is_open else finding.but(entity=dark[0])

    return [about(finding) for finding in findings]


def with_unreadable_answers(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """Data of the wrong shape lies between its sender and its reader, and points at the one of them that changed."""
    misread = tuple(case.roles.having("misread"))
    changed = {change.entity for change in case.seen.changes}
    senders: dict[str, str] = {}
    for finding in (f for f in findings if f.significant and f.is_line and f.has_role(misread)):
        reader = finding.observer
        used = (
            case.topology.used_by(reader)
            if case.is_mapped
            else changed - {case.subject, *case.topology.users_of(reader)}
        )
        tied = [other for other in used if other != reader and strongest_tie(other, [finding], case)]
        if len(tied) == 1 and not finding.is_testimony and not strongest_tie(reader, [finding], case):
            senders[reader] = tied[0]

    def is_about_the_data(f: Finding) -> bool:
        is_exception = f.own and f.role in case.roles.having("local") and not f.limit
        return f.observer in senders and f.is_line and not f.is_testimony and (is_exception or f.has_role(misread))

    return [f.but(entity=senders[f.observer], other=f.observer) if is_about_the_data(f) else f for f in findings]


def with_unmeasured_callees(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A callee is not cleared of a harm that it does not measure. It gets its caller's, if it alone just changed."""
    counted = [f for f in findings if f.significant and f.severity >= LIMITS.harmed and f.kind != "silent"]
    unwell = {f.entity for f in counted if f.nature in (*HARMS, "fault") or f.limit}
    has_a_reason = {f.entity for f in counted if f.own or f.nature in ("resource", "load")}

    def measures(entity: str, harm: Finding) -> bool:
        own = (s for s in case.seen.signals.get(entity, ()) if case.roles[s.role].nature("up") == harm.nature)
        return any(harm.nature != "delay" or not signal.counts_events for signal in own)

    lent = []
    for finding in counted:
        caller = finding.entity
        if finding.nature not in ("delay", "failure") or finding.is_testimony or finding.source_kind != "metrics":
            continue
        if caller in has_a_reason or unwell & case.topology.routes_from(caller).keys() - {caller}:
            continue
        tied = [e for e in (caller, *case.topology.used_by(caller)) if strongest_tie(e, [finding], case)]
        if len(tied) == 1 and tied[0] != caller and not measures(tied[0], finding):
            lent.append(finding.but(entity=tied[0], other=caller))
    return [*findings, *lent]
