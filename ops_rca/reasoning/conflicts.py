"""Places where two sources disagree. They are reported, never settled by picking one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ops_rca.model import checks as spec
from ops_rca.model.finding import Finding
from ops_rca.reasoning import wording
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import Site, change_proof, evaluate
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.limits import headroom

# What a log line says, and the series that must move if it is true.
_MIRRORED = {
    "link_down": ("link_state", "link_down"),
    "retries": ("retries",),
    "memory_errors": ("memory", "memory_free", "memory_errors", "restarts"),
    "optical_alarm": ("optical_power",),
    "latency": ("latency",),
}
_SETTINGS = ("mtu", "connection_limit")


@dataclass(frozen=True)
class Disagreement:
    entity: str
    summary: str
    proofs: tuple[Proof, ...] = ()


def disagreements(case: Case) -> list[Disagreement]:
    found = list(_clocks(case))
    for entity, findings in case.by_entity.items():
        for finding in findings:
            is_told = finding.level >= 5 or finding.role == "memory_errors"
            if finding.kind in ("new", "surge") and is_told and case.is_current(finding):
                found.extend(_unmirrored(finding, case))
        found.extend(_settings(entity, case))
    return list({(item.entity, item.summary): item for item in found}.values())


def _clocks(case: Case) -> Iterator[Disagreement]:
    if offset := case.seen.clock_offset:
        hours, side = max(abs(offset) / 3600, 1), "ahead of" if offset > 0 else "behind"
        summary = f"the logs' clock seems about {hours:.0f} h {side} the metrics', so the logs were not used"
        yield Disagreement("logs", summary)


def _unmirrored(finding: Finding, case: Case) -> Iterator[Disagreement]:
    entity, site = finding.entity, Site(finding.entity, finding.port, finding.onset)
    title = case.roles[finding.role].title
    if finding.role == "refusals":
        room = headroom("connections", case.signals(entity), finding.onset.end, case.roles, samples=6)
        if room and room.share < 0.7 and room.limit - room.peak > 10:
            used = f"{wording.amount(room.peak)} of {wording.amount(room.limit)}"
            summary = f"its logs show {title}, but its metrics show at most {used} in use"
            yield Disagreement(entity, summary, (proof_of(finding, case),))
    elif roles := _MIRRORED.get(finding.role):
        mirrors = [s for s in case.signals(entity) if s.role in roles and port_key(s.port) == port_key(finding.port)]
        moved = any(f.kind == "shift" and f.role in roles and f.entity == entity for f in case.findings)
        sampled_enough = any((s.times > finding.onset.end).sum() >= 10 for s in mirrors)
        if (
            sampled_enough
            and not moved
            and (proof := evaluate(spec.Shifted(role=roles), site, case)[0]).result == "fails"
        ):
            yield Disagreement(
                entity, f"its logs show {title}, but its metrics show none", (proof_of(finding, case), proof)
            )


def _settings(entity: str, case: Case) -> Iterator[Disagreement]:
    """The last change record sets a value that the exporter does not show."""
    for role in _SETTINGS:
        changes = [c for c in case.seen.changes if c.entity == entity and role in case.change_roles(c)]
        signals = [signal for signal in case.signals(entity) if signal.role == role]
        if not changes or not signals or changes[-1].timestamp < case.scope.window.start:
            continue
        added = [
            line
            for line in (changes[-1].diff or "").splitlines()
            if line.startswith("+") and role in case.roles.of_setting(line[1:])
        ]
        numbers = re.findall(r"[0-9]+", added[-1]) if added else []
        later = [signal for signal in signals if signal.times[-1] > changes[-1].timestamp + 2 * signal.step]
        # A device may count its MTU with or without the frame's header.
        margin = 24 if role == "mtu" else 0
        if numbers and later and not any(abs(s.values - float(numbers[-1])).min() <= margin for s in later):
            summary = (
                f"a change set its {case.roles[role].title} to {numbers[-1]}, but its metrics never show that value"
            )
            yield Disagreement(entity, summary, (change_proof(changes[-1], Site(entity, None, case.scope.incident)),))
