"""Keep text from telemetry and users inert on a terminal."""

import re

_ESCAPE_SEQUENCE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b\]|\x9d)[^\x07\x1b]{0,2000}(?:\x07|\x1b\\)")


def plain(text: str) -> str:
    """One line, without escape sequences, control characters or direction overrides."""
    return "".join(char if char.isprintable() else " " for char in _ESCAPE_SEQUENCE.sub("", text))
