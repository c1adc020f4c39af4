"""Timestamps in the usual spellings, as seconds since the epoch. What a file leaves open is never guessed."""

import re
from collections.abc import Callable
from datetime import date, datetime, time

import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, quoted
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.times import NO_YEAR, ZONE_NAMES, offsets_of, parse_day, parse_zone

EARLIEST, LATEST = 1e8, 7.2e9  # 1973 and 2198: in this range a number's size tells its unit

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DIGITS = r"(?:19|20)?[0-9]{2}[01][0-9][0-3][0-9]"
_DATE = (
    rf"[0-9]{{4}}[-/.年](?:[0-9]{{1,2}}|{_MONTH})[-/.月][0-9]{{1,2}}日?"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{4}|[0-9]{2})"
    rf"|(?:20[0-9]{{2}} )?{_MONTH}[-/ ] *[0-9]{{1,2}}(?:st|nd|rd|th)?(?:,?[-/ ][0-9]{{4}})?"
    rf"|[0-9]{{1,2}}\.?[-/ ]{_MONTH}(?:[-/ ](?:[0-9]{{4}}|[0-9]{{2}}))??|{_DIGITS}|[0-3][0-9][-/][0-3][0-9]"
)
_START = (
    rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},? )?(?P<day>{_DATE})(?:[-T_,\t]|::?|,? +(?:@ |at |- )?)"
    r"(?P<hour>[0-2]?[0-9])(?P<rest>:[0-9]{2}(?::[0-9]{2}(?:[.,:][0-9]{1,9})?)?|(?:\.[0-9]{2}){2}(?:[.,][0-9]{1,9})?)"
)
_END = (
    r"(?: ?(?P<half>AM|PM|am|pm)(?-u:\b))?"
    r"(?: ?(?P<offset>(?:(?:UTC|GMT)[+-][0-9]{1,2}|[+-][0-9]{2})(?::?[0-9]{2})?)(?-u:\b))?"
)
_PLACE = r"(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Pacific)/[A-Za-z_/]+"
_COMPACT = rf"({_DIGITS})[-T_ ]?([0-2][0-9])([0-5][0-9])([0-5][0-9])"
# Finds a timestamp in a line; for polars only.
TIMESTAMP = (
    re.sub(r"\(\?P<\w+>|\((?!\?)", "(?:", rf"(?:{_START}|{_COMPACT.replace(' ]?', ' ]')}(?:\.[0-9]+)?){_END}")
    + rf"(?: ?(?:{'|'.join(filter(str.isascii, ZONE_NAMES))}|{_PLACE})(?-u:\b))?"
)
_WHOLE = (
    rf"^{_START}{_END}(?: ?\[?(?P<zone>Z|[A-Z][A-Za-z]{{2,4}}|{_PLACE})\]?)?"
    r"(?: (?P<year>[0-9]{4}))?(?:\[[A-Za-z_/]+\]| \([A-Za-z ]+\)| m=[-+0-9.]+)?$"
)
_FIXED_WIDTH = re.compile(r"[0-9-]{10}T[0-9:]{8}(?:\.((?:[0-9]{3}){1,3}))?(Z|\+00:00)")
_YEAR_FIRST = re.compile(r"[0-9]{2}[-/.][0-9]{2}[-/.][0-9]{2}")
_EITHER_WAY = re.compile(r"([0-9]{1,2})(?:/|[-.](?=[0-9]+[-/.]))([0-9]{1,2})(?:[-/.][0-9]+)?")
_NEAR_DAYS = 90

Refusal = Callable[[str, int], InputError]  # from a cause and the row that shows it


class Clock:
    """Reads the times of one file, and remembers what its earlier rows have settled."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._zone = parse_zone(options.timezone) if options.timezone else None
        self._near = (options.near or datetime.now()).date()
        self._day_first: bool | None = None
        self._year_first: bool | None = None
        self._meets_incident = False  # when its dates are read with the year first
        self._first_month: int | None = None
        self._read = 0

    def timed(self, intake: Intake, frame: pl.DataFrame, cells: pl.Series, name: str = "time") -> pl.DataFrame:
        """The frame with a column of seconds, and without the rows whose time cannot be read."""
        seconds = self.seconds(cells, lambda cause, row: intake.error(cause, frame[LINE][row]))
        return intake.drop(frame.with_columns(seconds.alias(name)), seconds.is_null(), "cannot read the time {}", cells)

    def seconds(self, cells: pl.Series, refusal: Refusal) -> pl.Series:
        """Null where a cell is no time."""
        if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
            seconds = _from_micros(cells.dt.epoch("us"))
        elif cells.dtype.is_numeric() or not cells.head(1).cast(pl.String).cast(pl.Float64, strict=False).has_nulls():
            seconds = _from_numbers(cells.cast(pl.Float64, strict=False))
        else:
            seconds = _from_iso(cells.cast(pl.String))
        if seconds.null_count() > cells.null_count():
            seconds = self._from_text(cells.cast(pl.String), seconds, refusal)
        self._read += seconds.count()
        inside = seconds.is_between(EARLIEST, LATEST)
        return seconds if inside.all() else pl.select(pl.when(inside).then(seconds)).to_series()

    def _from_text(self, text: pl.Series, known: pl.Series, refusal: Refusal) -> pl.Series:
        """The calendar is asked once for each distinct hour, and the minutes and seconds are added to that."""
        cells = text.filter(known.is_null()).drop_nulls().unique(maintain_order=True)
        clean = cells.str.normalize("NFKC").str.strip_chars().str.replace(rf"^{_COMPACT}($|[^0-9])", "$1 $2:$3:$4$5")
        numbers = clean.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        # Spreadsheets count days from 1899. These are the years 2009 to 2064.
        serial = pl.when(numbers.is_between(4e4, 6e4)).then(((numbers - 25569) * 864e5).round()).cast(pl.Int64)
        clean = pl.select(pl.coalesce(serial.cast(pl.Datetime("ms")).cast(pl.String), clean)).to_series()
        parts = clean.str.extract_groups(_WHOLE).struct.unnest()
        hours = parts.drop("rest").drop_nulls("day").unique(maintain_order=True)
        self._settle(hours["day"].unique().to_list())
        found = pl.DataFrame(map(self._hour, hours.rows()), {"start": pl.Int64, "doubt": pl.String}, orient="row")
        parts = parts.join(hours.hstack(found), hours.columns, "left", nulls_equal=True, maintain_order="left")
        minute, second = (pl.col("rest").str.slice(at, 2).cast(pl.Int64, strict=False).fill_null(0) for at in (1, 4))
        fraction = pl.col("rest").str.slice(7, 6).str.pad_end(6, "0").cast(pl.Int64)
        micros = pl.when(minute < 60, second <= 60).then((pl.col("start") + minute * 60 + second) * 10**6 + fraction)
        seconds = _from_micros(parts.select(micros).to_series()).fill_null(_from_numbers(numbers))
        # A few odd cells among sound ones are damage, such as a line cut off before its zone, and are counted as that.
        rows = parts["doubt"].is_not_null().arg_true()
        if len(rows) * 2 <= self._read + known.count() + seconds.count():
            rows = parts["doubt"].str.contains("twice|zone [A-Z]").arg_true()
        if len(rows):
            cause = f"the time {quoted(cells[rows[0]])} {parts['doubt'][rows[0]]}"
            raise refusal(cause, text.index_of(cells[rows[0]]) or 0)
        return known.fill_null(text.replace_strict(cells, seconds, default=None, return_dtype=pl.Float64))

    def _settle(self, days: list[str]) -> None:
        """A day over 12 shows the order, and so do points. `26/03/18` is read as what is nearer to the incident."""
        pairs = [(int(one[1]), int(one[2]), "." in day) for day in days if (one := _EITHER_WAY.fullmatch(day))]
        first, second = any(a > 12 or dotted for a, _, dotted in pairs), any(b > 12 for _, b, _ in pairs)
        if self._day_first is None and first != second:
            self._day_first = first
        short = list(filter(_YEAR_FIRST.fullmatch, days))
        ymd, *others = (
            sum(abs((parse_day(day, **order) or date.min) - self._near).days for day in short)
            for order in ({"year_first": True}, {"day_first": True}, {})
        )
        if self._year_first is None and ymd != min(others):
            self._year_first = ymd < min(others)
            self._meets_incident = ymd <= _NEAR_DAYS * len(short)

    def _hour(self, parts: tuple[str, ...]) -> tuple[int | None, str | None]:
        """When this hour begins, or what it leaves open and the flags that settle that."""
        day, hour, half, offset, name, year = parts
        options, doubts = self._options, {}
        year_first = day.isdigit() or bool(self._year_first and _YEAR_FIRST.fullmatch(day))
        if year_first and not day.isdigit() and not self._meets_incident:
            year_first = False
            doubts = {"could have its year first or last": "--start with its date"} if options.day_first is None else {}
        day_first = options.day_first if self._day_first is None else self._day_first
        has_order = bool(_EITHER_WAY.fullmatch(day)) and not year_first
        found = parse_day(day, day_first=bool(day_first and has_order), year_first=year_first)
        if found and has_order and day_first is None and found != parse_day(day, day_first=True):
            doubts["could be day first or month first"] = "--date-order dmy or mdy"
        if found and found.year == NO_YEAR:
            self._first_month = self._first_month or found.month
            turn = int((self._first_month - found.month) / 7)  # a log may run over New Year, in either direction
            if not year and not options.year:
                doubts["has no year"] = "--year (that of the first line)"
            found = parse_day(f"{year or (options.year or 2000) + turn}-{found:%m-%d}")
        if not found or int(hour) > 23:
            return None, None
        clock = time(int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour))
        try:
            is_named = offset or (name and ("/" in name or len(offsets_of(name)) == 1))
            zone = parse_zone(offset or name, in_a_time=True) if is_named else self._zone
        except InputError:
            return None, None
        moment = datetime.combine(found, clock, zone)
        readings = [moment, moment.replace(fold=1)]
        if name and not is_named:
            readings = [one for one in readings if one.utcoffset() in offsets_of(name) or one.tzname() == name]
        if not readings:
            doubts[f"is in the zone {name}, which is ambiguous or unknown"] = f"--timezone (the one that {name} means)"
        elif not zone:
            doubts["does not say its time zone"] = "--timezone (such as UTC, Asia/Shanghai or +08:00)"
        elif readings[0].timestamp() > readings[-1].timestamp():
            return None, None  # the clocks went forward, and this hour never was
        elif readings[0].timestamp() < readings[-1].timestamp():
            doubts[f"occurs twice in {zone}, as the clocks went back"] = "its offset, such as --timezone +02:00"
        if doubts:
            return None, f"{' and '.join(doubts)}; pass {' and '.join(doubts.values())}"
        return int(readings[0].timestamp()), None


def _from_iso(text: pl.Series) -> pl.Series:
    """Times of one width in UTC, as programs write them, are read three times as fast by their exact format."""
    found = _FIXED_WIDTH.fullmatch(str(text.first()))
    form = f"%Y-%m-%dT%H:%M:%S{f'.%{len(found[1])}f' if found[1] else ''}{found[2]}" if found else "%+"
    moments = text.str.to_datetime(form, time_unit="us", strict=False, cache="f" not in form)  # whole seconds repeat
    return _from_micros(moments.dt.epoch("us"))


def _from_micros(micros: pl.Series) -> pl.Series:
    # polars would multiply by the reciprocal, and then the same instant in two spellings could differ in the last bit.
    return pl.Series(micros.to_numpy() / 1e6, nan_to_null=True)


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Seconds, milliseconds, microseconds or nanoseconds."""
    if numbers.is_between(EARLIEST, LATEST).all():
        return numbers if (numbers.floor() == numbers).all() else _from_micros((numbers * 1e6).round())
    micros = pl.coalesce(
        pl.when(numbers.is_between(EARLIEST * unit, LATEST * unit)).then(numbers * (1e6 / unit))
        for unit in (1, 1e3, 1e6, 1e9)
    )
    return _from_micros(pl.select(micros.round()).to_series())
