"""Record what really caused an incident, and keep the run's data as a regression scenario."""

import shutil
import tempfile
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from ops_rca.agent.journal import Feedback, Journal
from ops_rca.agent.journal import format as files
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.recorded_runs import RunName, open_run, recorded_mechanisms
from ops_rca.config import load_settings
from ops_rca.report.phrases import phrase
from ops_rca_connectors import files as bundles
from ops_rca_connectors.errors import InputError

EXPECTATION = "expect.yaml"


class Recorded(BaseModel):
    feedback: Feedback
    agrees: bool  # whether the run had said the same
    notes: list[str]


def feedback(
    run: RunName,
    settings: LoopSettings | None = None,
    *,
    entity: str | None,
    mechanism: str | None = None,
    note: str = "",
    folder: Path | None = None,
) -> Recorded:
    """An `entity` of None says that nothing was wrong. Feedback on the same run again replaces the earlier."""
    settings = settings or load_settings()
    journal = open_run(run, settings)
    if journal.report.incident is None:
        raise InputError(f"run {journal.header.run_id} is about an agent run; label those for `ops-rca trace-train`")
    mechanism = "_".join((mechanism or "").lower().replace("-", " ").split()) or None
    cause = None if entity is None else files.Cause(entity=entity.strip(), mechanism=mechanism)
    if cause and not cause.entity:
        raise InputError("the entity at fault needs a name")
    note = Redactor.of(settings).text(note)
    expectation, notes = _expectation(journal, cause)
    folder = (folder or _own_folder(journal, settings)).absolute()
    record = Feedback(at=datetime.now(UTC), cause=cause, note=note, scenario=str(folder))
    description = note or f"From run {journal.header.run_id}."
    try:
        _write_scenario(journal, folder, {"version": 1, "description": description, **expectation})
        files.write_text(journal.folder / files.FEEDBACK, record.model_dump_json())
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from None
    return Recorded(feedback=record, agrees=_agrees(journal, cause), notes=[phrase(note) for note in notes])


def withdraw(run: RunName, settings: LoopSettings) -> None:
    """Take a run's feedback back, with its scenario unless that is in a folder of the user's choosing."""
    journal = open_run(run, settings)
    folder = _own_folder(journal, settings).absolute()
    try:
        if journal.feedback and journal.feedback.scenario == str(folder) and folder.exists():
            shutil.rmtree(folder)
        (journal.folder / files.FEEDBACK).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot remove {error.filename or folder}: {error.strerror}") from None


def _own_folder(journal: Journal, settings: LoopSettings) -> Path:
    return settings.data_dir.expanduser() / "scenarios" / journal.header.run_id


def _expectation(journal: Journal, cause: files.Cause | None) -> tuple[dict[str, Any], list[str]]:
    """Ask of the scenario only what its data can show: a test that can never pass gets switched off."""
    if cause is None:
        return {"verdict": ["no_incident"]}, []
    blamed = [one.entity for one in journal.header.causes]
    expectation: dict[str, Any] = {"verdict": ["confirmed", "suspected"], "causes": [{"entity": cause.entity}]}
    if cause.entity not in blamed and blamed:
        expectation["must_not_blame"] = list(dict.fromkeys(blamed))
    elif len(set(blamed)) > 1:  # independent faults, of which the feedback disputes none
        expectation["causes"] += [{"entity": name} for name in dict.fromkeys(blamed) if name != cause.entity]
    if cause.entity in blamed and journal.header.verdict == "confirmed":
        expectation["verdict"] = ["confirmed"]
    notes = []
    readings = journal.readings.values()
    held = {one.entity for r in readings for one in r.series} | {one.entity for r in readings for one in r.lines}
    if cause.entity not in held and cause.entity not in blamed:
        expectation["verdict"].append("unknown")
        known = held | {name for reading in readings for name in reading.entities}
        similar = [] if cause.entity in known else get_close_matches(cause.entity, sorted(known), n=1)
        notes.append(
            f"The run read no data of {cause.entity}, so the scenario also accepts an unknown cause. "
            + (f"Did you mean {similar[0]}?" if similar else "`ops-rca capture` saves more while the sources have it.")
        )
    if cause.mechanism in recorded_mechanisms(journal):
        expectation["causes"][0]["mechanism"] = cause.mechanism
    elif cause.mechanism:
        notes.append(f"The catalogue has no mechanism {cause.mechanism}, so the scenario checks only the entity.")
    return expectation, notes


def _write_scenario(journal: Journal, folder: Path, expectation: dict[str, Any]) -> None:
    text = yaml.safe_dump(expectation, sort_keys=False, allow_unicode=True, default_flow_style=None)
    earlier = journal.feedback
    if earlier and earlier.scenario == str(folder) and (folder / EXPECTATION).exists():
        files.write_text(folder / EXPECTATION, text)
        return
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty: choose another folder")
    incident = journal.report.incident
    assert incident
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch) / "scenario"
        bundles.write_bundle(
            draft, incident.title, incident.start, incident.end, incident.entity, journal.readings.values()
        )
        (draft / EXPECTATION).write_text(text, encoding="utf-8")
        if folder.exists():  # it may be somebody's working directory, so it is filled and not replaced
            shutil.copytree(draft, folder, dirs_exist_ok=True)
        else:
            draft.rename(folder)


def _agrees(journal: Journal, cause: files.Cause | None) -> bool:
    if cause is None:
        return journal.header.verdict == "no_incident"
    return any(one.entity == cause.entity and cause.mechanism in (None, one.mechanism) for one in journal.header.causes)
