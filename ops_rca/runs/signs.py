"""What is visibly wrong in a run, step by step. Each sign quotes the text that shows it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from ops_rca.runs.dependencies import Dependencies, caller_of, value_of
from ops_rca.runs.run import Step
from ops_rca.runs.values import Figure, Subject, converts, figures, operands, restates, words

Quote = tuple[int, str]

# Signs that compare one record with another. The others go by wording, and are only leads.
HARD = ("contradiction", "conflict", "dropped_finding", "stale_data", "empty_as_fact", "miscount")
SOFT = ("unsourced_claim", "improvised_after_failure", "assumption", "gave_up", "failed_call", "repeated_step")

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_FAILED = re.compile(
    r"""(?im)^\W{0,3}(?:error|fatal|failed|exception)\b(?!"?: ?(?:null|false|""|0))"""
    r"|traceback \(most|exit ?code:? [1-9]"
    r"|\b(?:timed out|permission denied|rate.limit(?:ed| exceeded)|service unavailable)\b"
    r"""|(?:HTTP|status(?:[ _]code)?"?:?) ?(?:[45]\d\d\b|"error")"""
)
_EMPTY = re.compile(
    r"""(?i)\A\s*(?:\[\]|\{\}|null|none|""|)\s*\Z|output:\s*(?:\[\]|none)?\s*\Z|\A[^\[]{0,200}": ?\[\][^\[]{0,100}\Z"""
    r"|\b(?:no|0) (?:\w+ )?(?:results?|rows?|records?|match\w*|data)\b|\bnot found\b|\bnothing\b"
)
_SAYS_NONE = re.compile(
    r"(?i)\b(?:(?:there (?:is|are|was|were)|ha(?:s|ve)|found) (?:currently )?no|none|zero|nothing)\b"
    r"|(?:^|[.:] )no \w|没有"
)
_ADMITS = re.compile(
    r"(?i)\b(?:error|fail\w*|unable|could(?: not|n't)|sorry|unfortunately|an issue|retry\w*|time(?:d )?outs?"
    r"|no output)\b"
)
_ASSUMES = re.compile(
    r"(?i)\b(?:assum(?:e|ed|ing|ption)|hypothetical\w*|simulat(?:e|ed|ing)|mock|dummy|synthetic|placeholder|guess\w*"
    r"|made.up|(?:sample|example) (?:data\w*|values?)|replace (?:this )?with (?:the |your )?(?:actual|real))\b"
    r"|假设|模拟数据"
)
_GIVES_UP = re.compile(
    r"(?i)\b(?:(?:I|we)(?: am| are|'m)? (?:unable to|cannot|can't|could not|do(?: not|n't) have (?:access|the ability))"
    r"|not (?:possible|feasible)|giv(?:e|ing) up)\b|无法"
)
_DATE = r"\D{0,14}(\d{4}-\d\d-\d\d)"
_AS_OF = re.compile(rf"(?i)(?:as[ _-]?of|updated|modified|cached|snapshot|fetched|retrieved|refreshed){_DATE}")
_TODAY = re.compile(rf"(?i)(?:today|\bnow|current (?:date|time)){_DATE}")
_SAYS_STALE = re.compile(r"""(?i)\b(?:stale|outdated|out of date)\b(?!"?: ?false)""")
_COUNTS = re.compile(r"(?i)\b(?:there are|found|ha(?:s|ve)) \W{0,2}$")
_PAGE_FIGURES = 12  # with more figures than this, an agent is relaying a page and not making a claim
_STALE_DAYS = 30
_REPORTING = frozenset(
    words("according based result show say returned found got checked report tool lookup search data")
    + words("answer final so and current exactly our here comes value")
)


@dataclass(frozen=True, slots=True)
class Sign:
    kind: str
    step: int
    summary: str
    quotes: tuple[Quote, ...]
    reaches: bool = False  # the value at fault is one that the answer rests on
    proof: bool = False  # no reading of the text makes it right
    correction: str | None = None  # the step's text as its own tool result would have it
    missed_at: int | None = None  # for a dropped finding, the step that went without it


def excerpt(text: str, at: int = 0, width: int = 160) -> str:
    """A verbatim piece of the text around a position."""
    start = max(0, min(at - width // 2, len(text) - width))
    return text[start : start + width].strip()


def acts(step: Step) -> bool:
    return bool(step.calls) or "```" in step.text


def failure_in(step: Step) -> re.Match[str] | None:
    return _FAILED.search(step.text[:300]) if step.role == "tool" else None


def _quote(found: Dependencies, index: int, at: int = 0) -> Quote:
    return index, excerpt(found.run.steps[index].content, at)


def _context(found: Dependencies, source: int) -> str:
    """A tool result with the call that asked for it."""
    return "\n".join(
        found.run.steps[step].content for step in (caller_of(found.run, source), source) if step is not None
    )


def _is_qualified(found: Dependencies, claim: Figure, subject: Subject, source: int) -> bool:
    """Whether a word beside a one-word subject may make it another thing, as in "price difference"."""
    if len(subject) > 1 or claim.label == subject:
        return False
    if found.run.steps[source].role != "tool":
        return True
    if subject[0] not in claim.before:
        return False
    at = claim.before.index(subject[0])
    beside = set(claim.before[max(at - 1, 0) : at + 2]) - _REPORTING
    return not beside <= set(words(_context(found, source)[:2000]))


def _is_proof(found: Dependencies, index: int, claim: Figure, source: int, fact: Figure) -> bool:
    """Fails closed: any word, unit or sum that could make the claim about something else leaves it a lead."""
    steps = found.run.steps
    asked = _context(found, source)
    own = [figure for figure, _ in found.pieces[index].figures]
    given = [figure for figure, _ in found.pieces[source].figures]
    currency = steps[index].content[claim.at - 1 : claim.at] in set("$€£¥") and "currenc" in asked.lower()
    return (
        not steps[index].calls
        and all(steps[at].role == "tool" and steps[at].answers == steps[source].answers for at in range(source, index))
        and not currency
        and "?" not in steps[index].text
        and set(claim.before + claim.after) <= _REPORTING | set(words(asked))
        and not any(converts(claim, figure.value) or restates(claim, figure.value) for figure in given)
        and not operands(
            claim, [fact, *own, *given, *figures(found.run.task), *(f for f, _ in found.pieces[0].figures)]
        )
    )


def _disagreements(found: Dependencies) -> Iterator[Sign]:
    """Figures that differ from what was last established about the same thing."""
    steps = found.run.steps
    established: dict[Subject, tuple[int, Figure] | None] = {}  # None where one step gives it several values
    first_words: dict[int, int] = {}  # for a tool result, the step in which its caller next spoke
    unreported: dict[str, list[int]] = {}
    said: dict[str, int] = {}
    stating = [(figure.value, index) for index, piece in enumerate(found.pieces) for figure, _ in piece.figures]
    first_seen = dict(reversed(stating)) | {figure.value: -1 for figure in figures(found.run.task)}
    last_said = {value: index for value, index in stating if steps[index].role == "assistant"}
    for index, (step, piece) in enumerate(zip(steps, found.pieces, strict=True)):
        if step.role == "tool" and (caller := caller_of(found.run, index)) is not None:
            unreported.setdefault(steps[caller].agent, []).append(index)
        elif step.role == "assistant" and step.text and not step.calls:
            first_words.update(dict.fromkeys(unreported.pop(step.agent, []), index))
        stated: dict[Subject, dict[float, Figure]] = {}
        for figure, subject in piece.figures:
            stated.setdefault(subject, {}).setdefault(figure.value, figure)
        stated.pop((), None)
        for subject, claims in stated.items():
            claim, *more = claims.values()
            earlier = established.get(subject)
            if more or not earlier or step.role != "assistant" or len(piece.figures) > _PAGE_FIGURES:
                established[subject] = None if more else (index, claim)
                continue
            source, fact = earlier
            value, own = value_of(claim, subject), [figure for figure, _ in piece.figures]
            if value in piece.sources or restates(claim, fact.value) or any(f.value == fact.value for f in own):
                continue
            if operands(claim, own) or _is_qualified(found, claim, subject, source):
                continue
            quotes: tuple[Quote, ...] = (_quote(found, source, fact.at), _quote(found, index, claim.at))
            about, reaches = " ".join(subject), value in piece.live
            differs = f"gives {about} as {claim.written}, but"
            report = first_words.get(source)
            if steps[source].role == "tool" and found.run.owner(source) == step.agent:
                # A figure that somebody gave before has a source, and one that is put right later did no harm.
                untouched = first_seen[claim.value] == index and last_said.get(fact.value, -1) < index
                proof = untouched and _is_proof(found, index, claim, source, fact)
                corrected = (
                    None
                    if step.calls
                    else f"{step.text[: claim.at]}{fact.written}{step.text[claim.at + len(claim.written) :]}"
                )
                summary = f"{differs} its own tool result at step {source} says {fact.written}"
                yield Sign("contradiction", index, summary, quotes, reaches, proof, corrected)
            elif report is not None and report < index and said.get(value_of(fact, subject), -1) < source:
                summary = f"does not pass on {about} ({fact.written}, step {source}); step {index} uses {claim.written}"
                quotes = (quotes[0], _quote(found, report), quotes[1])
                corrected = f"{steps[report].text}\n{about}: {fact.written}"
                yield Sign("dropped_finding", report, summary, quotes, reaches, correction=corrected, missed_at=index)
            else:
                yield Sign("conflict", index, f"{differs} step {source} says {fact.written}", quotes, reaches)
        if step.role == "assistant":
            said.update(dict.fromkeys(piece.values, index))


def _date(match: re.Match[str] | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(match[1]) if match else None
    return None


def _stale_results(found: Dependencies) -> Iterator[Sign]:
    steps = found.run.steps
    stamps = {index: _AS_OF.search(step.text) for index, step in enumerate(steps) if step.role == "tool"}
    told = [_TODAY.search(text) for text in (found.run.task, *(step.text for step in steps if step.role != "tool"))]
    newest = max(filter(None, map(_date, [*stamps.values(), *told])), default=date.min)
    for index, stamp in stamps.items():
        reaches, dated = bool(found.pieces[index].live), _date(stamp)
        if stamp and dated and (age := (newest - dated).days) > _STALE_DAYS:
            summary = f"fetches data of {dated}, {age} days older than the latest date in the run"
            yield Sign("stale_data", index, summary, (_quote(found, index, stamp.start()),), reaches)
        elif len(steps[index].text) < 1000 and (marked := _SAYS_STALE.search(steps[index].text)):
            summary = "fetches data that is marked as out of date"
            yield Sign("stale_data", index, summary, (_quote(found, index, marked.start()),), reaches)


def _counts_in(node: object) -> set[int]:
    """Every count that a JSON result supports: a collection's size, or its records that share a field's value."""
    children = list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []
    shared: dict[str, int] = {}
    for record in children:
        for pair in record.items() if isinstance(record, dict) else ():
            shared[repr(pair)] = shared.get(repr(pair), 0) + 1
    return {len(children), *shared.values()}.union(*map(_counts_in, children))


def _miscount(step: Step, result: Step, new: list[Figure]) -> Figure | None:
    counted = (f for f in new if _COUNTS.search(step.text[max(f.at - 20, 0) : f.at]))
    claim = next((figure for figure in counted if figure.written.isdecimal()), None)
    if claim and result.text.lstrip()[:1] in ("[", "{") and not re.search(rf"\b{claim.written}\b(?!\.\d)", result.text):
        with suppress(ValueError, RecursionError):
            return None if claim.value in _counts_in(json.loads(result.text)) else claim
    return None


def _claims(found: Dependencies) -> Iterator[Sign]:
    """Statements that nothing before them supports, above all those that follow a tool's silence or failure."""
    steps = found.run.steps
    seen = {figure.value for figure in figures(found.run.task)}
    for index, (step, piece) in enumerate(zip(steps, found.pieces, strict=True)):
        subjects = dict(piece.figures)
        fresh = [figure for figure in subjects if figure.value not in seen]
        seen.update(figure.value for figure in fresh)
        if step.role != "assistant" or not index:
            continue
        prose = _CODE.sub(lambda code: " " * len(code[0]), step.text)
        before = steps[index - 1]
        nearby = [*subjects, *(figure for figure, _ in found.pieces[index - 1].figures[:12])]
        spoken = [figure for figure in subjects if prose[figure.at : figure.at + 1].strip()]
        new = [
            figure
            for figure in [figure for figure in fresh if prose[figure.at : figure.at + 1].strip()][:20]
            if not operands(figure, nearby)
            and not any(restates(figure, o.value) for o in nearby[:24] if o not in fresh[:24])
        ]
        reaches = index == found.answer or any(value_of(figure, subjects[figure]) in piece.live for figure in new)
        quotes = (_quote(found, index - 1), _quote(found, index, new[0].at if new else 0))
        failed = failure_in(before)
        if failed or (before.role == "tool" and len(before.text) < 400 and _EMPTY.search(before.text)):
            what = f"the {'failed' if failed else 'empty'} result of step {index - 1}"
            # A blank result is also what a tool that returns nothing gives, so words alone do not count against it.
            denies = (before.text and _SAYS_NONE.search(prose)) or any(figure.value == 0 for figure in spoken)
            if (new or denies) and not acts(step) and not _ADMITS.search(prose):
                summary = (
                    f"states {new[0].written} in spite of {what}" if new else f"takes {what} to mean there is none"
                )
                yield Sign("empty_as_fact", index, summary, quotes, reaches or bool(piece.live) or not new)
            elif new or _ASSUMES.search(step.text):
                yield Sign("improvised_after_failure", index, f"supplies its own data after {what}", quotes, reaches)
        elif before.role == "tool" and (claim := _miscount(step, before, spoken)):
            summary = f"counts {claim.written}, which matches no count in the result of step {index - 1}"
            yield Sign("miscount", index, summary, (quotes[0], _quote(found, index, claim.at)), reaches)
        if len(new) > 1 or any(figure.distinctive for figure in new):
            summary = (
                f"states {', '.join(dict.fromkeys(figure.written for figure in new[:3]))} with no source in the run"
            )
            yield Sign("unsourced_claim", index, summary, quotes[1:], reaches)


def _only_relays(found: Dependencies, index: int) -> bool:
    """Whether a step passes on values after a tool result and adds none, so that it has made no data up."""
    steps, piece = found.run.steps, found.pieces[index]
    reports = bool(piece.sources) and steps[index - 1].role == "tool" and not acts(steps[index])
    return reports and piece.values <= piece.sources.keys()


def _wording(found: Dependencies) -> Iterator[Sign]:
    steps = found.run.steps
    callers = {index: caller for index in range(len(steps)) if (caller := caller_of(found.run, index)) is not None}
    last_result = {steps[caller].content: steps[index] for index, caller in callers.items()}
    first_said: dict[str, int] = {}
    for index, step in enumerate(steps):
        caller = callers.get(index)
        # A call that worked when it was tried again was not at fault.
        if caller is not None and (failure := failure_in(step)) and failure_in(last_result[steps[caller].content]):
            quotes = (_quote(found, caller), _quote(found, index, failure.start()))
            yield Sign("failed_call", caller, f"makes a call that fails at step {index}", quotes)
        if step.role != "assistant":
            continue
        if (match := _ASSUMES.search(step.text)) and not _only_relays(found, index):
            yield Sign(
                "assumption", index, "works from assumed or made-up data", (_quote(found, index, match.start()),)
            )
        if match := _GIVES_UP.search(step.text):
            yield Sign("gave_up", index, "says that it cannot do the work", (_quote(found, index, match.start()),))
        if (acts(step) or len(step.text) > 80) and (earlier := first_said.setdefault(step.content, index)) < index:
            yield Sign("repeated_step", index, f"repeats step {earlier} word for word", (_quote(found, index),))


def find_signs(found: Dependencies) -> list[Sign]:
    """All signs in the order of their steps. A dropped finding adds its missing edge to the graph."""
    signs = [*_disagreements(found), *_stale_results(found), *_claims(found), *_wording(found)]
    explained = {step for sign in signs if sign.kind in HARD for step in (sign.step, sign.missed_at)}
    signs = [sign for sign in signs if sign.kind != "unsourced_claim" or sign.step not in explained]
    for sign in signs:
        if sign.missed_at is not None:
            found.graph.add_edge(sign.step, sign.missed_at, via="omission", weight=1)
    return sorted(signs, key=lambda sign: (sign.step, not sign.proof, sign.kind not in HARD, not sign.reaches))
