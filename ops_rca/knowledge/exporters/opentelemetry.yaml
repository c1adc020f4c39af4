# OpenTelemetry's semantic conventions, old and stable, with or without the unit that Prometheus appends.
peer: []
metrics:
  http_server_request_duration{,_seconds}: {role: latency, unit: s}
  "{http,rpc}_server_duration{,_milliseconds}": {role: latency, unit: ms}
  rpc_server_call_duration{,_seconds}: {role: latency, unit: s}
  http_server_active_requests: in_flight
  http_{server,client}_{request,response}_{,body_}size{,_bytes}_sum: activity
  http_{server,client}_{request,response}_{,body_}size{,_bytes}: ignored
  rpc_{server,client}_{request_size,response_size,requests_per_rpc,responses_per_rpc}{,_bytes}: ignored
  http_client_request_duration{,_seconds}: &call
    role: call_latency
    unit: s
    peer: &peer [peer_service, "server_address:server_port", "net_peer_name:net_peer_port", http_host]
  "{http,rpc}_client_duration{,_milliseconds}": {role: call_latency, unit: ms, peer: *peer}
  "{rpc_client_call,db_client_operation,messaging_client_operation,messaging_publish}_duration{,_seconds}": *call
  dns_lookup_duration{,_seconds}: {role: time_spent, unit: s}
  http_client_active_requests: in_flight
  http_client_open_connections: occupancy
  http_client_connection_duration{,_seconds}: ignored
  http_client_request_time_in_queue{,_seconds}: {role: wait, unit: s}
  db_client_{connection_count,connections_usage}:
    - {labels: state=idle, role: occupancy}
    - {role: pool, limit: [db_client_connection_max, db_client_connections_max]}
  db_client_connection{,s}_max: pool_limit
  db_client_connection{,s}_idle_{max,min}: ignored
  db_client_connection{,s}_pending_requests: wait
  db_client_connection{,s}_timeouts: {role: wait, type: counter, family: errors}
  db_client_connection_wait_time{,_seconds}: {role: wait, unit: s}
  db_client_connections_wait_time{,_milliseconds}: {role: wait, unit: ms}
  db_client_connection_{use,create}_time{,_seconds}: {role: time_spent, unit: s}
  db_client_connections_{use,create}_time{,_milliseconds}: {role: time_spent, unit: ms}
  messaging_process_duration{,_seconds}: {role: latency, unit: s}
  messaging_{client_sent,client_published,publish}_messages: {role: published, type: counter}
  messaging_{client_consumed,receive,process}_messages: {role: work, type: counter}
  jvm_memory_limit{,_bytes}: memory_limit
  jvm_gc_duration{,_seconds}: {role: gc, unit: s}
  jvm_thread_count: in_flight
  jvm_cpu_time{,_seconds}: {role: cpu, unit: s, type: counter}
  jvm_cpu_recent_utilization{,_ratio}: {role: cpu, limit: 1}
  jvm_{cpu_count,class_*}: ignored
  "{system,process}_cpu_time{,_seconds}":
    - {labels: (state|mode)=idle, role: ignored}
    - {role: cpu, unit: s, type: counter}
  "{system,process}_cpu_utilization{,_ratio}":
    - {labels: (state|mode)=idle, role: ignored}
    - {role: cpu, limit: 1}
  system_cpu_load_average_{1m,5m,15m}{,_ratio}: {role: cpu, type: gauge}
  system_memory_usage{,_bytes}:
    - {labels: 'state=(?!used)', role: occupancy}
    - memory
  system_memory_utilization{,_ratio}:
    - {labels: 'state=(?!used)', role: occupancy}
    - {role: memory, limit: 1}
  system_filesystem_usage{,_bytes}:
    - {labels: 'state=(?!used)', role: occupancy}
    - disk
  system_filesystem_utilization{,_ratio}: {role: disk, limit: 1}
  system_disk_io_time{,_seconds}: {role: disk_io, type: counter}
  system_disk_{io,io_bytes,operations}: {role: disk_io, type: counter, family: traffic}
  system_network_io{,_bytes}: {role: bytes, type: counter}
  system_network_errors: {role: errors, type: counter}
  system_network_{,packet_}dropped: {role: drops, type: counter}
  system_network_connections: occupancy
  process_memory_usage{,_bytes}: memory
  process_{open_file_descriptors,open_file_descriptor_count}: open_files
  k8s_container_restarts: {role: restarts, type: counter}
  k8s_{container_ready,deployment_available}: replicas
  otelcol_exporter_queue_size: backlog
  otelcol_exporter_queue_capacity: capacity
  otelcol_exporter_send_failed_*: {role: call_errors, type: counter}
  otelcol_exporter_sent_*: {role: work, type: counter}
  otelcol_receiver_accepted_*: {role: traffic, type: counter}
  otelcol_receiver_refused_*: {role: errors, type: counter}
  otel_{scope,sdk}_*: ignored
