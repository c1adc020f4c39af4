"""Results as a table for people, and as JUnit XML for a CI server."""

from collections.abc import Sequence
from xml.etree import ElementTree

from rich.cells import cell_len

from ops_rca.evaluation.results import Grade, Results
from ops_rca.render.safe import plain

HEADINGS = ("scenario", "result", "grade", "verdict", "cause", "evidence F1", "path", "action", "queries")


def fails(grade: Grade, *, against_baseline: bool) -> bool:
    """Against a baseline, a failure that was there before is tolerated."""
    return bool(grade.regressions) if against_baseline else grade.failed


def explanation(grade: Grade) -> list[str]:
    return [plain(line) for line in (*grade.problems, *(f"since the baseline: {each}" for each in grade.regressions))]


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )


def as_text(results: Results, *, against_baseline: bool = False) -> str:
    parts = [table([HEADINGS, *(_row(grade, against_baseline) for grade in results.scenarios)])]
    for grade in results.scenarios:
        if lines := explanation(grade):
            parts.append("\n  ".join([plain(grade.name), *lines]))
    summary = results.summary
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in summary.outcomes.items())
    total = f"{summary.passed} passed, {summary.failed} failed"
    if against_baseline:
        total += f", {sum(bool(grade.regressions) for grade in results.scenarios)} worse than the baseline"
    means = f"evidence F1 {_score(summary.evidence_f1)}, path {_score(summary.path_closeness)}"
    parts.append(f"{total} ({outcomes}). Means: {means}, queries {summary.queries or 0:.0f}.")
    return "\n\n".join(parts)


def _row(grade: Grade, against_baseline: bool) -> list[str]:
    status = "pass" if grade.passed else "skip" if grade.outcome == "skipped" else "fail"
    if fails(grade, against_baseline=against_baseline):
        status = "WORSE" if against_baseline else "FAIL"
    return [
        plain(grade.name),
        status,
        grade.outcome,
        grade.verdict or "-",
        plain(", ".join(grade.blamed)) or "-",
        _score(grade.evidence_f1),
        _score(grade.path_closeness),
        {True: "right", False: "wrong", None: "-"}[grade.action_right],
        "-" if grade.queries is None else str(grade.queries),
    ]


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def as_junit(results: Results, *, against_baseline: bool = False) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="ops-rca", tests=str(len(results.scenarios)))
    for grade in results.scenarios:
        case = ElementTree.SubElement(suite, "testcase", classname="ops-rca", name=plain(grade.name))
        properties = ElementTree.SubElement(case, "properties")
        graded = {"outcome", "verdict", "evidence_f1", "path_closeness", "action_right", "queries"}
        for name, value in grade.model_dump(include=graded, exclude_none=True).items():
            ElementTree.SubElement(properties, "property", name=name, value=str(value))
        if lines := explanation(grade):
            tag = "error" if grade.outcome == "error" else "failure"
            tag = tag if fails(grade, against_baseline=against_baseline) else "skipped"
            ElementTree.SubElement(case, tag, message=lines[0]).text = "\n".join(lines)
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, encoding="unicode")}'
