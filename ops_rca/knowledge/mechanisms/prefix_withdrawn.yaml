version: 1
name: prefix_withdrawn
title: prefix not announced
stated: true
remedy:
  kind: restore_route
  operation: Announce the prefix on {entity} again
  verify: the route is back and probes pass
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
