# Percona's mongodb_exporter, in its present names and its compatible ones.
metrics:
  mongodb_up: up
  mongodb_{,ss_,mongod_}connections:
    - {labels: =current, role: connections}
    - {labels: =totalcreated, role: activity, type: counter}
    - {labels: =rejected, role: refusals, type: counter}
    - occupancy
  mongodb_connections_metrics_created: activity
  mongodb_{ss_opcounters,op_counters,mongod_op_counters}: {role: traffic, type: counter}
  mongodb_{ss_metrics_document,mongod_metrics_document,ss_opLatencies_ops,mongod_op_latencies_ops}: {role: activity, type: counter}
  mongodb_{ss_network_bytesIn,ss_network_bytesOut,ss_network_numRequests,network_bytes}: {role: activity, type: counter}
  mongodb_ss_opLatencies_latency: {role: latency, type: counter, unit: µs, per: mongodb_ss_opLatencies_ops}
  mongodb_mongod_op_latencies_latency: {role: latency, type: counter, unit: µs, per: mongodb_mongod_op_latencies_ops_total}
  mongodb_{ss_globalLock_currentQueue,mongod_global_lock_current_queue}: {role: locks, family: backlog}
  mongodb_{ss_globalLock_activeClients_*,mongod_global_lock_client}: in_flight
  mongodb_{ss_asserts,asserts}:
    - {labels: =(user|warning|rollovers), role: mishaps, type: counter}
    - {role: errors, type: counter}
  mongodb_{ss_metrics_cursor_timedOut,mongod_metrics_cursor_timed_out}: {role: mishaps, type: counter}
  mongodb_ss_metrics_operation_writeConflicts: {role: lock_timeouts, type: counter}
  mongodb_{ss_metrics_cursor_open,mongod_metrics_cursor_open}: occupancy
  mongodb_ss_mem_resident: memory
  mongodb_memory:
    - {labels: type=resident, role: memory}
    - occupancy
  mongodb_{ss_wt_cache_bytes_currently_in_the_cache,mongod_wiredtiger_cache_bytes}: occupancy
  mongodb_{ss_wt_cache_maximum_bytes_configured,mongod_wiredtiger_cache_max_bytes}: capacity
  mongodb_ss_wt_concurrent_transactions_*: occupancy
  mongodb_dbstats_fsUsedSize: {role: disk, limit: mongodb_dbstats_fsTotalSize}
  mongodb_dbstats_fsTotalSize: disk_limit
  mongodb_{,mongod_}replset_member_replication_lag: {role: lag, unit: s}
  mongodb_{rs_members,replset_member,mongod_replset_member}_health: healthy
  mongodb_{rs_members_state,rs_myState,mongod_replset_my_state,mongod_replset_member_state}: condition
  mongodb_{ss,sys,rs,top,collstats,dbstats,indexstats,mongod,mongos,oplog,instance}_*: ignored
