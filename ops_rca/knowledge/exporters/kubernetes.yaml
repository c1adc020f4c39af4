# The API server, the scheduler, controllers and the kubelet.
peer: []
metrics:
  apiserver_request: traffic
  apiserver_request{,_sli,_slo}_duration_seconds:
    - {labels: verb=(watch|connect), role: ignored}
    - latency
  apiserver_current_inflight_requests: in_flight
  apiserver_{current_inqueue_requests,flowcontrol_current_inqueue_requests}: backlog
  apiserver_{flowcontrol_rejected_requests,dropped_requests}: rate_limited
  apiserver_request_terminations: errors
  apiserver_admission_webhook_admission_duration_seconds: {role: call_latency, peer: name}
  apiserver_admission_webhook_rejection_count: {role: mishaps, type: counter}
  apiserver_storage_objects: occupancy
  apiserver_*: ignored
  etcd_request_duration_seconds: call_latency
  etcd_request_errors: call_errors
  rest_client_requests: {role: work, peer: host}
  rest_client_request_duration_seconds: {role: call_latency, peer: host}
  rest_client_request_retries: retries
  rest_client_rate_limiter_duration_seconds: wait
  scheduler_pending_pods: backlog
  scheduler_schedule_attempts: work
  scheduler_{scheduling_attempt,e2e_scheduling,pod_scheduling_sli}_duration_seconds: latency
  workqueue_depth: backlog
  workqueue_adds: activity
  workqueue_retries: retries
  workqueue_queue_duration_seconds: {role: lag, family: latency}
  workqueue_work_duration_seconds: latency
  workqueue_{unfinished_work,longest_running_processor}_seconds: time_spent
  controller_runtime_reconcile: work
  controller_runtime_reconcile_errors: errors
  controller_runtime_reconcile_time_seconds: latency
  kubelet_volume_stats_used_bytes: {role: disk, limit: kubelet_volume_stats_capacity_bytes}
  kubelet_volume_stats_available_bytes: {role: disk_free, limit: kubelet_volume_stats_capacity_bytes}
  kubelet_volume_stats_inodes_used: {role: disk, limit: kubelet_volume_stats_inodes}
  kubelet_volume_stats_{capacity_bytes,inodes}: disk_limit
  kubelet_running_{pods,containers}: occupancy
  kubelet_{pleg_relist,pod_start,runtime_operations}_duration_seconds: time_spent
  kubelet_runtime_operations_errors: errors
  kubelet_evictions: {role: degraded, type: counter, family: errors}
  kubelet_*: ignored
  prober_probe:
    - {labels: result=failed, role: errors}
    - ignored
