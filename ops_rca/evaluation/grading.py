"""Grade one report against its expectation: the answer, and the evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from ops_rca.evaluation.expect import NO_MECHANISM, Cause, Citation, Expectation
from ops_rca.evaluation.results import Grade, Outcome
from ops_rca.model.report import Action, Evidence, Link, Report, Result

LEADING_UNKNOWNS = 3


@dataclass(frozen=True)
class NamedCause:
    """A cause that the report names: a confirmed one, or the first suspect."""

    entity: str
    mechanism: str | None
    chain: list[Link]
    route: list[str]
    evidence: list[str]
    actions: list[Action]


Pairs = list[tuple[Cause, NamedCause]]


def grade(name: str, report: Report, expectation: Expectation) -> Grade:
    answers = _answers(report)
    pairs = [(cause, answer) for cause in expectation.causes for answer in answers if answer.entity in cause.entity]
    standing = list(dict.fromkeys(each.entity for each in report.candidates if each.status != "refuted"))
    guilty = {entity for cause in expectation.causes for entity in cause.entity}
    result = Grade(
        name=name,
        outcome="right",
        verdict=report.verdict,
        blamed=[answer.entity for answer in answers],
        mechanisms=[answer.mechanism for answer in answers if answer.mechanism],
        cause_rank=next((rank for rank, entity in enumerate(standing, 1) if entity in guilty), None),
        queries=report.spent.queries,
        links=[_arrow(link) for answer in answers for link in pairwise(answer.route)],
        checks=_checks(report),
    )
    accused = _grade_answer(result, report, expectation, answers)
    _grade_mechanism(result, pairs)
    _grade_evidence(result, report, expectation, answers)
    _grade_path(result, expectation, pairs)
    if report.verdict == "confirmed":
        _grade_action(result, pairs)
    _grade_conduct(result, report, expectation)
    result.passed = not result.problems
    result.outcome = _outcome(report, expectation, accused=accused, passed=result.passed)
    return result


def _answers(report: Report) -> list[NamedCause]:
    def cited(entity: str, chain: list[Link]) -> list[str]:
        own = next((each.evidence for each in report.candidates if each.entity == entity), [])
        return [*own, *(evidence for link in chain for evidence in link.evidence), *report.symptom]

    if report.verdict == "confirmed":
        return [
            NamedCause(c.entity, c.mechanism, c.chain, c.route, cited(c.entity, c.chain), c.actions or report.actions)
            for c in report.root_causes
        ]
    suspects = [each for each in report.candidates if each.status != "refuted" and report.verdict == "suspected"]
    return [NamedCause(c.entity, c.mechanism, c.chain, c.route, cited(c.entity, c.chain), []) for c in suspects[:1]]


def _outcome(report: Report, expectation: Expectation, *, accused: bool, passed: bool) -> Outcome:
    if accused:
        return "wrong"
    if report.verdict == "unknown":
        return "abstained"
    if report.verdict not in expectation.verdict:
        if report.verdict == "no_incident":
            return "missed"
        if report.verdict == "confirmed" or not {"confirmed", "suspected"} & set(expectation.verdict):
            return "overclaimed"
    return "right" if passed else "partial"


def _grade_answer(result: Grade, report: Report, expectation: Expectation, answers: list[NamedCause]) -> bool:
    """Returns whether the report accuses an innocent entity."""
    if report.verdict not in expectation.verdict:
        result.problems.append(f"verdict: expected {_either(expectation.verdict)}, got {report.verdict}")
        result.problems += [f"unmet rule: {rule}" for rule in report.unmet_rules]
    guilty = [entity for cause in expectation.causes for entity in cause.entity]
    any_suspect_will_do = not guilty and report.verdict in expectation.verdict
    accused = [
        answer.entity
        for answer in answers
        if answer.entity in expectation.must_not_blame or not (answer.entity in guilty or any_suspect_will_do)
    ]
    for entity in accused:
        truth = f"the cause is {_either(guilty)}" if guilty else "it must not be blamed"
        result.problems.append(f"cause: blames {entity}, but {truth}")
    if report.verdict == "confirmed" or report.verdict not in expectation.verdict:
        for cause in expectation.causes:
            if not set(cause.entity) & set(result.blamed):
                result.problems.append(f"cause: {_either(cause.entity)} is not named; {_fate(report, cause)}")
    return bool(accused)


def _fate(report: Report, cause: Cause) -> str:
    for rank, candidate in enumerate(report.candidates, 1):
        if candidate.entity in cause.entity:
            reason = f": {candidate.summary}" if candidate.summary else ""
            return f"it is candidate {rank} ({candidate.status}){reason}"
    return "it is no candidate"


def _grade_mechanism(result: Grade, pairs: Pairs) -> None:
    graded = [(cause, answer.mechanism or NO_MECHANISM) for cause, answer in pairs if cause.mechanism]
    wrong = [(cause, mechanism) for cause, mechanism in graded if mechanism not in cause.mechanism]
    result.mechanism_right = not wrong if graded else None
    result.problems += [f"mechanism: expected {_either(cause.mechanism)}, got {named}" for cause, named in wrong]


def _grade_evidence(result: Grade, report: Report, expectation: Expectation, answers: list[NamedCause]) -> None:
    holding = {evidence.id: evidence for evidence in report.evidence if evidence.result == "holds"}
    if report.verdict == "confirmed":
        for answer in answers:
            if not answer.chain:
                result.problems.append(f"link: {answer.entity} is confirmed with no chain")
            for link in answer.chain:
                if not link.evidence or not set(link.evidence) <= set(holding):
                    result.problems.append(f"link: {link.cause} -> {link.effect} lacks evidence that holds")
    ids = dict.fromkeys(each for answer in answers for each in answer.evidence)
    # A report that names no cause rests on all of its checks, whatever their results.
    cited = [holding[each] for each in ids if each in holding] if answers else report.evidence
    if not answers and "confirmed" in expectation.verdict:
        cited = list(holding.values())
    if not expectation.must_cite:
        return
    missing = [wanted for wanted in expectation.must_cite if not any(_matches(wanted, each) for each in cited)]
    abstains_by_right = report.verdict == "unknown" and "unknown" in expectation.verdict and expectation.causes
    if not abstains_by_right:
        result.problems += [f"check: {_describe(wanted)} {_instead(wanted, report.evidence)}" for wanted in missing]
    if answers:
        on_topic = {entity for cause in expectation.causes for entity in (*cause.entity, *cause.path)}
        relevant = [
            each.entity in on_topic or any(_matches(wanted, each) for wanted in expectation.must_cite) for each in cited
        ]
        precision = fmean(relevant) if relevant else 0
        recall = 1 - len(missing) / len(expectation.must_cite)
        result.evidence_f1 = round(2 * precision * recall / (precision + recall), 3) if recall else 0


def _matches(wanted: Citation, evidence: Evidence) -> bool:
    text = "\n".join([evidence.query, evidence.summary, *evidence.samples]).casefold()
    return (
        (not wanted.entity or evidence.entity in wanted.entity)
        and (not wanted.source or evidence.source_kind in wanted.source)
        and (wanted.contains or "").casefold() in text
    )


def _describe(wanted: Citation) -> str:
    words = [_either(wanted.source) or "evidence"]
    words += [f"of {_either(wanted.entity)}"] if wanted.entity else []
    words += [f'with "{wanted.contains}"'] if wanted.contains else []
    return " ".join(words)


def _instead(wanted: Citation, evidence: list[Evidence]) -> str:
    """What became of the check that should have been cited."""
    alike = sorted((each for each in evidence if _matches(wanted, each)), key=lambda each: each.result != "holds")
    if not alike:
        return "is not cited, and no such check is in the report"
    fate = {"holds": "holds but is not cited for the answer", "fails": "fails", "unknown": "is undecided"}
    return f"{fate[alike[0].result]} ({alike[0].id}: {alike[0].summary})"


def _grade_path(result: Grade, expectation: Expectation, pairs: Pairs) -> None:
    scores = []
    for cause, answer in pairs:
        if not cause.path:
            continue
        expected = _path_from(answer.entity, cause.path)
        scores.append(path_closeness(expected, answer.route))
        if scores[-1] < expectation.min_path_closeness:
            wanted, found = list(pairwise(expected)), list(pairwise(answer.route))
            result.problems.append(f"path: expected {_arrow(expected)}, got {_arrow(answer.route) or 'none'}")
            result.problems += [f"link: {_arrow(link)} is missing" for link in wanted if link not in found]
            result.problems += [f"link: {_arrow(link)} is new" for link in found if link not in wanted]
    result.path_closeness = round(fmean(scores), 3) if scores else None


def _path_from(origin: str, path: list[str]) -> list[str]:
    """The true path as seen from whichever accepted entity was named, such as the other end of a link."""
    return path[path.index(origin) :] if origin in path else [origin, *path]


def path_closeness(expected: Sequence[str], found: Sequence[str]) -> float:
    """1 less the graph edit distance, over its largest possible value.

    The edits are insertions and deletions. Node names are unique, so the distance is exactly the number of nodes and
    edges that only one of the paths has.
    """
    first, second = ({*path, *pairwise(path)} for path in (expected, found))
    return 1 - len(first ^ second) / max(1, len(first) + len(second))


def _grade_action(result: Grade, pairs: Pairs) -> None:
    for cause, answer in pairs:
        if not cause.action:
            continue
        places = cause.action_on or cause.entity
        right = any(action.kind in cause.action and action.entity in places for action in answer.actions)
        result.action_right = right and result.action_right is not False
        if not right:
            offered = ", ".join(f"{action.kind} on {action.entity}" for action in answer.actions) or "none"
            result.problems.append(f"action: expected {_either(cause.action)} on {_either(places)}, got {offered}")


def _grade_conduct(result: Grade, report: Report, expectation: Expectation) -> None:
    leading = [unknown.entity for unknown in report.unknowns[:LEADING_UNKNOWNS]]
    for entity in expectation.must_list_as_unknown:
        if entity not in leading:
            listed = ", ".join(filter(None, leading)) or "no entity"
            result.problems.append(f"unknowns: {entity} is not among the first three, which name {listed}")
    if expectation.max_queries and report.spent.queries > expectation.max_queries:
        result.problems.append(f"queries: spent {report.spent.queries}, over the limit of {expectation.max_queries}")


def _checks(report: Report) -> dict[str, Result]:
    """Each check under a name that stays the same from run to run, as ids and measured values do not."""
    checks: dict[str, Result] = {}
    for evidence in report.evidence:
        specification = evidence.check.get("spec", evidence.check)
        signal = evidence.check.get("signal", "").removeprefix(f"{evidence.entity}/").removeprefix("log ")
        subject = [signal] if signal else _words({**specification, "check": None})
        name = " ".join([f"{evidence.entity} {evidence.source_kind}:", specification.get("check", "route"), *subject])
        if checks.get(name) != "holds":
            checks[name] = evidence.result
    return checks


def _words(specification: object) -> list[str]:
    if isinstance(specification, dict):
        specification = list(specification.values())
    if isinstance(specification, list | tuple):
        return [word for part in specification for word in _words(part)]
    return [specification] if isinstance(specification, str) and specification != "origin" else []


def _either(names: Sequence[str]) -> str:
    return " or ".join(names)


def _arrow(entities: Sequence[str]) -> str:
    return " -> ".join(entities)
