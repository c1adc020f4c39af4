"""CSV with any separator, under any title. polars reads what is clean, and the rest is read row by row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ops_rca_connectors.files import limits
from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, numbered
from ops_rca_connectors.files.stream import Chunk

SEPARATORS = ",;\t|"
_DATA = re.compile(r"^\s*[0-9]{9,}(?:[.,][0-9]+)?\s*$|^[^{]{0,20}[0-9]:[0-9]{2}:[0-9]{2}")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    spaced: bool  # a space follows each separator
    fits: bool = True  # some row below is as wide


def _cells(line: str, separator: str) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def find_header(intake: Intake, anchors: Sequence[str]) -> Header | None:
    """The first line that names one of `anchors` and is as wide as the rows below it."""
    lines = intake.head_lines(60)
    fallback = None
    for place, line in enumerate(lines[:50]):
        for separator in sorted((mark for mark in SEPARATORS if mark in line), key=line.count, reverse=True):
            cells = _cells(line, separator)
            if len(cells) > limits.COLUMNS:
                raise limits.too_many(f"{intake.path}, line {place + 1}", "columns", limits.COLUMNS)
            if sum(map(bool, cells)) < 2 or not fields.having(cells, anchors) or any(map(_DATA.search, cells)):
                continue
            header = Header(place + 1, separator, _distinct(cells), line.count(separator + " ") >= len(cells) - 1)
            below = [len(_cells(row, separator)) for row in lines[place + 1 : place + 9] if separator in row]
            if len(cells) in below:
                return header
            fallback = fallback or replace(header, fits=not any(map(str.strip, lines[place + 1 :])))
    return fallback


def likely_header(intake: Intake) -> tuple[int, list[str]]:
    """The line that a file without the expected header seems to have instead, for the error message."""
    rows = [max((_cells(line, mark) for mark in SEPARATORS), key=len) for line in intake.head_lines(10)]
    place = max(range(len(rows)), key=lambda place: len(rows[place]))
    return place + 1, rows[place]


def _distinct(cells: list[str]) -> list[str]:
    """Columns without a name, such as a row index, get one that starts with NUL, and are left out."""
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(cells):
        name = cell = cell.replace("\0", "") or f"\0{place}"
        while seen[name]:
            seen[cell] += 1
            name = f"{cell} ({seen[cell]})"
        seen[name] += 1
        names.append(name)
    return names


class Table:
    """`needed` are the columns that a row must reach to be read; `numeric` are tried as numbers first."""

    def __init__(self, intake: Intake, header: Header, needed: Sequence[str] = (), numeric: Sequence[str] = ()) -> None:
        self._intake, self._header, self._names = intake, header, header.names
        places = {name: place for place, name in enumerate(self._names) if not name.startswith("\0")}
        self._named = list(places)
        self._least = 1 + max(places[name] for name in needed or self._named)
        self._filled = self._least - 1 if needed else 0  # a whole row has a cell from here on; a wide table has holes
        self._numeric = list(numeric)
        self._text = dict.fromkeys(self._names, pl.String)
        intake.separator, intake.header_line = header.separator, header.line

    def frames(self) -> Iterator[pl.DataFrame]:
        unnamed = [name for name in self._names if name not in self._named]
        for chunk in self._whole_rows():
            frame = None if self._header.spaced else self._clean(chunk)
            frame = self._row_by_row(chunk) if frame is None else frame
            if frame.height:
                yield frame.drop(unnamed) if unnamed else frame

    def _whole_rows(self) -> Iterator[Chunk]:
        """Chunks below the header that do not end inside a quoted cell."""
        rest = None
        for chunk in self._intake.chunks():
            if (above := self._header.line + 1 - chunk.line) > 0:
                chunk = Chunk(b"".join(chunk.data.split(b"\n", above)[above:]), self._header.line + 1)
            if rest:
                chunk, rest = Chunk(rest.data + chunk.data, rest.line), None
            data, end = chunk.data, len(chunk.data)
            odd = b'"' in data and chunk.count(b'"') % 2
            while odd and end and len(data) - end < limits.LINE_BYTES // 8:
                start = data.rfind(b"\n", 0, max(data.rfind(b'"', 0, end), 0)) + 1
                odd, end = odd ^ (data.count(b'"', start, end) % 2), start
            if end < len(data) and not odd:
                chunk, rest = Chunk(data[:end], chunk.line), Chunk(data[end:], chunk.line + data.count(b"\n", 0, end))
            if chunk.data and not chunk.data.isspace():
                yield chunk
        if rest:
            yield rest

    def _clean(self, chunk: Chunk) -> pl.DataFrame | None:
        """The whole chunk at once, or None if any row of it needs a closer look."""
        data, separator = chunk.data, self._header.separator
        if not data.endswith(b"\n") or data.startswith((b"x^", b"x\x01", b"x\xda")):  # polars takes these for zlib data
            return None
        first = dict(zip(self._names, _cells(data[: data.find(b"\n")].decode(), separator), strict=False))
        # Whole nanoseconds and compact dates are read as numbers too; the clock tells them apart.
        numeric = [name for name in self._numeric if re.fullmatch(r"[-+0-9.eE]+|NaN", first.get(name, ""))]
        schemas = [self._text | dict.fromkeys(numeric, pl.Float64)] * bool(numeric and separator != ";") + [self._text]
        for schema in schemas:
            try:
                frame = pl.read_csv(data, has_header=False, separator=separator, schema=schema)
                break
            except pl.exceptions.PolarsError:
                continue
        else:
            return None
        has_quotes = b'"' in data
        if has_quotes:
            frame = frame.with_columns(pl.col(pl.String).replace("", None))
        if (last := frame.to_series(self._least - 1)).has_nulls():
            inside = pl.sum_horizontal(pl.col(pl.String).str.count_matches(separator, literal=True)).sum()
            marks = chunk.count(separator.encode()) - (frame.select(inside).item() if has_quotes else 0)
            bare = frame.filter(last.is_null()).select(pl.all_horizontal(pl.all().is_null()).any()).item()
            if bare or marks != frame.height * (len(self._names) - 1):
                return None
        if not has_quotes or chunk.height == frame.height:
            return numbered(frame, chunk.line)
        heights = pl.sum_horizontal(pl.col(pl.String).str.count_matches("\n", literal=True)).cast(pl.Int64) + 1
        return frame.with_columns((heights.cum_sum() - heights + chunk.line).alias(LINE))

    def _row_by_row(self, chunk: Chunk) -> pl.DataFrame:
        width, rows, numbers = len(self._names), [], []
        for line, cells in self._rows(chunk):
            if not any(cell.strip() for cell in cells) or cells[0].startswith("```"):
                continue
            is_cut = self._intake.is_open_line(line) and (len(cells) < width or not any(cells[self._filled :]))
            if is_cut or len(cells) < self._least or any(cell.strip() for cell in cells[width:]):
                self._intake.lose(line, f"has {len(cells)} cells, and the header {width}")
            else:
                rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
                numbers.append(line)
        return pl.DataFrame(rows, self._text, orient="row").with_columns(pl.Series(LINE, numbers, dtype=pl.Int64))

    def _rows(self, chunk: Chunk) -> Iterator[tuple[int, list[str]]]:
        """A stray quote costs its own line, and reading starts again on the next."""
        lines = [line + "\n" for line in chunk.data.decode().replace("\r", " ").removesuffix("\n").split("\n")]
        start, patience = 0, 5 * len(lines) + 1000
        while start < len(lines):
            base, rest = start, map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(
                rest, delimiter=self._header.separator, skipinitialspace=self._header.spaced, strict=True
            )
            try:
                for cells in reader:
                    yield chunk.line + start, cells
                    start = base + reader.line_num
            except csv.Error:
                patience -= base + reader.line_num - start
                if patience < 0:
                    raise self._intake.error("its quotes do not pair up", chunk.line + start) from None
                self._intake.lose(chunk.line + start, "its quotes do not pair up")
                start += 1
