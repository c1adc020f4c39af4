import re
import subprocess
import sys
from pathlib import Path

import pytest

from ops_rca.knowledge.packs import FOLDER, entries_of, meanings_of, words_in
from ops_rca.knowledge.roles import Roles

ROLES = Roles()
PACKS = sorted(path.stem for path in FOLDER.glob("*.yaml"))


@pytest.mark.parametrize("pack", PACKS)
def test_every_entry_is_found_by_its_name_and_refers_to_what_exists(pack):
    for key, meanings in entries_of(pack).items():
        found = meanings_of(key.replace("*", "x"))
        assert found == meanings, key
        for meaning in meanings:
            role = ROLES[meaning.role]
            re.compile(meaning.labels or "")
            for limit in meaning.limit if isinstance(meaning.limit, tuple) else ():
                assert role.limit in {one.role for one in meanings_of(words_in(limit))}, (key, limit)


def test_the_manual_lists_the_packs():
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text()
    table = page.partition("## The packs")[2].partition("\n\nThe packs")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == PACKS


def test_only_the_packs_that_a_name_needs_are_parsed():
    program = (
        "from ops_rca.knowledge import packs, roles;"
        "roles.Roles().rule_for('redis_up', {}); print(packs.entries_of.cache_info().currsize)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "1\n"


@pytest.mark.parametrize(
    ("metric", "labels", "role"),
    [
        ("rpc_server_duration_milliseconds_count", {"rpc_grpc_status_code": "0"}, "traffic"),
        ("rpc_server_duration_milliseconds_count", {"rpc_grpc_status_code": "5"}, "traffic"),
        ("rpc.server.duration_count", {"rpc.grpc.status_code": "14"}, "errors"),
        ("acme_grpc_requests_total", {"code": "0"}, "traffic"),
        ("acme_grpc_requests_total", {"code": "13"}, "errors"),
        ("acme_requests_total", {"grpc_status": "0"}, "traffic"),
        ("acme_requests_total", {"code": "0"}, "errors"),
        ("acme_jobs_total", {"exit_code": "0"}, "work"),
        ("grpc_server_handled_total", {"grpc_code": "NotFound"}, "traffic"),
        ("grpc_client_handled_total", {"grpc_code": "DeadlineExceeded"}, "call_errors"),
        ("istio_requests_total", {"response_code": "200", "grpc_response_status": "0"}, "traffic"),
        ("istio_requests_total", {"response_code": "0", "grpc_response_status": ""}, "errors"),
        ("istio_requests_total", {"response_code": "503", "reporter": "source"}, "call_errors"),
        ("calls_total", {"span_kind": "SPAN_KIND_SERVER", "status_code": "STATUS_CODE_ERROR"}, "errors"),
        ("calls_total", {"span.kind": "SPAN_KIND_CLIENT", "status.code": "STATUS_CODE_ERROR"}, "call_errors"),
        ("calls_total", {"span_kind": "SPAN_KIND_SERVER", "status_code": "STATUS_CODE_UNSET"}, "traffic"),
        ("acme_calls", {"status.code": "STATUS_CODE_ERROR"}, "errors"),
        (
            "http_server_requests_seconds_count",
            {"status": "404", "outcome": "CLIENT_ERROR", "error": "none"},
            "traffic",
        ),
        ("http_server_requests_seconds_sum", {"status": "500"}, "latency"),
        ("envoy_cluster_upstream_rq_xx", {"envoy_response_code_class": "5"}, "call_errors"),
        ("response_total", {"direction": "outbound", "classification": "failure"}, "call_errors"),
        ("acme_dns_queries_total", {"rcode": "NOERROR"}, "traffic"),
    ],
)
def test_labels_say_what_failed_and_whose_call_it_was(metric, labels, role):
    assert ROLES.of_series(metric, labels) == role


def test_a_role_file_comes_before_a_pack_and_a_pack_before_a_guess(tmp_path):
    path = tmp_path / "roles.yaml"
    path.write_text("series: [{match: '^redis_db_keys$', role: backlog}]")
    roles = Roles.load([path])
    found = [
        roles.rule_for(name, {}) for name in ("redis_db_keys", "mysql_global_status_connections", "db_connections")
    ]
    assert [(one.role, one.source) for one in found] == [
        ("backlog", "user"),
        ("activity", "mysql"),
        ("connections", "guess"),
    ]


def test_what_the_server_calls_a_counter_is_not_guessed_to_be_held():
    assert ROLES.rule_for("db_connections", {}, "counter").role == "activity"
