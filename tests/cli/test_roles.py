import pytest

PAGE = """\
# HELP acme_connections Connections ever made, "all" of them.
# TYPE acme_connections counter
acme_connections 811042
# TYPE http_request_duration_seconds histogram
http_request_duration_seconds_bucket{le="+Inf",code="500"} 3 # {trace_id="a b"} 0.2 1520879607.789
http_request_duration_seconds_sum{code="500"} 0.4 1520879607.789
http_request_duration_seconds_count{code="500"} 3 1520879607789
http_request_duration_seconds_created{code="500"} 1.5e9
{"http.server.active_requests","url.path"="/a,\\"b}"} NaN
widgets 1
widgets 2
# EOF
"""


def described(ops_rca, tmp_path, text, *options):
    (tmp_path / "page.txt").write_text(text)
    return ops_rca("roles", "page.txt", *options)


def test_each_series_is_given_once_with_its_role_family_and_source(ops_rca, tmp_path):
    found = described(ops_rca, tmp_path, PAGE, "--format", "json").json["series"]
    assert [(one["metric"], one["role"], one["family"], one["source"]) for one in found] == [
        ("acme_connections", "activity", "traffic", "guess"),
        ("http_request_duration_seconds_bucket", "latency", "latency", "http"),
        ("http_request_duration_seconds_sum", "latency", "latency", "http"),
        ("http_request_duration_seconds_count", "errors", "errors", "http"),
        ("http_request_duration_seconds_created", "ignored", "none", "guess"),
        ("http.server.active_requests", "in_flight", "usage", "opentelemetry"),
        ("widgets", "unknown", "none", "guess"),
    ]
    assert found[5]["labels"] == {"url.path": '/a,"b}'}


def test_the_table_uses_the_role_files_of_the_settings(ops_rca, tmp_path):
    (tmp_path / "roles.yaml").write_text("series: [{match: widgets, role: backlog}]")
    (tmp_path / "ops-rca.toml").write_text('roles_files = ["roles.yaml"]')
    lines = described(ops_rca, tmp_path, "widgets 1\nredis_up 1\ngo_info 1\n").out.splitlines()
    assert [line.split() for line in lines[1:3]] == [
        ["widgets", "1", "backlog", "backlog", "user"],
        ["redis_up", "1", "up", "state", "redis"],
    ]
    assert lines[-1].startswith("3 series: 2 known, 0 guessed")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no series"),
        ("up 1\n<html><body>Not found</body>\n", "line 2 is not"),
        ('up{job="a} 1\n', "line 1 is not"),
        ("up\n", "line 1 is not"),
        ('{"status": "success"}', "line 1 is not"),
    ],
)
def test_what_is_no_metrics_page_gets_one_message(ops_rca, tmp_path, text, message):
    outcome = described(ops_rca, tmp_path, text)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
