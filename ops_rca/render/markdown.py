"""The report as Markdown, for a ticket or a postmortem."""

import re

from ops_rca.model.report import Report
from ops_rca.render.outline import LOOK, footer, outline_of, quotations, sparkline
from ops_rca.render.safe import plain


def escape(text: str) -> str:
    """Inline text that can form no markup, link or mention, in a table cell too."""
    escaped = re.sub(
        r"[\\`*\[\]<>|~&$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.", r"\\\g<0>", plain(text)
    )
    return re.sub(r"(?<!\w)@", "@\u200b", escaped)


def code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {plain(text)} {fence}" if "`" in text else f"`{plain(text)}`"


def render_markdown(report: Report) -> str:
    outline = outline_of(report)
    lines = [f"# {escape(outline.title)}"]
    lines += [f"- **{label}:** {code(text) if label == LOOK else escape(text)}" for label, text in outline.summary]
    for heading, items in outline.sections:
        lines += ["", f"## {escape(heading)}", ""]
        for item in items:
            if item.text:
                lines.append(f"- {escape(item.text)} {escape(item.detail)}".rstrip())
            for evidence in item.evidence:
                spark = sparkline(evidence.charts[0]) if evidence.charts else ""
                said = escape(f"{evidence.entity}: {evidence.summary}")
                bullet = f"{'  ' if item.text else ''}- {code(spark) + ' ' if spark else ''}"
                lines.append(f"{bullet}{said} ({evidence.id}, {evidence.result})")
                lines += [f"    - {code(quote)}" for quote in quotations(evidence)]
    if report.evidence:
        lines += ["", "## Queries", ""]
        lines += [f"- {evidence.id}: {code(evidence.query)}" for evidence in report.evidence]
    return "\n".join([*lines, "", escape(footer(report))]) + "\n"
