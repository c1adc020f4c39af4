import gzip
import json
import shutil
import subprocess

import numpy as np
import pytest

from ops_rca_connectors import InputError, Inventory, LogCount, LogPattern, LogSample, Movers, Series, ToolCall, Window
from ops_rca_connectors.files import ReadOptions, open_bundle, open_logs, open_metrics
from ops_rca_connectors.identity import Identity
from tests.connectors import conformance
from tests.connectors.conformance import CHANGES, EDGES, LINES, SERIES, START, WINDOW
from tests.support.exports import ALL_TIME, entities_of, json_lines, log_records, metric_rows, table, write

INCIDENT = {"title": "slow", "start": "2026-03-04T10:00:00Z", "end": "2026-03-04T18:30:00+08:00", "entity": None}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    edges = [{"from": e.source, "to": e.target, "from_port": e.source_port, "to_port": e.target_port} for e in EDGES]
    write(folder / "incident.json", json.dumps(INCIDENT))
    write(folder / "metrics.csv.gz", gzip.compress(table(metric_rows(SERIES)).encode()))
    write(folder / "logs.jsonl.gz", gzip.compress(json_lines(log_records(LINES)).encode()))
    write(folder / "changes.jsonl", json_lines(log_records(CHANGES)))
    write(folder / "topology.json", json.dumps({"edges": edges}))
    return folder


@pytest.fixture(scope="module")
def sources(folder):
    return {connector.kind: connector for connector in open_bundle(folder).connectors}


@pytest.fixture
def connector(request, sources):
    return sources[request.cls.kind]


class TestMetrics(conformance.MetricsConformance):
    pass


class TestLogs(conformance.LogsConformance):
    pass


class TestChanges(conformance.ChangesConformance):
    pass


class TestTopology(conformance.TopologyConformance):
    pass


def test_a_missing_file_is_blind(tmp_path):
    bundle = open_bundle(write(tmp_path / "incident.json", json.dumps(INCIDENT)).parent)
    reading = bundle.connectors[1].read(LogSample(window=WINDOW, entities=("api",)))
    assert (bundle.title, (bundle.end - bundle.start).seconds, bundle.entity) == ("slow", 1800, None)
    assert (reading.status, reading.gaps[0].reason) == ("blind", "the bundle has no logs.jsonl")


def test_span_is_that_of_the_whole_file(sources):
    assert sources["metrics"].read(Inventory(window=Window(start=START, end=START + 60), of="metrics")).span == WINDOW


def test_an_entity_that_is_quiet_in_the_window_is_empty(sources):
    window = Window(start=START + 200, end=START + 900)
    assert sources["logs"].read(LogSample(window=window, entities=("catalog-db",))).status == "empty"
    assert sources["logs"].read(Inventory(window=window, of="logs")).entities == ("catalog", "checkout")


def test_a_query_of_another_kind_fails(sources):
    assert sources["metrics"].read(ToolCall(window=WINDOW, tool="ping")).status == "failed"


def test_a_tight_sample_keeps_the_severe_and_rare(sources):
    lines = sources["logs"].read(LogSample(window=WINDOW, entities=("checkout",), limit=3)).lines
    assert sorted(line.level for line in lines) == ["ERROR", "FATAL", "WARN"]


def test_a_sample_has_the_first_and_last_line_of_each_kind(sources):
    lines = sources["logs"].read(LogSample(window=WINDOW, entities=("checkout",))).lines
    errors = [line.timestamp - START for line in lines if line.level == "ERROR"]
    assert (errors[0], errors[-1], len(errors)) == (2400.25, 3580.25, 5)


@pytest.mark.parametrize(
    ("words", "expected"),
    [(("pool",), 2), (("POOL", "full"), 1), (("eth1",), 1), (("pool_size",), 1), (("a.b",), 1), (("超时",), 1)],
)
def test_words_count_only_when_whole(tmp_path, words, expected):
    messages = ["Pool is full", "(pool) eth10", "spool a.b", "pool_size=3 aXb", "eth1: down", "连接超时了"]
    records = [{"timestamp": START + n, "entity": "api", "message": text} for n, text in enumerate(messages)]
    logs = open_logs(write(tmp_path / "logs.jsonl", json_lines(records)))
    query = LogCount(window=WINDOW, patterns=(LogPattern(entity="api", words=words),), step=3600)
    assert logs.read(query).counts[0].counts.tolist() == [expected]


@pytest.mark.skipif(not shutil.which("zgrep"), reason="needs zgrep")
def test_native_lines_can_be_pasted(folder, sources):
    def lines_from(command):
        assert str(folder) not in command
        return subprocess.run(command, shell=True, cwd=folder, capture_output=True, check=True).stdout.count(b"\n")

    pattern = LogPattern(entity="checkout", level="ERROR", words=("timeout", "payments"))
    (count,) = sources["logs"].read(LogCount(window=WINDOW, patterns=(pattern,), step=60)).counts
    series = sources["metrics"].read(Series(window=WINDOW, entities=("checkout",))).series[-1]
    assert lines_from(count.native) == count.counts.sum() == 60
    assert lines_from(series.native) == len(series.times)


def test_movers_see_a_counter_speed_up_among_noise(tmp_path):
    random, times = np.random.default_rng(0), START + 15 * np.arange(200)
    rows = [["timestamp", "entity", "metric", "value"]]
    for number in range(100):
        rate = np.where((number == 42) & (times > times[150]), 90, 30)
        for metric, values in (("sent", random.poisson(rate).cumsum()), ("load", random.normal(5, 1, 200))):
            rows += [[time, f"s{number}", metric, value] for time, value in zip(times, values, strict=True)]
    metrics = open_metrics(write(tmp_path / "metrics.csv", table(rows)))
    assert metrics.read(Movers(window=ALL_TIME, split=times[150], limit=5)).entities[0] == "s42"


def test_aliases_apply_to_every_file(folder):
    metrics, logs, _, topology = open_bundle(
        folder, ReadOptions(identity=Identity(aliases={"db": ("*-db",)}))
    ).connectors
    assert metrics.read(Series(window=WINDOW, entities=("db",))).status == "complete"
    assert logs.read(LogSample(window=WINDOW, entities=("db",))).status == "complete"
    assert "db" in {edge.target for edge in topology.edges}


def test_a_staging_copy_under_the_same_name_is_kept_apart(tmp_path):
    rows = [["timestamp", "entity", "metric", "value", "namespace"]]
    rows += [[START, entity, "up", 1, namespace] for entity in ("api", "kubelet") for namespace in ("prod", "shop")]
    record = {"timestamp": START, "entity": "api", "namespace": "staging", "message": "x"}
    write(tmp_path / "incident.json", json.dumps(INCIDENT))
    write(tmp_path / "metrics.csv", table([*rows, [START, "api", "up", 0, "staging"]]))
    write(tmp_path / "logs.jsonl", json_lines([record, record | {"namespace": "prod"}]))
    write(tmp_path / "changes.jsonl", json_lines([record]))
    metrics, logs, changes, _ = open_bundle(tmp_path).connectors
    assert entities_of(metrics) == ("api", "kubelet", "staging/api")
    assert entities_of(logs) == ("api", "staging/api")
    assert [change.entity for change in changes.changes] == ["staging/api"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("incident.json", '{"title": "x",\n "start": }', "incident.json, line 2: not valid JSON"),
        ("incident.json", "[]", "line 1: must be an object"),
        ("incident.json", json.dumps({"title": "x"}), "has no `start`"),
        ("incident.json", json.dumps(INCIDENT | {"end": "soon"}, indent=1), "line 4: `end` is 'soon'"),
        ("incident.json", json.dumps(INCIDENT | {"end": "2026-03-04T09:00:00Z"}), "`end` is before `start`"),
        ("incident.json", json.dumps(INCIDENT | {"start": "2026-03-04 09:00"}), "--timezone"),
        ("incident.json", json.dumps(INCIDENT | {"version": 2}), "version 2.*Upgrade ops-rca"),
        ("incident.json.gz", b"", "has both incident.json and incident.json.gz"),
        ("metrics.csv", "", "metrics.csv: is empty"),
        ("metrics.csv", "timestamp,entity,metric\n1772618400,a,b\n", "metrics.csv, line 1: has no `value`"),
        ("metrics.csv", "timestamp,entity,value\n1772618400,a,1\n", "metrics.csv, line 1: has no `metric`"),
        ("metrics.csv", "timestamp,metric,value\n1772618400,a,1\n", "metrics.csv, line 1: has no `entity`"),
        ("metrics.csv", "entity,metric,value\na,b,1\n", "metrics.csv, line 1: has no `timestamp`"),
        ("metrics.csv", "timestamp,entity,metric,value,value\n1772618400,a,b,1,2\n", "two columns named 'value'"),
        ("metrics.csv", "timestamp,entity,metric,value\nnoon,a,b,1\n", "line 2: cannot read the time 'noon'"),
        ("metrics.csv", "timestamp,entity,metric,value\n\n1772618400,a,b,x\n", "line 3: cannot read the value 'x'"),
        ("metrics.csv.gz", b"\x1f\x8b\x08\0" + b"\xff" * 40, "metrics.csv.gz: cannot be read: .* damaged"),
        ("metrics.csv", bytes(range(8)) * 100, "is binary data"),
        ("metrics.csv", b"PK\x03\x04\x14\0\0\0", "save it as CSV"),
        ("logs.jsonl", '{"timestamp": 1772618400, "entity": "a"}\n', "logs.jsonl, line 1: has no `message`"),
        ("logs.jsonl", '{"timestamp": 1772618400, "message": "a"}\n', "logs.jsonl, line 1: has no `entity`"),
        ("logs.jsonl", '\n{"a": oops}\n{"b": oops}\n', "logs.jsonl, line 2: not valid JSON"),
        ("logs.jsonl", "hello\nworld\n", "logs.jsonl, line 1: no time is found"),
        ("changes.jsonl", '{"entity": "a", "summary": "b"}\n', "changes.jsonl, line 1: has no `timestamp`"),
        ("topology.json", '{"edges": [\n{"from": "a", "to": "b"},\n]}', "topology.json, line 3: not valid JSON"),
        ("topology.json", '{"edges": [{"from": "a", "to": "b"}, {"from": "a"}]}', "edge 2: has no name in `to`"),
        ("topology.json", '{"edges": 3}', "has no list of `edges`"),
        ("topology.json", '{"nodes": ["a", "b"]}', "has no list of `edges`"),
        ("capture.json", '{"version": 7}', "Upgrade ops-rca"),
        ("capture.json", '{"version": 1, "answers": [1]}', "capture.json: answers.0"),
    ],
)
def test_a_malformed_file_is_named_with_line_and_cause(tmp_path, name, content, message):
    write(tmp_path / "incident.json", json.dumps(INCIDENT))
    write(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        open_bundle(tmp_path)


def test_a_folder_without_an_incident_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"incident\.json: no such file"):
        open_bundle(tmp_path)
    with pytest.raises(InputError, match="is no bundle folder"):
        open_bundle(tmp_path / "absent")
