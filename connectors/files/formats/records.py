"""JSON lines, JSON documents, logfmt and Parquet, as frames with one column for each field."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
import polars as pl

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, numbered
from ops_rca_connectors.files.stream import Chunk
from ops_rca_connectors.files.text import PREAMBLE, check_nesting, json_documents, parse_json

Wanted = Callable[[str], bool]
KeyPath = tuple[str, ...]

BATCH = 100_000
SMALL_PIECE = 2**15
_DECORATION = ("```", "//", "#")
_ENVELOPE = re.compile(
    r'"(?:resultType|hits|edges)"\s*:\s*["{\[]|"errorType"\s*:|"values"\s*:\s*\[|"(?:involvedObject|regarding)"\s*:\s*\{'
    r'|^\{\s*"\w+"\s*:\s*\[\s*\{'
)
# The few lines of a log that have an exception are seldom among its first.
_RARE_KEYS = r'(?:race|stack|traceback|exc_info|err[mM]sg|"thrown|"@[lx])":|"err(?:or)?": ?\{?|"error\.|"[Ee]xception'
_KEY = re.compile(r" ?[\w.@-]++=")
_PAIR = re.compile(r'(?:^|(?<=\s))([^\s="]++)=(?:"((?:[^"\\]|\\.)*+)"|([^\s"]*+)(?!"))')


def json_layout(intake: Intake) -> str | None:
    """`lines` for a record a line, `document` for any other JSON, None for a file that is not JSON."""
    body = PREAMBLE.sub("", intake.head, count=1)
    lines = [line for line in body.split("\n", 20)[:20] if line.strip()]
    objects = sum(line.startswith("{") and line.rstrip(", ").endswith("}") for line in lines)
    if re.match(r"\[\s*[{\]]", body):
        return "document"
    opens = bool(lines) and lines[0].rstrip().endswith(("{", "["))
    if re.match(r'\{\s*["}]', body) and (opens or not objects or _ENVELOPE.search(lines[0][:4096])):
        return "document"
    return "lines" if objects * 2 >= len(lines) > 0 or re.match(r'\{\s*"', body) else None


def whole_text(intake: Intake, limit: int, advice: str = "") -> str:
    parts, size = [], 0
    for block in intake.blocks:
        parts.append(block)
        if (size := size + len(block)) > limit or intake.path.stat().st_size > limit:
            raise intake.error(f"is more than {limits.size_text(limit)}, which is the limit for one document{advice}")
    return b"".join(parts).decode()


def documents(intake: Intake, limit: int | None = None) -> Iterator[Any]:
    text = whole_text(intake, limit or limits.DOCUMENT_BYTES, "; split it, or export a record a line")
    check_nesting(text, intake.path)
    return json_documents(text, intake.path)


def document_records(intake: Intake, document: Any) -> list[Any]:
    """The records of a list, of an Elasticsearch answer, or of an object around one list."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(hits := document.get("hits"), dict) and isinstance(hits.get("hits"), list):
        if document.get("timed_out") or (isinstance(shards := document.get("_shards"), dict) and shards.get("failed")):
            intake.notes.append("Elasticsearch timed out or lost shards while it answered")
        total = hits["total"].get("value") if isinstance(hits.get("total"), dict) else hits.get("total")
        intake.promised = max(intake.promised, total if isinstance(total, int) else 0)
        return list(hits["hits"])
    lists = [value for value in document.values() if isinstance(value, list)]
    return lists[0] if len(lists) == 1 and not fields.having(document, fields.TIME) else [document]


def leaves(record: dict[str, Any], path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def cell_text(value: Any) -> str | None:
    if isinstance(value, list):
        if len(value) > 1 and all(type(item) is int and 0 <= item < 256 for item in value):
            return bytes(value).decode(errors="replace")  # journald's form for a message with control characters
        return " ".join(filter(None, map(cell_text, value))) or None
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    return None if value is None else json.dumps(value)


def frame_of(intake: Intake, records: Iterable[tuple[int, Any]], wanted: Wanted) -> pl.DataFrame:
    columns: dict[str, dict[int, str | None]] = {}
    numbers: list[int] = []
    for number, record in records:
        if not isinstance(record, dict):
            intake.lose(number, "is not an object")
            continue
        if not intake.keys:
            intake.keys, intake.header_line = [".".join(path) for path, _ in leaves(record)], number
        for path, value in leaves(record):
            if wanted(name := ".".join(path)):
                columns.setdefault(name, {})[len(numbers)] = cell_text(value)
        if len(columns) > limits.FIELDS:
            raise limits.too_many(f"{intake.path}, {intake.unit} {number}", "different keys", limits.FIELDS)
        numbers.append(number)
    data = {str(cell_text(name)): list(map(cells.get, range(len(numbers)))) for name, cells in columns.items()}
    return pl.DataFrame(data | {LINE: numbers}, dict.fromkeys(data, pl.String) | {LINE: pl.Int64})


def record_frames(intake: Intake, records: Iterable[Any], wanted: Wanted) -> Iterator[pl.DataFrame]:
    rows = enumerate(records, 1)
    while batch := list(islice(rows, BATCH)):
        intake.unit = "record"
        if (frame := frame_of(intake, batch, wanted)).height:
            yield frame


class JsonLines:
    """polars reads the keys that a sample of lines has. Pieces that it refuses or leaves holes in are read singly."""

    def __init__(
        self,
        intake: Intake,
        wanted: Wanted,
        needed: Sequence[Sequence[str]],
        rare: Sequence[str],
        every_key: bool = False,
    ) -> None:
        """A row should have a field of each group in `needed`. `rare` keys are read even if the sample lacks them."""
        self._intake, self._wanted, self._needed = intake, wanted, needed
        self._paths: dict[KeyPath, None] = dict.fromkeys((key,) for key in rare)
        self._singly = every_key

    def frames(self) -> Iterator[pl.DataFrame]:
        for chunk in self._intake.chunks():
            self._check_nesting(chunk)
            self._sample(chunk.data[: 4 * SMALL_PIECE].split(b"\n")[: 20 if self._intake.kept else 100], chunk.line)
            frame = None if self._singly else self._clean(chunk)
            known = len(self._paths)
            if self._wanted("error"):
                self._sample(
                    _with_rare_keys(chunk.data if frame is None else _unlike_the_first(chunk, frame)), chunk.line
                )
            if frame is None or self._singly or len(self._paths) > known:
                frame = pl.concat(self._pieces(chunk), how="diagonal")
            if frame.height:
                yield frame

    def _check_nesting(self, chunk: Chunk) -> None:
        # First, because polars' parser recurses, and would overflow the stack.
        codes = np.frombuffer(chunk.data, np.uint8)
        ends = np.concatenate(([-1], chunk.ends, [len(codes)]))
        if np.diff(ends).max() > 4 * limits.NESTING:  # a shorter line cannot nest deep enough to do harm
            opened = np.flatnonzero((codes | 0x20) == ord("{"))  # "[" differs from it in that one bit
            for place in np.flatnonzero(np.diff(opened.searchsorted(ends)) > limits.NESTING):
                line = chunk.data[ends[place] + 1 : ends[place + 1]].decode()
                check_nesting(line, f"{self._intake.path}, line {chunk.line + place}")

    def _sample(self, lines: list[bytes], first: int) -> None:
        for place, line in enumerate(lines):
            try:
                found = dict(leaves(json.loads(line)))
            except (ValueError, AttributeError):
                continue
            if not self._intake.keys:
                self._intake.keys, self._intake.header_line = [".".join(path) for path in found], first + place
            for path, value in found.items():
                if self._wanted(".".join(path)):
                    self._paths[path] = None
                    self._singly |= isinstance(value, list) or len(self._paths) > limits.FIELDS

    def _pieces(self, chunk: Chunk) -> Iterator[pl.DataFrame]:
        middle = chunk.data.find(b"\n", len(chunk.data) // 2) + 1
        if not self._singly and (frame := self._clean(chunk)) is not None:
            yield frame
        elif self._singly or not SMALL_PIECE < middle < len(chunk.data):
            yield frame_of(self._intake, json_lines(self._intake, chunk), self._wanted)
        else:
            yield from self._pieces(first := Chunk(chunk.data[:middle], chunk.line))
            yield from self._pieces(Chunk(chunk.data[middle:], chunk.line + first.height))

    def _clean(self, chunk: Chunk) -> pl.DataFrame | None:
        if not chunk.data.startswith(b"{") or not self._paths:
            return None
        try:
            nested = pl.read_ndjson(chunk.data, schema=_schema(list(self._paths)))
            frame = pl.DataFrame({".".join(path): _field(nested, path) for path in self._paths})
        except (pl.exceptions.PolarsError, TypeError, UnicodeError):
            return None
        # journald writes some messages as lists of bytes, which polars would hand over as JSON text.
        if frame.height != chunk.height or ("MESSAGE" in frame and re.search(rb'"MESSAGE" ?: ?\[', chunk.data)):
            return None
        expected = [names for names in self._needed if fields.having(self._intake.keys, names)]
        if any(fields.first_of(frame, names).has_nulls() for names in expected):
            return None
        return numbered(frame, chunk.line)


def _unlike_the_first(chunk: Chunk, frame: pl.DataFrame) -> bytes:
    """The lines that may have another key than the first: they differ in what is left beside the values read."""
    read = frame.select(pl.sum_horizontal(pl.col(pl.String).str.len_bytes())).to_series().to_numpy()
    starts = np.concatenate(([0], chunk.ends[:-1] + 1))
    left = chunk.ends - starts - read
    places = np.flatnonzero(left != left[0])
    if len(places) > len(left) // 8:
        return chunk.data
    return b"".join(chunk.data[start : end + 1] for start, end in zip(starts[places], chunk.ends[places], strict=True))


def _with_rare_keys(data: bytes) -> list[bytes]:
    """A line for each. polars looks for all of them in one pass, and lets the other threads run meanwhile."""
    keys = pl.Series([data]).cast(pl.String).str.extract_all(_RARE_KEYS).item().unique()
    places = sorted(data.find(key.encode()) for key in keys)
    return [data[data.rfind(b"\n", 0, at) + 1 : data.find(b"\n", at) + 1 or None] for at in places]


def json_lines(intake: Intake, chunk: Chunk) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(chunk.data.decode().split("\n"), chunk.line):
        if (line := line.strip().removesuffix(",")) and not line.startswith(_DECORATION):
            try:
                yield number, parse_json(line, "")
            except InputError as error:
                intake.lose(number, str(error).partition(": ")[2])


def _schema(paths: list[KeyPath]) -> dict[str, Any]:
    below: dict[str, list[KeyPath]] = {}
    for key, *rest in paths:
        below.setdefault(key, []).extend([tuple(rest)] if rest else [])
    return {key: pl.Struct(_schema(rest)) if rest else pl.String for key, rest in below.items()}


def _field(frame: pl.DataFrame, path: KeyPath) -> pl.Series:
    column = frame[path[0]]
    for key in path[1:]:
        column = column.struct.unnest()[key]
    if column.dtype != pl.String:
        raise TypeError("a key holds text in some lines and an object in others")
    return column


def logfmt_pairs(line: str) -> dict[str, str]:
    return {key: _unescaped(text) or bare for key, text, bare in _PAIR.findall(line)}


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False)) if "\\" in text else text
    except ValueError:
        return text.replace('\\"', '"')


def is_logfmt(intake: Intake) -> bool:
    lines = [line for line in intake.head_lines(20) if line.strip()]
    timed = sum(bool(_KEY.match(line) and fields.having(logfmt_pairs(line), fields.TIME)) for line in lines)
    return timed > 0 and timed * 3 >= len(lines)


def logfmt_frames(intake: Intake, wanted: Wanted) -> Iterator[pl.DataFrame]:
    def records(chunk: Chunk) -> Iterator[tuple[int, Any]]:
        lines = chunk.data.decode().split("\n")
        starts = [place for place, line in enumerate(lines) if _KEY.match(line)]
        for number, line in enumerate(lines[: starts[0]] if starts else lines, chunk.line):
            if line.strip() and not line.startswith(_DECORATION):
                intake.lose(number, "is not a line of key=value pairs")
        for start, end in pairwise([*starts, len(lines)]):
            number, line = chunk.line + start, lines[start]
            pairs = logfmt_pairs(line)
            if not pairs or line.replace("\\\\", "").replace('\\"', "").count('"') % 2:
                intake.lose(number, "is not a line of key=value pairs")
                continue
            if trace := [text for text in lines[start + 1 : end] if text.strip() and not text.startswith("```")]:
                pairs["stack_trace"] = "\n".join(trace)
            if not any(fields.plain(key) in fields.MESSAGE for key in pairs):
                pairs["message"] = " ".join(f"{key}={value}" for key, value in pairs.items() if not wanted(key))
            yield number, pairs

    return (frame for chunk in intake.chunks() if (frame := frame_of(intake, records(chunk), wanted)).height)
