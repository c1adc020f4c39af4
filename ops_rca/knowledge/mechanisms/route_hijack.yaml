version: 1
name: route_hijack
title: route hijack
stated: true
remedy:
  kind: restore_route
  operation: Have {entity} withdraw the prefix
  verify: the route leads to its owner and probes pass
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
