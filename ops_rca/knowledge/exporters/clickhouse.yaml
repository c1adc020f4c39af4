# ClickHouse's own endpoint.
metrics:
  ClickHouseProfileEvents_Query: {role: traffic, type: counter}
  ClickHouseProfileEvents_{SelectQuery,InsertQuery,InsertedRows,SelectedRows,InsertedBytes}: {role: activity, type: counter}
  ClickHouseProfileEvents_Failed{,Select,Insert}Query: {role: errors, type: counter}
  ClickHouseProfileEvents_QueryTimeMicroseconds: {role: latency, type: counter, per: ClickHouseProfileEvents_Query}
  ClickHouseProfileEvents_{Rejected,Delayed}Inserts: {role: overload, type: counter}
  ClickHouseProfileEvents_QueryMemoryLimitExceeded: {role: memory_errors, type: counter}
  ClickHouseMetrics_{Query,Merge}: in_flight
  ClickHouseMetrics_{TCP,HTTP}Connection: connections
  ClickHouseMetrics_MemoryTracking: {role: memory, unit: B}
  ClickHouseMetrics_ReadonlyReplica: degraded
  ClickHouseMetrics_DistributedFilesToInsert: backlog
  ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay: {role: lag, unit: s}
  ClickHouseAsyncMetrics_{ReplicasSumQueueSize,MaxPartCountForPartition}: backlog
  click_house_async_metrics_disk_available_*: {role: disk_free, unit: B}
  click_house_*: ignored
