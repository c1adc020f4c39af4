# The Linkerd proxy. Its names have no prefix, so only the `direction` label marks them as its own.
peer: []
metrics:
  response_total:
    - {labels: direction=outbound, role: work, peer: &dst [dst_deployment, dst_statefulset, dst_service, authority, dst]}
    - {labels: direction=inbound, role: traffic}
  route_response_total:
    - {labels: direction=outbound, role: work, peer: *dst}
    - {labels: direction=inbound, role: traffic}
  "{,route_}request_total": {labels: direction=(in|out)bound, role: activity}
  "{,route_}response_latency_ms":
    - {labels: direction=outbound, role: call_latency, peer: *dst}
    - {labels: direction=inbound, role: latency}
  route_retryable: {labels: direction=outbound, role: retries}
  route_actual_{request,response}: {labels: direction=outbound, role: activity}
  tcp_open_connections: {labels: direction=(in|out)bound, role: in_flight}
  tcp_{open,read_bytes,write_bytes}_total: {labels: direction=(in|out)bound, role: activity}
  tcp_close_total:
    - {labels: 'errno=\w|classification=failure', role: mishaps}
    - {labels: direction=(in|out)bound, role: activity}
  inbound_http_{authz_deny,errors}: errors
  outbound_http_errors: call_errors
  outbound_{http,grpc}_route_retry_requests: retries
  outbound_http_balancer_endpoints: condition
  identity_cert_expiration_timestamp_seconds: {role: certificate, read: not_expired}
