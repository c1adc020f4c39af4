# Envoy's statistics. A cluster is what it calls.
peer: []
metrics:
  envoy_server_live: up
  envoy_server_state: condition
  envoy_server_memory_{allocated,heap_size}: memory
  envoy_server_total_connections: connections
  envoy_http_downstream_rq_xx: {role: traffic, type: counter}
  envoy_http_downstream_rq_5xx: {role: errors, type: counter}
  envoy_http_downstream_{rq,rq_completed,cx,cx_rx_bytes,cx_tx_bytes}: {role: activity, type: counter}
  envoy_http_downstream_rq_time: {role: latency, unit: ms}
  envoy_http_downstream_rq_active: in_flight
  envoy_http_downstream_rq_{timeout,idle_timeout}: {role: timeouts, type: counter}
  envoy_http_downstream_rq_{rx,tx}_reset: {role: mishaps, type: counter}
  envoy_{http,listener}_downstream_cx_active: connections
  envoy_listener_downstream_{cx_overflow,cx_overload_reject,global_cx_overflow}: {role: refusals, type: counter}
  envoy_{listener,cluster}_ssl_{connection_error,fail_verify_error}: {role: certificate_errors, type: counter}
  envoy_cluster_upstream_rq{,_xx}: {role: work, type: counter, peer: &cluster [envoy_cluster_name, cluster_name]}
  envoy_cluster_upstream_{rq_total,rq_completed,cx_total}: {role: activity, type: counter}
  envoy_cluster_upstream_cx_{rx,tx}_bytes: activity
  envoy_cluster_{,external_}upstream_rq_time: {role: call_latency, unit: ms, peer: *cluster}
  envoy_cluster_upstream_cx_connect_ms: {role: time_spent, unit: ms}
  envoy_cluster_upstream_rq_{5xx,timeout,per_try_timeout,rx_reset,pending_failure_eject}: &failed
    {role: call_errors, type: counter, peer: *cluster}
  envoy_cluster_upstream_cx_{connect_fail,connect_timeout,none_healthy,connect_attempts_exceeded}: *failed
  envoy_cluster_upstream_cx_{destroy_remote_with_active_rq,protocol_error}: *failed
  envoy_cluster_upstream_{rq_pending_overflow,cx_overflow,cx_pool_overflow}: *failed
  envoy_cluster_upstream_rq_retry: {role: retries, type: counter}
  envoy_cluster_upstream_rq_retry_success: {role: activity, type: counter, family: retries}
  envoy_cluster_upstream_rq_{retry_overflow,retry_limit_exceeded,tx_reset,cancelled}: {role: mishaps, type: counter}
  envoy_cluster_upstream_rq_active: in_flight
  envoy_cluster_upstream_cx_active: pool
  envoy_cluster_upstream_rq_pending_active: {role: wait, peer: *cluster}
  envoy_cluster_membership_healthy: {role: replicas, peer: *cluster}
  envoy_cluster_{membership_total,membership_degraded,outlier_detection_ejections_active}: condition
  envoy_cluster_health_check_failure: {role: mishaps, type: counter}
  envoy_cluster_circuit_breakers_*_open: condition
  envoy_cluster_circuit_breakers_*_remaining_*: occupancy
  envoy_cluster_ratelimit_over_limit: {role: rate_limited, type: counter}
  envoy_*: ignored
