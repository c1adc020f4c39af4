import pytest

pytestmark = pytest.mark.xdist_group("model")  # one worker, so that each scenario is diagnosed once

FIX = "- max_connections = 50\n+ max_connections = 200\n- alert_if_avg_wait_ms = 100\n+ alert_if_avg_wait_ms = 300"


def results(incident, diff):
    return [edit.result for edit in incident.review(diff)]


def in_file(path, lines):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{lines}"


def tied_diff(incident):
    return incident.assessment.judgement.causes[0].changes[0].diff


def reversed_diff(diff):
    return "\n".join({"-": "+", "+": "-"}.get(line[0], line[0]) + line[1:] for line in diff.splitlines())


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("retry_storm", "masks_symptom"),
        ("traffic_surge", "masks_symptom"),
        ("slow_dependency", "masks_symptom"),
        ("pool_exhaustion", "addresses_cause"),
        ("mtu_mismatch", "unrelated"),
        ("healthy", "unrelated"),
        ("blind_spot", "unknown"),
    ],
)
def test_the_same_fix_on_twin_incidents(case, name, first):
    assert results(case(name), FIX) == [first, "silences_alert"]


@pytest.mark.parametrize("name", ["retry_storm", "pool_exhaustion", "slow_dependency", "mtu_mismatch", "acl_block"])
def test_reverting_the_tied_change_addresses_the_cause_and_repeating_it_does_not(case, name):
    diff = tied_diff(case(name))
    assert set(results(case(name), reversed_diff(diff))) == {"addresses_cause"}
    assert set(results(case(name), diff)) == {"unknown"}


@pytest.mark.parametrize(
    ("name", "diff", "result"),
    [
        ("retry_storm", "-max_retries: 10\n+max_retries: 3", "addresses_cause"),
        ("retry_storm", " retry:\n-  max: 10\n+  max: 3", "addresses_cause"),
        ("retry_storm", "+maxRetries = 3", "addresses_cause"),
        ("retry_storm", "-max_retries: 3\n+max_retries: 10", "unknown"),
        ("retry_storm", "-pool_timeout = 5s\n+pool_timeout = 1m", "masks_symptom"),
        ("retry_storm", "-log_level = info\n+log_level = debug", "unrelated"),
        ("retry_storm", "-frobnicate = 1\n+frobnicate = 2", "unknown"),
        ("slow_dependency", "-max_retries: 10\n+max_retries: 3", "masks_symptom"),
        ("traffic_surge", "+rate_limit: 100", "addresses_cause"),
        ("pool_exhaustion", "+max_connections = 200", "addresses_cause"),
        ("pool_exhaustion", "-max_connections = 200\n+max_connections = 50", "unknown"),
        ("pool_exhaustion", "-max_connections = 2\n+max_connections = 4", "unknown"),
        ("pool_exhaustion", "-maximumPoolSize=10\n+maximumPoolSize=50", "masks_symptom"),
        ("pool_exhaustion", in_file("redis.conf", "-maxclients 50\n+maxclients 200"), "unrelated"),
        ("mtu_mismatch", "- mtu 1400\n+ mtu 1600", "unknown"),
        ("mtu_mismatch", " interface eth99\n- mtu 1400\n+ mtu 9000", "unrelated"),
        ("mtu_mismatch", "-session_timeout: 5\n+session_timeout: 30", "masks_symptom"),
        ("acl_block", "- deny tcp any any eq 23", "unknown"),
    ],
)
def test_edits(case, name, diff, result):
    assert results(case(name), diff) == [result]


def test_the_right_setting_counts_only_on_the_right_entity(case):
    storm, lines = case("retry_storm"), "-max_retries: 10\n+max_retries: 3"
    assert results(storm, in_file(f"{storm.culprits[0]}/values.yaml", lines)) == ["addresses_cause"]
    assert results(storm, in_file(f"{storm.report.incident.entity}.yaml", lines)) == ["masks_symptom"]
    assert results(storm, f" [{storm.entity('producer')}]\n{lines}") == ["unrelated"]


@pytest.mark.parametrize(
    ("lines", "result"),
    [
        ('-    expr: avg(wait{a="1",b="2"}) > 100\n+    expr: avg(wait{a="1",b="2"}) > 300', "silences_alert"),
        ("-    expr: success < 0.99\n+    expr: success < 0.9", "silences_alert"),
        ("-    expr: success < 0.9\n+    expr: success < 0.99", "unrelated"),
        ("-    for: 5m\n+    for: 1h", "silences_alert"),
        ("+    for: 10m", "silences_alert"),
        ("     labels:\n-      severity: page\n+      severity: warning", "silences_alert"),
        ("-    enabled: true\n+    enabled: false", "silences_alert"),
        ("-  - alert: Lag\n-    expr: lag > 5", "silences_alert"),
        ("+  - alert: Retries\n+    expr: retries > 5", "unrelated"),
        ("-    expr: wait > 100\n+    expr: other > 100", "unknown"),
    ],
)
def test_alert_rules(case, lines, result):
    assert results(case("retry_storm"), in_file("db.yml", f"   - alert: PoolWait\n{lines}")) == [result]
