# Kong's Prometheus plug-in.
metrics:
  kong_http_{requests,status}: {role: traffic, type: counter}
  kong_{request,kong}_latency_ms: latency
  kong_upstream_latency_ms: {role: call_latency, peer: [exported_service, service]}
  kong_upstream_target_health:
    - {labels: state=healthy, role: replicas, peer: [target, upstream]}
    - condition
  kong_bandwidth_bytes: {role: bytes, type: counter}
  kong_datastore_reachable: condition
  kong_*: ignored
