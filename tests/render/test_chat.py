import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ops_rca.render.chat import Message, Section, window_words
from ops_rca.render.chat_formats import feishu_card, plain_text, slack_payload

PINGS = '<!channel> <!here> <@U1> <!subteam^S1> @everyone <at user_id="all"></at> <AT id=all> @13800138000 \x1b[2J'
LINK = "https://rca.test/runs/1?key=k"


def encoded(render, message):
    return json.dumps(render(message), ensure_ascii=False)


@pytest.mark.parametrize("render", [slack_payload, feishu_card, plain_text])
def test_quoted_text_pings_nobody(render):
    text = encoded(render, Message(title=PINGS, sections=[Section(lines=[PINGS])]))
    assert "channel" in text and not re.search(r"<[!@]|<at|@\w|\\u001b", text, re.IGNORECASE)


def test_quoted_text_is_never_markup():
    message = Message(
        title="t", sections=[Section(heading="Chain", lines=["<http://evil.test|click> **x**"])], link=LINK
    )
    marked_up = [block["text"] for block in slack_payload(message)["blocks"] if "text" in block]
    marked_up += [element["text"] for element in feishu_card(message)["elements"] if "text" in element]
    assert {text.get("type") or text["tag"] for text in marked_up if "evil" in str(text)} == {"plain_text"}
    assert "<http" not in slack_payload(message)["text"]


@pytest.mark.parametrize("filler", ["x", "慢", '"\\', "😀"])
def test_a_huge_message_fits_and_keeps_its_link(filler):
    sections = [Section(heading="Chain", lines=[filler * 5000] * 30)] * 40
    message = Message(title="Cause unknown", outcome="unknown", sections=sections, link=LINK)
    blocks = slack_payload(message)["blocks"]
    assert len(blocks) <= 50 and max(len(block["text"]["text"]) for block in blocks if "text" in block) <= 3000
    assert len(json.dumps(encoded(feishu_card, message), ensure_ascii=False).encode()) < 30_000
    assert len(encoded(plain_text, message).encode()) < 20_000
    assert all(LINK in encoded(render, message) for render in (slack_payload, feishu_card, plain_text))


def test_the_window_names_its_zone_and_a_second_day():
    start, end = datetime(2026, 3, 1, 15, 50, tzinfo=UTC), datetime(2026, 3, 1, 16, 10, tzinfo=UTC)
    shown = window_words("web", start, end, ZoneInfo("Asia/Shanghai"))
    assert shown == "web, 2026-03-01 23:50 to 2026-03-02 00:10 (Asia/Shanghai UTC+08:00)"
