# Node.js, through prom-client.
metrics:
  nodejs_eventloop_lag_{mean,p99}_seconds: {role: throttling, type: gauge, family: latency}
  nodejs_eventloop_lag{,_p50,_p90,_max}_seconds: time_spent
  nodejs_eventloop_utilization{,_ratio}: {role: cpu, limit: 1}
  nodejs_gc_duration_seconds: gc
  nodejs_heap_size_used_bytes: memory
  nodejs_{heap_size_total,external_memory,heap_space_size_used}_bytes: {role: occupancy, type: gauge}
  nodejs_active_handles_total: {role: in_flight, type: gauge}
  nodejs_active_{handles,requests,requests_total,resources,resources_total}: {role: occupancy, type: gauge}
  nodejs_*: ignored
  process_cpu_{user,system}_seconds: occupancy
  process_heap_bytes: occupancy
