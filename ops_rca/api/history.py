"""Look back at recorded runs. None of this needs a source or a model."""

import tempfile
from contextlib import AbstractContextManager
from datetime import UTC
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ops_rca.agent.journal import Feedback, Journal, JournalStore
from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.format import Entry
from ops_rca.agent.journal.reader import reading
from ops_rca.agent.journal.replay import ReplayWorld
from ops_rca.agent.run import Recorder, Run
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.approvals import pending_approvals, resume
from ops_rca.api.recorded_runs import RunName, domain_of, language_for, open_run, recorded_mechanisms
from ops_rca.config import load_settings
from ops_rca.model.audience import Language, addressing, audience
from ops_rca.model.report import Report
from ops_rca.render.explain import render_explanation, render_query, render_why_not
from ops_rca_connectors.errors import InputError

__all__ = [
    "Entry",
    "Replay",
    "explain",
    "history",
    "pending_approvals",
    "postmortem",
    "replay",
    "resume",
    "stored_report",
]


class Replay(BaseModel):
    report: Report
    differences: list[str]  # fields in which it departs from the recorded report, as when the engine has changed
    recorded_verdict: str
    unanswered: int  # queries that the journal has no reading for
    older_engine: bool = False  # if so, `report` is the stored one


def history(
    settings: LoopSettings | None = None, *, entity: str | None = None, mechanism: str | None = None
) -> list[Entry]:
    """Newest first. The filters are globs, and match the symptom's entity, the causes found and the true cause."""
    entries = []
    for journal in JournalStore((settings or load_settings()).data_dir).journals():
        entry = Entry(**dict(journal.header), feedback=_feedback(journal))
        causes = [*entry.causes, *([entry.feedback.cause] if entry.feedback and entry.feedback.cause else [])]
        if _fits(entity, [entry.entity, *(one.entity for one in causes)]) and _fits(
            mechanism, [one.mechanism for one in causes]
        ):
            entries.append(entry)
    return entries


def stored_report(run: RunName, settings: LoopSettings | None = None) -> Report | None:
    """The report of a finished or paused run with exactly this id."""
    try:
        folder = run if isinstance(run, Path) else JournalStore((settings or load_settings()).data_dir).folder_of(run)
        return Journal.open(folder).report
    except InputError:
        return None


def explain(
    run: RunName, settings: LoopSettings | None = None, *, why_not: str | None = None, query: int | None = None
) -> str:
    journal = open_run(run, settings)
    with _addressing(journal, settings), reading(journal.folder / files.EVENTS):
        journal = _retold(journal, settings)
        parts = [render_why_not(journal, why_not, recorded_mechanisms(journal))] if why_not else []
        parts += [render_query(journal, query)] if query is not None else []
        return "\n".join(parts) or render_explanation(journal)


def postmortem(run: RunName, settings: LoopSettings | None = None) -> str:
    from ops_rca.render.postmortem import render_postmortem

    journal = open_run(run, settings)
    with _addressing(journal, settings):
        return render_postmortem(_retold(journal, settings).report, journal.header, journal.feedback)


def replay(run: RunName, settings: LoopSettings | None = None) -> Replay:
    """Run today's engine on the recorded readings, rulings, clock and model replies.

    An older engine asked other queries, so the report of its run is given as it was stored.
    """
    journal = open_run(run, settings)
    recorded = journal.report
    if _is_of_older_engine(journal):
        return Replay(
            report=recorded, differences=[], recorded_verdict=recorded.verdict, unanswered=0, older_engine=True
        )
    if journal.header.status == "paused":
        raise InputError(f"run {journal.header.run_id} waits for approval; `ops-rca approve` or `deny` it first")
    report, unanswered = _replayed(journal, settings, recorded.language, Recorder())
    now, then = (one.model_dump(mode="json", exclude={"times"}) for one in (report, recorded))
    differences = [name for name in now if now[name] != then[name]]
    if (language := language_for(recorded, settings)) != recorded.language:
        report, _ = _replayed(journal, settings, language, Recorder())
    return Replay(report=report, differences=differences, recorded_verdict=recorded.verdict, unanswered=unanswered)


def _replayed(
    journal: Journal, settings: LoopSettings | None, language: Language, recorder: Recorder
) -> tuple[Report, int]:
    from ops_rca.agent.machine import drive

    world = ReplayWorld(journal)
    with tempfile.TemporaryDirectory() as scratch, addressing(language, UTC):
        domain = domain_of(journal, Path(scratch), settings or LoopSettings())
        with reading(journal.folder / files.SETUP):
            first = domain.state_type.model_validate(journal.setup.state)
        report = drive(Run(domain, world, recorder), first)[0].report
    assert report, "a replay never pauses"
    return report, world.unanswered


def _is_of_older_engine(journal: Journal) -> bool:
    return journal.header.engine < files.ENGINE and journal.report.incident is not None


def _addressing(journal: Journal, settings: LoopSettings | None) -> AbstractContextManager[None]:
    report = journal.report if journal.header.status in ("finished", "paused") else None
    return addressing(language_for(report, settings), settings.zone if settings else UTC)


class _Decisions(Recorder):
    def __init__(self) -> None:
        self.made: list[dict[str, Any]] = []

    def event(self, kind: str, **fields: Any) -> None:
        self.made += [fields] * (kind == "decision")


def _retold(journal: Journal, settings: LoopSettings | None) -> Journal:
    """In the audience's language, which takes a replay. A run that would now end otherwise stays as it is."""
    if journal.header.status != "finished" or journal.report.language == audience().language:
        return journal
    if _is_of_older_engine(journal) or journal.setup.recipe is None:
        return journal
    decisions = _Decisions()
    report, _ = _replayed(journal, settings, audience().language, decisions)
    if _answer(report) != _answer(journal.report):
        return journal
    retold = Journal(journal.folder, journal.header)
    retold.report = report
    if len(recorded := retold.events_of("decision")) == len(decisions.made):
        for event, decision in zip(recorded, decisions.made, strict=True):
            event.update(decision)
    return retold


def _answer(report: Report) -> object:
    return report.verdict, [(one.entity, one.mechanism, one.status) for one in report.candidates]


def _feedback(journal: Journal) -> Feedback | None:
    try:
        return journal.feedback
    except InputError:
        return None  # one damaged file must not hide the whole history


def _fits(pattern: str | None, names: list[str | None]) -> bool:
    return not pattern or any(name == pattern or fnmatchcase(name.lower(), pattern.lower()) for name in names if name)
