version: 1
name: prefix_filter
title: prefix filter
stated: true
remedy:
  kind: restore_route
  operation: Let the prefix through the policy of {entity}
  verify: the route is back and probes pass
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
