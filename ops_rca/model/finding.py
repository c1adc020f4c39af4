"""What the data shows, before anything is said about causes."""

from typing import Literal, Self

from pydantic import InstanceOf

from ops_rca.model.figure import Figure
from ops_rca.model.message import Message
from ops_rca_connectors.query import Frozen, Window

Direction = Literal["up", "down"]
# How a role takes part in a causal chain; the top of knowledge/roles.yaml explains each.
Flow = Literal["fault", "resource", "trouble", "retry", "load", "spill", "demand", "queue", "quiet", "other"]
Harm = Literal["failure", "delay", "backlog", "loss", "stall"]
# What the reasoning knows of a finding in place of its role: the kind of harm, or else its flow.
Nature = Literal[Harm, "fault", "resource", "retry", "load", "spill", "demand", "quiet", "other"]
# What an observer says of something that it uses.
Saying = Literal["unreachable", "timeout", "unresolved", "failed", "denied"]
HARMS: tuple[Nature, ...] = ("failure", "delay", "backlog", "loss", "stall")


class Scope(Frozen):
    """The time that is read, and which of it is quiet."""

    window: Window
    noticed: float
    calm_share: float = 0.6  # of the quiet time, how much is taken to be free of the causes too
    onset: float | None = None  # of the episode, once it is found
    earlier: tuple[Window, ...] = ()  # episodes that were over before this one

    @property
    def incident(self) -> Window:
        return Window(start=self.noticed, end=self.window.end)

    @property
    def began(self) -> float:
        return self.noticed if self.onset is None else min(self.onset, self.noticed)

    @property
    def grace(self) -> float:
        """An alert fires some time after what it is about."""
        return min(max((self.window.end - self.noticed) / 2, 15.0), 300.0)


class Finding(Frozen):
    """A shift of a series or log template, a state that needs no baseline, or a log event."""

    signal: str  # the key of the series or template
    entity: str  # whom it is about
    observer: str  # whose telemetry it is
    source_kind: Literal["metrics", "logs", "state", "traces"]
    kind: Literal["shift", "new", "surge", "silent", "slower", "vanished", "state"]
    role: str
    tags: tuple[str, ...] = ()  # every role that a log line has
    direction: Direction
    flow: Flow
    nature: Nature = "other"
    name: str  # of the series; for a template, a line, down to the part that gives the cause
    port: str | None = None
    onset: Window
    ended: float | None = None
    baseline: float  # for a template, its lines in quiet time
    level: float
    unit: str = ""
    severity: float  # its size in doublings, from 0 to 8, reduced if it did not last
    significant: bool  # it moved, and by enough to matter; a weaker finding can order leads, and nothing more
    seconds: float | None = None  # added to a request or a job
    rate: float | None = None  # failures, or lines, added each second
    share: float | None = None  # of the requests, how many more fail
    limit: float | None = None  # that a state has reached
    chronic: bool = False  # it is as old as the data, so it has no onset
    own: bool = False  # nothing that the entity uses could cause it
    guessed: bool = False  # its role comes from the words in a series' name, and from no pack or role file
    says: Saying | None = None
    other: str | None = None  # a second party that could as well be at fault, such as the one that turned it away
    figures: tuple[Figure, ...] = ()  # the numbers that a report quotes of it

    @property
    def id(self) -> str:
        return f"{self.signal}:{self.role}:{self.direction}:{self.kind}:{self.entity}"

    @property
    def is_testimony(self) -> bool:
        return self.observer != self.entity

    @property
    def is_line(self) -> bool:
        return self.source_kind == "logs" and self.kind not in ("silent", "slower")

    def figure(self, name: str) -> Figure | None:
        return next((one for one in self.figures if one.name == name), None)

    def has_role(self, roles: tuple[str, ...]) -> bool:
        return self.role in roles or any(tag in roles for tag in self.tags)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Stated(Finding):
    """A finding that has no series or template behind it, and so carries its own words. `name` is its query."""

    gist: InstanceOf[Message]
    message: InstanceOf[Message]
    samples: tuple[str, ...] = ()
    read_from: Literal["state", "metrics", "logs", "traces"] = "state"
    link: str | None = None
    drawn: tuple[str, ...] = ()  # series that show it
    witness: str | None = None  # who reported it, if another
    is_undated: bool = False  # nothing says since when; its onset is only when the incident was noticed


def is_dated(finding: Finding) -> bool:
    return not (isinstance(finding, Stated) and finding.is_undated)


class Hole(Frozen):
    """Telemetry that should be there and is not."""

    entity: str
    source_kind: Literal["metrics", "logs"]
    window: Window
    reason: Literal["scrape_fails", "metrics_stop", "frozen", "logs_stop"]
