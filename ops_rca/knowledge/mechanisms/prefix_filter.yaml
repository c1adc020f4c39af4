version: 1
name: prefix_filter
title: prefix filter
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
