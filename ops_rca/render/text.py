"""The report for a terminal."""

from datetime import UTC, tzinfo

from ops_rca.model.audience import addressing
from ops_rca.model.judgement import Bearing
from ops_rca.model.report import Evidence, Report
from ops_rca.render.columns import columns, padded, wrapped
from ops_rca.render.outline import SPARK_WIDTH, about, outline_of, quotations, sparkline
from ops_rca.render.safe import plain
from ops_rca.report.wording import phrase, say

_COLORS = {"confirmed": "1;31", "suspected": "1;33", "unknown": "1;36", "no_incident": "1;32"}
_LABEL_WIDTH = 9


def styled(text: str, style: str, color: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if color else text


def evidence_lines(evidence: Evidence, meaning: Bearing, width: int = 100, indent: int = 4) -> list[str]:
    spark = sparkline(evidence.charts[0]) if evidence.charts else ""
    word = padded(say(f"bearing.{meaning}"), columns(say("bearing.undecided")))
    first = f"{' ' * indent}{word} {padded(spark or phrase(evidence.source_kind), SPARK_WIDTH)} "
    lines = wrapped(f"{about(evidence.entity, evidence.summary)} [{evidence.id}]", first, width)
    return lines + [
        line for quote in quotations(evidence) for line in wrapped(quote, " " * columns(first) + "> ", width)
    ]


def render_text(report: Report, color: bool = False, width: int = 100, zone: tzinfo = UTC) -> str:
    with addressing(report.language, zone):
        outline = outline_of(report)
        # The first five lines are never wrapped, so that they stay five.
        lines = [styled(plain(outline.title), _COLORS[report.verdict], color)]
        lines += [
            f"{styled(padded(label, _LABEL_WIDTH), '1', color)}  {plain(text)}" for label, text in outline.summary
        ]
        for heading, items in outline.sections:
            lines += ["", styled(plain(heading), "1", color)]
            for item in items:
                lines += wrapped(item.text, "  - ", width)
                lines += wrapped(item.detail, "    ", width)
                lines += [line for one in item.evidence for line in evidence_lines(one, item.bearing_of(one), width)]
    return "\n".join([*lines, "", styled(plain(outline.footer), "2", color)]) + "\n"
