# cloudwatch_exporter and YACE. A name ends in its statistic, and a sum is that of one period, so none is a counter.
type: gauge
peer: []
metrics:
  aws_{applicationelb,alb,elb}_request_count_*: traffic
  aws_{applicationelb,alb,elb}_httpcode_{target,elb,backend}_5*: errors
  aws_{applicationelb,alb,elb}_httpcode_{target,elb,backend}_4*: mishaps
  aws_{applicationelb,alb,elb}_httpcode_{target,elb,backend}_{2,3}*: activity
  aws_{applicationelb_target_response_time,alb_target_response_time,elb_latency}_*: {role: latency, unit: s}
  aws_{applicationelb,alb,elb,networkelb,nlb}_healthy_host_count_*: replicas
  aws_{applicationelb,alb,elb,networkelb,nlb}_un{,_}healthy_host_count_*: degraded
  aws_{applicationelb,alb}_{target_connection_error_count,target_tlsnegotiation_error_count}_*: call_errors
  aws_{applicationelb_rejected_connection,alb_rejected_connection,elb_spillover}_count_*: refusals
  aws_{applicationelb_active_connection,alb_active_connection,networkelb_active_flow}_count_*: in_flight
  aws_{applicationelb,alb,networkelb}_{processed_bytes,new_connection_count,new_flow_count}_*: activity
  aws_networkelb_tcp_*_reset_count_*: mishaps
  aws_elb_surge_queue_length_*: backlog
  aws_elb_backend_connection_errors_*: call_errors
  aws_apigateway_count_*: traffic
  aws_apigateway_5*: errors
  aws_apigateway_4*: mishaps
  aws_apigateway_latency_*: {role: latency, unit: ms}
  aws_apigateway_integration_latency_*: {role: call_latency, unit: ms}
  aws_{cloudfront_requests,s3_all_requests}_*: traffic
  aws_{cloudfront,s3}_5*: errors
  aws_s3_{first_byte,total_request}_latency_*: {role: latency, unit: ms}
  aws_lambda_invocations_*: traffic
  aws_lambda_{errors,dead_letter_errors}_*: errors
  aws_lambda_throttles_*: rate_limited
  aws_lambda_duration_*: {role: latency, unit: ms}
  aws_lambda_concurrent_executions_*: in_flight
  aws_lambda_iterator_age_*: {role: lag, unit: ms}
  aws_*_{,engine_}cpu{,_}utilization_*: {role: cpu, unit: "%"}
  aws_*_{memory_utilization,database_memory_usage_percentage,jvmmemory_pressure}_*: {role: memory, unit: "%"}
  aws_*_freeable_memory_*: {role: memory_free, unit: B}
  aws_*_free_{storage_space,local_storage}_*: disk_free
  aws_*_{cpucredit_balance,cpu_credit_balance,burst_balance,swap_usage}_*: occupancy
  aws_ec2_status_check_failed*: degraded
  aws_ec2_network_{in,out}_*: bytes
  aws_{ebs_volume_queue_length,rds_disk_queue_depth}_*: {role: disk_io, family: backlog}
  aws_{ebs_volume,rds}_{read,write}_{iops,ops,bytes,throughput}_*: {role: disk_io, family: traffic}
  aws_rds_{read,write,commit,select}_latency_*: latency
  aws_rds_database_connections_*: connections
  aws_rds_deadlocks_*: lock_timeouts
  aws_{rds_replica,elasticache_replication}_lag_*: {role: lag, unit: s}
  aws_rds_aurora_replica_lag_*: {role: lag, unit: ms}
  aws_elasticache_curr_connections_*: connections
  aws_elasticache_{evictions,cache_misses}_*: cache_misses
  aws_elasticache_cache_hits_*: work
  aws_dynamodb_{throttled_requests,read_throttle_events,write_throttle_events}_*: rate_limited
  aws_dynamodb_system_errors_*: errors
  aws_dynamodb_{user_errors,conditional_check_failed_requests}_*: mishaps
  aws_dynamodb_successful_request_latency_*: {role: latency, unit: ms}
  aws_dynamodb_consumed_{read,write}_capacity_units_*: {role: traffic, family: usage}
  aws_dynamodb_provisioned_{read,write}_capacity_units_*: capacity
  aws_sqs_approximate_number_of_messages_visible_*: backlog
  aws_sqs_approximate_number_of_messages_not_visible_*: in_flight
  aws_sqs_approximate_number_of_messages_delayed_*: pending
  aws_sqs_approximate_age_of_oldest_message_*: {role: lag, unit: s}
  aws_{sqs_number_of_messages_sent,sns_number_of_messages_published,kinesis_incoming_records}_*: enqueued
  aws_sqs_number_of_messages_{received,deleted}_*: work
  aws_sns_number_of_notifications_failed_*: errors
  aws_kinesis_get_records_iterator_age_milliseconds_*: {role: lag, unit: ms}
  aws_kinesis_{read,write}_provisioned_throughput_exceeded_*: rate_limited
  aws_kafka_{sum,max}_offset_lag_*: backlog
  aws_es_cluster_status_red_*: degraded
  aws_natgateway_{error_port_allocation,packets_drop_count}_*: errors
  cloudwatch_{requests,metrics_requested,exporter_*}: ignored
  yace_*: ignored
