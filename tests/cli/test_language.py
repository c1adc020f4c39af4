"""`--language` and `--timezone`, on a run and on what is asked of it later."""

import re

import pytest

from tests.support.command import as_files
from tests.support.leftovers import leftovers

GIVEN = "shop db mailer mailerd cache is slow"


@pytest.fixture
def english_run(ops_rca, tiny):
    return ops_rca("diagnose", "--bundle", tiny, "--format", "json").json["run_id"]


def test_an_english_run_is_told_in_chinese_and_in_a_zone(ops_rca, tiny, english_run):
    commands = [["replay"], ["postmortem"], ["explain", "--why-not", "db"], ["explain"], ["recheck", "--bundle", tiny]]
    for command, *flags in commands:
        told = ops_rca(command, english_run, *flags, "--language", "zh", "--timezone", "Asia/Shanghai")
        assert told.code == 0 and "UTC+08:00" in told.out, told.err
        said = re.sub("`.*`", "", told.out)
        assert re.search(r"18:\d\d:\d\d", said) and not re.search(r"10:5\d:\d\d", said)
        # The terms of the ranking are the names that the file of weights gives them.
        lines = [line for line in re.sub(r"\n {4,}", "", said).splitlines() if " = " not in line]
        assert leftovers([*lines, *told.err.splitlines()], GIVEN) == {}, command


def test_the_setting_is_honoured_and_a_run_keeps_its_language(ops_rca, tiny, tmp_path, monkeypatch):
    (tmp_path / "ops-rca.toml").write_text('language = "zh"\n')
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    told = ops_rca("diagnose", "--bundle", tiny)
    assert "事实" in told.out and "时区 Asia/Tokyo UTC+09:00" in told.out and "第 1 轮" in told.err
    (tmp_path / "ops-rca.toml").unlink()
    assert "故障复盘草稿" in ops_rca("postmortem", "last").out
    assert "Postmortem draft" in ops_rca("postmortem", "last", "--language", "en").out


def test_json_stays_in_utc_when_the_window_was_typed_in_a_zone(ops_rca, tiny):
    window = ["--start", "2026-03-04 18:52", "--end", "2026-03-04 19:00", "--timezone", "+08:00"]
    told = ops_rca("diagnose", *as_files(tiny), "--entity", "shop", *window, "--format", "json")
    assert "Window: 2026-03-04 10:52:00 UTC to 2026-03-04 11:00:00 UTC." in told.json["notes"]
    assert "+08:00" not in told.out
    assert "Window: 2026-03-04 18:52:00 UTC+08:00" in told.err


def test_a_language_that_is_not_offered_is_refused(ops_rca, tiny):
    told = ops_rca("diagnose", "--bundle", tiny, "--language", "fr")
    assert told.code == 2 and "--language" in told.err and "'zh'" in told.err
