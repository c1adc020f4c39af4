# Caddy. Its `server` label is its own listener.
peer: []
metrics:
  caddy_http_requests: traffic
  caddy_http_request_errors: errors
  caddy_http_{request,response}_duration_seconds: latency
  caddy_http_requests_in_flight: in_flight
  caddy_http_{request,response}_size_bytes_sum: activity
  caddy_reverse_proxy_upstreams_healthy: {role: replicas, peer: upstream}
  caddy_config_last_reload_successful: condition
  caddy_*: ignored
