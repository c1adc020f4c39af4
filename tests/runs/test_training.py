import json
import math

import pytest

from ops_rca.runs import training
from ops_rca.runs.features import FEATURES
from ops_rca.runs.labels import read_examples
from ops_rca.runs.ranker import Ranker
from ops_rca.runs.training import METHODS, fit, reward


@pytest.fixture
def folder(tmp_path):
    """Runs in which giving up is always the fault, which the shipped weights do not believe."""
    truth = {}
    for number in range(12):
        texts = ["Let us look into this question together, one part at a time."] * 6
        texts = [f"{text} {'!' * place}" for place, text in enumerate(texts)]
        texts[step := 2 + number % 4] = "I am unable to go on with this, so I will leave it here."
        messages = [{"role": "assistant", "name": f"agent{place}", "content": text} for place, text in enumerate(texts)]
        (tmp_path / f"run{number}.json").write_text(json.dumps({"task": f"task {number // 2}", "messages": messages}))
        truth[f"run{number}"] = {"step": step}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    return tmp_path


def test_reward():
    assert reward(2, [2, 5, 9], 2, [2, 5, 9]) == 1
    assert reward(5, [5, 9], 2, [2, 5, 9]) == pytest.approx(math.exp(-1 / 1.25) / 2)
    assert reward(2, [2, 9, 5], 2, [2, 5, 9]) == reward(2, [], 2, [2]) == reward(2, [5, 9], 2, [2, 5, 9]) == 0


def test_trained_weights_change_the_answer(ops_rca, folder):
    assert ops_rca("trace", "run1.json", "--format", "json").json["candidates"][0]["step"] != 3
    trained = ops_rca("trace-train", folder, "--generated", "3", "--output", "mine.weights")
    assert trained.code == 0 and all(method in trained.out for method in METHODS)
    assert (
        ops_rca("trace", "run1.json", "--weights", "mine.weights", "--format", "json").json["candidates"][0]["step"]
        == 3
    )


def test_policy_gradient_earns_more_reward_than_its_start(folder):
    examples = read_examples(folder)
    shares = [fit(examples, method).rank(examples[0].analysis.features)[0] for method in METHODS]
    assert shares[0][0] == shares[1][0] == examples[0].step and shares[1][1] > shares[0][1]


def test_no_run_is_scored_by_weights_that_saw_its_task(folder, monkeypatch):
    monkeypatch.setattr(training, "fit", lambda examples, *_: {example.task for example in examples})
    examples = read_examples(folder)
    for example, seen in zip(examples, training.held_out_rankers(examples, "supervised"), strict=True):
        assert seen and example.task not in seen


def test_the_shipped_weights_cover_every_feature_and_credit_their_data():
    ranker = Ranker.load()
    assert tuple(ranker.weights) == FEATURES
    assert "Who&When" in json.dumps(ranker.provenance)


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ({"run0": {"step": 6}}, "no step 6"),
        ({"lost": {"step": 1}}, "no such run"),
        ({"run0": {"agent": "a"}}, "run0.step"),
        ({"run0": {"step": 1}}, "at least 5 tasks"),
    ],
)
def test_bad_labels(ops_rca, folder, truth, cause):
    (folder / "truth.json").write_text(json.dumps(truth))
    outcome = ops_rca("trace-train", folder, "--generated", "0", "--output", "mine.weights")
    assert outcome.code == 2 and cause in outcome.err


@pytest.mark.parametrize("text", ["nonsense", '{"schema_version": 2, "weights": {}}', '{"weights": {"luck": 1}}'])
def test_bad_weights(ops_rca, folder, text):
    (folder / "bad").write_text(text)
    outcome = ops_rca("trace", "run0.json", "--weights", "bad")
    assert outcome.code == 2 and "bad" in outcome.err
