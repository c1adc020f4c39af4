version: 1
name: slow_query
title: slow query
priority: 2
signs: [slow_statement]
requires:
  - {check: logged, role: [slow_statement]}
remedy:
  kind: fix_query
  operation: Explain the slow statement on {entity}; if it scans a table that it used not to, restore the index
  verify: the statement takes its usual time
  look:
    postgres: psql -c "select relname, seq_scan, seq_tup_read, idx_scan from pg_stat_user_tables order by 3 desc limit 5"
    mysql: mysql -e "select * from sys.statements_with_full_table_scans limit 5"
    mongodb: mongosh --eval 'db.currentOp({secs_running:{$gte:1}})'
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
  - {role: concurrency, direction: up}
