"""Find scenarios, diagnose each without letting the engine see its answer, and grade the reports."""

import multiprocessing
import os
import shutil
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from ops_rca.api.diagnosis import open_case, run_case
from ops_rca.api.sources import close_sources
from ops_rca.config import Settings
from ops_rca.evaluation import targets
from ops_rca.evaluation.expect import FILE_NAME, Expectation
from ops_rca.evaluation.grading import grade
from ops_rca.evaluation.layout import is_bundle
from ops_rca.evaluation.results import Grade, Results
from ops_rca.model.report import Report
from ops_rca_connectors.errors import InputError
from ops_rca_scenarios.perturb import Perturbation

Item = TypeVar("Item")
Done = TypeVar("Done")

UNFILLED = f"{FILE_NAME} has no verdict yet"


@dataclass(frozen=True)
class Scenario:
    name: str
    folder: Path
    expectation: Expectation | None  # None for a bundle without the file


def discover(root: Path) -> list[Scenario]:
    """Every scenario in or under the folder. A faulty expectation stops the run before any time is spent."""
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")
    found = []
    for parent, children, files in os.walk(root):
        children[:] = sorted(child for child in children if not child.startswith("."))
        folder = Path(parent)
        name = folder.relative_to(root).as_posix() if folder != root else root.resolve().name
        if is_bundle(folder):
            found.append(Scenario(name, folder, Expectation.load(folder / FILE_NAME) if FILE_NAME in files else None))
        elif FILE_NAME in files:
            raise InputError(f"{folder}: has {FILE_NAME} but no incident.json")
    if not any(scenario.expectation for scenario in found):
        raise InputError(f"{root}: holds no scenario (a bundle with {FILE_NAME}); `ops-rca simulate` writes some")
    return found


def evaluate(
    scenarios: Sequence[Scenario],
    settings: Settings,
    *,
    perturb: bool = False,
    jobs: int | None = None,
    progress: Callable[[Grade], None] = lambda grade: None,
) -> Results:
    grades = []
    for batch in in_parallel(partial(run_scenario, settings=settings, perturb=perturb), scenarios, jobs):
        for each in batch:
            progress(each)
            grades.append(each)
    return Results(scenarios=grades)


def in_parallel(work: Callable[[Item], Done], items: Sequence[Item], jobs: int | None = None) -> Iterator[Done]:
    """The results in the order of the items, from one process per core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(jobs or cores, len(items))
    if workers <= 1:
        yield from map(work, items)
        return
    # Polars' threads do not survive a fork.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def run_scenario(scenario: Scenario, settings: Settings, *, perturb: bool = False) -> list[Grade]:
    """The scenario's grade and, if asked, one more for each perturbation that applies to it."""
    expectation = scenario.expectation
    if not expectation or not expectation.is_filled:
        return [Grade(name=scenario.name, outcome="skipped", problems=[UNFILLED if expectation else f"no {FILE_NAME}"])]
    grades = [grade_bundle(scenario.name, scenario.folder, expectation, settings)]
    if perturb and grades[0].outcome != "error":
        for kind, perturbation in targets.choose(scenario.folder, expectation).items():
            grades.append(
                grade_bundle(f"{scenario.name}[{kind}]", scenario.folder, expectation, settings, perturbation)
            )
    return grades


def grade_bundle(
    name: str, folder: Path, expectation: Expectation, settings: Settings, perturbation: Perturbation | None = None
) -> Grade:
    try:
        with anonymous_copy(folder) as copy:
            if perturbation:
                expectation = targets.apply(copy, expectation, perturbation)
            report = diagnose_offline(copy, settings)
    except (InputError, OSError) as error:
        return Grade(name=name, outcome="error", problems=[str(error)])
    except Exception:  # noqa: BLE001 (one crash is that scenario's failure, and must not cost the others' grades)
        return Grade(name=name, outcome="error", problems=traceback.format_exc(limit=-2).splitlines())
    result = grade(name, report, expectation)
    if perturbation and result.problems:
        result.problems.append(f"perturbed: {perturbation}")
    return result


@contextmanager
def anonymous_copy(folder: Path) -> Iterator[Path]:
    """The bundle under a name that says nothing, without its expectation."""
    with tempfile.TemporaryDirectory(prefix="ops-rca-") as scratch:
        copy = Path(scratch, "incident")
        copy.mkdir()
        for path in folder.iterdir():
            if path.is_file() and path.name != FILE_NAME:
                try:
                    os.link(path.resolve(), copy / path.name)
                except OSError:
                    shutil.copyfile(path, copy / path.name)
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(folder))) from error


def diagnose_offline(folder: Path, settings: Settings) -> Report:
    """With the user's roles and mechanisms, but no journal, no model, and no tool that would touch a real system."""
    guard = settings.guard.model_copy(update={"tools": {}})
    offline = settings.model_copy(update={"guard": guard, "model": Settings().model})
    case = open_case(bundle=folder, config=offline)
    try:
        return run_case(case, journal=False)
    finally:
        close_sources(case.connectors)
