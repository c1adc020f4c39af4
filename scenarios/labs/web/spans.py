"""Keep the spans that the services exported."""

import json
from pathlib import Path


def keep_spans(exported: Path, to: Path) -> None:
    """A service that is killed while it writes leaves a torn line. A collector would never have got that batch."""
    with exported.open("rb") as lines, to.open("wb") as output:
        output.writelines(line for line in lines if _is_whole(line))


def _is_whole(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
