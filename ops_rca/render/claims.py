"""The answer to a claim, and the review of a fix, for a terminal."""

from collections import Counter

from ops_rca.model.judgement import Review, Verification
from ops_rca.render.outline import OPENINGS
from ops_rca.render.safe import plain
from ops_rca.render.text import evidence_lines, wrapped

_ANSWERS = {
    "supported": ("Supported", "1;32"),
    "symptom": ("A symptom, not the cause", "1;33"),
    "refuted": ("Refuted", "1;31"),
    "unknown": ("Cannot tell", "1;36"),
}
_EDIT_COLORS = {"addresses_cause": "1;32", "masks_symptom": "1;33", "silences_alert": "1;31"}
_SHOWN_LINES = 8  # of one edit


def render_verification(verification: Verification, color: bool = False, width: int = 100) -> str:
    opening, style = _ANSWERS[verification.result]
    lines = [_styled(f"{opening}: {plain(verification.claim)[:200]}", style, color)]
    lines += wrapped(verification.read_as, "Read as    ", width)
    lines += wrapped(verification.summary, "Why        ", width)
    for unknown in verification.unknowns:
        lines += wrapped(f"{unknown.summary} {unknown.next_step}", "Next       ", width)
    if verification.evidence:
        lines += ["", _styled("Checks of the claim, then of the diagnosis", "1", color)]
        lines += [line for evidence in verification.evidence for line in evidence_lines(evidence, width, indent=2)]
    return _ended(lines, verification, color, width)


def render_review(review: Review, color: bool = False, width: int = 100) -> str:
    counts = Counter(edit.result.replace("_", " ") for edit in review.edits)
    mends = "addresses cause" in counts
    opening = "This addresses the cause" if mends else "No edit is shown to address the cause"
    lines = [_styled(opening, "1;32" if mends else "1;33", color)]
    lines += wrapped(f"{OPENINGS[review.verdict]}: {review.headline}", "Diagnosis  ", width)
    lines += wrapped(", ".join(f"{result}: {count}" for result, count in counts.items()), "Edits      ", width)
    for edit in review.edits:
        text = edit.text.splitlines()
        lines += ["", _styled(edit.result.replace("_", " "), _EDIT_COLORS.get(edit.result, "1"), color)]
        lines += [f"    {plain(line)}" for line in text[:_SHOWN_LINES]] + ["    …"] * (len(text) > _SHOWN_LINES)
        lines += wrapped(edit.reason, "  ", width)
    return _ended(lines, review, color, width)


def _styled(text: str, style: str, color: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if color else text


def _ended(lines: list[str], result: Verification | Review, color: bool, width: int) -> str:
    if result.notes:
        lines += ["", _styled("Notes", "1", color)]
        lines += [line for note in result.notes for line in wrapped(note, "  - ", width)]
    spent, footer = result.spent, f"The whole diagnosis: ops-rca replay {result.run_id}"
    if spent.model_calls:
        footer += f" · model calls: {spent.model_calls}, {spent.model_tokens:,} tokens, ${spent.model_cost:.4f}"
    return "\n".join([*lines, "", _styled(footer, "2", color)]) + "\n"
