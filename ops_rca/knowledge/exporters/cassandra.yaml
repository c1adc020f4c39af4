# Instaclustr's cassandra-exporter, and the usual JMX rules.
metrics:
  cassandra_client_request_latency_seconds: latency
  cassandra_client_request_{timeouts,failures,unavailable_exceptions}: errors
  cassandra_clientrequest_{timeouts,failures,unavailables}_count: {role: errors, type: counter}
  cassandra_clientrequest_latency_count: {role: traffic, type: counter}
  cassandra_clientrequest_latency_{mean,95thpercentile,99thpercentile}: {role: latency, unit: µs}
  cassandra_{dropped_messages,droppedmessage_dropped_count}: {role: overload, type: counter}
  cassandra_{thread_pool_pending_tasks,threadpools_pendingtasks}: backlog
  cassandra_{thread_pool_active_tasks,threadpools_activetasks}: in_flight
  cassandra_thread_pool_blocked_tasks: overload
  cassandra_{table_estimated_pending_compactions,compaction_pendingtasks}: pending
  cassandra_{client_native_connections,client_connectednativeclients}: connections
  cassandra_storage_exceptions: {role: exceptions, type: counter}
  cassandra_storage_{load,load_bytes}: disk
  cassandra_endpoint_active: healthy
  cassandra_{table,keyspace,cache,columnfamily,commitlog,commit}_*: ignored
