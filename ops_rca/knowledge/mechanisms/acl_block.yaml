version: 1
name: acl_block
title: filter blocking traffic
priority: 21
stated: true
signs: [denied, drops]
requires:
  - {check: on_path}
  - any_of:
      - {check: shifted, role: [denied]}
      - {check: logged, role: [denied]}
      - {check: changed, role: [filter]}
  - any_of:
      - {check: shifted, role: [denied, drops]}
      - {check: shifted, role: [link_traffic], direction: down}
      - {check: changed, role: [filter]}
  - {check: overlaps, first: {role: [denied, drops]}}
remedy:
  kind: remove_acl
  operation: Remove or narrow the new filter rule on {entity}
  verify: its deny counter stops and probes pass
fixes:
  - {role: filter, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
