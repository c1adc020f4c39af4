import re

import pytest
import requests

pytestmark = pytest.mark.xdist_group("service")


def test_a_question_in_chinese_by_business_alias(world, storm):
    feishu, question = world.feishu, world.feishu.event("oc_1", "下单好慢")
    root = question["event"]["message"]["message_id"]
    for event_id in ("first", "redelivered"):
        question["header"]["event_id"] = event_id
        answer = feishu.deliver(world.server, question)
        assert answer.ok and answer.elapsed.total_seconds() < 3
    echo, report = feishu.said("oc_1", 2)
    assert echo.startswith(f"正在排查 {storm.job}") and "UTC" in echo
    assert "根因已确认" in report and storm.cause in report and "/runs/" in report
    assert not re.search(r"\b(?:the|from|with|rose)\b", report), report
    assert "此链接为只读" in requests.get(re.search(r"http://\S+", report)[0]).text

    feishu.deliver(world.server, feishu.event("oc_1", "为什么不是数据库？", root, mention=None))
    assert feishu.said("oc_1", 3)[2].startswith(f"为什么不是 {storm.database}")
    assert [(post["root"], post["reply_in_thread"]) for post in feishu.posted("oc_1")] == [(root, True)] * 3


def test_the_answer_to_a_recalled_question_opens_a_thread_of_its_own(world):
    feishu, question = world.feishu, world.feishu.event("tiny-8", "why is web slow")
    feishu.recalled.add(asked := question["event"]["message"]["message_id"])
    feishu.deliver(world.server, question)
    assert "/runs/" in feishu.said("tiny-8", 2)[1]
    opening = feishu.posted("tiny-8")[0]["id"]
    for root in (opening, asked):
        feishu.deliver(world.server, feishu.event("tiny-8", "why not the database?", root, mention=None))
    assert all("db" in words for words in feishu.said("tiny-8", 4)[2:])
    assert [post["root"] for post in feishu.posted("tiny-8")] == [None, opening, opening, opening]


def test_a_mention_of_somebody_else_is_not_for_us(world):
    feishu = world.feishu
    feishu.deliver(world.server, feishu.event("tiny-5", "web", mention="ou_colleague"))
    feishu.deliver(world.server, ours := feishu.event("tiny-5", "帮助"))
    feishu.said("tiny-5", 1)
    assert [post["root"] for post in feishu.posted("tiny-5")] == [ours["event"]["message"]["message_id"]]


def test_signature_and_age_are_checked(world):
    feishu, event = world.feishu, world.feishu.event("tiny-6", "web")
    challenge = {"type": "url_verification", "challenge": "abc", "token": feishu.TOKEN}
    assert feishu.deliver(world.server, challenge, signed=False).json() == {"challenge": "abc"}
    for fault in ({"key": "wrong"}, {"age": 400}, {"signed": False}):
        assert feishu.deliver(world.server, event, **fault).status_code == 401


def test_a_throttled_post_is_sent_later(world):
    feishu, refusals = world.feishu, [(400, {"code": 230020, "msg": "rate limit"}, {})]
    feishu.before_post = lambda request: "tiny-7" in request.path and refusals and refusals.pop()
    feishu.deliver(world.server, feishu.event("tiny-7", "help"))
    assert len(feishu.said("tiny-7", 1)) == 1 and not refusals
