version: 1
name: prefix_withdrawn
title: prefix not announced
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
