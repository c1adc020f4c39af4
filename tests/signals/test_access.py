import pytest

from ops_rca.signals.access import route_in, seconds_in, status_in
from tests.support.built import System, answer, facts
from tests.support.built_faults import KEY_ERROR
from tests.support.telemetry import ONSET, START

COMBINED = '10.0.0.7 - - [18/Mar/2026:09:00:02 +0000] "GET /items/12?a=5s HTTP/1.1" 502 512 "-" "curl/8.5.0"'


@pytest.mark.parametrize(
    ("line", "seconds"),
    [
        (COMBINED, None),
        (f"{COMBINED} 0.250", 0.25),
        (f"{COMBINED} 250000", None),
        (f'{COMBINED} rt=0.250 uct="0.001" urt="0.249"', 0.25),
        (f"{COMBINED} 431 0.250 [shop-web-80] [] 10.1.0.4:80 512 0.249 502", 0.25),
        (f'{COMBINED} 17 "web@file" "http://10.1.0.4:80" 250ms', 0.25),
        ('10.0.0.7:5 [18/Mar/2026:09:00:02.1] www web/a 0/0/1/249/250 502 512 - - ---- "GET /items/12 HTTP/1.1"', 0.25),
        ('[2026-03-18T09:00:02.1Z] "GET /items/12 HTTP/1.1" 502 UF 0 91 250 - "-" "curl/8.5.0"', 0.25),
        ("GET /items/12 502 250.000 ms - 512", 0.25),
        ('[GIN] 2026/03/18 - 09:00:02 | 502 |     250ms |  10.0.0.7 | GET      "/items/12"', 0.25),
        ("method=GET path=/items/12 status=502 duration=250.1", None),
        ("method=GET path=/items/12 status=502 duration_ms=250", 0.25),
        ('{"method":"GET","path":"/items/12","status":502,"duration":0.25}', 0.25),
        ('{"req":{"url":"/items/12"},"res":{"statusCode":502},"responseTime":250}', 0.25),
        ('{"RequestMethod":"GET","RequestPath":"/items/12","DownstreamStatus":502,"Duration":250000000}', 0.25),
    ],
)
def test_status_time_and_route_are_read_in_each_layout(line, seconds):
    assert (status_in(line), seconds_in(line), route_in(line)) == (502, pytest.approx(seconds), "/items/*")


def test_a_number_in_another_line_is_no_status():
    assert status_in("exit status 503 of the hook") is None


def edge(title, status=200, seconds=0.012):
    """A proxy with nothing but its access log, in which one route changes."""

    def line(path, status, seconds):
        return f'10.0.0.7 - - "GET {path} HTTP/1.1" {status} 512 "-" "curl/8.5.0"' + f" {seconds}" * bool(seconds)

    system = System("edge>api", title=title).well("api")
    usual = 0.012 if seconds else None
    system.says("edge", line("/home", 200, usual), START, level=None, every=2)
    system.says("edge", line("/cart", 200, usual), START, ONSET, None, 6)
    return system.says("edge", line("/cart", status, seconds), level=None, every=6)


def test_the_time_in_access_lines_shows_the_symptom():
    report = edge("requests are slow", seconds=2.01).slow("api").says("api", "slow request", level="WARN").report()
    assert answer(report) == ("confirmed", "api")
    assert "/cart slowed from 12 ms to 2.01 s" in facts(report, "harm")


def test_the_share_and_the_routes_of_failures_come_from_the_access_log():
    told = facts(edge("requests fail", status=502).report(), "harm")
    assert "about 25% of the requests" in told and "(502); only /cart" in told


@pytest.mark.parametrize(
    ("title", "seconds", "verdict"),
    [
        ("requests are slow", 0.012, "no_incident"),
        ("requests are slow", None, "unknown"),
        ("requests fail", None, "no_incident"),
    ],
)
def test_an_access_log_shows_health_only_in_what_it_records(title, seconds, verdict):
    assert edge(title, seconds=seconds).report().verdict == verdict


def test_a_fault_word_in_a_url_is_no_fault():
    line = '10.0.0.7 - - "GET /errors/timeout HTTP/1.1" 200 9 "https://a.example/?level=error" "curl/8.5.0" 0.012'
    assert edge("requests fail").says("edge", line, level=None).report().verdict == "no_incident"


@pytest.mark.parametrize(("every", "verdict"), [(6, "confirmed"), (15, "suspected")])
def test_the_same_failed_requests_at_both_ends_show_an_inferred_edge(every, verdict):
    system = edge("requests fail", status=502).failing("api").says("api", KEY_ERROR)
    system.edges[0]["inferred"] = True
    system.says("api", '127.0.0.1 - - "GET /cart HTTP/1.0" 502 28', level=None, every=every)
    assert answer(system.report()) == (verdict, "api")
