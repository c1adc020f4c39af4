import gzip
import json
from pathlib import Path

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from ops_rca.runs.readers import read_run
from ops_rca_connectors.errors import InputError

FIXTURES = Path(__file__).parents[2] / "fixtures" / "agent_runs"
CHAT = json.loads((FIXTURES / "openai_chat.jsonl").read_text())["messages"]
LANGCHAIN = [
    HumanMessage("Population?"),
    AIMessage("", tool_calls=[{"id": "c", "name": "search", "args": {"q": "population"}}]),
    ToolMessage("[]", tool_call_id="c"),
    AIMessage("It is 56,583."),
]


def assert_is_the_sample(run):
    assert [(step.role, step.text) for step in run.steps] == [
        ("user", "Population?"),
        ("assistant", ""),
        ("tool", "[]"),
        ("assistant", "It is 56,583."),
    ]
    assert [(call.tool, json.loads(call.arguments)) for call in run.steps[1].calls] == [("search", {"q": "population"})]
    assert (run.steps[2].agent, run.steps[2].answers) == ("search", 1)


def observation(number, kind, given, returned, trace="t1"):
    start = f"2025-03-14T10:00:0{number}Z"
    place = {"id": f"o{number}", "traceId": trace, "parentObservationId": "o0" if number else None}
    name = {"AGENT": "researcher", "TOOL": "search"}.get(kind, "chat")
    return {**place, "type": kind, "name": name, "startTime": start, "input": given, "output": returned}


LANGFUSE = [
    observation(3, "GENERATION", CHAT[:3], CHAT[3]),
    observation(2, "TOOL", {"q": "population"}, "[]"),
    observation(1, "GENERATION", json.dumps(CHAT[:1]), CHAT[1]),
    observation(0, "AGENT", None, None),
]


@pytest.mark.parametrize("name", ["genai.otlp", "openinference.otlp", "langfuse.otlp", "langsmith_runs"])
def test_each_library_gives_the_same_run_without_its_repeated_history(name):
    run = read_run(FIXTURES / f"{name}.jsonl")
    assert_is_the_sample(run)
    assert run.owner(2) == run.owner(3) == "researcher"


@pytest.mark.parametrize(
    "records",
    [
        CHAT,
        LANGCHAIN,
        [dumpd(message) for message in LANGCHAIN],
        [{"id": "t1", "observations": LANGFUSE}],
        [
            {"role": "user", "content": [{"type": "text", "text": "Population?"}]},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c", "name": "search", "input": {"q": "population"}}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "[]"}]},
            CHAT[3],
        ],
        [
            CHAT[0],
            {"type": "function_call", "call_id": "c", "name": "search", "arguments": '{"q": "population"}'},
            {"type": "function_call_output", "call_id": "c", "output": "[]"},
            CHAT[3],
        ],
    ],
    ids=["openai", "langchain", "langchain-json", "langfuse-export", "anthropic", "responses"],
)
def test_shapes_of_messages(records):
    assert_is_the_sample(read_run(records))


def test_one_message_a_line_compressed(tmp_path):
    (tmp_path / "run.jsonl.gz").write_bytes(gzip.compress("\r\n".join(map(json.dumps, CHAT)).encode("utf-8-sig")))
    assert_is_the_sample(read_run(tmp_path / "run.jsonl.gz"))


def test_a_message_that_is_really_said_twice_is_kept_twice():
    yes, ask = {"role": "user", "content": "yes"}, {"role": "assistant", "content": "Sure?"}
    run = read_run([observation(1, "GENERATION", [yes], ask), observation(2, "GENERATION", [yes, ask, yes], "Done")])
    assert [step.text for step in run.steps] == ["yes", "Sure?", "yes", "Done"]


def test_spans_without_text_name_the_setting():
    with pytest.raises(InputError, match="OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY"):
        read_run(FIXTURES / "genai_default.otlp.jsonl")
    with pytest.raises(InputError, match="LANGSMITH_HIDE_INPUTS"):
        read_run([{"id": "1", "run_type": "llm", "inputs": {}, "outputs": {}}])


def test_several_runs_are_never_mixed():
    both = [*LANGFUSE, observation(5, "GENERATION", "Hello", "Hi", trace="t2")]
    with pytest.raises(InputError, match="holds 2 runs; choose with --select from t1, t2"):
        read_run(both)
    assert_is_the_sample(read_run(both, "t1"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("[]", "holds no message"),
        ('{"a": 1}', "is not an agent run"),
        ('{"messages": [{"role": "user", "content": "a"}, 7]}', "message 1 is not an object"),
        ('{"role": "user", "content": "a"}\n{"role": ', "line 2: not valid JSON"),
        ('{"spanId": "1", "attributes": [3]}', "does not follow its format"),
        ('{"type": "start", "format": "ops-rca-journal", "version": 9}', "version 9"),
    ],
)
def test_bad_files(tmp_path, text, cause):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_run(tmp_path / "run.json")


def test_runs_as_langchain_itself_records_a_langgraph_agent():
    @tool
    def search(q: str) -> str:
        """Look something up."""
        return "[]"

    model = GenericFakeChatModel(messages=iter([message.model_copy() for message in LANGCHAIN[1::2]]))

    def researcher(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState).add_edge(START, "researcher")
    builder.add_sequence([researcher, ("tools", ToolNode([search])), ("writer", researcher)])
    collector = RunCollectorCallbackHandler()
    collector._schema_format = "original+chat"  # as the LangSmith tracer has it
    builder.compile().invoke({"messages": [("user", "Population?")]}, {"callbacks": [collector]})

    def exported(run):
        fields = {name: getattr(run, name) for name in ("id", "parent_run_id", "name", "run_type", "start_time")}
        fields |= {"extra": run.extra, "inputs": run.inputs, "outputs": run.outputs}
        return fields | {"child_runs": [exported(child) for child in run.child_runs]}

    text = json.dumps(exported(collector.traced_runs[0]), default=lambda v: getattr(v, "model_dump", v.__str__)())
    run = read_run([json.loads(text)])
    assert_is_the_sample(run)
    assert (run.owner(2), run.owner(3)) == ("researcher", "writer")


@pytest.mark.parametrize("operation", ["chat", "invoke_agent"])
@pytest.mark.parametrize(
    "value",
    [
        {"stringValue": json.dumps([{"type": "text", "content": "The fee is 125."}])},
        {"stringValue": "The fee is 125."},
        {"arrayValue": {"values": [{"stringValue": "The fee is 125."}]}},
    ],
    ids=["parts", "text", "lines"],
)
def test_system_instructions_are_read_once(operation, value):
    export = json.loads((FIXTURES / "genai.otlp.jsonl").read_text())
    for scope in (scope for resource in export["resourceSpans"] for scope in resource["scopeSpans"]):
        for span in scope["spans"]:
            if {"key": "gen_ai.operation.name", "value": {"stringValue": operation}} in span["attributes"]:
                span["attributes"].append({"key": "gen_ai.system_instructions", "value": value})
    steps = read_run([export]).steps
    assert [step.role for step in steps] == ["system", "user", "assistant", "tool", "assistant"]
    assert steps[0].text == "The fee is 125."
