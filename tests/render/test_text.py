import pytest

from ops_rca.render.markdown import render_markdown
from ops_rca.render.text import render_text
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
