# etcd's own endpoint. Its requests are in the grpc pack.
metrics:
  etcd_server_has_leader: up
  etcd_server_is_leader: condition
  etcd_server_leader_changes_seen: {role: mishaps, family: state}
  etcd_{,debugging_}mvcc_db_total_size_in_bytes: {role: disk, limit: etcd_server_quota_backend_bytes}
  etcd_mvcc_db_total_size_in_use_in_bytes: occupancy
  etcd_server_quota_backend_bytes: disk_limit
  etcd_disk_{wal_fsync,backend_commit}_duration_seconds: {role: disk_io, family: latency}
  etcd_mvcc_{put,range,txn}: traffic
  etcd_{mvcc_delete,server_client_requests}: activity
  etcd_server_proposals_{committed,applied}: {role: activity, type: counter}
  etcd_server_proposals_failed: errors
  etcd_server_proposals_pending: pending
  etcd_server_request_duration_seconds: latency
  etcd_server_{slow_apply,slow_read_indexes,heartbeat_send_failures,read_indexes_failed,health_failures}: mishaps
  etcd_network_peer_round_trip_time_seconds: time_spent
  etcd_network_peer_{sent,received}_failures: mishaps
  etcd_network_{client_grpc,peer}_{sent,received}_bytes: activity
  etcd_*: ignored
