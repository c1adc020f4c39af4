"""Open a journal. Each file is read when it is first needed."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.format import Feedback, Header, Setup
from ops_rca.agent.journal.packing import unpack
from ops_rca.model.report import Report
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.reading import Reading

# The fields that readers rely on. Events of other types are kept as they are.
_EVENT_FIELDS = {
    "query": {"key", "query", "purpose", "expected", "reason"},
    "ruling": {"key", "outcome", "reason"},
    "reading": {"key", "source", "status", "size", "gaps"},
    "decision": {"node", "decision", "reason", "entity"},
    "call": {"call", "request", "reply"},
    "clock": {"seconds", "spent_budget"},
    "error": {"message"},
}


class Journal:
    def __init__(self, folder: Path, header: Header) -> None:
        self.folder, self.header = folder, header

    @classmethod
    def open(cls, folder: Path) -> "Journal":
        with reading(folder / files.HEADER) as path:
            raw = json.loads(path.read_bytes())
            if raw["format"] != files.FORMAT:
                raise ValueError("it is not an ops-rca journal")
            if int(raw["version"]) > files.VERSION:
                raise InputError(f"{folder} is a journal of version {raw['version']}; upgrade ops-rca to read it")
            return cls(folder, Header.model_validate(raw))

    @cached_property
    def setup(self) -> Setup:
        with reading(self.folder / files.SETUP) as path:
            return Setup.model_validate(json.loads(path.read_bytes()))

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        events = []
        with reading(self.folder / files.EVENTS) as path:
            if not (lines := path.read_bytes().splitlines()):
                raise ValueError("it is empty")
        for number, line in enumerate(lines, 1):
            with reading(path, f" line {number}"):
                if line.strip():
                    event = json.loads(line)
                    if lacking := {"at", "round", *_EVENT_FIELDS.get(event["type"], ())} - event.keys():
                        raise KeyError(min(lacking))
                    events.append(event)
        return events

    def events_of(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["type"] == kind]

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """Keyed by query, in the order planned."""
        found: dict[str, Reading] = {}
        for number in dict.fromkeys(event["round"] for event in self.events_of("reading")):
            with reading(self.folder / files.READINGS / f"{number:04}.zip") as path:
                found.update((one.query.key, one) for one in unpack(path))
        return found

    @cached_property
    def report(self) -> Report:
        if self.header.status not in ("finished", "paused"):
            errors = self.events_of("error")
            why = f"it failed: {errors[-1]['message']}" if errors else "it is still running, or was interrupted"
            raise InputError(f"run {self.header.run_id} has no report; {why}")
        with reading(self.folder / files.REPORT) as path:
            return Report.model_validate(json.loads(path.read_bytes()))

    @property
    def feedback(self) -> Feedback | None:
        with reading(self.folder / files.FEEDBACK) as path:
            return Feedback.model_validate_json(path.read_bytes()) if path.exists() else None


@contextmanager
def reading(path: Path, place: str = "") -> Iterator[Path]:
    """Turn whatever a missing or damaged file raises into one message."""
    try:
        yield path
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}{place} is damaged: {f'{where}: ' if where else ''}{first['msg']}") from None
    except KeyError as error:
        raise InputError(f"{path}{place} is damaged: it lacks {error}") from None
    except (ValueError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}{place} is damaged: {error}") from None
