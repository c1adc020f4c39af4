"""A message in each platform's format, within its size limits. Untrusted text goes only where no markup is read."""

import re
from typing import Any

from ops_rca.render.chat import Message, Section
from ops_rca.render.safe import plain

_LINE_CHARS = 400
_SECTION_CHARS = 2_800  # Slack allows 3,000 in a section
_MESSAGE_BYTES = 12_000  # DingTalk allows 20,000 in a body and Feishu 30,000 in a card, with the markup
_SECTIONS = 20  # two blocks each, of Slack's 50
_FEISHU_COLOURS = {"confirmed": "red", "supported": "red", "suspected": "orange", "no_incident": "green"}


def slack_payload(message: Message) -> dict[str, Any]:
    def text(words: str) -> dict[str, Any]:
        return {"type": "plain_text", "text": words, "emoji": False}

    title = _line(message.title)
    blocks: list[dict[str, Any]] = [{"type": "header" if message.outcome else "section", "text": text(title)}]
    for section in _fitted(message):
        if section.heading:
            heading = {"type": "text", "text": section.heading, "style": {"bold": True}}
            blocks.append({"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [heading]}]})
        blocks.append({"type": "section", "text": text("\n".join(section.lines))})
    if message.link:
        link = f"<{_slack_escaped(message.link)}|{message.link_label}>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}})
    first_line = [_line(section.lines[0]) for section in message.sections[:1] if section.lines]
    return {
        "text": _slack_escaped(" · ".join([title, *first_line])),  # what a phone's notification shows
        "blocks": blocks,
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def feishu_card(message: Message) -> dict[str, Any]:
    def text(words: str) -> dict[str, str]:
        return {"tag": "plain_text", "content": words}

    card: dict[str, Any] = {"config": {"wide_screen_mode": True}, "elements": []}
    if message.outcome:
        card["header"] = {"title": text(_line(message.title)), "template": _FEISHU_COLOURS.get(message.outcome, "grey")}
    else:
        card["elements"].append({"tag": "div", "text": text(_line(message.title))})
    for section in _fitted(message):
        if section.heading:  # one of our own phrases
            card["elements"].append({"tag": "div", "text": {"tag": "lark_md", "content": f"**{section.heading}**"}})
        card["elements"].append({"tag": "div", "text": text("\n".join(section.lines))})
    if message.link:
        button = {"tag": "button", "text": text(message.link_label), "type": "primary", "url": message.link}
        card["elements"].append({"tag": "action", "actions": [button]})
    return card


def plain_text(message: Message) -> str:
    parts = [_line(message.title)]
    parts += ["\n".join(filter(None, [section.heading, *section.lines])) for section in _fitted(message)]
    if message.link:
        parts.append(f"{message.link_label}: {message.link}")
    return "\n\n".join(parts)


def _line(text: str) -> str:
    """A zero-width space breaks every platform's mention syntax, in case the text is copied or forwarded."""
    line = re.sub(r"@|<(?=[!@#]|/?at\b)", lambda mark: mark[0] + "\u200b", plain(text[: 2 * _LINE_CHARS]), flags=re.I)
    return line.strip() or "-" if len(line) <= _LINE_CHARS else line[: _LINE_CHARS - 1] + "…"


def _fitted(message: Message) -> list[Section]:
    sections, bytes_left = [], _MESSAGE_BYTES
    for section in message.sections[:_SECTIONS]:
        lines: list[str] = []
        for line in map(_line, section.lines):
            # Quotes and backslashes are escaped twice in a card, which is JSON inside JSON.
            size = len(line.encode()) + 3 * (line.count('"') + line.count("\\")) + 4
            if size > bytes_left or len("\n".join([*lines, line])) > _SECTION_CHARS:
                lines.append("…")
                break
            lines.append(line)
            bytes_left -= size
        if lines:
            sections.append(Section(heading=section.heading, lines=lines))
    return sections


def _slack_escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
