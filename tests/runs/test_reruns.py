from itertools import count, islice

import pytest
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from ops_rca.api.traces import trace
from ops_rca.config import Settings
from ops_rca.runs.checkpoints import LangGraphRerun
from ops_rca_scenarios.agents.failures import failures
from ops_rca_scenarios.agents.team import Fault, Team
from ops_rca_scenarios.agents.workflows import HELD_OUT, WORKFLOWS

BLAND = [
    {"role": "assistant", "name": f"agent{n}", "content": "Carrying on with the work as planned."} for n in range(40)
]


@pytest.mark.parametrize("name", WORKFLOWS)
def test_an_unperturbed_team_succeeds_and_is_not_convicted(name):
    team = Team(WORKFLOWS[name], seed=3)
    state = team.run()
    assert team.succeeded(state)
    assert trace(state["messages"]).verdict != "confirmed"


def test_generated_failures_of_held_out_workflows_are_traced_from_the_log():
    visible = [failure for failure in islice(failures(HELD_OUT), 18) if failure.fault.kind != "silent"]
    assert len({failure.perturbation for failure in visible}) == 3
    for failure in visible:
        assert not failure.team.succeeded({"messages": failure.messages})
        assert trace(failure.messages).candidates[0].step == failure.step


def test_checkpoints_find_a_fault_that_left_no_sign():
    fault = Fault("silent", "fleet", "host_count")
    team = Team(WORKFLOWS["capacity"], seed=1, faults=[fault])
    assert not team.succeeded(team.run())
    rerun = LangGraphRerun(team.graph, team.config, team.succeeded)
    assert trace(rerun.messages).verdict != "confirmed"
    report = trace(rerun.messages, rerun=rerun)
    assert (report.verdict, report.candidates[0].step, report.root_causes[0].entity) == (
        "confirmed",
        team.struck[fault],
        "fleet",
    )


def test_a_fault_that_recurs_is_confirmed_by_correcting_it():
    nodes = {
        "ask": lambda state: AIMessage("", tool_calls=[{"id": "c", "name": "stock", "args": {}}]),
        "tool": lambda state: ToolMessage('{"spare_disks": 412}', tool_call_id="c"),
        "misread": lambda state: AIMessage("Roughly speaking, spare disks: 142"),
        "answer": lambda state: AIMessage(f"We can ship {state['messages'][-1].content[-3:]}."),
    }
    builder = StateGraph(MessagesState)
    builder.add_sequence([(name, lambda state, node=node: {"messages": [node(state)]}) for name, node in nodes.items()])
    graph, config = builder.add_edge(START, "ask").compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": [("user", "How many can we ship?")]}, config)
    rerun = LangGraphRerun(graph, config, lambda state: "412" in state["messages"][-1].content)
    assert trace(rerun.messages).verdict == "suspected"
    report = trace(rerun.messages, rerun=rerun)
    assert (report.verdict, report.candidates[0].step) == ("confirmed", 3)
    assert any("With step 3 corrected, the task succeeded 3 times" in one.summary for one in report.evidence)


@pytest.mark.parametrize("source", [0, 1, 27, 39])
def test_success_from_an_earlier_step_does_not_convict_that_step(source):
    asked = []
    report = trace(BLAND, rerun=lambda step, _: asked.append(step) or step <= source)
    assert (report.verdict, report.candidates[0].step) == ("confirmed", source)
    assert len(set(asked)) <= 8


def crash(step, correction):
    raise RuntimeError("no GPU")


@pytest.mark.parametrize(
    ("rerun", "why"),
    [
        (lambda step, _: False, "Every re-run failed"),
        (lambda step, _, turns=count(): next(turns) % 2 == 0, "do not agree"),  # noqa: B008
        (lambda step, _: None if step == 28 else step <= 27, "cannot be restarted at step 28"),
        (crash, "no GPU"),
    ],
)
def test_reruns_that_settle_nothing_confirm_nothing(rerun, why):
    report = trace(BLAND, rerun=rerun)
    assert report.verdict == "unknown"
    assert why in report.unknowns[0].summary


def test_the_guard_can_forbid_reruns():
    asked = []
    settings = Settings(guard={"tools": {"rerun": {"risk": "high"}}})
    assert trace(BLAND, rerun=lambda step, _: asked.append(step), config=settings).verdict == "unknown"
    assert not asked
