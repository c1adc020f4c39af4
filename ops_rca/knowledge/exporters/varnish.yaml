# prometheus_varnish_exporter.
metrics:
  varnish_up: up
  varnish_main_client_req: {role: traffic, type: counter}
  varnish_main_cache_hit: {role: work, type: counter}
  varnish_main_{cache_miss,n_lru_nuked}: {role: cache_misses, type: counter}
  varnish_main_n_object: cache_size
  varnish_main_{backend_fail,backend_unhealthy,backend_busy,fetch_failed}: {role: call_errors, type: counter}
  varnish_main_backend_retry: {role: retries, type: counter}
  varnish_main_{sess_dropped,req_dropped,threads_limited,threads_failed}: {role: overload, type: counter}
  varnish_main_threads: in_flight
  varnish_main_thread_queue_len: backlog
  varnish_backend_up: {role: replicas, peer: [backend, server]}
  varnish_backend_req: {role: work, type: counter, peer: [backend, server]}
  varnish_sma_g_{bytes,space}: occupancy
  varnish_*: ignored
