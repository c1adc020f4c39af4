version: 1
name: routing_daemon_dead
title: dead routing daemon
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
