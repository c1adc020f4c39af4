version: 1
name: routing_loop
title: routing loop
stated: true
remedy:
  kind: restore_route
  operation: Remove the route on {entity} that sends the traffic back
  verify: traceroute reaches the destination
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
