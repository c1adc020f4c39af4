version: 1
name: link_down
title: link down
stated: true
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
