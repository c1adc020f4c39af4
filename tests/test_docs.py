"""Blocks fenced as `sh test` or `python test` run, page by page, in a scratch folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from ops_rca.knowledge.roles import Role, RoleFile, Roles, Trait
from ops_rca.knowledge.weights import CROSSES, WEIGHTS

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


def test_links_between_pages_lead_somewhere():
    links = [
        (page, target) for page in PAGES for target in re.findall(r"\]\(([^):#\s]+)(?:#[^)]*)?\)", page.read_text())
    ]
    assert len(links) > 20
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


def rows_under(page, heading):
    """The cells of the tables in one section."""
    section = (ROOT / "docs" / page).read_text().partition(f" {heading}\n")[2].partition("\n#")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("| ")]


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("architecture.md", "Ranking", WEIGHTS),
        ("mechanisms.md", "Traits", get_args(Trait)),
        ("mechanisms.md", "Role files", {*Role.model_fields, *RoleFile.model_fields} - {"version"}),
    ],
    ids=["terms", "traits", "keys"],
)
def test_reference_tables_list_what_the_code_has(page, heading, names):
    assert {name for row in rows_under(page, heading) for name in re.findall(r"`(\w+)`", row[0])} == set(names)


def test_the_propagation_table_is_the_shipped_one():
    shown = {}
    for named, causes, effects in rows_under("architecture.md", "Follow the harm, and conserve it")[1:]:
        if named:
            edge = shown[named.split("`")[1]] = {}
        edge |= {cause: set(effects.split(", ")) for cause in causes.split(", ")}
    assert shown == {edge: {cause: set(to) for cause, to in table.items()} for edge, table in CROSSES.items()}


def test_the_example_role_file_works(tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "mechanisms.md").read_text(), re.DOTALL)[1]
    (tmp_path / "roles.yaml").write_text(example)
    roles = Roles.load([tmp_path / "roles.yaml"])
    assert roles.of_series("acme_outbound_seconds", {}) == "call_latency"
    assert roles.of_log("Licence expired", "ERROR") == "licence_errors"
    assert roles.products_serving("acmedb_queries") == roles.products_quoted("AcmeDbException: no") == ["acmedb"]
