import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca_connectors import InputError

ROLES = Roles()


@pytest.mark.parametrize(
    ("metric", "labels", "role"),
    [
        ("rabbitmq_queue_messages_ready", {}, "backlog"),
        ("rabbitmq_channel_messages_redelivered_total", {}, "redeliveries"),
        ("kafka_consumergroup_lag", {}, "backlog"),
        ("kafka_topic_partition_current_offset", {"topic": "orders"}, "enqueued"),
        ("kafka_topic_partition_current_offset", {"topic": "orders-retry"}, "redeliveries"),
        ("celery_task_retried_total", {}, "retries"),
        ("celery_task_failed_total", {}, "errors"),
        ("pg_stat_database_numbackends", {}, "connections"),
        ("pg_settings_max_connections", {}, "connection_limit"),
        ("pg_settings_lock_timeout_seconds", {}, None),
        ("pgbouncer_pools_client_waiting_connections", {}, "wait"),
        ("mysql_global_status_threads_connected", {}, "connections"),
        ("redis_rejected_connections_total", {}, "refusals"),
        ("redis_keyspace_misses_total", {}, "cache_misses"),
        ("hikaricp_connections_pending", {}, "wait"),
        ("hikaricp_connections_active", {}, "pool"),
        ("http_server_requests_seconds", {}, "latency"),
        ("container_cpu_cfs_throttled_periods_total", {}, "throttling"),
        ("container_memory_working_set_bytes", {}, "memory"),
        ("kube_pod_container_status_restarts_total", {}, "restarts"),
        ("node_filesystem_avail_bytes", {}, "disk_free"),
        ("node_netstat_Ip_FragFails", {}, "too_big"),
        ("probe_success", {}, "probe"),
        ("probe_ssl_earliest_cert_expiry", {}, "certificate"),
        ("ifOperStatus", {}, "link_state"),
        ("ifHCInOctets", {}, "link_traffic"),
        ("ifOutDiscards", {}, "drops"),
        ("/interfaces/interface/state/counters/in-fcs-errors", {}, "link_errors"),
        ("http_requests_total", {"code": "503"}, "errors"),
        ("http_requests_total", {"code": "200"}, "traffic"),
        ("Checkout Latency-90", {}, "latency"),
        ("chat_room_users", {}, None),
    ],
)
def test_series(metric, labels, role):
    assert ROLES.of_series(metric, labels) == role


@pytest.mark.parametrize(
    ("level", "message", "role"),
    [
        ("ERROR", "%LINK-3-UPDOWN: Interface Gi0/1, changed state to down", "link_down"),
        ("NOTICE", "%LINK-5-CHANGED: Interface Gi0/1, changed state to administratively down", "admin_down"),
        ("WARNING", "SNMP_TRAP_LINK_DOWN: ifIndex 5, ifAdminStatus up(1), ifOperStatus down(2)", "link_down"),
        ("WARNING", "%%01ACLE/4/ACLLOG(l):Acl 3001 deny udp 192.0.2.1(2152)", "denied"),
        (None, "OSPF: Packet[DD]: Neighbor 192.0.2.1 MTU 1500 is larger than [west]'s MTU 1400", "ospf_stuck"),
        (None, "BGP: %NOTIFICATION: sent to neighbor 192.0.2.2 4/0 (Hold Timer Expired)", "bgp_down"),
        ("FATAL", "remaining connection slots are reserved for superusers", "refusals"),
        ("ERROR", "QueuePool limit of size 5 overflow 10 reached, connection timed out", "wait"),
        ("WARN", "消息处理超时，第3次重试", "retries"),
        ("ERROR", "获取数据库连接超时", "wait"),
        ("ERROR", "sqlite3.OperationalError: database is locked", "lock_timeouts"),
        ("ERROR", "14 UNAVAILABLE: No connection established", "unreachable"),
        ("ERROR", "rpc error: code = PermissionDenied desc = caller not allowed", "rejected"),
        ("ERROR", "CircuitBreaker 'pricing' is OPEN and does not permit further calls", "call_errors"),
        ("ERROR", "PHP Fatal error:  Uncaught TypeError: heading()", "exceptions"),
        (None, "/ `from_string': 'R-1' is an invalid ObjectId. (BSON::ObjectId::Invalid)", "exceptions"),
        ("ERROR", "something nobody has seen before", "errors"),
        ("INFO", "handled 18 messages (0 failed)", None),
    ],
)
def test_log_lines(level, message, role):
    assert ROLES.of_log(message, level) == role


def test_a_change_is_cosmetic_only_if_nothing_else_was_edited():
    relabel = " interface eth0\n- description uplink\n+ description no drop zone"
    assert ROLES.of_change("tidy up", relabel) == ("cosmetic",)
    assert ROLES.of_change("tidy up", relabel + "\n+ mtu 1400") == ("mtu",)


def test_a_users_rule_comes_first_and_cannot_hang(tmp_path):
    path = tmp_path / "roles.yaml"
    path.write_text("series: [{match: '^chat_room', role: traffic}]\nlogs: [{match: '^(a+)+$', role: crashes}]")
    roles = Roles.load([path])
    assert roles.of_series("chat_room_users", {}) == "traffic"
    assert roles.of_log("a" * 400 + "!", "INFO") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("series: [{match: x, role: nonesuch}]", "no role is called 'nonesuch'"),
        ("logs: [{match: '(', role: errors}]", "not a regular expression"),
        ("version: 2", "version"),
        ("serie: []", "serie"),
    ],
)
def test_a_bad_roles_file_is_named(tmp_path, text, message):
    path = tmp_path / "roles.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"roles.yaml.*{message}"):
        Roles.load([path])
