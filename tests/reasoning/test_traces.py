"""What traces show, and what their sampling, gaps and clocks must not be taken to show."""

import re

import pytest

import ops_rca
from ops_rca.render.html import render_html
from ops_rca.signals.visits import visits_in
from ops_rca_connectors.traces.model import Span, Trace
from tests.support.requests import Hop, Shop
from tests.support.telemetry import ONSET

ERRORS = "checkout fails"


def slow(entity, seconds=1.9):
    return lambda request, _: setattr(request[entity], "own", seconds)


def failing(entity, error, every=2):
    return lambda request, number: setattr(request[entity], "error", "" if number % every else error)


def first(report):
    return report.verdict, report.candidates[0].entity


def said(report):
    return " | ".join(one.summary for one in (*report.facts, *report.evidence))


def test_parallel_calls_count_once_in_a_service_s_own_time():
    spans = [Span(id="r", entity="web", name="GET /", start=0, duration=1.0)]
    spans += [
        Span(id=e, parent="r", entity=e, name="GET", start=0.1 + n / 10, duration=0.6) for n, e in enumerate("ab")
    ]
    root = visits_in(Trace(id="t", spans=tuple(spans)))[0]
    assert (root.own, sum(call.waited for call in root.calls)) == pytest.approx((0.3, 0.7))


def test_spans_that_are_each_other_s_parents_do_not_hang():
    spans = [
        Span(id=one, parent=other, entity="web", name="x", start=0, duration=1) for one, other in ("ab", "ba", "cc")
    ]
    assert [visit.span.id for visit in visits_in(Trace(id="t", spans=tuple(spans)))] == ["c"]


def test_traces_alone_say_where_the_added_time_went(tmp_path):
    report = Shop(slow("pricing")).diagnose(tmp_path)
    assert first(report) == ("suspected", "pricing")
    assert report.candidates[0].route == ["pricing", "cart", "web"]
    assert " s is spent in pricing, GET /quote" in report.facts[1].summary


def test_with_metrics_beside_them_it_is_confirmed_and_needs_no_topology(tmp_path):
    shop = Shop(slow("pricing")).well("web", "cart", "stock", "pricing").slow("web").slow("cart").slow("pricing")
    report = shop.diagnose(tmp_path)
    assert first(report) == ("confirmed", "pricing")
    assert {"traces", "metrics"} <= {item.source_kind for item in report.evidence if item.entity == "pricing"}


def test_a_slow_call_beside_a_longer_one_adds_nothing(tmp_path):
    def side_by_side(request, _):
        request.parallel = True

    def both(request, _):
        request["stock"].own, request["pricing"].own = 0.2, 2.0

    assert first(Shop(both, always=side_by_side).diagnose(tmp_path))[1] == "pricing"


def test_time_in_transit_is_put_down_to_the_way_to_the_callee(tmp_path):
    report = Shop(lambda request, _: setattr(request["pricing"], "transit", 1.0)).diagnose(tmp_path)
    assert report.candidates[0].entity == "pricing"
    assert "the time between cart and pricing rose" in said(report)


def test_only_the_replica_that_is_slow_is_named(tmp_path):
    def spread(request, number):
        request["pricing"].replica = "ab"[number % 2]

    report = Shop(lambda request, n: n % 2 and slow("pricing")(request, n), always=spread).diagnose(tmp_path)
    assert "only on pricing-b" in said(report)


def test_an_error_begins_at_the_deepest_span_that_failed(tmp_path):
    shop = Shop(failing("pricing", "KeyError: 'sku'"), ERRORS)
    shop.logs_each("pricing", "quoting").logs_each("pricing", "KeyError: 'sku' <b>", "ERROR", since=ONSET)
    report = shop.diagnose(tmp_path)
    assert first(report) == ("confirmed", "pricing")
    assert "the error begins here, in GET /quote: \"KeyError: 'sku'\"" in said(report)
    bad, normal = report.requests
    assert [bar.entity for bar in bad.bars if bar.marked] == ["pricing"]
    assert (any(bar.failed for bar in normal.bars), normal.is_normal) == (False, True)
    assert any("KeyError" in line for line in bad.lines)
    page = render_html(report)
    assert bad.trace_id in page
    assert "&lt;b&gt;" in page


def test_a_line_may_have_its_trace_id_in_a_field(tmp_path):
    shop = Shop(failing("pricing", "KeyError: 'sku'"), ERRORS)
    shop.logs_each("pricing", "quoting").logs_each("pricing", "no such sku", "ERROR", since=ONSET).write(tmp_path)
    path = tmp_path / "logs.jsonl"
    path.write_text(re.sub(r'"message": "trace_id=(\w+) ', r'"traceId": "\1", "message": "', path.read_text()))
    bad, _ = ops_rca.diagnose(bundle=tmp_path).requests
    assert sorted(line.partition(" ")[2] for line in bad.lines) == ["pricing: no such sku", "pricing: quoting"]


def test_failures_too_rare_for_the_sample_are_found_by_the_counts(tmp_path):
    report = Shop(failing("pricing", "no price", every=40), ERRORS, every=0.5).diagnose(tmp_path)
    assert report.candidates[0].entity == "pricing"


def test_a_client_s_span_with_no_server_s_is_testimony_about_its_peer(tmp_path):
    def dead(request, _):
        request["pricing"].traced, request["pricing"].error, request["pricing"].calls = False, "connection refused", []

    report = Shop(dead, ERRORS).diagnose(tmp_path)
    assert report.candidates[0].entity == "pricing"
    assert any((item.entity, item.observer) == ("pricing", "cart") for item in report.evidence)


def test_an_address_that_nobody_called_before_points_back_at_the_caller(tmp_path):
    def stray(request, _):
        request["cart"].calls = [Hop("pricing", "GET", traced=False, peer="pricing:8081", error="connection refused")]

    report = Shop(stray, ERRORS).diagnose(tmp_path)
    assert report.candidates[0].entity == "cart"
    assert "cart began to call" in said(report)


def test_calls_that_multiplied_are_the_caller_s_doing(tmp_path):
    report = Shop(lambda request, _: request["pricing"].calls.extend(request["pricing"].calls * 99)).diagnose(tmp_path)
    assert report.candidates[0].entity == "pricing"
    assert "makes 100 calls to db for each request, against 1" in said(report)


def test_a_path_that_ends_early_is_a_lead_and_confirms_nothing(tmp_path):
    report = Shop(lambda request, _: request["pricing"].calls.clear(), ERRORS).diagnose(tmp_path)
    assert (report.root_causes, report.candidates[0].entity) == ([], "pricing")
    assert "GET /quote ends without SELECT" in said(report)


def test_a_statement_is_missed_only_while_its_requests_go_on(tmp_path):
    shop = Shop(title=ERRORS).logs_each("pricing", "p.Quotes#41 quote begins")
    report = shop.logs_each("pricing", "p.Quotes#57 quote begins", until=ONSET).diagnose(tmp_path)
    assert report.candidates[0].entity == "pricing"
    assert "p.Quotes#57" in said(report)


def test_a_release_that_moves_a_statement_loses_nothing(tmp_path):
    shop = Shop(title=ERRORS).logs_each("pricing", "p.Quotes#41 quote begins", until=ONSET)
    assert (
        shop.logs_each("pricing", "p.Quotes#43 quote begins", since=ONSET).diagnose(tmp_path).verdict == "no_incident"
    )


@pytest.mark.parametrize("skew", [-30, 2.5])
def test_a_clock_that_is_off_moves_no_time_to_another_service(tmp_path, skew):
    assert first(Shop(slow("pricing"), skew={"pricing": skew}).diagnose(tmp_path)) == ("suspected", "pricing")


def test_a_call_that_nobody_waits_for_is_no_harm(tmp_path):
    def mails(request, _):
        request["cart"].calls.append(Hop("mail", "POST /send", 0.2, is_awaited=False))

    assert Shop(slow("mail", 3), always=mails).diagnose(tmp_path).verdict == "no_incident"


def test_spans_that_go_missing_are_not_a_fault(tmp_path):
    shop = Shop()
    shop.spans = [span for span in shop.spans if span["entity"] != "cart" or span["timestamp"] < ONSET]
    assert shop.diagnose(tmp_path).verdict == "no_incident"


def test_where_all_errors_are_kept_a_lull_is_no_rise_in_failures(tmp_path):
    def tail(request, number, start):
        return bool(request["pricing"].error) or number % (4 if start < ONSET else 100) == 1

    shop = Shop(title=ERRORS, every=1, always=failing("pricing", "no price", every=40), keep=tail)
    report = shop.logs_each("pricing", "quoting").diagnose(tmp_path)
    assert report.verdict in ("no_incident", "unknown")
    assert "failed since" not in said(report)
