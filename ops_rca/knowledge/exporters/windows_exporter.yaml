# Windows hosts, IIS and SQL Server.
metrics:
  windows_cpu_time:
    - {labels: mode=idle, role: ignored}
    - {role: cpu, unit: s}
  windows_system_processor_queue_length: {role: throttling, type: gauge, family: backlog}
  windows_system_{threads,processes}: occupancy
  windows_system_{system_up_time,boot_time_timestamp,boot_time_timestamp_seconds}: {role: restarts, read: changes}
  windows_{os_physical_memory_free,memory_physical_free,memory_available}_bytes:
    {role: memory_free, limit: [windows_cs_physical_memory_bytes, windows_memory_physical_total_bytes]}
  windows_{cs_physical_memory,memory_physical_total,memory_commit_limit}_bytes: memory_limit
  windows_memory_committed_bytes: {role: memory, limit: windows_memory_commit_limit}
  windows_memory_commit_limit: memory_limit
  windows_{os_virtual_memory_free,os_paging_free,pagefile_free}_bytes: occupancy
  windows_{os_visible_memory,os_virtual_memory,os_paging_limit,pagefile_limit}_bytes: capacity
  windows_os_processes: occupancy
  windows_{os_processes_limit,cs_logical_processors,cpu_logical_processor}: capacity
  windows_logical_disk_free_bytes: {role: disk_free, limit: windows_logical_disk_size_bytes}
  windows_logical_disk_size_bytes: disk_limit
  windows_{logical,physical}_disk_requests_queued: {role: disk_io, type: gauge, family: backlog}
  windows_{logical,physical}_disk_{read_bytes,write_bytes,reads,writes}: {role: disk_io, family: traffic}
  windows_{logical,physical}_disk_{read,write,read_write}{,_latency}_seconds: {role: disk_io, family: latency}
  windows_net_bytes_{received,sent}: {role: link_traffic, limit: windows_net_current_bandwidth_bytes}
  windows_net_{bytes,packets,packets_received,packets_sent}: activity
  windows_net_current_bandwidth{,_bytes}: link_speed
  windows_net_packets_{outbound,received}_discarded: drops
  windows_net_packets_received_errors: link_errors
  windows_net_packets_outbound_errors: errors
  windows_net_output_queue_length_packets: pending
  windows_tcp_segments_retransmitted: {role: retransmits, type: counter}
  windows_tcp_{connection_failures,connections_reset}: {role: mishaps, type: counter}
  windows_tcp_connections_established: in_flight
  windows_service_{state,status}: condition
  windows_process_cpu_time: {role: cpu, unit: s}
  windows_process_{working_set,working_set_private,private}_bytes: memory
  windows_process_handles: open_files
  windows_process_threads: in_flight
  windows_iis_requests: traffic
  windows_iis_current_connections: connections
  windows_iis_{sent,received}_bytes: bytes
  windows_iis_{worker_request_errors,rejected_async_io_requests,http_request_total_rejected_request}: errors
  windows_iis_{not_found,locked}_errors: mishaps
  windows_iis_total_worker_process_failures: {role: crashes, type: counter}
  windows_iis_current_application_pool_state: condition
  windows_iis_http_requests_current_queue_size: backlog
  windows_mssql_genstats_user_connections: connections
  windows_mssql_genstats_blocked_processes: locks
  windows_mssql_sqlstats_batch_requests: {role: traffic, type: counter}
  windows_mssql_locks_{deadlocks,lock_timeouts}: {role: lock_timeouts, type: counter}
  windows_*: ignored
