version: 1
name: crash_loop
title: crash loop
priority: 18
stated: true
signs: [restarts, crashes]
requires:
  - {check: shifted, role: [restarts, crashes, up, replicas]}
  - {check: repeats, role: [restarts, crashes], times: 2}
  - any_of:
      - {check: logged, role: [crashes]}
      - {check: shifted, role: [crashes]}
      - {check: repeats, role: restarts, times: 3}
remedy:
  kind: restart
  operation: Fix what stops {entity} from starting; its last log lines before each exit say what
  verify: its restart count stops rising
  look:
    any: journalctl -u {entity} -n 100
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
