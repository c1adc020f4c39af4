import pytest

from ops_rca.api.claims import verify_claim
from ops_rca.api.diagnosis import prepare
from ops_rca.model.report import Evidence, Report, RuledOut
from ops_rca.render.markdown import render_markdown
from ops_rca.render.text import render_text
from tests.support.built_faults import full_database, retry_storm
from tests.support.telemetry import ONSET, slow_backend


@pytest.mark.parametrize("render", [render_text, render_markdown])
def test_the_first_five_lines_give_verdict_cause_onset_and_next_step(tmp_path, render):
    first = render(slow_backend().diagnose(tmp_path)).splitlines()[:5]
    assert "Confirmed: slowdown at store" in first[0]
    assert "2023-11-14 23:03:20 UTC, 5 min before it was noticed" in first[1]
    assert "Restore the response time of store" in first[2]


def test_the_other_verdicts_open_with_their_doubt(tmp_path):
    bundle = slow_backend()
    bundle.drop("store", ["logs"])
    assert render_text(bundle.diagnose(tmp_path / "one")).startswith("Not confirmed")
    bundle.drop("store")
    assert render_text(bundle.diagnose(tmp_path / "other")).startswith("Cause unknown: store is not fully observed")


def test_telemetry_stays_text(tmp_path):
    bundle = slow_backend()
    bundle.incident["title"] = "slow \x1b]0;title\x07\n# heading"
    bundle.log("store", "WARN", "slow \x1b[2J <img src=x> [click](http://example.com) @here {n}", 0.5, since=ONSET)
    report = bundle.diagnose(tmp_path)
    text, markdown = render_text(report), render_markdown(report).split("## Queries")[0]
    assert "<img src=x>" in text
    assert "\x1b" not in text + markdown
    for markup in (" <img", "[click](", "@here", "\n# heading"):
        assert markup not in markdown


@pytest.fixture(scope="module")
def storm(tmp_path_factory):
    return retry_storm().write(tmp_path_factory.mktemp("storm"))


@pytest.mark.parametrize("render", [render_text, render_markdown])
def test_a_true_sentence_is_marked_with_what_it_means_and_never_as_failing(render):
    true = Evidence(id="e1", source_kind="metrics", entity="db", query="a\nb", result="fails", summary="stayed low")
    rival = true.model_copy(update={"id": "e2", "result": "holds", "summary": "retries came first"})
    out = RuledOut(entity="db", mechanism=None, reason="no", evidence=["e1", "e2"], against=["e2"])
    lines = render(Report(verdict="confirmed", evidence=[true, rival], ruled_out=[out])).splitlines()
    marked = [line for line in lines if "stayed low" in line or "retries came first" in line]
    assert len(marked) == 2 and all("rules out" in line and "fails" not in line for line in marked)
    assert render is render_text or lines[lines.index("- e1:") + 1 :][:4] == ["  ```", "  a", "  b", "  ```"]


@pytest.mark.parametrize("render", [render_text, render_markdown])
def test_an_unknown_verdict_shows_facts_unmet_rules_leads_and_what_would_settle_each(render):
    report = full_database().report()
    shown = " ".join(render(report).replace("\\", "").split())
    leads = [lead for lead in report.candidates if lead.status == "open"][:3]
    assert report.verdict == "unknown" and report.unmet_rules and leads
    wanted = [report.facts[0].summary, *report.unmet_rules, *(f"To settle it: {lead.next_step}" for lead in leads)]
    assert [text for text in wanted if text not in shown] == []


@pytest.mark.parametrize(
    ("claim", "meanings"),
    [
        ("worker has a retry storm", {"worker": {"supports"}, "db": {"supports"}}),
        ("it is not a retry storm", {"worker": {"rules_out"}, "db": {"rules_out"}}),
        ("the database pool is full", {"worker": {"rules_out"}, "db": {"supports", "undecided"}}),
    ],
)
def test_evidence_bears_on_the_claim_as_it_was_made(storm, claim, meanings):
    answer = verify_claim(claim, *prepare(bundle=storm))
    assert {name: {answer.bearings[e.id] for e in answer.evidence if e.entity == name} for name in meanings} == meanings
