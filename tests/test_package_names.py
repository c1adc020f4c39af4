"""A user's own `connectors` and `scenarios` packages, beside a wheel of ours and beside a checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
THEIR_TEST = """
import sys
import connectors.errors, scenarios.network
import ops_rca
from ops_rca.cli import main


def test_both_projects_have_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["ops-rca", "simulate", "bad_deploy", "--out", str(tmp_path / "case")])
    try:
        main()
    except SystemExit as end:
        assert not end.code
    assert ops_rca.diagnose(bundle=tmp_path / "case" / "bad_deploy-1").verdict == "confirmed"
    assert connectors.errors.WHOSE == scenarios.network.WHOSE == "theirs"
    assert sorted(name for name in sys.modules if name.startswith(("connectors.", "scenarios."))) == [
        "connectors.errors", "scenarios.network"
    ]
"""
THEIR_IMPORTS = "import connectors.errors as a, scenarios.network as b; print(a.WHOSE, b.WHOSE)"
OUR_IMPORTS = """
import connectors.query, ops_rca, ops_rca_connectors.query, ops_rca_scenarios.agents.team
from connectors import InputError
from scenarios.agents import team
import scenarios
assert InputError is ops_rca.InputError and connectors.query is ops_rca_connectors.query
assert team is ops_rca_scenarios.agents.team and "bad_deploy" in scenarios.NAMES
try:
    import connectors.nothing
except ModuleNotFoundError as error:
    print(error.name, ops_rca.__file__)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture(params=["wheel", "checkout"])
def ours(request, wheel):
    return wheel if request.param == "wheel" else ROOT


def project(folder, with_init):
    for package, module in (("connectors", "errors"), ("scenarios", "network")):
        (folder / package).mkdir()
        (folder / package / f"{module}.py").write_text('WHOSE = "theirs"\n')
        if with_init:
            (folder / package / "__init__.py").touch()
    return folder


def python(*arguments, path, cwd):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    done = subprocess.run([sys.executable, "-P", *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_plugin_the_command_and_diagnose_work_in_their_project(wheel, tmp_path):
    (project(tmp_path, with_init=True) / "test_theirs.py").write_text(THEIR_TEST)
    shown = python("-m", "pytest", path=[tmp_path, wheel], cwd=tmp_path)
    assert "ops-rca" in shown
    assert "1 passed" in shown


@pytest.mark.parametrize("with_init", [True, False], ids=["package", "folder without __init__"])
def test_their_packages_win_even_from_later_on_the_path(ours, tmp_path, with_init):
    assert python("-c", THEIR_IMPORTS, path=[ours, project(tmp_path, with_init)], cwd=tmp_path) == "theirs theirs\n"


def test_the_short_names_are_ours_where_nothing_else_has_them(ours, tmp_path):
    (tmp_path / "scenarios" / "outage").mkdir(parents=True)  # saved cases are not a package
    shown = python("-c", OUR_IMPORTS, path=[tmp_path, ours], cwd=tmp_path)
    assert shown.split() == ["connectors.nothing", str(ours / "ops_rca" / "__init__.py")]
