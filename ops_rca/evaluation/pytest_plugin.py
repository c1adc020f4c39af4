"""Collect every bundle that has an `expect.yaml` as a test.

pytest loads this in every project that has ops-rca installed, so the engine is imported only when a scenario runs.
"""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ops_rca.evaluation.layout import FILE_NAME, is_bundle


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("ops_rca_config", "The ops-rca.toml whose roles and mechanisms the scenarios run with.")
    parser.addini("ops_rca_baseline", "Output of `ops-rca eval --format json`; a failure shows what changed since.")


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    # Another tool's expect.yaml has no bundle beside it.
    if file_path.name == FILE_NAME and is_bundle(file_path.parent):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name="diagnosis")


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        from ops_rca_connectors.errors import InputError

        try:
            problems = self._problems()
        except InputError as error:
            problems = [str(error)]
        if problems:
            pytest.fail("\n".join(problems), pytrace=False)

    def _problems(self) -> list[str]:
        from ops_rca.config import load_settings
        from ops_rca.evaluation import baseline, output, runner
        from ops_rca.evaluation.expect import Expectation
        from ops_rca.evaluation.results import Results

        folder, expectation = self.path.parent, Expectation.load(self.path)
        if not expectation.is_filled:
            pytest.skip(runner.UNFILLED)
        grade = runner.grade_bundle(folder.name, folder, expectation, load_settings(self._path_in("ops_rca_config")))
        self.user_properties += [("outcome", grade.outcome), ("evidence_f1", grade.evidence_f1)]
        if grade.passed:
            return []
        if path := self._path_in("ops_rca_baseline"):
            earlier = [each for each in Results.load(path).scenarios if folder.as_posix().endswith(f"/{each.name}")]
            grade.regressions = baseline.regressions(grade, max(earlier, key=lambda e: len(e.name), default=None))
        return [*output.explanation(grade), f"The full report: ops-rca diagnose --bundle {folder}"]

    def _path_in(self, option: str) -> Path | None:
        value = self.config.getini(option)
        return self.config.rootpath / value if value else None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.path.parent.name}"
