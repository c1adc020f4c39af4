"""Declared tools: when they are called, how a command is run, and how the report quotes them."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ops_rca.agent import guard
from ops_rca.agent.domain import Readings
from ops_rca.agent.run import Run
from ops_rca.agent.settings import Tool
from ops_rca.agent.state import LoopState, PlannedQuery
from ops_rca_connectors.query import Query, SourceKind, ToolCall, Window
from ops_rca_connectors.reading import LogLine, Reading

MAX_OUTPUT_LINES = 200
QUOTED_LINES = 5
QUOTED_CHARS = 600


def label(call: ToolCall) -> str:
    return f"{call.tool} on {', '.join(call.entities)}" if call.entities else call.tool


def calls_due(state: LoopState, run: Run) -> list[PlannedQuery]:
    """Once the search is over, each declared tool is called once on the leading suspect."""
    called = {reading.query.tool for reading in run.store.values() if isinstance(reading.query, ToolCall)}
    unused = {name: tool for name, tool in run.world.tools.items() if name not in called}
    if not unused:
        return []
    report = run.domain.report(state, run.store)
    suspect = next((one.entity for one in report.candidates if one.status in ("confirmed", "open")), None)
    if suspect is None or report.incident is None:
        return []
    window = Window(start=report.incident.start.timestamp(), end=report.incident.end.timestamp())
    return [
        PlannedQuery(
            query=ToolCall(
                window=window,
                tool=name,
                entities=(suspect,),
                arguments=tuple((argument, values[0]) for argument, values in tool.arguments.items()),
            ),
            purpose=f"run {name} on {suspect}",
            expected=tool.description or "a direct look at the suspect",
            reason=f"{suspect} is the leading suspect",
        )
        for name, tool in unused.items()
        if (tool.when == "always" or report.verdict != "confirmed")
        and any(fnmatchcase(suspect, pattern) for pattern in tool.entities)
    ]


def results(readings: Readings) -> Iterator[str]:
    """A note for each tool that was run. No check has judged its output, so it is quoted and not evidence."""
    for reading in readings.values():
        if not isinstance(reading.query, ToolCall) or reading.source == guard.SOURCE:
            continue
        if reading.query.of == "trace":  # a step of an agent run, which its own domain judges
            continue
        if reading.status in ("failed", "blind"):
            yield f"{label(reading.query)} failed: {'; '.join(gap.reason for gap in reading.gaps)}"
            continue
        said = [line.message for line in reading.lines[-QUOTED_LINES:]]
        said += [f"{one.metric} = {one.values[-1]:g}" for one in reading.series[:QUOTED_LINES] if len(one.values)]
        yield f"{label(reading.query)} answered (quoted, not checked): {' | '.join(said)[:QUOTED_CHARS] or 'nothing'}"


def command_line(tool: Tool, call: ToolCall) -> list[str]:
    values = {"entity": next(iter(call.entities), ""), **dict(call.arguments)}
    words = list(tool.command)
    for name, value in values.items():
        words = [word.replace(f"{{{name}}}", value) for word in words]
    return words


@dataclass(frozen=True)
class CommandTool:
    """A connector that answers a `ToolCall` with the output of the declared command."""

    name: str
    tool: Tool
    seconds: float
    kind: SourceKind = "logs"

    def read(self, query: Query) -> Reading:
        assert isinstance(query, ToolCall)
        try:
            done = subprocess.run(
                command_line(self.tool, query),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=self.seconds,
            )
        except subprocess.TimeoutExpired:
            return Reading.lacking(query, self.name, "failed", f"did not finish within {self.seconds:g} s")
        except OSError as error:
            return Reading.lacking(query, self.name, "failed", f"cannot run {self.tool.command[0]}: {error.strerror}")
        output = [line for line in done.stdout.decode(errors="replace").splitlines() if line.strip()]
        if done.returncode:
            output.append(f"exit status {done.returncode}")
        entity, now = next(iter(query.entities), self.name), time.time()
        lines = tuple(LogLine(timestamp=now, entity=entity, message=line) for line in output[-MAX_OUTPUT_LINES:])
        return Reading(query=query, source=self.name, status="complete" if lines else "empty", lines=lines)
