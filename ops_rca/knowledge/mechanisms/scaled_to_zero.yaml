# It has no replicas, and others still call it.
version: 1
name: scaled_to_zero
title: scale-down to zero
stated: true
remedy:
  kind: fix_config
  operation: Scale {entity} up again
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
