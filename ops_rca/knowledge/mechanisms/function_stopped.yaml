version: 1
name: function_stopped
title: stopped process
priority: 12
signs: [up, stopped, replicas]
requires:
  - {check: shifted, role: [up, replicas]}
  - any_of:
      - {check: logged, role: [stopped]}
      - {check: changed, role: [stop]}
  - {check: overlaps, first: {role: [up, replicas]}}
remedy:
  kind: start_function
  operation: Start {place}, after checking why it was stopped
  verify: it answers its scrape and its callers recover
  look:
    any: systemctl status {entity}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
