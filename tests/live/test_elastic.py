import time
from contextlib import ExitStack

import pytest
import requests

from ops_rca_connectors import Inventory, LogCount, LogPattern, LogSample, Window
from ops_rca_connectors.identity import Identity
from tests.support import servers
from tests.support.live import logs_at, metrics_at, prometheus_with
from tests.support.proxies import forward, serving

pytestmark = pytest.mark.xdist_group("live")

START = 1_700_000_000
WINDOW = Window(start=START, end=START + 600)
ODD = 'a"b\\c* OR (d) 订单'


def lines(entity, message="served {n}", level="INFO", layout="ecs", times=range(START, START + 600, 5), **more):
    line = {"entity": entity, "level": level, **more}
    return [
        servers.document({**line, "timestamp": t, "message": message.format(n=n)}, layout) for n, t in enumerate(times)
    ]


@pytest.fixture
def store():
    with ExitStack() as stack:
        yield lambda documents, **how: stack.enter_context(servers.logs_in(servers.opensearch(), documents, **how))


def count(source, entity, *words, window=WINDOW, level=None):
    return source.read(
        LogCount(window=window, patterns=(LogPattern(entity=entity, words=words, level=level),), step=60)
    )


def total(source, entity, *words, **more):
    return count(source, entity, *words, **more).counts[0].counts.sum()


def test_indices_with_different_layouts_are_read_together(store):
    store(lines("orders"), index="app-1")
    store(lines("orders", layout="otel") + lines("billing", layout="otel"), index="otel-1")
    store(
        lines("orders", layout="fluent-bit", namespace="prod")
        + lines("orders", layout="fluent-bit", namespace="staging"),
        index="k8s",
    )
    url = store([{"sku": 1, "price": 2.5}], index="products")
    source = logs_at(url)
    facts = source.describe(WINDOW)
    assert (facts.flavour, facts.skipped_indices) == ("OpenSearch", ("products",))
    assert facts.entities == ("billing", "orders", "staging/orders")
    assert (total(source, "orders", "served"), total(source, "staging/orders")) == (360, 120)


def test_a_field_that_changed_its_type_between_rolled_indices_loses_nothing(store):
    store(lines("orders"), index="logs-1")
    url = store(lines("orders"), index="logs-2", mappings={"properties": {"service.name": {"type": "keyword"}}})
    reading = count(logs_at(url), "orders")
    assert (reading.status, reading.counts[0].counts.sum()) == ("complete", 240)


def test_names_follow_the_metrics_even_in_an_unheard_of_field(store):
    homemade = [
        {"when": servers.iso(START + n), "who": "orders", "host": "h1", "lvl": 50, "text": "failed"} for n in range(600)
    ]
    store(homemade, index="homemade")
    url = store(lines("billing-svc"))
    with prometheus_with({'up{job="orders"}': 1, 'up{job="billing"}': 1}, range(START, START + 600, 15)) as metrics:
        source = logs_at(url, metrics=metrics_at(metrics))
        assert source.read(Inventory(window=WINDOW, of="logs")).entities == ("billing", "orders")
    assert source.read(LogSample(window=WINDOW, entities=("orders",))).lines[0].level == "50"
    assert (total(source, "orders", level="50"), total(source, "orders", level="ERROR")) == (600, 0)


def test_aliases_join_unlike_names(store):
    source = logs_at(store(lines("oms-blue") + lines("oms-green")), Identity(aliases={"orders": ("oms-*",)}))
    assert total(source, "orders") == 240


def test_one_rare_line_in_a_flood_of_its_own_level_is_sampled(store):
    flood = lines("db", "connection received port={n}", "LOG", times=[START + n / 10 for n in range(6000)])
    source = logs_at(store(flood + lines("db", "parameter max_connections changed", "LOG", times=[START + 77])))
    sampled = source.read(LogSample(window=WINDOW, entities=("db",), limit=10)).lines
    assert "parameter max_connections changed" in {line.message for line in sampled}
    assert sampled[-1].timestamp - sampled[0].timestamp > 400


def test_a_lines_trace_id_is_read_from_its_field(store):
    source = logs_at(store([one | {"trace": {"id": "a1"}} for one in lines("db")]))
    assert {line.trace_id for line in source.read(LogSample(window=WINDOW, entities=("db",))).lines} == {"a1"}


def test_hundreds_of_patterns_stay_under_the_bucket_limit(store):
    times = [START + n * 1.5 for n in range(400)]
    source = logs_at(
        store(lines("api", " ".join(f"w{chr(97 + n // 20)}{chr(97 + n % 20)}" for n in range(300)), times=times))
    )
    patterns = tuple(LogPattern(entity="api", words=(f"w{chr(97 + n // 20)}{chr(97 + n % 20)}",)) for n in range(300))
    reading = source.read(LogCount(window=WINDOW, patterns=patterns, step=1.5))
    assert reading.status == "complete"
    assert all((found.counts == 1).all() for found in reading.counts)


def test_a_word_that_the_index_split_otherwise_is_still_counted(store):
    source = logs_at(store(lines("api", "no answer from café{n}")))
    source.read(LogSample(window=WINDOW, entities=("api",)))
    assert total(source, "api", "no", "answer", "from", "café") == 120


def test_lines_too_long_for_a_keyword_make_the_count_partial(store):
    mappings = {"properties": {"message": {"type": "keyword", "ignore_above": 10}}}
    source = logs_at(store(lines("api", "a rather long line") + lines("api", "short"), mappings=mappings))
    sampled = source.read(LogSample(window=WINDOW, entities=("api",))).lines
    assert {line.message for line in sampled} == {"a rather long line", "short"}
    assert count(source, "api", "a", "rather", "long", "line").status == "partial"


def test_odd_names_stay_literal_and_the_evidence_query_runs(store):
    url = store(lines(ODD, 'say "hi" to a/b') + lines(ODD, "other") + lines("a", 'say "hi" to a/b'))
    (found,) = count(logs_at(url, dashboards_url="http://127.0.0.1:1"), ODD, "say", "a/b", level="info").counts
    assert found.counts.sum() == requests.get(f"{url}/_count", {"q": found.native}).json()["count"] == 120
    assert found.link.startswith("http://127.0.0.1:1/app/data-explorer/discover#")


def test_the_evidence_query_ends_with_the_window_and_not_with_its_last_second(store):
    url = store(lines("api", times=[WINDOW.end - 1, WINDOW.end, WINDOW.end + 0.5]))
    (found,) = count(logs_at(url), "api").counts
    assert found.counts.sum() == requests.get(f"{url}/_count", {"q": found.native}).json()["count"] == 2


def test_an_index_that_matches_nothing_is_blind_and_named(store):
    reading = count(logs_at(store(lines("api")), index="typo-*"), "api")
    assert reading.status == "blind" and "typo-*" in reading.gaps[0].reason


def test_one_silent_entity_vanished_but_a_silent_store_is_late(store):
    source = logs_at(store(lines("api", times=range(START, START + 300)) + lines("other")))
    assert count(source, "api").is_complete("api")
    longer = Window(start=START, end=START + 900)
    (gap,) = count(source, "api", window=longer).gaps
    assert (gap.status, gap.window) == ("partial", Window(start=START + 595, end=START + 900))
    assert count(source, "api", window=longer).is_complete("api", Window(start=START, end=START + 500))


def test_one_slow_shipper_is_measured_by_its_arrival_stamps(store):
    now = int(time.time())

    def shipped(entity, lag):
        times = range(now - 600, now - lag + 1, 2)
        return [
            {**one, "event": {"ingested": servers.iso(t + lag)}}
            for one, t in zip(lines(entity, times=times), times, strict=True)
        ]

    source, window = logs_at(store(shipped("slow", 240) + shipped("quick", 0))), Window(start=now - 600, end=now)
    (gap,) = count(source, "slow", window=window).gaps
    assert "240 s late" in gap.reason and gap.window.start == pytest.approx(now - 240, abs=60)
    assert count(source, "quick", window=window).is_complete("quick")


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"timed_out": True}, "timed out"),
        (
            {"_shards": {"total": 5, "successful": 3, "failed": 2, "failures": [{"reason": {"reason": "disk"}}]}},
            "2 of 5",
        ),
        ({"_clusters": {"total": 2, "successful": 1, "skipped": 1}}, "remote cluster"),
    ],
)
def test_a_success_that_is_short_stays_partial(store, trouble, words):
    url = store(lines("api"))

    def short(request):
        status, body = forward(request, url)
        return status, body | (trouble if b"patterns" in request.body else {})

    with serving(short) as front:
        reading = count(logs_at(front.url), "api", "refused")
    assert reading.status == "partial" and words in reading.gaps[0].reason


def test_only_reads_are_sent(store):
    url = store(lines("api"))
    with serving(lambda request: forward(request, url)) as front:
        source = logs_at(front.url)
        source.read(LogSample(window=WINDOW, entities=("api",)))
        count(source, "api")
    assert {request.path.partition("?")[0] for request in front.seen} == {"/", "/*/_field_caps", "/*/_search"}
