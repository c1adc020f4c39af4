# CoreDNS. Its `server` label is its own listener, and `to` an upstream resolver.
peer: []
metrics:
  coredns_dns_{requests,request_count}: traffic
  coredns_dns_{responses,response_rcode_count}:
    - {labels: rcode=(servfail|refused), role: dns_errors}
    - activity
  coredns_dns_request_duration_seconds: latency
  coredns_forward_{requests,responses}: {role: work, peer: to}
  coredns_{forward,proxy}_request_duration_seconds: {role: call_latency, peer: to}
  coredns_{forward,proxy}_healthcheck_{failures,broken}: {role: call_errors, peer: to}
  coredns_forward_max_concurrent_rejects: overload
  coredns_cache_hits: work
  coredns_cache_requests: activity
  coredns_cache_misses: cache_misses
  coredns_cache_entries: cache_size
  coredns_panic{s,_count}: exceptions
  coredns_{reload_failed,health_request_failures}: errors
  coredns_health_request_duration_seconds: time_spent
  coredns_*: ignored
