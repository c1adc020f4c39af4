version: 1
name: wrong_route
title: wrong static route
stated: true
fixes:
  - {role: route, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
