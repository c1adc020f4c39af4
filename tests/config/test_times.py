from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops_rca.config.times import parse_duration, parse_time, parse_zone, show_time
from ops_rca_connectors import InputError

BERLIN = parse_zone("Europe/Berlin")
NOW = datetime(2026, 7, 15, 14, 30, tzinfo=UTC)  # a Wednesday, 16:30 in Berlin


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("now", "07-15 14:30"),
        ("40m ago", "07-15 13:50"),
        ("1h30m ago", "07-15 13:00"),
        ("2 Hours and 5 minutes ago", "07-15 12:25"),
        ("an hour ago", "07-15 13:30"),
        ("half an hour ago", "07-15 14:00"),
        ("now-6h", "07-15 08:30"),
        ("-2d", "07-13 14:30"),
        ("14:00", "07-15 12:00"),
        ("17:00", "07-14 15:00"),
        ("2pm", "07-15 12:00"),
        ("12:15 a.m.", "07-14 22:15"),
        ("noon", "07-15 10:00"),
        ("yesterday 14:00", "07-14 12:00"),
        ("Yesterday at 2:30 PM", "07-14 12:30"),
        ("14:00 yesterday", "07-14 12:00"),
        ("14:00 UTC yesterday", "07-14 14:00"),
        ("monday 09:00", "07-13 07:00"),
        ("last wednesday 09:00", "07-08 07:00"),
        ("14:00 UTC", "07-15 14:00"),
        ("14:00 CEST", "07-15 12:00"),
        ("07:00 PDT", "07-15 14:00"),
        ("today 14:00 Asia/Shanghai", "07-15 06:00"),
        ("14:00 america/new_york", "07-14 18:00"),
        ("14:00 UTC+8", "07-15 06:00"),
        ("2026-07-01T14:00:00Z", "07-01 14:00"),
        ("2026-07-01T14:00:00.000000000+05:30", "07-01 08:30"),
        ("2026-07-01 14:00:00 -0700", "07-01 21:00"),
        ("20260701T140000Z", "07-01 14:00"),
        ("2026-01-10 14:00", "01-10 13:00"),
        ("2026-07-10", "07-09 22:00"),
        ("2026/7/1 14:00", "07-01 12:00"),
        ("Jul 1 14:00", "07-01 12:00"),
        ("1st July 2026, 2pm", "07-01 12:00"),
        ("Wed, 01 Jul 2026 14:00:00 GMT", "07-01 14:00"),
        ("13/07/2026 14:00", "07-13 12:00"),
        ("7/13/2026 14:00", "07-13 12:00"),
        ("1784125800", "07-15 14:30"),
        ("1784125800000", "07-15 14:30"),
        ("1784125800000000000", "07-15 14:30"),
        ("40分钟前", "07-15 13:50"),
        ("一个半小时前", "07-15 13:00"),
        ("昨天下午三点半", "07-14 13:30"),
        ("昨晚1点", "07-14 23:00"),
        ("7月1日 14：00", "07-01 12:00"),
        ("北京时间14点05分", "07-15 06:05"),
    ],
)
def test_times_as_people_type_them(text, utc):
    assert parse_time(text, NOW, BERLIN) == datetime.fromisoformat(f"2026-{utc}Z")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2026-03-29 02:30", "does not exist on 2026-03-29"),
        ("2025-10-26 02:30", r"came twice.*02:30:00\+02:00 or .*02:30:00\+01:00"),
        ("01/02/2026 14:00", "--date-order"),
        ("14:00 CST", "does not name one time zone"),
        ("14:00 Mars/Olympus", "does not name one time zone"),
        *[
            (text, "cannot read")
            for text in ("", "soon", "25:00", "13pm", "14.05", "2026-02-30", "40m", "14", "5 x ago")
        ],
        ("9999999 weeks ago", "more than 50 years"),
    ],
)
def test_what_is_ambiguous_or_unreadable_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_time(text, NOW, BERLIN)


def test_options_settle_what_is_ambiguous():
    assert parse_time("01/02/2026", NOW, UTC, day_first=True).month == 2
    assert parse_time("01/02/2026", NOW, UTC, day_first=False).month == 1
    assert parse_time("14:00 CST", NOW, parse_zone("Asia/Shanghai")).utcoffset() == timedelta(hours=8)
    assert parse_time("Dec 24 10:00", NOW, UTC).year == 2025
    assert parse_time("00:15", NOW, UTC, after=datetime(2026, 7, 1, 23, 30, tzinfo=UTC)).day == 2


def test_lengths_are_real_across_a_change_of_the_clocks():
    morning = datetime(2026, 3, 29, 4, tzinfo=BERLIN)
    assert parse_time("2h ago", morning, BERLIN).astimezone(BERLIN).hour == 1
    assert parse_time("04:00", morning, BERLIN) - parse_time("01:00", morning, BERLIN) == parse_duration("2h")


def test_without_a_zone_it_is_this_machines(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert parse_time("2026-07-01 14:00").utcoffset() == timedelta(hours=9)
    assert show_time(NOW, parse_zone(None)) == "2026-07-15 23:30:00 +09:00"


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(10**9, 4 * 10**9), st.sampled_from(["UTC", "Europe/Berlin", "America/St_Johns", "+05:45"]))
def test_a_shown_time_reads_back(seconds, zone):
    assert (
        parse_time(show_time(datetime.fromtimestamp(seconds, UTC), parse_zone(zone)), NOW, BERLIN).timestamp()
        == seconds
    )


PIECES = [
    *"0129:-/+. ,tz点半前十月",
    "14:00",
    "2026",
    "99",
    "pm",
    "ago",
    "h",
    "utc",
    "jul",
    "yesterday",
    "a/b",
    "²",
    "\0",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_time_or_an_input_error(text):
    try:
        assert parse_time(text, NOW, BERLIN).tzinfo
    except InputError as error:
        assert str(error)
