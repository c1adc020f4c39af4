# A full pool is the cause only if no rise in load filled it.
version: 1
name: pool_exhaustion
title: pool exhaustion
priority: 4
signs: [connection_limit, connections, refusals, pool_limit, pool]
requires:
  - any_of:
      - {check: near_limit, role: connections}
      - {check: near_limit, role: pool}
refuted_by:
  - {check: precedes, first: {role: retries, at: dependent}, then: {role: [connections, refusals, connection_limit]}}
  - {check: precedes, first: {role: traffic, direction: up}, then: {role: [refusals, connection_limit]}}
context:
  - {check: near_limit, role: connections}
  - {check: logged, role: refusals}
  - {check: overlaps, first: {role: retries, at: dependent}, then: {role: [connections, refusals]}}
  - {check: precedes, first: {role: retries, at: dependent}, then: {role: refusals}}
remedy:
  kind: raise_limit
  operation: Give {entity} enough connections again, or close the ones that are held idle
  verify: refusals and waits stop and connections settle below the limit
  look:
    postgres: psql -c "select usename, application_name, client_addr, state, count(*) from pg_stat_activity group by 1,2,3,4 order by 5 desc"
    pgbouncer: psql -p 6432 pgbouncer -c "show pools"
    mysql: mysql -e "show processlist"
    redis: redis-cli client list
fixes:
  - {role: connection_limit, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
