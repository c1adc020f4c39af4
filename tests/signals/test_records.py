"""Log lines in JSON or logfmt are read apart from their envelope."""

import json

import pytest

from ops_rca.signals.lines import about_others, addresses_in, quotation, thrown_in
from tests.support.built import answer, facts
from tests.support.built_faults import KEY_ERROR, failing_api

PINO = {"level": 50, "time": 1, "pid": 7, "hostname": "vm", "url": "/cart", "msg": "request errored"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (
            json.dumps({"err": {"type": "Oops", "message": "no stock"}} | PINO),
            "Oops: no stock: request errored url=/cart",
        ),
        (json.dumps({"message": "failed", "exc_info": KEY_ERROR}), "failed … KeyError: 'unit_price'"),
        (f"level=error pod=a msg=failed exception={json.dumps(KEY_ERROR)}", "failed … KeyError: 'unit_price'"),
        ('{"level": "error", "msg": "cut sho', '{"level": "error", "msg": "cut sho'),
        ("a=1 b=2 and then prose", "a=1 b=2 and then prose"),
    ],
    ids=["pino", "json stack", "logfmt stack", "truncated", "no record"],
)
def test_a_record_is_quoted_by_what_it_says(line, said):
    assert quotation(line) == said


def test_a_hostname_inside_an_error_is_the_callees():
    line = json.dumps(PINO | {"err": {"message": "lookup failed", "hostname": "store.internal"}})
    assert addresses_in(about_others(quotation(line))) == (("store.internal", ""),)


@pytest.mark.parametrize("line", ["{" + json.dumps(PINO) + "}", "request errored on host=vm"])
def test_the_writers_own_machine_is_not_whom_an_error_is_about(line):
    system = failing_api().edge("api", "vm", "runs_on").gauge("vm", "node_load1", 1).says("api", line)
    report = system.report()
    assert answer(report) == ("confirmed", "api")
    assert "request errored" in facts(report, "error")


@pytest.mark.parametrize(
    ("stack", "package"),
    [
        ("Error: x\n    at ack (/srv/node_modules/mqtt/lib/ack.js:7:2)\n    at go (/srv/app/main.js:1:1)", "mqtt"),
        ("E: x\n\tat java.base.net.Socket.read(S.java:1)\n\tat org.postgresql.core.Q.run(Q.java:2)", "postgresql"),
    ],
)
def test_the_innermost_frame_outside_the_runtime_says_who_threw(stack, package):
    assert package in thrown_in(stack).split()
    assert "app" not in thrown_in(stack).split()


def test_a_path_names_nobody_unless_it_is_a_socket():
    assert "orders" not in about_others("timeout in request:/api/orders/7")
    assert "orders" in about_others("connect() /run/shop/orders.sock: Permission denied")
