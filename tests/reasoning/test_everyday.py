"""Each everyday fault gets its name, the next step, and a command to look with where there is a usual one."""

import shlex

import numpy as np
import pytest

from ops_rca.render.markdown import render_markdown
from ops_rca.render.text import render_text
from tests.support.built import LATENCY, System, answer, facts
from tests.support.built_faults import bad_deploy, dead_store, failing_api, healthy, slow_store
from tests.support.telemetry import ONSET, START, TIMES


def hung():
    system = failing_api().without("store").gauge("store", "up", 1, 0, noise=0)
    return system.says("api", "call to store timed out after 2000 ms")


def sick_replica():
    system = System("web>api", title="requests fail").well("web").failing("web", 0.25)
    for instance, failing in (("api-1:80", 0), ("api-2:80", 5)):
        system.counter("api", "http_requests_total", 10, 10 - failing, status="200", instance=instance)
        system.counter("api", "http_requests_total", 0, failing, status="500", instance=instance)
    return system.says("api", "request {n} failed")


def slow_deploy():
    return healthy().slow("web").slow("api").changed("api", "Release 2.1")


def leak():
    system = failing_api().gauge("api", "hikaricp_connections_max", 20, noise=0)
    held = np.clip(2 + (TIMES - ONSET + 270) // 15, 2, 20)
    system.metric("api", "hikaricp_connections_active", held.tolist())
    return system.says("api", "Connection is not available, request timed out after 30000ms")


def postgres_says(*lines):
    system = System("web>api>db").well("web", "api").postgres("db").slow("web").slow("api").slow("db")
    for line in lines:
        system.says("db", line, level="LOG")
    return system


LOCKED = (
    "[7{n}] LOG:  process 7{n} still waiting for RowExclusiveLock on relation 16395 after 1000.1 ms",
    "[7{n}] DETAIL:  Process holding the lock: 4242. Wait queue: 7{n}.",
)
PAYMENTS = "POST https://api.payfast.example/v1/charges"
FAULTS = {
    "process_killed": (dead_store, "store", "systemctl status store"),
    "process_hung": (hung, "store", "ps -o"),
    "sick_replica": (sick_replica, "api", None),
    "bad_deploy": (bad_deploy, "api", None),
    "slow_dependency": (slow_deploy, "api", None),
    "wrong_credentials": (
        lambda: failing_api().says("api", 'password authentication failed for user "a"'),
        "api",
        None,
    ),
    "wrong_address": (lambda: failing_api().says("api", "dial tcp store:7071: connection refused"), "api", "ss -ltnp"),
    "certificate_expiry": (lambda: failing_api().says("api", "x509: certificate has expired"), "api", "openssl"),
    "disk_full": (lambda: failing_api().says("api", "write: no space left on device"), "api", "df -h"),
    "file_limit": (lambda: failing_api().says("api", "accept: too many open files"), "api", "prlimit"),
    "out_of_memory": (lambda: failing_api().says("api", "java.lang.OutOfMemoryError: Java heap space"), "api", "dmesg"),
    "cache_full": (
        lambda: (
            failing_api()
            .edge("api", "redis")
            .gauge("redis", "redis_connected_clients", 5)
            .says("api", "OOM command not allowed when used memory > 'maxmemory'")
        ),
        "redis",
        "redis-cli",
    ),
    "rate_limit": (lambda: failing_api().says("api", "limiting requests, excess: 10.5 by zone perip"), "api", None),
    "connection_leak": (leak, "api", "ss -tnp"),
    "slow_query": (lambda: postgres_says("duration: 1950.2 ms  statement: select * from orders"), "db", "seq_scan"),
    "lock_contention": (lambda: postgres_says(*LOCKED), "db", "pg_blocking_pids"),
    "third_party_slow": (lambda: failing_api().says("api", f"{PAYMENTS} timed out"), "api.payfast.example", None),
    "third_party_failing": (lambda: failing_api().says("api", f"{PAYMENTS} returned 503"), "api.payfast.example", None),
}


@pytest.mark.parametrize("mechanism", FAULTS)
def test_the_fault_is_named_with_its_command(mechanism):
    build, entity, command = FAULTS[mechanism]
    report = build().report()
    assert (report.candidates[0].entity, report.candidates[0].mechanism) == (entity, mechanism)
    commands = [action.command for action in report.actions if action.command]
    assert [command in one for one in commands] == ([True] if command else [])


def test_a_deploy_that_slows_is_in_the_first_line():
    assert slow_deploy().report().headline == 'slowdown at api, after the deploy "Release 2.1"'


def test_a_pool_that_fills_at_once_is_no_leak():
    system = leak().gauge("api", "hikaricp_connections_active", 2, 20, noise=0)
    assert system.report().candidates[0].mechanism == "pool_exhaustion"


def test_an_address_that_is_scraped_is_not_a_wrong_one():
    system = failing_api().says("api", "dial tcp store:7000: connection refused")
    system.gauge("store", "up", 1, noise=0, instance="store:7000")
    assert system.report().candidates[0].mechanism != "wrong_address"


def test_a_fault_on_every_replica_is_no_sick_replica():
    system = sick_replica().counter("api", "http_requests_total", 0, 5, status="500", instance="api-1:80")
    assert system.report().candidates[0].mechanism != "sick_replica"


def test_the_report_names_the_sick_replica_and_the_holder_of_a_lock():
    assert "only instance api-2:80" in sick_replica().report().headline
    system = postgres_says(*LOCKED).says("db", "[4242] LOG:  statement: vacuum full", ONSET - 5, ONSET, "LOG", 60)
    assert 'held by process 4242, which last logged "statement: vacuum full"' in facts(system.report(), "state")


def test_the_scope_has_both_the_route_and_the_replica():
    system = slow_store().without("web", "metrics")
    for route in ("/cart", "/home"):
        for pod in ("web-a", "web-b"):
            system.gauge("web", LATENCY, 0.05, 2 if (route, pod) == ("/cart", "web-b") else None, route=route, pod=pod)
    assert "only /cart; only web-b" in facts(system.report(), "harm")


def test_a_name_stays_one_word_in_a_command():
    name = "a b;$(id)"
    system = System(f"web>{name}", title="requests fail").well("web", name).failing("web").failing(name)
    report = system.says(name, "accept: too many open files").report()
    assert shlex.quote(name) in report.actions[0].command
    assert f"Look with  {report.actions[0].command}" in render_text(report)
    assert f"`{report.actions[0].command}`" in render_markdown(report)


@pytest.mark.parametrize(
    "banner",
    [
        "VFS: Disk quotas dquot_6.6.0",
        "OOM killer enabled.",
        "Rate limiting enabled, 100 requests a second",
        "HTTP client configured with retry policy: exponential",
        "pcieport 0000:00:1c.0: AER: Advanced Error Reporting enabled",
        "Using deadlock detector",
    ],
)
def test_a_fault_word_in_a_banner_is_no_fault(banner):
    report = healthy().says("api", banner, ONSET, level=None, every=20).report()
    assert report.verdict == "no_incident" and not report.facts


def test_a_client_that_made_no_retries_is_in_no_retry_loop():
    error = "HTTPConnectionPool(host='store', port=80): Max retries exceeded with url: /a (Connection refused)"
    report = dead_store().without("api", "logs").says("api", error).report()
    assert answer(report) == ("confirmed", "store")
    assert "retries" not in " ".join(step.cause for step in report.candidates[0].chain).replace(error, "")
    assert [action.kind for action in report.actions] == ["start_function"]


def test_a_graceful_reload_is_no_crash_loop():
    system = healthy().says("api", "Handling signal: hup", ONSET, ONSET + 1, "INFO")
    system.says("api", "Worker (pid:{n}) was sent SIGTERM!", ONSET + 1, ONSET + 5, every=1)
    system.says("api", "worker process {n} exited with code 0", ONSET + 1, ONSET + 5, "NOTICE", 1)
    system.says("api", "Booting worker with pid: {n}", ONSET + 1, ONSET + 5, "INFO", 1)
    assert system.gauge("api", "process_start_time_seconds", START, ONSET, noise=0).report().verdict == "no_incident"


def test_a_missing_template_is_no_failed_name_lookup_and_is_quoted():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1, in page\njinja2.TemplateNotFound: page.html'
    report = failing_api().says("api", trace).report()
    assert report.candidates[0].mechanism is None and "TemplateNotFound: page.html" in report.headline
