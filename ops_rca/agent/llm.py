"""Ask a language model for a typed answer, within budgets. Whatever goes wrong becomes a note, never an exception."""

import importlib.util
import json
import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

from pydantic import BaseModel, ValidationError

from ops_rca.agent.recorded import NotRecordedError, recorded_call
from ops_rca.model.report import Spent
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Frozen

Shape = TypeVar("Shape", bound=BaseModel)

_CHARS_PER_TOKEN = 3  # on the safe side for English
_MIN_REPLY_TOKENS = 200
_MAX_REPLY_CHARS = 50_000
_RATE_LIMIT_PAUSE = 1.0  # seconds
# A provider's own message can echo the key or the prompt, so only the kind of failure is kept.
_FAILURES = {
    "ContextWindowExceededError": "the prompt does not fit its context",
    "AuthenticationError": "it did not accept the API key",
    "PermissionDeniedError": "it did not accept the API key",
    "NotFoundError": "its server does not know that name",
    "RateLimitError": "it is rate-limited",
    "Timeout": "it did not answer in time",
    "BadRequestError": "the request was rejected; check that the name reads PROVIDER/MODEL",
}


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


class _Reply(Frozen):
    text: str = ""
    cut_off: bool = False
    failure: str | None = None  # the name of litellm's exception
    tokens: int = 0
    cost: float = 0
    seconds: float = 0


@dataclass(frozen=True)
class ModelReply(Generic[Shape]):
    """Either a value or a note that says why there is none; `spent` includes this question's calls."""

    value: Shape | None
    note: str | None
    spent: Spent


class Model:
    """One run's model. `Model(limits)` has no address and no key, which is enough for a replay."""

    def __init__(self, limits: Limits, api_base: str | None = None, api_key: str | None = None) -> None:
        self.limits = limits
        self._access = {"api_base": api_base, "api_key": api_key}
        self._seconds = 0.0
        self._takes_schema = True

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

        `material` is untrusted text. A bad reply or a rate limit earns one more try.
        """
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        trouble, tries = "", 2
        while tries:
            prompt_tokens = sum(len(message["content"]) for message in messages) // _CHARS_PER_TOKEN
            room = min(reply_tokens, self.limits.max_tokens - spent.model_tokens - prompt_tokens)
            if budget := self._spent_budget(spent, room >= min(reply_tokens, _MIN_REPLY_TOKENS)):
                trouble = f"{trouble}, and then {budget}" if trouble else budget
                break
            reply = self._call({"model": self.limits.name, "messages": messages, "max_tokens": room}, shape)
            spent = _with_call(spent, reply)
            if reply.failure == "BadRequestError" and self._takes_schema:
                self._takes_schema = False
                continue
            tries -= 1
            if reply.failure:
                trouble = _FAILURES.get(reply.failure, "its server failed or could not be reached")
                if reply.failure != "RateLimitError":
                    break
                continue
            try:
                return ModelReply(_parsed(reply.text, shape), None, spent)
            except ValueError as error:
                trouble = "its reply was cut off" if reply.cut_off else "its reply was not the JSON asked for"
                fault = "It was too long" if reply.cut_off else _complaint(error)
                again = f"{material}\n\nYour last reply could not be used. {fault}. Reply with one short JSON object."
                messages = [messages[0], {"role": "user", "content": again}]
        return ModelReply(None, f"The run went on without the model {self.limits.name}: {trouble}.", spent)

    def _spent_budget(self, spent: Spent, has_tokens: bool) -> str | None:
        limits = self.limits
        left = {
            f"{limits.max_calls} calls": spent.model_calls < limits.max_calls,
            f"{limits.max_tokens:,} tokens": has_tokens,
            f"${limits.max_cost:g}": spent.model_cost < limits.max_cost,
            f"{limits.max_seconds:g} s": self._seconds < limits.max_seconds,
        }
        return next((f"its budget of {budget} is spent" for budget, is_left in left.items() if not is_left), None)

    def _call(self, request: dict[str, Any], shape: type[BaseModel]) -> _Reply:
        try:
            reply = _Reply.model_validate(recorded_call("model", request, lambda sent: self._perform(sent, shape)))
        except (NotRecordedError, ValidationError) as error:
            return _Reply(failure=type(error).__name__)
        self._seconds += reply.seconds
        return reply

    def _perform(self, request: Mapping[str, Any], shape: type[BaseModel]) -> dict[str, Any]:
        litellm = _litellm()
        left = self.limits.max_seconds - self._seconds
        options: dict[str, Any] = {**request, **self._access, "timeout": left}
        if self._access["api_base"] and self.limits.name.startswith("openai/"):
            # A local server wants no key, but the client does; and OPENAI_API_KEY is not for that server.
            options["api_key"] = self._access["api_key"] or "none"
        if self._takes_schema:
            schema = {"name": shape.__name__, "schema": shape.model_json_schema()}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        began, replies = time.monotonic(), list[_Reply]()
        # The client's timeout is for each read, so a server that trickles could hold it for ever.
        worker = threading.Thread(target=lambda: replies.append(_completion(litellm, options)), daemon=True)
        worker.start()
        worker.join(left)
        reply = replies[0] if replies else _Reply(failure="Timeout")
        if reply.failure == "RateLimitError":
            time.sleep(min(_RATE_LIMIT_PAUSE, left))
        return reply.model_dump(exclude_defaults=True) | {"seconds": round(time.monotonic() - began, 3)}


def _litellm() -> Any:
    # Without these, importing it fetches a price list and loads any `.env` file, and using it fetches tokenizers.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    litellm: Any = importlib.import_module("litellm")
    litellm.suppress_debug_info = True  # its help banner goes to standard output, where the report belongs
    return litellm


def _completion(litellm: Any, options: dict[str, Any]) -> _Reply:
    try:
        response = litellm.completion(**options, temperature=0, drop_params=True, max_retries=0)
        choice = response.choices[0]
        text = (choice.message.content or "")[:_MAX_REPLY_CHARS]
    except Exception as error:  # noqa: BLE001 - each provider fails in its own way, and none may end the run
        return _Reply(failure=type(error).__name__)
    estimate = (len(json.dumps(options["messages"])) + len(text)) // _CHARS_PER_TOKEN
    return _Reply(
        text=text,
        cut_off=choice.finish_reason == "length",
        tokens=max(getattr(getattr(response, "usage", None), "total_tokens", 0) or 0, 0) or estimate,
        cost=max(response._hidden_params.get("response_cost") or 0, 0),
    )


def _with_call(spent: Spent, reply: _Reply) -> Spent:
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
