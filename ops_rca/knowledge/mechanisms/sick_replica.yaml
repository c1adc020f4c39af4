version: 1
name: sick_replica
title: sick replica
priority: 1
signs: [errors, availability, latency, timeouts]
requires:
  - {check: some_replicas, role: [errors, availability, latency, timeouts]}
refuted_by:
  - {check: changed}
remedy:
  kind: drain
  operation: Take {place} out of rotation, and compare it with a healthy replica
  verify: the other replicas carry its load, and errors and latency return to the baseline
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
