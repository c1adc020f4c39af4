import pytest

from tests.support.errors import CAUSES
from tests.support.telemetry import END, NOTICED, ONSET, START, Bundle, counter, curve


def summaries(bundle, folder):
    return [item.summary for item in bundle.diagnose(folder).evidence if item.source_kind == "logs"]


def healthy():
    bundle = Bundle("api", "requests fail")
    bundle.service("api")
    bundle.metric("api", "error_ratio", [0.001] * 261)
    return bundle


def test_a_new_template_is_counted_and_a_chronic_one_is_not_a_finding(tmp_path):
    bundle = healthy()
    bundle.log("api", "ERROR", "banner {n} is missing", 3)
    bundle.log("api", "ERROR", "订单{n}处理失败", 5, since=ONSET)
    (summary,) = summaries(bundle, tmp_path)
    assert "处理失败" in summary
    assert f"{(END - ONSET) // 5} times" in summary
    assert "never before" in summary


def test_a_rare_template_that_surges(tmp_path):
    bundle = healthy()
    bundle.log("api", "ERROR", "payment {n} failed", 300, until=ONSET)
    bundle.log("api", "ERROR", "payment {n} failed", 2, since=ONSET)
    (summary,) = summaries(bundle, tmp_path)
    assert "10 before" in summary


def test_a_statement_that_falls_silent_while_the_others_go_on(tmp_path):
    bundle = healthy()
    bundle.log("api", "INFO", "price computed for {n}", 5, until=ONSET)
    (summary,) = summaries(bundle, tmp_path)
    assert summary.startswith('stopped logging "price computed')


def test_a_hole_in_all_logs_is_an_unknown_and_no_silence(tmp_path):
    bundle = healthy()
    bundle.drop("api", ["logs"])
    bundle.log("api", "INFO", "price computed for {n}", 5, since=START, until=NOTICED - 60)
    bundle.log("other", "INFO", "tick {n}", 5)
    report = bundle.diagnose(tmp_path)
    assert not [item for item in report.evidence if item.source_kind == "logs"]
    assert any(unknown.entity == "api" and "its logs stop" in unknown.summary for unknown in report.unknowns)


def failing():
    bundle = Bundle("api", "requests fail")
    bundle.service("api")
    bundle.metric("api", "http_requests_total", counter(0, 5), status="500")
    return bundle


@pytest.mark.parametrize(("entry", "cause"), CAUSES.items(), ids=["python", "java"])
def test_a_report_quotes_the_line_that_gives_the_cause(tmp_path, entry, cause):
    bundle = failing()
    bundle.log("api", "ERROR", entry, 2, since=ONSET)
    (error,) = [fact for fact in bundle.diagnose(tmp_path).facts if fact.kind == "error"]
    assert error.entity == "api" and cause in error.summary


def test_an_error_is_about_whatever_lives_at_the_address_that_it_names(tmp_path):
    bundle = failing()
    for name, address in (("north", "10.0.3.7"), ("south", "10.0.3.8")):
        bundle.metric(name, "cpu_percent", curve(20), instance=f"{address}:9100")
    bundle.log("api", "ERROR", "request {n}: connect to 10.0.3.8:7000: connection refused", 2, since=ONSET)
    report = bundle.diagnose(tmp_path)
    assert {(one.entity, one.observer) for one in report.evidence if "refused" in one.summary} == {("south", "api")}
    assert report.candidates[0].entity == "south"


def test_a_rarer_cause_under_the_same_first_line_is_quoted_whatever_file_it_met(tmp_path):
    head = 'Exception in application\nTraceback (most recent call last):\n  File "a.py", line 1\n'
    bundle = healthy()
    bundle.log("api", "ERROR", f"{head}LookupError: nothing is at home", 1, since=ONSET)
    for number, name in enumerate("abcdefghijklmnop"):
        at = ONSET + 7.5 + 50 * number
        bundle.log("api", "ERROR", f"{head}OSError: Too many open files: '/srv/{name}.txt'", 5, since=at, until=at + 1)
    assert any("Too many open files" in fact.summary for fact in bundle.diagnose(tmp_path).facts)
