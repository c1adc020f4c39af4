version: 1
name: router_dark
title: dark router
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
