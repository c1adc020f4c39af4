"""Fit the ranker to labelled runs, by policy gradient or by plain supervised learning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ops_rca.runs.features import FEATURES, FLOORS, MECHANICAL, Analysis
from ops_rca.runs.ranker import Ranker, softmax

Method = Literal["policy-gradient", "supervised"]
METHODS: tuple[Method, ...] = ("supervised", "policy-gradient")
SIGMA = 1.25
FOLDS = 5
_EPOCHS = 120
_SAMPLES = 16  # answers drawn for each run in each epoch; their mean reward is the baseline
_RATE = 0.1
_PENALTY = 1.0  # any less, and policy gradient swells the weights that happen to win a run or two


def edit_distance(one: Sequence[int], other: Sequence[int]) -> int:
    row = list(range(len(other) + 1))
    for index, item in enumerate(one, 1):
        above, row = row, [index]
        for column, against in enumerate(other):
            row.append(min(above[column] + (item != against), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def reward(source: int, path: Sequence[int], true_source: int, true_path: Sequence[int]) -> float:
    """An answer is well formed if its path starts at its source and runs forwards."""
    valid = bool(path) and path[0] == source and all(a < b for a, b in pairwise(path))
    return valid * ((source == true_source) + math.exp(-edit_distance(path, true_path) / SIGMA)) / 2


@dataclass(frozen=True)
class Example:
    analysis: Analysis
    step: int
    task: str  # runs of one task are never split between fitting and testing
    path: tuple[int, ...] = ()  # without one, the graph's path from the labelled step stands in
    scripted: bool = False

    def path_from(self, step: int) -> list[int]:
        return self.analysis.dependencies.path(step) or [step]

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        truth = self.path or self.path_from(self.step)
        steps = range(len(self.analysis.features))
        return np.array([reward(step, self.path_from(step), self.step, truth) for step in steps])


def _gradient(
    example: Example, weights: NDArray[np.float64], method: Method, rng: np.random.Generator
) -> NDArray[np.float64]:
    features = example.analysis.features
    policy = softmax(features @ weights)
    if method == "supervised":
        return np.asarray(features[example.step] - policy @ features)
    drawn = np.searchsorted(policy.cumsum()[:-1], rng.random(_SAMPLES))
    advantage = example.rewards[drawn] - example.rewards[drawn].mean()
    return np.asarray(advantage @ features[drawn] / (_SAMPLES - 1))  # REINFORCE; centred advantages cancel the mean


def fit(examples: Sequence[Example], method: Method, seed: int = 0) -> Ranker:
    """Adam, held near its start by an L2 penalty. Policy gradient starts from the supervised fit."""
    rng = np.random.default_rng(seed)
    start, mean, square = np.zeros((3, len(FEATURES)))
    if method == "policy-gradient":
        start = np.array(list(fit(examples, "supervised").weights.values()))
    weights = start
    mechanical = np.isin(FEATURES, MECHANICAL)
    floor = np.array([FLOORS.get(name, -np.inf) for name in FEATURES])
    for epoch in range(1, _EPOCHS + 1):
        gradient = _PENALTY * (start - weights)
        for example in examples:
            gradient += _gradient(example, weights, method, rng) * (mechanical if example.scripted else 1)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        move = mean / (1 - 0.9**epoch) / (np.sqrt(square / (1 - 0.99**epoch)) + 1e-8)
        weights = np.maximum(weights + _RATE * move, floor)
    return Ranker(weights={name: round(float(weight), 3) for name, weight in zip(FEATURES, weights, strict=True)})


def held_out_rankers(examples: Sequence[Example], method: Method, seed: int = 0) -> list[Ranker]:
    """For each example, a ranker that was fitted without any run of its task."""
    tasks = sorted({example.task for example in examples})
    fold = dict(zip(tasks, np.random.default_rng(seed).permutation(len(tasks)) % FOLDS, strict=True))
    rankers = {n: fit([e for e in examples if fold[e.task] != n], method, seed) for n in set(fold.values())}
    return [rankers[fold[example.task]] for example in examples]


def train(own: Sequence[Example], generated: Sequence[Example], methods: Sequence[Method], seed: int = 0) -> Ranker:
    """Fit by whichever method earns more reward on unseen tasks: the user's own, if there are any."""
    examples = [*own, *generated]
    scores = {}
    for method in methods:
        pairs = zip(own or generated, held_out_rankers(examples, method, seed), strict=False)
        picks = [(example, ranker.rank(example.analysis.features)[0][0]) for example, ranker in pairs]
        scores[method] = {
            "step_right": round(float(np.mean([example.step == step for example, step in picks])), 3),
            "reward": round(float(np.mean([example.rewards[step] for example, step in picks])), 3),
        }
    best = max(methods, key=lambda method: scores[method]["reward"])
    ranker = fit(examples, best, seed)
    ranker.provenance = {
        "method": best,
        "labelled_runs": len(own),
        "generated_runs": len(generated),
        "seed": seed,
        "cross_validation": scores,
    }
    return ranker
