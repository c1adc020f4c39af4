# postgres_exporter.
metrics:
  pg_up: up
  pg_stat_database_numbackends: {role: connections, limit: pg_settings_max_connections}
  pg_settings_max_connections: connection_limit
  pg_{database,roles}_connection_limit: capacity
  pg_stat_activity_count:
    - {labels: wait_event_type=lock, role: locks}
    - in_flight
  pg_stat_activity_max_tx_duration: {role: locks, family: latency}
  pg_locks_count: locks
  pg_long_running_transactions{,_oldest_timestamp_seconds}: occupancy
  pg_stat_database_xact_commit: {role: traffic, type: counter}
  pg_stat_database_xact_rollback: {role: work, type: counter, family: errors}  # pools roll back as a matter of course
  pg_stat_database_deadlocks: {role: lock_timeouts, type: counter}
  pg_stat_database_{conflicts,checksum_failures,sessions_fatal}: {role: mishaps, type: counter}
  pg_stat_database_{tup_fetched,tup_returned,tup_inserted,tup_updated,tup_deleted}: {role: activity, type: counter}
  pg_stat_database_blks_{read,hit}: {role: activity, type: counter}
  pg_stat_database_blk_{read,write}_time: {role: time_spent, type: counter, unit: ms}
  pg_stat_database_temp_bytes: {role: occupancy, type: counter}
  pg_stat_user_tables_seq_{scan,tup_read}: {role: activity, type: counter}
  pg_stat_user_tables_n_dead_tup: occupancy
  pg_stat_statements_seconds: {role: latency, per: pg_stat_statements_calls_total}
  pg_stat_statements_calls: {role: activity, type: counter}
  pg_stat_archiver_failed_count: {role: mishaps, type: counter}
  pg_replication_lag{,_seconds}: {role: lag, unit: s}
  pg_{stat_replication,replication_slots}_pg_wal_lsn_diff: {role: pending, unit: B}
  pg_replication_{is_replica,slots_active,slot_slot_is_active}: condition
  pg_{database,wal}_size_bytes: occupancy
  pg_postmaster_start_time_seconds: {role: restarts, read: changes}
  pg_{settings,stat,statio,exporter,scrape,replication,database,wal}_*: ignored
  pg_static: ignored
  postgres_exporter_*: ignored
