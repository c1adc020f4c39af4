version: 1
name: third_party_slow
title: slow third party
priority: 2
signs: [timeouts, call_latency]
requires:
  - {check: only_named}
  - any_of:
      - {check: logged, role: [timeouts]}
      - {check: shifted, role: [timeouts, call_latency]}
remedy:
  kind: restore_dependency
  operation: Tell the owners of {entity}; meanwhile fail fast or queue the calls to it, so that the rest keeps working
  verify: calls to it take their usual time
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
