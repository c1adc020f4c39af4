version: 1
name: routing_loop
title: routing loop
stated: true
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
