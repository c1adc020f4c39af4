"""Write a journal as the run goes. A disk that fails costs the journal, never the diagnosis."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.format import Cause, Header, Setup, replacing, write_text
from ops_rca.agent.journal.packing import pack
from ops_rca.agent.run import Recorder
from ops_rca.model.report import Report
from ops_rca_connectors.reading import Reading


class JournalWriter(Recorder):
    def __init__(self, folder: Path, header: Header, events: Sequence[dict[str, Any]] = ()) -> None:
        self.folder, self.header = folder, header
        self.trouble: str | None = None
        self._lines = [json.dumps(event, ensure_ascii=False) for event in events]
        self._round = max((event["round"] for event in events), default=0)

    @classmethod
    def start(cls, folder: Path, header: Header, setup: Setup) -> "JournalWriter":
        writer = cls(folder, header)
        writer.event("start", format=header.format, version=header.version, run_id=header.run_id, title=header.title)
        with writer._writing():
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.rmtree(folder, ignore_errors=True)  # an earlier attempt at the same job
            (folder / files.READINGS).mkdir(parents=True)
            write_text(folder / files.SETUP, json.dumps(setup.model_dump(), ensure_ascii=False))
        writer._set(status="running")
        return writer

    def begin_round(self, number: int) -> None:
        self._round = number

    def event(self, kind: str, **fields: Any) -> None:
        event = {"type": kind, "at": round(time.time(), 3), "round": self._round, **fields}
        self._lines.append(json.dumps(event, ensure_ascii=False))

    def readings(self, readings: Sequence[Reading]) -> None:
        for one in readings:
            size = sum(map(len, (one.entities, one.series, one.lines, one.counts, one.changes, one.edges)))
            gaps = [gap.model_dump(exclude={"window"}) for gap in one.gaps]
            self.event("reading", key=one.query.key, source=one.source, status=one.status, size=size, gaps=gaps)
        if readings and not self.trouble:
            with self._writing(), replacing(self.folder / files.READINGS / f"{self._round:04}.zip") as file:
                pack(readings, file)

    def flush(self) -> None:
        self._write(files.EVENTS, "\n".join(self._lines) + "\n")

    def pause(self, report: Report, calls: list[dict[str, Any]]) -> None:
        self.event("pause", calls=calls)
        self._close(report, "paused")
        self._write(files.PENDING, json.dumps(calls))

    def answer(self, approved: bool, by: str) -> None:
        self.event("answer", approved=approved, by=by)
        self._set(status="running")

    def finish(self, report: Report) -> None:
        self.event("end", verdict=report.verdict, headline=report.headline)
        self._close(report, "finished")
        with self._writing():
            for path in self.folder.glob(f"{files.CHECKPOINT}*"):
                path.unlink()

    def fail(self, message: str) -> None:
        self.event("error", message=message)
        self._set(status="failed")

    def _close(self, report: Report, status: str) -> None:
        # Not pydantic's JSON, which turns an infinite ratio into a null that the report's own type rejects.
        self._write(files.REPORT, json.dumps(report.model_dump(), default=to_jsonable_python, ensure_ascii=False))
        named = report.root_causes or (report.candidates[:1] if report.verdict == "suspected" else [])
        causes = [Cause(entity=one.entity, mechanism=one.mechanism) for one in named]
        self._set(status=status, verdict=report.verdict, causes=causes)

    def _set(self, **fields: Any) -> None:
        """The header is written last, so its status never promises more than the folder holds."""
        self.header = self.header.model_copy(update=fields)
        self.flush()
        self._write(files.HEADER, self.header.model_dump_json())

    def _write(self, name: str, text: str) -> None:
        if not self.trouble:
            with self._writing():
                write_text(self.folder / name, text)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.trouble = self.trouble or f"cannot write to {self.folder.parent}: {error.strerror or error}"
