# The rabbitmq_prometheus plug-in, and kbudde's exporter.
metrics:
  rabbitmq_{up,running}: up
  rabbitmq_{,detailed_}queue_messages{,_ready,_unacked,_unacknowledged}: backlog
  rabbitmq_{,queue_,detailed_queue_}consumers: consumers
  rabbitmq_{global,channel,queue}_messages_redelivered: redeliveries
  rabbitmq_global_messages_dead_lettered_*: {role: redeliveries, family: errors}
  rabbitmq_{channel,queue,detailed_queue,exchange}_messages_published:
    - {labels: 'retry|dlq|dlt|dead', role: redeliveries, type: counter}
    - {role: enqueued, type: counter}
  rabbitmq_global_messages_received: enqueued
  rabbitmq_{global,channel,queue}_messages_{acked,ack,acknowledged,delivered,delivered_ack}: {role: work, type: counter}
  rabbitmq_{global,channel}_messages_unroutable_{dropped,returned}: mishaps
  rabbitmq_{global,channel}_messages_{confirmed,routed}: activity
  rabbitmq_channel_messages_{unacked,unconfirmed}: pending
  rabbitmq_{connections,channels,queue_consumer_utilisation,queue_messages_bytes}: occupancy
  rabbitmq_{connections,channels}_{opened,closed}: activity
  rabbitmq_auth_attempts_failed: mishaps
  rabbitmq_{alarms_memory_used_watermark,node_mem_alarm}: {role: memory_errors, type: gauge, family: state}
  rabbitmq_{alarms_free_disk_space_watermark,node_disk_free_alarm}: {role: disk_errors, type: gauge, family: state}
  rabbitmq_alarms_file_descriptor_limit: {role: exhausted, type: gauge, family: state}
  rabbitmq_{partitions,unreachable_cluster_peers_count}: degraded
  rabbitmq_{disk_space_available_bytes,node_disk_free}: disk_free
  rabbitmq_{disk_space_available_limit_bytes,node_disk_free_limit}: capacity
  rabbitmq_{process_resident_memory_bytes,node_mem_used}:
    {role: memory, limit: [rabbitmq_resident_memory_limit_bytes, rabbitmq_node_mem_limit]}
  rabbitmq_{resident_memory_limit_bytes,node_mem_limit}: memory_limit
  rabbitmq_{process_open_fds,fd_used}: {role: open_files, limit: [rabbitmq_process_max_fds, rabbitmq_fd_available]}
  rabbitmq_{process_max_fds,fd_available}: file_limit
  rabbitmq_{process_open_tcp_sockets,erlang_processes_used}: occupancy
  rabbitmq_{process_max_tcp_sockets,erlang_processes_limit}: capacity
  # The Java client, through Micrometer
  rabbitmq_published: published
  rabbitmq_consumed: work
  rabbitmq_failed_to_publish: call_errors
  rabbitmq_*: ignored
