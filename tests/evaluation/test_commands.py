"""`simulate`, `eval` and the pytest plugin as whole processes, on the real engine."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ops_rca.agent.settings import GuardPolicy, Tool
from ops_rca.config import Settings
from ops_rca.evaluation import runner
from ops_rca.evaluation.expect import Expectation, unfilled
from ops_rca.evaluation.results import Results
from ops_rca.evaluation.simulation import write_scenarios
from ops_rca_connectors.errors import InputError

pytestmark = pytest.mark.xdist_group("evaluation")

PLUGIN = "ops_rca.evaluation.pytest_plugin"


def run(*arguments, cwd):
    environment = os.environ | {"OPS_RCA_DATA_DIR": str(cwd / "data")}
    return subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True, check=False)


def ops_rca(*arguments, cwd):
    return run(str(Path(sys.executable).with_name("ops-rca")), *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One scenario that passes, one whose logs and changes were lost since the baseline, and one still unfilled."""
    root = tmp_path_factory.mktemp("project")
    written = ops_rca("simulate", "acl_block", "--out", "cases", cwd=root)
    assert written.stdout.split() == ["cases/acl_block-1"], written.stderr
    for name in ("damaged", "unfilled"):
        shutil.copytree(root / "cases/acl_block-1", root / "cases" / name)
    (root / "cases/unfilled/expect.yaml").write_text(unfilled())
    done = ops_rca("eval", "cases", "--format", "json", cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr
    (root / "baseline.json").write_text(done.stdout)
    for name in ("logs.jsonl", "changes.jsonl"):
        (root / "cases/damaged" / name).unlink()
    return root


def test_eval_grades_every_scenario_and_keeps_no_journal(project):
    results = json.loads((project / "baseline.json").read_text())
    assert {each["name"]: each["outcome"] for each in results["scenarios"]} == {
        "acl_block-1": "right",
        "damaged": "right",
        "unfilled": "skipped",
    }
    assert results["summary"]["evidence_f1"] > 0.8
    assert {path.name for path in project.glob("data/*")} <= {"pseudonym.key"}


def test_a_regression_fails_and_names_the_check_that_changed(project):
    done = ops_rca("eval", "cases", "--baseline", "baseline.json", "--format", "junit", "--jobs", "1", cwd=project)
    assert done.returncode == 1
    (failed,) = ElementTree.fromstring(done.stdout.encode()).findall("*/testcase[failure]")
    assert failed.get("name") == "damaged"
    assert "logs: logged" in failed.find("failure").text


def test_pytest_collects_scenarios_and_leaves_other_files_alone(project):
    (project / "other").mkdir()
    (project / "other/expect.yaml").write_text("belongs: to another tool\n")
    (project / "pytest.ini").write_text("[pytest]\nops_rca_baseline = baseline.json\n")
    installed = any(point.value == PLUGIN for point in entry_points(group="pytest11"))
    done = run(sys.executable, "-m", "pytest", "-q", *(() if installed else ("-p", PLUGIN)), cwd=project)
    assert "1 failed, 1 passed, 1 skipped" in done.stdout, done.stdout
    assert "verdict: expected confirmed" in done.stdout
    assert "since the baseline: check" in done.stdout


def test_the_plugin_imports_nothing_heavy(tmp_path):
    code = f"import sys, {PLUGIN}; print(*{{'pydantic', 'numpy', 'polars', 'yaml', 'langgraph'}} & set(sys.modules))"
    assert run(sys.executable, "-c", code, cwd=tmp_path).stdout == "\n"


def test_the_engine_sees_neither_the_answer_nor_the_folders_name(project):
    with runner.anonymous_copy(project / "cases/acl_block-1") as copy:
        assert "acl_block" not in str(copy.resolve())
        assert not (copy / "expect.yaml").exists()
        assert (copy / "metrics.csv").is_file()


def test_declared_tools_do_not_run_on_a_recording(project, tmp_path):
    touch = Tool(command=("touch", str(tmp_path / "ran")), risk="low", when="always")
    settings = Settings(guard=GuardPolicy(tools={"touch": touch}))
    assert runner.diagnose_offline(project / "cases/acl_block-1", settings).verdict == "confirmed"
    assert not (tmp_path / "ran").exists()


def test_a_broken_bundle_is_its_own_error_under_its_own_path(tmp_path):
    (tmp_path / "incident.json").write_text("{")
    result = runner.grade_bundle("broken", tmp_path, Expectation(verdict="unknown"), Settings())
    assert result.outcome == "error"
    assert str(tmp_path / "incident.json") in result.problems[0]


def test_simulate_can_perturb(tmp_path):
    (folder,) = write_scenarios(["acl_block"], range(1, 2), tmp_path, "cut_cause")
    expectation = Expectation.load(Path(folder, "expect.yaml"))
    assert "confirmed" not in expectation.verdict
    assert f",{expectation.causes[0].entity[0]}," not in Path(folder, "metrics.csv").read_text()


def test_bad_input_is_named_and_nothing_is_overwritten(project, tmp_path):
    with pytest.raises(InputError, match="did you mean retry_storm"):
        list(write_scenarios(["retry-strom"], range(1), tmp_path))
    with pytest.raises(InputError, match="acl_block-1: exists already"):
        list(write_scenarios(["healthy", "acl_block"], range(1, 2), project / "cases"))
    with pytest.raises(InputError, match="holds no scenario"):
        runner.discover(tmp_path)
    with pytest.raises(InputError, match="not the output of"):
        Results.load(project / "cases/damaged/incident.json")
    (tmp_path / "expect.yaml").touch()
    with pytest.raises(InputError, match=r"no incident\.json"):
        runner.discover(tmp_path)
    assert not (project / "cases/healthy-1").exists()
