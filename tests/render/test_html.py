import json
import re
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo

import pytest

import ops_rca_scenarios as scenarios
from ops_rca.api.diagnosis import diagnose
from ops_rca.model.incident import Alert, Incident, Statement
from ops_rca.model.judgement import Edit, Review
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
    Onset,
    Report,
    RuledOut,
    Unknown,
)
from ops_rca.render.html import render_html
from ops_rca.render.html_charts import figure_of
from ops_rca.report.wording import say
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
    def show(report, zone=UTC, **options):
        file, asked = tmp_path / "report.html", []
        file.write_text(render_html(report, zone), encoding="utf-8")
        page = browser.new_page(**options)
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: asked.append(message.text))  # a blocked request is logged there
        page.goto(file.as_uri())
        assert asked == [file.as_uri()]
        return page

    return show


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    @cache
    def simulated(name, **options):
        return diagnose(bundle=scenarios.simulate(name, 1, tmp_path_factory.mktemp(name)), **options)

    return simulated


def evidence(chart=None, **fields):
    usual = {"id": "e1", "source_kind": "metrics", "entity": "db", "query": "q", "result": "holds", "summary": "s"}
    return Evidence(**usual | fields, charts=[chart] if chart else [])


def fits_with_everything_open(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_confirmed_report_draws_its_chain_and_each_link_opens_its_proof(show, simulated):
    report = simulated("retry_storm")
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
    said = (Statement(text=EVIL),)
    alerts = (Alert(name=EVIL, summary=EVIL, entity=EVIL, since=NOW, link="javascript:alert(1)//https://a/"),)
    report = Report(
        verdict=verdict,
        headline=EVIL,
        incident=Incident(title=EVIL, start=NOW, end=NOW, entity="web", statements=said, alerts=alerts),
        timeline=[Onset(at=NOW, entity=EVIL, kind="error", summary=EVIL)],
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
    assert page.locator(".verdict").text_content() == say(f"page.outcome.{verdict}")
    assert (page.locator("img, a").count(), page.locator("script").count()) == (0, 1)
    assert EVIL[:70] in page.locator("#facts").inner_text()
    assert page.locator("h1").inner_text().startswith(EVIL[:70]) and "\u202e" not in page.content()
    assert fits_with_everything_open(page)


def test_the_timeline_runs_from_the_change_over_the_first_error_to_the_harm(show, simulated):
    report = simulated("retry_storm")
    alert = Alert(name="ExportIsLate", since=report.incident.start, link="https://grafana.example/alerting/1")
    page = show(report.model_copy(update={"incident": report.incident.model_copy(update={"alerts": (alert,)})}))
    kinds = page.locator("#timeline .entry").evaluate_all("all => all.map(one => one.classList[1])")
    firsts = [kinds.index(f"is-{kind}") for kind in ("tied", "error", "harm", "alert")]
    assert firsts == sorted(firsts)
    assert page.locator("#timeline .is-tied time").inner_text().startswith(f"{report.since:%Y-%m-%d} ")
    assert page.locator("#alerts a").inner_text() == "Open in grafana.example"
    assert "onset" in page.locator(".overview .legend").inner_text()


def test_hovering_gives_a_value_and_buttons_copy(show, simulated):
    report = simulated("retry_storm")
    page = show(report)
    plot = page.locator(".overview .plot").last
    box = plot.bounding_box()
    plot.hover(position={"x": box["width"] - 1, "y": 10})
    *_, last = json.loads(plot.get_attribute("data-points"))
    assert page.locator(".tip").text_content() == last[2]
    assert last[2].startswith(f"{report.incident.end:%m-%d %H}")

    page.evaluate("document.body.append(document.createElement('textarea'))")

    def pasted(button):
        button.click()
        page.locator("textarea").fill("")
        page.keyboard.press("ControlOrMeta+v")
        return page.locator("textarea").input_value()

    assert report.headline in pasted(page.locator("header .copy")).splitlines()[0]
    page.locator(".link summary").first.click()
    first = next(one for one in report.evidence if one.id == report.root_causes[0].chain[0].evidence[0])
    assert pasted(page.locator(".link .query .copy").first) == first.query


def test_it_reads_without_scripts_on_a_phone(show, simulated):
    page = show(simulated("retry_storm"), java_script_enabled=False, **PHONE)
    page.locator(".link summary").first.click()
    assert all(page.locator(part).first.is_visible() for part in ("#timeline", "#map", ".link figure", ".link .query"))
    assert page.locator("button:visible").count() == 0


def test_times_are_in_the_readers_zone_which_is_named(show, simulated):
    report, zone = simulated("retry_storm"), ZoneInfo("Asia/Kolkata")
    page = show(report, zone)
    assert "Asia/Kolkata" in page.locator("header").inner_text()
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    text = page.locator("body").inner_text()
    assert f"{report.since.astimezone(zone):%Y-%m-%d %H:%M:%S}" in text
    assert f"{report.since:%H:%M}:" not in text
    logged = next(one for one in report.evidence if one.sample_times)
    assert f"{logged.sample_times[0].astimezone(zone):%Y-%m-%d %H:%M:%S} {logged.samples[0]}" in text


@pytest.mark.parametrize("name", ["retry_storm", "blind_spot", "healthy"])
def test_a_chinese_page_has_no_english_of_ours_and_fits_a_phone(show, simulated, name):
    page = show(simulated(name, language="zh"), **PHONE)
    assert page.locator("html").get_attribute("lang") == "zh-Hans"
    ours = page.locator(".verdict, dt, button, .result, .kind, .part, .role, .legend, #facts .tag").all_text_contents()
    assert len(ours) > 20 and [text for text in ours if re.search("[A-Za-z]", text)] == []
    assert fits_with_everything_open(page)


def test_a_true_sentence_is_marked_by_what_it_means_for_the_hypothesis(show):
    checks = [evidence(id=result, result=result) for result in ("holds", "fails", "unknown")] + [evidence(id="earlier")]
    out = RuledOut(entity="db", mechanism=None, reason="r", evidence=[one.id for one in checks], against=["earlier"])
    page = show(Report(verdict="confirmed", evidence=checks, ruled_out=[out]))
    marks = page.locator("#ruled-out .result").all_text_contents()
    assert marks == ["supports", "rules out", "undecided", "rules out"]


def test_nothing_that_clears_the_pool_is_shown_as_support_for_it(show, simulated):
    pool = show(simulated("retry_storm")).locator("#ruled-out details", has_text="pool exhaustion")
    assert set(pool.locator(".result").all_text_contents()) == {"rules out"}


def test_an_unknown_answer_begins_with_facts_leads_and_what_settles_each(show, simulated):
    report = simulated("blind_spot")
    page = show(report)
    assert report.unknowns[0].next_step in page.locator("header").inner_text()
    sections = page.locator("section").evaluate_all("all => all.map(one => one.id)")
    assert sections[:3] == ["facts", "leads", "unmet"]
    assert page.locator("#leads .settles:visible").count() == 3
    assert page.locator("#map .is-best_lead title").text_content() == report.candidates[0].entity


def test_among_forty_services_the_leads_are_on_the_map_with_their_whole_names(show):
    names = [f"payments-platform-europe-{number:02}-settlement-worker-service" for number in range(40)]
    leads = [Candidate(entity=name, mechanism=None, status="open", evidence=[]) for name in names[:-4:-1]]
    report = Report(
        verdict="unknown",
        incident=Incident(title="t", start=NOW, end=NOW, entity=names[0]),
        candidates=leads,
        unknowns=[Unknown(entity=names[-1], summary="s", next_step="n")],
        topology=[Dependency(source=names[0], target=name) for name in names[1:30]],
    )
    page = show(report)
    nodes = page.locator("#map .node")
    labels = nodes.evaluate_all(
        "all => all.map(n => [...n.querySelectorAll('text:not(.role)')].map(t => t.textContent))"
    )
    assert ["".join(lines) for lines in labels] == page.locator("#map .node title").all_text_contents()
    assert page.locator("#map .is-best_lead title").text_content() == names[-1]
    assert page.locator("#map .is-lead").count() == 2
    assert nodes.evaluate_all("all => all.every(n => n.getBBox().height == n.querySelector('rect').getBBox().height)")


def test_a_review_is_headed_by_what_the_change_does(show):
    edit = Edit(text="-timeout: 1\n+timeout: 9", result="masks_symptom", reason="r")
    page = show(Review(verdict="confirmed", headline="retry storm at api", edits=[edit]))
    assert page.locator("h1").inner_text() == "Only masks the symptom"
    assert "confirmed" not in page.locator("body").inner_text().lower()


def test_an_mtu_chart_shows_the_value_before_and_both_ends_under_their_own_names(show, simulated):
    report = simulated("mtu_mismatch")
    page = show(report)
    fault = page.locator(".overview .panel").first
    assert "mtu" in fault.locator(".name").inner_text()
    assert fault.locator(".baseline").text_content() == "before 9,000" and fault.locator(".onset").count() == 1
    [ends] = [one for one in report.evidence if "here" in one.values]
    drawn = page.locator(".link").first.locator(".name", has_text="mtu{").locator("b").all_text_contents()
    assert drawn == [chart.observer for chart in ends.charts] and len(set(drawn)) == 2


def test_a_limit_that_changed_is_drawn_as_it_was():
    chart = Chart(label="l", times=[0, 25, 50, 100], values=[5, 5, 9, 10], limit=10, limits=[None, 40, 10, 10])
    [panel] = figure_of([evidence(chart)], [], UTC).panels
    assert panel.ceiling == "M25 8H50M50 74H100"
    assert [level.label for level in panel.levels] == ["40", "10"]
    assert [text.partition("· ")[2] for *_, text in panel.points] == ["5", "5 / 40", "9 / 10", "10 / 10"]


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
    assert [(level.label, level.at) for level in panel.levels] == [("10", panel.scale[0].at)]


@pytest.mark.parametrize("values", [[0, 0], [-3, -3], [float("nan"), 1], [1e300, float("inf")]])
def test_odd_values_still_draw(values):
    [panel] = figure_of([evidence(Chart(label="l", times=[5, 5], values=values))], [], UTC).panels
    assert panel.line and "nan" not in panel.line and "inf" not in panel.line
