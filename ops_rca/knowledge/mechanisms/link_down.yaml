version: 1
name: link_down
title: link down
stated: true
remedy:
  kind: repair_link
  operation: Check the cable and optics of {entity} {port}
  verify: the link is up and probes pass
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
