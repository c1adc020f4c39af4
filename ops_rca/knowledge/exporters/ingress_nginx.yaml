# The ingress-nginx controller. Its `service` label names the backend.
peer: []
metrics:
  nginx_ingress_controller_requests: {role: work, type: counter, peer: &backend [exported_service, service]}
  nginx_ingress_controller_request_duration_seconds: latency
  nginx_ingress_controller_{response,header,connect}_duration_seconds: {role: call_latency, peer: *backend}
  nginx_ingress_controller_ingress_upstream_latency_seconds: {role: call_latency, peer: *backend}
  nginx_ingress_controller_{bytes_sent,request_size,response_size}_sum: {role: bytes, type: counter}
  nginx_ingress_controller_nginx_process_connections:
    - {labels: state=active, role: in_flight, type: gauge}
    - {labels: state=(accepted|handled), role: activity}
    - occupancy
  nginx_ingress_controller_nginx_process_requests: activity
  nginx_ingress_controller_nginx_process_cpu_seconds: cpu
  nginx_ingress_controller_nginx_process_resident_memory_bytes: memory
  nginx_ingress_controller_ssl_expire_time_seconds: {role: certificate, read: not_expired}
  nginx_ingress_controller_config_last_reload_successful: condition
  nginx_ingress_controller_{errors,check_errors}: {role: errors, type: counter}
  nginx_ingress_controller_*: ignored
