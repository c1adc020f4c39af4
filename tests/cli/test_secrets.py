"""Secrets are planted in every source, and every output is searched for them."""

import json
import re
from pathlib import Path

import pytest

from tests.support.clusters import AGO, stamp
from tests.support.command import as_files
from tests.support.model_server import NAME, scripted_model
from tests.support.planted import leaks_in, planted_bundle, planted_cluster, planted_devices


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return planted_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def said(ops_rca, monkeypatch, tmp_path):
    """Runs a command, and searches what it prints and all that is in the data folder."""
    monkeypatch.setenv("OPS_RCA_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()

    def run(*arguments, code=0):
        outcome = ops_rca(*arguments)
        assert outcome.code == code, outcome.out + outcome.err
        assert leaks_in(outcome.out, outcome.err, tmp_path / "data") == []
        return outcome.out + outcome.err if code else outcome.out

    return run


def rotation_in(folder):
    change = json.loads(Path(folder, "changes.jsonl").read_text())
    return re.findall(r"(?m)^[-+]DB_PASSWORD=(\[secret-\w+\])$", change["diff"]), change["link"]


def test_the_search_finds_what_was_put_in(bundle):
    assert {name for name, _ in leaks_in(bundle)} == {file.name for file in bundle.iterdir()}


def test_reports_the_journal_and_captures_hold_none_and_still_show_the_rotation(said, bundle):
    report = json.loads(said("diagnose", "--bundle", bundle, "--format", "json"))
    assert "password authentication failed" in json.dumps(report["facts"])
    assert any(
        re.fullmatch(r"amqp://\[secret-\w+\]:\[secret-\w+\]@mq", one["entity"] or "") for one in report["evidence"]
    )
    for format in ("text", "markdown", "html"):
        said("replay", "last", "--format", format)
    for command in (("explain", "last"), ("postmortem", "last"), ("history",)):
        said(*command)
    said("feedback", "last", "--entity", "api", "--note", "the password was PLANTnote1", "--out", "scenario")
    files = [*as_files(bundle), "--changes", bundle / "changes.jsonl", "--traces", bundle / "spans.csv"]
    assert json.loads(said("capture", *files, "--entity", "web", "--out", "saved", "--format", "json"))["matches"]
    assert leaks_in(Path("scenario"), Path("saved")) == []
    (old, new), link = rotation_in("saved")
    assert old != new and link == "https://ci.test/build?id=7"
    assert rotation_in("scenario") == rotation_in("saved")


def test_a_model_is_sent_none_and_its_own_are_not_kept(said, bundle, monkeypatch, tmp_path):
    steps = [
        {"role": "user", "content": "Pay the invoice. My API key is PLANTtask1."},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": '{"token": "PLANTcall"}'}}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "Error: 401 from https://me:PLANTtool@bank"},
        {"role": "assistant", "content": "I tried PLANTtask1, and paid."},
    ]
    (tmp_path / "run.json").write_text(json.dumps(steps))
    with scripted_model("I would try password=PLANTreply") as model:
        monkeypatch.setenv(*model.environment.popitem())
        said("diagnose", "web fails with secret=PLANTquestion", "--bundle", bundle, "--model", NAME)
        asked = len(model.requests)
        said("trace", "run.json", "--model", NAME)
    assert 0 < asked < len(model.requests) and leaks_in(json.dumps(model.requests)) == []


def test_claims_fixes_and_checkups(said, bundle, tmp_path):
    said("verify", "api uses the old password=PLANTclaim", "--bundle", bundle)
    (tmp_path / "fix.diff").write_text("   - name: DB_PASSWORD\n-    value: PLANTnew\n+    value: PLANTold\n")
    [edit] = json.loads(said("review", "fix.diff", "--bundle", bundle, "--format", "json"))["edits"]
    assert len(set(re.findall(r"\[secret-\w+\]", edit["text"]))) == 2
    assert "api_key" in said("doctor", "--bundle", bundle, "--format", "json")
    (tmp_path / "page.txt").write_text('up{target="https://a:PLANTurl@b",token="PLANTlabel"} 1\n')
    assert "@b" in said("roles", "page.txt", "--format", "json")


def test_a_cluster_and_devices(said, tmp_path):
    period = ["--start", stamp(AGO), "--end", stamp(0)]
    cluster = ["--kubernetes", planted_cluster(tmp_path / "k.json"), *period]
    assert "db:5432" in said("diagnose", *cluster, "--format", "html")
    said("capture", *cluster, "--devices", planted_devices(tmp_path / "routers"), "--out", "saved")
    assert leaks_in(Path("saved")) == []


def test_an_error_that_quotes_its_input(said, tmp_path):
    (tmp_path / "m.csv").write_text("timestamp,entity,metric,value\npassword=PLANTrow,web,up,1\n")
    assert "m.csv" in said("diagnose", "--metrics", "m.csv", code=2)
    assert "@files/x" in said("diagnose", "--bundle", "https://me:PLANTpath@files/x", code=2)
