"""Traces from flag to capture, and through the guard and redaction."""

import gzip
from datetime import UTC, datetime

import pytest

from ops_rca.api.sources import open_sources, read_guarded
from ops_rca.config import Settings, load_settings
from ops_rca_connectors import InputError
from ops_rca_connectors.files import open_bundle, write_bundle
from ops_rca_connectors.query import SpanCount, TraceSample, Window
from ops_rca_connectors.traces.files import open_traces
from tests.support import spans
from tests.support.command import ops_rca  # noqa: F401
from tests.support.proxies import serving
from tests.support.spans import START
from tests.support.trace_servers import Jaeger, Tempo

SENT = [one for number in range(60) for one in spans.checkout(number, START + number, fails=number > 40)]
WINDOW = Window(start=START, end=START + 60)
TIMES = ("--start", "2026-03-04T10:00:40Z", "--end", "2026-03-04T10:01:00Z")
QUERIES = [TraceSample(window=WINDOW, limit=10), SpanCount(window=WINDOW, step=10)]


@pytest.fixture
def export(tmp_path):
    text = spans.as_csv(SENT).replace("no price", '"no price for jane.doe@example.com,\n""twice"""')
    (tmp_path / "export.csv").write_text(text.replace("POST /total", "POST /total?password=hunter2secret"))
    return tmp_path / "export.csv"


def test_traces_alone_are_enough_and_give_the_window_and_the_entity(ops_rca, export):  # noqa: F811
    incident = ops_rca("diagnose", "the cart fails", "--traces", export, "--format", "json").json["incident"]
    assert incident["entity"] == "cart" and incident["end"].startswith("2026-03-04T10:00:59")


@pytest.mark.parametrize(("flag", "stand_in"), [("jaeger", Jaeger), ("tempo", Tempo)])
def test_init_and_doctor(ops_rca, tmp_path, flag, stand_in):  # noqa: F811
    with serving(stand_in(SENT)) as server:
        checkup = ops_rca("doctor", f"--{flag}", server.url, *TIMES, "--format", "json").json
        written = ops_rca("init", f"--{flag}", server.url.replace("://", "://ops:hunter2secret@"), *TIMES)
    assert checkup["ready"] and [one["kind"] for one in checkup["sources"]] == ["traces"]
    assert {one["name"]: one["has_traces"] for one in checkup["entities"]} == {"cart": True, "gateway": True}
    assert written.code == 0 and "hunter2" not in (tmp_path / "ops-rca.toml").read_text()
    assert getattr(load_settings(), flag).url == server.url


def test_secrets_in_spans_are_hidden(export):
    (reading,) = read_guarded([open_traces(export)], Settings(), QUERIES[:1])
    text = reading.model_dump_json()
    assert "jane.doe" not in text and "hunter2" not in text and "no price for [email-" in text


@pytest.mark.parametrize("has_kinds", [True, False])
def test_a_forbidden_entity_leaves_only_the_call_to_it(export, has_kinds):
    export.write_text(export.read_text().replace("kind", "kind" if has_kinds else "unread"))
    settings = Settings(guard={"deny_entities": ["cart"]})
    queries = [TraceSample(window=WINDOW, around="cart"), QUERIES[1]]
    sample, counts = read_guarded([open_traces(export)], settings, queries)
    assert {one.entity for one in (*counts.series, *(s for trace in sample.traces for s in trace.spans))} == {"gateway"}
    assert all((trace.spans[-1].kind, trace.spans[-1].peer) == ("client", "cart") for trace in sample.traces)
    assert "/total" not in sample.model_dump_json() and not sample.is_complete("cart") and sample.is_complete("gateway")


def test_span_indices_must_be_permitted():
    server = {"url": "http://127.0.0.1:9", "index": "logs-*", "span_index": "jaeger-*"}
    with pytest.raises(InputError, match=r"does not permit jaeger-\*: set elasticsearch.span_index"):
        open_sources(Settings(elasticsearch=server, guard={"indices": ["logs-*"]}))


def test_a_captured_bundle_repeats_its_answers_and_never_counts_its_sample(export, tmp_path):
    readings = read_guarded([open_traces(export)], Settings(), QUERIES)
    moment = datetime.fromtimestamp(START, UTC)
    folder = write_bundle(tmp_path / "saved", "title", moment, moment, None, readings)
    (saved,) = [one for one in open_bundle(folder).connectors if one.kind == "traces"]
    assert [saved.read(query).model_dump_json() for query in QUERIES] == [one.model_dump_json() for one in readings]
    assert b"no price" not in gzip.decompress((folder / "capture.json.gz").read_bytes())
    assert not (folder / "metrics.csv.gz").exists()
    assert saved.read(SpanCount(window=WINDOW, step=5)).status == "blind"
    again = saved.read(TraceSample(window=WINDOW))
    assert {one.id for one in again.traces if not one.is_picked} == {
        one.id for one in readings[0].traces if not one.is_picked
    }


def test_a_capture_of_traces_alone_gives_the_live_verdict(ops_rca, tmp_path):  # noqa: F811
    times = ("--start", "2026-03-04T10:06:00Z", "--end", "2026-03-04T10:10:00Z")
    with serving(Jaeger(spans.shop())) as server:
        done = ops_rca(
            "capture", "--out", "saved", "--jaeger", server.url, "--entity", "gateway", *times, "--format", "json"
        )
    assert done.json["matches"] and "cart" in done.json["entities"] and (tmp_path / "saved" / "spans.csv.gz").exists()
