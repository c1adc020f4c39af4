"""The files of a journal. This is a stored format: add fields freely, and raise the version for anything else."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from ops_rca.model.report import Verdict
from ops_rca_connectors.errors import InputError

FORMAT = "ops-rca-journal"
VERSION = 1
ENGINE = 2  # raised when the reasoning about incidents is replaced, so that it would ask other queries

# A run is the folder runs/<id>. Files are replaced whole after each probe and round, so a crash leaves it readable.
HEADER = "run.json"
SETUP = "setup.json"
# An event a line, each with `type`, `at` and `round`. The types are start, query, ruling, reading, clock, decision,
# call, transition, pause, answer, error and end. A transition names the changed fields; replay rebuilds their values.
EVENTS = "events.jsonl"
REPORT = "report.json"
READINGS = "readings"  # a folder with a zip for each round; see `packing`
FEEDBACK = "feedback.json"
# These two exist only while a run waits for approval, and may not survive an upgrade.
PENDING = "pending.json"
CHECKPOINT = "checkpoint.sqlite"


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Cause(Stored):
    entity: str
    mechanism: str | None = None


class Header(Stored):
    """What `history` lists. It is small, so that a thousand can be read at once."""

    format: str = FORMAT
    version: int = VERSION
    engine: int = 1
    run_id: str
    started: AwareDatetime
    title: str = ""
    entity: str | None = None
    sources: list[str] = []
    status: Literal["running", "paused", "finished", "failed"] = "running"
    verdict: Verdict | None = None
    causes: list[Cause] = []  # confirmed or suspected


class Recipe(Stored):
    """How to build the domain again: `ops_rca.api.<module>.build_domain(options, scratch, settings)`."""

    module: str = Field(pattern=r"^[a-z_]+$")
    options: dict[str, Any] = {}
    files: dict[str, str] = {}  # written under `scratch` first

    def unpack(self, scratch: Path) -> None:
        for name, text in self.files.items():
            path = (scratch / name).resolve()
            if scratch.resolve() not in path.parents:
                raise InputError(f"the journal names a file outside its own folder: {name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


class Setup(Stored):
    """What the run started from."""

    state: dict[str, Any]
    recipe: Recipe | None = None
    tools: dict[str, dict[str, Any]] = {}
    locations: dict[str, Any] = {}  # where the sources are; never their credentials


class Feedback(Stored):
    at: AwareDatetime
    cause: Cause | None  # None if nothing was wrong
    note: str = ""
    scenario: str | None = None


class Entry(Header):
    """A line of the history."""

    feedback: Feedback | None = None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner can read. A reader sees the old content or the new, never a part."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
