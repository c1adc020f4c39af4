"""The logs that people have: real shippers' mappings, exceptions in fields, and access records."""

import json

import pytest
import requests

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.templates import templates_in
from ops_rca_connectors import Inventory, LogCount, LogPattern, LogSample, Window, files
from ops_rca_connectors.elastic import sample
from tests.support import servers
from tests.support.live import logs_at
from tests.support.proxies import forward, serving
from tests.support.shippers import MAPPINGS, STORED, shipped

pytestmark = pytest.mark.xdist_group("live")

START = 1_700_000_000
WINDOW = Window(start=START, end=START + 600)


def raised(kind, text, frames=3):
    stack = "".join(f'  File "/srv/app/views.py", line {n}, in handle\n    return inner()\n' for n in range(frames))
    return kind, text, f"Traceback (most recent call last):\n{stack}{kind}: {text}"


def shop(shipper):
    for n in range(600):
        yield shipped(shipper, START + n, "edge", request=("GET", "/api/cart", 502 if n == 333 else 200, 0.02))
        yield shipped(shipper, START + n, "catalog", "request failed", "ERROR", raised("KeyError", "'price'"))
    yield shipped(shipper, START + 77, "catalog", "request failed", "ERROR", raised("OSError", "disk is full", 150))
    yield shipped(shipper, START + 78, "catalog", "cache refreshed", "INFO")


def sampled(source, entity):
    return source.read(LogSample(window=WINDOW, entities=(entity,))).lines


def counted(source, entity):
    """Each template that the engine makes of the sample, by its newest line."""
    templates = templates_in(sampled(source, entity), Roles.load(()))
    reading = source.read(LogCount(window=WINDOW, patterns=tuple(one.pattern for one in templates), step=60))
    return reading, {one.lines[0].message: count for one, count in zip(templates, reading.counts, strict=True)}


@pytest.fixture(scope="module", params=list(MAPPINGS))
def stored(request):
    index = f"shipped-{request.param}"
    with servers.logs_in(servers.opensearch(), shop(request.param), index, MAPPINGS[request.param]) as url:
        yield request.param, logs_at(url, index=index)


def test_the_service_is_the_entity_and_not_its_cloud_or_its_host(stored):
    reading = stored[1].read(Inventory(window=WINDOW, of="logs"))
    assert (reading.status, reading.entities) == ("complete", ("catalog", "edge"))


def test_a_rare_exception_in_a_flood_of_others_is_read_to_its_end_and_counted(stored):
    reading, counts = counted(stored[1], "catalog")
    totals = {message.splitlines()[-1]: count.counts.sum() for message, count in counts.items()}
    assert totals == {"KeyError: 'price'": 600, "OSError: disk is full": 1, "cache refreshed": 1}
    assert {message.splitlines()[0] for message in counts} == {"request failed", "cache refreshed"}
    assert reading.status == "complete"


def test_one_failed_request_in_fields_is_sampled_and_counted(stored):
    source = stored[1]
    reading, counts = counted(source, "edge")
    ((line, count),) = [(line, count) for line, count in counts.items() if "502" in line]
    assert json.loads(line) == {"method": "GET", "path": "/api/cart", "status": 502, "duration": 0.02}
    assert (reading.status, count.counts.sum(), count.first) == ("complete", 1, START + 333)
    assert max(other.counts.sum() for other in counts.values()) >= 599
    pasted = requests.post(f"{source.options.url}/_count", json={"query": {"query_string": {"query": count.native}}})
    assert pasted.json()["count"] == 1


def test_an_export_of_the_index_reads_the_same(stored, tmp_path):
    shipper, source = stored
    (tmp_path / "export.jsonl").write_text("".join(json.dumps(record) + "\n" for record in shop(shipper)))
    (exported,) = files.open_exports(logs=[tmp_path / "export.jsonl"])
    for entity in ("edge", "catalog"):
        live, read = (
            {line.message[:200] + line.message[-50:] for line in sampled(one, entity)} for one in (source, exported)
        )
        assert live == read


@pytest.mark.parametrize("kind", ["text", "keyword"])
def test_a_failed_request_among_plain_access_lines_is_not_a_size_or_a_path(kind, tmp_path):
    def line(n):
        path, status, size = ("/product/7", 502, 157) if n == 1234 else (f"/product/{n % 600}", 200, 502)
        text = f'10.0.0.9 - - [14/Nov/2023:22:13:20 +0000] "GET {path} HTTP/1.1" {status} {size} "-" "curl/8.5.0"'
        return {"timestamp": servers.iso(START + n / 5), "entity": "edge", "message": text}

    lines = [line(n) for n in range(3000)]
    (tmp_path / "logs.jsonl").write_text("".join(json.dumps(one) + "\n" for one in lines))
    with servers.logs_in(servers.opensearch(), lines, "plain", {"properties": {"message": {"type": kind}}}) as url:
        for source in (logs_at(url, index="plain"), *files.open_exports(logs=[tmp_path / "logs.jsonl"])):
            assert counted(source, "edge")[1][lines[1234]["message"]].counts.sum() == 1


def test_a_server_that_refuses_so_many_clauses_is_asked_with_fewer(monkeypatch):
    monkeypatch.setattr(sample, "MAX_CLAUSES", 10**6)
    paths = [f"/{one}/{other}" for one in "abcdefghij" for other in "klmnopqrstuvwxyz"]
    lines = [shipped("ecs", START + n / 2, "edge", request=("GET", paths[n % 160], 200, 0.02)) for n in range(1200)]
    statuses = []

    def watched(request):
        status, body = forward(request, url)
        statuses.append(status)
        return status, body

    with servers.logs_in(servers.opensearch(), lines, "paths", MAPPINGS["ecs"]) as url, serving(watched) as front:
        reading = logs_at(front.url, index="paths").read(LogSample(window=WINDOW, entities=("edge",)))
    assert max(statuses) >= 400
    assert reading.status == "complete" and len({line.message for line in reading.lines}) > 60


def test_a_field_that_only_some_indices_can_search_is_searched_only_there():
    def lines(text):
        return [{"@timestamp": servers.iso(START + n), "app": "api", "message": text, "log": "x"} for n in range(600)]

    url = servers.opensearch()
    with (
        servers.logs_in(url, lines("old words"), "mixed-1", {"properties": {"log": STORED}}),
        servers.logs_in(url, lines("new words"), "mixed-2", {"properties": {"log": {"type": "keyword"}}}),
    ):
        query = LogCount(window=WINDOW, patterns=(LogPattern(entity="api", words=("words",)),), step=60)
        reading = logs_at(url, index="mixed-*").read(query)
    assert (reading.status, reading.counts[0].counts.sum()) == ("complete", 1200)


def test_an_exception_whose_trace_is_not_indexed_is_counted_by_its_first_line_and_marked():
    trace = raised("OSError", "disk is full")[2]
    lines = [{"@timestamp": servers.iso(START + n), "app": "api", "msg": "failed", "stack": trace} for n in range(600)]
    with servers.logs_in(servers.opensearch(), lines, "stored", {"properties": {"stack": STORED}}) as url:
        reading, counts = counted(logs_at(url, index="stored"), "api")
    assert (reading.status, counts[f"failed\n{trace}"].counts.sum()) == ("partial", 600)
