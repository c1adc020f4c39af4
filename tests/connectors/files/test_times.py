from datetime import UTC, datetime

import pytest

from ops_rca_connectors import InputError
from ops_rca_connectors.files import ReadOptions, open_logs
from tests.support.exports import lines_of, losses_of, table, write

T = 1772618400  # 2026-03-04T10:00:00Z


@pytest.fixture
def read(tmp_path):
    def read(*stamps, **options):
        path = write(
            tmp_path / "api.csv", table([["time", "message"], *([stamp, n] for n, stamp in enumerate(stamps))])
        )
        return open_logs(path, ReadOptions(**options))

    return read


def times(logs):
    return [line[0] for line in sorted(lines_of(logs), key=lambda line: line[3])]


def test_every_spelling_with_a_zone_even_in_one_file(read):
    spellings = [
        *(f"{T}.25", f"{T},25", f"{T}250", f"{T}250000", f"{T}250000000", "1.77261840025E+12"),
        *("2026-03-04T10:00:00.25Z", "2026-03-04 15:30:00,250+05:30", " 2026-03-04T05:00:00.250-0500 "),
        *("2026-03-04 18:00:00.25+08", "2026-03-04 10:00:00.25 +0000 UTC", "2026/03/04 11:00:00.25 CET"),
        *("Wed, 04 Mar 2026 10:00:00.25 GMT", "Wed Mar  4 10:00:00.25 UTC 2026", "04/Mar/2026:09:30:00.25 -0030"),
        *(
            "March 4th 2026, 10:00:00.250 AM UTC",
            "2026年3月4日 18:00:00.25 GMT+08:00",
            "2026-03-04T11:00:00.25+01:00[Europe/Paris]",
        ),
    ]
    assert times(read(*spellings)) == [T + 0.25] * len(spellings)


@pytest.mark.parametrize(
    ("stamp", "flags", "options"),
    [
        ("2026-03-04 18:00:00", "--timezone", {"timezone": "Asia/Shanghai"}),
        ("2026-03-04 18:00:00 CST", "--timezone", {"timezone": "+08:00"}),
        ("20260304050000", "--timezone", {"timezone": "america/new_york"}),
        ("04/03/2026 10:00:00Z", "--date-order", {"day_first": True}),
        ("3/4/26 12:00 AM", "--date-order.*--timezone", {"day_first": False, "timezone": "UTC-10"}),
        ("Mar  4 10:00:00", "--year.*--timezone", {"year": 2026, "timezone": "UTC"}),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(read, stamp, flags, options):
    with pytest.raises(InputError, match=f"api.csv, line 2: the time .*{flags}"):
        read(stamp)
    assert times(read(stamp, **options)) == [T]


def test_a_day_over_twelve_settles_the_order(read):
    assert times(read("04/03/2026 10:00Z", "13/03/2026 10:00Z"))[0] == T
    assert times(read("03/04/2026 10:00Z", "03/13/2026 10:00Z"))[0] == T


def test_a_log_may_run_over_new_year(read):
    before, after = times(read("Dec 31 23:59:59", "Jan  1 00:00:01", year=2025, timezone="UTC"))
    assert after - before == 2


def test_the_hour_that_occurs_twice_is_not_guessed(read):
    with pytest.raises(InputError, match="occurs twice in Europe/Berlin"):
        read("2026-10-25 02:30:00", timezone="Europe/Berlin")


def test_an_unknown_zone_is_refused(read):
    with pytest.raises(InputError, match='"Mars" does not name one time zone'):
        read(T, timezone="Mars")


@pytest.mark.parametrize("odd", ["2026-02-30T10:00:00Z", "2026-03-04T10:00", "0", "9e99", "0001-01-01T00:00:00Z", ""])
def test_one_odd_time_among_sound_ones_is_counted(read, odd):
    logs = read(T, T + 1, odd, T + 2)
    assert times(logs) == [T, T + 1, T + 2]
    assert "1 of 4 rows could not be read (line 4: cannot read the time" in losses_of(logs)[0]


@pytest.mark.parametrize(
    "fractions",
    [("", ""), (".125", ".500"), (".125001", ".5"), (".125000000", ".250000000"), ("", ".125"), (".125", "")],
)
def test_the_width_of_the_first_time_does_not_bind_the_others(read, fractions):
    logs = read(*(f"2026-03-04T10:00:00{fraction}Z" for fraction in fractions))
    assert times(logs) == [T + float(fraction or 0) for fraction in fractions]


def test_the_offset_of_the_first_time_does_not_bind_the_others(read):
    assert times(read("2026-03-04T10:00:00+00:00", "2026-03-04T12:00:00+02:00", "2026-03-04T10:00:00Z")) == [T] * 3
    assert times(read("2026-03-04T10:00:00+00:00", "2026-03-04T10:00:01+00:00")) == [T, T + 1]


@pytest.mark.parametrize("stamp", ["12:00 SAST", "17:00 WIB", "23:00 NZDT", "06:30 NST", "07:00 BRT", "18:00 GMT+8"])
def test_a_zone_that_the_time_names_beats_the_flag(read, stamp):
    assert times(read(f"2026-03-04 {stamp}", timezone="Europe/Paris")) == [T]


@pytest.mark.parametrize("name", ["IST", "XYZT"])
def test_an_ambiguous_or_unknown_zone_is_not_taken_for_the_flags(read, name):
    with pytest.raises(InputError, match=f"line 5: .* is in the zone {name}"):
        read(T, T, T, f"2026-03-04 15:30:00 {name}", timezone="UTC")


def test_cet_as_a_flag_has_summer_time(read):
    assert times(read("2026-07-04 12:00", "2026-07-04 11:00 CET", timezone="CET")) == [T + 122 * 86400] * 2


def test_the_incident_shows_where_a_short_date_has_its_year(read):
    near = datetime.fromtimestamp(T, UTC)
    assert times(read("26/03/04 10:00Z", near=near)) == [T]
    assert times(read("04.03.26 10:00Z", near=near)) == [T]
    with pytest.raises(InputError, match="day first or month first"):
        read("04/03/26 10:00Z", near=near)
    with pytest.raises(InputError, match="year first or last; pass --start"):
        read("25/03/04 10:00Z", near=near)


def test_a_spreadsheets_serial_date(read):
    assert times(read("46085.5", "46085,5", timezone="+02:00")) == [T, T]
