# A Secret, ConfigMap, key or service account that it needs does not exist.
version: 1
name: missing_reference
title: missing reference
stated: true
remedy:
  kind: fix_config
  operation: Create what {entity} refers to, or correct the name
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
