import csv
import gzip
import json
from datetime import datetime

import pytest

from ops_rca.evaluation import targets
from ops_rca.evaluation.expect import Cause, Expectation
from ops_rca.evaluation.runner import anonymous_copy
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.reading import Edge
from ops_rca_scenarios.perturb import KINDS, Perturbation, perturb

START = 1_780_000_000
EDGES = [("worker", "db"), ("job", "db"), ("api", "db"), ("web", "api"), ("worker", "queue")]
EXPECTED = Expectation(verdict=["confirmed"], causes=[Cause(entity=["worker"], mechanism=["retry_storm"])])


@pytest.fixture
def bundle(tmp_path):
    incident = {"title": "late", "start": "2026-05-28T21:26:40Z", "end": "2026-05-28T21:36:40Z", "entity": "job"}
    (tmp_path / "incident.json").write_text(json.dumps(incident))
    (tmp_path / "topology.json").write_text(json.dumps({"edges": [{"from": a, "to": b} for a, b in EDGES]}))
    rows = [
        f"{START + minute * 60},{entity},{metric},{minute}\n"
        for minute in range(70)
        for entity, metric in (("worker", "retries_total"), ("db", "pg_settings_max_connections"))
    ]
    (tmp_path / "metrics.csv.gz").write_bytes(gzip.compress(f"timestamp,entity,metric,value\n{''.join(rows)}".encode()))
    lines = [{"timestamp": "2026-05-28T21:00:00Z", "entity": each, "message": "你好"} for each in ("worker", "db")]
    (tmp_path / "logs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path


def samples(folder, entity):
    with (folder / "metrics.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["entity"] == entity]
    return [(float(row["timestamp"]) - START, float(row["value"])) for row in rows]


def lines(folder, entity):
    records = map(json.loads, (folder / "logs.jsonl").read_text(encoding="utf-8").splitlines())
    return [record for record in records if record["entity"] == entity]


def test_stale_series_repeat_their_last_value(bundle):
    perturb(bundle, Perturbation("stale", "worker"))
    assert [value for _, value in samples(bundle, "worker")] == [*range(45), *[44] * 25]
    assert samples(bundle, "db")[-1] == (69 * 60, 69)


@pytest.mark.parametrize(("kind", "seconds"), [("skew_early", -300), ("skew_late", 300)])
def test_a_skewed_clock_moves_one_entity(bundle, kind, seconds):
    perturb(bundle, Perturbation(kind, "db"))
    moved, kept = (datetime.fromisoformat(lines(bundle, entity)[0]["timestamp"]) for entity in ("db", "worker"))
    assert (moved - kept).total_seconds() == seconds
    assert (samples(bundle, "db")[0], samples(bundle, "worker")[0]) == ((seconds, 0), (0, 0))


def test_a_conflict_speaks_the_entitys_language(bundle):
    perturb(bundle, Perturbation("conflict", "db"))
    assert {line["message"] for line in lines(bundle, "db")} == {"你好", "FATAL:  sorry, too many clients already"}


def test_cuts_remove_only_their_target(bundle):
    perturb(bundle, Perturbation("cut_cause", "worker"))
    perturb(bundle, Perturbation("cut_logs", "db"))
    perturb(bundle, Perturbation("cut_edge", "db", "job"))
    assert samples(bundle, "worker") == lines(bundle, "worker") == lines(bundle, "db") == []
    assert len(samples(bundle, "db")) == 70
    edges = json.loads((bundle / "topology.json").read_text())["edges"]
    assert [(edge["from"], edge["to"]) for edge in edges] == [edge for edge in EDGES if edge != ("job", "db")]


def test_targets_are_the_cause_the_busiest_hop_and_the_busiest_link(bundle):
    chosen = targets.choose(bundle, EXPECTED)
    assert set(chosen) == set(KINDS)
    assert chosen["stale"].entity == chosen["cut_cause"].entity == "worker"
    assert chosen["conflict"].entity == chosen["skew_early"].entity == chosen["cut_hop"].entity == "db"
    assert chosen["cut_edge"] == Perturbation("cut_edge", "worker", "db")


def test_a_false_link_alarm_is_put_on_a_healthy_link_of_the_path():
    edges = [Edge(source=a, target=b, source_port=f"to-{b}", target_port=f"to-{a}") for a, b in ("ab", "bc", "cd")]
    expected = Expectation(verdict=["confirmed"], causes=[Cause(entity=["d"])])
    assert targets.aim(expected, edges[::-1], "a")["conflict"] == Perturbation("conflict", "c", port="to-b")


@pytest.mark.parametrize("kind", KINDS)
def test_the_original_is_untouched_and_only_a_hidden_cause_forbids_confirming(bundle, kind):
    before = {path.name: path.read_bytes() for path in bundle.iterdir()}
    with anonymous_copy(bundle) as copy:
        relaxed = targets.apply(copy, EXPECTED, targets.choose(bundle, EXPECTED)[kind])
        assert {path.name: path.read_bytes() for path in copy.iterdir()} != before
    assert {path.name: path.read_bytes() for path in bundle.iterdir()} == before
    assert "unknown" in relaxed.verdict
    assert ("confirmed" in relaxed.verdict) == (kind != "cut_cause")


def test_unusual_timestamps_get_a_clear_error(bundle):
    (bundle / "logs.jsonl").write_text('{"timestamp": "28 May", "entity": "db", "message": "x"}\n')
    with pytest.raises(InputError, match="ISO 8601"):
        targets.apply(bundle, EXPECTED, Perturbation("skew_early", "db"))
