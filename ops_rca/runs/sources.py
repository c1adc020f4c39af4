"""The run and its re-runs as connectors, so that the guard, redaction and the journal apply to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ops_rca.agent.settings import Tool
from ops_rca.runs.dependencies import build_dependencies
from ops_rca.runs.run import ROLES, Call, Run, Step
from ops_rca.runs.signs import find_signs
from ops_rca_connectors.query import Query, SourceKind, ToolCall, Window
from ops_rca_connectors.reading import LogLine, Reading

# `rerun(step, correction)` keeps the steps before `step`, runs that step again (or puts `correction` in place of its
# text) and goes on to the end. It returns whether the task now succeeds, or None if it cannot start there.
Rerun = Callable[[int, str | None], bool | None]

ATTEMPTS = ("1", "2", "3")
READ, RERUN = "read_run", "rerun"
TOOLS = {
    READ: Tool(description="Read the recorded steps of the agent run", risk="low"),
    RERUN: Tool(
        description="Run the agents again from a step",
        risk="low",  # handing over the callback is the consent
        arguments={"mode": ("again", "corrected"), "attempt": ATTEMPTS},
    ),
}
_TASK = -1


def read_query(steps: int) -> ToolCall:
    return ToolCall(tool=READ, of="trace", window=Window(start=_TASK, end=steps - 1))


def rerun_query(step: int, mode: str, attempt: str) -> ToolCall:
    arguments = (("mode", mode), ("attempt", attempt))
    return ToolCall(tool=RERUN, of="trace", window=Window(start=step, end=step), arguments=arguments)


@dataclass(frozen=True)
class RunSource:
    """A line for each step, timed by its index, then a line for each of its calls and references."""

    run: Run
    name: str = READ
    kind: SourceKind = "trace"
    local: bool = True

    def read(self, query: Query) -> Reading:
        lines = tuple(line for line in self._lines() if query.window.start <= line.timestamp <= query.window.end)
        return Reading(query=query, source=self.name, status="complete", lines=lines)

    def _lines(self) -> Iterator[LogLine]:
        yield LogLine(timestamp=_TASK, entity="user", level="task", message=self.run.task)
        for index, step in enumerate(self.run.steps):
            yield LogLine(timestamp=index, entity=step.agent, level=step.role, message=step.text)
            for call in step.calls:
                yield LogLine(timestamp=index, entity=call.tool, level="call", message=call.arguments)
            for level, others in (("answers", [] if step.answers is None else [step.answers]), ("cites", step.cites)):
                for other in others:
                    yield LogLine(timestamp=index, entity=step.agent, level=level, message=str(other))


def run_from(reading: Reading) -> Run:
    task, steps = "", list[Step]()
    for line in reading.lines:
        if line.level == "task":
            task = line.message
        elif line.level == "call":
            steps[-1] = replace(steps[-1], calls=(*steps[-1].calls, Call(line.entity, line.message)))
        elif line.level == "answers":
            steps[-1] = replace(steps[-1], answers=int(line.message))
        elif line.level == "cites":
            steps[-1] = replace(steps[-1], cites=(*steps[-1].cites, int(line.message)))
        else:
            steps.append(Step(line.entity, next(role for role in ROLES if role == line.level), line.message))
    return Run(tuple(steps), task)


@dataclass(frozen=True)
class RerunSource:
    run: Run
    rerun: Rerun
    name: str = RERUN
    kind: SourceKind = "trace"
    local: bool = True  # one at a time, and never abandoned halfway

    @cached_property
    def _corrections(self) -> dict[int, str]:
        # From the run as it was recorded: the domain has only the redacted text, which the agents must not be given.
        signs = find_signs(build_dependencies(self.run))
        return {sign.step: sign.correction for sign in reversed(signs) if sign.correction}

    def read(self, query: Query) -> Reading:
        assert isinstance(query, ToolCall)
        step, corrected = int(query.window.start), ("mode", "corrected") in query.arguments
        correction = self._corrections.get(step) if corrected else None
        outcome = None if corrected and not correction else self.rerun(step, correction)
        if outcome is None:
            return Reading.lacking(query, self.name, "blind", f"the run cannot be restarted at step {step}")
        line = LogLine(timestamp=step, entity=self.run.owner(step), message="succeeded" if outcome else "failed")
        return Reading(query=query, source=self.name, status="complete", lines=(line,))
