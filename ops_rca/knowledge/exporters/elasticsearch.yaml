# elasticsearch_exporter, for Elasticsearch and OpenSearch.
metrics:
  elasticsearch_{cluster_health,node_stats,clusterinfo}_up: up
  elasticsearch_cluster_health_status:
    - {labels: color=red, role: degraded}
    - condition
  elasticsearch_cluster_health_number_of{,_data}_nodes: replicas
  elasticsearch_cluster_health_{unassigned,delayed_unassigned,initializing,relocating,active,active_primary}_shards: condition
  elasticsearch_cluster_health_number_of_pending_tasks: backlog
  elasticsearch_cluster_health_task_max_waiting_in_queue_millis: lag
  elasticsearch_indices_{search_query,indexing_index}_total: traffic
  elasticsearch_indices_{search_fetch,get,indexing_delete,merges,refresh,flush}_total: activity
  elasticsearch_indices_search_query_time_seconds: {role: latency, type: counter, per: elasticsearch_indices_search_query_total}
  elasticsearch_indices_indexing_index_time_seconds:
    {role: latency, type: counter, per: elasticsearch_indices_indexing_index_total}
  elasticsearch_indices_{search_fetch,get,refresh,flush,merges_total,store_throttle}_time_seconds: {role: time_spent, type: counter}
  elasticsearch_indices_{store_size_bytes,docs,segments_count,fielddata_memory_size_bytes}: occupancy
  elasticsearch_thread_pool_rejected_count: {role: overload, type: counter}
  elasticsearch_thread_pool_queue_count: backlog
  elasticsearch_thread_pool_active_count: in_flight
  elasticsearch_thread_pool_completed_count: {role: activity, type: counter}
  elasticsearch_breakers_tripped: {role: overload, type: counter}
  elasticsearch_breakers_estimated_size_bytes: occupancy
  elasticsearch_breakers_limit_size_bytes: capacity
  elasticsearch_jvm_memory_used_bytes: {role: memory, limit: elasticsearch_jvm_memory_max_bytes}
  elasticsearch_jvm_memory_max_bytes: memory_limit
  elasticsearch_jvm_gc_collection_seconds: gc
  elasticsearch_{process,os}_cpu_percent: cpu
  elasticsearch_os_load{1,5}: {role: cpu, type: gauge}
  elasticsearch_process_open_files_count: {role: open_files, limit: elasticsearch_process_max_files_descriptors}
  elasticsearch_process_max_files_descriptors: file_limit
  elasticsearch_filesystem_data_available_bytes: {role: disk_free, limit: elasticsearch_filesystem_data_size_bytes}
  elasticsearch_filesystem_data_free_bytes: occupancy
  elasticsearch_filesystem_data_size_bytes: disk_limit
  elasticsearch_indices_settings_stats_read_only_indices: degraded
  elasticsearch_transport_{rx,tx}_{size_bytes,packets}: activity
  elasticsearch_{indices,index,cluster,clusterinfo,clustersettings,node,nodes,jvm,os,process}_*: ignored
  elasticsearch_{thread,breakers,filesystem,snapshot,slm,ilm,data,exporter,scrape}_*: ignored
