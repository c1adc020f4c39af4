"""Values as spreadsheets and dashboards print them: with units, thousands marks and decimal commas."""

import re

import polars as pl

from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, quoted

_NAN = float("nan")
_WORDS = {
    **dict.fromkeys(("", "-", "null", "none", "n/a", "#n/a", "na", "nan", "undefined", "no data"), _NAN),
    **{"true": 1.0, "false": 0.0, "∞": float("inf"), "-∞": float("-inf")},
}
_SECONDS = {
    "ns": 1e-9, "μs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60,
    "h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400, "week": 604800, "year": 31536000,
}  # fmt: skip
_PREFIXES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
_PREFIXES |= {f"{letter}i": 1024.0 ** (power + 1) for power, letter in enumerate("KMGTP")}
_MULTIPLES = {"Mil": 1e6, "Bil": 1e9, "Tri": 1e12, "m": 1e-3}
_COUNTED = r"B|b|bytes?|bits?|[Bb]ps|p|pps|Hz|W|V|A|dBm?|°[CF]|c|io|iops|ops|reqs?|rps|rpm|rd|wr|msgs?|cores?|errors?|"
_UNIT = re.compile(rf"(Mil|Bil|Tri|m|[KMGTP]i|[kKMGTP]|) ?({_COUNTED})(?:/(?:s|sec|m|min))?")
# The unit that a metric's name promises, in seconds or bytes.
_NAMED_SECONDS = {"ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "us": 1e-6, "microseconds": 1e-6, "minutes": 60.0}
_NAMED_BYTES = {"kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2.0**10, "mib": 2.0**20, "gib": 2.0**30}

_NUMBER = r"^([-+(]?) ?((?:[0-9]+(?:[.,' ][0-9]+)*\.?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)([-)]?) ?([^0-9]*)$"
_POINT = r"^(?:[0-9]*|[0-9]{1,3}(?:[,' ][0-9]{3})+)(?:\.[0-9]*)?(?:[eE].*)?$"
_COMMA = r"^(?:[0-9]*|[0-9]{1,3}(?:[.' ][0-9]{3})+)(?:,[0-9]*)?(?:[eE].*)?$"
_NO_LEADING_ZERO = r"^0[0-9]*[.,]"


def factor(unit: str, metric: str) -> float | None:
    """What turns a number in this unit into seconds or bytes, or into the unit that the metric's name gives."""
    words = re.split(r"[^a-z]+", metric.lower())
    if unit == "%":
        return 0.01 if "ratio" in words else 1.0
    if seconds := _SECONDS.get(unit) or _SECONDS.get(unit.removesuffix("s")):
        return seconds / next((_NAMED_SECONDS[word] for word in words if word in _NAMED_SECONDS), 1.0)
    if found := _UNIT.fullmatch(unit):
        named = next((_NAMED_BYTES[word] for word in words if word in _NAMED_BYTES), 1.0) if found[2] == "B" else 1.0
        return float((_PREFIXES | _MULTIPLES)[found[1]]) / named
    return 1.0 if re.fullmatch(r"[a-z]{3,}/s", unit) else None


def look_like_numbers(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    text = _clean(cells.drop_nulls().head(200))
    text = text.filter(~text.str.to_lowercase().is_in(list(_WORDS)))
    return (text.str.contains(_NUMBER) | text.cast(pl.Float64, strict=False).is_not_null()).sum() * 2 >= len(text)


def _clean(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.strip_chars().str.replace_many({"−": "-", "’": "'"})


class Numbers:
    """Reads the values of one file, and remembers which decimal mark it uses."""

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._decimal_comma: bool | None = None
        self._by_metric: dict[str, bool] = {}

    def values(self, cells: pl.Series, metrics: pl.Series, lines: pl.Series) -> pl.Series:
        """NaN where a cell says that there is no value, null where it cannot be read."""
        if cells.dtype != pl.String:
            return cells.cast(pl.Float64, strict=False).fill_null(_NAN)
        simple = cells.cast(pl.Float64, strict=False)
        if simple.null_count() == cells.null_count() and not self._decimal_comma:
            return simple.fill_null(_NAN)
        frame = pl.DataFrame({"cell": cells, "text": _clean(cells.fill_null("")), "metric": metrics, LINE: lines})
        parts = frame["text"].str.extract_groups(_NUMBER).struct.rename_fields(["sign", "digits", "after", "unit"])
        frame = frame.hstack(parts.struct.unnest())
        digits = pl.col("digits")
        zero = digits.str.contains(_NO_LEADING_ZERO)
        frame = frame.with_columns(
            point=digits.str.contains(_POINT) & ~(zero & digits.str.contains(",")),
            comma=digits.str.contains(_COMMA) & ~(zero & digits.str.contains(".", literal=True)),
        )
        use_comma = pl.col("comma") & (~pl.col("point") | self._prefers_comma(frame))
        number = (
            pl.when(use_comma)
            .then(digits.str.replace_all(r"[.' ]", "").str.replace(",", "."))
            .when("point")
            .then(digits.str.replace_all(r"[,' ]", ""))
            .cast(pl.Float64, strict=False)
        )
        signs = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}
        units = frame.select("unit", "metric").drop_nulls().unique()
        factors = pl.Series("factor", [factor(*pair) for pair in units.rows()], dtype=pl.Float64)
        frame = frame.join(units.with_columns(factors), on=["unit", "metric"], how="left", maintain_order="left")
        return frame.select(
            pl.coalesce(
                number * (pl.col("sign") + pl.col("after")).replace_strict(signs, default=None) * pl.col("factor"),
                pl.col("text").str.to_lowercase().replace_strict(_WORDS, default=None, return_dtype=pl.Float64),
                pl.col("text").cast(pl.Float64, strict=False),
            )
        ).to_series()

    def _prefers_comma(self, frame: pl.DataFrame) -> pl.Expr:
        """How to read 1,234 and 1.234: as the metric's other values show, else the file's, else its separator."""
        votes = frame.filter(pl.col("comma") != pl.col("point")).group_by("metric").agg(pl.col("comma").mean() > 0.5)
        self._by_metric = dict(votes.rows()) | self._by_metric
        if self._decimal_comma is None:
            commas, points = (frame["comma"] & ~frame["point"]).sum(), (frame["point"] & ~frame["comma"]).sum()
            doubtful = frame.filter("point", "comma", pl.col("digits").str.contains(","))
            if commas or points:
                self._decimal_comma = commas > points
            elif doubtful.height and self._intake.separator == ";":
                self._decimal_comma = True
            elif doubtful.height:
                raise self._intake.error(
                    f"the comma in {quoted(doubtful['cell'][0])} could mark decimals or thousands, and no other value "
                    "shows which; export the values without formatting",
                    doubtful[LINE][0],
                )
        return pl.col("metric").replace_strict(
            self._by_metric, default=bool(self._decimal_comma), return_dtype=pl.Boolean
        )
