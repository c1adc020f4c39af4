# nginx-prometheus-exporter (stub_status and NGINX Plus), the VTS module and the log exporter.
metrics:
  nginx{,plus}_up: up
  nginx{,plus}_http_requests: traffic
  nginx{,plus}_connections_active: in_flight
  nginx{,plus}_connections_{accepted,handled}: {role: activity, type: counter}
  nginx_connections_{reading,writing,waiting}: occupancy
  nginx_exporter_*: ignored
  nginx_http_response_count: traffic
  nginx_http_{response_time_seconds,response_time_seconds_hist,request_duration_seconds}: latency
  nginx_http_upstream_time_seconds{,_hist}: call_latency
  nginx_vts_server_requests:
    - {labels: code=total, role: ignored}
    - traffic
  nginx_vts_server_request_{seconds,duration_seconds}: latency
  nginx_vts_upstream_requests:
    - {labels: code=total, role: ignored}
    - {role: work, peer: [backend, upstream]}
  nginx_vts_upstream_response_{seconds,duration_seconds}: {role: call_latency, peer: [backend, upstream]}
  nginxplus_connections_dropped: {role: refusals, type: counter}
  nginxplus_server_zone_responses: {role: traffic, type: counter}
  nginxplus_upstream_server_responses: {role: work, type: counter, peer: &upstream [server, upstream]}
  nginxplus_upstream_server_fails: {role: call_errors, type: counter, peer: *upstream}
  nginxplus_upstream_server_response_time: {role: call_latency, unit: ms, peer: *upstream}
  nginxplus_upstream_server_state: {role: replicas, read: is_one, peer: *upstream}
  nginxplus_*: ignored
