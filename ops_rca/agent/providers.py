"""One request to a model through litellm, fitted to what its provider documents."""

import importlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ops_rca_connectors.query import Frozen

CHARS_PER_TOKEN = 3  # on the safe side for English
THINKING_TOKENS = 16_000  # thoughts count against the same cap as the reply
_MAX_REPLY_CHARS = 50_000
_THINK_UNASKED = ("openai", "azure", "gemini", "vertex_ai-language-models", "deepseek")


class Completion(Frozen):
    """What came back, as the journal keeps it."""

    text: str = ""
    cut_off: bool = False
    failure: str | None = None  # the name of litellm's exception
    cap: int = 0  # the most tokens that it was allowed to write; older journals lack it
    tokens: int = 0
    cost: float = 0
    seconds: float = 0


@dataclass(frozen=True)
class Room:
    """What a reply may take."""

    reply_tokens: int  # for the answer itself
    cut_offs: int  # so far in this run; each earns more room
    tokens_left: int
    dollars_left: float

    def cap(self, traits: Mapping[str, Any]) -> int:
        thinking = THINKING_TOKENS * (bool(traits.get("supports_reasoning")) + self.cut_offs)
        if price := traits.get("output_cost_per_token"):
            thinking = min(thinking, max(int(self.dollars_left / price) - self.reply_tokens, 0))
        return min(self.reply_tokens + thinking, self.tokens_left, traits.get("max_output_tokens") or self.tokens_left)


def complete(request: Mapping[str, Any], shape: type[BaseModel] | None, room: Room) -> Completion:
    """`request` holds litellm's arguments. With no `shape`, nothing is added that a server might reject but the cap."""
    litellm, name = load_litellm(), request["model"]
    traits: Mapping[str, Any] = {}
    with suppress(Exception):  # its way to say that it does not know the model
        traits = litellm.get_model_info(name, api_base=request["api_base"])
    provider = traits.get("litellm_provider") or name.partition("/")[0]
    cap = room.cap(traits)
    # An Azure deployment's name hides its model, and reasoning models refuse the older parameter.
    options = {**request, "max_completion_tokens" if provider == "azure" else "max_tokens": cap}
    if shape:
        options |= _format(provider, traits, shape) | _effort(provider, traits)
    try:
        response = litellm.completion(**options, drop_params=True, max_retries=0)
        choice = response.choices[0]
        written = choice.message.content or ""
    except Exception as error:  # noqa: BLE001 - each provider fails in its own way, and none may end the run
        return Completion(failure=type(error).__name__)
    text, cut_off = written.rpartition("</think>")[2].strip(), choice.finish_reason == "length"
    if cut_off and not text.startswith(("{", "```")):
        text = ""  # unfinished thoughts, in which any JSON is only a draft
    thoughts = getattr(choice.message, "reasoning_content", None) or ""
    estimate = len(json.dumps(request["messages"])) // CHARS_PER_TOKEN
    estimate += cap if cut_off else len(thoughts + written) // CHARS_PER_TOKEN
    return Completion(
        text=text[:_MAX_REPLY_CHARS],
        cut_off=cut_off,
        failure="ContentPolicyViolationError" if choice.finish_reason == "content_filter" else None,
        cap=cap,
        tokens=max(getattr(getattr(response, "usage", None), "total_tokens", 0) or 0, 0) or estimate,
        cost=max(response._hidden_params.get("response_cost") or 0, 0),
    )


def load_litellm() -> Any:
    # Without these, importing it fetches a price list and loads any `.env` file, and using it fetches tokenizers.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    os.environ.setdefault("LITELLM_LOG", "ERROR")  # it warns of each parameter that we let it drop
    litellm: Any = importlib.import_module("litellm")
    litellm.suppress_debug_info = True  # its help banner goes to standard output, where the report belongs
    return litellm


def _format(provider: str, traits: Mapping[str, Any], shape: type[BaseModel]) -> dict[str, Any]:
    if provider == "deepseek":
        return {"response_format": {"type": "json_object"}}
    if provider == "dashscope":  # many Qwen models think only when they stream, and never in JSON mode
        return {"response_format": {"type": "json_object"}, "extra_body": {"enable_thinking": False}}
    if traits and provider in ("openai", "bedrock_converse") and not traits.get("supports_response_schema"):
        return {}
    schema = {"name": shape.__name__, "strict": True, "schema": portable_schema(shape)}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}


def _effort(provider: str, traits: Mapping[str, Any]) -> dict[str, Any]:
    """Ask a model that will think to be brief. Asking one that would not have thought makes it start."""
    if not traits.get("supports_reasoning"):
        return {"temperature": 0}  # which reasoning models refuse or ignore
    thinks = provider in _THINK_UNASKED and traits.get("default_reasoning_effort") != "none"
    if thinks or traits.get("thinking_always_on") or traits.get("thinking_on_by_default"):
        return {"reasoning_effort": "low"}
    return {}


def portable_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The part of JSON Schema that every provider enforces: closed objects, all fields required, and no references.

    Bounds are left out, and are checked when the reply is read.
    """
    root = shape.model_json_schema()

    def portable(node: Mapping[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return portable(root["$defs"][node["$ref"].rpartition("/")[2]])
        if choices := node.get("anyOf") or node.get("oneOf"):
            return {"anyOf": [portable(choice) for choice in choices]}
        kept = {"type": node["type"]}
        if "const" in node or "enum" in node:
            kept["enum"] = node.get("enum") or [node["const"]]
        if "items" in node:
            kept["items"] = portable(node["items"])
        if "properties" in node:
            fields = {name: portable(field) for name, field in node["properties"].items()}
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return portable(root)
