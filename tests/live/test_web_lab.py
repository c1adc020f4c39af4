import json
import re

import pytest
import requests

from ops_rca.evaluation.web_lab import describe, diagnose_window
from ops_rca.model.report import Report
from ops_rca_scenarios.labs.web.recording import record
from ops_rca_scenarios.labs.web.serving import INDEX, served
from ops_rca_scenarios.labs.web.stack import REPLICAS
from ops_rca_scenarios.labs.web.truth import read_truth
from tests.support import servers
from tests.support.pasting import Reader

pytestmark = pytest.mark.xdist_group("live")
FAULTS = ["killed", "cache-full"]
SCRAPE_SECONDS = 5


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    with servers.installed():
        record(folder, FAULTS, 22, print)
        with served(folder, servers.opensearch()) as sources:
            yield read_truth(folder), sources


def test_the_faults_harm_visitors_and_are_in_the_served_telemetry(shop):
    windows, sources = shop
    assert [window.name for window in windows] == FAULTS
    for window in windows:
        assert window.during.failed and window.during.share > window.before.share
        during = {"range": {"@timestamp": {"gte": window.injected.isoformat(), "lte": window.end.isoformat()}}}
        query = {"bool": {"filter": [during, {"match_phrase": {"message": window.quote}}]}}
        assert requests.post(f"{sources.elasticsearch}/{INDEX}/_count", json={"query": query}).json()["count"]

    api = f"{sources.prometheus}/api/v1"
    down = requests.get(f"{api}/query", {"query": "up == 0", "time": windows[0].end.timestamp()}).json()
    assert "catalog" in [series["metric"]["job"] for series in down["data"]["result"]]
    assert requests.get(f"{api}/metadata").json()["data"]["redis_memory_max_bytes"][0]["type"] == "gauge"


def test_spans_cross_the_services_and_log_lines_name_their_traces(shop):
    folder = shop[1].folder
    spans = {}
    for line in (folder / "spans.jsonl").read_text().splitlines():
        for batch in json.loads(line)["resourceSpans"]:
            resource = {one["key"]: one["value"]["stringValue"] for one in batch["resource"]["attributes"]}
            for scope in batch["scopeSpans"]:
                library = scope["scope"]["name"].rpartition(".")[2]
                spans |= {span["spanId"]: span | resource | {"library": library} for span in scope["spans"]}
    assert {span["library"] for span in spans.values()} == {"flask", "requests", "psycopg", "redis"}
    replicas = {(service, replica) for service in REPLICAS for replica in REPLICAS[service]}
    assert {(span["service.name"], span["service.instance.id"]) for span in spans.values()} == replicas
    pairs = [(spans[span["parentSpanId"]], span) for span in spans.values() if span.get("parentSpanId") in spans]
    calls = {(parent["service.name"], span["service.name"]) for parent, span in pairs if span["library"] == "flask"}
    assert calls == {("storefront", "catalog"), ("storefront", "orders")}
    edges = json.loads((folder / "topology.json").read_text())["edges"]
    assert calls <= {(edge["from"], edge["to"]) for edge in edges}

    logged = set(re.findall(r"ERROR .*?trace_id=(\w+)", (folder / "raw-logs/shop/storefront-1.log").read_text()))
    assert logged and logged <= {span["traceId"] for span in spans.values() if span["status"].get("code") == 2}


def test_the_first_line_names_the_culprit(shop):
    windows, sources = shop
    results = [diagnose_window(window, sources) for window in windows]
    assert all(result.is_right for result in results), "\n".join(map(describe, results))
    # These faults last four scrapes, and each replica is scraped at another moment: one sample decides a mean.
    reader = Reader(SCRAPE_SECONDS, sources.prometheus, sources.elasticsearch, fewest=10)
    assert [fault for one in results for fault in reader.faults_in(Report.model_validate_json(one.report))] == []
