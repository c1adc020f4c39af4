version: 1
name: routing_daemon_dead
title: dead routing daemon
stated: true
remedy:
  kind: restart
  operation: Start routing on {entity} again
  verify: its neighbours and routes are back
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
