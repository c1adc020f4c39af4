version: 1
name: route_blackhole
title: route black hole
priority: 19
stated: true
signs: [no_route, route_change, drops]
requires:
  - {check: on_path}
  - any_of:
      - {check: changed, role: [route]}
      - {check: logged, role: [route_change]}
  - {check: shifted, role: [no_route, drops]}
remedy:
  kind: restore_route
  operation: Remove the discard route on {entity}, or restore the route that it lost
  verify: its discards stop and traffic leaves it again
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
