"""The world of a replay: rulings, readings, the clock and model replies all come from the journal."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.reader import Journal, reading
from ops_rca.agent.recorded import NotRecordedError
from ops_rca.agent.run import Clock
from ops_rca.agent.settings import Tool
from ops_rca.agent.state import LoopState, Ruling
from ops_rca_connectors.reading import Reading

ENVELOPE = ("type", "at", "round")


class ReplayWorld:
    def __init__(self, journal: Journal) -> None:
        self.unanswered = 0  # queries that the recorded run did not ask, as when the engine has changed since
        self._readings = journal.readings
        with reading(journal.folder / files.SETUP):
            self._tools = {name: Tool.model_validate(tool) for name, tool in journal.setup.tools.items()}
        with reading(journal.folder / files.EVENTS):
            self._rulings = {event["key"]: Ruling(**_content(event)) for event in journal.events_of("ruling")}
            self._clocks = deque(Clock(**_content(event)) for event in journal.events_of("clock"))
        self._calls: defaultdict[str, deque[Any]] = defaultdict(deque)
        for event in journal.events_of("call"):
            self._calls[event["call"]].append(event["reply"])
        self._rounds = max((event["round"] for event in journal.events), default=0)

    @property
    def tools(self) -> Mapping[str, Tool]:
        return self._tools

    def rule(self, state: LoopState) -> list[Ruling]:
        keys = [planned.query.key for planned in state.planned]
        if state.spent.rounds > 2 * self._rounds:
            return [Ruling(key=key, outcome="over_budget", reason="the journal holds no more rounds") for key in keys]
        return [self._rulings.get(key) or Ruling(key=key, outcome="allowed") for key in keys]

    def read(self, state: LoopState) -> list[Reading]:
        queries = [planned.query for planned in state.planned]
        self.unanswered += sum(query.key not in self._readings for query in queries)
        return [
            self._readings.get(query.key)
            or Reading.lacking(query, "journal", "failed", "the recorded run did not ask this")
            for query in queries
        ]

    def clock(self) -> Clock:
        return self._clocks.popleft() if len(self._clocks) > 1 else next(iter(self._clocks), Clock())

    def call(self, kind: str, request: Any, perform: Callable[[Any], Any]) -> tuple[Any, Any]:
        if not self._calls[kind]:
            raise NotRecordedError(f"the recorded run made no further {kind} call")
        return request, self._calls[kind].popleft()


def _content(event: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in event.items() if name not in ENVELOPE}
