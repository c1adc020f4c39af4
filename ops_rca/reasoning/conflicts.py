"""Places where two sources disagree. They are reported, never settled by picking one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model import checks as spec
from ops_rca.model.finding import Finding
from ops_rca.model.message import Message, said
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.checks import Site, change_proof, evaluate
from ops_rca.reasoning.fullness import fullness
from ops_rca.reasoning.proof import Proof, proof_of
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.episode import is_current
from ops_rca.signals.limits import headroom

_LINES = 5  # fewer may all fall between two samples
_SAMPLES = 10
_RESERVE = 10  # connections that a server may keep back


@dataclass(frozen=True)
class Disagreement:
    entity: str
    message: Message
    proofs: tuple[Proof, ...] = ()


def disagreements(case: Case) -> list[Disagreement]:
    found = []
    if offset := case.seen.clock_offset:
        code = "conflict.clock_ahead" if offset > 0 else "conflict.clock_behind"
        found.append(Disagreement("logs", said(code, hours=max(abs(offset) / 3600, 1))))
    for entity, findings in case.by_entity.items():
        lines = [f for f in findings if f.is_line and f.level >= _LINES and is_current(f, case.scope)]
        for role in dict.fromkeys(finding.role for finding in lines):
            of_role = [finding for finding in lines if finding.role == role]
            # What two observers both log is no stray line, whatever the metrics show.
            if {finding.observer for finding in of_role} == {entity}:
                found += [*_under_its_limit(of_role[0], case), *_unmirrored(of_role[0], case)]
        found += _settings(entity, case)
    return found


def _under_its_limit(finding: Finding, case: Case) -> Iterator[Disagreement]:
    for name, role in case.roles.known.items():
        if role.refusal == finding.role and role.up == "demand" and finding.own:
            room = headroom(name, case.signals(finding.entity), finding.onset.end, case.roles)
            if (
                room
                and room.share < LIMITS.well_below
                and room.limit - room.high > _RESERVE
                and "own" not in role.traits
            ):
                message = said("conflict.room", roles=(finding.role,), what=fullness(room)[0])
                yield Disagreement(finding.entity, message, (proof_of(finding, case),))


def _unmirrored(finding: Finding, case: Case) -> Iterator[Disagreement]:
    entity, roles = finding.entity, case.roles[finding.role].mirrors
    mirrors = [s for s in case.signals(entity) if s.role in roles and port_key(s.port) == port_key(finding.port)]
    moved = any(f.source_kind == "metrics" and f.role in roles and f.entity == entity for f in case.findings)
    if not moved and any((signal.times > finding.onset.end).sum() >= _SAMPLES for signal in mirrors):
        proof = evaluate(spec.Shifted(role=roles), Site(entity, finding.port, finding.onset), case)[0]
        if proof.result == "fails":
            yield Disagreement(
                entity, said("conflict.unmirrored", roles=(finding.role,)), (proof_of(finding, case), proof)
            )


def _settings(entity: str, case: Case) -> Iterator[Disagreement]:
    """The last change record sets a value that the exporter does not show."""
    for role in sorted(case.roles.having("setting")):
        changes = [c for c in case.seen.changes if c.entity == entity and role in case.change_roles(c)]
        if not changes or changes[-1].timestamp < case.scope.window.start:
            continue
        lines = (changes[-1].diff or "").splitlines()
        added = [line for line in lines if line.startswith("+") and role in case.roles.of_setting(line[1:])]
        numbers = re.findall(r"[0-9]+", added[-1]) if added else []
        later = [s for s in case.signals(entity) if s.role == role and s.times[-1] > changes[-1].timestamp + 2 * s.step]
        margin = LIMITS.frame_header if role in case.roles.having("port") else 0
        if numbers and later and not any(abs(s.values - float(numbers[-1])).min() <= margin for s in later):
            proof = change_proof(changes[-1], Site(entity, None, case.scope.incident))
            yield Disagreement(entity, said("conflict.setting", roles=(role,), value=numbers[-1]), (proof,))
