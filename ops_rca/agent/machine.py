"""The LangGraph state machine. Importing this module takes about a second, so callers do it late."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import tracing_v2_callback_var
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from langsmith import tracing_context

from ops_rca.agent import nodes
from ops_rca.agent.domain import Update
from ops_rca.agent.live import ApprovalReply
from ops_rca.agent.recorded import recording
from ops_rca.agent.run import Run
from ops_rca.agent.state import LoopState

STEPS = (nodes.scope, nodes.plan, nodes.guard, nodes.probe, nodes.judge, nodes.hypothesize, nodes.challenge)
MAX_STEPS = 100_000  # the budget of rounds ends a run; LangGraph's own limit would end it with an exception


@contextmanager
def _untraced() -> Iterator[None]:
    """Tracing would send the state to LangSmith whenever the host happens to be set up for another program."""
    # LangChain raises if it finds a retired switch such as LANGCHAIN_TRACING and no tracer, so it gets an idle one.
    token = tracing_v2_callback_var.set(cast(Any, BaseCallbackHandler()))
    try:
        with tracing_context(enabled=False):
            yield
    finally:
        tracing_v2_callback_var.reset(token)


def drive(
    run: Run, start: LoopState | ApprovalReply, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> tuple[LoopState, list[dict[str, Any]]]:
    """Run to the report or to a pause. Returns the state, and the calls that wait for approval."""
    state_type: type[LoopState] = run.domain.state_type
    with _untraced():
        graph = _graph(state_type).compile(checkpointer=checkpointer or False)
        values = graph.invoke(
            Command(resume=start.model_dump()) if isinstance(start, ApprovalReply) else dict(start),
            {"recursion_limit": MAX_STEPS, "configurable": {"thread_id": "run"}},
            context=run,
            durability="exit" if checkpointer else None,
        )
    pauses = values.pop("__interrupt__", None)
    return state_type(**values), pauses[0].value if pauses else []


@cache
def _graph(state_type: type[LoopState]) -> StateGraph[Any, Run, Any, Any]:
    graph = StateGraph(state_type, context_schema=Run)
    for step in (*STEPS, nodes.report):
        graph.add_node(step.__name__, _node(step), input_schema=state_type)
    for before, after in pairwise([START, *(step.__name__ for step in STEPS)]):
        graph.add_edge(before, after)
    graph.add_conditional_edges("challenge", _route, ["plan", "report"])
    graph.add_edge("report", END)
    return graph


def _node(step: Callable[[LoopState, Run], Update]) -> Any:
    def node(state: Any, runtime: Runtime[Run]) -> Update:
        run = runtime.context
        with recording(run):
            update = step(state, run)
        for decision in update.get("decisions", []):
            run.recorder.event("decision", **decision.model_dump())
        run.recorder.event("transition", node=step.__name__, changed=nodes.describe(update))
        if step in (nodes.probe, nodes.challenge):
            run.recorder.flush()
        return {"decisions": [], **update}

    return node


def _route(state: Any, runtime: Runtime[Run]) -> str:
    return nodes.after_challenge(state, runtime.context)
