# kafka_exporter, the usual JMX rules for brokers, and the Java clients through Micrometer.
metrics:
  kafka_brokers: replicas
  kafka_consumergroup_{lag,lag_sum,group_lag,group_max_lag,group_topic_sum_lag}: backlog
  kafka_consumergroup_group_{,max_}lag_seconds: lag
  kafka_consumergroup_members: consumers
  kafka_consumergroup_current_offset{,_sum}: {role: work, type: counter}
  kafka_topic_partition_current_offset: &arrivals
    - {labels: 'retry|dlq|dlt|dead', role: redeliveries, type: counter}
    - {role: enqueued, type: counter}
  kafka_topic_partition_under_replicated_partition: degraded
  kafka_topic_partition_{in_sync_replica,leader_is_preferred}: condition
  kafka_topic_partition{s,_leader,_replicas,_oldest_offset}: ignored
  kafka_server_brokertopicmetrics_messagesin{,persec,persec_count}: *arrivals
  kafka_server_brokertopicmetrics_bytes{in,out}{,persec,persec_count}: {role: bytes, type: counter}
  kafka_server_brokertopicmetrics_failed{produce,fetch}requests{,persec,persec_count}: {role: errors, type: counter}
  kafka_server_replicamanager_{underreplicatedpartitions,underminisrpartitioncount,offlinereplicacount}: degraded
  kafka_server_replicamanager_isrshrinks{,persec}: {role: mishaps, type: counter}
  kafka_controller_kafkacontroller_offlinepartitionscount: degraded
  kafka_controller_kafkacontroller_activecontrollercount: condition
  kafka_network_requestmetrics_requests: {role: traffic, type: counter}
  kafka_network_requestmetrics_errors:
    - {labels: error=none, role: ignored}
    - {role: errors, type: counter}
  kafka_network_requestmetrics_totaltimems:
    - {labels: request=fetch, role: time_spent, unit: ms}  # a fetch waits for messages on purpose
    - {role: latency, unit: ms}
  kafka_network_requestchannel_requestqueuesize: backlog
  kafka_log_log_size: occupancy
  kafka_consumer_fetch_manager_records_lag{,_max,_avg}: backlog
  kafka_consumer_fetch_manager_records_consumed: work
  kafka_consumer_coordinator_{,failed_}rebalance: rebalances
  kafka_consumer_{coordinator,fetch_manager,node}_*: ignored
  kafka_producer_record_send: published
  kafka_producer_record_error: call_errors
  kafka_producer_record_retry: retries
  kafka_producer_request_latency_avg: {role: call_latency, unit: ms}
  kafka_{server,controller,network,log,cluster,coordinator,exporter}_*: ignored
