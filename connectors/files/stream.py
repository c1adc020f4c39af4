"""A file's bytes, whatever its compression and encoding, as UTF-8 in chunks of whole lines."""

import bz2
import codecs
import lzma
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits

try:
    from isal import isal_zlib as inflate  # about twice as fast, where it has a wheel
except ImportError:
    import zlib as inflate  # type: ignore[no-redef]

BLOCK_BYTES = 8 * limits.MIB
PACKED_BYTES = 128 * limits.KIB  # the least that is read at once
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a spreadsheet; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it with `zstd -d`",
    b"LPKSHHRH": "a binary journal; export it with `journalctl -o json --file`",
}


@dataclass(frozen=True)
class Chunk:
    data: bytes
    line: int  # the number of its first line

    @cached_property
    def height(self) -> int:
        """How many whole lines it has."""
        return self.count(b"\n")

    def count(self, byte: bytes) -> int:
        """Several times quicker than bytes.count, and other threads run meanwhile."""
        import numpy as np

        codes, step = np.frombuffer(self.data, np.uint8), 2 * limits.MIB  # in pieces, since fresh memory is slow
        return sum(int(np.count_nonzero(codes[at : at + step] == ord(byte))) for at in range(0, len(codes), step))


class Stream:
    """Reads a file once. Afterwards `cut_off` tells whether its compressed data ended early."""

    def __init__(self, path: Path, max_bytes: int | None = None) -> None:
        self.path = path
        self.max_bytes = max_bytes or limits.FILE_BYTES
        self.cut_off = False
        self._packed = self._last_read = 0  # compressed bytes

    def blocks(self) -> Iterator[bytes]:
        """Decompressed bytes."""
        try:
            with self.path.open("rb") as file:
                size = self.path.stat().st_size
                if size > self.max_bytes:
                    raise self._too_large("is")
                yield from self._limited(self._unpacked(file))
        except FileNotFoundError:
            raise InputError(f"{self.path}: no such file") from None
        except IsADirectoryError:
            raise InputError(f"{self.path}: is a folder, where a file is expected") from None
        except (OSError, EOFError, inflate.error, lzma.LZMAError) as error:  # type: ignore[misc]
            cause = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
            raise InputError(f"{self.path}: cannot be read: {cause}") from None

    def _unpacked(self, file: BufferedReader) -> Iterator[bytes]:
        magic = file.peek(6)
        if magic.startswith(b"\x1f\x8b"):
            return self._members(file, lambda: inflate.decompressobj(wbits=31))
        if magic.startswith(b"BZh") and magic[4:6] == b"1A":
            return self._members(file, bz2.BZ2Decompressor)
        if magic.startswith(b"\xfd7zXZ\0"):
            return self._members(file, lambda: lzma.LZMADecompressor(memlimit=limits.GIB // 4))
        return iter(lambda: file.read(BLOCK_BYTES), b"")

    def _members(self, file: BufferedReader, start: Callable[[], Any]) -> Iterator[bytes]:
        """gzip.open would do, but it works in small steps that hold up other threads, and drops what precedes a cut."""
        packed = b""
        while packed := (packed or self._read_packed(file)).lstrip(b"\0"):
            unpacker = start()
            while not unpacker.eof:
                part = unpacker.decompress(packed, BLOCK_BYTES)
                packed = getattr(unpacker, "unconsumed_tail", b"")
                if part:
                    yield part
                elif not packed and not unpacker.eof and not (packed := self._read_packed(file)):
                    self.cut_off = True
                    return
            packed = unpacker.unused_data

    def _read_packed(self, file: BufferedReader) -> bytes:
        """Small reads at first, so that a bomb shows early; then larger ones, which hold up other threads less."""
        packed = file.read(min(max(PACKED_BYTES, self._packed // 8), 8 * PACKED_BYTES))
        self._packed, self._last_read = self._packed + len(packed), len(packed)
        return packed

    def _limited(self, parts: Iterator[bytes]) -> Iterator[bytes]:
        """Blocks of about even size. What looks like a bomb is held back, so that no time is spent on parsing it."""
        total, waiting = 0, 0
        held: list[bytes] = []
        for part in parts:
            held.append(part)
            total, waiting = total + len(part), waiting + len(part)
            if total > self.max_bytes:
                raise self._too_large("unpacks to")
            used = self._packed or total
            if total > max(limits.RATIO_FREE_BYTES, used * limits.COMPRESSION_RATIO):
                raise InputError(
                    f"{self.path}: unpacks to more than {limits.COMPRESSION_RATIO} times its size, which is the limit. "
                    "If it really is telemetry, unpack it first."
                )
            # The last read may be far from unpacked.
            is_suspect = (
                waiting <= 2 * limits.RATIO_FREE_BYTES and total > (used - self._last_read) * limits.COMPRESSION_RATIO
            )
            if waiting >= BLOCK_BYTES and not is_suspect:
                # A block of whole lines need not be copied again.
                end = part.rfind(b"\n", len(part) // 2) + 1 or len(part)
                yield from _regrouped([*held[:-1], memoryview(part)[:end]])
                held, waiting = [part[end:]], len(part) - end
        yield from _regrouped(held)

    def _too_large(self, verb: str) -> InputError:
        return InputError(f"{self.path}: {verb} more than {limits.size_text(self.max_bytes)}, which is the limit")

    def utf8(self, blocks: Iterator[bytes] | None = None) -> Iterator[bytes]:
        """Blocks of valid UTF-8 without a byte-order mark."""
        blocks = blocks or self.blocks()
        first = next(blocks, b"")
        for magic, what in _NOT_TEXT.items():
            if first.startswith(magic):
                raise InputError(f"{self.path}: is {what}")
        encoding = _marked_encoding(first)
        if not encoding and first.count(b"\0", 0, 4096) > len(first[:4096]) // 10:
            raise InputError(f"{self.path}: is binary data, not text")
        decoder = None
        for number, block in enumerate(chain([first], blocks)):
            # ASCII is the same in every unmarked encoding, so the choice waits for the first byte that is not.
            ends_a_character = decoder is not None and bool(decoder.getstate()[0])
            if encoding or ends_a_character or not block.isascii():
                decoder = decoder or codecs.getincrementaldecoder(encoding or _guessed_encoding(block))("replace")
                text = decoder.decode(block)
                block = (text if number else text.removeprefix("\ufeff")).encode()
            yield block


def whole_lines(path: Path, blocks: Iterator[bytes]) -> Iterator[Chunk]:
    """Chunks that end in LF, but for the last one of a file that does not."""
    rest, line, only_cr = b"", 1, None
    for block in blocks:
        if only_cr is None:
            only_cr = b"\n" not in block and b"\r" in block[:-1]
        if only_cr:
            block = block.replace(b"\r", b"\n")
        first_end = block.find(b"\n")
        if len(rest) + (len(block) if first_end < 0 else first_end) > limits.LINE_BYTES:
            raise _too_long(path, line)
        if first_end < 0:
            rest += block
            continue
        end = block.rfind(b"\n") + 1
        data, rest = b"".join((rest, memoryview(block)[:end])) if rest else block[:end], block[end:]
        # Any line over the limit covers one of these places.
        for place in range(limits.LINE_BYTES, len(data), limits.LINE_BYTES):
            if data.find(b"\n", place) - (start := data.rfind(b"\n", 0, place) + 1) > limits.LINE_BYTES:
                raise _too_long(path, line + data.count(b"\n", 0, start))
        chunk = Chunk(data.replace(b"\r\n", b"\n") if b"\r" in data else data, line)
        yield chunk
        line += chunk.height
    if rest.strip():
        yield Chunk(rest.removesuffix(b"\r"), line)


def _too_long(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: is longer than {limits.size_text(limits.LINE_BYTES)}, which is the limit")


def _regrouped(parts: Sequence[bytes | memoryview]) -> Iterator[bytes]:
    group: list[bytes | memoryview] = []
    size = 0
    for part in parts:
        group.append(part)
        if (size := size + len(part)) >= BLOCK_BYTES:
            yield b"".join(group)
            group, size = [], 0
    if size:
        yield b"".join(group)


def _marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark names, or that UTF-16's zero bytes give away."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:4096:2], start[1:4096:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 3 and letters.count(0) <= len(letters) / 20:
            return encoding
    return None


def _guessed_encoding(block: bytes) -> str:
    """UTF-8 if most of it is; else GB18030 if that yields common Chinese characters; else Windows-1252."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    if "\ufffd" not in text:
        return "utf-8"
    broken = text.count("\ufffd") - block.count("\ufffd".encode())
    if broken * 4 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    text = codecs.getincrementaldecoder("gb18030")("replace").decode(block)
    plain = len(text.encode("ascii", "ignore"))
    common = (len(text.encode("gb2312", "ignore")) - plain) // 2
    return "gb18030" if common >= 0.7 * (len(text) - plain) else "cp1252"
