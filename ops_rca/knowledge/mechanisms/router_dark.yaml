version: 1
name: router_dark
title: dark router
stated: true
remedy:
  kind: restart
  operation: Check the power and the console of {entity}
  verify: it reports again and its neighbours are back
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
