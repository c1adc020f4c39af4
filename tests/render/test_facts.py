import html
import json
from datetime import UTC, datetime

import pytest

from ops_rca.agent.journal import Header
from ops_rca.model.report import Fact, Report
from ops_rca.render.chat import result_message
from ops_rca.render.chat_formats import feishu_card, plain_text, slack_payload
from ops_rca.render.html import render_html
from ops_rca.render.markdown import render_markdown
from ops_rca.render.postmortem import render_postmortem
from ops_rca.render.text import render_text
from tests.support.errors import PYTHON
from tests.support.telemetry import ONSET, Bundle, counter

HOSTILE = "boom \x1b[2J <img src=x> [click](http://example.com) @here <!channel>\n# heading"


def postmortem(report):
    return render_postmortem(report, Header(run_id="1", started=datetime(2026, 3, 1, tzinfo=UTC)), None)


def chat(payload):
    return lambda report: json.dumps(payload(result_message(report, "", UTC)), ensure_ascii=False)


FORMATS = {
    "text": render_text,
    "markdown": render_markdown,
    "html": render_html,
    "postmortem": postmortem,
    "slack": chat(slack_payload),
    "feishu": chat(feishu_card),
    "plain chat": chat(plain_text),
    "json": Report.model_dump_json,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    bundle = Bundle("api", "requests fail")
    bundle.service("api")
    bundle.metric("api", "http_requests_total", counter(0, 5), status="500")
    bundle.log("api", "ERROR", PYTHON, 2, since=ONSET)
    bundle.change("api", ONSET - 5, "release 42", kind="deploy")
    return bundle.diagnose(tmp_path_factory.mktemp("bundle"))


def test_the_facts_give_the_harm_the_error_and_the_change(report):
    facts = {fact.kind: fact.summary for fact in report.facts}
    assert "errors rose" in facts["harm"] and "KeyError" in facts["error"] and "release 42" in facts["change"]


@pytest.mark.parametrize("verdict", ["confirmed", "suspected", "unknown", "no_incident"])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_the_facts_under_every_verdict(report, format, verdict):
    kinds = ("harm", "error", "state", "change")
    facts = [Fact(entity=f"{kind}place", kind=kind, summary=f"{kind}words") for kind in kinds]
    causes = report.root_causes if verdict == "confirmed" else []
    shown = FORMATS[format](report.model_copy(update={"facts": facts, "verdict": verdict, "root_causes": causes}))
    assert [fact for fact in facts if fact.entity not in shown or fact.summary not in shown] == []


@pytest.mark.parametrize(
    ("format", "markup"),
    [
        ("text", ["\x1b", "\n# heading"]),
        ("markdown", ["\x1b", " <img", "[click](", "@here", "\n# heading"]),
        ("postmortem", ["\x1b", " <img", "[click](", "@here", "\n# heading"]),
        ("html", ["\x1b", "<img", "<!channel"]),
        *((name, ["\\u001b", "@here", "<!channel"]) for name in ("slack", "feishu", "plain chat")),
    ],
)
def test_a_fact_stays_text(report, format, markup):
    shown = FORMATS[format](report.model_copy(update={"facts": [Fact(entity=HOSTILE, kind="error", summary=HOSTILE)]}))
    assert html.unescape(shown).count("boom") >= 2
    assert [one for one in markup if one in shown] == []


def test_braces_in_a_log_line_are_not_blanks(tmp_path):
    bundle = Bundle("api", "requests fail")
    bundle.service("api", ONSET)
    bundle.log("api", "ERROR", "render of {{entity}} {{0.__class__}} {{ failed", 2, since=ONSET)
    assert any("{entity} {0.__class__} { failed" in fact.summary for fact in bundle.diagnose(tmp_path).facts)
