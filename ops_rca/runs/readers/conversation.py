"""Put a trace's spans in the order in which things were said, and say each thing once."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ops_rca.runs.readers.messages import Message, as_text, decoded, first, is_message, parse_message, result_text
from ops_rca.runs.readers.spans import Span
from ops_rca.runs.run import Call
from ops_rca_connectors.errors import InputError

_HOLDS_MESSAGES = (
    *("messages", "choices", "generations", "prompts", "prompt", "input", "output"),
    *("text", "content", "completion", "kwargs"),
)
_PARTS = ("text", "tool_use", "tool_call", "tool-call", "thinking")
_RECENT_CALLS = 100

Identity = tuple[str, ...]


def messages_from(spans: list[Span]) -> list[Message]:
    # An export may list a span twice, once without its text.
    ranked = sorted(enumerate(spans), key=lambda pair: (pair[1].input, pair[1].output) != (None, None))
    by_id = {span.id or str(index): span for index, span in ranked}
    conversation = _Conversation(by_id)
    messages = conversation.read()
    models = [span for span in by_id.values() if span.kind == "model"]
    if models and not conversation.has_reply and not any(span.error for span in models):
        raise InputError(f"the model spans hold no message text. To record it, {models[0].setting}; then run again")
    if not messages:
        raise InputError("no span is a model call or a tool call with a result; export the trace with all its spans")
    return messages


class _Conversation:
    """Each model span repeats the history, of which only what is new is kept.

    A span may wrap model and tool calls. Its output then comes after theirs, although it began before them.
    """

    def __init__(self, spans: dict[str, Span]) -> None:
        self.has_reply = False
        self._spans = spans
        self._messages: list[Message] = []
        self._kept: Counter[Identity] = Counter()
        self._waiting: list[tuple[str, Call]] = []  # calls with no result yet
        self._unnamed: list[Call] = []  # calls known only from a tool's span that has no id for them

    def read(self) -> list[Message]:
        spans = sorted(self._spans.values(), key=lambda span: (span.start, span.end))
        inside: defaultdict[int, list[Span]] = defaultdict(list)
        for span in spans:
            for outer in self._ancestors(span) if _is_call(span) else ():
                inside[id(outer)].append(span)
        inside |= {id(whole): list(filter(_is_call, spans)) for whole in spans if whole.kind == "trace"}
        # Wrappers open just before the first call in them, the outermost first, and close just after the last.
        opening, closing = defaultdict[int, list[Span]](list), defaultdict[int, list[Span]](list)
        wrappers = [span for span in spans if inside[id(span)]]
        for span in sorted(wrappers, key=lambda span: (span.kind != "trace", len(list(self._ancestors(span))))):
            leaves = [inner for inner in inside[id(span)] if not inside[id(inner)]] or [span]
            opening[id(leaves[0])].append(span)
            closing[id(leaves[-1])].insert(0, span)
        begun: dict[int, Iterator[None]] = {}
        for span in (span for span in spans if not inside[id(span)]):
            for outer in (*opening[id(span)], span):
                begun[id(outer)] = self._turn(outer, inside[id(outer)])
                next(begun[id(outer)], None)
            for outer in (span, *closing[id(span)]):
                next(begun.pop(id(outer)), None)
        return self._messages

    def _turn(self, span: Span, inner: list[Span]) -> Iterator[None]:
        """Add what a span was given, pause for the calls inside it, and add what it gave back."""
        # Many exporters give a tool's span no type, but it has the name that a model has just called.
        is_called = not span.kind and not inner and any(call.tool == span.name for _, call in self._waiting)
        if span.kind == "tool" or is_called:
            return self._tool(span)
        if span.kind == "model":
            return self._model(span, inner)
        return self._wrapper(span, inner)

    def _tool(self, span: Span) -> Iterator[None]:
        if span.output in (None, {}) and not span.error:
            return
        if (call_id := self._call_for(span)) is None:
            call_id, call = span.call_id or span.id, Call(span.name, as_text(span.input))
            self._keep(Message("assistant", "", calls=[(call_id, call)]), self._agent_of(span))
            self._unnamed = [*self._unnamed[-_RECENT_CALLS:], *([] if span.call_id else [call])]
        yield
        self._keep(Message("tool", _tool_result(span), span.name, answers=[call_id]), "")

    def _call_for(self, span: Span) -> str | None:
        if span.call_id:
            return next((id_ for id_, _ in self._waiting if id_ == span.call_id), None)
        ran = Call(span.name, as_text(span.input))
        fitting = (pair for pair in self._waiting if pair[1].tool == span.name or _is_same_call(ran, pair[1]))
        return min(fitting, key=lambda pair: not _is_same_call(ran, pair[1]), default=(None,))[0]

    def _model(self, span: Span, inner: list[Span]) -> Iterator[None]:
        agent, replies = self._agent_of(span), _replies(span)
        if not _repeats_input(inner):
            self._hear(span, agent)
        # A model's own call may be the parent of the tools that it asked for.
        asks = any(reply.calls for reply in replies) and all(one.kind == "tool" for one in inner)
        if inner and not asks:
            since = len(self._messages)
            yield
            said = set(map(_identity, self._messages[since:]))
            replies = [reply for reply in replies[-1:] if _identity(reply) not in said]
        for reply in replies:
            self.has_reply = self.has_reply or bool(reply.text or reply.calls)
            self._keep(reply, agent)
        if span.error and not any(one.error for one in inner):
            self._keep(Message("tool", f"Error: {span.error}", span.name), agent)

    def _wrapper(self, span: Span, inner: list[Span]) -> Iterator[None]:
        """An agent's span, or the outermost, speaks only where the calls in it were recorded without their text."""
        if not inner or (not span.kind and span.parent in self._spans):
            return
        for message in _instructions(span):
            if not self._kept[_identity(message)]:
                self._keep(message, "")
        if not self._messages and not any(one.input for one in inner if one.kind == "model"):
            self._hear(span, "")
        since = len(self._messages)
        yield
        answered = inner[-1].kind == "model" and inner[-1].output
        last = self._messages[since:][-1:]
        for reply in _replies(span)[-1:] if last and last[0].role == "tool" and not answered else ():
            if reply.role == "assistant" and reply.text != last[0].text:
                self.has_reply = True
                self._keep(reply, self._agent_of(span if span.kind == "agent" else inner[-1]))

    def _hear(self, span: Span, agent: str) -> None:
        history = _messages_in(span.input, "user")
        told = [one for one in _instructions(span) if _identity(one) not in map(_identity, history)]
        seen: Counter[Identity] = Counter()
        for message in (*told, *history):
            seen[identity := _identity(message)] += 1
            if seen[identity] > self._kept[identity]:
                self._name_calls(message)
            if seen[identity] > self._kept[identity]:
                self._keep(message, agent)

    def _name_calls(self, message: Message) -> None:
        """The history gives ids to calls that are already kept, with their results, from the tools' own spans."""
        for id_, call in message.calls:
            if made := next((one for one in self._unnamed if id_ and _is_same_call(one, call)), None):
                self._unnamed.remove(made)
                self._kept.update([("call", id_), ("result", id_)])

    def _keep(self, message: Message, agent: str) -> None:
        if message.role == "assistant":
            message.name = message.name or agent
        self._messages.append(message)
        ids = [*(("result", id_) for id_ in message.answers), *(("call", id_) for id_, _ in message.calls)]
        self._kept.update({_identity(message), *(one for one in ids if one[1])})
        unanswered = [call for call in self._waiting[-_RECENT_CALLS:] if call[0] not in message.answers]
        self._waiting = unanswered + message.calls

    def _ancestors(self, span: Span) -> Iterator[Span]:
        seen = {span.id}
        while span.parent in self._spans and span.parent not in seen:
            seen.add(span.parent)
            yield (span := self._spans[span.parent])

    def _agent_of(self, span: Span) -> str:
        line = [span, *self._ancestors(span)]
        owner = next((one for one in line if one.agent or one.kind == "agent"), line[-1])
        return owner.agent or ("" if _is_call(owner) else owner.name.removeprefix("invoke_agent "))


def _is_call(span: Span) -> bool:
    return span.kind in ("model", "tool")


def _is_same_call(ran: Call, asked: Call) -> bool:
    return ran.tool in (asked.tool, "ai.toolCall") and decoded(ran.arguments) == decoded(asked.arguments)


def _repeats_input(inner: list[Span]) -> bool:
    """Whether the first call in a wrapper has the prompt, which it then has in its fullest form."""
    return bool(inner and inner[0].kind == "model" and inner[0].input)


def _identity(message: Message) -> Identity:
    # The role is left out, because one agent's output comes back as the next agent's user message.
    if any(message.answers):
        return ("result", message.answers[0])
    if message.calls and message.calls[0][0]:
        return ("call", message.calls[0][0])
    return (message.text.strip(), *(call.tool for _, call in message.calls))


def _instructions(span: Span) -> list[Message]:
    given = span.instructions
    if not given and isinstance(span.input, dict) and span.kind == "model":
        given = first(span.input, "system", "instructions")
    if isinstance(given, list) and all(isinstance(line, str) for line in given):
        given = "\n".join(given)
    return [parse_message({"role": "system", "content": given})] if given else []


def _replies(span: Span) -> list[Message]:
    output = span.output
    replies = _messages_in(output, "assistant")
    if not replies and output and isinstance(output, dict) and output.keys().isdisjoint(_HOLDS_MESSAGES):
        return [Message("assistant", as_text(output))]  # a structured answer
    return replies


def _messages_in(value: Any, role: str) -> list[Message]:
    match value:
        case [{"toolCallId": _, "toolName": _}, *_] if role == "assistant":
            return [parse_message({"role": role, "tool_calls": value})]
        case [{"type": kind}, *_] if kind in _PARTS:
            return [parse_message({"role": role, "content": value})]
        case [*items]:
            return [message for item in items for message in _messages_in(item, role)]
        case {"role": "tool", "content": {"type": "function", "function": _}}:
            return []  # Langfuse's LangChain handler lists the tools on offer among the messages
        case _ if is_message(value):
            return [parse_message(value)]
        case {"tool_calls": _} | {"toolCalls": _}:
            return [parse_message({"role": role, "content": value.get("text"), **value})]
        case dict():
            return _messages_in(decoded(first(value, *_HOLDS_MESSAGES)), role)
    return [parse_message({"role": role, "content": value})] if value else []


def _tool_result(span: Span) -> str:
    output = span.output
    if isinstance(output, dict) and list(output) == ["output"]:
        output = output["output"]
    if span.error:
        return f"Error: {span.error}"
    is_reply = is_message(output) and "tool_call_id" in as_text(output)
    return parse_message(output).text if is_reply else result_text(output)
