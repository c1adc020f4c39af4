# HAProxy's own endpoint, and haproxy_exporter. A backend's or a server's series are about what is behind it.
metrics:
  haproxy_up: up
  haproxy_frontend_http_responses: traffic
  haproxy_frontend_{http_requests,sessions,connections,bytes_in,bytes_out}: activity
  haproxy_frontend_current_sessions: in_flight
  haproxy_frontend_limit_sessions: connection_limit
  haproxy_frontend_requests_denied: rate_limited
  haproxy_frontend_{request_errors,denied_connections,denied_sessions}: mishaps
  haproxy_frontend_internal_errors: errors
  haproxy_frontend_status: condition
  haproxy_backend_http_responses: {role: work, peer: &behind [proxy, backend, server]}
  haproxy_server_http_responses:
    - {labels: code=5, role: call_errors, peer: *behind}
    - activity
  haproxy_{backend,server}_{connection,response}_errors: {role: call_errors, peer: *behind}
  haproxy_{backend,server}_{,http_}response_time_average_seconds: {role: call_latency, peer: *behind}
  haproxy_{backend,server}_{,http_}{connect,queue,total}_time_average_seconds: time_spent
  haproxy_{backend,server}_{status,up}:
    - {labels: 'state=(?!up)', role: condition}
    - {role: replicas, peer: *behind}
  haproxy_backend_active_servers: {role: replicas, peer: *behind}
  haproxy_backend_current_queue: {role: wait, peer: *behind}
  haproxy_server_current_queue: pending
  haproxy_backend_{retry,redispatch}_warnings: retries
  haproxy_server_{retry,redispatch}_warnings: {role: mishaps, family: retries}
  haproxy_{backend,server}_{sessions,http_requests,bytes_in,bytes_out,connection_attempts}: activity
  haproxy_{backend,server}_current_sessions: occupancy
  haproxy_{backend,server}_limit_sessions: capacity
  haproxy_{backend,server}_{client_aborts,server_aborts,check_failures}: mishaps
  haproxy_server_check_status: condition
  haproxy_process_current_connections: {role: connections, limit: haproxy_process_max_connections}
  haproxy_process_max_connections: connection_limit
  haproxy_*: ignored
