"""The world of a real run: sources behind the guard and the budgets, and redaction on the way in."""

import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ops_rca.agent import guard, tools
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Clock
from ops_rca.agent.settings import GuardPolicy, LoopSettings, Tool
from ops_rca.agent.state import LoopState, PlannedQuery, Ruling
from ops_rca_connectors.base import Connector
from ops_rca_connectors.query import Frozen, Query, Series, SourceKind, ToolCall
from ops_rca_connectors.reading import Reading
from ops_rca_connectors.router import Router, is_local

READING_SHARE = 0.8  # of the time budget; the rest is for starting up, judging and reporting


class Approval(Frozen):
    """A high-risk call that waits for a person."""

    key: str
    call: str
    command: str  # empty for a plug-in
    description: str
    reason: str


class ApprovalReply(Frozen):
    approved: bool
    by: str
    calls: tuple[Approval, ...]  # as they were shown to that person


@dataclass(frozen=True)
class _Barred:
    """Stands in for a connector that would search indices that are not permitted."""

    name: str
    kind: SourceKind
    reason: str
    local: bool = True

    def read(self, query: Query) -> Reading:
        return Reading.lacking(query, self.name, "failed", self.reason)


class LiveWorld:
    def __init__(
        self,
        connectors: Sequence[Connector],
        settings: LoopSettings,
        *,
        can_ask: bool = False,
        seconds_before: float = 0,
        redactor: Redactor | None = None,
    ) -> None:
        self._policy, self._budget = settings.guard, settings.budget
        self._redactor = redactor or Redactor.of(settings)
        self._can_ask = can_ask
        self._started = time.monotonic() - seconds_before
        self._live_series = 0
        commands = [
            # Shorter than the router's wait, so that the command is ended and not just abandoned.
            tools.CommandTool(name, tool, self._budget.source_seconds * 0.9)
            for name, tool in self.tools.items()
            if tool.command
        ]
        sources = [_screened(connector, self._policy) for connector in connectors]
        self._router = Router(
            [source for source in sources if source.name not in self.tools],
            seconds=self._budget.seconds * READING_SHARE,
            source_seconds=self._budget.source_seconds,
            concurrency=self._budget.concurrency,
        )
        plug_ins = [one for one in sources if one.name in self.tools and not self.tools[one.name].command]
        self._tool_router = Router([*commands, *plug_ins], source_seconds=self._budget.source_seconds)

    @property
    def tools(self) -> Mapping[str, Tool]:
        return self._policy.tools

    def rule(self, state: LoopState) -> list[Ruling]:
        rulings, queries = [], state.spent.queries
        for planned in state.planned:
            ruling = guard.rule_on(planned.query, self._policy, live=self._is_live(planned.query))
            if ruling.outcome != "refused":
                if spent := self._spent_budget(planned.query, state.spent.rounds, queries):
                    ruling = Ruling(key=ruling.key, outcome="over_budget", reason=spent)
                queries += 1
            rulings.append(ruling)
        return self._with_approvals(state.planned, rulings)

    def read(self, state: LoopState) -> list[Reading]:
        pairs = list(zip(state.planned, state.rulings, strict=True))
        asked = {r.key: r.narrowed or p.query for p, r in pairs if r.outcome in ("allowed", "narrowed")}
        calls: dict[str, Query] = {key: query for key, query in asked.items() if isinstance(query, ToolCall)}
        real = self._redactor.as_sources_know_it
        reads = {key: real(query) for key, query in asked.items() if key not in calls}
        answers = dict(zip(reads, self._router.read_all(list(reads.values())), strict=True))
        answers.update(zip(calls, self._tool_router.read_all(list(calls.values())), strict=True))
        readings = []
        for planned, ruling in pairs:
            if (answer := answers.get(ruling.key)) is None:
                reading = Reading.lacking(planned.query, guard.SOURCE, "failed", f"not asked: {ruling.reason}")
            else:
                self._live_series += len(answer.series) if self._is_live(planned.query) else 0
                reading = guard.without_forbidden(guard.as_planned(answer, real(planned.query), ruling), self._policy)
            readings.append(self._redactor.reading(reading).model_copy(update={"query": planned.query}))
        return readings

    def clock(self) -> Clock:
        return Clock(seconds=round(time.monotonic() - self._started, 2), spent_budget=self._spent_time())

    def call(self, kind: str, request: Any, perform: Callable[[Any], Any]) -> tuple[Any, Any]:
        began, sent = time.monotonic(), self._redactor.data(request)
        try:
            return sent, self._redactor.data(perform(sent))
        finally:
            self._router.extend(time.monotonic() - began)  # a model has a time budget of its own

    def _is_live(self, query: Query) -> bool:
        return not all(map(is_local, self._router.connectors_for(query)))

    def _spent_time(self) -> str | None:
        return f"the time budget of {self._budget.seconds:g} s is spent" if self._router.out_of_time else None

    def _spent_budget(self, query: Query, rounds: int, queries: int) -> str | None:
        budget = self._budget
        if rounds > budget.rounds:
            return f"the budget of {budget.rounds} rounds is spent"
        if queries >= budget.queries:
            return f"the budget of {budget.queries} queries is spent"
        if not self._is_live(query):
            return None
        if isinstance(query, Series) and self._live_series >= budget.series:
            return f"the budget of {budget.series} series is spent"
        return self._spent_time()

    def _with_approvals(self, planned: Sequence[PlannedQuery], rulings: list[Ruling]) -> list[Ruling]:
        waiting = {
            ruling.key: self._approval(one, one.query)
            for one, ruling in zip(planned, rulings, strict=True)
            if ruling.outcome == "needs_approval" and isinstance(one.query, ToolCall)
        }
        answer = None
        if waiting and self._can_ask:
            from langgraph.types import interrupt

            answer = ApprovalReply.model_validate(interrupt([approval.model_dump() for approval in waiting.values()]))
        return [_decided(waiting[ruling.key], answer) if ruling.key in waiting else ruling for ruling in rulings]

    def _approval(self, planned: PlannedQuery, call: ToolCall) -> Approval:
        tool = self.tools[call.tool]
        return Approval(
            key=call.key,
            call=tools.label(call),
            command=self._redactor.text(shlex.join(tools.command_line(tool, call))),
            description=tool.description,
            reason=planned.reason,
        )


def _decided(approval: Approval, answer: ApprovalReply | None) -> Ruling:
    if answer is None:
        reason = "it is high-risk and there was nobody to ask"
    elif not answer.approved:
        reason = f"{answer.by} denied it"
    elif approval not in answer.calls:
        reason = "its declaration changed after approval was asked for"
    else:
        return Ruling(key=approval.key, outcome="allowed", reason=f"{answer.by} approved it")
    return Ruling(key=approval.key, outcome="refused", reason=reason)


def _screened(connector: Connector, policy: GuardPolicy) -> Connector:
    if indices := guard.forbidden_indices(policy, connector):
        return _Barred(connector.name, connector.kind, f"the guard does not permit the index {', '.join(indices)}")
    return connector
