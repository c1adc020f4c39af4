"""Whole results in Chinese: no English is left, and nothing but the words differs."""

import json
import re
from datetime import UTC
from pathlib import Path

import pytest

import ops_rca
from ops_rca.api.claims import review_diff, verify_claim
from ops_rca.api.diagnosis import prepare
from ops_rca.config import Settings
from ops_rca.render.chat import result_message
from ops_rca.render.chat_formats import plain_text
from ops_rca.render.claims import render_review, render_verification
from ops_rca.render.columns import columns, wrapped
from ops_rca.render.markdown import render_markdown
from ops_rca.render.text import render_text
from tests.support import built_faults as faults
from tests.support.clusters import shop
from tests.support.leftovers import SENTENCES, leftovers, sentences
from tests.support.requests import Shop
from tests.support.routers import Network
from tests.support.telemetry import ONSET, curve

FIXTURES = Path(__file__).parents[2] / "fixtures"
NAMES = "web api store db worker host alpha beta orders catalog mailer shop Event icmp ifOperStatus"


def slow_pricing(request, number):
    request["pricing"].own = 1.5


BUNDLES = {
    "healthy": faults.healthy,
    "a deploy": faults.bad_deploy,
    "a dead process": faults.dead_store,
    "a retry storm": faults.retry_storm,
    "load from nobody": faults.full_database,
    "a blind spot": lambda: faults.slow_store().without("store"),
    "one witness": lambda: faults.slow_store().without("store", "logs"),
    "a cut cable": lambda: Network().cut("pe2", "ce2").dead(),
    "traces": lambda: Shop(slow_pricing),
}
CLUSTERS = {
    "out of memory": lambda: shop().crashing("orders", 137, "OOMKilled"),
    "a Service": lambda: shop().service("orders", targetPort=9999),
    "healthy": shop,
}


def wordless(value):
    if isinstance(value, dict):
        worded = {*SENTENCES, "query", "samples", "label", "unit", "route", "language", "times", "run_id", "seconds"}
        return {
            key: (len(item) if isinstance(item, list) else None) if key in worded else wordless(item)
            for key, item in value.items()
        }
    return [wordless(item) for item in value] if isinstance(value, list) else value


def assert_translated(english, chinese, given=""):
    assert (english.language, chinese.language) == ("en", "zh")
    assert wordless(chinese.model_dump()) == wordless(english.model_dump())
    texts = [*sentences(chinese.model_dump()), *plain_text(result_message(chinese, "", UTC)).splitlines()]
    if isinstance(chinese, ops_rca.Report):
        texts += render_text(chinese, width=10_000).splitlines()
        texts += render_markdown(chinese).partition("## 查询语句")[0].replace("\\", "").splitlines()
        given += f" {chinese.incident.title}" if chinese.incident else ""
    assert leftovers(texts, f"{NAMES} {given}") == {}
    assert leftovers(sentences(english.model_dump()), f"{NAMES} {given}"), "English would go unnoticed"


def in_both(make):
    return [make(Settings(language=language, journal={"enabled": False})) for language in ("en", "zh")]


@pytest.mark.parametrize("name", BUNDLES)
def test_an_incident(name, tmp_path):
    bundle = BUNDLES[name]().write(tmp_path)
    spans = "".join(path.read_text() for path in tmp_path.glob("spans.csv"))
    assert_translated(*in_both(lambda settings: ops_rca.diagnose(bundle=bundle, config=settings)), spans)


@pytest.mark.parametrize("name", CLUSTERS)
def test_a_cluster(name):
    objects = CLUSTERS[name]()
    assert_translated(*in_both(lambda settings: objects.report("web", settings=settings)), json.dumps(objects.items))


def test_an_agent_run():
    run = FIXTURES / "agent_runs" / "misread_stock.json"
    assert_translated(*(ops_rca.trace(run, language=language) for language in ("en", "zh")), run.read_text())


def test_a_source_with_gaps_and_a_spent_budget(tmp_path):
    bundle = faults.slow_store().write(tmp_path)
    with (bundle / "metrics.csv").open("a") as file:
        file.write(f"{ONSET},web,latency,lots\n")
    files = {"metrics": bundle / "metrics.csv", "logs": bundle / "logs.jsonl", "config": Settings(budget={"rounds": 2})}
    english, chinese = (ops_rca.diagnose("web is slow", language=language, **files) for language in ("en", "zh"))
    assert_translated(english, chinese, "lots")
    assert "无法解析" in str(chinese.unknowns) and "预算已用完" in str(chinese.notes)


@pytest.fixture(scope="module")
def storm(tmp_path_factory):
    return prepare(bundle=faults.retry_storm().write(tmp_path_factory.mktemp("storm")))[:2]


@pytest.mark.parametrize("claim", ["数据库连接池满了", "是 worker 的发布导致的"])
def test_a_verification(storm, claim):
    english, chinese = in_both(lambda settings: verify_claim(claim, *storm, settings))
    assert_translated(english, chinese)
    assert leftovers(render_verification(chinese, width=10_000).splitlines(), f"{NAMES} replay") == {}


def test_a_review(storm):
    diff = "-max_retries: 50\n+max_retries: 2\n-max_connections: 100\n+max_connections: 400\n"
    english, chinese = in_both(lambda settings: review_diff(diff, *storm, settings))
    assert_translated(english, chinese)
    assert render_review(english).startswith("Edits that address the cause: only 1 of 2")
    assert render_review(chinese).startswith("2 处改动中只有 1 处针对根因")


def test_a_users_own_words_stay_as_they_are(tmp_path):
    (tmp_path / "roles.yaml").write_text(
        "roles: {drift: {title: drift on clock, up: fault, prior: 1.0, type: gauge, traits: [own]}}\n"
        "series: [{match: clock_offset, role: drift}]\n"
    )
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "drift.yaml").write_text(
        "name: clock_drift\ntitle: clock drift\nsigns: [drift]\npriority: 9\n"
        "requires: [{check: shifted, role: drift}]\n"
        "remedy: {operation: 'Restart chronyd on {entity}; then wait', verify: the clocks agree}\n"
    )
    system = faults.slow_store()
    system.metric("store", "clock_offset", curve(1, 40))
    settings = Settings(roles=[tmp_path / "roles.yaml"], mechanisms=[tmp_path / "own"])
    report = ops_rca.diagnose(bundle=system.write(tmp_path / "bundle"), language="zh", config=settings)
    assert report.headline.startswith("store clock drift")
    assert "Restart chronyd on store; then wait" in [action.operation for action in report.actions]
    assert any(one.summary.startswith("drift on clock 增加") for one in report.evidence)


def test_wrapping_counts_a_wide_character_twice_and_loses_nothing():
    text = "连接池占用达到上限，已用 36，上限 36（hikaricp_connections_active），打印“获取连接超时”。" * 4
    for width in range(45, 70):
        lines = wrapped(text, "下一步  ", width)
        assert width - 8 < max(map(columns, lines)) <= width
        assert all(re.match(" {8}[^ ，。）”]", line) and line[-1] not in "（“" for line in lines[1:])
        assert "".join(lines).replace(" ", "") == f"下一步{text}".replace(" ", "")
