"""What every source of traces must answer, given the same spans."""

import gzip
import json
import shlex
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest

from ops_rca_connectors.query import Inventory, SpanCount, TraceSample, Window
from ops_rca_connectors.traces import sampling
from ops_rca_connectors.traces.elastic import ElasticSpans
from ops_rca_connectors.traces.files import open_traces
from ops_rca_connectors.traces.jaeger import JaegerConnector
from ops_rca_connectors.traces.options import JaegerOptions, TempoOptions
from ops_rca_connectors.traces.tempo import TempoConnector
from tests.support import servers, spans
from tests.support.live import PATIENT, logs_at
from tests.support.proxies import serving
from tests.support.spans import END, ODD, ONSET, START
from tests.support.trace_servers import Jaeger, Tempo

pytestmark = pytest.mark.xdist_group("live")

SHOP = spans.shop()
TRACES = spans.by_trace(SHOP)
WHOLE = Window(start=START, end=END)
FILES = {
    "csv": spans.as_csv,
    "otlp": lambda sent: json.dumps(spans.as_otlp(sent), indent=1),
    "collector": lambda sent: "".join(
        json.dumps(spans.as_otlp(sent[first : first + 512])) + "\n" for first in range(0, len(sent), 512)
    ),
    "jaeger-download": lambda sent: json.dumps(spans.as_jaeger(sent)),
    "zipkin": lambda sent: json.dumps(spans.as_zipkin(sent)),
}
APIS = {"jaeger-api": (Jaeger, JaegerConnector, JaegerOptions), "tempo-api": (Tempo, TempoConnector, TempoOptions)}


@contextmanager
def opener(source, folder):
    if source in FILES:
        (folder / "export.gz").write_bytes(gzip.compress(FILES[source](SHOP).encode(), 1))
        files = open_traces(folder / "export.gz")
        yield lambda: files
    elif source in APIS:
        stand_in, connector, options = APIS[source]
        with serving(stand_in(SHOP)) as server:
            yield lambda: connector(options(url=server.url, timeout=PATIENT))
    else:
        index, document, mappings = spans.SHIPPERS[source.removeprefix("opensearch:")]
        with servers.logs_in(servers.opensearch(), map(document, SHOP), index, mappings, shards=2) as url:
            yield lambda: ElasticSpans(logs_at(url, index=f"{index}*"))


@pytest.fixture(scope="module", params=[*FILES, *APIS, *(f"opensearch:{name}" for name in spans.SHIPPERS)])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def connect(source, tmp_path_factory):
    with opener(source, tmp_path_factory.mktemp("spans")) as found:
        yield found


@pytest.fixture(scope="module")
def sample(connect):
    return connect().read(TraceSample(window=Window(start=START + 10.5, end=END - 10.5), limit=200))


def fair(reading):
    return [trace for trace in reading.traces if not trace.is_picked]


def has_failed(trace):
    return any(span.failed for span in trace.spans)


def test_traces_begin_in_the_window_and_are_whole(sample, source):
    assert sample.status == "complete", sample.gaps
    # Zipkin has no kind for an internal span, and Elastic APM keeps messages apart from the spans.
    unsaid = {"zipkin": {"kind"}, "opensearch:apm": {"error"}}.get(source)
    for trace in sample.traces:
        expected = [one.span.model_dump(exclude=unsaid) for one in TRACES[trace.id]]
        assert [span.model_dump(exclude=unsaid) for span in trace.spans] == expected
        assert sample.query.window.start <= trace.spans[0].start <= sample.query.window.end
    assert len({trace.id for trace in sample.traces}) == len(sample.traces)


def test_the_sample_is_bounded_and_spread_over_the_window(sample):
    assert 100 <= len(fair(sample)) <= 200
    assert len(sample.traces) - len(fair(sample)) <= sampling.PICKED
    fifths = Counter((trace.spans[0].start - START) // 120 for trace in fair(sample))
    assert len(fifths) == 5 and min(fifths.values()) >= max(fifths.values()) / 2


def test_failures_are_as_common_in_it_as_they_were(sample):
    late = [trace for trace in fair(sample) if trace.spans[0].start > ONSET and trace.spans[0].entity == "gateway"]
    assert 0.08 <= np.mean([has_failed(trace) for trace in late]) <= 0.32


def test_a_small_sample_still_has_failures_and_the_slowest(connect):
    reading = connect().read(TraceSample(window=WHOLE, limit=4))
    assert len(fair(reading)) <= 4
    assert any(has_failed(trace) and trace.is_picked for trace in reading.traces)
    if "OpenSearch exporter" not in str(getattr(connect(), "layouts", "")):  # it stores no duration to search by
        assert max(trace.spans[0].duration for trace in reading.traces) == 9


def test_the_same_question_gets_the_same_sample(connect):
    query = TraceSample(window=WHOLE, around="cart", limit=20)
    assert connect().read(query).traces == connect().read(query).traces


def test_the_symptoms_traces_come_first_whatever_its_name(connect):
    reading = connect().read(TraceSample(window=WHOLE, around=ODD, limit=20))
    entries = Counter(trace.spans[0].entity for trace in fair(reading))
    assert entries[ODD] >= 8 and reading.status == "complete"


def test_it_names_its_entities_and_how_to_look(connect, sample):
    assert {"gateway", "cart", ODD} <= set(sample.entities) <= {"gateway", "cart", ODD, "staging/cart"}
    assert shlex.split(sample.native)[0] in ("curl", "gzip")
    names = connect().read(TraceSample(window=WHOLE, limit=0))
    assert {"gateway", "cart"} <= set(names.entities) and not names.traces


def test_a_time_without_spans_is_blind(connect):
    window = Window(start=START - 9_000, end=START - 8_000)
    for query in (TraceSample(window=window), SpanCount(window=window, step=60)):
        reading = connect().read(query)
        assert reading.status == "blind" and not reading.traces and not reading.series


def test_counts_are_exact_or_absent(connect, source):
    reading = connect().read(SpanCount(window=Window(start=ONSET - 97, end=ONSET + 103), step=50))
    if source in APIS:
        assert reading.status == "blind" and not reading.series
        return
    assert reading.status == "complete", reading.gaps
    series = {(one.entity, one.metric): one for one in reading.series}
    ends = [ONSET - 47, ONSET + 3, ONSET + 53, ONSET + 103]
    for entity in ("gateway", "cart", ODD, "staging/cart"):
        served = [one.span for one in SHOP if one.span.entity == entity and one.span.kind in ("server", "consumer")]
        steps = [[span for span in served if end - 50 <= span.start < end] for end in ends]
        assert list(series[entity, "spans"].times) == ends
        assert series[entity, "spans"].values == pytest.approx([len(step) / 50 for step in steps])
        assert series[entity, "span_errors"].values * 50 == pytest.approx([sum(s.failed for s in one) for one in steps])
        means = [np.mean([span.duration for span in step]) for step in steps]
        assert series[entity, "span_seconds"].values == pytest.approx(means, abs=0.001)
        assert series[entity, "spans"].native
    assert len(series) == 12


def test_too_many_series_and_other_queries_are_refused_in_words(connect, source):
    assert connect().read(Inventory(window=WHOLE, of="logs")).status == "failed"
    if source not in APIS:
        assert connect().read(SpanCount(window=WHOLE, step=60, limit=3)).status == "truncated"
        assert connect().read(SpanCount(window=WHOLE, step=1e-4)).status == "failed"
