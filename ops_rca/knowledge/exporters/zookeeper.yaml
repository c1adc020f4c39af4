# ZooKeeper's `mntr`, as its exporters name it.
metrics:
  zk_up: up
  zk_avg_latency: {role: latency, unit: ms}
  zk_outstanding_requests: backlog
  zk_num_alive_connections: connections
  zk_packets_received: {role: traffic, type: counter}
  zk_open_file_descriptor_count: {role: open_files, limit: zk_max_file_descriptor_count}
  zk_max_file_descriptor_count: file_limit
  zk_synced_followers: replicas
  zk_*: ignored
