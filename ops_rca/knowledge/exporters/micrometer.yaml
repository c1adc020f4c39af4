# Spring Boot and the JVM, through Micrometer or the Java client.
metrics:
  http_server_requests_seconds: latency
  http_{server,client}_requests_seconds_max: time_spent
  http_{server,client}_requests_active_seconds_{active_count,gcount,count}: {role: in_flight, type: gauge}
  http_{server,client}_requests_active_seconds{,_max,_gsum,_duration_sum}: ignored
  http_client_requests_seconds: {role: call_latency, peer: [client_name, clientName]}
  spring_cloud_gateway_requests_seconds: {role: call_latency, peer: [routeUri, routeId]}
  spring_data_repository_invocations_seconds: call_latency
  spring_{kafka,rabbitmq,rabbit}_listener_seconds: latency
  spring_kafka_template_seconds: call_latency
  spring_security_*: ignored
  lettuce_command_completion_seconds: {role: call_latency, peer: remote}
  mongodb_driver_commands_seconds: {role: call_latency, peer: server_address}
  mongodb_driver_pool_checkedout: pool
  mongodb_driver_pool_waitqueuesize: wait
  jvm_memory_{used,used_bytes,bytes_used,pool_bytes_used}:
    - {labels: 'eden|survivor|nursery', role: memory}  # young pools fill up between any two collections
    - role: memory
      limit: [jvm_memory_max_bytes, jvm_memory_bytes_max, jvm_memory_pool_bytes_max, jvm_memory_limit, jvm_memory_limit_bytes]
  jvm_memory_{max_bytes,bytes_max,pool_bytes_max}: memory_limit
  jvm_memory_{committed*,bytes_committed,init*,bytes_init}: ignored
  jvm_gc_{pause,collection}_seconds: gc
  jvm_gc_pause_seconds_max: time_spent
  jvm_gc_overhead{,_percent}: {role: gc, type: gauge, unit: ""}
  jvm_gc_live_data_size_bytes: {role: memory, limit: jvm_gc_max_data_size_bytes}
  jvm_gc_max_data_size_bytes: memory_limit
  jvm_{gc,classes,buffer,compilation}_*: ignored
  jvm_threads_{live,live_threads,current}: in_flight
  jvm_threads_{states_threads,state,daemon_threads,daemon,peak_threads,peak}: occupancy
  jvm_threads_deadlocked: locks
  jvm_threads_started*: ignored
  "{process,system}_cpu_usage": {role: cpu, limit: 1}
  process_cpu_time_ns: cpu
  system_load_average_1m: {role: cpu, type: gauge}
  system_cpu_count: capacity
  process_files_open{,_files}: {role: open_files, limit: [process_files_max_files, process_files_max]}
  process_files_max{,_files}: file_limit
  disk_free_bytes: {role: disk_free, limit: disk_total_bytes}
  disk_total_bytes: disk_limit
  "{logback,log4j2}_events":
    - {labels: level=(error|fatal), role: errors}
    - ignored
  hikaricp_{connections_active,active_connections}: {role: pool, limit: [hikaricp_connections_max, hikaricp_max_connections]}
  hikaricp_{connections_max,max_connections}: pool_limit
  hikaricp_{connections_pending,pending_threads,connections_acquire_seconds}: wait
  hikaricp_connection{,s}_timeout: {role: wait, type: counter, family: errors}
  hikaricp_connections_{usage,creation}_seconds: call_latency
  hikaricp_connections{,_idle}: occupancy
  hikaricp_*: ignored
  jdbc_connections_active: {role: pool, limit: jdbc_connections_max}
  jdbc_connections_max: pool_limit
  jdbc_connections_{idle,min}: ignored
  r2dbc_pool_acquired_connections: {role: pool, limit: r2dbc_pool_max_allocated_connections}
  r2dbc_pool_max_allocated_connections: pool_limit
  r2dbc_pool_pending_connections: wait
  tomcat_threads_busy{,_threads}: {role: workers, limit: [tomcat_threads_config_max_threads, tomcat_threads_config_max]}
  tomcat_threads_config_max{,_threads}: worker_limit
  tomcat_connections_current_connections: {role: connections, limit: tomcat_connections_config_max_connections}
  tomcat_connections_config_max_connections: connection_limit
  tomcat_{threads_current_threads,sessions_active_current_sessions}: occupancy
  tomcat_{global_error,servlet_error,sessions_rejected_sessions}: mishaps
  tomcat_global_request_seconds: latency
  tomcat_global_{sent,received}_bytes: activity
  tomcat_*: ignored
  jetty_threads_busy: {role: workers, limit: jetty_threads_config_max}
  jetty_threads_config_max: worker_limit
  jetty_threads_jobs: backlog
  executor_active_threads: {role: workers, limit: executor_pool_max_threads}
  executor_pool_max_threads: worker_limit
  executor_queued_tasks: backlog
  executor_completed_tasks: work
  executor_{pool_size_threads,queue_remaining_tasks}: occupancy
  executor_pool_core_threads: ignored
  cache_gets:
    - {labels: result=miss, role: cache_misses}
    - work
  resilience4j_retry_calls:
    - {labels: kind=successful_without_retry, role: work}
    - {labels: kind=failed_without_retry, role: call_errors}
    - retries
  resilience4j_circuitbreaker_state: condition
  resilience4j_circuitbreaker_calls_seconds: {role: call_latency, peer: name}
  resilience4j_circuitbreaker_not_permitted_calls: {role: call_errors, peer: name}
  resilience4j_circuitbreaker_failure_rate: {role: mishaps, type: gauge}
  resilience4j_{bulkhead_available_concurrent_calls,ratelimiter_available_permissions}: occupancy
  resilience4j_bulkhead_max_allowed_concurrent_calls: capacity
  resilience4j_ratelimiter_waiting_threads: wait
  resilience4j_circuitbreaker_*: ignored
  application_{ready,started}_time_seconds: ignored
