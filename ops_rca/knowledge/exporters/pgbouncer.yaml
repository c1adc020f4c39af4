# The two pgbouncer exporters: prometheus-community's and Spreaker's.
metrics:
  pgbouncer_up: up
  pgbouncer_pools_client_active{,_connections}:
    {role: connections, limit: [pgbouncer_config_max_client_conn, pgbouncer_config_max_client_connections]}
  pgbouncer_config_max_client_conn{,ections}: connection_limit
  pgbouncer_pools_server_active{,_connections}:
    {role: pool, limit: [pgbouncer_databases_pool_size, pgbouncer_databases_database_pool_size]}
  pgbouncer_databases_{,database_}pool_size: pool_limit
  pgbouncer_databases_{,database_}max_connections: capacity
  pgbouncer_databases_{,database_}current_connections: occupancy
  pgbouncer_databases_{paused,disabled}: degraded
  pgbouncer_pools_server_{idle,used}_connections: occupancy
  pgbouncer_pools_client_{waiting,waiting_connections,maxwait_seconds}: wait
  pgbouncer_stats_{queries,queries_pooled,sql_transactions_pooled}: {role: traffic, type: counter}
  pgbouncer_stats_queries_duration_{seconds,microseconds}:
    {role: latency, type: counter, per: [pgbouncer_stats_queries_total, pgbouncer_stats_queries_pooled_total]}
  pgbouncer_stats_{client_wait_seconds,waiting_duration_microseconds}: {role: wait, type: counter}
  pgbouncer_stats_{transactions_duration_microseconds,server_in_transaction_seconds}: time_spent
  pgbouncer_stats_{transactions,received_bytes,sent_bytes}: activity
  pgbouncer_*: ignored
