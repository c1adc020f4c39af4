# memcached_exporter.
metrics:
  memcached_up: up
  memcached_current_connections: {role: connections, limit: memcached_max_connections}
  memcached_max_connections: connection_limit
  memcached_connections_{rejected,listener_disabled}: refusals
  memcached_{connections,read_bytes,written_bytes,items}_total: activity
  memcached_commands:
    - {labels: status=miss, role: cache_misses}
    - traffic
  memcached_items_evicted: cache_misses
  memcached_current_items: cache_size
  memcached_current_bytes: occupancy  # a full cache is its normal state
  memcached_limit_bytes: capacity
  memcached_slab_items_outofmemory: memory_errors
  memcached_process_{user,system}_cpu_seconds: cpu
  memcached_*: ignored
