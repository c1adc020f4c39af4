"""The report as Markdown, for a ticket or a postmortem."""

import re
from datetime import UTC, tzinfo

from ops_rca.model.audience import addressing
from ops_rca.model.report import Report
from ops_rca.render.outline import about, outline_of, quotations, sparkline
from ops_rca.render.safe import plain
from ops_rca.report.wording import say


def escape(text: str) -> str:
    """Inline text that can form no markup, link or mention, in a table cell too."""
    escaped = re.sub(
        r"[\\`*\[\]<>|~&$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.", r"\\\g<0>", plain(text)
    )
    return re.sub(r"(?<!\w)@", "@\u200b", escaped)


def code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {plain(text)} {fence}" if "`" in text else f"`{plain(text)}`"


def with_query(item: str, query: str) -> str:
    """A list's item. A query of several lines keeps them, or it could not be pasted."""
    if "\n" not in query:
        return f"- {item} {code(query)}"
    fence = "`" * max(3, max(map(len, re.findall("`+", query)), default=0) + 1)
    return "\n  ".join([f"- {item}", fence, *map(plain, query.split("\n")), fence])


def render_markdown(report: Report, zone: tzinfo = UTC) -> str:
    with addressing(report.language, zone):
        return _markdown(report)


def _markdown(report: Report) -> str:
    outline, look = outline_of(report), say("text.look")  # that label is a command's, which must paste as it is
    lines = [f"# {escape(outline.title)}"]
    lines += [
        f"- {say('text.label', label=label, text=code(text) if label == look else escape(text))}"
        for label, text in outline.summary
    ]
    for heading, items in outline.sections:
        lines += ["", f"## {escape(heading)}", ""]
        for item in items:
            if item.text:
                lines.append(f"- {escape(item.text)} {escape(item.detail)}".rstrip())
            for evidence in item.evidence:
                spark = sparkline(evidence.charts[0]) if evidence.charts else ""
                said = escape(about(evidence.entity, evidence.summary))
                bullet = f"{'  ' if item.text else ''}- {code(spark) + ' ' if spark else ''}"
                meaning = say(f"bearing.{item.bearing_of(evidence)}")
                lines.append(bullet + say("text.cited", text=said, id=evidence.id, bearing=meaning))
                lines += [f"    - {code(quote)}" for quote in quotations(evidence)]
    if report.evidence:
        lines += ["", f"## {say('text.queries')}", ""]
        lines += [with_query(f"{evidence.id}:", evidence.query) for evidence in report.evidence]
    return "\n".join([*lines, "", escape(outline.footer)]) + "\n"
