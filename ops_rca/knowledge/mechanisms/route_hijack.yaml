version: 1
name: route_hijack
title: route hijack
stated: true
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
