# mysqld_exporter, for MySQL and MariaDB. Most status variables come untyped.
metrics:
  mysql_up: up
  mysql_global_status_threads_connected: {role: connections, limit: mysql_global_variables_max_connections}
  mysql_global_variables_max_connections: connection_limit
  mysql_global_status_connections: {role: activity, type: counter}  # every attempt since the start
  mysql_global_status_max_used_connections: occupancy
  mysql_global_status_threads_running: in_flight
  mysql_global_status_{questions,queries,commands}: {role: traffic, type: counter}
  mysql_global_status_{bytes_received,bytes_sent,innodb_row_ops,select_scan,select_full_join}: {role: activity, type: counter}
  mysql_global_status_innodb_{buffer_pool_reads,buffer_pool_read_requests,data_reads,data_writes}: {role: activity, type: counter}
  mysql_global_status_slow_queries: {role: latency, type: counter}
  mysql_global_status_aborted_clients: {role: work, type: counter, family: errors}  # any client that exits without a goodbye
  mysql_global_status_{aborted_connects,aborted_connects_preauth,access_denied_errors}: {role: errors, type: counter}
  mysql_global_status_connection_errors:
    - {labels: 'error=(?!max_conn)', role: errors, type: counter}
    - {role: refusals, type: counter}
  mysql_global_status_innodb_row_lock_current_waits: {role: locks, family: backlog}
  mysql_global_status_{innodb_row_lock_waits,table_locks_waited,innodb_deadlocks}: {role: lock_timeouts, type: counter}
  mysql_global_status_innodb_row_lock_time: {role: lock_timeouts, type: counter, family: latency}
  mysql_global_status_innodb_row_lock_time_avg: {role: time_spent, unit: ms}
  mysql_global_status_innodb_log_waits: {role: mishaps, type: counter}
  mysql_global_status_open_files: {role: open_files, limit: mysql_global_variables_open_files_limit}
  mysql_global_variables_open_files_limit: file_limit
  mysql_global_status_{buffer_pool_pages,innodb_buffer_pool_bytes_data,open_tables}: occupancy
  mysql_global_variables_{innodb_buffer_pool_size,table_open_cache,max_user_connections}: capacity
  mysql_global_variables_read_only: condition
  mysql_global_status_wsrep_{ready,connected}: up
  mysql_global_status_wsrep_cluster_size: replicas
  mysql_global_status_wsrep_local_{recv,send}_queue: backlog
  mysql_slave_status_seconds_behind_{master,source}: {role: lag, unit: s}
  mysql_slave_status_{slave,replica}_{io,sql}_running: healthy
  mysql_{global,info,perf,slave,exporter,binlog,engine,transaction}_*: ignored
