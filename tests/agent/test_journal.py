import json
import os
import time

import numpy as np
import pytest

from ops_rca.agent.journal import Journal, JournalStore, Recipe
from ops_rca.agent.journal.format import replacing
from ops_rca.agent.journal.packing import pack, unpack
from ops_rca.agent.settings import LoopSettings
from ops_rca.api import history, running
from ops_rca.model.incident import Statement
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Series
from ops_rca_connectors.reading import Reading, TimeSeries
from tests.support.toy import INCIDENT, WINDOW, Source, ToyDomain


@pytest.fixture
def settings(tmp_path):
    return LoopSettings(data_dir=tmp_path)


@pytest.fixture(autouse=True)
def rebuilt_without_a_model(monkeypatch):
    monkeypatch.setattr(running, "build_domain", lambda options, *_: ToyDomain(options["model"] and pytest.fail))


def record(settings, run_id="r1", connectors=None, model=None, incident=INCIDENT, **options):
    recipe = Recipe(module="running", options={"model": bool(model)})
    connectors = connectors or [Source(), Source("logs", "logs")]
    return running.investigate(
        incident, connectors, settings, run_id=run_id, domain=ToyDomain(model), recipe=recipe, **options
    )


def test_every_step_is_recorded(settings):
    report = record(settings)
    journal = JournalStore(settings.data_dir).find("last")
    nodes = [event["node"] for event in journal.events_of("transition")]
    assert nodes == ["scope", *["plan", "guard", "probe", "judge", "hypothesize", "challenge"] * 3, "report"]
    keys = [[event["key"] for event in journal.events_of(kind)] for kind in ("query", "ruling", "reading")]
    assert keys == [list(journal.readings)] * 3
    assert [event["decision"] for event in journal.events_of("decision")] == ["lead", "stop"]
    assert journal.report == report


@pytest.mark.parametrize("limits", [{}, {"budget": {"queries": 3}}, {"guard": {"deny_entities": ["db"]}}])
def test_replay_gives_the_same_report_without_sources_model_or_the_old_settings(settings, limits):
    report = record(LoopSettings(data_dir=settings.data_dir, **limits), model=lambda request: "look at the disks")
    replay = history.replay("r1", settings)
    assert (replay.report, replay.differences, replay.unanswered) == (report, [], 0)
    assert "look at the disks" in replay.report.notes


def test_replay_really_runs_the_engine_and_says_where_it_now_differs(settings, monkeypatch):
    record(settings)
    monkeypatch.setattr(ToyDomain, "hypothesize", lambda self, state, readings: {"leader": "cache"})
    replay = history.replay("r1", settings)
    assert "headline" in replay.differences and replay.unanswered == 1


def test_no_secret_reaches_the_model_the_report_or_the_journal(settings):
    sent = []
    incident = INCIDENT.model_copy(
        update={"title": "jane@example.com cannot log in", "statements": (Statement(text="I set password=hunter2"),)}
    )
    report = record(
        settings,
        connectors=[Source(), Source("logs", "logs", message="bad password=hunter2")],
        model=lambda request: sent.append(request) or "ask jane@example.com",
        incident=incident,
        locations={"prometheus": "http://jane:hunter2@prometheus"},
    )
    journal = JournalStore(settings.data_dir).find("r1")
    everything = [json.dumps(sent), report.model_dump_json(), str(journal.readings)]
    everything += [path.read_text() for path in journal.folder.glob("*.json*")]
    assert sent and not any("jane" in text or "hunter2" in text for text in everything)
    assert journal.events_of("call")[0]["request"] == sent[0]


def test_arrays_come_back_exactly_and_shared_times_are_stored_once(tmp_path):
    times, noise = np.arange(400.0), np.random.default_rng(0).random((700, 400))
    noise[0, :3] = np.nan, np.inf, -np.inf
    series = tuple(TimeSeries(entity="e", metric="m", times=times.copy(), values=row) for row in noise)
    with replacing(tmp_path / "r.zip") as file:
        pack(
            [Reading(query=Series(window=WINDOW, entities=("e",)), source="s", status="complete", series=series)], file
        )
    (back,) = unpack(tmp_path / "r.zip")
    np.testing.assert_array_equal([one.values for one in back.series], noise)
    np.testing.assert_array_equal(back.series[-1].times, times)
    assert (tmp_path / "r.zip").stat().st_size < 1.05 * noise.nbytes


def test_a_write_that_breaks_off_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"ne")
        raise KeyboardInterrupt
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


def test_an_unwritable_data_folder_is_a_note(tmp_path):
    (tmp_path / "file").touch()
    report = record(LoopSettings(data_dir=tmp_path / "file" / "data"))
    assert report.candidates and "not in the journal" in report.notes[-1]


def test_a_run_that_fails_keeps_what_it_had_and_can_be_run_again(settings):
    def bad_file(query):
        raise InputError("logs.jsonl line 3 is not JSON")

    with pytest.raises(InputError):
        record(settings, connectors=[Source(), Source("logs", "logs", before=bad_file)])
    explanation = history.explain("r1", settings)
    assert "It failed: logs.jsonl line 3" in explanation and "lead (db)" in explanation
    assert history.stored_report("r1", settings) is None
    assert record(settings) == history.stored_report("r1", settings)


@pytest.mark.parametrize(
    ("retention", "left"),
    [({"keep_runs": 2}, "abd"), ({"keep_days": 2.5}, "abd"), ({"keep_megabytes": 1e-6}, "ad")],
)
def test_retention_spares_the_newest_run_and_those_with_feedback(settings, retention, left):
    runs = settings.data_dir / "runs"
    for name in "dcb":
        record(settings, name)
    (runs / "d" / "feedback.json").write_text("{}")
    for age, name in enumerate("bcd", 2):
        os.utime(runs / name, (time.time() - age * 86_400,) * 2)
    record(LoopSettings(data_dir=settings.data_dir, journal=retention), "a")
    assert "".join(sorted(path.name for path in runs.iterdir())) == left


def test_a_title_that_is_not_valid_unicode_is_still_recorded(settings):
    record(settings, incident=INCIDENT.model_copy(update={"title": "caf\udce9 is slow"}))
    assert history.history(settings)[0].title == "caf? is slow"


def test_a_journal_can_be_switched_off(tmp_path):
    record(LoopSettings(data_dir=tmp_path, journal={"enabled": False}))
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("name", ["run.json", "setup.json", "events.jsonl", "report.json", "readings/0002.zip"])
def test_a_damaged_file_is_named(settings, name):
    record(settings)
    path = settings.data_dir / "runs" / "r1" / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{name}.* is damaged"):
        history.replay("r1", settings)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": "ops-rca-journal", "version": 2}')
    with pytest.raises(InputError, match="version 2; upgrade"):
        Journal.open(tmp_path)


def test_runs_are_found_by_part_of_their_id_and_ids_are_no_paths(settings):
    for name in ("job-ab", "job-cd"):
        record(settings, name)
    store = JournalStore(settings.data_dir)
    assert store.find("ab").header.run_id == "job-ab"
    for name, message in (("job", "fits 2 runs"), ("zz", "no run zz"), ("../runs/job-ab", "not a run id")):
        with pytest.raises(InputError, match=message):
            store.find(name)


def test_a_recipe_cannot_write_outside_its_folder(tmp_path):
    with pytest.raises(InputError, match="outside"):
        Recipe(module="running", files={"../x": ""}).unpack(tmp_path / "scratch")


def test_a_plug_in_waits_for_approval_and_runs_once(tmp_path):
    settings = LoopSettings(data_dir=tmp_path, guard={"tools": {"restart": {}}})
    metrics, tool = Source(), Source("restart", "logs", message="done")
    interim = record(settings, connectors=[metrics, tool], can_ask=True)
    assert interim.candidates[0].entity == "db" and "Waiting for approval" in interim.unknowns[0].summary
    assert [call.call for call in history.pending_approvals("r1", settings)] == ["restart on db"] and not tool.asked

    report = history.resume("r1", True, "kim", settings, [metrics, tool])
    assert report.notes == ["restart on db answered (quoted, not checked): done"]
    with pytest.raises(InputError, match="kim has answered"):
        history.resume("r1", True, "lee", settings, [metrics, tool])
    assert (len(tool.asked), len(metrics.asked)) == (1, 4)
    assert history.replay("r1", settings).report == report


def test_approval_covers_only_the_command_that_was_shown(tmp_path):
    shown, swapped = (
        LoopSettings(data_dir=tmp_path, guard={"tools": {"probe": {"command": command}}})
        for command in (["true"], ["touch", str(tmp_path / "ran")])
    )
    record(shown, can_ask=True)
    report = history.resume("r1", True, "kim", swapped, [])
    assert "declaration changed" in report.unknowns[-1].summary and not (tmp_path / "ran").exists()
