"""One run, in the shapes that Langfuse's exports and its integrations give it."""

import csv
import json

import pytest

from ops_rca.runs.readers import read_run
from ops_rca_connectors.errors import InputError

QUESTION, ANSWER = "How many seats are left on the team plan?", "There are 184 seats left."
ARGUMENTS, RESULT = {"plan": "team"}, {"seats_left": 148}
ASKED = {"role": "user", "content": QUESTION}
CALL = {"type": "tool-call", "toolCallId": "c1", "toolName": "seats", "input": ARGUMENTS}
RETURNED = {"type": "tool-result", "toolCallId": "c1", "output": {"type": "json", "value": RESULT}}
HISTORY = [ASKED, {"role": "assistant", "content": [CALL]}, {"role": "tool", "content": [RETURNED]}]
OPENAI_CALL = {"id": "c1", "type": "function", "function": {"name": "seats", "arguments": json.dumps(ARGUMENTS)}}
RUN = [
    ("user", QUESTION, []),
    ("assistant", "", [ARGUMENTS]),
    ("tool", json.dumps(RESULT), []),
    ("assistant", ANSWER, []),
]


def observation(second, kind, parent, given=None, returned=None, **more):
    place = {"id": f"o{second}", "traceId": "t1", "parentObservationId": None if parent is None else f"o{parent}"}
    record = {"type": kind, "name": "seats" if kind == "TOOL" else "chat", "startTime": f"2026-03-18T09:00:0{second}Z"}
    return place | record | {"input": given, "output": returned} | more


def steps(run):
    return [(step.role, step.text, [json.loads(call.arguments) for call in step.calls]) for step in run.steps]


def wrapped(call=None, history=None, answer=None, kind="TOOL", result=RESULT, **tool):
    """As the AI SDK is recorded: two generations around the real ones, each with the final answer."""
    return [
        observation(0, "GENERATION", None, QUESTION, ANSWER),
        observation(1, "GENERATION", 0, json.dumps({"messages": [ASKED]}), json.dumps(ANSWER)),
        observation(2, "GENERATION", 1, json.dumps([ASKED]), call),
        observation(3, kind, 1, json.dumps(ARGUMENTS), json.dumps(result), **tool),
        observation(4, "GENERATION", 1, history and json.dumps(history), answer),
    ]


TOOL_ATTRIBUTES = json.dumps({"attributes": {"ai.toolCall.name": "seats", "ai.toolCall.id": "c1"}})
RECORDINGS = {
    "only the wrappers have the answer": wrapped(),
    "every level has it": wrapped([CALL], HISTORY, ANSWER),
    "calls in a string": wrapped({"role": "assistant", "content": "", "tool_calls": json.dumps([CALL])}, HISTORY),
    "the call is only in the history": wrapped(None, HISTORY, ANSWER, name="ai.toolCall"),
    "its id is in the metadata": wrapped(None, HISTORY, ANSWER, "SPAN", name="ai.toolCall", metadata=TOOL_ATTRIBUTES),
    "the tool is a plain span": wrapped([CALL], None, ANSWER, "SPAN", name="seats"),
    "an MCP result": wrapped(result={"content": [{"type": "text", "text": json.dumps(RESULT)}], "isError": False}),
    "encoded twice": wrapped(json.dumps(json.dumps([CALL])), json.dumps(HISTORY), result=json.dumps(RESULT)),
    "one clock tick": [one | {"startTime": "2026-03-18T09:00:00Z"} for one in wrapped([CALL], HISTORY, ANSWER)],
    "the tool is under the generation that called it": [
        observation(0, "GENERATION", None, [ASKED], {"role": "assistant", "tool_calls": [OPENAI_CALL]}),
        observation(1, "TOOL", 0, ARGUMENTS, RESULT),
        observation(2, "GENERATION", None, HISTORY, ANSWER),
    ],
    "only the agent has the answer": [
        observation(0, "AGENT", None, QUESTION, ANSWER),
        observation(1, "TOOL", 0, ARGUMENTS, RESULT),
        observation(2, "GENERATION", 0),
    ],
    "langchain": [
        observation(0, "CHAIN", None, {"messages": [ASKED]}, {"messages": [*HISTORY, {"type": "ai", "content": "x"}]}),
        observation(
            1,
            "GENERATION",
            0,
            [ASKED, {"role": "tool", "content": {"type": "function", "function": {"name": "seats"}}}],
            {"role": "assistant", "content": "", "additional_kwargs": {"tool_calls": [OPENAI_CALL]}},
        ),
        observation(2, "TOOL", 0, ARGUMENTS, RESULT),
        observation(3, "GENERATION", 0, HISTORY, {"role": "assistant", "content": ANSWER}),
    ],
}
FULL = RECORDINGS["every level has it"]
TRACE = {"id": "t1", "input": json.dumps(QUESTION), "output": json.dumps(ANSWER)}


def without(records, *fields):
    return [{name: value for name, value in one.items() if name not in fields} for one in records]


def as_tree(parent=None):
    below = [one | {"children": as_tree(one["id"])} for one in FULL if one["parentObservationId"] == parent]
    return without(below, "parentObservationId", "traceId")


def as_stored(one):
    started = one["startTime"].replace("T", " ").replace("Z", ".000000")
    renamed = {"trace_id": "t1", "parent_observation_id": one["parentObservationId"] or "", "start_time": started}
    return without([one], "traceId", "parentObservationId", "startTime")[0] | renamed


EXPORTS = {
    "download": [{"trace": TRACE | {"observations": without(FULL, "input", "output")}, "observations": FULL}],
    "download with the observations inside": [{"trace": TRACE | {"observations": FULL}}],
    "trace API": [TRACE | {"observations": FULL[::-1]}],
    "observations API, in pages": [{"data": FULL[:1:-1], "meta": {}}, {"data": FULL[1::-1], "meta": {}}],
    "blob storage": [as_stored(one) for one in FULL],
    "tree": [TRACE | {"observations": as_tree()}],
    "only the trace has the answer": [
        {"trace": TRACE, "observations": [FULL[3], *without(FULL[4:], "input", "output")]}
    ],
}


@pytest.mark.parametrize("name", RECORDINGS | EXPORTS)
def test_each_shape_gives_the_same_run(name):
    run = read_run((RECORDINGS | EXPORTS)[name])
    assert steps(run) == RUN
    assert run.steps[2].answers == 1 and run.owner(2) == run.owner(3)


@pytest.mark.parametrize("cell", [lambda value: value if isinstance(value, str) else json.dumps(value), json.dumps])
@pytest.mark.parametrize("separator", ",;")
def test_the_table_of_observations_as_csv(tmp_path, cell, separator):
    with (tmp_path / "export.csv").open("w", newline="") as file:
        rows = ([cell("" if value is None else value) for value in one.values()] for one in FULL)
        csv.writer(file, delimiter=separator).writerows([FULL[0], *rows])
    assert steps(read_run(tmp_path / "export.csv")) == RUN
    with (tmp_path / "export.csv").open("a") as file:
        file.write(f"o9{separator}t1\n")
    with pytest.raises(InputError, match="line 7"):
        read_run(tmp_path / "export.csv")


def test_a_wrapped_answer_that_contradicts_its_tool_is_confirmed(ops_rca, tmp_path):
    (tmp_path / "trace.json").write_text(json.dumps({"trace": TRACE, "observations": wrapped("I will look it up.")}))
    report = ops_rca("trace", tmp_path / "trace.json", "--format", "json").json
    assert (report["verdict"], report["root_causes"][0]["mechanism"]) == ("confirmed", "contradiction")


def test_an_agent_used_as_a_tool_works_before_it_returns():
    run = read_run(
        [
            observation(0, "TOOL", None, ARGUMENTS, "148 are left."),
            observation(1, "GENERATION", 0, "Count the seats.", {"seats_left": 148}),
        ]
    )
    assert [step.text for step in run.steps] == ["", "Count the seats.", json.dumps(RESULT), "148 are left."]
    assert run.steps[3].answers == 0


def test_a_download_with_only_the_question_and_the_answer_is_not_taken_for_the_run():
    with pytest.raises(InputError, match="fields=core,basic,io"):
        read_run([{"trace": TRACE, "observations": without(FULL, "input", "output")}])
    with pytest.raises(InputError, match="with all its spans"):
        read_run([{"data": [TRACE | {"observations": ["o0", "o1"]}]}])


def test_parents_that_form_a_circle_lose_nothing():
    assert steps(read_run([FULL[0] | {"parentObservationId": "o1"}, *FULL[1:]])) == RUN
