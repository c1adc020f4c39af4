"""Describe each step by numbers that the ranker weighs. None depends on an agent's name."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ops_rca.reasoning.graph import impact
from ops_rca.runs.dependencies import Dependencies, build_dependencies
from ops_rca.runs.run import Run, Step
from ops_rca.runs.signs import HARD, SOFT, Sign, acts, find_signs
from ops_rca.runs.values import words

# Few, because a few dozen labelled runs cannot settle the weights of many.
FEATURES = (
    *("tool_result", "instructions", "user_turn", "says_little", "coordinator", "looks_up", "lateness_in_dialogue"),
    *("first_work", "first_commitment", "first_conclusion", "early_delegated_work", "first_follow_up"),
    *("changes_state", "first_change", "impact", "feeds_from_outside"),
    *HARD,
    *(f"{kind}_reaches" for kind in HARD),
    *SOFT,
    "first_invention",
)
# What scripted agents can teach. Their wording and turn-taking say nothing about those of real agents.
MECHANICAL = ("tool_result", "impact", "feeds_from_outside", *HARD, *(f"{kind}_reaches" for kind in HARD))
# The least weight that fitting may give. A sign may turn out to mean nothing, but never clears a step; and a
# team that talks freely builds on its first piece of work, more than a few dozen labelled runs show.
FLOORS = {
    **{name: 0.0 for name in FEATURES if name.removesuffix("_reaches") in HARD + SOFT or name.startswith("first_")},
    "first_work": 0.75,
    "first_commitment": 1.0,
}
_CHANGING = frozenset(
    words(
        "add apply book buy cancel charge close commit create delete deploy drop edit exchange insert merge modify "
        "move pay place post publish put refund remove restart return save send set submit transfer update upload write"
    )
)
_CONCLUDES = re.compile(r"(?i)\b(?:conclu(?:de|sion)|final answer|the answer is|therefore|in summary)\b")


@dataclass(frozen=True)
class Analysis:
    dependencies: Dependencies
    signs: list[Sign]
    features: NDArray[np.float64]  # a row for each step, a column for each of FEATURES


def _changes_state(step: Step) -> bool:
    return any(word in _CHANGING for call in step.calls for word in words(call.tool)[:1])


def coordinator_of(run: Run) -> str | None:
    """In a team, the agent that takes the request and has at least half of the turns."""
    turns = Counter(step.agent for step in run.steps if step.role == "assistant")
    if len(turns) < 2:
        return None
    agent, count = turns.most_common(1)[0]
    asked = run.steps[0].role != "assistant" and next(iter(turns)) == agent
    return agent if asked and count >= turns.total() / 2 else None


def analyse(run: Run) -> Analysis:
    found = build_dependencies(run)
    signs = find_signs(found)
    steps = run.steps
    table = np.zeros((len(steps), len(FEATURES)))
    column = dict(zip(FEATURES, table.T, strict=True))
    for sign in signs:
        column[sign.kind][sign.step] = 1
        if sign.reaches and sign.kind in HARD:
            column[f"{sign.kind}_reaches"][sign.step] = 1

    coordinator = coordinator_of(run)
    dialogue = sum(step.role == "user" for step in steps) > 2
    faulty = {sign.step for sign in signs if sign.kind in HARD}
    weight = impact(found.graph)
    work: list[int] = []
    for index, (step, piece) in enumerate(zip(steps, found.pieces, strict=True)):
        speaks = step.role == "assistant"
        little = speaks and len(step.text) < 40 and not step.calls and not piece.figures
        looks_up = bool(step.calls) and not _changes_state(step)
        code = speaks and "```" in step.text and step.agent != coordinator
        if speaks and (index or code) and not little and not looks_up and step.agent != coordinator:
            work.append(index)
        row = {
            "tool_result": step.role == "tool",
            "instructions": step.role == "system" or (step.role == "user" and not dialogue),
            "user_turn": step.role == "user" and dialogue,
            "says_little": little,
            "coordinator": step.agent == coordinator,
            "lateness_in_dialogue": index / len(steps) if dialogue else 0,
            "looks_up": looks_up,
            "changes_state": _changes_state(step),
            # Much passes through any busy step, so impact only orders those that show a hard sign.
            "impact": weight[index] * (index in faulty),
            "feeds_from_outside": step.role == "tool" and bool(piece.live) and not found.pieces[index - 1].sources,
        }
        for name, value in row.items():
            column[name][index] = value

    # Later unsourced figures mostly build on the first, and a coordinator's workers report what they saw elsewhere.
    column["unsourced_claim"][np.flatnonzero(column["unsourced_claim"])[0 if coordinator else 1 :]] = 0
    invented = column["assumption"] + column["improvised_after_failure"]
    solo = [] if dialogue or coordinator else work
    first_look_up = next(iter(np.flatnonzero(column["looks_up"])), len(steps))
    ungrounded = [index for index in solo if index < first_look_up]
    concluding = [index for index in solo if not acts(steps[index]) and _CONCLUDES.search(steps[index].text)][:1]
    marks = {
        "first_work": ungrounded[:1],
        "first_follow_up": work[1:2] if coordinator else [],
        "early_delegated_work": work[:3] if coordinator else [],
        # Plans can be revised; the first script or unsupported figure is what the rest of the run builds on.
        "first_commitment": [
            i for i in ungrounded if acts(steps[i]) or column["unsourced_claim"][i] or i in concluding
        ][:1],
        "first_conclusion": concluding,
        "first_invention": [i for i in solo if invented[i]][:1],
        "first_change": [i for i in work if column["changes_state"][i]][:1],
    }
    for name, indexes in marks.items():
        column[name][indexes] = 1
    return Analysis(found, signs, table)
