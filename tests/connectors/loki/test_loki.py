"""The connector against a stand-in, and its LogQL against Loki's own parser."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.templates import templates_in
from ops_rca_connectors import Inventory, LogCount, LogPattern, LogSample, Neighbours, Window
from ops_rca_connectors.files import open_logs
from ops_rca_connectors.log_queries import counting
from ops_rca_connectors.topology.connector import DerivedTopology
from tests.connectors import conformance
from tests.connectors.conformance import HOSTILE, START, WINDOW
from tests.support.loki import LAYOUTS, entry, loki, loki_at
from tests.support.needs import missing
from tests.support.proxies import serving

LOGCLI = Path(os.environ.get("OPS_RCA_TEST_LOGCLI", "/var/cache/ops-rca/logcli")) / "bin" / "logcli"
ENTRIES = [entry(line.model_dump()) for line in conformance.LINES]
HEARTBEAT = [({"app": "clock"}, START + at, "tick", {}) for at in range(0, 3601, 5)]
CHECKOUT = LogSample(window=WINDOW, entities=("checkout",))
EVERYBODY = Inventory(window=WINDOW, of="logs")


def counted(source, *patterns, window=WINDOW, step=600):
    return source.read(LogCount(window=window, patterns=patterns, step=step))


def totals(source, entities):
    counts = counted(source, *(LogPattern(entity=name) for name in entities)).counts
    return {count.pattern.entity: count.counts.sum() for count in counts}


def template_totals(source, entity):
    """As a diagnosis counts: by the patterns that it makes of a sample."""
    templates = templates_in(source.read(LogSample(window=WINDOW, entities=(entity,))).lines, Roles.load([]))
    counts = counted(source, *(one.pattern for one in templates)).counts
    return {one.lines[0].message: count.counts.sum() for one, count in zip(templates, counts, strict=True)}


class TestLoki(conformance.LogsConformance):
    @pytest.fixture(scope="class", params=LAYOUTS)
    @staticmethod
    def server(request):
        with loki([entry(line.model_dump(), request.param) for line in conformance.LINES]) as server:
            yield server

    @pytest.fixture
    def connector(self, server):
        return loki_at(server.url)

    def test_the_native_query_gives_the_lines_that_were_counted(self, connector):
        (count,) = self.count(connector, LogPattern(entity="checkout", words=("timeout",), level="ERROR")).counts
        form = {"query": count.native, "start": int(WINDOW.start), "end": int(WINDOW.end), "limit": 1000}
        streams = connector.http.json("GET", "/loki/api/v1/query_range", params=form)["data"]["result"]
        assert sum(len(stream["values"]) for stream in streams) == count.counts.sum() == 60

    def test_the_query_in_evidence_counts_the_lines_since_a_moment(self, connector):
        patterns = LogPattern(entity="checkout", level="ERROR"), LogPattern(entity="checkout", level="INFO")
        errors, others = self.count(connector, *patterns).counts
        # An entity whose streams need two selectors has two lines.
        both = errors.model_copy(update={"native": f"{errors.native}\n{others.native}"})
        since = Window(start=errors.first + 0.001, end=WINDOW.end)
        logged = [one.level for one in conformance.LINES if one.entity == "checkout" and one.timestamp > errors.first]
        for count, lines in ((errors, logged.count("ERROR")), (both, logged.count("ERROR") + logged.count("INFO"))):
            form = {"query": counting(count, since)[0], "time": int(WINDOW.end)}
            (row,) = connector.http.json("GET", "/loki/api/v1/query", params=form)["data"]["result"]
            assert float(row["value"][1]) == lines > 0


@pytest.mark.parametrize(
    ("start", "length", "step"),
    [(0, 100, 10), (7, 93, 7), (0.25, 50.5, 0.75), (13, 30, 600), (10, 0, 5), (0, 120, 0.01), (3, 20, 10)],
)
def test_counts_equal_those_of_a_file_on_any_grid(start, length, step, tmp_path):
    lines = [{"timestamp": START + at, "entity": "a", "message": "tick"} for at in np.arange(0, 130, 0.25).tolist()]
    (tmp_path / "logs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    grid = {"window": Window(start=START + start, end=START + start + length), "step": step}
    with loki(list(map(entry, lines))) as server:
        (ours,) = counted(loki_at(server.url), LogPattern(entity="a"), **grid).counts
    (theirs,) = counted(open_logs(tmp_path / "logs.jsonl"), LogPattern(entity="a"), **grid).counts
    assert (ours.first, ours.last, ours.counts.sum()) == (theirs.first, theirs.last, theirs.counts.sum())
    # A hundredth is no binary fraction, so the file's lines may fall just short of their step.
    assert step == 0.01 or ours.counts.tolist() == theirs.counts.tolist()


@pytest.mark.parametrize("max_entries", [5000, 50])
def test_rare_lines_in_the_middle_of_a_flood_are_sampled(max_entries):
    flood = '10.0.0.{n} - - "GET /cart HTTP/1.1" {status} 12'
    lines = [("INFO", at / 2, flood.format(n=at % 9, status=200)) for at in range(7200)]
    lines += [("INFO", at + 0.1, f"retry {at} done") for at in range(3600)]
    rare = [
        ("INFO", 1000.2, "configuration reloaded"),
        ("ERROR", 1100.2, "retry 7 done"),
        ("INFO", 1200.2, flood.format(n=1, status=502)),
    ]
    entries = [({"app": "checkout", "level": level}, START + at, text, {}) for level, at, text in lines + rare]
    with loki(entries, max_entries=max_entries) as server:
        reading = loki_at(server.url).read(CHECKOUT)
    assert {(level, text) for level, _, text in rare} <= {(line.level, line.message) for line in reading.lines}
    assert reading.lines[0].timestamp == START and reading.status == "complete"
    assert len(server.seen) < 20


def test_a_trace_id_is_read_from_metadata_or_json():
    lines = [
        ("paid", {"trace_id": "a1"}),
        (json.dumps({"msg": "sent", "traceID": "b2"}), {}),
        ("idle", {"trace_id": "pw=x"}),
    ]
    entries = [({"app": "checkout"}, START + at, *line) for at, line in enumerate(lines)]
    with loki(entries + HEARTBEAT) as server:
        found = loki_at(server.url).read(CHECKOUT).lines
    assert {line.message: line.trace_id for line in found} == {"paid": "a1", "sent": "b2", "idle": None}


def test_exceptions_and_requests_in_metadata_and_json_are_read_and_counted():
    trace = {"exception_type": "KeyError", "exception_message": "no such coupon", "severity_text": "ERROR"}
    request = {"method": "GET", "path": "/cart", "status": 502, "duration_ms": 250, "level": "warn"}
    lines = [
        *[("order failed", trace)] * 3,
        *[("order failed", trace | {"exception_type": "OSError", "exception_message": "disk is full"})] * 2,
        *[(json.dumps(request), {})] * 4,
        *[(json.dumps(request | {"status": 200}), {})] * 5,
        *[(json.dumps({"msg": "level", "@l.x": 1}), {})] * 6,
        *[("{not json", {})] * 7,
    ]
    entries = [({"app": "checkout"}, START + at, *line) for at, line in enumerate(lines)]
    with loki(entries + HEARTBEAT) as server:
        found = template_totals(loki_at(server.url), "checkout")
    assert found.pop('{"method": "GET", "path": "/cart", "status": 200, "duration": 0.25}') == 5 + 4
    assert found == {
        "order failed: KeyError: no such coupon": 3,
        "order failed: OSError: disk is full": 2,
        '{"method": "GET", "path": "/cart", "status": 502, "duration": 0.25}': 4,
        "level": 6,
        "{not json": 7,
    }


def test_each_stream_belongs_to_one_entity():
    streams = [
        {"app": "orders", "namespace": "prod", "host": "web-1"},
        {"app": "orders", "namespace": "staging", "host": "web-1"},
        {"pod": "orders-7f9c6d5b8-x2b4k", "namespace": "prod"},
        {"job": "varlogs", "service_name": "varlogs", "host": "web-1"},
        {"service_name": "unknown_service", "container_name": "/redis-1"},
    ]
    entries = [(labels, START + at, "up", {}) for size, labels in enumerate(streams) for at in range(2**size)]
    with loki(entries) as server:
        source = loki_at(server.url)
        assert totals(source, source.read(EVERYBODY).entities) == {
            "orders": 1 + 4,
            "staging/orders": 2,
            "web-1": 8,
            "redis": 16,
        }
        assert totals(loki_at(server.url, match={"namespace": "staging"}), ["orders"]) == {"orders": 2}


def test_an_unusual_label_is_asked_for():
    with loki([({"unit_of_work": "checkout"}, *rest) for _, *rest in ENTRIES]) as server:
        assert "set entity_label (found: unit_of_work)" in loki_at(server.url).read(EVERYBODY).gaps[0].reason
        assert loki_at(server.url, entity_label="unit_of_work").read(EVERYBODY).entities == ("checkout",)


ODD = [HOSTILE, "a`b\\", "{{.app}}", "a|b", "订单\t二", "a.*"]


def odd_queries():
    entries = [({"app": name, "level": name}, START + at, f"saw {name} here", {}) for at, name in enumerate(ODD)]
    with loki(entries + HEARTBEAT) as server:
        patterns = [LogPattern(entity=name, words=(word,), level=word) for name in ODD for word in ODD]
        return counted(loki_at(server.url), *patterns), server.queries


def test_label_values_and_words_stay_text():
    reading, _ = odd_queries()
    assert [count.counts.sum() for count in reading.counts] == np.eye(len(ODD)).ravel().tolist()


def test_tenants_and_logins():
    with loki({"shop": ENTRIES, "other": HEARTBEAT}) as server:
        assert "check the credentials and the tenant" in loki_at(server.url).read(EVERYBODY).gaps[0].reason
        assert loki_at(server.url, tenant="wrong").read(EVERYBODY).status == "blind"
        assert loki_at(server.url, tenant="other").read(EVERYBODY).entities == ("clock",)
        both = loki_at(server.url, tenant="shop|other", username="1234", password="secret")
        assert totals(both, ["catalog", "clock"]) == {"catalog": 60, "clock": len(HEARTBEAT)}
    assert server.seen[-1].headers["authorization"] == "Basic MTIzNDpzZWNyZXQ="


def test_a_limit_or_a_warning_is_no_proof_of_silence():
    with loki(ENTRIES, warnings=["returning partial results"]) as server:
        assert counted(loki_at(server.url), LogPattern(entity="catalog")).status == "partial"
    with loki(ENTRIES, max_series=0) as server:
        reading = counted(loki_at(server.url), LogPattern(entity="catalog"))
    assert reading.status == "failed" and "maximum of series" in reading.gaps[0].reason


def test_logs_that_stop_everywhere_are_late_and_not_silent():
    with loki([one for one in ENTRIES if one[1] < START + 3000]) as server:
        reading = counted(loki_at(server.url), LogPattern(entity="checkout"))
    assert reading.is_complete("checkout", Window(start=START, end=START + 2900))
    assert "late or were lost" in reading.gaps_for("checkout")[0].reason


@pytest.mark.parametrize("answer", [(200, {"status": "success", "data": 7}), (200, []), (200, b"<html>"), (500, b"no")])
def test_another_server_fails_with_a_reason(answer):
    with serving(lambda _: answer) as front:
        assert loki_at(front.url).read(CHECKOUT).status == "failed"


def test_edges_are_derived_from_names_addresses_and_fields():
    lines = [
        ("stock", 1, "listening on 10.0.0.7:8000"),
        *(("web", at, f"calling cart for order {at}") for at in range(1000, 3000)),
        ("web", 500, "connect to 10.0.0.7:8000 failed"),
        ("web", 400, "GET http://search/q took 3 s"),
        ("cart", 5, "the search is over"),
        ("search", 5, "ready"),
        ("edge", 9, json.dumps({"status": 200, "path": "/", "upstream_addr": "web:80"})),
    ]
    with loki([({"app": name}, START + at, text, {}) for name, at, text in lines]) as server:
        edges = DerivedTopology.of([loki_at(server.url)]).read(Neighbours(window=WINDOW)).edges
    assert {(edge.source, edge.target) for edge in edges} == {
        ("edge", "web"),
        ("web", "cart"),
        ("web", "search"),
        ("web", "stock"),
    }


class TestWithLokisOwnEngine:
    @pytest.fixture(scope="class")
    @staticmethod
    def asked():
        if not LOGCLI.exists():
            missing(f"{LOGCLI} is not installed; run .ci/install-servers")
        entries = [entry(line.model_dump(), "json") for line in conformance.LINES]
        with loki(entries) as server:
            source = loki_at(server.url)
            templates = templates_in(source.read(CHECKOUT).lines, Roles.load([]))
            counts = counted(source, *(one.pattern for one in templates)).counts
            DerivedTopology.of([source]).read(Neighbours(window=WINDOW))
        return server.queries, counts, [line for labels, _, line, _ in entries if "checkout" in labels["pod"]]

    def test_every_query_parses(self, asked):
        count = asked[1][0]
        shown = [
            counting(count.model_copy(update={"native": "\n".join([count.native] * n)}), WINDOW)[0] for n in (1, 2)
        ]
        for query in dict.fromkeys([*asked[0], *shown, *odd_queries()[1]]):
            done = subprocess.run([LOGCLI, "fmt"], input=query, text=True, capture_output=True, check=False)
            assert done.returncode == 0, (query, done.stderr)

    def test_a_pipeline_leaves_the_lines_that_the_stand_in_counted(self, asked):
        _, counts, lines = asked
        for count in counts:
            query = '{source="logcli"}' + count.native.partition("}")[2]
            command = [LOGCLI, "--stdin", "query", "--quiet", "--limit=0", "--output=jsonl", query]
            found = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True, check=True)
            assert len(found.stdout.splitlines()) == count.counts.sum(), count.native
