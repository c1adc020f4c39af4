"""A change needs a tie. Being recent is none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING

from ops_rca.knowledge.roles import COSMETIC
from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.topology import port_key
from ops_rca.signals.lifetimes import DIMENSIONS
from ops_rca.signals.lines import addresses_in
from ops_rca_connectors.reading import Change
from ops_rca_connectors.templates import PORT_NAME

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

_PORT = re.compile(rf"(?<![\w-]){PORT_NAME}(?![\w/])", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z_]\w{3,}|\d{4,}")
# In an error, these are names from the program and not its prose.
_NAME = re.compile(r"""(?<=["'`\[])\w{4,}(?=["'`\]])|\b[A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*)|(?<=[:=])\d{4,5}\b""")
_UNDOING = re.compile(r"(?i)\b(revert|roll(ed|ing)? ?back|undo)")
_DIFF_CHARS = 20_000


class Strength(IntEnum):
    TIMING = 1  # the entity's own harm or demand begins with it
    CONTENT = 2  # it names what the findings show
    REPLICAS = 3  # only the replicas that have it are sick
    UNDONE = 4  # undoing it ended the harm


@dataclass(frozen=True)
class Tie:
    change: Change
    strength: Strength
    is_timely: bool
    matches: int = 0  # how much of its content the findings show

    @property
    def rank(self) -> tuple[int, int, bool]:
        return self.strength, self.matches, self.is_timely


def ties(entity: str, findings: Sequence[Finding], case: "Case", settings: Collection[str] = ()) -> list[Tie]:
    """The entity's changes that something ties to these findings, the best tied first and then the latest."""
    changes = [change for change in case.seen.changes if change.entity == entity]
    if not changes or not findings:
        return []
    gravest = max(finding.severity for finding in findings)
    first = min((f for f in findings if f.severity >= gravest * LIMITS.weak), key=lambda finding: finding.onset.end)
    shown = {*settings, *(s for f in findings for role in (f.role, *f.tags) for s in case.roles[role].settings)}
    names = {name.casefold() for f in findings if f.is_line for name in _NAME.findall(f.name)}
    unresolved = (host for f in findings if f.says == "unresolved" for host, _ in addresses_in(f.name))
    names |= {word for host in unresolved for word in _WORD.findall(host.casefold().partition(".")[0])}
    port = next((finding.port for finding in findings if finding.port), None)
    latest = first.onset.end + min(max(first.onset.length, 1), LIMITS.slack)
    found = []
    for change in changes:
        roles = case.change_roles(change)
        if (
            (change.timestamp > latest and not first.chronic)
            or roles == COSMETIC
            or not touches_port(change, port, case)
        ):
            continue
        undoing = next((later for later in changes if _undoes(later, change)), None)
        is_timely = not first.chronic and _begins_with(change, first, case)
        matches = len(shown.intersection(roles)) + 2 * len(names & _edited_words(change.diff or ""))
        if undoing and undoing.timestamp > latest:
            ended = [
                f.ended for f in findings if f.ended and 0 <= f.ended - undoing.timestamp + LIMITS.slack <= LIMITS.skew
            ]
            if len(ended) > len(findings) * LIMITS.most:
                found.append(Tie(change, Strength.UNDONE, is_timely, matches))
        elif undoing or (not is_timely and any(_undoes(change, earlier) for earlier in changes)):
            continue  # it was taken back before the episode, or is what took one back
        elif _marks_the_sick_replicas(change, findings, case):
            found.append(Tie(change, Strength.REPLICAS, is_timely, matches))
        elif matches or is_timely:
            found.append(Tie(change, Strength.CONTENT if matches else Strength.TIMING, is_timely, matches))
    return sorted(found, key=lambda tie: (tie.rank, tie.change.timestamp), reverse=True)


def best_tie(found: Sequence[Tie]) -> Tie | None:
    """The one change to undo; none, where several have timing alone."""
    if not found or (found[0].strength == Strength.TIMING and found[1:]):
        return None
    return found[0]


def strongest_tie(entity: str, findings: Sequence[Finding], case: "Case") -> int:
    """How well any recent change is tied; a restart that the harm begins with shows one that nobody recorded."""
    recent = [tie.strength for tie in ties(entity, findings, case) if tie.is_timely]
    onset = findings[0].onset
    restarted = any(
        f.entity == entity and onset.start - LIMITS.change_lead <= f.onset.end and f.onset.start <= onset.end
        for f in case.restarts
    )
    return max([*recent, Strength.TIMING if restarted else 0])


def _begins_with(change: Change, first: Finding, case: "Case") -> bool:
    """A change takes effect when its entity restarts, and shows within a few samples of that."""
    restarts = [
        f.onset.end
        for f in case.restarts
        if f.entity == change.entity
        and change.timestamp <= f.onset.end <= min(change.timestamp + LIMITS.rollout, first.onset.end)
        and not any(
            c.entity == change.entity and change.timestamp < c.timestamp <= f.onset.end for c in case.seen.changes
        )
    ]
    step = min((signal.step for signal in case.signals(change.entity) if signal.step), default=0)
    allowed = min(max(LIMITS.change_lead, LIMITS.change_lead_steps * step), LIMITS.rollout)
    return first.onset.start - max([change.timestamp, *restarts]) <= allowed


def _marks_the_sick_replicas(change: Change, findings: Sequence[Finding], case: "Case") -> bool:
    sick = [case.signal_by_key[f.signal] for f in findings if f.source_kind == "metrics" and not f.is_testimony]
    added = edited_lines(change.diff or "")[1]
    text = " ".join([change.summary, *added])
    for key in DIMENSIONS:
        values = {signal.labels[key] for signal in sick if key in signal.labels}
        live = {s.labels.get(key) for s in case.signals(change.entity) if s.times[-1] >= case.scope.noticed} - {None}
        if values and values < live and all(len(value) > 2 and value in text for value in values):
            return True
    return False


def is_undone(change: Change, changes: Sequence[Change]) -> bool:
    return any(_undoes(later, change) for later in changes)


def _undoes(later: Change, earlier: Change) -> bool:
    if later.timestamp <= earlier.timestamp:
        return False
    removed, added = edited_lines(earlier.diff or "")
    is_reverse = bool(removed or added) and edited_lines(later.diff or "") == (added, removed)
    return is_reverse or bool(_UNDOING.match(later.summary) and earlier.summary and earlier.summary in later.summary)


@lru_cache(maxsize=4096)
def edited_lines(diff: str) -> tuple[frozenset[str], frozenset[str]]:
    lines = [line for line in diff[:_DIFF_CHARS].splitlines() if line[:3] not in ("+++", "---")]
    removed, added = (frozenset(line[1:].strip() for line in lines if line[:1] == sign) for sign in "-+")
    return removed, added


def _edited_words(diff: str) -> set[str]:
    """The words that an edit adds or takes away. What only moves, as in a refactoring, is not among them."""
    removed, added = (Counter(_WORD.findall(" ".join(lines).casefold())) for lines in edited_lines(diff))
    return removed.keys() ^ added.keys()


def touches_port(change: Change, port: str | None, case: "Case") -> bool:
    """False for a change that names only other ports, or only ports off the path."""
    named = _PORT.findall(f"{change.summary}\n{(change.diff or '')[:_DIFF_CHARS]}")
    if not named or change.entity not in case.declared.ports:
        return True
    ours = [name for name in named if case.ports.on_path(change.entity, name)[0] != "fails"]
    # What is set on one port, such as a filter, may show on another.
    return bool(ours) and (not port or port_key(port) in map(port_key, ours) or bool(case.change_roles(change)))
