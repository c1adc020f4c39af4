"""Each request that we make, as it leaves litellm for each provider, against that provider's documented limits.

No hosted provider is called: a server on loopback takes the request and answers in the provider's format.
"""

import json
from contextlib import contextmanager

import jsonschema
import pytest

from ops_rca.agent.llm import Limits, Model
from ops_rca.agent.proposer import briefing, proposals
from ops_rca.agent.providers import portable_schema
from ops_rca.claims import model_reading
from ops_rca.model.report import Spent
from ops_rca.runs import search
from tests.support.liar import proposal
from tests.support.proxies import serving

pytestmark = pytest.mark.xdist_group("model")

SUBJECT = {"role": ["cpu"], "at": "origin"}
CHECKS = [
    {"check": "shifted", "role": [], "metric": "clock_offset", "at": "origin", "direction": None},
    {"check": "logged", "role": [], "phrase": "not yet valid", "at": "origin"},
    {"check": "precedes", "first": SUBJECT, "then": SUBJECT},
    {"check": "overlaps", "first": SUBJECT},
    {"check": "near_limit", "role": "disk", "at": "origin"},
    {"check": "repeats", "role": ["restarts"], "times": 3, "at": "origin"},
    {"check": "changed", "at": "origin"},
]
QUESTIONS = [
    (briefing.instructions([]), proposals.Proposals, {"hypotheses": [proposal("db", CHECKS[:4], CHECKS[4:])]}),
    (model_reading._INSTRUCTIONS, model_reading.ClaimReading, {"topic": "dns", "entity": None, "denied": False}),
    (search._INSTRUCTIONS, search._Reply, {"step": 3, "quote": "It is 5.", "reason": None}),
]
# Keywords that each provider's guide to structured output lists as supported.
SHARED = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$ref", "$defs"}
SHARED |= {"title", "description", "format"}
ANTHROPIC = SHARED | {"const", "default", "allOf", "pattern"}  # Bedrock takes the same
OPENAI = SHARED | {"const", "pattern", "minimum", "maximum", "minItems", "maxItems"}
GEMINI = SHARED | {"oneOf", "prefixItems", "minimum", "maximum", "minItems", "maxItems"}


def nodes(schema, depth=1):
    yield schema, depth
    for choice in schema.get("anyOf", []):
        yield from nodes(choice, depth)
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(child, depth + 1)


def parts_of(schema, keywords):
    parts = [node for node, _ in nodes(schema)]
    assert schema["type"] == "object" and "$defs" not in schema  # else the counts below would miss what is shared
    assert {keyword for node in parts for keyword in node} <= keywords
    return parts


def fits_anthropic(schema):
    parts = parts_of(schema, ANTHROPIC)
    objects = [node for node in parts if "properties" in node]
    assert all(node["additionalProperties"] is False for node in objects)
    assert sum(len(node["properties"].keys() - set(node["required"])) for node in objects) <= 24
    unions = [node for node in parts if "anyOf" in node or isinstance(node["type"], list)]
    assert len(unions) <= 16 and not any("anyOf" in node and "type" in node for node in unions)


def anthropic(body):
    fits_anthropic(schema := body["output_format"]["schema"])
    assert not ("thinking" in body and "temperature" in body)
    return schema, body["max_tokens"], body.get("output_config", {}).get("effort")


def bedrock(body):
    schema, extra = None, body.get("additionalModelRequestFields", {})
    if "outputConfig" in body:
        fits_anthropic(schema := json.loads(body["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"]))
    elif "toolConfig" in body:
        schema = body["toolConfig"]["tools"][0]["toolSpec"]["inputSchema"]["json"]
        assert schema.keys() == {"type", "properties", "required"}  # all that Nova takes at the top
    assert not ("thinking" in extra and "temperature" in body["inferenceConfig"])
    return schema, body["inferenceConfig"]["maxTokens"], extra.get("output_config", {}).get("effort")


def openai(body):
    asked = body["response_format"]["json_schema"]
    parts = parts_of(schema := asked["schema"], OPENAI)
    objects = [node for node in parts if "properties" in node]
    assert asked["strict"] is True and len(asked["name"]) <= 64
    assert all(node["additionalProperties"] is False and node["required"] == [*node["properties"]] for node in objects)
    assert max(depth for _, depth in nodes(schema)) <= 10 and len(json.dumps(schema)) <= 120_000
    assert sum(len(node["properties"]) for node in objects) <= 5000
    assert sum(len(node.get("enum", [])) for node in parts) <= 1000
    assert not ("reasoning_effort" in body and body.keys() & {"temperature", "max_tokens"})
    return schema, body.get("max_completion_tokens") or body["max_tokens"], body.get("reasoning_effort")


def gemini(body):
    config = body["generationConfig"]
    parts_of(schema := config["response_json_schema"], GEMINI)
    assert config["response_mime_type"] == "application/json"
    thinking = config["thinkingConfig"]
    return schema, config["max_output_tokens"], thinking.get("thinkingLevel") or thinking["thinkingBudget"]


def json_mode(body):
    assert body["response_format"] == {"type": "json_object"} and "JSON" in body["messages"][0]["content"]
    return None, body["max_tokens"], body.get("reasoning_effort")


def qwen(body):
    assert body["enable_thinking"] is False
    return json_mode(body)


def in_its_format(path, text, cut_off):
    """A reply that cost 100 tokens of prompt and 900 of output, thoughts included."""
    if path.endswith("/messages"):
        head = {"id": "1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
        content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}]
        usage = {"input_tokens": 100, "output_tokens": 900}
        return head | {"content": content, "stop_reason": "max_tokens" if cut_off else "end_turn", "usage": usage}
    if path.endswith("/converse"):
        output = {"message": {"role": "assistant", "content": [{"text": text}]}}
        usage = {"inputTokens": 100, "outputTokens": 900, "totalTokens": 1000}
        return {"output": output, "stopReason": "max_tokens" if cut_off else "end_turn", "usage": usage}
    if ":generateContent" in path:
        content = {"role": "model"} | ({"parts": [{"text": text}]} if text else {})
        usage = {"promptTokenCount": 100, "thoughtsTokenCount": 900, "totalTokenCount": 1000}
        candidate = {"content": content, "finishReason": "MAX_TOKENS" if cut_off else "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": "length" if cut_off else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 900, "total_tokens": 1000}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "any", "choices": [choice], "usage": usage}


@contextmanager
def hosted(name, text, cut_off=False):
    with serving(lambda request: (200, in_its_format(request.path, text, cut_off))) as front:
        yield Model(Limits(name=name), front.url, "a-key"), front.seen


@pytest.fixture(autouse=True)
def no_search_for_aws_credentials(monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "made-up")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.mark.parametrize(
    ("name", "rules", "cap", "effort"),
    [
        ("anthropic/claude-sonnet-4-5", anthropic, 18_000, None),
        ("anthropic/claude-opus-5-5", anthropic, 18_000, "low"),
        ("openai/gpt-4o", openai, 2000, None),
        ("openai/gpt-5", openai, 18_000, "low"),
        ("openai/o3", openai, 18_000, "low"),
        ("azure/our-deployment", openai, 2000, None),
        ("gemini/gemini-2.5-pro", gemini, 18_000, 1024),
        ("gemini/gemini-3.1-pro-preview", gemini, 18_000, "low"),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", bedrock, 18_000, None),
        ("bedrock/us.anthropic.claude-opus-5-5", bedrock, 18_000, "low"),
        ("bedrock/us.amazon.nova-pro-v1:0", bedrock, 2000, None),
        ("bedrock/us.deepseek.r1-v1:0", bedrock, 8192, None),  # the most that it writes
        ("deepseek/deepseek-chat", json_mode, 2000, None),
        ("deepseek/deepseek-v4-pro", json_mode, 18_000, "low"),
        ("dashscope/qwen-max", qwen, 8192, None),
    ],
)
def test_each_request_fits_the_provider(name, rules, cap, effort):
    for instructions, shape, reply in QUESTIONS:
        with hosted(name, json.dumps(reply)) as (model, seen):
            answer = model.ask(instructions, "the data", shape, Spent())
        assert (answer.value, answer.note, answer.spent.model_tokens) == (shape(**reply), None, 1000)
        [request] = seen
        schema, *sizes = rules(json.loads(request.body))
        assert sizes == [cap, effort]
        if schema:
            jsonschema.validate(reply, schema)
            assert not jsonschema.Draft202012Validator(schema).is_valid({})


@pytest.mark.parametrize(
    "name", ["anthropic/claude-opus-5-5", "openai/gpt-5", "gemini/gemini-2.5-pro", "bedrock/us.anthropic.claude-opus-5"]
)
def test_each_providers_cut_off_is_named_and_charged(name):
    with hosted(name, "", cut_off=True) as (model, _):
        answer = model.ask("JSON", "the data", search._Reply, Spent())
    assert "cut off at its cap of 34,000 tokens while it was still thinking" in answer.note
    assert answer.spent.model_tokens == 2000 and answer.spent.model_cost > 0.01


def test_the_schema_offers_the_checks_that_the_briefing_explains_and_each_is_read():
    instructions, shape, reply = QUESTIONS[0]
    kinds = [
        node["properties"]["check"] for node, _ in nodes(portable_schema(shape)) if "check" in node.get("required", [])
    ]
    offered = {kind["enum"][0] for kind in kinds if "enum" in kind}
    assert offered == {line.split('"')[3] for line in instructions.splitlines() if line.startswith('{"check"')}
    read = proposals.parsed(reply["hypotheses"][0])
    assert {one.check.check for one in (*read.requires, *read.refuted_by)} == offered
