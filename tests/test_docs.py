"""Blocks fenced as `sh test` or `python test` run, page by page, in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from ops_rca.evaluation.expect import Expectation
from ops_rca.knowledge.catalogue import load_mechanisms
from ops_rca.knowledge.roles import Role, RoleFile, Roles, Trait
from ops_rca.knowledge.weights import WEIGHTS
from ops_rca.model.checks import SingleCheck
from ops_rca.model.finding import Flow
from ops_rca.model.hypothesis import Mechanism
from ops_rca_scenarios.perturb import KINDS as PERTURBATIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python) test\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "OPS_RCA_DATA_DIR": str(tmp_path / "data")}
    for language, block in BLOCK.findall(page.read_text()):
        command = ["bash", "-euc", block] if language == "sh" else [sys.executable, "-c", block]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{block}\n{done.stdout}\n{done.stderr}"


def anchors_of(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\(([^):#\s]*)(?:#([^)]*))?\)", page.read_text())
    ]
    assert len(links) > 20
    assert [(name, to) for name, to, _ in links if not to.exists()] == []
    assert [(name, to.name, anchor) for name, to, anchor in links if anchor and anchor not in anchors_of(to)] == []


def names_under(page, heading):
    """The names in the first column of one section's tables."""
    section = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| ")]
    return {name for cell in cells for name in re.findall(r"`(\w+)`", cell)}


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("architecture.md", "Ranking", WEIGHTS),
        ("mechanisms.md", "Role files", {*RoleFile.model_fields} - {"version"}),
        ("mechanisms.md", "Mechanism files", {*Mechanism.model_fields} - {"version", "stated"}),
        ("mechanisms.md", "Checks", [c.model_fields["check"].default for c in get_args(get_args(SingleCheck)[0])]),
        (
            "regression-tests.md",
            "Say what the right answer is",
            {*Expectation.model_fields} - {"version", "description"},
        ),
        ("lab.md", "Simulate an incident", PERTURBATIONS),
    ],
    ids=["terms", "role files", "mechanism files", "checks", "expectations", "perturbations"],
)
def test_reference_tables_list_what_the_code_has(page, heading, names):
    assert names_under(page, heading) == set(names)


def test_the_top_of_the_role_file_explains_every_key_flow_and_trait():
    top = (ROOT / "ops_rca/knowledge/roles.yaml").read_text().partition("\nversion:")[0]
    lists = [re.findall(r"^#   (\w+(?:, \w+)?)  ", part, re.MULTILINE) for part in top.split("\n#\n")[1:]]
    explained = [{name for names in one for name in names.split(", ")} for one in lists]
    assert explained == [set(Role.model_fields), set(get_args(Flow)), set(get_args(Trait))]


def test_the_mechanisms_that_state_can_show_are_listed():
    shipped = load_mechanisms(Roles())
    listed = names_under("networks.md", "What it finds") | names_under("kubernetes.md", "What it finds")
    assert {one.name for one in shipped if one.stated} <= listed <= {one.name for one in shipped}


def yaml_example(page):
    return re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_example_expectation_loads(tmp_path):
    (tmp_path / "expect.yaml").write_text(yaml_example("regression-tests.md"))
    assert Expectation.load(tmp_path / "expect.yaml").causes[0].entity == ["settle-svc"]


def test_the_example_role_file_works(tmp_path):
    (tmp_path / "roles.yaml").write_text(yaml_example("mechanisms.md"))
    roles = Roles.load([tmp_path / "roles.yaml"])
    assert roles.of_series("acme_outbound_seconds", {}) == "call_latency"
    assert roles.of_log("Licence expired", "ERROR") == "licence_errors"
    assert roles.products_serving("acmedb_queries") == roles.products_quoted("AcmeDbException: no") == ["acmedb"]
