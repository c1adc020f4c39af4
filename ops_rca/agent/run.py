"""What the nodes share at run time, outside the state: the readings, the way to the sources, and the record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ops_rca.agent.domain import Domain
from ops_rca.agent.settings import Tool
from ops_rca.agent.state import LoopState, Ruling
from ops_rca_connectors.query import Frozen
from ops_rca_connectors.reading import Reading

Progress = Callable[[str], None]


class Clock(Frozen):
    seconds: float = 0
    spent_budget: str | None = None


class World(Protocol):
    """Everything a run learns from outside. A live run asks the sources; a replay asks the journal."""

    @property
    def tools(self) -> Mapping[str, Tool]: ...

    def rule(self, state: LoopState) -> list[Ruling]:
        """A ruling on each planned query. It has no side effects."""

    def read(self, state: LoopState) -> list[Reading]:
        """A redacted reading for each planned query, whatever its ruling."""

    def clock(self) -> Clock: ...

    def call(self, kind: str, request: Any, perform: Callable[[Any], Any]) -> tuple[Any, Any]:
        """The request as it was sent, and the reply."""


class Recorder:
    """Where a run writes down what it does. This one keeps nothing."""

    def begin_round(self, number: int) -> None:
        pass

    def event(self, kind: str, **fields: Any) -> None:
        pass

    def readings(self, readings: Sequence[Reading]) -> None:
        pass

    def flush(self) -> None:
        pass


@dataclass
class Run:
    domain: Domain[Any]
    world: World
    recorder: Recorder = field(default_factory=Recorder)
    progress: Progress = lambda _: None
    store: dict[str, Reading] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)

    def show(self, line: str) -> None:
        """Report progress, each line once."""
        if line not in self.shown:
            self.shown.add(line)
            self.progress(line)
