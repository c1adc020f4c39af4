version: 1
name: prefix_limit
title: prefix limit exceeded
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
