import io
import sys

import pytest

pytestmark = pytest.mark.xdist_group("model")  # one worker, so that each scenario is diagnosed once

FIX = "- max_connections = 50\n+ max_connections = 200\n- password = hunter2abc\n+ password = hunter2xyz\n"


def test_verify(ops_rca, case):
    bundle = case("pool_exhaustion").bundle
    answer = ops_rca("verify", "数据库连接池满了", "--bundle", bundle, "--format", "json").json
    assert answer["result"] == "supported"
    assert {evidence["source_kind"] for evidence in answer["evidence"]} >= {"metrics", "logs"}


def test_verify_as_text_says_how_it_read_the_claim_and_stays_inert(ops_rca, case):
    storm = case("retry_storm")
    out = ops_rca("verify", "the database pool is full \x1b[2J\udcff", "--bundle", storm.bundle).out
    assert out.startswith("A symptom, not the cause: ")
    assert storm.entity("database") in out.splitlines()[1]
    assert "\x1b" not in out


def test_review_from_a_file_and_from_standard_input(ops_rca, case, tmp_path, monkeypatch):
    bundle = case("retry_storm").bundle
    (tmp_path / "fix.diff").write_text(FIX, encoding="utf-16")
    outcome = ops_rca("review", "fix.diff", "--bundle", bundle, "--format", "json")
    assert [edit["result"] for edit in outcome.json["edits"]] == ["masks_symptom", "unrelated"]
    assert "hunter2" not in outcome.out
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FIX.encode())))
    assert ops_rca("review", "-", "--bundle", bundle).out.startswith("No edit is shown to address the cause")


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (("verify", " "), "the claim is empty"),
        (("verify", "x" * 2001), "at most 2,000"),
        (("verify", "the pool"), "no metrics or logs"),
        (("review", "missing.diff"), "missing.diff"),
        (("review", "prose.txt"), "prose.txt holds no edit"),
    ],
)
def test_bad_input(ops_rca, tmp_path, arguments, why):
    (tmp_path / "prose.txt").write_text("raise the limit")
    outcome = ops_rca(*arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert why in outcome.err
