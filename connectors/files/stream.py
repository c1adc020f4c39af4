"""A file's bytes, whatever its compression and encoding, as UTF-8 in chunks of whole lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xopen import xopen

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BLOCK_BYTES = 8 * limits.MIB
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
# chardet is shown a file's start, and later its first words that are not ASCII, which a long log would drown.
_START = re.compile(rb"(?s).{0,128}[^\n]{0,4096}")
_FOREIGN_WORD = re.compile(rb"(?<![!-\xff])[!-~]*+[\x80-\xff][!-\xff]*+")
_TERMINAL_CODES = bytes.maketrans(b"\x07\x08\x1b", b"   ")  # a log's colours are no sign of binary data
_ADVICE = "unpack an archive; for a spreadsheet, save it as CSV; export a journal with `journalctl -o json --file`"


@dataclass(frozen=True)
class Chunk:
    data: bytes
    line: int  # the number of its first line

    @cached_property
    def height(self) -> int:
        """How many whole lines it has."""
        return len(self.ends) if "ends" in vars(self) else self.count(b"\n")

    @cached_property
    def ends(self) -> "NDArray[np.intp]":
        """Where each of them ends."""
        import numpy as np

        return np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n"))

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

    def blocks(self) -> Iterator[bytes]:
        """Decompressed bytes."""
        try:
            # xopen gets the file without its name, so that it goes by the content.
            with self.path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as raw:
                self._check(self.path.stat().st_size, "is")
                file, total = xopen(raw, "rb", threads=0), 0
                while not self.cut_off and (block := self._block(file, total)):
                    self._check(total := total + len(block), "unpacks to")
                    packed = raw.tell() if raw.seekable() else total
                    if total > max(limits.RATIO_FREE_BYTES, packed * limits.COMPRESSION_RATIO):
                        raise InputError(
                            f"{self.path}: unpacks to more than {limits.COMPRESSION_RATIO} times its size, which is "
                            "the limit. If it really is telemetry, unpack it first."
                        )
                    yield block
        except FileNotFoundError:
            raise InputError(f"{self.path}: no such file") from None
        except IsADirectoryError:
            raise InputError(f"{self.path}: is a folder, where a file is expected") from None
        except (InputError, MemoryError):
            raise
        except Exception as error:  # noqa: BLE001 - each decompressor has an error class of its own
            cause = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
            raise InputError(f"{self.path}: cannot be read: {cause}") from None

    def _block(self, file: Any, before: int) -> bytes:
        """The read that meets a cut is lost, so each is at most 3% of what has been read."""
        parts, size = [], 0
        try:
            while part := file.read1(min(max((before + size) // 32, 128), BLOCK_BYTES - size)):
                parts.append(part)
                size += len(part)
            parts.append(file.readline(4096))  # a block of whole lines need not be copied again
        except EOFError:
            self.cut_off = True
        return b"".join(parts)

    def _check(self, size: int, verb: str) -> None:
        if size > self.max_bytes:
            raise InputError(f"{self.path}: {verb} more than {limits.size_text(self.max_bytes)}, which is the limit")


def utf8(name: object, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of valid UTF-8 without a byte-order mark. A stray byte becomes U+FFFD."""
    rest = iter(blocks)
    first = next(rest, b"")
    start, decoder = _START.findall(first[:5000])[0].translate(_TERMINAL_CODES), None
    encoding = "ascii" if start.isascii() and b"\0" not in start else _encoding(name, start)
    for number, block in enumerate(chain([first], rest)):
        is_ascii = block.isascii()
        if encoding == "ascii" and not is_ascii:
            encoding = _encoding(name, b"".join(word[0] + b" " for word in islice(_FOREIGN_WORD.finditer(block), 8)))
        # A block of ASCII is its own UTF-8, unless it ends a character that the block before began.
        if not is_ascii or encoding.startswith(("utf-16", "utf-32")) or (decoder and decoder.getstate()[0]):
            decoder = decoder or codecs.getincrementaldecoder(encoding)("replace")
            block = decoder.decode(block).removeprefix("" if number else "\ufeff").encode()
        yield block


def _encoding(name: object, sample: bytes) -> str:
    import chardet  # only now, since it takes longer to load than most files do

    # chardet rules UTF-8 out for one bad byte, and loggers do cut lines within a character. It is not shown a few such.
    valid = sample.decode(errors="ignore").encode()
    if 4 * (len(sample) - len(valid)) < sum(byte > 127 for byte in valid):
        sample = valid
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if not found:
        raise InputError(f"{name}: is binary data, not text ({_ADVICE})")
    return found


def whole_lines(path: Path, blocks: Iterator[bytes]) -> Iterator[Chunk]:
    """Chunks that end in LF, but for the last one of a file that does not."""
    rest, line, only_cr = b"", 1, None
    for block in blocks:
        if only_cr is None:
            only_cr = b"\n" not in block and b"\r" in block[:-1]
        data = rest + (block.replace(b"\r", b"\n") if only_cr else block)
        if len(data) > limits.LINE_BYTES and data.find(b"\n", 0, limits.LINE_BYTES + 1) < 0:
            limit = limits.size_text(limits.LINE_BYTES)
            raise InputError(f"{path}, line {line}: is longer than {limit}, which is the limit")
        end = data.rfind(b"\n") + 1
        data, rest = data[:end], data[end:]
        chunk = Chunk(data.replace(b"\r\n", b"\n") if b"\r" in data else data, line)
        if data and not data.isspace():
            yield chunk
        line += chunk.height
    if rest.strip():
        yield Chunk(rest.removesuffix(b"\r"), line)
