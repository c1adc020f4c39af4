import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

from ops_rca.agent import llm
from ops_rca.agent.llm import Model
from ops_rca.api import history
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
        (Reply("", finish_reason="content_filter"), "declined", 1),
        (Reply(status=429), "rate-limited", 2),
        (Reply(status=503), "failed or could not be reached", 1),
        (Reply("wrong key hunter2", status=401), "did not accept the API key", 1),
    ],
    ids=["prose", "deep", "truncated", "refusal", "rate limit", "outage", "key"],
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


def thinking_for(tokens):
    def reply(body):
        cap = body.get("max_completion_tokens") or body["max_tokens"]
        return Reply({"step": 3}, tokens=tokens) if cap > tokens else Reply("", finish_reason="length", tokens=cap)

    return reply


def test_a_known_reasoning_model_has_room_to_think_from_the_start():
    with scripted_model(thinking_for(12_000)) as server:
        answer = ask(server, name="openai/gpt-5")
    assert (answer.value, answer.note, answer.spent.model_calls) == (Pick(step=3), None, 1)


def test_an_unknown_model_that_is_cut_off_gets_room_for_the_rest_of_the_run():
    with scripted_model(thinking_for(12_000)) as server:
        model = Model.of(server.settings().model)
        first = model.ask("JSON", "data", Pick, Spent())
        second = model.ask("JSON", "data", Pick, first.spent)
    assert (first.value, second.value, second.note) == (Pick(step=3), Pick(step=3), None)
    assert "cut off at its cap of 2,000 tokens" in first.note
    assert (second.spent.model_calls, second.spent.model_tokens) == (3, 26_000)


@pytest.mark.parametrize(
    ("budget", "named"), [({"max_tokens": 5000}, "5,000 tokens"), ({"max_cost": 0.05, "max_calls": 1}, "1 calls")]
)
def test_room_to_think_comes_out_of_the_budget(budget, named):
    with scripted_model(thinking_for(12_000)) as server:
        answer = ask(server, name="openai/gpt-5", **budget)
    assert 4900 < server.requests[0]["max_completion_tokens"] <= 5000  # at $10 a million
    assert "cut off" in answer.note and f"budget of {named} is spent" in answer.note


@pytest.mark.parametrize("thoughts", ['<think>Is it {"step": 9}? Or', 'Is it {"step": 9}? Or'])
def test_a_draft_in_unfinished_thoughts_is_no_answer(thoughts):
    with scripted_model(Reply(thoughts, finish_reason="length")) as server:
        answer = ask(server)
    assert answer.value is None and "still thinking" in answer.note


def test_a_server_that_refuses_a_larger_cap_is_asked_for_a_shorter_reply():
    with scripted_model(Reply('{"ste', finish_reason="length"), Reply(status=400), {"step": 3}) as server:
        assert ask(server).value == Pick(step=3)
    assert [body["max_tokens"] for body in server.requests] == [2000, 18_000, 2000]
    assert "response_format" in server.requests[-1]


def test_long_thoughts_do_not_crowd_out_the_answer():
    with scripted_model(f'<think>{"Hm. " * 15_000}</think>{{"step": 3}}') as server:
        assert ask(server).value == Pick(step=3)


def test_a_cut_off_is_still_named_when_the_next_try_fails():
    with scripted_model(Reply("", finish_reason="length"), Reply(status=503)) as server:
        assert "still thinking, and then its server failed" in ask(server).note


@pytest.mark.parametrize(("name", "calls"), [("v1_model_answered", 3), ("v1_model_cut_off", 2)])
def test_replies_that_the_first_release_recorded_replay_without_litellm(name, calls, monkeypatch):
    monkeypatch.setattr(llm.providers, "load_litellm", None)
    replayed = history.replay(Path(__file__).parents[2] / "fixtures" / "journal" / name)
    assert (replayed.differences, replayed.older_engine, replayed.report.spent.model_calls) == ([], False, calls)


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
from ops_rca.agent import llm, providers
assert "litellm" not in sys.modules
providers.load_litellm()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
