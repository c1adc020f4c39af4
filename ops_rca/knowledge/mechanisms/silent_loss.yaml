version: 1
name: silent_loss
title: silent packet loss
stated: true
remedy:
  kind: repair_link
  operation: Move traffic off {entity} {port}, and have the circuit tested
  verify: the two ends count the same packets
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
