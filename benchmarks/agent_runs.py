"""Accuracy and scaling of `ops-rca trace`, with no model.

python benchmarks/agent_runs.py generated [N]   held-out workflows, from the log alone and with re-runs
python benchmarks/agent_runs.py labelled DIR    cross-validated by task, beside baselines
python benchmarks/agent_runs.py scale           1,000 steps against 10,000
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from ops_rca.api.traces import scripted_example, trace
from ops_rca.config import Settings
from ops_rca.reasoning.graph import impact
from ops_rca.runs.checkpoints import LangGraphRerun
from ops_rca.runs.counterfactual import Trials
from ops_rca.runs.features import coordinator_of
from ops_rca.runs.labels import read_examples
from ops_rca.runs.reporting import build_report
from ops_rca.runs.training import METHODS, edit_distance, held_out_rankers
from ops_rca_scenarios.agents.failures import failures
from ops_rca_scenarios.agents.workflows import HELD_OUT, TRAINING

SPLITS = 5


def show(rows):
    """Each row holds the marks of its runs; a mark that does not apply to a run is None."""
    for name, runs in sorted(rows.items()):
        columns = {mark: [run[mark] for run in runs if run[mark] is not None] for mark in runs[0]}
        means = (f"{mark} {np.mean(got):.1%}" if got else f"{mark} -" for mark, got in columns.items())
        print(f"{name:52} n={len(runs):<5}", "  ".join(means))


def verdict_marks(report, right):
    return {
        "confirmed": report.verdict == "confirmed",
        "wrong_confirmed": report.verdict == "confirmed" and not right,
        "suspected": report.verdict == "suspected",
        "suspected_right": right if report.verdict == "suspected" else None,
    }


def generated(settings, count="360"):
    rows = defaultdict(list)
    for failure in islice(failures(HELD_OUT, seed=1), int(count)):
        team = failure.team
        found = scripted_example(failure.messages, failure.step, failure.path, "").analysis.dependencies
        for mode, rerun in (("log", None), ("re-run", LangGraphRerun(team.graph, team.config, team.succeeded))):
            report = trace(failure.messages, rerun=rerun, config=settings)
            step = report.candidates[0].step
            distance = edit_distance(found.path(step), failure.path)
            marks = {"source": step == failure.step, "path": distance == 0, "path_within_1": distance <= 1}
            marks |= verdict_marks(report, step == failure.step)
            kinds = [f"source_pollution/{failure.fault.kind}"] * (failure.perturbation == "source_pollution")
            for group in ("all", failure.perturbation, *kinds):
                rows[f"{mode}: {group}"].append(marks)
    show(rows)


def baselines(example):
    found = example.analysis.dependencies
    steps, boss = found.run.steps, coordinator_of(found.run)
    workers = [i for i, step in enumerate(steps) if i and step.role == "assistant" and step.agent != boss]
    weight = impact(found.graph)
    return {
        "first worker steps": workers or [0],
        "last worker steps": workers[::-1] or [0],
        "graph impact alone": sorted(weight, key=weight.get, reverse=True),
    }


def labelled_runs(settings, folder):
    examples = read_examples(Path(folder))
    truths = list(json.loads(Path(folder, "truth.json").read_text()).values())
    extra = [scripted_example(f.messages, f.step, f.path, str(f.team.seed)) for f in islice(failures(TRAINING), 180)]
    rows = defaultdict(list)

    def mark(name, example, truth, order, **more):
        run = example.analysis.dependencies.run
        agent = run.owner(order[0]).casefold() == truth.get("agent", run.owner(example.step)).casefold()
        for group in {"all", truth.get("fault", "all")}:
            marks = {"top1": order[0] == example.step, "top3": example.step in order[:3], "agent": agent}
            rows[f"{name}: {group}"].append(marks | more)

    for example, truth in zip(examples, truths, strict=True):
        for name, order in baselines(example).items():
            mark(name, example, truth, order)
    for method in METHODS:
        for seed in range(SPLITS):
            rankers = held_out_rankers(examples + extra, method, seed)
            for example, truth, ranker in zip(examples, truths, rankers, strict=False):
                features = example.analysis.features
                report = build_report(example.analysis, ranker.rank(features), None, Trials(len(features)))
                order = [candidate.step for candidate in report.candidates]
                mark(method, example, truth, order, **verdict_marks(report, order[0] == example.step))
    show(rows)


def scale(settings):
    # Generated runs end to end: full of figures, calls and conflicts.
    messages = [m for failure in islice(failures(TRAINING), 500) for m in failure.messages]
    command = [Path(sys.executable).with_name("ops-rca"), "trace", "--format", "json"]
    environment = os.environ | {"OPS_RCA_DATA_DIR": str(settings.data_dir)}
    seconds = {}
    for steps in (10, 1_000, 10_000):
        file = settings.data_dir / f"{steps}.json"
        file.write_text(json.dumps(messages[:steps]))
        usages = []
        for _ in range(5):
            process = subprocess.Popen([*command, file], stdout=subprocess.DEVNULL, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0 and len(messages) >= steps
            usages.append(usage)
        seconds[steps] = min(usage.ru_utime + usage.ru_stime for usage in usages)
        print(f"{steps:6} steps: {seconds[steps]:.2f} s of CPU, peak {usages[-1].ru_maxrss / 1024:.0f} MB")
    print(f"10,000 steps take {seconds[10_000] / seconds[1_000]:.1f} times as long as 1,000")


if __name__ == "__main__":
    modes = {"generated": generated, "labelled": labelled_runs, "scale": scale}
    if len(sys.argv) < 2 or sys.argv[1] not in modes:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        modes[sys.argv[1]](Settings(data_dir=Path(scratch)), *sys.argv[2:])
