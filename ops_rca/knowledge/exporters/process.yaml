# The process collector that every Prometheus client library has.
metrics:
  process_cpu_seconds: cpu
  process_resident_memory_bytes:
    {role: memory, limit: [kube_pod_container_resource_limits, kube_pod_container_resource_limits_memory_bytes]}
  process_virtual_memory{,_max}_bytes: ignored
  process_open_fds: {role: open_files, limit: process_max_fds}
  process_max_fds: file_limit
  process_threads: in_flight
  process_start_time_seconds: {role: restarts, read: changes}
  process_network_{receive,transmit}_bytes: activity
