version: 1
name: slow_dependency
title: slowdown
priority: 0
signs: [latency, transit, call_latency]
requires:
  - {check: shifted, role: [latency, transit, call_latency]}
  - any_of:
      - {check: shifted, role: [latency, call_latency, timeouts, errors, call_errors, retries, in_flight, pool, lag], at: dependent}
      - {check: logged, role: [timeouts, retries, errors, latency], at: dependent}
remedy:
  kind: restore_dependency
  operation: Restore the response time of {entity}, and shed or time-box calls to it meanwhile
  verify: its latency returns to the baseline and its callers recover
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
  - {role: concurrency, direction: up}
