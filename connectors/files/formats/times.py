"""Timestamps in the usual spellings, as seconds since the epoch. What a file leaves open is never guessed."""

import re
from collections.abc import Callable
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, quoted
from ops_rca_connectors.files.options import ReadOptions

EARLIEST, LATEST = 1e8, 7.2e9  # 1973 and 2198: in this range a number's size tells its unit

_MONTHS = {
    name: number + 1
    for number, name in enumerate(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
}
_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UTC", "GMT", "WET"), 0.0),
    **{"WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}
_ZONE_NAMES = "|".join(
    sorted([*_ZONE_HOURS, "CST", "CDT", "IST", "BST"], key=len, reverse=True)
)  # these four are shared
_MONTH = rf"(?i:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATE = "|".join(
    (
        r"(?P<y1>[0-9]{4})[-/.年](?P<m1>[0-9]{1,2})[-/.月](?P<d1>[0-9]{1,2})日?",
        r"(?P<a>[0-9]{1,2})(?P<mark>[-/.])(?P<b>[0-9]{1,2})[-/.](?P<y2>[0-9]{4}|[0-9]{2})",
        rf"(?:(?P<y6>20[0-9]{{2}}) )?(?P<m3>{_MONTH}) +(?P<d3>[0-9]{{1,2}})(?:st|nd|rd|th)?(?:,? (?P<y3>[0-9]{{4}}))?",
        rf"(?P<d4>[0-9]{{1,2}})[-/ ](?P<m4>{_MONTH})[-/ ](?P<y4>[0-9]{{4}}|[0-9]{{2}})",
    )
)
_PARTS = (
    rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},? )?(?:{_DATE})(?:T|_|:|,? +(?:@ |at |- )?)"
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,:](?P<fraction>[0-9]{1,9}))?)?"
    r"(?: ?(?P<half>AM|PM|am|pm)(?-u:\b))?"
    rf"(?: ?(?:UTC|GMT)?(?P<offset>[+-][0-9]{{2}}(?::?[0-9]{{2}})?)(?-u:\b))?(?: ?(?P<zone>{_ZONE_NAMES})(?-u:\b))?"
)
TIMESTAMP = re.sub(r"\?P<\w+>", "?:", _PARTS)  # finds a timestamp in a line; for polars only
_WHOLE = rf"^{_PARTS}(?: (?P<y5>[0-9]{{4}}))?(?:\[[A-Za-z_/]+\]| \([A-Za-z ]+\))?$"
_COMPACT = r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])T?([0-9]{2})([0-9]{2})([0-9]{2})(Z|[+-][0-9]{4})?$"
_FIXED_WIDTH = re.compile(r"[0-9-]{10}T[0-9:]{8}(?:\.((?:[0-9]{3}){1,3}))?(Z|\+00:00)")

Refusal = Callable[[str, int], InputError]  # from a cause and the row that shows it


def zone_of(name: str) -> str | int:
    """An IANA name, or the seconds of a fixed offset."""
    if found := re.fullmatch(r"(?i)(?:UTC|GMT)?([+-])([01]?[0-9]):?([0-5][0-9])?", name.strip()):
        return int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60)
    if name.upper() in ("UTC", "GMT", "Z"):
        return 0
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        if spelled := next((zone for zone in available_timezones() if zone.lower() == name.lower()), None):
            return spelled
        raise InputError(
            f"--timezone: {quoted(name)} is not a time zone such as Asia/Shanghai, UTC or +08:00"
        ) from None


class Clock:
    """Reads the times of one file, and remembers what its earlier rows have settled."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._zone = zone_of(options.timezone) if options.timezone else None
        self._day_first = options.day_first
        self._first_month: int | None = None
        self._read = 0

    def timed(self, intake: Intake, frame: pl.DataFrame, cells: pl.Series, name: str = "time") -> pl.DataFrame:
        """The frame with a column of seconds, and without the rows whose time cannot be read."""
        seconds = self.seconds(cells, lambda cause, row: intake.error(cause, frame[LINE][row]))
        return intake.drop(frame.with_columns(seconds.alias(name)), seconds.is_null(), "cannot read the time {}", cells)

    def seconds(self, cells: pl.Series, refusal: Refusal) -> pl.Series:
        """Null where a cell is no time."""
        if cells.dtype.is_numeric():
            seconds = _from_numbers(cells.cast(pl.Float64))
            if seconds.null_count() > cells.null_count():
                seconds = self._from_text(cells.cast(pl.Int64, strict=False).cast(pl.String), seconds, refusal)
        elif isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
            seconds = _epoch(cells)
        else:
            text = cells.cast(pl.String)
            if text.head(1).cast(pl.Float64, strict=False).has_nulls():
                seconds = _from_iso(text)
            else:
                seconds = _from_numbers(text.cast(pl.Float64, strict=False))
            if seconds.null_count() > text.null_count():
                seconds = self._from_text(text, seconds, refusal)
        self._read += seconds.count()
        return _where((seconds >= EARLIEST) & (seconds <= LATEST), seconds)

    def _from_text(self, text: pl.Series, known: pl.Series, refusal: Refusal) -> pl.Series:
        open_cells = text.filter(known.is_null()).drop_nulls()
        distinct = open_cells.unique(maintain_order=True)
        clean = distinct.str.normalize("NFKC").str.strip_chars().str.replace(_COMPACT, "$1-$2-${3}T$4:$5:$6$7")
        numbers = _from_numbers(clean.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
        parts = self._parts(clean)
        lacks = self._lacks(parts)
        unsettled = distinct.filter(lacks.is_not_null())
        # A few odd cells among sound ones are damage, such as a line cut off before its zone, and are counted as that.
        settled = self._read + known.count() + numbers.count() + (parts["hour"].is_not_null() & lacks.is_null()).sum()
        if len(unsettled) and len(unsettled) * 2 > settled:
            cause = f"the time {quoted(unsettled[0])} {lacks.drop_nulls()[0]}"
            raise refusal(cause, text.index_of(unsettled[0]) or 0)
        seconds, twice = self._instants(parts)
        if twice.any():
            cell = distinct.filter(twice)[0]
            cause = f"the time {quoted(cell)} occurs twice in {self._zone}, as the clocks went back"
            raise refusal(f"{cause}; pass its offset, such as --timezone +02:00", text.index_of(cell) or 0)
        seconds = _where(lacks.is_null(), seconds).fill_null(numbers)
        return known.fill_null(text.replace_strict(distinct, seconds, default=None, return_dtype=pl.Float64))

    def _parts(self, text: pl.Series) -> pl.DataFrame:
        found = text.str.extract_groups(_WHOLE).struct.unnest()
        a, b = pl.col("a").cast(pl.Int32), pl.col("b").cast(pl.Int32)
        if self._day_first is None:
            # Dates with points are day first wherever they are used.
            days, months = found.select(((a > 12) | (pl.col("mark") == ".")).any(), (b > 12).any()).row(0)
            self._day_first = True if days and not months else False if months and not days else None
        day, month = (a, b) if self._day_first else (b, a)
        named = pl.coalesce("m3", "m4").str.slice(0, 3).str.to_lowercase()
        year, hour = pl.coalesce("y1", "y2", "y3", "y4", "y5", "y6"), pl.col("hour").cast(pl.Int32)
        offset = pl.col("offset").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int32)
        return found.select(
            "minute",
            year=pl.when(year.str.len_bytes() == 2).then("20" + year).otherwise(year).cast(pl.Int32),
            month=pl.coalesce(pl.col("m1").cast(pl.Int32), month, named.replace_strict(_MONTHS, default=None)),
            day=pl.coalesce(pl.coalesce("d1", "d3", "d4").cast(pl.Int32), day),
            hour=pl.when(pl.col("half").is_null())
            .then(hour)
            .otherwise(hour % 12 + 12 * pl.col("half").is_in(["PM", "pm"])),
            second=pl.col("second").fill_null("00"),
            fraction=pl.col("fraction").fill_null("0"),
            offset=pl.coalesce(
                offset.sign() * (offset.abs() // 100 * 3600 + offset.abs() % 100 * 60),
                pl.col("zone").replace_strict(_ZONE_HOURS, default=None, return_dtype=pl.Float64) * 3600,
            ),
            either_way=(a != b) & (self._day_first is None),
        )

    def _lacks(self, parts: pl.DataFrame) -> pl.Series:
        """For each time, everything that it leaves open and the flags that settle it; null if nothing."""
        doubts = (
            (pl.col("either_way"), "could be day first or month first", "--date-order dmy or mdy"),
            (pl.col("year").is_null() & (self._options.year is None), "has no year", "--year (that of the first line)"),
            (
                pl.col("offset").is_null() & (self._zone is None),
                "does not say its time zone",
                "--timezone (such as UTC, Asia/Shanghai or +08:00)",
            ),
        )
        causes, flags = (
            pl.concat_str(
                (pl.when(doubt[0]).then(pl.lit(doubt[part])) for doubt in doubts), separator=" and ", ignore_nulls=True
            )
            for part in (1, 2)
        )
        is_open = pl.col("hour").is_not_null() & (causes != "")
        return parts.select(pl.when(is_open).then(pl.format("{}; pass {}", causes, flags))).to_series()

    def _instants(self, parts: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Seconds, and which of them the zone has twice."""
        year = pl.col("year")
        if self._options.year and len(months := parts.filter(year.is_null())["month"].drop_nulls()):
            self._first_month = self._first_month or months[0]
            distance = pl.col("month") - self._first_month  # a log may run over New Year, in either direction
            year = year.fill_null(self._options.year + (distance < -6).cast(pl.Int32) - (distance > 6).cast(pl.Int32))
        text = pl.format("{}-{}-{} {}:{}:{}.{}", year, "month", "day", "hour", "minute", "second", "fraction")
        local = parts.select(text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)).to_series()
        micros = local.dt.epoch("us")
        stated = micros - parts["offset"].cast(pl.Int64) * 10**6
        if isinstance(self._zone, str):
            early, late = (
                local.dt.replace_time_zone(self._zone, ambiguous=which, non_existent="null").dt.epoch("us")
                for which in ("earliest", "latest")
            )
        else:
            early = late = micros - (self._zone or 0) * 10**6
        return _from_micros(stated.fill_null(early)), (stated.is_null() & (early != late)).fill_null(False)


def _where(condition: pl.Series, values: pl.Series) -> pl.Series:
    return values if condition.all(ignore_nulls=False) else pl.select(pl.when(condition).then(values)).to_series()


def _epoch(moments: pl.Series) -> pl.Series:
    return _from_micros(moments.dt.epoch("us"))


def _from_iso(text: pl.Series) -> pl.Series:
    """Times of one width in UTC, as programs write them, are read three times as fast by their exact format."""
    if found := _FIXED_WIDTH.fullmatch(str(text.first())):
        fraction = f".%{len(found[1])}f" if found[1] else ""
        exact = f"%Y-%m-%dT%H:%M:%S{fraction}{found[2]}"
        moments = text.str.to_datetime(exact, time_unit="us", strict=False, cache=not fraction)  # whole seconds repeat
        if moments.null_count() == text.null_count():
            return _epoch(moments)
    return _epoch(text.str.to_datetime("%+", time_unit="us", strict=False))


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
