version: 1
name: ospf_adjacency_stuck
title: OSPF adjacency stuck
priority: 15
stated: true
signs: [ospf_stuck, ospf_state]
requires:
  - any_of:
      - {check: logged, role: [ospf_stuck]}
      - {check: shifted, role: [ospf_state]}
  - {check: overlaps, first: {role: [ospf_stuck, ospf_state]}}
refuted_by:
  - {check: shifted, role: [link_state], direction: down}
remedy:
  kind: restore_session
  operation: Compare MTU, timers, area, keys and filters at both ends of {entity} {port}
  verify: the neighbour reaches Full
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
