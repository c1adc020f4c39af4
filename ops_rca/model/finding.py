"""What the data shows, before anything is said about causes."""

from typing import Literal

from connectors.query import Frozen, Window

Direction = Literal["up", "down"]
# How a finding takes part in a causal chain; docs/mechanisms.md has the table.
Flow = Literal["fault", "resource", "trouble", "retry", "load", "spill", "demand", "queue", "quiet", "other"]


class Scope(Frozen):
    """The time that is read. The onset is looked for on both sides of `noticed`."""

    window: Window
    noticed: float
    calm_share: float = 0.6  # of the time before `noticed`, how much is taken to be free of the incident

    @property
    def incident(self) -> Window:
        return Window(start=self.noticed, end=self.window.end)


class Finding(Frozen):
    """One series or log template that left its baseline."""

    signal: str  # the key of the series or template
    entity: str  # whom it is about
    observer: str  # whose telemetry it is; a caller can measure its callee
    source_kind: Literal["metrics", "logs"]
    kind: Literal["shift", "new", "surge", "silent", "vanished"]
    role: str
    tags: tuple[str, ...] = ()  # every role that a log line has
    direction: Direction
    flow: Flow
    name: str
    port: str | None = None
    onset: Window
    ended: float | None = None
    baseline: float
    level: float
    unit: str = ""
    severity: float  # about log2 of the effect in units of noise, reduced if it did not last
    significant: bool  # a weaker finding can order leads, and nothing more

    @property
    def id(self) -> str:
        return f"{self.signal}:{self.role}:{self.direction}"

    def has_role(self, roles: tuple[str, ...]) -> bool:
        return self.role in roles or any(tag in roles for tag in self.tags)


class Hole(Frozen):
    """Telemetry that should be there and is not."""

    entity: str
    source_kind: Literal["metrics", "logs"]
    window: Window | None  # None: there is none at all
    reason: str
