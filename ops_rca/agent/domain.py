"""What the loop needs to know about one kind of failure."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

from ops_rca.agent.state import LoopState, PlannedQuery
from ops_rca.model.report import Report
from ops_rca_connectors.reading import Reading

State = TypeVar("State", bound=LoopState)
Update = dict[str, Any]
# Keyed by the planned query's key, in the order planned. Every planned query gets a reading, a refused one too.
Readings = Mapping[str, Reading]


class Domain(Protocol[State]):
    """Each method is a function of the state and the readings alone, so a run can be resumed and replayed."""

    @property
    def state_type(self) -> type[State]: ...

    def scope(self, state: State, readings: Readings) -> Update: ...

    def plan(self, state: State, readings: Readings) -> list[PlannedQuery]: ...

    def judge(self, state: State, readings: Readings) -> Update: ...

    def hypothesize(self, state: State, readings: Readings) -> Update: ...

    def challenge(self, state: State, readings: Readings) -> Update: ...

    def report(self, state: State, readings: Readings) -> Report: ...
