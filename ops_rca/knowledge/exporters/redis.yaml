# redis_exporter, for Redis and Valkey.
metrics:
  redis_up: up
  redis_connected_clients: {role: connections, limit: [redis_config_maxclients, redis_max_clients]}
  redis_{config_maxclients,max_clients}: connection_limit
  redis_blocked_clients: in_flight
  redis_rejected_connections: refusals
  redis_{connections_received,net_input_bytes,net_output_bytes}: activity
  redis_commands{,_processed}: traffic
  redis_commands_duration_seconds: {role: latency, per: redis_commands_total}
  redis_{errors,commands_failed_calls,commands_rejected_calls}: {role: errors, type: counter}
  redis_{total_error_replies,acl_access_denied_auth}: {role: mishaps, type: counter}
  redis_{latency_percentiles_usec,latest_fork_seconds,last_slow_execution_duration_seconds}: time_spent
  redis_slowlog_length: occupancy
  redis_memory_used_bytes: {role: memory, limit: redis_memory_max_bytes}
  redis_memory_max_bytes: memory_limit
  redis_config_maxmemory: capacity
  redis_memory_used_rss_bytes: occupancy
  redis_cpu_{sys,user}_seconds: cpu
  redis_keyspace_hits: work
  redis_{keyspace_misses,evicted_keys,expired_keys}: cache_misses
  redis_db_keys: cache_size
  redis_{key_size,stream_group_lag,stream_group_messages_pending}: backlog
  redis_stream_group_consumers: consumers
  redis_{master_link_up,rdb_last_bgsave_status,aof_last_write_status,cluster_state}: healthy
  redis_{connected_slaves,loading_dump_file,aof_last_bgrewrite_status}: condition
  redis_cluster_slots_{fail,pfail}: degraded
  redis_connected_slave_lag_seconds: lag
  redis_master_last_io_seconds_ago: pending
  # An application's own measure of its calls often takes the same prefix.
  redis_{client,command,request,operation,call}_{duration,latency}_seconds: call_latency
  redis_{client,command,request,operation,call,connection}_errors: call_errors
  redis_*: ignored
