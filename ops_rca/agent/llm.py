"""Ask a language model for a typed answer, within budgets. Whatever goes wrong becomes a note, never an exception."""

import importlib.util
import json
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

from pydantic import BaseModel, ValidationError

from ops_rca.agent import providers
from ops_rca.agent.providers import CHARS_PER_TOKEN, Completion, Room
from ops_rca.agent.recorded import NotRecordedError, recorded_call
from ops_rca.model.report import Spent
from ops_rca.report.wording import say
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Frozen

Shape = TypeVar("Shape", bound=BaseModel)

_MIN_REPLY_TOKENS = 200
_RATE_LIMIT_PAUSE = 1.0  # seconds


class Limits(Frozen):
    """All that a replay needs to know of a model. The budgets are for one run."""

    name: str
    max_calls: int = 12
    max_tokens: int = 100_000
    max_cost: float = 1.0
    max_seconds: float = 120


class ModelSettings(Protocol):
    name: str | None
    api_base: str | None

    def key(self) -> str | None: ...


@dataclass(frozen=True)
class ModelReply(Generic[Shape]):
    """The note says why there is no value, or that a reply was cut off first. `spent` includes these calls."""

    value: Shape | None
    note: str | None
    spent: Spent


class Model:
    """One run's model. `Model(limits)` has no address and no key, which is enough for a replay."""

    def __init__(self, limits: Limits, api_base: str | None = None, api_key: str | None = None) -> None:
        self.limits = limits
        self._access = {"api_base": api_base, "api_key": api_key}
        self._seconds = 0.0
        self._takes_options = True  # a schema, a temperature or a level of effort
        self._cut_offs = 0

    @classmethod
    def of(cls, settings: ModelSettings) -> Self | None:
        """None if the settings name no model."""
        if not settings.name:
            return None
        if not importlib.util.find_spec("litellm"):
            raise InputError("a model needs litellm: pip install '.[model]' in a clone of ops-rca")
        limits = Limits(**{field: getattr(settings, field) for field in Limits.model_fields})
        return cls(limits, settings.api_base, settings.key())

    def ask(
        self, instructions: str, material: str, shape: type[Shape], spent: Spent, reply_tokens: int = 2000
    ) -> ModelReply[Shape]:
        """`instructions` must describe the JSON wanted, since not every server can enforce `shape`.

        `material` is untrusted text. `reply_tokens` is for the answer; room to think is added to it. A bad reply or
        a rate limit earns one more try.
        """
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        name, trouble, cut_at, tries = self.limits.name, "", 0, 2
        while tries:
            prompt_tokens = sum(len(message["content"]) for message in messages) // CHARS_PER_TOKEN
            tokens_left = self.limits.max_tokens - spent.model_tokens - prompt_tokens
            if budget := self._spent_budget(spent, tokens_left >= min(reply_tokens, _MIN_REPLY_TOKENS)):
                trouble = _and_then(trouble, budget)
                break
            room = Room(reply_tokens, self._cut_offs, tokens_left, self.limits.max_cost - spent.model_cost)
            reply = self._call({"model": name, "messages": messages}, shape, room)
            spent = _with_call(spent, reply)
            if cut_at and self._cut_offs and reply.failure in ("BadRequestError", "ContextWindowExceededError"):
                self._cut_offs = 0  # a small model has no more room to give, but may yet be briefer
                continue
            if reply.failure == "BadRequestError" and self._takes_options:
                self._takes_options = False
                continue
            tries -= 1
            if reply.failure:
                trouble = _and_then(trouble if cut_at else "", _failure(reply.failure))
                if reply.failure != "RateLimitError":
                    break
                continue
            try:
                value = _parsed(reply.text, shape)
            except ValueError as error:
                trouble = _unusable(reply, trouble if cut_at else "")
                if reply.cut_off:
                    cut_at, self._cut_offs = reply.cap, self._cut_offs + 1
                fault = "It was too long" if reply.cut_off else _complaint(error)
                again = f"{material}\n\nYour last reply could not be used. {fault}. Reply with one short JSON object."
                messages = [messages[0], {"role": "user", "content": again}]
            else:
                return ModelReply(value, say("model.asked_again", name=name, cap=cut_at) if cut_at else None, spent)
        return ModelReply(None, say("model.went_without", name=name, trouble=trouble), spent)

    def _spent_budget(self, spent: Spent, has_tokens: bool) -> str | None:
        limits = self.limits
        if spent.model_calls >= limits.max_calls:
            return say("model.spent.calls", calls=limits.max_calls)
        if not has_tokens:
            return say("model.spent.tokens", tokens=limits.max_tokens)
        if spent.model_cost >= limits.max_cost:
            return say("model.spent.cost", dollars=f"{limits.max_cost:g}")
        if self._seconds >= limits.max_seconds:
            return say("model.spent.time", seconds=f"{limits.max_seconds:g}")
        return None

    def _call(self, request: dict[str, Any], shape: type[BaseModel], room: Room) -> Completion:
        try:
            recorded = recorded_call("model", request, lambda sent: self._perform(sent, shape, room))
            reply = Completion.model_validate(recorded)
        except (NotRecordedError, ValidationError) as error:
            return Completion(failure=type(error).__name__)
        self._seconds += reply.seconds
        return reply

    def _perform(self, request: Mapping[str, Any], shape: type[BaseModel], room: Room) -> dict[str, Any]:
        """All that needs litellm happens here, so a replay does without it."""
        providers.load_litellm()  # slow, and not the model's time
        left = self.limits.max_seconds - self._seconds
        options: dict[str, Any] = {**request, **self._access, "timeout": left}
        if self._access["api_base"] and self.limits.name.startswith("openai/"):
            # A local server wants no key, but the client does; and OPENAI_API_KEY is not for that server.
            options["api_key"] = self._access["api_key"] or "none"
        enforced = shape if self._takes_options else None
        began, replies = time.monotonic(), list[Completion]()
        # The client's timeout is for each read, so a server that trickles could hold it for ever.
        worker = threading.Thread(
            target=lambda: replies.append(providers.complete(options, enforced, room)), daemon=True
        )
        worker.start()
        worker.join(left)
        reply = replies[0] if replies else Completion(failure="Timeout")
        if reply.failure == "RateLimitError":
            time.sleep(min(_RATE_LIMIT_PAUSE, left))
        return reply.model_dump(exclude_defaults=True) | {"seconds": round(time.monotonic() - began, 3)}


def _and_then(first: str, then: str) -> str:
    return say("model.and_then", first=first, then=then) if first else then


def _failure(exception: str) -> str:
    """A provider's own message can echo the key or the prompt, so only the kind of failure is kept."""
    match exception:
        case "ContextWindowExceededError":
            return say("model.failed.context")
        case "AuthenticationError" | "PermissionDeniedError":
            return say("model.failed.key")
        case "NotFoundError":
            return say("model.failed.name")
        case "RateLimitError":
            return say("model.failed.rate")
        case "Timeout":
            return say("model.failed.time")
        case "BadRequestError":
            return say("model.failed.request")
        case "ContentPolicyViolationError":
            return say("model.failed.declined")
    return say("model.failed.server")


def _unusable(reply: Completion, earlier: str) -> str:
    if not reply.cut_off:
        return _and_then(earlier, say("model.not_json"))
    if not reply.cap:
        return say("model.cut_off")
    return say("model.cut_off.at" if reply.text else "model.cut_off.thinking", cap=reply.cap)


def _with_call(spent: Spent, reply: Completion) -> Spent:
    return spent.model_copy(
        update={
            "model_calls": spent.model_calls + 1,
            "model_tokens": spent.model_tokens + reply.tokens,
            "model_cost": round(spent.model_cost + reply.cost, 6),
        }
    )


def _parsed(text: str, shape: type[Shape]) -> Shape:
    """The first JSON object of a reply that may have thoughts, prose or a code fence around it."""
    text = text.rpartition("</think>")[2].strip()
    fence = 0 if text.startswith("{") else max(text.find("```"), 0)
    try:
        found, _ = json.JSONDecoder().raw_decode(text, max(text.find("{", fence), 0))
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return shape.model_validate(found)


def _complaint(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return "It was not valid JSON"
    problem = max(error.errors(), key=lambda found: len(found["loc"]))
    return f"At {'.'.join(map(str, problem['loc']))[:100]}: {problem['msg'][:200]}"
