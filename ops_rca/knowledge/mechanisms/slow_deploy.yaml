version: 1
name: slow_deploy
title: change that slowed it
priority: 1
signs: [latency]
requires:
  - {check: changed}
  - {check: shifted, role: [latency]}
refuted_by:
  - {check: logged, role: [exceptions]}
  - {check: precedes, first: {role: [errors, availability]}, then: {role: latency}}
remedy:
  kind: rollback
  operation: Roll back the last change of {entity}
  verify: its latency returns to the baseline
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
  - {role: concurrency, direction: up}
  - {role: connection_limit, direction: up}
