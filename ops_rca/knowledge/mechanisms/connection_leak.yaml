# Connections are taken one by one and never given back, while the load stays as it was.
version: 1
name: connection_leak
title: connection leak
priority: 5
signs: [connections, pool, wait]
requires:
  - any_of:
      - {check: climbs, role: [connections, pool]}
      - {check: climbs, role: [connections], at: dependency}
  - any_of:
      - {check: near_limit, role: pool}
      - {check: near_limit, role: connections}
      - {check: near_limit, role: connections, at: dependency}
refuted_by:
  - {check: shifted, role: [traffic, retries, published, batch, work], direction: up}
  - {check: shifted, role: [connection_limit, pool_limit]}
remedy:
  kind: restart
  operation: Restart what holds the idle connections of {entity} to free them, then find the code that does not give them back
  verify: the number of connections stays level
  look:
    postgres: psql -c "select usename, application_name, client_addr, state, count(*) from pg_stat_activity group by 1,2,3,4 order by 5 desc"
    pgbouncer: psql -p 6432 pgbouncer -c "show clients"
    mysql: mysql -e "show processlist"
    redis: redis-cli client list
    any: ss -tnp state established
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
