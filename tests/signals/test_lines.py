import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.access import status_in
from ops_rca.signals.directory import Directory
from ops_rca.signals.lines import about_others, addresses_in, essence, quotation, without_preamble
from ops_rca.signals.series import signals_of
from ops_rca.signals.templates import templates_in
from ops_rca_connectors.reading import LogLine
from tests.support.errors import CAUSES, PYTHON
from tests.support.telemetry import START, curve, series

ROLES = Roles()


def templates(*messages, level="ERROR", entity="api"):
    lines = [LogLine(timestamp=START + n, entity=entity, level=level, message=text) for n, text in enumerate(messages)]
    return templates_in(lines, ROLES)


@pytest.mark.parametrize(("entry", "cause"), CAUSES.items(), ids=["python", "java"])
def test_an_error_is_quoted_down_to_its_last_cause(entry, cause):
    assert quotation(entry) == f"{entry.splitlines()[0]} … {cause}"


def test_the_cause_survives_a_very_deep_stack():
    deep = PYTHON.replace("  File", '  File "/app/wrap.py", line 3, in call\n    return inner()\n' * 2000 + "  File")
    assert essence(deep)[1] == CAUSES[PYTHON]


def test_a_single_line_is_its_own_quotation():
    assert quotation("payment 7 failed") == "payment 7 failed"


@pytest.mark.parametrize(
    ("line", "status"),
    [('10.0.0.1 - - "GET /cart HTTP/1.1" 502 157', 502), ("GET /items/404 200", 200), ("sent 500 messages", None)],
)
def test_only_an_access_line_has_a_status(line, status):
    assert status_in(line) == status


@pytest.mark.parametrize(
    ("line", "addresses"),
    [
        ("Error 111 connecting to 10.0.3.7:6379. Connection refused.", {("10.0.3.7", "6379")}),
        ('connection to server at "db" (10.0.0.5), port 5432 failed', {("db", "5432")}),
        ("HTTPConnectionPool(host='stock', port=8080): Read timed out", {("stock", "8080")}),
        ("getaddrinfo ENOTFOUND payments.internal", {("payments.internal", "")}),
        ('connect() failed, client: 10.9.9.9:5110, upstream: "http://10.0.0.2:8000/cart"', {("10.0.0.2", "8000")}),
        ("panic at handler.go:117 at 12:30:45", set()),
    ],
)
def test_the_addresses_that_an_error_names(line, addresses):
    assert set(addresses_in(about_others(line))) == addresses


def test_lines_that_differ_in_their_data_are_one_template():
    (template,) = templates(*(f"payment {n} failed after {n * 7} ms" for n in range(30)))
    assert template.lines[0].message.startswith("payment 29 ")


def test_tracebacks_with_one_first_line_and_two_causes_stay_apart():
    other = PYTHON.replace(CAUSES[PYTHON], "ZeroDivisionError: division by zero")
    found = templates(*(entry.format(n=n) for n in range(5) for entry in (PYTHON, other)))
    assert sorted(essence(one.lines[0].message)[1][:4] for one in found) == ["KeyE", "Zero"]


@pytest.mark.parametrize(("status", "tags"), [(200, ()), (404, ()), (503, ("server_errors", "errors"))])
def test_an_access_line_says_no_more_than_its_status(status, tags):
    (template,) = templates(f'10.0.0.1 - - "GET /retry/timeout HTTP/1.1" {status} 157', level="INFO")
    assert template.tags == tags


@pytest.mark.parametrize(
    ("host", "port", "entity"),
    [
        ("10.0.3.7", "6379", "sessions"),
        ("stock.shop.svc.cluster.local", "80", "stock"),
        ("STOCK", "", "stock"),
        ("127.0.0.1", "8002", "stock"),
        ("10.0.3.8", "9000", "left"),
        ("10.0.3.8", "9002", None),
        ("10.9.9.9", "8002", None),
    ],
    ids=["scrape target", "dns name", "name", "start-up line", "host and port", "shared host", "port alone"],
)
def test_an_address_is_joined_to_the_one_entity_that_lives_there(host, port, entity):
    homes = {"sessions": "10.0.3.7:9121", "left": "10.0.3.8:9000", "right": "10.0.3.8:9001"}
    signals = {
        name: signals_of([series("latency_seconds", curve(0.05), entity=name, instance=home)], ROLES)
        for name, home in homes.items()
    }
    started = {"stock": templates("Listening at: http://127.0.0.1:8002", level="INFO", entity="stock")}
    assert Directory([*homes, "stock"], signals, started, ROLES).at(host, port) == entity


@pytest.mark.parametrize(
    "preamble",
    [
        "2026-01-05 17:18:40.442 UTC [29304] shop@shop LOG: ",
        "2026/01/05 17:18:40 [error] 7#7: *12 ",
        "level=ERROR ",
        "[27-Dec-2026 13:53:31 UTC] ERROR ",
        "",
    ],
)
def test_a_line_without_its_preamble_begins_with_what_happened(preamble):
    assert without_preamble(f"{preamble}process 7 still waiting") == "process 7 still waiting"
