"""Chat messages in the shapes of OpenAI, Anthropic, LangChain, the AI SDK and the GenAI conventions."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ops_rca.runs.run import Call, Role, Run, Step
from ops_rca_connectors.errors import InputError

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "tool": "tool",
    "function": "tool",
    "function_call_output": "tool",
}
_TYPES = {*_ROLES, "ai", "AIMessageChunk", "function_call", "reasoning"}
_CALL_PARTS = ("tool_call", "tool-call", "tool_use", "function_call")
_RESULT_PARTS = ("tool_call_response", "tool-result", "tool_result", "function_call_output")
_CITATION = re.compile(r"\[step (\d{1,9})\]", re.IGNORECASE)


@dataclass
class Message:
    role: Role
    text: str
    name: str = ""
    calls: list[tuple[str, Call]] = field(default_factory=list)  # with their ids
    answers: list[str] = field(default_factory=list)  # ids of calls
    id: str = ""
    cites: list[Any] = field(default_factory=list)


def as_text(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(part, dict) and "text" in part for part in value):
        return "\n".join(as_text(part["text"]) for part in value)
    text = (
        value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    )
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair, which nothing can store


def decoded(value: Any) -> Any:
    """Exporters put JSON in strings, some of them twice over."""
    while isinstance(value, str) and value.lstrip()[:1] in ("[", "{", '"'):
        try:
            value = json.loads(value)
        except ValueError:
            break
    return value


def result_text(result: Any) -> str:
    """What a tool returned, without the envelope that the AI SDK or MCP puts around it."""
    match result:
        case {"type": "text" | "json" | "content", "value": inner}:
            return result_text(inner)
        case {"type": "error-text" | "error-json", "value": inner} | {"isError": True, "content": inner}:
            return f"Error: {as_text(inner)}"
        case {"content": [*parts], **rest} if rest.keys() <= {"isError", "structuredContent"}:
            return as_text(parts)
    return as_text(result)


def first(record: dict[str, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _unwrapped(raw: Any) -> Any:
    if hasattr(raw, "model_dump"):
        return raw.model_dump()
    if isinstance(raw, dict) and "role" not in raw:
        if "lc" in raw and isinstance(raw.get("kwargs"), dict) and raw.get("id"):
            return {"type": str(listed(raw["id"])[-1]).removesuffix("Message").lower(), **raw["kwargs"]}
        for key in ("message", "data"):
            if isinstance(raw.get(key), dict):
                return _unwrapped({"type": raw.get("type"), **raw[key]})
    return raw


def is_message(raw: Any) -> bool:
    raw = _unwrapped(raw)
    return isinstance(raw, dict) and (
        "role" in raw or str(raw.get("type")) in _TYPES or ("content" in raw and bool(first(raw, "name", "agent")))
    )


def _call(raw: dict[str, Any]) -> tuple[str, Call]:
    body = raw["function"] if isinstance(raw.get("function"), dict) else raw
    arguments = as_text(first(body, "arguments", "args", "input"))
    return as_text(first(raw, "call_id", "toolCallId", "id")), Call(
        as_text(first(body, "name", "toolName")) or "tool", arguments
    )


def parse_message(raw: Any) -> Message:
    raw = _unwrapped(raw)
    speaker = as_text(first(raw, "role", "type"))
    name = as_text(first(raw, "name", "agent"))
    if not name and speaker.lower() not in (*_TYPES, "assistant", "model", "aimessagechunk"):
        name = speaker  # some frameworks put the agent's name where the role belongs
    message = Message(_ROLES.get(speaker.lower(), "assistant"), "", name, id=as_text(raw.get("id")))
    message.cites = listed(first(raw, "cites", "depends_on"))
    message.answers = [as_text(id_) for id_ in listed(raw.get("tool_call_id"))]
    called = ("tool_calls", "toolCalls", "function_call")
    calls = decoded(first(raw, *called) or first(raw.get("additional_kwargs") or {}, *called))
    message.calls = [_call(call) for call in listed(calls) if isinstance(call, dict)]
    parts = first(raw, "content", "parts")
    if raw.get("type") in ("function_call", "function_call_output"):
        parts, message.name = [raw], ""
    elif not (isinstance(parts, list) and parts and all(isinstance(part, dict) and "type" in part for part in parts)):
        parts = [{"type": "text", "text": parts}]
    texts, declared = [], bool(message.calls)
    for part in parts:
        if part["type"] in _CALL_PARTS:
            message.calls += [] if declared else [_call(part)]
        elif part["type"] in _RESULT_PARTS:
            message.role = "tool"
            message.answers.append(as_text(first(part, "tool_use_id", "call_id", "toolCallId", "id")))
            texts.append(result_text(first(part, "response", "result", "content", "output")))
        elif "text" in part or "content" in part:
            texts.append(as_text(first(part, "text", "content")))
        elif message.role == "tool" and "image" not in str(part["type"]):
            texts.append(as_text(part))  # a record that merely has a field called "type"
    message.text = "\n".join(texts)
    return message


def parse_messages(records: Iterable[Any]) -> list[Message]:
    messages = []
    for index, raw in enumerate(records):
        if not is_message(raw):
            raise InputError(f'message {index} is not an object with a "role": {as_text(raw)[:60]}')
        messages.append(parse_message(raw))
    return messages


def build_run(messages: list[Message], task: str = "") -> Run:
    """One step for each message, with ids resolved to the steps that they name."""
    calls: dict[str, tuple[int, str]] = {}
    ids: dict[str, int] = {}
    steps: list[Step] = []
    for index, message in enumerate(messages):
        caller, tool = None, ""
        if message.role == "tool":
            caller, tool = next((calls[id_] for id_ in [*message.answers, ""] if id_ in calls), (None, ""))
        named = [cite if isinstance(cite, int) else ids.get(str(cite), -1) for cite in message.cites]
        cites = {cite for cite in [*named, *map(int, _CITATION.findall(message.text))] if 0 <= cite < index}
        made = tuple(call for _, call in message.calls)
        agent = message.name or tool or message.role
        steps.append(Step(agent, message.role, message.text, made, caller, tuple(sorted(cites))))
        if message.role != "tool":
            calls.pop("", None)  # a result with no id can only answer the latest message
        calls.update({id_: (index, call.tool) for id_, call in message.calls})
        if made:
            calls[""] = (index, made[0].tool)
        ids.update({id_: index for id_ in [message.id, *message.answers] if id_})
    return Run(tuple(steps), task)
