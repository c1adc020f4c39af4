"""A log record's level, where it is a number or cut short."""

import polars as pl

from ops_rca_connectors.files.formats import fields

_SYSLOG = ("EMERG", "ALERT", "CRIT", "ERROR", "WARNING", "NOTICE", "INFO", "DEBUG")
_SIX = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
_PYTHON_FIELDS = ("levelno", "asctime", "funcname", "lineno", "pathname", "exc_info", "threadname")
_SHORT = {"": None, "-": None, "WRN": "WARN", "FTL": "FATAL", "FATA": "FATAL", "EROR": "ERROR", "CRT": "CRIT"}
# Each scale gives the least number of each level.
_PINO = dict(zip(range(10, 70, 10), _SIX, strict=True))  # and bunyan
_PYTHON = {0: "DEBUG", 20: "INFO", 30: "WARNING", 40: "ERROR", 50: "CRITICAL"}
_OPENTELEMETRY = {0: None, **dict(zip(range(1, 25, 4), _SIX, strict=True))}
_MONOLOG = {100: "DEBUG", 200: "INFO", 250: "NOTICE", 300: "WARNING", 400: "ERROR", 500: "CRITICAL"}
_GOOGLE = {100: "DEBUG", 200: "INFO", 300: "NOTICE", 400: "WARNING", 500: "ERROR", 600: "CRITICAL"}
_LOG4J = dict(zip((5000, *range(10_000, 60_000, 10_000)), _SIX, strict=True))


def levels_of(frame: pl.DataFrame, keys: list[str]) -> pl.Series:
    """`keys` are all the fields of the file's records: 40 is pino's warning, and Python's error."""
    columns = []
    for name in fields.having(frame.columns, fields.LEVEL):
        cells = frame[name].cast(pl.String)
        texts = {cell: cell.strip() for cell in cells.unique().drop_nulls()}
        numbers = {cell: int(text.partition(".")[0]) for cell, text in texts.items() if _is_whole(text)}
        spelt = {cell: _SHORT.get(text, text) for cell, text in texts.items()}
        spelt |= {cell: _named(one, fields.plain(name), set(numbers.values()), keys) for cell, one in numbers.items()}
        columns.append(cells if all(cell == level for cell, level in spelt.items()) else cells.replace(spelt))
    return fields.text_of(frame.with_columns(columns), fields.LEVEL)


def _is_whole(text: str) -> bool:
    return len(text) < 9 and text.removesuffix(".0").isdecimal()


def _named(number: int, field: str, numbers: set[int], keys: list[str]) -> str | None:
    if field in ("priority", "pri") and number < 192:
        return _SYSLOG[number % 8]
    if field == "severity_number" or (max(numbers) <= 24 and numbers - {10, 20, *range(8)}):
        scale: dict[int, str] | dict[int, str | None] = _OPENTELEMETRY
    elif max(numbers) >= 100:
        scale = _LOG4J if number >= 5000 else _GOOGLE if field == "severity" else _MONOLOG
    elif fields.having(keys, _PYTHON_FIELDS):
        scale = _PYTHON
    else:
        scale = dict(enumerate(_SYSLOG)) | _PINO
    return scale.get(max((least for least in scale if least <= number), default=-1))
