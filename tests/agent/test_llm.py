import subprocess
import sys

import pytest
from pydantic import BaseModel

from ops_rca.agent import llm
from ops_rca.agent.llm import Model
from ops_rca.config import Settings
from ops_rca.model.report import Spent
from ops_rca_connectors.errors import InputError
from tests.support.model_server import Reply, scripted_model

pytestmark = pytest.mark.xdist_group("model")  # importing litellm is slow, so only one worker does


class Pick(BaseModel):
    step: int


def ask(server, spent=None, **settings):
    return Model.of(server.settings(**settings).model).ask("Reply with JSON.", "the data", Pick, spent or Spent())


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(llm, "_RATE_LIMIT_PAUSE", 0)


@pytest.mark.parametrize(
    "text",
    [
        '{"step": 3}',
        'Sure {thing}!\n```json\n{"step": 3}\n```\nHope that helps.',
        '<think>maybe {"step": 9}</think>{"step": 3}',
        'I pick {"step": 3}.',
    ],
)
def test_reads_json_without_tool_calling(text):
    with scripted_model(text) as server:
        answer = ask(server)
    assert (answer.value, answer.note) == (Pick(step=3), None)
    assert (answer.spent.model_calls, answer.spent.model_tokens) == (1, 100)
    assert "tools" not in server.requests[0]


def test_a_bad_reply_is_sent_back_once_with_its_fault():
    with scripted_model({"step": "three"}, {"step": 3}) as server:
        assert ask(server).value == Pick(step=3)
    assert "At step" in server.prompts[1]


def test_a_server_that_rejects_the_schema_is_asked_without_it():
    with scripted_model(lambda body: Reply(status=400) if "response_format" in body else {"step": 3}) as server:
        assert ask(server).value == Pick(step=3)


@pytest.mark.parametrize(
    ("reply", "why", "calls"),
    [
        ("no idea", "not the JSON asked for", 2),
        ('{"step": ' + "[" * 40_000, "not the JSON asked for", 2),
        (Reply('{"ste', finish_reason="length"), "cut off", 2),
        (Reply(status=429), "rate-limited", 2),
        (Reply(status=503), "failed or could not be reached", 1),
        (Reply("wrong key hunter2", status=401), "did not accept the API key", 1),
    ],
    ids=["prose", "deep", "truncated", "rate limit", "outage", "key"],
)
def test_failures_become_a_note(reply, why, calls, capsys):
    with scripted_model(reply) as server:
        answer = ask(server, api_key="hunter2")
    assert answer.value is None
    assert why in answer.note
    assert "hunter2" not in answer.note
    assert answer.spent.model_calls == len(server.requests) == calls
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("spent", "budget"),
    [(Spent(model_calls=12), "12 calls"), (Spent(model_tokens=99_900), "100,000 tokens"), (Spent(model_cost=1), "$1")],
)
def test_no_call_is_made_on_a_spent_budget(spent, budget):
    with scripted_model({"step": 3}) as server:
        assert f"budget of {budget} is spent" in ask(server, spent).note
    assert server.requests == []


def test_a_slow_model_spends_the_time_budget():
    with scripted_model(Reply({"step": 3}, delay=1)) as server:
        model = Model.of(server.settings(max_seconds=0.2).model)
        first = model.ask("JSON", "data", Pick, Spent())
        second = model.ask("JSON", "data", Pick, first.spent)
    assert "did not answer in time" in first.note
    assert "budget of 0.2 s is spent" in second.note


def test_a_priced_model_is_charged():
    with scripted_model(Reply({"step": 3}, tokens=10_000)) as server:
        assert ask(server, name="openai/gpt-4o").spent.model_cost > 0.01


def test_no_name_means_no_model_and_no_litellm_is_an_input_error(monkeypatch):
    assert Model.of(Settings().model) is None
    monkeypatch.setattr(llm.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[model\]"):
        Model.of(Settings(model={"name": "openai/any"}).model)


def test_importing_litellm_opens_no_connection(monkeypatch):
    for name in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_OFFLINE_MODE", "LITELLM_MODE"):
        monkeypatch.delenv(name, raising=False)
    program = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(7))
from ops_rca.agent import llm
assert "litellm" not in sys.modules
llm._litellm()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
