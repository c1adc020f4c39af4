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
    with pytest.raises(InputError, match="--timezone: 'Mars' is not a time zone"):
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
