# Containers. The pause container and a pod's own cgroup repeat what the containers say.
metrics:
  container_cpu_usage_seconds:
    - &whole_pod {labels: 'container=pod(,|$)|^(?!.*\b(image|name|container)=[^,]).*\bid=/kubepods', role: occupancy}
    - role: cpu
      limit: [kube_pod_container_resource_limits, kube_pod_container_resource_limits_cpu_cores, container_spec_cpu_quota]
  container_cpu_{user,system}_seconds: occupancy
  container_cpu_load_average_10s: occupancy
  container_cpu_cfs_throttled_{periods,seconds}: throttling
  container_cpu_cfs_periods: ignored
  container_pressure_cpu_{waiting,stalled}_seconds: throttling
  container_spec_cpu_quota: {role: cpu_limit, per: container_spec_cpu_period}
  container_spec_cpu_{period,shares}: ignored
  container_memory_{working_set_bytes,rss}:
    - *whole_pod
    - role: memory
      limit:
        - kube_pod_container_resource_limits
        - kube_pod_container_resource_limits_memory_bytes
        - container_spec_memory_limit_bytes
  container_memory_usage_bytes: memory  # it includes page cache, which fills any limit harmlessly
  container_memory_{cache,swap,max_usage_bytes}: occupancy
  container_memory_{mapped_file,failures,kernel_usage,total_active_file_bytes,total_inactive_file_bytes}: ignored
  container_memory_failcnt: {role: mishaps, type: counter}
  container_oom_events: memory_errors
  container_spec_memory_limit_bytes: memory_limit
  container_spec_memory_{swap,reservation}_limit_bytes: capacity
  container_fs_usage_bytes: {role: disk, limit: container_fs_limit_bytes}
  container_fs_limit_bytes: disk_limit
  container_fs_{reads,writes}{,_bytes}: {role: disk_io, family: traffic}
  container_fs_{io_time,io_time_weighted,read,write}_seconds: disk_io
  container_fs_io_current: {role: disk_io, type: gauge}
  container_fs_{inodes,sector,reads_merged,writes_merged}_*: ignored
  container_blkio_device_usage: disk_io
  container_network_{receive,transmit}_bytes: bytes
  container_network_{receive,transmit}_packets: activity
  container_network_{receive,transmit}_packets_dropped: drops
  container_network_{receive,transmit}_errors: errors
  container_file_descriptors: open_files
  container_{threads,sockets}: in_flight
  container_processes: occupancy
  container_{threads_max,ulimits_soft}: capacity
  container_start_time_seconds: {role: restarts, read: changes}
  container_{last_seen,scrape_error,tasks_state}: ignored
  machine_{cpu_cores,memory_bytes}: capacity
