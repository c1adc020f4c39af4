"""An agent run as a list of steps, whatever format it was recorded in."""

from dataclasses import dataclass
from typing import Literal, get_args

Role = Literal["system", "user", "assistant", "tool"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Step:
    """One message. `answers` is the step whose tool call it answers; `cites` are the steps that it declares it used."""

    agent: str
    role: Role
    text: str
    calls: tuple[Call, ...] = ()
    answers: int | None = None
    cites: tuple[int, ...] = ()

    @property
    def content(self) -> str:
        return "\n".join(filter(None, [self.text, *(f"{call.tool}({call.arguments})" for call in self.calls)]))


@dataclass(frozen=True, slots=True)
class Run:
    steps: tuple[Step, ...]
    task: str = ""

    def owner(self, index: int) -> str:
        """The agent that answers for a step. A tool's result belongs to the agent that called for it."""
        step = self.steps[index]
        return step.agent if step.answers is None else self.steps[step.answers].agent
