import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from ops_rca.agent.journal import Journal
from tests.support.command import FIRST, LAST
from tests.support.live import prometheus_with

RECORDED = Path(__file__).parents[2] / "fixtures" / "journal" / "v1"
MECHANISM = """
version: 1
name: dying_disk
title: dying disk
priority: 9
signs: [latency]
requires: [{check: logged, phrase: disk write failed}]
refuted_by: [{check: precedes, first: {role: latency, at: dependency}, then: {role: latency}}]
remedy: {kind: replace, operation: "Replace the disk of {entity}", verify: writes succeed}
"""


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OPS_RCA_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def diagnosed(ops_rca, tiny):
    return ops_rca("diagnose", "--bundle", tiny, "--format", "json").json


def later(folder, latency, failing=False):
    """The hour after the tiny incident, with these latencies; an entity that is not named has no telemetry."""
    folder.mkdir()
    moments = range(int(LAST), int(2 * LAST - FIRST) + 1, 15)
    rows = [f"{at},{name},latency_seconds,{value}" for at in moments for name, value in latency.items()]
    level, text = ("ERROR", "disk write failed") if failing else ("INFO", "checkpoint")
    lines = [
        json.dumps({"timestamp": at, "entity": name, "level": level, "message": f"{text} for jo@example.com"})
        for at in moments
        for name in latency
    ]
    incident = {"title": "later", "start": "2026-03-04T11:45:00Z", "end": "2026-03-04T12:00:00Z", "entity": None}
    (folder / "incident.json").write_text(json.dumps(incident))
    (folder / "metrics.csv").write_text("\n".join(["timestamp,entity,metric,value", *rows]) + "\n")
    (folder / "logs.jsonl").write_text("\n".join(lines) + "\n")
    return folder


def test_replay_needs_neither_the_bundle_nor_the_users_mechanisms(ops_rca, tiny, tmp_path):
    shutil.copytree(tiny, tmp_path / "own" / "bundle")
    (tmp_path / "own" / "disk.yaml").write_text(MECHANISM)
    (tmp_path / "own" / "ops-rca.toml").write_text('mechanisms = ["."]')
    report = ops_rca("diagnose", "--bundle", "own/bundle", "--config", "own/ops-rca.toml", "--format", "json").json
    assert report["candidates"][0]["mechanism"] == "dying_disk"
    shutil.rmtree(tmp_path / "own")
    replayed = ops_rca("replay", report["run_id"], "--format", "json")
    assert replayed.json == report and "matches" in replayed.err


def test_explain(ops_rca, diagnosed):
    account = ops_rca("explain", "last").out
    assert "Stopped after" in account.splitlines()[2] and "    why: " in account and "lead (db)" in account
    assert "Expected:" in ops_rca("explain", "last", "--query", 1).out
    assert "no query 999" in ops_rca("explain", "last", "--query", 999).err
    for name, answer in {
        "shop": "effect",
        "cache": "never reached it, so it is not ruled out",
        "retry storm": "tried wherever there is a finding of: retries",
        "cachee": "Did you mean cache",
    }.items():
        assert answer in ops_rca("explain", "last", "--why-not", name).out


def test_postmortem_has_an_ordered_timeline_and_keeps_text_inert(ops_rca, tiny):
    ops_rca("diagnose", "shop | is <b>slow</b>\n# for jane@example.com", "--bundle", tiny)
    draft = ops_rca("postmortem", "last").out
    for heading in ("Timeline (UTC)", "Trigger", "Chain", "Unknowns", "Actions"):
        assert f"\n## {heading}\n" in draft
    rows = [line for line in draft.splitlines() if line.startswith("| 2026-03-04")]
    assert rows[0].startswith("| 2026-03-04 10:50") and r"Noticed: shop \| is \<b\>slow" in rows[-1]
    assert "jane" not in draft and "\n# for" not in draft


@pytest.mark.parametrize(
    ("latency", "failing", "result"),
    [
        ({"shop": 0.1, "db": 0.1}, False, "recovered"),
        ({"shop": 2, "db": 2}, True, "still_present"),
        ({"shop": 0.1, "db": 2}, True, "cause_remains"),
        ({"shop": 0.1}, False, "unknown"),
    ],
)
def test_recheck(ops_rca, diagnosed, tmp_path, latency, failing, result):
    bundle = later(tmp_path / "later", latency, failing)
    assert ops_rca("recheck", "last", "--bundle", bundle, "--format", "json").json["result"] == result


@pytest.mark.xdist_group("live")
def test_recheck_finds_the_runs_server_again_and_never_takes_its_silence_for_recovery(ops_rca):
    now = int(time.time())

    def latency(at):
        return (2 if now - 3600 < at < now - 1800 else 0.1) * (1 + at % 7 / 100)

    with prometheus_with({'latency_seconds{service="shop"}': latency}, range(now - 3 * 3600, now, 30)) as url:
        ops_rca("diagnose", "--prometheus", url, "--entity", "shop", "--start", "55m ago", "--end", "35m ago")
        assert ops_rca("recheck", "last").out.startswith("Recovered.")
        assert ops_rca("recheck", "last", "--start", "50m ago", "--end", "35m ago").out.startswith("Not recovered.")
    down = ops_rca("recheck", "last", "--format", "json").json
    assert down["result"] == "unknown" and "prometheus" in down["notes"][0].lower()
    assert "matches" in ops_rca("replay", "last").err


def test_recheck_does_not_pass_the_old_bundle_off_as_now(ops_rca, diagnosed, tiny):
    refused = ops_rca("recheck", "last")
    assert refused.code == 2 and "no live source" in refused.err
    assert "no newer than" in ops_rca("recheck", "last", "--bundle", tiny).out


def test_feedback_makes_a_scenario_that_passes_when_right_and_fails_when_wrong(ops_rca, diagnosed):
    assert "the same" in ops_rca("feedback", "last", "--entity", "db", "--out", "case").out
    assert ops_rca("eval", "case", "--jobs", 1).code == 0
    assert "otherwise" in ops_rca("feedback", "last", "--entity", "shop", "--out", "case").out
    assert ops_rca("eval", "case", "--jobs", 1).code == 1


def test_feedback_asks_only_what_the_data_can_show_and_is_searchable(ops_rca, diagnosed):
    said = ops_rca("feedback", "last", "--entity", "cache", "--mechanism", "Cosmic rays", "--out", "case").out
    assert "read no data of cache" in said and "no mechanism cosmic_rays" in said
    expected = yaml.safe_load(Path("case/expect.yaml").read_text())
    assert "unknown" in expected["verdict"] and expected["must_not_blame"] == ["db"]
    for search, found in [("--entity=cache", 1), ("--entity=d*", 1), ("--mechanism=cosmic_rays", 1), ("--entity=x", 0)]:
        assert len(ops_rca("history", search, "--format", "json").json["runs"]) == found
    assert "[true: cache (cosmic_rays)]" in ops_rca("history").out
    assert "true cause:** cosmic rays at cache" in ops_rca("postmortem", "last").out


def test_feedback_overwrites_nothing_of_the_users(ops_rca, diagnosed, tmp_path):
    (tmp_path / "expect.yaml").write_text("mine")
    assert "not empty" in ops_rca("feedback", "last", "--no-incident", "--out", ".").err
    assert (tmp_path / "expect.yaml").read_text() == "mine"
    assert ops_rca("feedback", "last").code == 2


@pytest.fixture
def paused(ops_rca, tiny, tmp_path):
    command = json.dumps(["touch", str(tmp_path / "probed-{entity}")])
    (tmp_path / "tools.toml").write_text(
        f'[guard]\napproval = "ask"\n[guard.tools.probe]\ncommand = {command}\nwhen = "always"\n'
    )
    report = ops_rca("diagnose", "--bundle", tiny, "--config", "tools.toml", "--format", "json").json
    assert f"ops-rca approve {report['run_id']}" in report["unknowns"][0]["next_step"]
    assert "paused" in ops_rca("history").out and not (tmp_path / "probed-db").exists()
    return report


def test_approval_resumes_in_another_process(ops_rca, paused, tmp_path):
    program = [sys.executable, "-W", "error", "-c", "from ops_rca.cli import main; main()"]
    done = subprocess.run([*program, "approve", "last", "--format", "json"], capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert (tmp_path / "probed-db").exists()
    assert report["spent"]["queries"] == paused["spent"]["queries"] + 1
    assert (report["candidates"], report["unknowns"]) == (paused["candidates"], paused["unknowns"][1:])
    assert ops_rca("replay", "last", "--format", "json").json == report
    assert "not waiting" in ops_rca("approve", "last").err


def test_denial_is_an_unknown(ops_rca, paused, tmp_path):
    report = ops_rca("deny", "last", "--format", "json").json
    assert "denied it" in report["unknowns"][-1]["summary"] and not (tmp_path / "probed-db").exists()


def test_a_journal_of_version_1_keeps_opening(ops_rca):
    journal = Journal.open(RECORDED)
    assert list(journal.readings) == [event["key"] for event in journal.events_of("query")]
    assert journal.report.candidates[0].entity == "db"
    assert "why: it shows the symptom" in ops_rca("explain", RECORDED).out
    assert "Noticed: shop is slow" in ops_rca("postmortem", RECORDED).out
    assert ops_rca("replay", RECORDED, "--format", "json").json["run_id"] == journal.header.run_id


def test_replay_of_an_older_engines_run_gives_the_stored_report_and_says_so(ops_rca):
    stored, replayed = (
        json.loads((RECORDED / "report.json").read_text()),
        ops_rca("replay", RECORDED, "--format", "json"),
    )
    assert holds_all_of(stored, replayed.json) and replayed.json["facts"] == []
    assert "An older engine made this report" in replayed.err and "matches" not in replayed.err
    assert stored["headline"] in ops_rca("replay", RECORDED).out


def holds_all_of(old, new):
    """A stored format only ever gains fields."""
    if isinstance(old, dict):
        return all(key in new and holds_all_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds_all_of, old, new))
    return old == new


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_report_without_facts_shows_no_empty_section(ops_rca, format):
    shown = ops_rca("replay", RECORDED, "--format", format).out
    assert "slowdown at db" in shown and "Facts" not in shown


def test_explain_prints_the_terms_of_the_ranking_where_the_run_has_them(ops_rca, diagnosed):
    terms = diagnosed["candidates"][0]["terms"]
    leader = ops_rca("explain", "last").out.split("\nRanking\n")[1].splitlines()[0]
    assert leader.startswith(f"  db: {sum(terms.values()):.1f} = ")
    assert terms and all(f"{name} {value:+.1f}" in leader for name, value in terms.items())
    assert "Score: " in ops_rca("explain", "last", "--why-not", "db").out
    assert "Ranking" not in ops_rca("explain", RECORDED).out
    assert "effect" in ops_rca("explain", RECORDED, "--why-not", "shop").out


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_a_run_that_an_older_engine_paused_asks_for_a_new_diagnosis(ops_rca, paused, tmp_path, answer):
    path = tmp_path / "data" / "runs" / paused["run_id"] / "run.json"
    path.write_text(json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "engine"}))
    refused = ops_rca(answer, "last")
    [message] = refused.err.splitlines()
    assert refused.code == 2 and "an older engine paused" in message and "diagnose again" in message
    assert not (tmp_path / "probed-db").exists()
    assert ops_rca("replay", "last", "--format", "json").json == paused


def test_a_run_of_an_older_engine_can_be_rechecked(ops_rca, tmp_path):
    run = shutil.copytree(RECORDED, tmp_path / "run")
    for name, latency, result in (("well", 0.1, "recovered"), ("ill", 2, "still_present")):
        bundle = later(tmp_path / name, {"shop": latency, "db": latency})
        assert ops_rca("recheck", run, "--bundle", bundle, "--format", "json").json["result"] == result
