version: 1
name: wrong_route
title: wrong static route
stated: true
remedy:
  kind: restore_route
  operation: Remove or correct the static route on {entity}
  verify: traceroute reaches the destination
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
