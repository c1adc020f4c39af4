"""The report for a terminal."""

import textwrap

from ops_rca.model.report import Evidence, Report
from ops_rca.render.outline import SPARK_WIDTH, footer, outline_of, quotations, sparkline
from ops_rca.render.safe import plain

_COLORS = {"confirmed": "1;31", "suspected": "1;33", "unknown": "1;36", "no_incident": "1;32"}
_MARKS = {"holds": "✓", "fails": "✗", "unknown": "?"}


def wrapped(text: str, first: str, width: int) -> list[str]:
    return textwrap.wrap(
        plain(text),
        max(width, len(first) + 30),
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_on_hyphens=False,
        break_long_words=False,
    )


def evidence_lines(evidence: Evidence, width: int = 100, indent: int = 4) -> list[str]:
    spark = sparkline(evidence.charts[0]) if evidence.charts else ""
    first = f"{' ' * indent}{_MARKS[evidence.result]} {spark or evidence.source_kind:<{SPARK_WIDTH}} "
    lines = wrapped(f"{evidence.entity}: {evidence.summary} [{evidence.id}]", first, width)
    return lines + [line for quote in quotations(evidence) for line in wrapped(quote, " " * len(first) + "> ", width)]


def render_text(report: Report, color: bool = False, width: int = 100) -> str:
    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if color else text

    outline = outline_of(report)
    # The first five lines are never wrapped, so that they stay five.
    lines = [styled(plain(outline.title), _COLORS[report.verdict])]
    lines += [f"{styled(f'{label:<9}', '1')}  {plain(text)}" for label, text in outline.summary]
    for heading, items in outline.sections:
        lines += ["", styled(plain(heading), "1")]
        for item in items:
            lines += wrapped(item.text, "  - ", width)
            lines += wrapped(item.detail, "    ", width)
            lines += [line for evidence in item.evidence for line in evidence_lines(evidence, width)]
    return "\n".join([*lines, "", styled(plain(footer(report)), "2")]) + "\n"
