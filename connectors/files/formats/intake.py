"""One file while it is read: its bytes, and an account of every row that is not taken."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.files.stream import Chunk, Stream, utf8, whole_lines
from ops_rca_connectors.files.text import PathName

Paths = PathName | Iterable[PathName]

HEAD_BYTES = 2**21
HOPELESS_ROWS = 50_000


class Intake:
    def __init__(self, path: Path, options: ReadOptions, entity: str | None = None) -> None:
        self.path, self.options, self.entity = path, options, entity
        self.unit = "line"
        self.separator: str | None = None
        self.keys: list[str] = []  # of the header or the first record
        self.header_line = 1
        self.promised = 0  # rows that the file says its search found
        self.kept = self.lost = 0
        self.notes: list[str] = []
        self._first_loss: tuple[int, str] | None = None
        self._open_line: int | None = None  # a last line without a line end
        self._ends_mid_row = False
        self._stream = Stream(path)
        blocks = self._stream.blocks()
        first = next(blocks, b"")
        self.is_parquet = first.startswith(b"PAR1")
        self.blocks: Iterator[bytes] = chain([first], blocks)
        self.head = ""
        if not self.is_parquet:
            text = utf8(path, self.blocks)
            first = next(text, b"")
            self.blocks = chain([first], text)
            self.head = first[:HEAD_BYTES].decode(errors="ignore").replace("\r\n", "\n").replace("\r", "\n")

    @property
    def is_empty(self) -> bool:
        return not self.is_parquet and not self.head.strip()

    def head_lines(self, count: int = 100) -> list[str]:
        return self.head.split("\n", count)[:count]

    def chunks(self) -> Iterator[Chunk]:
        for chunk in whole_lines(self.path, self.blocks):
            if not chunk.data.endswith(b"\n"):
                self._open_line = chunk.line
                if self._stream.cut_off:
                    return
            yield chunk

    def is_open_line(self, line: int) -> bool:
        return line == self._open_line

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, {self.unit} {line}: {cause}" if line else f"{self.path}: {cause}")

    def lose(self, line: int, cause: str, count: int = 1) -> None:
        self.lost += count
        self._ends_mid_row |= self.is_open_line(line)
        if not self._first_loss or line < self._first_loss[0]:
            self._first_loss = (line, cause)
        if self.lost > HOPELESS_ROWS and not self.kept:
            self.check()

    def drop(self, frame: pl.DataFrame, bad: pl.Series, cause: str, shown: pl.Series | None = None) -> pl.DataFrame:
        """Take the bad rows out, and count them. `{}` in the cause stands for the first one's cell of `shown`."""
        if not bad.any():
            return frame
        first = bad.arg_true()[0]
        self.lose(frame[LINE][first], cause if shown is None else cause.format(quoted(shown[first])), int(bad.sum()))
        return frame.filter(~bad)

    def check(self) -> None:
        """Refuse a file of which most is unreadable: it is of another kind than it was taken for."""
        if self._first_loss and self.lost > self.kept:
            line, cause = self._first_loss
            raise self.error(f"{cause} ({self.lost:,} of {self.lost + self.kept:,} rows cannot be read)", line)

    def losses(self) -> list[str]:
        self.check()
        found = list(dict.fromkeys(self.notes))
        if self.promised > self.kept + self.lost:
            found.append(f"holds only {self.kept + self.lost:,} of the {self.promised:,} hits that the search found")
        if self._first_loss:
            line, cause = self._first_loss
            if self._ends_mid_row:
                cause = "the last line is cut off" if self.lost == 1 else f"{cause}; the last line is cut off"
            rows = f"{self.lost:,} of {self.lost + self.kept:,} rows could not be read"
            found.append(f"{rows} ({'first at ' if self.lost > 1 else ''}{self.unit} {line}: {cause})")
        if self._stream.cut_off:
            found.append("the compressed data ends early, so the end of the file is missing")
        return [f"{self.path.name}: {loss}" for loss in found]


class Intakes:
    """The files of one source, opened one after the other. A folder stands for its files, and NAME=FILE names one."""

    def __init__(self, paths: Paths, options: ReadOptions) -> None:
        self._options = options
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._files = list(dict.fromkeys(pair for path in given for pair in _expanded(os.fspath(path))))
        self._losses: list[str] = []
        if not self._files:
            raise InputError("no file was given")

    def __iter__(self) -> Iterator[Intake]:
        for path, entity in self._files:
            intake = Intake(path, self._options, entity)
            yield intake
            self._losses += intake.losses()

    def origin(self, *more_losses: str) -> Origin:
        return Origin(tuple(dict.fromkeys(path.name for path, _ in self._files)), (*self._losses, *more_losses))


def _expanded(text: str) -> list[tuple[Path, str | None]]:
    entity, equals, rest = text.partition("=")
    named = equals and entity and rest and not os.path.lexists(text) and os.path.lexists(rest)
    path = Path(rest if named else text)
    paths = [path]
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        paths = sorted(child for child in path.glob("[!.]*") if child.is_file())
        if not paths:
            raise InputError(f"{path}: is a folder with no files in it")
    return [(one, entity if named else None) for one in paths]


def quoted(cell: object) -> str:
    if isinstance(cell, int | float):
        return f"{cell:.15g}"
    text = "" if cell is None else str(cell)
    return repr(text if len(text) <= 60 else text[:60] + "…")


def listed(names: Iterable[str]) -> str:
    shown = [quoted(name) for name in names if name != LINE]
    return ", ".join(shown[:8]) + (", …" if len(shown) > 8 else "") or "none"


def lines_of(chunk: Chunk) -> pl.DataFrame:
    """The chunk's lines as `text`, with their numbers."""
    # The first line is put there so that polars does not take the data for a compressed file.
    lines = pl.read_lines(b"\n" + chunk.data).to_series().slice(1)
    return numbered(pl.DataFrame({"text": lines}), chunk.line)


def numbered(frame: pl.DataFrame, first: int) -> pl.DataFrame:
    return frame.with_columns(pl.int_range(first, first + frame.height, eager=True).alias(LINE))
