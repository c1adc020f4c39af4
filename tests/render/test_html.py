from datetime import UTC, datetime

import pytest

import ops_rca_scenarios as scenarios
from ops_rca.api.diagnosis import diagnose
from ops_rca.model.incident import Incident, Statement
from ops_rca.model.report import (
    Action,
    Candidate,
    ChangeMark,
    Chart,
    Conflict,
    Dependency,
    Evidence,
    Fact,
    Hop,
    Link,
    Report,
    RuledOut,
    Unknown,
)
from ops_rca.render.html import render_html
from ops_rca.render.html_charts import figure_of
from ops_rca.render.html_page import OUTCOMES
from ops_rca_connectors.query import Window
from tests.support.browser import chromium

pytestmark = pytest.mark.xdist_group("browser")

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
EVIL = "\"'></title></pre><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}\u202e" + "w" * 200
PHONE = {"viewport": {"width": 360, "height": 740}}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(report, **options):
        file, asked = tmp_path / "report.html", []
        file.write_text(render_html(report), encoding="utf-8")
        page = browser.new_page(**options)
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: asked.append(message.text))  # a blocked request is logged there
        page.goto(file.as_uri())
        assert asked == [file.as_uri()]
        return page

    return show


def evidence(chart=None, **fields):
    usual = {"id": "e1", "source_kind": "metrics", "entity": "db", "query": "q", "result": "holds", "summary": "s"}
    return Evidence(**usual | fields, charts=[chart] if chart else [])


def fits_with_everything_open(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_confirmed_report_draws_its_chain_and_each_link_opens_its_proof(show, tmp_path):
    report = diagnose(bundle=scenarios.simulate("retry_storm", 1, tmp_path / "bundle"))
    [cause], page = report.root_causes, show(report)
    assert page.locator("body").inner_text().startswith("CAUSE CONFIRMED")
    assert page.locator("#map .is-cause title").text_content() == cause.entity
    assert page.locator("#map .chain").count() == len(cause.route) - 1
    assert page.locator(".overview .name b").all_inner_texts() == cause.route

    link = page.locator(".link").last
    assert not link.locator("figure").is_visible()
    link.locator("summary").click()
    assert {cause.chain[-1].cause_entity, cause.chain[-1].effect_entity} <= set(
        link.locator(".name b").all_inner_texts()
    )
    assert link.locator(".axis").count() == 1
    assert all(link.locator(part).first.is_visible() for part in (".onset", ".baseline", ".change", ".query code"))
    assert page.locator(".link .samples").count() and page.locator("#ruled-out").is_visible()

    dark = show(report, color_scheme="dark", **PHONE)
    red = "getComputedStyle(document.body).%s.match(/\\d+/)[0] * 1"
    assert dark.evaluate(red % "backgroundColor") < 40 and dark.evaluate(red % "color") > 200
    assert fits_with_everything_open(dark)


@pytest.mark.parametrize("verdict", ["suspected", "unknown", "no_incident"])
def test_telemetry_stays_text_under_every_verdict(show, verdict):
    chart = Chart(label=EVIL, unit=EVIL[:12], times=[NOW.timestamp() - 60, NOW.timestamp()], values=[1, 2])
    chain = [Link(cause=EVIL, effect=EVIL, evidence=["e1", "gone"], cause_entity=EVIL, effect_entity="web")]
    lead = Candidate(entity=EVIL, mechanism=None, status="open", evidence=["e1"], summary=EVIL, proposer_words=EVIL)
    report = Report(
        verdict=verdict,
        headline=EVIL,
        incident=Incident(title=EVIL, start=NOW, end=NOW, entity="web", statements=(Statement(text=EVIL),)),
        symptom=["e1"],
        facts=[Fact(entity=EVIL, kind="error", summary=EVIL)],
        candidates=[lead.model_copy(update={"chain": chain, "path": [Hop(entity=EVIL, in_port=EVIL)]}), lead],
        evidence=[evidence(chart, entity=EVIL, query=EVIL, summary=EVIL, samples=[EVIL], link="javascript:alert(1)")],
        unknowns=[Unknown(entity=EVIL, summary=EVIL, next_step="look")] * 5,
        ruled_out=[RuledOut(entity=EVIL, mechanism=None, reason=EVIL, evidence=[])],
        conflicts=[Conflict(entity=EVIL, summary=EVIL)],
        actions=[Action(entity=EVIL, operation=EVIL, verify=EVIL)],
        changes=[ChangeMark(at=NOW, entity=EVIL, summary=EVIL)],
        topology=[Dependency(source="web", target=EVIL)],
        unmet_rules=[EVIL],
        notes=[EVIL],
    )
    page = show(report, **PHONE)
    assert page.locator(".verdict").text_content() == OUTCOMES[verdict]
    assert page.locator("script, img, a").count() == 0
    assert EVIL[:70] in page.locator("#facts").inner_text()
    assert page.locator("h1").inner_text().startswith(EVIL[:70]) and "\u202e" not in page.content()
    assert fits_with_everything_open(page)


def test_an_agent_run_names_its_step(show):
    step = Candidate(entity="planner", mechanism="tool_error", status="open", evidence=["e1"], step=0)
    report = Report(verdict="suspected", candidates=[step], evidence=[evidence(source_kind="trace", samples=["boom"])])
    text = show(report).locator("body").inner_text()
    assert "planner step 0" in text and "boom" in text


def test_a_chart_breaks_at_gaps_and_makes_room_for_its_limit():
    gap = Window(start=25, end=75)
    chart = Chart(label="l", times=[0, 10, 20, 80, 90, 100], values=[1, 1, 1, 5, None, 5], limit=10, gaps=[gap])
    [panel] = figure_of([evidence(chart)], [], UTC).panels
    assert panel.line.count("M") == 3
    assert [(band.kind, band.at, band.length) for band in panel.bands] == [("gap", 25, 50)]
    assert [(level.label, level.at) for level in panel.levels] == [("limit 10", panel.scale[0].at)]


@pytest.mark.parametrize("values", [[0, 0], [-3, -3], [float("nan"), 1], [1e300, float("inf")]])
def test_odd_values_still_draw(values):
    [panel] = figure_of([evidence(Chart(label="l", times=[5, 5], values=values))], [], UTC).panels
    assert panel.line and "nan" not in panel.line and "inf" not in panel.line
