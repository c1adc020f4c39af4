# Istio's standard metrics. Each call is reported twice, and the source's report is about the destination.
peer: []
metrics:
  istio_requests:
    - labels: reporter=source
      role: work
      peer: &destination [destination_workload, destination_canonical_service, destination_service_name, destination_service]
    - traffic
  istio_request_duration_{milliseconds,seconds}:
    - {labels: reporter=source, role: call_latency, peer: *destination}
    - latency
  istio_{request,response}_bytes_sum: bytes
  istio_{request,response}_messages: activity
  istio_tcp_{sent,received}_bytes: bytes
  istio_tcp_connections_opened:
    - {labels: '^(?=.*reporter=source).*response_flags=[^,]*(uf|uh|uo|nr)', role: call_errors, peer: *destination}
    - activity
  istio_tcp_connections_closed: activity
  istio_*: ignored
  pilot_{total_xds_rejects,total_xds_internal_errors,xds_write_timeout}: {role: errors, type: counter}
  pilot_proxy_convergence_time: {role: latency, unit: s}
  pilot_xds_pushes: {role: activity, type: counter}
