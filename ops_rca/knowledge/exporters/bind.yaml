# bind_exporter.
metrics:
  bind_up: up
  bind_incoming_queries: traffic
  bind_response_rcodes:
    - {labels: rcode=(servfail|refused), role: dns_errors}
    - activity
  bind_query_errors: errors
  bind_recursive_clients: in_flight
  bind_resolver_queries: work
  bind_resolver_query_duration_seconds: call_latency
  bind_resolver_query_errors: call_errors
  bind_resolver_query_retries: retries
