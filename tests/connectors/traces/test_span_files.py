"""Spans in files: what attributes mean, what real exports get wrong, and how a sample is chosen."""

import json

import pytest

from ops_rca_connectors import InputError
from ops_rca_connectors.files import ReadOptions
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.query import SpanCount, TraceSample, Window
from ops_rca_connectors.traces import sampling
from ops_rca_connectors.traces.conventions import row_of
from ops_rca_connectors.traces.files import open_traces
from tests.support import spans
from tests.support.spans import END, START

WHOLE = Window(start=START, end=END)
HEADER = "timestamp,duration,entity,name,trace_id,span_id,parent_id"


@pytest.fixture
def opened(tmp_path):
    def open_texts(*texts, **options):
        paths = [tmp_path / f"export-{place}" for place in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
        return open_traces(paths, ReadOptions(**options))

    return open_texts


def sample(files, **query):
    return files.read(TraceSample(window=WHOLE, **query))


def row(kind, attributes, **more):
    return row_of(("t", "s", None), "name", START, 1, kind, attributes, {}, **more)


@pytest.mark.parametrize(
    ("attributes", "more", "error"),
    [
        ({}, {"status": 2, "message": "boom"}, "boom"),
        ({}, {"status": 2, "events": [{"exception.type": "KeyError", "exception.message": "id"}]}, "KeyError: id"),
        ({"error": True}, {"events": [{"event": "error", "message": "timed out"}]}, "timed out"),
        ({"error": ""}, {}, ""),
        ({"http.status_code": "502"}, {}, "HTTP 502"),
        ({"rpc.grpc.status_code": 14}, {}, "gRPC status 14"),
        ({}, {"status": 2.0}, ""),
        ({"error.type": "Timeout"}, {}, "Timeout"),
        ({"http.response.status_code": 404}, {}, None),
        ({"rpc.grpc.status_code": 5}, {}, None),
        ({"error": "false"}, {}, None),
        ({"http.status_code": 503}, {"status": "STATUS_CODE_OK"}, None),
        ({}, {"events": [{"exception.type": "Handled"}]}, None),
    ],
)
def test_what_counts_as_failed(attributes, more, error):
    found = row("server", attributes, **more)
    assert (found.failed, found.error) == (error is not None, error or "")


@pytest.mark.parametrize(
    ("attributes", "peer"),
    [
        ({"peer.service": "cart", "server.address": "10.0.0.1"}, "cart"),
        ({"net.peer.name": "db", "net.peer.port": "5432", "db.system": "postgresql"}, "db:5432"),
        ({"http.url": "https://ann:hunter2@pay.example.com:8443/a?token=1"}, "pay.example.com:8443"),
        ({"network.peer.address": "fd00::1", "network.peer.port": 53}, "[fd00::1]:53"),
        ({"peer.ipv4": 167772161, "peer.port": 80}, "10.0.0.1:80"),
        ({"messaging.system": "kafka"}, "kafka"),
    ],
)
def test_only_a_caller_has_a_peer(attributes, peer):
    assert (row("client", attributes).peer, row("server", attributes).peer) == (peer, "")


def test_the_two_ends_of_a_zipkin_call_share_an_id(opened):
    def span(service, own, parent, kind, start, **more):
        ids = {"traceId": "t", "id": own, "parentId": parent, "localEndpoint": {"serviceName": service}}
        return ids | {"kind": kind, "name": "get", "timestamp": START * 10**6 + start, "duration": 9 - start, **more}

    trace = [
        span("web", "a", None, "SERVER", 0),
        span("web", "b", "a", "CLIENT", 1, remoteEndpoint={"ipv4": "10.0.0.2", "port": 80}),
        span("api", "b", "a", "SERVER", 2, shared=True),
        span("api", "c", "b", None, 3),
    ]
    (found,) = sample(opened([trace])).traces
    links = [(one.id, one.parent, one.peer) for one in found.spans]
    assert links == [("a", "", ""), ("b", "a", "10.0.0.2:80"), ("b-server", "b", ""), ("c", "b-server", "")]


def test_exports_that_overlap_give_each_span_once(opened):
    sent = spans.checkout(1, START + 1)
    (trace,) = sample(opened(spans.as_otlp(sent[:4]), spans.as_jaeger(sent[2:]))).traces
    assert trace.spans == tuple(one.span for one in sent)


def test_services_go_by_the_names_of_the_other_sources(opened):
    identity = Identity(aliases={"edge": ("gate*",)})
    files = opened(spans.as_otlp(spans.checkout(1, START)), identity=identity, entities=frozenset({"cart-service"}))
    assert sample(files).entities == ("cart-service", "edge")


def test_without_kinds_a_span_serves_if_its_parent_is_not_its_own(opened):
    rows = ["0,4,web,a,t,1,", "1,3,web,b,t,2,1", "2,2,api,c,t,3,2", "3,1,api,d,t,4,lost", "10,1,web,e,t,5,1"]
    text = "\n".join([HEADER, *(f"{START + int(one.split(',')[0])},{one.partition(',')[2]}" for one in rows)])
    reading = opened(text).read(SpanCount(window=Window(start=START, end=START + 10), step=10))
    assert {one.entity: one.values[0] for one in reading.series if one.metric == "spans"} == {"web": 0.1, "api": 0.2}


def test_a_time_in_which_nothing_was_collected_is_no_drop_in_traffic(opened):
    sent = [one for second in (*range(20), *range(40, 60)) for one in spans.checkout(second, START + second)]
    reading = opened(spans.as_csv(sent)).read(SpanCount(window=WHOLE, step=10))
    assert list(reading.series[0].times - START) == [10, 20, 50, 60]


def test_a_table_as_a_spreadsheet_saves_it(opened):
    text = "Trace ID;Span ID;Parent ID;Service;Operation;Time;Duration (ms);Error\n"
    text += "t;1;;web;get;04.03.2026 11:00:01;2,5;TRUE\n"
    (span,) = sample(opened(text, timezone="Europe/Berlin")).traces[0].spans
    assert (span.start, span.duration, span.entity, span.failed) == (START + 1, 0.0025, "web", True)


def test_padded_ids_still_join_and_a_row_of_totals_is_only_lost(opened):
    rows = [f"{HEADER},error", f"{START},2,a,b,t,1,null,0", f"{START},1,a,c,t ,2,1 ,1", "Total,3,,,,,,7"]
    reading = sample(opened("\n".join(rows) + "\n"))
    assert [span.parent for span in reading.traces[0].spans] == ["", "1"] and reading.status == "partial"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"timestamp,entity,name,trace_id,span_id,parent_id\n{START},a,b,t,1,\n", "line 1: has no `duration`"),
        (f"{HEADER},error\n{START},1,a,b,t,1,,0\n{START},1,a,b,t,2,,maybe\n", "line 3: `error` is 'maybe'"),
        (f"{HEADER}\n{START},soon,a,b,t,1,\n", "line 2: cannot read the duration 'soon'"),
        ('{"resourceSpans": [{"scopeSpans": [{"spans": [{"spanId": "1"}]}]}]}', "span 1: has no 'startTimeUnixNano'"),
        ('{"resourceSpans": [', "not valid JSON"),
        ('{"timestamp": 1772618400, "message": "a log"}\n', "has no `trace_id`"),
    ],
)
def test_a_file_that_cannot_be_read_says_where(opened, text, message):
    with pytest.raises(InputError, match=message):
        opened(text)


def test_a_collectors_file_that_is_still_being_written_is_partial(opened):
    lines = [json.dumps(spans.as_otlp(spans.checkout(number, START + number))) for number in range(3)]
    reading = sample(opened("\n".join(lines)[:-50]))
    assert len(reading.traces) == 2 and reading.status == "partial" and "cut off" in reading.gaps[0].reason


def test_half_of_a_character_in_a_message_costs_no_span(opened):
    text = json.dumps(spans.as_otlp(spans.checkout(1, START, fails=True))).replace("no price", "no \\ud83d")
    assert sample(opened(text)).traces[0].spans[2].error == "no ?"


def test_a_sample_is_bounded_in_spans_too(opened, monkeypatch):
    monkeypatch.setattr(sampling, "SPANS", 100)
    files = opened(spans.as_csv(spans.shop()))
    assert 100 <= sum(len(trace.spans) for trace in sample(files).traces if not trace.is_picked) < 105
    monkeypatch.setattr(sampling, "TRACE_SPANS", 4)
    reading = sample(files)
    assert reading.status == "partial" and {len(trace.spans) for trace in reading.traces} == {1}


def test_requests_that_never_reached_the_symptom_are_sampled_as_often(opened):
    sent = [one for number in range(1200) for one in spans.checkout(number, START + number / 2)[: 2 + number % 2 * 3]]
    sizes = [len(one.spans) for one in sample(opened(spans.as_csv(sent)), around="cart", limit=200).traces]
    assert 0.4 < sizes.count(2) / len(sizes) < 0.6
