import json
import re
import time

import pytest
import requests

from tests.support.chat import HANG_UP
from tests.support.service import eventually

pytestmark = pytest.mark.xdist_group("service")


@pytest.fixture
def slack(world):
    yield world.slack
    world.slack.before_post = world.slack.after_post = lambda request: None


@pytest.fixture
def talk(world):
    """Say something, and return the thread with the bot's next `count` messages."""

    def talk(channel, text, count, thread=None, **keywords):
        before = len(world.slack.posted(channel))
        ts = world.slack.say(world.server, channel, text, thread, **keywords)
        return thread or ts, *world.slack.said(channel, before + count)[before:]

    return talk


def test_a_question_and_its_follow_ups(world, slack, storm, talk):
    clock = storm.start[11:16]
    thread, echo, answer = talk("C1", f"why is {storm.job} slow since {clock}", 2)
    assert re.search(rf"{storm.job}, {storm.start[:10]} {clock} to \d\d:\d\d \(UTC\)", echo)
    assert answer.startswith("Cause confirmed") and storm.cause in answer and "Chain" in answer
    assert storm.cause in requests.get(re.search(r"<(http[^|]+)\|", answer)[1]).text

    slack.say(world.server, "C1", "thanks, I will look after lunch", thread, mention=False)
    _, why_not = talk("C1", "why not the database?", 1, thread, mention=False)
    assert why_not.startswith(f"Why not {storm.database}")
    _, _, verification = talk("C1", "is it the pool?", 2, thread, mention=False)
    assert verification.startswith(("Refuted", "A symptom"))
    _, noted, again = talk("C1", "we deployed at 02:10", 2, thread, mention=False)
    assert "a lead, not evidence" in noted and re.search(r"a lead, not evidence\nU1: we deployed at 02:10", again)
    _, _, rechecked = talk("C1", "check again", 2, thread)
    assert rechecked.startswith("Cause confirmed")

    posts = slack.posted("C1")
    assert len(posts) == 9 and {post["thread_ts"] for post in posts} == {thread}
    assert posts[-1]["at"] - posts[0]["at"] > 7  # one a second


def test_a_slash_command_is_acknowledged_and_opens_a_thread(world, slack):
    answer = slack.deliver(world.server, slack.command("tiny-0", "is web slow &lt;!channel&gt;"))
    assert answer.ok and answer.elapsed.total_seconds() < 3
    echo, _ = slack.said("tiny-0", 2)
    root, reply = slack.posted("tiny-0")
    assert echo.startswith("ana asked: is web slow") and "You named no time" in echo
    assert reply["thread_ts"] == root["ts"] and "<!channel>" not in json.dumps([root, reply])


def test_the_answer_to_a_deleted_question_goes_to_the_channel(world, slack):
    question = slack.event("tiny-9", "help")
    slack.recalled.add(question["event"]["ts"])
    slack.deliver(world.server, question)
    assert slack.said("tiny-9", 1)[0].startswith("Ask like") and not slack.posted("tiny-9")[0].get("thread_ts")


def test_without_an_entity_it_offers_three_symptoms(talk):
    thread, offer = talk("tiny-1", "everything is slow", 1)
    assert re.findall(r"\d\. (\w+) \(latency", offer) == ["web", "api", "db"]
    _, echo, _ = talk("tiny-1", "2", 2, thread, mention=False)
    assert echo.startswith("Looking at api,")


def test_it_asks_back_until_entity_and_time_are_clear(talk):
    thread, which = talk("tiny-2", "web and mail were slow this morning", 1)
    assert "1. web\n2. mail" in which
    _, when = talk("tiny-2", "mail", 1, thread)
    assert '"this morning" is too loose' in when
    _, echo = talk("tiny-2", "11:50", 1, thread)[:2]
    assert echo.startswith("Looking at mail, 2026-03-01 11:50 to 12:10")


def test_a_retry_and_the_twin_event_of_a_mention_are_dropped(world, slack, talk):
    mention = slack.event("tiny-3", "help")
    twin = mention | {"event_id": "other", "event": mention["event"] | {"type": "message"}}
    own = slack.event("tiny-3", "web", bot_id="B2")
    for payload in (mention, mention, twin, own):
        assert slack.deliver(world.server, payload).ok
    talk("tiny-3", "web since 25:61", 1, mention["event"]["ts"])
    assert [words[:9] for words in slack.said("tiny-3", 2)] == ["Ask like ", "No answer"]


def test_signature_and_age_are_checked(world, slack):
    challenge = {"type": "url_verification", "challenge": "abc"}
    assert slack.deliver(world.server, challenge).json() == {"challenge": "abc"}
    assert slack.deliver(world.server, challenge, secret="wrong").status_code == 401
    assert slack.deliver(world.server, challenge, age=400).status_code == 401
    headers = {"X-Slack-Request-Timestamp": "soon", "X-Slack-Signature": "é"}
    assert requests.post(f"{world.server.url}/slack/events", b"\xff", headers=headers).status_code == 401


def test_it_waits_as_told_and_does_not_repeat_a_post_whose_answer_was_lost(world, slack):
    refusals = [(429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "2"})]
    slack.before_post = lambda request: request.body["channel"] == "tiny-4" and refusals and refusals.pop()
    slack.after_post = lambda request: HANG_UP if request.body["text"].startswith("Looking at db") else None
    began = time.monotonic()
    slack.say(world.server, "tiny-4", "db")
    echo, answer = slack.said("tiny-4", 2)
    assert echo.startswith("Looking at db") and "/runs/" in answer
    assert slack.posted("tiny-4")[0]["at"] - began > 2


def test_only_an_approver_decides_on_a_paused_call(world, talk):
    calls = world.server.folder / "probe-calls"
    thread, _, pause = talk("deny", "web since 12:00", 2)
    assert pause.startswith("Approval needed") and "echo ran" in pause
    _, denied, answer = talk("deny", "deny", 2, thread, user="UBOSS")
    assert denied.startswith("Denied by UBOSS") and "/runs/" in answer and not calls.exists()

    thread, _, _ = talk("approve", "web since 12:00", 2)
    _, refusal = talk("approve", "approve", 1, thread)
    assert "Only the configured approvers" in refusal and not calls.exists()
    _, _, answer = talk("approve", "approve", 2, thread, user="UBOSS", mention=False)
    assert "/runs/" in answer and eventually(calls.read_text) == "ran\n"
    _, late = talk("approve", "approve", 1, thread, user="UBOSS")
    assert late.startswith("Nothing is waiting") and calls.read_text() == "ran\n"
