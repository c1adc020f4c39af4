from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ops_rca.config.request import parse_request
from ops_rca_connectors.errors import InputError

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2026, 3, 10, 16, 0, tzinfo=ZONE).astimezone(UTC)
ENTITIES = ["order-sync", "order", "orders-db", "checkout", "pay-api", "pay-worker", "10.0.0.1:9100", "c++[1]"]
ALIASES = {"下单": "checkout", "下单同步": "order-sync", "the shop": "checkout"}


def read(text):
    return parse_request(text, now=NOW, zone=ZONE, entities=ENTITIES, aliases=ALIASES)


def shown(moment):
    return moment and f"{moment.astimezone(ZONE):%d %H:%M}"


@pytest.mark.parametrize(
    ("text", "entity", "start", "end"),
    [
        ("why is order-sync slow since 14:00", "order-sync", "10 14:00", None),
        ("Why is Order Sync slow since 2pm?", "order-sync", "10 14:00", None),
        ("checkout errors for the last 30 minutes", "checkout", "10 15:30", None),
        ("checkout was down in the past hour.", "checkout", "10 15:00", None),
        ("the shop broke 40m ago", "checkout", "10 15:20", None),
        ("orders-db yesterday 14:00-15:30", "orders-db", "09 14:00", "09 15:30"),
        ("orders-db between 23:50 and 00:10", "orders-db", "09 23:50", "10 00:10"),
        ("checkout from 06:00 to 07:00 UTC", "checkout", "10 14:00", "10 15:00"),
        ("checkout since 2026-03-09T06:00:00Z", "checkout", "09 14:00", None),
        ("checkout since 2026-03-09T07:00+01:00", "checkout", "09 14:00", None),
        ("checkout was slow until 15:00", "checkout", None, "10 15:00"),
        ("10.0.0.1:9100 has a p99 of 3s and 500 errors", "10.0.0.1:9100", None, None),
        ("is c++[1] down", "c++[1]", None, None),
        ("下单好慢", "checkout", None, None),
        ("下单有一点慢", "checkout", None, None),
        ("下单同步从昨天下午3点开始变慢", "order-sync", "09 15:00", None),
        ("order-sync从14：00开始很慢", "order-sync", "10 14:00", None),
        ("checkout下午两点半到3点报错", "checkout", "10 14:30", "10 15:00"),
        ("下单上午11点到1点很慢", "checkout", "10 11:00", "10 13:00"),
        ("最近半小时下单超时", "checkout", "10 15:30", None),
        ("二十分钟前下单开始失败", "checkout", "10 15:40", None),
        ("reorder is slow", None, None, None),
    ],
)
def test_reads_entity_and_window(text, entity, start, end):
    request = read(text)
    assert (request.entity, shown(request.start), shown(request.end)) == (entity, start, end)


def test_two_entities_are_not_one():
    request = read("checkout and orders-db are slow")
    assert (request.entity, request.matches) == (None, ("checkout", "orders-db"))


@pytest.mark.parametrize(
    ("text", "similar"), [("chekout is slow", ("checkout",)), ("pay is slow", ("pay-api", "pay-worker"))]
)
def test_a_near_name_is_offered_and_never_assumed(text, similar):
    request = read(text)
    assert (request.entity, request.similar) == (None, similar)


@pytest.mark.parametrize("text", ["checkout was slow yesterday", "昨天下单好慢", "checkout is slow since 3"])
def test_a_loose_time_is_flagged(text):
    request = read(text)
    assert request.vague and request.start is None


def test_an_impossible_time_is_refused():
    with pytest.raises(InputError, match="25:61"):
        read("checkout since 25:61")


@settings(max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"0129:-点半到前天 ", "下午", "pm", " ago", "last ", "h", "utc", "999999"]), max_size=12)
)
def test_any_text_is_read_or_refused(pieces):
    try:
        request = read("".join(pieces))
    except InputError:
        return
    assert request.start is None or request.end is None or request.start < request.end
