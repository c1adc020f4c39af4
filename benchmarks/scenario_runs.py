"""Diagnose seeded simulations, as they are and perturbed, and count right and wrong confirmations.

    python benchmarks/scenario_runs.py [NAME ...] [--seeds 8] [--perturbed-seeds 1] [--verbose]

Exits 1 unless at least 90% of the solvable runs are confirmed right, with no wrong `confirmed` and no crash.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ops_rca_scenarios as scenarios
from ops_rca.config import Settings
from ops_rca.evaluation import runner
from ops_rca.evaluation.expect import FILE_NAME, Expectation
from ops_rca.evaluation.output import explanation, table
from ops_rca.evaluation.results import Grade, Results

TARGET = 0.9
SEEDS = 8
HEADINGS = ("runs", "confirmed right", "mechanism too", "pass", "wrong confirmed", "wrong suspected", "crashed")


@dataclass(frozen=True)
class Job:
    name: str
    seed: int
    perturb: bool


@dataclass(frozen=True)
class Run:
    name: str
    perturbation: str | None
    solvable: bool
    causes: int
    grade: Grade

    @property
    def confirmed_right(self) -> bool:
        return self.grade.verdict == "confirmed" and not self.wrong_confirmed and len(self.grade.blamed) >= self.causes

    @property
    def wrong_confirmed(self) -> bool:
        return self.grade.verdict == "confirmed" and self.grade.outcome in ("wrong", "overclaimed")


def run(job: Job) -> list[Run]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = scenarios.simulate(job.name, job.seed, Path(scratch))
        expectation = Expectation.load(folder / FILE_NAME)
        scenario = runner.Scenario(f"{job.name}-{job.seed}", folder, expectation)
        grades = runner.run_scenario(scenario, Settings(), perturb=job.perturb)
    solvable = expectation.verdict == ["confirmed"]
    return [
        Run(job.name, grade.name.partition("[")[2].rstrip("]") or None, solvable, len(expectation.causes), grade)
        for grade in grades
    ]


def plan(names: list[str], first_seed: int, seeds: int, perturbed_seeds: int) -> list[Job]:
    # A seed fixes the world, so each scenario gets seeds of its own: more topologies and dialects are met.
    return [
        Job(name, 1_000 * (first_seed + index) + scenarios.NAMES.index(name), index < perturbed_seeds)
        for name in names
        for index in range(seeds)
    ]


def row(label: str, runs: list[Run]) -> list[str]:
    counts = (
        len(runs),
        sum(each.confirmed_right for each in runs),
        sum(each.confirmed_right and bool(each.grade.mechanism_right) for each in runs),
        sum(each.grade.passed for each in runs),
        sum(each.wrong_confirmed for each in runs),
        sum(each.grade.verdict == "suspected" and each.grade.outcome == "wrong" for each in runs),
        sum(each.grade.outcome == "error" for each in runs),
    )
    return [label, *map(str, counts)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="scenarios; all of them by default")
    parser.add_argument("--seeds", type=int, default=SEEDS, help="runs of each scenario")
    parser.add_argument("--perturbed-seeds", type=int, default=1, help="how many of those also get each perturbation")
    parser.add_argument("--first-seed", type=int, default=1, help="change it to meet worlds that were never tuned on")
    parser.add_argument("--jobs", type=int, help="processes; one per core by default")
    parser.add_argument("--verbose", action="store_true", help="say why each run that fails does")
    options = parser.parse_args()
    if unknown := set(options.names) - set(scenarios.NAMES):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    names = options.names or list(scenarios.NAMES)
    jobs = plan(names, options.first_seed, options.seeds, options.perturbed_seeds)
    runs = []
    for batch in runner.in_parallel(run, jobs, options.jobs):
        runs += batch
        for each in batch:
            if each.wrong_confirmed or (options.verbose and not each.grade.passed):
                heading = f"{each.grade.name}: {each.grade.outcome}, {each.grade.verdict}"
                print(heading, *explanation(each.grade), sep="\n  ", flush=True)
    return summarise(names, runs)


def summarise(names: list[str], runs: list[Run]) -> int:
    plain = [each for each in runs if not each.perturbation]
    rows = [row(name, [each for each in plain if each.name == name]) for name in names]
    print("", table([("scenario", *HEADINGS), *rows, row("all", plain)]), sep="\n")
    if kinds := sorted({each.perturbation for each in runs if each.perturbation}):
        rows = [row(kind, [each for each in runs if each.perturbation == kind]) for kind in kinds]
        rows = [[*cells[:3], *cells[4:]] for cells in [["perturbation", *HEADINGS], *rows]]  # no mechanism is expected
        print("", table(rows), sep="\n")
    solvable = [each for each in plain if each.solvable]
    right, wrong = sum(each.confirmed_right for each in solvable), sum(each.wrong_confirmed for each in runs)
    means = Results(scenarios=[each.grade for each in plain]).summary
    print(f"\nSolvable runs confirmed right: {right} of {len(solvable)} ({right / max(1, len(solvable)):.1%}).")
    print(f"Wrong confirmations: {wrong} in {len(runs)} runs, {len(runs) - len(plain)} of them perturbed.")
    print(f"Means: evidence F1 {means.evidence_f1}, path closeness {means.path_closeness}, queries {means.queries}.")
    crashed = any(each.grade.outcome == "error" for each in runs)
    return int(right < TARGET * len(solvable) or wrong > 0 or crashed)


if __name__ == "__main__":
    sys.exit(main())
