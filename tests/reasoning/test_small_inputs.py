"""Small inputs that are easy to get wrong. Each folder's case.json has the arguments, the answer and the reason."""

import json
from pathlib import Path

import pytest

from tests.support.command import ops_rca  # noqa: F401

FOLDERS = sorted(path.parent for path in (Path(__file__).parents[2] / "fixtures/small_inputs").glob("*/case.json"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_report_is_as_expected(folder, ops_rca, monkeypatch):  # noqa: F811
    case = json.loads((folder / "case.json").read_text())
    monkeypatch.chdir(folder)
    outcome = ops_rca(*case["args"], "--format", "json")
    report, expect = outcome.json, case["expect"]
    standing = [candidate["entity"] for candidate in report["candidates"] if candidate["status"] != "refuted"]
    undone = " ".join(action["operation"] for action in report["actions"] if action["kind"] == "rollback")
    if "verdict_in" in expect:
        assert report["verdict"] in expect["verdict_in"], case["why"]
    if "first" in expect:
        assert standing[:1] == [expect["first"]], case["why"]
    assert [summary for summary in expect.get("keeps", []) if summary in undone] == []
    assert [text for text in expect.get("stdout_has", []) if text not in outcome.out] == []
    assert [text for text in expect.get("stdout_lacks", []) if text in outcome.out] == []
