"""Each trace server's own limits and errors. Jaeger and Tempo are stand-ins; OpenSearch is real."""

import shlex
import time

import pytest
import requests

from ops_rca.api.diagnosis import prepare
from ops_rca_connectors.query import Inventory, SpanCount, TraceSample, Window
from ops_rca_connectors.traces import elastic
from ops_rca_connectors.traces.elastic import ElasticSpans
from ops_rca_connectors.traces.jaeger import JaegerConnector
from ops_rca_connectors.traces.options import JaegerOptions, TempoOptions
from ops_rca_connectors.traces.tempo import TempoConnector
from tests.support import servers, spans
from tests.support.live import PATIENT, logs_at
from tests.support.proxies import forward, serving
from tests.support.spans import START
from tests.support.trace_servers import Jaeger, Tempo

pytestmark = pytest.mark.xdist_group("live")

SENT = [one for number in range(40) for one in spans.checkout(number, START + number, fails=number == 7)]
WINDOW = Window(start=START, end=START + 40)
QUERY = TraceSample(window=WINDOW, limit=10)


def read(stand_in, query=QUERY, front=None, **options):
    connector, settings = (
        (JaegerConnector, JaegerOptions) if type(stand_in) is Jaeger else (TempoConnector, TempoOptions)
    )
    with serving(front or stand_in) as server:
        return connector(settings(url=server.url, **{"timeout": PATIENT, **options})).read(query)


@pytest.mark.parametrize(("stand_in", "when_wrong"), [(Jaeger, "failed"), (Tempo, "blind")])
def test_tenants(stand_in, when_wrong):
    server = stand_in(SENT, tenant="shop")
    assert read(server, tenant="shop").status == "complete"
    assert "refused the login" in read(server).gaps[0].reason
    assert read(server, tenant="other").status == when_wrong


@pytest.mark.parametrize("server", [Jaeger(SENT, has_old_routes=False), Tempo(SENT, has_v2=False)], ids=type)
def test_other_versions(server):
    reading = read(server)
    assert reading.status == "complete" and {len(trace.spans) for trace in reading.traces} == {5}


@pytest.mark.parametrize("has_v2", [True, False])
def test_a_trace_that_tempo_cuts_is_left_out(has_v2):
    reading = read(
        Tempo(SENT + spans.checkout(99, START + 5)[:2], has_v2=has_v2, max_spans=2), TraceSample(window=WINDOW)
    )
    assert [len(trace.spans) for trace in reading.traces] == [2]
    assert reading.status == "partial" and "max_bytes_per_trace" in reading.gaps[0].reason


@pytest.mark.parametrize(
    ("server", "said"),
    [(Jaeger(SENT, broken="cart"), "all shards failed"), (Tempo(SENT, max_limit=20), "max limit 20")],
)
def test_a_refused_search_leaves_the_rest_and_says_why(server, said):
    reading = read(server)
    assert reading.traces and reading.status == "partial" and said in reading.gaps[0].reason


def test_a_window_longer_than_tempo_searches():
    query = TraceSample(window=Window(start=START - 14 * 86_400, end=START + 40))
    assert read(Tempo(SENT), query).status == "complete"


def test_a_slow_server_gives_what_it_can_in_time(monkeypatch):
    monkeypatch.setattr("ops_rca_connectors.traces.live.PATIENCE", 3 / PATIENT)
    server = Tempo(SENT)
    reading = read(server, TraceSample(window=WINDOW), lambda request: time.sleep(0.3) or server(request))
    assert reading.traces and reading.status == "partial" and "too slowly" in reading.gaps[0].reason


def test_traces_whose_spans_may_still_be_on_their_way_are_not_taken():
    now = round(time.time())
    sent = [*spans.checkout(1, now - 100), *spans.checkout(2, now)]
    reading = read(Jaeger(sent), TraceSample(window=Window(start=now - 200, end=now + 1)))
    assert [trace.id for trace in reading.traces] == [sent[0].trace]


def test_jaeger_does_not_favour_the_traces_that_last():
    """Each tenth request retries for five seconds, so a search for the newest spans finds mostly those."""
    sent = []
    for number in range(4000):
        trace, start, fails = f"{number + 1:032x}", START + number / 100, number % 10 == 0
        sent.append(spans.sent(trace, "root", None, "web", start, 5.0 if fails else 0.01, "server", failed=fails))
        sent += [spans.sent(trace, f"try {n}", "root", "web", start + n / 10, 0.1, "client") for n in range(50 * fails)]
    fair = [trace for trace in read(Jaeger(sent), TraceSample(window=WINDOW)).traces if not trace.is_picked]
    assert len(fair) > 40 and sum(trace.spans[0].failed for trace in fair) / len(fair) < 0.2


@pytest.mark.parametrize("server", [Jaeger(SENT), Tempo(SENT)], ids=type)
def test_an_answer_of_another_service_fails_in_words(server):
    reading = read(server, front=lambda _: (200, [1, 2]))
    assert reading.status == "failed" and "is the URL right" in reading.gaps[0].reason


@pytest.fixture(scope="module")
def mixed():
    """Logs, and spans of which half are in one shipper's index and half in another's."""
    url, line = servers.opensearch(), {"timestamp": START, "entity": "mailer", "message": "sent"}
    halves = [
        servers.logs_in(url, map(document, SENT[place::2]), f"mixed-{index}", mappings)
        for place, (index, document, mappings) in enumerate(spans.SHIPPERS[one] for one in ("jaeger", "data-prepper"))
    ]
    with servers.logs_in(url, [servers.document(line)], "mixed-logs"), halves[0], halves[1]:
        yield url


def test_spans_are_not_logs_and_a_trace_may_lie_in_two_indices(mixed):
    logs = logs_at(mixed, index="mixed-*")
    assert logs.read(Inventory(window=WINDOW, of="logs")).entities == ("mailer",)
    reading = ElasticSpans(logs).read(QUERY)
    assert reading.status == "complete" and {len(trace.spans) for trace in reading.traces} == {5}


def test_a_count_can_be_pasted(mixed):
    series = ElasticSpans(logs_at(mixed, index="mixed-*")).read(SpanCount(window=WINDOW, step=40)).series[0]
    commands = [shlex.split(line) for line in series.native.splitlines()]
    answers = [requests.post(one[1], data=one[-1], headers=dict([one[3].split(": ")]), timeout=60) for one in commands]
    assert sum(answer.json()["count"] for answer in answers) == series.values[0] * 40 == 40


def test_a_page_that_ends_in_a_trace_does_not_cut_it(mixed, monkeypatch):
    connector = ElasticSpans(logs_at(mixed, index="mixed-*"))
    monkeypatch.setattr(elastic, "PAGE", 4)
    assert {len(trace.spans) for trace in connector.read(QUERY).traces} == {5}


@pytest.mark.parametrize(
    ("options", "has_traces"),
    [({"index": "mixed-*"}, True), ({"index": "mixed-logs", "span_index": "mixed-j*"}, True), ({}, False)],
)
def test_spans_are_found_with_no_flag_and_their_absence_costs_one_request(mixed, options, has_traces):
    with serving(lambda request: forward(request, mixed)) as front:
        _, connectors, _ = prepare(elasticsearch={"url": front.url, "index": "mixed-logs", **options})
    assert any(one.kind == "traces" for one in connectors) == has_traces
    assert has_traces or len([request for request in front.seen if request.path != "/"]) == 1


def test_spans_that_were_asked_for_take_the_place_of_those_that_were_not(mixed, tmp_path):
    (tmp_path / "spans.csv").write_text(spans.as_csv(SENT))
    _, connectors, _ = prepare(elasticsearch={"url": mixed, "index": "mixed-*"}, traces=tmp_path / "spans.csv")
    assert [one.name for one in connectors if one.kind == "traces"] == ["spans.csv"]
