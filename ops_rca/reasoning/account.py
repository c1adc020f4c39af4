"""What the state of devices or of a cluster says of an incident.

A path that is walked, or an object that is inspected, shows where harm ends with no need for sizes or onsets. It is
handed to the rest of the reasoning as findings and links, so ranking and the six rules apply to it as to any other.
"""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Literal, NamedTuple

from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message
from ops_rca.model.report import Hop
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change

if TYPE_CHECKING:
    from ops_rca.reasoning.harm import Link
    from ops_rca.reasoning.proof import Proof

_PLAIN = 8.0  # the severity of a state: it is so, or it is not


class Repair(NamedTuple):
    kind: str
    operation: Message  # with the commands that do it
    verify: Message
    look: str | None = None  # a command that only reads


class Question(NamedTuple):
    """Something that is not known, and how to find it out."""

    entity: str | None
    summary: Message
    next_step: Message


class Dismissal(NamedTuple):
    """Something that looks guilty and is not."""

    entity: str
    reason: Message
    proofs: tuple["Proof", ...] = ()


@dataclass(frozen=True, eq=False)
class Defect:
    """What is wrong at one entity, and could come from nowhere else."""

    finding: Stated
    mechanism: str | None  # its name in the catalogue
    proofs: list["Proof"] = field(default_factory=list)  # what else shows its part: lines, Events, counters
    change: Change | None = None  # whose content made it
    repairs: list[Repair] = field(default_factory=list)
    hops: list[Hop] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)  # any of these keeps it from being confirmed
    is_one_of_several: bool = False  # the data fits others as well, so it is not even suspected


@dataclass(frozen=True)
class Account:
    defects: list[Defect] = field(default_factory=list)  # at most one for an entity, the likeliest first
    links: list["Link"] = field(default_factory=list)  # from whatever suffers, towards a defect
    harms: list[Finding] = field(default_factory=list)  # states that are effects
    symptoms: list[Finding] = field(default_factory=list)  # what measures the harm that was asked about
    set_aside: list[Finding] = field(default_factory=list)  # findings of the case that it shows to be harmless
    facts: list[Finding] = field(default_factory=list)  # worth knowing, though on no chain
    dismissals: list[Dismissal] = field(default_factory=list)
    health: list["Proof"] = field(default_factory=list)  # shows that what was asked about works
    questions: list[Question] = field(default_factory=list)
    last_questions: list[Question] = field(default_factory=list)  # asked only if nothing else finds a cause
    unread: list[str] = field(default_factory=list)  # entities whose telemetry it needs
    notes: list[Message] = field(default_factory=list)

    def __add__(self, other: "Account") -> "Account":
        return Account(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))

    def __bool__(self) -> bool:
        return any(getattr(self, part.name) for part in fields(self))

    def defect_at(self, entity: str) -> Defect | None:
        return next((defect for defect in self.defects if defect.finding.entity == entity), None)


def stated(
    role: Literal["defect", "unavailable"],
    entity: str,
    gist: Message,
    message: Message,
    query: str,
    onset: Window,
    *,
    port: str | None = None,
    samples: tuple[str, ...] = (),
    read_from: Literal["state", "metrics", "logs"] = "state",
    severity: float = _PLAIN,
) -> Stated:
    """A `defect` is a cause, and `unavailable` a harm. `query` is the command that shows it."""
    is_defect = role == "defect"
    return Stated(
        signal=f"{gist.code}:{port or ''}",
        entity=entity,
        observer=entity,
        source_kind="state",
        kind="state",
        role=role,
        direction="up",
        flow="fault" if is_defect else "trouble",
        nature="fault" if is_defect else "failure",
        name=query,
        port=port,
        onset=onset,
        baseline=0,
        level=1,
        severity=severity,
        significant=True,
        own=is_defect,
        gist=gist,
        message=message,
        samples=samples,
        read_from=read_from,
    )
