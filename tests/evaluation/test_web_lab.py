"""The parts of the web lab that need no server."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from ops_rca.evaluation.web_lab import Result, describe, given_flags, totals
from ops_rca_scenarios.labs.processes import LabError
from ops_rca_scenarios.labs.web import host, shipper
from ops_rca_scenarios.labs.web.load import Visit, harm
from ops_rca_scenarios.labs.web.plan import CASES
from ops_rca_scenarios.labs.web.spans import keep_spans
from ops_rca_scenarios.labs.web.stack import edited
from ops_rca_scenarios.labs.web.truth import Harm, Window

CLEAN, HARMED = Harm(requests=100, failed=0, slow=0), Harm(requests=100, failed=20, slow=0)


def window(culprits=("orders",), before=CLEAN, during=None):
    now = datetime.now(UTC)
    times = {"injected": now, "start": now, "end": now}
    met = {"before": before, "during": during or (HARMED if culprits else CLEAN)}
    return Window(name="one", fault="a fault", culprits=list(culprits), quote=None, entity="nginx", **times, **met)


@pytest.mark.parametrize(
    ("line", "verdict", "causes", "is_right", "is_wrongly_confirmed"),
    [
        ("Confirmed: a crash at orders", "confirmed", ("orders",), True, False),
        ("Suspected: Orders is down", "suspected", (), True, False),
        ("Suspected: redis, on /v1/orders and /orders", "suspected", (), False, False),
        ("Suspected: orders-db", "suspected", (), False, False),
        ("Confirmed: redis, which orders calls", "confirmed", ("redis",), False, True),
        ("Confirmed: orders and redis", "confirmed", ("orders", "redis"), False, True),
        ("No incident at orders", "no_incident", (), False, False),
        ("no report: orders is unknown", None, (), False, False),
    ],
)
def test_marking_a_fault(line, verdict, causes, is_right, is_wrongly_confirmed):
    result = Result(window(), 1, line, verdict, causes)
    assert (result.is_right, result.confirmed_wrongly) == (is_right, is_wrongly_confirmed)


def test_totals_meet_the_aims_only_together():
    found = Result(window(), 2, "Confirmed: orders", "confirmed", ("orders",))
    missed = Result(window(), 3, "Unknown", "unknown")
    quiet = Result(window(()), 1, "No incident", "no_incident")
    summary, passed = totals([*[found] * 6, missed, quiet])
    assert passed
    assert [line[30:] for line in summary.splitlines()] == ["6 of 7", "6 of 7", "0 of 8", "1 of 1", "3.0 s"]
    for spoiler in (
        missed,
        Result(window(()), 1, "Suspected: orders", "suspected"),
        Result(window(), 11, "Suspected: orders", "suspected"),
        Result(window(during=CLEAN), 1, "Confirmed: redis", "confirmed", ("redis",)),
    ):
        assert not totals([*[found] * 6, missed, quiet, spoiler])[1]


@pytest.mark.parametrize("unproven", [window(during=CLEAN), window(before=HARMED), window((), during=HARMED)])
def test_a_window_that_visitors_do_not_bear_out_is_not_counted(unproven):
    result = Result(unproven, 1, "Unknown", "unknown")
    summary, passed = totals([result])
    assert "not counted" in describe(result) and summary.endswith("Windows not counted           1") and not passed


def test_harm_is_failures_and_slow_answers_in_the_window():
    met = [(0, 500, 0), (1, 200, 0.1), (2, 404, 0.1), (3, 502, 3), (4, 0, 8), (5, 200, 2), (6, 500, 0)]
    visits = [Visit(began, "/", status, seconds) for began, status, seconds in met]
    assert harm(visits, 1, 6) == Harm(requests=5, failed=2, slow=1)


def test_every_bad_release_still_applies_to_the_source():
    options = [getattr(case.inject, "keywords", {}) for case in CASES.values()]
    releases = [(one["service"], one["edits"]) for one in options if "edits" in one]
    assert releases
    for service, edits in releases:
        compile(source := edited(service, edits), service, "exec")
        assert source != edited(service, [])


def test_a_file_is_given_by_its_whole_path_and_only_if_recorded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert given_flags(Path(), []) == []
    with pytest.raises(LabError, match=r"has no spans\.jsonl; record again"):
        given_flags(Path(), ["traces"])
    (spans := tmp_path / "spans.jsonl").touch()
    (topology := tmp_path / "topology.json").touch()
    assert given_flags(Path(), ["traces", "topology", "traces"]) == [
        "--traces",
        str(spans),
        "--topology",
        str(topology),
    ]


def test_the_topology_uses_the_names_in_the_telemetry():
    edges = json.loads((host.CONFIG / "topology.json").read_text())["edges"]
    jobs = {job["job_name"] for job in yaml.safe_load((host.CONFIG / "prometheus.yml").read_text())["scrape_configs"]}
    programs = jobs - {"node", "process", "blackbox"}
    assert {edge[end] for edge in edges for end in ("from", "to")} == programs | {host.NAME, host.SITE, host.PROVIDER}


def test_a_torn_batch_of_spans_is_left_out(tmp_path):
    whole = '{"resourceSpans":[]}\n'
    (tmp_path / "exported").write_text(f"{whole}{whole[:9]}{whole}{whole}{whole[:9]}")
    keep_spans(tmp_path / "exported", tmp_path / "kept")
    assert (tmp_path / "kept").read_text() == whole * 2


def test_the_manual_lists_the_windows():
    table = (Path(__file__).parents[2] / "docs/lab.md").read_text().partition("`--fault` |\n")[2].partition("\n\n")[0]
    assert sorted(table.split("`")[1::2]) == sorted(CASES)


def test_a_traceback_is_one_event_and_half_a_line_waits(tmp_path):
    traceback = "2026-01-02 03:04:05,678 ERROR [shop.orders] Exception\nTraceback:\n  File 'x'\nKeyError: 'coupon'"
    (log := tmp_path / "orders.log").write_text(f"{traceback}\n[2026-01-02 03:04:06 +0000] [7] [INFO] Boot")
    source = shipper.Input(log, "orders")
    assert [(one["service"]["name"], one["message"]) for one in source.read()] == [("orders", traceback)]
    with log.open("a") as file:
        file.write("ing\n")
    assert [one["message"] for one in source.read()] == ["[2026-01-02 03:04:06 +0000] [7] [INFO] Booting"]


def test_a_request_is_parsed_and_keeps_its_line_only_as_the_original(tmp_path):
    line = '198.51.100.10 - - [02/Jan/2026:03:04:05 +0000] "GET /search?q=rug HTTP/1.1" 502 28 "-" "Mozilla/5.0"'
    (tmp_path / "nginx").mkdir()
    (tmp_path / "nginx/access.log").write_text(f"{line}\n")
    [document] = shipper.inputs(tmp_path)[0].read()
    assert (document["@timestamp"], document["event"]["original"]) == ("2026-01-02T03:04:05.000+00:00", line)
    assert (document["http"]["response"]["status_code"], document["url"]["path"]) == (502, "/search")
    assert "message" not in document


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("web retry-storm", "runs alone"),
        ("--fault killed", "Only --seconds applies"),
        ("web --record-only", "needs --out"),
        ("web --from . --out new", "records nothing"),
        ("web --from .", "not a finished recording"),
        ("web --record-only --out new --fault kiled", "no fault is called 'kiled'; choose from killed, "),
        ("web --record-only --out ..", "not an empty folder"),
    ],
)
def test_bad_input_is_one_clear_message(arguments, message, tmp_path):
    command = [Path(sys.executable).with_name("ops-rca"), "lab", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and message in done.stderr
    assert not any(tmp_path.iterdir())
