# ncabatoff/process-exporter: groups of processes on a host.
metrics:
  namedprocess_namegroup_num_procs: {role: replicas, read: is_some}  # many servers fork for each client
  namedprocess_namegroup_cpu_seconds: cpu
  namedprocess_namegroup_memory_bytes:
    - {labels: memtype=resident, role: memory}
    - ignored
  namedprocess_namegroup_open_filedesc: open_files
  namedprocess_namegroup_worst_fd_ratio: {role: open_files, limit: 1}
  namedprocess_namegroup_num_threads: in_flight
  namedprocess_namegroup_{read,write}_bytes: {role: disk_io, family: traffic}
  namedprocess_namegroup_states: condition
  namedprocess_namegroup_oldest_start_time_seconds: {role: restarts, read: changes}
  namedprocess_*: ignored
