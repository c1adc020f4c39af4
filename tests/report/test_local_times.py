"""Our times are shown in the reader's zone, and quoted ones as they were written."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import ops_rca
from ops_rca.model.report import Report
from ops_rca.render.chat import result_message
from ops_rca.render.chat_formats import plain_text
from ops_rca.render.markdown import render_markdown
from ops_rca.render.text import render_text
from ops_rca.report.local_times import in_zone, noting_times
from ops_rca.report.wording import say
from tests.support.built_faults import failing_api
from tests.support.leftovers import sentences
from tests.support.telemetry import ONSET

SHANGHAI = ZoneInfo("Asia/Shanghai")
# The fault begins at 23:03:20 UTC, which is 07:03:20 on the next day in Shanghai. The telemetry names the same times.
LINE = 'job "nightly" failed at 23:03:20 UTC with KeyError'
DIFF = "-cutoff: 23:03:10\n+cutoff: 23:03:20"


@pytest.fixture(scope="module", params=["en", "zh"])
def stored(request, tmp_path_factory):
    bundle = failing_api().says("api", LINE).changed("api", "Run at 23:03:10", DIFF).write(tmp_path_factory.mktemp("b"))
    return ops_rca.diagnose(bundle=bundle, language=request.param, timezone="Asia/Shanghai").model_dump_json()


def own_hours(text):
    for quotation in (LINE, "Run at 23:03:10", *DIFF.split("\n")):
        text = text.replace(quotation, "")
    return set(re.findall(r"(\d\d):\d\d:\d\d", text))


def test_json_is_in_utc_whatever_the_zone(stored):
    assert own_hours(" ".join(sentences(Report.model_validate_json(stored).model_dump()))) == {"23"}
    assert "+08:00" not in stored and stored.isprintable()


@pytest.mark.parametrize("is_old", [False, True], ids=["stored today", "stored before times were noted"])
def test_a_stored_report_is_shown_in_a_zone(stored, is_old):
    report = Report.model_validate_json(stored).model_copy(update={"times": None} if is_old else {})
    shown = in_zone(report, SHANGHAI)
    text = "\n".join(sentences(shown.model_dump()))
    assert own_hours(text) == {"07"}
    assert all(quotation in text for quotation in (LINE, "Run at 23:03:10", *DIFF.split("\n")))
    assert [(one.query, one.samples) for one in shown.evidence] == [(one.query, one.samples) for one in report.evidence]
    assert in_zone(shown, SHANGHAI) == shown


@pytest.mark.parametrize(
    "render",
    [
        lambda report: render_text(report, width=10_000, zone=SHANGHAI),
        lambda report: re.split("## Queries|## 查询语句", render_markdown(report, SHANGHAI))[0],
        lambda report: plain_text(result_message(report, "", SHANGHAI)),
    ],
    ids=["text", "markdown", "chat"],
)
def test_every_format_has_one_zone_and_names_it(stored, render):
    text = render(Report.model_validate_json(stored))
    assert own_hours(text) == {"07"}
    assert "2023-11-15" in text and "UTC+08:00" in text
    assert not re.search(r"UTC(?!\+08)", text.replace(LINE, ""))


def test_a_report_that_a_release_stored_is_shown_in_a_zone():
    stored = (Path(__file__).parents[2] / "fixtures/journal/v1/report.json").read_text()
    text = render_text(Report.model_validate_json(stored), zone=SHANGHAI)
    assert own_hours(text) == {"18"} and "around 18:50:00 UTC+08:00" in text


def worded(*notes):
    return noting_times(lambda: Report(verdict="unknown", notes=[note() for note in notes]))


def test_each_time_gets_the_offset_of_its_own_day():
    summer = datetime(2026, 10, 24, 12, tzinfo=UTC)
    report = worded(lambda: say("fact.earlier", start=summer.timestamp(), end=(summer + timedelta(1)).timestamp()))
    assert report.notes[0].endswith("12:00:00 to 12:00:00")
    assert in_zone(report, ZoneInfo("Europe/Berlin")).notes[0].endswith("14:00:00 to 13:00:00")


def test_a_sources_reason_has_our_times_and_a_servers_words_have_their_own():
    reasons = (
        "a.csv covers only 2023-11-14T22:00:00Z to 2023-11-14T23:00:00Z",
        "x answered HTTP 400: 2023-11-14T22:00:00Z",
    )
    report = worded(*(lambda reason=reason: say("loop.gap", source="s", reason=reason) for reason in reasons))
    assert in_zone(report, SHANGHAI).notes == [
        "s: a.csv covers only 2023-11-15 06:00:00 UTC+08:00 to 2023-11-15 07:00:00 UTC+08:00",
        f"s: {reasons[1]}",
    ]


def test_telemetry_without_quotation_marks_keeps_its_time():
    report = worded(lambda: say("net.vanished", name="ends_23:03:20", observer="r1", onset=Instant))
    assert in_zone(report, SHANGHAI).notes == ["ends_23:03:20 on r1 vanished at 07:03:20"]


class Instant:
    start = end = ONSET
