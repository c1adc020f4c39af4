"""A file's bytes, whatever its compression and encoding, as UTF-8 in chunks of whole lines."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from connectors.errors import InputError
from connectors.files import limits

BLOCK_BYTES = 8 * limits.MIB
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


class Stream:
    """Reads a file once. Afterwards `cut_off` tells whether its compressed data ended early."""

    def __init__(self, path: Path, max_bytes: int | None = None) -> None:
        self.path = path
        self.max_bytes = max_bytes or limits.FILE_BYTES
        self.cut_off = False

    def blocks(self) -> Iterator[bytes]:
        """Decompressed bytes."""
        try:
            with self.path.open("rb") as file:
                size = self.path.stat().st_size
                if size > self.max_bytes:
                    raise self._too_large("is")
                yield from self._limited(_decompressed(file, file.peek(6)), size)
        except FileNotFoundError:
            raise InputError(f"{self.path}: no such file") from None
        except IsADirectoryError:
            raise InputError(f"{self.path}: is a folder, where a file is expected") from None
        except (OSError, zlib.error, lzma.LZMAError) as error:
            cause = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
            raise InputError(f"{self.path}: cannot be read: {cause}") from None

    def _limited(self, file: BufferedIOBase, size: int) -> Iterator[bytes]:
        total = 0
        while block := self._next_block(file):
            total += len(block)
            if total > self.max_bytes:
                raise self._too_large("unpacks to")
            if size and total > max(limits.RATIO_FREE_BYTES, size * limits.COMPRESSION_RATIO):
                raise InputError(
                    f"{self.path}: unpacks to more than {limits.COMPRESSION_RATIO} times its size, which is the limit. "
                    "If it really is telemetry, unpack it first."
                )
            yield block

    def _next_block(self, file: BufferedIOBase) -> bytes:
        # read1, because read() would throw away what it had unpacked when the data ends early.
        parts, missing = [], BLOCK_BYTES
        try:
            while missing > 0 and not self.cut_off and (part := file.read1(missing)):
                parts.append(part)
                missing -= len(part)
        except EOFError:
            self.cut_off = True
        return b"".join(parts)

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
        if not encoding and first.count(b"\0", 0, 4096) > len(first[:4096]) // 50 + 1:
            raise InputError(f"{self.path}: is binary data, not text")
        decoder = None
        for number, block in enumerate(chain([first], blocks)):
            # ASCII is the same in every unmarked encoding, so the choice waits for the first byte that is not.
            if not decoder and (encoding or not block.isascii()):
                decoder = codecs.getincrementaldecoder(encoding or _guessed_encoding(block))("replace")
            if decoder:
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
            limit = limits.size_text(limits.LINE_BYTES)
            raise InputError(f"{path}, line {line}: is longer than {limit}, which is the limit")
        if first_end < 0:
            rest += block
            continue
        end = block.rfind(b"\n") + 1
        data, rest = b"".join((rest, memoryview(block)[:end])), block[end:]
        yield Chunk(data.replace(b"\r\n", b"\n") if b"\r" in data else data, line)
        line += data.count(b"\n")
    if rest.strip():
        yield Chunk(rest.removesuffix(b"\r"), line)


def _decompressed(file: BufferedIOBase, magic: bytes) -> BufferedIOBase:
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if magic.startswith(b"BZh") and magic[4:6] == b"1A":
        return bz2.BZ2File(file)
    if magic.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(file)  # type: ignore[arg-type]
    return file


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
    broken = text.count("\ufffd") - block.count("\ufffd".encode())
    if broken * 4 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    text = codecs.getincrementaldecoder("gb18030")("replace").decode(block)
    plain = len(text.encode("ascii", "ignore"))
    common = (len(text.encode("gb2312", "ignore")) - plain) // 2
    return "gb18030" if common >= 0.7 * (len(text) - plain) else "cp1252"
