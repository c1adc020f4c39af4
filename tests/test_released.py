"""What is released stays. The routes are in server/test_api.py, and users' files in knowledge/test_user_files.py."""

import importlib
import inspect
import re

import pytest

import ops_rca as package
from tests.support.command import ops_rca  # noqa: F401
from tests.support.released import RELEASED


@pytest.mark.parametrize(("name", "exports"), RELEASED["exports"].items(), ids=RELEASED["exports"])
def test_every_exported_name_still_imports(name, exports):
    module = importlib.import_module(name)
    assert set(exports) <= set(module.__all__)
    assert [export for export in module.__all__ if not hasattr(module, export)] == []


@pytest.mark.parametrize("name", RELEASED["parameters"])
def test_a_call_that_worked_still_fits_the_signature(name):
    released, now = RELEASED["parameters"][name], inspect.signature(getattr(package, name)).parameters
    positional = [key for key in released if now[key].kind is not inspect.Parameter.KEYWORD_ONLY]
    assert list(now)[: len(positional)] == positional
    assert [key for key in now if key not in released and now[key].default is inspect.Parameter.empty] == []


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_flags(ops_rca, command):  # noqa: F811
    shown = ops_rca(command, "--help")
    assert shown.code == 0
    assert set(RELEASED["commands"][command]) <= set(re.findall(r"--[\w-]+", shown.out.partition("Options:")[2]))
