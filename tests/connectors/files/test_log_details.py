import json

import polars as pl
import pytest

from ops_rca_connectors import Inventory, Window, files
from ops_rca_connectors.files.formats.log_details import with_details

JAVA = "java.io.IOException: broken pipe\n\tat a.B.c(B.java:1)"
COMBINED = '10.0.0.9 - - [x] "GET /a HTTP/1.1" 502 157 "-" "Mozilla/5.0"'
REQUEST = {"method": "GET", "path": "/a", "status": 502}


def read(message, record):
    frame = pl.DataFrame({name: [str(value)] for name, value in record.items()})
    return with_details(pl.Series([message], dtype=pl.String), frame)[0]


@pytest.mark.parametrize(
    ("message", "record", "whole"),
    [
        ("failed", {"error.message": "broken pipe", "error.stack_trace": JAVA}, f"failed\n{JAVA}"),
        ("failed", {"exception": JAVA}, f"failed\n{JAVA}"),
        (f"failed\n{JAVA}", {"stack_trace": JAVA}, f"failed\n{JAVA}"),
        ("failed", {"exception.type": "Boom", "exception.message": "no"}, "failed: Boom: no"),
        ("failed", {"error": "refused", "stacktrace": "main.f\n\tmain.go:1"}, "failed: refused\nmain.f\n\tmain.go:1"),
        ("failed: refused", {"err": "refused"}, "failed: refused"),
        (None, {"error.message": "refused"}, "refused"),
        ("fine", {"error": "false"}, "fine"),
        ("", {"error": "-"}, ""),
        ("job done", {"status": 500}, "job done"),
        ("job done", {"status": "ok", "path": "/a"}, "job done"),
        (COMBINED, {"http.response.status_code": 502, "url.original": "/a"}, COMBINED),
    ],
)
def test_an_error_is_added_once_and_other_lines_stay(message, record, whole):
    assert read(message, record) == whole


@pytest.mark.parametrize(
    ("message", "record", "more"),
    [
        (None, {"request": "GET /a?token=x HTTP/1.1", "status": 502, "request_time": "0.250"}, {"duration": 0.25}),
        (None, {"method": "GET", "path": "/a", "response_code": 502, "duration": 250}, {"duration": 0.25}),
        (
            None,
            {"RequestMethod": "GET", "RequestPath": "/a", "DownstreamStatus": 502, "Duration": 10**9},
            {"duration": 1},
        ),
        (None, {**REQUEST, "latency": "250ms", "upstream_addr": "b:80"}, {"duration": 0.25, "upstream": "b:80"}),
        (COMBINED, {**REQUEST, "event.duration": 3 * 10**9}, {"duration": 3}),
        ('said "no" \\', {"req.method": "GET", "req.url": "/a", "res.statusCode": 502}, {"message": 'said "no" \\'}),
    ],
)
def test_a_request_in_fields_is_one_json_object_in_seconds(message, record, more):
    assert json.loads(read(message, record)) == REQUEST | more


def test_a_status_with_a_time_is_a_request_even_with_no_path():
    line = read("request completed", {"res.statusCode": 502, "responseTime": 12})
    assert json.loads(line) == {"status": 502, "duration": 0.012, "message": "request completed"}


def test_a_service_that_is_spelt_in_two_cases_is_one_entity(tmp_path):
    lines = [{"time": 1_700_000_000 + n, "service": name, "msg": "hi"} for n, name in enumerate(("Orders", "orders"))]
    (tmp_path / "export.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (source,) = files.open_exports(logs=[tmp_path / "export.jsonl"])
    assert source.read(Inventory(window=Window(start=0, end=2e9), of="logs")).entities == ("orders",)


@pytest.mark.parametrize("varies", [False, True], ids=["lines alike", "an unread field of many lengths"])
def test_the_one_exception_far_down_a_long_log_is_read(tmp_path, varies):
    lines = [{"time": 1.7e9 + n, "service": "api", "msg": "ok", "user": "u" * (n % 7) * varies} for n in range(5000)]
    lines[4000] |= {"msg": "failed", "stack_trace": JAVA}
    (tmp_path / "a.log").write_text("".join(json.dumps(line | {"time": int(line["time"])}) + "\n" for line in lines))
    messages = files.open_logs(tmp_path / "a.log").log_of("api").lines["message"]
    assert messages[4000] == f"failed\n{JAVA}"
