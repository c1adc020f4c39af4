"""The answer to a claim, and the review of a fix, for a terminal."""

from collections import Counter
from datetime import UTC, datetime, tzinfo

from ops_rca.model.audience import addressing, audience
from ops_rca.model.judgement import Review, Verification
from ops_rca.render.bearing import bearing
from ops_rca.render.columns import padded, wrapped
from ops_rca.render.outline import about, model_cost
from ops_rca.render.safe import plain
from ops_rca.render.text import evidence_lines, styled
from ops_rca.report.local_times import in_zone, moment, zone_name
from ops_rca.report.wording import say, strung

_ANSWER_COLORS = {"supported": "1;32", "symptom": "1;33", "refuted": "1;31", "unknown": "1;36"}
_EDIT_COLORS = {"addresses_cause": "1;32", "masks_symptom": "1;33", "silences_alert": "1;31"}
_SHOWN_LINES = 8  # of one edit
_LABEL_WIDTH = 11


def render_verification(verification: Verification, color: bool = False, width: int = 100, zone: tzinfo = UTC) -> str:
    with addressing(verification.language, zone):
        shown = in_zone(verification, zone)
        opening = about(say(f"answer.{shown.result}"), plain(shown.claim)[:200])
        lines = [styled(opening, _ANSWER_COLORS[shown.result], color)]
        lines += _labelled(say("text.read_as"), shown.read_as, width)
        lines += _labelled(say("text.why"), shown.summary, width)
        for unknown in shown.unknowns:
            lines += _labelled(say("text.next"), strung([unknown.summary, unknown.next_step], " "), width)
        if shown.evidence:
            lines += ["", styled(say("text.checks"), "1", color)]
        for one in shown.evidence:
            lines += evidence_lines(one, shown.bearings.get(one.id) or bearing(one), width, indent=2)
        return _ended(lines, shown, color, width)


def review_opening(review: Review) -> str:
    """What the edits do. One that mends does not speak for the others, and the diagnosis speaks for none."""
    mending = sum(edit.result == "addresses_cause" for edit in review.edits)
    if not mending:
        return say("text.review.none")
    return say(
        "text.review.all" if mending == len(review.edits) else "text.review.some", count=mending, of=len(review.edits)
    )


def diagnosis_of(review: Review) -> str:
    return about(say(f"opening.{review.verdict}"), review.headline)


def render_review(review: Review, color: bool = False, width: int = 100, zone: tzinfo = UTC) -> str:
    with addressing(review.language, zone):
        shown = in_zone(review, zone)
        counts = Counter(edit.result for edit in shown.edits)
        lines = [styled(review_opening(shown), "1;32" if set(counts) == {"addresses_cause"} else "1;33", color)]
        tally = say("comma").join(
            say("text.tally", result=say(f"edit.{result}"), count=count) for result, count in counts.items()
        )
        lines += _labelled(say("text.edits"), tally, width)
        lines += _labelled(say("text.diagnosis"), diagnosis_of(shown), width)
        for edit in shown.edits:
            text = edit.text.splitlines()
            lines += ["", styled(say(f"edit.{edit.result}"), _EDIT_COLORS.get(edit.result, "1"), color)]
            lines += [f"    {plain(line)}" for line in text[:_SHOWN_LINES]] + ["    …"] * (len(text) > _SHOWN_LINES)
            lines += wrapped(edit.reason, "  ", width)
        return _ended(lines, shown, color, width)


def zone_of_times(result: Verification | Review) -> str:
    """Names the audience's zone, as it was at the time of the evidence."""
    windows = [one.window for one in result.evidence if one.window] if isinstance(result, Verification) else []
    return say(
        "text.times_in", zone=zone_name(audience().zone, moment(windows[0].end) if windows else datetime.now(UTC))
    )


def _labelled(label: str, text: str, width: int) -> list[str]:
    return wrapped(text, padded(label, _LABEL_WIDTH), width)


def _ended(lines: list[str], result: Verification | Review, color: bool, width: int) -> str:
    if result.notes:
        lines += ["", styled(say("text.notes"), "1", color)]
        lines += [line for note in result.notes for line in wrapped(note, "  - ", width)]
    footer = [say("text.whole", run=result.run_id), *model_cost(result.spent), zone_of_times(result)]
    return "\n".join([*lines, "", styled(" · ".join(footer), "2", color)]) + "\n"
