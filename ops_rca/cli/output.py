"""Results go to standard output and nothing else does; progress goes to standard error."""

import codecs
import contextlib
import enum
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.render.safe import plain

if TYPE_CHECKING:
    from pydantic import BaseModel

    from ops_rca.model.report import Report

MAX_WIDTH = 120
# For a terminal whose encoding lacks the report's bars and arrows.
_ASCII = dict(zip("▁▂▃▄▅▆▇█·–—•✓✔✗✘×≈µ─│├└“”‘’", "_.-=+*##.--*++xxx~u-|+`\"\"''", strict=True)) | {
    "→": "->",
    "←": "<-",
    "↔": "<->",
    "…": "...",
    "≥": ">=",
    "≤": "<=",
    "±": "+/-",
}


class Format(enum.StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    html = "html"


class PlainFormat(enum.StrEnum):
    text = "text"
    json = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the report.")]
PlainFormatOption = Annotated[PlainFormat, typer.Option("--format", case_sensitive=False, help="How to print it.")]


def emit(report: "Report", format: str = "text", zone: tzinfo = UTC) -> None:
    """JSON is in UTC, whatever the zone."""
    if format == "json":
        emit_json(report)
    elif format == "markdown":
        from ops_rca.render.markdown import render_markdown

        write(render_markdown(report, zone), utf8=True)
    elif format == "html":
        from ops_rca.render.html import render_html

        write(render_html(report, zone), utf8=True)
    else:
        from ops_rca.render.text import render_text

        write(render_text(report, color=wants_color(), width=width(), zone=zone))


def emit_json(result: "BaseModel") -> None:
    """Escaped to ASCII, so it is the same JSON in every encoding and holds nothing that a terminal acts on."""
    write(json.dumps(json.loads(result.model_dump_json()), indent=2), utf8=True)


def write(text: str, *, utf8: bool = False) -> None:
    """Print in the terminal's encoding, or as UTF-8 for a document. A reader that has left is no error."""
    stream = sys.stdout
    if stream is None:
        return
    encoding = "utf-8" if utf8 else stream.encoding or "utf-8"
    data = (text if text.endswith("\n") else f"{text}\n").encode(encoding, "ops_rca_ascii")
    try:
        stream.flush()
        if hasattr(stream, "buffer"):
            stream.buffer.write(data)
        else:
            stream.write(data.decode(encoding))
        stream.flush()
    except BrokenPipeError:
        _discard(stream.fileno())


def say(message: str) -> None:
    """One inert line on standard error."""
    if sys.stderr is not None:
        try:
            print(plain(message), file=sys.stderr, flush=True)
        except BrokenPipeError:
            _discard(sys.stderr.fileno())


def progress_printer() -> Callable[[str], None]:
    began = time.monotonic()
    return lambda message: say(f"[{time.monotonic() - began:4.1f}s] {message}")


def wants_color() -> bool:
    return _is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, MAX_WIDTH)) if _is_terminal() else 100


def _is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def _discard(descriptor: int) -> None:
    # Otherwise Python meets the closed pipe again when it flushes at exit.
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _to_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_ASCII.get(char) or ascii(char)[1:-1] for char in lacking), error.end


codecs.register_error("ops_rca_ascii", _to_ascii)
