version: 1
name: congestion
title: congestion
priority: 12
signs: [congestion, link_traffic, link_usage, drops]
requires:
  - {check: on_path}
  # A port that was busy already has too little room left for a clear rise. Without its speed, the device's word counts.
  - any_of:
      - {check: shifted, role: [link_traffic, link_usage], direction: up}
      - {check: near_limit, role: link_traffic}
      - {check: logged, role: [congestion]}
  - any_of:
      - {check: shifted, role: [congestion, drops]}
      - {check: logged, role: [congestion]}
  - any_of:
      - {check: near_limit, role: link_traffic}
      - {check: logged, role: [congestion]}
      - {check: shifted, role: [congestion]}
remedy:
  kind: throttle
  operation: Move or police the extra traffic on {entity} {port}
  verify: the port leaves line rate and discards stop
fixes:
  - {role: rate, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
