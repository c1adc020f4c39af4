# ASP.NET Core, Kestrel and the .NET runtime. Requests are in the opentelemetry and http packs.
peer: []
metrics:
  kestrel_active_connections: connections
  kestrel_queued_{connections,requests}: backlog
  kestrel_rejected_connections: {role: refusals, type: counter}
  kestrel_{active_tls_handshakes,upgraded_connections}: occupancy
  kestrel_tls_handshake_duration{,_seconds}: {role: time_spent, unit: s}
  kestrel_*: ignored
  aspnetcore_diagnostics_exceptions: {role: exceptions, type: counter}
  aspnetcore_rate_limiting_requests:
    - {labels: 'result=(?!acquired)', role: rate_limited, type: counter}
    - {role: activity, type: counter}
  aspnetcore_rate_limiting_queued_requests: backlog
  aspnetcore_rate_limiting_active_request_leases: occupancy
  aspnetcore_rate_limiting_request_time_in_queue{,_seconds}: {role: wait, unit: s}
  aspnetcore_routing_match_attempts: {role: activity, type: counter}
  aspnetcore_*: ignored
  signalr_server_active_connections: connections
  httpclient_request_duration_seconds: {role: call_latency, peer: [host, client]}
  httpclient_requests_in_progress: in_flight
  "{dotnet,process_runtime_dotnet}_thread_pool_queue_length{,_total}": {role: backlog, type: gauge}
  "{dotnet,process_runtime_dotnet}_thread_pool_thread{,s}_count{,_total}": {role: in_flight, type: gauge}
  "{dotnet,process_runtime_dotnet}_exceptions{,_count}": {role: mishaps, type: counter}  # most are caught
  "{dotnet_monitor_lock_contentions,process_runtime_dotnet_monitor_lock_contention_count}": {role: occupancy, type: counter}
  "{dotnet_gc_pause_time,process_runtime_dotnet_gc_duration}{,_seconds,_nanoseconds}": {role: gc, type: counter}
  "{dotnet_gc_collections,dotnet_collection_count,process_runtime_dotnet_gc_collections_count}": {role: occupancy, type: counter}
  "{dotnet_gc_last_collection_heap_size,process_runtime_dotnet_gc_heap_size}{,_bytes}": memory
  dotnet_{total_memory_bytes,process_memory_working_set,process_memory_working_set_bytes}: memory
  dotnet_process_cpu_time{,_seconds}: {role: cpu, unit: s, type: counter}
  dotnet_*: ignored
  process_runtime_dotnet_*: ignored
  process_{working_set,private_memory}_bytes: memory
  process_num_threads: in_flight
  process_open_handles: open_files
