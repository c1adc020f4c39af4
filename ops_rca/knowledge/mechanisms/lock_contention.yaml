version: 1
name: lock_contention
title: lock contention
priority: 15
signs: [locks, lock_timeouts]
requires:
  - any_of:
      - {check: logged, role: [lock_timeouts]}
      - {check: shifted, role: [lock_timeouts]}
  - {check: overlaps, first: {role: [locks, lock_timeouts]}}
remedy:
  kind: release_lock
  operation: Find the session that holds the lock on {entity} and end it
  verify: lock waits stop
  look:
    postgres: psql -c "select pid, usename, application_name, state, xact_start, query from pg_stat_activity where pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity)"
    mysql: mysql -e "select * from sys.innodb_lock_waits; show processlist"
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
