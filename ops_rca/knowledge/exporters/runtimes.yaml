# The Go, Python and Erlang clients. In an exporter these describe the exporter, so few of them count.
metrics:
  go_sql_{in_use_connections,stats_connections_in_use}:
    {role: pool, limit: [go_sql_max_open_connections, go_sql_stats_connections_max_open]}
  go_sql_{max_open_connections,stats_connections_max_open}: pool_limit
  go_sql_{wait_count,wait_duration_seconds}: {role: wait, type: counter}
  go_sql_stats_connections_{waited_for,blocked_seconds}: {role: wait, type: counter}
  go_{goroutines,threads,memstats_heap_inuse_bytes,memstats_heap_alloc_bytes}: occupancy
  go_*: ignored
  python_*: ignored
  erlang_*: ignored
