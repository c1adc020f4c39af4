"""Spans from OTLP (GenAI, OpenInference, Langfuse), LangSmith and Langfuse exports, turned into messages."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ops_rca.runs.readers.messages import Message, as_text, first, is_message, parse_message
from ops_rca.runs.run import Call
from ops_rca_connectors.errors import InputError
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
_LANGFUSE_SETTING = "set LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED=true, and export the input and output fields"
_HIDDEN = "__REDACTED__"  # what OpenInference writes in place of hidden text


@dataclass
class Span:
    trace: str
    id: str
    parent: str
    start: float
    kind: str | None
    name: str
    input: Any
    output: Any
    setting: str  # how to make this library record message text
    agent: str = ""
    call_id: str = ""
    error: str = ""


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return None if value == _HIDDEN else value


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
        kind=_KINDS.get(str(kind).lower()),
        name=as_text(first(found, "gen_ai.tool.name", "tool.name") or raw.get("name")),
        input=_decoded(sides[0]),
        output=_decoded(sides[1]),
        setting=next((text for key, text in settings.items() if key in found), _GENAI_SETTING),
        agent=as_text(first(found, "gen_ai.agent.name", "agent.name")),
        call_id=as_text(first(found, "gen_ai.tool.call.id", "tool.id")),
        error=(status.get("message") or "failed") if is_error_status(status.get("code")) else "",
    )


def _exported_span(raw: dict[str, Any]) -> Span:
    started = first(raw, "start_time", "startTime")
    if isinstance(started, str):
        moment = datetime.fromisoformat(started)
        started = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    metadata = _decoded((raw.get("extra") or raw).get("metadata"))
    failure = first(raw, "statusMessage", "status_message") if raw.get("level") == "ERROR" else raw.get("error")
    return Span(
        trace=as_text(first(raw, "trace_id", "traceId")),
        id=as_text(raw.get("id")),
        parent=as_text(first(raw, "parent_run_id", "parentObservationId", "parent_observation_id")),
        start=float(started or 0),
        kind=_KINDS.get(str(first(raw, "run_type", "type")).lower()),
        name=as_text(raw.get("name")),
        input=_decoded(first(raw, "inputs", "input")),
        output=_decoded(first(raw, "outputs", "output")),
        setting=_LANGSMITH_SETTING if "run_type" in raw else _LANGFUSE_SETTING,
        agent=as_text(metadata.get("langgraph_node")) if isinstance(metadata, dict) else "",
        error=as_text(failure),
    )


def find_spans(record: Any) -> Iterator[Span]:
    if isinstance(record, list):
        for item in record:
            yield from find_spans(item)
    elif isinstance(record, dict):
        if "spanId" in record:
            yield _otlp_span(record)
        elif "run_type" in record or ("type" in record and first(record, "startTime", "start_time")):
            yield _exported_span(record)
        for key in ("resourceSpans", "batches", "scopeSpans", "spans", "runs", "child_runs", "observations", "data"):
            yield from find_spans(record.get(key))


def _messages_in(value: Any, role: str) -> list[Message]:
    if isinstance(value, list):
        return [message for item in value for message in _messages_in(item, role)]
    if is_message(value):
        return [parse_message(value)]
    if isinstance(value, dict):
        keys = ("messages", "choices", "generations", "prompts", "prompt", "input", "output", "text", "content")
        return _messages_in(first(value, *keys), role)
    return [parse_message({"role": role, "content": value})] if value else []


def _agent_of(span: Span, spans: dict[str, Span]) -> str:
    seen = {span.id}
    while not span.agent and span.kind != "agent" and span.parent in spans and span.parent not in seen:
        span = spans[span.parent]
        seen.add(span.id)
    return span.agent or ("" if span.kind in ("model", "tool") else span.name.removeprefix("invoke_agent "))


def _identity(message: Message) -> tuple[str, ...]:
    # The role is left out, because one agent's output comes back as the next agent's user message.
    if any(message.answers):
        return ("result", message.answers[0])
    return (message.text.strip(), *(id_ or call.tool for id_, call in message.calls))


def _tool_result(span: Span) -> str:
    output = span.output
    if isinstance(output, dict) and list(output) == ["output"]:
        output = output["output"]
    if span.error:
        return f"Error: {span.error}"
    return parse_message(output).text if is_message(output) and "tool_call_id" in as_text(output) else as_text(output)


def messages_from(spans: list[Span]) -> list[Message]:
    """The conversation in order. Each model span repeats the history, of which only what is new is kept."""
    by_id = {span.id or str(index): span for index, span in enumerate(spans)}
    messages: list[Message] = []
    kept: Counter[tuple[str, ...]] = Counter()
    waiting: list[tuple[str, Call]] = []
    model_text = False

    def keep(message: Message, agent: str) -> None:
        if message.role == "assistant":
            message.name = message.name or agent
        messages.append(message)
        kept.update({_identity(message), *(("result", id_) for id_ in message.answers if id_)})
        waiting[:] = [call for call in waiting[-100:] if call[0] not in message.answers] + message.calls

    for span in sorted(by_id.values(), key=lambda span: span.start):
        if span.kind == "model":
            agent = _agent_of(span, by_id)
            seen: Counter[tuple[str, ...]] = Counter()
            for message in _messages_in(span.input, "user"):
                seen[identity := _identity(message)] += 1
                if seen[identity] > kept[identity]:
                    keep(message, agent)
            for message in _messages_in(span.output, "assistant"):
                model_text = model_text or bool(message.text or message.calls)
                keep(message, agent)
            if span.error:
                keep(Message("tool", f"Error: {span.error}", span.name), agent)
        elif span.kind == "tool" and (span.output not in (None, {}) or span.error):
            asked = (id_ for id_, call in waiting if (id_ == span.call_id if span.call_id else call.tool == span.name))
            if (call_id := next(asked, None)) is None:
                call_id = span.call_id or span.id
                call = Call(span.name, as_text(span.input))
                keep(Message("assistant", "", calls=[(call_id, call)]), _agent_of(span, by_id))
            keep(Message("tool", _tool_result(span), span.name, answers=[call_id]), "")
    models = [span for span in spans if span.kind == "model"]
    if models and not model_text and not any(span.error for span in models):
        raise InputError(f"the model spans hold no message text. To record it, {models[0].setting}; then run again")
    if not messages:
        raise InputError("no span is a model call or a tool call with a result")
    return messages
