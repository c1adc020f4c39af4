"""Spans from OTLP (GenAI, OpenInference, Langfuse), LangSmith and Langfuse exports, in one shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ops_rca.runs.readers.messages import as_text, decoded, first
from ops_rca_connectors.traces.conventions import is_error_status
from ops_rca_connectors.traces.otlp import attributes_of

_KINDS = {
    **dict.fromkeys(("chat", "chat_model", "text_completion", "generate_content", "llm", "generation"), "model"),
    **dict.fromkeys(("execute_tool", "tool", "retriever"), "tool"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
}
_GENAI_SETTING = (
    "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental"
)
_OPENINFERENCE_SETTING = (
    "unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and their _MESSAGES and _TEXT forms"
)
_LANGSMITH_SETTING = "unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS"
_LANGFUSE_SETTING = (
    "set LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED=true, and export the input and output fields "
    "(in the observations API, fields=core,basic,io)"
)
_INSIDE = (
    *("resourceSpans", "batches", "scopeSpans", "spans", "runs", "child_runs"),
    *("traces", "observations", "children", "data"),
)
_HIDDEN = "__REDACTED__"  # what OpenInference writes in place of hidden text


@dataclass
class Span:
    trace: str
    id: str
    parent: str
    start: float
    end: float
    kind: str | None  # "model", "tool", "agent", or "trace" for Langfuse's record of the whole
    name: str
    input: Any
    output: Any
    setting: str  # how to make this library record message text
    agent: str = ""
    call_id: str = ""
    error: str = ""
    instructions: Any = None  # the system prompt, where it is kept apart from the input


def _content(value: Any) -> Any:
    return None if value == _HIDDEN else decoded(value)


def _nested(attributes: dict[str, Any], prefix: str) -> list[Any] | None:
    """Rebuild a list that was flattened into keys such as `prefix.0.message.tool_calls.0.tool_call.id`."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}.") and value != _HIDDEN:
            *path, leaf = (
                part for part in key[len(prefix) + 1 :].split(".") if part not in ("tool_call", "message_content")
            )
            node = tree
            for part in path:
                node = node.setdefault("parts" if part == "contents" else part, {})
            node[leaf] = value

    def with_lists(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if all(map(str.isdecimal, node)):
            return [with_lists(node[key]) for key in sorted(node, key=int)]
        return {key: with_lists(value) for key, value in node.items()}

    return with_lists(tree) or None


def _otlp_span(raw: dict[str, Any]) -> Span:
    found = attributes_of(raw)
    kind = first(found, "openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name")
    sides = [
        first(found, f"gen_ai.{side}.messages", f"gen_ai.tool.call.{part}", f"langfuse.observation.{side}")
        or _nested(found, f"llm.{side}_messages")
        or _nested(found, f"gen_ai.{older}")
        or found.get(f"{side}.value")
        for side, part, older in (("input", "arguments", "prompt"), ("output", "result", "completion"))
    ]
    settings = {"openinference.span.kind": _OPENINFERENCE_SETTING, "langfuse.observation.type": _LANGFUSE_SETTING}
    status = raw.get("status") or {}
    return Span(
        trace=as_text(raw.get("traceId")),
        id=as_text(raw.get("spanId")),
        parent=as_text(raw.get("parentSpanId")),
        start=int(raw.get("startTimeUnixNano", 0)),
        end=int(raw.get("endTimeUnixNano", 0)),
        kind=_KINDS.get(str(kind).lower()),
        name=as_text(first(found, "gen_ai.tool.name", "tool.name") or raw.get("name")),
        input=_content(sides[0]),
        output=_content(sides[1]),
        setting=next((text for key, text in settings.items() if key in found), _GENAI_SETTING),
        agent=as_text(first(found, "gen_ai.agent.name", "agent.name")),
        call_id=as_text(first(found, "gen_ai.tool.call.id", "tool.id")),
        error=(status.get("message") or "failed") if is_error_status(status.get("code")) else "",
        instructions=_content(found.get("gen_ai.system_instructions")),
    )


def _seconds(time: Any) -> float:
    if not isinstance(time, str):
        return float(time or 0)
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _fields(value: Any) -> dict[str, Any]:
    value = decoded(value)
    return value if isinstance(value, dict) else {}


def _exported_span(raw: dict[str, Any], trace: str, parent: str) -> Span:
    metadata = _fields((raw.get("extra") or raw).get("metadata"))
    found = metadata | _fields(metadata.get("attributes"))  # where Langfuse keeps what came by OTLP
    name, failure = as_text(raw.get("name")), raw.get("error")
    if raw.get("level") == "ERROR":
        failure = first(raw, "statusMessage", "status_message") or "failed"
    return Span(
        trace=as_text(first(raw, "trace_id", "traceId")) or trace,
        id=as_text(raw.get("id")),
        parent=as_text(first(raw, "parent_run_id", "parentObservationId", "parent_observation_id")) or parent,
        start=_seconds(first(raw, "start_time", "startTime")),
        end=_seconds(first(raw, "end_time", "endTime") or None),
        # Langfuse had no type for tools at first, and the AI SDK's were plain spans.
        kind="tool" if name.startswith("ai.toolCall") else _KINDS.get(str(first(raw, "run_type", "type")).lower()),
        name=as_text(first(found, "ai.toolCall.name", "gen_ai.tool.name")) or name.removeprefix("ai.toolCall "),
        input=_content(first(raw, "inputs", "input")),
        output=_content(first(raw, "outputs", "output")),
        setting=_LANGSMITH_SETTING if "run_type" in raw else _LANGFUSE_SETTING,
        agent=as_text(first(found, "langgraph_node", "gen_ai.agent.name")),
        call_id=as_text(first(found, "ai.toolCall.id", "gen_ai.tool.call.id")),
        error=as_text(failure),
        instructions=_content(found.get("gen_ai.system_instructions")),
    )


def _whole_trace(raw: dict[str, Any]) -> Span:
    name, sides = as_text(raw.get("id")), (_content(raw.get("input")), _content(raw.get("output")))
    return Span(name, f"trace {name}", "", 0, 0, "trace", "", *sides, setting=_LANGFUSE_SETTING)


def find_spans(record: Any, trace: str = "", parent: str = "") -> Iterator[Span]:
    """A nested observation need not name its trace or its parent."""
    if isinstance(record, list):
        for item in record:
            yield from find_spans(item, trace, parent)
    elif isinstance(record, dict):
        if "spanId" in record:
            yield _otlp_span(record)
        elif "run_type" in record or ("type" in record and first(record, "startTime", "start_time")):
            yield (span := _exported_span(record, trace, parent))
            trace, parent = span.trace, span.id
        elif isinstance(record.get("trace"), dict):  # Langfuse's download lists the observations in it and beside it
            yield from find_spans({"observations": [], **record["trace"]})
            trace = as_text(record["trace"].get("id"))
        elif "observations" in record:
            yield (span := _whole_trace(record))
            trace = span.trace
        for key in _INSIDE:
            yield from find_spans(record.get(key), trace, parent)
