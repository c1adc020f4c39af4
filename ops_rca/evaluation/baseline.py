"""What got worse since an earlier run."""

from typing import get_args

from ops_rca.evaluation.results import Grade, Outcome, Results

SCORE_TOLERANCE = 0.05
QUERY_GROWTH = 1.5
QUERY_SLACK = 5


def compare(results: Results, baseline: Results) -> Results:
    """The results with their regressions filled in. A scenario that has gone is one too."""
    before = {grade.name: grade for grade in baseline.scenarios}
    names = {grade.name for grade in results.scenarios}
    gone = [
        Grade(name=grade.name, outcome="error", problems=["it is in the baseline, but no longer in the folder"])
        for grade in baseline.scenarios
        if grade.name not in names and grade.outcome != "skipped"
    ]
    return Results(
        scenarios=[
            grade.model_copy(update={"regressions": regressions(grade, before.get(grade.name))})
            for grade in [*results.scenarios, *gone]
        ]
    )


def regressions(now: Grade, before: Grade | None) -> list[str]:
    if before is None or before.outcome == "skipped":
        return ["it fails, and the baseline has no grade for it"] if now.failed else []
    found = []
    order = get_args(Outcome)
    if before.passed and not now.passed:
        found.append(f"it passed ({before.outcome}) and now does not ({now.outcome})")
    elif order.index(now.outcome) > order.index(before.outcome) and now.passed == before.passed:
        found.append(f"it was {before.outcome} and is now {now.outcome}")
    elif before.verdict == "confirmed" != now.verdict and before.outcome in ("right", "partial"):
        found.append(f"it was confirmed and is now {now.verdict}")
    for label, old, new in (
        ("evidence F1", before.evidence_f1, now.evidence_f1),
        ("path closeness", before.path_closeness, now.path_closeness),
    ):
        if old is not None and new is not None and new < old - SCORE_TOLERANCE:
            found.append(f"{label} fell from {old:.2f} to {new:.2f}")
    for label, was, still in (
        ("mechanism", before.mechanism_right, now.mechanism_right),
        ("action", before.action_right, now.action_right),
    ):
        if was and still is False:
            found.append(f"the {label} is no longer right")
    if before.queries and now.queries and now.queries > QUERY_GROWTH * before.queries + QUERY_SLACK:
        found.append(f"queries rose from {before.queries} to {now.queries}")
    return [*found, *_changes(now, before)] if found and now.verdict else found


def _changes(now: Grade, before: Grade) -> list[str]:
    changes = [f"link lost: {link}" for link in before.links if link not in now.links]
    changes += [f"link new: {link}" for link in now.links if link not in before.links]
    for check, result in before.checks.items():
        if now.checks.get(check) != result:
            changes.append(f"check {check}: {result} -> {now.checks.get(check, 'not in the report')}")
    return changes
