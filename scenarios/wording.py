"""Log lines and configuration text in each dialect."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def phrasebook(package: str) -> dict[str, dict[str, str]]:
    """The package's `wording.yaml`: for each event, its text in each dialect."""
    text = files(package).joinpath("wording.yaml").read_text(encoding="utf-8")
    book: dict[str, dict[str, str]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return book
