# Retries that nothing precedes are the trigger. Retries that follow a slow partner are only a loop.
version: 1
name: retry_storm
title: retry storm
priority: 5
signs: [retries]
requires:
  - any_of:
      - {check: shifted, role: [retries]}
      - {check: logged, role: [retries]}
  - {check: shifted, role: [connections, traffic, in_flight, refusals], at: dependency, direction: up}
  - {check: overlaps, first: {role: retries}, then: {role: [connections, traffic, in_flight, refusals], at: dependency, direction: up}}
  - {check: overlaps, first: {role: [retries]}}
refuted_by:
  - {check: precedes, first: {role: [latency, refusals, connection_limit, lock_timeouts, enqueued], at: dependency}, then: {role: retries}}
remedy:
  kind: limit_retries
  operation: Cap the retries of {entity} and give them a back-off
  verify: its retries and the load on what it calls fall back to their baselines
fixes:
  - {role: retry, direction: down}
  - {role: backoff, direction: up}
  - {role: timeout, direction: up}
  - {role: concurrency, direction: down}
masks:
  - {role: connection_limit, direction: up}
  - {role: cpu, direction: up}
  - {role: memory, direction: up}
