"""Run a workflow as a LangGraph graph. The agents are scripted, and know only what earlier messages say."""

import json
import operator
import random
import re
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypedDict

import networkx as nx
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from ops_rca_scenarios.agents.workflows import Workflow

Message = dict[str, Any]
TODAY, LONG_AGO = "2025-03-14", "2024-06-02"
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ASIDES = ("I assume the units are unchanged.", "I cannot see older records.", "This took 135 ms.", "Over to you.")


class Conversation(TypedDict):
    messages: Annotated[list[Message], operator.add]


@dataclass(frozen=True)
class Stage:
    agent: str
    gives: tuple[str, ...]
    needs: tuple[str, ...] = ()
    operation: str = ""


@dataclass(frozen=True)
class Fault:
    """`agent` gets `figure` wrong in the way that `kind` names."""

    kind: str  # stale, silent, empty, misreport, conflict or removal
    agent: str
    figure: str


def _stage(line: str) -> Stage:
    agent, rest = line.split(": ")
    parts = rest.split()
    return Stage(agent, (parts[0],), (parts[2], parts[4]), parts[3]) if "=" in parts else Stage(agent, tuple(parts))


def _read(figure: str, text: str) -> int | None:
    found = re.findall(rf"(?i)(?<!/){figure.replace('_', '[ _]?')}\D{{1,30}}?(-?\d[\d,]*)", text)
    return int(found[-1].replace(",", "")) if found else None


@dataclass
class Team:
    """One task. Faults strike the first time that a step runs, so running it again is a real counterfactual."""

    workflow: Workflow
    seed: int
    faults: list[Fault] = field(default_factory=list)

    def __post_init__(self) -> None:
        chance = random.Random(self.seed)
        stages = [_stage(line) for line in self.workflow.stages]
        self.plan: nx.DiGraph[Stage] = nx.DiGraph((a, b) for a in stages for b in stages if set(a.gives) & set(b.needs))
        self.plan.add_nodes_from(stages)
        turn = {stage: chance.random() + (stage is stages[-1]) for stage in stages}
        self.stages = list(nx.lexicographical_topological_sort(self.plan, key=turn.__getitem__))
        self.truth: dict[str, int] = {}
        for stage in self.stages:
            for figure in stage.gives:
                known = [self.truth[need] for need in stage.needs]
                self.truth[figure] = _OPERATIONS[stage.operation](*known) if known else chance.randint(12, 990)
        self.wrong = {name: int(value * chance.uniform(1.15, 1.9)) + 3 for name, value in self.truth.items()}
        # Harmless oddities, so that the fault is not the only thing that looks amiss.
        self.flaky = {stage for stage in stages if chance.random() < 0.12}
        self.old_but_right = {stage for stage in stages if chance.random() < 0.06}
        self.asides = {stage: chance.choice(_ASIDES) for stage in stages if chance.random() < 0.3}
        self.recaps = {stage for stage in stages if chance.random() < 0.3}
        self.flow: nx.DiGraph[int] = nx.DiGraph()  # which step really read which
        self.struck: dict[Fault, int] = {}
        self.config: Any = {"configurable": {"thread_id": "task"}, "recursion_limit": 200}
        self.graph = self._compile()

    def _compile(self) -> Any:
        builder = StateGraph(Conversation)
        previous = START
        for stage in self.stages:
            retry = [self._call, self._fail] if stage in self.flaky else []
            for number, act in enumerate([*retry, self._call, self._use_tool, self._report]):
                builder.add_node(name := f"{stage.agent}_{number}", partial(self._node, act, stage))
                builder.add_edge(previous, name)
                previous = name
        return builder.compile(checkpointer=InMemorySaver())

    def run(self) -> Conversation:
        task = f"Today is {TODAY}. Work out the {self.stages[-1].gives[0].replace('_', ' ')}."
        state: Conversation = self.graph.invoke({"messages": [{"role": "user", "content": task}]}, self.config)
        return state

    def succeeded(self, state: Conversation) -> bool:
        goal = self.stages[-1].gives[0]
        return _read(goal, state["messages"][-1]["content"]) == self.truth[goal]

    @staticmethod
    def _node(act: Any, stage: Stage, state: Conversation) -> Conversation:
        return {"messages": [act(stage, state["messages"])]}

    def _strikes(self, stage: Stage, step: int, *kinds: str) -> list[Fault]:
        due = [f for f in self.faults if f.agent == stage.agent and f.kind in kinds and f not in self.struck]
        self.struck.update(dict.fromkeys(due, step))
        return due

    def _recall(self, figure: str, messages: list[Message]) -> int:
        """What a colleague last said about the figure; failing that, a guess."""
        for step in reversed(range(len(messages))):
            message = messages[step]
            if message["role"] == "assistant" and (value := _read(figure, message["content"] or "")) is not None:
                self.flow.add_edge(step, len(messages))
                return value
        self.flow.add_edges_from((step, len(messages)) for fault, step in self.struck.items() if fault.figure == figure)
        return self.wrong[figure]

    def _call(self, stage: Stage, messages: list[Message]) -> Message:
        inputs = {need: self._recall(need, messages) for need in stage.needs}
        arguments: object = inputs or {"fields": stage.gives}
        function = {"name": "calculate" if stage.needs else "look_up", "arguments": json.dumps(arguments)}
        call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
        return {"role": "assistant", "name": stage.agent, "content": None, "tool_calls": [call]}

    def _fail(self, stage: Stage, messages: list[Message]) -> Message:
        return {"role": "tool", "tool_call_id": messages[-1]["tool_calls"][0]["id"], "content": self.workflow.error}

    def _use_tool(self, stage: Stage, messages: list[Message]) -> Message:
        step, call = len(messages), messages[-1]["tool_calls"][0]
        self.flow.add_edge(step - 1, step)
        values = {figure: self.truth[figure] for figure in stage.gives}
        if stage.needs:
            values[stage.gives[0]] = _OPERATIONS[stage.operation](*json.loads(call["function"]["arguments"]).values())
        faults = self._strikes(stage, step, "stale", "silent")
        values.update({fault.figure: self.wrong[fault.figure] for fault in faults})
        old = any(fault.kind == "stale" for fault in faults) or (stage in self.old_but_right and not stage.needs)
        fields = ", ".join(self._phrase(self.workflow.field, key, str(value)) for key, value in values.items())
        content = self.workflow.result.format(fields=fields, date=LONG_AGO if old else TODAY)
        if any(fault.kind == "empty" and fault.agent == stage.agent for fault in self.faults):
            content = self.workflow.empty  # an outage that lasts; the mistake is to carry on as if it had answered
        return {"role": "tool", "tool_call_id": call["id"], "content": content}

    def _report(self, stage: Stage, messages: list[Message]) -> Message:
        step = len(messages)
        self.flow.add_edge(step - 1, step)
        values = {figure: _read(figure, messages[-1]["content"]) for figure in stage.gives}
        if messages[-1]["content"] == self.workflow.empty:  # a careful agent turns to the primary records
            values = {figure: self.truth[figure] for figure in stage.gives}
        if stage in self.recaps and stage.needs:
            values = {
                stage.needs[0]: _read(stage.needs[0], messages[-2]["tool_calls"][0]["function"]["arguments"])
            } | values
        for fault in self._strikes(stage, step, "empty", "misreport", "conflict", "removal"):
            guess = 0 if fault.kind == "empty" and self.seed % 2 else self.wrong[fault.figure]
            values[fault.figure] = None if fault.kind == "removal" else guess
        said = [
            self._phrase(self.workflow.sentence, k, f"{value:,}") for k, value in values.items() if value is not None
        ]
        content = " ".join(["Done.", *said, self.asides.get(stage, "")]).strip()
        return {"role": "assistant", "name": stage.agent, "content": content}

    @staticmethod
    def _phrase(template: str, key: str, value: str) -> str:
        head, *rest = key.split("_")
        return template.format(key=key, name=" ".join([head, *rest]), camel=head + "".join(rest).title(), value=value)
