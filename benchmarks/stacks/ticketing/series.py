"""Choose the series to export, as a team's relabelling rules would."""

import re

from layout import HOST, PROBE

ENTITY_OF_JOB = {"node": HOST, "blackbox": PROBE}

KEPT = re.compile(
    r"""up | build_info | http_request_.* | cache_.* | orders_.* | payment_.* | jobs_.*
    | process_(cpu_seconds_total|resident_memory_bytes|open_fds|max_fds|start_time_seconds)
    | nodejs_(eventloop_lag_p99_seconds|heap_size_used_bytes|active_handles_total)
    | haproxy_process_(start_time_seconds|current_connections)
    | haproxy_frontend_(current_sessions|http_requests_total|http_responses_total|request_errors_total|bytes_out_total)
    | haproxy_backend_(active_servers|current_queue|http_responses_total|retry_warnings_total)
    | haproxy_(backend|server)_(current_sessions|sessions_total|(connection|response)_errors_total)
    | haproxy_(backend|server)_(response|connect)_time_average_seconds
    | haproxy_server_(status|check_failures_total|check_duration_seconds|http_responses_total)
    | mysql_up | mysql_global_variables_(max_connections|read_only|innodb_buffer_pool_size)
    | mysql_global_status_(aborted_(clients|connects)|access_denied_errors|bytes_(sent|received)|connections|queries)
    | mysql_global_status_(threads_(connected|running)|max_used_connections|slow_queries|select_scan|uptime|rows_read)
    | mysql_global_status_(innodb_row_lock_(current_waits|time|waits)|innodb_deadlocks|table_locks_waited|open_tables)
    | mysql_global_status_(commands_total|connection_errors_total|innodb_data_(reads|writes)|created_tmp_tables)
    | collectd_memcached_(df_.*|memcached_(command_total|connections|items|octets_.*|ops_total)|ps_cputime_.*|uptime)
    | node_(cpu_seconds_total|load1|memory_Mem(Available|Total)_bytes|filesystem_(avail|size)_bytes)
    | probe_(success|duration_seconds|http_status_code|http_content_length)""",
    re.VERBOSE,
)
KEPT_LABEL_VALUES = {
    "proxy": "public|web",
    "code": "[245]xx",
    "state": "UP|DOWN",
    "command": "select|insert|update|delete|begin|commit|rollback|alter_table|create_index|drop_index|set_option",
    "mode": "idle|user|system|iowait",
    "mountpoint": "/|.*/spool",
}


def is_kept(labels: dict[str, str], root: str) -> bool:
    name, mountpoint = labels["__name__"], labels.get("mountpoint", "/")
    if name.startswith("process_") and labels["job"] in {"mariadb", "node"}:  # these describe the exporter
        return False
    if mountpoint != "/" and not mountpoint.startswith(root):  # another copy's volume
        return False
    wanted = all(re.fullmatch(values, labels[key]) for key, values in KEPT_LABEL_VALUES.items() if key in labels)
    return wanted and bool(KEPT.fullmatch(name))
